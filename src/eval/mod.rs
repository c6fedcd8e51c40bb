//! The one evaluator. Where its dice come from, and whether it keeps a trace, are its parameters.
//!
//! A [`World`] holds a party's state, and shows and reads its values. An [`Evaluator`] works out formulas
//! about one, with a file for each sort of operation. `conditions` and `describe` put what it finds into words.

mod bonuses;
mod compute;
pub mod conditions;
mod copies;
pub mod describe;
mod dialogue;
mod evaluator;
mod lists;
mod luck;
mod presence;
pub mod prose;
mod read;
mod rolls;
mod show;
mod source;
mod state;
mod tables;
mod text;
mod things;
mod trace;
mod values;
mod world;

pub use conditions::{Breach, Tense};
pub use dialogue::{Asks, Dialogue, Offer, Question, QuestionKind, Reply};
pub use evaluator::Evaluator;
pub use luck::Luck;
pub use show::{on_rung, times};
pub use source::Source;
pub use state::{Entries, Frame, Holding, Member, Run};
pub use trace::{Event, Happened, How, Seen, Trace, What};
pub use values::if_any;
pub use world::World;

pub type Outcome<T = i64> = Result<T, crate::diagnostic::Problem>;
