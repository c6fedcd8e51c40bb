//! Stats and formulas, with their bonuses.

use super::evaluator::Cached;
use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::value::UNSET;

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
                value = self.with_bonuses(value, &definition.bonuses, &definition.ty, crate::value::NONE)?;
            }
            self.cache[id] = Cached { version: self.world.version(), member: self.world.subject.raw(), value };
            value
        };
        self.see(mark, at, |world| (What::Value(id), world.show_value(id, value)));
        Ok(value)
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
