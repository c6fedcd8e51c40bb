//! Follows `extends`, and reads the merged result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Ruleset;
use super::grid::Ending;
use super::merge::{Lookalike, Merger, ReplacedCreation};
use super::printed::Printed;
use super::tidy::{Coverage, tidy};
use super::{Declared, Files, Node, Origin, decode, parse_toml};
use crate::diagnostic::{Code, FileId, Problem, Problems, Sources, Span, Text};
use crate::limits;

/// A ruleset with all that it extends.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub ruleset: Ruleset,
    /// The merged tree that `ruleset` was read from.
    pub tree: Node,
    /// The file that was asked for.
    pub top: FileId,
    /// The game that it is a variant of, if it is one.
    pub base: Option<Base>,
    pub lookalikes: Vec<Lookalike>,
    pub replaced_creation: Option<ReplacedCreation>,
    /// The file of a save's custom things.
    pub custom: Option<FileId>,
    /// Where variants removed things, by path.
    pub removed: FxHashMap<String, Span>,
    /// Whether a mistake has hidden some declarations, so that unknown names are to be expected.
    pub is_partial: bool,
    /// Whether it is a bundled ruleset as it comes, which the project's own tests have checked for slips.
    pub is_trusted: bool,
}

#[derive(Clone, Debug)]
pub struct Base {
    pub origin: Origin,
    /// Its file, and all that that extends.
    pub files: FxHashSet<FileId>,
}

impl Loaded {
    /// With the items and features of one more file, whose ids are new.
    pub fn with_things(&self, file: Node, problems: &mut Problems) -> Self {
        let custom = Some(file.span.file);
        let more = Ruleset::read(&tidy(file, Ruleset::shape(), "", problems).0, problems).unwrap_or_default();
        let mut loaded = Self { custom, is_trusted: false, ..self.clone() };
        for (own, new) in [(&mut loaded.ruleset.items, &more.items), (&mut loaded.ruleset.features, &more.features)] {
            *own = own.iter().chain(new.iter()).cloned().collect();
        }
        loaded
    }
}

/// Gives nothing if a file cannot be read or parsed.
pub fn load(origin: &Origin, files: &dyn Files, sources: &mut Sources, problems: &mut Problems) -> Option<Loaded> {
    let mut loader = Loader {
        files,
        sources,
        problems,
        layers: Vec::new(),
        ancestors: FxHashMap::default(),
        done: FxHashMap::default(),
        path: Vec::new(),
        bytes: 0,
        is_partial: false,
    };
    let top = loader.visit(origin, None)?;
    let base = loader.game_under(top);
    let Loader { layers, ancestors, is_partial, .. } = loader;
    let mut merger = Merger::new(&ancestors, sources, problems);
    let named = layers.iter().find(|layer| names_game(layer)).and_then(|game| ancestors.get(&game.span.file));
    for layer in layers {
        let is_part = named.is_some_and(|parts| parts.contains(&layer.span.file));
        merger.add_layer(layer, is_part);
    }
    let replaced_creation = merger.replaced_creation.take();
    let (tree, lookalikes, removed) = merger.finish();
    Some(Loaded {
        ruleset: Ruleset::read(&tree, problems)?,
        tree,
        top,
        base,
        lookalikes,
        replaced_creation,
        custom: None,
        removed,
        is_partial,
        is_trusted: false,
    })
}

fn names_game(layer: &Node) -> bool {
    layer.get("game").is_some_and(|game| game.get("name").is_some())
}

struct Loader<'a> {
    files: &'a dyn Files,
    sources: &'a mut Sources,
    problems: &'a mut Problems,
    /// Each file once, after all that it extends.
    layers: Vec<Node>,
    ancestors: FxHashMap<FileId, FxHashSet<FileId>>,
    done: FxHashMap<Origin, Option<FileId>>,
    /// The files being read, with the `extends` that led to each.
    path: Vec<(Origin, String, Option<Span>)>,
    bytes: usize,
    is_partial: bool,
}

impl Loader<'_> {
    /// The first file that names a game. If only the top one does, and it has no rules of its own, it
    /// just gathers the parts of one game.
    fn game_under(&self, top: FileId) -> Option<Base> {
        let (last, bases) = self.layers.split_last()?;
        let has_rules = last.entries().iter().any(|entry| !matches!(&*entry.key, "game" | "sheet" | "tests"));
        let is_game = |layer: &Node| layer.get("create").or(layer.get("stats")).is_some();
        let named = bases.iter().find(|layer| names_game(layer));
        let file = named.or(bases.first().filter(|first| has_rules && (is_game(first) || !is_game(last))))?.span.file;
        let origin = self.done.iter().find(|(_, done)| **done == Some(file) && file != top)?.0.clone();
        Some(Base { origin, files: self.ancestors.get(&file)?.iter().copied().chain([file]).collect() })
    }

    fn visit(&mut self, origin: &Origin, asked_at: Option<Span>) -> Option<FileId> {
        let identity = origin.identity(self.files);
        if let Some(start) = self.path.iter().position(|(open, ..)| *open == identity) {
            let names: Vec<&str> =
                self.path[start..].iter().chain([&self.path[start]]).map(|(_, name, _)| &**name).collect();
            let problem = Problem::new(Code::ExtendsLoop, format!("a ruleset extends itself: {}", names.join(" -> ")));
            let spans = asked_at.into_iter().chain(self.path[start + 1..].iter().filter_map(|(.., span)| *span));
            self.problems
                .push(spans.fold(problem, Problem::at).help("remove one of these, so that the chain ends at a base"));
            return None;
        }
        if let Some(&done) = self.done.get(&identity) {
            return done;
        }
        self.path.push((identity.clone(), origin.name(), asked_at));
        let file = self.layer(origin, asked_at);
        self.path.pop();
        self.done.insert(identity, file);
        file
    }

    fn read(&mut self, origin: &Origin) -> Result<FileId, Problem> {
        if self.sources.iter().count() >= limits::RULESET_FILES {
            return Err(Problem::over_limit("this ruleset reads too many files", limits::RULESET_FILES, "file"));
        }
        let bytes = origin.read(self.files, limits::FILE_BYTES)?;
        self.bytes += bytes.len();
        if self.bytes > limits::RULESET_BYTES {
            return Err(Problem::over_limit("this ruleset and its bases are too large", limits::RULESET_BYTES, "byte"));
        }
        let path = if let Origin::File(path) = origin { Some(path.as_path()) } else { None };
        let text = decode(bytes, &origin.name(), path, self.sources)?;
        Ok(self.sources.add(origin.name(), text, path.map(ToOwned::to_owned)))
    }

    fn layer(&mut self, origin: &Origin, asked_at: Option<Span>) -> Option<FileId> {
        let read = self.read(origin).map_err(|problem| asked_at.into_iter().fold(problem, Problem::at));
        let file = self.problems.keep(read)?;
        let mut tree = parse_toml(self.sources.get(file), file, self.problems)?;
        if let (Some(format), Some(_)) = (tree.entry("format"), tree.get("ruleset")) {
            let problem = Problem::new(Code::WrongFile, format!("{} is a save, not a ruleset", origin.name()))
                .at(format.key.span);
            self.problems.push(problem.help(format!(
                "see its characters with `rulekit show {}`",
                crate::diagnostic::words::argument(&origin.name())
            )));
            return None;
        }
        let (mut ancestors, mut problems) = (FxHashSet::default(), std::mem::take(self.problems));
        let read = |path: &Text| self.table_file(origin, path).inspect(|(text, _)| ancestors.extend([text.span.file]));
        let printed = Printed::take_from(&mut tree, read, &mut problems);
        *self.problems = problems;
        let printed = printed?;
        let (mut tree, coverage) = tidy(tree, Ruleset::shape(), "", self.problems);
        printed.put_into(&mut tree);
        self.is_partial |= coverage == Coverage::Partial;
        let written: Vec<Text> =
            tree.take("extends").and_then(|bases| Vec::read(&bases, self.problems)).unwrap_or_default();
        let bases: Vec<Option<FileId>> = written.iter().map(|base| self.base(origin, base)).collect();
        for base in bases {
            ancestors.extend(self.ancestors.get(&base?).into_iter().flatten().copied().chain(base));
        }
        self.ancestors.insert(file, ancestors);
        self.layers.push(tree);
        Some(file)
    }

    fn table_file(&mut self, ruleset: &Origin, written: &Text) -> Result<(Text, Ending), Problem> {
        let refusal = |message: String| Problem::new(Code::WrongFile, message).at(written.span);
        let ending = match written.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).as_deref() {
            Some("csv") => Ending::Csv,
            Some("tsv" | "tab") => Ending::Tsv,
            Some("md" | "markdown" | "txt") => Ending::Other,
            Some("xls" | "xlsx" | "ods" | "numbers") => {
                return Err(refusal(format!("`{written}` is a spreadsheet's own kind of file"))
                    .help("save it as CSV, in UTF-8"));
            }
            _ => {
                let problem = refusal(format!("`{written}` is not the name of a table's file"));
                return Err(problem.help("it has to end in `.csv`, `.tsv`, `.md` or `.txt`"));
            }
        };
        let file = ruleset.table_file(written, self.files).and_then(|origin| self.read(&origin));
        let file = file.map_err(|problem| problem.at(written.span))?;
        let text = &self.sources.get(file).text;
        Ok((Text::in_place(&text.as_str().into(), Span::new(file, 0..text.len())), ending))
    }

    fn base(&mut self, variant: &Origin, written: &Text) -> Option<FileId> {
        let meant = || crate::diagnostic::closest(written, super::bundled_names());
        let place = |problem: Problem| {
            meant().into_iter().fold(problem.at(written.span), |problem, name| problem.fix(written.span, name))
        };
        let origin = self.problems.keep(variant.follow(written).map_err(place))?;
        self.visit(&origin, Some(written.span))
    }
}
