//! New names that are probably slips for old ones. A ruleset may invent names in a few places,
//! and a slip there would otherwise do nothing, silently.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Span, Text, closest, is_slip};
use crate::game::*;
use crate::ruleset::declarations::Thing as Declared;

/// Comparing names in pairs is quadratic, so only this many are compared.
const MOST_COMPARED: usize = 500;

pub fn check_slips(draft: &mut Draft) {
    check_lookalikes(draft);
    check_fields(draft);
    check_slots_and_tags(draft);
    check_groups(draft);
    let unworn = draft.usage.unworn_tags.iter().filter(|(tag, _)| !draft.usage.used_tags.contains(&tag.key()));
    draft.problems.extend(unworn.map(|(tag, meant)| {
        Problem::new(Code::UnknownName, format!("nothing has the tag `{tag}`")).at(tag.span).suggest(tag, [&**meant])
    }));
}

fn check_lookalikes(draft: &mut Draft) {
    let loaded = draft.loaded.clone();
    if loaded.lookalikes.is_empty() {
        return;
    }
    let used: FxHashSet<Span> = draft.usage.references.iter().map(|reference| reference.definition).collect();
    for slip in loaded.lookalikes.iter().filter(|slip| !used.contains(&slip.written.span) && !slip.is_described) {
        let if_new = match &*slip.section {
            "items" | "features" => "give it a `name`",
            "actions" => "give it an `about`",
            "stats" | "party.stats" | "formulas" | "rolls" | "tables" | "switches" => {
                "use it in a formula or step, or show it on the sheet"
            }
            "limits" => "give it a name that is less alike",
            _ => continue,
        };
        let problem = Problem::new(Code::NotInBase, format!("the base has no `{}` to change", slip.written))
            .at(slip.written.span);
        draft
            .problems
            .push(problem.suggest(&slip.written, [&*slip.known]).also(format!("if it is meant to be new, {if_new}")));
    }
}

/// Two groups of bonuses to one value, whose names are nearly the same.
fn check_groups(draft: &mut Draft) {
    let mut uses = std::mem::take(&mut draft.usage.groups);
    uses.sort_by_cached_key(|(name, target)| (target.clone(), name.key(), name.span));
    for of_target in uses.chunk_by(|a, b| a.1 == b.1) {
        let mut groups: Vec<&[(Text, Key)]> =
            of_target.chunk_by(|a, b| Key::same(&a.0, &b.0)).take(MOST_COMPARED).collect();
        // A base is read after its variant, and has the last word on spelling.
        groups.sort_by_key(|group| {
            std::cmp::Reverse((
                group.iter().map(|(name, _)| name.span.file).max(),
                group.len(),
                std::cmp::Reverse(group[0].0.span),
            ))
        });
        for (index, (name, _)) in groups.iter().map(|group| &group[0]).enumerate() {
            let is_near = |known: &&Text| is_slip(name, known) || Key::loose(name) == Key::loose(known);
            if let Some(meant) = groups[..index].iter().map(|group| &group[0].0).find(is_near) {
                let problem = Problem::new(
                    Code::UnknownName,
                    format!("the group `{name}` is nearly `{meant}`, and their bonuses would add up"),
                );
                let problem = problem.at(name.span).label(meant.span, "the other group").write(name.span, &**meant);
                draft
                    .problems
                    .push(problem.also("if it is meant to be another group, give it a name that is less alike"));
            }
        }
    }
}

fn check_fields(draft: &mut Draft) {
    let read = || {
        draft
            .game
            .fields
            .iter()
            .zip(&draft.known.fields)
            .filter(|(_, state)| state.is_read)
            .map(|(field, _)| &*field.name)
    };
    let own = draft.game.fields.iter().zip(&draft.known.fields).skip(FieldId::BUILT_IN.len());
    let is_idle = |name: &&Text| {
        let known = Key::find(&draft.known.field_ids, name).map(|&field| &draft.known.fields[field]);
        known.is_some_and(|known| !known.is_read && known.definitions.is_empty())
    };
    let typed = draft.loaded.ruleset.fields.iter().map(|(name, _)| name).filter(is_idle).take(MOST_COMPARED);
    let mut problems: Vec<Problem> =
        typed.map(|name| crate::compile::declare::fields::no_such_field(draft, name)).collect();
    for (field, state) in own.filter(|(_, state)| !state.is_read).take(MOST_COMPARED) {
        let known = || Declared::RECORD.keys.iter().map(|key| key.name).chain(read());
        // One that is named like a value is reported as the bonus that it looks like.
        let meant = known()
            .filter(|_| draft.game.value(&field.name).is_none())
            .find(|known| is_slip(&field.name, known))
            .or_else(|| {
                closest(&field.name, Declared::RECORD.keys.iter().map(|key| key.name))
                    .filter(|key| key.starts_with(&field.name))
            });
        let name = &field.name;
        let unread = |code, key| Problem::new(code, format!("nothing reads the field `{name}`")).at(key);
        let help = format!("use it in a formula or a sheet column, as `it.{name}`, or remove it");
        let mut keys = state.definitions.iter().map(|definition| definition.key);
        match meant {
            Some(meant) => {
                problems.extend(keys.map(|key| unread(Code::UnknownKey, key).suggest(&Text::new(name, key), [meant])))
            }
            None if draft.game.value(name).is_some() => {}
            None => problems.extend(keys.next().map(|key| unread(Code::Unused, key).warning().help(help))),
        }
    }
    draft.problems.extend(problems);
}

/// A slot or tag that is written once, beside a very similar one that is written more often.
fn check_slots_and_tags(draft: &mut Draft) {
    let loaded = draft.loaded.clone();
    let ruleset = &loaded.ruleset;
    let things =
        || ruleset.items.iter().chain(ruleset.features.iter()).chain(ruleset.every.iter()).map(|(_, thing)| thing);
    let filled: Vec<Text> =
        things().flat_map(|thing| &thing.slot).flat_map(crate::compile::declare::slots::choices).flatten().collect();
    let slots: Vec<&Text> = filled.iter().chain(ruleset.slots.iter().map(|(name, _)| name)).collect();
    let tags: Vec<&Text> =
        things().flat_map(|thing| &thing.tags).chain(ruleset.every.iter().map(|(name, _)| name)).collect();
    let slots = ("slot", slots, "if it is meant to be new, list it under [slots]");
    for (noun, names, if_new) in
        [slots, ("tag", tags, "if it is meant to be new, use it in a formula or under [every]")]
    {
        let mut by_name: BTreeMap<Key, Vec<&Text>> = BTreeMap::new();
        names.into_iter().for_each(|name| by_name.entry(name.key()).or_default().push(name));
        by_name.values_mut().for_each(|group| group.sort_unstable_by_key(|name| name.span));
        let groups: Vec<&[&Text]> = by_name.values().map(Vec::as_slice).take(MOST_COMPARED).collect();
        for once in groups.iter().filter(|group| group.len() == 1).map(|group| group[0]) {
            let is_used = noun == "tag" && draft.usage.used_tags.contains(&once.key());
            // A base is read after its variant, and has the last word on spelling.
            let weight = |group: &[&Text]| {
                let file = group.iter().map(|name| name.span.file).max();
                (file, group.len(), draft.usage.used_tags.contains(&group[0].key()), std::cmp::Reverse(group[0].span))
            };
            let is_likelier = |other: &&&[&Text]| weight(other) > weight(&[once]);
            if let Some(other) =
                groups.iter().filter(is_likelier).find(|other| !is_used && once.len() > 4 && is_slip(once, other[0]))
            {
                let problem =
                    Problem::new(Code::UnknownName, format!("nothing else has the {noun} `{once}`")).at(once.span);
                draft.problems.push(problem.suggest(once, [&**other[0]]).also(if_new));
            }
        }
    }
}
