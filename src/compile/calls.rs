//! The ruleset's own functions and named rolls. Each is compiled once for each mix of types.

use std::sync::Arc;

use super::names::Want;
use super::scope::Scope;
use super::{Compiler, FUNCTIONS, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::formula::{self, Binary, Form, Syntax};
use crate::game::*;
use crate::ruleset::declarations::Derived;
use crate::value::Comparison;

#[derive(Clone, Debug)]
pub(super) struct Template {
    key: Text,
    inputs: Vec<Text>,
    /// Whether the body needs each input as a stat, and not just as its value.
    needs_stat: Vec<bool>,
    derived: Arc<Derived>,
    may_roll: bool,
    instances: Vec<(Vec<Type>, FunctionId)>,
    compiling: Option<FunctionId>,
}

fn needs_stat(body: &Syntax, input: &str) -> bool {
    let is_input = |syntax: &Syntax| syntax.name().is_some_and(|name| Key::same(name, input));
    body.any(&mut |part| match &part.form {
        Form::Call(callee, arguments) => {
            callee.name().is_some_and(|name| Key::same(name, "base")) && arguments.iter().any(is_input)
        }
        Form::Field(owner, _) => is_input(owner),
        Form::Binary(Binary::In, sides) => is_input(&sides[0]),
        Form::Binary(Binary::Compare(Comparison::Equal | Comparison::NotEqual), sides) => {
            sides.iter().any(is_input) && sides.iter().any(|side| matches!(side.form, Form::Field(..)))
        }
        _ => false,
    })
}

impl Compiler {
    pub(super) fn add_template(&mut self, key: &Text, derived: &Derived, may_roll: bool) {
        self.require_formula(key, &derived.formula, "formula");
        let (name, inputs) = key.split_once('(').unwrap_or((key, ")"));
        if !inputs.trim_end().ends_with(')') {
            self.problems.push(
                Problem::new(Code::UnclosedBracket, "this bracket is never closed")
                    .at(key.span)
                    .write(key.span, format!("{key})")),
            );
        }
        let inputs: Vec<Text> = inputs
            .trim_end()
            .trim_end_matches(')')
            .split(',')
            .filter(|input| !input.trim().is_empty())
            .map(|input| key.part(input))
            .collect();
        let body = derived.formula.text().filter(|_| !inputs.is_empty()).and_then(|body| formula::parse(body).ok());
        let needs_stat = inputs.iter().map(|input| body.as_ref().is_some_and(|body| needs_stat(body, input))).collect();
        self.add_symbol(&key.part(name), Symbol::Template(self.known.templates.len()));
        self.known.templates.push(Template {
            key: key.clone(),
            inputs,
            needs_stat,
            derived: Arc::new(derived.clone()),
            may_roll,
            instances: Vec::new(),
            compiling: None,
        });
    }

    pub(super) fn call(&mut self, callee: &Syntax, arguments: &[Syntax], want: Want, span: Span) -> Expr {
        if let Some(name) = callee.name() {
            let key = name.key();
            if let Some(function) = FUNCTIONS.iter().find(|function| function.name == &*key) {
                return self.built_in(function, callee, arguments, want, span);
            }
            match self.known.symbols.get(&key) {
                Some(&(Symbol::Template(template), ref definition)) => {
                    self.refer(name.span, definition.span);
                    return self.call_template(template, name, arguments, span);
                }
                None if self.scope.find(name).is_none()
                    && !self.is_excused(name)
                    && self.removed_but_used(name).is_none() =>
                {
                    let callable = self
                        .known
                        .symbols
                        .values()
                        .filter(|(symbol, _)| !matches!(symbol, Symbol::Value(_)))
                        .map(|(_, name)| &**name);
                    let problem =
                        Problem::new(Code::UnknownName, format!("there is no function or table called `{name}`"))
                            .label(name.span, "not defined");
                    let problem = problem.suggest(name, callable.chain(FUNCTIONS.iter().map(|function| function.name)));
                    self.problems.push(
                        problem.or_help(format!("define it under [formulas], as in `\"{name}(n)\" = \"n / 2\"`")),
                    );
                    return self.unknown_call(Expr::unknown(span), arguments, span);
                }
                _ => {}
            }
        }
        let callee = self.expr(callee, Want::Any);
        match (callee.ty.clone(), arguments) {
            (Type::Unknown, _) => self.unknown_call(callee, arguments, span),
            (Type::Table(gives), _) => self.lookup(callee, (*gives).clone(), arguments, span),
            (Type::List(_), [position]) => self.index(callee, position, span),
            (ty, _) => {
                let written = self.quote(callee.span);
                let problem = Problem::new(Code::WrongType, format!("`{written}` is {ty}, not a function or table"))
                    .at(callee.span);
                self.fail(problem.help(format!("to multiply, write `{written} * (...)`")))
            }
        }
    }

    /// Still checks the arguments, and keeps the callee for the search for cycles.
    fn unknown_call(&mut self, callee: Expr, arguments: &[Syntax], span: Span) -> Expr {
        let parts = arguments
            .iter()
            .filter(|argument| !matches!(argument.form, Form::Threshold(..)))
            .map(|argument| self.expr(argument, Want::Any));
        Expr::new(Op::List(parts.chain([callee]).collect()), Type::Unknown, span)
    }

    pub(super) fn index(&mut self, list: Expr, position: &Syntax, span: Span) -> Expr {
        let ty = list.ty.entry().cloned().unwrap_or_default();
        Expr::new(Op::Index(Box::new([list, self.wanted(position, &Type::Number)])), ty, span)
    }

    pub(super) fn call_template(&mut self, template: usize, name: &Text, arguments: &[Syntax], span: Span) -> Expr {
        let Template { key, inputs, needs_stat, .. } = &self.known.templates[template];
        if inputs.len() != arguments.len() {
            let problem = Problem::new(
                Code::WrongArguments,
                format!("`{name}` takes {}, but is given {}", words::count(inputs.len(), "value"), arguments.len()),
            );
            return self.fail(problem.at(span).help(format!("write it like `{key}`")));
        }
        let needs_stat = needs_stat.clone();
        let argument = |(syntax, needs_stat): (&Syntax, bool)| {
            let expr = self.expr(syntax, Want::Any);
            match self.as_stat(&expr) {
                Some(stat) if needs_stat => stat,
                Some(_) => self.settle(expr),
                None if matches!(expr.ty, Type::Table(_)) && matches!(expr.op, Op::Lookup(..)) => self.settle(expr),
                None => expr,
            }
        };
        let arguments: Vec<Expr> = arguments.iter().zip(needs_stat).map(argument).collect();
        let function = self.instance(template, arguments.iter().map(|argument| argument.ty.clone()).collect(), span);
        let body = &self.game.functions[function].body;
        Expr::new(Op::Call(function, arguments), body.ty.clone(), span).rolling(body.rolls)
    }

    fn instance(&mut self, index: usize, types: Vec<Type>, at: Span) -> FunctionId {
        let template = &self.known.templates[index];
        if let Some(function) = template.compiling {
            self.looped_at = Some(at);
            return function;
        }
        if let Some(&(_, function)) = template.instances.iter().find(|(known, _)| *known == types) {
            return function;
        }
        let (key, inputs, derived, may_roll) =
            (template.key.clone(), template.inputs.clone(), template.derived.clone(), template.may_roll);
        let function = self.game.functions.push(Function::default());
        if !self.has_room(at) {
            return function;
        }
        self.known.templates[index].compiling = Some(function);
        self.fill(function, Scope::default(), |compiler| {
            for (input, ty) in inputs.iter().zip(&types) {
                compiler.declare_local(input, ty.clone());
            }
            let body = compiler.formula(&derived.formula);
            if may_roll { compiler.settle(body) } else { compiler.without_dice(body, &key) }
        });
        self.game.functions[function].signed |= derived.signed;
        if self.is_sum_of_dice(&self.game.functions[function].body) {
            self.game.sums_of_dice.insert(function);
        }
        self.known.templates[index].compiling = None;
        self.known.templates[index].instances.push((types, function));
        function
    }

    /// A function that nothing calls still has its names checked.
    pub(super) fn unused_templates(&mut self) {
        for index in 0..self.known.templates.len() {
            let Template { instances, inputs, key, .. } = &self.known.templates[index];
            if instances.is_empty() {
                self.instance(index, vec![Type::Unknown; inputs.len()], key.span);
            }
        }
    }

    pub(super) fn template_name(&self, function: FunctionId) -> Option<&str> {
        let template = self
            .known
            .templates
            .iter()
            .find(|template| template.instances.iter().any(|(_, instance)| *instance == function))?;
        template.key.split('(').next()
    }
}
