//! What a member can do with one held thing.

use serde::Serialize;

use super::things;
use super::topic::{Meant, Topic};
use crate::compile::Rules;
use crate::diagnostic::{Key, Report, words};
use crate::eval::{Evaluator, Outcome, World, if_any};
use crate::game::*;
use crate::play::Character;
use crate::steps::containers;

/// Something by its name on a sheet, and as it is typed in a command.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// As a command takes it.
    pub typed: String,
    /// As a player reads it.
    pub name: String,
}

/// A thing that a ruleset has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// Its id.
    pub typed: String,
    /// As a player reads it.
    pub name: String,
    /// Whether it is an item, and not a feature.
    pub is_item: bool,
}

/// A thing that a member has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Held {
    /// What a [`Command::Gear`](crate::Command::Gear) takes.
    pub typed: String,
    /// Whether it is an item, and not a feature.
    pub is_item: bool,
    /// How many there are.
    pub count: i64,
    /// How many of them are equipped.
    pub equipped: i64,
    /// The ways to equip it. There is one without a name where there is no choice.
    pub ways: Vec<Named>,
    /// The containers that it might go in.
    pub containers: Vec<Named>,
    /// Whether any of it is in a container.
    pub is_packed: bool,
    /// Whether the rules have steps for using it.
    pub can_use: bool,
    /// Whether its holder can let it go.
    pub can_go: bool,
    /// Whether the rules say what it sells for.
    pub has_price: bool,
    /// Whether the save has made it up.
    pub is_custom: bool,
    /// Its own name, where a player can give it one.
    pub own_name: Option<String>,
    /// Its uses and tracks.
    pub gauges: Vec<HeldGauge>,
}

/// Uses or a track of a [`Held`] thing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HeldGauge {
    /// The name of the state.
    pub state: String,
    /// As a player reads it.
    pub label: String,
    /// The uses that are left, or the marks.
    pub value: i64,
    /// The most that it can be.
    pub most: i64,
    /// Whether it is uses that are spent, and not a track that is marked.
    pub is_uses: bool,
}

fn typed(world: &World, thing: i64) -> String {
    let id = &world.game.things[ThingId::of(thing)].id;
    world.member().copy_number(thing).map_or_else(|| id.clone(), |number| format!("{id} #{number}"))
}

pub(super) fn gauges(eval: &mut Evaluator, thing: i64) -> Outcome<Vec<HeldGauge>> {
    let (game, mut gauges) = (eval.game(), Vec::new());
    for (field, value) in things::state_of(eval, thing)? {
        if let Some(gauge) = game.gauge(thing, field).filter(|_| !game.fields[field].is_hidden) {
            let (state, most) = (game.fields[field].name.clone(), eval.unseen(|eval| eval.most(thing, gauge))?);
            gauges.extend((most > 0).then(|| HeldGauge {
                label: words::title(&state),
                state,
                value,
                most,
                is_uses: gauge.is_uses,
            }));
        }
    }
    Ok(gauges)
}

/// Nothing if the subject does not have it.
pub(super) fn held(eval: &mut Evaluator, it: i64) -> Outcome<Option<Held>> {
    if !eval.has(it)? {
        return Ok(None);
    }
    let (game, gauges) = (eval.game(), gauges(eval, it)?);
    let has_price = game.sell_rate.is_some() && if_any(eval.field_if_any(it, FieldId::PRICE))?.flatten().is_some();
    let (thing, world, member) = (&game.things[ThingId::of(it)], &eval.world, eval.world.member());
    let holding = member.find(it).map(|index| (member.reference(index), &member.held[index]));
    let ways = match &thing.ways[..] {
        _ if !thing.needs_equipping() => Vec::new(),
        [] | [_] => vec![Named { typed: String::new(), name: String::new() }],
        ways => ways.iter().map(|way| Named { typed: way.name.clone(), name: way.name.replace('_', " ") }).collect(),
    };
    let others =
        (0..member.held.len()).map(|index| member.reference(index)).filter(|&other| other != it && thing.is_item());
    let containers = others.filter(|&other| game.things[ThingId::of(other)].container.is_some());
    Ok(Some(Held {
        typed: typed(world, it),
        is_item: thing.is_item(),
        count: holding.filter(|_| thing.is_item()).map_or(1, |(_, holding)| holding.count),
        equipped: holding.map_or(0, |(_, holding)| holding.equipped),
        ways,
        containers: containers
            .map(|other| Named { typed: typed(world, other), name: world.copy_name(other) })
            .collect(),
        is_packed: holding.is_some_and(|(copy, _)| !containers::holding(world, copy).is_empty()),
        can_use: thing.field(FieldId::ON_USE).is_some(),
        can_go: holding.is_some() && !thing.stays && !thing.is_only_when,
        has_price,
        is_custom: game.sources.get(thing.span.file).name == crate::play::CUSTOM_SOURCE,
        own_name: thing.is_named.then(|| world.thing_name(it).to_owned()),
        gauges,
    }))
}

impl Character<'_, '_> {
    /// The held thing that a topic is about, unless it has gone.
    pub fn held(&mut self, topic: &Topic) -> Result<Option<Held>, Report> {
        let (game, eval) = (self.party.game(), self.eval());
        let found = eval.held(|_, _| true).and_then(|things| {
            let it = things.into_iter().find(|&it| Meant::Thing(it).topic(&eval.world, "") == *topic);
            it.map_or(Ok(None), |it| held(eval, it))
        });
        found.map_err(|problem| game.sources.report(problem))
    }
}

impl Rules {
    /// The things that can be given and that have some words in their names, the shortest names first.
    pub fn things_called(&self, words: &str) -> Vec<Found> {
        let words: Vec<Key> = words.split_whitespace().map(Key::loose).collect();
        let fits = |thing: &&Thing| {
            let names = [Key::loose(&thing.name), Key::loose(&thing.id)];
            thing.when.is_none() && names.iter().any(|name| words.iter().all(|word| name.contains(&**word)))
        };
        let mut found: Vec<&Thing> = self.game().things.iter().filter(fits).collect();
        found.sort_by_key(|thing| (!thing.is_item(), if words.is_empty() { 0 } else { thing.name.len() }, &thing.name));
        found
            .into_iter()
            .map(|thing| Found { typed: thing.id.clone(), name: thing.name.clone(), is_item: thing.is_item() })
            .collect()
    }

    /// Whether anything has a price.
    pub fn has_shop(&self) -> bool {
        !self.game().fields[FieldId::PRICE].formulas.is_empty()
    }

    /// The coin that most prices are given in.
    pub fn usual_coin(&self) -> Option<&str> {
        let game = self.game();
        let prices =
            game.fields[FieldId::PRICE].formulas.iter().filter_map(|&price| game.functions[price].body.as_const());
        let (prices, coins): (Vec<i64>, _) = (prices.collect(), game.currency.coins.iter().filter(|coin| coin.shown));
        let is_largest = |worth: i64, price: i64| {
            coins.clone().find(|coin| price % coin.worth.max(1) == 0).is_some_and(|coin| coin.worth == worth)
        };
        let uses = |worth| prices.iter().filter(|&&price| is_largest(worth, price)).count();
        coins.clone().rev().max_by_key(|coin| uses(coin.worth)).map(|coin| &*coin.name)
    }

    /// The coins, the most valuable first.
    pub fn coins(&self) -> Vec<Named> {
        let coins = self.game().currency.coins.iter();
        coins.map(|coin| Named { typed: coin.name.clone(), name: coin.plural.replace('_', " ") }).collect()
    }
}
