//! Rendering. The ruleset's layout and a member make a [`Sheet`], which every format is drawn from.

mod build;
mod chart;
mod csv;
mod data;
mod html;
mod line;
mod markdown;
mod model;
pub mod odds;
mod printer;
mod template;
mod text;

pub use data::{Card, MemberData};
pub use html::page;
pub use markdown::escape as escape_markdown;
pub use model::Sheet;
pub use printer::{Format, Header, Printer, safe_json};
pub use template::Template;
pub use text::{WIDTH, columns, styled, wrap};
pub use {self::csv::cell as csv_cell, markdown::table as markdown_table};
