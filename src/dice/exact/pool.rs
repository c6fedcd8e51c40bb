//! From a pool's suffixes to the methods that fit them.

use std::ops::Range;

use dashu_int::UBig;

use super::{Budget, Pile, TooHard, Weights};
use crate::dice::{Die, End, Pool, Suffix, Threshold};

type Exact = Result<Weights, TooHard>;

/// Works out what becomes of single dice.
struct Roller {
    die: Die,
    faces: Weights,
    /// The chance that may be left out of one die's explosions.
    negligible: f64,
}

fn selects(suffix: &Suffix) -> bool {
    suffix.kept(0).is_some()
}

/// The ranks, highest first, that some suffixes keep.
fn kept_ranks(count: usize, suffixes: &[Suffix]) -> Range<usize> {
    suffixes.iter().fold(0..count, |ranks, suffix| match suffix.kept(ranks.len()) {
        Some((End::Highest, kept)) => ranks.start..ranks.start + kept,
        Some((End::Lowest, kept)) => ranks.end - kept..ranks.end,
        None => ranks,
    })
}

impl Pool {
    pub fn exact(&self, budget: &mut Budget) -> Exact {
        let (die, count, suffixes) = (self.die(), self.count() as usize, self.suffixes());
        if count == 0 {
            return Ok(Weights::certain(0));
        }
        budget.spend_on_keeping(die.sides() as usize, 0)?;
        let faces = Weights {
            outcomes: (0..die.sides()).map(|index| (die.face(index), UBig::ONE)).collect(),
            total: die.sides().into(),
        };
        let roller = Roller { die, faces, negligible: budget.negligible / self.work() as f64 };
        let (Some(first), Some(last)) = (suffixes.iter().position(selects), suffixes.iter().rposition(selects)) else {
            return roller.one_die(suffixes, budget)?.times(count, budget);
        };
        // A bound on each die keeps their order, so it can move in front of the keeping.
        let (before, between, after) = (&suffixes[..first], &suffixes[first..=last], &suffixes[last + 1..]);
        let bounds = between.iter().filter(|suffix| !selects(suffix));
        if !bounds.clone().all(|suffix| matches!(suffix, Suffix::AtLeast(_) | Suffix::AtMost(_))) {
            return Err(TooHard);
        }
        let before: Vec<Suffix> = before.iter().chain(bounds).copied().collect();
        match before[..] {
            [Suffix::Explode(on)] if die.passing(on) == 1 && on.passes(die.top()) => {
                roller.keep_exploded(count, between, after, budget)
            }
            _ if before.iter().any(|suffix| matches!(suffix, Suffix::Explode(_))) => Err(TooHard),
            _ => roller.keep(&roller.one_die(&before, budget)?, count, kept_ranks(count, between), after, budget),
        }
    }
}

impl Roller {
    fn one_die(&self, suffixes: &[Suffix], budget: &mut Budget) -> Exact {
        if suffixes.is_empty() {
            return Ok(self.faces.clone());
        }
        Ok(self.through(&self.faces, suffixes, budget)?.reduced())
    }

    fn faces_that(&self, test: impl Fn(i64) -> bool) -> Weights {
        Weights {
            outcomes: self.faces.outcomes.iter().filter(|(face, _)| test(*face)).cloned().collect(),
            total: self.faces.total.clone(),
        }
    }

    fn other_faces(&self, on: Threshold) -> Weights {
        let others = self.faces_that(|face| !on.passes(face));
        Weights { total: others.outcomes.len().into(), ..others }
    }

    /// What a die with these values comes to, with any dice that it adds.
    fn through(&self, values: &Weights, suffixes: &[Suffix], budget: &mut Budget) -> Exact {
        let Some((&suffix, rest)) = suffixes.split_first() else { return Ok(values.clone()) };
        let changed = match suffix {
            Suffix::RerollOnce(on) => values.then(budget, |value, _| {
                Ok(if on.passes(value) { self.faces.clone() } else { Weights::certain(value) })
            })?,
            Suffix::Reroll(on) => values.then(budget, |value, _| {
                Ok(if on.passes(value) { self.other_faces(on) } else { Weights::certain(value) })
            })?,
            Suffix::Compound(on) => {
                let chain = self.chain(on, &[], budget)?;
                values.then(budget, |value, _| {
                    Ok(if on.passes(value) { chain.clone().shifted(value) } else { Weights::certain(value) })
                })?
            }
            Suffix::Explode(on) => {
                let chain = self.chain(on, rest, budget)?;
                return values.then(budget, |value, budget| {
                    let own = self.through(&Weights::certain(value), rest, budget)?;
                    if on.passes(value) { own.plus(&chain, budget) } else { Ok(own) }
                });
            }
            _ => values.then(budget, |value, _| Ok(Weights::certain(suffix.adjust(value).unwrap_or(value))))?,
        };
        self.through(&changed, rest, budget)
    }

    /// The total of the extra dice that one explosion leads to, each after the later suffixes.
    fn chain(&self, on: Threshold, rest: &[Suffix], budget: &mut Budget) -> Exact {
        let again = self.through(&self.faces_that(|face| on.passes(face)), rest, budget)?;
        let mut ending = self.through(&self.faces_that(|face| !on.passes(face)), rest, budget)?;
        let (chance, mut left, mut pile) =
            (f64::from(self.die.passing(on)) / f64::from(self.die.sides()), 1.0, Pile::default());
        while left >= self.negligible && !ending.outcomes.is_empty() {
            budget.spend_on(10 * ending.outcomes.len(), 4 * ending.bits())?;
            ending.outcomes.iter().for_each(|(total, weight)| pile.add(*total, weight.clone(), &ending.total));
            (ending, left) = (ending.plus(&again, budget)?, left * chance);
        }
        Ok(pile.sorted())
    }

    fn keep(&self, die: &Weights, count: usize, ranks: Range<usize>, after: &[Suffix], budget: &mut Budget) -> Exact {
        let mut score = |value, budget: &mut Budget| self.through(&Weights::certain(value), after, budget);
        die.keep(count, ranks, if after.is_empty() { None } else { Some(&mut score) }, budget)
    }

    /// Dice that explode on their top face end as some top faces, and `count` dice that show any other.
    fn keep_exploded(&self, count: usize, selections: &[Suffix], after: &[Suffix], budget: &mut Budget) -> Exact {
        let (top, others) = (self.die.top(), self.other_faces(Threshold::exactly(self.die.top())));
        let tops = self
            .one_die(&[Suffix::Explode(Threshold::exactly(top)), Suffix::Count(Threshold::exactly(top))], budget)?
            .times(count, budget)?;
        let each_top = self.through(&Weights::certain(top), after, budget)?;
        let mut known: rustc_hash::FxHashMap<Range<usize>, Weights> = Default::default();
        tops.then(budget, |tops, budget| {
            let (tops, ranks) = (tops as usize, kept_ranks(count + tops as usize, selections));
            let rest = ranks.start.saturating_sub(tops)..ranks.end.saturating_sub(tops);
            if !known.contains_key(&rest) {
                known.insert(rest.clone(), self.keep(&others, count, rest.clone(), after, budget)?);
            }
            known[&rest].plus(&each_top.times(ranks.len() - rest.len(), budget)?, budget)
        })
    }
}
