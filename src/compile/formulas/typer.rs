//! The typer's own state, and the functions that it makes.

use rustc_hash::FxHashMap;

use crate::compile::draft::Draft;
use crate::compile::fit::build;
use crate::compile::scope::Scope;
use crate::diagnostic::{Problem, Span, Text};
use crate::game::*;
use crate::limits::{self, with_stack};
use crate::ruleset::Step;

/// Turns formulas into typed expressions. A definition is compiled when its type is first needed.
pub struct Typer<'d> {
    pub draft: &'d mut Draft,
    /// Steps in fields and rows. They are compiled last, as nothing depends on their types.
    pub deferred: Vec<(RoutineId, Vec<Step>, Scope)>,
    /// The stats whose types were guessed wrongly, with the right ones.
    pub corrections: FxHashMap<ValueId, Type>,
    /// Where a definition needed itself.
    pub looped_at: Option<Span>,
    /// Nodes compiled so far. Functions are compiled once for each mix of types, which could explode.
    pub nodes: usize,
    depth: usize,
}

impl<'d> Typer<'d> {
    pub fn new(draft: &'d mut Draft) -> Self {
        let (deferred, corrections) = Default::default();
        Self { draft, deferred, corrections, looped_at: None, nodes: 0, depth: 0 }
    }
}

impl Typer<'_> {
    /// Runs `compile` in another scope, and gives that scope back with the result.
    pub fn within<T>(&mut self, scope: Scope, compile: impl FnOnce(&mut Self) -> T) -> (T, Scope) {
        let outer = std::mem::replace(&mut self.draft.scope, scope);
        self.depth += 1;
        let result = if self.depth > 2 { with_stack(|| compile(self)) } else { compile(self) };
        self.depth -= 1;
        (result, std::mem::replace(&mut self.draft.scope, outer))
    }

    pub fn function(&mut self, scope: Scope, compile: impl FnOnce(&mut Self) -> Expr) -> FunctionId {
        let function = self.draft.game.functions.push(Function::default());
        self.fill(function, scope, compile);
        function
    }

    /// A function of what has been worked out already.
    pub fn function_of(&mut self, body: Expr, frame: usize) -> FunctionId {
        let function = self.finished(body, frame);
        self.draft.game.functions.push(function)
    }

    pub fn fill(&mut self, function: FunctionId, scope: Scope, compile: impl FnOnce(&mut Self) -> Expr) {
        let (body, scope) = self.within(scope, compile);
        self.draft.game.functions[function] = self.finished(body, scope.frame);
    }

    fn finished(&self, body: Expr, frame: usize) -> Function {
        Function {
            signed: build::is_signed(self.draft, &body),
            ladder: build::ladder_of(self.draft, &body),
            body,
            frame,
        }
    }

    /// Whether a definition may be started. If not, the chain is too long and that is reported.
    pub fn has_room(&mut self, span: Span) -> bool {
        if self.depth >= limits::FORMULA_CHAIN {
            self.draft.problems.push(
                Problem::over_limit("too many formulas wait on one another", limits::FORMULA_CHAIN, "formula").at(span),
            );
        }
        self.depth < limits::FORMULA_CHAIN
    }

    /// Runs `compile`, and then forgets the locals that it named.
    pub fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.draft.scope.locals.len();
        let result = compile(self);
        self.draft.scope.locals.truncate(outer);
        result
    }

    /// Compiles something in which `it` is one entry of a list.
    pub fn with_it<T>(&mut self, ty: Type, compile: impl FnOnce(&mut Self) -> T) -> (LocalId, T) {
        self.nested(|typer| (typer.draft.scope.bind(Text::new("it", Span::default()), ty), compile(typer)))
    }
}
