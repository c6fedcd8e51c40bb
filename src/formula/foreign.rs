//! Dice and tests as other rollers and rulebooks spell them. Each is refused with our spelling, since
//! most would otherwise be read as something else.

use super::grammar::is_well_formed;
use super::{Form, Syntax};
use crate::diagnostic::{Code, Problem, Span, Text};

pub(super) fn ambiguous(written: &str, span: Span) -> Problem {
    Problem::new(Code::AmbiguousDice, format!("`{written}` means different things in different dice rollers")).at(span)
}

/// `>=8` as `>=` and `8`.
pub(super) fn split_test(test: &str) -> (&str, &str) {
    let (operator, number) = test.split_at(test.find(|c: char| c.is_alphanumeric() || c == ' ').unwrap_or(test.len()));
    (operator, number.trim())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The dice in `[1d6]`.
pub(super) fn lone_roll(list: &Syntax) -> Option<&Syntax> {
    match &list.form {
        Form::List(entries) if let [roll] = &entries[..] => Some(roll).filter(|roll| {
            roll.has_dice() && !roll.any(&mut |part| matches!(part.form, Form::For { .. } | Form::Amounts(_)))
        }),
        _ => None,
    }
}

/// Nothing for letters that no roller is known to use.
pub(super) fn stray_suffix(formula: &Text, dice: &str, stray: &str, span: Span) -> Option<Problem> {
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
