//! Rolling one formula many times.

use super::Party;
use crate::compile::Rules;
use crate::diagnostic::{Problem, Report};
use crate::dice::{Dice, Pool};
use crate::eval::{Evaluator, Luck, Outcome};
use crate::game::{FunctionId, Type};

/// A dice formula that has been compiled.
#[derive(Clone, Debug)]
pub struct Roll {
    pub(crate) rules: Rules,
    pub(crate) formula: FunctionId,
}

/// Rolls a [`Roll`] again and again.
pub struct Roller<'r> {
    eval: Evaluator<'r>,
    stream: crate::dice::Stream,
    shortcut: Shortcut,
}

/// The evaluator works out once which dice a formula adds up. After that only the dice are left to roll.
enum Shortcut {
    /// One pool, plus a number too small to overflow.
    Pool(Pool, i64),
    Sum(Dice),
    None(FunctionId),
}

impl Roll {
    /// Compiles a formula that gives a whole number. A test gives 1 or 0.
    pub fn new(formula: &str) -> Result<Self, Report> {
        let (rules, formula) = Rules::none()?.with(|additions| {
            let mut compile = |ty: Type| additions.typed_formula("the formula", formula, Some(&ty));
            compile(Type::Flag).or_else(|_| compile(Type::Number))
        })?;
        Ok(Self { rules, formula })
    }

    /// A roller whose dice follow from a seed.
    pub fn roller(&self, seed: u64) -> Result<Roller<'_>, Report> {
        let mut eval = Party::empty(self.rules.game(), Luck::new(seed))?.eval;
        let shortcut = eval.as_dice(self.formula).map_or(Shortcut::None(self.formula), |dice| match dice.only_pool() {
            Some(pool) => Shortcut::Pool(pool.clone(), dice.constant),
            None => Shortcut::Sum(dice),
        });
        Ok(Roller { stream: eval.source.stream().clone(), eval, shortcut })
    }
}

impl Roller<'_> {
    /// The next total.
    #[inline]
    pub fn roll(&mut self) -> Result<i64, Report> {
        let total = match &self.shortcut {
            Shortcut::Pool(pool, constant) => pool.roll_from(&mut self.stream).map(|total| total + constant),
            _ => self.roll_parts(),
        };
        total.map_err(|problem| self.report(problem))
    }

    #[inline(never)]
    fn roll_parts(&mut self) -> Outcome {
        match &self.shortcut {
            Shortcut::Pool(pool, constant) => Ok(pool.roll_from(&mut self.stream)? + constant),
            Shortcut::Sum(dice) => dice.total(|pool| pool.roll_from(&mut self.stream)),
            Shortcut::None(formula) => {
                self.eval.work = 0;
                self.eval.world.heap.truncate(0);
                self.eval.call(*formula, &[])
            }
        }
    }

    #[cold]
    fn report(&self, problem: Problem) -> Report {
        self.eval.game().sources.report(problem)
    }
}
