//! The one way to ask something of a party, with or without a person to answer its questions.

use super::{Command, Options, Order};
use crate::eval::{Asks, Question};
use crate::record::Entry;

/// A change to a party, and how much a person is asked about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What is done.
    pub task: Task,
    /// Answers that the task gives in advance are never asked for.
    pub asks: Asks,
    /// Whether each roll is asked for, as real dice show it.
    pub real_dice: bool,
    /// Where the game may have changed since the replies were given, the [mark](Question::mark) of each one's
    /// question. One that no longer has it is asked again.
    pub marks: Vec<Option<u32>>,
}

/// What a [`Request`] does.
#[derive(Clone, Debug)]
pub enum Task {
    /// Makes so many characters. The first to be made found the party.
    Make(Options, u64),
    /// Carries out an order.
    Play(Box<Order>),
}

/// How far a [`Request`] got.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one at a time")]
pub enum Attempt {
    /// Nothing has changed. Attempt it again with a reply to this.
    Ask(Box<Question>),
    /// It is done, and is in the history.
    Done(Entry),
}

impl Request {
    /// A request for a task, an [`Order`] or a [`Command`].
    pub fn new(task: impl Into<Task>, asks: Asks) -> Self {
        Self { task: task.into(), asks, real_dice: false, marks: Vec::new() }
    }
}

impl From<Order> for Task {
    fn from(order: Order) -> Self {
        Self::Play(Box::new(order))
    }
}

impl From<Command> for Task {
    fn from(command: Command) -> Self {
        Order::from(command).into()
    }
}
