//! The ruleset's own functions and named rolls. Each is compiled once for each mix of types.

use crate::compile::draft::Draft;
use crate::compile::fit::{build, coerce};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::{Symbol, Template};
use crate::compile::naming;
use crate::compile::scope::Scope;
use crate::compile::vocabulary::{FUNCTIONS, Want};
use crate::diagnostic::{Code, Problem, Span, Text, words};
use crate::formula::{Form, Syntax};
use crate::game::*;

/// A named roll's total, with what things add to it.
fn boosted(draft: &mut Draft, body: Expr, template: usize) -> Expr {
    let (body, Template { key, boosted, .. }) = (coerce::settle(draft, body), &draft.known.templates[template]);
    let (Some((roll, bonus)), span) = (*boosted, body.span) else { return body };
    if !matches!(body.ty, Type::Number | Type::Unknown) {
        let problem =
            Problem::new(Code::WrongType, format!("`{key}` gives {}, so nothing can be added to it", body.ty));
        return draft.fail(
            problem
                .at(bonus)
                .label(span, "the roll")
                .help("give its dice a roll of their own, and aim the bonus there"),
        );
    }
    let (ty, added) = (body.ty.clone(), Expr::new(Op::RollBonus(roll), Type::Number, Span { start: span.end, ..span }));
    Expr::new(Op::Arithmetic(crate::value::Arithmetic::Add, Box::new([body, added])), ty, span)
}

impl Typer<'_> {
    pub fn call(&mut self, callee: &Syntax, arguments: &[Syntax], want: Want, span: Span) -> Expr {
        if let Some(name) = callee.name() {
            let key = name.key();
            if let Some(function) = FUNCTIONS.iter().find(|function| function.name == &*key) {
                return self.built_in(function, callee, arguments, want, span);
            }
            match self.draft.known.symbols.get(&key) {
                Some(&(Symbol::Template(template), ref definition)) => {
                    self.draft.refer(name.span, definition.span);
                    return self.call_template(template, name, arguments, span);
                }
                None if self.draft.scope.find(name).is_none()
                    && !self.draft.is_excused(name)
                    && naming::removed_but_used(self.draft, name).is_none() =>
                {
                    let callable = self
                        .draft
                        .known
                        .symbols
                        .values()
                        .filter(|(symbol, _)| !matches!(symbol, Symbol::Value(_)))
                        .map(|(_, name)| &**name);
                    let problem =
                        Problem::new(Code::UnknownName, format!("there is no function or table called `{name}`"))
                            .label(name.span, "not defined");
                    let problem = problem.suggest(name, callable.chain(FUNCTIONS.iter().map(|function| function.name)));
                    self.draft.problems.push(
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
                let written = self.draft.quote(callee.span);
                let problem = Problem::new(Code::WrongType, format!("`{written}` is {ty}, not a function or table"))
                    .at(callee.span);
                self.draft.fail(problem.help(format!("to multiply, write `{written} * (...)`")))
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

    pub fn index(&mut self, list: Expr, position: &Syntax, span: Span) -> Expr {
        let ty = list.ty.entry().cloned().unwrap_or_default();
        Expr::new(Op::Index(Box::new([list, self.wanted(position, &Type::Number)])), ty, span)
    }

    pub fn call_template(&mut self, template: usize, name: &Text, arguments: &[Syntax], span: Span) -> Expr {
        let Template { key, inputs, needs_stat, .. } = &self.draft.known.templates[template];
        if inputs.len() != arguments.len() {
            let problem = Problem::new(
                Code::WrongArguments,
                format!("`{name}` takes {}, but is given {}", words::count(inputs.len(), "value"), arguments.len()),
            );
            return self.draft.fail(problem.at(span).help(format!("write it like `{key}`")));
        }
        let needs_stat = needs_stat.clone();
        let argument = |(syntax, needs_stat): (&Syntax, bool)| {
            let expr = self.expr(syntax, Want::Any);
            match build::as_stat(self.draft, &expr) {
                Some(stat) if needs_stat => stat,
                Some(_) => coerce::settle(self.draft, expr),
                None if matches!(expr.ty, Type::Table(_)) && matches!(expr.op, Op::Lookup(..)) => {
                    coerce::settle(self.draft, expr)
                }
                None => expr,
            }
        };
        let arguments: Vec<Expr> = arguments.iter().zip(needs_stat).map(argument).collect();
        let function = self.instance(template, arguments.iter().map(|argument| argument.ty.clone()).collect(), span);
        let body = &self.draft.game.functions[function].body;
        Expr::new(Op::Call(function, arguments), body.ty.clone(), span).rolling(body.rolls)
    }

    pub fn instance(&mut self, index: usize, types: Vec<Type>, at: Span) -> FunctionId {
        let template = &self.draft.known.templates[index];
        if let Some(function) = template.compiling {
            self.looped_at = Some(at);
            return function;
        }
        if let Some(&(_, function)) = template.instances.iter().find(|(known, _)| *known == types) {
            return function;
        }
        let (key, inputs, derived, may_roll) =
            (template.key.clone(), template.inputs.clone(), template.derived.clone(), template.may_roll);
        let (parsed, function) = (template.body.clone(), self.draft.game.functions.push(Function::default()));
        if !self.has_room(at) {
            return function;
        }
        self.draft.known.templates[index].compiling = Some(function);
        self.fill(function, Scope::default(), |typer| {
            for (input, ty) in inputs.iter().zip(&types) {
                naming::declare_local(typer.draft, input, ty.clone());
            }
            let body = match parsed {
                Some(syntax) => typer.expr(&syntax, Want::Any),
                None => typer.formula(&derived.formula),
            };
            if may_roll { boosted(typer.draft, body, index) } else { coerce::without_dice(typer.draft, body, &key) }
        });
        if let Some(ladder) = derived.ladder.as_ref().and_then(|ladder| naming::table_named(self.draft, ladder)) {
            self.draft.game.functions[function].ladder = Some(ladder);
        }
        self.draft.game.functions[function].signed |= derived.signed;
        if build::is_sum_of_dice(self.draft, &self.draft.game.functions[function].body) {
            self.draft.game.sums_of_dice.insert(function);
        }
        self.draft.known.templates[index].compiling = None;
        self.draft.known.templates[index].instances.push((types, function));
        function
    }

    /// A function that nothing calls still has its names checked.
    pub fn unused_templates(&mut self) {
        for index in 0..self.draft.known.templates.len() {
            let Template { instances, inputs, key, .. } = &self.draft.known.templates[index];
            if instances.is_empty() {
                self.instance(index, vec![Type::Unknown; inputs.len()], key.span);
            }
        }
    }
}
