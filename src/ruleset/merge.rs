//! Lays a variant over its bases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::list_kind::{EDIT_KEYS, ListKind};
use super::tidy::is_removal;
use super::{Entry, Kind, Node, RowRange};
use crate::diagnostic::{Code, FileId, Key, Outline, Problem, Problems, Sources, Span, Text, is_slip};
use crate::formula::is_name;

/// Comparing each new name with each old one is quadratic, so it stops after this many pairs.
const MOST_COMPARISONS: usize = 2_000_000;

/// A name that a variant adds, and the base's name that it may be a slip for.
#[derive(Clone, Debug)]
pub struct Lookalike {
    pub section: String,
    pub written: Text,
    pub known: Text,
    /// Whether it has a name, a description or quite other tags, as a new thing would.
    pub is_described: bool,
}

/// A variant's steps that stand in place of all its base's.
#[derive(Clone, Debug)]
pub struct ReplacedCreation {
    pub at: Span,
    /// The names of the base's steps.
    pub names: Vec<Text>,
}

pub struct Merger<'a> {
    pub replaced_creation: Option<ReplacedCreation>,
    tree: Vec<Entry>,
    layer: FileId,
    ancestors: &'a FxHashMap<FileId, FxHashSet<FileId>>,
    sources: &'a Sources,
    pub(super) problems: &'a mut Problems,
    /// Clashes between bases, by path. A later file that extends both can still settle one.
    clashes: Vec<(String, [Span; 2])>,
    removed: FxHashMap<String, Span>,
    lookalikes: Vec<Lookalike>,
    comparisons: usize,
    /// Whether the layer at hand is one part of a game, whose names are no slips for those of the other parts.
    is_part: bool,
    /// Where each name is in the sections, which grow with every layer.
    places: FxHashMap<String, FxHashMap<Key, usize>>,
}

/// `mod(score)` and `mod(n)` are one key, and so are `9-11` and `9 to 11`.
pub(super) fn identity(key: &str) -> Key {
    let is_word = |is_letter: fn(&u8) -> bool| key.bytes().all(|byte| is_letter(&byte) || byte == b'_');
    if is_word(u8::is_ascii_alphabetic) || is_word(u8::is_ascii_alphanumeric) && key.contains('_') {
        return Key::new(key);
    }
    match (&RowRange::parse_all(key)[..], key.split_once('(')) {
        (ranges @ [_, ..], _) => Key::new(&ranges.iter().map(RowRange::to_string).collect::<Vec<_>>().join(", ")),
        ([], Some((name, _))) if is_name(name) => Key::new(name),
        _ => Key::new(key),
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    if path.is_empty() { identity(key).to_string() } else { format!("{path}.{}", &*identity(key)) }
}

impl<'a> Merger<'a> {
    pub fn new(
        ancestors: &'a FxHashMap<FileId, FxHashSet<FileId>>,
        sources: &'a Sources,
        problems: &'a mut Problems,
    ) -> Self {
        let (tree, clashes, lookalikes, removed) = Default::default();
        Self {
            tree,
            layer: FileId::default(),
            ancestors,
            sources,
            problems,
            clashes,
            removed,
            lookalikes,
            comparisons: 0,
            is_part: false,
            places: FxHashMap::default(),
            replaced_creation: None,
        }
    }

    pub fn add_layer(&mut self, layer: Node, is_part: bool) {
        (self.layer, self.is_part) = (layer.span.file, is_part);
        let mut tree = std::mem::take(&mut self.tree);
        if let Kind::Table(entries) = layer.kind {
            self.table(&mut tree, entries, "");
        }
        self.tree = tree;
    }

    /// Gives the tree, the names that may be slips, and where each path was removed.
    pub fn finish(self) -> (Node, Vec<Lookalike>, FxHashMap<String, Span>) {
        for (path, [later, earlier]) in self.clashes {
            let path = path.trim_end_matches(".formula");
            let name = |span: Span| &self.sources.get(span.file).name;
            let problem = Problem::new(
                Code::BasesConflict,
                format!("{} and {} both change `{path}`", name(earlier), name(later)),
            );
            self.problems.push(
                problem
                    .at(later)
                    .label(earlier, "also changed here")
                    .help("settle it in the file that extends both, by setting it there"),
            );
        }
        (Node { kind: Kind::Table(self.tree), span: Span::new(self.layer, 0..0) }, self.lookalikes, self.removed)
    }

    pub(super) fn has_base(&self) -> bool {
        self.ancestors.get(&self.layer).is_some_and(|bases| bases.iter().any(|base| self.ancestors.contains_key(base)))
    }

    /// Notes that this layer, at `new`, overrides what was written at `old`.
    pub(super) fn overrides(&mut self, path: &str, old: Span, new: Span) {
        let (layer, ancestors) = (self.layer, self.ancestors);
        let knows =
            |span: &Span| span.file == layer || ancestors.get(&layer).is_some_and(|bases| bases.contains(&span.file));
        let is_within =
            |clash: &str| clash.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        self.clashes.retain(|(clash, spans)| !(is_within(clash) && spans.iter().all(knows)));
        if !knows(&old) {
            self.clashes.push((path.to_owned(), [new, old]));
        }
    }

    /// Notes that this layer takes away a node, with all that other files wrote inside it.
    pub(super) fn discards(&mut self, path: &str, old: &Node, new: Span) {
        self.overrides(path, old.span, new);
        for entry in old.entries() {
            self.discards(&join(path, &entry.key), &entry.node, new);
        }
        if let Kind::List(nodes) = &old.kind {
            for node in nodes.iter().filter(|node| node.span.file != old.span.file) {
                self.overrides(path, node.span, new);
            }
        }
    }

    fn table(&mut self, base: &mut Vec<Entry>, entries: Vec<Entry>, path: &str) {
        let (removals, entries): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_removal);
        for name in removals.iter().flat_map(|removal| removal.node.list()).filter_map(Node::text) {
            self.remove(base, name, path);
            self.places.clear();
        }
        // A table that is pasted or read from a file is whole, and keeps only the base's settings.
        if path.strip_prefix("tables.").is_some_and(|name| !name.contains('.'))
            && entries.iter().any(|entry| &*entry.key == "file")
        {
            let is_setting =
                |entry: &Entry| matches!(&*entry.key, "label" | "signed" | "type" | "types" | "roll_text" | "words");
            for old in base.extract_if(.., |entry| !is_setting(entry)).collect::<Vec<_>>() {
                self.discards(&join(path, &old.key), &old.node, entries[0].key.span);
            }
        }
        base.reserve(entries.len());
        let (is_section, old_count) = (matches!(path, "items" | "features"), base.len());
        let mut known = is_section
            .then(|| self.places.remove(path))
            .flatten()
            .filter(|known| known.len() <= old_count)
            .unwrap_or_default();
        known.extend(base.iter().enumerate().skip(known.len()).map(|(index, entry)| (identity(&entry.key), index)));
        let rows_are_steps = !is_section
            && base
                .iter()
                .any(|entry| &*entry.key == "type" && entry.node.text().is_some_and(|name| Key::same(name, "steps")));
        let outlines = std::cell::OnceCell::new();
        for Entry { key, node } in entries {
            let Some(old) = (!known.is_empty())
                .then(|| known.get(&identity(&key)))
                .flatten()
                .and_then(|&index| base.get_mut(index))
            else {
                self.note_lookalike(&base[..old_count], &outlines, &key, &node, path);
                // Most of a game is new, and is taken as it is.
                if self.removed.is_empty() && !has_edits(&node) {
                    base.push(Entry { key, node });
                    continue;
                }
                let inner = join(path, &key);
                if let Some(&removal) = self.removed.get(&inner) {
                    self.overrides(&inner, removal, key.span);
                }
                base.extend(self.fresh(node, &key, &inner).map(|node| Entry { key, node }));
                continue;
            };
            if is_section {
                self.check_same_thing(old, &key, &node);
            }
            let inner = join(path, &key);
            match (&mut old.node.kind, node.kind) {
                (Kind::Table(old), Kind::Table(new)) if !rows_are_steps => self.table(old, new, &inner),
                (Kind::List(old), Kind::Table(edits)) if is_edit(&edits) => self.edit(old, edits, &inner),
                (Kind::List(old), Kind::List(tests)) if inner == "tests" => self.add_or_replace(old, tests, &inner),
                (_, kind) => {
                    let new = Node { kind, span: node.span };
                    let is_same = match (old.node.text(), new.text()) {
                        (Some(old), Some(new)) => **old == **new,
                        _ => new.is_list() && self.sources.text(old.node.span) == self.sources.text(new.span),
                    };
                    if !is_same {
                        if inner == "create.steps" {
                            let names = ListKind::Steps
                                .names(&mut old.node.clone().into_list())
                                .into_iter()
                                .map(|(name, _)| name)
                                .collect();
                            self.replaced_creation = Some(ReplacedCreation { at: key.span, names });
                        }
                        self.discards(&inner, &old.node, new.span);
                    }
                    old.node = new;
                }
            }
            if key.contains('(') {
                old.key = key;
            }
        }
        if is_section && self.removed.is_empty() {
            self.places.insert(path.to_owned(), known);
        }
    }

    /// An author who does not know that an id is taken means a new thing, and changes the old one.
    fn check_same_thing(&mut self, old: &Entry, key: &Text, new: &Node) {
        let tags = |node: &Node| -> Vec<Key> {
            node.get("tags").iter().flat_map(|tags| tags.list()).filter_map(Node::text).map(Text::key).collect()
        };
        let (before, after) = (tags(&old.node), tags(new));
        if new.entries().len() > 1
            && !before.is_empty()
            && !after.is_empty()
            && !after.iter().any(|tag| before.contains(tag))
        {
            let problem =
                Problem::new(Code::IdTaken, format!("this changes the `{key}` that the base has, for all who have it"));
            let help =
                "if it is meant to be new, give it another id; to replace the old one, list that under `remove` too";
            self.problems
                .push(problem.warning().at(key.span).label(old.key.span, "the one that it changes").help(help));
        }
    }

    /// A node that the bases lack. It cannot remove or edit anything.
    fn fresh(&mut self, node: Node, key: &Text, path: &str) -> Option<Node> {
        let Kind::Table(entries) = node.kind else { return Some(node) };
        let edits_list =
            is_edit(&entries) && entries.iter().all(|entry| entry.node.is_list()) && !entries.iter().all(is_removal);
        if edits_list
            && entries.iter().all(|entry| &*entry.key == "add")
            && matches!(&**key, "tags" | "requires" | "slot")
            || edits_list && path.starts_with("party.create")
        {
            let mut list = Vec::new();
            self.edit(&mut list, entries, path);
            return Some(Node { kind: Kind::List(list), span: node.span });
        }
        if edits_list {
            let owner = path.rsplit_once('.').map_or(path, |(owner, _)| owner);
            let problem =
                Problem::new(Code::NotInBase, format!("`{owner}` has no `{key}` to change")).at(entries[0].key.span);
            let similar = self.lookalikes.pop_if(|lookalike| join(&lookalike.section, &lookalike.written) == owner);
            self.problems.push(match similar {
                Some(similar) => problem.suggest(&similar.written, [&*similar.known]),
                None if self.has_base() => {
                    problem.help(format!("check its name against the base, or write its `{key}` in full"))
                }
                None => problem
                    .help(format!("`add` and `replace` change a base named in `extends`; here, write `{key} = [...]`")),
            });
            return None;
        }
        let mut table = Vec::new();
        self.table(&mut table, entries, path);
        Some(Node { kind: Kind::Table(table), span: node.span })
    }

    fn note_lookalike(
        &mut self,
        known: &[Entry],
        outlines: &std::cell::OnceCell<Vec<Outline>>,
        key: &Text,
        node: &Node,
        path: &str,
    ) {
        self.comparisons += if self.is_part { 0 } else { known.len() };
        if known.is_empty()
            || self.is_part
            || self.comparisons > MOST_COMPARISONS
            || !(path == "party.stats" || !path.is_empty() && !path.contains('.'))
        {
            return;
        }
        let name = |key: &Text| key.part(key.split('(').next().unwrap_or_default());
        let (written, bases) = (name(key), self.ancestors.get(&self.layer));
        let is_inherited = |entry: &&Entry| bases.is_some_and(|bases| bases.contains(&entry.key.span.file));
        let outline = |key: &str| Outline::of(&Key::new(key.split('(').next().unwrap_or_default()));
        let (own, outlines) =
            (outline(key), outlines.get_or_init(|| known.iter().map(|entry| outline(&entry.key)).collect()));
        let alike = known.iter().zip(outlines).filter(|(_, other)| own.may_be_slip(**other)).map(|(entry, _)| entry);
        if let Some(similar) =
            alike.filter(is_inherited).find(|entry| is_slip(&written, entry.key.split('(').next().unwrap_or_default()))
        {
            let tags = |node: &Node| -> Vec<Key> {
                node.get("tags").iter().flat_map(|tags| tags.list()).filter_map(|tag| Some(tag.text()?.key())).collect()
            };
            let (own, its) = (tags(node), tags(&similar.node));
            let is_other_sort = !own.is_empty() && !its.is_empty() && !own.iter().any(|tag| its.contains(tag));
            let is_described = is_other_sort || node.get("name").or(node.get("about")).is_some();
            self.lookalikes.push(Lookalike {
                section: path.to_owned(),
                written,
                known: name(&similar.key),
                is_described,
            });
        }
    }

    /// Removes what a name, or a dotted path of names, leads to.
    fn remove(&mut self, base: &mut Vec<Entry>, name: &Text, path: &str) {
        let find = |base: &[Entry], name: &str| base.iter().position(|entry| identity(&entry.key) == identity(name));
        if let Some(index) = find(base, name) {
            let inner = join(path, name);
            self.discards(&inner, &base.remove(index).node, name.span);
            self.removed.insert(inner, name.span);
            return;
        }
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let (first, rest) = (name.part(first), name.part(if rest.is_empty() { &name[name.len()..] } else { rest }));
        let own_list = || base.iter().position(|entry| ListKind::is_main_list(&entry.key) && entry.node.is_list());
        let (index, rest) = match find(base, &first) {
            Some(index) => (Some(index), rest),
            None => (own_list(), name.clone()),
        };
        let Some(entry) = index.map(|index| &mut base[index]) else {
            if !self.removed.contains_key(&join(path, name)) {
                let known: Vec<&str> = base.iter().map(|entry| &*entry.key).collect();
                let purpose = match path {
                    "" => "to remove".to_owned(),
                    _ => format!("to remove from [{path}], the heading that this line is under"),
                };
                self.not_in_base(&first, &purpose, &known);
            }
            return;
        };
        let inner = join(path, &entry.key);
        match &mut entry.node.kind {
            Kind::Table(entries) => self.remove(entries, &rest, &inner),
            Kind::List(nodes) => self.remove_from_list(nodes, &rest, &inner),
            _ => self.not_in_base(&rest, "to remove", &[]),
        }
    }

    pub(super) fn not_in_base(&mut self, name: &Text, purpose: &str, known: &[&str]) {
        let problem = Problem::new(Code::NotInBase, format!("the base has no `{name}` {purpose}")).at(name.span);
        self.problems.push(match self.has_base() {
            true => problem.among(name, known).suggest(name, known),
            false => problem.help("this file has no base: name one with `extends`, above the first [heading]"),
        });
    }
}

fn has_edits(node: &Node) -> bool {
    let is_edit_key = |written: &str| EDIT_KEYS.iter().any(|key| key.eq_ignore_ascii_case(written));
    node.entries().iter().any(|entry| is_edit_key(&entry.key) || entry.node.is_table() && has_edits(&entry.node))
}

fn is_edit(entries: &[Entry]) -> bool {
    !entries.is_empty() && entries.iter().all(|entry| EDIT_KEYS.contains(&&*entry.key))
}
