//! A party as plain data, and its history. Neither depends on the ruleset, so both outlive changes to it.

mod history;
mod members;
mod past;
pub mod patch;
mod recap;
mod why;

pub use history::{Entry, Fact, History, Log, Logged, Move, encode};
pub use members::{HeldRecord, MEMBER_NUMBERS, MemberRecord, Record, json_text};
pub use past::Past;
pub use recap::recap;
pub use why::{Subject, Why};
