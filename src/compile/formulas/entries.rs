//! Entries that may be text or formulas: a table's column, a field, a list of options.

use crate::compile::draft::Draft;
use crate::compile::fit::{build, coerce, links, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::reading::company::{Company, Entry, Home};
use crate::compile::reading::entry::{Reading, is_range};
use crate::compile::reading::{company, entry, figures};
use crate::compile::scope::Scope;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Problem, Span, Text, words};
use crate::formula::{Form, Syntax};
use crate::game::*;
use crate::ruleset::Node;

impl Typer<'_> {
    /// One entry. Dice in it are kept as dice, to be shown or rolled where they are used.
    pub fn entry(&mut self, entry: &Entry, company: &Company) -> Expr {
        let expr = match entry {
            Entry::Words(text) if company.is_reported => Expr::unknown(text.span),
            Entry::Words(text) => self.words(text),
            Entry::Verbatim(text, ty) => self.verbatim(text, ty),
            Entry::Formula(text, syntax) if company::is_as_written(self.draft, syntax, company) => {
                return self.template(text);
            }
            Entry::Formula(text, syntax) => self.worked_out(text, syntax, Want::Thing, company),
            Entry::Doubtful(text, problem) => {
                self.draft.fail(company::or_text(self.draft, problem.clone(), text, company))
            }
            Entry::Declared(node) => self.formula_for(node, Want::Thing),
            Entry::List(entries, span) => {
                let company = company.inside_list();
                let mut entries: Vec<Expr> = entries.iter().map(|entry| self.entry(entry, &company)).collect();
                links::prefer_links(self.draft, &mut entries);
                return lists::list(self.draft, entries, *span);
            }
        };
        match (entry, company.words) {
            (Entry::Formula(text, syntax), Some(words)) => beside_words(self.draft, expr, text, syntax, words, company),
            _ if expr.rolls && expr.ty == Type::Number && build::is_sum_of_dice(self.draft, &expr) => {
                build::build_dice(self.draft, expr)
            }
            _ => expr,
        }
    }

    /// Most entries are a plain number or plain words.
    fn literal(&mut self, entry: &Entry, company: &Company, scope: &Scope) -> Option<Expr> {
        match entry {
            Entry::Formula(_, Syntax { form: Form::Number(number), span }) if !company.has_text => {
                Some(Expr::constant(*number, Type::Number, *span))
            }
            Entry::Words(text) if !company.is_reported && !scope.rolls_text && !text.contains('{') => {
                Some(self.template(text))
            }
            _ => None,
        }
    }

    /// An entry that was taken for a formula. If it is a wrong one, it may have been meant as text.
    fn worked_out(&mut self, text: &Text, syntax: &Syntax, want: Want, company: &Company) -> Expr {
        let errors = self.draft.problems.errors();
        let expr = self.expr(syntax, want);
        let mut problems = std::mem::take(&mut self.draft.problems);
        for problem in problems
            .errors_since(errors)
            .filter(|problem| problem.span().is_some_and(|span| text.span.contains(span)))
            .take(1)
        {
            if !problem.fixes.iter().any(|fix| fix.span.contains(text.span) && fix.span != text.span) {
                *problem = company::or_text(self.draft, problem.clone(), text, company);
            }
        }
        self.draft.problems = problems;
        expr
    }

    /// A lone value that may be a word, such as a stat's start or a choice's default.
    pub fn text_or_formula(&mut self, node: &Node, ty: Option<&Type>) -> Expr {
        let is_text = ty.is_some_and(|ty| *ty.entry().unwrap_or(ty) == Type::Text);
        let company = Company { has_text: is_text, ..Company::default() };
        let expr = match (ty, company::read_entry(self.draft, node, ty.filter(|_| !is_text))) {
            (Some(ty), _) if !is_text => return self.typed(node, ty),
            (Some(_), Entry::List(..)) => {
                let entries = node.list().iter().map(|node| self.text_or_formula(node, ty)).collect();
                lists::list(self.draft, entries, node.span)
            }
            (Some(_), Entry::Doubtful(text, _)) => self.template(text),
            (Some(_), Entry::Formula(text, syntax))
                if syntax.name().is_none() && company::is_literal(self.draft, &syntax) =>
            {
                self.template(text)
            }
            (_, Entry::Formula(text, syntax)) => match self.worked_out(text, &syntax, Want::Any, &company) {
                Expr { ty: Type::Thing, .. } if is_text => self.template(text),
                expr => expr,
            },
            (None, Entry::Words(text)) if matches!(entry::reading(self.draft, text), Reading::Figures) => {
                let problem =
                    Problem::new(Code::TwoReadings, format!("`{text}` could be worked out, or shown as it is"))
                        .at(text.span);
                self.draft.fail(company::or_text(
                    self.draft,
                    figures::as_number(self.draft, problem, text),
                    text,
                    &company,
                ))
            }
            (_, entry) => {
                let company = company::company(self.draft, std::slice::from_ref(&entry), None);
                let expr = self.entry(&entry, &company);
                links::through_links(self.draft, expr)
            }
        };
        match ty {
            Some(ty) => coerce::coerce(self.draft, expr, ty),
            None => expr,
        }
    }

    /// Compiles the entries of one column to functions of one type.
    pub fn column(
        &mut self,
        nodes: &[&Node],
        scope: &Scope,
        declared: Option<Type>,
        home: Home,
    ) -> (Vec<FunctionId>, Type, bool) {
        let ((entries, company), _) = self.within(scope.clone(), |typer| {
            let entries = company::read_column(typer.draft, nodes, declared.as_ref());
            let company = company::company(typer.draft, &entries, Some(home.clone()));
            (entries, company)
        });
        let (mut bodies, mut frames) = (Vec::with_capacity(entries.len()), Vec::with_capacity(entries.len()));
        self.within(scope.clone(), |typer| {
            for entry in &entries {
                bodies.push(typer.literal(entry, &company, scope).unwrap_or_else(|| typer.entry(entry, &company)));
                frames.push(typer.draft.scope.rewind_to(scope));
            }
        });
        if !matches!(home, Home::Field(_)) && bodies.iter().any(|body| body.ty == Type::Thing) {
            bodies = bodies
                .into_iter()
                .zip(&entries)
                .map(|(body, entry)| not_a_group_among_things(self.draft, body, entry))
                .collect();
        }
        if declared.is_none() {
            links::prefer_stats(self.draft, &mut bodies);
            links::prefer_links(self.draft, &mut bodies);
        }
        let ty = match declared {
            Some(ty)
                if ty.entry().is_none() && bodies.iter().any(|body| body.ty.entry().is_some()) && ty != Type::Money =>
            {
                ty.list()
            }
            Some(ty) => ty,
            None => match coerce::common_type(self.draft, bodies.iter().map(|body| (body.ty.clone(), body.span))) {
                // Beside a row such as `1d6/2`, which can only be rolled, the other dice are rolled too.
                Type::Dice
                    if !matches!(home, Home::Field(_))
                        && bodies
                            .iter()
                            .any(|body| body.ty == Type::Number && !build::is_sum_of_dice(self.draft, body)) =>
                {
                    Type::Number
                }
                ty => ty,
            },
        };

        let functions: Vec<FunctionId> = bodies
            .into_iter()
            .zip(frames)
            .map(|(body, frame)| match body.ty == ty {
                true => self.function_of(body, frame),
                false => {
                    self.function(Scope { frame, ..scope.clone() }, |typer| coerce::coerce(typer.draft, body, &ty))
                }
            })
            .collect();
        let rolls = functions.iter().any(|&function| self.draft.game.functions[function].body.rolls);
        (functions, ty, rolls)
    }

    /// Entries that hold steps. Each function gives the routine.
    pub fn step_column(&mut self, steps: Vec<(Vec<crate::ruleset::Step>, Span)>, scope: &Scope) -> Vec<FunctionId> {
        let compile = |(steps, span)| {
            let routine = self.draft.game.routines.push(Routine::default());
            self.deferred.push((routine, steps, scope.clone()));
            self.function(scope.clone(), |_| Expr::constant(routine.value(), Type::Steps, span))
        };
        steps.into_iter().map(compile).collect()
    }

    /// A list of options, and the type of one. In a written list, an inner list or a count of
    /// things is one option, where a tag is many.
    pub fn options(&mut self, node: &Node) -> (Expr, Type) {
        if !node.is_list() {
            let problem = |written: &str| {
                Problem::new(Code::WrongType, format!("`{written}` is one number, but this needs a list")).at(node.span)
            };
            let mut list = match node.text().filter(|text| is_range(text)) {
                Some(range) => {
                    self.draft.fail(problem(range).write(node.span, range.replace(' ', "").replace(['-', '–'], " to ")))
                }
                None => self.formula_for(node, Want::Link),
            };
            if list.ty == Type::Number {
                list = self.draft.fail(
                    problem(&self.draft.quote(list.span))
                        .help("it can be a range like `1 to 6`, a list like `[1, 2]`, or a tag like `#weapon`"),
                );
            }
            return lists::as_list(self.draft, list);
        }
        let whole = company::read_entry(self.draft, node, None);
        let company = company::company(self.draft, std::slice::from_ref(&whole), None).inside_list();
        let Entry::List(read, _) = &whole else { return (Expr::unknown(node.span), Type::Unknown) };
        let mut entries: Vec<Expr> = read.iter().map(|entry| self.entry(entry, &company)).collect();
        links::prefer_links(self.draft, &mut entries);
        let is_group = |(entry, node): (&Expr, &Node)| node.is_list() || matches!(entry.op, Op::Copies(_));
        let has_text =
            entries.iter().any(|entry| matches!(entry.ty.entry().unwrap_or(&entry.ty), Type::Text | Type::Unknown));
        if has_text || !entries.iter().zip(node.list()).any(is_group) {
            let list = lists::list(self.draft, entries, node.span);
            return lists::as_list(self.draft, list);
        }
        let group = Type::Thing.list();
        let as_groups = |(entry, node): (Expr, &Node)| match entry.ty.entry() {
            Some(ty) if !is_group((&entry, node)) => {
                let (span, ty) = (entry.span, ty.clone());
                let mut groups =
                    build::map(self.draft, entry, &ty, span, |draft, one| coerce::coerce(draft, one, &group));
                groups.ty = group.clone().list();
                groups
            }
            _ => coerce::coerce(self.draft, entry, &group),
        };
        let groups = entries.into_iter().zip(node.list()).map(as_groups).collect();
        (build::list_of(self.draft, groups, group.clone(), node.span), group)
    }
}

fn beside_words(draft: &mut Draft, expr: Expr, text: &Text, syntax: &Syntax, words: Span, company: &Company) -> Expr {
    let (span, is_list) = (expr.span, draft.usage.named_lists.contains(&expr.span));
    let shown =
        |expr: Expr| if expr.ty == Type::Text { expr } else { Expr::new(Op::Text(vec![expr]), Type::Text, span) };
    let is_rolled =
        expr.as_const().and_then(|table| draft.game.tables.get(TableId::of(table))).is_some_and(Table::is_rolled);
    match &expr.ty {
        Type::Unknown => expr,
        _ if company.is_reported => Expr { ty: Type::Unknown, ..expr },
        Type::Table(gives) if is_rolled && **gives != Type::Steps => {
            let rolled = coerce::settle(draft, expr);
            if company.has_lists && rolled.ty == Type::Text.list() { rolled } else { shown(rolled) }
        }
        Type::List(_)
            if is_list && (!company.has_lists || matches!(company.home, Some(Home::List { is_plain: true, .. }))) =>
        {
            let (list, entry) = lists::as_list(draft, expr);
            let picked = coerce::settle(draft, Expr::new(Op::Pick(Box::new(list)), entry, span));
            shown(picked)
        }
        ty if *ty.entry().unwrap_or(ty) == Type::Text && (is_list || syntax.name().is_none()) => expr,
        ty => {
            let (written, is_shown) = (text.trim(), !matches!(ty, Type::Table(_) | Type::List(_)));
            let what = if expr.rolls && expr.ty == Type::Number { &Type::Dice } else { ty };
            let problem =
                Problem::new(Code::TwoReadings, format!("`{}` could be a formula or text", words::clip(written, 60)))
                    .label(span, format!("this is {what}"))
                    .label(words, "this is text");
            let problem = match is_shown {
                true => problem.either(text.span, [(format!("{{{written}}}"), "to show what it comes to")]),
                false => problem,
            };
            draft.fail(company::or_text(draft, problem, text, company))
        }
    }
}

/// Beside rows of one thing each, a row that names a list or tag may well mean one of those.
fn not_a_group_among_things(draft: &mut Draft, body: Expr, entry: &Entry) -> Expr {
    let is_group = matches!(entry, Entry::Formula(_, Syntax { form: Form::Tag(_) | Form::Name(_), .. }))
        && body.ty == Type::Thing.list();
    if is_group { lists::one_or_all(draft, &body) } else { body }
}
