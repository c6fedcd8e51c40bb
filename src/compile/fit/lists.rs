//! Lists, and where one could be meant as one entry or as all.

use super::{build, coerce, links};
use crate::compile::draft::Draft;
use crate::compile::reading::origins;
use crate::compile::reading::origins::{Through, is_held_list};
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::limits::{self};

/// A list of entries, with the lists among them spliced in.
pub fn list(draft: &mut Draft, mut entries: Vec<Expr>, span: Span) -> Expr {
    links::prefer_stats(draft, &mut entries);
    let entry_type = |expr: &Expr| expr.ty.entry().unwrap_or(&expr.ty).clone();
    let ty = coerce::common_type(draft, entries.iter().map(|entry| (entry_type(entry), entry.span)));
    if ty.depth() >= limits::FORMULA_DEPTH {
        return draft
            .fail(Problem::over_limit("these lists are nested too deeply", limits::FORMULA_DEPTH, "level").at(span));
    }
    let list = ty.clone().list();
    let fit = |entry: Expr| {
        let wanted = if entry.ty.entry().is_some() { &list } else { &ty };
        coerce::coerce(draft, entry, wanted)
    };
    let entries: Vec<Expr> = entries.into_iter().map(fit).collect();
    build::list_of(draft, entries, ty, span)
}

pub fn written_list(draft: &mut Draft, mut entries: Vec<Expr>, want: Want, span: Span) -> Expr {
    if want == Want::Link {
        links::prefer_links(draft, &mut entries);
    }
    list(draft, entries, span)
}

/// A list, and the type of its entries. Anything else is taken as a list of one.
pub fn as_list(draft: &mut Draft, expr: Expr) -> (Expr, Type) {
    let expr = if matches!(&expr.ty, Type::Table(_)) { coerce::settle(draft, expr) } else { expr };
    let span = expr.span;
    let list = if expr.ty.entry().is_some() || expr.ty == Type::Unknown { expr } else { list(draft, vec![expr], span) };
    let entry = list.ty.entry().cloned().unwrap_or_default();
    (list, entry)
}

/// Refuses a plain list in a place that usually takes one value.
pub fn not_a_plain_list(draft: &mut Draft, expr: Expr) -> Expr {
    let is_plain = expr.ty.entry().is_some()
        && origins::origin(draft, &expr, Through::Names, |part| draft.usage.named_lists.contains(&part.span)).is_some();
    if is_plain { one_or_all(draft, &expr) } else { expr }
}

/// A stat is seldom meant to keep all the words that a field or row offers.
pub fn not_a_list_of_words(draft: &mut Draft, expr: Expr) -> Expr {
    let is_offered = expr.ty == Type::Text.list()
        && matches!(expr.op, Op::Field(..) | Op::Cell(..) | Op::CellByKey(_) | Op::Lookup(_, Some(_)));
    if is_offered { one_or_all(draft, &expr) } else { expr }
}

pub fn one_or_all(draft: &mut Draft, list: &Expr) -> Expr {
    let written = draft.game.sources.text(list.span);
    let whole =
        if matches!(list.op, Op::Lookup(_, None)) { format!("[roll({written})]") } else { format!("[{written}]") };
    let problem = Problem::new(
        Code::TwoReadings,
        format!("`{}` could mean one entry of a list, or all of them", draft.quote(list.span)),
    )
    .at(list.span);
    draft.fail(
        problem.either(list.span, [(format!("pick({written})"), "for one at random"), (whole, "for the whole list")]),
    )
}

/// `list - unwanted`. Things that are named by a tag, or held, go with all their copies.
pub fn without(draft: &mut Draft, list: Expr, unwanted: Expr, span: Span) -> Expr {
    let (unwanted, ty) = (coerce::coerce(draft, unwanted, &list.ty), list.ty.clone());
    let has_tag = |part: &Expr| {
        draft
            .usage
            .tag_uses
            .range(Span { end: part.span.start, ..part.span }..)
            .next()
            .is_some_and(|&tag| part.span.contains(tag))
    };
    let is_group =
        |list| origins::origin(draft, list, Through::Lists, |part| is_held_list(part) || has_tag(part)).is_some();
    let twins =
        if ty == Type::Thing.list() && (is_group(&list) || is_group(&unwanted)) { Twins::Go } else { Twins::Stay };
    match (draft.game.constant_list(&list), draft.game.constant_list(&unwanted), ty.entry()) {
        (Some(all), Some(unwanted), Some(entry @ (Type::Thing | Type::Stat | Type::Link(_)))) => {
            let mut left: rustc_hash::FxHashMap<i64, usize> = Default::default();
            unwanted.iter().for_each(|&one| *left.entry(one).or_default() += 1);
            let is_kept = |one: &i64| {
                left.get_mut(one)
                    .filter(|left| **left > 0)
                    .map(|left| *left -= usize::from(twins == Twins::Stay))
                    .is_none()
            };
            let kept: Vec<i64> = all.iter().copied().filter(is_kept).collect();
            draft.list_const(kept, entry.clone(), span)
        }
        _ => Expr::new(Op::Without(twins, Box::new([list, unwanted])), ty, span),
    }
}

pub fn fold(draft: &mut Draft, fold: Fold, parts: Vec<Expr>, span: Span) -> Expr {
    if let ([only], Fold::Count) = (&parts[..], fold)
        && only.ty == Type::Thing
    {
        let thing = draft.game.sources.text(only.span);
        let problem =
            Problem::new(Code::WrongArguments, format!("`{thing}` is one thing, so this would always be 1")).at(span);
        return draft.fail(problem.write(span, format!("{thing}.count")));
    }
    if let ([only], Fold::Min | Fold::Max | Fold::Count) = (&parts[..], fold)
        && matches!(only.op, Op::Roll(_) | Op::RollShaped(_))
    {
        let dice = draft.quote(only.span);
        let better = match fold {
            Fold::Min => format!("{dice}kl1"),
            Fold::Max => format!("{dice}kh1"),
            _ => format!("count({dice}, >= 5)"),
        };
        return draft.fail(
            Problem::new(Code::WrongArguments, format!("`{dice}` is one total here, not its separate dice"))
                .at(span)
                .write(span, better),
        );
    }
    let parts =
        parts.into_iter().map(|part| if fold == Fold::Count { part } else { coerce::settle(draft, part) }).collect();
    let list = list(draft, parts, span);
    let entry = list.ty.entry().cloned().unwrap_or_default();
    let (wanted, ty) = match fold {
        Fold::Count if entry == Type::Flag => {
            return Expr::new(Op::Fold(Fold::Sum, Box::new(list)), Type::Number, span);
        }
        Fold::Count => (entry, Type::Number),
        Fold::Any | Fold::All => (Type::Flag, Type::Flag),
        _ if entry.is_numeric() || entry == Type::Unknown => (entry.clone(), entry),
        _ => (Type::Number, Type::Number),
    };
    Expr::new(Op::Fold(fold, Box::new(coerce::coerce(draft, list, &wanted.list()))), ty, span)
}
