//! Sources, spans, and problems as data.

mod code;
mod guess;
mod problem;
mod render;
mod source;
mod suggest;
mod text;
pub mod words;

pub use code::Code;
pub use guess::{guess, guesses};
pub use problem::{Fix, Label, Problem, Problems, Severity};
pub use render::{Look, Report};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use suggest::{Outline, closest, is_slip};
pub use text::{Key, Text};
