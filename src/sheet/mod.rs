//! Rendering: sheets, odds and handouts. The ruleset's layout and a member make a `Sheet`, which
//! every format is drawn from.

mod build;
mod chart;
mod csv;
mod data;
mod handout;
mod html;
mod line;
mod markdown;
mod model;
pub mod odds;
mod printer;
mod template;
mod text;

pub use self::csv::field as csv_field;
pub use data::Card;
pub use handout::handout;
pub use markdown::escape as escape_markdown;
use model::Sheet;
pub use printer::{Format, Header, Printer, safe_json};
pub use template::Template;
pub use text::{WIDTH, columns, wrap};
