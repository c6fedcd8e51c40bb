//! The ordered lists of a ruleset, and what a variant calls their entries.

use super::step::step_name;
use super::{Kind, Node};
use crate::diagnostic::{Span, Text};

pub const EDIT_KEYS: [&str; 3] = ["remove", "replace", "add"];

/// What a list holds, which decides how its entries are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Steps,
    /// Groups of keys, named by this one.
    Keyed(&'static str),
    Plain,
}

impl ListKind {
    pub fn at(path: &str) -> Self {
        match path.rsplit('.').next().unwrap_or_default() {
            "sections" => Self::Keyed("title"),
            "tests" => Self::Keyed("name"),
            "requires" => Self::Keyed("rule"),
            key if key == "steps" || key.starts_with("on_") => Self::Steps,
            _ => Self::Plain,
        }
    }

    /// Whether this key is the list that its section's `remove` reaches into.
    pub fn is_main_list(key: &str) -> bool {
        matches!(key, "steps" | "sections" | "list")
    }

    pub fn name(self, node: &Node) -> Option<Text> {
        match self {
            Self::Steps => step_name(node),
            Self::Keyed(key) => node.get(key)?.text().cloned(),
            Self::Plain => node.text().cloned(),
        }
    }

    /// The name and place of each entry, the steps inside steps included.
    pub(super) fn names(self, list: &mut Vec<Node>) -> Vec<(Text, Span)> {
        let mut known = Vec::new();
        self.search(list, &mut |list| {
            known.extend(list.iter().filter_map(|node| Some((self.name(node)?, node.span))));
            false
        });
        known
    }

    /// Calls `visit` with each list, the steps inside steps included, until it returns true.
    pub fn search(self, list: &mut Vec<Node>, visit: &mut impl FnMut(&mut Vec<Node>) -> bool) -> bool {
        visit(list)
            || self == Self::Steps
                && list.iter_mut().any(|step| {
                    let Kind::Table(entries) = &mut step.kind else { return false };
                    entries.iter_mut().filter(|entry| matches!(&*entry.key, "do" | "else")).any(
                        |entry| match &mut entry.node.kind {
                            Kind::List(inner) => self.search(inner, visit),
                            _ => false,
                        },
                    )
                })
    }
}
