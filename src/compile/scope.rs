//! Local names, and the functions and routines that hold them.

use std::sync::Arc;

use super::Compiler;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::limits::{self, with_stack};

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub locals: Vec<Local>,
    pub frame: usize,
    /// The stat being assigned, whose name then means its stored value.
    pub assigning: Option<Op>,
    /// The stats that the unrolled loops around this step stand at.
    pub unrolled: Vec<ValueId>,
    /// The id of the step being compiled.
    pub step_id: Option<Text>,
    /// What each `let` was first given, and what each choice or `each` goes through.
    pub first_values: Vec<(LocalId, Arc<Expr>)>,
    pub options: Vec<(LocalId, Arc<Expr>)>,
    /// For each `let` that names a stat, the local that has the stat's value at that step.
    pub snapshots: Vec<(LocalId, LocalId)>,
    /// Whether dice are refused here, so that none are suggested.
    pub is_steady: bool,
    /// A count that is only compared with 0.
    pub only_whether: Option<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Local {
    pub name: Text,
    /// A local, or a constant.
    pub op: Op,
    pub ty: Type,
}

impl Scope {
    /// A scope whose first local is `it`.
    pub fn about(ty: Type) -> Self {
        let mut scope = Self::default();
        scope.bind(Text::new("it", Span::default()), ty);
        scope
    }

    pub fn temporary(&mut self) -> LocalId {
        self.frame += 1;
        LocalId::new(self.frame - 1)
    }

    pub fn bind(&mut self, name: Text, ty: Type) -> LocalId {
        let local = self.temporary();
        self.locals.push(Local { name, op: Op::Local(local), ty });
        local
    }

    pub fn first_value(&self, local: LocalId) -> Option<&Expr> {
        self.first_values.iter().rfind(|(known, _)| *known == local).map(|(_, value)| &**value)
    }

    pub fn options_of(&self, local: LocalId) -> Option<&Expr> {
        self.options.iter().rfind(|(known, _)| *known == local).map(|(_, options)| &**options)
    }

    pub fn find(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|local| Key::same(&local.name, name))
    }
}

impl Compiler {
    /// Runs `compile` in another scope, and gives that scope back with the result.
    pub(super) fn within<T>(&mut self, scope: Scope, compile: impl FnOnce(&mut Self) -> T) -> (T, Scope) {
        let outer = std::mem::replace(&mut self.scope, scope);
        self.depth += 1;
        let result = if self.depth > 2 { with_stack(|| compile(self)) } else { compile(self) };
        self.depth -= 1;
        (result, std::mem::replace(&mut self.scope, outer))
    }

    /// Runs `compile`, and then forgets the locals that it named.
    pub(super) fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.locals.len();
        let result = compile(self);
        self.scope.locals.truncate(outer);
        result
    }

    pub(super) fn function(&mut self, scope: Scope, compile: impl FnOnce(&mut Self) -> Expr) -> FunctionId {
        let function = self.game.functions.push(Function::default());
        self.fill(function, scope, compile);
        function
    }

    pub(super) fn fill(&mut self, function: FunctionId, scope: Scope, compile: impl FnOnce(&mut Self) -> Expr) {
        let (body, scope) = self.within(scope, compile);
        let signed = self.is_signed(&body);
        self.game.functions[function] = Function { body, frame: scope.frame, signed };
    }

    /// Whether a definition may be started. If not, the chain is too long and that is reported.
    pub(super) fn has_room(&mut self, span: Span) -> bool {
        if self.depth >= limits::FORMULA_CHAIN {
            self.problems.push(
                Problem::over_limit("too many formulas wait on one another", limits::FORMULA_CHAIN, "formula").at(span),
            );
        }
        self.depth < limits::FORMULA_CHAIN
    }

    /// Refuses a local name that would hide another name.
    pub(super) fn check_local(&mut self, name: &Text) {
        let other = match self.scope.find(name) {
            _ if Key::same(name, "it") => return,
            Some(local) => Some(local.name.span),
            None => self.known.symbols.get(&name.key()).map(|(_, other)| other.span),
        };
        if !self.check_name(name) {
            return;
        }
        if let Some(other) = other {
            let problem = Problem::new(Code::DuplicateName, format!("the name `{name}` is taken")).at(name.span);
            let problem = if other == Span::default() { problem } else { problem.label(other, "by this") };
            self.problems.push(problem.help(format!("give this one another name, such as `this_{name}`")));
        }
    }

    pub(super) fn declare_local(&mut self, name: &Text, ty: Type) -> LocalId {
        self.check_local(name);
        self.scope.bind(name.clone(), ty)
    }

    /// Compiles something in which `it` is one entry of a list.
    pub(super) fn with_it<T>(&mut self, ty: Type, compile: impl FnOnce(&mut Self) -> T) -> (LocalId, T) {
        self.nested(|compiler| (compiler.scope.bind(Text::new("it", Span::default()), ty), compile(compiler)))
    }
}
