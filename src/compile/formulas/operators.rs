//! Operators, and the roundings inside which arithmetic is on fractions.

use crate::compile::fit::arithmetic::exactly;
use crate::compile::fit::{arithmetic, build, coerce, links, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::reading::{figures, misspelt, origins};
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Problem, Span};
use crate::formula::{Binary, Form, Syntax};
use crate::game::*;
use crate::limits::{self};
use crate::value::{Arithmetic, Comparison, Rounding};

fn divides(syntax: &Syntax) -> bool {
    syntax.any(&mut |part| matches!(part.form, Form::Binary(Binary::Arithmetic(Arithmetic::Divide), _)))
}

/// Whether exact arithmetic can come to anything but a whole number.
fn has_fraction(expr: &Expr) -> bool {
    let mut found = matches!(expr.ty, Type::Decimal | Type::Unknown)
        || expr.is_exact && matches!(expr.op, Op::Arithmetic(Arithmetic::Divide, _));
    if expr.is_exact {
        expr.children(&mut |part| found |= has_fraction(part));
    }
    found
}

impl Typer<'_> {
    pub fn binary(&mut self, operator: Binary, sides: &[Syntax; 2], want: Want, span: Span) -> Expr {
        let [left, right] = sides;
        let flag = |truth: bool| Expr::constant(truth.into(), Type::Flag, span);
        match operator {
            Binary::Arithmetic(operator) => {
                if let Some(expr) = misspelt::written_in_notation(self.draft, span)
                    .or_else(|| misspelt::hyphenated(self.draft, operator, left, right))
                {
                    return expr;
                }
                if let Some(problem) = figures::misread_figures(self.draft, operator, sides, span) {
                    return self.draft.fail(problem);
                }
                let (left, right) = (self.expr(left, want), self.expr(right, want));
                arithmetic::arithmetic(self.draft, operator, left, right, span)
            }
            Binary::In | Binary::Compare(Comparison::Equal | Comparison::NotEqual)
                if let Some(problem) = figures::range_in_test(
                    self.draft,
                    left,
                    right,
                    operator == Binary::Compare(Comparison::NotEqual),
                ) =>
            {
                self.draft.fail(problem)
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
                    (Some(low), Some(high)) if high < low && left.is_figure() && right.is_figure() => self.draft.fail(
                        Problem::new(Code::NoEffect, "this range runs backwards, so it is empty")
                            .at(span)
                            .write(left.span.to(right.span), format!("{high} to {low}")),
                    ),
                    (Some(low), Some(high)) if high.saturating_sub(low) < limits::LIST_LENGTH as i64 => {
                        self.draft.list_const(low..=high, Type::Number, span)
                    }
                    (Some(_), Some(_)) => self
                        .draft
                        .fail(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry").at(span)),
                    _ => Expr::new(Op::Range(Box::new(ends)), Type::Number.list(), span),
                }
            }
        }
    }

    fn compare(&mut self, comparison: Comparison, left: &Syntax, right: &Syntax, span: Span) -> Expr {
        if let Form::Binary(Binary::Compare(first), inner) = &left.form
            && !self.draft.game.sources.text(left.span).ends_with(')')
        {
            return self.draft.fail(misspelt::chained(
                self.draft,
                [&inner[0], &inner[1], right],
                [*first, comparison],
                span,
            ));
        }
        let asks_whether = matches!(
            (comparison, &right.form),
            (_, Form::Number(0)) | (Comparison::AtLeast | Comparison::Less, Form::Number(1))
        );
        self.draft.scope.only_whether = asks_whether.then_some(left.span);
        let left = self.expr(left, Want::Link);

        let right = self.expr(right, if left.ty == Type::Thing { Want::Thing } else { Want::Link });
        let mut sides = [left, right];
        if comparison.is_equality() && sides.iter().any(|side| matches!(side.ty, Type::Link(_))) {
            links::prefer_links(self.draft, &mut sides);
        }
        if !comparison.is_equality() || sides[0].ty != sides[1].ty {
            sides = sides.map(|side| links::through_links(self.draft, side));
        }
        if comparison.is_equality() && sides.iter().any(|side| side.ty == Type::Stat) {
            links::prefer_stats(self.draft, &mut sides);
        }
        let is_identity = comparison.is_equality()
            && sides.iter().all(|side| matches!(side.ty, Type::Stat | Type::Link(_) | Type::None | Type::Table(_)))
            || sides.iter().any(|side| side.ty == Type::None);
        let sides = if is_identity { sides } else { sides.map(|side| coerce::settle(self.draft, side)) };
        if !comparison.is_equality() || sides.iter().all(|side| side.ty.is_numeric()) {
            let sides = sides.map(|side| coerce::numeric(self.draft, side));
            return Expr::new(Op::Compare(comparison, Box::new(coerce::alike(self.draft, sides))), Type::Flag, span);
        }
        let [left, right] = sides;
        let sides = match (&left.ty, &right.ty) {
            (one, Type::List(entry)) | (Type::List(entry), one) if **entry == *one => {
                let [one, list] = if left.ty == *one { [&left, &right] } else { [&right, &left] }
                    .map(|side| self.draft.game.sources.text(side.span));
                let better = format!("{one} {}in {list}", if comparison == Comparison::Equal { "" } else { "not " });
                return self.draft.fail(
                    Problem::new(Code::WrongType, "this compares one value with a whole list")
                        .at(span)
                        .write(left.span.to(right.span), better),
                );
            }
            (Type::Thing | Type::Flag | Type::Number, Type::Text) => {
                [coerce::coerce(self.draft, right, &left.ty), left]
            }
            _ => coerce::alike(self.draft, [left, right]),
        };
        let same = Expr::new(Op::Same(Box::new(sides)), Type::Flag, span);
        if comparison == Comparison::Equal { same } else { Expr::new(Op::Not(Box::new(same)), Type::Flag, span) }
    }

    pub fn contains(&mut self, entry: &Syntax, list: &Syntax, span: Span) -> Expr {
        let list = self.expr(list, Want::Any);
        let (list, ty) = lists::as_list(self.draft, list);
        let entry = self.expr(
            entry,
            if ty == Type::Thing && entry.name().is_none_or(|name| self.draft.game.value(name).is_none()) {
                Want::Thing
            } else {
                Want::Any
            },
        );
        let reads_stats = ty == Type::Stat && build::as_stat(self.draft, &entry).is_none();
        let (list, ty) = if reads_stats || ty == Type::None {
            (coerce::coerce(self.draft, list, &entry.ty.clone().list()), entry.ty.clone())
        } else {
            (list, ty)
        };
        let entry = coerce::coerce(self.draft, entry, &ty);
        Expr::new(Op::Contains(Box::new([entry, list])), Type::Flag, span)
    }

    pub fn round(&mut self, rounding: Rounding, inner: &Syntax, span: Span) -> Expr {
        let inner = self.exact(inner, None);
        let is_rounded = |part: &Expr| !part.is_exact && matches!(part.op, Op::Arithmetic(Arithmetic::Divide, _));
        if rounding != Rounding::Floor && !has_fraction(&inner) && origins::uses(self.draft, &inner, is_rounded) {
            let problem = Problem::new(
                Code::NoEffect,
                format!("`{}` has been rounded down already", self.draft.quote(inner.span)),
            )
            .at(span);
            return self
                .draft
                .fail(problem.help("put the rounding around the division itself, in the formula that has it"));
        }
        let ty = if matches!(inner.ty, Type::Money | Type::Unknown) { inner.ty.clone() } else { Type::Number };
        Expr::new(Op::Round(rounding, Box::new(inner)), ty, span)
    }

    /// Arithmetic on fractions, through `min`, `max`, `clamp`, `abs` and `if`. `within` is the fold that it is an argument of.
    pub fn exact(&mut self, syntax: &Syntax, within: Option<Fold>) -> Expr {
        let span = syntax.span;
        match &syntax.form {
            Form::Binary(Binary::Arithmetic(operator), sides) => {
                let sides = [self.exact(&sides[0], None), self.exact(&sides[1], None)];
                return arithmetic::exact_arithmetic(self.draft, *operator, sides, span);
            }
            Form::Negate(inner) => {
                let sides = [Expr::constant(-1, Type::Number, span), self.exact(inner, None)];
                return arithmetic::exact_arithmetic(self.draft, Arithmetic::Multiply, sides, span);
            }
            Form::Call(callee, arguments)
                if divides(syntax)
                    && let Some(name) = callee.name() =>
            {
                if let Some(expr) = self.exact_call(&name.key(), arguments, span) {
                    return expr;
                }
            }
            _ => {}
        }
        let leaf = self.expr(syntax, Want::Any);
        let leaf = match within.filter(|_| leaf.ty.entry().is_some()) {
            Some(fold) => lists::fold(self.draft, fold, vec![leaf], span),
            None => leaf,
        };
        coerce::numeric(self.draft, leaf)
    }

    fn exact_call(&mut self, function: &str, arguments: &[Syntax], span: Span) -> Option<Expr> {
        let all = |typer: &mut Self, parts: &[Syntax], fold| {
            parts.iter().map(|part| typer.exact(part, fold)).collect::<Vec<Expr>>()
        };
        Some(match (function, arguments) {
            ("min" | "max" | "sum", [_, _, ..]) => {
                let fold = [("min", Fold::Min), ("max", Fold::Max)]
                    .into_iter()
                    .find(|(name, _)| *name == function)
                    .map_or(Fold::Sum, |(_, fold)| fold);
                let parts = all(self, arguments, Some(fold));
                arithmetic::exact_fold(self.draft, fold, parts, span)
            }
            ("clamp", [_, _, highest]) => {
                let parts = all(self, &arguments[..2], None);
                let parts = vec![arithmetic::exact_fold(self.draft, Fold::Max, parts, span), self.exact(highest, None)];
                arithmetic::exact_fold(self.draft, Fold::Min, parts, span)
            }
            ("abs", [inner]) => {
                let inner = self.exact(inner, None);
                let is_money = inner.ty == Type::Money;
                exactly(Op::Abs(Box::new(inner)), is_money, span)
            }
            ("if", [test, _, _]) => {
                let (test, branches) = (self.wanted(test, &Type::Flag), all(self, &arguments[1..], None));
                let (branches, is_money) = arithmetic::in_one_unit(self.draft, branches);
                let [yes, no] = <[Expr; 2]>::try_from(branches).ok()?;
                exactly(Op::If(Box::new([test, yes, no])), is_money, span)
            }
            _ => return None,
        })
    }
}
