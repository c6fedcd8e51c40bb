//! Where a list could be meant in two ways: as one entry or all, and by its stacks or their pieces.

use super::Compiler;
use super::origins::Through;
use crate::diagnostic::{Code, Problem, Span};
use crate::formula::{Form, Syntax};
use crate::game::*;

fn is_held_list(expr: &Expr) -> bool {
    matches!(expr.op, Op::Held(_) | Op::Gather(Gathering::Items | Gathering::Features))
}

impl Compiler {
    /// Refuses a plain list in a place that usually takes one value.
    pub(super) fn not_a_plain_list(&mut self, expr: Expr) -> Expr {
        let is_plain = expr.ty.entry().is_some()
            && self.origin(&expr, Through::Names, |part| self.usage.named_lists.contains(&part.span)).is_some();
        if is_plain { self.one_or_all(&expr) } else { expr }
    }

    /// A stat is seldom meant to keep all the words that a field or row offers.
    pub(super) fn not_a_list_of_words(&mut self, expr: Expr) -> Expr {
        let is_offered = expr.ty == Type::Text.list()
            && matches!(expr.op, Op::Field(..) | Op::Cell(..) | Op::CellByKey(_) | Op::Lookup(_, Some(_)));
        if is_offered { self.one_or_all(&expr) } else { expr }
    }

    pub(super) fn one_or_all(&mut self, list: &Expr) -> Expr {
        let written = self.game.sources.text(list.span);
        let whole =
            if matches!(list.op, Op::Lookup(_, None)) { format!("[roll({written})]") } else { format!("[{written}]") };
        let problem = Problem::new(
            Code::TwoReadings,
            format!("`{}` could mean one entry of a list, or all of them", self.quote(list.span)),
        )
        .at(list.span);
        self.fail(
            problem
                .either(list.span, [(format!("pick({written})"), "for one at random"), (whole, "for the whole list")]),
        )
    }

    /// Whether a list comes from what is held.
    pub(super) fn is_held(&self, list: &Expr) -> bool {
        list.ty.entry().is_some() && self.origin(list, Through::Lists, is_held_list).is_some()
    }

    /// `list - unwanted`. Things that are named by a tag, or held, go with all their copies.
    pub(super) fn without(&mut self, list: Expr, unwanted: Expr, span: Span) -> Expr {
        let (unwanted, ty) = (self.coerce(unwanted, &list.ty), list.ty.clone());
        let has_tag = |part: &Expr| {
            self.usage
                .tag_uses
                .range(Span { end: part.span.start, ..part.span }..)
                .next()
                .is_some_and(|&tag| part.span.contains(tag))
        };
        let is_group = |list| self.origin(list, Through::Lists, |part| is_held_list(part) || has_tag(part)).is_some();
        let twins =
            if ty == Type::Thing.list() && (is_group(&list) || is_group(&unwanted)) { Twins::Go } else { Twins::Stay };
        match (self.game.constant_list(&list), self.game.constant_list(&unwanted), ty.entry()) {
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
                self.list_const(kept, entry.clone(), span)
            }
            _ => Expr::new(Op::Without(twins, Box::new([list, unwanted])), ty, span),
        }
    }

    /// Whether a list of held things can have several of one in an entry. A save's own things have no say in that.
    fn has_stacks(&self, list: &Expr, only_equipped: bool) -> bool {
        let stacks = |thing: &Thing| {
            let is_single = || {
                thing.slots.iter().any(|&slot| {
                    self.loaded
                        .ruleset
                        .slots
                        .get(&self.game.slots[slot].name)
                        .is_none_or(|room| room.text().is_some_and(|room| &**room == "1"))
                })
            };
            thing.is_item()
                && !thing.has_state
                && Some(thing.span.file) != self.loaded.custom
                && !(only_equipped && is_single())
        };
        let is_stacked = |part: &Expr| match &part.op {
            Op::Held(things) => self
                .game
                .named_things(things)
                .is_some_and(|things| things.iter().any(|&thing| stacks(&self.game.things[thing]))),
            Op::Gather(Gathering::Items) => {
                self.game.things.iter().any(|thing| stacks(thing) && (!only_equipped || !thing.slots.is_empty()))
            }
            _ => false,
        };
        list.ty == Type::Thing.list() && self.origin(list, Through::Lists, is_stacked).is_some()
    }

    /// Refuses a sum or count over held items that does not say whether five torches are five or one.
    pub(super) fn check_stacks(&self, fold: Fold, syntax: &Syntax, part: &Expr, call: Span) -> Result<(), Problem> {
        match (&part.op, &syntax.form, fold) {
            (Op::List(parts), Form::List(entries), Fold::Sum) if parts.len() == entries.len() => {
                return entries
                    .iter()
                    .zip(parts)
                    .try_for_each(|(entry, part)| self.check_stacks(fold, entry, part, call));
            }
            (Op::For(outer), Form::For { each, .. }, Fold::Sum) if outer.each.ty.entry().is_some() => {
                return self.check_stacks(fold, each, &outer.each, call);
            }
            (Op::Of(parts), ..) => return self.check_stacks(fold, syntax, &parts[1], call),
            _ => {}
        }
        let (list, filter) = match (&part.op, fold) {
            (Op::For(each), Fold::Sum) => (&each.list, each.filter.as_ref()),
            (Op::For(each), Fold::Count) if each.each.ty != Type::Flag => (&each.list, each.filter.as_ref()),
            (_, Fold::Count) => (part, None),
            _ => return Ok(()),
        };
        let reads = |expr: &Expr, wanted: &[Property]| {
            self.uses(expr, |part| matches!(&part.op, Op::Property(_, property) if wanted.contains(property)))
        };
        let only_equipped = filter.is_some_and(|filter| reads(filter, &[Property::Equipped]));
        let summed = match (&part.op, fold) {
            (Op::For(each), Fold::Sum) if each.each.as_const().is_none() => &each.each,
            _ => part,
        };
        let asks_has =
            filter.is_some_and(|filter| matches!(&filter.op, Op::Has(one) if matches!(one.op, Op::Local(_))));
        let held = (asks_has && fold == Fold::Sum && list.as_const().is_some())
            .then(|| Expr::new(Op::Held(Box::new(list.clone())), list.ty.clone(), list.span));
        if self.scope.only_whether == Some(call)
            || !self.has_stacks(held.as_ref().unwrap_or(list), only_equipped)
            || reads(summed, &[Property::Count, Property::EquippedCount])
            || self.uses(part, |part| matches!(part.op, Op::Field(_, field) if self.game.fields[field].is_state))
        {
            return Ok(());
        }
        let (text, count) = (
            |syntax: &Syntax| self.game.sources.text(syntax.span),
            if only_equipped { "equipped_count" } else { "count" },
        );
        let term = |syntax: &Syntax| {
            if matches!(syntax.form, Form::Binary(..)) {
                format!("({})", text(syntax))
            } else {
                text(syntax).to_owned()
            }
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
        let (before, after) = (self.game.sources.text(before), self.game.sources.text(after));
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
}
