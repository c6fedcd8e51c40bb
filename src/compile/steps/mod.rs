//! Steps to flat lists of instructions.

pub mod actions;
pub mod calls;
pub mod choices;
pub mod coder;
pub mod creation;
pub mod flow;
pub mod handling;
pub mod statements;
