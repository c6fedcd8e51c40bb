//! What stands for each name when a rule is put into words.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Key, Text};
use crate::game::Phrase;
use crate::ruleset::declarations::Ruleset;

/// A value needs none, since it has its label, unless it is a helper that the author has worded.
pub(super) fn phrases(ruleset: &Ruleset) -> FxHashMap<Key, Phrase> {
    let phrase = |name: &str, own: Option<&Text>, is_table| {
        let name = name.split('(').next().unwrap_or_default().trim();
        let words = own.map_or_else(|| name.replace('_', " "), ToString::to_string);
        (Key::new(name), Phrase { words, is_table })
    };
    let rolls = ruleset.rolls.iter().map(|entry| (entry, true));
    let formulas = ruleset.formulas.iter().map(|entry| (entry, entry.0.contains('('))).chain(rolls);
    let formulas = formulas.filter_map(|((name, derived), has_no_value)| {
        // Words from another file than the formula may be those of a rule that a variant has changed.
        let wording = derived.wording.as_ref().filter(|wording| {
            derived.hidden
                && wording.span.file == derived.formula.span.file
                && !wording.is_empty()
                && !name.contains('(')
        });
        (has_no_value || wording.is_some()).then(|| phrase(name, wording.or(derived.label.as_ref()), false))
    });
    ruleset.tables.iter().map(|(name, table)| phrase(name, table.label.as_ref(), true)).chain(formulas).collect()
}
