//! Completion of keys, and of names inside formulas.

use self::CompletionKind as Kind;

use super::context::{Context, Typing, context, single};
use super::{Document, Position, positions};
use crate::compile::{BUILT_IN_NAMES, FUNCTIONS, Rules, property_names};
use crate::ruleset::{Shape, bundled_names};

/// Something that could be typed.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// Its text.
    pub label: String,
    /// What sort of thing it names.
    pub kind: CompletionKind,
    /// A few words on it, or none.
    pub detail: String,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CompletionKind {
    /// A stat or formula.
    Value,
    /// A tag, slot or kind of member.
    Group,
    /// A field or column.
    Field,
    /// A function or named roll.
    Function,
    /// A table.
    Table,
    /// An item or feature.
    Thing,
    /// An action.
    Action,
    /// A bundled ruleset.
    Ruleset,
    /// A key of the TOML.
    Key,
    /// One of the words that a key takes.
    Word,
    /// A word of rulekit's own.
    Keyword,
}

fn item(label: &str, kind: Kind, detail: &str) -> Completion {
    Completion { label: label.to_owned(), kind, detail: detail.trim().to_owned() }
}

fn values(rules: &Rules) -> impl Iterator<Item = Completion> {
    let game = rules.game();
    game.values.iter().map(|value| {
        item(
            &value.name,
            Kind::Value,
            &value
                .formula()
                .map_or(value.label.clone(), |formula| game.sources.quote(game.functions[formula].body.span)),
        )
    })
}

fn tags(rules: &Rules) -> Vec<Completion> {
    let tags: std::collections::BTreeSet<_> = rules.game().things.iter().flat_map(|thing| &thing.tags).collect();
    tags.into_iter().map(|tag| item(tag, Kind::Group, "a tag")).collect()
}

fn fields(rules: &Rules) -> impl Iterator<Item = Completion> {
    rules
        .game()
        .fields
        .iter()
        .filter(|field| !field.formulas.is_empty())
        .map(|field| item(&field.name, Kind::Field, &field.ty.to_string()))
}

fn names(rules: &Rules) -> Vec<Completion> {
    let (game, ruleset) = (rules.game(), &rules.loaded().ruleset);
    let functions = ruleset.formulas.iter().filter(|(key, _)| key.contains('(')).chain(ruleset.rolls.iter());
    let functions = functions.map(|(key, derived)| {
        item(
            key.split('(').next().unwrap_or_default(),
            Kind::Function,
            &format!("{key} = {}", game.sources.quote(derived.formula.span)),
        )
    });
    let tables = game.tables.iter().map(|table| item(&table.name, Kind::Table, "a table"));
    values(rules)
        .chain(functions)
        .chain(tables)
        .chain(game.things.iter().map(|thing| item(&thing.id, Kind::Thing, &thing.name)))
        .collect()
}

impl Document {
    /// What could be typed at a place.
    pub fn completions(&self, position: Position) -> Vec<Completion> {
        let (text, offset) = (self.text(), positions::offset(self.file(), position));
        let context = context(text, offset);
        match (&context.typing, context.shape().map(single)) {
            (Typing::Key, Some(shape)) => self.keys(&context, shape),
            (Typing::Value, Some(Shape::Flag)) => ["true", "false"].map(|word| item(word, Kind::Keyword, "")).to_vec(),
            (Typing::Text(_), Some(Shape::Word(words))) => {
                words.iter().map(|word| item(word, Kind::Word, "")).collect()
            }
            (&Typing::Text(start), _) => self.in_text(&context, &text[start..offset]),
            _ => Vec::new(),
        }
    }

    fn keys(&self, context: &Context, shape: Shape) -> Vec<Completion> {
        let rules = self.rules.as_ref();
        match shape {
            Shape::Record(record) => {
                let edits = record
                    .edits
                    .map(|_| ["add", "replace", "remove"])
                    .into_iter()
                    .flatten()
                    .map(|key| item(key, Kind::Keyword, "changes a base's list"));
                let own_fields = rules
                    .filter(|_| record.key("tags").is_some())
                    .into_iter()
                    .flat_map(fields)
                    .filter(|field| record.key(&field.label).is_none());
                record
                    .keys
                    .iter()
                    .map(|key| item(key.name, Kind::Key, key.doc))
                    .chain(edits)
                    .chain(own_fields)
                    .collect()
            }
            _ if context.path.last().is_some_and(|key| matches!(&**key, "bonus" | "expect")) => {
                rules.into_iter().flat_map(values).collect()
            }
            // What the bases have here is what a variant can change.
            _ => {
                let node = rules
                    .and_then(|rules| context.path.iter().try_fold(&rules.loaded().tree, |node, key| node.get(key)));
                node.iter()
                    .flat_map(|node| node.entries())
                    .filter(|entry| entry.key.span.file != Default::default())
                    .map(|entry| item(&entry.key, Kind::Key, "in the base"))
                    .collect()
            }
        }
    }

    fn in_text(&self, context: &Context, typed: &str) -> Vec<Completion> {
        let key = context.path.last().map_or("", String::as_str);
        if key == "extends" {
            return bundled_names().map(|name| item(name, Kind::Ruleset, "a bundled ruleset")).collect();
        }
        let built_in = FUNCTIONS
            .iter()
            .map(|function| item(function.name, Kind::Function, function.usage))
            .chain(BUILT_IN_NAMES.map(|(name, doc)| item(name, Kind::Keyword, doc)));
        let Some(rules) = &self.rules else { return built_in.collect() };
        let (game, in_hole) = (rules.game(), typed.rfind('{') > typed.rfind('}'));
        let is_label = context.path.len() == 2
            && matches!(&*context.path[0], "stats" | "items" | "features" | "game" | "switches");
        let is_prose = is_label
            || matches!(
                key,
                "name"
                    | "label"
                    | "about"
                    | "title"
                    | "subtitle"
                    | "message"
                    | "note"
                    | "say"
                    | "story"
                    | "text"
                    | "refuse"
                    | "restart"
                    | "id"
            );
        match typed.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').chars().last() {
            _ if is_prose && !in_hole => Vec::new(),
            _ if key == "tags" => tags(rules),
            _ if key == "slot" => game.slots.iter().map(|slot| item(&slot.name, Kind::Group, "a slot")).collect(),
            _ if matches!(key, "for" | "recruit" | "become") => {
                game.kinds.iter().map(|kind| item(&kind.id, Kind::Group, &kind.name)).collect()
            }
            Some('#') => tags(rules),
            Some('.') => {
                let columns = game.tables.iter().filter(|table| table.has_columns()).flat_map(|table| {
                    table.columns.iter().map(|column| {
                        item(&column.heading.written, Kind::Field, &format!("a column of {}", table.name))
                    })
                });
                fields(rules)
                    .chain(property_names().map(|name| item(name, Kind::Field, "")))
                    .chain(columns)
                    .chain(values(rules))
                    .collect()
            }
            _ => names(rules)
                .into_iter()
                .chain(built_in)
                .chain(
                    game.actions
                        .iter()
                        .filter(|_| key == "run")
                        .map(|action| item(&action.name, Kind::Action, &action.about)),
                )
                .collect(),
        }
    }
}
