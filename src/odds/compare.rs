//! What differs between two rulesets, and what that does to their characters.

use indexmap::{IndexMap, IndexSet};

use super::{Odds, Workers};
use crate::compile::{Additions, Rules};
use crate::diagnostic::{Key, Report};
use crate::play::Generator;
use crate::ruleset::{Kind, Node};

/// A rule that one ruleset lacks, or that they write differently.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct RuleChange {
    /// The keys that lead to it.
    pub rule: String,
    /// As the base writes it.
    pub old: Option<String>,
    /// As the variant does.
    pub new: Option<String>,
}

/// What a variant changes, and what that does to new characters.
#[non_exhaustive]
pub struct Comparison {
    /// Of the base, and of the variant.
    pub names: [String; 2],
    /// The rules that differ.
    pub rules: Vec<RuleChange>,
    /// The values that move, with their odds on each side.
    pub moved: Vec<(String, [Option<Odds>; 2])>,
    /// The names of the other values.
    pub unmoved: Vec<String>,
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

fn differences(path: &str, old: Option<&Node>, new: Option<&Node>, changes: &mut Vec<RuleChange>) {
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
        for (key, [old, new]) in
            keys.into_values().filter(|(key, _)| !(path.is_empty() && matches!(*key, "tests" | "game")))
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
        changes.push(RuleChange { rule: path.to_owned(), old: old_text, new: new_text });
    }
}

fn list_differences(path: &str, old: &[Node], new: &[Node], changes: &mut Vec<RuleChange>) {
    let [old_texts, new_texts] = [old, new].map(|nodes| nodes.iter().map(written).collect::<Vec<_>>());
    for edit in similar::capture_diff_slices(similar::Algorithm::Myers, &old_texts, &new_texts) {
        let (tag, gone, added) = edit.as_tag_tuple();
        for index in (0..gone.len().max(added.len())).filter(|_| tag != similar::DiffTag::Equal) {
            let (old, new) = (old[gone.clone()].get(index), new[added.clone()].get(index));
            let holds_steps = |node: Option<&Node>| node.is_some_and(|node| node.get("do").is_some());
            if holds_steps(old) && holds_steps(new) {
                differences(path, old, new, changes);
            } else {
                changes.push(RuleChange { rule: path.to_owned(), old: old.map(written), new: new.map(written) });
            }
        }
    }
}

pub fn rule_changes(old: &Rules, new: &Rules) -> Vec<RuleChange> {
    let mut changes = Vec::new();
    differences("", Some(&old.loaded().tree), Some(&new.loaded().tree), &mut changes);
    changes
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
        let knows = [&old, &new].map(|rules| rules.game().answerable());
        // If neither has a choice, both will say so.
        let generator = |side: usize, rules| {
            let mut options = options.clone();
            options.answers.retain(|(name, _)| {
                [side, 1 - side].map(|side| knows[side].contains(&Key::loose(name))) != [false, true]
            });
            Generator::new(rules, &options)
        };
        compare([generator(0, old)?, generator(1, new)?], names, samples, workers)
    }
}

fn compare(
    [old, new]: [Generator; 2],
    names: [String; 2],
    samples: Option<u64>,
    workers: &mut dyn Workers,
) -> Result<Comparison, Report> {
    let mut values: IndexMap<Key, (String, [Option<Odds>; 2])> = IndexMap::new();
    let mut formulas = Vec::new();
    let ((old, old_values), (new, new_values)) =
        (old.with(Additions::numeric_values)?, new.with(Additions::numeric_values)?);
    let sides = [old, new];
    for (side, (generator, numeric)) in sides.iter().zip([old_values, new_values]).enumerate() {
        let (names, functions): (Vec<String>, Vec<_>) = numeric.into_iter().unzip();
        let answers = generator
            .question(samples)
            .answer(&functions, workers)
            .map_err(|problem| generator.rules.report(problem))?;
        formulas.push(names.iter().map(|name| Key::new(name)).zip(functions).collect::<IndexMap<_, _>>());
        names
            .into_iter()
            .zip(answers)
            .for_each(|(name, odds)| values.entry(Key::new(&name)).or_insert((name, [None, None])).1[side] = odds);
    }
    // An estimate always differs from other odds. With the same seed on both sides, it differs only if the rules do.
    let is_unsure = |odds: &[Option<Odds>; 2]| matches!(odds, [Some(old), Some(new)] if old.samples() != new.samples());
    let unsure: IndexSet<Key> =
        values.iter().filter(|(_, (_, odds))| is_unsure(odds)).map(|(key, _)| key.clone()).collect();
    let fewest = unsure.iter().flat_map(|key| values[key].1.iter().flatten().filter_map(Odds::samples)).min();
    let mut again = Vec::new();
    for (generator, formulas) in sides.iter().zip(&formulas).filter(|_| !unsure.is_empty()) {
        let functions: Vec<_> = unsure.iter().map(|key| formulas[key]).collect();
        again.push(
            generator
                .question(fewest)
                .answer(&functions, workers)
                .map_err(|problem| generator.rules.report(problem))?,
        );
    }
    let is_same = |old: &Option<Odds>, new: &Option<Odds>| {
        old.as_ref().zip(new.as_ref()).map_or(old.is_none() && new.is_none(), |(old, new)| old.has_same_weights(new))
    };
    let stays = |key: &Key, [old, new]: &[Option<Odds>; 2]| {
        unsure.get_index_of(key).map_or_else(|| is_same(old, new), |index| is_same(&again[0][index], &again[1][index]))
    };
    let (unmoved, moved): (Vec<_>, Vec<_>) = values.into_iter().partition(|(key, (_, odds))| stays(key, odds));
    let (moved, unmoved) =
        (moved.into_iter().map(|(_, value)| value).collect(), unmoved.into_iter().map(|(_, (name, _))| name).collect());
    Ok(Comparison { names, rules: rule_changes(&sides[0].rules, &sides[1].rules), moved, unmoved })
}
