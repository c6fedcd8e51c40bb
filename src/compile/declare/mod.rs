//! The first look at a ruleset: every name gets its index before any formula is compiled.

pub mod actions;
pub mod fields;
pub mod kinds;
pub mod like;
pub mod money;
mod phrases;
pub mod rows;
pub mod slots;
pub mod state;
pub mod tables;
mod tags;
pub mod things;
pub mod values;
mod versions;

use crate::compile::draft::Draft;
use crate::compile::vocabulary::label;
use crate::diagnostic::{Span, Text};
use crate::ruleset::declarations::Ruleset;

pub fn declare(draft: &mut Draft, ruleset: &Ruleset) {
    let file = &draft.game.sources.get(draft.loaded.top).name;
    let stem = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let text =
        |text: &Option<Text>| text.as_deref().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    draft.game.name = label(ruleset.game.name.as_ref(), &stem);
    draft.game.phrases = phrases::phrases(ruleset);
    draft.game.no_plural = ruleset.game.no_plural.iter().map(ToString::to_string).collect();
    (draft.game.about, draft.game.credit) = (text(&ruleset.game.about), text(&ruleset.game.credit));
    draft.choice(&Text::new("name", Span::default()));
    money::declare_money(draft, ruleset);
    values::declare_values(draft, ruleset);
    tables::declare_tables(draft, ruleset);
    values::declare_ladders(draft, ruleset);
    values::declare_boosted_rolls(draft, ruleset);
    things::declare_things(draft, ruleset);
    kinds::declare_kinds(draft, ruleset);
    actions::declare_actions(draft, ruleset);
}
