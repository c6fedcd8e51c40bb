//! Options and entries that name a stat which is not a whole number. Such a link is the stat's value
//! wherever it is read, and the stat itself where it is chosen or set.

use super::Compiler;
use super::origins::Through;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;

impl Compiler {
    pub(super) fn as_link(&self, expr: &Expr) -> Option<Expr> {
        match expr.op {
            _ if matches!(expr.ty, Type::Link(_)) => Some(expr.clone()),
            Op::Value(id) | Op::Stored(id)
                if id.index() < self.game.stat_count && !matches!(expr.ty, Type::Number | Type::Unknown) =>
            {
                Some(Expr::constant(id.value(), Type::Link(expr.ty.clone().into()), expr.span))
            }
            _ => None,
        }
    }

    /// Where every entry names a stat of one type, the entries are the stats themselves.
    pub(super) fn prefer_links(&self, entries: &mut [Expr]) {
        let link = |entry: &Expr| {
            self.as_link(entry).or_else(|| matches!(entry.ty.entry(), Some(Type::Link(_))).then(|| entry.clone()))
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
    pub(super) fn through_links(&mut self, expr: Expr) -> Expr {
        match &expr.ty {
            Type::Link(_) => self.deref(expr, false),
            Type::List(entry) if let Type::Link(ty) = &**entry => {
                let (span, values) = (expr.span, (**ty).clone().list());
                Expr { span, ..self.coerce(expr, &values) }
            }
            _ => expr,
        }
    }

    /// A stat that is first set through a choice takes its type from that.
    pub(super) fn learn_types_through(&mut self, stat: &Expr, assigned: &Type, at: Span) {
        let Op::Local(local) = stat.op else { return };
        let stats = self
            .scope
            .options_of(local)
            .and_then(|options| self.game.constant_list(options.unfiltered()))
            .unwrap_or_default()
            .to_vec();
        for stat in stats.into_iter().filter(|&stat| stat >= 0) {
            self.learn_type(ValueId::of(stat), assigned, at);
        }
    }

    /// Refuses to set a choice whose options name values, where it holds only a copy of one.
    pub(super) fn check_not_a_copy(&mut self, local: LocalId, name: &Text) {
        let names_stat = |word: &i64| {
            self.game.heap.get(*word).and_then(Object::text).is_some_and(|word| self.game.value(word).is_some())
        };
        let names_value = |part: &Expr| match self.game.constant_list(part) {
            Some(words) => part.ty == Type::Text.list() && words.iter().any(names_stat),
            None if let Op::Field(_, field) = part.op => self.game.fields[field].is_state,
            None => matches!(part.op, Op::Value(_) | Op::Stored(_) | Op::Deref { .. }) && part.ty.entry().is_none(),
        };
        let option = self.scope.options_of(local).and_then(|options| self.origin(options, Through::Lists, names_value));
        if let Some(option) = option.map(|option| option.span) {
            let problem =
                Problem::new(Code::NoEffect, format!("setting `{name}` would not change `{}`", self.quote(option)))
                    .at(name.span);
            self.problems.push(
                problem
                    .label(option, "it holds a copy of this")
                    .help("an option stands for a stat when all the options are stats of one type"),
            );
        }
    }
}
