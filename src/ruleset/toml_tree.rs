//! From TOML text to [`Node`]s.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::decoder::{Encoding, StringBuilder};

use super::{Entry, Kind, Node, toml_mistakes};
use crate::diagnostic::{FileId, Problems, SourceFile, Span, Text};
use crate::formula::{Commas, check_commas};
use crate::value::Decimal;

/// A file with a syntax error gives no tree, since the parser would have to invent values.
pub fn parse_toml(source: &SourceFile, file: FileId, problems: &mut Problems) -> Option<Node> {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    if !errors.is_empty() {
        problems.extend(toml_mistakes::explain(source, file, &errors));
        return None;
    }
    let mut reader = Reader { source: &source.text, shared: source.text.as_str().into(), file, problems };
    Some(Node { kind: reader.table(table.get_ref()), span: Span::new(file, 0..0) })
}

struct Reader<'a> {
    source: &'a str,
    /// The same, for texts to be parts of.
    shared: std::sync::Arc<str>,
    file: FileId,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn table(&mut self, table: &DeTable) -> Kind {
        let entry = |(key, value): (&Spanned<std::borrow::Cow<str>>, _)| Entry {
            key: self.text(key.get_ref(), key.span()),
            node: self.node(value),
        };
        let mut entries: Vec<Entry> = table.iter().map(entry).collect();
        entries.sort_unstable_by_key(|entry| entry.key.span);
        Kind::Table(entries)
    }

    fn node(&mut self, value: &Spanned<DeValue>) -> Node {
        let span = Span::new(self.file, value.span());
        let written = self.source.get(value.span()).unwrap_or_default();
        let kind = match value.get_ref() {
            DeValue::String(text) => return Node::quoted(self.text(text, value.span())),
            DeValue::Integer(_)
                if !written.starts_with('0') && written.bytes().all(|byte| byte.is_ascii_digit()) || written == "0" =>
            {
                Kind::Bare(Text::in_place(&self.shared, span))
            }
            DeValue::Integer(number) => {
                let decimal = i128::from_str_radix(number.as_str(), number.radix()).map(|number| number.to_string());
                Kind::Bare(Text::new(decimal.as_deref().unwrap_or(written), span))
            }
            DeValue::Float(number) if let Some(plain) = Decimal::from_exponent(number.as_str()) => {
                Kind::Bare(Text::new(&plain.to_string(), span))
            }
            DeValue::Float(number) => Kind::Bare(Text::new(number.as_str(), span)),
            DeValue::Boolean(_) => Kind::Bare(Text::new(written, span)),
            DeValue::Datetime(_) => Kind::Quoted(Text::new(written, span)),
            DeValue::Array(values) => {
                if values.iter().all(|value| value.get_ref().is_integer()) {
                    let start = value.span().start;
                    let numbers = values.iter().map(|number| number.span().start - start..number.span().end - start);
                    self.problems.keep(check_commas(&Text::new(written, span), numbers, Commas::Likely));
                }
                Kind::List(values.iter().map(|value| self.node(value)).collect())
            }
            DeValue::Table(table) => self.table(table),
        };
        Node { kind, span }
    }

    fn text(&self, value: &str, range: Range<usize>) -> Text {
        let raw = self.source.get(range.clone()).unwrap_or_default();
        if raw == value {
            return Text::in_place(&self.shared, Span::new(self.file, range));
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
