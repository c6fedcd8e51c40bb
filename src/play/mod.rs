//! What a party does: being made, gear, actions, history, undo, and explaining itself.

mod actions;
mod advance;
mod bind;
mod campaign;
mod command;
mod custom;
mod explain;
mod gear;
mod generate;
mod history;
mod narrate;
mod order;
mod party;
mod patch;
mod recap;
mod record;
mod request;
mod review;
mod roller;
mod search;
mod shop;
mod update;
mod who;
mod why;

pub(crate) use bind::derived_edit;
pub use bind::{Leftover, Spot};
pub use campaign::Campaign;

pub use command::{Command, CustomThing, GearVerb, Order};
pub use explain::{annotate, faces};
pub use generate::{Generator, Maker, Options, Patience, Plan};
pub(crate) use history::encode;
pub use history::{Entry, History};
pub(crate) use order::ran_out;
pub use party::{Character, Party, ValueKey};
pub use record::{HeldRecord, MEMBER_NUMBERS, MemberRecord, Record, json_text};
pub use request::{Attempt, Request, Task};
pub use roller::{Roll, Roller};
pub use shop::Ware;
pub(crate) use why::Past;
pub use why::Why;
