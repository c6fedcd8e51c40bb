//! Rolling dice, and gathering them without rolling.

use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::Span;
use crate::dice::{Dice, Pool};
use crate::game::*;
use crate::value::Arithmetic;

impl<'g, S: Source> Evaluator<'g, S> {
    #[inline(never)]
    pub(super) fn roll(&mut self, pool: &Pool, span: Span) -> Outcome {
        let total = self.charge(pool.work()).and_then(|()| match self.trace {
            None => self.source.roll(pool, None),
            Some(_) => self.roll_traced(pool, span),
        });
        total.map_err(|problem| problem.or_at(span))
    }

    #[cold]
    fn roll_traced(&mut self, pool: &Pool, span: Span) -> Outcome {
        if let Some((dialogue, trace)) = self.source.dialogue().zip(self.trace.as_ref()) {
            let label = match trace.step.map(|(routine, at)| &self.world.game.routines[routine].code[at].does) {
                Some(Does::Assign(Place::Stat(stat), _)) => Some(&self.world.game.values[*stat].label),
                Some(Does::Choose(choose)) => Some(&choose.label),
                Some(Does::Arrange(arrange)) => Some(&arrange.label),
                _ => None,
            };
            dialogue.rolling_for = label.cloned().unwrap_or_else(|| self.world.game.sources.quote(trace.span));
        }
        let mut dice = Vec::new();
        let total = self.source.roll(pool, Some(&mut dice))?;
        self.see(self.mark(), span, |_| (What::Roll(pool.clone(), dice), total.to_string()));
        Ok(total)
    }

    /// The value of an expression whose type is dice.
    pub(crate) fn dice(&mut self, expr: &Expr) -> Outcome<Dice> {
        let dice = self.present(expr)?;
        Ok(if let Some(Object::Dice(dice)) = self.world.object(dice) { dice.clone() } else { Dice::default() })
    }

    /// The dice that a function adds up, if it is only that and they are within the limit on work.
    pub fn as_dice(&mut self, function: FunctionId) -> Option<Dice> {
        let is_sum =
            self.game().functions[function].body.ty == Type::Number && self.game().sums_of_dice.contains(&function);
        let dice = is_sum.then(|| self.in_frame(function, &[], Self::build_dice).ok())??;
        (dice.floored.is_empty() && dice.work() < crate::limits::WORK).then_some(dice)
    }

    /// The compiler has made sure that the expression only adds dice and multiplies them by numbers.
    pub fn build_dice(&mut self, expr: &Expr) -> Outcome<Dice> {
        Ok(match &expr.op {
            _ if !expr.rolls => Dice::number(self.value_of(expr)?),
            Op::Roll(pool) => Dice::pool((**pool).clone()),
            Op::RollShaped(pool) => Dice::pool(pool.resolve(|part| self.value_of(part))?),
            Op::RollDice(dice) => self.dice(dice)?,
            Op::RollBonus(roll) => self
                .added_dice(&self.game().rolls[*roll].bonuses, crate::value::NONE)?
                .into_iter()
                .try_fold(Dice::default(), |all, (_, more, _)| all.plus(more))?,
            Op::Arithmetic(operator, sides) => {
                let (left, right) = (self.build_dice(&sides[0])?, self.build_dice(&sides[1])?);
                match operator {
                    Arithmetic::Add => left.plus(right)?,
                    Arithmetic::Subtract => left.plus(right.times(-1)?)?,
                    _ if sides[0].rolls => left.times(right.constant)?,
                    _ => right.times(left.constant)?,
                }
            }
            Op::If(parts) => {
                let branch = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.build_dice(branch)?
            }
            Op::Fold(Fold::Max, list)
                if let Op::List(parts) = &list.op
                    && let [first, second] = &parts[..] =>
            {
                let (dice, least) = if first.rolls { (first, second) } else { (second, first) };
                self.build_dice(dice)?.at_least(self.value_of(least)?)?
            }
            Op::Call(function, arguments) => {
                let arguments = self.arguments(arguments)?;
                self.in_frame(*function, &arguments, Self::build_dice)?
            }
            _ => Dice::number(self.value_of(expr)?),
        })
    }

    #[inline(never)]
    pub(super) fn roll_shaped(&mut self, pool: &PoolExpr, span: Span) -> Outcome {
        let pool = pool.resolve(|part| self.value_of(part))?;
        self.roll(&pool, span)
    }

    #[inline(never)]
    pub(super) fn roll_dice(&mut self, dice: &Expr, span: Span) -> Outcome {
        self.dice(dice)?.total(|pool| self.roll(pool, span))
    }

    #[inline(never)]
    pub(super) fn keep_dice(&mut self, inner: &Expr) -> Outcome {
        let dice = self.build_dice(inner)?;
        Ok(self.world.keep(Object::Dice(dice)))
    }
}
