//! Keeping some of the dice, without going through the ways that they can fall.

use std::ops::Range;

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::{Budget, Pile, TooHard, Weights};

/// What a kept die of some value adds to the total.
pub type Score<'s> = &'s mut dyn FnMut(i64, &mut Budget) -> Result<Weights, TooHard>;

/// `C(n, 0)` to `C(n, most)`.
fn binomials(n: usize, most: usize) -> Vec<UBig> {
    let mut row = vec![UBig::ONE];
    (0..most.min(n)).for_each(|k| row.push(&row[k] * (n - k) / (k + 1)));
    row
}

impl Weights {
    /// The total of the dice whose ranks, highest first and from 0, are in `kept`.
    pub fn keep(
        &self,
        count: usize,
        kept: Range<usize>,
        score: Option<Score>,
        budget: &mut Budget,
    ) -> Result<Self, TooHard> {
        match score {
            _ if kept.is_empty() => Ok(Self::certain(0)),
            None if kept.len() == count => self.times(count, budget),
            None if kept.start == 0 => self.highest_few(count, kept.end, budget),
            None if kept.end == count => Ok(self.clone().negated().highest_few(count, kept.len(), budget)?.negated()),
            None => self.by_rank(count, kept, &mut |value, _| Ok(Self::certain(value)), budget),
            Some(score) => self.by_rank(count, kept, score, budget),
        }
    }

    /// Splits by the value of the last kept die. If `j` dice beat it, they are an ordinary sum,
    /// and the other kept dice all equal it.
    fn highest_few(&self, count: usize, kept: usize, budget: &mut Budget) -> Result<Self, TooHard> {
        let (terms, bits, dropped) =
            (self.width().saturating_mul(kept).saturating_add(1), self.bits().saturating_mul(count), count - kept);
        budget.spend_on_keeping(terms.saturating_add(self.outcomes.len().saturating_mul(kept)), bits)?;
        budget.spend_on(self.outcomes.len() * (kept + 20), bits.saturating_mul(4 + bits / 1024))?;
        let (choose, mut below) = (binomials(count, kept), UBig::ZERO);
        // For each value and each `j`, the ways to pick the `j` dice and to roll the others.
        let mut ways: Vec<Vec<UBig>> = Vec::new();
        for (_, weight) in &self.outcomes {
            let at_most = &below + weight;
            let (mut enough, mut too_few, mut row) =
                (at_most.pow(dropped), below.pow(dropped + 1), vec![UBig::ZERO; kept]);
            for (others, j) in (dropped..).zip((0..kept).rev()) {
                enough = enough * &at_most - &too_few;
                too_few = too_few * weight * (others + 1) / (others + 1 - dropped);
                row[j] = &enough * &choose[j];
            }
            ways.push(row);
            below = at_most;
        }
        let weights = if self.is_flat() {
            flat_sums(&ways, kept, terms, bits, budget)?
        } else {
            self.uneven_sums(&ways, kept, terms, bits, budget)?
        };
        Ok(Self::from_dense(self.lowest() * kept as i64, weights, self.total.pow(count)))
    }

    /// Horner's rule in the polynomial of the faces that beat each value.
    fn uneven_sums(
        &self,
        ways: &[Vec<UBig>],
        kept: usize,
        terms: usize,
        bits: usize,
        budget: &mut Budget,
    ) -> Result<Vec<UBig>, TooHard> {
        let mut weights = vec![UBig::ZERO; terms];
        for (index, ((value, _), row)) in self.outcomes.iter().zip(ways).enumerate() {
            let above =
                Self { outcomes: self.outcomes[index + 1..].to_vec(), total: self.total.clone() }.shifted(-value);
            let mut sum = Self { outcomes: Vec::new(), total: UBig::ONE << bits };
            for ways in row.iter().rev() {
                sum = Self { total: UBig::ONE << bits, ..sum.plus(&above, budget)? };
                sum.outcomes.insert(0, (0, ways.clone()));
            }
            sum.outcomes.into_iter().for_each(|(extra, weight)| {
                weights[(value - self.lowest()) as usize * kept + extra as usize] += weight
            });
        }
        Ok(weights)
    }

    /// Goes down the values, deciding how many dice show each.
    fn by_rank(&self, count: usize, kept: Range<usize>, score: Score, budget: &mut Budget) -> Result<Self, TooHard> {
        budget.spend_on(
            self.outcomes.len().saturating_mul(kept.end).saturating_mul(count + 1),
            self.bits().saturating_mul(count),
        )?;
        let (mut placed, mut done, mut below): (Vec<Option<Self>>, Pile<i64>, UBig) =
            (vec![None; kept.end], Pile::default(), self.sum());
        let all = self.total.pow(count);
        placed[0] = Some(Self::certain(0));
        for (value, weight) in self.outcomes.iter().rev() {
            let mut scores = vec![Self::certain(0), score(*value, budget)?];
            for _ in 1..kept.len() {
                scores.push(scores[scores.len() - 1].plus(&scores[1], budget)?);
            }
            let (at_most, mut next): (UBig, Vec<Pile<i64>>) =
                (below.clone(), placed.iter().map(|_| Pile::default()).collect());
            below -= weight;
            for (before, sums) in placed.iter().enumerate().filter_map(|(before, sums)| Some((before, sums.as_ref()?)))
            {
                let (left, mut unfinished) = (count - before, UBig::ZERO);
                for (showing, choose) in binomials(left, kept.end - before).iter().enumerate() {
                    let sums = sums.plus(&scores[(before + showing).saturating_sub(before.max(kept.start))], budget)?;
                    budget.spend_on(6 * sums.outcomes.len(), dashu_int::ops::BitTest::bit_len(&all))?;
                    // Once the kept ranks are filled, the rest of the dice can show anything up to this value.
                    let (pile, ways, total) = match next.get_mut(before + showing) {
                        Some(pile) => {
                            let ways = choose * weight.pow(showing);
                            unfinished += &ways * below.pow(left - showing);
                            (pile, ways, sums.total)
                        }
                        None => (&mut done, at_most.pow(left) - &unfinished, sums.total * &all),
                    };
                    sums.outcomes
                        .into_iter()
                        .filter(|_| !ways.is_zero())
                        .for_each(|(sum, weight)| pile.add(sum, weight * &ways, &total));
                }
            }
            placed =
                next.into_iter().map(|pile| Some(pile.sorted()).filter(|sums| !sums.outcomes.is_empty())).collect();
        }
        Ok(done.sorted())
    }
}

/// On a plain die the `m` faces above a value are `x (1 - x^m) / (1 - x)`. The numerators have few
/// terms, and each division by `1 - x` is one running sum that all the values share.
fn flat_sums(
    ways: &[Vec<UBig>],
    kept: usize,
    terms: usize,
    bits: usize,
    budget: &mut Budget,
) -> Result<Vec<UBig>, TooHard> {
    budget.spend_on(kept.saturating_mul(terms.saturating_add(ways.len() * kept * (1 + kept / 128))), bits)?;
    let mut sums = vec![IBig::ZERO; terms];
    for j in (0..kept).rev() {
        let choose = binomials(j, j);
        for (index, row) in ways.iter().enumerate() {
            let above = ways.len() - 1 - index;
            for (i, choose) in choose.iter().enumerate().filter(|_| above > 0 || j == 0) {
                match sums.get_mut(index * kept + j + i * above) {
                    Some(sum) if i % 2 == 0 => *sum += &row[j] * choose,
                    Some(sum) => *sum -= &row[j] * choose,
                    None => break,
                }
            }
        }
        for k in (1..terms).filter(|_| j > 0) {
            let (earlier, later) = sums.split_at_mut(k);
            later[0] += &earlier[k - 1];
        }
    }
    Ok(sums.into_iter().map(UnsignedAbs::unsigned_abs).collect())
}
