//! Text to syntax tree, by `grammar/formula.pest`.

mod commas;
mod dice;
mod foreign;
mod mistakes;
mod parse;
mod syntax;
mod template;

pub use commas::{Commas, check_commas};
pub use foreign::dice_as_name;
pub use parse::{is_name, parse, parse_statement};
pub use syntax::{Binary, DiceSyntax, Form, Piece, Sides, Statement, SuffixSyntax, Syntax};
pub use template::parse_template;
