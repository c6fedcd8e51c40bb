//! The rolls and tables that a person can ask for.

use serde::Serialize;

use crate::compile::Rules;
use crate::diagnostic::{Key, Span, Text, words};
use crate::game::*;
use crate::ruleset::declarations::Derived;

/// A named roll.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RollInfo {
    /// What rolls it, or with inputs the name in front of them.
    pub formula: String,
    /// As a player reads it.
    pub title: String,
    /// Its dice, in words.
    pub about: String,
    /// What each of its inputs is called.
    pub inputs: Vec<String>,
}

/// A table that can be rolled on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TableInfo {
    /// What rolls it.
    pub name: String,
    /// As a player reads it.
    pub title: String,
    /// Its dice, if it has any.
    pub dice: Option<String>,
}

/// A roll for each of a thing's dice, such as a weapon's damage.
pub(super) fn dice_of(game: &Game, thing: i64) -> Vec<RollInfo> {
    let Thing { id, fields, .. } = &game.things[ThingId::of(thing)];
    let is_rolled = |&&(field, formula): &&(FieldId, FunctionId)| {
        let Field { ty, is_hidden, is_state, .. } = &game.fields[field];
        let is_none = |body: &Expr| body.as_const() == Some(crate::value::NONE) || game.sources.quote(body.span) == "0";
        *ty == Type::Dice && !is_hidden && !is_state && !is_none(&game.functions[formula].body)
    };
    let roll = |&(field, _): &(FieldId, FunctionId)| {
        let name = &game.fields[field].name;
        RollInfo {
            formula: format!("roll({id}.{name})"),
            title: words::title(name),
            about: String::new(),
            inputs: Vec::new(),
        }
    };
    fields.iter().filter(is_rolled).map(roll).collect()
}

impl Rules {
    fn uses_of(&self, definition: Span) -> impl Iterator<Item = Span> {
        self.references()
            .iter()
            .filter(move |reference| reference.definition == definition)
            .map(|reference| reference.at)
    }

    fn roll_info(&self, (name, roll): &(Text, Derived)) -> RollInfo {
        let (formula, inputs) = name.split_once('(').unwrap_or((name, ""));
        let inputs = inputs.trim_end_matches(')').split(',').map(str::trim).filter(|input| !input.is_empty());
        RollInfo {
            formula: formula.to_owned(),
            title: words::title(roll.label.as_deref().unwrap_or(formula)),
            about: super::contents::in_words(self.game(), roll),
            inputs: inputs.map(words::title).collect(),
        }
    }

    fn play_rolls(&self) -> impl Iterator<Item = &(Text, Derived)> {
        let game = self.game();
        let steps = &game.routines[game.kinds[KindId::CHARACTER].create].code;
        let is_in_creation = move |at: Span| steps.iter().any(|step| step.span.contains(at));
        self.loaded().ruleset.rolls.iter().filter(move |(name, roll)| {
            let mut uses = self.uses_of(name.span).peekable();
            !roll.hidden && (uses.peek().is_none() || !uses.all(is_in_creation))
        })
    }

    /// The named rolls, but for those that only make characters.
    pub fn rolls(&self) -> Vec<RollInfo> {
        self.play_rolls().map(|roll| self.roll_info(roll)).collect()
    }

    /// Those that use a value and take no input, with the values that each uses.
    pub(super) fn rolls_using(&self) -> Vec<(RollInfo, Vec<ValueId>)> {
        let used = |roll: &(Text, Derived)| {
            let inside = self.references().iter().filter(|reference| roll.1.formula.span.contains(reference.at));
            let values =
                inside.filter_map(|reference| self.game().values.position(|value| value.span == reference.definition));
            (self.roll_info(roll), values.collect())
        };
        self.play_rolls().map(used).collect()
    }

    /// The tables that say how they are rolled, and the plain lists.
    pub fn tables(&self) -> Vec<TableInfo> {
        let (game, ruleset) = (self.game(), &self.loaded().ruleset);
        let is_helper = |name: &str| ruleset.game.helpers.iter().any(|helper| Key::same(helper, name));
        let tables = game.tables.iter().zip(ruleset.tables.iter());
        let rolled = tables.filter(|(table, (name, declared))| {
            let is_list = declared.list.is_some() && table.gives.stat_type().is_none();
            (table.is_rolled() || is_list) && table.gives != Type::Steps && !is_helper(name)
        });
        let mut tables: Vec<TableInfo> = rolled
            .map(|(_, (name, declared))| TableInfo {
                name: name.to_string(),
                title: words::title(declared.label.as_ref().unwrap_or(name)),
                dice: declared.roll.as_ref().map(|roll| game.sources.quote(roll.span)),
            })
            .collect();
        tables.sort_by(|one, other| one.title.cmp(&other.title));
        tables
    }
}
