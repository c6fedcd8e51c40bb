//! The parts of a ruleset, for an editor's outline.

use serde::Serialize;

use super::tree::{extent, tree};
use super::{CompletionKind, Document, Range, positions};
use crate::diagnostic::{FileId, Text, words};
use crate::ruleset::Node;

/// A section of a ruleset, or something that it defines.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Symbol {
    /// Its key, or a test's name.
    pub name: String,
    /// Its label or formula, if it has a short one.
    pub detail: String,
    /// What sort of thing it is.
    pub kind: CompletionKind,
    /// Its name in the text.
    pub at: Range,
    /// All of it.
    pub range: Range,
    /// What it has.
    pub parts: Vec<Symbol>,
}

/// What the entries of a section are.
pub(super) fn kind_in(section: &str) -> CompletionKind {
    match section {
        "stats" | "formulas" | "switches" => CompletionKind::Value,
        "rolls" => CompletionKind::Function,
        "tables" => CompletionKind::Table,
        "items" | "features" => CompletionKind::Thing,
        "actions" | "tests" => CompletionKind::Action,
        "every" | "slots" | "kinds" => CompletionKind::Group,
        "fields" => CompletionKind::Field,
        _ => CompletionKind::Key,
    }
}

impl Document {
    fn symbol(&self, name: &Text, node: &Node, kind: CompletionKind) -> Option<Symbol> {
        let detail = ["name", "label", "about", "formula"].iter().find_map(|key| node.get(key)).unwrap_or(node).text();
        Some(Symbol {
            // An editor refuses a whole outline for one empty name.
            name: Some(name.to_string()).filter(|name| !name.trim().is_empty())?,
            detail: detail
                .filter(|detail| detail.span != name.span)
                .map(|detail| words::clip(detail, 60).replace('\n', " "))
                .unwrap_or_default(),
            kind,
            at: positions::range(self.file(), name.span),
            range: positions::range(self.file(), extent(node, name.span)),
            parts: Vec::new(),
        })
    }

    /// Its sections in the order of the text, each with what it defines.
    pub fn outline(&self) -> Vec<Symbol> {
        let in_order = |mut symbols: Vec<Symbol>| {
            symbols.sort_by_key(|symbol| (symbol.at.start.line, symbol.at.start.column));
            symbols
        };
        let section = |entry: &crate::ruleset::Entry| {
            let keyed = entry.node.entries().iter().map(|entry| (&entry.key, &entry.node));
            let named = entry
                .node
                .list()
                .iter()
                .filter(|_| entry.node.is_list())
                .filter_map(|node| Some((node.get("name")?.text()?, node)));
            let parts = keyed.chain(named).filter_map(|(name, node)| self.symbol(name, node, kind_in(&entry.key)));
            Some(Symbol {
                parts: in_order(parts.collect()),
                detail: String::new(),
                ..self.symbol(&entry.key, &entry.node, CompletionKind::Ruleset)?
            })
        };
        in_order(tree(self.file(), FileId::default()).entries().iter().filter_map(section).collect())
    }
}
