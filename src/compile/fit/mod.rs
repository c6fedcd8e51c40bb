//! From typed expressions to larger ones. Nothing here sees syntax, or starts on a definition.

pub mod arithmetic;
pub mod build;
pub mod coerce;
pub mod links;
pub mod lists;
