//! Things that are based on other things.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tags::TagList;

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::limits;
use crate::ruleset::Map;
use crate::ruleset::declarations::Thing as Declared;

/// A thing with all the keys that it has from others.
#[derive(Clone)]
pub struct Resolved {
    pub id: Text,
    pub name: Option<Text>,
    pub declared: Arc<Declared>,
    pub nature: &'static str,
    /// The thing that it is based on in the end.
    pub root: Key,
    pub over: Option<Over>,
    pub tags: TagList,
    /// A `like` that names nothing that is written out. It may name a version.
    pub unfound: Option<Text>,
}

/// What a version is laid over.
#[derive(Clone)]
pub struct Over {
    pub base: Text,
    pub declared: Arc<Declared>,
    pub tags: TagList,
    /// The item that stands for it and its fellows, and its place among those.
    pub family: Option<(Text, usize)>,
}

impl Resolved {
    pub fn is_plain_item(&self) -> bool {
        self.nature == "item" && self.declared.version_of.is_empty() && self.unfound.is_none()
    }
}

fn is_called(name: Option<&Text>, id: &Text, like: &Text) -> bool {
    Key::loose(name.unwrap_or(id)) == Key::loose(like)
}

pub fn resolve<'r>(draft: &mut Draft, all: Vec<(&'r Text, &'r Arc<Declared>, &'static str)>) -> Vec<Resolved> {
    let places: std::cell::LazyCell<FxHashMap<Key, usize>, _> =
        std::cell::LazyCell::new(|| all.iter().map(|(id, ..)| id.key()).zip(0..).collect());
    let mut unfound = 0;
    let resolve = |(mut root, &(id, declared, nature)): (usize, &(&'r Text, &Arc<Declared>, &'static str))| {
        let (name, declared) = (declared.name.clone(), declared.clone());
        let mut resolved = Resolved {
            id: id.clone(),
            name,
            declared,
            nature,
            root: id.key(),
            over: None,
            tags: TagList::new(),
            unfound: None,
        };
        let mut chain: smallvec::SmallVec<usize, 4> = [root].into();
        while let Some(like) = &all[root].1.like {
            // Looking by name is slow, and a ruleset with very many such slips is refused anyway.
            let by_name = || {
                all.iter()
                    .take(if unfound < limits::PROBLEMS { all.len() } else { 0 })
                    .position(|(id, thing, _)| is_called(thing.name.as_ref(), id, like))
            };
            let found = places
                .get(&like.key())
                .copied()
                .or_else(by_name)
                .filter(|&base| draft.can_see(all[base].0.span, like.span));
            let problem = match found {
                None => {
                    (resolved.unfound, unfound) = (Some(like.clone()), unfound + 1);
                    break;
                }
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
                    (resolved.declared, root) = (Arc::new(over(&resolved.declared, all[base].1)), base);
                    resolved.root = all[base].0.key();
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

/// What is like a version is another version of the same item.
pub fn resolve_versions(draft: &mut Draft, all: &mut [Resolved]) {
    for place in 0..all.len() {
        let Some(like) = all[place].unfound.take().filter(|_| !draft.problems.is_full()) else { continue };
        let nature = all[place].nature;
        let is_meant = |other: &&Resolved| {
            other.over.is_some()
                && nature == "item"
                && (other.id.key() == like.key() || is_called(other.name.as_ref(), &other.id, &like))
        };
        let Some(version) = all.iter().find(is_meant).filter(|other| draft.can_see(other.id.span, like.span)).cloned()
        else {
            let problem = Problem::new(Code::UnknownName, format!("there is no {nature} called `{like}`"))
                .at(like.span)
                .suggest(&like, all.iter().map(|thing| &*thing.id));
            draft.problems.push(problem.or_help("`like` takes the id of the thing that this one is based on"));
            continue;
        };
        let own = &mut all[place];
        own.tags.extend(version.tags);
        own.declared = Arc::new(over(&own.declared, &version.declared));
        (own.root, own.over) = (version.root, version.over.map(|over| Over { family: None, ..over }));
    }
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
        version_of: if own.version_of.is_empty() { base.version_of } else { own.version_of },
        version_name: own.version_name,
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
