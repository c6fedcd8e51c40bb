//! Options and entries that name a stat which is not a whole number. Such a link is the stat's value
//! wherever it is read, and the stat itself where it is chosen or set.

use super::{build, coerce};
use crate::compile::draft::Draft;
use crate::compile::reading::origins;
use crate::compile::reading::origins::Through;
use crate::diagnostic::{Code, Problem, Text};
use crate::game::*;

/// Where every entry names a stat, the entries are the stats themselves.
pub fn prefer_stats(draft: &Draft, entries: &mut [Expr]) {
    let is_stat = |entry: &Expr| {
        build::as_stat(draft, entry).is_some() || entry.ty == Type::None || entry.ty.entry() == Some(&Type::Stat)
    };
    if entries.iter().all(is_stat) {
        for entry in entries {
            if let Some(stat) = build::as_stat(draft, entry) {
                *entry = stat;
            }
        }
    }
}

/// Where every entry names a stat of one type, the entries are the stats themselves.
pub fn prefer_links(draft: &Draft, entries: &mut [Expr]) {
    let link = |entry: &Expr| {
        build::as_link(draft, entry).or_else(|| matches!(entry.ty.entry(), Some(Type::Link(_))).then(|| entry.clone()))
    };
    let Some(links) = entries.iter().map(link).collect::<Option<Vec<Expr>>>() else { return };
    let target = |link: &Expr| link.ty.entry().unwrap_or(&link.ty).clone();
    // A list of lists is joined into one, so its entries are not the stats.
    let is_single = |link: &Expr| target(link).stat_type().is_some_and(|ty| ty.entry().is_none());
    if links.iter().all(|link| target(link) == target(&links[0]) && is_single(link)) {
        entries.iter_mut().zip(links).for_each(|(entry, link)| *entry = link);
    }
}

/// The values of the stats that an expression links to.
pub fn through_links(draft: &mut Draft, expr: Expr) -> Expr {
    match &expr.ty {
        Type::Link(_) => build::deref(draft, expr, false),
        Type::List(entry) if let Type::Link(ty) = &**entry => {
            let (span, values) = (expr.span, (**ty).clone().list());
            Expr { span, ..coerce::coerce(draft, expr, &values) }
        }
        _ => expr,
    }
}

/// Refuses to set a choice whose options name values, where it holds only a copy of one.
pub fn check_not_a_copy(draft: &mut Draft, local: LocalId, name: &Text) {
    let names_stat = |word: &i64| {
        draft.game.heap.get(*word).and_then(Object::text).is_some_and(|word| draft.game.value(word).is_some())
    };
    let names_value = |part: &Expr| match draft.game.constant_list(part) {
        Some(words) => part.ty == Type::Text.list() && words.iter().any(names_stat),
        None if let Op::Field(_, field) = part.op => draft.game.fields[field].is_state,
        None => matches!(part.op, Op::Value(_) | Op::Stored(_) | Op::Deref { .. }) && part.ty.entry().is_none(),
    };
    let option =
        draft.scope.options_of(local).and_then(|options| origins::origin(draft, options, Through::Lists, names_value));
    if let Some(option) = option.map(|option| option.span) {
        let problem =
            Problem::new(Code::NoEffect, format!("setting `{name}` would not change `{}`", draft.quote(option)))
                .at(name.span);
        draft.problems.push(
            problem
                .label(option, "it holds a copy of this")
                .help("an option stands for a stat when all the options are stats of one type"),
        );
    }
}

/// A stat's stored value, for the stat that an expression reads.
pub fn base(draft: &mut Draft, expr: Expr) -> Expr {
    match expr.op {
        _ if expr.ty.stat_type().is_some() => build::deref(draft, expr, true),
        Op::Value(id) | Op::Stored(id) if id.index() < draft.game.stat_count => Expr { op: Op::Stored(id), ..expr },
        Op::Of(parts) => {
            let [member, inner] = *parts;
            Expr::new(Op::Of(Box::new([member, base(draft, inner)])), expr.ty, expr.span)
        }
        _ if expr.ty == Type::Unknown => expr,
        _ => {
            let problem = Problem::new(
                Code::NotAStat,
                format!("`{}` is not a stat, so it has no stored value", draft.quote(expr.span)),
            );
            draft.fail(problem.at(expr.span).help("`base` takes the name of a stat"))
        }
    }
}
