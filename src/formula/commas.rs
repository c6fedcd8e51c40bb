//! Commas that may separate entries, or the thousands of one number.

use std::ops::Range;

use crate::diagnostic::{Code, Problem, Text};

/// How likely it is that a comma in `1,500` separates two entries here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    /// It does, unless the author puts a space after the other commas.
    Likely,
    /// It does only if the author leaves that space out elsewhere too.
    Doubtful,
    Unlikely,
}

/// The number with thousands that the comma at this byte could be a part of.
pub(super) fn number_around(text: &str, comma: usize) -> Option<Range<usize>> {
    let is_digit = |c: char| c.is_ascii_digit();
    let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let start = text.get(..comma)?.trim_end_matches(is_digit).len();
    let mut end = comma;
    while let Some(rest) = text[end..].strip_prefix(',')
        && let after = rest.trim_start_matches(is_digit)
        && rest.len() - after.len() == 3
        && !after.starts_with(char::is_alphabetic)
    {
        end += 4;
    }
    let leads =
        (1..=3).contains(&(comma - start)) && !text[start..].starts_with('0') && !text[..start].ends_with(joins);
    (leads && end > comma).then_some(start..end)
}

/// Refuses a list or call whose entries, at these bytes of the text, may be the pieces of one number.
pub fn check_commas(text: &Text, entries: impl Iterator<Item = Range<usize>>, commas: Commas) -> Result<(), Problem> {
    let (mut number, mut has_spaced, mut has_tight, mut last) = (None, false, false, None);
    for entry in entries {
        if let Some(comma) = last.replace(entry.end) {
            let is_tight = entry.start == comma + 1;
            let is_inside = number.as_ref().is_some_and(|number: &Range<usize>| number.contains(&comma));
            let around = (is_tight && !is_inside).then(|| number_around(text, comma)).flatten();
            has_spaced |= !is_tight;
            has_tight |= is_tight && !is_inside && around.is_none();
            number = number.or(around);
        }
    }
    let is_doubtful = |number: &Range<usize>| {
        text[number.clone()].contains(",0")
            || match commas {
                Commas::Likely => has_spaced && !has_tight,
                Commas::Doubtful => !has_tight,
                Commas::Unlikely => true,
            }
    };
    let Some(number) = number.filter(is_doubtful) else { return Ok(()) };
    let (written, span) = (&text[number.clone()], text.span_of(number));
    let problem = Problem::new(Code::TwoReadings, format!("the comma in `{written}` separates entries here")).at(span);
    Err(match written.contains(",0") {
        true => problem.write_in(text, span, written.replace(',', "")),
        false => problem.either_in(
            text,
            span,
            [(written.replace(',', ""), "for one number"), (written.replace(',', ", "), "for separate ones")],
        ),
    })
}
