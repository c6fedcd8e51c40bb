//! Each stat's start and bounds.

use super::naming;
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Declaration;
use crate::compile::scope::Scope;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::game::*;
use crate::ruleset::Formula;
use crate::ruleset::declarations::Ruleset;

pub fn debt(typer: &mut Typer, ruleset: &Ruleset) {
    let Some(debt) = ruleset.money.as_ref().and_then(|money| money.debt.as_ref()) else { return };
    typer.draft.game.debt = match debt.text().map(|text| &**text) {
        Some("false") => None,
        Some("true") => Some(typer.function(Scope::default(), |_| Expr::constant(i64::MAX, Type::Money, debt.span))),
        _ => Some(typer.steady(Scope::default(), debt, &Type::Money)),
    };
}

/// A ladder has a word for each of some numbers.
pub fn check_ladders(typer: &mut Typer, ruleset: &Ruleset) {
    for (name, ladder) in crate::compile::declare::values::ladders(ruleset) {
        let Some(id) = naming::table_named(typer.draft, ladder) else { continue };
        let game = &typer.draft.game;
        let (table, ty) = (&game.tables[id], game.value(name).map(|value| &game.values[value].ty));
        let is_ladder = table.gives == Type::Text
            && table.is_numbered()
            && table.ranges.iter().all(|(range, _)| game.rung(id, range.high).is_some());
        if !is_ladder && table.gives != Type::Unknown || !matches!(ty, None | Some(Type::Number | Type::Unknown)) {
            let problem =
                Problem::new(Code::WrongType, "a ladder is a table of plain words, for a whole number").at(ladder.span);
            typer.draft.problems.push(problem.help("write it like `{ 1 = \"Fair\", 2 = \"Good\" }`"));
        }
    }
}

pub fn finish_values(typer: &mut Typer) {
    for id in typer.draft.game.values.indices() {
        let ty = typer.value_type(id, typer.draft.game.values[id].span);
        let declaration = typer.draft.known.values[id].declaration.clone();
        if let (Declaration::Stat(stat), ValueSource::Stat(_)) = (&*declaration, typer.draft.game.values[id].source) {
            let bounds = Bounds {
                start: stat.start.as_ref().map(|start| start_value(typer, id, start)),
                min: bound(typer, &stat.min, &ty),
                max: bound(typer, &stat.max, &ty),
            };
            if let Some((max, ticks @ 2..)) = bounds.max.zip(typer.draft.game.values[id].ticks) {
                let boxes = std::mem::take(&mut typer.draft.game.functions[max].body);
                let (span, times) = (boxes.span, crate::value::Arithmetic::Multiply);
                let most = crate::compile::fit::build::combine(
                    typer.draft,
                    times,
                    boxes,
                    Expr::constant(ticks, Type::Number, span),
                    Type::Number,
                    span,
                );
                typer.draft.game.functions[max].body = most;
            }
            typer.draft.game.values[id].source = ValueSource::Stat(bounds);
            typer.draft.game.values[id].set_by =
                stat.set_by.iter().filter_map(|action| keeper(typer, action, id)).collect();
            typer.draft.game.values[id].is_plain = bounds.min.or(bounds.max).is_none()
                && ty != Type::Thing
                && !(Some(id) == typer.draft.game.money && typer.draft.game.currency.keeps_coins);
        }
    }
}

/// The action that a stat is kept for.
fn keeper(typer: &mut Typer, name: &Text, stat: ValueId) -> Option<String> {
    let game = &typer.draft.game;
    let Some(action) = Key::find(&typer.draft.known.action_ids, name).map(|&index| &game.actions[index]) else {
        // A variant that takes the action away leaves the stat free.
        let problem = Problem::new(Code::UnknownName, format!("there is no action called `{name}`")).at(name.span);
        let problem = problem.among(name, game.actions.iter().map(|action| &action.name));
        typer.draft.problems.extend(naming::removed_but_used(typer.draft, name).is_none().then_some(problem));
        return None;
    };
    let (action, span, routine) = (action.name.clone(), action.span, action.routine);
    let sets = game.instructions_from(routine).any(|step| game.may_set(&step.does).contains(&stat));
    if !sets
        && typer.draft.problems.errors() == 0
        && span.file == name.span.file
        && game.routines[routine].code.iter().all(|step| step.span.file == span.file)
    {
        let problem = Problem::new(Code::NoEffect, format!("`{action}` never changes `{}`", game.values[stat].name))
            .at(name.span);
        typer.draft.problems.push(problem.help("name the action whose steps set it"));
    }
    typer.draft.refer(name.span, span);
    sets.then_some(action)
}

fn start_value(typer: &mut Typer, id: ValueId, start: &Formula) -> FunctionId {
    let ValueDef { name, ty, .. } = typer.draft.game.values[id].clone();
    typer.function(Scope::default(), |typer| {
        let expr = typer.text_or_formula(start, Some(&ty));
        if !expr.rolls {
            return expr;
        }
        let problem = Problem::new(Code::DiceInFormula, "a start value cannot roll dice").at(expr.span);
        typer.draft.fail(problem.help(format!(
            "roll it in a step under [create]: `steps = [\"{name} = {}\"]`",
            typer.draft.quote(expr.span)
        )))
    })
}

pub fn bound(typer: &mut Typer, bound: &Option<Formula>, ty: &Type) -> Option<FunctionId> {
    let bound = bound.as_ref()?;
    if !ty.is_numeric() && *ty != Type::Unknown {
        typer.draft.problems.push(
            Problem::new(Code::WrongType, format!("only a number can have a `min` or `max`, and this stat is {ty}"))
                .at(bound.span),
        );
    }
    Some(typer.steady(Scope::default(), bound, ty))
}
