//! What things require, when they come, and what they change.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::naming;
use crate::compile::checks::idle;
use crate::compile::declare::slots;
use crate::compile::fit::coerce;
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Symbol;
use crate::compile::scope::Scope;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::Requirement;
use crate::ruleset::declarations::{self, Ruleset};

/// What a bonus changes.
#[derive(Clone, Copy)]
enum Aim {
    Value(ValueId),
    Field(FieldId),
    Roll(RollId),
}

/// With its type, and for a field the things that have it.
type BonusTarget = (Aim, Type, Option<Arc<[ThingId]>>);

pub fn condition(
    typer: &mut Typer,
    rule: &crate::ruleset::Formula,
    message: Option<&Text>,
    scope: &Scope,
) -> Condition {
    Condition {
        rule: typer.steady(scope.clone(), rule, &Type::Flag),
        message: message.map(|message| typer.steady_text(scope.clone(), message)),
    }
}

pub fn required(typer: &mut Typer, requirement: &Requirement, owner: &Text, scope: &Scope) -> Condition {
    naming::require_formula(typer.draft, owner, &requirement.rule, "rule");
    condition(typer, &requirement.rule, requirement.message.as_ref(), scope)
}

pub fn finish_things(typer: &mut Typer, ruleset: &Ruleset) {
    let scope = Scope::about(Type::Thing);
    // What many things get from one `[every]` is compiled once.
    let (mut conditions, mut whens, mut groups) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    let mut compiled: FxHashMap<Span, Vec<(Aim, Bonus)>> = FxHashMap::default();
    for thing in typer.draft.known.things.indices() {
        let layers = typer.draft.known.things[thing].clone();
        let owner = |game: &Game| Text::new(&game.things[thing].id, game.things[thing].span);
        for requirement in layers.iter().flat_map(|layer| &layer.requires) {
            let condition = *conditions
                .entry(requirement.rule.span)
                .or_insert_with(|| required(typer, requirement, &owner(&typer.draft.game), &scope));
            typer.draft.game.things[thing].requires.push(condition);
        }
        if let Some(when) =
            layers.iter().find_map(|layer| layer.when.as_ref()).filter(|_| !typer.draft.game.things[thing].is_item())
        {
            typer.draft.game.things[thing].when =
                Some(*whens.entry(when.span).or_insert_with(|| typer.steady(scope.clone(), when, &Type::Flag)));
            typer.draft.game.automatic.push(thing);
        }
        if let Some(container) = layers.iter().find_map(|layer| layer.container.as_ref()) {
            naming::require_formula(typer.draft, &owner(&typer.draft.game), &container.holds, "holds");
            let mut compile = |formula: &crate::ruleset::Formula, ty| typer.steady(scope.clone(), formula, &ty);
            let (holds, each) = (
                compile(&container.holds, Type::Decimal),
                container.each.as_ref().map(|each| compile(each, Type::Decimal)),
            );
            let filter = container.filter.as_ref().map(|filter| compile(filter, Type::Flag));
            typer.draft.game.things[thing].container = Some(Container { holds, each, filter });
        }
        let mut targets = FxHashSet::default();
        for (target, bonuses) in
            layers.iter().flat_map(|layer| layer.bonus.iter()).filter(|(target, _)| targets.insert(target.key()))
        {
            let compile =
                || bonuses.iter().flat_map(|bonus| compile_bonus(typer, thing, target, bonus, &mut groups)).collect();
            for (aim, bonus) in compiled.entry(target.span).or_insert_with(compile) {
                add_bonus(&mut typer.draft.game, *aim, Bonus { from: thing, ..bonus.clone() });
            }
        }
    }
    slot_capacities(typer, ruleset);
    typer.draft.known.fields.indices().for_each(|field| typer.compile_field(field, Span::default()));
    typer
        .draft
        .game
        .values
        .iter_mut()
        .map(|value| &mut value.bonuses)
        .chain(typer.draft.game.fields.iter_mut().map(|field| &mut field.bonuses))
        .for_each(|bonuses| bonuses.sort_by_key(|bonus| bonus.effect));
}

fn slot_capacities(typer: &mut Typer, ruleset: &Ruleset) {
    for (name, capacity) in ruleset.slots.iter() {
        let capacity = typer.steady(Scope::default(), capacity, &Type::Number);
        let slot = slots::slot(typer.draft, name);
        typer.draft.game.slots[slot].capacity = Some(capacity);
    }
}

fn add_bonus(game: &mut Game, aim: Aim, bonus: Bonus) {
    match aim {
        Aim::Value(value) => {
            game.things[bonus.from].changes.push(value);
            game.things[bonus.from].changes.dedup();
            game.values[value].bonuses.push(bonus);
        }
        Aim::Field(field) => game.fields[field].bonuses.push(bonus),
        Aim::Roll(roll) => game.rolls[roll].bonuses.push(bonus),
    }
}

fn compile_bonus(
    typer: &mut Typer,
    from: ThingId,
    target: &Text,
    bonus: &declarations::Bonus,
    groups: &mut Vec<Key>,
) -> Vec<(Aim, Bonus)> {
    if let Some((Symbol::Template(template), name)) = Key::find(&typer.draft.known.symbols, target)
        && let Some((roll, _)) = typer.draft.known.templates[*template].boosted
    {
        typer.draft.refer_to_change(target.span, name.span);
        return Vec::from_iter(
            roll_bonus(typer, from, bonus, target, Scope::about(Type::Thing)).map(|bonus| (Aim::Roll(roll), bonus)),
        );
    }
    let Some((aim, ty, aimed_at)) = bonus_target(typer, target) else { return Vec::new() };
    let mut scope = Scope::about(Type::Thing);
    // A ruleset's own `target` keeps its meaning.
    let aimed = Text::new("target", Span::default());
    if aimed_at.is_some() && !typer.draft.knows(&aimed, target) {
        scope.bind(aimed, Type::Thing);
    }
    if ty == Type::Dice && aimed_at.is_some() {
        return Vec::from_iter(
            roll_bonus(typer, from, bonus, target, scope).map(|bonus| (aim, Bonus { aimed_at, ..bonus })),
        );
    }
    let scope = Scope { is_steady: true, ..scope };
    let when = bonus.when.as_ref().map(|when| typer.steady(scope.clone(), when, &Type::Flag));
    idle::check_bonus_keys(typer.draft, bonus, &ty);
    let group = bonus.group.as_ref().map(|group| {
        typer.draft.usage.groups.push((group.clone(), target.key()));
        groups.iter().position(|known| *known == group.key()).unwrap_or_else(|| {
            groups.push(group.key());
            groups.len() - 1
        })
    });
    let effects = [
        (Effect::Set, &bonus.set),
        (Effect::Base, &bonus.base),
        (Effect::Add, &bonus.add),
        (Effect::Times, &bonus.times),
        (Effect::Min, &bonus.min),
        (Effect::Max, &bonus.max),
    ];
    if effects.iter().all(|(_, amount)| amount.is_none()) {
        typer.draft.problems.push(
            Problem::new(Code::MissingKey, "this bonus has no amount")
                .at(target.span)
                .help("give it `add`, `times`, `base`, `set`, `min` or `max`"),
        );
    }
    let compile = |(effect, amount): (Effect, &crate::ruleset::Formula)| {
        // A value that is not a number can only be replaced.
        let effect = if ty.is_numeric() { effect } else { Effect::Set };
        let amount = typer.function(scope.clone(), |typer| {
            let amount =
                typer.text_or_formula(amount, Some(if effect == Effect::Times { &Type::Decimal } else { &ty }));
            coerce::without_dice(typer.draft, amount, "")
        });
        (aim, Bonus { from, effect, amount, when, group, aimed_at: aimed_at.clone() })
    };
    effects.into_iter().filter_map(|(effect, amount)| Some((effect, amount.as_ref()?))).map(compile).collect()
}

fn roll_bonus(
    typer: &mut Typer,
    from: ThingId,
    bonus: &declarations::Bonus,
    target: &Text,
    scope: Scope,
) -> Option<Bonus> {
    let others = [&bonus.set, &bonus.base, &bonus.times, &bonus.min, &bonus.max];
    let other =
        others.into_iter().flatten().map(|other| other.span).chain(bonus.group.as_ref().map(|group| group.span)).next();
    let (Some(add), None) = (&bonus.add, other) else {
        let problem = Problem::new(Code::NoEffect, format!("`{target}` is rolled, so a bonus can only add to it"));
        typer.draft.problems.push(
            problem.at(other.unwrap_or(target.span)).help("give it dice or a number, and a `when` if it needs one"),
        );
        return None;
    };
    let when = bonus.when.as_ref().map(|when| typer.steady(scope.clone(), when, &Type::Flag));
    let amount = typer.function(scope, |typer| typer.typed(add, &Type::Dice));
    Some(Bonus { from, effect: Effect::Add, amount, when, group: None, aimed_at: None })
}

/// A value, or a field of one thing (`stealth.total`) or of all with a tag (`#bow.attack`).
fn bonus_target(typer: &mut Typer, target: &Text) -> Option<BonusTarget> {
    let nothing = |name: &Text| {
        Problem::new(Code::BonusToNothing, format!("there is no `{name}` for this bonus to change")).at(name.span)
    };
    let problem = match target.split_once('.') {
        None => match typer.draft.game.value(target) {
            Some(value) if typer.draft.game.values[value].owner == Owner::Party => {
                nothing(target).help("a bonus changes its holder's values, and this one belongs to the party")
            }
            Some(value) => {
                typer.draft.refer_to_change(target.span, typer.draft.game.values[value].span);
                return Some((Aim::Value(value), typer.value_type(value, target.span), None));
            }
            None if typer.draft.is_excused(target) && typer.draft.problems.errors() > 0 => return None,
            None if typer.draft.known.symbols.contains_key(&target.key()) => Problem::new(
                Code::BonusToNothing,
                format!("`{target}` is not a stat or a formula without inputs, so a bonus cannot change it"),
            )
            .at(target.span)
            .help(format!("add a formula such as `{target}_bonus = 0`, use that in it, and aim the bonus there")),
            None => nothing(target)
                .suggest(target, typer.draft.game.values.iter().map(|value| &value.name))
                .or_help("a bonus changes a stat, a formula, or a field as in `\"#bow.attack\"`"),
        },
        Some((owner, field)) => {
            let things = typer.typed(&crate::ruleset::Node::quoted(target.part(owner)), &Type::Thing.list());
            let (name, things) = (target.part(field), typer.draft.game.named_things(&things));
            match Key::find(&typer.draft.known.field_ids, &name).copied().zip(things) {
                Some((field, mut things)) => {
                    things.sort_unstable();
                    typer.compile_field(field, name.span);
                    let ty = typer.draft.game.fields[field].ty.clone();
                    if ty.is_numeric()
                        || matches!(ty, Type::Flag | Type::Unknown)
                        || ty == Type::Dice && !typer.draft.game.fields[field].is_state
                    {
                        return Some((Aim::Field(field), ty, Some(things.into())));
                    }
                    Problem::new(Code::WrongType, format!("`{name}` is {ty}, so a bonus cannot change it"))
                        .at(name.span)
                        .help("aim the bonus at a field that is a number, and use that field in this one")
                }
                None => nothing(&name).suggest(&name, typer.draft.game.fields.iter().map(|field| &field.name)),
            }
        }
    };
    typer.draft.problems.push(problem);
    None
}

pub fn limits(typer: &mut Typer, ruleset: &Ruleset) {
    for (name, limit) in ruleset.limits.iter() {
        naming::require_formula(typer.draft, name, &limit.rule, "rule");
        let condition = condition(typer, &limit.rule, limit.message.as_ref(), &Scope::default());
        let kinds = naming::kinds_named(typer.draft, &limit.kinds);
        typer.draft.game.limits.push(Limit { name: name.to_string(), condition, only_warns: limit.warn, kinds });
    }
}
