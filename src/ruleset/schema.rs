//! The JSON Schema of a ruleset, from the same shapes that the loader checks files against.

use serde_json::{Map, Value as Json, json};

use super::declarations::Ruleset;
use super::{Declared, Record, Shape, StepKeys};

pub fn json_schema() -> Json {
    let mut definitions = Map::new();
    definitions.insert("Text".to_owned(), json!({ "type": ["string", "number", "boolean"] }));
    definitions.insert(
        "Formula".to_owned(),
        json!({ "type": ["string", "number", "boolean", "array"], "items": reference("Formula") }),
    );
    let removal = "In a variant: the names of what to take away from the base.";
    definitions.insert(
        "Removal".to_owned(),
        json!({ "description": removal, "type": ["string", "number", "array"], "items": reference("Text") }),
    );
    let mut root = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "A rulekit ruleset" });
    of_shape(Ruleset::shape(), &mut definitions);
    definitions
        .shift_remove(Ruleset::RECORD.name)
        .iter()
        .filter_map(Json::as_object)
        .flatten()
        .for_each(|(key, value)| root[key] = value.clone());
    root["definitions"] = definitions.into();
    root
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// In this draft of the standard, a reference hides what stands beside it.
fn described(schema: Json, doc: &str) -> Json {
    let mut schema = if schema.get("$ref").is_some() { json!({ "allOf": [schema] }) } else { schema };
    schema["description"] = doc.trim().into();
    schema
}

fn edits(list: &Json) -> [(String, Json); 2] {
    [
        ("add", "In a variant: entries to add to the base's list."),
        ("replace", "In a variant: entries that replace the base's of the same name."),
    ]
    .map(|(key, doc)| (key.to_owned(), described(list.clone(), doc)))
}

fn one_or_list(entry: Json) -> Json {
    json!({ "anyOf": [{ "type": "array", "items": entry }, entry] })
}

fn of_shape(shape: Shape, definitions: &mut Map<String, Json>) -> Json {
    match shape {
        Shape::Text => reference("Text"),
        Shape::Formula => reference("Formula"),
        Shape::Flag => json!({ "enum": [true, false, "true", "false", "yes", "no"] }),
        Shape::Word(words) => json!({ "enum": words }),
        Shape::Any => json!({}),
        Shape::Step => {
            json!({ "anyOf": [{ "type": "string", "description": "An assignment, such as \"luck = 3d6\"." }, of_shape(Shape::Record(StepKeys::RECORD), definitions)] })
        }
        Shape::Many(entry) => {
            let entry = of_shape(entry(), definitions);
            let keys: Map<_, _> = edits(&one_or_list(entry.clone()))
                .into_iter()
                .chain([("remove".to_owned(), reference("Removal"))])
                .collect();
            json!({ "anyOf": [{ "type": "array", "items": entry }, entry, { "type": "object", "properties": keys, "additionalProperties": false, "minProperties": 1 }] })
        }
        Shape::Map(value) => {
            let value = of_shape(value(), definitions);
            json!({ "type": "object", "properties": { "remove": { "anyOf": [reference("Removal"), value] } }, "additionalProperties": value })
        }
        Shape::Record(record) => {
            if !definitions.contains_key(record.name) {
                // A step holds steps, so its name is taken before it is described.
                definitions.insert(record.name.to_owned(), Json::Null);
                definitions[record.name] = of_record(record, definitions);
            }
            reference(record.name)
        }
    }
}

fn of_record(record: &Record, definitions: &mut Map<String, Json>) -> Json {
    let mut keys: Map<String, Json> = record
        .keys
        .iter()
        .map(|key| (key.name.to_owned(), described(of_shape((key.shape)(), definitions), key.doc)))
        .collect();
    if let Some(Shape::Many(entry)) = record.edits.and_then(|list| record.shape_of(list)) {
        keys.extend(edits(&one_or_list(of_shape(entry(), definitions))));
    }
    keys.insert("remove".to_owned(), reference("Removal"));
    let mut object = json!({ "description": record.doc.trim(), "type": "object", "properties": keys, "additionalProperties": record.open });
    if let Some(steps) = record.shape_of("on_") {
        object["patternProperties"] = json!({ "^on_": of_shape(steps, definitions) });
    }
    match record.short.and_then(|short| record.shape_of(short)) {
        Some(short) => {
            json!({ "description": record.doc.trim(), "anyOf": [object, { "allOf": [of_shape(short, definitions), { "not": { "type": "object" } }] }] })
        }
        None => object,
    }
}
