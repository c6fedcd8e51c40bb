//! Values, things and rules, once compiled.

use super::{ChoiceId, Expr, FieldId, FunctionId, KindId, RoutineId, SlotId, TableId, ThingId, Type, ValueId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub body: Expr,
    /// The number of locals, of which the inputs come first.
    pub frame: usize,
    pub signed: bool,
    pub ladder: Option<TableId>,
}

#[derive(Clone, Debug)]
pub struct ValueDef {
    pub name: String,
    pub label: String,
    pub span: Span,
    pub ty: Type,
    pub signed: bool,
    /// The table of names for its numbers.
    pub ladder: Option<TableId>,
    /// For a track, how many marks fill one box.
    pub ticks: Option<i64>,
    pub is_hidden: bool,
    pub owner: Owner,
    pub source: ValueSource,
    /// Whether it is a stat that a character can be given any positive value of, with no check.
    pub is_plain: bool,
    /// Whether an action adds its input to it, as with experience, so that a sheet leaves room for a pencil.
    pub is_tallied: bool,
    /// The actions that it is kept for, by name. Setting it by hand overrules them.
    pub set_by: Vec<String>,
    pub bonuses: Vec<Bonus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Member,
    Party,
}

#[derive(Clone, Copy, Debug)]
pub enum ValueSource {
    Stat(Bounds),
    Switch,
    Formula(FunctionId),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub start: Option<FunctionId>,
    pub min: Option<FunctionId>,
    pub max: Option<FunctionId>,
}

impl ValueDef {
    pub fn bounds(&self) -> Bounds {
        if let ValueSource::Stat(bounds) = self.source { bounds } else { Bounds::default() }
    }

    /// The bonuses are in the order of their effects, and then of their things.
    pub fn bonuses_from(&self, thing: ThingId) -> impl Iterator<Item = &Bonus> {
        [Effect::Set, Effect::Base, Effect::Add, Effect::Times, Effect::Min, Effect::Max].into_iter().flat_map(
            move |effect| {
                let first = self.bonuses.partition_point(|bonus| (bonus.effect, bonus.from) < (effect, thing));
                self.bonuses[first..].iter().take_while(move |bonus| (bonus.effect, bonus.from) == (effect, thing))
            },
        )
    }

    pub fn formula(&self) -> Option<FunctionId> {
        if let ValueSource::Formula(function) = self.source { Some(function) } else { None }
    }
}

/// The ways that a bonus acts, in the order that they apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Set,
    Base,
    Add,
    Times,
    Min,
    Max,
}

#[derive(Clone, Debug)]
pub struct Bonus {
    pub from: ThingId,
    pub effect: Effect,
    pub amount: FunctionId,
    pub when: Option<FunctionId>,
    pub group: Option<usize>,
    /// For a bonus to a field, the things whose field it changes, in order.
    pub aimed_at: Option<std::sync::Arc<[ThingId]>>,
}

/// A named roll, and the dice that things add to it.
#[derive(Clone, Debug)]
pub struct BoostedRoll {
    pub name: String,
    pub bonuses: Vec<Bonus>,
}

/// One way of wearing or carrying an item.
#[derive(Clone, Debug)]
pub struct Way {
    pub name: String,
    /// A slot is here once for each place of it that is taken.
    pub slots: Vec<SlotId>,
}

impl Way {
    pub fn fills(&self, slot: SlotId) -> i64 {
        self.slots.iter().filter(|&&own| own == slot).count() as i64
    }
}

/// Each is a function of a thing: `holds` of the container, and the others of what goes in it.
#[derive(Clone, Copy, Debug)]
pub struct Container {
    pub holds: FunctionId,
    pub each: Option<FunctionId>,
    pub filter: Option<FunctionId>,
}

/// State that keeps between 0 and a most, and is drawn as boxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gauge {
    /// Whether it is uses that are spent, and not a track that is marked.
    pub is_uses: bool,
    /// The field that has the number of uses or boxes.
    pub most: FieldId,
    pub ticks: i64,
}

impl Gauge {
    /// Uses of which none is spent, however many there come to be.
    pub const FULL: i64 = i64::MAX;

    /// Uses are kept as those that are left, or counted down from [`Self::FULL`] as those that are spent.
    pub fn spent(kept: i64) -> Option<i64> {
        (kept > Self::FULL / 2).then(|| Self::FULL - kept)
    }

    /// What is kept, as a number from 0 to `most`.
    pub fn reading(self, kept: i64, most: i64) -> i64 {
        Self::spent(kept).filter(|_| self.is_uses).map_or(kept, |spent| most - spent).clamp(0, most)
    }
}

/// The state that rulekit itself gives to things, where a game has any that need it.
#[derive(Clone, Copy, Debug, Default)]
pub struct OwnState {
    pub name: Option<FieldId>,
    /// The name of the way that an item is equipped in.
    pub slot: Option<FieldId>,
    pub contents: Option<FieldId>,
}

impl OwnState {
    pub fn has(self, field: FieldId) -> bool {
        [self.name, self.slot, self.contents].contains(&Some(field))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Item,
    Feature,
    RankedFeature,
}

#[derive(Clone, Debug)]
pub struct Thing {
    pub id: String,
    /// What saves call it, where one of a save's own things has the id of one of the ruleset's.
    pub stored_as: Option<String>,
    pub name: String,
    pub span: Span,
    pub nature: Nature,
    pub tags: Vec<std::sync::Arc<str>>,
    pub ways: Vec<Way>,
    /// The thing that it is based on in the end, which may be itself.
    pub like: ThingId,
    /// For a version, the plain item and the family that it counts as.
    pub version_of: [Option<ThingId>; 2],
    /// The versions that count as it.
    pub stand_ins: Vec<ThingId>,
    /// Whether it only stands for those. Whoever gains it gets the first.
    pub is_family: bool,
    /// Whether each copy has a name of its own.
    pub is_named: bool,
    /// Whether only steps can take it away or move it.
    pub stays: bool,
    /// Whether it is a feature that only its `when` gives, and is kept among what is held just for its state.
    pub is_only_when: bool,
    pub container: Option<Container>,
    /// How many its price buys.
    pub sold_in: i64,
    pub requires: Vec<Condition>,
    pub when: Option<FunctionId>,
    /// Each field's formula. For a field of state it gives the start value.
    pub fields: Vec<(FieldId, FunctionId)>,
    pub has_state: bool,
    /// Whether gaining it does no more than add it to what is held.
    pub is_plain: bool,
    /// The values that it has bonuses to.
    pub changes: Vec<ValueId>,
}

impl Thing {
    /// What comes before the id of a ruleset's thing, in a save that has its own thing of that id.
    pub const RULESETS_OWN: &str = "ruleset.";

    pub fn stored_id(&self) -> &str {
        self.stored_as.as_ref().unwrap_or(&self.id)
    }
    pub fn field(&self, field: FieldId) -> Option<FunctionId> {
        self.fields.iter().find(|(id, _)| *id == field).map(|&(_, function)| function)
    }

    pub fn is_item(&self) -> bool {
        self.nature == Nature::Item
    }

    /// Whether each copy is held on its own, since it has its own state.
    pub fn keeps_copies_apart(&self) -> bool {
        self.has_state && self.is_item() || self.is_named
    }

    /// Every slot that it can fill.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        self.ways.iter().flat_map(|way| way.slots.iter().copied())
    }

    /// Whether its bonuses wait until it is equipped. Other items work while they are carried.
    pub fn needs_equipping(&self) -> bool {
        self.is_item() && !(self.ways.is_empty() && self.requires.is_empty())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub rolls: bool,
    pub is_state: bool,
    pub is_hidden: bool,
    pub gauge: Option<Gauge>,
    pub formulas: Vec<FunctionId>,
    pub bonuses: Vec<Bonus>,
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub capacity: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub rule: FunctionId,
    pub message: Option<FunctionId>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub name: String,
    pub condition: Condition,
    pub only_warns: bool,
    pub kinds: Vec<KindId>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub about: String,
    pub span: Span,
    pub routine: RoutineId,
    /// In the order that they are asked, which is also their order among the locals.
    pub inputs: Vec<ActionInput>,
    pub requires: Vec<Condition>,
    pub kinds: Vec<KindId>,
    pub hidden: bool,
}

#[derive(Clone, Debug)]
pub struct ActionInput {
    pub name: String,
    pub ty: Type,
    pub has_default: bool,
    pub choice: ChoiceId,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub name: String,
    /// Whether it is ever asked with `wishes`, so that a list of answers is taken apart.
    pub takes_wishes: bool,
}

#[derive(Clone, Debug)]
pub struct MemberKind {
    pub id: String,
    /// The id as a value.
    pub id_text: i64,
    pub name: String,
    /// The only stats that it has, if it is not a whole character.
    pub stats: Option<Vec<ValueId>>,
    pub create: RoutineId,
    /// Its stats before any step runs.
    pub blank: Vec<i64>,
    /// The stats whose start values have to be worked out.
    pub computed_starts: Vec<(ValueId, FunctionId)>,
}

impl MemberKind {
    /// Whether a member of this kind has a stat that is not the party's.
    pub fn has(&self, stat: ValueId) -> bool {
        stat == ValueId::NAME || self.stats.as_ref().is_none_or(|stats| stats.contains(&stat))
    }
}
