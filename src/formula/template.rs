//! Text with `{formula}` holes.

use super::{Piece, Syntax};
use crate::diagnostic::{Code, Problem, Text};
use crate::limits;

/// `parse` reads what is in each hole.
pub(super) fn pieces(text: &Text, parse: fn(&Text) -> Result<Syntax, Problem>) -> Result<Vec<Piece>, Problem> {
    if text.len() > limits::TEXT_LENGTH {
        return Err(Problem::over_limit("this text is too long", limits::TEXT_LENGTH, "byte").at(text.span));
    }
    let (mut pieces, mut literal, mut rest) = (Vec::new(), String::new(), &**text);
    while let Some(at) = rest.find(['{', '}']) {
        literal.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        if after.starts_with(brace) || brace == "}" {
            literal.push_str(brace);
            rest = after.strip_prefix(brace).unwrap_or(after);
            continue;
        }
        let end = hole_end(after).ok_or_else(|| {
            Problem::new(Code::UnclosedBracket, "this `{` is never closed")
                .label(text.part(brace).span, "opened here")
                .help("end the formula with `}`, or write `{{` to show the bracket itself")
        })?;
        let hole = text.part(&after[..end]);
        pieces.extend((!literal.is_empty()).then(|| Piece::Literal(std::mem::take(&mut literal))));
        pieces.push(Piece::Hole { formula: parse(&hole)?, signed: hole.starts_with('+') });
        rest = &after[end + 1..];
    }
    literal.push_str(rest);
    pieces.extend((!literal.is_empty()).then_some(Piece::Literal(literal)));
    Ok(pieces)
}

/// A hole may hold quoted text that has holes of its own.
fn hole_end(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.find(|c| {
        match c {
            '{' => depth += 1,
            '}' if depth == 0 => return true,
            '}' => depth -= 1,
            _ => {}
        }
        false
    })
}
