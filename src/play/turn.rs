//! One order, while it is carried out.

use super::{Binding, GearVerb, Order, Roster};
use crate::diagnostic::{Problem, words};
use crate::eval::{Evaluator, Event, Outcome};
use crate::game::*;
use crate::steps::{Runner, frames};

/// A gear command, with its words read.
#[derive(Clone, Copy)]
pub(super) struct Deal<'o> {
    pub verb: &'o GearVerb,
    pub thing: &'o str,
    pub count: Option<i64>,
    pub price: Option<i64>,
    pub state: &'o [(String, String)],
}

pub(super) struct Turn<'p, 'g> {
    pub eval: &'p mut Evaluator<'g>,
    pub binding: &'p mut Binding,
    pub runner: Runner,
    pub order: &'p Order,
}

impl Turn<'_, '_> {
    pub fn roster(&self) -> Roster<'_> {
        Roster { world: &self.eval.world, binding: self.binding }
    }

    /// All that has happened so far.
    pub fn events(&self) -> &[Event] {
        self.eval.trace.as_ref().map_or(&[], |trace| &trace.events)
    }

    /// Runs the steps that are waiting.
    pub fn finish(&mut self) -> Outcome<()> {
        self.runner.finish(self.eval)
    }

    /// Runs something for each of some members, with the same answers for each.
    pub fn for_each(&mut self, members: &[MemberId], mut work: impl FnMut(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let mut used = self.eval.world.run.answered.clone();
        for &member in members {
            self.eval.world.subject = member;
            self.eval.world.run.answered.fill(false);
            work(self)?;
            used.iter_mut().zip(&self.eval.world.run.answered).for_each(|(used, now)| *used |= now);
        }
        self.eval.world.run.answered = used;
        Ok(())
    }

    pub fn run(&mut self, routine: RoutineId) -> Outcome<()> {
        frames::push_routine(self.eval, routine, 0)?;
        self.finish()
    }

    pub fn doers(&self, action: &Action) -> Outcome<Vec<MemberId>> {
        if action.kinds == [KindId::PARTY] {
            self.order.who.iter().try_for_each(|who| self.roster().select_even_retired(Some(who)).map(drop))?;
            return Ok(vec![MemberId::PARTY]);
        }
        let members = self.roster().select(self.order.who.as_deref(), Some(&action.kinds))?;
        match members.iter().find(|&&member| !action.kinds.contains(&self.eval.world.run.members[member].kind)) {
            Some(&member) => {
                let kinds = words::names(action.kinds.iter().map(|&kind| &self.eval.game().kinds[kind].id), "and");
                Err(Problem::refusal(format!(
                    "{} cannot do `{}`, which is for {kinds}",
                    self.eval.world.name_of(member),
                    action.name
                )))
            }
            None => Ok(members),
        }
    }
}
