//! The distribution of one formula, in one state.
//!
//! The dice in different parts of a formula are independent, so the parts' distributions can be
//! combined without going through every pair of paths. Any other operation is left to the evaluator.

use super::Stop;
use super::forks::{Forks, each_path};
use crate::diagnostic::Problem;
use crate::dice::exact::{Budget, Pile, Weights};
use crate::eval::Evaluator;
use crate::game::*;
use crate::value::{Arithmetic, Comparison};

type Spread = Result<Weights, Stop>;

pub(super) fn spread(eval: &mut Evaluator<'_, Forks>, expr: &Expr) -> Spread {
    let spread = spread_parts(eval, expr);
    spread
        .map_err(|stop| if let Stop::Problem(problem) = stop { Stop::Problem(problem.or_at(expr.span)) } else { stop })
}

pub(super) fn spread_call(eval: &mut Evaluator<'_, Forks>, function: FunctionId, arguments: &[i64]) -> Spread {
    eval.source.budget.spend(100)?;
    eval.work = 0;
    eval.in_frame(function, arguments, |eval, body| Ok(spread(eval, body)))?
}

fn spread_parts(eval: &mut Evaluator<'_, Forks>, expr: &Expr) -> Spread {
    match &expr.op {
        _ if !expr.rolls => {
            eval.work = 0;
            let value = eval.value_of(expr)?;
            eval.source.budget.spend(50 + 4 * eval.work)?;
            Ok(Weights::certain(value))
        }
        Op::Roll(pool) => Ok(eval.source.take_pool(pool)?),
        Op::RollShaped(pool) if !has_rolling_part(expr) => {
            let pool = pool.resolve(|part| eval.value_of(part))?;
            Ok(eval.source.take_pool(&pool)?)
        }
        Op::RollDice(dice) if !dice.rolls && eval.dice(dice)?.floored.is_empty() => {
            let dice = eval.dice(dice)?;
            dice.pools.iter().try_fold(Weights::certain(dice.constant), |sum, (pool, times)| {
                let pool = eval.source.take_pool(pool)?;
                let budget = &mut eval.source.budget;
                arithmetic(
                    Arithmetic::Add,
                    sum,
                    arithmetic(Arithmetic::Multiply, pool, Weights::certain(*times), budget)?,
                    budget,
                )
            })
        }
        Op::Arithmetic(operator, sides) => {
            arithmetic(*operator, spread(eval, &sides[0])?, spread(eval, &sides[1])?, &mut eval.source.budget)
        }
        Op::Compare(comparison, sides) => {
            compare(*comparison, spread(eval, &sides[0])?, spread(eval, &sides[1])?, &mut eval.source.budget)
        }
        Op::Not(test) => {
            pairs(&spread(eval, test)?, &Weights::certain(1), &mut eval.source.budget, |truth, one| Ok(one - truth))
        }
        Op::Abs(inner) => {
            pairs(&spread(eval, inner)?, &Weights::certain(0), &mut eval.source.budget, |number, _| Ok(number.abs()))
        }
        Op::If(parts) => {
            let test = spread(eval, &parts[0])?;
            branch_on(eval, &test, |eval, truth| spread(eval, &parts[if truth == 0 { 2 } else { 1 }]))
        }
        Op::Call(function, arguments) => spread_arguments(eval, *function, arguments, &mut Vec::new()),
        Op::Fold(fold @ (Fold::Sum | Fold::Min | Fold::Max), list)
            if let Op::List(parts) = &list.op
                && parts.iter().all(|part| part.ty.entry().is_none())
                && !parts.is_empty() =>
        {
            let first = spread(eval, &parts[0])?;
            parts[1..].iter().try_fold(first, |so_far, part| match (fold, spread(eval, part)?) {
                (Fold::Sum, next) => arithmetic(Arithmetic::Add, so_far, next, &mut eval.source.budget),
                (Fold::Min, next) => pairs(&so_far, &next, &mut eval.source.budget, |a, b| Ok(a.min(b))),
                (_, next) => pairs(&so_far, &next, &mut eval.source.budget, |a, b| Ok(a.max(b))),
            })
        }
        _ => {
            let mut pile = Pile::default();
            each_path(
                eval,
                |eval| eval.value_of(expr),
                |_, value, weight, total| {
                    pile.add(value?, weight, &total);
                    Ok(())
                },
            )?;
            Ok(pile.sorted())
        }
    }
}

fn spread_arguments(
    eval: &mut Evaluator<'_, Forks>,
    function: FunctionId,
    arguments: &[Expr],
    known: &mut Vec<i64>,
) -> Spread {
    let Some(next) = arguments.get(known.len()) else { return spread_call(eval, function, known) };
    let next = spread(eval, next)?;
    branch_on(eval, &next, |eval, value| {
        known.push(value);
        let result = crate::limits::with_stack(|| spread_arguments(eval, function, arguments, known));
        known.pop();
        result
    })
}

/// Like [`Weights::then`], for work that needs the machine, which holds the budget.
fn branch_on(
    eval: &mut Evaluator<'_, Forks>,
    values: &Weights,
    mut next: impl FnMut(&mut Evaluator<'_, Forks>, i64) -> Spread,
) -> Spread {
    let mut following =
        values.outcomes.iter().map(|(value, _)| next(eval, *value)).collect::<Result<Vec<_>, _>>()?.into_iter();
    values.then(&mut eval.source.budget, |_, _| following.next().ok_or(Stop::TooHard))
}

fn has_rolling_part(expr: &Expr) -> bool {
    let mut rolls = false;
    expr.children(&mut |part| rolls |= part.rolls);
    rolls
}

fn pairs(
    left: &Weights,
    right: &Weights,
    budget: &mut Budget,
    apply: impl Fn(i64, i64) -> Result<i64, Problem>,
) -> Spread {
    let (total, count) = (&left.total * &right.total, left.outcomes.len().saturating_mul(right.outcomes.len()));
    budget
        .spend_on(count.saturating_mul(6), (left.bits() + right.bits()) * (1 + left.bits().min(right.bits()) / 256))?;
    let mut pile = Pile::default();
    for (a, first) in &left.outcomes {
        for (b, second) in &right.outcomes {
            pile.add(apply(*a, *b)?, first * second, &total);
        }
    }
    Ok(pile.sorted())
}

fn arithmetic(operator: Arithmetic, left: Weights, right: Weights, budget: &mut Budget) -> Spread {
    let right = match operator {
        Arithmetic::Add => right,
        Arithmetic::Subtract => right.negated(),
        _ => return pairs(&left, &right, budget, |a, b| Ok(operator.apply(a, b)?)),
    };
    for (a, b) in [(left.lowest(), right.lowest()), (left.highest(), right.highest())] {
        Arithmetic::Add.apply(a, b).map_err(Problem::from)?;
    }
    Ok(match (left.total.is_one(), right.total.is_one()) {
        (_, true) if !right.outcomes.is_empty() => left.shifted(right.lowest()),
        (true, _) if !left.outcomes.is_empty() => right.shifted(left.lowest()),
        _ => left.plus(&right, budget)?,
    })
}

/// Two large sides are compared through their difference.
fn compare(comparison: Comparison, left: Weights, right: Weights, budget: &mut Budget) -> Spread {
    let is_small =
        |side: &Weights| side.outcomes.len() < 20 || side.lowest() < i64::MIN / 4 || side.highest() > i64::MAX / 4;
    let (left, right) = if is_small(&left) || is_small(&right) {
        (left, right)
    } else {
        (arithmetic(Arithmetic::Subtract, left, right, budget)?, Weights::certain(0))
    };
    pairs(&left, &right, budget, |a, b| Ok(comparison.holds(a, b).into()))
}
