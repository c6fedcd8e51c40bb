//! The names and functions that every ruleset has.

use std::ops::RangeInclusive;

use crate::diagnostic::{Text, words};
use crate::game::*;
use crate::ruleset::declarations::TypeName;
use crate::value::Rounding;

/// The names that every ruleset has, and what they are.
pub const BUILT_IN_NAMES: [(&str, &str); 8] = [
    ("items", "the items held"),
    ("features", "the features held"),
    ("members", "everyone in the party"),
    ("players", "the player characters in the party"),
    ("party", "the holder of the shared stock"),
    ("me", "this member"),
    ("kind", "this member's kind, as text"),
    ("it", "the thing, option or entry at hand"),
];

pub static THING_PROPERTIES: [(&str, Property, Type); 11] = [
    ("fills", Property::Fills, Type::Text),
    ("sold_in", Property::SoldIn, Type::Number),
    ("slot", Property::Slot, Type::Text),
    ("like", Property::Like, Type::Thing),
    ("name", Property::Name, Type::Text),
    ("count", Property::Count, Type::Number),
    ("rank", Property::Rank, Type::Number),
    ("equipped", Property::Equipped, Type::Flag),
    ("equipped_count", Property::EquippedCount, Type::Number),
    ("usable", Property::Usable, Type::Flag),
    ("for_sale", Property::ForSale, Type::Flag),
];

/// Whether a table or function could not have this name.
pub fn is_own_name(name: &str) -> bool {
    let own = FUNCTIONS.iter().map(|function| function.name).chain(BUILT_IN_NAMES.map(|(name, _)| name));
    own.chain(["name", "remove", "extends"]).any(|own| crate::diagnostic::Key::same(own, name))
}

/// The fields that every thing has.
pub fn property_names() -> impl Iterator<Item = &'static str> {
    THING_PROPERTIES.iter().map(|(name, ..)| *name)
}

/// Which namespace is tried first, since a value and a thing can share a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Any,
    Thing,
    /// Like `Any`, but a link to a stat stays a link.
    Link,
}

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub usage: &'static str,
    pub doc: &'static str,
    pub arguments: RangeInclusive<usize>,
    pub does: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    If,
    Fold(Fold),
    Clamp,
    Abs,
    Round(Rounding),
    Threshold,
    Has,
    HasField,
    Held,
    Different,
    Sorted,
    DiceOf,
    Base,
    Dice,
    Roll,
    Pick,
    Hex,
}

const ANY: usize = usize::MAX;

pub const fn function(
    name: &'static str,
    usage: &'static str,
    doc: &'static str,
    arguments: RangeInclusive<usize>,
    does: Meaning,
) -> BuiltIn {
    BuiltIn { name, usage, doc, arguments, does }
}

pub const FUNCTIONS: &[BuiltIn] = &[
    function(
        "if",
        "if(test, value, other_value)",
        "The first value if the test is true, else the second.",
        3..=3,
        Meaning::If,
    ),
    function("min", "min(a, b)", "The lowest of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Min)),
    function("max", "max(a, b)", "The highest of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Max)),
    function("sum", "sum(list)", "The total of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Sum)),
    function(
        "count",
        "count(list)",
        "The entries of a list, or the dice that pass a threshold.",
        1..=ANY,
        Meaning::Fold(Fold::Count),
    ),
    function("any", "any(list)", "Whether any test in a list is true.", 1..=ANY, Meaning::Fold(Fold::Any)),
    function("all", "all(list)", "Whether every test in a list is true.", 1..=ANY, Meaning::Fold(Fold::All)),
    function("clamp", "clamp(value, lowest, highest)", "A value, kept between two others.", 3..=3, Meaning::Clamp),
    function("abs", "abs(number)", "A number without its sign.", 1..=1, Meaning::Abs),
    function("floor", "floor(a / b)", "Exact arithmetic, rounded down.", 1..=1, Meaning::Round(Rounding::Floor)),
    function("ceil", "ceil(a / b)", "Exact arithmetic, rounded up.", 1..=1, Meaning::Round(Rounding::Ceil)),
    function(
        "round",
        "round(a / b)",
        "Exact arithmetic, rounded to the nearest, and a half up.",
        1..=1,
        Meaning::Round(Rounding::HalfUp),
    ),
    function(
        "trunc",
        "trunc(a / b)",
        "Exact arithmetic, rounded towards zero.",
        1..=1,
        Meaning::Round(Rounding::Trunc),
    ),
    function("explode", "explode(1d10, >= 9)", "Adds a die for each that passes.", 2..=2, Meaning::Threshold),
    function(
        "compound",
        "compound(1d10, >= 9)",
        "Rolls each die that passes again, and adds that to it.",
        2..=2,
        Meaning::Threshold,
    ),
    function("reroll_once", "reroll_once(2d6, <= 2)", "Rerolls each die that passes, once.", 2..=2, Meaning::Threshold),
    function("reroll", "reroll(2d6, <= 2)", "Rerolls dice until none passes.", 2..=2, Meaning::Threshold),
    function("has", "has(thing)", "Whether a thing, or any of a list, is held.", 1..=1, Meaning::Has),
    function("has_field", "has_field(it.damage)", "Whether a thing has a field.", 1..=1, Meaning::HasField),
    function("different", "different(list)", "The entries of a list, each once.", 1..=1, Meaning::Different),
    function(
        "sorted",
        "sorted(list)",
        "A list of numbers from the lowest up, or any other in the order of its names.",
        1..=1,
        Meaning::Sorted,
    ),
    function(
        "dice_of",
        "dice_of(3d6)",
        "Rolls some dice, and gives each one's face, as a list.",
        1..=1,
        Meaning::DiceOf,
    ),
    function("held", "held(#tag)", "Those of some things that are held.", 1..=1, Meaning::Held),
    function("base", "base(stat)", "A stat as it is stored, without bonuses.", 1..=1, Meaning::Base),
    function("dice", "dice(1d8 + 2)", "Dice to show, not rolled yet.", 1..=1, Meaning::Dice),
    function("roll", "roll(dice)", "Rolls dice or a table that would otherwise be shown.", 1..=1, Meaning::Roll),
    function("pick", "pick(list)", "One entry of a list, at random.", 1..=1, Meaning::Pick),
    function(
        "hex",
        "hex(numbers)",
        "One digit for each number, with A for 10, B for 11 and so on.",
        1..=ANY,
        Meaning::Hex,
    ),
];

pub fn named_type(name: TypeName) -> Type {
    match name {
        TypeName::Number => Type::Number,
        TypeName::Decimal => Type::Decimal,
        TypeName::Flag => Type::Flag,
        TypeName::Text => Type::Text,
        TypeName::Money => Type::Money,
        TypeName::Dice => Type::Dice,
        TypeName::Thing => Type::Thing,
        TypeName::Stat => Type::Stat,
        TypeName::Member => Type::Member,
        TypeName::Steps => Type::Steps,
    }
}

/// The label that was written, or else one made from the name.
pub fn label(written: Option<&Text>, name: &str) -> String {
    written.map_or_else(|| words::title(name), Text::to_string)
}
