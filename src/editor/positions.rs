//! Places as editors count them.

use std::path::PathBuf;

use serde::Serialize;

use crate::diagnostic::{FileId, SourceFile, Sources, Span};

/// A place between two characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    /// From 0.
    pub line: u32,
    /// From 0, in UTF-16 units.
    pub column: u32,
}

/// A run of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Range {
    /// Before its first character.
    pub start: Position,
    /// After its last.
    pub end: Position,
}

/// A run of text in some file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// Nothing for the document at hand.
    pub file: Option<PathBuf>,
    /// Where in it.
    pub range: Range,
}

/// Where a span is, unless it is in a bundled file. The document's own file is the first of its sources.
pub fn location(sources: &Sources, span: Span) -> Option<Location> {
    let source = sources.get(span.file);
    let file = if span.file == FileId::default() { None } else { Some(source.path.clone()?) };
    Some(Location { file, range: range(source, span) })
}

pub fn position(file: &SourceFile, offset: usize) -> Position {
    let offset = file.text.floor_char_boundary(offset);
    let line = file.line_at(offset);
    Position {
        line: line as u32 - 1,
        column: file.text[file.line_range(line).start..offset].encode_utf16().count() as u32,
    }
}

pub fn range(file: &SourceFile, span: Span) -> Range {
    Range { start: position(file, span.start as usize), end: position(file, span.end as usize) }
}

/// The same for many spans in order, in one pass over a line however many it has.
pub fn ranges(file: &SourceFile, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Range> {
    let (mut last_offset, mut last) = (0, Position { line: 0, column: 0 });
    let mut next = move |offset: u32| {
        let offset = file.text.floor_char_boundary(offset as usize);
        last = match file.text.get(last_offset..offset).filter(|between| !between.contains('\n')) {
            Some(between) => Position { column: last.column + between.encode_utf16().count() as u32, ..last },
            None => position(file, offset),
        };
        last_offset = offset;
        last
    };
    spans.map(move |span| Range { start: next(span.start), end: next(span.end) })
}

/// A position past the end of its line means the end of the line.
pub fn offset(file: &SourceFile, position: Position) -> usize {
    let line = file.line_range(position.line as usize + 1);
    let mut units = 0;
    let is_reached = |c: char| {
        units += c.len_utf16();
        units > position.column as usize
    };
    file.text[line.clone()].find(is_reached).map_or(line.end, |at| line.start + at)
}

/// Whether it can be a part of a word.
pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
