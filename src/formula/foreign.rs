//! Dice and tests as other rollers and rulebooks spell them. Each is refused with our spelling, since
//! most would otherwise be read as something else.

use pest::iterators::Pair;

use super::parse::{Reader, Rule, is_well_formed};
use super::{Binary, Form, Sides, SuffixSyntax, Syntax, parse};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::dice::{Die, Suffix};
use crate::value::{Arithmetic, Comparison};

fn ambiguous(written: &str, span: Span) -> Problem {
    Problem::new(Code::AmbiguousDice, format!("`{written}` means different things in different dice rollers")).at(span)
}

/// `>=8` as `>=` and `8`.
fn split_test(test: &str) -> (&str, &str) {
    let (operator, number) = test.split_at(test.find(|c: char| c.is_alphanumeric() || c == ' ').unwrap_or(test.len()));
    (operator, number.trim())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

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

/// The dice in `[1d6]`.
fn lone_roll(list: &Syntax) -> Option<&Syntax> {
    match &list.form {
        Form::List(entries) if let [roll] = &entries[..] => Some(roll).filter(|roll| {
            roll.has_dice() && !roll.any(&mut |part| matches!(part.form, Form::For { .. } | Form::Amounts(_)))
        }),
        _ => None,
    }
}

/// Nothing for letters that no roller is known to use.
fn stray_suffix(formula: &Text, dice: &str, stray: &str, span: Span) -> Option<Problem> {
    let written = stray.to_lowercase();
    let (letters, rest) = written.split_at(written.find(|c: char| !c.is_alphabetic()).unwrap_or(written.len()));
    let (operator, after) = split_test(rest);
    let (number, more) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
    let test = format!("{} {number}", if matches!(operator, "" | "=") { "==" } else { operator });
    let problem = ambiguous(&format!("{dice}{stray}"), span);
    let works = |spelling: &String| is_well_formed(spelling);
    let only = |spelling: String| works(&spelling).then(|| problem.clone().write_in(formula, span, spelling));
    let either = |first: String, why, second: String, other| {
        (works(&first) && works(&second))
            .then(|| problem.clone().either_in(formula, span, [(first, why), (second, other)]))
    };
    let twice =
        |keep| dice.trim_start_matches('1').strip_prefix(['d', 'D']).and_then(|sides| only(format!("2d{sides}{keep}")));
    let (once, always) = ("to reroll once", "to reroll until they are gone");
    match (letters, operator) {
        ("k" | "b", "") => {
            either(format!("{dice}kh{rest}"), "to keep the highest", format!("{dice}kl{rest}"), "to keep the lowest")
        }
        ("d", "") => {
            either(format!("{dice}dl{rest}"), "to drop the lowest", format!("{dice}dh{rest}"), "to drop the highest")
        }
        ("h", "") => either(format!("{dice}kh{rest}"), "to keep the highest", format!("{dice}dh{rest}"), "to drop it"),
        ("l", "") => either(format!("{dice}kl{rest}"), "to keep the lowest", format!("{dice}dl{rest}"), "to drop it"),
        ("r", "") => either(format!("{dice}ro{rest}"), once, format!("{dice}rr{rest}"), always),
        ("r", "<" | ">") if more.is_empty() => {
            let inclusive = format!("{operator}= {number}");
            let readings = [
                ("reroll_once", &test, once),
                ("reroll", &test, always),
                ("reroll", &inclusive, "to reroll that face too"),
            ];
            Some(problem.clone().either_in(
                formula,
                span,
                readings.map(|(function, test, why)| (format!("{function}({dice}, {test})"), why)),
            ))
        }
        ("cs" | "cf", _) if is_digits(after) && dice.trim_start_matches('1').starts_with(['d', 'D']) => either(
            dice.to_owned(),
            "for the roll itself",
            format!("count({dice}, {test})"),
            "to count whether it passes",
        ),
        ("pl", "") => only(format!("{dice}dl{rest}")),
        ("ph", "") => only(format!("{dice}dh{rest}")),
        ("r", _) => {
            either(format!("reroll_once({dice}, {test}){more}"), once, format!("reroll({dice}, {test}){more}"), always)
        }
        ("x" | "e", "") if number.is_empty() => only(format!("{dice}!{rest}")),
        ("x", "") => {
            either(format!("{dice} * {rest}"), "to multiply", format!("explode({dice}, {test})"), "to explode")
        }
        ("x" | "e", _) => only(format!("explode({dice}, {test}){more}")),
        ("cs" | "s" | "t", "") if is_digits(rest) => either(
            format!("count({dice}, >= {rest})"),
            "to count that face and higher",
            format!("count({dice}, {test})"),
            "to count it alone",
        ),
        ("cs" | "s" | "t", _) if is_digits(after) => only(format!("count({dice}, {test})")),
        ("s" | "sa" | "sd", "") if rest.is_empty() => only(dice.to_owned()),
        ("mi", "") => only(format!("{dice}min{rest}")),
        ("ma", "") => only(format!("{dice}max{rest}")),
        ("adv" | "a" | "advantage", "") if rest.is_empty() => twice("kh"),
        ("dis" | "disadv" | "disadvantage", "") if rest.is_empty() => twice("kl"),
        _ => None,
    }
}

/// Explains an unknown name that is one die with a foreign suffix, as in `d20adv`.
pub fn dice_as_name(name: &Text) -> Option<Problem> {
    let sides = name.strip_prefix(['d', 'D'])?;
    let stray = sides.trim_start_matches(|c: char| c.is_ascii_digit());
    (stray.len() < sides.len()).then(|| stray_suffix(name, &name[..name.len() - stray.len()], stray, name.span))?
}

/// Explains a formula that does not parse, if it would in our spelling.
pub(super) fn explain(text: &Text) -> Option<Problem> {
    type Rewrite = fn(&str) -> Option<String>;
    let habits: [(Rewrite, &str); 6] = [
        (pool_of_dice, "a pool of different dice is written with `max`, `min` or `sum`"),
        (without_labels, "a roll takes no label"),
        (without_command, "a formula is only the dice, with no command before them"),
        (without_roll_on, "a table is rolled by its name alone"),
        (rulebook_test, "a test compares with `>=` or `<=`"),
        (advantage, "two dice, of which one is kept, are written with `kh` or `kl`"),
    ];
    habits.into_iter().find_map(|(rewrite, message)| {
        let ours = rewrite(text).filter(|ours| **ours != **text && is_well_formed(ours))?;
        Some(Problem::new(Code::FormulaSyntax, message).at(text.span).write(text.span, ours.trim()))
    })
}

/// `{1d6,1d8}kh1`.
fn pool_of_dice(text: &str) -> Option<String> {
    let (before, rest) = text.split_once('{')?;
    let (dice, rest) = rest.split_once('}').filter(|(dice, _)| dice.contains(','))?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let dice: Vec<&str> = dice.split(',').map(str::trim).collect();
    let function = match &*rest[..rest.len() - after.len()].to_lowercase() {
        "kh" | "kh1" | "k1" => "max",
        "kl" | "kl1" => "min",
        "dl" | "dl1" | "d1" if dice.len() == 2 => "max",
        "dh" | "dh1" if dice.len() == 2 => "min",
        "" if !after.starts_with(['<', '>', '=']) => "sum",
        _ => return None,
    };
    Some(format!("{before}{function}({}){}", dice.join(", "), pool_of_dice(after).unwrap_or_else(|| after.to_owned())))
}

/// `1d8[fire] + 2 # damage`.
fn without_labels(text: &str) -> Option<String> {
    let (mut kept, mut rest) = (String::new(), text.split(" # ").next()?);
    while let Some((before, after)) = rest.split_once('[') {
        let is_label = before.trim_end().ends_with(|c: char| c.is_ascii_digit() || c == ')' || c == '!');
        rest = after.split_once(']').filter(|(label, _)| is_label && label.contains(char::is_alphabetic))?.1;
        kept += before.trim_end();
    }
    Some(kept + rest)
}

/// `/r 1d20`, `!roll 1d20`.
fn without_command(text: &str) -> Option<String> {
    let (command, dice) = text.trim_start().strip_prefix(['/', '!'])?.split_once(' ')?;
    matches!(command, "r" | "roll").then(|| dice.to_owned())
}

fn without_roll_on(text: &str) -> Option<String> {
    Some(text.replace("roll on the ", "").replace("roll on ", ""))
}

/// `STR 12+, DEX 9 or more`.
fn rulebook_test(text: &str) -> Option<String> {
    let test = |clause: &str| {
        let (name, number) = clause.trim().split_once(' ').filter(|(name, _)| super::is_name(name))?;
        let range = [
            ("+", ">="),
            ("or more", ">="),
            ("or higher", ">="),
            ("or better", ">="),
            ("or less", "<="),
            ("or lower", "<="),
            ("", ">="),
        ];
        range.into_iter().find_map(|(ending, operator)| {
            let number = number.strip_suffix(ending)?.trim();
            is_digits(number).then(|| format!("{name} {operator} {number}"))
        })
    };
    let joined =
        text.replace("+ or ", "+\0or\0").replace(", and ", ", ").replace(" and ", ", ").replace(',', "\0and\0");
    let clauses: Vec<String> =
        joined.split('\0').map(|clause| test(clause).unwrap_or_else(|| clause.trim().to_owned())).collect();
    joined.split('\0').any(|clause| test(clause).is_some()).then(|| clauses.join(" "))
}

/// `1d20 + 5 with advantage`.
fn advantage(text: &str) -> Option<String> {
    let (roll, word) = text.trim_end().rsplit_once(" with ")?;
    let keep = [("advantage", "kh"), ("disadvantage", "kl")]
        .into_iter()
        .find(|(known, _)| word.eq_ignore_ascii_case(known))?
        .1;
    let rest = roll.trim_start().trim_start_matches('1').strip_prefix("d20")?;
    Some(format!("2d20{keep}{rest}"))
}
