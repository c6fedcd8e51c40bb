//! One row for each member, with a column for each value.

use std::borrow::Cow;

use crate::diagnostic::words;
use crate::eval::Outcome;
use crate::game::*;
use crate::play::Character;

/// Text that a spreadsheet will not take for a formula. A number stays a number.
pub fn cell(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| (b' '..0x7f).contains(&byte)) && text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return text.into();
    }
    let text = words::printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && crate::value::Decimal::parse(&text).is_none();
    if is_formula { format!("'{text}").into() } else { text }
}

pub fn value_columns(game: &Game) -> Vec<ValueId> {
    let is_shown = |&id: &ValueId| game.values[id].owner == Owner::Member && !game.values[id].is_hidden;
    game.layout.order.iter().copied().filter(is_shown).collect()
}

/// One cell that is safe in a spreadsheet, with any quotes that it needs.
pub fn field(text: &str) -> Cow<'_, str> {
    let text = cell(text);
    if !text.is_empty() && !text.contains([',', '"', '\n']) {
        return text;
    }
    let mut quoted = vec![0; 2 * text.len() + 2];
    let mut writer = csv_core::Writer::new();
    let (_, _, length) = writer.field(text.as_bytes(), &mut quoted);
    let length = length + writer.finish(&mut quoted[length..]).1;
    String::from_utf8_lossy(&quoted[..length]).into_owned().into()
}

pub fn row<'t>(cells: impl IntoIterator<Item = Cow<'t, str>>) -> String {
    let cells: Vec<String> = cells
        .into_iter()
        .map(|text| if text.is_empty() { text } else { field(&text).into_owned().into() }.into_owned())
        .collect();
    cells.join(",") + "\n"
}

/// Adds the whole row, or none of it.
pub fn write_member(out: &mut String, character: &mut Character, columns: &[ValueId]) -> Outcome<()> {
    let (eval, mut digits, start) = (character.eval(), itoa::Buffer::new(), out.len());
    for &id in columns {
        let (value, world) = (eval.value_if_any(id).inspect_err(|_| out.truncate(start))?, &eval.world);
        let mut push = |text: &str| out.push_str(&if text.is_empty() { text.into() } else { field(text) });
        match (value, &world.game.values[id].ty) {
            (None, _) => {}
            (Some(number), Type::Number | Type::Money) => {
                digits.format(number).bytes().for_each(|digit| out.push(char::from(digit & 0x7f)))
            }
            (Some(truth), Type::Flag) => out.push_str(if truth == 0 { "false" } else { "true" }),
            (Some(text), Type::Text) => push(world.text(text)),
            (Some(list), Type::List(entry)) => {
                push(&world.entries(list).iter().map(|&one| world.id_of(one, entry)).collect::<Vec<_>>().join(", "))
            }
            (Some(value), ty) => push(&world.id_of(value, ty)),
        }
        out.push(',');
    }
    out.pop();
    out.push('\n');
    Ok(())
}
