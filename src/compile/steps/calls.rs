//! `run`, and what it can run.

use crate::compile::fit::coerce;
use crate::compile::formulas::names;
use crate::compile::steps::coder::Coder;
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::game::*;
use crate::ruleset::{Formula, Map, Node};

pub fn run_step(coder: &mut Coder, target: &Text, with: &Map<Formula>, span: Span) {
    let index = Key::find(&coder.typer.draft.known.action_ids, target)
        .copied()
        .filter(|_| coder.typer.draft.scope.find(target).is_none());
    let inputs = index.map(|index| coder.typer.draft.game.actions[index].inputs.clone()).unwrap_or_default();
    let mut arguments = Vec::new();
    for (name, value) in with.iter() {
        match inputs.iter().position(|input| Key::same(&input.name, name)) {
            Some(position) => {
                arguments.push((LocalId::new(position), coder.typer.text_or_formula(value, Some(&inputs[position].ty))))
            }
            None => coder.typer.draft.problems.push(
                Problem::new(Code::UnknownName, format!("`{target}` has no input `{name}`"))
                    .at(name.span)
                    .among(name, inputs.iter().map(|input| &input.name)),
            ),
        }
    }
    let does = match index.map(|index| &coder.typer.draft.game.actions[index]) {
        Some(action) => {
            let (routine, as_party) =
                (Expr::constant(action.routine.value(), Type::Steps, target.span), action.kinds == [KindId::PARTY]);
            coder.typer.draft.refer(target.span, action.span);
            Does::Call { routine, arguments, as_party }
        }
        None => run_steps_of(coder, target),
    };
    coder.emit(does, span, Some(target));
}

/// The steps of a table's row, of a thing, or of `create`.
fn run_steps_of(coder: &mut Coder, target: &Text) -> Does {
    let is_unknown = crate::formula::is_name(target)
        && coder.typer.draft.scope.find(target).is_none()
        && !coder.typer.draft.known.symbols.contains_key(&target.key());
    let mut routine = match &*target.key() {
        "create" if is_unknown => {
            Expr::constant(coder.typer.draft.game.kinds[KindId::CHARACTER].create.value(), Type::Steps, target.span)
        }
        _ if is_unknown && !coder.typer.draft.is_excused(target) => {
            let known = coder
                .typer
                .draft
                .game
                .actions
                .iter()
                .map(|action| &action.name)
                .chain(coder.typer.draft.game.tables.iter().map(|table| &table.name));
            let problem = Problem::new(Code::UnknownName, format!("there is no action or table called `{target}`"))
                .at(target.span)
                .suggest(target, known);
            coder.typer.draft.fail(problem.or_help(format!("define it under `[actions.{target}]`")))
        }
        _ => {
            let expr = coder.typer.formula(&Node::quoted(target.clone()));
            coerce::roll_tables(coder.typer.draft, expr)
        }
    };
    if let Type::Row(table) = routine.ty {
        routine = names::cell(coder.typer.draft, routine, table, &Text::new("do", target.span), target.span);
    }
    let arguments = match &routine.op {
        Op::Field(thing, _) if !thing.rolls => vec![(LocalId::IT, (**thing).clone())],
        Op::Lookup(..) | Op::Cell(..) | Op::Const(_) => Vec::new(),
        _ if routine.ty == Type::Steps => {
            coder.typer.draft.problems.push(
                Problem::new(Code::BadStep, "`run` has to name its steps directly")
                    .at(target.span)
                    .help("choose or roll the thing in an earlier step"),
            );
            Vec::new()
        }
        _ => Vec::new(),
    };
    if !matches!(routine.ty, Type::Steps | Type::Unknown) {
        let problem = Problem::new(
            Code::WrongType,
            format!("`{}` is {}, which cannot be run", words::clip(target, 60), routine.ty),
        )
        .at(target.span);
        coder.typer.draft.problems.push(
            problem.help("`run` takes an action, a table with `type = \"steps\"`, or a field whose name starts `on_`"),
        );
    }
    Does::Call { routine, arguments, as_party: false }
}
