//! One row for each member, with a column for each value.

use std::borrow::Cow;

use crate::diagnostic::words;
use crate::eval::Outcome;
use crate::game::*;
use crate::play::Character;

pub type Writer = csv::Writer<Vec<u8>>;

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

/// One cell, with any quotes that it needs.
pub fn field(text: &str) -> String {
    let mut writer = Writer::from_writer(Vec::new());
    write_row(&mut writer, [text.into()]);
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).trim_end_matches('\n').to_owned()
}

pub fn value_columns(game: &Game) -> Vec<ValueId> {
    game.layout.order.iter().copied().filter(|&id| game.values[id].owner == Owner::Member).collect()
}

// Writing to memory cannot fail, and every row has the same length.
pub fn write_row<'t>(writer: &mut Writer, cells: impl IntoIterator<Item = Cow<'t, str>>) {
    let _ = writer.write_record(cells.into_iter().map(|text| cell(&text).into_owned()));
}

pub fn write_member(
    writer: &mut Writer,
    row: &mut csv::ByteRecord,
    character: &mut Character,
    columns: &[ValueId],
) -> Outcome<()> {
    let machine = character.machine();
    let mut digits = itoa::Buffer::new();
    row.clear();
    for &id in columns {
        match (machine.value_if_any(id)?, &machine.game.values[id].ty) {
            (None, _) => row.push_field(b""),
            (Some(number), Type::Number | Type::Money) => row.push_field(digits.format(number).as_bytes()),
            (Some(text), Type::Text) => row.push_field(cell(machine.text(text)).as_bytes()),
            (Some(list), Type::List(entry)) => row.push_field(
                cell(
                    &machine.entries(list).iter().map(|&one| machine.id_of(one, entry)).collect::<Vec<_>>().join(", "),
                )
                .as_bytes(),
            ),
            (Some(value), ty) => row.push_field(cell(&machine.id_of(value, ty)).as_bytes()),
        }
    }
    let _ = writer.write_byte_record(row);
    Ok(())
}
