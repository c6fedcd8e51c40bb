//! Checks one file's tree against its shape, and spells out the short forms.
//!
//! A mistake with an obvious meaning is reported and then read that way, so that it causes no
//! further errors.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::declarations::{Ruleset, Table};
use super::list_kind::EDIT_KEYS;
use super::short_forms::{bonus_in_words, check_label, check_lines, check_not_a_file, pasted_list};
use super::{Declared, Entry, Kind, Node, Record, Shape, StepKeys};
use crate::diagnostic::{Code, Key, Problem, Problems, Span, Text, closest, is_slip, words};

/// Whether everything that the file declares could be made out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    Partial,
}

pub fn tidy(node: Node, shape: Shape, key: &str, problems: &mut Problems) -> (Node, Coverage) {
    let mut tidier = Tidier { problems, coverage: Coverage::Whole };
    (tidier.node(node, shape, key), tidier.coverage)
}

struct Tidier<'a> {
    problems: &'a mut Problems,
    coverage: Coverage,
}

/// `remove = "name"`, as opposed to something that the author called `remove`.
pub fn is_removal(entry: &Entry) -> bool {
    Key::same(&entry.key, "remove")
        && !entry.node.is_verbatim()
        && entry.node.list().iter().all(|name| name.text().is_some_and(|name| !name.contains('=')))
}

/// Whether a node has its shape as it stands, with nothing inside it to look at.
fn is_tidy(node: &Node, shape: Shape) -> bool {
    matches!(
        (shape, &node.kind),
        (Shape::Any, _)
            | (_, Kind::Broken)
            | (Shape::Text | Shape::Formula, Kind::Quoted(_) | Kind::Bare(_))
            | (Shape::Step, Kind::Quoted(_))
    )
}

impl Tidier<'_> {
    fn node(&mut self, node: Node, shape: Shape, key: &str) -> Node {
        if is_tidy(&node, shape) {
            return node;
        }
        let span = node.span;
        match (shape, node.kind) {
            (Shape::Flag, kind) if bool::read(&Node { kind: kind.clone(), span }, self.problems).is_some() => {
                Node { kind, span }
            }
            (Shape::Word(words), Kind::Quoted(text)) => {
                if words.contains(&&*text.key()) {
                    return Node::quoted(text);
                }
                self.broken(
                    Problem::new(Code::WrongShape, format!("`{key}` cannot be `{text}`")).at(span).among(&text, words),
                    span,
                )
            }
            (Shape::Formula, Kind::List(nodes)) => self.list(nodes, shape, key, span),
            (Shape::Step, kind @ Kind::Table(_)) => {
                self.node(Node { kind, span }, Shape::Record(StepKeys::RECORD), key)
            }
            (Shape::Many(entry), Kind::List(nodes)) => self.list(nodes, entry(), key, span),
            (Shape::Many(entry), kind) => self.one_of_many(Node { kind, span }, entry(), key),
            (Shape::Map(value), Kind::Table(entries)) => self.map(entries, value(), span),
            (Shape::Record(record), Kind::Table(entries)) => self.record(entries, record, span),
            (Shape::Map(_) | Shape::Record(_), Kind::List(nodes)) if is_double_heading(span, &nodes) => {
                let problem = Problem::new(
                    Code::WrongShape,
                    format!("`{key}` is a single section, so its heading has single brackets"),
                );
                self.problems.push(problem.at(nodes[0].span).help("take away one `[` and one `]`"));
                let entries = nodes.iter().flat_map(|node| node.entries().iter().cloned()).collect();
                self.node(Node { kind: Kind::Table(entries), span }, shape, key)
            }
            (Shape::Record(record @ Record { short: Some(short), .. }), kind) => {
                let node = Node { kind, span };
                self.problems.keep(check_label(record, key, &node));
                self.node(node.wrapped(short), shape, key)
            }
            (_, kind) => self.wrong_shape(&Node { kind, span }, shape, key),
        }
    }

    fn broken(&mut self, problem: Problem, span: Span) -> Node {
        self.problems.push(problem);
        Node { kind: Kind::Broken, span }
    }

    fn wrong_shape(&mut self, node: &Node, shape: Shape, key: &str) -> Node {
        let (wanted, help) = match shape {
            Shape::Text | Shape::Word(_) => ("text", format!("write it like `{key} = \"...\"`")),
            Shape::Flag => ("true or false", format!("write `{key} = true` or `{key} = false`")),
            Shape::Step => ("steps", "a step looks like \"luck = 3d6\" or `{ give = \"rope\" }`".to_owned()),
            Shape::Formula | Shape::Any | Shape::Many(_) => {
                ("a number or formula", format!("write it like `{key} = 2` or `{key} = \"1d6 + 2\"`"))
            }
            Shape::Map(_)
                if let Some(keys) = node.text().filter(|_| key == "bonus").and_then(|text| bonus_in_words(text)) =>
            {
                let problem =
                    Problem::new(Code::WrongShape, "a bonus has the value that it changes as a key").at(node.span);
                let whole = Span { start: node.span.start - 1, end: node.span.end + 1, ..node.span };
                return self.broken(problem.write(whole, keys), node.span);
            }
            Shape::Map(_) | Shape::Record(_) => {
                self.coverage = Coverage::Partial;
                let first = node
                    .list()
                    .first()
                    .and_then(Node::text)
                    .filter(|_| node.is_list() && matches!(shape, Shape::Map(_)));
                let name = match shape {
                    Shape::Record(record) => record.keys.first().map_or("name", |key| key.name),
                    _ => first.map_or("name", |name| name),
                };
                ("a group of keys", format!("write it like `{key} = {{ {name} = ... }}`, or under a `[{key}]` heading"))
            }
        };
        self.broken(
            Problem::new(Code::WrongShape, format!("`{key}` takes {wanted}, but this is {}", node.noun()))
                .at(node.span)
                .help(help),
            node.span,
        )
    }

    fn list(&mut self, mut nodes: Vec<Node>, shape: Shape, key: &str, span: Span) -> Node {
        for node in nodes.iter_mut().filter(|node| !is_tidy(node, shape)) {
            *node = self.node(std::mem::take(node), shape, key);
        }
        Node { kind: Kind::List(nodes), span }
    }

    /// A list that is written without brackets: one entry, or a variant's edit.
    fn one_of_many(&mut self, node: Node, shape: Shape, key: &str) -> Node {
        let is_own_key = |key: &str| matches!(shape, Shape::Record(record) if record.key(key).is_some());
        let is_edit = |entry: &Entry| EDIT_KEYS.contains(&&*entry.key) && !is_own_key(&entry.key);
        if !node.entries().is_empty() && node.entries().iter().all(is_edit) {
            let edit = |entry: &Entry| {
                let shape = if is_removal(entry) { Shape::Text } else { shape };
                Entry {
                    key: entry.key.clone(),
                    node: self.list(entry.node.list().to_vec(), shape, key, entry.node.span),
                }
            };
            return Node { kind: Kind::Table(node.entries().iter().map(edit).collect()), span: node.span };
        }
        let span = node.span;
        self.list(vec![node], shape, key, span)
    }

    fn without_twins(&mut self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let is_first =
            |(at, entry): (usize, &Entry)| !entries[..at].iter().any(|other| Key::same(&other.key, &entry.key));
        if entries.len() <= 16 && entries.iter().enumerate().all(is_first) {
            return entries;
        }
        let mut seen: FxHashMap<Key, Text> = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
        entries.retain(|entry| {
            let Some(first) = seen.insert(entry.key.key(), entry.key.clone()) else { return true };
            let problem = Problem::new(Code::DuplicateName, format!("`{}` and `{first}` are the same name", entry.key));
            self.problems.push(
                problem
                    .label(entry.key.span, "again here")
                    .label(first.span, "first here")
                    .help("letter case does not count, so keep one or rename one"),
            );
            false
        });
        entries
    }

    fn map(&mut self, entries: Vec<Entry>, shape: Shape, span: Span) -> Node {
        let entries = self.without_twins(entries).into_iter().filter_map(|entry| {
            if is_removal(&entry) {
                return Some(entry);
            }
            if &*entry.key == "extends" && !entry.node.is_table() {
                self.unknown_key(&entry, Ruleset::RECORD);
                return None;
            }
            Some(Entry { node: self.node(entry.node, shape, &entry.key), key: entry.key })
        });
        Node { kind: Kind::Table(entries.collect()), span }
    }

    fn record(&mut self, entries: Vec<Entry>, record: &'static Record, span: Span) -> Node {
        let (mut entries, is_table) = (self.without_twins(entries), record.name == Table::RECORD.name);
        if let [only] = &entries[..]
            && let Some(text) = only.node.text().filter(|_| is_table && !matches!(&*only.key, "list" | "file"))
        {
            self.problems.keep(check_not_a_file(text, only.node.span));
        }
        let is_typed = is_table && entries.iter().any(|entry| Key::same(&entry.key, "type"));
        let keys: SmallVec<_, 8> = entries.iter().map(|entry| record.key(&entry.key)).collect();
        let has_slip = !record.open && keys.iter().any(Option::is_none);
        let written: Vec<Key> = entries.iter().filter(|_| has_slip).map(|entry| entry.key.key()).collect();
        let unwritten =
            || record.keys.iter().map(|key| key.name).filter(|name| !written.iter().any(|key| &**key == *name));
        let (mut keys, mut edits) = (keys.iter(), Vec::new());
        entries.retain_mut(|entry| {
            let known = keys.next().copied().flatten();
            if record.edits.is_some() && ["add", "replace"].contains(&&*entry.key) {
                edits.push(Entry { key: entry.key.clone(), node: std::mem::take(&mut entry.node) });
                return false;
            }
            if is_removal(entry) {
                return true;
            }
            let name = match known {
                Some(key) => key.name,
                None if record.open => &entry.key,
                None => {
                    match closest(&entry.key, unwritten().chain(record.edits.map(|_| EDIT_KEYS).into_iter().flatten()))
                    {
                        Some(meant) => {
                            self.problems.push(no_such_key(&entry.key, record).suggest(&entry.key, [meant]));
                            meant
                        }
                        None => {
                            self.unknown_key(entry, record);
                            return false;
                        }
                    }
                }
            };
            self.check_heading(name, entry);
            match (&entry.node.kind, is_table && name == "list" && !is_typed) {
                (Kind::List(nodes), true) => {
                    self.problems.extend(check_lines(&nodes.iter().filter_map(Node::text).collect::<Vec<_>>()).err())
                }
                (Kind::Quoted(text), _) if is_table && name == "list" => {
                    entry.node = pasted_list(text).unwrap_or_else(|problem| self.broken(problem, entry.node.span));
                }
                _ => {}
            }
            let shape = match known {
                Some(key) => Some((key.shape)()),
                None if record.open => Some(Record::own_shape(name)),
                None => record.shape_of(name),
            };
            let Some(shape) = shape else { return false };
            if name != &*entry.key {
                entry.key = Text::new(name, entry.key.span);
            }
            if !is_tidy(&entry.node, shape) {
                entry.node = self.node(std::mem::take(&mut entry.node), shape, &entry.key);
            }
            true
        });
        if let (Some(list), Some(first)) = (record.edits, edits.first()) {
            let key = Text::new(list, first.key.span);
            let node = Node { span: first.key.span, kind: Kind::Table(edits) };
            entries.push(Entry { node: self.node(node, record.shape_of(list).unwrap_or(Shape::Any), list), key });
        }
        Node { kind: Kind::Table(entries), span }
    }

    /// `[tests]` for `[[tests]]`.
    fn check_heading(&mut self, name: &str, Entry { key, node }: &Entry) {
        let is_heading = node.is_table() && node.span.start < key.span.start && node.span.contains(key.span);
        let is_edit = node.entries().iter().any(|entry| EDIT_KEYS.contains(&&*entry.key));
        if is_heading && !is_edit && matches!(name, "tests" | "sections") {
            let problem = Problem::new(
                Code::WrongShape,
                format!("there can be many `{name}`, so each heading has double brackets"),
            );
            self.problems.push(
                problem
                    .at(node.span)
                    .write(node.span, if name == "tests" { "[[tests]]" } else { "[[sheet.sections]]" }),
            );
        }
    }

    fn unknown_key(&mut self, entry: &Entry, record: &'static Record) {
        let (key, is_top) = (&entry.key, record.name == Ruleset::RECORD.name);
        let problem = no_such_key(key, record);
        let names = || record.keys.iter().map(|key| key.name);
        let problem = if &**key == "extends" {
            self.coverage = Coverage::Partial;
            Problem::new(Code::UnknownKey, "`extends` is inside a section here")
                .at(key.span)
                .help("move it to the top of the file, above the first [heading]")
        } else if is_top && !entry.node.is_table() {
            self.coverage = Coverage::Partial;
            let section = if super::declarations::About::RECORD.key(key).is_some() { "game" } else { "formulas" };
            problem.help(format!("a key belongs under a heading, such as `[{section}]`"))
        } else if !is_top && Ruleset::RECORD.key(key).is_some() && entry.node.text().is_none() {
            self.coverage = Coverage::Partial;
            problem.help(format!("`{key}` is a section of its own: give it a `[{key}]` heading, or move this line above the first heading"))
        } else {
            if is_top {
                self.coverage = Coverage::Partial;
            }
            match names().find(|name| is_slip(key, name)) {
                Some(name) => problem.help(format!("did you mean `{name}`? It is here already")),
                None => problem.help(format!("{} can have {}", record.noun, words::names(names(), "and"))),
            }
        };
        self.problems.push(problem);
    }
}

fn no_such_key(key: &Text, record: &Record) -> Problem {
    Problem::new(Code::UnknownKey, format!("{} has no key `{key}`", record.noun)).at(key.span)
}

/// `[[x]]`, whose tables lie after its span, where those of `[{ ... }]` lie within it.
fn is_double_heading(span: Span, nodes: &[Node]) -> bool {
    nodes.first().is_some_and(|first| first.is_table() && first.span.start == span.start)
}

/// Reads a table's cell or a thing's field as steps.
pub fn steps_in(node: &Node, problems: &mut Problems) -> Vec<super::Step> {
    let node = tidy(node.clone(), Shape::Many(|| Shape::Step), "do", problems).0;
    Vec::read(&node, problems).unwrap_or_default()
}
