//! From a save's TOML to a record. Nothing here needs the ruleset.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json};
use toml_edit::{Item, TableLike, Value};

use super::entries::Lifted;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, FileId, Key, Problem, Problems, Span};
use crate::limits;
use crate::play::Spot;
use crate::record::{HeldRecord, History, MemberRecord, Record};
use crate::value::{Coinage, Decimal};

/// Where things are written, for problems that only the ruleset shows.
#[derive(Debug, Default)]
pub struct Places {
    pub ruleset: Span,
    pub spots: FxHashMap<(u32, Spot), Span>,
    pub custom: FxHashMap<String, Span>,
    /// The derived values as they are written: the member, the name and the value.
    pub derived: Vec<(u32, String, Json, Span)>,
    /// The number of each `[[characters]]`, in the order of the file.
    pub numbers: Vec<u32>,
}

pub struct Reader<'p> {
    pub file: FileId,
    pub lifted: &'p Lifted,
    pub problems: &'p mut Problems,
    pub places: Places,
}

pub fn value_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) if number.value().is_finite() => (*number.value()).into(),
        Value::Boolean(truth) => (*truth.value()).into(),
        Value::Array(values) => values.iter().map(value_json).collect(),
        Value::InlineTable(table) => table_json(table).into(),
        Value::Float(number) => number.value().to_string().into(),
        Value::Datetime(date) => date.value().to_string().into(),
    }
}

fn table_json(table: &dyn TableLike) -> Map<String, Json> {
    table.iter().map(|(key, item)| (key.to_owned(), item_json(item))).collect()
}

pub fn item_json(item: &Item) -> Json {
    match item {
        Item::None => Json::Null,
        Item::Value(value) => value_json(value),
        Item::Table(table) => table_json(table).into(),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| Json::from(table_json(table))).collect(),
    }
}

/// A held thing: its id alone, or a table whose other keys are its state.
pub fn held(entry: Json) -> Option<HeldRecord> {
    let mut state = match entry {
        Json::String(id) => return Some(HeldRecord { id, ..HeldRecord::default() }),
        Json::Object(keys) => keys,
        _ => return None,
    };
    let whole =
        |value: Json| value.as_i64().or_else(|| value.as_str()?.trim().parse().ok()).or(value.as_bool().map(i64::from));
    let id = state.shift_remove("id")?.as_str()?.to_owned();
    let count = match state.shift_remove("count").or_else(|| state.shift_remove("rank")) {
        Some(count) => Some(whole(count)?),
        None => None,
    };
    Some(HeldRecord { id, count, equipped: state.shift_remove("equipped").map_or(Some(0), whole)?, state })
}

/// The entries of a list, whether it is written inline or as `[[headings]]`, each with its span.
fn entries(item: &Item) -> Option<Vec<(Json, Option<std::ops::Range<usize>>)>> {
    match item {
        Item::Value(Value::Array(values)) => {
            Some(values.iter().map(|value| (value_json(value), value.span())).collect())
        }
        Item::ArrayOfTables(tables) => {
            Some(tables.iter().map(|table| (table_json(table).into(), table.span())).collect())
        }
        _ => None,
    }
}

impl Reader<'_> {
    fn span(&self, range: Option<std::ops::Range<usize>>) -> Span {
        Span::new(self.file, range.map_or(0..0, |range| self.lifted.place(range.start)..self.lifted.place(range.end)))
    }

    fn key_span(&self, table: &dyn TableLike, key: &str) -> Span {
        self.span(table.key(key).and_then(|key| key.span()))
    }

    /// A decimal with more digits than a float holds is kept as it was typed.
    fn exact(&self, item: &Item) -> Json {
        let (json, typed) =
            (item_json(item), item.span().and_then(|span| self.lifted.rest.get(span)).filter(|_| item.is_float()));
        match typed.map(|typed| typed.replace('_', "")) {
            Some(typed)
                if Decimal::parse(&typed).is_some_and(|exact| Decimal::parse(&json.to_string()) != Some(exact)) =>
            {
                typed.into()
            }
            _ => json,
        }
    }

    fn wrong(&mut self, span: Span, message: String, help: &str) {
        self.problems.push(Problem::new(Code::BadSave, message).at(span).help(help));
    }

    fn check_keys(&mut self, table: &dyn TableLike, known: &[&str]) {
        for (key, _) in table.iter().filter(|(key, _)| !known.contains(key)) {
            let problem = Problem::new(Code::UnknownKey, format!("a save has no key `{key}` here"))
                .at(self.key_span(table, key))
                .among(key, known);
            self.problems
                .push(problem.also("a stat goes under `stats`, and a note of your own in `notes` or a `#` comment"));
        }
    }

    /// A key's value, if it is there and is of the kind that `read` takes.
    fn get<'t, T>(
        &mut self,
        table: &'t dyn TableLike,
        key: &str,
        example: &str,
        read: impl FnOnce(&'t Item) -> Option<T>,
    ) -> Option<T> {
        let value = read(table.get(key)?);
        if value.is_none() {
            self.wrong(
                self.key_span(table, key),
                format!("`{key}` has the wrong kind of value"),
                &format!("write it like `{example}`"),
            );
        }
        value
    }

    pub fn root(&mut self, root: &dyn TableLike) -> (String, u64, Record) {
        self.check_keys(root, &["format", "ruleset", "seed", "coins", "party", "characters", "custom", "history"]);
        for (key, example) in [("format", "format = 2"), ("ruleset", "ruleset = \"my-game.toml\"")]
            .into_iter()
            .filter(|(key, _)| !root.contains_key(key))
        {
            self.wrong(
                self.span(None),
                format!("this save has no `{key}`"),
                &format!("add a line like `{example}` at the top"),
            );
        }
        self.get(root, "format", "format = 2", |format| {
            format.as_integer().filter(|version| (1..=super::FORMAT).contains(version))
        });
        let ruleset =
            self.get(root, "ruleset", "ruleset = \"my-game.toml\"", Item::as_str).unwrap_or_default().to_owned();
        let seed = self
            .get(root, "seed", "seed = 7", |seed| crate::record::json_text(&item_json(seed)).parse().ok())
            .unwrap_or_default();
        self.places.ruleset = self.span(root.get("ruleset").and_then(Item::span));
        let mut record = Record::default();
        let coins = |coins: &Item| {
            serde_json::from_value(item_json(coins))
                .ok()
                .filter(|Coinage(coins)| coins.values().all(|&worth| worth > 0))
        };
        record.coins = self.get(root, "coins", "coins = { gold = 10, silver = 1 }", coins).unwrap_or_default();
        let party = self.get(root, "party", "[party]", Item::as_table_like).map(|party| self.member(party, 0));
        record.members.insert(0, party.unwrap_or_default());
        let characters = self.get(root, "characters", "[[characters]]", |characters| match characters {
            Item::Value(Value::Array(values)) => {
                values.iter().map(|value| Some(value.as_inline_table()? as &dyn TableLike)).collect()
            }
            _ => Some(characters.as_array_of_tables()?.iter().map(|table| table as &dyn TableLike).collect::<Vec<_>>()),
        });
        self.characters(&characters.unwrap_or_default(), &mut record);
        if let Some(custom) = self.get(root, "custom", "[custom.items]", Item::as_table_like) {
            self.check_keys(custom, &["items", "features"]);
            for (key, things) in [("items", &mut record.custom_items), ("features", &mut record.custom_features)] {
                if let Some(table) = self.get(custom, key, "[custom.items]", Item::as_table_like) {
                    *things = table_json(table);
                    for id in things.keys() {
                        self.places.custom.insert(id.clone(), self.key_span(table, id));
                    }
                }
            }
        }
        (ruleset, seed, record)
    }

    fn characters(&mut self, tables: &[&dyn TableLike], record: &mut Record) {
        if tables.len() > limits::PARTY {
            return self.problems.push(Problem::over_limit("the party is too large", limits::PARTY, "member"));
        }
        let written = |table: &dyn TableLike| {
            table
                .get("id")?
                .as_integer()
                .and_then(|id| u32::try_from(id).ok())
                .filter(|id| (1..crate::record::MEMBER_NUMBERS).contains(id))
        };
        let (mut last, mut names) =
            (tables.iter().filter_map(|table| written(*table)).max().unwrap_or(0), FxHashSet::default());
        for &table in tables {
            // One that is copied or added by hand gets the next number.
            let number = written(table).filter(|number| !record.members.contains_key(number)).unwrap_or_else(|| {
                last += 1;
                last
            });
            let member = self.member(table, number);
            if member.name.trim().is_empty() || !names.insert(Key::new(&member.name)) {
                let span = table
                    .iter()
                    .map(|(key, _)| key)
                    .min_by_key(|key| *key != "name")
                    .map_or(self.span(None), |key| self.key_span(table, key));
                self.wrong(
                    span,
                    "each character needs a name of its own".to_owned(),
                    "give this one a line like `name = \"Ada\"`",
                );
            }
            self.places.numbers.push(number);
            record.members.insert(number, member);
        }
    }

    fn member(&mut self, table: &dyn TableLike, number: u32) -> MemberRecord {
        let keys = ["id", "name", "kind", "retired", "items", "features", "story", "notes", "stats", "derived"];
        self.check_keys(table, if number == 0 { &keys[4..] } else { &keys });
        let mut member = MemberRecord {
            name: self.get(table, "name", "name = \"Ada\"", Item::as_str).unwrap_or_default().to_owned(),
            kind: self
                .get(table, "kind", "kind = \"hireling\"", Item::as_str)
                .filter(|kind| *kind != "character")
                .map(str::to_owned),
            retired: self.get(table, "retired", "retired = true", Item::as_bool).unwrap_or_default(),
            story: self
                .get(table, "story", "story = [\"...\"]", |story| serde_json::from_value(item_json(story)).ok())
                .unwrap_or_default(),
            notes: self
                .get(table, "notes", "notes = [\"...\"]", |notes| serde_json::from_value(item_json(notes)).ok())
                .unwrap_or_default(),
            items: self.things(table, "items", number, Spot::Item),
            features: self.things(table, "features", number, Spot::Feature),
            stats: Map::new(),
        };
        self.places.spots.insert((number, Spot::Kind), self.key_span(table, "kind"));
        if let Some(stats) = self.get(table, "stats", "[characters.stats]", Item::as_table_like) {
            member.stats = stats.iter().map(|(name, item)| (name.to_owned(), self.exact(item))).collect();
            let mut seen = FxHashSet::default();
            for name in member.stats.keys() {
                self.places.spots.insert((number, Spot::Stat(name.clone())), self.key_span(stats, name));
                if !seen.insert(Key::new(name)) {
                    self.wrong(
                        self.key_span(stats, name),
                        format!("`{name}` is written twice"),
                        "letter case does not count, so keep one of the two",
                    );
                }
            }
        }
        if let Some(derived) = self.get(table, "derived", "[characters.derived]", Item::as_table_like) {
            derived.iter().for_each(|(name, value)| {
                self.places.derived.push((number, name.to_owned(), item_json(value), self.key_span(derived, name)))
            });
        }
        member
    }

    fn things(&mut self, table: &dyn TableLike, key: &str, number: u32, spot: fn(usize) -> Spot) -> Vec<HeldRecord> {
        let mut things = Vec::new();
        for (entry, span) in self.get(table, key, &format!("{key} = [\"rope\"]"), entries).unwrap_or_default() {
            self.places.spots.insert((number, spot(things.len())), self.span(span.clone()));
            match held(entry) {
                Some(held) => things.push(held),
                None => self.wrong(
                    self.span(span),
                    "this is not a thing that is held".to_owned(),
                    "write it like `\"rope\"` or `{ id = \"torch\", count = 3, equipped = true }`",
                ),
            }
        }
        things
    }

    /// Adds the entries that were not lifted out.
    pub fn history(&mut self, table: Option<&Item>, history: &mut History) -> Option<Snapshot> {
        let table = table?.as_table_like()?;
        self.check_keys(table, &["done", "undone", "last"]);
        let lines = |list: &Item| {
            list.as_array()?.iter().map(|line| line.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        for (key, entries) in [("done", &mut history.done), ("undone", &mut history.undone)] {
            entries.extend(self.get(table, key, &format!("{key} = []"), lines).unwrap_or_default());
        }
        table.get("last").and_then(|last| {
            let snapshot = last.as_str().and_then(|text| serde_json::from_str(text).ok());
            if snapshot.is_none() {
                self.wrong(
                    self.key_span(table, "last"),
                    "rulekit's own note of the last state is damaged".to_owned(),
                    "delete this line; the characters and their history are kept",
                );
            }
            snapshot
        })
    }
}
