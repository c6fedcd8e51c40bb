//! The pages of `rulekit serve`, as a function from a request to a response.
//!
//! A [`Site`] is a workbench for rulesets, or the table of a save. It has no socket, file or clock: all that it
//! needs of a machine comes through a [`Host`].

mod answer;
mod builder;
mod guard;
mod host;
mod keys;
mod params;
mod reference;
mod render;
mod site;
mod table;
mod talk;
mod words;
mod workbench;

pub use host::Host;
pub use http;
pub use site::{Link, Settings, Site, Subject};
pub use table::qr_code;
