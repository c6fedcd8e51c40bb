//! Dice in formulas, and dice as values.

use super::Compiler;
use crate::diagnostic::{Code, Problem};
use crate::dice::{Suffix, Threshold};
use crate::formula::{Form, Sides, SuffixSyntax, Syntax};
use crate::game::*;
use crate::value::Arithmetic;

/// The functions that put a threshold on dice.
fn threshold_function(name: &str) -> Option<fn(Threshold) -> Suffix> {
    match name {
        "count" => Some(Suffix::Count),
        "explode" => Some(Suffix::Explode),
        "compound" => Some(Suffix::Compound),
        "reroll_once" => Some(Suffix::RerollOnce),
        "reroll" => Some(Suffix::Reroll),
        _ => None,
    }
}

impl Compiler {
    /// Dice, alone or inside functions such as `count(..., >= 7)`.
    pub(super) fn pool(&mut self, syntax: &Syntax) -> Expr {
        let span = syntax.span;
        let shaped = match self.shape_pool(syntax) {
            Ok(shaped) => shaped,
            Err(problem) => return self.fail(problem),
        };
        match shaped.resolve(|part| part.as_const().ok_or(None::<Problem>)) {
            Ok(pool) => Expr::new(Op::Roll(Box::new(pool)), Type::Number, span),
            Err(Some(problem)) => self.fail(problem.at(span)),
            Err(None) => Expr::new(Op::RollShaped(Box::new(shaped)), Type::Number, span),
        }
    }

    fn shape_pool(&mut self, syntax: &Syntax) -> Result<PoolExpr, Problem> {
        match &syntax.form {
            Form::Dice(dice) => Ok(PoolExpr {
                count: dice
                    .count
                    .as_ref()
                    .map_or(Expr::constant(1, Type::Number, syntax.span), |count| self.wanted(count, &Type::Number)),
                die: match &dice.sides {
                    Sides::Die(die) => DieExpr::Fixed(*die),
                    Sides::Formula(sides) => DieExpr::Sides(self.wanted(sides, &Type::Number)),
                },
                suffixes: (dice.suffixes.iter())
                    .map(|suffix| match *suffix {
                        SuffixSyntax::Fixed(suffix) => SuffixExpr::Fixed(suffix),
                        SuffixSyntax::Explode => SuffixExpr::OnTopFace(Suffix::Explode),
                        SuffixSyntax::Compound => SuffixExpr::OnTopFace(Suffix::Compound),
                    })
                    .collect(),
            }),
            Form::Kept(dice, SuffixSyntax::Fixed(suffix)) => {
                let mut pool = self.shape_pool(dice)?;
                pool.suffixes.push(SuffixExpr::Fixed(*suffix));
                Ok(pool)
            }
            Form::Call(callee, arguments)
                if let Some((name, make)) =
                    callee.name().and_then(|name| Some((name, threshold_function(&name.key())?))) =>
            {
                let [dice, Syntax { form: Form::Threshold(comparison, value), .. }] = &arguments[..] else {
                    let problem = Problem::new(Code::WrongArguments, format!("`{name}` takes dice and a threshold"))
                        .at(syntax.span);
                    return Err(problem.help(format!("write it like `{name}(4d10, >= 9)`")));
                };
                let mut pool = self.shape_pool(dice)?;
                pool.suffixes.push(SuffixExpr::On(make, *comparison, self.wanted(value, &Type::Number)));
                Ok(pool)
            }
            _ => Err(Problem::new(Code::WrongArguments, "this looks at each die, so it needs the dice written here")
                .at(syntax.span)
                .help("write them like `4d10` or `(skill)d10`")),
        }
    }

    /// Whether an expression only adds dice and multiplies them by numbers, so that it can be shown.
    pub(super) fn is_sum_of_dice(&self, expr: &Expr) -> bool {
        let steady_parts = || {
            let mut is_steady = true;
            expr.children(&mut |part| is_steady &= !part.rolls);
            is_steady
        };
        !expr.rolls
            || match &expr.op {
                Op::Roll(_) | Op::RollShaped(_) | Op::RollDice(_) => steady_parts(),
                Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, sides) => {
                    sides.iter().all(|side| self.is_sum_of_dice(side))
                }
                Op::Arithmetic(Arithmetic::Multiply, sides) => {
                    sides.iter().any(|side| !side.rolls) && sides.iter().all(|side| self.is_sum_of_dice(side))
                }
                Op::If(parts) => !parts[0].rolls && parts.iter().all(|part| self.is_sum_of_dice(part)),
                Op::Call(function, ..) => steady_parts() && self.game.sums_of_dice.contains(function),
                _ => false,
            }
    }

    pub(super) fn build_dice(&mut self, expr: Expr) -> Expr {
        let span = expr.span;
        if !self.is_sum_of_dice(&expr) {
            let problem = Problem::new(Code::WrongType, "these dice cannot be shown without rolling them").at(span);
            return self.fail(problem.help("dice that are shown can be added, subtracted and multiplied by a number"));
        }
        Expr::new(Op::BuildDice(Box::new(expr)), Type::Dice, span)
    }
}
