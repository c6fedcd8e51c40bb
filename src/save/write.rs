//! Writing a save. Only what has changed is touched, so a person's layout and comments stay.

use serde_json::{Map, Value as Json};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};

use super::read::{held, item_json, value_json};
use super::snapshot::Snapshot;
use super::{FORMAT, Save, comments, size};
use crate::diagnostic::{Problem, Report};
use crate::game::Game;
use crate::record::{HeldRecord, MemberRecord, encode};

const INTRODUCTION: &str = "\
# A rulekit save. You can edit the stats, items and features, and your comments are kept.
# Money is counted in the smallest of the `coins`. The `derived` values are only to be read.
";
const HISTORY_NOTE: &str = "\n# The rest is rulekit's own, for undo, log and why.\n";

fn toml_value(value: &Json) -> Value {
    match value {
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::Array(values) => Value::Array(values.iter().map(toml_value).collect()),
        Json::Object(entries) => {
            Value::InlineTable(entries.iter().map(|(key, value)| (key, toml_value(value))).collect())
        }
        other => crate::record::json_text(other).into(),
    }
}

/// Sets, changes or removes a key. A changed value keeps the comment after it.
fn set(table: &mut Table, key: &str, value: Option<&Json>) {
    match (table.get_mut(key), value.filter(|value| !value.is_null())) {
        (_, None) => drop(table.remove(key)),
        (Some(old), Some(new)) if item_json(old) == *new => {}
        (Some(Item::Value(old)), Some(new)) => {
            let decor = old.decor().clone();
            *old = toml_value(new);
            *old.decor_mut() = decor;
        }
        (_, Some(new)) => table[key] = Item::Value(toml_value(new)),
    }
}

/// Does something with a key's table, which is made if it is missing and has no heading while it is empty.
fn with_table(parent: &mut Table, key: &str, change: impl FnOnce(&mut Table)) {
    let item = parent.entry(key).or_insert(Item::None);
    let mut table = std::mem::take(item).into_table().unwrap_or_default();
    change(&mut table);
    let has_comment =
        table.decor().prefix().and_then(|prefix| prefix.as_str()).is_some_and(|prefix| prefix.contains('#'));
    table.set_implicit(!has_comment);
    *item = Item::Table(table);
}

fn set_all(parent: &mut Table, key: &str, values: &Map<String, Json>) {
    with_table(parent, key, |table| {
        table.retain(|name, _| values.contains_key(name));
        values.iter().for_each(|(name, value)| set(table, name, Some(value)));
    });
}

/// One entry to a line. An entry that is still there keeps its own text and comments.
fn set_list(table: &mut Table, key: &str, entries: Vec<Json>, same: impl Fn(&Json, &Json) -> Option<bool>) {
    if entries.is_empty() && table.get(key).is_none_or(|old| old.as_array().is_none_or(|old| !old.is_empty())) {
        return drop(table.remove(key));
    }
    let old = table.get(key).and_then(Item::as_array).cloned().unwrap_or_default();
    // A comment at the end of an entry's line is parsed as the start of what follows it.
    let gaps = old.iter().map(|value| value.decor().prefix()).chain([Some(old.trailing())]);
    let gaps: Vec<(&str, &str)> =
        gaps.map(|gap| gap.and_then(|gap| gap.as_str()?.split_once('\n')).unwrap_or(("", "  "))).collect();
    let mut unused: Vec<(Json, usize)> = old.iter().map(value_json).zip(0..).collect();
    if unused.len() == entries.len() && unused.iter().zip(&entries).all(|((old, _), new)| same(old, new) == Some(true))
    {
        return;
    }
    let (mut list, mut line_end) = (Array::new(), gaps[0].0);
    for entry in entries {
        let unchanged = unused.iter().position(|(old, _)| same(old, &entry) == Some(true));
        let earlier = unchanged
            .or_else(|| unused.iter().position(|(old, _)| same(old, &entry).is_some()))
            .map(|index| unused.remove(index));
        let mut value = toml_value(&entry);
        let (above, beside) = earlier.map_or(("  ", ""), |(_, index)| (gaps[index].1, gaps[index + 1].0));
        value.decor_mut().set_prefix(format!("{}\n{above}", line_end.trim_end()));
        line_end = beside;
        list.push_formatted(value);
    }
    list.set_trailing_comma(true);
    list.set_trailing(format!("{}\n{}", line_end.trim_end(), gaps[old.len()].1.trim_end_matches(' ')));
    *list.decor_mut() = old.decor().clone();
    match table.get_mut(key) {
        Some(item @ Item::Value(_)) => *item = Item::Value(list.into()),
        _ => drop(table.insert(key, Item::Value(list.into()))),
    }
}

fn held_json(held: &HeldRecord, count_key: &str) -> Json {
    let mut keys = Map::from_iter([("id".to_owned(), held.id.as_str().into())]);
    keys.extend(held.count.map(|count| (count_key.to_owned(), count.into())));
    keys.extend(
        (held.equipped > 0)
            .then(|| ("equipped".to_owned(), if held.equipped == 1 { true.into() } else { held.equipped.into() })),
    );
    keys.extend(held.state.clone());
    if keys.len() == 1 { held.id.as_str().into() } else { keys.into() }
}

fn write_member(table: &mut Table, number: u32, snapshot: &Snapshot, member: &MemberRecord, game: &Game) {
    if number > 0 {
        set(table, "id", Some(&number.into()));
        set(table, "name", Some(&member.name.as_str().into()));
        set(table, "kind", Some(&member.kind.clone().into()));
        set(table, "retired", member.retired.then_some(&Json::Bool(true)));
    }
    // Nothing for different things; for the same thing, whether it is unchanged.
    let same = |old: &Json, new: &Json| {
        held(old.clone()).zip(held(new.clone())).filter(|(old, new)| old.id == new.id).map(|(old, new)| old == new)
    };
    set_list(table, "items", member.items.iter().map(|held| held_json(held, "count")).collect(), same);
    set_list(table, "features", member.features.iter().map(|held| held_json(held, "rank")).collect(), same);
    for (key, lines) in [("story", &member.story), ("notes", &member.notes)] {
        set_list(table, key, lines.iter().map(|line| line.as_str().into()).collect(), |old, new| {
            (old == new).then_some(true)
        });
    }
    set_all(table, "stats", &member.stats);
    let mut derived = snapshot.values(number).cloned().unwrap_or_default();
    derived.retain(|name, _| {
        game.value(name).is_some_and(|id| id.index() >= game.stat_count && !game.values[id].is_hidden)
    });
    set_all(table, "derived", &derived);
}

/// Makes the tables print in the order of the tree, so that each stays under its own character.
fn forget_positions(table: &mut Table) {
    table.set_position(None);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(table) => forget_positions(table),
            Item::ArrayOfTables(tables) => tables.iter_mut().for_each(forget_positions),
            _ => {}
        }
    }
}

impl Save {
    /// The text of the save as it is now.
    pub fn to_text(&self) -> Result<String, Report> {
        let (campaign, snapshot) = (&self.campaign, Snapshot::of(&self.campaign)?);
        let (game, record) = (campaign.rules().game(), &snapshot.record);
        let mut document = self.file.as_ref().map_or_else(DocumentMut::new, |file| file.document.clone());
        let root = document.as_table_mut();

        set(root, "format", Some(&FORMAT.into()));
        set(root, "ruleset", Some(&self.ruleset().into()));
        set(
            root,
            "seed",
            Some(&i64::try_from(campaign.seed).map_or_else(|_| campaign.seed.to_string().into(), Json::from)),
        );
        set(root, "coins", serde_json::to_value(&record.coins).ok().filter(|_| !record.coins.0.is_empty()).as_ref());
        let old = root
            .get_mut("characters")
            .and_then(|old| std::mem::take(old).into_array_of_tables().ok())
            .unwrap_or_default();
        let numbers = self.file.iter().flat_map(|file| &file.places.numbers);
        let mut tables: indexmap::IndexMap<u32, Table> =
            numbers.copied().zip(old).filter(|(number, _)| record.members.contains_key(number)).collect();
        for (&number, member) in record.members.iter().filter(|(number, _)| **number > 0) {
            write_member(tables.entry(number).or_default(), number, &snapshot, member, game);
        }
        root["characters"] = Item::ArrayOfTables(tables.into_values().collect::<ArrayOfTables>());
        record
            .members
            .get(&0)
            .into_iter()
            .for_each(|party| with_table(root, "party", |table| write_member(table, 0, &snapshot, party, game)));
        with_table(root, "custom", |custom| {
            set_all(custom, "items", &record.custom_items);
            set_all(custom, "features", &record.custom_features);
        });
        forget_positions(root);
        let old_text = self.file.as_ref().map_or("", |file| file.text());
        let mut text = if self.file.is_some() { document.to_string() } else { format!("{INTRODUCTION}{document}") }
            .replace("\r\n", "\n");
        text += &comments::lost(old_text, &format!("{text}{HISTORY_NOTE}"));
        // A save that could not be opened again is never written.
        let too_large = |problem: Problem| problem.help("delete old entries under [history], or split the party");
        size::check_parts(&format!("{text}{HISTORY_NOTE}[history]\ndone = [\n]\nundone = [\n]\nlast = ''\n"))
            .map_err(too_large)?;
        text += &format!("{HISTORY_NOTE}[history]\n");
        for (key, entries) in [("done", &campaign.history.done), ("undone", &campaign.history.undone)] {
            text += &format!("{key} = [\n");
            entries.iter().for_each(|entry| text.extend(["  ", &quoted(entry), ",\n"]));
            text += "]\n";
        }
        text += &format!("last = {}\n", quoted(&encode(&snapshot)));
        if old_text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) {
            text = text.replace('\n', "\r\n");
        }
        size::check_bytes(&text).map_err(too_large)?;
        Ok(text)
    }
}

/// rulekit's own entries need no escapes, and toml_edit would look at each character to find that out.
fn quoted(entry: &str) -> String {
    if entry.bytes().fold(true, |plain, byte| plain & (byte >= b' ') & (byte != b'\'') & (byte != 0x7f)) {
        format!("'{entry}'")
    } else {
        Value::from(entry).to_string()
    }
}
