//! One file's own TOML, before any base is merged into it.

use crate::diagnostic::{FileId, Key, Problems, SourceFile, Span, Text};
use crate::ruleset::{Kind, Node, parse_toml};

/// It is empty where the file is not valid TOML.
pub fn tree(file: &SourceFile, id: FileId) -> Node {
    parse_toml(file, id, &mut Problems::default()).unwrap_or_default()
}

/// Every string that is a value, in no order.
pub fn strings<'n>(node: &'n Node, found: &mut Vec<&'n Text>) {
    match &node.kind {
        Kind::Quoted(text) => found.push(text),
        Kind::List(nodes) => nodes.iter().for_each(|node| strings(node, found)),
        _ => node.entries().iter().for_each(|entry| strings(&entry.node, found)),
    }
}

/// A key without the inputs of a function.
pub fn name_in(key: &Text) -> Text {
    key.part(key.split('(').next().unwrap_or_default())
}

/// The names that lead to the key at a span.
pub fn path_to(node: &Node, span: Span) -> Option<Vec<Key>> {
    node.entries().iter().find_map(|entry| {
        let name = name_in(&entry.key);
        let rest = if entry.key.span.contains(span) && span.start <= name.span.start {
            Vec::new()
        } else {
            path_to(&entry.node, span)?
        };
        Some([vec![name.key()], rest].concat())
    })
}

/// The name of the key that some names lead to.
pub fn key_at(node: &Node, path: &[Key]) -> Option<Text> {
    let (first, rest) = path.split_first()?;
    let entry = node.entries().iter().find(|entry| name_in(&entry.key).key() == *first)?;
    if rest.is_empty() { Some(name_in(&entry.key)) } else { key_at(&entry.node, rest) }
}

/// From the first of a node's parts to the last. A table's own span is only its heading.
pub fn extent(node: &Node, start: Span) -> Span {
    let join = |one: Span, other: Span| Span { start: one.start.min(other.start), end: one.end.max(other.end), ..one };
    match &node.kind {
        Kind::Table(entries) => entries.iter().fold(start, |all, entry| extent(&entry.node, join(all, entry.key.span))),
        Kind::List(nodes) => nodes.iter().fold(start, |all, node| extent(node, all)),
        _ => join(start, node.span),
    }
}
