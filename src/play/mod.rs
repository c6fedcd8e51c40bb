//! What a party does: being made, gear, actions, history, undo, and explaining itself.

mod actions;
mod bind;
mod campaign;
mod command;
mod custom;
mod explain;
mod gear;
mod generate;
mod history;
mod narrate;
mod party;
mod patch;
mod record;
mod review;
mod roller;
mod shop;
mod who;
mod why;

pub(crate) use bind::derived_edit;
pub use bind::{Leftover, Spot};
pub use campaign::Campaign;
pub(crate) use campaign::ran_out;
pub use command::{Command, CustomThing, GearVerb, Order};
pub use explain::{annotate, faces};
pub use generate::{Generator, Maker, Options, Plan};
pub(crate) use history::encode;
pub use history::{Entry, History};
pub use party::{Character, Party, ValueKey};
pub use record::{HeldRecord, MemberRecord, Record, json_text};
pub use roller::{Roll, Roller};
pub use shop::Ware;
pub(crate) use why::Past;
pub use why::Why;
