//! Outcomes with whole-number weights.

use std::hash::Hash;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Budget, TooHard};

/// Below this many pairs, multiplying term by term beats packing the polynomials into integers.
const FEW_PAIRS: usize = 4_000;

/// The chance of each outcome is its weight over `total`. What the weights fall short by is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weights<T = i64> {
    /// Numbers are in rising order. No weight is zero.
    pub outcomes: Vec<(T, UBig)>,
    pub total: UBig,
}

/// `part / whole`, however large both are.
pub fn ratio(part: &UBig, whole: &UBig) -> f64 {
    // The top words are enough, and need no copy of the rest.
    let leading = |number: &UBig| {
        let (words, bits) = (number.as_words(), dashu_int::Word::BITS as usize);
        let skipped = words.len().saturating_sub(u128::BITS as usize / bits);
        let top = words[skipped..].iter().rev().fold(0u128, |top, &word| top << bits | u128::from(word));
        (top as f64, (skipped * bits) as i32)
    };
    let ((part, up), (whole, down)) = (leading(part), leading(whole));
    // In two halves, since the power alone may be too small for a float.
    let scale = 2f64.powi((up - down) / 2);
    if whole == 0.0 { 0.0 } else { part / whole * scale * scale }
}

/// Gathers weights over different totals, and brings them to one total only at the end.
#[derive(Debug)]
pub struct Pile<T> {
    by_total: IndexMap<UBig, IndexMap<T, UBig, FxBuildHasher>, FxBuildHasher>,
}

impl<T> Default for Pile<T> {
    fn default() -> Self {
        Self { by_total: IndexMap::default() }
    }
}

impl<T: Hash + Eq> Pile<T> {
    pub fn add(&mut self, outcome: T, weight: UBig, total: &UBig) {
        let is_last = self.by_total.last().is_some_and(|(last, _)| last == total);
        let index = if is_last {
            self.by_total.len() - 1
        } else {
            self.by_total
                .get_index_of(total)
                .unwrap_or_else(|| self.by_total.insert_full(total.clone(), IndexMap::default()).0)
        };
        *self.by_total[index].entry(outcome).or_default() += weight;
    }

    pub fn settle(mut self) -> Weights<T> {
        if self.by_total.len() == 1
            && let Some((total, outcomes)) = self.by_total.pop()
        {
            return Weights { outcomes: outcomes.into_iter().collect(), total };
        }
        let total = self.by_total.keys().fold(UBig::ONE, |common, total| total / (&common).gcd(total) * common);
        let mut merged: IndexMap<T, UBig, FxBuildHasher> = IndexMap::default();
        for (own, outcomes) in self.by_total {
            let scale = &total / own;
            outcomes.into_iter().for_each(|(outcome, weight)| *merged.entry(outcome).or_default() += weight * &scale);
        }
        Weights { outcomes: merged.into_iter().collect(), total }
    }
}

impl Pile<i64> {
    pub fn sorted(self) -> Weights {
        let mut weights = self.settle();
        weights.outcomes.sort_unstable_by_key(|(value, _)| *value);
        weights
    }
}

impl<T> Weights<T> {
    pub fn certain(outcome: T) -> Self {
        Self { outcomes: vec![(outcome, UBig::ONE)], total: UBig::ONE }
    }

    pub fn sum(&self) -> UBig {
        self.outcomes.iter().fold(UBig::ZERO, |sum, (_, weight)| sum + weight)
    }

    pub fn bits(&self) -> usize {
        self.total.bit_len()
    }

    /// In lowest terms.
    pub fn reduced(mut self) -> Self {
        let mut common = self.total.clone();
        // The ends are the likeliest to be small, which ends the search at once.
        for (_, weight) in self.outcomes.last().into_iter().chain(&self.outcomes) {
            if common.is_one() {
                return self;
            }
            common = common.gcd(weight);
        }
        self.outcomes
            .iter_mut()
            .map(|(_, weight)| weight)
            .chain([&mut self.total])
            .for_each(|weight| *weight /= &common);
        self
    }
}

impl Weights {
    pub fn from_dense(lowest: i64, weights: Vec<UBig>, total: UBig) -> Self {
        Self { outcomes: (lowest..).zip(weights).filter(|(_, weight)| !weight.is_zero()).collect(), total }
    }

    pub fn lowest(&self) -> i64 {
        self.outcomes.first().map_or(0, |(value, _)| *value)
    }

    pub fn highest(&self) -> i64 {
        self.outcomes.last().map_or(0, |(value, _)| *value)
    }

    /// The distance from the lowest outcome to the highest.
    pub fn width(&self) -> usize {
        usize::try_from(self.highest().abs_diff(self.lowest())).unwrap_or(usize::MAX)
    }

    /// Whether every number from the lowest to the highest has weight 1.
    pub fn is_flat(&self) -> bool {
        self.width().saturating_add(1) == self.outcomes.len() && self.outcomes.iter().all(|(_, weight)| weight.is_one())
    }

    pub fn negated(mut self) -> Self {
        self.outcomes.reverse();
        self.outcomes.iter_mut().for_each(|(value, _)| *value = -*value);
        self
    }

    pub fn shifted(mut self, by: i64) -> Self {
        self.outcomes.iter_mut().for_each(|(value, _)| *value += by);
        self
    }

    /// Each outcome leads to some further outcomes.
    pub fn then<E: From<TooHard>>(
        &self,
        budget: &mut Budget,
        mut next: impl FnMut(i64, &mut Budget) -> Result<Weights, E>,
    ) -> Result<Self, E> {
        if let ([(only, _)], true) = (&self.outcomes[..], self.total.is_one()) {
            return next(*only, budget);
        }
        let mut pile = Pile::default();
        for (value, weight) in &self.outcomes {
            let following = next(*value, budget)?;
            let total = &self.total * &following.total;
            budget.spend_on(
                8 * (following.outcomes.len() + 1),
                total.bit_len() * (1 + self.bits().min(following.bits()) / 512),
            )?;
            following.outcomes.into_iter().for_each(|(outcome, more)| pile.add(outcome, weight * more, &total));
        }
        Ok(pile.sorted())
    }

    /// The sum of two independent outcomes. The caller has ruled out overflow.
    pub fn plus(&self, other: &Self, budget: &mut Budget) -> Result<Self, TooHard> {
        let (pairs, width) =
            (self.outcomes.len().saturating_mul(other.outcomes.len()), self.width().saturating_add(other.width()));
        if width / 2 > pairs || pairs == 0 {
            return self.then(budget, |value, _| Ok(other.clone().shifted(value)));
        }
        let (total, lowest) = (&self.total * &other.total, self.lowest() + other.lowest());
        if pairs > FEW_PAIRS && self.outcomes.len().min(other.outcomes.len()) > 30 {
            return Ok(Self::from_dense(
                lowest,
                self.packed_product(other, width + 1, total.bit_len() / 8 + 1, budget)?,
                total,
            ));
        }
        budget.spend_on(2 * pairs + width, total.bit_len() * (1 + self.bits().min(other.bits()) / 128))?;
        let mut sums = vec![UBig::ZERO; width + 1];
        for (a, first) in &self.outcomes {
            other.outcomes.iter().for_each(|(b, second)| sums[(a + b - lowest) as usize] += first * second);
        }
        Ok(Self::from_dense(lowest, sums, total))
    }

    /// Kronecker substitution: each polynomial becomes one integer, and the library multiplies those.
    fn packed_product(
        &self,
        other: &Self,
        terms: usize,
        bytes: usize,
        budget: &mut Budget,
    ) -> Result<Vec<UBig>, TooHard> {
        budget.spend((terms as u64).saturating_mul(300 + 60 * bytes as u64))?;
        let pack = |weights: &Self| {
            let mut packed = vec![0; (weights.width() + 1) * bytes];
            for (value, weight) in &weights.outcomes {
                let (digits, at) = (weight.to_le_bytes(), (value - weights.lowest()) as usize * bytes);
                packed[at..at + digits.len()].copy_from_slice(&digits);
            }
            UBig::from_le_bytes(&packed)
        };
        Ok((pack(self) * pack(other)).to_le_bytes().chunks(bytes).map(UBig::from_le_bytes).collect())
    }
}
