//! What may be written where. The declarations describe themselves, and that one description
//! drives the checking of keys, the JSON Schema and the editor's completions.

use std::ops::Deref;

use super::{Kind, Node};
use crate::diagnostic::{Key as NameKey, Problems, Text};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Flag,
    /// One of some fixed words.
    Word(&'static [&'static str]),
    /// A formula, or a list of them.
    Formula,
    /// A row or field, which the compiler reads.
    Any,
    /// An assignment in quotes, or a group of keys.
    Step,
    /// A list. One entry needs no brackets, and a variant can edit it.
    Many(fn() -> Shape),
    /// Entries that the author names.
    Map(fn() -> Shape),
    Record(&'static Record),
}

#[derive(Debug)]
pub struct Record {
    pub name: &'static str,
    /// `a stat`.
    pub noun: &'static str,
    pub doc: &'static str,
    pub keys: &'static [Key],
    /// Where a key that is spelt exactly so is among `keys`.
    pub place_of: fn(&str) -> Option<usize>,
    /// The key that a plain value stands for.
    pub short: Option<&'static str>,
    /// The list that `add`, `replace` and `remove` act on.
    pub edits: Option<&'static str>,
    /// Whether the author may add keys.
    pub open: bool,
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    pub shape: fn() -> Shape,
}

impl Record {
    pub const PLAIN: Record =
        Record { name: "", noun: "", doc: "", keys: &[], place_of: |_| None, short: None, edits: None, open: false };

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        let folded = || name.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| name.to_ascii_lowercase());
        self.keys.get((self.place_of)(name).or_else(|| (self.place_of)(&folded()?))?)
    }

    /// The shape of a key, the author's own included.
    pub fn shape_of(&self, name: &str) -> Option<Shape> {
        match self.key(name) {
            Some(key) => Some((key.shape)()),
            None => self.open.then(|| Self::own_shape(name)),
        }
    }

    pub fn own_shape(name: &str) -> Shape {
        let is_steps = name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("on_"));
        if is_steps { Shape::Many(|| Shape::Step) } else { Shape::Any }
    }
}

/// A type that is written in a ruleset.
pub trait Declared: Sized {
    fn shape() -> Shape;

    /// Reads a tidied node. A broken one gives nothing, or a stand-in.
    fn read(node: &Node, problems: &mut Problems) -> Option<Self>;
}

impl Declared for Text {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        node.text().cloned()
    }
}

impl Declared for bool {
    fn shape() -> Shape {
        Shape::Flag
    }

    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        match &*node.text()?.key() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        }
    }
}

impl Declared for Node {
    fn shape() -> Shape {
        Shape::Any
    }

    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        Some(node.clone())
    }
}

/// A formula that is not parsed yet, or a list of them. It is boxed, since a record has room for many and has few.
#[derive(Clone, Debug, Default)]
pub struct Formula(pub Box<Node>);

impl Deref for Formula {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Declared for Formula {
    fn shape() -> Shape {
        Shape::Formula
    }

    fn read(node: &Node, _: &mut Problems) -> Option<Self> {
        Some(Self(node.clone().into()))
    }
}

impl<T: Declared> Declared for Option<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        Some(T::read(node, problems))
    }
}

impl<T: Declared> Declared for std::sync::Arc<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        T::read(node, problems).map(Self::new)
    }
}

impl<T: Declared> Declared for Vec<T> {
    fn shape() -> Shape {
        Shape::Many(T::shape)
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut read = Vec::with_capacity(node.list().len());
        read.extend(node.list().iter().filter_map(|node| T::read(node, problems)));
        Some(read)
    }
}

/// Named entries, sorted by name, since their order in the file has no meaning.
#[derive(Clone, Debug)]
pub struct Map<T>(Vec<(Text, T)>);

impl<T> Default for Map<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Map<T> {
    type Target = [(Text, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> FromIterator<(Text, T)> for Map<T> {
    fn from_iter<I: IntoIterator<Item = (Text, T)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_cached_key(|(name, _)| name.key());
        Self(entries)
    }
}

impl<T> Map<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        let key = NameKey::new(name);
        self.0.binary_search_by(|(name, _)| name.key().cmp(&key)).ok().map(|index| &self.0[index].1)
    }
}

impl<T: Declared> Declared for Map<T> {
    fn shape() -> Shape {
        Shape::Map(T::shape)
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Kind::Table(entries) = &node.kind else { return None };
        let mut read = Vec::with_capacity(entries.len());
        read.extend(entries.iter().filter_map(|entry| Some((entry.key.clone(), T::read(&entry.node, problems)?))));
        Some(read.into_iter().collect())
    }
}

/// Declares a struct that is written as a group of keys. Its doc comments are what users read
/// in their editor.
macro_rules! record {
    ($(#[doc = $doc:literal])* $name:ident($noun:literal $(, $option:ident: $setting:expr)*) {
        $($(#[doc = $key_doc:literal])* $field:ident $key:literal: $type:ty,)*
        $(..$rest:ident)?
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            $($(#[doc = $key_doc])* pub $field: $type,)*
            $(pub $rest: $crate::ruleset::Map<$crate::ruleset::Node>,)?
        }

        impl $name {
            #[allow(clippy::needless_update, reason = "only some records set every option")]
            pub const RECORD: &'static $crate::ruleset::Record = &$crate::ruleset::Record {
                name: stringify!($name),
                noun: $noun,
                doc: concat!($($doc),*),
                keys: &[$($crate::ruleset::ShapeKey {
                    name: $key,
                    doc: concat!($($key_doc),*),
                    shape: <$type as $crate::ruleset::Declared>::shape,
                },)*],
                place_of: |name| {
                    #[allow(non_camel_case_types, reason = "the variants are named after the fields")]
                    enum Place { $($field,)* }
                    match name {
                        $($key => Some(Place::$field as usize),)*
                        _ => None,
                    }
                },
                $($option: Some($setting),)*
                $(open: !stringify!($rest).is_empty(),)?
                ..$crate::ruleset::Record::PLAIN
            };
        }

        impl $crate::ruleset::Declared for $name {
            fn shape() -> $crate::ruleset::Shape {
                $crate::ruleset::Shape::Record(Self::RECORD)
            }

            fn read(node: &$crate::ruleset::Node, problems: &mut $crate::diagnostic::Problems) -> Option<Self> {
                let mut record = Self::default();
                $(let mut $rest = Vec::new();)?
                for entry in node.entries() {
                    match &*entry.key {
                        $($key => record.$field = $crate::ruleset::Declared::read(&entry.node, problems).unwrap_or_default(),)*
                        _ => {
                            $($rest.push((entry.key.clone(), entry.node.clone()));)?
                        }
                    }
                }
                $(record.$rest = $rest.into_iter().collect();)?
                Some(record)
            }
        }
    };
}

/// Declares an enum that is written as one of some words.
macro_rules! word {
    ($(#[doc = $doc:literal])* $name:ident { $($variant:ident $word:literal,)* }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const WORDS: &'static [&'static str] = &[$($word),*];

            pub fn named(word: &str) -> Option<Self> {
                match &*$crate::diagnostic::Key::new(word) {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::ruleset::Declared for $name {
            fn shape() -> $crate::ruleset::Shape {
                $crate::ruleset::Shape::Word(Self::WORDS)
            }

            fn read(node: &$crate::ruleset::Node, _: &mut $crate::diagnostic::Problems) -> Option<Self> {
                Self::named(node.text()?)
            }
        }
    };
}
