//! What has been made of a ruleset so far. Each stage adds to it, and says in its signature whether it does.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::compile::known::Known;
use crate::compile::scope::Scope;
use crate::compile::usage::{Reference, Usage};
use crate::compile::vocabulary::BUILT_IN_NAMES;
use crate::diagnostic::{Key, Problem, Problems, Span, Text};
use crate::game::*;
use crate::ruleset::Loaded;

#[derive(Default)]
pub struct Draft {
    pub game: Game,
    pub known: Known,
    pub usage: Usage,
    pub loaded: Arc<Loaded>,
    pub problems: Problems,
    /// The local names where the work has got to.
    pub scope: Scope,
    /// The words of names that were refused, which would be unknown wherever they are used.
    pub excused: FxHashSet<Key>,
    /// Whether the text was typed on the command line.
    pub is_typed: bool,
    /// Whether it is a roll or question whose working is shown, so that no misreading goes unseen.
    pub is_shown: bool,
}

impl Draft {
    /// Reports a problem, and gives the stand-in for what could not be compiled.
    pub fn fail(&mut self, problem: Problem) -> Expr {
        let span = problem.span().unwrap_or_default();
        self.problems.push(problem);
        Expr::unknown(span)
    }

    /// The source text of a span, for a message.
    pub fn quote(&self, span: Span) -> String {
        crate::diagnostic::words::clip(&self.game.sources.quote(span), 120).into_owned()
    }

    pub fn refer(&mut self, at: Span, definition: Span) {
        self.usage.references.push(Reference { at, definition, is_use: true });
    }

    pub fn refer_to_change(&mut self, at: Span, definition: Span) {
        self.usage.references.push(Reference { at, definition, is_use: false });
    }

    pub fn text_const(&mut self, text: &str, span: Span) -> Expr {
        Expr::constant(self.game.heap.add(Object::Text(text.into())), Type::Text, span)
    }

    pub fn list_const(&mut self, entries: impl IntoIterator<Item = i64>, entry: Type, span: Span) -> Expr {
        Expr::constant(self.game.heap.add(Object::List(entries.into_iter().collect())), entry.list(), span)
    }

    pub fn choice(&mut self, name: &Text) -> ChoiceId {
        let choices = &mut self.game.choices;
        *self
            .known
            .choice_ids
            .entry(name.key())
            .or_insert_with(|| choices.push(Choice { name: name.to_string(), takes_wishes: false }))
    }

    /// The field of a name, which is added if it is new.
    pub fn field(&mut self, name: &str) -> FieldId {
        Key::find(&self.known.field_ids, name).copied().unwrap_or_else(|| {
            self.known.fields.push(Default::default());
            let field = self.game.fields.push(Field { name: name.to_owned(), ..Field::default() });
            self.known.field_ids.insert(Key::new(name), field);
            field
        })
    }

    /// A whole number of 1 or more, which has to be written as it is.
    pub fn plain_count(&mut self, written: Option<&crate::ruleset::Formula>, key: &str) -> i64 {
        let Some(written) = written else { return 1 };
        let count = written.text().and_then(|text| crate::value::Decimal::parse_whole(text));
        count.filter(|count| (1..=1_000_000).contains(count)).unwrap_or_else(|| {
            let problem = Problem::new(
                crate::diagnostic::Code::WrongShape,
                format!("`{key}` is a plain number, from 1 to 1,000,000"),
            );
            self.problems.push(problem.at(written.span).help(format!("write it like `{key} = 4`")));
            1
        })
    }

    pub fn is_excused(&self, name: &str) -> bool {
        self.loaded.is_partial || self.problems.is_full() || self.excused.contains(&Key::new(name))
    }

    /// The ruleset's own text cannot name a save's custom things, so those never change what it means.
    pub fn can_see(&self, definition: Span, from: Span) -> bool {
        self.is_typed || Some(definition.file) != self.loaded.custom || from.file == definition.file
    }

    pub fn thing_called(&self, name: &str, from: Span) -> Option<ThingId> {
        self.game.thing(name).filter(|&thing| self.can_see(self.game.things[thing].span, from))
    }

    /// The thing in `7 ration` or `7 rations`.
    pub fn thing_in_plural(&self, name: &str, from: Span) -> Option<ThingId> {
        [Some(name), name.strip_suffix('s'), name.strip_suffix("es")]
            .into_iter()
            .flatten()
            .find_map(|name| self.thing_called(name, from))
    }

    /// Whether a name that is used in some text is defined, as a value or as a thing, with a spelling that passes a test.
    fn has_spelling(&self, name: &str, within: &Text, test: impl Fn(&str) -> bool) -> bool {
        self.scope.find(name).is_some_and(|local| test(&local.name))
            || Key::find(&self.known.symbols, name).is_some_and(|(_, written)| test(written))
            || self.thing_called(name, within.span).is_some_and(|thing| test(&self.game.things[thing].id))
            || BUILT_IN_NAMES.iter().any(|&(known, _)| Key::same(known, name) && known != "it" && test(known))
    }

    pub fn knows(&self, name: &str, within: &Text) -> bool {
        self.has_spelling(name, within, |_| true)
    }

    /// Whether a name is known as it is spelt, letter case included.
    pub fn knows_exactly(&self, name: &str, within: &Text) -> bool {
        self.has_spelling(name, within, |known| known == name)
    }

    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        self.known.symbols.values().map(|(_, name)| &**name).chain(self.scope.locals.iter().map(|local| &*local.name))
    }
}
