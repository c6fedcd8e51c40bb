//! Steps that give, take, buy and equip.

use crate::compile::fit::{build, coerce};
use crate::compile::reading::origins;
use crate::compile::steps::coder::Coder;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::{Formula, StepKeys, Then};

/// A list of what is held stands for the whole of each stack, and any other thing for one.
fn take_held(coder: &mut Coder, things: Expr, name: &str, span: Span) {
    let parts = match things.op {
        Op::List(parts) => parts,
        _ => vec![things],
    };
    for part in parts {
        let handling = if origins::is_held(coder.typer.draft, &part) { Handling::TakeAll } else { Handling::Take };
        let things = coerce::coerce(coder.typer.draft, part, &Type::Thing.list());
        coder.emit(Does::Handle { handling, things, count: None }, span, Some(name));
    }
}

pub fn handle(coder: &mut Coder, handling: Handling, written: &Formula, keys: &StepKeys, span: Span) {
    let mut things = coder.typer.typed(written, &Type::Thing.list());
    let count = keys.count.as_ref().map(|count| coder.typer.typed(count, &Type::Number));
    // What is handled goes by its own text, so that each table of a kit has its own dice.
    let name =
        written.list().iter().filter_map(|entry| entry.text()).map(Text::to_string).collect::<Vec<_>>().join(",");
    let unranked = |things: Vec<ThingId>| {
        things.into_iter().find(|&thing| coder.typer.draft.game.things[thing].nature != Nature::RankedFeature)
    };
    if let Some(zero) = count.as_ref().filter(|count| count.as_const() == Some(0) && handling == Handling::Give)
        && let Some(thing) = coder.typer.draft.game.named_things(&things).and_then(unranked)
    {
        let problem = Problem::new(
            Code::NoEffect,
            format!("this gives nothing, since `{}` has no ranks", coder.typer.draft.game.things[thing].id),
        )
        .at(zero.span);
        coder.typer.draft.problems.push(problem.help("a feature with `ranked = true` can be held at rank 0").warning());
    }
    if handling == Handling::Take && count.is_none() && origins::is_held(coder.typer.draft, &things) {
        return take_held(coder, things, &name, span);
    }
    if matches!(handling, Handling::Give | Handling::Buy) && count.is_none() {
        things = whole_stacks(coder, things);
    }
    if things.rolls && !keys.then.is_empty() {
        things = coder.remember(things, Some(&name));
    }
    let count = count.map(|count| {
        if count.as_const().is_none() && !keys.then.is_empty() { coder.remember(count, Some(&name)) } else { count }
    });
    coder.emit(Does::Handle { handling, things: things.clone(), count: count.clone() }, span, Some(&name));
    then(coder, &keys.then, &things, count.as_ref(), span);
}

/// Another member's items, with each piece of each stack.
fn whole_stacks(coder: &mut Coder, things: Expr) -> Expr {
    let Op::Of(parts) = &things.op else { return things };
    if !origins::is_held(coder.typer.draft, &parts[1]) {
        return things;
    }
    let ([member, held], span) = ((**parts).clone(), things.span);
    let pieces = build::map(coder.typer.draft, held, &Type::Thing, span, |_, thing| {
        let count = Expr::new(Op::Property(Box::new(thing.clone()), Property::Count), Type::Number, span);
        Expr::new(Op::Copies(Box::new([count, thing])), Type::Thing.list(), span)
    });
    Expr::new(Op::Of(Box::new([member, pieces])), things.ty, span)
}

pub fn then(coder: &mut Coder, then: &[Then], things: &Expr, count: Option<&Expr>, span: Span) {
    for then in then {
        let handling = match then {
            Then::Give => Handling::Give,
            Then::Buy => Handling::Buy,
            Then::Equip => Handling::Equip,
            Then::Take => Handling::Take,
        };
        let things = coerce::coerce(coder.typer.draft, things.clone(), &Type::Thing.list());
        coder.emit(Does::Handle { handling, things, count: count.cloned() }, span, Some("then"));
    }
}
