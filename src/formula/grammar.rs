//! What `grammar/formula.pest` takes.

use pest::Parser;

use super::Form;
use super::brackets::check_brackets;
use crate::diagnostic::{Span, Text};
use crate::limits;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/formula.pest"]
pub(super) struct Grammar;

pub(super) fn is_keyword(word: &str) -> bool {
    word.len() <= 5
        && ["and", "or", "not", "in", "to", "for", "where", "let"].iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// A name that can be told without the grammar: it is no keyword, and does not start like a die.
fn is_plain_name(text: &str) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
    let bytes = text.as_bytes();
    bytes.len() <= limits::FORMULA_LENGTH
        && bytes.first().is_some_and(is_letter)
        && !matches!(bytes, [b'd' | b'D', b'f' | b'F' | b'0'..=b'9', ..])
        && bytes.iter().all(|byte| is_letter(byte) || byte.is_ascii_digit())
        && !is_keyword(text)
        && literal(text).is_none()
}

/// Whether a formula would read this as one name.
pub fn is_name(text: &str) -> bool {
    let is_whole = |rule| Grammar::parse(rule, text).is_ok_and(|pairs| pairs.as_str() == text);
    is_plain_name(text)
        || text.len() <= limits::FORMULA_LENGTH
            && is_whole(Rule::name)
            && !is_whole(Rule::die)
            && literal(text).is_none()
}

/// Whether a formula or step is well formed, whatever its names mean.
pub(super) fn is_well_formed(text: &str) -> bool {
    check_brackets(&Text::new(text, Span::default())).is_ok()
        && [Rule::formula, Rule::statement].into_iter().any(|rule| Grammar::parse(rule, text).is_ok())
}

pub(super) fn literal(name: &str) -> Option<Form> {
    match name.len() {
        4 if name.eq_ignore_ascii_case("true") => Some(Form::Bool(true)),
        4 if name.eq_ignore_ascii_case("none") => Some(Form::None),
        5 if name.eq_ignore_ascii_case("false") => Some(Form::Bool(false)),
        _ => None,
    }
}
