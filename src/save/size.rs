//! The bounds on a save, which keep the memory that it takes to open within reach.

use toml_parser::lexer::TokenKind;

use crate::diagnostic::Problem;
use crate::limits;

pub fn check_bytes(text: &str) -> Result<(), Problem> {
    match text.len() > limits::SAVE_BYTES {
        true => Err(Problem::over_limit("the save is too large", limits::SAVE_BYTES, "byte")),
        false => Ok(()),
    }
}

/// Of a save without the entries of its history.
pub fn check_parts(text: &str) -> Result<(), Problem> {
    // Each part is at least a byte, so most saves need no counting.
    let tokens = toml_parser::Source::new(if text.len() > limits::SAVE_PARTS { text } else { "" }).lex();
    let parts =
        tokens.filter(|token| !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Equals | TokenKind::Comma));
    match parts.take(limits::SAVE_PARTS + 1).count() > limits::SAVE_PARTS {
        true => Err(Problem::over_limit("the save has too many keys, values and lines", limits::SAVE_PARTS, "part")),
        false => Ok(()),
    }
}
