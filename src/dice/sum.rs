//! Dice as a value that can be shown and rolled later: `1d8+3`.

use std::fmt;

use super::{End, Pool};
use crate::diagnostic::{Code, Problem};
use crate::limits;
use crate::value::{Arithmetic, MathError};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dice {
    /// Each pool, with what it is multiplied by.
    pub pools: Vec<(Pool, i64)>,
    /// Parts that never come to less than a number, each with that number and what it is multiplied by.
    pub floored: Vec<(Dice, i64, i64)>,
    pub constant: i64,
}

impl Dice {
    pub fn number(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn pool(pool: Pool) -> Self {
        Self { pools: if pool.count() == 0 { Vec::new() } else { vec![(pool, 1)] }, ..Self::default() }
    }

    pub fn is_number(&self) -> bool {
        self.pools.is_empty() && self.floored.is_empty()
    }

    fn parts(&self) -> usize {
        self.pools.len() + self.floored.iter().map(|(dice, ..)| 1 + dice.parts()).sum::<usize>()
    }

    /// `max(least, ...)`, which is left out where it changes nothing.
    pub fn at_least(self, least: i64) -> Result<Self, Problem> {
        match self.end(End::Lowest) {
            Ok(lowest) if lowest >= least => Ok(self),
            _ if self.is_number() => Ok(Self::number(least)),
            _ => Self::default().plus(Self { floored: vec![(self, least, 1)], ..Self::default() }),
        }
    }

    /// The lowest or highest total.
    pub fn end(&self, end: End) -> Result<i64, Problem> {
        let is_low = |times: i64| (end == End::Lowest) == (times >= 0);
        let pools = self.pools.iter().map(|(pool, times)| {
            let totals = pool.plain_totals().ok_or_else(|| {
                Problem::new(Code::WrongType, format!("`{pool}` are not plain dice"))
                    .help("only dice with no suffix have a `lowest` and a `highest`")
            })?;
            Ok::<_, Problem>((if is_low(*times) { *totals.start() } else { *totals.end() }, *times))
        });
        let floored = self.floored.iter().map(|(dice, least, times)| {
            Ok((dice.end(if is_low(*times) { End::Lowest } else { End::Highest })?.max(*least), *times))
        });
        pools.chain(floored).try_fold(self.constant, |total, part| {
            let (part, times) = part?;
            Ok(Arithmetic::Add.apply(total, Arithmetic::Multiply.apply(part, times)?)?)
        })
    }

    pub fn plus(mut self, other: Dice) -> Result<Self, Problem> {
        if self.parts() + other.parts() > limits::FORMULA_OPERATORS {
            return Err(Problem::over_limit("these dice have too many parts", limits::FORMULA_OPERATORS, "part"));
        }
        self.pools.extend(other.pools);
        self.floored.extend(other.floored);
        self.constant = Arithmetic::Add.apply(self.constant, other.constant)?;
        Ok(self)
    }

    pub fn times(mut self, factor: i64) -> Result<Self, MathError> {
        let floored = self.floored.iter_mut().map(|(.., times)| times);
        for number in self.pools.iter_mut().map(|(_, times)| times).chain(floored).chain([&mut self.constant]) {
            *number = Arithmetic::Multiply.apply(*number, factor)?;
        }
        Ok(self)
    }

    pub fn work(&self) -> u64 {
        self.pools.iter().map(|(pool, _)| pool.work()).chain(self.floored.iter().map(|(dice, ..)| dice.work())).sum()
    }

    /// The total, given a way to roll each pool.
    #[inline]
    pub fn total(&self, mut roll: impl FnMut(&Pool) -> Result<i64, Problem>) -> Result<i64, Problem> {
        let mut total = self.constant;
        for (pool, times) in &self.pools {
            total = Arithmetic::Add.apply(total, Arithmetic::Multiply.apply(roll(pool)?, *times)?)?;
        }
        for (dice, least, times) in &self.floored {
            total = Arithmetic::Add
                .apply(total, Arithmetic::Multiply.apply(dice.inner_total(&mut roll)?.max(*least), *times)?)?;
        }
        Ok(total)
    }

    fn inner_total(&self, roll: &mut dyn FnMut(&Pool) -> Result<i64, Problem>) -> Result<i64, Problem> {
        self.total(roll)
    }

    /// The pool, where it is one pool plus a number too small to overflow.
    pub fn only_pool(&self) -> Option<&Pool> {
        if let ([(pool, 1)], true) = (&self.pools[..], self.floored.is_empty() && self.constant.abs() < 1 << 60) {
            Some(pool)
        } else {
            None
        }
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let floored = self.floored.iter().map(|(dice, least, times)| (format!("max({least}, {dice})"), times));
        for (index, (pool, times)) in
            self.pools.iter().map(|(pool, times)| (pool.to_string(), times)).chain(floored).enumerate()
        {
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
            constant if self.is_number() => write!(f, "{constant}"),
            0 => Ok(()),
            constant => write!(f, "{constant:+}"),
        }
    }
}
