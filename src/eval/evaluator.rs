//! The evaluator's own state: its frames, its allowance of work and its trace.

use index_vec::IndexVec;

use super::{Happened, Luck, Outcome, Seen, Source, Trace, What, World};
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::limits;

#[derive(Clone, Copy, Default)]
pub(super) struct Cached {
    pub version: u64,
    pub member: u32,
    pub value: i64,
}

/// Works out formulas about a world. It changes nothing there but local values and the heap.
pub struct Evaluator<'g, S = Luck> {
    pub world: World<'g>,
    /// A trace needs the plain form.
    pub form: Form<'g>,
    pub source: S,
    pub trace: Option<Box<Trace>>,
    pub work: u64,
    /// Where the locals of the running function or routine start.
    pub base: usize,
    pub(super) depth: usize,
    /// The entries of the lists that are being built.
    pub(super) stack: Vec<i64>,
    /// Formulas are worked out once for each state, or a chain of them could take for ever.
    pub(super) cache: IndexVec<ValueId, Cached>,
    pub(super) presence: super::presence::Presence,
}

impl<'g, S: Source> Evaluator<'g, S> {
    pub fn new(world: World<'g>, source: S) -> Self {
        let (form, cache) =
            (Form::plain(world.game), IndexVec::from_vec(vec![Cached::default(); world.game.values.len()]));
        Self {
            world,
            form,
            source,
            trace: None,
            work: 0,
            base: 0,
            depth: 0,
            stack: Vec::new(),
            cache,
            presence: Default::default(),
        }
    }

    #[inline(always)]
    pub fn game(&self) -> &'g Game {
        self.world.game
    }

    #[inline(always)]
    pub fn local(&mut self, local: LocalId) -> &mut i64 {
        &mut self.world.run.locals[self.base + local.index()]
    }

    /// Does something with another member as the subject.
    pub fn as_member<T>(&mut self, member: MemberId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.world.subject, member);
        let result = work(self);
        self.world.subject = outer;
        result
    }

    /// Turns to a member, with a fresh allowance of work.
    pub fn look_at(&mut self, member: MemberId) -> &mut Self {
        (self.world.subject, self.work) = (member, 0);
        self
    }

    #[inline]
    pub fn charge(&mut self, work: u64) -> Outcome<()> {
        self.work += work;
        if self.work > limits::WORK { Err(too_much_work()) } else { Ok(()) }
    }

    /// Works out a function of some arguments.
    #[inline]
    pub fn call(&mut self, function: FunctionId, arguments: &[i64]) -> Outcome {
        let function = &self.form.functions[function];
        match function.body.op {
            Op::Const(value) => Ok(value),
            Op::Stored(stat)
                if self.trace.is_none()
                    && let Some(value) = self.world.own(stat) =>
            {
                Ok(value)
            }
            _ => self.call_in_frame(function, arguments),
        }
    }

    #[inline(never)]
    fn call_in_frame(&mut self, function: &'g Function, arguments: &[i64]) -> Outcome {
        self.enter(function, arguments, Self::operand)
    }

    /// Does something with a function's body as it is written, with its arguments in place.
    pub fn in_frame<T>(
        &mut self,
        function: FunctionId,
        arguments: &[i64],
        work: impl FnOnce(&mut Self, &'g Expr) -> Outcome<T>,
    ) -> Outcome<T> {
        self.enter(&self.game().functions[function], arguments, work)
    }

    /// Works with a routine's formulas without running it. Its first locals are given.
    pub fn in_routine<T>(&mut self, routine: RoutineId, locals: &[i64], work: impl FnOnce(&mut Self) -> T) -> T {
        let (base, size) = (self.world.run.locals.len(), self.game().routines[routine].frame);
        self.world.run.locals.extend(locals.iter().copied().chain(std::iter::repeat(crate::value::UNSET)).take(size));
        let outer = std::mem::replace(&mut self.base, base);
        let result = work(self);
        self.base = outer;
        self.world.run.locals.truncate(base);
        result
    }

    #[inline]
    fn enter<T>(
        &mut self,
        Function { body, frame, .. }: &'g Function,
        arguments: &[i64],
        work: impl FnOnce(&mut Self, &'g Expr) -> Outcome<T>,
    ) -> Outcome<T> {
        self.charge(body.size.into())?;
        let base = self.world.run.locals.len();
        for index in 0..*frame {
            self.world.run.locals.push(arguments.get(index).copied().unwrap_or_default());
        }
        let outer = std::mem::replace(&mut self.base, base);
        self.depth += 1;
        let result = if self.depth < 4 { work(self, body) } else { self.go_deep(body, work) };
        self.depth -= 1;
        self.base = outer;
        self.world.run.locals.truncate(base);
        result
    }

    #[inline(never)]
    fn go_deep<T>(&mut self, body: &'g Expr, work: impl FnOnce(&mut Self, &'g Expr) -> Outcome<T>) -> Outcome<T> {
        if self.depth > limits::FORMULA_CHAIN {
            let problem =
                Problem::over_limit("too many formulas wait on one another", limits::FORMULA_CHAIN, "formula")
                    .at(body.span);
            return Err(problem.help("look for a bonus or a `when` that depends on what it changes"));
        }
        limits::with_stack(|| work(self, body))
    }

    /// Records an event, if there is a trace.
    #[inline]
    pub fn record(&mut self, happened: impl FnOnce(&World<'g>) -> Happened) {
        if let Some(trace) = &mut self.trace {
            trace.record(self.world.subject, happened(&self.world));
        }
    }

    /// Where the parts of the next thing seen will start.
    #[inline]
    pub(super) fn mark(&self) -> usize {
        self.trace.as_ref().map_or(0, |trace| trace.seen.len())
    }

    #[inline]
    pub fn see(&mut self, mark: usize, span: Span, describe: impl FnOnce(&World<'g>) -> (What, String)) {
        if let Some(trace) = &mut self.trace {
            let (what, shown) = describe(&self.world);
            trace.add(mark, Seen { span, what, shown, parts: Vec::new() }, self.depth);
        }
    }

    /// Does something whose reading is of no interest to a trace.
    #[inline]
    pub fn unseen<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let trace = self.trace.take();
        let result = work(self);
        if trace.is_some() {
            self.trace = trace;
        }
        result
    }

    /// Does something whose dice are no part of the rules, so that nobody rolls them or is told of them.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.source.set_aside(true);
        let result = self.unseen(work);
        self.source.set_aside(outer);
        result
    }

    /// Works something out afresh, and gives all that it looked at.
    pub fn watched(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome<(i64, Vec<Seen>)> {
        self.world.touch();
        let form = std::mem::replace(&mut self.form, Form::plain(self.world.game));
        let outer = self.trace.replace(Box::default());
        let value = work(self);
        self.form = form;
        let trace = std::mem::replace(&mut self.trace, outer);
        Ok((value?, trace.unwrap_or_default().seen))
    }
}

#[cold]
fn too_much_work() -> Problem {
    let most = crate::diagnostic::words::grouped(limits::WORK / limits::STEP_WORK);
    Problem::new(Code::OverLimit, "this is too much work for one command")
        .help(format!("look for a loop that never ends; the limit is about {most} steps"))
}
