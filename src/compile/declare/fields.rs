//! Where each field of the things is written.

use crate::compile::draft::Draft;
use crate::compile::known::{Definition, FieldState, Written};
use crate::compile::naming;
use crate::compile::vocabulary::{named_type, property_names};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{Ruleset, Thing as Declared};
use crate::ruleset::{Node, steps_in};

/// A field holds no keys of its own, so one that does is meant as a key that things have: `bonuses.AC`.
fn keys_as_field(name: &Text, node: &Node) -> Option<Problem> {
    let first = node.entries().first().filter(|_| !name.key().starts_with("on_"))?;
    let problem = Problem::new(Code::UnknownKey, format!("an item or feature has no group of keys called `{name}`"))
        .at(name.span);
    let readings = [
        ("bonus".to_owned(), "to change the character's values"),
        ("state".to_owned(), "for numbers that each copy keeps"),
    ];
    Some(match crate::diagnostic::closest(name, ["bonus", "state"]) {
        Some(meant) => problem.suggest(name, [meant]),
        None => problem
            .either(name.span, readings)
            .also(format!("a field of your own holds one value, as in `{name}_{} = ...`", first.key)),
    })
}

pub fn declare_built_in_fields(draft: &mut Draft) {
    let price = if draft.game.money.is_some() { Type::Money } else { Type::Unknown };
    let types = [Type::Text, price, Type::Flag, Type::Thing.list(), Type::Steps, Type::Steps, Type::Steps];
    for (name, ty) in FieldId::BUILT_IN.into_iter().zip(types) {
        let field = draft.field(name);
        draft.known.fields[field] = FieldState { declared: Some(ty), is_read: true, ..FieldState::default() };
    }
}

/// Notes the fields of one declaration, for those of `things` that take each from it.
pub fn declare_fields(
    draft: &mut Draft,
    layer: &Declared,
    at: Span,
    things: &[ThingId],
    taken: &mut rustc_hash::FxHashSet<(ThingId, FieldId)>,
) {
    let value = |node: &Node| (node.span, Written::Value(node.clone()));
    let values = [layer.note.as_ref(), layer.price.as_deref(), layer.for_sale.as_deref(), layer.contains.as_deref()]
        .map(|node| node.map(value));
    let steps = [&layer.on_gain, &layer.on_use, &layer.on_duplicate]
        .map(|steps| steps.clone().map(|steps| (at, Written::Steps(steps))));
    let mut written: Vec<(FieldId, Span, Written)> = (0..)
        .zip(values.into_iter().chain(steps))
        .filter_map(|(id, found)| found.map(|(key, written)| (FieldId::new(id), key, written)))
        .collect();
    let own = layer.fields.iter().map(|(name, node)| (name, Ok(node)));
    let mut states = Vec::new();
    for (name, declared) in own.chain(layer.state.iter().map(|(name, state)| (name, Err(state)))) {
        let is_state = declared.is_err();
        let is_new = !draft.known.field_ids.contains_key(&name.key());
        let field = draft.field(name);
        if is_new {
            naming::check_name(draft, name);
            draft.game.fields[field].is_state = is_state;
        }
        if property_names().any(|known| Key::same(known, name)) || draft.game.fields[field].is_state != is_state {
            let problem =
                Problem::new(Code::DuplicateName, format!("things have another `{name}` already")).at(name.span);
            draft.problems.push(problem.help(match &*name.key() {
                "count" => "give several with a step such as `{ give = \"3 torch\" }`, or give this field another name",
                _ => "give this field another name",
            }));
            draft.known.fields[field].is_read = true;
        }
        let node = match declared {
            Ok(node) => node,
            Err(state) => {
                states.push((field, name, state));
                continue;
            }
        };
        if let Some(problem) = keys_as_field(name, node) {
            draft.known.fields[field].is_read = true;
            draft.problems.push(problem);
            continue;
        }
        let is_steps = name.key().starts_with("on_");
        written.push((
            field,
            name.span,
            if is_steps { Written::Steps(steps_in(node, &mut draft.problems)) } else { Written::Value(node.clone()) },
        ));
    }

    for (field, name, state) in states {
        let (overruled, takers): (Vec<ThingId>, Vec<ThingId>) =
            things.iter().partition(|&&thing| taken.contains(&(thing, field)));
        written.extend(super::state::declare(draft, (field, name), state, &takers));

        // A thing that has this state from nearer by does not take its number of uses from here.
        taken.extend(
            draft.game.fields[field]
                .gauge
                .into_iter()
                .flat_map(|gauge| overruled.iter().map(move |&thing| (thing, gauge.most))),
        );
    }
    for (field, key, written) in written {
        let things: smallvec::SmallVec<[ThingId; 4]> =
            things.iter().copied().filter(|&thing| taken.insert((thing, field))).collect();

        for &thing in &things {
            draft.game.things[thing].has_state |= draft.game.fields[field].is_state;
            let has_when = draft.known.things[thing].iter().any(|layer| layer.when.is_some());
            draft.game.things[thing].is_only_when |=
                has_when && draft.game.fields[field].is_state && draft.game.things[thing].nature == Nature::Feature;
        }
        std::sync::Arc::make_mut(&mut draft.known.fields[field].definitions).push(Definition { key, written, things });
    }
}

pub fn declare_field_types(draft: &mut Draft, ruleset: &Ruleset) {
    for (name, ty) in ruleset.fields.iter() {
        match draft.known.field_ids.get(&name.key()).filter(|field| field.index() >= FieldId::BUILT_IN.len()) {
            Some(&field) => draft.known.fields[field].declared = Some(named_type(*ty)),
            None => {
                let problem =
                    Problem::new(Code::UnknownName, format!("no item or feature has a field `{name}` of your own"))
                        .at(name.span);
                draft.problems.push(
                    problem
                        .suggest(name, draft.game.fields.iter().skip(FieldId::BUILT_IN.len()).map(|field| &field.name)),
                );
            }
        }
    }
}
