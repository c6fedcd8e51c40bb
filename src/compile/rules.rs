//! A loaded ruleset: the way into the compiler.

use std::path::PathBuf;
use std::sync::Arc;

use super::draft::Draft;
use super::known::Known;
use super::usage::{Reference, Usage};
use crate::diagnostic::{Problem, Problems, Report, Sources};
use crate::game::Game;
use crate::ruleset::{self, Files, Loaded, Origin};

/// A ruleset that has been loaded and compiled. It never changes, so it is cheap to clone and threads can share it.
#[derive(Clone, Debug)]
pub struct Rules(pub(super) Arc<Finished>);

/// All that the compiler hands on.
#[derive(Clone, Debug)]
pub(super) struct Finished {
    pub game: Game,
    pub known: Known,
    pub usage: Usage,
    pub loaded: Arc<Loaded>,
    pub origin: Origin,
}

impl Rules {
    /// Loads a ruleset and all that it extends. The report of a broken one has every error in it.
    pub fn load(origin: &Origin, files: &dyn Files) -> Result<Self, Report> {
        let (mut sources, mut problems) = Default::default();
        let is_trusted = matches!(origin, Origin::Bundled(_));
        let loaded =
            ruleset::load(origin, files, &mut sources, &mut problems).map(|loaded| Loaded { is_trusted, ..loaded });
        Self::unless_broken(Self::compile(loaded, origin, sources, problems))
    }

    /// Loads one of the rulesets that come with rulekit.
    pub fn bundled(name: &str) -> Result<Self, Report> {
        Self::load(&Origin::File(PathBuf::new()).follow(name)?, &ruleset::NoFiles)
    }

    /// Loads a ruleset from its text. It can extend bundled rulesets. `name` is used in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, Report> {
        struct One<'a>(&'a str, &'a str);
        impl Files for One<'_> {
            fn read(&self, path: &std::path::Path, _: usize) -> std::io::Result<Vec<u8>> {
                (path.as_os_str() == self.0).then(|| self.1.into()).ok_or(std::io::ErrorKind::NotFound.into())
            }
        }
        Self::load(&Origin::File(name.into()), &One(name, text))
    }

    /// Rules with nothing in them, for dice and sums alone.
    pub(crate) fn none() -> Result<Self, Report> {
        Self::parse("", "")
    }

    /// The name of the game.
    pub fn name(&self) -> &str {
        &self.game().name
    }

    fn unless_broken((rules, mut report): (Option<Self>, Report)) -> Result<Self, Report> {
        report.problems.retain(|problem| problem.severity == crate::diagnostic::Severity::Error);
        rules.filter(|_| report.problems.is_empty()).ok_or(report)
    }

    /// Compiles as much as can be. Rules that come with errors must not be run.
    pub(crate) fn analyse(origin: &Origin, files: &dyn Files) -> (Option<Self>, Report) {
        let (mut sources, mut problems) = Default::default();
        let loaded = ruleset::load(origin, files, &mut sources, &mut problems);
        Self::compile(loaded, origin, sources, problems)
    }

    fn compile(
        loaded: Option<Loaded>,
        origin: &Origin,
        sources: Sources,
        problems: Problems,
    ) -> (Option<Self>, Report) {
        let Some(loaded) = loaded else { return (None, Report { sources, problems: problems.sorted() }) };
        let Draft { game, known, usage, loaded, problems, .. } =
            super::passes::compile(&Arc::new(loaded), &sources, &problems);
        let rules = Self(Arc::new(Finished { game, known, usage, loaded, origin: origin.clone() }));
        (Some(rules), Report { sources, problems: problems.sorted() })
    }

    /// These rules, with the `[items]` and `[features]` of some more TOML.
    pub(crate) fn with_things(&self, name: &str, text: String) -> Result<Self, Report> {
        let (mut sources, mut problems) = (self.game().sources.clone(), Problems::default());
        let file = sources.add(name, text, None);
        let loaded = ruleset::parse_toml(sources.get(file), file, &mut problems)
            .map(|tree| self.loaded().with_things(tree, &mut problems));
        Self::unless_broken(Self::compile(loaded, &self.0.origin, sources, problems))
    }

    pub(crate) fn game(&self) -> &Game {
        &self.0.game
    }

    /// The files that it was read from. Bundled ones are not among them.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.game().sources.iter().filter_map(|(_, file)| file.path.as_deref())
    }

    /// Whether making one character can touch the others, so that they have to be made as one [`Campaign`](crate::Campaign).
    pub fn makes_characters_together(&self) -> bool {
        self.game().creation_is_shared()
    }

    /// Where it was loaded from.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.0.loaded
    }

    /// The words that restore one of a thing's uses or tracks.
    pub(crate) fn restored_by(
        &self,
        thing: crate::game::ThingId,
        field: crate::game::FieldId,
    ) -> impl Iterator<Item = &str> {
        self.0
            .known
            .restored
            .values()
            .filter(move |(_, restored)| restored.contains(&(thing, field)))
            .map(|(word, _)| &**word)
    }

    pub(crate) fn references(&self) -> &[Reference] {
        &self.0.usage.references
    }

    pub(crate) fn report(&self, problem: Problem) -> Report {
        self.game().sources.report(problem)
    }
}
