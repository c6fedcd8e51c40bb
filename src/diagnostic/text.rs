//! Text that knows where it was written, and names as they are compared.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

use super::Span;

/// A string from a file. Any part of it can be traced to its bytes there, past escapes too.
#[derive(Clone, Default)]
pub struct Text {
    /// What it is a part of, which is often a whole file.
    whole: Arc<str>,
    part: Range<u32>,
    pub span: Span,
    /// Pairs of an offset in the value and its offset in the file, where the two drift apart.
    anchors: Option<Arc<Vec<(u32, u32)>>>,
}

impl Text {
    pub fn new(value: &str, span: Span) -> Self {
        Self { whole: value.into(), part: 0..value.len() as u32, span, anchors: None }
    }

    /// The text that stands at a span, given that of its whole file.
    pub fn in_place(file: &Arc<str>, span: Span) -> Self {
        Self { whole: file.clone(), part: span.start..span.end, span, anchors: None }
    }

    pub fn with_anchors(value: &str, span: Span, anchors: Vec<(u32, u32)>) -> Self {
        Self { anchors: Some(anchors.into()), ..Self::new(value, span) }
    }

    fn in_file(&self, offset: usize) -> u32 {
        let anchors = self.anchors.as_deref().map_or(&[][..], Vec::as_slice);
        let before = &anchors[..anchors.partition_point(|anchor| anchor.0 as usize <= offset)];
        let (from, to) = before.last().copied().unwrap_or((0, self.span.start));
        (to + (offset as u32 - from)).min(self.span.end)
    }

    pub fn span_of(&self, range: Range<usize>) -> Span {
        Span { file: self.span.file, start: self.in_file(range.start), end: self.in_file(range.end) }
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let start = range.start as u32;
        let anchors = self.anchors.as_ref().map(|anchors| {
            let within = |offset: usize| anchors.partition_point(|anchor| anchor.0 as usize <= offset);
            let inside = &anchors[within(range.start)..within(range.end)];
            Arc::new(inside.iter().map(|&(from, to)| (from - start, to)).collect())
        });
        let part =
            self.get(range.clone()).map_or(0..0, |_| self.part.start + start..self.part.start + range.end as u32);
        Text { whole: self.whole.clone(), part, span: self.span_of(range), anchors }
    }

    /// A part of this text, given as a slice borrowed from it, without the spaces around it.
    pub fn part(&self, part: &str) -> Text {
        let part = part.trim();
        let start = (part.as_ptr() as usize).saturating_sub(self.as_ptr() as usize);
        self.slice(start..start + part.len())
    }

    /// This text with a part replaced, for a message. Of a long text it is only that part.
    pub fn corrected(&self, part: Span, replacement: &str) -> String {
        const LONGEST: usize = 100;
        if self.len() > LONGEST || self.contains('\n') {
            return replacement.to_owned();
        }
        let offset = |place| {
            (0..self.len()).find(|&at| self.is_char_boundary(at) && self.in_file(at) >= place).unwrap_or(self.len())
        };
        format!("{}{replacement}{}", &self[..offset(part.start)], &self[offset(part.end)..]).trim().to_owned()
    }

    pub fn key(&self) -> Key {
        Key::new(self)
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.whole.get(self.part.start as usize..self.part.end as usize).unwrap_or_default()
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

/// A name as it is compared: letter case and the encoding of accents do not count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(CompactString);

impl Key {
    #[inline]
    pub fn new(name: &str) -> Self {
        // Digits and small letters have this bit, and capitals lack it.
        let is_plain = |byte: u8| (byte as i8) > 0 && (byte & 0x20 != 0 || byte == b'_');
        if name.bytes().fold(true, |plain, byte| plain & is_plain(byte)) {
            return Self(name.into());
        }
        Self::folded(name)
    }

    fn folded(name: &str) -> Self {
        Self(if name.is_ascii() {
            CompactString::new(name).to_ascii_lowercase()
        } else {
            name.to_lowercase().nfc().collect()
        })
    }

    /// A name as it is typed on a command line, where spaces and punctuation do not count either.
    pub fn loose(name: &str) -> Self {
        let Self(exact) = Self::new(name.trim());
        let letters: CompactString = exact.chars().filter(|c| c.is_alphanumeric()).collect();
        Self(if exact.contains(char::is_alphabetic) { letters } else { exact })
    }

    #[inline]
    pub fn same(a: &str, b: &str) -> bool {
        // Most pairs differ in their first letters.
        let differ = |a: u8, b: u8| (a | b).is_ascii() && !a.eq_ignore_ascii_case(&b);
        !a.bytes().zip(b.bytes()).next().is_some_and(|(a, b)| differ(a, b)) && Self::same_in_full(a, b)
    }

    fn same_in_full(a: &str, b: &str) -> bool {
        if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { Self::new(a) == Self::new(b) }
    }
}

impl Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Key {
    fn borrow(&self) -> &str {
        &self.0
    }
}
