//! A source of dice that takes every path in turn, like an odometer.

use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::Stop;
use crate::diagnostic::{Code, Problem};
use crate::dice::exact::{Budget, TooHard, Weights};
use crate::dice::{Pool, RolledDie};
use crate::eval::{Evaluator, Outcome, Source};

/// What running a path costs, besides the evaluator's own work.
const PATH_COST: u64 = 500;

pub struct Forks {
    pub budget: Budget,
    pools: FxHashMap<Pool, Rc<Weights>>,
    /// For each fork on this path, the branch taken and the number of branches.
    path: Vec<(usize, usize)>,
    next: usize,
    /// The chance of this path so far is `weight / total`.
    weight: UBig,
    total: UBig,
    is_too_hard: bool,
    is_first_pool: bool,
    pub started_over: bool,
}

impl Forks {
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            pools: FxHashMap::default(),
            path: Vec::new(),
            next: 0,
            weight: UBig::ONE,
            total: UBig::ONE,
            is_too_hard: false,
            is_first_pool: true,
            started_over: false,
        }
    }

    pub fn pool(&mut self, pool: &Pool) -> Result<Rc<Weights>, TooHard> {
        if let Some(known) = self.pools.get(pool) {
            return Ok(known.clone());
        }
        let weights = Rc::new(pool.exact(&mut self.budget)?);
        self.pools.insert(pool.clone(), weights.clone());
        Ok(weights)
    }

    /// A copy to work on. The first pool is often the only one, and may be large, so it is not kept.
    pub fn take_pool(&mut self, pool: &Pool) -> Result<Weights, TooHard> {
        if std::mem::take(&mut self.is_first_pool) {
            return pool.exact(&mut self.budget);
        }
        let weights = self.pool(pool)?;
        self.budget.spend_on(2 * weights.outcomes.len(), weights.bits())?;
        Ok((*weights).clone())
    }

    fn branch(&mut self, count: usize) -> usize {
        if self.next == self.path.len() {
            self.path.push((0, count));
        }
        self.next += 1;
        self.path[self.next - 1].0
    }

    /// Moves to the next path, if there is one.
    fn turn(&mut self) -> bool {
        while let Some((taken, count)) = self.path.pop() {
            if taken + 1 < count {
                self.path.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}

impl Source for Forks {
    fn start_over(&mut self) {
        self.started_over = true;
    }

    fn roll(&mut self, pool: &Pool, _: Option<&mut Vec<RolledDie>>) -> Outcome {
        let weights = self.pool(pool).ok().filter(|weights| !weights.outcomes.is_empty());
        self.is_too_hard |= weights.is_none();
        let weights = weights.ok_or_else(|| Problem::new(Code::OverLimit, "too hard"))?;
        let (value, weight) = &weights.outcomes[self.branch(weights.outcomes.len())];
        self.weight *= weight;
        self.total *= &weights.total;
        Ok(*value)
    }

    fn pick(&mut self, count: usize) -> usize {
        self.total *= count.max(1);
        self.branch(count)
    }

    fn weighted(&mut self, weights: &[u64]) -> usize {
        let index = self.branch(weights.len());
        self.weight *= weights[index];
        self.total *= weights.iter().sum::<u64>();
        index
    }
}

/// Runs `work` once for each way that its dice and picks can fall, and gives `visit` each result with its chance.
pub fn each_path<'g, T>(
    eval: &mut Evaluator<'g, Forks>,
    mut work: impl FnMut(&mut Evaluator<'g, Forks>) -> Outcome<T>,
    mut visit: impl FnMut(&mut Evaluator<'g, Forks>, Outcome<T>, UBig, UBig) -> Result<(), Stop>,
) -> Result<(), Stop> {
    eval.source.path.clear();
    loop {
        let forks = &mut eval.source;
        (forks.next, forks.weight, forks.total, forks.started_over, eval.work) = (0, UBig::ONE, UBig::ONE, false, 0);
        let result = work(eval);
        let forks = &mut eval.source;
        // The first path shows about how many there are, so hopeless work stops at once.
        let is_first = forks.path.iter().all(|&(taken, _)| taken == 0);
        let paths = if is_first {
            forks.path.iter().fold(1u64, |paths, &(_, count)| paths.saturating_mul(count as u64))
        } else {
            1
        };
        if forks.is_too_hard || paths.saturating_mul(PATH_COST) > forks.budget.left() {
            return Err(Stop::TooHard);
        }
        forks.budget.spend(PATH_COST + 4 * eval.work)?;
        let (weight, total) = (std::mem::take(&mut forks.weight), std::mem::take(&mut forks.total));
        visit(eval, result, weight, total)?;
        if !eval.source.turn() {
            return Ok(());
        }
    }
}
