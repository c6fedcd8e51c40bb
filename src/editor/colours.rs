//! What the words inside quotes are. Only the compiler knows which strings are formulas, so no grammar could say.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::outline::kind_in;
use super::positions::is_letter;
use super::tree::{name_in, strings, tree};
use super::{CompletionKind, Document, Range, positions};
use crate::compile::{BUILT_IN_NAMES, Rules};
use crate::diagnostic::{FileId, Key, Span, Text};
use crate::formula::{Form, Piece, Syntax, parse, parse_statement, parse_template};
use crate::game::{Expr, Op, Type};

const KEYWORDS: [&str; 11] = ["and", "or", "not", "in", "to", "for", "where", "let", "true", "false", "none"];

/// What a run of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    /// Such as `4d6kh3`.
    Dice,
    /// Any other number.
    Number,
    /// An operator or a bracket.
    Operator,
    /// The brace at either end of a hole in text.
    Hole,
    /// An input, or a name from `let` or `for`.
    Local,
    /// Any other word.
    Name(CompletionKind),
}

/// A string that the compiler has read as more than text.
pub(super) struct Live {
    pub text: Text,
    /// The formula or the sides of the assignment. For text, what is in its holes.
    pub formulas: Vec<Syntax>,
    is_text: bool,
}

/// Where in a document the compiler found anything but plain text.
fn compiled_places(rules: &Rules) -> BTreeSet<u32> {
    let (game, mut spans) = (rules.game(), Vec::from_iter(rules.references().iter().map(|reference| reference.at)));
    let steps = game.routines.iter().flat_map(|routine| &routine.code).flat_map(|step| step.does.exprs());
    let is_words = |part: &Expr| {
        matches!(part.op, Op::Const(_) | Op::List(_)) && *part.ty.entry().unwrap_or(&part.ty) == Type::Text
    };
    for expr in game.functions.iter().map(|function| &function.body).chain(steps) {
        expr.walk(&mut |part| spans.extend((!is_words(part)).then_some(part.span)));
    }
    spans.into_iter().filter(|span| span.file == FileId::default()).map(|span| span.start).collect()
}

fn live(text: &Text) -> Option<Live> {
    let formulas = parse_statement(text)
        .map(|step| vec![step.target, step.value])
        .or_else(|_| parse(text).map(|formula| vec![formula]));
    let holes = || {
        let holes = parse_template(text)
            .ok()?
            .into_iter()
            .filter_map(|piece| if let Piece::Hole { formula, .. } = piece { Some(formula) } else { None });
        Some(holes.collect())
    };
    Some(Live { text: text.clone(), is_text: formulas.is_err(), formulas: formulas.ok().or_else(holes)? })
}

/// Each run of dice in some formulas.
pub(super) fn dice_in(formulas: &[Syntax]) -> Vec<&Syntax> {
    let mut found = Vec::new();
    for formula in formulas {
        formula.any(&mut |part| {
            found.extend(matches!(part.form, Form::Dice(_)).then_some(part));
            false
        });
    }
    found
}

struct Painter<'p> {
    /// By where each starts.
    names: &'p FxHashMap<u32, Colour>,
    painted: Vec<(Span, Colour)>,
}

impl Painter<'_> {
    fn word(&self, text: &Text, range: std::ops::Range<usize>, dice: &[&Syntax]) -> Colour {
        let (word, span) = (&text[range.clone()], text.span_of(range.clone()));
        let is = |known: &str| Key::same(known, word);
        match (self.names.get(&span.start), text[..range.start].chars().next_back()) {
            (Some(&colour), _) => colour,
            _ if dice.iter().any(|dice| dice.span.start == span.start || dice.span.end == span.end) => Colour::Dice,
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => Colour::Number,
            _ if word.starts_with('#') => Colour::Name(CompletionKind::Group),
            (_, Some('.')) => Colour::Name(CompletionKind::Field),
            _ if KEYWORDS.into_iter().any(is) || BUILT_IN_NAMES.iter().any(|(name, _)| is(name)) => {
                Colour::Name(CompletionKind::Keyword)
            }
            _ if text[range.end..].starts_with('(') => Colour::Name(CompletionKind::Function),
            _ => Colour::Local,
        }
    }

    fn paint(&mut self, Live { text, formulas, is_text }: &Live) {
        // What is open: a hole as its brace, and text as the quote that ends it.
        let (mut open, mut at, dice) = (if *is_text { vec!['\0'] } else { Vec::new() }, 0, dice_in(formulas));
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at + first.len_utf8()..];
            let (mut end, quote) = (at + first.len_utf8(), open.last().copied().filter(|&last| last != '{'));
            let colour = match (quote, first) {
                (Some(_), '{') if rest.starts_with('{') => {
                    end += 1;
                    None
                }
                (Some(_), '{') | (None, '\'' | '"') => {
                    open.push(first);
                    (first == '{').then_some(Colour::Hole)
                }
                (Some(quote), _) => open.pop_if(|_| first == quote).and(None),
                (None, '}') => open.pop().map(|_| Colour::Hole),
                (None, _) if is_letter(first) || first == '#' => {
                    end = text.len() - rest.trim_start_matches(is_letter).len();
                    Some(self.word(text, at..end, &dice))
                }
                (None, '!' | '%') if dice.iter().any(|dice| dice.span.contains(text.span_of(at..end))) => {
                    Some(Colour::Dice)
                }
                (None, _) => (!first.is_whitespace()).then_some(Colour::Operator),
            };
            // An escape or a continued line stands between two letters of the value, and is neither.
            let start = text.span_of(at..end).start as usize;
            self.painted.extend(colour.map(|colour| (Span::new(text.span.file, start..start + end - at), colour)));
            at = end;
        }
    }
}

impl Document {
    pub(super) fn live_strings(&self) -> Vec<Live> {
        let (places, own, mut all) = (
            self.current_rules().map(compiled_places).unwrap_or_default(),
            tree(self.file(), FileId::default()),
            Vec::new(),
        );
        strings(&own, &mut all);
        all.sort_by_key(|text| text.span);
        all.into_iter()
            .filter(|text| places.range(text.span.start..text.span.end).next().is_some())
            .filter_map(live)
            .collect()
    }

    /// The colours inside strings, in order. None runs over two lines.
    pub fn colours(&self) -> Vec<(Range, Colour)> {
        let Some(rules) = self.current_rules() else { return Vec::new() };
        let sections = rules
            .loaded()
            .tree
            .entries()
            .iter()
            .chain(rules.loaded().tree.get("party").iter().flat_map(|party| party.entries()).collect::<Vec<_>>());
        let defined = sections.flat_map(|section| {
            section.node.entries().iter().map(|entry| {
                let kind = if entry.key.contains('(') { CompletionKind::Function } else { kind_in(&section.key) };
                ((entry.key.span.file, name_in(&entry.key).span.start), kind)
            })
        });
        let kinds: FxHashMap<(FileId, u32), CompletionKind> = defined.collect();
        let own = rules.references().iter().filter(|reference| reference.at.file == FileId::default());
        let names = own.filter_map(|reference| {
            let kind = kinds.get(&(reference.definition.file, reference.definition.start)).copied();
            let built_in = (reference.definition == Span::default()).then_some(CompletionKind::Value);
            Some((reference.at.start, Colour::Name(kind.filter(|&kind| kind != CompletionKind::Key).or(built_in)?)))
        });
        let mut painter = Painter { names: &names.collect(), painted: Vec::new() };
        self.live_strings().iter().for_each(|live| painter.paint(live));
        let ranges = positions::ranges(self.file(), painter.painted.iter().map(|&(span, _)| span));
        ranges
            .zip(&painter.painted)
            .filter(|(range, _)| range.start.line == range.end.line)
            .map(|(range, &(_, colour))| (range, colour))
            .collect()
    }
}
