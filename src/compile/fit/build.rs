//! The plainest ways to put typed expressions together.

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::limits::{self};
use crate::value::Arithmetic;

/// The stat that an expression names, as the stat itself.
pub fn as_stat(draft: &Draft, expr: &Expr) -> Option<Expr> {
    match expr.op {
        _ if expr.ty == Type::Stat => Some(expr.clone()),
        Op::Value(id) | Op::Stored(id) if expr.ty == Type::Number && id.index() < draft.game.stat_count => {
            Some(Expr::constant(id.value(), Type::Stat, expr.span))
        }
        _ => None,
    }
}

pub fn as_link(draft: &Draft, expr: &Expr) -> Option<Expr> {
    match expr.op {
        _ if matches!(expr.ty, Type::Link(_)) => Some(expr.clone()),
        Op::Value(id) | Op::Stored(id)
            if id.index() < draft.game.stat_count && !matches!(expr.ty, Type::Number | Type::Unknown) =>
        {
            Some(Expr::constant(id.value(), Type::Link(expr.ty.clone().into()), expr.span))
        }
        _ => None,
    }
}

pub fn deref(draft: &mut Draft, stat: Expr, stored: bool) -> Expr {
    let span = stat.span;
    if let (Op::Local(local), false) = (&stat.op, stored)
        && let Some(&(_, value)) = draft.scope.snapshots.iter().find(|(name, _)| name == local)
    {
        return Expr::new(Op::Local(value), Type::Number, span);
    }
    match stat.as_const().map(ValueId::of).filter(|&id| draft.game.values.get(id).is_some()) {
        Some(id) => read(draft, id, stored, span),
        None => {
            let is_assigned = matches!((&draft.scope.assigning, &stat.op), (Some(Op::Local(assigned)), Op::Local(local)) if assigned == local);
            let ty = stat.ty.stat_type().cloned().unwrap_or_default();
            Expr::new(Op::Deref { stat: Box::new(stat), stored: stored || is_assigned }, ty, span)
        }
    }
}

/// Whether an expression is just a value that is shown with its sign.
pub fn is_signed(draft: &Draft, expr: &Expr) -> bool {
    expr.ty.is_numeric()
        && match &expr.op {
            Op::Value(value) | Op::Stored(value) => draft.game.values[*value].signed,
            Op::Call(function, ..) => draft.game.functions[*function].signed,
            Op::Lookup(table, _) => table
                .as_const()
                .and_then(|table| draft.game.tables.get(TableId::of(table)))
                .is_some_and(|table| table.signed),
            _ => false,
        }
}

/// The ladder of a value, of a named roll, or of dice that are added to one of those.
pub fn ladder_of(draft: &Draft, expr: &Expr) -> Option<TableId> {
    match &expr.op {
        _ if expr.ty != Type::Number => None,
        Op::Value(value) | Op::Stored(value) => draft.game.values[*value].ladder,
        Op::Call(function, _) => draft.game.functions[*function].ladder,
        Op::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract), sides) if expr.rolls => {
            // The difference of two is no place on the ladder.
            let [left, right] = [0, 1].map(|side| ladder_of(draft, &sides[side]));
            if *operator == Arithmetic::Add { left.or(right) } else { left.filter(|_| right.is_none()) }
        }
        _ => None,
    }
}

/// A list whose parts are entries of this type, or lists of them.
pub fn list_of(draft: &mut Draft, parts: Vec<Expr>, entry: Type, span: Span) -> Expr {
    let all = parts.iter().try_fold(Vec::with_capacity(parts.len()), |mut all, part| {
        (all.len() <= limits::LIST_LENGTH).then_some(())?;
        match part.ty == entry {
            true => all.push(part.as_const()?),
            false => all.extend(draft.game.constant_list(part)?),
        }
        Some(all)
    });
    match all {
        Some(all) if all.len() > limits::LIST_LENGTH => {
            draft.fail(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry").at(span))
        }
        Some(all) => draft.list_const(all, entry, span),
        None if entry == Type::Unknown => Expr::new(Op::List(parts), Type::Unknown, span),
        None => Expr::new(Op::List(parts), entry.list(), span),
    }
}

/// A list made from each entry of another.
pub fn map(
    draft: &mut Draft,
    list: Expr,
    entry: &Type,
    span: Span,
    each: impl FnOnce(&mut Draft, Expr) -> Expr,
) -> Expr {
    let (local, one) = entry_of(draft, entry, span);
    let each = each(draft, one);
    for_each(ForExpr { entry: local, list, filter: None, each }, span)
}

pub fn for_each(each: ForExpr, span: Span) -> Expr {
    let ty = match &each.each.ty {
        Type::Unknown => Type::Unknown,
        ty => ty.entry().unwrap_or(ty).clone().list(),
    };
    Expr::new(Op::For(Box::new(each)), ty, span)
}

/// Arithmetic whose types are settled. On constants it is done now.
pub fn combine(draft: &mut Draft, operator: Arithmetic, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
    match left.as_const().zip(right.as_const()).map(|(left, right)| operator.apply(left, right)) {
        Some(Ok(value)) => Expr::constant(value, ty, span),
        Some(Err(error)) if !draft.is_typed => draft.fail(Problem::from(error).at(span)),
        _ => Expr::new(Op::Arithmetic(operator, Box::new([left, right])), ty, span),
    }
}

pub fn named_table<'d>(draft: &'d Draft, table: &Expr) -> Option<&'d Table> {
    draft.game.tables.get(TableId::of(table.as_const()?))
}

/// Whether reading a row of this table can roll. One that is only known at run time might.
pub fn entries_roll(draft: &Draft, table: &Expr) -> bool {
    named_table(draft, table)
        .is_none_or(|table| !table.has_columns() && table.columns.iter().any(|column| column.rolls))
}

pub fn roll_table(draft: &mut Draft, table: Expr, gives: Type) -> Expr {
    let span = table.span;
    if let Some(named) = named_table(draft, &table).filter(|named| !named.is_rolled() && gives != Type::Unknown) {
        let problem = Problem::new(
            Code::WrongArguments,
            format!("`{}` is a table with no dice, so it needs a row to look up", named.name),
        )
        .at(span);
        return draft.fail(problem.help(format!(
            "look one up, as in `{}(...)`, or give the table its dice, as in `roll = \"1d6\"`",
            named.name
        )));
    }
    Expr::new(Op::Lookup(Box::new(table), None), gives, span)
}

/// Whether an expression only adds dice and multiplies them by numbers, so that it can be shown.
pub fn is_sum_of_dice(draft: &Draft, expr: &Expr) -> bool {
    let steady_parts = || {
        let mut is_steady = true;
        expr.children(&mut |part| is_steady &= !part.rolls);
        is_steady
    };
    !expr.rolls
        || match &expr.op {
            Op::Roll(_) | Op::RollShaped(_) | Op::RollDice(_) | Op::RollBonus(_) => steady_parts(),
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, sides) => {
                sides.iter().all(|side| is_sum_of_dice(draft, side))
            }
            Op::Arithmetic(Arithmetic::Multiply, sides) => {
                sides.iter().any(|side| !side.rolls) && sides.iter().all(|side| is_sum_of_dice(draft, side))
            }
            Op::Fold(Fold::Max, list)
                if let Op::List(parts) = &list.op
                    && parts.len() == 2 =>
            {
                parts.iter().any(|part| !part.rolls)
                    && parts.iter().all(|part| part.ty == Type::Number && is_sum_of_dice(draft, part))
            }
            Op::If(parts) => !parts[0].rolls && parts.iter().all(|part| is_sum_of_dice(draft, part)),
            Op::Call(function, ..) => steady_parts() && draft.game.sums_of_dice.contains(function),
            _ => false,
        }
}

pub fn build_dice(draft: &mut Draft, expr: Expr) -> Expr {
    let span = expr.span;
    if !is_sum_of_dice(draft, &expr) {
        let problem = Problem::new(Code::WrongType, "these dice cannot be shown without rolling them").at(span);
        return draft.fail(problem.help(
            "dice that are shown can be added, subtracted, multiplied by a number, and kept up to one with `max`",
        ));
    }
    Expr::new(Op::BuildDice(Box::new(expr)), Type::Dice, span)
}

/// A value whose type is settled. While a stat is being assigned, its name means its stored value.
pub fn read(draft: &Draft, id: ValueId, stored: bool, span: Span) -> Expr {
    let is_assigned = matches!(draft.scope.assigning, Some(Op::Const(stat)) if stat == id.value());
    Expr::new(
        if stored || is_assigned { Op::Stored(id) } else { Op::Value(id) },
        draft.game.values[id].ty.clone(),
        span,
    )
}

/// A local for each entry of a list in turn, and how it is read.
pub fn entry_of(draft: &mut Draft, entry: &Type, span: Span) -> (LocalId, Expr) {
    let local = draft.scope.temporary();
    (local, Expr::new(Op::Local(local), entry.clone(), Span { end: span.start, ..span }))
}
