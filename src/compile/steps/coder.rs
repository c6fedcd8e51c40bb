//! One routine's instructions, as they are put together.

use crate::compile::formulas::typer::Typer;
use crate::compile::scope::Scope;
use crate::diagnostic::{Key, Span, Text};
use crate::dice::StreamKey;
use crate::game::*;
use crate::limits::{self};

/// Turns steps into a flat list of instructions.
pub struct Coder<'t, 'd> {
    pub typer: &'t mut Typer<'d>,
    pub code: Vec<Instruction>,
    /// The stats that the loops around this step stand at.
    pub unrolled: Vec<ValueId>,
    /// The id of the step at hand.
    pub step_id: Option<Text>,
}

pub fn routine(typer: &mut Typer, routine: RoutineId, scope: Scope, compile: impl FnOnce(&mut Coder)) {
    let (code, scope) = typer.within(scope, |typer| {
        let mut coder = Coder { typer, code: Vec::new(), unrolled: Vec::new(), step_id: None };
        compile(&mut coder);
        coder.code
    });
    typer.draft.game.routines[routine] = Routine { code, frame: scope.frame };
}

impl Coder<'_, '_> {
    /// Adds an instruction. Its name keys its dice, unless the step has an id.
    pub fn emit(&mut self, does: Does, span: Span, name: Option<&str>) -> usize {
        let stream = name.map(|name| {
            let name = self.step_id.take().map_or_else(|| Key::new(name), |id| id.key());
            let mut name: String = name.split_whitespace().collect();
            for &stat in &self.unrolled {
                name = format!("{name}@{}", &*Key::new(&self.typer.draft.game.values[stat].name));
            }
            let streams = &mut self.typer.draft.game.streams;
            *self
                .typer
                .draft
                .known
                .stream_ids
                .entry(name)
                .or_insert_with_key(|name| streams.push(StreamKey::name(name)))
        });
        let work = limits::STEP_WORK + does.exprs().iter().map(|expr| u64::from(expr.size)).sum::<u64>();
        self.code.push(Instruction { does, span, stream, work });
        self.code.len() - 1
    }

    pub fn close_branch(&mut self, branch: usize, target: usize, first_controlled: usize) {
        let end = self.code.len();
        if let Does::Branch { otherwise, controls, .. } = &mut self.code[branch].does {
            (*otherwise, *controls) = (target, first_controlled..end);
        }
    }

    pub fn close_loop(&mut self, start: usize, branch: usize, span: Span) {
        self.emit(Does::Jump(start), span, None);
        self.close_branch(branch, self.code.len(), start);
    }

    /// Works a value out once, and gives a way to read it again.
    pub fn remember(&mut self, value: Expr, name: Option<&str>) -> Expr {
        let (local, ty, span) = (self.typer.draft.scope.temporary(), value.ty.clone(), value.span);
        let unwritten = Span { end: span.start, ..span };
        self.emit(Does::Assign(Place::Local(local), value), span, name);
        Expr::new(Op::Local(local), ty, unwritten)
    }

    /// Runs `compile`, and then forgets the locals that it named.
    pub fn nested(&mut self, compile: impl FnOnce(&mut Self)) {
        let outer = self.typer.draft.scope.locals.len();
        compile(self);
        self.typer.draft.scope.locals.truncate(outer);
    }
}
