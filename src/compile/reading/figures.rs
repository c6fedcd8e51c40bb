//! Arithmetic on bare numbers that is more likely a fraction or a range, as books print them.

use super::{entry, origins};
use crate::compile::draft::Draft;
use crate::compile::reading::origins::Through;
use crate::diagnostic::{Code, Problem, Span, Text, words};
use crate::formula::{self, Binary, Form, Syntax};
use crate::game::*;
use crate::value::{Arithmetic, Decimal};

/// `1/2` as `0.5`, if that is exact.
fn as_decimal(top: i64, bottom: i64) -> Option<Decimal> {
    let scaled = top.checked_mul(Decimal::SCALE)?;
    (scaled.checked_rem(bottom)? == 0).then(|| Decimal(scaled / bottom))
}

/// The coin or thing after a number, with its space.
fn unit_of(_draft: &Draft, figure: &Syntax) -> String {
    if let Form::Amounts(amounts) = &figure.form { format!(" {}", amounts[0].1) } else { String::new() }
}

/// Refuses `level in 2-5`, where a range is written with `to`.
pub fn range_in_test(draft: &Draft, value: &Syntax, range: &Syntax, is_negated: bool) -> Option<Problem> {
    let inner =
        if let Form::List(entries) = &range.form { entries.first().filter(|_| entries.len() == 1)? } else { range };
    let Form::Binary(Binary::Arithmetic(Arithmetic::Subtract), ends) = &inner.form else { return None };
    let (Form::Number(low), Form::Number(high)) = (&ends[0].form, &ends[1].form) else { return None };
    let operator = Span { start: value.span.end, ..range.span };
    let is_negated = is_negated || draft.game.sources.text(operator).to_lowercase().contains("not");
    let better =
        format!("{} {}in {low} to {high}", draft.game.sources.text(value.span), if is_negated { "not " } else { "" });
    let problem = Problem::new(
        Code::TwoReadings,
        format!("`{}` is a subtraction, and a range is written with `to`", draft.quote(inner.span)),
    );
    (low < high).then(|| problem.at(range.span).write(value.span.to(range.span), better))
}

/// Refuses `1/2`, which would be 0, and `10-100 gold`, which would be a debt.
pub fn misread_figures(draft: &Draft, operator: Arithmetic, sides: &[Syntax; 2], span: Span) -> Option<Problem> {
    let is_bracketed = span.start < sides[0].span.start;
    if let Some(problem) = misplaced_unit(draft, operator, sides)
        .or_else(|| pair_of_dice(draft, operator, sides).filter(|_| !is_bracketed))
    {
        return Some(problem);
    }
    // In `1-6 x 10`, the range ends at the 6.
    let second = match &sides[1].form {
        Form::Binary(Binary::Arithmetic(Arithmetic::Multiply), factors)
            if operator == Arithmetic::Subtract
                && factors[1].is_figure()
                && factors[0].span.start == sides[1].span.start =>
        {
            &factors[0]
        }
        _ => &sides[1],
    };
    let (Form::Number(left), Some(right)) = (&sides[0].form, second.whole_figure()) else { return None };
    // In `1/2 d6`, the mistake is in what follows the number.
    if let Form::Amounts(amounts) = &second.form
        && draft.game.currency.coin(&amounts[0].1).is_none()
        && draft.thing_in_plural(&amounts[0].1, span).is_none()
    {
        return None;
    }
    let span = sides[0].span.to(second.span);
    let (written, unit) = (draft.quote(span), unit_of(draft, second));
    match operator {
        Arithmetic::Divide if !draft.is_shown && left.checked_rem(right)? != 0 => {
            let problem =
                Problem::new(Code::TwoReadings, format!("`{written}` rounds down to {}", left / right)).at(span);
            Some(
                match as_decimal(*left, right) {
                    Some(decimal) => problem.either(span, [(format!("{decimal}{unit}"), "for the fraction")]),
                    None => problem,
                }
                .also(format!("for a part of something, divide last, as in `amount * {left} / {right}`")),
            )
        }
        Arithmetic::Subtract
            if *left < right && !entry::between(draft, sides).contains(' ') && !(draft.is_typed && is_bracketed) =>
        {
            let die = crate::dice::Die::sided(right - left + 1).ok()?;
            let dice = match left - 1 {
                0 => format!("1{die}{unit}"),
                -1 => format!("(1{die} - 1){unit}"),
                more => format!("(1{die} + {more}){unit}"),
            };
            let problem =
                Problem::new(Code::TwoReadings, format!("`{written}` could be a range, or a subtraction")).at(span);
            let within = match draft.scope.is_steady {
                true => (format!("{left}{unit}"), "or another fixed amount, since this cannot roll"),
                false => (dice, "for any amount in that range"),
            };
            Some(problem.either(span, [within, (format!("{left}{unit} - {right}{unit}"), "to subtract")]))
        }
        _ => None,
    }
}

/// Refuses `1d6/1d8` and `d4-d12`, which books print for one or the other, and for a range of sizes.
fn pair_of_dice(draft: &Draft, operator: Arithmetic, sides: &[Syntax; 2]) -> Option<Problem> {
    let size = |side: &Syntax| match &side.form {
        Form::Dice(dice) if let formula::Sides::Formula(size) = &dice.sides => {
            size.whole_figure().zip(dice.count.as_ref().map_or(Some(1), Syntax::whole_figure))
        }
        _ => None,
    };
    let ((left, lefts), (right, rights)) = size(&sides[0])
        .zip(size(&sides[1]))
        .filter(|_| !draft.is_shown && !entry::between(draft, sides).contains(' '))?;
    let what = match operator {
        Arithmetic::Divide => "a division, or one of the two",
        Arithmetic::Subtract if left < right && lefts == rights => "a subtraction, or a range of dice",
        _ => return None,
    };
    let span = sides[0].span.to(sides[1].span);
    let problem = Problem::new(Code::TwoReadings, format!("`{}` could be {what}", draft.quote(span))).at(span);
    Some(problem.either(span, [(format!("({})", draft.quote(span)), "to work it out")]))
}

/// Refuses `1d4+1 gem`, where only the 1 counts gems, and `5 gold/20`, which is less than the smallest coin.
fn misplaced_unit(draft: &Draft, operator: Arithmetic, [left, right]: &[Syntax; 2]) -> Option<Problem> {
    let (span, text) = (left.span.to(right.span), |span| draft.game.sources.text(span));
    match (&left.form, &right.form) {
        (Form::Amounts(amounts), Form::Number(parts)) if operator == Arithmetic::Divide && !draft.is_typed => {
            let amount = left.whole_figure()?.checked_mul(draft.game.currency.coin(&amounts[0].1)?.worth)?;
            let problem =
                Problem::new(Code::BadMoney, format!("`{}` is not a whole number of the smallest coin", text(span)))
                    .at(span);
            (amount.checked_rem(*parts)? != 0)
                .then(|| problem.help("for a pack of several, give the pack the price, and say what it `contains`"))
        }
        (Form::Number(low), _)
            if operator == Arithmetic::Subtract && right.whole_figure().is_some_and(|high| *low < high) =>
        {
            None
        }
        (Form::Dice(_) | Form::Number(_), Form::Amounts(amounts)) if let [(count, unit)] = &amounts[..] => {
            draft.thing_in_plural(unit, span).filter(|_| draft.game.currency.coin(unit).is_none())?;
            let problem =
                Problem::new(Code::WrongType, format!("only `{}` counts `{unit}` here", text(count.span))).at(span);
            Some(problem.write(span, format!("({}) {unit}", text(left.span.to(count.span)))))
        }
        _ => None,
    }
}

/// Adds to a problem how an entry such as `1/2` or `2+1` is written as a number.
pub fn as_number(draft: &Draft, problem: Problem, text: &Text) -> Problem {
    let Ok(Syntax { form: Form::Binary(Binary::Arithmetic(operator), sides), .. }) = formula::parse(text) else {
        return problem;
    };
    let spelling = match (operator, sides[0].whole_figure().zip(sides[1].whole_figure())) {
        (Arithmetic::Divide, Some((top, bottom))) => {
            as_decimal(top, bottom).map(|decimal| format!("{decimal}{}", unit_of(draft, &sides[1])))
        }
        (Arithmetic::Add, _) if sides.iter().all(Syntax::is_figure) => Some(format!("({text})")),
        _ => None,
    };
    spelling.into_iter().fold(problem, |problem, spelling| problem.either(text.span, [(spelling, "for the number")]))
}

/// Where a number is needed and a column gives text, the entry that makes it text.
pub fn text_among_numbers(draft: &Draft, expr: &Expr) -> Option<Problem> {
    let text = |part: &Expr| {
        part.as_const()
            .filter(|_| part.ty == Type::Text && part.span != expr.span)
            .and_then(|text| draft.game.heap.get(text)?.text())
    };
    let is_number =
        |text: &str| formula::parse(&Text::new(text, Span::default())).is_ok_and(|syntax| syntax.is_figure());
    origins::origin(draft, expr, Through::Lists, |part| {
        text(part).is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-'))
    })?;
    let entry = origins::origin(draft, expr, Through::Lists, |part| text(part).is_some_and(|text| !is_number(text)))?;
    let written = Text::new(text(entry)?, entry.span);
    let problem =
        Problem::new(Code::WrongType, format!("`{}` is text, but a number is needed", words::clip(&written, 60)))
            .label(entry.span, "text")
            .label(expr.span, "used as a number here");
    Some(as_number(draft, problem, &written).or_help("write a number in its place"))
}
