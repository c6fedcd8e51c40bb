//! From TOML text to [`Node`]s.

use std::ops::Range;

use toml_parser::decoder::{Encoding, StringBuilder};
use toml_parser::lexer::TokenKind;
use toml_spanner::{Arena, ArrayStyle, Item, Table, TableStyle, Value};

use super::{Entry, Kind, Node, toml_mistakes};
use crate::diagnostic::{FileId, Problems, SourceFile, Span, Text};
use crate::formula::{Commas, check_commas};
use crate::limits;
use crate::value::Decimal;

/// A file with a syntax error gives no tree, since the parser would have to invent values.
pub fn parse_toml(source: &SourceFile, file: FileId, problems: &mut Problems) -> Option<Node> {
    let arena = Arena::new();
    let document = toml_spanner::parse(&source.text, &arena)
        .map_err(|error| problems.extend(toml_mistakes::explain(source, Span::new(file, range(error.span())))))
        .ok()?;
    let shared = source.text.as_str().into();
    let mut reader = Reader { source: &source.text, shared, file, problems, too_deep: None };
    let kind = reader.table(document.table(), 0);
    if let Some(span) = reader.too_deep {
        problems.push(toml_mistakes::too_deep(span));
        return None;
    }
    Some(Node { kind, span: Span::new(file, 0..0) })
}

fn range(span: toml_spanner::Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

struct Reader<'a> {
    source: &'a str,
    /// The same, for texts to be parts of.
    shared: arcstr::ArcStr,
    file: FileId,
    problems: &'a mut Problems,
    too_deep: Option<Span>,
}

impl Reader<'_> {
    /// The `[heading]` that a table or a list of them starts with, and the last key in it.
    fn heading(&self, item: &Item) -> Option<[Range<usize>; 2]> {
        match item.value() {
            Value::Table(table) if table.style() == TableStyle::Header => {}
            Value::Array(array) if array.style() == ArrayStyle::Header => {}
            _ => return None,
        }
        let (start, mut open, mut key) = (item.span().start as usize, 0, 0..0);
        for token in toml_parser::Source::new(self.source.get(start..)?).lex() {
            let place = start + token.span().start()..start + token.span().end();
            match token.kind() {
                TokenKind::LeftSquareBracket => open += 1,
                TokenKind::RightSquareBracket if open == 1 => return Some([start..place.end, key]),
                TokenKind::RightSquareBracket => open -= 1,
                TokenKind::Whitespace => {}
                _ => key = place,
            }
        }
        None
    }

    fn table(&mut self, table: &Table, depth: usize) -> Kind {
        let entry = |(key, item): &(toml_spanner::Key, Item)| {
            // A table that an earlier heading only passes through is defined at its own.
            let [whole, name] = self.heading(item).unwrap_or([range(item.span()), range(key.span)]);
            Entry { key: self.text(key.name, name), node: self.node(item, whole, depth) }
        };
        let mut entries: Vec<Entry> = table.entries().iter().map(entry).collect();
        entries.sort_unstable_by_key(|entry| entry.key.span.start);
        Kind::Table(entries)
    }

    fn node(&mut self, item: &Item, place: Range<usize>, depth: usize) -> Node {
        let (span, written) = (Span::new(self.file, place.clone()), self.source.get(place.clone()).unwrap_or_default());
        let kind = match item.value() {
            _ if depth > limits::NESTING => {
                self.too_deep.get_or_insert(span);
                Kind::Broken
            }
            Value::String(text) => return Node::quoted(self.text(text, place)),
            Value::Integer(_) if written.bytes().all(|byte| byte.is_ascii_digit()) => {
                Kind::Bare(Text::in_place(&self.shared, span))
            }
            Value::Integer(number) => Kind::Bare(Text::new(&number.as_i128().to_string(), span)),
            Value::Float(_) => {
                let digits = written.replace('_', "");
                Kind::Bare(Text::new(&Decimal::from_exponent(&digits).map_or(digits, |plain| plain.to_string()), span))
            }
            Value::Boolean(_) => Kind::Bare(Text::in_place(&self.shared, span)),
            Value::DateTime(_) => Kind::Quoted(Text::in_place(&self.shared, span)),
            Value::Array(items) => {
                if items.iter().all(|item| item.as_i128().is_some()) {
                    let numbers = items.iter().map(|number| range(number.span()));
                    let numbers = numbers.map(|number| number.start - place.start..number.end - place.start);
                    self.problems.keep(check_commas(&Text::in_place(&self.shared, span), numbers, Commas::Likely));
                }
                let node = |item: &Item| {
                    self.node(item, self.heading(item).map_or(range(item.span()), |[whole, _]| whole), depth + 1)
                };
                Kind::List(items.iter().map(node).collect())
            }
            Value::Table(table) => self.table(table, depth + 1),
        };
        Node { kind, span }
    }

    fn text(&self, value: &str, range: Range<usize>) -> Text {
        let raw = self.source.get(range.clone()).unwrap_or_default();
        // An escape is longer than what it stands for, so this has none, and at most a pair of quotes.
        if let Some(quotes @ (0 | 2)) = raw.len().checked_sub(value.len()) {
            return Text::in_place(
                &self.shared,
                Span::new(self.file, range.start + quotes / 2..range.end - quotes / 2),
            );
        }
        let quotes = [
            ("\"\"\"", Encoding::MlBasicString),
            ("'''", Encoding::MlLiteralString),
            ("\"", Encoding::BasicString),
            ("'", Encoding::LiteralString),
        ];
        let Some((quote, encoding)) =
            quotes.into_iter().find(|(quote, _)| raw.len() >= 2 * quote.len() && raw.starts_with(quote))
        else {
            return Text::new(value, Span::new(self.file, range));
        };
        let inside = range.start + quote.len()..range.end - quote.len();
        if self.source.get(inside.clone()) == Some(value) {
            return Text::in_place(&self.shared, Span::new(self.file, inside));
        }
        let mut anchors = Anchors { source: self.source, decoded: 0, found: Vec::new() };
        let raw = toml_parser::Raw::new_unchecked(
            raw,
            Some(encoding),
            toml_parser::Span::new_unchecked(range.start, range.end),
        );
        let _ = raw.decode_scalar(&mut anchors, &mut ());
        Text::with_anchors(value, Span::new(self.file, inside), anchors.found)
    }
}

/// Notes where in the file each decoded piece of a string came from.
struct Anchors<'a> {
    source: &'a str,
    decoded: usize,
    found: Vec<(u32, u32)>,
}

impl<'a> StringBuilder<'a> for Anchors<'a> {
    fn clear(&mut self) {
        self.decoded = 0;
        self.found.clear();
    }

    fn push_str(&mut self, piece: &'a str) -> bool {
        let offset = (piece.as_ptr() as usize).wrapping_sub(self.source.as_ptr() as usize);
        if offset <= self.source.len() {
            self.found.push((self.decoded as u32, offset as u32));
        }
        self.decoded += piece.len();
        true
    }

    fn push_char(&mut self, escaped: char) -> bool {
        self.decoded += escaped.len_utf8();
        true
    }
}
