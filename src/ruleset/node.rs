//! A TOML value that knows where it was written.

use crate::diagnostic::{Key, Span, Text};

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// A string.
    Quoted(Text),
    /// A number, `true` or `false`, spelt as a formula would.
    Bare(Text),
    /// A cell of a table that is pasted or kept in a file. It is text, unless its column has a type.
    Verbatim(Text),
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// A mistake that has been reported. Whatever depends on it stays quiet.
    #[default]
    Broken,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Text,
    pub node: Node,
}

impl Node {
    pub fn quoted(text: Text) -> Self {
        Self { span: text.span, kind: Kind::Quoted(text) }
    }

    /// A table of one key that its author left implicit.
    pub fn wrapped(self, key: &str) -> Self {
        Self { span: self.span, kind: Kind::Table(vec![Entry { key: Text::new(key, self.span), node: self }]) }
    }

    pub fn text(&self) -> Option<&Text> {
        match &self.kind {
            Kind::Quoted(text) | Kind::Bare(text) | Kind::Verbatim(text) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        match &self.kind {
            Kind::Table(entries) => entries,
            _ => &[],
        }
    }

    pub fn entries_mut(&mut self) -> &mut [Entry] {
        if let Kind::Table(entries) = &mut self.kind { entries } else { &mut [] }
    }

    /// Whether it is a cell, a row or a list from a table that is pasted or kept in a file.
    pub fn is_verbatim(&self) -> bool {
        match &self.kind {
            Kind::Table(entries) => entries.first().is_some_and(|first| first.node.is_verbatim()),
            Kind::List(nodes) => nodes.first().is_some_and(Node::is_verbatim),
            kind => matches!(kind, Kind::Verbatim(_)),
        }
    }

    /// The entries of a list. Anything else is a list of one.
    pub fn list(&self) -> &[Node] {
        match &self.kind {
            Kind::List(nodes) => nodes,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn into_list(self) -> Vec<Node> {
        match self.kind {
            Kind::List(nodes) => nodes,
            _ => vec![self],
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, Kind::Table(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| Key::same(&entry.key, key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Kind::Table(entries) = &mut self.kind else { return None };
        let index = entries.iter().position(|entry| Key::same(&entry.key, key))?;
        Some(entries.remove(index).node)
    }

    /// What this is, for a message.
    pub fn noun(&self) -> &'static str {
        match &self.kind {
            Kind::Quoted(_) | Kind::Verbatim(_) => "text",
            Kind::Bare(text) if text.starts_with(char::is_alphabetic) => "true or false",
            Kind::Bare(_) => "a number",
            Kind::List(_) => "a list",
            Kind::Table(_) | Kind::Broken => "a group of keys",
        }
    }
}
