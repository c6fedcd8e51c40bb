//! What rules are tuned for.

use crate::game::{ChoiceId, ValueId};

/// What is known of the characters before any is made.
pub struct Job<'j> {
    /// The choices that have an answer. All the others are left to the ruleset.
    pub answered: &'j [ChoiceId],
    pub switches: &'j [(ValueId, i64)],
}
