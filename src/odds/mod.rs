//! Distributions of formulas and of whole characters: exact where the budget allows, else simulated.
//!
//! The rules are not written a second time. The engine's own machine runs each instruction, on a
//! source of dice that goes through every outcome in turn.

mod compare;
mod explore;
mod forks;

mod histogram;
mod inquiry;
mod query;
mod question;
mod result;
mod simulate;
mod slice;
mod spread;

pub use compare::{Comparison, RuleChange};
pub use inquiry::{About, OddsTable, Sampling};
pub use query::possible_totals;
use question::{Question, Subject};
pub use result::{Odds, Row};
pub use simulate::{InOrder, Workers};

use crate::diagnostic::Problem;
use crate::dice::exact::TooHard;

/// Why exact work stopped.
#[derive(Debug)]
enum Stop {
    TooHard,
    Problem(Problem),
}

impl From<TooHard> for Stop {
    fn from(_: TooHard) -> Self {
        Self::TooHard
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}
