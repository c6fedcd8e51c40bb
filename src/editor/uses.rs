//! Everywhere that a name is written, in a ruleset and in those around it, and giving it another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::tree::{key_at, path_to, strings, tree};
use super::{Document, Location, Position, Range, positions};
use crate::check::{Effort, check};
use crate::compile::Rules;
use crate::diagnostic::{FileId, Key, Report, Severity, SourceFile, Sources, Span, Text};
use crate::ruleset::{Files, Node, Origin};

/// A mistake can hide the next one, so what is left over is looked for this many times.
const ROUNDS: usize = 6;

/// The sections whose keys are names that the compiler keeps track of.
const DEFINING: [&str; 8] = ["stats", "switches", "formulas", "rolls", "tables", "items", "features", "actions"];

/// A file, and the runs of bytes in it that are the name.
struct Marked {
    text: String,
    places: BTreeSet<(usize, usize)>,
}

struct Search<'s> {
    files: &'s dyn Files,
    word: String,
    /// The keys that lead to its definition, unless it has none, as with `let`.
    path: Option<Vec<Key>>,
    marked: BTreeMap<PathBuf, Marked>,
    /// Each ruleset that has it, as it was compiled before.
    roots: Vec<(PathBuf, Rules, Report)>,
    is_bundled: bool,
}

/// The files, with the name changed wherever it has been found.
struct Renamed<'r>(&'r Search<'r>, &'r str);

impl Files for Renamed<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        let Some(Marked { text, places }) = self.0.marked.get(&self.identify(path)) else {
            return self.0.files.read(path, limit);
        };
        let (mut renamed, mut from) = (String::new(), 0);
        for &(start, end) in places {
            renamed.extend([text.get(from..start).unwrap_or_default(), self.1]);
            from = end;
        }
        Ok((renamed + &text[from..]).into())
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.0.files.identify(path)
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each place in a text where a word stands whole, with what is before and after it.
fn words_in<'t>(text: &'t Text, word: &'t str) -> impl Iterator<Item = (Span, &'t str, &'t str)> {
    text.split(|c| !is_letter(c)).filter(move |own| Key::same(own, word)).map(move |own| {
        let start = own.as_ptr() as usize - text.as_ptr() as usize;
        (text.part(own).span, text[..start].trim_end(), text[start + own.len()..].trim_start())
    })
}

impl Search<'_> {
    fn mark(&mut self, sources: &Sources, span: Span) {
        let SourceFile { path, text, .. } = sources.get(span.file);
        let Some(path) = path else { return self.is_bundled = true };
        // A function's definition has its inputs, and a use can have a count or a path.
        let written = Text::new(sources.text(span), span);
        let span = words_in(&written, &self.word).next().map_or(span, |(word, ..)| word);
        let marked = self
            .marked
            .entry(self.files.identify(path))
            .or_insert_with(|| Marked { text: text.clone(), places: BTreeSet::new() });
        marked.places.insert((span.start as usize, span.end as usize));
    }

    /// A test's commands and answers are not compiled, so they are read as the command line would.
    fn in_tests(&self, file: &Node, path: &[Key]) -> Vec<Span> {
        let is_action = &*path[0] == "actions" && path.len() == 2;
        let is_thing = matches!(&*path[0], "items" | "features");
        let tests = file.get("tests").into_iter().flat_map(|tests| tests.get("add").unwrap_or(tests).list());
        let stages =
            tests.flat_map(|test| std::iter::once(test).chain(test.get("then").into_iter().flat_map(Node::list)));
        let (mut found, mut commands) = (Vec::new(), Vec::new());
        for stage in stages {
            let answers = stage.get("set").into_iter().flat_map(Node::entries).filter(|_| !is_thing && !is_action);
            found.extend(answers.flat_map(|answer| words_in(&answer.key, &self.word).map(|(span, ..)| span)));
            let keys: &[&str] = if is_thing { &["commands", "set"] } else { &["commands"] };
            keys.iter().filter_map(|key| stage.get(key)).for_each(|node| strings(node, &mut commands));
        }
        let is_meant = |&(_, before, after): &(Span, &str, &str)| {
            let is_set = after.trim_start_matches(['+', '-', '*', '/']).starts_with('=');
            if is_action || is_thing { !is_set && (before == "do") == is_action } else { is_set }
        };
        found.extend(
            commands
                .into_iter()
                .flat_map(|command| words_in(command, &self.word).filter(is_meant).map(|(span, ..)| span)),
        );
        found
    }

    /// Marks all that one ruleset has of it. `own` is its definition, where that is no key.
    fn add(&mut self, root: &Path, (rules, report): (Rules, Report), own: Option<Span>) {
        let (sources, mut definitions, mut found) = (&rules.game().sources, Vec::from_iter(own), Vec::new());
        if let Some(path) = &self.path {
            for (id, file) in sources.iter() {
                let file = tree(file, id);
                definitions.extend(key_at(&file, path).map(|key| key.span));
                found.extend(self.in_tests(&file, path));
            }
        }
        let is_it = |definition: Span| {
            definitions.iter().any(|own| (own.file, own.start) == (definition.file, definition.start))
        };
        found.extend(
            rules.references().iter().filter(|reference| is_it(reference.definition)).map(|reference| reference.at),
        );
        found.into_iter().chain(definitions).for_each(|span| self.mark(sources, span));
        self.roots.push((root.to_owned(), rules, report));
    }

    /// Where a place in a renamed file was before.
    fn place_before(&self, path: &Path, place: usize, new: &str) -> usize {
        let places = self.marked.get(&self.files.identify(path)).into_iter().flat_map(|marked| &marked.places);
        places.fold(
            place,
            |place, &(start, end)| if start < place { (place + end - start).saturating_sub(new.len()) } else { place },
        )
    }

    /// Compiles each ruleset with the new name. What is then reported at the old one is a use too.
    fn try_name(&mut self, new: &str) -> Result<(), String> {
        for _ in 0..ROUNDS {
            let (mut left_over, mut fault) = (Vec::new(), None);
            for (root, old, before) in &self.roots {
                let (rules, after) = check(&Origin::File(root.clone()), &Renamed(self, new), Effort::Lints);
                let is_fresh = |problem: &&crate::diagnostic::Problem| {
                    let count =
                        |report: &Report| report.problems.iter().filter(|other| other.code == problem.code).count();
                    count(&after) > count(before)
                };
                for problem in after.problems.iter().filter(is_fresh) {
                    let span = problem.span().unwrap_or_default();
                    let (written, path) =
                        (Text::new(after.sources.text(span), span), after.sources.get(span.file).path.as_ref());
                    match (words_in(&written, &self.word).next(), path) {
                        (Some((word, ..)), Some(path)) => {
                            let start = self.place_before(path, word.start as usize, new);
                            let file = old.game().sources.iter().find(|(_, file)| file.path.as_ref() == Some(path));
                            left_over.extend(file.map(|(id, _)| {
                                (old.game().sources.clone(), Span::new(id, start..start + word.range().len()))
                            }));
                        }
                        _ => fault = fault.or(Some(format!("it would lead to a problem: {}", problem.message))),
                    }
                }
                let means_the_same = rules.is_some_and(|rules| rules.references().len() == old.references().len());
                fault = fault
                    .or((!means_the_same).then(|| format!("`{new}` is written already, and would come to mean this")));
            }
            if left_over.is_empty() {
                return fault.map_or(Ok(()), Err);
            }
            left_over.into_iter().for_each(|(sources, span)| self.mark(&sources, span));
        }
        Err("not every use of it could be found".to_owned())
    }

    fn locations(&self, own: &Path) -> Vec<Location> {
        let in_file = |(path, Marked { text, places }): (&PathBuf, &Marked)| {
            let mut sources = Sources::default();
            let id = sources.add("", text.clone(), None);
            let file = Some(path.clone()).filter(|path| *path != self.files.identify(own));
            let range = |&(start, end): &(usize, usize)| positions::range(sources.get(id), Span::new(id, start..end));
            places.iter().map(|place| Location { file: file.clone(), range: range(place) }).collect::<Vec<_>>()
        };
        self.marked.iter().flat_map(in_file).collect()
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

    fn search<'s>(&self, position: Position, files: &'s dyn Files, others: &[PathBuf]) -> Option<Search<'s>> {
        let (rules, _, definition) = self.name_at(position)?;
        let sources = &rules.game().sources;
        let path = path_to(&tree(sources.get(definition.file), definition.file), definition);
        let word = sources.text(definition).split('(').next().unwrap_or_default().trim().to_owned();
        let own = path.is_none().then_some(definition);
        let mut search = Search { files, word, path, marked: BTreeMap::new(), roots: Vec::new(), is_bundled: false };
        search.add(self.path(), (rules.clone(), self.report.clone()), own);
        let Some(home) = sources.get(definition.file).path.as_ref().filter(|_| own.is_none()) else {
            return Some(search);
        };
        let bases: BTreeSet<PathBuf> = rules.files().map(|path| files.identify(path)).collect();
        let around: BTreeSet<PathBuf> = others.iter().map(|path| files.identify(path)).chain(bases.clone()).collect();
        let (home, word) = (files.identify(home), search.word.to_lowercase());
        let has_word = |path: &&PathBuf| {
            let text = files.read(path, crate::limits::FILE_BYTES).unwrap_or_default();
            **path != files.identify(self.path()) && String::from_utf8_lossy(&text).to_lowercase().contains(&word)
        };
        // A base is compiled on its own too, for the rules that a variant replaces.
        for root in around.iter().filter(has_word) {
            if let (Some(rules), report) = check(&Origin::File(root.clone()), files, Effort::Lints)
                && (bases.contains(root) || rules.files().any(|file| files.identify(file) == home))
            {
                search.add(root, (rules, report), None);
            }
        }
        Some(search)
    }

    /// Everywhere that the name at a place is written. `others` are files that might extend this one, and
    /// `files` has this one's text as it is.
    pub fn references(&self, position: Position, files: &dyn Files, others: &[PathBuf]) -> Vec<Location> {
        let Some(mut search) = self.search(position, files, others) else { return Vec::new() };
        if !search.is_bundled {
            drop(search.try_name(&format!("{}_as_nobody_calls_it", search.word)));
        }
        search.locations(self.path())
    }

    /// The places to write a new name at, or why the rules would not then be the same.
    pub fn rename(
        &self,
        position: Position,
        new: &str,
        files: &dyn Files,
        others: &[PathBuf],
    ) -> Result<Vec<Location>, String> {
        let mut search = self.search(position, files, others).ok_or("this is not a name that the ruleset defines")?;
        if search.is_bundled {
            return Err(format!("`{}` is a name in a bundled ruleset, which cannot be changed", search.word));
        }
        if !crate::formula::is_name(new) {
            return Err(format!("`{new}` is not a name; use letters, digits and `_`"));
        }
        if self.report.count(Severity::Error) > 0 {
            return Err("mend the errors first, since they can hide a use".to_owned());
        }
        if !Key::same(new, &search.word) {
            search.try_name(new)?;
        }
        Ok(search.locations(self.path()))
    }
}
