//! A rules interpreter for tabletop role-playing games.

// Rendering, lints and the like are reached only through the command line for now.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod dice;
mod eval;
mod formula;
mod game;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod odds;
mod play;
mod ruleset;
mod save;
mod sheet;
mod steps;
mod value;

pub use compile::Rules;
pub use diagnostic::{Code, Look, Report, Severity};
pub use odds::Odds;
pub use play::{
    Campaign, Character, Command, CustomThing, Entry, GearVerb, Generator, Maker, Options, Order, Party, Roll, Roller,
    ValueKey, Why,
};
pub use ruleset::{Files, Origin, bundled_names};
pub use save::Save;
pub use value::{Decimal, Value};
