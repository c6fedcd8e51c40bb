//! Checked arithmetic on the `i64` that every value is at run time.

use std::fmt;

use super::{Decimal, MathError, in_range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// Rounds down.
    Divide,
    /// Agrees with `Divide`, so it has the sign of the divisor.
    Remainder,
    MultiplyDecimals,
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Result<i64, MathError> {
        in_range(match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return Err(MathError::DivisionByZero),
            // Halving is the usual division in games, and a shift is many times as fast.
            Self::Divide if right == 2 => Some(left >> 1),
            Self::Divide => {
                left.checked_div(right).map(|cut| cut - i64::from(cut * right != left && (left < 0) != (right < 0)))
            }
            Self::Remainder => left
                .checked_rem(right)
                .map(|rest| if rest != 0 && (rest < 0) != (right < 0) { rest + right } else { rest }),
            Self::MultiplyDecimals => {
                let (product, scale) = (i128::from(left) * i128::from(right), i128::from(Decimal::SCALE));
                if product % scale != 0 {
                    return Err(MathError::TooFine);
                }
                i64::try_from(product / scale).ok()
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
}

impl Comparison {
    #[inline]
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        })
    }
}
