//! Tags, and the tags that they bring through `[every]`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::diagnostic::Key;
use crate::game::ThingId;
use crate::ruleset::declarations::{Ruleset, Thing as Declared};

/// Places among the [`Tags`].
pub type TagList = SmallVec<usize, 6>;

#[derive(Default)]
pub struct Tag {
    pub name: Arc<str>,
    pub shared: Option<Arc<Declared>>,
    brings: TagList,
    pub things: Vec<ThingId>,
    /// Whether any thing has it, if only as a version.
    pub is_worn: bool,
    /// The last search that met it.
    met_in: usize,
}

#[derive(Default)]
pub struct Tags {
    pub all: IndexMap<Key, Tag, FxBuildHasher>,
    searches: usize,
}

impl Tags {
    pub fn new(ruleset: &Ruleset) -> Self {
        let mut tags = Self::default();
        for (name, layer) in ruleset.every.iter() {
            let (place, brings) = (tags.place(name), tags.written_on(layer));
            (tags.all[place].shared, tags.all[place].brings) = (Some(layer.clone()), brings);
        }
        tags
    }

    fn place(&mut self, name: &str) -> usize {
        let key = Key::new(name);
        self.all.get_index_of(&key).unwrap_or_else(|| {
            let tag = Tag { name: (*key).into(), ..Tag::default() };
            self.all.insert_full(key, tag).0
        })
    }

    /// The last that is written comes first.
    pub fn written_on(&mut self, layer: &Declared) -> TagList {
        layer.tags.iter().rev().map(|tag| self.place(tag)).collect()
    }

    /// Some tags and those that they bring, the most particular first, and last the thing's nature.
    pub fn with_brought(&mut self, mut waiting: TagList, nature: &str) -> TagList {
        self.searches += 1;
        let (mut found, mut next) = (TagList::new(), 0);
        while let Some(&place) = waiting.get(next) {
            if std::mem::replace(&mut self.all[place].met_in, self.searches) != self.searches {
                found.push(place);
                waiting.extend(&self.all[place].brings);
            }
            next += 1;
        }
        let nature = self.place(nature);
        found.extend((self.all[nature].met_in != self.searches).then_some(nature));
        found
    }
}
