//! Brackets and quotes that do not pair up, or are nested too deeply.

use crate::diagnostic::{Code, Problem, Text, words};
use crate::limits;

fn closer(opener: char) -> Option<char> {
    [('(', ')'), ('[', ']'), ('\'', '\''), ('"', '"'), ('‘', '’'), ('’', '’'), ('“', '”')]
        .into_iter()
        .find(|pair| pair.0 == opener)
        .map(|pair| pair.1)
}

/// Brackets are checked before parsing, which bounds the parser's recursion.
pub fn check_brackets(text: &Text) -> Result<(), Problem> {
    let span = |at: usize, c: char| text.span_of(at..at + c.len_utf8());
    let mut open: Vec<(usize, char, char)> = Vec::new();
    for (at, c) in text.char_indices() {
        let in_quotes = open.last().is_some_and(|&(_, opener, _)| !matches!(opener, '(' | '['));
        if open.last().is_some_and(|&(_, _, closer)| closer == c) {
            open.pop();
        } else if in_quotes {
            continue;
        } else if let Some(closer) = closer(c) {
            open.push((at, c, closer));
            if open.len() > limits::FORMULA_DEPTH {
                return Err(Problem::over_limit(
                    "these brackets are nested too deeply",
                    limits::FORMULA_DEPTH,
                    "level",
                )
                .at(span(at, c)));
            }
        } else if matches!(c, ')' | ']') {
            let problem =
                Problem::new(Code::UnclosedBracket, format!("this `{c}` has no opening bracket")).at(span(at, c));
            return Err(match open.last() {
                Some(&(from, opener, closer)) => {
                    problem.label(span(from, opener), format!("this needs a `{closer}`")).fix(span(at, c), closer)
                }
                None => problem.help("remove it, or add the bracket that it closes"),
            });
        }
    }
    let Some(&(at, opener, _)) = open.last() else { return Ok(()) };
    let inside_word =
        |&(at, _): &(usize, &str)| text[..at].ends_with(char::is_alphabetic) && at + 1 < text.trim_end().len();
    if let Some((apostrophe, _)) =
        text.match_indices('\'').find(inside_word).filter(|&(first, _)| opener == '\'' && first < at)
    {
        let span = span(apostrophe, '\'');
        return Err(Problem::new(Code::UnclosedBracket, "this apostrophe ends the text")
            .at(span)
            .write_in(text, span, "’"));
    }
    let closers: String = open.iter().rev().map(|&(_, _, closer)| closer).collect();
    let what = if matches!(opener, '(' | '[') { "bracket" } else { "quote" };
    Err(Problem::new(Code::UnclosedBracket, format!("this {what} is never closed"))
        .label(span(at, opener), "opened here")
        .help(format!("close it where it belongs, such as `{}{closers}`", words::clip(text.trim(), 200)))
        .fix(text.span_of(text.len()..text.len()), closers))
}
