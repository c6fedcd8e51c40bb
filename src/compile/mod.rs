//! Declarations to a [`Game`]: names to indexes, types, and cycles.
//!
//! Each definition is compiled when it is first needed. A mistake leaves a value of unknown type
//! that fits anywhere, so the work goes on and one mistake is reported once.

mod actions;
mod additions;
mod builtins;
mod calls;
mod choices;
mod coerce;
mod cycles;
mod declare;
mod entries;
mod expr;
mod fields;
mod figures;
mod idle;
mod kinds;
mod known;
mod links;
mod lists;
mod money;
mod names;
mod operators;
mod origins;
mod pools;
mod reading;
mod rounding;
mod rules;
mod scope;
mod sheet;
mod slips;
mod slots;
mod statements;
mod steps;
mod tables;
mod things;
mod usage;
mod values;

pub(crate) use additions::Additions;
pub use builtins::FUNCTIONS;
pub use names::{BUILT_IN_NAMES, property_names};
pub use rules::Rules;
pub use usage::Reference;

use std::sync::Arc;

use known::{Known, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use usage::Usage;

use crate::diagnostic::{Key, Problem, Problems, Sources, Span};
use crate::game::*;
use crate::ruleset::{Loaded, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Waiting,
    Compiling,
    Done,
}

/// One pass over a ruleset, or over what is added to finished rules.
#[derive(Default)]
struct Compiler {
    game: Game,
    known: Known,
    usage: Usage,
    loaded: Arc<Loaded>,
    problems: Problems,
    /// Steps in fields and rows. They are compiled last, as nothing depends on their types.
    deferred: Vec<(RoutineId, Vec<Step>, scope::Scope)>,
    scope: scope::Scope,
    code: Vec<Instruction>,
    /// The types of stats, as an earlier pass found them.
    hints: FxHashMap<ValueId, Type>,
    guessed_wrong: bool,
    /// Where a definition needed itself.
    looped_at: Option<Span>,
    /// The words of names that were refused, which would be unknown wherever they are used.
    excused: FxHashSet<Key>,
    depth: usize,
    /// Nodes compiled so far. Functions are compiled once for each mix of types, which could explode.
    nodes: usize,
    /// Whether the text was typed on the command line.
    is_typed: bool,
    /// Whether it is a roll or question whose working is shown, so that no misreading goes unseen.
    is_shown: bool,
}

/// A stat can be read before the step that shows its type. It is then taken for a number, and if
/// that turns out wrong the pass is repeated.
const MOST_PASSES: usize = 6;

impl Compiler {
    fn run(loaded: Arc<Loaded>, sources: &Sources, problems: &Problems) -> Self {
        let mut hints = FxHashMap::default();
        let mut passes = 1;
        loop {
            let game = Game { sources: sources.clone(), ..Game::default() };
            let mut compiler =
                Self { game, loaded: loaded.clone(), problems: problems.clone(), hints, ..Self::default() };
            compiler.pass(passes == MOST_PASSES);
            if !compiler.guessed_wrong || passes == MOST_PASSES {
                return compiler;
            }
            (hints, passes) = (compiler.hints, passes + 1);
        }
    }

    fn pass(&mut self, is_last: bool) {
        let loaded = self.loaded.clone();
        let ruleset = &loaded.ruleset;
        self.declare(ruleset);
        self.creation(ruleset);
        self.actions(ruleset);
        self.finish_things(ruleset);
        self.known.tables.indices().for_each(|table| self.table(table));
        self.deferred_steps();
        self.finish_values();
        self.limits(ruleset);
        self.layout(&ruleset.sheet);
        self.unused_templates();
        self.check_cycles();
        self.check_slips();
        self.check_idle(ruleset);
        if is_last && self.guessed_wrong {
            self.problems.push(
                Problem::new(crate::diagnostic::Code::WrongType, "the types of the stats depend on each other")
                    .help("give the stats a `type`"),
            );
        }
        if self.problems.errors() == 0 {
            self.find_party_formulas();
            self.blank_members();
        }
    }

    /// Reports a problem, and gives the stand-in for what could not be compiled.
    fn fail(&mut self, problem: Problem) -> Expr {
        let span = problem.span().unwrap_or_default();
        self.problems.push(problem);
        Expr::unknown(span)
    }

    /// The source text of a span, for a message.
    fn quote(&self, span: Span) -> String {
        crate::diagnostic::words::clip(&self.game.sources.quote(span), 120).into_owned()
    }

    fn refer(&mut self, at: Span, definition: Span) {
        self.usage.references.push(Reference { at, definition, is_use: true });
    }

    fn refer_to_change(&mut self, at: Span, definition: Span) {
        self.usage.references.push(Reference { at, definition, is_use: false });
    }

    fn text_const(&mut self, text: &str, span: Span) -> Expr {
        Expr::constant(self.game.heap.add(Object::Text(text.into())), Type::Text, span)
    }

    fn list_const(&mut self, entries: impl IntoIterator<Item = i64>, entry: Type, span: Span) -> Expr {
        Expr::constant(self.game.heap.add(Object::List(entries.into_iter().collect())), entry.list(), span)
    }
}
