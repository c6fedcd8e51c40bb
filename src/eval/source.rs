//! Where dice and answers come from.

use super::Outcome;
use crate::dice::{Die, Pool, RolledDie, StreamKey};
use crate::game::{ChoiceId, FunctionId, StreamId};

pub trait Source {
    /// A named step is about to run.
    fn enter(&mut self, _step: StreamId, _name: StreamKey) {}

    /// A character is starting over.
    fn start_over(&mut self) {}

    /// Rolls a whole pool. `dice` is given when the single dice are wanted.
    fn roll(&mut self, pool: &Pool, dice: Option<&mut Vec<RolledDie>>) -> Outcome;

    /// One of `count` options, each as likely as the others.
    fn pick(&mut self, count: usize) -> usize;

    fn weighted(&mut self, weights: &[u64]) -> usize;

    /// A pick that differs between the characters of a batch, for as long as it can.
    fn deal(&mut self, count: usize) -> usize {
        self.pick(count)
    }

    /// Whether dice that are rolled now come from the table.
    fn has_real_dice(&self) -> bool {
        false
    }

    /// Keeps the table's dice out of rolls that are rulekit's own, or lets them in again. Gives the old setting.
    fn set_aside(&mut self, _is_aside: bool) -> bool {
        false
    }

    fn prompt(&mut self) -> Option<&mut dyn Prompt> {
        None
    }
}

/// A person who can be asked.
pub trait Prompt {
    /// The answer as `--set` would give it, or nothing to leave it to the ruleset.
    fn answer(&mut self, question: &Question) -> Outcome<Option<String>>;

    /// Faces from real dice, or nothing to have them rolled.
    fn faces(&mut self, die: Die, count: u32) -> Outcome<Option<Vec<i64>>>;

    /// Is told what the dice that are about to be rolled are for.
    fn rolling_for(&mut self, _step: &str) {}
}

#[derive(Clone, Debug)]
pub struct Question {
    pub label: String,
    pub asking: Asking,
    /// The member's stats so far, as one line.
    pub so_far: String,
    /// Why the last answer was refused.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Asking {
    /// `count` of the offers. With `is_free`, any text will do too.
    Pick { offers: Vec<Offer>, count: usize, is_free: bool, default: Option<String> },
    /// A typed value.
    Value { hint: String, default: Option<String> },
    /// Two of the stats, or none.
    Swap(Vec<Offer>),
    /// One of the numbers for each stat, in the stats' order.
    Place { stats: Vec<Offer>, numbers: Vec<i64> },
    /// One score for each stat, in the stats' order. Each score comes with its cost.
    Spend { stats: Vec<Offer>, points: i64, costs: Vec<(i64, i64)> },
}

#[derive(Clone, Debug)]
pub struct Offer {
    /// What to answer for it.
    pub answer: String,
    pub name: String,
    /// What it does.
    pub about: String,
}

/// An answer given beforehand, as with `--set`.
#[derive(Clone, Debug)]
pub struct Answer {
    pub choice: ChoiceId,
    pub text: String,
    /// For an input that was given as dice or a sum.
    pub formula: Option<FunctionId>,
}
