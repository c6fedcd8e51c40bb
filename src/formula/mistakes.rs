//! Why a formula does not parse, in its author's words.

use crate::diagnostic::{Code, Problem, Text};

/// Spellings from other languages and spreadsheets, with ours.
const FOREIGN: [(&str, &str); 8] =
    [("&&", "and"), ("||", "or"), ("<>", "!="), ("=>", ">="), ("=<", "<="), ("&", "and"), ("|", "or"), ("..", "to")];

pub fn not_an_assignment(text: &Text) -> Problem {
    let problem = Problem::new(Code::BadStep, "this step does not set anything").at(text.span);
    for (wrong, right) in [("==", "="), (":=", "="), (":", " ="), ("++", " += 1")] {
        if text.split_once(wrong).is_some_and(|(name, _)| super::is_name(name.trim())) {
            return problem.write(text.span, text.replacen(wrong, right, 1));
        }
    }
    match text.split_once('=') {
        Some((name, value))
            if name.trim().contains([' ', '-']) && name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c)) =>
        {
            Problem::new(Code::BadName, "a name cannot have a space or hyphen in it")
                .at(text.part(name).span)
                .write(text.span, format!("{} ={value}", name.trim().replace([' ', '-'], "_")))
        }
        _ => problem.help("a step in quotes sets a stat, such as \"luck = 3d6\" or \"luck += 1\""),
    }
}

/// Refuses `xp =- 8` and `might = +1`, which would set the stat and not change it.
pub fn check_sign_after_equals(text: &Text, equals: std::ops::Range<usize>) -> Result<(), Problem> {
    let (before, after) = (text[..equals.start].trim_end(), &text[equals.end..]);
    let (sign, value) = match (after.trim_start().strip_prefix('+'), after.strip_prefix("- ")) {
        (Some(value), _) => ('+', value.trim()),
        (_, Some(value)) => ('-', value.trim()),
        (None, None)
            if before.len() < equals.start
                && let Some(value) = after.strip_prefix('-') =>
        {
            ('-', value)
        }
        _ => return Ok(()),
    };
    if equals.len() > 1 || before.to_lowercase().trim_start().starts_with("let ") {
        return Ok(());
    }
    let set = format!("{before} = {}{value}", if sign == '-' { "-" } else { "" });
    let problem =
        Problem::new(Code::TwoReadings, format!("this would set `{before}`, and not change it")).at(text.span);
    Err(problem.either(text.span, [(format!("{before} {sign}= {value}"), "to change it"), (set, "to set it")]))
}

/// Explains a failure to parse at a byte of the text.
pub fn explain(text: &Text, at: usize) -> Problem {
    let at = text.floor_char_boundary(at);
    let at = text.len() - text[at..].trim_start().len();
    let (before, rest) = (text[..at].trim_end(), &text[at..]);
    let problem = |message: String, part: &str| Problem::new(Code::FormulaSyntax, message).at(text.part(part).span);
    let replaced = |from: usize, length: usize, right: &str| {
        let (before, after) = (text[..from].trim_end(), text[from + length..].trim_start());
        format!("{before} {right} {after}").trim().to_owned()
    };
    if text.trim().is_empty() {
        return Problem::new(Code::FormulaSyntax, "this formula is empty")
            .at(text.span)
            .help("write a number, some dice or a name");
    }
    for (wrong, right) in FOREIGN {
        if let Some(from) = [at, at.saturating_sub(1)]
            .into_iter()
            .find(|&from| text.get(from..).is_some_and(|rest| rest.starts_with(wrong)))
        {
            return problem(format!("`{wrong}` is written `{right}`"), &text[from..from + wrong.len()])
                .write(text.span, replaced(from, wrong.len(), right));
        }
    }
    if let Some(problem) = super::foreign::explain(text) {
        return problem;
    }
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let last = before.trim_end_matches(is_word).len();
    let last = if last < before.len() {
        &before[last..]
    } else {
        &before[before.trim_end_matches(|c| "+-*/%<>=!×÷−–≤≥≠".contains(c)).len()..]
    };
    let wants_value = !last.is_empty()
        && (!last.contains(is_word) || ["and", "or", "not", "in", "to", "x", "where"].contains(&&*last.to_lowercase()));
    let next = match rest.find(|c| !is_word(c)) {
        Some(0) => &rest[..rest.ceil_char_boundary(1)],
        end => &rest[..end.unwrap_or(rest.len())],
    };
    match next {
        "=" if before.is_empty() => {
            problem("a formula does not start with `=`".into(), next).write(text.span, rest[1..].trim())
        }
        "=" if !wants_value => {
            problem("a test for equality is written `==`".into(), next).write(text.span, replaced(at, 1, "=="))
        }
        "!" if before.is_empty() || wants_value => {
            problem("`!` is written `not`".into(), next).write(text.span, replaced(at, 1, "not"))
        }
        "{" | "}" => {
            let problem = problem("curly brackets belong in text, not in a formula".into(), next);
            // Around a sum they group it, and a suffix after them reaches all its dice.
            let groups = text
                .split('{')
                .skip(1)
                .any(|inside| inside.split('}').next().is_some_and(|inside| inside.contains(['+', '-', '*', '/'])));
            let has_suffix = groups && text.split('}').skip(1).any(|after| after.starts_with(char::is_alphabetic));
            match if groups { text.replace('{', "(").replace('}', ")") } else { text.replace(['{', '}'], "") } {
                bare if super::grammar::is_well_formed(&bare) && !text.contains(',') && !has_suffix => {
                    problem.write(text.span, bare)
                }
                _ => problem.help("text goes in single quotes, and a list in square brackets").also(
                    "different dice are compared like `max(1d6, 1d8)`, and counted like `count(1d6 > 4, 1d8 > 4)`",
                ),
            }
        }
        "^" => problem("there is no operator for powers".into(), next)
            .help("multiply the number by itself, or use a table"),
        "?" => problem("a choice between two values is written with `if`".into(), next)
            .help("it goes like `if(test, value, other_value)`"),
        ";" => problem("arguments are separated by commas".into(), next).write(text.span, text.replace(';', ",")),
        _ if wants_value => problem(format!("a value must follow `{last}`"), last)
            .help(format!("add a number, some dice or a name after it, or remove the `{last}`")),
        "" => problem("this formula stops too soon".into(), text),
        "," if let Some(number) = super::commas::number_around(text, at) => problem(
            "a number inside a formula is written without commas".into(),
            &text[number.clone()],
        )
        .write_in(text, text.span_of(number.clone()), text[number].replace(',', "")),
        "," => problem("this comma is out of place".into(), next)
            .help("write numbers like `1500` and `0.5`, and a list like `[a, b]`"),
        _ if next.starts_with(char::is_alphabetic)
            && last.starts_with(char::is_alphabetic)
            && !before.ends_with(')') =>
        {
            problem("a name cannot have a space in it".into(), next)
                .help(format!("join its words with `_`, as in `{last}_{next}`; text goes in single quotes"))
        }
        _ if !before.is_empty() && (next.contains(is_word) || next == "(") => problem(
            format!("an operator is missing before `{next}`"),
            next,
        )
        .help(format!("join the parts with one, such as `{}`", replaced(at, 0, if next == "(" { "*" } else { "+" }))),
        _ => problem(format!("`{next}` cannot stand here in a formula"), next)
            .help("if this is meant as text, put it in single quotes"),
    }
}
