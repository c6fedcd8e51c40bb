//! Items and features, and what they share through `[every]`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{fields, like, slots, state};
use crate::compile::draft::Draft;
use crate::compile::known::Layers;
use crate::compile::naming;
use crate::compile::vocabulary::label;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::declarations::{Ruleset, Thing as Declared};

pub fn declare_things(draft: &mut Draft, ruleset: &Ruleset) {
    fields::declare_built_in_fields(draft);
    let shared: FxHashMap<Key, Arc<Declared>> =
        ruleset.every.iter().map(|(tag, layer)| (tag.key(), layer.clone())).collect();
    let items = ruleset.items.iter().map(|(id, thing)| (id, thing, "item"));
    let mut all: Vec<_> = items.chain(ruleset.features.iter().map(|(id, thing)| (id, thing, "feature"))).collect();
    all.sort_by_cached_key(|(id, ..)| id.key());
    let all = like::resolve(draft, all);
    let (mut taken, mut layers) = (FxHashSet::with_capacity_and_hasher(4 * all.len(), Default::default()), 0);
    draft.game.things.reserve(all.len());
    let mut by_rank: Vec<Vec<(ThingId, Key)>> = Vec::new();
    for like::Resolved { id, declared, nature, root } in &all {
        let (nature, tags) = (*nature, all_tags(draft, declared, nature, &shared));

        layers += tags.len();
        if layers > limits::TAGS {
            return draft
                .problems
                .push(Problem::over_limit("these things have too many tags", limits::TAGS, "tag").at(id.span));
        }
        let layers =
            [declared.clone()].into_iter().chain(tags.iter().filter_map(|tag| shared.get(tag).cloned())).collect();
        let thing = add_thing(draft, id, layers, nature == "item", &tags);
        draft.game.things[thing].like = ThingId::new(*root);
        fields::declare_fields(draft, declared, id.span, &[thing], &mut taken);
        for (rank, tag) in tags.into_iter().filter(|tag| shared.contains_key(tag)).enumerate() {
            by_rank.resize(by_rank.len().max(rank + 1), Vec::new());
            by_rank[rank].push((thing, tag));
        }
    }
    for mut rank in by_rank {
        rank.sort_by(|a, b| a.1.cmp(&b.1));
        for group in rank.chunk_by(|a, b| a.1 == b.1) {
            let things: Vec<ThingId> = group.iter().map(|(thing, _)| *thing).collect();
            fields::declare_fields(draft, &shared[&group[0].1], draft.game.things[things[0]].span, &things, &mut taken);
        }
    }
    for (tag, layer) in
        ruleset.every.iter().filter(|(tag, _)| !draft.known.tags.contains_key(&tag.key())).collect::<Vec<_>>()
    {
        // A base may describe things that only a variant or a player adds, so only a slip is wrong.
        if let Some(meant) = draft.known.tags.keys().filter(|known| crate::diagnostic::is_slip(tag, known)).min() {
            draft.problems.push(
                Problem::new(Code::UnknownName, format!("nothing has the tag `{tag}`"))
                    .at(tag.span)
                    .suggest(tag, [&**meant]),
            );
        }
        draft.known.tags.insert(tag.key(), Vec::new());
        fields::declare_fields(draft, layer, tag.span, &[], &mut taken);
    }
    fields::declare_field_types(draft, ruleset);
    state::declare_own(draft);
}

/// A thing's tags and the tags that those bring, the most particular first.
fn all_tags(draft: &mut Draft, thing: &Declared, nature: &str, shared: &FxHashMap<Key, Arc<Declared>>) -> Vec<Key> {
    let mut tags: indexmap::IndexSet<Key> = thing.tags.iter().rev().map(Text::key).collect();
    for tag in thing.tags.iter().filter(|tag| !draft.known.tags.contains_key(&tag.key())).collect::<Vec<_>>() {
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
    let mut next = 0;
    while let Some(tag) = tags.get_index(next) {
        let brought: Vec<Key> =
            shared.get(tag).into_iter().flat_map(|layer| layer.tags.iter().rev().map(Text::key)).collect();
        tags.extend(brought);
        next += 1;
    }
    tags.insert(Key::new(nature));
    tags.into_iter().collect()
}

fn add_thing(draft: &mut Draft, id: &Text, layers: Layers, is_item: bool, tags: &[Key]) -> ThingId {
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
        id: id.to_string(),
        name: label(layers[0].name.as_ref(), id),
        span: id.span,
        nature: if is_item {
            Nature::Item
        } else if is_ranked {
            Nature::RankedFeature
        } else {
            Nature::Feature
        },
        tags: tags.iter().map(|tag| tag.to_string()).collect(),
        ways,
        like: draft.game.things.next_idx(),
        is_named: layers.iter().find_map(|layer| layer.named) == Some(true),
        stays: layers.iter().find_map(|layer| layer.stays) == Some(true),
        is_only_when: false,
        container: None,
        sold_in,
        requires: Vec::new(),
        when: None,
        fields: Vec::new(),
        has_state: false,
        is_plain: false,
        changes: Vec::new(),
    });
    draft.known.things.push(layers);
    tags.iter().for_each(|tag| draft.known.tags.entry(tag.clone()).or_default().push(thing));
    if let Some(other) = draft.game.thing_ids.insert(id.key(), thing) {
        let problem = Problem::new(Code::DuplicateName, format!("`{id}` is both an item and a feature")).at(id.span);
        draft.problems.push(problem.label(draft.game.things[other].span, "also here").help("rename one of them"));
    }
    thing
}
