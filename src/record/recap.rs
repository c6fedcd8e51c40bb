//! The difference between two records, in words.

use serde_json::Value as Json;

use super::{HeldRecord, MemberRecord, Record, json_text};
use crate::diagnostic::words;
use crate::game::{Game, Type};

pub fn recap(old: &Record, new: &Record, game: &Game) -> Vec<String> {
    let numbers: std::collections::BTreeSet<&u32> = old.members.keys().chain(new.members.keys()).collect();
    let mut lines = Vec::new();
    for number in numbers {
        let who = |member: &MemberRecord| if *number == 0 { "Party".to_owned() } else { member.name.clone() };
        match (old.members.get(number), new.members.get(number)) {
            (Some(before), Some(after)) if before != after => {
                let changes = [
                    own_changes(before, after),
                    stat_changes([(old, before), (new, after)], game),
                    thing_changes(before, after, game),
                ];
                lines.extend(changes.concat().into_iter().map(|change| format!("{}: {change}", who(after))));
            }
            (Some(gone), None) => lines.push(format!("{} leaves", who(gone))),
            (None, Some(come)) => lines.push(format!("{} joins", who(come))),
            _ => {}
        }
    }
    lines
}

fn own_changes(old: &MemberRecord, new: &MemberRecord) -> Vec<String> {
    let parts = |member: &MemberRecord| {
        [
            ("name", member.name.clone()),
            ("kind", member.kind.clone().unwrap_or_else(|| "character".to_owned())),
            ("state", if member.retired { "out of play" } else { "in play" }.to_owned()),
            ("notes", member.notes.len().to_string()),
        ]
    };
    let changed = parts(old).into_iter().zip(parts(new)).filter(|(old, new)| old != new);
    changed.map(|((key, old), (_, new))| format!("{key} {old} -> {new}")).collect()
}

fn stat_changes(sides: [(&Record, &MemberRecord); 2], game: &Game) -> Vec<String> {
    let [(_, old), (_, new)] = sides;
    let change = |name: &String| {
        let is_money = game.value(name).is_some_and(|id| game.values[id].ty == Type::Money);
        let [old, new] = sides.map(|(record, member)| {
            let value = member.stats.get(name).unwrap_or(&Json::Null);
            let amount =
                value.as_i64().filter(|_| is_money).and_then(|amount| record.coins.revalue(amount, &game.currency));
            amount.map_or_else(|| json_text(value), |amount| game.currency.show(amount))
        });
        (old != new).then(|| format!("{name} {} -> {}", words::clip(&old, 200), words::clip(&new, 200)))
    };
    old.stats.keys().chain(new.stats.keys().filter(|name| !old.stats.contains_key(*name))).filter_map(change).collect()
}

fn thing_changes(old: &MemberRecord, new: &MemberRecord, game: &Game) -> Vec<String> {
    let change = |(id, [old, new]): (&str, [Vec<&HeldRecord>; 2])| {
        let id = game.thing(id).map_or(id, |thing| &game.things[thing].name);
        let total = |held: &[&HeldRecord], part: fn(&HeldRecord) -> i64| {
            held.iter().map(|held| part(held)).fold(0, i64::saturating_add)
        };
        let [had, has] = [&old, &new].map(|held| total(held, |held| held.count.unwrap_or(1)));
        let [was, is] = [&old, &new].map(|held| total(held, |held| held.equipped));
        let state = || {
            let (old, new) = old.iter().zip(&new).find(|(old, new)| old.state != new.state)?;
            let key =
                new.state.keys().chain(old.state.keys()).find(|key| old.state.get(*key) != new.state.get(*key))?;
            let id = old.state.get("name").filter(|_| key != "name").map_or_else(|| id.to_owned(), json_text);
            Some(match [old, new].map(|held| held.state.get(key).map(json_text)) {
                [Some(old), Some(new)] => format!("{id} {key} {old} -> {new}"),
                [Some(old), None] => format!("{id} {key} no longer {old}"),
                [None, new] => format!("{id} {key} now {}", new.unwrap_or_default()),
            })
        };
        match () {
            () if had != has => Some(format!("{id} {had} -> {has}")),
            () if old.is_empty() != new.is_empty() => {
                Some(format!("{id} {}", if new.is_empty() { "lost" } else { "gained" }))
            }
            () if was != is => Some(format!("{id} {}", if is > was { "equipped" } else { "put away" })),
            () => state(),
        }
    };
    let line = |lists: [&Vec<HeldRecord>; 2]| {
        let mut things: indexmap::IndexMap<&str, [Vec<&HeldRecord>; 2]> = Default::default();
        for (side, list) in lists.into_iter().enumerate() {
            list.iter().for_each(|held| things.entry(&held.id).or_default()[side].push(held));
        }
        things.into_iter().filter_map(change).collect::<Vec<_>>().join(", ")
    };
    [line([&old.items, &new.items]), line([&old.features, &new.features])]
        .into_iter()
        .filter(|line| !line.is_empty())
        .collect()
}
