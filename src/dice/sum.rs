//! Dice as a value that can be shown and rolled later: `1d8+3`.

use std::fmt;

use super::Pool;
use crate::diagnostic::Problem;
use crate::limits;
use crate::value::{Arithmetic, MathError};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dice {
    /// Each pool, with what it is multiplied by.
    pub pools: Vec<(Pool, i64)>,
    pub constant: i64,
}

impl Dice {
    pub fn number(constant: i64) -> Self {
        Self { pools: Vec::new(), constant }
    }

    pub fn pool(pool: Pool) -> Self {
        Self { pools: if pool.count() == 0 { Vec::new() } else { vec![(pool, 1)] }, constant: 0 }
    }

    pub fn plus(mut self, other: Dice) -> Result<Self, Problem> {
        if self.pools.len() + other.pools.len() > limits::FORMULA_OPERATORS {
            return Err(Problem::over_limit("these dice have too many parts", limits::FORMULA_OPERATORS, "part"));
        }
        self.pools.extend(other.pools);
        self.constant = Arithmetic::Add.apply(self.constant, other.constant)?;
        Ok(self)
    }

    pub fn times(mut self, factor: i64) -> Result<Self, MathError> {
        for number in self.pools.iter_mut().map(|(_, times)| times).chain([&mut self.constant]) {
            *number = Arithmetic::Multiply.apply(*number, factor)?;
        }
        Ok(self)
    }

    pub fn work(&self) -> u64 {
        self.pools.iter().map(|(pool, _)| pool.work()).sum()
    }

    /// The total, given a way to roll each pool.
    #[inline]
    pub fn total(&self, mut roll: impl FnMut(&Pool) -> Result<i64, Problem>) -> Result<i64, Problem> {
        let mut total = self.constant;
        for (pool, times) in &self.pools {
            total = Arithmetic::Add.apply(total, Arithmetic::Multiply.apply(roll(pool)?, *times)?)?;
        }
        Ok(total)
    }

    /// The pool, where it is one pool plus a number too small to overflow.
    pub fn only_pool(&self) -> Option<&Pool> {
        if let ([(pool, 1)], true) = (&self.pools[..], self.constant.abs() < 1 << 60) { Some(pool) } else { None }
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (pool, times)) in self.pools.iter().enumerate() {
            let sign = if *times < 0 {
                "-"
            } else if index > 0 {
                "+"
            } else {
                ""
            };
            write!(f, "{sign}{pool}")?;
            if times.unsigned_abs() != 1 {
                write!(f, "×{}", times.unsigned_abs())?;
            }
        }
        match self.constant {
            constant if self.pools.is_empty() => write!(f, "{constant}"),
            0 => Ok(()),
            constant => write!(f, "{constant:+}"),
        }
    }
}
