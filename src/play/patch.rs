//! The difference between two records, which can be applied in either direction.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Record, json_text};
use crate::game::{Game, Type};

/// The keys that lead to a part of a record, and its old and new value. `null` is its absence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change(pub Vec<String>, pub Json, pub Json);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

fn json(value: &impl Serialize) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}

pub fn difference(old: &Record, new: &Record) -> Vec<Change> {
    let mut changes = Vec::new();
    let numbers: std::collections::BTreeSet<&u32> = old.members.keys().chain(new.members.keys()).collect();
    for number in numbers.into_iter().filter(|number| old.members.get(number) != new.members.get(number)) {
        compare(
            vec!["members".into(), number.to_string()],
            &json(&old.members.get(number)),
            &json(&new.members.get(number)),
            &mut changes,
        );
    }
    compare(vec!["custom_items".into()], &json(&old.custom_items), &json(&new.custom_items), &mut changes);
    compare(vec!["custom_features".into()], &json(&old.custom_features), &json(&new.custom_features), &mut changes);
    changes
}

fn compare(path: Vec<String>, old: &Json, new: &Json, changes: &mut Vec<Change>) {
    let inner = |key: &str| path.iter().cloned().chain([key.to_owned()]).collect();
    match (old, new) {
        _ if old == new => {}
        (Json::Object(old), Json::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                compare(inner(key), old.get(key).unwrap_or(&Json::Null), new.get(key).unwrap_or(&Json::Null), changes);
            }
        }
        // A story only grows, so its lines are changes of their own, or the history would grow by its square.
        (Json::Array(old), Json::Array(new)) if path.len() == 3 && path[2] == "story" && new.starts_with(old) => {
            changes.extend(
                new.iter()
                    .enumerate()
                    .skip(old.len())
                    .map(|(index, line)| Change(inner(&index.to_string()), Json::Null, line.clone())),
            );
        }
        _ => changes.push(Change(path, old.clone(), new.clone())),
    }
}

/// Gives nothing if the changes do not fit the record.
pub fn apply(record: &Record, changes: &[Change], direction: Direction) -> Option<Record> {
    let mut tree = json(record);
    let mut ordered: Vec<&Change> = changes.iter().collect();
    if direction == Direction::Back {
        ordered.reverse();
    }
    for Change(path, old, new) in ordered {
        let value = if direction == Direction::Back { old } else { new };
        let (last, parents) = path.split_last()?;
        match parents.iter().try_fold(&mut tree, |node, key| node.get_mut(key))? {
            Json::Object(entries) if value.is_null() => drop(entries.shift_remove(last)),
            Json::Object(entries) => drop(entries.insert(last.clone(), value.clone())),
            Json::Array(lines) if value.is_null() => drop(lines.pop()),
            Json::Array(lines) => lines.push(value.clone()),
            _ => return None,
        }
    }
    serde_json::from_value(tree).ok()
}

/// The changes in words. `records` are the ones on either side of them, for the members' names.
pub fn describe(changes: &[Change], direction: Direction, records: [&Record; 2], game: &Game) -> Vec<String> {
    let line = |Change(path, old, new): &Change| {
        let (old, new) = if direction == Direction::Back { (new, old) } else { (old, new) };
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let ["members", number, rest @ ..] = &path[..] else { return None };
        let member = records.iter().find_map(|record| record.members.get(&number.parse().ok()?))?;
        let who = if *number == "0" { "Party" } else { &member.name };
        let what = match rest {
            [] => return Some(format!("{who} {}", if new.is_null() { "leaves" } else { "joins" })),
            ["items" | "features"] => things_changed(old, new),
            ["story", ..] => return None,
            [.., name] => {
                let is_money = game.value(name).is_some_and(|id| game.values[id].ty == Type::Money);
                let show = |value: &Json| {
                    value
                        .as_i64()
                        .filter(|_| is_money)
                        .map_or_else(|| json_text(value), |amount| game.currency.show(amount))
                };
                format!("{name} {} -> {}", show(old), show(new))
            }
        };
        (!what.is_empty()).then(|| format!("{who}: {what}"))
    };
    changes.iter().filter_map(line).collect()
}

fn things_changed(old: &Json, new: &Json) -> String {
    let mut totals: indexmap::IndexMap<&str, [[i64; 2]; 2]> = Default::default();
    for (side, list) in [old, new].into_iter().enumerate() {
        for held in list.as_array().into_iter().flatten() {
            let [count, equipped] = &mut totals.entry(held["id"].as_str().unwrap_or_default()).or_default()[side];
            *count = count.saturating_add(held["count"].as_i64().unwrap_or(1));
            *equipped = equipped.saturating_add(held["equipped"].as_i64().unwrap_or(0));
        }
    }
    let change = |(id, [old, new]): (&str, [[i64; 2]; 2])| match (old, new) {
        ([had, _], [has, _]) if had != has => Some(format!("{id} {had} -> {has}")),
        ([_, was], [_, is]) if was != is => Some(format!("{id} {}", if is > was { "equipped" } else { "put away" })),
        _ => None,
    };
    totals.into_iter().filter_map(change).collect::<Vec<_>>().join(", ")
}
