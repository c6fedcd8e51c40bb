//! The slots that things fill.

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Text, is_slip, words};
use crate::game::*;

/// The words of a slot's name.
pub fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty())
}

/// The slots of each choice in `hand and hand or back`.
pub fn choices(written: &Text) -> Vec<Vec<Text>> {
    written.split(" or ").map(|way| way.split(" and ").map(|slot| written.part(slot)).collect()).collect()
}

/// The ways that an item can be equipped. The entries of a list are filled together.
pub fn ways(draft: &mut Draft, written: &[Text]) -> Vec<Way> {
    let ways = match written {
        [only] if draft.loaded.ruleset.slots.get(only).is_none() => choices(only),
        _ => vec![written.to_vec()],
    };
    let way = |names: Vec<Text>| {
        let slots: Vec<SlotId> = names.iter().map(|name| slot(draft, name)).collect();
        let names = slots.chunk_by(PartialEq::eq).map(|same| &*draft.game.slots[same[0]].name);
        Way { name: names.collect::<Vec<_>>().join(" and "), slots }
    };
    ways.into_iter().map(way).collect()
}

pub fn slot(draft: &mut Draft, name: &Text) -> SlotId {
    if !draft.known.slot_ids.contains_key(&name.key()) {
        draft.problems.extend(not_a_slot(draft, name));
    }
    let slots = &mut draft.game.slots;
    *draft
        .known
        .slot_ids
        .entry(name.key())
        .or_insert_with(|| slots.push(Slot { name: name.to_string(), capacity: None }))
}

/// A slot needs no declaration, so a name that is not meant as a new one has to be caught.
fn not_a_slot(draft: &Draft, name: &Text) -> Option<Problem> {
    let declared = &draft.loaded.ruleset.slots;
    if declared.get(name).is_some() {
        return None;
    }
    let known = || declared.iter().map(|(known, _)| &**known);
    let (problem, whole) = (
        Problem::new(Code::UnknownName, format!("there is no slot called `{name}`")).at(name.span),
        draft.game.sources.with_quotes(name.span),
    );
    let if_new = format!(
        "if it is meant to be new, add `{} = 1` under [slots]",
        if crate::formula::is_name(name) { name.to_string() } else { words::quoted(name) }
    );
    let has_word = |words: &[&str]| parts(name).any(|part| words.iter().any(|word| Key::same(word, part)));
    if has_word(&["or", "either", "any"]) || name.contains(['/', '|']) {
        return Some(problem.help("write a choice as one text, like `slot = \"hand and hand or back\"`"));
    }
    if has_word(&["and"]) || name.contains([',', '+', '&', ';']) {
        let each = name
            .split([',', '+', '&', ';'])
            .flat_map(|part| part.split(" and "))
            .map(|part| words::quoted(part.trim()));
        return Some(problem.write(whole, format!("[{}]", each.collect::<Vec<_>>().join(", "))));
    }
    if Key::same(name, "none") {
        return Some(problem.help("leave out `slot` for a thing that fills none"));
    }
    if has_word(&["2", "two", "both"]) {
        let used = draft
            .known
            .things
            .iter()
            .flat_map(|layers| layers.iter())
            .flat_map(|layer| &layer.slot)
            .map(|slot| &**slot);
        let is_counted = |known: &&str| parts(name).any(|part| Key::same(part.trim_end_matches('s'), known));
        if let Some(slot) = known().chain(used).find(is_counted).map(words::quoted) {
            return Some(
                problem
                    .write(whole, format!("[{slot}, {slot}]"))
                    .also("a thing that fills a slot twice names it twice, and [slots] gives the slot room for 2")
                    .also(if_new),
            );
        }
    }
    let is_near = |known: &&str| {
        let (written, known) = (Key::loose(name), Key::loose(known));
        is_slip(&written, &known) || written == known || written.strip_suffix('s') == Some(&known)
    };
    if let Some(meant) = known().find(is_near) {
        return Some(problem.suggest(name, [meant]).also(if_new));
    }
    // Only an author who is listing every slot lists one that holds a single thing.
    let lists_all = declared
        .iter()
        .any(|(slot, room)| slot.span.file == name.span.file && room.text().is_some_and(|room| &**room == "1"));
    lists_all.then(|| problem.among(name, known()).also(if_new))
}
