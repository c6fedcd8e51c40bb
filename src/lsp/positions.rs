//! Between byte offsets and the protocol's positions, which count UTF-16 units.

use gen_lsp_types::{Position, Range};

use crate::diagnostic::{SourceFile, Span};

pub fn position(file: &SourceFile, offset: usize) -> Position {
    let offset = file.text.floor_char_boundary(offset);
    let line = file.line_at(offset);
    Position::new(line as u32 - 1, file.text[file.line_range(line).start..offset].encode_utf16().count() as u32)
}

pub fn range(file: &SourceFile, span: Span) -> Range {
    Range::new(position(file, span.start as usize), position(file, span.end as usize))
}

/// A position past the end of its line means the end of the line.
pub fn offset(file: &SourceFile, position: Position) -> usize {
    let line = file.line_range(position.line as usize + 1);
    let mut units = 0;
    let is_reached = |c: char| {
        units += c.len_utf16();
        units > position.character as usize
    };
    file.text[line.clone()].find(is_reached).map_or(line.end, |at| line.start + at)
}
