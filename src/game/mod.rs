//! The compiled game. Names are indexes, types are settled, and nothing in it changes.

mod creation;
mod definitions;
mod effects;
mod expr;
mod flow;
mod form;
mod heap;
mod ids;
mod instruction;
mod layout;
mod possible;
mod reads;
mod scale;
mod sprint;
mod table;
mod types;

pub use definitions::*;
pub use effects::{Effects, Part};
pub use expr::*;
pub use form::{Form, Shortcut, Tuned};
pub use heap::{Heap, Object};
pub use ids::*;
pub use instruction::*;
pub use layout::*;
pub use possible::Possible;
pub use reads::Read;
pub use scale::{Link, Scale};
pub use sprint::*;
pub use table::*;
pub use types::Type;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Key, Sources};
use crate::dice::StreamKey;
use crate::value::{Currency, Decimal};

#[derive(Clone, Debug, Default)]
pub struct Game {
    pub name: String,
    pub about: String,
    pub credit: String,
    pub sources: Sources,
    pub currency: Currency,
    pub money: Option<ValueId>,
    pub sell_rate: Option<Decimal>,
    /// The most that can be owed.
    pub debt: Option<FunctionId>,
    pub rolls: IndexVec<RollId, BoostedRoll>,
    pub own_state: OwnState,
    /// The stats come first, so that a stat's id is also its place in a member.
    pub values: IndexVec<ValueId, ValueDef>,
    pub stat_count: usize,
    pub functions: IndexVec<FunctionId, Function>,
    /// The functions whose dice can be shown without rolling them.
    pub sums_of_dice: rustc_hash::FxHashSet<FunctionId>,
    pub tables: IndexVec<TableId, Table>,
    /// Sorted by id.
    pub things: IndexVec<ThingId, Thing>,
    /// The features that come with a `when`.
    pub automatic: Vec<ThingId>,
    pub has_versions: bool,
    pub fields: IndexVec<FieldId, Field>,
    pub slots: IndexVec<SlotId, Slot>,
    pub limits: Vec<Limit>,
    pub routines: IndexVec<RoutineId, Routine>,
    pub actions: Vec<Action>,
    /// What a member does on leaving play.
    pub on_retire: Option<RoutineId>,
    pub choices: IndexVec<ChoiceId, Choice>,
    pub kinds: IndexVec<KindId, MemberKind>,
    pub streams: IndexVec<StreamId, StreamKey>,
    pub layout: Layout,
    /// What a player reads for each table, roll, function and worded helper.
    pub phrases: FxHashMap<Key, Phrase>,
    /// Words that a handout never puts in the plural.
    pub no_plural: Vec<String>,
    /// Worked out when it is first needed, and only for a finished game.
    pub creation: std::sync::OnceLock<creation::Creation>,
    /// The text, lists and dice that are written in the ruleset.
    pub heap: Heap,
    pub value_ids: FxHashMap<Key, ValueId>,
    pub thing_ids: FxHashMap<Key, ThingId>,
}

impl Game {
    pub fn value(&self, name: &str) -> Option<ValueId> {
        Key::find(&self.value_ids, name).copied()
    }

    pub fn thing(&self, id: &str) -> Option<ThingId> {
        Key::find(&self.thing_ids, id).copied()
    }

    /// A thing, and for a version the things that it stands in for.
    #[inline]
    pub fn counts_as(&self, thing: ThingId) -> impl Iterator<Item = ThingId> + use<> {
        std::iter::once(thing)
            .chain(self.things.get(thing).map_or([None; 2], |thing| thing.version_of).into_iter().flatten())
    }

    /// Some things, and all that count as them.
    pub fn with_versions(&self, mut things: Vec<ThingId>) -> Vec<ThingId> {
        for at in 0..things.len() {
            things.extend_from_slice(&self.things[things[at]].stand_ins);
        }
        things
    }

    pub fn kind(&self, id: &str) -> Option<KindId> {
        self.kinds.position(|kind| Key::same(&kind.id, id))
    }

    pub fn field(&self, name: &str) -> Option<FieldId> {
        self.fields.position(|field| Key::same(&field.name, name))
    }

    pub fn action(&self, name: &str) -> Option<&Action> {
        self.actions.iter().find(|action| Key::loose(&action.name) == Key::loose(name))
    }

    /// What makes a thing's state uses or a track, if it is. On another thing the same state can be a plain number.
    pub fn gauge(&self, thing: i64, field: FieldId) -> Option<Gauge> {
        self.fields[field].gauge.filter(|gauge| self.things[ThingId::of(thing)].field(gauge.most).is_some())
    }

    /// The name that a ladder has for a number.
    pub fn rung(&self, ladder: TableId, number: i64) -> Option<&str> {
        let table = &self.tables[ladder];
        self.heap.get(self.functions[(*table.rows[table.row_for(number)?].cells.first()?)?].body.as_const()?)?.text()
    }

    pub fn stats(&self) -> impl Iterator<Item = (ValueId, &ValueDef)> {
        self.values.iter_enumerated().take(self.stat_count)
    }
}
