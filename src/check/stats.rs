//! Stats that nothing sets, or that creation reads too soon.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::value::UNSET;

fn has_start(game: &Game, stat: ValueId) -> bool {
    game.values[stat].bounds().start.is_some() || game.kinds.iter().any(|kind| kind.blank[stat.index()] != UNSET)
}

pub fn never_set(game: &Game) -> Vec<Problem> {
    let steps = game.routines.iter().flat_map(|routine| &routine.code);
    let set: FxHashSet<ValueId> = steps.flat_map(|instruction| game.first_sets(&instruction.does)).collect();
    let problem = |(_, stat): (_, &ValueDef)| {
        let section = if stat.owner == Owner::Party { "party.create" } else { "create" };
        let problem =
            Problem::new(Code::NeverSet, format!("nothing gives `{}` a value", stat.name)).warning().at(stat.span);
        problem.help(format!(
            "add a step such as \"{0} = 3d6\" under [{section}], or a start: `{0} = {{ start = 0 }}`",
            stat.name
        ))
    };
    game.stats().filter(|(id, _)| !set.contains(id) && !has_start(game, *id)).map(problem).collect()
}

/// Only what is certain: a step that always runs, and always reads a stat that no earlier step can have set.
pub fn read_before_set(game: &Game) -> Vec<Problem> {
    let code = &game.routines[game.kinds[KindId::CHARACTER].create].code;
    let mut unset: FxHashSet<ValueId> = game.stats().map(|(id, _)| id).filter(|&id| !has_start(game, id)).collect();
    let (mut problems, mut optional_until) = (Vec::new(), 0);
    for (at, instruction) in code.iter().enumerate() {
        for expr in instruction
            .does
            .exprs()
            .into_iter()
            .filter(|_| at >= optional_until && matches!(instruction.does, Does::Assign(..) | Does::Branch { .. }))
        {
            if let Some((stat, span)) = first_unset(game, expr, &unset, 0) {
                let name = &game.values[stat].name;
                let problem = Problem::new(Code::ReadBeforeSet, format!("`{name}` is read before any step has set it"))
                    .label(span, "read here");
                problems.push(match code[at + 1..].iter().find(|later| later.does.stats_set().contains(&stat)) {
                    Some(later) => problem
                        .label(later.span, "set here")
                        .help("steps run from top to bottom, so move the step that sets it up"),
                    None => problem
                        .help(format!("add a step that sets it first, or give it a start: `{name} = {{ start = 0 }}`")),
                });
                unset.remove(&stat);
            }
        }
        if let Does::Branch { controls, .. } = &instruction.does {
            optional_until = optional_until.max(controls.end);
        }
        if unset.is_empty() {
            break;
        }
        let inner = game
            .reachable(game.callees(&instruction.does))
            .into_iter()
            .flat_map(|routine| &game.routines[routine].code);
        for stat in inner.chain([instruction]).flat_map(|instruction| game.may_set(&instruction.does)) {
            unset.remove(&stat);
        }
    }
    problems
}

fn first_unset(
    game: &Game,
    expr: &Expr,
    unset: &FxHashSet<ValueId>,
    depth: usize,
) -> Option<(ValueId, crate::diagnostic::Span)> {
    let through = |function: FunctionId| {
        Some((first_unset(game, &game.functions[function].body, unset, depth + 1)?.0, expr.span))
    };
    match &expr.op {
        Op::Value(id) | Op::Stored(id) if unset.contains(id) => Some((*id, expr.span)),
        Op::Value(id) if depth < 2 => through(game.values[*id].formula()?),
        Op::If(parts) => first_unset(game, &parts[0], unset, depth),
        Op::For(_) | Op::Of(_) => None,
        _ => {
            let mut found = None;
            expr.children(&mut |part| found = found.or_else(|| first_unset(game, part, unset, depth)));
            found
        }
    }
}
