//! Text to syntax tree, by `grammar/formula.pest`.

mod dice;
mod mistakes;
mod parse;
mod syntax;
mod template;

pub use parse::{is_name, parse, parse_statement};
pub use syntax::{Binary, DiceSyntax, Form, Piece, Sides, Statement, SuffixSyntax, Syntax};
pub use template::parse_template;
