//! The `Typer`, with a file for each sort of syntax and definition. It alone needs a formula before its turn.

pub mod builtins;
pub mod calls;
pub mod cells;
pub mod definitions;
pub mod entries;
pub mod expr;
pub mod names;
pub mod operators;
pub mod tables;
pub mod typer;
