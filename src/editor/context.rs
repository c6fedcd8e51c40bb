//! Where in a ruleset the cursor is, from the tokens before it. They need not make valid TOML.

use toml_parser::lexer::TokenKind;

use crate::ruleset::declarations::Ruleset;
use crate::ruleset::{Declared, Shape, StepKeys};

#[derive(Debug, PartialEq, Eq)]
pub enum Typing {
    Key,
    Value,
    /// Inside a string, which starts at this byte.
    Text(usize),
    Comment,
}

#[derive(Debug)]
pub struct Context {
    /// The keys that lead here, without one that is being typed.
    pub path: Vec<String>,
    pub typing: Typing,
}

pub fn context(text: &str, offset: usize) -> Context {
    let (mut heading, mut keys): (Vec<String>, Vec<String>) = Default::default();
    // For each open bracket, the keys before it and whether it is a list.
    let mut open: Vec<(Vec<String>, bool)> = Vec::new();
    let (mut in_heading, mut in_value, mut typing) = (false, false, None);
    for token in toml_parser::Source::new(&text[..offset]).lex() {
        let (start, end) = (token.span().start(), token.span().end());
        let (written, is_last) = (&text[start..end], end == offset);
        match token.kind() {
            TokenKind::Comment if is_last => typing = Some(Typing::Comment),
            TokenKind::BasicString
            | TokenKind::LiteralString
            | TokenKind::MlBasicString
            | TokenKind::MlLiteralString
                if in_value && is_last =>
            {
                let quote = &written
                    [..if matches!(token.kind(), TokenKind::BasicString | TokenKind::LiteralString) { 1 } else { 3 }];
                typing = (!written[quote.len()..].ends_with(quote)).then_some(Typing::Text(start + quote.len()));
            }
            TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString if !in_value && !is_last => {
                keys.push(written.trim_matches(['"', '\'']).to_owned())
            }
            TokenKind::Equals => in_value = true,
            TokenKind::LeftSquareBracket if !in_value && open.is_empty() => (in_heading, heading) = (true, Vec::new()),
            TokenKind::RightSquareBracket if in_heading => (in_heading, heading) = (false, std::mem::take(&mut keys)),
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                in_value = token.kind() == TokenKind::LeftSquareBracket;
                open.push((std::mem::take(&mut keys), in_value));
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                if let Some((outer, _)) = open.pop() {
                    (keys, in_value) = (outer, true);
                }
            }
            TokenKind::Comma if open.last().is_some_and(|(_, is_list)| !is_list) => {
                (keys, in_value) = (Vec::new(), false)
            }
            TokenKind::Newline if open.is_empty() => (keys, in_value, in_heading) = (Vec::new(), false, false),
            _ => {}
        }
    }
    let path = heading.into_iter().chain(open.into_iter().flat_map(|(keys, _)| keys)).chain(keys).collect();
    Context { path, typing: typing.unwrap_or(if in_value { Typing::Value } else { Typing::Key }) }
}

/// The shape of one entry of a list, or of the keys of a step.
pub fn single(shape: Shape) -> Shape {
    match shape {
        Shape::Many(entry) => single(entry()),
        Shape::Step => Shape::Record(StepKeys::RECORD),
        shape => shape,
    }
}

impl Context {
    /// What may be written here.
    pub fn shape(&self) -> Option<Shape> {
        self.path.iter().try_fold(Ruleset::shape(), |shape, key| match single(shape) {
            Shape::Map(value) => Some(value()),
            Shape::Record(record) if matches!(&**key, "add" | "replace") && record.key(key).is_none() => {
                record.edits.and_then(|list| record.shape_of(list)).or(Some(shape))
            }
            Shape::Record(record) => record.shape_of(key),
            Shape::Any => Some(Shape::Any),
            _ => None,
        })
    }
}
