//! The numbers that a value can be, and the two that stand for no value.

use crate::diagnostic::{Code, Problem};

/// A stat that no step has set. Arithmetic never produces it.
pub const UNSET: i64 = i64::MIN;

/// `none`, for a thing, member or text. Arithmetic never produces it.
pub const NONE: i64 = i64::MIN + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MathError {
    #[error("this number is too large")]
    TooLarge,
    #[error("division by zero")]
    DivisionByZero,
    #[error("this needs more than six decimal places")]
    TooFine,
}

impl From<MathError> for Problem {
    fn from(error: MathError) -> Self {
        let problem = Problem::new(Code::Arithmetic, error.to_string());
        match error {
            MathError::TooLarge => {
                problem.help("whole numbers can have up to 18 digits, and decimals 12 before the point")
            }
            MathError::DivisionByZero => problem,
            MathError::TooFine => problem.help("put the sum inside `round(...)`, `floor(...)` or `ceil(...)`"),
        }
    }
}

#[inline]
pub fn in_range(result: Option<i64>) -> Result<i64, MathError> {
    result.filter(|&number| number > NONE).ok_or(MathError::TooLarge)
}
