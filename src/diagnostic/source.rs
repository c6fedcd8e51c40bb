//! The files that were read, and places in them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// One of the texts in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A run of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A file, or a formula typed on the command line.
#[derive(Debug, Default)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// Where it is on disk, unless it is bundled or typed.
    pub path: Option<PathBuf>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }

    /// The line, from 1, that holds a byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, without its ending. Past the last line it is empty.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(line.saturating_sub(1));
        let whole = &self.text[start..start_of(line).max(start)];
        start..start + whole.trim_end_matches(['\n', '\r']).len()
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_at(offset);
        let column = self.text[self.line_range(line).start..offset].chars().count() + 1;
        Position { line, column }
    }
}

/// Every text that a span can point into.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<SourceFile>>);

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: String, path: Option<PathBuf>) -> FileId {
        self.0.push(Arc::new(SourceFile { name: name.into(), text, path, ..Default::default() }));
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &SourceFile {
        static MISSING: OnceLock<SourceFile> = OnceLock::new();
        self.0.get(file.0 as usize).map_or(MISSING.get_or_init(Default::default), AsRef::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(self.0.iter().map(|file| &**file))
    }

    /// The text under a span.
    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.range()).unwrap_or_default()
    }

    /// The text under a span, on one line.
    pub fn quote(&self, span: Span) -> String {
        self.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A whole TOML string, given the span of what is inside its quotes.
    pub fn with_quotes(&self, inside: Span) -> Span {
        let text = &self.get(inside.file).text;
        let (before, after) = (
            text.get(..inside.start as usize).unwrap_or_default(),
            text.get(inside.end as usize..).unwrap_or_default(),
        );
        let quote =
            ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| before.ends_with(quote) && after.starts_with(quote));
        let width = quote.map_or(0, str::len) as u32;
        Span { start: inside.start - width, end: inside.end + width, ..inside }
    }

    /// `hyrule.toml:12`, or nothing for typed text.
    pub fn place(&self, span: Span) -> Option<String> {
        let file = self.get(span.file);
        let name = file.name.rsplit(['/', '\\']).next().filter(|name| name.contains('.'))?;
        Some(format!("{name}:{}", file.line_at(span.start as usize)))
    }
}
