//! The values that do not fit in an `i64`. Equal ones share an index, so that states can be hashed.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::dice::Dice;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Text(Box<str>),
    List(Box<[i64]>),
    Dice(Dice),
}

impl Object {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[i64]> {
        if let Self::List(list) = self { Some(list) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Heap(IndexSet<Object, FxBuildHasher>);

impl Heap {
    pub fn add(&mut self, object: Object) -> i64 {
        self.0.insert_full(object).0 as i64
    }

    pub fn find(&self, object: &Object) -> Option<i64> {
        self.0.get_index_of(object).map(|index| index as i64)
    }

    #[inline]
    pub fn get(&self, index: i64) -> Option<&Object> {
        self.0.get_index(index as usize)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Forgets all but the first entries.
    #[inline]
    pub fn truncate(&mut self, size: usize) {
        if self.0.len() > size {
            self.0.truncate(size);
        }
    }
}
