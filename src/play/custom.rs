//! Things that the ruleset lacks. They are kept as a ruleset would declare them, and compiled with it.

use serde_json::{Map, Value as Json, json};

use std::borrow::Cow;

use super::{Command, CustomThing, GearVerb, Order};
use crate::compile::Rules;
use crate::diagnostic::{Key, Problem, Report};
use crate::game::{Field, Game, Gauge, Thing};
use crate::record::Record;

pub const SOURCE: &str = "the custom things";

/// A number or truth is written bare, so that it cannot be taken for text.
fn plain(text: &str) -> Json {
    let number = text.trim().trim_start_matches('+').parse::<i64>().map(Json::from);
    number.or_else(|_| text.parse::<bool>().map(Json::from)).unwrap_or_else(|_| text.into())
}

impl CustomThing {
    /// As a ruleset would write them.
    fn keys(&self, game: &Game, price: Option<i64>) -> Map<String, Json> {
        let (mut keys, mut state) = (Map::new(), Map::new());
        let bonuses: Map<_, _> = self.bonuses.iter().map(|(name, value)| (name.clone(), plain(value))).collect();
        let parts = [
            ("tags", json!(self.tags), self.tags.len()),
            ("slot", json!(self.slots), self.slots.len()),
            ("bonus", bonuses.into(), self.bonuses.len()),
        ];
        keys.extend(
            parts.into_iter().filter(|(.., length)| *length > 0).map(|(key, value, _)| (key.to_owned(), value)),
        );
        for (name, value) in &self.fields {
            match game
                .field(name)
                .map(|field| &game.fields[field])
                .filter(|field| field.is_state && !Key::same(name, "name"))
            {
                Some(Field { gauge: Some(Gauge { is_uses: true, .. }), .. }) => {
                    state.insert(name.clone(), json!({ "uses": plain(value) }))
                }
                Some(Field { gauge: Some(gauge), .. }) => {
                    state.insert(name.clone(), json!({ "boxes": plain(value), "ticks": gauge.ticks }))
                }
                Some(_) => state.insert(name.clone(), plain(value)),
                None => keys.insert(name.clone(), plain(value)),
            };
        }
        keys.extend((!state.is_empty()).then(|| ("state".to_owned(), state.into())));
        keys.extend(price.map(|price| ("price".to_owned(), game.currency.by_names(price).into())));
        keys
    }

    /// Lays these keys over those of a custom thing in a record, and gives its id. An empty value takes a key away.
    pub(super) fn amend(
        &self,
        record: &mut Record,
        game: &Game,
        name: &str,
        price: Option<i64>,
    ) -> Result<String, Problem> {
        fn lay_over(old: &mut Map<String, Json>, new: Map<String, Json>) {
            for (key, value) in new {
                let key = old.keys().find(|known| Key::same(known, &key)).cloned().unwrap_or(key);
                match (old.get_mut(&key), value) {
                    (Some(Json::Object(old)), Json::Object(new)) => lay_over(old, new),
                    (_, value) if value == "" || value == json!([""]) => drop(old.shift_remove(&key)),
                    (_, value) => drop(old.insert(key, value)),
                }
            }
        }
        let mut things: Vec<_> = record.custom_items.iter_mut().chain(&mut record.custom_features).collect();
        let shown = |thing: &Json| thing["name"].as_str().unwrap_or_default().to_owned();
        let exact = things.iter().position(|(id, thing)| Key::same(id, name) || Key::same(&shown(thing), name.trim()));
        let found =
            exact.or_else(|| things.iter().position(|(_, thing)| Key::loose(&shown(thing)) == Key::loose(name)));
        let Some((id, Json::Object(thing))) = found.map(|index| things.swap_remove(index)) else {
            let problem = Problem::refusal(format!("there is no custom thing called `{name}`"))
                .among(name, things.iter().map(|(_, thing)| shown(thing)));
            return Err(
                problem.also("a thing of the ruleset is changed there; `give --custom --like` makes one that differs")
            );
        };
        lay_over(thing, self.keys(game, price));
        Ok(id.clone())
    }

    /// Adds the thing to a record, and gives its id.
    pub(super) fn add_to(
        &self,
        record: &mut Record,
        base: &Game,
        name: &str,
        price: Option<i64>,
        is_bought: bool,
    ) -> Result<String, Problem> {
        let words: Vec<String> = Key::new(name)
            .replace(['\'', '’'], "")
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        let id = Some(words.join("_"))
            .filter(|id| crate::formula::is_name(id))
            .unwrap_or_else(|| format!("custom_{}", words.join("_").replace(|c: char| !c.is_ascii(), "")));
        let things = if self.is_feature { &record.custom_features } else { &record.custom_items };
        // `Sword +1` and `Sword -1` have the same letters, but are two things.
        let is_free = |id: &String| {
            things.get(id).is_none_or(|known| known["name"].as_str().is_none_or(|known| Key::same(known, name.trim())))
        };
        let id = std::iter::once(id.clone())
            .chain((2..).map(|number| format!("{id}_{number}")))
            .find(is_free)
            .unwrap_or_default();
        if name.trim().is_empty() {
            return Err(Problem::refusal("a custom thing needs a name"));
        }
        if let Some(known) =
            base.things.iter().find(|thing| Key::same(&thing.id, &id) || Key::same(&thing.name, name.trim()))
        {
            return Err(Problem::refusal(format!("the ruleset has {} already", known.name))
                .help("leave out `--custom`, or give yours another name"));
        }
        let mut thing = Map::from_iter([("name".to_owned(), name.trim().into())]);
        thing.extend(self.keys(base, price));
        let things = if self.is_feature { &mut record.custom_features } else { &mut record.custom_items };
        if let Some(Json::Object(known)) = things.get(&id) {
            if thing
                .iter()
                .any(|(key, value)| known.get(key) != Some(value) && key != "name" && (key != "price" || !is_bought))
            {
                return Err(Problem::refusal(format!("a different custom {name} exists already"))
                    .help("give this one another name, leave out `--custom` for one more of those, or correct it with `rulekit amend`"));
            }
            return Ok(id);
        }
        things.insert(id.clone(), thing.into());
        Ok(id)
    }
}

/// A new name for a custom thing is a change to the thing itself, unless its copies have their own.
pub(super) fn with_new_name<'o>(order: &'o Order, record: &Record, game: &Game) -> Cow<'o, Order> {
    let (mut renamed, name) = (order.clone(), order.state.iter().position(|(key, _)| key == "name"));
    let (Command::Gear { verb: GearVerb::Amend, thing, custom, .. }, Some(name)) = (&mut renamed.command, name) else {
        return Cow::Borrowed(order);
    };
    let is_custom = |id: &str| record.custom_items.contains_key(id) || record.custom_features.contains_key(id);
    let is_it = |known: &Thing| [&known.id, &known.name].iter().any(|known| Key::loose(known) == Key::loose(thing));
    if game.things.iter().any(|known| is_custom(known.stored_id()) && !known.is_named && is_it(known)) {
        custom.get_or_insert_default().fields.push(renamed.state.remove(name));
    }
    Cow::Owned(renamed)
}

/// A ruleset may come to have a thing of the same id as one of these. Both then keep their meaning.
fn compile(base: &Rules, items: &Map<String, Json>, features: &Map<String, Json>) -> Result<Rules, Report> {
    let is_taken = |id: &&String| base.game().thing(id).is_some();
    let own_id = |id: &String| if is_taken(&id) { format!("{id}_of_the_save") } else { id.clone() };
    let apart = |things: &Map<String, Json>| -> Map<String, Json> {
        let entry = |(id, thing): (&String, &Json)| {
            let mut thing = thing.clone();
            if let Some(keys) = thing.as_object_mut().filter(|_| is_taken(&id)) {
                keys.entry("name").or_insert_with(|| crate::diagnostic::words::title(id).into());
            }
            (own_id(id), thing)
        };
        things.iter().map(entry).collect()
    };
    let text = toml::to_string(&json!({ "items": apart(items), "features": apart(features) }))
        .map_err(|error| Problem::refusal(error.to_string()))?;
    let (rules, ()) = base.with_things(SOURCE, text)?.with(|additions| {
        for id in items.keys().chain(features.keys()).filter(is_taken) {
            additions.store_as(id, format!("{}{id}", Thing::RULESETS_OWN));
            additions.store_as(&own_id(id), id.clone());
        }
        Ok::<_, Report>(())
    })?;
    Ok(rules)
}

/// The rules with a record's custom things, and for each that they no longer allow, its id and why.
/// Such a thing keeps those of its keys and bonuses that they do allow.
pub(super) fn with_custom(base: &Rules, record: &Record) -> (Option<Rules>, Vec<(String, Report)>) {
    if record.custom_items.is_empty() && record.custom_features.is_empty() {
        return Default::default();
    }
    if let Ok(rules) = compile(base, &record.custom_items, &record.custom_features) {
        return (Some(rules), Vec::new());
    }
    let (mut kept, mut rules, mut failed) = ([Map::new(), Map::new()], None, Vec::new());
    for (section, things) in [&record.custom_items, &record.custom_features].into_iter().enumerate() {
        for (id, thing) in things {
            let mut attempt = |thing: &Json| {
                let earlier = kept[section].insert(id.clone(), thing.clone());
                let compiled = compile(base, &kept[0], &kept[1]);
                match (&compiled, earlier) {
                    (Ok(_), _) => {}
                    (Err(_), Some(earlier)) => drop(kept[section].insert(id.clone(), earlier)),
                    (Err(_), None) => drop(kept[section].shift_remove(id)),
                }
                compiled.map(|compiled| rules = Some(compiled))
            };
            let Err(report) = attempt(thing) else { continue };
            failed.push((id.clone(), report));
            let mut allowed = json!({});
            for (key, value) in thing.as_object().into_iter().flatten() {
                let bonuses = value.as_object().filter(|_| key == "bonus");
                for target in bonuses.map_or(vec![None], |bonuses| bonuses.keys().map(Some).collect()) {
                    let mut more = allowed.clone();
                    match target {
                        Some(target) => more[key][target] = value[target].clone(),
                        None => more[key] = value.clone(),
                    }
                    if attempt(&more).is_ok() {
                        allowed = more;
                    }
                }
            }
        }
    }
    (rules, failed)
}
