//! Everywhere that a name is written, in a ruleset and in those around it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::marks::{Marks, Renamed};
use super::tree::{key_at, path_to, tree};
use super::{Document, Location, Position, Range, positions};
use crate::check::{Effort, check};
use crate::compile::Rules;
use crate::diagnostic::{FileId, Key, Problem, Report, Span, Text};
use crate::ruleset::{Files, Node, Origin};

/// A mistake can hide the next one, so what is left over is looked for this many times.
const ROUNDS: usize = 12;

/// The sections whose keys are names that the compiler keeps track of.
pub(super) const DEFINING: [&str; 8] =
    ["stats", "switches", "formulas", "rolls", "tables", "items", "features", "actions"];

/// A ruleset that has the name, as it is compiled now.
pub(super) struct Root {
    pub path: PathBuf,
    pub rules: Rules,
    pub report: Report,
}

pub(super) struct Uses<'u> {
    pub marks: Marks<'u>,
    /// The keys that lead to its definition, unless it has none, as with `let`.
    pub path: Option<Vec<Key>>,
    pub roots: Vec<Root>,
}

/// Where a file has a name that the compiler only matches by its spelling: as a helper, or as a row's key.
fn spelt<'n>(file: &'n Node, path: &[Key]) -> Vec<&'n Text> {
    let helpers =
        file.get("game").and_then(|game| game.get("helpers")).into_iter().flat_map(Node::list).filter_map(Node::text);
    let rows = file.get("tables").into_iter().flat_map(Node::entries).flat_map(|table| table.node.entries());
    let is_own_key = |key: &&Text| <crate::ruleset::declarations::Table>::RECORD.key(key).is_some();
    let rows = rows.map(|row| &row.key).filter(|key| !is_own_key(key));
    match path {
        [section, name] if &**section == "tables" => helpers.filter(|own| own.key() == *name).collect(),
        [section, name] if matches!(&**section, "stats" | "items" | "features") => {
            rows.filter(|own| Key::loose(own) == Key::loose(name)).collect()
        }
        _ => Vec::new(),
    }
}

/// A problem with its place.
pub(super) fn told(problem: &Problem, report: &Report) -> String {
    let place = problem.span().and_then(|span| report.sources.place(span)).map(|place| format!(" ({place})"));
    format!("{}{}", problem.message, place.unwrap_or_default())
}

impl Uses<'_> {
    /// Marks all that one ruleset has of it. `own` is its definition, where that is no key.
    fn add(&mut self, root: Root, own: Option<Span>) {
        let (sources, mut definitions, mut found) = (&root.rules.game().sources, Vec::from_iter(own), Vec::new());
        if let Some(path) = &self.path {
            for (id, file) in sources.iter() {
                let (is_own, file) = (file.path.is_some(), tree(file, id));
                definitions.extend(key_at(&file, path).map(|key| key.span));
                found.extend(spelt(&file, path).into_iter().filter(|_| is_own).map(|text| text.span));
            }
        }
        let is_it = |definition: Span| {
            definitions.iter().any(|own| (own.file, own.start) == (definition.file, definition.start))
        };
        found.extend(
            root.rules
                .references()
                .iter()
                .filter(|reference| is_it(reference.definition))
                .map(|reference| reference.at),
        );
        found.into_iter().chain(definitions).for_each(|span| self.marks.mark(sources, span));
        self.roots.push(root);
    }

    /// Compiles each ruleset with a new name. What is then reported at the old one is a use too. Gives the new
    /// rules of each, or the problem that is left.
    pub fn try_name(&mut self, new: &str) -> Result<Vec<Rules>, String> {
        for _ in 0..ROUNDS {
            let (before, mut fault, mut has_more, mut compiled) = (self.marks.clone(), None, false, Vec::new());
            for Root { path, rules: old, report } in &self.roots {
                let (rules, after) = check(&Origin::File(path.clone()), &Renamed(&before, new), Effort::Lints);
                let count = |report: &Report, code| report.problems.iter().filter(|other| other.code == code).count();
                for problem in
                    after.problems.iter().filter(|problem| count(&after, problem.code) > count(report, problem.code))
                {
                    let left_over = problem.span().and_then(|span| {
                        let renamed = after.sources.get(span.file);
                        let (mention, path) = (before.mention_at(renamed, span)?, renamed.path.as_deref()?);
                        let start = before.place_before(path, mention.start, new);
                        let file = old.game().sources.iter().find(|(_, file)| file.path.as_deref() == Some(path))?.1;
                        Some((file, start..start + mention.len()))
                            .filter(|(file, range)| file.text.get(range.clone()).is_some())
                    });
                    has_more |= left_over.is_some_and(|(file, range)| self.marks.mark_range(file, range));
                    fault.get_or_insert_with(|| format!("it would lead to a problem: {}", told(problem, &after)));
                }
                compiled.extend(rules);
            }
            if !has_more {
                return fault.map_or(Ok(compiled), Err);
            }
        }
        Err("not every use of it could be found".to_owned())
    }
}

impl Document {
    /// The word at a place, and where it is defined.
    fn name_at(&self, position: Position) -> Option<(&Rules, Span, Span)> {
        let (rules, word) = (self.current_rules()?, self.word_at(positions::offset(self.file(), position)));
        let references = || rules.references().iter().filter(|reference| reference.definition != Span::default());
        let used = references().find(|reference| reference.at.contains(word)).map(|reference| reference.definition);
        let is_defined = || {
            let path = path_to(&tree(self.file(), FileId::default()), word);
            path.is_some_and(|path| path.len() == 2 && DEFINING.contains(&&*path[0]))
                || references()
                    .any(|reference| (reference.definition.file, reference.definition.start) == (word.file, word.start))
        };
        (word.start < word.end).then_some((rules, word, used.or_else(|| is_defined().then_some(word))?))
    }

    /// The name at a place, if it is one that a ruleset defines.
    pub fn name_range(&self, position: Position) -> Option<Range> {
        self.name_at(position).map(|(_, word, _)| positions::range(self.file(), word))
    }

    /// A file around this one is compiled only if it has the name, or `also`.
    pub(super) fn uses<'u>(
        &self,
        position: Position,
        also: &str,
        files: &'u dyn Files,
        others: &[PathBuf],
    ) -> Option<Uses<'u>> {
        let (rules, _, definition) = self.name_at(position)?;
        let sources = &rules.game().sources;
        let path = path_to(&tree(sources.get(definition.file), definition.file), definition);
        let name = sources.text(definition).split('(').next().unwrap_or_default().trim().to_owned();
        let (own, words) = (
            path.is_none().then_some(definition),
            [&name, also].map(|word| word.split('_').next().unwrap_or_default().to_lowercase()),
        );
        let mut uses = Uses { marks: Marks::new(name, files), path, roots: Vec::new() };
        uses.add(Root { path: self.path().to_owned(), rules: rules.clone(), report: self.report.clone() }, own);
        let Some(home) = sources.get(definition.file).path.as_deref().map(|home| files.identify(home)) else {
            return Some(uses);
        };
        let bases: BTreeSet<PathBuf> = rules.files().map(|path| files.identify(path)).collect();
        let around: BTreeSet<PathBuf> = others.iter().map(|path| files.identify(path)).chain(bases.clone()).collect();
        let may_matter = |path: &Path| {
            let text = String::from_utf8_lossy(&files.read(path, crate::limits::FILE_BYTES).unwrap_or_default())
                .to_lowercase();
            let is_ruleset = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            is_ruleset && path != files.identify(self.path()) && words.iter().any(|word| text.contains(word))
        };
        // A base is compiled on its own too, for the rules that a variant replaces.
        for path in around.into_iter().filter(|path| may_matter(path)) {
            if let (Some(rules), report) = check(&Origin::File(path.clone()), files, Effort::Lints)
                && (bases.contains(&path) || rules.files().any(|file| files.identify(file) == home))
            {
                uses.add(Root { path, rules, report }, None);
            }
        }
        Some(uses)
    }

    /// Everywhere that the rules have the name at a place. `others` are files that might extend this one, and
    /// `files` has this one's text as it is.
    pub fn references(&self, position: Position, files: &dyn Files, others: &[PathBuf]) -> Vec<Location> {
        const UNUSED: &str = "zzunheard_of";
        let Some(mut uses) = self.uses(position, UNUSED, files, others) else { return Vec::new() };
        if !uses.marks.is_bundled {
            drop(uses.try_name(UNUSED));
        }
        uses.marks.locations(self.path())
    }
}
