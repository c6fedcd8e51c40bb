//! What each name of a ruleset stands for. It outlasts the compiler, since more can be compiled against it.

use index_vec::IndexVec;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Key, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{self, Derived, Stat, Thing as Declared};
use crate::ruleset::{Formula, Node, Step};

/// What a name in the namespace of values stands for.
#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    Value(ValueId),
    /// A function or named roll, by its place in `templates`.
    Template(usize),
    Table(TableId),
    /// A plain list.
    List(TableId),
}

#[derive(Clone, Debug, Default)]
pub struct Known {
    pub symbols: FxHashMap<Key, (Symbol, Text)>,
    pub tags: FxHashMap<Key, Vec<ThingId>>,
    pub values: IndexVec<ValueId, ValueState>,
    pub templates: Vec<Template>,
    pub tables: IndexVec<TableId, TableState>,
    pub fields: IndexVec<FieldId, FieldState>,
    pub things: IndexVec<ThingId, Layers>,
    pub field_ids: FxHashMap<Key, FieldId>,
    pub choice_ids: FxHashMap<Key, ChoiceId>,
    pub action_ids: FxHashMap<Key, usize>,
    pub slot_ids: FxHashMap<Key, SlotId>,
    /// The types of stats, as an earlier pass found them.
    pub hints: FxHashMap<ValueId, Type>,
    /// The uses and tracks that each word restores, and where it is first written.
    pub restored: indexmap::IndexMap<Key, (Text, Vec<(ThingId, FieldId)>)>,
    pub stream_ids: FxHashMap<String, StreamId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Waiting,
    Compiling,
    Done,
}

#[derive(Clone, Debug)]
pub struct ValueState {
    pub declaration: Arc<Declaration>,
    pub progress: Progress,
    /// Whether its type is only a guess, made because it was read before any step set it.
    pub is_guess: bool,
}

#[derive(Debug)]
pub enum Declaration {
    Stat(Box<Stat>),
    Formula(Formula),
}

impl Declaration {
    pub fn stat(&self) -> Option<&Stat> {
        if let Self::Stat(stat) = self { Some(stat) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Template {
    pub key: Text,
    pub inputs: Vec<Text>,
    /// Whether the body needs each input as a stat, and not just as its value.
    pub needs_stat: Vec<bool>,
    /// Its formula, if that has been parsed already.
    pub body: Option<Arc<crate::formula::Syntax>>,
    pub derived: Arc<Derived>,
    pub may_roll: bool,
    /// For a roll that things have bonuses to, its id and the first of them.
    pub boosted: Option<(RollId, Span)>,
    pub instances: Vec<(Vec<Type>, FunctionId)>,
    pub compiling: Option<FunctionId>,
}

#[derive(Clone, Debug)]
pub struct TableState {
    pub declaration: Arc<declarations::Table>,
    pub progress: Progress,
}

#[derive(Clone, Debug)]
pub enum Written {
    Value(Node),
    /// A start of state that nobody wrote.
    Fixed(i64),
    Steps(Vec<Step>),
}

/// One place where a field is written, and the things that get it from there.
#[derive(Clone, Debug)]
pub struct Definition {
    pub key: Span,
    pub written: Written,
    pub things: smallvec::SmallVec<ThingId, 4>,
}

#[derive(Clone, Debug, Default)]
pub struct FieldState {
    pub definitions: Arc<Vec<Definition>>,
    pub is_read: bool,
    pub declared: Option<Type>,
    pub progress: Progress,
}

/// The declarations that a thing is made from: its own, then those of its tags, last tag first.
pub type Layers = Arc<[Arc<Declared>]>;
