//! What is wrong with a ruleset as a whole.

pub mod cycles;
pub mod idle;
pub mod slips;
