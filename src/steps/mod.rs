//! Running steps and choices.
//!
//! A run is a stack of positions in flat lists of instructions, plus the party. Nothing is held on
//! Rust's own stack between instructions, so a run can be copied and resumed at any of them.

mod answers;
mod arrange;
mod asking;
pub mod assign;
mod choose;
pub mod containers;
pub mod equipping;
pub mod frames;
mod given;
pub mod holdings;
mod input;
pub mod members;
pub mod options;
mod run;
pub mod slots;
mod sprint;
pub mod stacks;
pub mod state;

pub use answers::{Answer, Answers};
pub use given::{Given, GivenStat};
pub use run::Runner;
