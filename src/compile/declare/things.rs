//! Items and features, and what they share through `[every]`.

use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::like::Resolved;
use super::tags::{TagList, Tags};
use super::{fields, like, slots, state, versions};
use crate::compile::draft::Draft;
use crate::compile::known::Layers;
use crate::compile::naming;
use crate::compile::vocabulary::label;
use crate::diagnostic::{Code, Key, Problem};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::declarations::{Ruleset, Thing as Declared};

pub fn declare_things(draft: &mut Draft, ruleset: &Ruleset) {
    fields::declare_built_in_fields(draft);
    let mut tags = Tags::new(ruleset);
    let items = ruleset.items.iter().map(|(id, thing)| (id, thing, "item"));
    let mut all: Vec<_> = items.chain(ruleset.features.iter().map(|(id, thing)| (id, thing, "feature"))).collect();
    all.sort_by_cached_key(|(id, ..)| id.key());
    let mut all = like::resolve(draft, all);
    for thing in &mut all {
        thing.tags = tags.written_on(&thing.declared);
    }
    versions::expand(draft, &mut all, &mut tags);
    like::resolve_versions(draft, &mut all);
    // Only versions can have come out of order.
    if all.iter().any(|thing| thing.over.is_some()) {
        all.sort_by_cached_key(|thing| thing.id.key());
    }
    let (mut taken, mut layers) = (fields::Taken::default(), 0);
    draft.game.things.reserve(all.len());
    draft.game.thing_ids.reserve(all.len());
    draft.known.things.reserve(all.len());
    // What several things share is declared once for them all, the nearest layer first.
    type Sharers = indexmap::IndexMap<*const Declared, (Arc<Declared>, Vec<ThingId>), FxBuildHasher>;
    let mut by_rank: Vec<Sharers> = Vec::new();
    for resolved @ Resolved { id, declared, nature, over, .. } in &all {
        let own = [declared].into_iter().chain(over.as_ref().map(|over| &over.declared));
        let written = resolved.tags.iter().chain(over.iter().flat_map(|over| &over.tags)).copied().collect();
        let worn = tags.with_brought(written, nature);
        if resolved.tags.iter().any(|&tag| !tags.all[tag].is_worn) {
            check_tags(draft, declared, &tags);
        }
        layers += worn.len();
        if layers > limits::TAGS {
            return draft
                .problems
                .push(Problem::over_limit("these things have too many tags", limits::TAGS, "tag").at(id.span));
        }
        let shared = worn.iter().filter_map(|&tag| tags.all[tag].shared.as_ref());
        let layers: Layers = own.chain(shared).collect::<SmallVec<_, 8>>().iter().copied().cloned().collect();
        let thing =
            add_thing(draft, resolved, layers.clone(), worn.iter().map(|&tag| tags.all[tag].name.clone()).collect());
        worn.iter().for_each(|&tag| tags.all[tag].is_worn = true);
        // A version is not one of a tag's things, which would swamp every choice among them.
        let listed = match over {
            None => worn,
            Some(over) if over.family.is_none() => tags.with_brought(resolved.tags.clone(), nature),
            Some(_) => TagList::new(),
        };
        listed.into_iter().for_each(|tag| tags.all[tag].things.push(thing));
        if over.is_some() && declared.price.is_none() {
            taken.take(&[thing], FieldId::PRICE);
        }
        if over.is_none() {
            fields::declare_fields(draft, declared, id.span, &[thing], &mut taken);
        }
        for (rank, layer) in layers.iter().skip(over.is_none().into()).enumerate() {
            by_rank.resize(by_rank.len().max(rank + 1), Default::default());
            by_rank[rank].entry(Arc::as_ptr(layer)).or_insert_with(|| (layer.clone(), Vec::new())).1.push(thing);
        }
    }
    draft.known.tags.extend(tags.all.into_iter().filter(|(_, tag)| tag.is_worn).map(|(name, tag)| (name, tag.things)));
    link(draft, &all);
    for (layer, things) in by_rank.iter().flat_map(|rank| rank.values()) {
        fields::declare_fields(draft, layer, draft.game.things[things[0]].span, things, &mut taken);
    }
    for (tag, layer) in
        ruleset.every.iter().filter(|(tag, _)| !draft.known.tags.contains_key(&tag.key())).collect::<Vec<_>>()
    {
        // A base may describe things that only a variant or a player adds, so only a slip is wrong.
        let is_slip = |known: &&Key| layer.tags.is_empty() && crate::diagnostic::is_slip(tag, known);
        draft
            .usage
            .unworn_tags
            .extend(draft.known.tags.keys().filter(is_slip).min().map(|meant| (tag.clone(), meant.clone())));
        draft.known.tags.insert(tag.key(), Vec::new());
        fields::declare_fields(draft, layer, tag.span, &[], &mut taken);
    }
    fields::declare_field_types(draft, ruleset);
    state::declare_own(draft);
    draft.game.functions.reserve(2 * draft.known.fields.iter().map(|field| field.definitions.len()).sum::<usize>());
}

/// Points each thing to those that it is based on.
fn link(draft: &mut Draft, all: &[Resolved]) {
    let game = &mut draft.game;
    let mut in_families = Vec::new();
    for (thing, Resolved { root, over, .. }) in game.things.indices().zip(all) {
        game.things[thing].like = game.thing_ids.get(root).copied().unwrap_or(thing);
        let Some(over) = over else { continue };
        let family = over.family.as_ref().and_then(|(family, place)| Some((game.thing(family)?, *place)));
        game.things[thing].version_of = [game.thing(&over.base), family.map(|(family, _)| family)];
        game.has_versions = true;
        game.thing(&over.base).into_iter().for_each(|base| game.things[base].stand_ins.push(thing));
        in_families.extend(family.map(|family| (family, thing)));
    }
    in_families.sort_unstable();
    in_families.into_iter().for_each(|((family, _), thing)| {
        game.things[family].is_family = true;
        game.things[family].stand_ins.push(thing)
    });
}

fn check_tags(draft: &mut Draft, thing: &Declared, tags: &Tags) {
    for tag in thing.tags.iter().filter(|tag| tags.all.get(&tag.key()).is_none_or(|tag| !tag.is_worn)) {
        if tag.contains(',') {
            let each: Vec<String> = tag.split(',').map(|tag| crate::diagnostic::words::quoted(tag.trim())).collect();
            let whole = draft.game.sources.with_quotes(tag.span);
            let is_listed = draft.game.sources.get(whole.file).text[whole.end as usize..].trim_start().starts_with(']')
                || thing.tags.len() > 1;
            let list = if is_listed { each.join(", ") } else { format!("[{}]", each.join(", ")) };
            draft
                .problems
                .push(Problem::new(Code::BadName, "each tag has its own quotes").at(tag.span).write(whole, list));
            draft.excused.extend(tag.split(',').map(|tag| Key::new(tag.trim())));
        } else {
            naming::check_name(draft, tag);
        }
    }
}

fn add_thing(
    draft: &mut Draft,
    Resolved { id, name, nature, .. }: &Resolved,
    layers: Layers,
    tags: Vec<Arc<str>>,
) -> ThingId {
    let is_item = *nature == "item";
    naming::check_name(draft, id);
    let is_ranked = layers.iter().find_map(|layer| layer.ranked) == Some(true);
    let misplaced = [("when", layers[0].when.is_some()), ("ranked", is_ranked)]
        .into_iter()
        .find(|&(_, is_there)| is_there && is_item);
    if let Some((key, _)) = misplaced {
        let problem = Problem::new(Code::UnknownKey, format!("`{id}` is an item, and only a feature can have `{key}`"))
            .at(id.span);
        draft.problems.push(problem.help("move it to [features]; `for_sale` says when an item can be bought"));
    }
    let slots = layers.iter().map(|layer| &layer.slot).find(|slots| !slots.is_empty());
    let ways = slots.map(|slots| slots::ways(draft, slots)).unwrap_or_default();
    let sold_in = draft.plain_count(layers.iter().find_map(|layer| layer.sold_in.as_ref()), "sold_in");
    let thing = draft.game.things.push(Thing {
        id: String::from(&**id),
        stored_as: None,
        name: label(name.as_ref(), id),
        span: id.span,
        nature: if is_item {
            Nature::Item
        } else if is_ranked {
            Nature::RankedFeature
        } else {
            Nature::Feature
        },
        tags,
        ways,
        like: draft.game.things.next_idx(),
        version_of: [None; 2],
        stand_ins: Vec::new(),
        is_family: false,
        is_named: layers.iter().find_map(|layer| layer.named) == Some(true),
        stays: layers.iter().find_map(|layer| layer.stays) == Some(true),
        is_only_when: false,
        container: None,
        sold_in,
        requires: Vec::new(),
        when: None,
        fields: Vec::with_capacity(layers.iter().map(|layer| 1 + layer.fields.len() + 2 * layer.state.len()).sum()),
        has_state: false,
        is_plain: false,
        changes: Vec::new(),
    });
    draft.known.things.push(layers);

    if let Some(other) = draft.game.thing_ids.insert(id.key(), thing) {
        let what = if draft.game.things[other].is_item() == is_item {
            "the id of two versions"
        } else {
            "both an item and a feature"
        };
        let problem = Problem::new(Code::DuplicateName, format!("`{id}` is {what}")).at(id.span);
        draft.problems.push(problem.label(draft.game.things[other].span, "also here").help("rename one of them"));
    }
    thing
}
