//! Running steps and choices.
//!
//! A run is a stack of positions in flat lists of instructions, plus the party. Nothing is held on
//! Rust's own stack between instructions, so a run can be copied and resumed at any of them.

mod answers;
mod arrange;
mod asking;
mod assign;
mod choose;
mod describe;
mod holdings;
mod members;
mod run;
mod slots;
