//! The sum of many like dice: a power of one die's polynomial.
//!
//! If `A = P^n` then `P A' = n P' A`, and comparing coefficients gives each of `A`'s from the few
//! before it (J. C. P. Miller's recurrence).

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::{Budget, TooHard, Weights};

impl Weights {
    pub fn times(&self, count: usize, budget: &mut Budget) -> Result<Self, TooHard> {
        if count == 1 || self.outcomes.is_empty() {
            return Ok(self.clone());
        }
        let (terms, bits) = (self.width().saturating_mul(count).saturating_add(1), self.bits().saturating_mul(count));
        budget.spend_on_keeping(terms, bits)?;
        let weights =
            if self.is_flat() { flat(self.outcomes.len(), count) } else { self.miller(count, terms, bits, budget)? };
        Ok(Self::from_dense(self.lowest() * count as i64, weights, self.total.pow(count)))
    }

    fn miller(&self, count: usize, terms: usize, bits: usize, budget: &mut Budget) -> Result<Vec<UBig>, TooHard> {
        budget.spend_on(terms.saturating_mul(3 * self.outcomes.len()), bits.saturating_mul(1 + self.bits() / 128))?;
        let first = &self.outcomes[0].1;
        let rest: Vec<(usize, &UBig)> =
            self.outcomes[1..].iter().map(|(value, weight)| ((value - self.lowest()) as usize, weight)).collect();
        let mut weights = vec![first.pow(count)];
        for k in 1..terms {
            let term = |&(step, weight): &(usize, &UBig)| {
                IBig::from((count as i128 + 1) * step as i128 - k as i128) * weight * &weights[k - step]
            };
            let sum: IBig = rest.iter().take_while(|(step, _)| *step <= k).map(term).sum();
            weights.push(sum.unsigned_abs() / (first * k));
        }
        Ok(weights)
    }
}

/// For a plain die `P` is `(1 - x^s) / (1 - x)`, which leaves three terms whatever its size, and
/// the second half mirrors the first.
fn flat(sides: usize, count: usize) -> Vec<UBig> {
    let last = (sides - 1) * count;
    let mut weights = Vec::with_capacity(last + 1);
    weights.push(UBig::ONE);
    for k in 0..last / 2 {
        let mut next: UBig = &weights[k] * (count + k);
        if k >= sides {
            next += &weights[k - sides] * (last + sides - k);
        }
        if k + 1 >= sides {
            next -= &weights[k + 1 - sides] * (count * sides + sides - 1 - k);
        }
        weights.push(next / (k + 1));
    }
    for k in weights.len()..=last {
        weights.push(weights[last - k].clone());
    }
    weights
}
