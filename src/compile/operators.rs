//! The types of arithmetic, comparison and logic.

use super::Compiler;
use super::names::Want;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::formula::{Binary, Form, Syntax};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, Comparison};

impl Compiler {
    pub(super) fn binary(&mut self, operator: Binary, sides: &[Syntax; 2], want: Want, span: Span) -> Expr {
        let [left, right] = sides;
        let flag = |truth: bool| Expr::constant(truth.into(), Type::Flag, span);
        match operator {
            Binary::Arithmetic(operator) => {
                if let Some(expr) = self.written_in_notation(span).or_else(|| self.hyphenated(operator, left, right)) {
                    return expr;
                }
                if let Some(problem) = self.misread_figures(operator, sides, span) {
                    return self.fail(problem);
                }
                let (left, right) = (self.expr(left, want), self.expr(right, want));
                self.arithmetic(operator, left, right, span)
            }
            Binary::In | Binary::Compare(Comparison::Equal | Comparison::NotEqual)
                if let Some(problem) =
                    self.range_in_test(left, right, operator == Binary::Compare(Comparison::NotEqual)) =>
            {
                self.fail(problem)
            }
            Binary::Compare(comparison) => self.compare(comparison, left, right, span),
            Binary::And | Binary::Or => {
                let (left, right) = (self.wanted(left, &Type::Flag), self.wanted(right, &Type::Flag));
                let parts =
                    if operator == Binary::And { [left, right, flag(false)] } else { [left, flag(true), right] };
                Expr::new(Op::If(Box::new(parts)), Type::Flag, span)
            }
            Binary::In => self.contains(left, right, span),
            Binary::To => {
                let ends = [self.wanted(left, &Type::Number), self.wanted(right, &Type::Number)];
                match (ends[0].as_const(), ends[1].as_const()) {
                    (Some(low), Some(high)) if high < low && left.is_figure() && right.is_figure() => self.fail(
                        Problem::new(Code::NoEffect, "this range runs backwards, so it is empty")
                            .at(span)
                            .write(left.span.to(right.span), format!("{high} to {low}")),
                    ),
                    (Some(low), Some(high)) if high.saturating_sub(low) < limits::LIST_LENGTH as i64 => {
                        self.list_const(low..=high, Type::Number, span)
                    }
                    (Some(_), Some(_)) => {
                        self.fail(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry").at(span))
                    }
                    _ => Expr::new(Op::Range(Box::new(ends)), Type::Number.list(), span),
                }
            }
        }
    }

    /// `max-hp`, where `max_hp` is meant.
    fn hyphenated(&mut self, operator: Arithmetic, left: &Syntax, right: &Syntax) -> Option<Expr> {
        // In `2 * max-hp / 2`, the two names are the nearest ends of the two sides.
        fn end(mut syntax: &Syntax, side: usize) -> Option<&Text> {
            while let Form::Binary(_, sides) = &syntax.form {
                syntax = &sides[side];
            }
            syntax.name()
        }
        let (first, second) = (end(left, 1).filter(|_| operator == Arithmetic::Subtract)?, end(right, 0)?);
        let span = first.span.to(second.span);
        let joined = format!("{first}_{second}");
        let is_meant = first.span.end + 1 == second.span.start
            && self.knows_exactly(&joined, first)
            && !(self.knows_exactly(first, first) && self.knows_exactly(second, first));
        is_meant.then(|| {
            self.fail(
                Problem::new(Code::BadName, "a hyphen means minus, so a name is joined with `_`")
                    .at(span)
                    .write(span, joined),
            )
        })
    }

    pub(super) fn negate(&mut self, inner: Expr, span: Span) -> Expr {
        let inner = self.numeric(inner);
        let ty = inner.ty.clone();
        self.combine(Arithmetic::Subtract, Expr::constant(0, ty.clone(), span), inner, ty, span)
    }

    pub(super) fn arithmetic(&mut self, operator: Arithmetic, left: Expr, right: Expr, span: Span) -> Expr {
        let is_listed = |expr: &Expr| matches!(expr.ty, Type::List(_) | Type::Thing);
        match operator {
            Arithmetic::Add
                if is_listed(&left) && (is_listed(&right) || left.ty != Type::Thing) || right.ty.entry().is_some() =>
            {
                return self.list(vec![left, right], span);
            }
            Arithmetic::Add if left.ty == Type::Text || right.ty == Type::Text => {
                if let Some(problem) = self.text_among_numbers(&left).or_else(|| self.text_among_numbers(&right)) {
                    return self.fail(problem);
                }
                let problem = Problem::new(Code::WrongType, "text cannot be added").at(span);
                return self.fail(problem.help("join text with holes in curly brackets, as in `'{first} {second}'`"));
            }
            Arithmetic::Subtract if left.ty.entry().is_some() => return self.without(left, right, span),
            _ => {}
        }
        let (left, right) = (self.numeric(left), self.numeric(right));
        let rounding = |what: &str, compiler: &mut Self| {
            let problem = Problem::new(Code::WrongType, format!("{what} has to be rounded")).at(span);
            compiler.fail(compiler.how_to_round(problem, span).also("or multiply by a decimal, as in `* 0.5`"))
        };
        use {Arithmetic::*, Type::*};
        let (operator, ty) = match (operator, &left.ty, &right.ty) {
            (_, Unknown, _) | (_, _, Unknown) => (operator, Unknown),
            (Multiply, Decimal, Decimal) => (MultiplyDecimals, Decimal),
            (Multiply, Number, other) | (Multiply, other, Number) => (Multiply, other.clone()),
            (Divide | Remainder, Decimal, _) | (Divide | Remainder, _, Decimal) => {
                return rounding("dividing with a decimal", self);
            }
            (Multiply, Money, Decimal) | (Multiply, Decimal, Money) => {
                return rounding("a part of an amount of money", self);
            }
            (Divide, Money, Money) => (Divide, Number),
            // With one coin, money divided by a number is as likely to be a count as an amount.
            (Divide, Money, Number) if !self.game.currency.has_several_coins() => (Divide, Number),
            (Divide | Remainder, Money, Number) => (operator, Money),
            (Multiply | Divide, ..) => {
                let right = self.coerce(right, &Number);
                let ty = left.ty.clone();
                return self.combine(operator, left, right, ty, span);
            }
            _ => {
                let [left, right] = self.alike([left, right]);
                let ty = if right.ty == Unknown { Unknown } else { left.ty.clone() };
                return self.combine(operator, left, right, ty, span);
            }
        };
        self.combine(operator, left, right, ty, span)
    }

    pub(super) fn alike<const N: usize>(&mut self, exprs: [Expr; N]) -> [Expr; N] {
        let ty = self.common_type(exprs.iter().map(|expr| (expr.ty.clone(), expr.span)));
        exprs.map(|expr| if ty == Type::Unknown { Expr { ty: Type::Unknown, ..expr } } else { self.coerce(expr, &ty) })
    }

    /// Arithmetic whose types are settled. On constants it is done now.
    pub(super) fn combine(&mut self, operator: Arithmetic, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
        match left.as_const().zip(right.as_const()).map(|(left, right)| operator.apply(left, right)) {
            Some(Ok(value)) => Expr::constant(value, ty, span),
            Some(Err(error)) if !self.is_typed => self.fail(Problem::from(error).at(span)),
            _ => Expr::new(Op::Arithmetic(operator, Box::new([left, right])), ty, span),
        }
    }

    fn compare(&mut self, comparison: Comparison, left: &Syntax, right: &Syntax, span: Span) -> Expr {
        if let Form::Binary(Binary::Compare(first), inner) = &left.form
            && !self.game.sources.text(left.span).ends_with(')')
        {
            return self.fail(self.chained([&inner[0], &inner[1], right], [*first, comparison], span));
        }
        let asks_whether = matches!(
            (comparison, &right.form),
            (_, Form::Number(0)) | (Comparison::AtLeast | Comparison::Less, Form::Number(1))
        );
        self.scope.only_whether = asks_whether.then_some(left.span);
        let left = self.expr(left, Want::Link);

        let right = self.expr(right, if left.ty == Type::Thing { Want::Thing } else { Want::Link });
        let mut sides = [left, right];
        if comparison.is_equality() && sides.iter().any(|side| matches!(side.ty, Type::Link(_))) {
            self.prefer_links(&mut sides);
        }
        if !comparison.is_equality() || sides[0].ty != sides[1].ty {
            sides = sides.map(|side| self.through_links(side));
        }
        if comparison.is_equality() && sides.iter().any(|side| side.ty == Type::Stat) {
            self.prefer_stats(&mut sides);
        }
        let is_identity = comparison.is_equality()
            && sides.iter().all(|side| matches!(side.ty, Type::Stat | Type::Link(_) | Type::None | Type::Table(_)))
            || sides.iter().any(|side| side.ty == Type::None);
        let sides = if is_identity { sides } else { sides.map(|side| self.settle(side)) };
        if !comparison.is_equality() || sides.iter().all(|side| side.ty.is_numeric()) {
            let sides = sides.map(|side| self.numeric(side));
            return Expr::new(Op::Compare(comparison, Box::new(self.alike(sides))), Type::Flag, span);
        }
        let [left, right] = sides;
        let sides = match (&left.ty, &right.ty) {
            (one, Type::List(entry)) | (Type::List(entry), one) if **entry == *one => {
                let [one, list] = if left.ty == *one { [&left, &right] } else { [&right, &left] }
                    .map(|side| self.game.sources.text(side.span));
                let better = format!("{one} {}in {list}", if comparison == Comparison::Equal { "" } else { "not " });
                return self.fail(
                    Problem::new(Code::WrongType, "this compares one value with a whole list")
                        .at(span)
                        .write(left.span.to(right.span), better),
                );
            }
            (Type::Thing | Type::Flag | Type::Number, Type::Text) => [self.coerce(right, &left.ty), left],
            _ => self.alike([left, right]),
        };
        let same = Expr::new(Op::Same(Box::new(sides)), Type::Flag, span);
        if comparison == Comparison::Equal { same } else { Expr::new(Op::Not(Box::new(same)), Type::Flag, span) }
    }

    /// `7 <= 2d6 <= 9`. Written out as two tests, its dice would be rolled twice.
    fn chained(&self, parts: [&Syntax; 3], comparisons: [Comparison; 2], span: Span) -> Problem {
        let problem = Problem::new(Code::FormulaSyntax, "comparisons cannot be chained").at(span);
        let [low, middle, high] = parts.map(|part| self.quote(part.span));
        let is_roll =
            |name: &crate::diagnostic::Text| {
                self.loaded.ruleset.rolls.iter().any(|(roll, _)| {
                    roll.split('(').next().is_some_and(|roll| crate::diagnostic::Key::same(roll, name))
                })
            };
        let rolls = parts[1].has_dice() || parts[1].any(&mut |part| part.name().is_some_and(is_roll));
        let margin = |comparison| {
            [Comparison::AtMost, Comparison::Less]
                .iter()
                .position(|&known| known == comparison)
                .map(|margin| margin as i64)
        };
        match (parts[0].whole_figure().zip(margin(comparisons[0])), parts[2].whole_figure().zip(margin(comparisons[1])))
        {
            _ if !rolls => {
                problem.write(span, format!("{low} {} {middle} and {middle} {} {high}", comparisons[0], comparisons[1]))
            }
            (Some((low, up)), Some((high, down))) => {
                problem.write(span, format!("{middle} in {} to {}", low.saturating_add(up), high - down))
            }
            _ => problem.help(format!("test the one roll against a range, as in `{middle} in 7 to 9`")),
        }
    }

    fn contains(&mut self, entry: &Syntax, list: &Syntax, span: Span) -> Expr {
        let list = self.expr(list, Want::Any);
        let (list, ty) = self.as_list(list);
        let entry = self.expr(
            entry,
            if ty == Type::Thing && entry.name().is_none_or(|name| self.game.value(name).is_none()) {
                Want::Thing
            } else {
                Want::Any
            },
        );
        let reads_stats = ty == Type::Stat && self.as_stat(&entry).is_none();
        let (list, ty) = if reads_stats || ty == Type::None {
            (self.coerce(list, &entry.ty.clone().list()), entry.ty.clone())
        } else {
            (list, ty)
        };
        let entry = self.coerce(entry, &ty);
        Expr::new(Op::Contains(Box::new([entry, list])), Type::Flag, span)
    }
}
