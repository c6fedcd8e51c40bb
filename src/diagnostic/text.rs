//! Text that knows where it was written, and names as they are compared.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use arcstr::{ArcStr, Substr};
use compact_str::CompactString;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Span;

/// A string from a file. Any part of it can be traced to its bytes there, past escapes too.
#[derive(Clone, Default)]
pub struct Text {
    /// It often shares the text of a whole file.
    value: Substr,
    pub span: Span,
    /// Pairs of an offset in the value and its offset in the file, where the two drift apart.
    anchors: Option<Arc<Vec<(u32, u32)>>>,
}

impl Text {
    pub fn new(value: &str, span: Span) -> Self {
        Self { value: value.into(), span, anchors: None }
    }

    /// The text that stands at a span, given that of its whole file.
    #[inline]
    pub fn in_place(file: &ArcStr, span: Span) -> Self {
        let value = if file.get(span.range()).is_some() { file.substr(span.range()) } else { Substr::new() };
        Self { value, span, anchors: None }
    }

    pub fn with_anchors(value: &str, span: Span, anchors: Vec<(u32, u32)>) -> Self {
        Self { anchors: Some(anchors.into()), ..Self::new(value, span) }
    }

    #[inline]
    fn in_file(&self, offset: usize) -> u32 {
        let Some(anchors) = &self.anchors else { return (self.span.start + offset as u32).min(self.span.end) };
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
        let value = if self.get(range.clone()).is_some() { self.value.substr(range.clone()) } else { Substr::new() };
        Text { value, span: self.span_of(range), anchors }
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
        &self.value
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
        Self(if Self::is_folded(name) { name.into() } else { Self::folded(name) })
    }

    #[inline]
    fn is_folded(name: &str) -> bool {
        name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
    }

    fn folded(name: &str) -> CompactString {
        if !name.is_ascii() {
            return name.to_lowercase().nfc().collect();
        }
        let mut folded = CompactString::new(name);
        folded.make_ascii_lowercase();
        folded
    }

    /// What a map has under a name. Most names are written as their keys are, so no key has to be made.
    #[inline]
    pub fn find<'m, T>(map: &'m FxHashMap<Key, T>, name: &str) -> Option<&'m T> {
        if Self::is_folded(name) { map.get(name) } else { map.get(&*Self::folded(name)) }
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
        a == b || if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { Self::new(a) == Self::new(b) }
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
