//! `advance`, which runs as often as it is due.

use super::due::{self, ADVANCE};
use super::turn::Turn;
use crate::diagnostic::Problem;
use crate::eval::{Happened, How, Outcome, Source};
use crate::game::*;
use crate::limits;

pub(super) fn advance(turn: &mut Turn, once: bool) -> Outcome<()> {
    let game = turn.eval.game();
    let action = game.action(ADVANCE).filter(|action| !action.hidden).ok_or_else(|| {
        Problem::refusal(format!("{} has no action called `advance`", game.name))
            .help("`rulekit do SAVE` lists the actions that it has")
    })?;
    let mut members = turn.doers(action)?;
    let mut due = Vec::new();
    for &member in &members {
        turn.eval.world.subject = member;
        due.extend(due::can_do(turn.eval, action)?.then_some(member));
    }
    // If nobody is due, running it for the first says what is missing.
    if !due.is_empty() && !turn.order.force {
        members = due;
    }
    let repeats = !once && !turn.order.force && action.inputs.is_empty();
    turn.for_each(&members, |turn| {
        let first = turn.events().len();
        turn.run(action.routine)?;
        if let Some(stat) = capped_since(turn, first).filter(|_| !turn.order.force) {
            return Err(Problem::refusal(format!("{} is as high as it can be", game.values[stat].label)));
        }
        for _ in 0..limits::ADVANCES {
            if !repeats || !due::is_due(turn.eval)? || !advance_again(turn, action.routine)? {
                return Ok(());
            }
        }
        Err(Problem::over_limit("`advance` is still due", limits::ADVANCES, "time")
            .at(action.span)
            .help("its steps have to use up what it requires; to take one, add `--once`"))
    })
}

/// A stat that counts the advances, and that could not rise since it was at a fixed `max` already.
fn capped_since(turn: &Turn, first: usize) -> Option<ValueId> {
    let game = turn.eval.game();
    let is_fixed =
        |stat: ValueId| game.values[stat].bounds().max.is_some_and(|max| game.functions[max].body.as_const().is_some());
    turn.events()[first..].iter().find_map(|event| match event.happened {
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
fn advance_again(turn: &mut Turn, routine: RoutineId) -> Outcome<bool> {
    let (run, drawn) = (turn.eval.world.run.clone(), turn.eval.source.drawn);
    let first = turn.events().len();
    let (done, is_capped) = (turn.run(routine), capped_since(turn, first).is_some());
    let (game, eval) = (turn.eval.game(), &mut *turn.eval);
    let is_asked = eval.source.dialogue().is_some();
    let Some(trace) = eval.trace.as_mut().filter(|_| !is_asked || is_capped) else { return done.map(|()| true) };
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
            pays || *how == How::Random
                && turn.runner.answers.given().iter().any(|answer| Some(answer.choice) == choice)
        }
        _ => false,
    });
    // An answer that was given for this round shows that the player meant to take it.
    if !is_capped && (!is_unmade || eval.world.run.answered != run.answered) {
        return done.map(|()| true);
    }
    trace.events.truncate(first);
    (eval.world.run, eval.source.drawn) = (run, drawn);
    eval.world.touch();
    Ok(false)
}

/// Whether what `advance` requires depends on a stat.
fn is_required(game: &Game, stat: ValueId) -> bool {
    let rules = game.action(ADVANCE).into_iter().flat_map(|action| &action.requires);
    game.all_reads(rules.map(|condition| Read::Function(condition.rule))).contains(&Read::Stored(stat))
}
