//! The one evaluator. Where its dice come from, and whether it keeps a trace, are its parameters.

mod compute;
mod conditions;
mod dialogue;
mod lists;
mod luck;
mod read;
mod rolls;
mod show;
mod source;
mod state;
mod tables;
mod things;
mod trace;
mod values;

pub use conditions::{Breach, Tense};
pub use dialogue::{Asks, Dialogue, Offer, Question, QuestionKind, Reply};
pub use luck::Luck;
pub use show::times;
pub use source::{Answer, Source};
pub use state::{Entries, Frame, Holding, Member, Run};
pub use trace::{Event, Happened, How, Seen, Trace, What};
pub use values::if_any;

use index_vec::IndexVec;

use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::limits;

pub type Outcome<T = i64> = Result<T, Problem>;

/// Heap indexes from here on are the machine's own. Lower ones are the game's.
const OWN_HEAP: i64 = 1 << 40;

#[derive(Clone, Copy, Default)]
struct Cached {
    stamp: u64,
    member: u32,
    value: i64,
}

pub struct Machine<'g, S = Luck> {
    pub game: &'g Game,
    /// Whoever changes this directly calls [`Machine::touch`].
    pub run: Run,
    pub heap: Heap,
    pub source: S,
    pub trace: Option<Trace>,
    pub answers: Vec<Answer>,
    /// Whether the game master has overruled requirements.
    pub force: bool,
    /// Whether characters are being tried in bulk, so that nobody reads why one is unqualified.
    pub is_terse: bool,
    /// The stats that were past a bound before the command.
    pub overruled: Vec<(MemberId, ValueId)>,
    pub work: u64,
    pub restarts: u32,
    /// The member that names refer to.
    pub subject: MemberId,
    /// Where the locals of the running function or routine start.
    pub(crate) base: usize,
    depth: usize,
    /// Formulas are worked out once for each state, or a chain of them could take for ever.
    cache: IndexVec<ValueId, Cached>,
    stamp: u64,
}

impl<'g, S: Source> Machine<'g, S> {
    pub fn new(game: &'g Game, source: S) -> Self {
        Self {
            game,
            run: Run::default(),
            heap: Heap::default(),
            source,
            trace: None,
            answers: Vec::new(),
            force: false,
            is_terse: false,
            overruled: Vec::new(),
            work: 0,
            restarts: 0,
            subject: MemberId::PARTY,
            base: 0,
            depth: 0,
            cache: IndexVec::from_vec(vec![Cached::default(); game.values.len()]),
            stamp: 1,
        }
    }

    /// Forgets every formula's value, since the state has changed.
    #[inline]
    pub fn touch(&mut self) {
        self.stamp += 1;
    }

    #[inline]
    pub fn member(&self) -> &Member {
        &self.run.members[self.subject]
    }

    #[inline]
    pub fn member_mut(&mut self) -> &mut Member {
        self.touch();
        &mut self.run.members[self.subject]
    }

    /// Does something with another member as the subject.
    pub fn as_member<T>(&mut self, member: MemberId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.subject, member);
        let result = work(self);
        self.subject = outer;
        result
    }

    /// Turns to a member, with a fresh allowance of work.
    pub fn look_at(&mut self, member: MemberId) -> &mut Self {
        (self.subject, self.work) = (member, 0);
        self
    }

    #[inline]
    pub fn charge(&mut self, work: u64) -> Outcome<()> {
        self.work += work;
        if self.work > limits::WORK { Err(too_much_work()) } else { Ok(()) }
    }

    #[inline]
    pub fn object(&self, value: i64) -> Option<&Object> {
        if value < OWN_HEAP { self.game.heap.get(value) } else { self.heap.get(value - OWN_HEAP) }
    }

    pub fn keep(&mut self, object: Object) -> i64 {
        self.game.heap.find(&object).unwrap_or_else(|| self.heap.add(object) + OWN_HEAP)
    }

    pub fn keep_text(&mut self, text: &str) -> i64 {
        self.keep(Object::Text(text.into()))
    }

    pub fn text(&self, value: i64) -> &str {
        self.object(value).and_then(Object::text).unwrap_or("none")
    }

    pub fn entries(&self, list: i64) -> &[i64] {
        self.object(list).and_then(Object::list).unwrap_or_default()
    }

    pub fn name_of(&self, member: MemberId) -> &str {
        self.run.members.get(member).map_or("nobody", |member| self.text(member.stats[ValueId::NAME.index()]))
    }

    /// Works out a function of some arguments.
    #[inline(always)]
    pub fn call(&mut self, function: FunctionId, arguments: &[i64]) -> Outcome {
        let Function { body, frame, .. } = &self.game.functions[function];
        match body.op {
            Op::Const(value) => Ok(value),
            // With no locals and no depth, a frame would only cost time.
            _ if *frame == 0 && self.depth == 0 => {
                self.charge(body.size.into())?;
                self.depth = 1;
                let result = self.eval(body);
                self.depth = 0;
                result
            }
            _ => self.call_in_frame(function, arguments),
        }
    }

    #[inline(never)]
    fn call_in_frame(&mut self, function: FunctionId, arguments: &[i64]) -> Outcome {
        self.in_frame(function, arguments, Self::eval)
    }

    /// Does something with a function's body, with its arguments in place.
    #[inline]
    pub(crate) fn in_frame<T>(
        &mut self,
        function: FunctionId,
        arguments: &[i64],
        work: impl FnOnce(&mut Self, &'g Expr) -> Outcome<T>,
    ) -> Outcome<T> {
        let Function { body, frame, .. } = &self.game.functions[function];
        self.charge(body.size.into())?;
        let base = self.run.locals.len();
        for index in 0..*frame {
            self.run.locals.push(arguments.get(index).copied().unwrap_or_default());
        }
        let outer = std::mem::replace(&mut self.base, base);
        self.depth += 1;
        let result = if self.depth < 4 { work(self, body) } else { self.go_deep(body, work) };
        self.depth -= 1;
        self.base = outer;
        self.run.locals.truncate(base);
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
}

#[cold]
fn too_much_work() -> Problem {
    let most = crate::diagnostic::words::grouped(limits::WORK / limits::STEP_WORK);
    Problem::new(Code::OverLimit, "this is too much work for one command")
        .help(format!("look for a loop that never ends; the limit is about {most} steps"))
}
