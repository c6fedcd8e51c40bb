//! Whom odds are asked about.

use crate::eval::World;
use crate::game::Game;
use crate::play::Generator;

pub enum Subject<'q> {
    /// The subject of a world, as it is.
    Fixed(World<'q>),
    /// All the characters that a generator makes.
    Generated(&'q Generator),
}

pub struct Question<'q> {
    pub game: &'q Game,
    pub subject: Subject<'q>,
    /// Simulates this many, and does not try for exact odds.
    pub samples: Option<u64>,
    pub seed: u64,
}
