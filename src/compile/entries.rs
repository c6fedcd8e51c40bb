//! Entries that may be text or formulas: a table's column, a field, a list of options.
//!
//! The entries of one column are read alike. They are formulas if at least half of them look
//! like formulas, so that one mistyped name is reported, and one plain word that happens to be a
//! name stays a word.

use super::Compiler;
use super::names::Want;
use super::scope::Scope;
use crate::diagnostic::Text;
use crate::formula::{self, Binary, Form, Syntax};
use crate::game::*;
use crate::ruleset::{Kind, Node};
use crate::value::Arithmetic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Text,
    Formula,
}

/// Whether this is like `18-25`, which nobody writes to mean -7.
pub(super) fn is_range(text: &str) -> bool {
    text.split_once(['-', '–'])
        .is_some_and(|ends| <[&str; 2]>::from(ends).iter().all(|end| end.trim().parse::<u64>().is_ok()))
}

impl Compiler {
    pub(super) fn reading<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>, ty: Option<&Type>) -> Reading {
        match ty.map(|ty| ty.entry().unwrap_or(ty)) {
            Some(Type::Text) => Reading::Text,
            Some(_) => Reading::Formula,
            None if nodes.into_iter().map(|node| self.lead_of_formulas(node)).sum::<i64>() >= 0 => Reading::Formula,
            None => Reading::Text,
        }
    }

    /// How many more entries look like formulas than like text.
    fn lead_of_formulas(&self, node: &Node) -> i64 {
        match &node.kind {
            Kind::Bare(_) => 1,
            Kind::Quoted(text) if &**text == "none" => 0,
            Kind::Quoted(text) => i64::from(self.looks_like_formula(text)) * 2 - 1,
            Kind::List(nodes) => nodes.iter().map(|node| self.lead_of_formulas(node)).sum(),
            Kind::Table(_) | Kind::Broken => 0,
        }
    }

    fn looks_like_formula(&self, text: &Text) -> bool {
        if is_range(text) {
            return false;
        }
        if text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ' || c == '_')
            && !text.contains(" and ")
            && !text.contains(" or ")
            && !text.starts_with("not ")
            && !text.contains(" in ")
        {
            return self.knows_exactly(text.trim()) || matches!(&**text, "true" | "false" | "dF");
        }
        let Ok(syntax) = formula::parse(text) else {
            // A slip in dice or brackets is still a formula, and has to be reported as one.
            let first = text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            let starts_with_dice = first
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .strip_prefix('d')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            let is_prose = text.contains('{')
                || text
                    .split_whitespace()
                    .filter(|word| word.chars().all(char::is_alphabetic) && !self.knows_exactly(word))
                    .count()
                    > 0;
            return !is_prose && (starts_with_dice || self.knows_exactly(first));
        };
        let is_unit = |unit: &Text| {
            self.game.currency.coin(unit).is_some()
                || [Some(&**unit), unit.strip_suffix('s'), unit.strip_suffix("es")]
                    .into_iter()
                    .flatten()
                    .any(|name| self.knows_exactly(name))
        };
        let (mut known, mut unknown, mut has_operator) = (0, 0, false);
        let is_prose = syntax.any(&mut |part: &Syntax| {
            match &part.form {
                Form::Amounts(amounts) => return !amounts.iter().all(|(_, unit)| is_unit(unit)),
                Form::Name(name)
                    if self.knows_exactly(name)
                        || &**name == "it"
                        || super::FUNCTIONS.iter().any(|function| function.name == &**name) =>
                {
                    known += 1
                }
                Form::Name(_) => unknown += 1,
                Form::Dice(_)
                | Form::Tag(_)
                | Form::Binary(Binary::Arithmetic(Arithmetic::Add | Arithmetic::Multiply) | Binary::Compare(_), _) => {
                    has_operator = true
                }
                _ => {}
            }
            false
        });
        !is_prose && (has_operator || known >= unknown)
    }

    /// One entry. Dice in it are kept as dice, to be shown or rolled where they are used.
    pub(super) fn entry(&mut self, node: &Node, reading: Reading) -> Expr {
        match (&node.kind, reading) {
            (Kind::Quoted(text) | Kind::Bare(text), Reading::Text) => self.template(text),
            (Kind::List(nodes), _) => {
                let entries = nodes.iter().map(|node| self.entry(node, reading)).collect();
                self.list(entries, node.span)
            }
            _ => {
                let expr = self.formula_for(node, Want::Thing);
                if expr.rolls && expr.ty == Type::Number && self.is_sum_of_dice(&expr) {
                    self.build_dice(expr)
                } else {
                    expr
                }
            }
        }
    }

    /// A lone value that may be a word, such as a stat's start or a choice's default.
    pub(super) fn text_or_formula(&mut self, node: &Node, ty: Option<&Type>) -> Expr {
        let reading = self.reading([node], ty.filter(|ty| ty.entry().unwrap_or(ty) != &Type::Text));
        let is_word =
            ty == Some(&Type::Text) && node.text().is_some_and(|text| &**text == "none" || text.parse::<i64>().is_ok());
        let expr = if reading == Reading::Text || is_word {
            self.entry(node, Reading::Text)
        } else {
            self.formula_for(node, if ty == Some(&Type::Thing) { Want::Thing } else { Want::Any })
        };
        match ty {
            Some(Type::Text) if expr.ty == Type::Thing => self.entry(node, Reading::Text),
            Some(ty) => self.coerce(expr, ty),
            None => expr,
        }
    }

    /// Compiles the entries of one column to functions of one type.
    pub(super) fn column(
        &mut self,
        nodes: &[&Node],
        scope: &Scope,
        declared: Option<Type>,
    ) -> (Vec<FunctionId>, Type, bool) {
        let reading = self.reading(nodes.iter().copied(), declared.as_ref());
        let (mut bodies, scopes): (Vec<Expr>, Vec<Scope>) =
            nodes.iter().map(|node| self.within(scope.clone(), |compiler| compiler.entry(node, reading))).unzip();
        if declared.is_none() {
            self.prefer_stats(&mut bodies);
        }
        let ty = match declared {
            Some(ty)
                if ty.entry().is_none() && bodies.iter().any(|body| body.ty.entry().is_some()) && ty != Type::Money =>
            {
                ty.list()
            }
            Some(ty) => ty,
            None => self.common_type(bodies.iter().map(|body| (body.ty.clone(), body.span))),
        };
        let functions: Vec<FunctionId> = bodies
            .into_iter()
            .zip(scopes)
            .map(|(body, scope)| self.function(scope, |compiler| compiler.coerce(body, &ty)))
            .collect();
        let rolls = functions.iter().any(|&function| self.game.functions[function].body.rolls);
        (functions, ty, rolls)
    }

    /// Entries that hold steps. Each function gives the routine.
    pub(super) fn step_column(
        &mut self,
        steps: Vec<(Vec<crate::ruleset::Step>, crate::diagnostic::Span)>,
        scope: &Scope,
    ) -> Vec<FunctionId> {
        let compile = |(steps, span)| {
            let routine = self.game.routines.push(Routine::default());
            self.deferred.push((routine, steps, scope.clone()));
            self.function(scope.clone(), |_| Expr::constant(routine.value(), Type::Steps, span))
        };
        steps.into_iter().map(compile).collect()
    }
}
