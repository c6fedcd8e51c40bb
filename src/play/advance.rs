//! `advance`, which runs as often as it is due.

use super::{Order, Party};
use crate::diagnostic::Problem;
use crate::eval::{Event, Happened, How, Outcome, Source};
use crate::game::*;
use crate::limits;

pub(crate) const ADVANCE: &str = "advance";

impl Party<'_> {
    pub(super) fn is_due(&mut self) -> Outcome<bool> {
        self.game()
            .action(ADVANCE)
            .filter(|action| !action.requires.is_empty() && !action.hidden)
            .map_or(Ok(false), |action| self.can_do(action))
    }

    pub(super) fn advance(&mut self, once: bool, order: &Order) -> Outcome<()> {
        let game = self.game();
        let action = game.action(ADVANCE).filter(|action| !action.hidden).ok_or_else(|| {
            Problem::refusal(format!("{} has no action called `advance`", game.name))
                .help("`rulekit do SAVE` lists the actions that it has")
        })?;
        let mut members = self.doers(action, order)?;
        let mut due = Vec::new();
        for &member in &members {
            self.machine.subject = member;
            due.extend(self.can_do(action)?.then_some(member));
        }
        // If nobody is due, running it for the first says what is missing.
        if !due.is_empty() && !order.force {
            members = due;
        }
        let repeats = !once && !order.force && action.inputs.is_empty();
        self.for_each(&members, |party| {
            let first = party.events().len();
            party.run(action.routine)?;
            if let Some(stat) = party.capped_since(first).filter(|_| !order.force) {
                return Err(Problem::refusal(format!("{} is as high as it can be", game.values[stat].label)));
            }
            for _ in 0..limits::ADVANCES {
                if !repeats || !party.is_due()? || !party.advance_again(action.routine)? {
                    return Ok(());
                }
            }
            Err(Problem::over_limit("`advance` is still due", limits::ADVANCES, "time")
                .at(action.span)
                .help("its steps have to use up what it requires; to take one, add `--once`"))
        })
    }

    fn events(&self) -> &[Event] {
        self.machine.trace.as_ref().map_or(&[], |trace| &trace.events)
    }

    /// A stat that counts the advances, and that could not rise since it was at a fixed `max` already.
    fn capped_since(&self, first: usize) -> Option<ValueId> {
        let game = self.game();
        let is_fixed = |stat: ValueId| {
            game.values[stat].bounds().max.is_some_and(|max| game.functions[max].body.as_const().is_some())
        };
        self.events()[first..].iter().find_map(|event| match event.happened {
            Happened::Set { stat, old, new, wanted, .. }
                if old == new && wanted > new && is_fixed(stat) && is_required(game, stat) =>
            {
                Some(stat)
            }
            _ => None,
        })
    }

    /// Takes one more advance, and takes it back if it made a choice that is the player's to make: one that
    /// is paid for, or one whose answers have run out. One that passes a cap is taken back too.
    fn advance_again(&mut self, routine: RoutineId) -> Outcome<bool> {
        let (run, drawn) = (self.machine.run.clone(), self.machine.source.drawn);
        let first = self.events().len();
        let (done, is_capped) = (self.run(routine), self.capped_since(first).is_some());
        let (game, machine) = (self.game(), &mut self.machine);
        let is_asked = machine.source.dialogue().is_some();
        let Some(trace) = machine.trace.as_mut().filter(|_| !is_asked || is_capped) else { return done.map(|()| true) };
        let events = &trace.events[first..];
        let pays = events.iter().any(|event| match event.happened {
            Happened::Set { stat, old, new, .. } => {
                game.values[stat].ty.is_numeric() && new < old && is_required(game, stat)
            }
            Happened::Handled { handling, .. } => matches!(handling, Handling::Take | Handling::TakeAll),
            _ => false,
        });
        let is_unmade = events.iter().any(|event| match (&event.happened, event.step) {
            (Happened::Chose { how: how @ (How::Random | How::Default), .. }, Some((routine, at))) => {
                let choice = game.routines[routine].code[at].does.choice();
                pays || *how == How::Random && machine.answers.iter().any(|answer| Some(answer.choice) == choice)
            }
            _ => false,
        });
        // An answer that was given for this round shows that the player meant to take it.
        if !is_capped && (!is_unmade || machine.run.answered != run.answered) {
            return done.map(|()| true);
        }
        trace.events.truncate(first);
        (machine.run, machine.source.drawn) = (run, drawn);
        machine.touch();
        Ok(false)
    }
}

/// Whether what `advance` requires depends on a stat.
fn is_required(game: &Game, stat: ValueId) -> bool {
    let rules = game.action(ADVANCE).into_iter().flat_map(|action| &action.requires);
    game.all_reads(rules.map(|condition| Read::Function(condition.rule))).contains(&Read::Stored(stat))
}
