//! What the evaluator saw and did, when someone wants to know.

use super::{Machine, Outcome, Source};
use crate::diagnostic::Span;
use crate::dice::{Pool, RolledDie};
use crate::game::*;
use crate::value::Comparison;

/// Past this many values a trace keeps only dice, so that its memory is bounded.
const MOST_SEEN: usize = 200_000;
/// Parts are kept this many formulas down, so that no later walk of them can overflow the stack.
const DEEPEST_SEEN: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// What the running step or formula has looked at so far.
    pub seen: Vec<Seen>,
    pub(crate) span: Span,
    /// Counts the instructions run, so that the events of one can be told from those of the next.
    pub(crate) turn: usize,
    pub(crate) step: Option<(RoutineId, usize)>,
    /// The dice behind each local value, by its place on the stack.
    pub(crate) locals: rustc_hash::FxHashMap<usize, Vec<Seen>>,
    count: usize,
}

/// A part of a formula, and what it came to.
#[derive(Clone, Debug)]
pub struct Seen {
    pub span: Span,
    pub what: What,
    pub shown: String,
    pub parts: Vec<Seen>,
}

#[derive(Clone, Debug)]
pub enum What {
    /// With its bonuses.
    Value(ValueId),
    Stored(MemberId, ValueId),
    /// A function, named roll or field, with the formula that gave it.
    Formula(FunctionId),
    Roll(Pool, Vec<RolledDie>),
    Bonus(ThingId, Effect),
    Row(TableId, usize),
    /// One entry of a list that is gone through.
    Entry(String),
    Other,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub member: MemberId,
    pub span: Span,
    /// The routine and instruction, unless a command did this directly.
    pub step: Option<(RoutineId, usize)>,
    pub turn: usize,
    pub seen: Vec<Seen>,
    pub happened: Happened,
}

#[derive(Clone, Debug)]
pub enum Happened {
    /// `wanted` differs from `new` where a bound was met.
    Set {
        stat: ValueId,
        old: i64,
        new: i64,
        wanted: i64,
        formula: Option<Span>,
    },

    Tested {
        holds: bool,
        sides: Option<(Comparison, [(Span, String); 2])>,
        controls: std::ops::Range<usize>,
    },
    Chose {
        label: String,
        answer: String,
        how: How,
    },
    Handled {
        handling: Handling,
        thing: ThingId,
        count: i64,
    },
    StateSet {
        thing: ThingId,
        field: FieldId,
        old: i64,
        new: i64,
    },
    Told(Telling, String),
    Joined,
    Retired,
    Became(KindId),
    /// A step only rolled, named a value or called other steps.
    Ran,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    Answered,
    Default,
    Random,
}

impl Seen {
    /// Every roll in it, in the order rolled.
    pub fn rolls<'s>(&'s self, found: &mut Vec<&'s Seen>) {
        self.parts.iter().for_each(|part| part.rolls(found));
        if matches!(self.what, What::Roll(..)) {
            found.push(self);
        }
    }
}

impl<'g, S: Source> Machine<'g, S> {
    /// Records an event, with all that was seen since the last one.
    #[inline]
    pub fn record(&mut self, happened: impl FnOnce(&Self) -> Happened) {
        if self.trace.is_some() {
            let happened = happened(self);
            if let Some(trace) = &mut self.trace {
                let seen = std::mem::take(&mut trace.seen);
                trace.events.push(Event {
                    member: self.subject,
                    span: trace.span,
                    step: trace.step,
                    turn: trace.turn,
                    seen,
                    happened,
                });
            }
        }
    }

    /// Where the parts of the next thing seen will start.
    #[inline]
    pub(crate) fn mark(&self) -> usize {
        self.trace.as_ref().map_or(0, |trace| trace.seen.len())
    }

    #[inline]
    pub(crate) fn see(&mut self, mark: usize, span: Span, describe: impl FnOnce(&Self) -> (What, String)) {
        if self.trace.is_some() {
            let (what, shown) = describe(self);
            self.add_seen(mark, Seen { span, what, shown, parts: Vec::new() });
        }
    }

    fn add_seen(&mut self, mark: usize, seen: Seen) {
        let Some(trace) = &mut self.trace else { return };
        trace.count += 1;
        if matches!(seen.what, What::Roll(..)) && trace.count < 2 * MOST_SEEN
            || trace.count < MOST_SEEN && self.depth < DEEPEST_SEEN
        {
            let parts = trace.seen.split_off(mark.min(trace.seen.len()));
            trace.seen.push(Seen { parts, ..seen });
        }
    }

    /// Does something whose reading is of no interest to a trace.
    pub(crate) fn unseen<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let trace = self.trace.take();
        let result = work(self);
        self.trace = trace;
        result
    }

    /// Does something whose dice are no part of the rules, so that nobody rolls them or is told of them.
    pub(crate) fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.source.set_aside(true);
        let result = self.unseen(work);
        self.source.set_aside(outer);
        result
    }

    #[cold]
    pub(super) fn traced(&mut self, expr: &'g Expr) -> Outcome {
        let mark = self.mark();
        let value = self.compute(expr)?;
        let what = match &expr.op {
            Op::Call(function, ..) => What::Formula(*function),
            Op::Local(local) if expr.span.start < expr.span.end && expr.ty.is_numeric() => {
                if let Some(trace) = &mut self.trace {
                    trace.seen.extend(trace.locals.get(&(self.base + local.index())).into_iter().flatten().cloned());
                }
                What::Other
            }
            Op::Fold(_, list) if !matches!(list.op, Op::List(_)) => What::Other,
            Op::Field(..)
            | Op::Cell(..)
            | Op::CellByKey(_)
            | Op::Lookup(..)
            | Op::RollDice(_)
            | Op::Has(_)
            | Op::Of(_)
            | Op::Pick(_) => What::Other,
            Op::Property(..) if expr.ty != Type::Text => What::Other,
            _ => return Ok(value),
        };
        self.see(mark, expr.span, |machine| (what, machine.show(value, &expr.ty)));
        Ok(value)
    }
}
