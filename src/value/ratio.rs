//! Exact fractions, for the arithmetic written inside a rounding.

use super::{Arithmetic, MathError, in_range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceil,
    HalfUp,
    Trunc,
}

/// A fraction in lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ratio(num_rational::Ratio<i128>);

impl Ratio {
    pub fn new(numerator: i64, denominator: i64) -> Self {
        Self(num_rational::Ratio::new(numerator.into(), denominator.max(1).into()))
    }

    pub fn apply(self, operator: Arithmetic, Self(right): Self) -> Result<Self, MathError> {
        use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Zero};
        let left = self.0;
        let result = match operator {
            Arithmetic::Add => left.checked_add(&right),
            Arithmetic::Subtract => left.checked_sub(&right),
            Arithmetic::Multiply | Arithmetic::MultiplyDecimals => left.checked_mul(&right),
            Arithmetic::Divide | Arithmetic::Remainder if right.is_zero() => return Err(MathError::DivisionByZero),
            Arithmetic::Divide => left.checked_div(&right),
            Arithmetic::Remainder => {
                let times = self.apply(Arithmetic::Divide, Self(right))?.round(Rounding::Floor)?;
                right.checked_mul(&i128::from(times).into()).and_then(|whole| left.checked_sub(&whole))
            }
        };
        // Well inside i128, so that rounding cannot overflow.
        let fits = |part: &i128| part.unsigned_abs() < 1 << 120;
        result.filter(|ratio| fits(ratio.numer()) && fits(ratio.denom())).map(Self).ok_or(MathError::TooLarge)
    }

    pub fn abs(self) -> Self {
        self.max(Self(-self.0))
    }

    pub fn round(self, rounding: Rounding) -> Result<i64, MathError> {
        let (top, bottom) = (*self.0.numer(), *self.0.denom());
        let whole = match rounding {
            Rounding::Floor => top.div_euclid(bottom),
            Rounding::Ceil => -(-top).div_euclid(bottom),
            Rounding::HalfUp => (2 * top + bottom).div_euclid(2 * bottom),
            Rounding::Trunc => top / bottom,
        };
        in_range(i64::try_from(whole).ok())
    }
}
