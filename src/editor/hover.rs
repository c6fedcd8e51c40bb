//! Hover, and going to a definition.

use super::context::{Typing, context, single};
use super::{Document, Location, Position, Range, positions};
use crate::compile::{FUNCTIONS, Rules};
use crate::diagnostic::{Key, Severity, Span, words};
use crate::odds::Odds;
use crate::play::{Generator, Options, Roll};
use crate::ruleset::Shape;
use crate::sheet::odds::in_brief;

/// What is known of a word.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Hover {
    /// The word.
    pub range: Range,
    /// A paragraph each.
    pub parts: Vec<HoverPart>,
}

/// A paragraph of a [`Hover`].
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HoverPart {
    /// A line of a ruleset.
    Toml(String),
    /// Lines that are set in columns.
    Figures(String),
    /// Text that may hold a user's words.
    Plain(String),
    /// rulekit's own words, in Markdown.
    Manual(String),
}

impl Document {
    /// What is known of the word at a place.
    pub fn hover(&self, position: Position) -> Option<Hover> {
        Cursor { document: self, offset: positions::offset(self.file(), position) }.hover()
    }

    /// Where the name at a place is defined.
    pub fn definition(&self, position: Position) -> Option<Location> {
        let cursor = Cursor { document: self, offset: positions::offset(self.file(), position) };
        cursor.defined_at().and_then(|(rules, span)| positions::location(&rules.game().sources, span))
    }
}

struct Cursor<'d> {
    document: &'d Document,
    offset: usize,
}

impl Cursor<'_> {
    fn word(&self) -> Span {
        self.document.word_at(self.offset)
    }

    fn defined_at(&self) -> Option<(&Rules, Span)> {
        let (rules, word) = (self.document.current_rules()?, self.word());
        let used = rules.references().iter().find(|reference| {
            reference.at.contains(word) && word.start < word.end && reference.definition != Span::default()
        });
        let own = || rules.game().values.iter().map(|value| value.span).find(|span| *span == word);
        Some((rules, used.map(|reference| reference.definition).or_else(own)?))
    }

    fn hover(&self) -> Option<Hover> {
        let (text, word) = (&self.document.file().text, self.word());
        let (name, context) = (&text[word.range()], context(text, word.start as usize));
        let mut parts = Vec::new();
        if let Some((rules, span)) = self.defined_at() {
            let (sources, file) = (&rules.game().sources, rules.game().sources.get(span.file));
            let line = file.text[file.line_range(file.line_at(span.start as usize))].trim().replace("```", "");
            let ty = rules
                .game()
                .values
                .iter()
                .find(|value| value.span == span)
                .map(|value| format!("{}: {}. ", value.label, value.ty));
            parts.push(HoverPart::Toml(words::clip(&line, 300).trim_end().to_owned()));
            parts.push(HoverPart::Plain(ty.unwrap_or_default() + &sources.place(span).unwrap_or_default()));
        }
        let mut formulas: Vec<&str> = Vec::new();
        match (&context.typing, context.shape().map(single)) {
            (Typing::Key, Some(Shape::Record(record))) => {
                parts.extend(record.key(name).map(|key| HoverPart::Manual(key.doc.trim().to_owned())))
            }
            (Typing::Key, _) if context.path == ["rolls"] => formulas.push(name),
            (&Typing::Text(start), _) => {
                let is_called = text[word.end as usize..].starts_with('(');
                parts.extend(
                    FUNCTIONS
                        .iter()
                        .find(|function| is_called && Key::same(function.name, name))
                        .map(|function| HoverPart::Manual(format!("`{}`\n\n{}", function.usage, function.doc))),
                );
                let whole = text[start..].split(&text[start - 1..start]).next().unwrap_or_default();
                let is_assignment = |(_, value): &(&str, &str)| {
                    matches!(context.shape(), Some(Shape::Many(_))) && !value.starts_with('=')
                };
                formulas.extend([
                    whole.split_once('=').filter(is_assignment).map_or(whole, |(_, value)| value.trim()),
                    name,
                ]);
            }
            _ => {}
        }
        parts.extend(formulas.into_iter().find_map(|formula| {
            Some(HoverPart::Figures(in_brief(formula, &self.odds(formula)?).trim_end().to_owned()))
        }));
        (!parts.is_empty()).then(|| Hover { parts, range: positions::range(self.document.file(), word) })
    }

    /// The odds of a formula that rolls: of its dice alone, or else over all the ruleset's characters.
    fn odds(&self, formula: &str) -> Option<Odds> {
        let rolls = |rules: &Rules, formula: crate::game::FunctionId| rules.game().functions[formula].body.rolls;
        if let Ok(roll) = Roll::new(formula) {
            return rolls(&roll.rules, roll.formula).then(|| roll.odds().ok())?;
        }
        let rules = self.document.current_rules().filter(|_| self.document.report.count(Severity::Error) == 0)?;
        let (rules, compiled) = rules.clone().with_formula(formula, None).ok()?;
        rolls(&rules, compiled).then(|| Generator::new(rules, &Options::default()).ok()?.odds(formula).ok())?
    }
}
