//! Takes the entries of the history out of a save before the rest is parsed. They are nearly all of a
//! large save, and the TOML reader would keep each of them three times.

use std::ops::Range;

use toml_parser::lexer::TokenKind::*;

use crate::record::History;

#[derive(Default)]
pub struct Lifted {
    /// The save without them.
    pub rest: String,
    pub history: History,
    /// Where they were.
    cuts: Vec<Range<usize>>,
}

impl Lifted {
    /// Takes each list's entries for as long as they are as rulekit writes them. The TOML reader gets any others.
    pub fn from(text: &str) -> Self {
        let (mut lifted, mut line, mut depth, mut is_history) = (Self::default(), Vec::new(), 0usize, false);
        let tokens = toml_parser::Source::new(text).lex().filter(|token| token.kind() != Whitespace);
        let mut tokens = tokens.map(|token| (token.kind(), token.span().start()..token.span().end()));
        while let Some((kind, range)) = tokens.next() {
            match kind {
                Newline if depth == 0 => line.clear(),
                _ if line.len() < 4 => line.push(&text[range.clone()]),
                _ => {}
            }
            depth = match kind {
                LeftSquareBracket | LeftCurlyBracket => depth + 1,
                RightSquareBracket | RightCurlyBracket => depth.saturating_sub(1),
                _ => depth,
            };
            let list = match line[..] {
                ["[", ..] => {
                    is_history = line.starts_with(&["[", "history", "]"]);
                    continue;
                }
                ["done", "=", "["] if is_history => &mut lifted.history.done,
                ["undone", "=", "["] if is_history => &mut lifted.history.undone,
                _ => continue,
            };
            list.clear();
            let length = take_entries(&text[range.end..], list);
            lifted.cuts.push(range.end..range.end + length);
            // Each entry is a line break, a string and a comma.
            tokens.by_ref().take(3 * list.len()).for_each(drop);
        }
        let mut start = 0;
        for cut in lifted.cuts.iter().chain([&(text.len()..text.len())]) {
            lifted.rest += text.get(start..cut.start).unwrap_or_default();
            start = cut.end;
        }
        lifted
    }

    /// Where a place in the rest is in the whole save.
    pub fn place(&self, in_rest: usize) -> usize {
        self.cuts.iter().fold(in_rest, |at, cut| if at > cut.start { at + cut.len() } else { at })
    }
}

/// Gives how many bytes they took.
fn take_entries(text: &str, entries: &mut Vec<String>) -> usize {
    fn entry(text: &str) -> Option<(&str, &str)> {
        let (entry, rest) = text.strip_prefix('\r').unwrap_or(text).strip_prefix("\n  '")?.split_once('\'')?;
        (!entry.is_empty() && !entry.contains('\n')).then_some((entry, rest.strip_prefix(',')?))
    }
    let mut rest = text;
    while let Some((found, after)) = entry(rest) {
        entries.push(found.to_owned());
        rest = after;
    }
    text.len() - rest.len()
}
