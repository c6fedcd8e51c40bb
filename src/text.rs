//! Small helpers for a program that prints what the library gives, or reads what a person types.

use crate::diagnostic::Key;
pub use crate::diagnostic::words::{argument, cause, clip, count, list, printable};
pub use crate::dice::total_as_face;
pub use crate::ruleset::looks_like_ruleset;
pub use crate::save::is_save;
pub use crate::sheet::{WIDTH, columns, csv_field, escape_markdown, safe_json, wrap};

/// Whether two names are the same but for letter case, spaces and punctuation.
pub fn is_same_name(one: &str, other: &str) -> bool {
    Key::loose(one) == Key::loose(other)
}

/// A whole number as a person types it, such as `1,000`.
pub fn read_whole(text: &str) -> Option<i64> {
    crate::value::Decimal::parse_whole(text)
}

/// Faces as a person types them, with commas or spaces between them.
pub fn read_faces(text: &str) -> Result<Vec<i64>, String> {
    crate::dice::read_faces(text).map_err(|problem| problem.message.clone())
}

/// Says that the faces given were too few, if they were.
pub fn ran_out(extra_dice: usize) -> Option<String> {
    crate::play::ran_out(extra_dice)
}
