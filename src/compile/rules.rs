//! A loaded ruleset: the way into the compiler.

use std::path::PathBuf;
use std::sync::Arc;

use super::Compiler;
use super::scope::Scope;
use crate::diagnostic::{Problem, Problems, Report, Sources, Span, Text};
use crate::game::{Expr, FunctionId, Game, RoutineId, Type};
use crate::ruleset::{self, Files, Loaded, Origin, Step};

/// A use of a name, and the name's definition.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub at: Span,
    pub definition: Span,
    /// False where it is only set, or given a bonus.
    pub is_use: bool,
}

/// A ruleset that has been loaded and compiled.
#[derive(Clone, Debug)]
pub struct Rules {
    compiler: Box<Compiler>,
    origin: Origin,
}

impl Rules {
    /// Loads a ruleset and all that it extends. The report of a broken one has every error in it.
    pub fn load(origin: &Origin, files: &dyn Files) -> Result<Self, Report> {
        Self::unless_broken(Self::analyse(origin, files))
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
        let compiler = loaded.map(|loaded| Box::new(Compiler::run(Arc::new(loaded), &sources, &problems)));
        let problems = compiler.as_ref().map_or(problems, |compiler| compiler.problems.clone()).sorted();
        (compiler.map(|compiler| Self { compiler, origin: origin.clone() }), Report { sources, problems })
    }

    /// These rules, with the `[items]` and `[features]` of some more TOML.
    pub(crate) fn with_things(&self, name: &str, text: String) -> Result<Self, Report> {
        let (mut sources, mut problems) = (self.game().sources.clone(), Problems::default());
        let file = sources.add(name, text, None);
        let loaded = ruleset::parse_toml(sources.get(file), file, &mut problems)
            .map(|tree| self.loaded().with_things(tree, &mut problems));
        Self::unless_broken(Self::compile(loaded, &self.origin, sources, problems))
    }

    pub(crate) fn game(&self) -> &Game {
        &self.compiler.game
    }

    /// So that a template can be added, for problems to point into.
    pub(crate) fn sources_mut(&mut self) -> &mut Sources {
        &mut self.compiler.game.sources
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.compiler.loaded
    }

    pub(crate) fn references(&self) -> &[Reference] {
        &self.compiler.references
    }

    pub(crate) fn report(&self, problem: Problem) -> Report {
        self.game().sources.report(problem)
    }

    /// Text from the command line, as a source that problems can point into.
    pub(crate) fn typed(&mut self, name: &str, text: &str) -> Text {
        let file = self.compiler.game.sources.add(name, text.to_owned(), None);
        Text::new(text, Span::new(file, 0..text.len()))
    }

    fn extend<T>(&mut self, compile: impl FnOnce(&mut Compiler) -> T) -> Result<T, Report> {
        let compiler = &mut *self.compiler;
        let earlier = std::mem::take(&mut compiler.problems);
        compiler.is_typed = true;
        let compiled = compile(compiler);
        let problems = std::mem::replace(&mut compiler.problems, earlier);
        match problems.errors() {
            0 => Ok(compiled),
            _ => Err(Report { sources: compiler.game.sources.clone(), problems: problems.sorted() }),
        }
    }

    /// Compiles a further formula, which may roll. With no type its dice and tables are rolled, and
    /// with [`Type::Unknown`] it is left as it is.
    pub(crate) fn formula(&mut self, text: &Text, wanted: Option<&Type>) -> Result<FunctionId, Report> {
        self.extend(|compiler| {
            compiler.function(Scope::default(), |compiler| {
                let expr: Expr = compiler.parsed(text);
                match wanted {
                    Some(ty) => compiler.coerce(expr, ty),
                    None => compiler.settle(expr),
                }
            })
        })
    }

    /// Compiles a formula from the command line. `name` says where it was typed.
    pub(crate) fn typed_formula(
        &mut self,
        name: &str,
        text: &str,
        wanted: Option<&Type>,
    ) -> Result<FunctionId, Report> {
        let text = self.typed(name, text);
        self.formula(&text, wanted)
    }

    /// Compiles a further step.
    pub(crate) fn assignment(&mut self, text: &Text) -> Result<RoutineId, Report> {
        self.extend(|compiler| {
            let routine = compiler.game.routines.push(Default::default());
            compiler.routine(routine, Scope::default(), |compiler| compiler.block(&[Step::Assignment(text.clone())]));
            routine
        })
    }
}
