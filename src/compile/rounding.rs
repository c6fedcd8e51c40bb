//! `floor`, `ceil`, `round` and `trunc`, inside which arithmetic is on fractions.

use super::Compiler;
use super::names::Want;
use crate::diagnostic::{Code, Problem, Span};
use crate::formula::{Binary, Form, Syntax};
use crate::game::*;
use crate::value::{Arithmetic, Rounding};

fn exactly(op: Op, is_money: bool, span: Span) -> Expr {
    Expr { is_exact: true, ..Expr::new(op, if is_money { Type::Money } else { Type::Number }, span) }
}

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

impl Compiler {
    pub(super) fn round(&mut self, rounding: Rounding, inner: &Syntax, span: Span) -> Expr {
        let inner = self.exact(inner, None);
        let is_rounded = |part: &Expr| !part.is_exact && matches!(part.op, Op::Arithmetic(Arithmetic::Divide, _));
        if rounding != Rounding::Floor && !has_fraction(&inner) && self.uses(&inner, is_rounded) {
            let problem =
                Problem::new(Code::NoEffect, format!("`{}` has been rounded down already", self.quote(inner.span)))
                    .at(span);
            return self.fail(problem.help("put the rounding around the division itself, in the formula that has it"));
        }
        let ty = if matches!(inner.ty, Type::Money | Type::Unknown) { inner.ty.clone() } else { Type::Number };
        Expr::new(Op::Round(rounding, Box::new(inner)), ty, span)
    }

    /// Arithmetic on fractions, through `min`, `max`, `clamp`, `abs` and `if`. `within` is the fold that it is an argument of.
    fn exact(&mut self, syntax: &Syntax, within: Option<Fold>) -> Expr {
        let span = syntax.span;
        match &syntax.form {
            Form::Binary(Binary::Arithmetic(operator), sides) => {
                let sides = [self.exact(&sides[0], None), self.exact(&sides[1], None)];
                return self.exact_arithmetic(*operator, sides, span);
            }
            Form::Negate(inner) => {
                let sides = [Expr::constant(-1, Type::Number, span), self.exact(inner, None)];
                return self.exact_arithmetic(Arithmetic::Multiply, sides, span);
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
            Some(fold) => self.fold(fold, vec![leaf], span),
            None => leaf,
        };
        self.numeric(leaf)
    }

    fn exact_call(&mut self, function: &str, arguments: &[Syntax], span: Span) -> Option<Expr> {
        let all = |compiler: &mut Self, parts: &[Syntax], fold| {
            parts.iter().map(|part| compiler.exact(part, fold)).collect::<Vec<Expr>>()
        };
        Some(match (function, arguments) {
            ("min" | "max" | "sum", [_, _, ..]) => {
                let fold = [("min", Fold::Min), ("max", Fold::Max)]
                    .into_iter()
                    .find(|(name, _)| *name == function)
                    .map_or(Fold::Sum, |(_, fold)| fold);
                let parts = all(self, arguments, Some(fold));
                self.exact_fold(fold, parts, span)
            }
            ("clamp", [_, _, highest]) => {
                let parts = all(self, &arguments[..2], None);
                let parts = vec![self.exact_fold(Fold::Max, parts, span), self.exact(highest, None)];
                self.exact_fold(Fold::Min, parts, span)
            }
            ("abs", [inner]) => {
                let inner = self.exact(inner, None);
                let is_money = inner.ty == Type::Money;
                exactly(Op::Abs(Box::new(inner)), is_money, span)
            }
            ("if", [test, _, _]) => {
                let (test, branches) = (self.wanted(test, &Type::Flag), all(self, &arguments[1..], None));
                let (branches, is_money) = self.in_one_unit(branches);
                let [yes, no] = <[Expr; 2]>::try_from(branches).ok()?;
                exactly(Op::If(Box::new([test, yes, no])), is_money, span)
            }
            _ => return None,
        })
    }

    /// If any of these is money, they all have to be.
    fn in_one_unit(&mut self, parts: Vec<Expr>) -> (Vec<Expr>, bool) {
        let is_money = parts.iter().any(|part| part.ty == Type::Money);
        (
            parts.into_iter().map(|part| if is_money { self.coerce(part, &Type::Money) } else { part }).collect(),
            is_money,
        )
    }

    fn exact_fold(&mut self, fold: Fold, parts: Vec<Expr>, span: Span) -> Expr {
        let (parts, is_money) = self.in_one_unit(parts);
        exactly(Op::Fold(fold, Box::new(exactly(Op::List(parts), is_money, span))), is_money, span)
    }

    fn exact_arithmetic(&mut self, operator: Arithmetic, [left, right]: [Expr; 2], span: Span) -> Expr {
        let is_money = [&left, &right].map(|side| side.ty == Type::Money);
        let adds = !matches!(operator, Arithmetic::Multiply | Arithmetic::Divide);
        let (left, right) = match is_money {
            [true, false] if adds => (left, self.coerce(right, &Type::Money)),
            [false, true] if adds => (self.coerce(left, &Type::Money), right),
            [true, true] if operator == Arithmetic::Multiply => (left, self.coerce(right, &Type::Number)),
            [false, true] if operator == Arithmetic::Divide => (left, self.coerce(right, &Type::Number)),
            _ => (left, right),
        };
        let gives_money = if operator == Arithmetic::Divide {
            is_money == [true, false] && self.game.currency.has_several_coins()
        } else {
            is_money.contains(&true)
        };
        exactly(Op::Arithmetic(operator, Box::new([left, right])), gives_money, span)
    }
}
