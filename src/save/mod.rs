//! The save file: one readable TOML file for a party and its history.
//!
//! The readable part is the truth, and people edit it. `[history]` also holds a snapshot of what
//! rulekit last wrote. Comparing the two finds hand edits, and comparing the snapshot with
//! today's values finds what a changed ruleset did.

mod comments;
mod entries;
mod file;
mod last_known;
mod open;
mod read;
mod size;
mod snapshot;
mod write;

pub use file::{SaveFile, is_save};
pub use open::Save;

/// The version of the format that this release writes. It reads no later one.
pub const FORMAT: i64 = 2;
