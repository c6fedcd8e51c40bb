//! A party as plain data, and its history. Neither depends on the ruleset, so both outlive changes to it.

mod history;
#[cfg(feature = "web")]
mod lookup;
mod members;
mod past;
pub mod patch;
mod recap;
mod why;

#[cfg(feature = "web")]
pub use history::Signature;
pub use history::{Entry, Fact, History, Log, Logged, Move, Thrown, encode};
pub use members::{HeldRecord, MEMBER_NUMBERS, MemberRecord, Record, json_text};
pub use past::Past;
pub use recap::recap;
pub use why::{Subject, Why};
