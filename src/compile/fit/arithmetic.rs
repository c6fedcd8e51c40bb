//! The types of arithmetic.

use super::{build, coerce, lists};
use crate::compile::draft::Draft;
use crate::compile::reading::figures;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::value::Arithmetic;

pub fn exactly(op: Op, is_money: bool, span: Span) -> Expr {
    Expr { is_exact: true, ..Expr::new(op, if is_money { Type::Money } else { Type::Number }, span) }
}

pub fn negate(draft: &mut Draft, inner: Expr, span: Span) -> Expr {
    let inner = coerce::numeric(draft, inner);
    let ty = inner.ty.clone();
    build::combine(draft, Arithmetic::Subtract, Expr::constant(0, ty.clone(), span), inner, ty, span)
}

pub fn arithmetic(draft: &mut Draft, operator: Arithmetic, left: Expr, right: Expr, span: Span) -> Expr {
    let is_listed = |expr: &Expr| matches!(expr.ty, Type::List(_) | Type::Thing);
    match operator {
        Arithmetic::Add
            if is_listed(&left) && (is_listed(&right) || left.ty != Type::Thing) || right.ty.entry().is_some() =>
        {
            return lists::list(draft, vec![left, right], span);
        }
        Arithmetic::Add if left.ty == Type::Text || right.ty == Type::Text => {
            if let Some(problem) =
                figures::text_among_numbers(draft, &left).or_else(|| figures::text_among_numbers(draft, &right))
            {
                return draft.fail(problem);
            }
            let problem = Problem::new(Code::WrongType, "text cannot be added").at(span);
            return draft.fail(problem.help("join text with holes in curly brackets, as in `'{first} {second}'`"));
        }
        Arithmetic::Subtract if left.ty.entry().is_some() => return lists::without(draft, left, right, span),
        _ => {}
    }
    let (left, right) = (coerce::numeric(draft, left), coerce::numeric(draft, right));
    let rounding = |what: &str, draft: &mut Draft| {
        let problem = Problem::new(Code::WrongType, format!("{what} has to be rounded")).at(span);
        draft.fail(coerce::how_to_round(draft, problem, span).also("or multiply by a decimal, as in `* 0.5`"))
    };
    use {Arithmetic::*, Type::*};
    let (operator, ty) = match (operator, &left.ty, &right.ty) {
        (_, Unknown, _) | (_, _, Unknown) => (operator, Unknown),
        (Multiply, Decimal, Decimal) => (MultiplyDecimals, Decimal),
        (Multiply, Number, other) | (Multiply, other, Number) => (Multiply, other.clone()),
        (Divide | Remainder, Decimal, _) | (Divide | Remainder, _, Decimal) => {
            return rounding("dividing with a decimal", draft);
        }
        (Multiply, Money, Decimal) | (Multiply, Decimal, Money) => {
            return rounding("a part of an amount of money", draft);
        }
        (Divide, Money, Money) => (Divide, Number),
        // With one coin, money divided by a number is as likely to be a count as an amount.
        (Divide, Money, Number) if !draft.game.currency.has_several_coins() => (Divide, Number),
        (Divide | Remainder, Money, Number) => (operator, Money),
        (Multiply | Divide, ..) => {
            let right = coerce::coerce(draft, right, &Number);
            let ty = left.ty.clone();
            return build::combine(draft, operator, left, right, ty, span);
        }
        _ => {
            let [left, right] = coerce::alike(draft, [left, right]);
            let ty = if right.ty == Unknown { Unknown } else { left.ty.clone() };
            return build::combine(draft, operator, left, right, ty, span);
        }
    };
    build::combine(draft, operator, left, right, ty, span)
}

/// If any of these is money, they all have to be.
pub fn in_one_unit(draft: &mut Draft, parts: Vec<Expr>) -> (Vec<Expr>, bool) {
    let is_money = parts.iter().any(|part| part.ty == Type::Money);
    (
        parts.into_iter().map(|part| if is_money { coerce::coerce(draft, part, &Type::Money) } else { part }).collect(),
        is_money,
    )
}

pub fn exact_fold(draft: &mut Draft, fold: Fold, parts: Vec<Expr>, span: Span) -> Expr {
    let (parts, is_money) = in_one_unit(draft, parts);
    exactly(Op::Fold(fold, Box::new(exactly(Op::List(parts), is_money, span))), is_money, span)
}

pub fn exact_arithmetic(draft: &mut Draft, operator: Arithmetic, [left, right]: [Expr; 2], span: Span) -> Expr {
    let is_money = [&left, &right].map(|side| side.ty == Type::Money);
    let adds = !matches!(operator, Arithmetic::Multiply | Arithmetic::Divide);
    let (left, right) = match is_money {
        [true, false] if adds => (left, coerce::coerce(draft, right, &Type::Money)),
        [false, true] if adds => (coerce::coerce(draft, left, &Type::Money), right),
        [true, true] if operator == Arithmetic::Multiply => (left, coerce::coerce(draft, right, &Type::Number)),
        [false, true] if operator == Arithmetic::Divide => (left, coerce::coerce(draft, right, &Type::Number)),
        _ => (left, right),
    };
    let gives_money = if operator == Arithmetic::Divide {
        is_money == [true, false] && draft.game.currency.has_several_coins()
    } else {
        is_money.contains(&true)
    };
    exactly(Op::Arithmetic(operator, Box::new([left, right])), gives_money, span)
}
