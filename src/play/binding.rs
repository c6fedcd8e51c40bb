//! How a party in memory stands to the record that it was made from.

use index_vec::IndexVec;

use crate::diagnostic::Problem;
use crate::eval::{Member, World};
use crate::game::*;
use crate::value::Coinage;

/// A part of a member's record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Kind,
    Stat(String),
    Item(usize),
    Feature(usize),
}

#[derive(Clone, Debug)]
pub struct Leftover {
    pub member: u32,
    pub spot: Spot,
    /// What is wrong with it, if it was typed by hand.
    pub problem: Problem,
    /// What the sheet shows for it.
    pub shown: String,
}

/// A member as it was bound from its record.
pub struct Bound {
    pub member: Member,
    /// The holding that each entry of the record became a part of. An entry of several copies can be several.
    pub homes: Vec<(Spot, HoldingKey)>,
    /// Entries that the ruleset has no place for, and that a command has dropped.
    pub dropped: Vec<Spot>,
    /// What the players have written down, which no rule reads.
    pub notes: Vec<String>,
}

pub type HoldingKey = (ThingId, u32);

pub struct Binding {
    /// Each member's number in the save. Those who have joined since have none yet.
    pub numbers: IndexVec<MemberId, u32>,
    /// What the save holds that today's ruleset has no place for.
    pub leftovers: Vec<Leftover>,
    /// What the save has as equipped, and the slot that has no room for it.
    pub crowded: Vec<(MemberId, ThingId, SlotId)>,
    /// Each member as it was bound from the record. Those who have joined since have no entry.
    pub bound: IndexVec<MemberId, Bound>,
    /// The highest number that the save has given out, or still has a link to.
    pub last_number: u32,
    /// What the save's amounts are counted in.
    pub coinage: Coinage,
}

impl Default for Binding {
    fn default() -> Self {
        let (leftovers, crowded, bound, last_number, coinage) = Default::default();
        Self { numbers: IndexVec::from_vec(vec![0]), leftovers, crowded, bound, last_number, coinage }
    }
}

impl Binding {
    pub fn number(&self, member: MemberId) -> u32 {
        let last = || self.last_number.saturating_add((member.index() + 1 - self.numbers.len()) as u32);
        self.numbers.get(member).copied().unwrap_or_else(last)
    }

    pub fn numbered(&self, number: u32, world: &World) -> Option<MemberId> {
        world.run.members.indices().find(|&member| self.number(member) == number)
    }

    pub fn leftovers_of(&self, member: MemberId) -> impl Iterator<Item = &Leftover> {
        self.leftovers.iter().filter(move |leftover| leftover.member == self.number(member))
    }

    /// Whether the ruleset no longer has a member's kind, so that it is only bound as a character.
    pub fn has_lost_kind(&self, member: MemberId) -> bool {
        self.leftovers_of(member).any(|leftover| leftover.spot == Spot::Kind)
    }
}
