//! Whether an entry is text or a formula. That is told from the entry alone, and the names that the ruleset has.

use crate::compile::draft::Draft;
use crate::compile::known::Symbol;
use crate::compile::vocabulary::FUNCTIONS;
use crate::diagnostic::{Code, Key, Problem, Text, is_slip, words};
use crate::formula::{self, Binary, Form, Syntax};
use crate::value::Arithmetic;

pub enum Reading {
    Text,
    /// Numbers as books print them, such as `2+1` or `80/320`. They are text, unless nothing around them is.
    Figures,
    Formula(Syntax),
    /// It could be either, or is a formula with a mistake in it.
    Doubtful(Problem),
}

/// What the names in an entry are to the ruleset.
#[derive(Default)]
pub struct Survey<'s> {
    unknown: Vec<&'s Text>,
    has_name: bool,
    has_other_case: bool,
    /// Two words stand side by side, as in `old boot` or `30 ft`.
    is_prose: bool,
    /// It has something that prose does not, such as `*` or a call.
    is_formal: bool,
}

const KEYWORDS: [&str; 11] = ["and", "or", "not", "in", "to", "x", "for", "where", "true", "false", "none"];

fn starts_with_dice(word: &str) -> bool {
    let sides = word.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['d', 'D']);
    sides.is_some_and(|sides| sides.starts_with(|c: char| c.is_ascii_digit()) || sides == "F")
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether this is like `18-25`, which nobody writes to mean -7.
pub fn is_range(text: &str) -> bool {
    let is_pair = |ends| <[&str; 2]>::from(ends).iter().all(|end| end.trim().parse::<u64>().is_ok());
    !text.ends_with(char::is_alphabetic) && text.split_once(['-', '–']).is_some_and(is_pair)
}

/// The operators that are not inside a call, each with its sides.
fn outer_operators<'s>(syntax: &'s Syntax, found: &mut Vec<(Binary, &'s [Syntax; 2])>) {
    if let Form::Binary(operator, sides) = &syntax.form {
        found.push((*operator, sides));
        sides.iter().for_each(|side| outer_operators(side, found));
    }
}

/// Whether what is written is a formula, or a list of them, with a part that passes a test.
pub fn has_part(written: &crate::ruleset::Formula, mut test: impl FnMut(&Syntax) -> bool) -> bool {
    let mut formulas = written.list().iter().filter_map(|entry| crate::formula::parse(entry.text()?).ok());
    formulas.any(|formula| formula.any(&mut test))
}

pub fn mentions(written: &crate::ruleset::Formula, name: &str) -> bool {
    let may_be_there = written.text().is_some_and(|text| {
        !text.is_ascii()
            || words_of(text).any(|word| word.len() >= name.len() && Key::same(&word[word.len() - name.len()..], name))
    });
    may_be_there && has_part(written, |part| part.name().is_some_and(|other| Key::same(other, name)))
}

pub fn reading(draft: &Draft, text: &Text) -> Reading {
    if let Some(number) = text.parse::<u32>().ok().filter(|_| !text.starts_with('+')) {
        return Reading::Formula(Syntax { form: Form::Number(number.into()), span: text.span });
    }
    let is_bound = |word: &str| {
        text.split(" for ").skip(1).any(|rest| rest.strip_prefix(word).is_some_and(|rest| rest.starts_with(" in ")))
    };
    let has_unknown_word = || words_of(text).any(|word| !is_formula_word(draft, word, text) && !is_bound(word));
    if is_range(text) {
        return Reading::Figures;
    }
    // Most text is told at a glance, which saves parsing it.
    let is_sign = |c| {
        matches!(
            c,
            '+' | '-'
                | '−'
                | '–'
                | '*'
                | '×'
                | '/'
                | '÷'
                | '<'
                | '>'
                | '='
                | '≤'
                | '≥'
                | '≠'
                | '#'
                | '('
                | '['
                | '\''
                | '.'
        )
    };
    if (!text.contains(is_sign) && !text.contains(" x ") || starts_as_prose(draft, text)) && has_unknown_word() {
        return Reading::Text;
    }
    match formula::parse(text) {
        Ok(syntax) => reading_of(draft, text, syntax),
        Err(problem) => {
            let is_call = text.split_once('(').is_some_and(|(name, _)| is_callable(draft, name, text));
            let has_anchor = || words_of(text).any(|word| starts_with_dice(word) || draft.knows_exactly(word, text));
            if is_call || !text.contains('{') && !has_unknown_word() && has_anchor() {
                Reading::Doubtful(problem)
            } else {
                Reading::Text
            }
        }
    }
}

/// Whether it has a comma between words, or an unknown word straight after another, before any bracket or quote.
fn starts_as_prose(draft: &Draft, text: &Text) -> bool {
    let (start, mut last) = (text.split(['(', '[', '\'', '"', '‘', '’', '“']).next().unwrap_or_default(), None);
    let is_call = text[start.len()..].starts_with('(') && is_callable(draft, start, text);
    let is_prose = |word: &str| {
        let is_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !KEYWORDS.iter().any(|known| Key::same(known, word));
        let follows = last.replace(is_word && !word.is_empty()) == Some(true);
        follows && is_word && word.starts_with(char::is_alphabetic) && !is_formula_word(draft, word, text)
    };
    !is_call && (start.contains(", ") || start.split(' ').any(is_prose))
}

fn is_callable(draft: &Draft, name: &str, text: &Text) -> bool {
    FUNCTIONS.iter().any(|function| function.name == name)
        || draft.knows_exactly(name, text)
            && Key::find(&draft.known.symbols, name).is_some_and(|(symbol, _)| !matches!(symbol, Symbol::Value(_)))
}

fn is_formula_word(draft: &Draft, word: &str, text: &Text) -> bool {
    word.chars().all(|c| c.is_ascii_digit())
        || starts_with_dice(word)
        || KEYWORDS.contains(&word)
        || draft.knows(word, text)
        || is_unit(draft, word, text)
        || Key::find(&draft.known.field_ids, word).is_some()
        || Key::find(&draft.known.tags, word).is_some()
        || FUNCTIONS.iter().any(|function| function.name == word)
}

fn is_unit(draft: &Draft, word: &str, text: &Text) -> bool {
    let spelt_so = |thing: crate::game::ThingId| word.starts_with(&*draft.game.things[thing].id);
    draft.game.currency.coin(word).is_some() || draft.thing_in_plural(word, text.span).is_some_and(spelt_so)
}

fn reading_of(draft: &Draft, text: &Text, syntax: Syntax) -> Reading {
    let written = text.trim();
    let is_formula = match &syntax.form {
        Form::Text(_) => written.starts_with('\''),
        Form::Bool(_) | Form::None => KEYWORDS.contains(&written),
        Form::Name(name) => draft.knows_exactly(name, text),
        _ => return reading_of_parts(draft, text, syntax),
    };
    if is_formula { Reading::Formula(syntax) } else { Reading::Text }
}

fn reading_of_parts(draft: &Draft, text: &Text, syntax: Syntax) -> Reading {
    let (survey, mut operators) = (survey(draft, &syntax, text), Vec::new());
    let is_bracketed = matches!(&syntax.form, Form::Binary(_, sides) if syntax.span.start < sides[0].span.start && sides[1].span.end < syntax.span.end);
    if !is_bracketed {
        outer_operators(&syntax, &mut operators);
    }
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let two_ways = |message: &str| {
        let problem = Problem::new(Code::TwoReadings, format!("`{}` {message}", words::clip(text.trim(), 60)));
        Reading::Doubtful(problem.at(text.span).either(text.span, [(format!("({})", text.trim()), "to work it out")]))
    };
    if survey.is_prose {
        return Reading::Text;
    }
    if !survey.unknown.is_empty() {
        let is_near = |name: &&Text| draft.value_names().any(|known| is_slip(name, known));
        let is_mistake = survey.is_formal || has_digit && !operators.is_empty() && survey.unknown.iter().any(is_near);
        return if is_mistake { Reading::Formula(syntax) } else { Reading::Text };
    }
    if let [(_, sides)] = operators[..]
        && is_modifier(draft, sides)
    {
        let is_value =
            sides[0].name().is_some_and(|name| draft.game.value(name).is_some() && draft.knows_exactly(name, text));
        return if is_value { two_ways("could be a sum, or a line to show") } else { Reading::Text };
    }
    if survey.has_other_case && !survey.is_formal && !is_bracketed {
        return if has_digit && !operators.is_empty() { two_ways("could be a formula or text") } else { Reading::Text };
    }
    let is_joined = |sides: &[Syntax; 2]| !between(draft, sides).contains(char::is_whitespace);
    let is_or = |&(operator, sides): &(Binary, &[Syntax; 2])| {
        operator == Binary::Arithmetic(Arithmetic::Divide)
            && (sides[1].has_dice() || sides[1].name().is_some() && is_joined(sides))
    };
    if operators.iter().any(is_or) {
        return two_ways("could be a division, or a line to show");
    }
    let adds_amounts = |&(operator, sides): &(Binary, &[Syntax; 2])| {
        operator == Binary::Arithmetic(Arithmetic::Add)
            && sides.iter().all(|side| matches!(side.form, Form::Amounts(_) | Form::Binary(..)))
    };
    if survey.has_name || syntax.has_dice() || operators.iter().all(adds_amounts) {
        return Reading::Formula(syntax);
    }
    let is_printed = |&(operator, sides): &(Binary, &[Syntax; 2])| {
        matches!(operator, Binary::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Divide))
            && is_joined(sides)
    };
    if operators.iter().all(is_printed)
        || matches!(operators[..], [(Binary::In, [_, Syntax { form: Form::Number(_), .. }])])
    {
        Reading::Figures
    } else {
        two_ways("could be worked out, or shown as it is")
    }
}

/// An operator as it is written, with its spaces.
pub fn between<'d>(draft: &'d Draft, [left, right]: &[Syntax; 2]) -> &'d str {
    draft.game.sources.text(crate::diagnostic::Span { start: left.span.end, end: right.span.start, ..left.span })
}

/// `Sword +1`, as books print it.
fn is_modifier(draft: &Draft, sides: &[Syntax; 2]) -> bool {
    sides[0].name().is_some()
        && (sides[1].is_figure() || matches!(sides[1].form, Form::Dice(_)))
        && matches!(between(draft, sides), " +" | " -" | " −" | " –")
}

fn survey<'s>(draft: &Draft, syntax: &'s Syntax, text: &Text) -> Survey<'s> {
    let (mut survey, mut bound, mut called) = (Survey::default(), Vec::new(), None);
    let is_known = |part: &Syntax| part.name().is_some_and(|name| draft.knows_exactly(name, text));
    syntax.any(&mut |part| {
        match &part.form {
            Form::Name(name) => {
                survey.has_name = true;
                let is_function = |same: fn(&str, &str) -> bool| {
                    called == Some(part.span) && FUNCTIONS.iter().any(|function| same(function.name, name))
                };
                if draft.knows_exactly(name, text) || is_function(str::eq) || bound.contains(&name.key()) {
                } else if draft.knows(name, text) || is_function(Key::same) {
                    survey.has_other_case = true;
                } else {
                    survey.unknown.push(name);
                }
            }
            Form::Amounts(amounts) => survey.is_prose |= !amounts.iter().all(|(_, unit)| is_unit(draft, unit, text)),
            Form::For { name, .. } => {
                bound.push(name.key());
                survey.is_formal = true;
            }
            Form::Tag(_) => (survey.has_name, survey.is_formal) = (true, true),
            Form::Field(owner, _) => survey.is_formal |= is_known(owner),
            Form::Call(callee, arguments) => {
                called = Some(callee.span);
                let is_joined =
                    draft.game.sources.text(part.span).split_once('(').is_some_and(|(name, _)| !name.ends_with(' '));
                let is_callable = callee
                    .name()
                    .is_some_and(|name| is_callable(draft, name, text) || is_callable(draft, &name.key(), text));
                survey.is_formal |= is_joined && (is_callable || arguments.iter().any(is_known));
            }
            Form::Binary(Binary::Compare(_), _) => survey.is_formal = true,
            Form::Binary(Binary::Arithmetic(operator), sides) => {
                survey.is_formal |= match operator {
                    Arithmetic::Add => !is_modifier(draft, sides),
                    Arithmetic::Multiply => between(draft, sides).contains('*') || part.has_dice(),
                    _ => false,
                }
            }
            _ => {}
        }
        false
    });
    survey
}
