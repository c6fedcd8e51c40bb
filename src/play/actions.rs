//! Running the ruleset's actions, and the game master's assignments.

use super::due::ADVANCE;
use super::turn::Turn;
use crate::diagnostic::{Problem, words};
use crate::eval::{Happened, Outcome};
use crate::game::*;

pub(super) fn act(turn: &mut Turn, action: &Action) -> Outcome<()> {
    turn.for_each(&turn.doers(action)?, |turn| turn.run(action.routine))
}

pub(super) fn assign(turn: &mut Turn, routine: RoutineId) -> Outcome<()> {
    let game = turn.eval.game();
    let mut stats = game.routines[routine].code.iter().flat_map(|instruction| instruction.does.stats_set());
    let is_shared = stats.any(|stat| game.values[stat].owner == Owner::Party);
    let members = match turn.order.who.as_deref() {
        Some(who) if is_shared && let [only] = turn.roster().select(Some(who), None)?[..] => vec![only],
        _ if is_shared => vec![turn.roster().select_one(None).unwrap_or(MemberId::PARTY)],
        who => turn.roster().select(who, None)?,
    };
    turn.for_each(&members, |turn| turn.run(routine))?;
    if turn.order.force { Ok(()) } else { check_set_by(turn) }
}

/// Refuses an assignment that has changed a stat which is kept for its actions.
fn check_set_by(turn: &Turn) -> Outcome<()> {
    let changed = turn.events().iter().filter_map(|event| match event.happened {
        Happened::Set { stat, old, new, .. } if old != new && old != crate::value::UNSET => {
            Some(&turn.eval.game().values[stat])
        }
        _ => None,
    });
    let Some(stat) = changed.into_iter().find(|stat| !stat.set_by.is_empty()) else { return Ok(()) };
    let command = |action: &String| {
        if action == ADVANCE { "rulekit advance SAVE".to_owned() } else { format!("rulekit do SAVE {action}") }
    };
    let (actions, commands) = (words::names(&stat.set_by, "and"), words::names(stat.set_by.iter().map(command), "or"));
    Err(Problem::refusal(format!(
        "`{}` is kept for {actions}, and setting it by hand would skip those steps",
        stat.name
    ))
    .help(format!("run {commands}, or take one back with `rulekit undo`; `--force` changes only the stat")))
}
