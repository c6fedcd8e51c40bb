//! The range and mean of each roll, to be shown beside it.

use rustc_hash::FxHashMap;

use super::colours::dice_in;
use super::{Document, Position, Range, positions};
use crate::formula::{Form, Sides, Syntax};
use crate::play::Roll;
use crate::sheet::odds::at_a_glance;

/// Past this many dice times their sides, the odds could keep an editor waiting. Hover still has them.
const MOST_FACES: i64 = 2_000;

fn is_small(dice: &Syntax) -> bool {
    let Form::Dice(dice) = &dice.form else { return false };
    let count = dice.count.as_ref().map_or(Some(1), Syntax::whole_figure);
    let sides = match &dice.sides {
        Sides::Die(die) => Some(die.sides().into()),
        Sides::Formula(sides) => sides.whole_figure(),
    };
    count.zip(sides).is_some_and(|(count, sides)| count.saturating_mul(sides) <= MOST_FACES)
}

impl Document {
    /// For the strings on some lines. Where a formula needs a character, the hint is about its dice alone.
    pub fn hints(&self, lines: Range) -> Vec<(Position, String)> {
        let [start, end] = [lines.start, lines.end].map(|position| positions::offset(self.file(), position) as u32);
        let (text, mut known) = (self.text(), FxHashMap::default());
        let mut odds = |formula: &Syntax| {
            let written = &text[formula.span.range()];
            let odds = known
                .entry(written)
                .or_insert_with(|| Roll::new(written).and_then(|roll| roll.odds()).ok().as_ref().map(at_a_glance));
            odds.clone().map(|odds| (written, odds))
        };
        let mut hints = Vec::new();
        for live in self.live_strings().iter().filter(|live| live.text.span.end >= start && live.text.span.start <= end)
        {
            let dice = dice_in(&live.formulas);
            let whole = live.formulas.last().filter(|whole| dice.iter().all(|dice| whole.span.contains(dice.span)));
            let hint = match (&dice[..], dice.len() < 10 && dice.iter().copied().all(is_small)) {
                ([], _) | (_, false) => None,
                _ if let Some((_, odds)) = whole.and_then(&mut odds) => Some(odds),
                ([only], _) => odds(only).map(|(written, odds)| format!("{written}: {odds}")),
                _ => None,
            };
            let after = text[live.text.span.end as usize..].trim_start_matches(['"', '\'']);
            hints.extend(hint.map(|hint| (positions::position(self.file(), text.len() - after.len()), hint)));
        }
        hints
    }
}
