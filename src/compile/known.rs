//! What each name of a ruleset stands for. It outlasts the compiler, since more can be compiled against it.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{calls, fields, tables, things, values};
use crate::diagnostic::{Key, Text};
use crate::game::*;

/// What a name in the namespace of values stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Symbol {
    Value(ValueId),
    /// A function or named roll, by its place in `templates`.
    Template(usize),
    Table(TableId),
    /// A plain list.
    List(TableId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    pub symbols: FxHashMap<Key, (Symbol, Text)>,
    pub tags: FxHashMap<Key, Vec<ThingId>>,
    pub values: IndexVec<ValueId, values::ValueState>,
    pub templates: Vec<calls::Template>,
    pub tables: IndexVec<TableId, tables::TableState>,
    pub fields: IndexVec<FieldId, fields::FieldState>,
    pub things: IndexVec<ThingId, things::Layers>,
    pub field_ids: FxHashMap<Key, FieldId>,
    pub choice_ids: FxHashMap<Key, ChoiceId>,
    pub action_ids: FxHashMap<Key, usize>,
    pub slot_ids: FxHashMap<Key, SlotId>,
    pub stream_ids: FxHashMap<String, StreamId>,
}
