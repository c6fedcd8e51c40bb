//! Dice that can be parsed, and that other rollers or books would read in another way.

use pest::iterators::Pair;

use super::foreign::{ambiguous, lone_roll, split_test, stray_suffix};
use super::grammar::Rule;
use super::parse::Reader;
use super::{Binary, Form, Sides, SuffixSyntax, Syntax, parse};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::dice::{Die, Suffix};
use crate::value::{Arithmetic, Comparison};

impl Reader<'_> {
    fn written(&self, span: Span) -> &str {
        let text = self.text;
        let offset =
            |place| (0..text.len()).find(|&at| text.is_char_boundary(at) && text.span_of(at..at).start >= place);
        &text[offset(span.start).unwrap_or(text.len())..offset(span.end).unwrap_or(text.len())]
    }

    /// `5d10!>8`, `2d6ro<3`.
    pub(super) fn suffix_with_test(&self, dice: Span, suffix: &Pair<Rule>, test: &str) -> Problem {
        let span = Span { end: self.span(suffix).end, ..dice };
        let (problem, dice) =
            (ambiguous(self.written(span), span), self.written(Span { end: self.span(suffix).start, ..dice }));
        let (operator, number) = split_test(test);
        let (function, plain) = match suffix.as_rule() {
            Rule::reroll_once => ("reroll_once", "ro"),
            Rule::reroll => ("reroll", "rr"),
            Rule::compound => ("compound", "!!"),
            _ => ("explode", "!"),
        };
        let on = |operator: &str| format!("{function}({dice}, {operator} {number})");
        let total = (format!("{dice}{plain} {operator} {number}"), "to compare the total");
        match operator {
            _ if number.is_empty() => {
                problem.help(format!("a threshold goes in a function, as in `{function}({dice}, >= 5)`"))
            }
            "=" if plain == "!" => problem.either_in(
                self.text,
                span,
                [(format!("{dice} != {number}"), "to compare the total"), (on("=="), "to explode on that face")],
            ),
            "=" | "==" => problem.write_in(self.text, span, on("==")),
            "" => problem.either_in(
                self.text,
                span,
                [(on(">="), "for that face and higher"), (on("=="), "for that face alone")],
            ),
            "<" | ">" => problem.either_in(
                self.text,
                span,
                [(on(operator), "to leave that face out"), (on(&format!("{operator}=")), "to include it"), total],
            ),
            _ => problem.either_in(self.text, span, [(on(operator), "to test each die"), total]),
        }
    }

    /// Letters after dice that are not one of our suffixes.
    pub(super) fn stray(&self, dice: Span, stray: &Pair<Rule>) -> Problem {
        stray_suffix(self.text, self.written(dice), stray.as_str(), dice.to(self.span(stray))).unwrap_or_else(|| {
            Problem::new(Code::BadDice, format!("`{}` is not a dice suffix", stray.as_str()))
                .at(self.span(stray))
                .help("the suffixes are kh, kl, dh, dl, ro, rr, min, max, ! and !!, and a coin or item needs a space before it")
        })
    }

    /// `d666`.
    pub(super) fn check_digit_die(&self, sides: &Pair<Rule>, dice: Span) -> Result<(), Problem> {
        let (span, written) = (self.span(sides), sides.as_str());
        if written == "00" {
            return Err(ambiguous("d00", dice).write_in(self.text, span, "100"));
        }
        let Some((digits, size)) = written.parse().ok().and_then(Die::digit_dice) else { return Ok(()) };
        let place = |power| if power == 0 { format!("1d{size}") } else { format!("1d{size} * {}", 10u32.pow(power)) };
        let as_digits = format!("({})", (0..digits).rev().map(place).collect::<Vec<_>>().join(" + "));
        let sided = format!("{}({written})", self.written(Span { end: span.start, ..dice }));
        let (whole, problem) = (Span { end: span.end, ..dice }, ambiguous(&format!("d{written}"), dice));
        let with_sides = format!("for {written} sides");
        Err(match self.written(dice).trim_start_matches('1').len() == written.len() + 1 {
            true => problem.either_in(
                self.text,
                whole,
                [(as_digits, "for dice that are read as digits"), (sided, &with_sides)],
            ),
            false => problem.either_in(self.text, whole, [(sided, &with_sides)]),
        })
    }

    /// `[[1d6]]`.
    pub(super) fn check_inline_roll(&self, entries: &[Syntax], span: Span) -> Result<(), Problem> {
        match entries {
            [inner] if let Some(roll) = lone_roll(inner) => Err(self.bracketed_roll(roll, span)),
            _ => Ok(()),
        }
    }

    fn bracketed_roll(&self, roll: &Syntax, span: Span) -> Problem {
        let written = self.written(roll.span);
        let is_count =
            self.written(Span { start: span.end, end: self.text.span.end, ..span }).starts_with(char::is_alphabetic);
        let is_whole =
            self.written(span).len() == self.text.trim().len() || !matches!(roll.form, Form::Binary(..)) && !is_count;
        Problem::new(Code::AmbiguousDice, "square brackets make a list, and dice need none").at(span).write_in(
            self.text,
            span,
            if is_whole { written.to_owned() } else { format!("({written})") },
        )
    }

    /// `6d10>=7`, `6x 4d6`, `[1d6] + 2`.
    pub(super) fn check_dice_operator(
        &self,
        left: &Syntax,
        binary: Binary,
        operator: &Pair<Rule>,
        right: &Syntax,
    ) -> Result<(), Problem> {
        let (is_joined, span) = (left.span.end == self.span(operator).start, left.span.to(right.span));
        match (binary, &left.form, &right.form) {
            (Binary::Compare(comparison), Form::Dice(dice), Form::Number(face))
                if is_joined && !self.written(left.span).ends_with(')') =>
            {
                let is_one = dice.count.as_ref().is_none_or(|count| matches!(count.form, Form::Number(..=1)))
                    || dice.suffixes.iter().any(|suffix| matches!(suffix, SuffixSyntax::Fixed(Suffix::Keep(_, 1))));
                let is_face =
                    matches!(&dice.sides, Sides::Formula(Syntax { form: Form::Number(sides), .. }) if face <= sides);
                let is_counted =
                    self.written(Span { start: self.text.span.start, end: span.start, ..span }).ends_with("count(");
                if is_one || !is_face || is_counted {
                    return Ok(());
                }
                let dice = self.written(left.span);
                let (count, total) = (
                    |test| format!("count({dice}, {test} {face})"),
                    (format!("{dice} {comparison} {face}"), "to compare the total"),
                );
                let (problem, passes) = (
                    ambiguous(self.written(span), span),
                    (count(comparison.to_string()), "to count the dice that pass"),
                );
                Err(match comparison {
                    Comparison::Less | Comparison::Greater => problem.either_in(
                        self.text,
                        span,
                        [passes, (count(format!("{comparison}=")), "to count that face too"), total],
                    ),
                    _ => problem.either_in(self.text, span, [passes, total]),
                })
            }
            (Binary::Arithmetic(Arithmetic::Remainder), ..)
                if is_joined
                    && !self.text[operator.as_span().end()..]
                        .starts_with(|c: char| c.is_alphanumeric() || c == '(') =>
            {
                let problem = Problem::new(Code::TwoReadings, "`%` gives a remainder, and is not a percentage")
                    .at(self.span(operator));
                let is_signed = self.text[operator.as_span().end()..].trim_start().starts_with(['+', '-', '−', '–']);
                let better = match left.form {
                    Form::Binary(Binary::Arithmetic(Arithmetic::Multiply), _) if is_signed => " / 100",
                    _ if is_signed => "",
                    _ => " %",
                };
                Err(problem.write_in(self.text, self.span(operator), better))
            }
            (Binary::Arithmetic(Arithmetic::Multiply), Form::Number(times), _)
                if is_joined && operator.as_str().eq_ignore_ascii_case("x") && right.has_dice() =>
            {
                Err(self.repeats(*times, self.written(right.span), span))
            }
            (Binary::Arithmetic(_), ..) => match [(left, right), (right, left)].into_iter().find_map(|(list, other)| {
                lone_roll(list).filter(|_| matches!(other.form, Form::Number(_) | Form::Dice(_))).zip(Some(list.span))
            }) {
                Some((roll, span)) => Err(self.bracketed_roll(roll, span)),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// `6x4d6`, which looks like six of a thing.
    pub(super) fn check_repeats(&self, count: &Syntax, unit: &Text) -> Result<(), Problem> {
        match (&count.form, unit.strip_prefix(['x', 'X'])) {
            (Form::Number(times), Some(dice))
                if parse(&unit.part(dice)).is_ok_and(|dice| matches!(dice.form, Form::Dice(_))) =>
            {
                Err(self.repeats(*times, dice, count.span.to(unit.span)))
            }
            _ => Ok(()),
        }
    }

    fn repeats(&self, times: i64, dice: &str, span: Span) -> Problem {
        let readings = [
            (format!("({dice} for n in 1 to {times})"), "for a list of rolls"),
            (format!("{times} * {dice}"), "to multiply one"),
        ];
        ambiguous(self.written(span), span)
            .either_in(self.text, span, readings)
            .also(format!("`rulekit roll` repeats a roll with `-n {times}`"))
    }
}
