//! What each copy of a thing keeps: its uses and tracks, and the name, slot and contents that rulekit gives it.

use std::sync::Arc;

use crate::compile::draft::Draft;
use crate::compile::known::{Definition, Layers, Written};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::Node;
use crate::ruleset::declarations::State;

/// What one entry of `state` writes: its start, and for uses or a track the field that has their number.
pub fn declare(
    draft: &mut Draft,
    (field, name): (FieldId, &Text),
    state: &State,

    things: &[ThingId],
) -> Vec<(FieldId, Span, Written)> {
    let start = state.start.as_ref().map(|start| Written::Value(Node::clone(start)));
    let most = state.uses.as_ref().or(state.boxes.as_ref());
    let gauge = most.map(|_| Gauge {
        is_uses: state.uses.is_some(),
        most: draft.field(&format!("{name}_max")),
        ticks: draft.plain_count(state.ticks.as_ref(), "ticks"),
    });
    draft.game.fields[field].gauge = draft.game.fields[field].gauge.or(gauge);
    draft.game.fields[field].is_hidden |= state.hidden;
    let wrong = match () {
        () if state.uses.is_some() && state.boxes.is_some() => {
            Some(("cannot be both uses and a track", "keep `uses` or `boxes`"))
        }
        () if state.ticks.is_some() && state.boxes.is_none() => {
            Some(("has `ticks`, and no boxes for them", "add `boxes = 10`"))
        }
        () if gauge.is_none() && (start.is_none() || !state.restored_by.is_empty()) => {
            Some(("has no `uses` or `boxes`", "add one, such as `uses = 3`"))
        }
        () if gauge.is_some() && draft.game.fields[field].gauge != gauge => Some((
            "is another sort of state on some other thing",
            "make them all `uses`, or all `boxes` with the same `ticks`; or rename one",
        )),
        () => None,
    };
    draft.problems.extend(
        wrong.map(|(why, help)| Problem::new(Code::WrongShape, format!("`{name}` {why}")).at(name.span).help(help)),
    );
    let (Some(gauge), Some(most)) = (gauge, most) else {
        return Vec::from_iter(start.map(|start| (field, name.span, start)));
    };
    for id in [field, gauge.most] {
        (draft.known.fields[id].declared, draft.known.fields[id].is_read) = (Some(Type::Number), true);
    }
    for word in &state.restored_by {
        let (_, restored) = draft.known.restored.entry(word.key()).or_insert_with(|| (word.clone(), Vec::new()));
        restored.extend(things.iter().map(|&thing| (thing, field)));
    }
    let start = start.unwrap_or(Written::Fixed(if gauge.is_uses { Gauge::FULL } else { 0 }));
    vec![(field, name.span, start), (gauge.most, name.span, Written::Value(Node::clone(most)))]
}

pub fn declare_own(draft: &mut Draft) {
    let is_container =
        |thing: &Thing, layers: &Layers| thing.is_item() && layers.iter().any(|layer| layer.container.is_some());
    draft.game.own_state = OwnState {
        name: own(draft, "name", Type::Text, |thing, _| thing.is_named),
        slot: own(draft, "slot", Type::Text, |thing, _| thing.ways.len() > 1 && thing.is_item()),
        contents: own(draft, "contents", Type::Thing.list(), is_container),
    };
}

/// State that starts empty, for the things that need it.
fn own(draft: &mut Draft, name: &str, ty: Type, needs: impl Fn(&Thing, &Layers) -> bool) -> Option<FieldId> {
    let things = draft
        .game
        .things
        .iter_enumerated()
        .zip(&draft.known.things)
        .filter(|((_, thing), layers)| needs(thing, layers));
    let things: smallvec::SmallVec<ThingId, 4> = things.map(|((id, _), _)| id).collect();
    let (key, field) = (draft.game.things[*things.first()?].span, draft.field(name));
    if let Some(other) = draft.known.fields[field].definitions.first() {
        let problem = Problem::new(Code::DuplicateName, format!("things have another `{name}` already")).at(other.key);
        draft.problems.push(problem.help("give this field another name"));
        return None;
    }
    let empty =
        draft.game.heap.add(if ty == Type::Text { Object::Text("".into()) } else { Object::List(Box::default()) });
    things.iter().for_each(|&thing| draft.game.things[thing].has_state = true);
    draft.game.fields[field].is_state = true;
    let known = &mut draft.known.fields[field];
    (known.declared, known.is_read) = (Some(ty), true);
    known.definitions = Arc::new(vec![Definition { key, written: Written::Fixed(empty), things }]);
    Some(field)
}
