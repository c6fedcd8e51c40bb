//! What the evaluator saw and did, when someone wants to know.

use crate::diagnostic::Span;
use crate::dice::{Pool, RolledDie};
use crate::game::*;
use crate::value::Comparison;

/// Past this many values a trace keeps only dice, so that its memory is bounded.
const MOST_SEEN: usize = 200_000;
/// Parts are kept this many formulas down, so that no later walk of them can overflow the stack.
const DEEPEST_SEEN: usize = 40;
/// The most rolls that are remembered for one local value.
const MOST_REMEMBERED: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// What the running step or formula has looked at so far.
    pub seen: Vec<Seen>,
    pub(crate) span: Span,
    /// Counts the instructions run, so that the events of one can be told from those of the next.
    turn: usize,
    pub(crate) step: Option<(RoutineId, usize)>,
    /// The dice behind each local value, by its place on the stack.
    locals: rustc_hash::FxHashMap<usize, Vec<Seen>>,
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
    Rank(ThingId),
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
        /// What the thing, or this copy of it, is called.
        name: String,
    },
    StateSet {
        name: String,
        field: FieldId,
        old: i64,
        new: i64,
    },
    Told(Telling, String),
    Joined,
    Retired,
    Returned,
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

impl Trace {
    /// Takes all that was seen from `mark` on as the parts of one more, which is `depth` formulas down.
    pub(super) fn add(&mut self, mark: usize, seen: Seen, depth: usize) {
        self.count += 1;
        let is_roll = matches!(seen.what, What::Roll(..));
        if is_roll && self.count < 2 * MOST_SEEN || self.count < MOST_SEEN && depth < DEEPEST_SEEN {
            let parts = self.seen.split_off(mark.min(self.seen.len()));
            self.seen.push(Seen { parts, ..seen });
        }
    }

    /// Records an event, with all that was seen since the last one.
    pub(super) fn record(&mut self, member: MemberId, happened: Happened) {
        let seen = std::mem::take(&mut self.seen);
        self.events.push(Event { member, span: self.span, step: self.step, turn: self.turn, seen, happened });
    }

    pub fn begin_step(&mut self, span: Span, step: (RoutineId, usize)) {
        (self.span, self.step) = (span, Some(step));
        self.turn += 1;
        self.seen.clear();
    }

    /// Keeps the dice behind a local value, by its place on the stack.
    pub fn remember(&mut self, place: usize) {
        let mut rolls = Vec::new();
        self.seen.iter().for_each(|seen| seen.rolls(&mut rolls));
        let rolls = rolls.into_iter().take(MOST_REMEMBERED).map(|roll| Seen { span: Span::default(), ..roll.clone() });
        self.locals.insert(place, rolls.collect());
    }

    /// Sees those dice again.
    pub(super) fn recall(&mut self, place: usize) {
        self.seen.extend(self.locals.get(&place).into_iter().flatten().cloned());
    }
}
