//! What a party does: being made, gear, actions, undo, and explaining itself.
//!
//! A [`Campaign`] binds its record to the rules as a [`Party`]. A `Turn` carries out an order on that, a
//! `Review` judges the result, a `Narrator` tells it, and an `Updater` brings it back into the record.

mod actions;
mod advance;
mod bind;
mod binding;
mod campaign;
mod command;
mod custom;
mod due;
mod explain;
mod gear;
mod generator;
mod maker;
mod meant;
mod narrate;
mod order;
mod party;
mod paying;
mod plan;
mod positions;
mod request;
mod review;
mod roll_call;
mod roller;
mod search;
mod travel;
mod turn;
mod update;
mod who;
mod why;

pub(crate) use bind::derived_edit;
pub use binding::{Binding, Leftover, Spot};
pub use campaign::Campaign;
pub use command::{Command, CustomThing, GearVerb, Order};
pub(crate) use custom::SOURCE as CUSTOM_SOURCE;
pub(crate) use due::{ADVANCE, is_due};
pub use explain::{Explainer, annotate, faces};
pub use generator::Generator;
pub use maker::Maker;
pub(crate) use meant::thing_named;
#[cfg(feature = "web")]
pub(crate) use narrate::MOST_DICE;
pub(crate) use narrate::thrown;
pub use order::ran_out;
pub use party::{Character, Party, ValueKey};
pub use plan::{Options, Plan};
pub use request::{Attempt, Request, Task};
pub use roller::{Roll, Roller};
pub use search::Patience;
pub use who::Roster;
