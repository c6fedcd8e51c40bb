//! Text to syntax tree, by `grammar/formula.pest`.

mod brackets;
mod commas;
mod dice;
mod dice_slips;
mod foreign;
mod grammar;
mod mistakes;
mod neat;
mod parse;
mod syntax;
mod template;
#[cfg(test)]
mod tests;

pub use commas::{Commas, check_commas};
pub use foreign::dice_as_name;
pub use grammar::is_name;
pub use parse::{parse, parse_statement, parse_template};
pub use syntax::{Binary, DiceSyntax, Form, Piece, Sides, Statement, SuffixSyntax, Syntax};
