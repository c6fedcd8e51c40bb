//! TOML to spanned declarations, and `extends`.
//!
//! Each file becomes a tree of [`Node`]s and is tidied against the [`Shape`] of a ruleset. The
//! trees are merged, base first, and the result is read into the types of [`declarations`].

#[macro_use]
mod shape;

mod cell;
pub mod declarations;
mod files;
mod grid;
mod list_edit;
mod list_kind;
mod load;
mod merge;
mod node;
mod numbered;
mod printed;
mod row_key;
mod schema;
mod short_forms;
mod step;
mod test;
mod tidy;
mod toml_mistakes;
mod toml_tree;
mod watched;

pub use files::{Files, NoFiles, Origin, bundled_names, decode, folder_of, looks_like_ruleset};
pub use load::{Loaded, load};
pub use node::{Entry, Kind, Node};
pub use row_key::RowRange;
pub use schema::json_schema;
pub use shape::{Declared, Formula, Key as ShapeKey, Map, Record, Shape};
pub use step::{Requirement, Step, StepKeys, Then, Verb};
pub use test::{Stage, Test};
pub use tidy::steps_in;
pub use toml_tree::parse_toml;
pub use watched::{Care, Watched};
