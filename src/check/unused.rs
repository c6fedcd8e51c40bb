//! Definitions that nothing uses or shows.

use rustc_hash::FxHashSet;

use crate::compile::Rules;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;

pub fn lint(rules: &Rules) -> Vec<Problem> {
    let (game, ruleset) = (rules.game(), &rules.loaded().ruleset);
    let steps = || game.routines.iter().flat_map(|routine| &routine.code);
    let used: FxHashSet<Span> =
        rules.references().iter().filter(|reference| reference.is_use).map(|reference| reference.definition).collect();
    // A roll that steps cannot use may be meant for `rulekit roll --as`, so rolls are left alone.
    let is_shown = |value: &ValueDef| {
        value.owner == Owner::Party && !matches!(value.source, ValueSource::Switch)
            || value.owner == Owner::Member && ruleset.sheet.sections.is_empty()
    };
    let values = game
        .values
        .iter_enumerated()
        .filter(|&(id, value)| id != ValueId::NAME && Some(id) != game.money && !is_shown(value));
    let set_in_play: FxHashSet<ValueId> =
        steps().filter(|step| matches!(step.does, Does::Share { .. })).flat_map(|step| step.does.stats_set()).collect();
    let values = values.filter(|(id, _)| !set_in_play.contains(id)).map(|(_, value)| {
        let help = if matches!(value.source, ValueSource::Switch) { "use it in a formula, or in a step's `if`".to_owned() } else { format!("show it with `sheet.add = [{{ values = [\"{}\"] }}]`, or in a section that is there, or use it in a formula", value.name) };
        (value.name.clone(), value.span, help)
    });
    let name_of = |key: &Text| key.part(key.split('(').next().unwrap_or_default());
    let functions = ruleset
        .formulas
        .iter()
        .filter(|(key, _)| key.contains('('))
        .map(|(key, _)| (name_of(key).to_string(), name_of(key).span, "call it in a formula or step".to_owned()));
    // A table with dice of its own may be there for `rulekit roll`.
    let tables = game
        .tables
        .iter()
        .filter(|table| !table.is_rolled() || table.gives == Type::Steps)
        .filter(|table| {
            ruleset.tables.get(&table.name).is_none_or(|written| written.file.is_none() || written.list.is_none())
        })
        .map(|table| (table.name.clone(), table.span, "use it in a formula or step".to_owned()));
    let actions = game.actions.iter().filter(|action| action.hidden).map(|action| {
        (
            action.name.clone(),
            action.span,
            format!("run it with `{{ run = \"{}\" }}`, or take `hidden` away", action.name),
        )
    });
    let slots = ruleset.slots.iter().filter(|(name, _)| {
        !game
            .things
            .iter()
            .flat_map(Thing::slots)
            .any(|slot| crate::diagnostic::Key::same(&game.slots[slot].name, name))
    });
    let slots = slots.map(|(name, _)| (name.to_string(), name.span, format!("give some item `slot = \"{name}\"`")));
    // What a variant has stopped using is not its author's to remove.
    let is_inherited = |span: Span| rules.loaded().base.as_ref().is_some_and(|base| base.files.contains(&span.file));
    let unused = values
        .chain(functions)
        .chain(tables)
        .chain(actions)
        .chain(slots)
        .filter(|(_, span, _)| !used.contains(span) && !is_inherited(*span));
    unused
        .map(|(name, span, help)| {
            Problem::new(Code::Unused, format!("nothing uses or shows `{name}`"))
                .warning()
                .at(span)
                .help(format!("{help}; or remove it"))
        })
        .collect()
}
