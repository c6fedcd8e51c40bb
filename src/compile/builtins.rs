//! The functions that every ruleset has.

use std::ops::RangeInclusive;

use super::Compiler;
use super::names::Want;
use crate::diagnostic::{Code, Problem, Span};
use crate::formula::{Binary, Form, Syntax};
use crate::game::*;
use crate::value::{Comparison, Rounding};

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    pub usage: &'static str,
    pub doc: &'static str,
    arguments: RangeInclusive<usize>,
    does: Meaning,
}

#[derive(Clone, Copy, Debug)]
enum Meaning {
    If,
    Fold(Fold),
    Clamp,
    Abs,
    Round(Rounding),
    Threshold,
    Has,
    HasField,
    Held,
    Different,
    Base,
    Dice,
    Roll,
    Pick,
    Hex,
}

const ANY: usize = usize::MAX;

const fn function(
    name: &'static str,
    usage: &'static str,
    doc: &'static str,
    arguments: RangeInclusive<usize>,
    does: Meaning,
) -> BuiltIn {
    BuiltIn { name, usage, doc, arguments, does }
}

pub const FUNCTIONS: &[BuiltIn] = &[
    function(
        "if",
        "if(test, value, other_value)",
        "The first value if the test is true, else the second.",
        3..=3,
        Meaning::If,
    ),
    function("min", "min(a, b)", "The lowest of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Min)),
    function("max", "max(a, b)", "The highest of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Max)),
    function("sum", "sum(list)", "The total of some numbers or lists.", 1..=ANY, Meaning::Fold(Fold::Sum)),
    function(
        "count",
        "count(list)",
        "The entries of a list, or the dice that pass a threshold.",
        1..=ANY,
        Meaning::Fold(Fold::Count),
    ),
    function("any", "any(list)", "Whether any test in a list is true.", 1..=ANY, Meaning::Fold(Fold::Any)),
    function("all", "all(list)", "Whether every test in a list is true.", 1..=ANY, Meaning::Fold(Fold::All)),
    function("clamp", "clamp(value, lowest, highest)", "A value, kept between two others.", 3..=3, Meaning::Clamp),
    function("abs", "abs(number)", "A number without its sign.", 1..=1, Meaning::Abs),
    function("floor", "floor(a / b)", "Exact arithmetic, rounded down.", 1..=1, Meaning::Round(Rounding::Floor)),
    function("ceil", "ceil(a / b)", "Exact arithmetic, rounded up.", 1..=1, Meaning::Round(Rounding::Ceil)),
    function(
        "round",
        "round(a / b)",
        "Exact arithmetic, rounded to the nearest, and a half up.",
        1..=1,
        Meaning::Round(Rounding::HalfUp),
    ),
    function(
        "trunc",
        "trunc(a / b)",
        "Exact arithmetic, rounded towards zero.",
        1..=1,
        Meaning::Round(Rounding::Trunc),
    ),
    function("explode", "explode(1d10, >= 9)", "Adds a die for each that passes.", 2..=2, Meaning::Threshold),
    function(
        "compound",
        "compound(1d10, >= 9)",
        "Rolls each die that passes again, and adds that to it.",
        2..=2,
        Meaning::Threshold,
    ),
    function("reroll_once", "reroll_once(2d6, <= 2)", "Rerolls each die that passes, once.", 2..=2, Meaning::Threshold),
    function("reroll", "reroll(2d6, <= 2)", "Rerolls dice until none passes.", 2..=2, Meaning::Threshold),
    function("has", "has(thing)", "Whether a thing, or any of a list, is held.", 1..=1, Meaning::Has),
    function("has_field", "has_field(it.damage)", "Whether a thing has a field.", 1..=1, Meaning::HasField),
    function("different", "different(list)", "The entries of a list, each once.", 1..=1, Meaning::Different),
    function("held", "held(#tag)", "Those of some things that are held.", 1..=1, Meaning::Held),
    function("base", "base(stat)", "A stat as it is stored, without bonuses.", 1..=1, Meaning::Base),
    function("dice", "dice(1d8 + 2)", "Dice to show, not rolled yet.", 1..=1, Meaning::Dice),
    function("roll", "roll(dice)", "Rolls dice or a table that would otherwise be shown.", 1..=1, Meaning::Roll),
    function("pick", "pick(list)", "One entry of a list, at random.", 1..=1, Meaning::Pick),
    function(
        "hex",
        "hex(numbers)",
        "One digit for each number, with A for 10, B for 11 and so on.",
        1..=ANY,
        Meaning::Hex,
    ),
];

impl Compiler {
    pub(super) fn built_in(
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
            return self.fail(problem.at(span).help(format!("write it like `{}`", function.usage)));
        };
        let has_threshold = rest.iter().any(|argument| matches!(argument.form, Form::Threshold(..)));
        let expr = match (function.does, rest) {
            (Meaning::Threshold, _) | (Meaning::Fold(Fold::Count), _)
                if has_threshold || matches!(function.does, Meaning::Threshold) =>
            {
                self.pool(&Syntax { form: Form::Call(Box::new(callee.clone()), arguments.to_vec()), span })
            }
            (Meaning::Fold(Fold::Count), _) if let Some(meant) = self.threshold_meant(first, rest) => self.fail(
                Problem::new(Code::WrongArguments, "this would not count the dice that pass")
                    .at(span)
                    .write(span, meant),
            ),
            (Meaning::If, [yes, no]) => {
                let test = self.wanted(first, &Type::Flag);
                let branches = [self.expr(yes, want), self.expr(no, want)];
                let [yes, no] = self.alike(branches);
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
                        format!("{}, {}", self.quote(highest.span), self.quote(lowest.span)),
                    );
                    return self.fail(
                        Problem::new(Code::WrongArguments, "the lowest value comes before the highest")
                            .at(ends)
                            .write(ends, better),
                    );
                }
                let raised = self.fold(Fold::Max, vec![value, lowest], span);
                self.fold(Fold::Min, vec![raised, highest], span)
            }
            (Meaning::Fold(fold), _) => {
                let parts: Vec<Expr> = arguments.iter().map(|argument| self.expr(argument, Want::Any)).collect();
                match arguments
                    .iter()
                    .zip(&parts)
                    .try_for_each(|(syntax, part)| self.check_stacks(fold, syntax, part, span))
                {
                    Ok(()) => self.fold(fold, parts, span),
                    Err(problem) => self.fail(problem),
                }
            }
            (Meaning::Hex, _) => {
                let parts = arguments.iter().map(|argument| self.expr(argument, Want::Any)).collect();
                let list = self.list(parts, span);
                Expr::new(Op::Hex(Box::new(self.coerce(list, &Type::Number.list()))), Type::Text, span)
            }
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
                self.of_one_value(does, inner, span)
            }
        };
        Expr { span, ..expr }
    }

    /// Our spelling of `count(6d10 >= 7)` and `count(6d10, 7)`.
    fn threshold_meant(&self, first: &Syntax, rest: &[Syntax]) -> Option<String> {
        let (dice, test, face) = match (&first.form, rest) {
            (Form::Binary(Binary::Compare(test), sides), []) => (&sides[0], *test, &sides[1]),
            (_, [face]) if !face.has_dice() => (first, Comparison::AtLeast, face),
            _ => return None,
        };
        matches!(dice.form, Form::Dice(_))
            .then(|| format!("count({}, {test} {})", self.quote(dice.span), self.quote(face.span)))
    }

    fn of_one_value(&mut self, does: Meaning, inner: Expr, span: Span) -> Expr {
        match (does, &inner.op) {
            (Meaning::Has, Op::Field(..))
                if matches!(inner.ty.entry().unwrap_or(&inner.ty), Type::Thing | Type::Flag) =>
            {
                let field = self.game.sources.text(inner.span);
                let value = match inner.ty {
                    Type::Flag => (format!("(has_field({field}) and {field})"), "to ask whether it is true"),
                    _ => (format!("has([{field}])"), "to ask whether that is held"),
                };
                let problem = Problem::new(
                    Code::TwoReadings,
                    format!("this could ask about the field `{field}`, or about what is in it"),
                )
                .at(span);
                self.fail(
                    problem
                        .either(span, [value, (format!("has_field({field})"), "to ask whether there is such a field")]),
                )
            }
            (Meaning::Has | Meaning::HasField, Op::Field(thing, field)) => {
                Expr::new(Op::HasField(thing.clone(), *field), Type::Flag, span)
            }
            (Meaning::HasField, _) if inner.ty == Type::Unknown => inner,
            (Meaning::HasField, _) => self.fail(
                Problem::new(Code::WrongArguments, "`has_field` takes a field of one thing")
                    .at(span)
                    .help("write it like `has_field(it.damage)`"),
            ),
            (Meaning::Different, _) => {
                let (list, _) = self.as_list(inner);
                let ty = list.ty.clone();
                Expr::new(Op::Different(Box::new(list)), ty, span)
            }
            (Meaning::Pick, _) if inner.ty.is_numeric() => self.fail(
                Problem::new(
                    Code::NoEffect,
                    format!("`{}` is one number, so there is nothing to pick", self.quote(inner.span)),
                )
                .at(span)
                .write(span, format!("pick(1 to {})", self.game.sources.text(inner.span))),
            ),
            (Meaning::Has, Op::Copies(parts)) if let Some(thing) = parts[1].as_const() => {
                let test =
                    format!("{}.count >= {}", self.game.things[ThingId::of(thing)].id, self.quote(parts[0].span));
                self.fail(Problem::new(Code::NoEffect, "`has` does not ask how many").at(span).write(span, test))
            }
            (Meaning::Has, _) => {
                let wanted = if inner.ty == Type::Thing { Type::Thing } else { Type::Thing.list() };
                Expr::new(Op::Has(Box::new(self.coerce(inner, &wanted))), Type::Flag, span)
            }
            (Meaning::Held, _) => {
                Expr::new(Op::Held(Box::new(self.coerce(inner, &Type::Thing.list()))), Type::Thing.list(), span)
            }
            (Meaning::Base, _) => self.base(inner),
            (Meaning::Dice, _) => self.coerce(inner, &Type::Dice),
            (Meaning::Pick, _) => {
                let (list, entry) = self.as_list(inner);
                Expr::new(Op::Pick(Box::new(list)), entry, span)
            }
            (Meaning::Abs, _) => {
                let inner = self.numeric(inner);
                let ty = inner.ty.clone();
                Expr::new(Op::Abs(Box::new(inner)), ty, span)
            }
            _ => self.settle(inner),
        }
    }

    /// A stat's stored value, for the stat that an expression reads.
    pub(super) fn base(&mut self, expr: Expr) -> Expr {
        match expr.op {
            _ if expr.ty.stat_type().is_some() => self.deref(expr, true),
            Op::Value(id) | Op::Stored(id) if id.index() < self.game.stat_count => Expr { op: Op::Stored(id), ..expr },
            Op::Of(parts) => {
                let [member, inner] = *parts;
                Expr::new(Op::Of(Box::new([member, self.base(inner)])), expr.ty, expr.span)
            }
            _ if expr.ty == Type::Unknown => expr,
            _ => {
                let problem = Problem::new(
                    Code::NotAStat,
                    format!("`{}` is not a stat, so it has no stored value", self.quote(expr.span)),
                );
                self.fail(problem.at(expr.span).help("`base` takes the name of a stat"))
            }
        }
    }

    pub(super) fn fold(&mut self, fold: Fold, parts: Vec<Expr>, span: Span) -> Expr {
        if let ([only], Fold::Count) = (&parts[..], fold)
            && only.ty == Type::Thing
        {
            let thing = self.game.sources.text(only.span);
            let problem =
                Problem::new(Code::WrongArguments, format!("`{thing}` is one thing, so this would always be 1"))
                    .at(span);
            return self.fail(problem.write(span, format!("{thing}.count")));
        }
        if let ([only], Fold::Min | Fold::Max | Fold::Count) = (&parts[..], fold)
            && matches!(only.op, Op::Roll(_) | Op::RollShaped(_))
        {
            let dice = self.quote(only.span);
            let better = match fold {
                Fold::Min => format!("{dice}kl1"),
                Fold::Max => format!("{dice}kh1"),
                _ => format!("count({dice}, >= 5)"),
            };
            return self.fail(
                Problem::new(Code::WrongArguments, format!("`{dice}` is one total here, not its separate dice"))
                    .at(span)
                    .write(span, better),
            );
        }
        let parts = parts.into_iter().map(|part| if fold == Fold::Count { part } else { self.settle(part) }).collect();
        let list = self.list(parts, span);
        let entry = list.ty.entry().cloned().unwrap_or_default();
        let (wanted, ty) = match fold {
            Fold::Count if entry == Type::Flag => {
                return Expr::new(Op::Fold(Fold::Sum, Box::new(list)), Type::Number, span);
            }
            Fold::Count => (entry, Type::Number),
            Fold::Any | Fold::All => (Type::Flag, Type::Flag),
            _ if entry.is_numeric() || entry == Type::Unknown => (entry.clone(), entry),
            _ => (Type::Number, Type::Number),
        };
        Expr::new(Op::Fold(fold, Box::new(self.coerce(list, &wanted.list()))), ty, span)
    }
}
