//! A party in memory, and one member of it.

use index_vec::IndexVec;

use super::update::Bound;
use super::{Leftover, Past};
use crate::diagnostic::{Code, Problem, Report};
use crate::eval::{Luck, Machine, Outcome};
use crate::game::*;
use crate::value::{Coinage, Value};

/// Characters, their companions and what they share, under one ruleset.
pub struct Party<'g> {
    pub(crate) machine: Machine<'g>,
    /// Each member's number in the save. Those who have joined since have none yet.
    pub(crate) numbers: IndexVec<MemberId, u32>,
    /// What the save holds that today's ruleset has no place for.
    pub(crate) leftovers: Vec<Leftover>,
    /// What the save has as equipped, and the slot that has no room for it.
    pub(crate) crowded: Vec<(MemberId, ThingId, SlotId)>,
    /// Each member as it was bound from the record. Those who have joined since have no entry.
    pub(super) bound: IndexVec<MemberId, Bound>,
    /// The highest number that the save has given out, or still has a link to.
    pub(super) last_number: u32,
    /// What the save's amounts are counted in.
    pub(crate) coinage: Coinage,
    /// The history, where values are to be explained.
    pub(crate) past: Past,
}

/// One member of a party.
pub struct Character<'p, 'g> {
    pub(crate) party: &'p mut Party<'g>,
    pub(crate) member: MemberId,
}

/// A stat or formula that has been looked up by name once, to be read many times.
#[derive(Clone, Copy, Debug)]
pub struct ValueKey(pub(crate) ValueId);

impl crate::compile::Rules {
    /// Looks up a stat or formula, in any letter case.
    pub fn key(&self, name: &str) -> Result<ValueKey, Report> {
        Ok(ValueKey(self.game().value_named(name)?))
    }
}

impl Game {
    pub fn value_named(&self, name: &str) -> Outcome<ValueId> {
        let by_label = || {
            self.values
                .position(|value| crate::diagnostic::Key::loose(&value.label) == crate::diagnostic::Key::loose(name))
        };
        let unknown = || {
            Problem::new(Code::UnknownName, format!("there is no stat or formula called `{name}`"))
                .among(name, self.values.iter().map(|value| &value.name))
        };
        self.value(name).or_else(by_label).ok_or_else(unknown)
    }
}

impl<'g> Party<'g> {
    /// A party with nobody in it.
    pub(crate) fn empty(game: &'g Game, luck: Luck) -> Outcome<Self> {
        let mut machine = Machine::new(game, luck);
        machine.add_member(KindId::PARTY)?;
        Ok(Self {
            machine,
            numbers: IndexVec::from_vec(vec![0]),
            leftovers: Vec::new(),
            crowded: Vec::new(),
            bound: IndexVec::new(),
            last_number: 0,
            coinage: Coinage::default(),
            past: Past::default(),
        })
    }

    pub(crate) fn game(&self) -> &'g Game {
        self.machine.game
    }

    pub(crate) fn member(&mut self, member: MemberId) -> Character<'_, 'g> {
        Character { party: self, member }
    }

    /// A member by name, or by position from 1.
    pub fn character(&mut self, who: &str) -> Result<Character<'_, 'g>, Report> {
        let member = self.find(who)?;
        Ok(self.member(member))
    }

    /// The names of the members in play.
    pub fn names(&self) -> Vec<&str> {
        self.machine.run.active().map(|member| self.machine.name_of(member)).collect()
    }

    pub(crate) fn number(&self, member: MemberId) -> u32 {
        let last = || self.last_number.saturating_add((member.index() + 1 - self.numbers.len()) as u32);
        self.numbers.get(member).copied().unwrap_or_else(last)
    }

    pub(crate) fn numbered(&self, number: u32) -> Option<MemberId> {
        self.machine.run.members.indices().find(|&member| self.number(member) == number)
    }

    /// Gives each member from `first` on a name that nobody before has.
    pub(crate) fn make_names_distinct(&mut self, first: usize) {
        let machine = &mut self.machine;
        let mut taken = rustc_hash::FxHashSet::default();
        for member in machine.run.members.indices().skip(1) {
            let name = machine.name_of(member).to_owned();
            let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
            if let Some(free) = names
                .find(|name| taken.insert(crate::diagnostic::Key::new(name)) || member.index() < first)
                .filter(|free| *free != name)
            {
                machine.run.members[member].stats[ValueId::NAME.index()] = machine.keep_text(&free);
                machine.touch();
            }
        }
    }
}

impl<'g> Character<'_, 'g> {
    pub(crate) fn machine(&mut self) -> &mut Machine<'g> {
        self.party.machine.look_at(self.member)
    }

    /// The member's name.
    pub fn name(&self) -> &str {
        self.party.machine.name_of(self.member)
    }

    /// A stat or formula with its bonuses, by name. It is [`Value::None`] if this member has none.
    pub fn value(&mut self, name: &str) -> Result<Value, Report> {
        let id = self.party.game().value_named(name)?;
        self.get(ValueKey(id))
    }

    /// Like [`Character::value`], without looking the name up again.
    #[inline]
    pub fn get(&mut self, ValueKey(id): ValueKey) -> Result<Value, Report> {
        let machine = self.machine();
        let Some(definition) = machine.game.values.get(id) else { return Ok(Value::None) };
        match machine.value_if_any(id) {
            Ok(Some(number)) if definition.ty == Type::Number => Ok(Value::Number(number)),
            Ok(value) => Ok(value.map_or(Value::None, |value| machine.export(value, &definition.ty))),
            Err(problem) => Err(machine.game.sources.report(problem)),
        }
    }

    /// The values that belong on this member's record, in the order of the sheet, without the name.
    pub(crate) fn own_values(&mut self) -> Outcome<Vec<(ValueId, Option<i64>)>> {
        let (game, is_party) = (self.party.game(), self.member == MemberId::PARTY);
        let machine = self.machine();
        let is_whole = game.kinds[machine.member().kind].stats.is_none();
        let mut values = Vec::new();
        for &id in &game.layout.order[1..] {
            let is_purse = is_party && Some(id) == game.money && machine.member().stats[id.index()] != 0;
            if is_purse || is_party == (game.values[id].owner == Owner::Party) {
                machine.work = 0;
                values.extend(Some((id, machine.value_if_any(id)?)).filter(|(_, value)| is_whole || value.is_some()));
            }
        }
        Ok(values)
    }
}
