//! A party in memory, and one member of it.

use super::narrate::Narrator;
use super::{Binding, Explainer, Roster};
use crate::diagnostic::{Code, Problem, Report};
use crate::eval::{Dialogue, Evaluator, Luck, Outcome, World};
use crate::game::*;
use crate::record::{Entry, Past};
use crate::value::Value;

/// Characters, their companions and what they share, under one ruleset.
pub struct Party<'g> {
    pub(crate) eval: Evaluator<'g>,
    pub(crate) binding: Binding,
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
    #[inline]
    pub(crate) fn game(&self) -> &'g Game {
        self.eval.game()
    }

    pub(crate) fn member(&mut self, member: MemberId) -> Character<'_, 'g> {
        Character { party: self, member }
    }

    /// A member by name, or by position from 1.
    pub fn character(&mut self, who: &str) -> Result<Character<'_, 'g>, Report> {
        let member = self.roster().find(who)?;
        Ok(self.member(member))
    }

    /// The names of the members in play.
    pub fn names(&self) -> Vec<&str> {
        self.eval.world.run.active().map(|member| self.eval.world.name_of(member)).collect()
    }

    /// A party with nobody in it.
    pub(crate) fn empty(game: &'g Game, luck: Luck) -> Outcome<Self> {
        let mut eval = Evaluator::new(World::new(game), luck);
        crate::steps::members::add_member(&mut eval, KindId::PARTY)?;
        Ok(Self { eval, binding: Binding::default(), past: Past::default() })
    }

    pub(crate) fn roster(&self) -> Roster<'_> {
        Roster { world: &self.eval.world, binding: &self.binding }
    }

    pub(crate) fn explainer(&self) -> Explainer<'_> {
        Explainer { world: &self.eval.world, binding: &self.binding }
    }

    /// Takes the trace's events, and tells them.
    pub(crate) fn narrate(&mut self) -> Entry {
        let events = self.eval.trace.as_mut().map(|trace| std::mem::take(&mut trace.events)).unwrap_or_default();
        Narrator { world: &self.eval.world, binding: &self.binding }.narrate(&events)
    }

    /// Hands back a dialogue. If the run has stopped at a question, that is told what led up to it.
    pub(super) fn take_back<T>(&mut self, into: &mut Option<Box<Dialogue>>, result: Outcome<T>) -> Outcome<T> {
        let result = self.eval.source.take_back(into, result);
        if let Some(question) = into.as_mut().and_then(|dialogue| dialogue.open.as_mut()) {
            question.told = self.narrate().lines;
        }
        result
    }

    /// A member by its number in the save, which never changes. The party itself is 0.
    pub fn numbered(&mut self, number: u32) -> Option<Character<'_, 'g>> {
        let member = self.binding.numbered(number, &self.eval.world)?;
        Some(self.member(member))
    }

    /// The member that `who` names, or without it the only one that can be meant.
    pub fn one(&mut self, who: Option<&str>) -> Result<Character<'_, 'g>, Report> {
        let member = self.roster().select_one(who)?;
        Ok(self.member(member))
    }
}

impl<'g> Character<'_, 'g> {
    pub(crate) fn eval(&mut self) -> &mut Evaluator<'g> {
        self.party.eval.look_at(self.member)
    }

    /// The member's name.
    pub fn name(&self) -> &str {
        self.party.eval.world.name_of(self.member)
    }

    /// A stat or formula with its bonuses, by name. It is [`Value::None`] if this member has none.
    pub fn value(&mut self, name: &str) -> Result<Value, Report> {
        let id = self.party.game().value_named(name)?;
        self.get(ValueKey(id))
    }

    /// Like [`Character::value`], without looking the name up again.
    #[inline(always)]
    pub fn get(&mut self, ValueKey(id): ValueKey) -> Result<Value, Report> {
        // Only what needs memory of its own is passed through memory, so a number stays in a register.
        let (value, ty) = match self.party.eval.by_shortcut(id, self.member) {
            Some((number, true)) => return Ok(Value::Number(number)),
            Some((value, false)) => (value, &self.party.game().values[id].ty),
            None => match self.work_out(id) {
                Ok(Some(value)) => (value, &self.party.game().values[id].ty),
                Ok(None) => return Ok(Value::None),
                Err(problem) => return Err(*self.report(problem)),
            },
        };
        Ok(match ty {
            Type::Number => Value::Number(value),
            Type::Money => Value::Money(value),
            Type::Flag => Value::Bool(value != 0),
            _ => *self.export(value, ty),
        })
    }

    #[inline(never)]
    fn work_out(&mut self, id: ValueId) -> Outcome<Option<i64>> {
        if id.index() < self.party.game().values.len() { self.eval().value_if_any(id) } else { Ok(None) }
    }

    #[inline(never)]
    fn export(&self, value: i64, ty: &Type) -> Box<Value> {
        Box::new(self.party.eval.world.export(value, ty))
    }

    #[cold]
    fn report(&self, problem: Problem) -> Box<Report> {
        Box::new(self.party.game().sources.report(problem))
    }

    /// The values that belong on this member's record, in the order of the sheet, without the name.
    pub(crate) fn own_values(&mut self) -> Outcome<Vec<(ValueId, Option<i64>)>> {
        let (game, is_party) = (self.party.game(), self.member == MemberId::PARTY);
        let eval = self.eval();
        let is_whole = game.kinds[eval.world.member().kind].stats.is_none();
        let mut values = Vec::new();
        for &id in &game.layout.order[1..] {
            let is_purse = is_party && Some(id) == game.money && eval.world.member().stats[id.index()] != 0;
            if is_purse || is_party == (game.values[id].owner == Owner::Party) {
                eval.work = 0;
                values.extend(Some((id, eval.value_if_any(id)?)).filter(|(_, value)| is_whole || value.is_some()));
            }
        }
        Ok(values)
    }
}
