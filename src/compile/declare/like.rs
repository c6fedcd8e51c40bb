//! Things that are based on other things.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::limits;
use crate::ruleset::Map;
use crate::ruleset::declarations::Thing as Declared;

/// A thing with all the keys that it has from others.
pub struct Resolved<'r> {
    pub id: &'r Text,
    pub declared: Arc<Declared>,
    pub nature: &'static str,
    /// The place of the thing that it is based on in the end.
    pub root: usize,
}

pub fn resolve<'r>(draft: &mut Draft, all: Vec<(&'r Text, &'r Arc<Declared>, &'static str)>) -> Vec<Resolved<'r>> {
    let places: std::cell::LazyCell<FxHashMap<Key, usize>, _> =
        std::cell::LazyCell::new(|| all.iter().map(|(id, ..)| id.key()).zip(0..).collect());
    let resolve = |(place, &(id, declared, nature)): (usize, &(&'r Text, &Arc<Declared>, &'static str))| {
        let mut resolved = Resolved { id, declared: declared.clone(), nature, root: place };
        let mut chain = vec![place];
        while let Some(like) = &all[resolved.root].1.like {
            let by_name = || {
                all.iter().position(|(id, thing, _)| Key::loose(thing.name.as_ref().unwrap_or(id)) == Key::loose(like))
            };
            let found = places
                .get(&like.key())
                .copied()
                .or_else(by_name)
                .filter(|&base| draft.can_see(all[base].0.span, like.span));
            let problem = match found {
                None if draft.problems.is_full() => break,
                None => Problem::new(Code::UnknownName, format!("there is no {nature} called `{like}`"))
                    .at(like.span)
                    .suggest(like, all.iter().map(|(id, ..)| &***id))
                    .or_help("`like` takes the id of the thing that this one is based on"),
                Some(base) if all[base].2 != nature => {
                    Problem::new(Code::WrongType, "an item can only be like an item, and a feature like a feature")
                        .at(like.span)
                        .help("share keys between them through a tag, under [every]")
                }
                Some(base) if chain.contains(&base) => {
                    Problem::new(Code::Cycle, format!("`{}` is based on itself", all[base].0))
                        .at(like.span)
                        .help("take out one `like`, so that the chain has an end")
                }
                Some(_) if chain.len() > limits::LIKE_CHAIN => {
                    Problem::over_limit("too many things are based on one another", limits::LIKE_CHAIN, "thing")
                        .at(like.span)
                }
                Some(base) => {
                    draft.refer(like.span, all[base].0.span);
                    (resolved.declared, resolved.root) = (Arc::new(over(&resolved.declared, all[base].1)), base);
                    chain.push(base);
                    continue;
                }
            };
            draft.problems.push(problem);
            break;
        }
        resolved
    };
    all.iter().enumerate().map(resolve).collect()
}

fn merged<T: Clone>(own: &Map<T>, base: &Map<T>) -> Map<T> {
    base.iter().filter(|(name, _)| own.get(name).is_none()).chain(own.iter()).cloned().collect()
}

/// A thing's own keys, laid over another's. It has the tags of both, and only its own name.
fn over(own: &Declared, base: &Declared) -> Declared {
    let (own, base) = (own.clone(), base.clone());
    Declared {
        name: own.name,
        like: own.like,
        tags: [base.tags, own.tags].concat(),
        slot: if own.slot.is_empty() { base.slot } else { own.slot },
        requires: if own.requires.is_empty() { base.requires } else { own.requires },
        bonus: merged(&own.bonus, &base.bonus),
        state: merged(&own.state, &base.state),
        fields: merged(&own.fields, &base.fields),
        named: own.named.or(base.named),
        stays: own.stays.or(base.stays),
        container: own.container.or(base.container),
        sold_in: own.sold_in.or(base.sold_in),
        note: own.note.or(base.note),
        price: own.price.or(base.price),
        for_sale: own.for_sale.or(base.for_sale),
        when: own.when.or(base.when),
        ranked: own.ranked.or(base.ranked),
        contains: own.contains.or(base.contains),
        on_gain: own.on_gain.or(base.on_gain),
        on_use: own.on_use.or(base.on_use),
        on_duplicate: own.on_duplicate.or(base.on_duplicate),
    }
}
