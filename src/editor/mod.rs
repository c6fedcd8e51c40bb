//! Help for whoever is writing a ruleset, as plain functions that a language server or a page can wrap.

mod colours;
mod completion;
mod context;
mod document;
mod findings;
mod hints;
mod hover;
mod marks;
mod outline;
mod positions;
mod rename;
mod testing;
mod tree;
mod uses;

pub use colours::Colour;
pub use completion::{Completion, CompletionKind};
pub use document::{Analysis, Document};
pub use findings::{Edit, Finding};
pub use hover::{Hover, HoverPart};
pub use outline::Symbol;
pub use positions::{Location, Position, Range};
