//! A party's state under one game, and the values that it holds. Nothing here works out a formula.

use super::{Member, Run};
use crate::diagnostic::Key;
use crate::game::*;
use crate::value::{NONE, UNSET};

/// Heap indexes from here on are the world's own. Lower ones are the game's.
const OWN_HEAP: i64 = 1 << 40;

/// Where the game master has had the last word.
#[derive(Clone, Debug, Default)]
pub struct Overruled {
    /// Requirements and limits, for this command.
    pub rules: bool,
    /// The stats that were past a bound before it.
    pub bounds: Vec<(MemberId, ValueId)>,
}

#[derive(Clone)]
pub struct World<'g> {
    pub game: &'g Game,
    /// Whoever changes this directly calls [`World::touch`].
    pub run: Run,
    pub heap: Heap,
    /// The member that names refer to.
    pub subject: MemberId,
    pub overruled: Overruled,
    version: u64,
}

impl<'g> World<'g> {
    pub fn new(game: &'g Game) -> Self {
        let (run, heap, overruled) = Default::default();
        Self { game, run, heap, subject: MemberId::PARTY, overruled, version: 1 }
    }

    /// Notes that the state has changed.
    #[inline]
    pub fn touch(&mut self) {
        self.version += 1;
    }

    /// What is worked out holds for as long as this stays the same.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    #[inline]
    pub fn member(&self) -> &Member {
        &self.run.members[self.subject]
    }

    #[inline]
    pub fn member_mut(&mut self) -> &mut Member {
        self.touch();
        &mut self.run.members[self.subject]
    }

    #[inline]
    pub fn object(&self, value: i64) -> Option<&Object> {
        if value < OWN_HEAP { self.game.heap.get(value) } else { self.heap.get(value - OWN_HEAP) }
    }

    pub fn keep(&mut self, object: Object) -> i64 {
        self.game.heap.find(&object).unwrap_or_else(|| self.heap.add(object) + OWN_HEAP)
    }

    pub fn keep_text(&mut self, text: &str) -> i64 {
        self.keep(Object::Text(text.into()))
    }

    pub fn text(&self, value: i64) -> &str {
        self.object(value).and_then(Object::text).unwrap_or("none")
    }

    pub fn entries(&self, list: i64) -> &[i64] {
        self.object(list).and_then(Object::list).unwrap_or_default()
    }

    pub fn name_of(&self, member: MemberId) -> &str {
        self.run.members.get(member).map_or("nobody", |member| self.text(member.stats[ValueId::NAME.index()]))
    }
    #[inline]
    pub fn holder_of(&self, value: ValueId) -> MemberId {
        if self.game.values[value].owner == Owner::Party { MemberId::PARTY } else { self.subject }
    }

    /// A stat as the subject itself stores it, if it is set.
    #[inline(always)]
    pub fn own(&self, stat: ValueId) -> Option<i64> {
        self.run.members.get(self.subject)?.stats.get(stat.index()).copied().filter(|&value| value != UNSET)
    }

    /// Whether a member other than the subject has this name.
    pub fn name_is_taken(&self, name: &str) -> bool {
        self.run.members.indices().skip(1).any(|other| other != self.subject && Key::same(self.name_of(other), name))
    }
    #[inline]
    pub fn same(&self, left: i64, right: i64, ty: &Type) -> bool {
        left == right
            || match ty {
                Type::Text => Key::same(self.text(left), self.text(right)),
                // Copies with names of their own are different things, and each is the thing that it is a copy of.
                Type::Thing => {
                    left != NONE
                        && right != NONE
                        && ThingId::of(left) == ThingId::of(right)
                        && (left.min(right) >> 32 == 0 || !self.game.things[ThingId::of(left)].is_named)
                }
                Type::Dice => self.object(left) == self.object(right),
                Type::List(entry) => {
                    let (left, right) = (self.entries(left), self.entries(right));
                    left.len() == right.len()
                        && left.iter().zip(right).all(|(&left, &right)| self.same(left, right, entry))
                }
                _ => false,
            }
    }

    /// The first entry of a list that is the same as `one`, or that it is a version of.
    #[inline]
    pub fn place_in(&self, one: i64, list: &[i64], ty: &Type) -> Option<usize> {
        if *ty != Type::Thing || one == NONE || self.game.things[ThingId::of(one)].is_named {
            return list.iter().position(|&other| self.same(one, other, ty));
        }
        // Only the half that has the id counts, and a list of numbers is quick to look through.
        let place_of = |thing: ThingId| {
            let is_it = |other: &i64| *other as u32 == thing.raw() && *other != NONE;
            let chunk =
                list.chunks(16).position(|chunk| chunk.iter().fold(false, |found, other| found | is_it(other)))?;
            Some(16 * chunk + list[16 * chunk..].iter().position(is_it)?)
        };
        self.game.counts_as(ThingId::of(one)).find_map(place_of)
    }

    /// The thing itself if the subject has it, or else a version of it that the subject has.
    pub fn held_version(&self, thing: i64) -> i64 {
        let member = self.member();
        if !self.game.has_versions || thing == NONE || member.find(thing).is_some() {
            return thing;
        }
        let is_version =
            |holding: &super::Holding| self.game.counts_as(holding.thing).any(|other| other.value() == thing);
        member.held.iter().position(is_version).map_or(thing, |index| member.reference(index))
    }

    /// What stands for no answer of a type.
    pub fn none_of(&mut self, ty: &Type) -> i64 {
        if ty.entry().is_some() { self.keep(Object::List(Box::default())) } else { NONE }
    }
}
