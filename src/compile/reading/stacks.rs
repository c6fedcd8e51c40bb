//! Sums over held items, which could count their stacks or their pieces.

use super::origins;
use crate::compile::draft::Draft;
use crate::compile::reading::origins::Through;
use crate::diagnostic::{Code, Problem, Span};
use crate::formula::{Form, Syntax};
use crate::game::*;

/// Whether a list of held things can have several of one in an entry. A save's own things have no say in that.
fn has_stacks(draft: &Draft, list: &Expr, only_equipped: bool) -> bool {
    let stacks = |thing: &Thing| {
        let is_single = || {
            thing.slots().any(|slot| {
                draft
                    .loaded
                    .ruleset
                    .slots
                    .get(&draft.game.slots[slot].name)
                    .is_none_or(|room| room.text().is_some_and(|room| &**room == "1"))
            })
        };
        thing.is_item()
            && !thing.has_state
            && Some(thing.span.file) != draft.loaded.custom
            && !(only_equipped && is_single())
    };
    let is_stacked = |part: &Expr| match &part.op {
        Op::Held(things) => draft
            .game
            .named_things(things)
            .is_some_and(|things| things.iter().any(|&thing| stacks(&draft.game.things[thing]))),
        Op::Gather(Gathering::Items) => {
            draft.game.things.iter().any(|thing| stacks(thing) && (!only_equipped || !thing.ways.is_empty()))
        }
        _ => false,
    };
    list.ty == Type::Thing.list() && origins::origin(draft, list, Through::Lists, is_stacked).is_some()
}

/// Refuses a sum or count over held items that does not say whether five torches are five or one.
pub fn check_stacks(draft: &Draft, fold: Fold, syntax: &Syntax, part: &Expr, call: Span) -> Result<(), Problem> {
    match (&part.op, &syntax.form, fold) {
        (Op::List(parts), Form::List(entries), Fold::Sum) if parts.len() == entries.len() => {
            return entries
                .iter()
                .zip(parts)
                .try_for_each(|(entry, part)| check_stacks(draft, fold, entry, part, call));
        }
        (Op::For(outer), Form::For { each, .. }, Fold::Sum) if outer.each.ty.entry().is_some() => {
            return check_stacks(draft, fold, each, &outer.each, call);
        }
        (Op::Of(parts), ..) => return check_stacks(draft, fold, syntax, &parts[1], call),
        _ => {}
    }
    let (list, filter) = match (&part.op, fold) {
        (Op::For(each), Fold::Sum) => (&each.list, each.filter.as_ref()),
        (Op::For(each), Fold::Count) if each.each.ty != Type::Flag => (&each.list, each.filter.as_ref()),
        (_, Fold::Count) => (part, None),
        _ => return Ok(()),
    };
    let reads = |expr: &Expr, wanted: &[Property]| {
        origins::uses(draft, expr, |part| matches!(&part.op, Op::Property(_, property) if wanted.contains(property)))
    };
    let only_equipped = filter.is_some_and(|filter| reads(filter, &[Property::Equipped]));
    let summed = match (&part.op, fold) {
        (Op::For(each), Fold::Sum) if each.each.as_const().is_none() => &each.each,
        _ => part,
    };
    let asks_has = filter.is_some_and(|filter| matches!(&filter.op, Op::Has(one) if matches!(one.op, Op::Local(_))));
    let held = (asks_has && fold == Fold::Sum && list.as_const().is_some())
        .then(|| Expr::new(Op::Held(Box::new(list.clone())), list.ty.clone(), list.span));
    if draft.scope.only_whether == Some(call)
        || !has_stacks(draft, held.as_ref().unwrap_or(list), only_equipped)
        || reads(summed, &[Property::Count, Property::EquippedCount])
        || origins::uses(
            draft,
            part,
            |part| matches!(part.op, Op::Field(_, field) if draft.game.fields[field].is_state),
        )
    {
        return Ok(());
    }
    let (text, count) = (
        |syntax: &Syntax| draft.game.sources.text(syntax.span),
        if only_equipped { "equipped_count" } else { "count" },
    );
    let term = |syntax: &Syntax| {
        if matches!(syntax.form, Form::Binary(..)) { format!("({})", text(syntax)) } else { text(syntax).to_owned() }
    };
    let (pieces, kinds) = match (&syntax.form, fold) {
        (Form::For { each, name, list, filter }, _) => {
            let (times, filter) = (
                format!("{name}.{count}"),
                filter.as_ref().map(|filter| format!(" where {}", text(filter))).unwrap_or_default(),
            );
            let pieces = if fold == Fold::Sum { format!("{} * {times}", term(each)) } else { times };
            (
                format!("{pieces} for {name} in {}{filter}", text(list)),
                format!("{} for {name} in different({}){filter}", text(each), text(list)),
            )
        }
        (Form::Field(list, field), Fold::Sum) => (
            format!("(thing.{field} * thing.count for thing in {})", text(list)),
            format!("different({}).{field}", text(list)),
        ),
        (Form::Field(list, field), _) if matches!(part.op, Op::For(_)) => {
            (format!("{}.count", text(list)), format!("different({}).{field}", text(list)))
        }
        _ => (format!("{}.count", term(syntax)), format!("different({})", text(syntax))),
    };
    let (before, after) = (Span { end: syntax.span.start, ..call }, Span { start: syntax.span.end, ..call });
    let (before, after) = (draft.game.sources.text(before), draft.game.sources.text(after));
    let others = before.split_once('(').map_or("", |(_, others)| others);
    let problem = Problem::new(
        Code::TwoReadings,
        "this does not say whether a stack of items counts once, or once for each in it",
    )
    .at(call);
    Err(problem.either(
        call,
        [
            (format!("sum({others}{pieces}{after}"), "to count each one"),
            (format!("{before}{kinds}{after}"), "to count a stack once"),
        ],
    ))
}
