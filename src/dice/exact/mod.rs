//! Exact distributions of pools, as polynomials with big integer coefficients.

mod keep;
mod pool;
mod power;
mod weights;

pub use weights::{Pile, Weights, ratio};

/// The work is past its budget, so the answer has to be estimated.
#[derive(Clone, Copy, Debug)]
pub struct TooHard;

/// What exact work may still cost. A unit is about a nanosecond, or a fifth of a byte kept.
#[derive(Debug)]
pub struct Budget {
    left: u64,
    /// Explosions and loops are followed until no more than this chance is left.
    pub negligible: f64,
}

impl Budget {
    pub fn new(units: u64, negligible: f64) -> Self {
        Self { left: units, negligible }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn spend(&mut self, units: u64) -> Result<(), TooHard> {
        self.left = self.left.checked_sub(units).ok_or(TooHard)?;
        Ok(())
    }

    /// Pays for some additions of numbers with this many bits.
    pub fn spend_on(&mut self, additions: usize, bits: usize) -> Result<(), TooHard> {
        self.spend((additions as u64).saturating_mul(20 + bits as u64 / 48))
    }

    /// Pays for keeping some numbers with this many bits.
    pub fn spend_on_keeping(&mut self, numbers: usize, bits: usize) -> Result<(), TooHard> {
        self.spend((numbers as u64).saturating_mul(300 + bits as u64 / 2))
    }
}
