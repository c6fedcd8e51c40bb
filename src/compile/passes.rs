//! The stages of compiling a ruleset, in order.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::checks::{cycles, idle, slips};
use super::draft::Draft;
use super::formulas::typer::Typer;
use super::steps::{actions, creation};
use super::{bonuses, bounds, declare, finish, sheet};
use crate::diagnostic::{Code, Problem, Problems, Sources};
use crate::game::*;
use crate::ruleset::Loaded;

/// A stat can be read before the step that shows its type. It is then taken for a number, and if
/// that turns out wrong the pass is repeated.
const MOST_PASSES: usize = 6;

pub fn compile(loaded: &Arc<Loaded>, sources: &Sources, problems: &Problems) -> Draft {
    let (mut hints, mut passes) = (FxHashMap::default(), 1);
    loop {
        let game = Game { sources: sources.clone(), ..Game::default() };
        let mut draft = Draft { game, loaded: loaded.clone(), problems: problems.clone(), ..Draft::default() };
        draft.known.hints = hints;
        let corrections = pass(&mut draft);
        if corrections.is_empty() || passes == MOST_PASSES {
            return finished(draft, corrections.is_empty());
        }
        (hints, passes) = (corrections.into_iter().chain(draft.known.hints).collect(), passes + 1);
    }
}

/// Gives the stats whose types were guessed wrongly, with the right ones.
fn pass(draft: &mut Draft) -> FxHashMap<ValueId, Type> {
    let loaded = draft.loaded.clone();
    let ruleset = &loaded.ruleset;
    declare::declare(draft, ruleset);
    let typer = &mut Typer::new(draft);
    creation::creation(typer, ruleset);
    actions::actions(typer, ruleset);
    bonuses::finish_things(typer, ruleset);
    typer.draft.known.tables.indices().for_each(|table| typer.table(table));
    creation::deferred_steps(typer);
    bounds::finish_values(typer);
    bounds::debt(typer, ruleset);
    bounds::check_ladders(typer, ruleset);
    bonuses::limits(typer, ruleset);
    sheet::layout(typer, &ruleset.sheet);
    typer.unused_templates();
    if !typer.draft.loaded.is_trusted {
        cycles::check_cycles(typer.draft, typer.looped_at);
    }
    std::mem::take(&mut typer.corrections)
}

fn finished(mut draft: Draft, is_settled: bool) -> Draft {
    let loaded = draft.loaded.clone();
    if !loaded.is_trusted {
        slips::check_slips(&mut draft);
        idle::check_idle(&mut draft, &loaded.ruleset);
    }
    if !is_settled {
        let problem = Problem::new(Code::WrongType, "the types of the stats depend on each other");
        draft.problems.push(problem.help("give the stats a `type`"));
    }
    if draft.problems.errors() == 0 {
        finish::find_party_formulas(&mut draft.game);
        finish::blank_members(&mut draft.game);
        finish::find_plain_things(&mut draft.game);
    }
    draft
}
