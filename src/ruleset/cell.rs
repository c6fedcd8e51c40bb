//! What one cell of a printed table can be: a key, dice, or words with emphasis.

use super::RowRange;
use crate::diagnostic::{Code, Problem, Text};

pub type Cells = Vec<Text>;

/// A cell without the emphasis that Markdown puts around it.
pub fn unmarked(cell: &Text) -> Text {
    let inner =
        |mark| cell.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.is_empty() && !inner.contains(mark));
    cell.part(["**", "__", "*", "_", "`"].into_iter().find_map(inner).unwrap_or(cell))
}

pub fn second_table(start: &Text) -> Problem {
    Problem::new(Code::BadRow, "a second table starts here")
        .at(start.span)
        .help("give each table a file, or a name, of its own")
}

pub fn is_key(text: &str) -> bool {
    !RowRange::parse_all(text).is_empty()
}

/// A row's key without what books put around it, as in `3.` or `3rd`.
pub fn key(cell: &Text) -> Text {
    let marked = cell.trim_start_matches(['\'', '=']).trim_matches('"').trim_end_matches([')', ':']);
    let marked = marked.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(marked);
    let bare = ["st", "nd", "rd", "th", ".0", ".00"]
        .into_iter()
        .find_map(|ending| marked.strip_suffix(ending))
        .unwrap_or(marked);
    if is_key(bare) { cell.part(bare) } else { cell.clone() }
}

/// The dice in a heading such as `d20`, `2d6 + 1` or `Roll (d%)`.
pub fn dice_in(heading: &Text) -> Option<Text> {
    let is_dice = |text: &Text| {
        let has_name = |syntax: &crate::formula::Syntax| {
            syntax
                .any(&mut |part| matches!(part.form, crate::formula::Form::Name(_) | crate::formula::Form::Amounts(_)))
        };
        text.len() < 30 && crate::formula::parse(text).is_ok_and(|syntax| syntax.has_dice() && !has_name(&syntax))
    };
    let words = heading.split([' ', '(', ')', ':', '*']).filter(|word| !word.is_empty());
    std::iter::once(&**heading).chain(words).map(|word| heading.part(word)).find(is_dice)
}
