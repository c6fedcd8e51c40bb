//! Where dice and answers come from.

use super::{Dialogue, Outcome};
use crate::dice::{Pool, RolledDie, StreamKey};
use crate::game::StreamId;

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

    /// The questions and replies, where a person is asked.
    fn dialogue(&mut self) -> Option<&mut Dialogue> {
        None
    }
}
