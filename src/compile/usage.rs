//! Where a ruleset uses its names, for lints and editors.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Key, Span, Text};

/// A use of a name, and the name's definition.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub at: Span,
    pub definition: Span,
    /// False where it is only set, or given a bonus.
    pub is_use: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub references: Vec<Reference>,
    pub used_tags: FxHashSet<Key>,
    /// Tags under `[every]` that nothing has, each with one that it is nearly.
    pub unworn_tags: Vec<(Text, Key)>,
    /// The words that `restore` steps have.
    pub restores: FxHashSet<Key>,
    /// Each group of bonuses, wherever it is written, with the value or field that the bonus changes.
    pub groups: Vec<(Text, Key)>,
    /// Where a plain list is named, and where a tag is.
    pub named_lists: FxHashSet<Span>,
    pub tag_uses: BTreeSet<Span>,
}
