//! A variant's `add`, `replace` and `remove` on an ordered list.

use super::list_kind::{EDIT_KEYS, ListKind};
use super::merge::{Merger, join};
use super::{Entry, Node};
use crate::diagnostic::{Code, Key, Problem, Span, Text};

impl Merger<'_> {
    pub(super) fn edit(&mut self, list: &mut Vec<Node>, mut edits: Vec<Entry>, path: &str) {
        let kind = ListKind::at(path);
        edits.sort_by_key(|edit| EDIT_KEYS.iter().position(|key| **key == *edit.key));
        for Entry { key, node } in edits {
            // Entries that follow a placed one stay behind it.
            let mut last_placed: Option<Span> = None;
            for mut node in node.into_list() {
                match (&*key, kind.name(&node)) {
                    ("remove", _) => node.text().into_iter().for_each(|name| self.remove_from_list(list, name, path)),
                    ("replace", Some(name)) => self.change(list, &name, "to replace", path, |merger, list, index| {
                        merger.discards(&join(path, &name), &list[index], node.span);
                        list[index] = std::mem::take(&mut node);
                    }),
                    ("replace", None) => self.problems.push(
                        Problem::new(Code::MissingKey, "this does not say what it replaces")
                            .at(node.span)
                            .help("give it the `id` of a step, or the `title` of a section"),
                    ),
                    _ => last_placed = self.add(list, node, last_placed, path),
                }
            }
        }
    }

    fn add(&mut self, list: &mut Vec<Node>, mut node: Node, last_placed: Option<Span>, path: &str) -> Option<Span> {
        let span = node.span;
        let place = [("before", 0), ("after", 1)]
            .into_iter()
            .find_map(|(key, offset)| Some((node.take(key)?.text()?.clone(), offset)));
        match (place, last_placed) {
            (Some((name, offset)), _) => self.change(list, &name, "to put this beside", path, |_, list, index| {
                list.insert(index + offset, std::mem::take(&mut node))
            }),
            (None, Some(last)) => drop(ListKind::at(path).search(list, &mut |list| {
                let index = list.iter().position(|entry| entry.span == last);
                index.map(|index| list.insert(index + 1, std::mem::take(&mut node))).is_some()
            })),
            (None, None) => {
                list.push(node);
                return None;
            }
        }
        Some(span)
    }

    /// A variant's tests join the base's, and replace those of the same name.
    pub(super) fn add_or_replace(&mut self, list: &mut Vec<Node>, new: Vec<Node>, path: &str) {
        let name = |node: &Node| ListKind::at(path).name(node).map(|name| name.key());
        let names: rustc_hash::FxHashSet<Key> = new.iter().filter_map(name).collect();
        list.retain(|old| name(old).is_none_or(|old| !names.contains(&old)));
        list.extend(new);
    }

    pub(super) fn remove_from_list(&mut self, list: &mut Vec<Node>, name: &Text, path: &str) {
        self.change(list, name, "to remove", path, |merger, list, index| {
            merger.discards(&join(path, name), &list.remove(index), name.span)
        });
    }

    /// Finds the one entry of a name, and lets `change` act on the list that holds it.
    fn change(
        &mut self,
        list: &mut Vec<Node>,
        name: &Text,
        purpose: &str,
        path: &str,
        mut change: impl FnMut(&mut Self, &mut Vec<Node>, usize),
    ) {
        let kind = ListKind::at(path);
        let known = kind.names(list);
        let mut found: Vec<Span> =
            known.iter().filter(|(known, _)| Key::same(known, name)).map(|&(_, span)| span).collect();
        // A block that only wraps a step goes by that step's name.
        found.dedup_by(|inner, outer| outer.contains(*inner));
        match found[..] {
            [] => {
                let mut names: Vec<&str> = known.iter().map(|(name, _)| &**name).collect();
                names.dedup();
                self.not_in_base(name, purpose, &names);
            }
            [only] => drop(kind.search(list, &mut |list| {
                list.iter().position(|node| node.span == only).map(|index| change(self, list, index)).is_some()
            })),
            _ => {
                let problem =
                    Problem::new(Code::AmbiguousName, format!("`{name}` could mean {} different entries", found.len()))
                        .at(name.span);
                let problem =
                    found.iter().take(8).fold(problem, |problem, &span| problem.label(span, "it could be this"));
                self.problems.push(problem.help("name one by its `id`, or replace the whole list"));
            }
        }
    }
}
