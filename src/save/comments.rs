//! Keeps the comments whose lines have gone.

use rustc_hash::FxHashMap;
use toml_parser::lexer::TokenKind;

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.filter_map(|token| text.get(token.span().start()..token.span().end())).map(str::trim_end)
}

/// The comments of `old` that `new` lacks, as lines to add.
pub fn lost(old: &str, new: &str) -> String {
    let mut kept: FxHashMap<&str, usize> = FxHashMap::default();
    comments(new).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let is_lost =
        |comment: &&str| kept.get_mut(*comment).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    let lines: String = comments(old).filter(is_lost).map(|comment| format!("{comment}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}
