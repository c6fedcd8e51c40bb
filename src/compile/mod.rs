//! Declarations to a [`Game`](crate::game::Game): names to indexes, types, and cycles.
//!
//! `passes` has the stages in order. They share a `Draft`. `declare` gives every name its index, the `Typer`
//! in `formulas` compiles each definition when it is first needed, and the `Coder` in `steps` makes instructions.
//! A mistake leaves a value of unknown type that fits anywhere, so the work goes on and it is reported once.

mod additions;
mod bonuses;
mod bounds;
mod checks;
mod declare;
mod draft;
mod finish;
mod fit;
mod formulas;
mod known;
mod naming;
mod passes;
mod reading;
mod rules;
mod scope;
mod sheet;
mod steps;
mod table_roll;
mod usage;
mod vocabulary;

pub(crate) use additions::Additions;
pub use rules::Rules;
pub use table_roll::Shown;
pub use vocabulary::{BUILT_IN_NAMES, FUNCTIONS, is_own_name, property_names};
