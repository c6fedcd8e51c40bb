//! Fitting a value to the type that its place needs.

use super::Compiler;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::value::{Arithmetic, Decimal};

fn common(a: &Type, b: &Type) -> Option<Type> {
    let one_way = |a: &Type, b: &Type| match (a, b) {
        (Type::Unknown, _) => Some(Type::Unknown),
        (Type::Link(target), other) if *other != Type::None => common(target, other),
        (Type::None, other) if other.allows_none() || other.entry().is_some() => Some(other.clone()),
        (Type::List(a), Type::List(b)) if **a == Type::None => Some(Type::List(b.clone())),
        (Type::List(a), Type::List(b)) => common(a, b).map(Type::list),
        (Type::Table(gives), other) if *other != Type::None => common(gives, other),
        (Type::List(entry), other) if !matches!(other, Type::Table(_)) => common(entry, other).map(Type::list),
        (Type::Stat | Type::Number, Type::Number | Type::Decimal | Type::Money | Type::Dice) => Some(b.clone()),
        _ => None,
    };
    if a == b { Some(a.clone()) } else { one_way(a, b).or_else(|| one_way(b, a)) }
}

impl Compiler {
    /// The one type that all of these fit.
    pub(super) fn common_type(&mut self, types: impl IntoIterator<Item = (Type, Span)>) -> Type {
        let mut types = types.into_iter();
        let Some((mut ty, first)) = types.next() else { return Type::None };
        for (other, span) in types {
            ty = common(&ty, &other).unwrap_or_else(|| {
                let problem = Problem::new(
                    Code::WrongType,
                    format!("these have to be alike, but one is {other} and another is {ty}"),
                );
                let help = if ty == Type::None || other == Type::None {
                    "a number cannot be `none`: use 0"
                } else {
                    "make them all numbers, all text or all things"
                };
                self.problems.push(problem.label(span, other.to_string()).label(first, ty.to_string()).help(help));
                Type::Unknown
            });
        }
        ty
    }

    /// The stat that an expression names, as the stat itself.
    pub(super) fn as_stat(&self, expr: &Expr) -> Option<Expr> {
        match expr.op {
            _ if expr.ty == Type::Stat => Some(expr.clone()),
            Op::Value(id) | Op::Stored(id) if expr.ty == Type::Number && id.index() < self.game.stat_count => {
                Some(Expr::constant(id.value(), Type::Stat, expr.span))
            }
            _ => None,
        }
    }

    pub(super) fn deref(&mut self, stat: Expr, stored: bool) -> Expr {
        let span = stat.span;
        if let (Op::Local(local), false) = (&stat.op, stored)
            && let Some(&(_, value)) = self.scope.snapshots.iter().find(|(name, _)| name == local)
        {
            return Expr::new(Op::Local(value), Type::Number, span);
        }
        match stat.as_const().map(ValueId::of).filter(|&id| self.game.values.get(id).is_some()) {
            Some(id) if stored => Expr::new(Op::Stored(id), self.value_type(id, span), span),
            Some(id) => self.read_value(id, span),
            None => {
                let is_assigned = matches!((&self.scope.assigning, &stat.op), (Some(Op::Local(assigned)), Op::Local(local)) if assigned == local);
                let ty = stat.ty.stat_type().cloned().unwrap_or_default();
                Expr::new(Op::Deref { stat: Box::new(stat), stored: stored || is_assigned }, ty, span)
            }
        }
    }

    /// One step from what stands for a value towards the value: dice and tables are rolled, and a stat is read.
    fn unwrap(&mut self, expr: Expr) -> Result<Expr, Expr> {
        let span = expr.span;
        match expr.ty.clone() {
            Type::Stat | Type::Link(_) => Ok(self.deref(expr, false)),
            Type::Dice => Ok(Expr::new(Op::RollDice(Box::new(expr)), Type::Number, span)),
            Type::Table(gives) => Ok(self.roll_table(expr, (*gives).clone())),
            _ => Err(expr),
        }
    }

    /// Rolls tables, until what is left is not one.
    pub(super) fn roll_tables(&mut self, mut expr: Expr) -> Expr {
        while let Type::Table(gives) = expr.ty.clone() {
            expr = self.roll_table(expr, (*gives).clone());
        }
        expr
    }

    pub(super) fn settle(&mut self, expr: Expr) -> Expr {
        let expr = self.roll_tables(expr);
        self.unwrap(expr).unwrap_or_else(|expr| expr)
    }

    /// A whole number, a decimal or money.
    pub(super) fn numeric(&mut self, expr: Expr) -> Expr {
        let expr = self.settle(expr);
        if expr.ty.is_numeric() { expr } else { self.coerce(expr, &Type::Number) }
    }

    pub(super) fn coerce(&mut self, expr: Expr, wanted: &Type) -> Expr {
        let span = expr.span;
        let retyped = |expr: Expr| Expr { ty: wanted.clone(), ..expr };
        let several_coins = self.game.currency.has_several_coins();
        match (&expr.ty, wanted) {
            (found, _) if found == wanted => expr,
            (Type::Unknown, _) | (_, Type::Unknown) => expr,
            (Type::None, Type::List(entry)) => self.list_const([], (**entry).clone(), span),
            (Type::None, _) if wanted.allows_none() => retyped(expr),
            (Type::List(found), Type::List(entry))
                if **found == Type::None && self.game.constant_list(&expr) == Some(&[]) =>
            {
                self.list_const([], (**entry).clone(), span)
            }
            (Type::List(found), Type::List(entry)) => {
                self.map(expr.clone(), found, span, |compiler, one| compiler.coerce(Expr { span, ..one }, entry))
            }
            (Type::Number, Type::Decimal) => retyped(self.combine(
                Arithmetic::Multiply,
                expr,
                Expr::constant(Decimal::SCALE, Type::Number, span),
                Type::Decimal,
                span,
            )),
            (Type::Number, Type::Money) if !several_coins || expr.as_const() == Some(0) => retyped(expr),
            (Type::Money, Type::Number) if !several_coins => retyped(expr),
            (Type::Number, Type::Money) => {
                let written = self.quote(span);
                let written = if written.contains(' ') { format!("({written})") } else { written };
                let coins = self.game.currency.coins.iter();
                self.fail(coins.fold(self.game.currency.which_coin(&written).at(span), |problem, coin| {
                    let spelling = format!("{written} {}", coin.plural);
                    match self.game.sources.with_quotes(span) == span && self.is_bare(span) {
                        true => problem.fix(span, crate::diagnostic::words::quoted(&spelling)),
                        false => problem.fix(span, spelling),
                    }
                }))
            }
            (Type::Number, Type::Dice) => self.build_dice(expr),
            (_, Type::Stat) if self.as_stat(&expr).is_some() => self.as_stat(&expr).unwrap_or(expr),
            (_, Type::Link(_)) if let Some(link) = self.as_link(&expr).filter(|link| link.ty == *wanted) => link,
            (found, Type::List(entry)) if !matches!(found, Type::Table(_)) => {
                let one = self.coerce(expr, entry);
                self.list_of(vec![one], (**entry).clone(), span)
            }
            _ => match self.unwrap(expr) {
                Ok(expr) => self.coerce(expr, wanted),
                Err(expr) => self.mismatch(&expr, wanted),
            },
        }
    }

    /// Whether this is a TOML number, outside any quotes.
    fn is_bare(&self, span: Span) -> bool {
        fn holds(node: &crate::ruleset::Node, span: Span) -> bool {
            match &node.kind {
                crate::ruleset::Kind::Bare(text) => text.span == span,
                crate::ruleset::Kind::List(nodes) => nodes.iter().any(|node| holds(node, span)),
                _ => node.entries().iter().any(|entry| holds(&entry.node, span)),
            }
        }
        !self.problems.is_full() && holds(&self.loaded.tree, span)
    }

    pub(super) fn how_to_round(&self, problem: Problem, span: Span) -> Problem {
        let (written, is_bare) = (self.game.sources.text(span), self.is_bare(span));
        let rounded = |function| {
            let call = format!("{function}({written})");
            if is_bare { crate::diagnostic::words::quoted(&call) } else { call }
        };
        problem.either(
            span,
            [
                (rounded("floor"), "to round down"),
                (rounded("ceil"), "to round up"),
                (rounded("round"), "for the nearest"),
            ],
        )
    }

    fn mismatch(&mut self, expr: &Expr, wanted: &Type) -> Expr {
        if let Some(problem) =
            (expr.ty == Type::Text && wanted.is_numeric()).then(|| self.text_among_numbers(expr)).flatten()
        {
            return self.fail(problem);
        }
        let (written, span) = (self.quote(expr.span), expr.span);
        let problem =
            Problem::new(Code::WrongType, format!("`{written}` is {}, but {wanted} is needed here", expr.ty)).at(span);
        let unquoted = written.trim_matches(['\'', '"']);
        self.fail(match (&expr.ty, wanted) {
            (Type::Decimal, Type::Number | Type::Money)
                if written
                    .split_once('.')
                    .is_some_and(|(whole, rest)| rest == "000" && whole.parse::<u16>().is_ok()) =>
            {
                problem.either(span, [(written.replace('.', ""), "for thousands")])
            }
            (Type::Decimal, Type::Number | Type::Money) => self.how_to_round(problem, span),
            (Type::Money, Type::Number | Type::Decimal) => {
                let coin = self.game.currency.coins.first().map_or("", |coin| &coin.name);
                problem.help(format!("to count coins, divide by one: `{written} / 1 {coin}`"))
            }
            (Type::Flag, Type::Number | Type::Decimal | Type::Money) => {
                problem.write(span, format!("if({written}, 1, 0)"))
            }
            (Type::Number, Type::Flag)
                if let Some((least, stat)) =
                    written.split_once("+ ").filter(|(least, _)| least.parse::<u32>().is_ok()) =>
            {
                problem.write(span, format!("{stat} >= {least}"))
            }
            (Type::Number | Type::Decimal | Type::Money, Type::Flag) => {
                problem.help(format!("compare it with something, as in `{written} > 0`"))
            }
            (Type::Thing, Type::Flag) => problem.write(span, format!("has({written})")),
            (Type::List(entry), Type::Flag) => match **entry {
                Type::Flag => problem.either(
                    span,
                    [(format!("any({written})"), "for at least one"), (format!("all({written})"), "for every one")],
                ),
                Type::Thing => problem.write(span, format!("has({written})")),
                _ => problem.write(span, format!("count({written}) > 0")),
            },
            (Type::List(_), Type::Number) => {
                problem.help("a list gives one number through `sum`, `count`, `min`, `max` or `pick`")
            }
            (Type::Text, _)
                if written != unquoted
                    && (self.knows_exactly(unquoted, &crate::diagnostic::Text::new("", span))
                        || unquoted.parse::<i64>().is_ok()) =>
            {
                problem.write(span, unquoted)
            }
            (Type::Number | Type::Thing, Type::Text) => {
                problem.either(span, [(format!("'{{{written}}}'"), "to show it as text")])
            }
            (Type::Text, Type::Thing) => {
                problem.help("a thing goes by its id, as in `hand_axe`, and a list with any other words in it is text")
            }
            (Type::Money, Type::Thing) => {
                problem.help(format!("money is gained by a step of its own: \"money += {written}\""))
            }
            (_, Type::Stat) => problem.help("name a stat that holds a whole number"),
            _ => problem,
        })
    }
}
