//! Every format that sheets, odds and handouts are written in.

mod batch;
mod chart;
mod csv;
mod document;
mod handout;
mod header;
mod html;
mod line;
mod markdown;
pub mod odds;
mod printer;
mod template;
mod text;

pub use self::csv::field as csv_field;
pub use batch::Batch;
pub use document::Shown;
pub use handout::Handout;
pub use header::Header;
#[cfg(feature = "web")]
pub(crate) use html::Extent;
pub use markdown::escape as escape_markdown;
pub use printer::{Format, Printer, safe_json};
pub use template::Template;
pub use text::{WIDTH, columns, wrap};
