//! The functions that every ruleset has, and dice.

use crate::compile::draft::Draft;
use crate::compile::fit::{coerce, links, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::reading::{misspelt, stacks};
use crate::compile::vocabulary::{BuiltIn, Meaning, Want};
use crate::diagnostic::{Code, Problem, Span};
use crate::dice::{Suffix, Threshold};
use crate::formula::{Form, Sides, SuffixSyntax, Syntax};
use crate::game::*;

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

impl Typer<'_> {
    pub fn built_in(
        &mut self,
        function: &BuiltIn,
        callee: &Syntax,
        arguments: &[Syntax],
        want: Want,
        span: Span,
    ) -> Expr {
        let (true, [first, rest @ ..]) = (function.arguments.contains(&arguments.len()), arguments) else {
            let problem = Problem::new(
                Code::WrongArguments,
                format!(
                    "`{}` cannot take {}",
                    function.name,
                    crate::diagnostic::words::count(arguments.len(), "value")
                ),
            );
            return self.draft.fail(problem.at(span).help(format!("write it like `{}`", function.usage)));
        };
        let has_threshold = rest.iter().any(|argument| matches!(argument.form, Form::Threshold(..)));
        let expr = match (function.does, rest) {
            (Meaning::Threshold, _) | (Meaning::Fold(Fold::Count), _)
                if has_threshold || matches!(function.does, Meaning::Threshold) =>
            {
                self.pool(&Syntax { form: Form::Call(Box::new(callee.clone()), arguments.to_vec()), span })
            }
            (Meaning::Fold(Fold::Count), _) if let Some(meant) = misspelt::threshold_meant(self.draft, first, rest) => {
                self.draft.fail(
                    Problem::new(Code::WrongArguments, "this would not count the dice that pass")
                        .at(span)
                        .write(span, meant),
                )
            }
            (Meaning::If, [yes, no]) => {
                let test = self.wanted(first, &Type::Flag);
                let branches = [self.expr(yes, want), self.expr(no, want)];
                let [yes, no] = coerce::alike(self.draft, branches);
                let ty = yes.ty.clone();
                Expr::new(Op::If(Box::new([test, yes, no])), ty, span)
            }
            (Meaning::Clamp, [lowest, highest]) => {
                let [value, lowest, highest] = [first, lowest, highest].map(|argument| self.expr(argument, Want::Any));
                if lowest.ty == highest.ty
                    && lowest.as_const().zip(highest.as_const()).is_some_and(|(lowest, highest)| lowest > highest)
                {
                    let (ends, better) = (
                        lowest.span.to(highest.span),
                        format!("{}, {}", self.draft.quote(highest.span), self.draft.quote(lowest.span)),
                    );
                    return self.draft.fail(
                        Problem::new(Code::WrongArguments, "the lowest value comes before the highest")
                            .at(ends)
                            .write(ends, better),
                    );
                }
                let raised = lists::fold(self.draft, Fold::Max, vec![value, lowest], span);
                lists::fold(self.draft, Fold::Min, vec![raised, highest], span)
            }
            (Meaning::Fold(fold), _) => {
                let parts: Vec<Expr> = arguments.iter().map(|argument| self.expr(argument, Want::Any)).collect();
                match arguments
                    .iter()
                    .zip(&parts)
                    .try_for_each(|(syntax, part)| stacks::check_stacks(self.draft, fold, syntax, part, span))
                {
                    Ok(()) => lists::fold(self.draft, fold, parts, span),
                    Err(problem) => self.draft.fail(problem),
                }
            }
            (Meaning::Hex, _) => {
                let parts = arguments.iter().map(|argument| self.expr(argument, Want::Any)).collect();
                let list = lists::list(self.draft, parts, span);
                Expr::new(Op::Hex(Box::new(coerce::coerce(self.draft, list, &Type::Number.list()))), Type::Text, span)
            }
            (Meaning::DiceOf, _) => self.dice_of(first, span),
            (Meaning::Round(rounding), _) => self.round(rounding, first, span),
            (does, _) => {
                let inner = self.expr(
                    first,
                    match does {
                        Meaning::Has | Meaning::Held => Want::Thing,
                        Meaning::Base | Meaning::HasField => Want::Link,
                        Meaning::Pick | Meaning::Different if want == Want::Link => want,
                        _ => Want::Any,
                    },
                );
                of_one_value(self.draft, does, inner, span)
            }
        };
        Expr { span, ..expr }
    }

    /// Dice, alone or inside functions such as `count(..., >= 7)`.
    pub fn pool(&mut self, syntax: &Syntax) -> Expr {
        match self.shape_pool(syntax) {
            Ok(shaped) => self.rolled(shaped, syntax.span),
            Err(problem) => self.draft.fail(problem),
        }
    }

    fn rolled(&mut self, shaped: PoolExpr, span: Span) -> Expr {
        match shaped.resolve(|part| part.as_const().ok_or(None::<Problem>)) {
            Ok(pool) => Expr::new(Op::Roll(Box::new(pool)), Type::Number, span),
            Err(Some(problem)) => self.draft.fail(problem.at(span)),
            Err(None) => Expr::new(Op::RollShaped(Box::new(shaped)), Type::Number, span),
        }
    }

    /// The dice of a pool, rolled one by one.
    fn dice_of(&mut self, dice: &Syntax, span: Span) -> Expr {
        let mut pool = match self.shape_pool(dice) {
            Ok(pool) => pool,
            Err(problem) => return self.draft.fail(problem),
        };
        let changes_count = |suffix: &SuffixExpr| match suffix {
            SuffixExpr::Fixed(suffix) => suffix.kept(0).is_some(),
            SuffixExpr::OnTopFace(make) | SuffixExpr::On(make, ..) => {
                matches!(make(Threshold::exactly(0)), Suffix::Explode(_))
            }
        };
        if pool.suffixes.iter().any(changes_count) {
            let problem = Problem::new(
                Code::WrongArguments,
                "`dice_of` gives one number for each die, so none can be added or dropped",
            );
            return self.draft.fail(
                problem
                    .at(dice.span)
                    .help("`!!` adds to the same die, and `sorted(dice_of(4d6))` puts the lowest first"),
            );
        }
        let one = Expr::constant(1, Type::Number, span);
        let places = Op::Range(Box::new([one.clone(), std::mem::replace(&mut pool.count, one)]));
        let die = self.rolled(pool, dice.span);
        crate::compile::fit::build::map(
            self.draft,
            Expr::new(places, Type::Number.list(), span),
            &Type::Number,
            span,
            |_, _| die,
        )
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
                .help("write them like `4d10` or `(skill)d10`; for a list, write `count(die >= 6 for die in LIST)`")),
        }
    }
}

fn of_one_value(draft: &mut Draft, does: Meaning, inner: Expr, span: Span) -> Expr {
    match (does, &inner.op) {
        (Meaning::Has, Op::Field(..)) if matches!(inner.ty.entry().unwrap_or(&inner.ty), Type::Thing | Type::Flag) => {
            let field = draft.game.sources.text(inner.span);
            let value = match inner.ty {
                Type::Flag => (format!("(has_field({field}) and {field})"), "to ask whether it is true"),
                _ => (format!("has([{field}])"), "to ask whether that is held"),
            };
            let problem = Problem::new(
                Code::TwoReadings,
                format!("this could ask about the field `{field}`, or about what is in it"),
            )
            .at(span);
            draft.fail(
                problem.either(span, [value, (format!("has_field({field})"), "to ask whether there is such a field")]),
            )
        }
        (Meaning::Has | Meaning::HasField, Op::Field(thing, field)) => {
            Expr::new(Op::HasField(thing.clone(), *field), Type::Flag, span)
        }
        (Meaning::HasField, _) if inner.ty == Type::Unknown => inner,
        (Meaning::HasField, _) => draft.fail(
            Problem::new(Code::WrongArguments, "`has_field` takes a field of one thing")
                .at(span)
                .help("write it like `has_field(it.damage)`"),
        ),
        (Meaning::Different, _) => {
            let (list, _) = lists::as_list(draft, inner);
            let ty = list.ty.clone();
            Expr::new(Op::Different(Box::new(list)), ty, span)
        }
        (Meaning::Sorted, Op::Roll(_) | Op::RollShaped(_)) => {
            let (dice, problem) = (
                draft.quote(inner.span),
                Problem::new(Code::WrongArguments, "this is one total, not its separate dice"),
            );
            draft.fail(problem.at(inner.span).write(inner.span, format!("dice_of({dice})")))
        }
        (Meaning::Sorted, _) => {
            let (list, _) = lists::as_list(draft, inner);
            let ty = list.ty.clone();
            Expr::new(Op::Sorted(Box::new(list)), ty, span)
        }
        (Meaning::Pick, _) if inner.ty.is_numeric() => draft.fail(
            Problem::new(
                Code::NoEffect,
                format!("`{}` is one number, so there is nothing to pick", draft.quote(inner.span)),
            )
            .at(span)
            .write(span, format!("pick(1 to {})", draft.game.sources.text(inner.span))),
        ),
        (Meaning::Has, Op::Copies(parts)) if let Some(thing) = parts[1].as_const() => {
            let test = format!("{}.count >= {}", draft.game.things[ThingId::of(thing)].id, draft.quote(parts[0].span));
            draft.fail(Problem::new(Code::NoEffect, "`has` does not ask how many").at(span).write(span, test))
        }
        (Meaning::Has, _) => {
            let wanted = if inner.ty == Type::Thing { Type::Thing } else { Type::Thing.list() };
            Expr::new(Op::Has(Box::new(coerce::coerce(draft, inner, &wanted))), Type::Flag, span)
        }
        (Meaning::Held, _) => {
            Expr::new(Op::Held(Box::new(coerce::coerce(draft, inner, &Type::Thing.list()))), Type::Thing.list(), span)
        }
        (Meaning::Base, _) => links::base(draft, inner),
        (Meaning::Dice, _) => coerce::coerce(draft, inner, &Type::Dice),
        (Meaning::Pick, _) => {
            let (list, entry) = lists::as_list(draft, inner);
            Expr::new(Op::Pick(Box::new(list)), entry, span)
        }
        (Meaning::Abs, _) => {
            let inner = coerce::numeric(draft, inner);
            let ty = inner.ty.clone();
            Expr::new(Op::Abs(Box::new(inner)), ty, span)
        }
        _ => coerce::settle(draft, inner),
    }
}
