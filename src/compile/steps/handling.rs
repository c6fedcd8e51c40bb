//! Steps that give, take, buy and equip.

use crate::compile::fit::{build, coerce};
use crate::compile::naming;
use crate::compile::reading::origins;
use crate::compile::steps::coder::Coder;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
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
        coder.emit(Does::Handle { handling, things, count: None, manner: Manner::default() }, span, Some(name));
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
    let state = keys.with.iter().filter_map(|(name, value)| given_state(coder, &things, name, value)).collect();
    let manner = Manner { state, inside: keys.among.as_ref().map(|written| Box::new(inside(coder, written))) };
    coder.emit(Does::Handle { handling, things: things.clone(), count: count.clone(), manner }, span, Some(&name));
    then(coder, &keys.then, &things, count.as_ref(), span);
}

fn given_state(coder: &mut Coder, things: &Expr, name: &Text, value: &Formula) -> Option<(FieldId, Expr)> {
    let game = &coder.typer.draft.game;
    let can_be_set = |&field: &FieldId| {
        game.fields[field].is_state && (!game.own_state.has(field) || game.own_state.name == Some(field))
    };
    let Some(field) = game.field(name).filter(can_be_set) else {
        let known = game.fields.indices().filter(can_be_set).map(|field| &game.fields[field].name);
        let problem = Problem::new(Code::UnknownName, format!("nothing has `{name}` in its state"))
            .at(name.span)
            .suggest(name, known);
        coder.typer.draft.problems.push(problem.or_help(match &*name.key() {
            "name" => "give the thing `named = true`".to_owned(),
            _ => format!("give the thing `state.{name} = ...`"),
        }));
        return None;
    };
    coder.typer.compile_field(field, name.span);
    naming::mark_field_read(coder.typer.draft, name);
    let game = &coder.typer.draft.game;
    if let Some(&thing) =
        game.named_things(things).iter().flatten().find(|&&thing| game.things[thing].field(field).is_none())
    {
        let problem = Problem::new(Code::NoEffect, format!("`{}` has no `{name}` in its state", game.things[thing].id))
            .at(name.span);
        coder.typer.draft.problems.push(problem.help("give it in a step of its own"));
    }
    let ty = coder.typer.draft.game.fields[field].ty.clone();
    Some((field, coder.typer.text_or_formula(value, Some(&ty))))
}

/// What `in` names: a slot or a container. A formula can give either.
fn inside(coder: &mut Coder, written: &Formula) -> Expr {
    let (game, scope) = (&coder.typer.draft.game, &coder.typer.draft.scope);
    let ways = || {
        game.things
            .iter()
            .flat_map(|thing| &thing.ways)
            .map(|way| &way.name)
            .chain(game.slots.iter().map(|slot| &slot.name))
    };
    if let Some(name) =
        written.text().filter(|name| scope.find(name).is_none() && ways().any(|known| Key::same(known, name)))
    {
        return coder.typer.draft.text_const(name, name.span);
    }
    let place = coder.typer.formula_for(written, Want::Thing);
    if place.ty == Type::Text { place } else { coerce::coerce(coder.typer.draft, place, &Type::Thing) }
}

pub fn restore(coder: &mut Coder, words: &[Text], span: Span) {
    let (draft, mut gauges) = (&mut *coder.typer.draft, Vec::new());
    for word in words {
        draft.usage.restores.insert(word.key());
        match draft.known.restored.get(&word.key()) {
            Some((_, restored)) => gauges.extend(restored),
            // A variant may have taken away all that its base restores.
            None if draft.loaded.base.as_ref().is_some_and(|base| base.files.contains(&word.span.file)) => {}
            None => {
                let problem = Problem::new(Code::UnknownName, format!("nothing is restored by `{word}`")).at(word.span);
                let problem = problem.suggest(word, draft.known.restored.values().map(|(known, _)| &**known));
                draft.problems.push(
                    problem.or_help(format!("give a thing `state.uses = {{ uses = 1, restored_by = \"{word}\" }}`")),
                );
            }
        }
    }
    coder.emit(Does::Restore(gauges.into()), span, None);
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
        coder.emit(
            Does::Handle { handling, things, count: count.cloned(), manner: Manner::default() },
            span,
            Some("then"),
        );
    }
}
