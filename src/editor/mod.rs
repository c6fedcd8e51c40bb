//! Help for whoever is writing a ruleset, as plain functions that a language server or a page can wrap.

mod completion;
mod context;
mod document;
mod findings;
mod hover;
mod positions;

pub use completion::{Completion, CompletionKind};
pub use document::{Analysis, Document};
pub use findings::{Edit, Finding};
pub use hover::{Hover, HoverPart};
pub use positions::{Location, Position, Range};
