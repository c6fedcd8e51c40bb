//! Where each field of the things is written.

use crate::compile::draft::Draft;
use crate::compile::known::{Definition, FieldState, Written};
use crate::compile::naming;
use crate::compile::vocabulary::{named_type, property_names};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{Ruleset, Thing as Declared};
use crate::ruleset::{Node, steps_in};

/// For each field, the things that have it from a nearer layer.
#[derive(Default)]
pub struct Taken(Vec<fixedbitset::FixedBitSet>);

impl Taken {
    fn has(&self, thing: ThingId, field: FieldId) -> bool {
        self.0.get(field.index()).is_some_and(|things| things.contains(thing.index()))
    }

    /// Gives those of some things that did not have it yet.
    pub fn take(&mut self, things: &[ThingId], field: FieldId) -> smallvec::SmallVec<ThingId, 4> {
        if self.0.len() <= field.index() {
            self.0.resize(field.index() + 1, Default::default());
        }
        let taken = &mut self.0[field.index()];
        taken.grow(things.iter().max().map_or(0, |last| (last.index() + 1).next_power_of_two()));
        things.iter().copied().filter(|thing| !taken.put(thing.index())).collect()
    }
}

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
pub fn declare_fields(draft: &mut Draft, layer: &Declared, at: Span, things: &[ThingId], taken: &mut Taken) {
    let values = [layer.note.as_ref(), layer.price.as_deref(), layer.for_sale.as_deref(), layer.contains.as_deref()];
    let steps = [&layer.on_gain, &layer.on_use, &layer.on_duplicate];
    let mut written: Vec<(FieldId, Span, Written)> = Vec::with_capacity(4 + layer.fields.len());
    for (id, node) in values.into_iter().enumerate().filter_map(|(id, node)| Some((id, node?))) {
        written.push((FieldId::new(id), node.span, Written::Value(node.clone())));
    }
    for (id, steps) in (values.len()..).zip(steps).filter_map(|(id, steps)| Some((id, steps.as_ref()?))) {
        written.push((FieldId::new(id), at, Written::Steps(steps.clone())));
    }
    let own = layer.fields.iter().map(|(name, node)| (name, Ok(node)));
    let mut states = Vec::new();
    for (name, declared) in own.chain(layer.state.iter().map(|(name, state)| (name, Err(state)))) {
        let is_state = declared.is_err();
        let (known, field) = (draft.game.fields.len(), draft.field(name));
        let is_new = field.index() == known;
        if is_new {
            naming::check_name(draft, name);
            draft.game.fields[field].is_state = is_state;
        }
        if is_new && property_names().any(|known| Key::same(known, name))
            || draft.game.fields[field].is_state != is_state
        {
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
        let is_steps = name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("on_"));
        written.push((
            field,
            name.span,
            if is_steps { Written::Steps(steps_in(node, &mut draft.problems)) } else { Written::Value(node.clone()) },
        ));
    }

    for (field, name, state) in states {
        let (overruled, takers): (Vec<ThingId>, Vec<ThingId>) =
            things.iter().partition(|&&thing| taken.has(thing, field));
        written.extend(super::state::declare(draft, (field, name), state, &takers));

        // A thing that has this state from nearer by does not take its number of uses from here.
        if let Some(gauge) = draft.game.fields[field].gauge {
            taken.take(&overruled, gauge.most);
        }
    }
    for (field, key, written) in written {
        let things = taken.take(things, field);

        for &thing in things.iter().filter(|_| draft.game.fields[field].is_state) {
            draft.game.things[thing].has_state = true;
            let has_when = draft.known.things[thing].iter().any(|layer| layer.when.is_some());
            draft.game.things[thing].is_only_when |= has_when && draft.game.things[thing].nature == Nature::Feature;
        }
        std::sync::Arc::make_mut(&mut draft.known.fields[field].definitions).push(Definition { key, written, things });
    }
}

pub fn no_such_field(draft: &Draft, name: &Text) -> Problem {
    let own = draft.game.fields.iter().zip(&draft.known.fields).skip(FieldId::BUILT_IN.len());
    Problem::new(Code::UnknownName, format!("no item or feature has a field `{name}` of your own"))
        .at(name.span)
        .suggest(name, own.filter(|(_, known)| !known.definitions.is_empty()).map(|(field, _)| &field.name))
}

pub fn declare_field_types(draft: &mut Draft, ruleset: &Ruleset) {
    for (name, ty) in ruleset.fields.iter() {
        // A base may read a field that only a variant's things have.
        let field = draft.field(name);
        if field.index() < FieldId::BUILT_IN.len() {
            draft.problems.push(no_such_field(draft, name));
        } else {
            draft.known.fields[field].declared = Some(named_type(*ty));
        }
    }
}
