//! The difference between two records, which can be applied in either direction.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Record;

/// The keys that lead to a part of a record, and its old and new value. `null` is its absence.
///
/// A last key such as `@3` is a place in a list, and the values are then the entries that go and come there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change(pub Vec<String>, pub Json, pub Json);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// A list of up to this many bytes is stored whole, which is about as short and easier to read.
const SHORT_LIST: usize = 60;

fn json(value: &impl Serialize) -> Json {
    serde_json::to_value(value).unwrap_or_default()
}

pub fn difference(old: &Record, new: &Record) -> Vec<Change> {
    let mut changes = Vec::new();
    let numbers: std::collections::BTreeSet<&u32> = old.members.keys().chain(new.members.keys()).collect();
    for number in numbers.into_iter().filter(|number| old.members.get(number) != new.members.get(number)) {
        let (old, new) = (json(&old.members.get(number)), json(&new.members.get(number)));
        compare(vec!["members".into(), number.to_string()], &old, &new, &mut changes);
    }
    compare(vec!["custom_items".into()], &json(&old.custom_items), &json(&new.custom_items), &mut changes);
    compare(vec!["custom_features".into()], &json(&old.custom_features), &json(&new.custom_features), &mut changes);
    compare(vec!["coins".into()], &json(&old.coins), &json(&new.coins), &mut changes);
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
        (Json::Array(before), Json::Array(after)) if old.to_string().len() > SHORT_LIST => {
            let [before_text, after_text] =
                [before, after].map(|list| list.iter().map(Json::to_string).collect::<Vec<_>>());
            let edits = similar::capture_diff_slices(similar::Algorithm::Myers, &before_text, &after_text);
            // From the start, so that each place counts the changes before it.
            let mut at = 0;
            for edit in edits {
                if edit.tag() != similar::DiffTag::Equal {
                    changes.push(Change(
                        inner(&format!("@{at}")),
                        before[edit.old_range()].into(),
                        after[edit.new_range()].into(),
                    ));
                }
                at += edit.new_range().len();
            }
        }
        _ => changes.push(Change(path, old.clone(), new.clone())),
    }
}

/// Gives nothing if the changes do not fit the record.
pub fn apply(record: &Record, changes: &[Change], direction: Direction) -> Option<Record> {
    // Only the members that change are taken apart, since a party can be large.
    let is_changed = |number: &u32| changes.iter().any(|Change(path, ..)| path.get(1) == Some(&number.to_string()));
    let (members, others) = record.members.clone().into_iter().partition(|(number, _)| is_changed(number));
    let (custom_items, custom_features, coins) =
        (record.custom_items.clone(), record.custom_features.clone(), record.coins.clone());
    let mut tree = json(&Record { members, custom_items, custom_features, coins });
    let mut ordered: Vec<&Change> = changes.iter().collect();
    if direction == Direction::Back {
        ordered.reverse();
    }
    for Change(path, old, new) in ordered {
        let (from, to) = if direction == Direction::Back { (new, old) } else { (old, new) };
        let (last, parents) = path.split_last()?;
        match parents.iter().try_fold(&mut tree, |node, key| node.get_mut(key))? {
            Json::Object(entries) if to.is_null() => drop(entries.shift_remove(last)),
            Json::Object(entries) => drop(entries.insert(last.clone(), to.clone())),
            Json::Array(entries) if let Some(place) = last.strip_prefix('@') => {
                let (start, from) = (place.parse::<usize>().ok()?, from.as_array()?);
                let range = Some(start..start.checked_add(from.len())?)
                    .filter(|range| entries.get(range.clone()) == Some(from))?;
                entries.splice(range, to.as_array()?.iter().cloned());
            }
            // Format 1 has each line of a story as a change of its own.
            Json::Array(lines) if to.is_null() => drop(lines.pop()),
            Json::Array(lines) => lines.push(to.clone()),
            _ => return None,
        }
    }
    let mut record: Record = serde_json::from_value(tree).ok()?;
    record.members.extend::<std::collections::BTreeMap<_, _>>(others);
    Some(record)
}
