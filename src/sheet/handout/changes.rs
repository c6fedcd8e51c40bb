//! House rules: what differs between two rulesets.

use indexmap::IndexMap;

use super::Writer;
use crate::compile::Rules;
use crate::diagnostic::{Key, Report, words};
use crate::eval::prose;
use crate::odds::{Comparison, RuleChange, Workers};
use crate::ruleset::{Kind, Node};

impl std::fmt::Display for RuleChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [was, now] =
            [&self.was, &self.now].map(|side| side.as_ref().map(|text| words::clip(text.trim_end_matches('.'), 200)));
        match (was, now) {
            (Some(was), Some(now)) => write!(f, "{}: was {was}; now {now}", self.label),
            (None, now) => write!(f, "{} (new): {}", self.label, now.unwrap_or_default()),
            (Some(was), None) => write!(f, "{} (gone): {was}", self.label),
        }
    }
}

struct Difference<'n> {
    path: String,
    old: Option<&'n Node>,
    new: Option<&'n Node>,
}

/// A node on one line, whatever its layout and the order of its keys.
fn written(node: &Node) -> String {
    match &node.kind {
        Kind::Quoted(text) | Kind::Bare(text) | Kind::Verbatim(text) => {
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        }
        Kind::List(nodes) if nodes.len() == 1 => written(&nodes[0]),
        Kind::List(nodes) => format!("[{}]", nodes.iter().map(written).collect::<Vec<_>>().join(", ")),
        Kind::Table(entries) if entries.len() == 1 && entries[0].key.span == entries[0].node.span => {
            written(&entries[0].node)
        }
        Kind::Table(entries) => {
            let mut entries: Vec<String> =
                entries.iter().map(|entry| format!("{} = {}", entry.key, written(&entry.node))).collect();
            entries.sort();
            format!("{{ {} }}", entries.join(", "))
        }
        Kind::Broken => String::new(),
    }
}

fn differences<'n>(path: &str, old: Option<&'n Node>, new: Option<&'n Node>, changes: &mut Vec<Difference<'n>>) {
    let is_section = !path.contains('.');
    let is_grouped = |node: Option<&Node>| node.map_or(is_section, Node::is_table);
    let squeezed = |text: &str| Key::new(&text.replace(' ', ""));
    let (old_text, new_text) = (old.map(written), new.map(written));
    if old_text.as_deref().map(squeezed) == new_text.as_deref().map(squeezed) {
        return;
    }
    if is_grouped(old) && is_grouped(new) {
        let mut keys: IndexMap<Key, (&str, [Option<&Node>; 2])> = IndexMap::new();
        for (side, node) in [old, new].into_iter().enumerate() {
            node.iter().flat_map(|node| node.entries()).for_each(|entry| {
                keys.entry(entry.key.key()).or_insert((&entry.key, [None; 2])).1[side] = Some(&entry.node)
            });
        }
        for (key, [old, new]) in keys
            .into_values()
            .filter(|(key, _)| !(path.is_empty() && matches!(*key, "tests" | "game") || *key == "wording"))
        {
            // `formula` and `steps` are often left unwritten, and add nothing to the name.
            let inner = if path.is_empty() {
                key.to_owned()
            } else if !is_section && key == "formula" || key == "steps" {
                path.to_owned()
            } else {
                format!("{path}.{key}")
            };
            differences(&inner, old, new, changes);
        }
    } else if let (Some(old), Some(new)) = (old.filter(|node| node.is_list()), new.filter(|node| node.is_list())) {
        list_differences(path, old.list(), new.list(), changes);
    } else {
        changes.push(Difference { path: path.to_owned(), old, new });
    }
}

fn list_differences<'n>(path: &str, old: &'n [Node], new: &'n [Node], changes: &mut Vec<Difference<'n>>) {
    let [old_texts, new_texts] = [old, new].map(|nodes| nodes.iter().map(written).collect::<Vec<_>>());
    for edit in similar::capture_diff_slices(similar::Algorithm::Myers, &old_texts, &new_texts) {
        let (tag, gone, added) = edit.as_tag_tuple();
        for index in (0..gone.len().max(added.len())).filter(|_| tag != similar::DiffTag::Equal) {
            let (old, new) = (old[gone.clone()].get(index), new[added.clone()].get(index));
            let holds_steps = |node: Option<&Node>| node.is_some_and(|node| node.get("do").is_some());
            let frame = |node: Option<&Node>| {
                let keys = node
                    .iter()
                    .flat_map(|node| node.entries())
                    .filter(|entry| !["do", "wording"].contains(&&*entry.key));
                keys.map(|entry| (entry.key.key(), written(&entry.node))).collect::<IndexMap<_, _>>()
            };
            if holds_steps(old) && holds_steps(new) && frame(old) == frame(new) {
                differences(path, old, new, changes);
            } else {
                changes.push(Difference { path: path.to_owned(), old, new });
            }
        }
    }
}

impl Comparison {
    /// Compares a base with a variant. An answer in the options is for whichever of them has that choice.
    pub fn new(
        [old, new]: [Rules; 2],
        names: [String; 2],
        options: &crate::play::Options,
        samples: Option<u64>,
        workers: &mut dyn Workers,
    ) -> Result<Self, Report> {
        let rules = new.house_rules(&old);
        Ok(Self { rules, ..Self::of_values([old, new], names, options, samples, workers)? })
    }
}

impl Rules {
    /// The rules that differ from those of a base.
    pub fn house_rules(&self, base: &Rules) -> Vec<RuleChange> {
        let mut found = Vec::new();
        differences("", Some(&base.loaded().tree), Some(&self.loaded().tree), &mut found);
        let (Ok(mut before), Ok(mut after)) = (Writer::new(base), Writer::new(self)) else { return Vec::new() };
        let change = |Difference { path, old, new }| {
            let (was, now) = (old.map(|node| before.rule(&path, node)), new.map(|node| after.rule(&path, node)));
            let (old, new) = (old.map(written), new.map(written));
            // An author's wording may not have followed the rule.
            let (was, now) = if was == now { (old.clone(), new.clone()) } else { (was, now) };
            let label = if new.is_some() { &after } else { &before }.rule_label(&path);
            RuleChange { rule: path, old, new, label, was, now }
        };
        found.into_iter().map(change).collect()
    }
}

impl Writer<'_> {
    fn rule_label(&self, path: &str) -> String {
        let keys: Vec<&str> = path.split('.').filter(|key| !["do", "rows", "add"].contains(key)).collect();
        let named = |key: &&str| prose::name(self.game, key.split('(').next().unwrap_or_default());
        let (first, rest) = match keys[..] {
            ["create", ref rest @ ..] => ("Making a character".to_owned(), rest),
            ["party", "create", ref rest @ ..] => ("Making the party".to_owned(), rest),
            ["every", tag, ref rest @ ..] => (format!("Every {}", tag.replace('_', " ")), rest),
            ["items" | "features", id, ref rest @ ..] if let Some(thing) = self.game.thing(id) => {
                (self.game.things[thing].name.clone(), rest)
            }
            ["actions" | "kinds", name, ref rest @ ..] => (name.to_owned(), rest),
            ["limits", name, ref rest @ ..] => (format!("{name} limit"), rest),
            ["stats" | "formulas" | "rolls" | "tables" | "switches", name, ref rest @ ..] => (named(&name), rest),
            [section, ref rest @ ..] => (section.to_owned(), rest),
            [] => (String::new(), &[][..]),
        };
        words::title(&std::iter::once(first).chain(rest.iter().map(named)).collect::<Vec<_>>().join(", "))
    }

    /// The part of the ruleset at a path, in words.
    fn rule(&mut self, path: &str, node: &Node) -> String {
        let keys: Vec<&str> = path.split('.').collect();
        let holds_steps = |key: &&str| ["create", "do", "else"].contains(key) || key.starts_with("on_");
        match keys[..] {
            ["actions", name]
                if let Some(action) = self.ruleset.actions.get(name).filter(|_| node.get("steps").is_some()) =>
            {
                let about = action.wording.as_ref().or(action.about.as_ref());
                about.map_or_else(|| self.flat(&self.steps(&action.steps)), ToString::to_string)
            }
            ["actions", _] => self.in_one_line(node),
            ["items" | "features", id] if let Some(thing) = self.game.thing(id) => {
                let (price, details) = self.details(thing);
                let all: Vec<String> = price.into_iter().chain(details).collect();
                if all.is_empty() { self.game.things[thing].name.clone() } else { all.join("; ") }
            }
            ["formulas", name] if let Some(own) = self.ruleset.formulas.get(name) => {
                self.worded(own.wording.as_ref().filter(|wording| !wording.is_empty()), &own.formula)
            }
            ["tables", _] => "see under Tables".to_owned(),
            _ if keys.last().is_some_and(holds_steps) => self.in_one_line(node),
            [.., "label" | "name" | "note" | "about" | "message"] | ["switches", _] => {
                node.text().map(|text| prose::template(self.game, text)).unwrap_or_default()
            }
            _ => node.get("wording").and_then(Node::text).map_or_else(|| self.written(node), ToString::to_string),
        }
    }
}
