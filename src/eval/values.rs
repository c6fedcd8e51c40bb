//! Stats and formulas, with their bonuses.

use smallvec::SmallVec;

use super::evaluator::Cached;
use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::value::{Arithmetic, UNSET};

impl<'g, S: Source> Evaluator<'g, S> {
    #[inline]
    fn slot(&self, stat: ValueId, at: Span) -> Outcome {
        match self.world.run.members[self.world.holder_of(stat)].stats[stat.index()] {
            UNSET => Err(self.unset(stat, at)),
            value => Ok(value),
        }
    }

    #[cold]
    fn unset(&self, stat: ValueId, at: Span) -> Problem {
        let (holder, name) = (self.world.holder_of(stat), &self.game().values[stat].name);
        let problem = Problem::new(Code::NoValue, format!("{} has no {name}", self.world.name_of(holder))).at(at);
        if self.world.run.frames.iter().any(|frame| frame.creating == Some(holder)) {
            let problem =
                Problem::new(Code::ReadBeforeSet, format!("`{name}` is read before any step has set it")).at(at);
            return problem.help(format!("move the step that sets `{name}` earlier, or give it a `start`"));
        }
        match self.game().kinds[self.world.run.members[holder].kind].stats {
            None if holder == MemberId::PARTY && self.game().values[stat].owner == Owner::Member => {
                problem.help("it belongs to each character, so name one, or go through `players`")
            }
            None => problem
                .help(format!("give it a `start` in the ruleset, or set it with `rulekit do SAVE \"{name} = ...\"`")),
            Some(_) => problem,
        }
    }

    #[inline]
    pub fn stored(&mut self, stat: ValueId, at: Span) -> Outcome {
        let value = self.slot(stat, at)?;
        self.see(self.mark(), at, |world| (What::Stored(world.holder_of(stat), stat), world.show_value(stat, value)));
        Ok(value)
    }

    /// The effective value.
    #[inline]
    pub fn value(&mut self, id: ValueId, at: Span) -> Outcome {
        if id.index() < self.game().stat_count && self.game().values[id].bonuses.is_empty() {
            return self.stored(id, at);
        }
        self.derived(id, at)
    }

    fn derived(&mut self, id: ValueId, at: Span) -> Outcome {
        let (definition, mark, cached) = (&self.game().values[id], self.mark(), self.cache[id]);
        let value = if cached.version == self.world.version()
            && cached.member == self.world.subject.raw()
            && (self.trace.is_none() || self.depth > 0)
        {
            cached.value
        } else {
            let mut value = match definition.source {
                ValueSource::Formula(function) => self.call(function, &[])?,
                _ => self.stored(id, definition.span).map_err(|_| self.unset(id, at))?,
            };
            if !definition.bonuses.is_empty() {
                value = self.with_bonuses(value, &definition.bonuses, &definition.ty, None)?;
            }
            self.cache[id] = Cached { version: self.world.version(), member: self.world.subject.raw(), value };
            value
        };
        self.see(mark, at, |world| (What::Value(id), world.show_value(id, value)));
        Ok(value)
    }

    /// How many times a thing's bonuses count: once for each copy that is at work.
    #[inline]
    fn copies_at_work(&mut self, id: ThingId) -> Outcome {
        let thing = &self.game().things[id];
        Ok(match thing.nature {
            Nature::Item if thing.needs_equipping() => self.world.member().equipped(id),
            Nature::Item => self.world.member().count(id),
            _ => self.has(id.value())?.into(),
        })
    }

    pub(super) fn with_bonuses(
        &mut self,
        value: i64,
        bonuses: &[Bonus],
        ty: &Type,
        target: Option<ThingId>,
    ) -> Outcome {
        self.charge(bonuses.len() as u64 * (1 + self.world.member().held.len() as u64 / 8))?;
        let (things, held) = (&self.game().things, &self.world.member().held);
        if !bonuses
            .iter()
            .any(|bonus| things[bonus.from].when.is_some() || held.iter().any(|holding| holding.thing == bonus.from))
        {
            return Ok(value);
        }
        let mut active: SmallVec<[(&Bonus, i64); 4]> = SmallVec::new();
        for bonus in bonuses {
            let is_aimed_elsewhere =
                bonus.aimed_at.as_ref().zip(target).is_some_and(|(things, target)| !things.contains(&target));
            let copies = if is_aimed_elsewhere { 0 } else { self.copies_at_work(bonus.from)? };
            let it = [bonus.from.value()];
            if copies == 0 || self.unseen(|eval| bonus.when.map_or(Ok(1), |when| eval.call(when, &it)))? == 0 {
                continue;
            }
            let mut amount = self.unseen(|eval| eval.call(bonus.amount, &it))?;
            if bonus.effect == Effect::Add && bonus.group.is_none() {
                amount = Arithmetic::Multiply.apply(amount, copies)?;
            }
            let is_penalty = bonus.effect == Effect::Add && amount < 0;
            let competes = |other: &Bonus, its: i64| {
                other.effect == bonus.effect
                    && (bonus.effect == Effect::Set
                        || bonus.effect == Effect::Add
                            && bonus.group.is_some()
                            && other.group == bonus.group
                            && (its < 0) == is_penalty)
            };
            match active.iter_mut().find(|(other, its)| competes(other, *its)) {
                Some(rival) if rival.1 != amount && (amount < rival.1) == is_penalty => *rival = (bonus, amount),
                Some(_) => {}
                None => active.push((bonus, amount)),
            }
        }
        active.into_iter().try_fold(value, |value, (bonus, amount)| self.apply_bonus(value, bonus, amount, ty))
    }

    fn apply_bonus(&mut self, value: i64, bonus: &Bonus, amount: i64, ty: &Type) -> Outcome {
        let (mark, span) = (self.mark(), self.game().functions[bonus.amount].body.span);
        if self.trace.is_some() {
            self.call(bonus.amount, &[bonus.from.value()])?;
            self.see(mark, span, |world| (What::Bonus(bonus.from, bonus.effect), world.show(amount, ty)));
        }
        Ok(match bonus.effect {
            Effect::Set => amount,
            Effect::Add => Arithmetic::Add.apply(value, amount).map_err(|error| Problem::from(error).at(span))?,
            Effect::Min => value.max(amount),
            Effect::Max => value.min(amount),
        })
    }

    /// A value of the subject, or nothing where it has none: a mule has no skills.
    #[inline(always)]
    pub fn value_if_any(&mut self, id: ValueId) -> Outcome<Option<i64>> {
        match self.by_shortcut(id, self.world.subject) {
            Some((value, _)) => Ok(Some(value)),
            None => self.any_value(id),
        }
    }

    /// A member's value where tuning has left next to nothing to work out, and whether it is a whole number.
    #[inline(always)]
    pub fn by_shortcut(&self, id: ValueId, member: MemberId) -> Option<(i64, bool)> {
        let Shortcut { stat, scale, is_number } = self.form.shortcuts.get(id)?.as_ref()?;
        Some((scale.of_small(*self.world.run.members.get(member)?.stats.get(stat.index())?)?, *is_number))
    }

    fn any_value(&mut self, id: ValueId) -> Outcome<Option<i64>> {
        if_any(self.value(id, self.game().values[id].span))
    }
}

/// Tells a value that is absent from one that is wrong.
#[inline]
pub fn if_any<T>(result: Outcome<T>) -> Outcome<Option<T>> {
    match result {
        Err(problem) if problem.code == Code::NoValue => Ok(None),
        result => result.map(Some),
    }
}
