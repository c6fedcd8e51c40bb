//! All that a run of steps can change. It can be copied, compared and hashed.

use index_vec::IndexVec;
use smallvec::SmallVec;

use crate::game::{FieldId, KindId, MemberId, RoutineId, ThingId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Run {
    /// The first holds the party's own stats and shared stock. None is ever taken out.
    pub members: IndexVec<MemberId, Member>,
    /// The routines under way or waiting. The last one runs.
    pub frames: Vec<Frame>,
    pub locals: Vec<i64>,
    /// Which of the given answers have been used.
    pub answered: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub kind: KindId,
    pub retired: bool,
    pub stats: Vec<i64>,
    pub held: Vec<Holding>,
    pub story: Vec<i64>,
    /// How many of each coin, where those are kept. [`World::purse`](super::World::purse) reads them.
    pub coins: Vec<i64>,
}

/// A stack of like things, or one copy of a thing that has state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    pub thing: ThingId,
    /// For a ranked feature, its rank.
    pub count: i64,
    pub equipped: i64,
    pub state: Vec<(FieldId, i64)>,
    /// Tells the copies of one thing apart, from 1, while others come and go.
    pub serial: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub routine: RoutineId,
    pub next: usize,
    pub base: usize,
    pub subject: MemberId,
    /// How many routines it was called from.
    pub depth: usize,
    /// The member that it is creating, whom a restart makes again.
    pub creating: Option<MemberId>,
}

pub type Entries = SmallVec<i64, 16>;

impl Member {
    pub fn holdings(&self, thing: ThingId) -> impl Iterator<Item = &Holding> {
        self.held.iter().filter(move |holding| holding.thing == thing)
    }

    pub fn count(&self, thing: ThingId) -> i64 {
        self.holdings(thing).map(|holding| holding.count).sum()
    }

    pub fn equipped(&self, thing: ThingId) -> i64 {
        self.holdings(thing).map(|holding| holding.equipped).sum()
    }

    /// The value that names the holding at this index. Copies with state are told apart.
    pub fn reference(&self, index: usize) -> i64 {
        let holding = &self.held[index];
        holding.thing.value() | if holding.state.is_empty() { 0 } else { i64::from(holding.serial) << 32 }
    }

    /// The holding that a value names, if it names one copy.
    pub fn copy(&self, thing: i64) -> Option<usize> {
        let serial = u32::try_from(thing >> 32).ok().filter(|&serial| serial > 0)?;
        self.held.iter().position(|holding| holding.thing == ThingId::of(thing) && holding.serial == serial)
    }

    /// That copy, or else the first holding of the thing.
    pub fn find(&self, thing: i64) -> Option<usize> {
        self.copy(thing).or_else(|| self.held.iter().position(|holding| holding.thing == ThingId::of(thing)))
    }
}

impl Run {
    /// The members in play.
    pub fn active(&self) -> impl Iterator<Item = MemberId> {
        self.members.iter_enumerated().skip(1).filter(|(_, member)| !member.retired).map(|(id, _)| id)
    }

    pub fn players(&self) -> impl Iterator<Item = MemberId> {
        self.active().filter(|&id| self.members[id].kind == KindId::CHARACTER)
    }

    /// Sets where the running routine goes on, and gives the number of routines under way.
    #[inline]
    pub fn jump(&mut self, target: usize) -> usize {
        if let Some(frame) = self.frames.last_mut() {
            frame.next = target;
        }
        self.frames.len()
    }

    /// The depth for a routine that the running one starts.
    #[inline]
    pub fn inner_depth(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.depth + 1)
    }
}
