//! The JSON Schema of a ruleset, from the same shapes that the loader checks files against.
//!
//! Editors expand a schema in full before they complete a key. So nothing in it refers to itself, and
//! the forms of a value are a list of types in one schema, where `anyOf` would multiply at each level.

use serde_json::{Map, Value as Json, json};

use super::declarations::Ruleset;
use super::{Record, Shape, StepKeys};

/// Steps are described this many deep inside one another, and below that anything is allowed.
const DEEPEST_STEPS: usize = 3;

/// The JSON Schema of a ruleset, for an editor.
pub fn json_schema() -> Json {
    let mut writer = Writer::default();
    let mut root = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "A rulekit ruleset" });
    merge(&mut root, writer.record(Ruleset::RECORD));
    root["definitions"] = writer.definitions.into();
    root
}

#[derive(Default)]
struct Writer {
    definitions: Map<String, Json>,
    /// How many steps the value at hand is inside.
    depth: usize,
}

/// Lets a schema allow what another does, which is of other types.
fn merge(schema: &mut Json, other: Json) {
    for (key, value) in other.as_object().into_iter().flatten() {
        match (&mut schema[key], value) {
            (Json::Array(types), Json::Array(more)) => {
                let new: Vec<Json> = more.iter().filter(|ty| !types.contains(ty)).cloned().collect();
                types.extend(new);
            }
            (Json::Object(keys), Json::Object(more)) if key == "properties" => {
                for (key, schema) in more {
                    keys.entry(key).or_insert_with(|| schema.clone());
                }
            }
            (own @ Json::Null, _) => *own = value.clone(),
            _ => {}
        }
    }
}

fn described(mut schema: Json, doc: &str) -> Json {
    schema["description"] = doc.trim().into();
    schema
}

/// tombi takes a group of keys for closed, unless it is told otherwise.
fn with_any_keys(types: &[&str]) -> Json {
    json!({ "type": types, "additionalProperties": true })
}

fn removal() -> Json {
    json!({ "description": "In a variant: the names of what to take away from the base.", "type": ["string", "number", "array"] })
}

impl Writer {
    /// The schema itself, so that more forms can be merged into it.
    fn inline(&mut self, shape: Shape) -> Json {
        match shape {
            Shape::Text => json!({ "type": ["string", "number", "boolean"] }),
            Shape::Formula => json!({ "type": ["string", "number", "boolean", "array"] }),
            Shape::Flag => json!({ "enum": [true, false, "true", "false", "yes", "no"] }),
            Shape::Word(words) => json!({ "type": ["string"], "enum": words }),
            Shape::Any => with_any_keys(&["string", "number", "boolean", "array", "object"]),
            Shape::Step if self.depth >= DEEPEST_STEPS => with_any_keys(&["string", "object"]),
            Shape::Step => {
                self.depth += 1;
                let mut step = self.record(StepKeys::RECORD);
                self.depth -= 1;
                merge(&mut step, json!({ "type": ["string"] }));
                step
            }
            Shape::Many(entry) => {
                let mut list = self.one_or_list(entry());
                // Only a list that has a path of its own can be edited by a variant.
                if self.depth == 0 {
                    let is_open = list["type"].as_array().is_some_and(|types| types.contains(&"object".into()));
                    merge(&mut list, self.edits(entry(), is_open));
                }
                list
            }
            Shape::Map(value) => {
                json!({ "type": ["object"], "properties": { "remove": described(self.inline(Shape::Any), removal()["description"].as_str().unwrap_or_default()) }, "additionalProperties": self.named(value()) })
            }
            Shape::Record(record) => self.record(record),
        }
    }

    /// A reference, for what is large.
    fn named(&mut self, shape: Shape) -> Json {
        let name = match shape {
            Shape::Record(record) => record.name.to_owned(),
            Shape::Step => format!("Step{}", self.depth + 1),
            Shape::Many(entry) if matches!(entry(), Shape::Step) => format!("Steps{}", self.depth + 1),
            _ => return self.inline(shape),
        };
        if !self.definitions.contains_key(&name) {
            let schema = self.inline(shape);
            self.definitions.insert(name.clone(), schema);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn one_or_list(&mut self, entry: Shape) -> Json {
        let mut list = json!({ "type": ["array"], "items": self.named(entry) });
        // taplo would offer every key of a lone step, and of the steps inside it, among those of its owner.
        let mut one =
            if matches!(entry, Shape::Step) { with_any_keys(&["string", "object"]) } else { self.inline(entry) };
        // A list of words is not itself one of them.
        one.as_object_mut().map(|keys| keys.shift_remove("enum"));
        merge(&mut list, one);
        list
    }

    /// A variant's `add`, `replace` and `remove`. `has_keys` says whether they join the keys of an entry.
    fn edits(&mut self, entry: Shape, has_keys: bool) -> Json {
        let mut list = self.inline(Shape::Any);
        list["items"] = self.named(entry);
        let mut edits = json!({ "type": ["object"], "properties": {
            "add": described(list.clone(), "In a variant: entries to add to the base's list."),
            "replace": described(list, "In a variant: entries that replace the base's of the same name."),
            "remove": removal(),
        } });
        if !has_keys {
            edits["additionalProperties"] = false.into();
        }
        edits
    }

    fn record(&mut self, record: &Record) -> Json {
        let mut keys: Map<String, Json> = record
            .keys
            .iter()
            .map(|key| (key.name.to_owned(), described(self.named((key.shape)()), key.doc)))
            .collect();
        keys.insert("remove".to_owned(), removal());
        let mut schema = json!({ "description": record.doc.trim(), "type": ["object"], "properties": keys, "additionalProperties": record.open });
        if let Some(Shape::Many(entry)) = record.edits.and_then(|list| record.shape_of(list)) {
            merge(&mut schema, self.edits(entry(), true));
        }
        if let Some(steps) = record.shape_of("on_") {
            schema["patternProperties"] = json!({ "^on_": self.named(steps) });
        }
        if let Some(short) = record.short.and_then(|short| record.shape_of(short)) {
            // A group of keys is always the record itself.
            let short = self.inline(short);
            merge(&mut schema, json!({ "type": short["type"] }));
            short.get("items").into_iter().for_each(|items| schema["items"] = items.clone());
        }
        schema
    }
}
