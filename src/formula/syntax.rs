//! A formula as it was written.

use crate::diagnostic::{Span, Text};
use crate::dice::{Die, Suffix};
use crate::value::{Arithmetic, Comparison, Decimal};

#[derive(Clone, Debug)]
pub struct Syntax {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(i64),
    Decimal(Decimal),
    Bool(bool),
    None,
    Text(Vec<Piece>),
    Name(Text),
    /// `#weapon`.
    Tag(Text),
    List(Vec<Syntax>),
    Dice(Box<DiceSyntax>),
    /// `reroll(4d6, <= 2)kh3`.
    Kept(Box<Syntax>, SuffixSyntax),
    /// Counts of coins or items: `1 gc 15 ss`.
    Amounts(Vec<(Syntax, Text)>),
    Negate(Box<Syntax>),
    Not(Box<Syntax>),
    Binary(Binary, Box<[Syntax; 2]>),
    Call(Box<Syntax>, Vec<Syntax>),
    Field(Box<Syntax>, Text),
    /// `>= 7`, as an argument.
    Threshold(Comparison, Box<Syntax>),
    /// `each for name in list where filter`.
    For {
        each: Box<Syntax>,
        name: Text,
        list: Box<Syntax>,
        filter: Option<Box<Syntax>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    And,
    Or,
    In,
    To,
}

#[derive(Clone, Debug)]
pub struct DiceSyntax {
    pub count: Option<Syntax>,
    pub sides: Sides,
    pub suffixes: Vec<SuffixSyntax>,
}

#[derive(Clone, Debug)]
pub enum Sides {
    Die(Die),
    Formula(Syntax),
}

/// `!` and `!!` act on the top face, which a formula may decide.
#[derive(Clone, Copy, Debug)]
pub enum SuffixSyntax {
    Fixed(Suffix),
    Explode,
    Compound,
}

/// A part of text with holes.
#[derive(Clone, Debug)]
pub enum Piece {
    Literal(String),
    Hole { formula: Syntax, signed: bool },
}

/// `let total = 2d6`, `STR += 1`.
#[derive(Clone, Debug)]
pub struct Statement {
    pub is_let: bool,
    pub target: Syntax,
    pub operator: Option<Arithmetic>,
    pub value: Syntax,
}

impl Syntax {
    pub fn name(&self) -> Option<&Text> {
        match &self.form {
            Form::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn has_dice(&self) -> bool {
        self.any(&mut |part| matches!(part.form, Form::Dice(_)))
    }

    /// Whether this is a number as it stands, or so many of a coin or thing.
    pub fn is_figure(&self) -> bool {
        match &self.form {
            Form::Number(_) | Form::Decimal(_) => true,
            Form::Negate(inner) => inner.is_figure(),
            Form::Amounts(amounts) => amounts.iter().all(|(count, _)| count.is_figure()),
            _ => false,
        }
    }

    /// The whole number that this is, or that it has of one coin or thing.
    pub fn whole_figure(&self) -> Option<i64> {
        match &self.form {
            Form::Number(number) => Some(*number),
            Form::Amounts(amounts) if amounts.len() == 1 => amounts[0].0.whole_figure(),
            _ => None,
        }
    }

    /// Whether this, or any part of it, passes a test.
    pub fn any<'s>(&'s self, test: &mut impl FnMut(&'s Syntax) -> bool) -> bool {
        test(self)
            || match &self.form {
                Form::Number(_) | Form::Decimal(_) | Form::Bool(_) | Form::None | Form::Name(_) | Form::Tag(_) => false,
                Form::Text(pieces) => {
                    pieces.iter().any(|piece| matches!(piece, Piece::Hole { formula, .. } if formula.any(test)))
                }
                Form::List(entries) => entries.iter().any(|entry| entry.any(test)),
                Form::Dice(dice) => {
                    dice.count.as_ref().is_some_and(|count| count.any(test))
                        || matches!(&dice.sides, Sides::Formula(sides) if sides.any(test))
                }
                Form::Amounts(amounts) => amounts.iter().any(|(count, _)| count.any(test)),
                Form::Negate(inner)
                | Form::Not(inner)
                | Form::Kept(inner, _)
                | Form::Field(inner, _)
                | Form::Threshold(_, inner) => inner.any(test),
                Form::Binary(_, sides) => sides.iter().any(|side| side.any(test)),
                Form::Call(callee, arguments) => {
                    callee.any(test) || arguments.iter().any(|argument| argument.any(test))
                }
                Form::For { each, list, filter, .. } => {
                    each.any(test) || list.any(test) || filter.as_ref().is_some_and(|filter| filter.any(test))
                }
            }
    }
}
