//! Entries that may be text or formulas: a table's column, a field, a list of options.
//!
//! Each entry is read on its own. The entries of one column then need one type, so beside text a
//! number is shown as it is written, a table is rolled, a word in a list stays a word, and whatever
//! else reads two ways is refused.

use super::names::Want;
use super::reading::Reading;
use super::scope::Scope;
use super::{Compiler, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text, is_slip, words};
use crate::formula::{Form, Syntax};
use crate::game::*;
use crate::ruleset::{Kind, Node};

/// An entry, and how it is read.
pub(super) enum Entry<'n> {
    Words(&'n Text),
    Formula(&'n Text, Syntax),
    Doubtful(&'n Text, Problem),
    List(Vec<Entry<'n>>, Span),
    /// It can only be a formula, or is of the wrong shape.
    Declared(&'n Node),
}

/// What a column is a part of.
#[derive(Clone)]
pub(super) enum Home {
    Rows,
    /// A table's `list`, by the table's name. It is plain if it has no dice.
    List {
        name: String,
        is_plain: bool,
    },
    Field(String),
}

/// What the entries of one column are compiled beside.
#[derive(Clone, Default)]
pub(super) struct Company {
    /// The first entry that is plain words.
    words: Option<Span>,
    has_text: bool,
    has_lists: bool,
    is_inside_list: bool,
    /// Whether its mistakes have been reported at its words.
    is_reported: bool,
    /// Nothing for a list that is written where it is used.
    home: Option<Home>,
}

impl<'n> Entry<'n> {
    fn leaves<'e>(&'e self, found: &mut Vec<&'e Entry<'n>>) {
        match self {
            Self::List(entries, _) => entries.iter().for_each(|entry| entry.leaves(found)),
            leaf => found.push(leaf),
        }
    }
}

impl Compiler {
    /// Whether an entry is shown as it is written when it stands beside text: a figure, or an everyday word
    /// that is a name only to rulekit itself or to `--set`.
    fn is_literal(&self, syntax: &Syntax) -> bool {
        match &syntax.form {
            Form::Amounts(amounts) => {
                syntax.is_figure() && amounts.iter().all(|(_, unit)| self.game.currency.coin(unit).is_some())
            }
            Form::None | Form::Bool(_) => true,
            Form::Name(name) if self.scope.find(name).is_none() && self.thing_in_plural(name, name.span).is_none() => {
                match self.known.symbols.get(&name.key()) {
                    Some((Symbol::Value(id), _)) => {
                        matches!(self.game.values[*id].source, ValueSource::Switch)
                            || *id == ValueId::NAME
                            || Some(*id) == self.game.money
                    }
                    symbol => symbol.is_none(),
                }
            }
            _ => syntax.is_figure(),
        }
    }

    /// Whether an entry is one word, which names something other than a table.
    fn is_word(&self, syntax: &Syntax) -> bool {
        syntax.name().is_some() && !self.is_table(syntax)
    }

    fn is_table(&self, syntax: &Syntax) -> bool {
        let symbol = syntax.name().and_then(|name| self.known.symbols.get(&name.key()));
        symbol.is_some_and(|(symbol, _)| matches!(symbol, Symbol::Table(_) | Symbol::List(_)))
    }
    pub(super) fn read_entry<'n>(&self, node: &'n Node, declared: Option<&Type>) -> Entry<'n> {
        match (&node.kind, declared.map(|ty| ty.entry().unwrap_or(ty))) {
            (Kind::List(nodes), _) => {
                Entry::List(nodes.iter().map(|node| self.read_entry(node, declared)).collect(), node.span)
            }
            (Kind::Quoted(text) | Kind::Bare(text), Some(Type::Text)) => Entry::Words(text),
            (Kind::Quoted(text) | Kind::Bare(text), None) => match self.reading(text) {
                Reading::Text | Reading::Figures if matches!(node.kind, Kind::Bare(_)) => Entry::Declared(node),
                Reading::Text | Reading::Figures => Entry::Words(text),
                Reading::Formula(syntax) => Entry::Formula(text, syntax),
                Reading::Doubtful(problem) => Entry::Doubtful(text, problem),
            },
            _ => Entry::Declared(node),
        }
    }

    /// Looks over the entries of one column, and reports the words that are out of place in it.
    pub(super) fn company(&mut self, entries: &[Entry], home: Option<Home>) -> Company {
        let mut leaves = Vec::new();
        entries.iter().for_each(|entry| entry.leaves(&mut leaves));
        let words: Vec<&Text> =
            leaves.iter().filter_map(|leaf| if let Entry::Words(text) = leaf { Some(*text) } else { None }).collect();
        let formulas =
            || leaves.iter().filter_map(|leaf| if let Entry::Formula(_, syntax) = leaf { Some(syntax) } else { None });
        let mut company = Company {
            words: words.first().map(|text| text.span),
            has_text: !words.is_empty() || formulas().any(|syntax| matches!(syntax.form, Form::Text(_))),
            has_lists: entries.iter().any(|entry| matches!(entry, Entry::List(..))),
            is_inside_list: false,
            is_reported: false,
            home,
        };
        let Some(other) = formulas()
            .find(|syntax| !matches!(syntax.form, Form::Text(_)) && (!self.is_literal(syntax) || syntax.is_figure()))
        else {
            return company;
        };
        let clashes = |syntax: &&Syntax| {
            !self.is_literal(syntax)
                && !self.is_table(syntax)
                && (matches!(syntax.form, Form::Name(_) | Form::Amounts(_) | Form::Tag(_))
                    || matches!(syntax.form, Form::Dice(_) | Form::Binary(..)) && syntax.has_dice())
        };
        // Either side of a clash could be the mistake. The count only decides which one is pointed at.
        let (clash, are_odd) = (formulas().find(clashes), formulas().filter(clashes).count() >= words.len());
        if clash.is_some() && !are_odd || clash.is_none() && !other.is_figure() {
            return company;
        }
        for word in words.into_iter().take(crate::limits::PROBLEMS) {
            let problem = match (self.slip_in(word, clash.is_some()), clash) {
                (Some(meant), _) => Problem::new(Code::UnknownName, format!("there is nothing called `{word}`"))
                    .label(word.span, "not defined")
                    .label(clash.unwrap_or(other).span, "this entry is not text")
                    .suggest(word, [meant]),
                (None, Some(clash)) => Problem::new(
                    Code::TwoReadings,
                    format!("`{}` is text, but other entries beside it are not", words::clip(word, 60)),
                )
                .label(word.span, if crate::formula::is_name(word) { "nothing has this name" } else { "text" })
                .label(clash.span, "not text")
                .help("if they are all text, put the others in single quotes, or in `{...}` to work them out"),
                _ => continue,
            };
            let problem =
                if clash.is_none() { self.or_text(problem, word, &company) } else { company.declare(problem) };
            company.is_reported = true;
            if !(self.is_excused(word) && self.problems.errors() > 0) {
                self.problems.push(problem);
            }
        }
        company
    }

    /// The name that a word is nearly. Beside numbers alone, only a value could have been meant.
    fn slip_in(&self, word: &Text, among_names: bool) -> Option<String> {
        let things = self
            .game
            .things
            .iter()
            .filter(|thing| among_names && self.can_see(thing.span, word.span))
            .map(|thing| &*thing.id);
        let is_near = |known: &&str| {
            is_slip(word, known) && word.len() > 3 || among_names && Key::loose(word) == Key::loose(known)
        };
        let is_lone = word.split(' ').count() <= 3;
        self.value_names()
            .chain(things)
            .chain(["none", "true", "false"])
            .filter(|_| is_lone)
            .filter(is_near)
            .min()
            .map(str::to_owned)
    }

    /// Adds to a problem how its entry is written as text.
    fn or_text(&self, problem: Problem, text: &Text, company: &Company) -> Problem {
        let spelling = words::quoted(&format!("'{}'", text.trim()));
        let problem = match text.contains('\'') || text.len() > 200 {
            true => problem,
            false => problem
                .also(format!("if it is text, write `{spelling}`"))
                .fix(self.game.sources.with_quotes(text.span), spelling),
        };
        company.declare(problem)
    }

    /// One entry. Dice in it are kept as dice, to be shown or rolled where they are used.
    pub(super) fn entry(&mut self, entry: &Entry, company: &Company) -> Expr {
        let expr = match entry {
            Entry::Words(text) if company.is_reported => Expr::unknown(text.span),
            Entry::Words(text) => self.template(text),
            Entry::Formula(text, syntax) if self.is_as_written(syntax, company) => return self.template(text),
            Entry::Formula(text, syntax) => self.worked_out(text, syntax, Want::Thing, company),
            Entry::Doubtful(text, problem) => self.fail(self.or_text(problem.clone(), text, company)),
            Entry::Declared(node) => self.formula_for(node, Want::Thing),
            Entry::List(entries, span) => {
                let company = company.inside_list();
                let mut entries: Vec<Expr> = entries.iter().map(|entry| self.entry(entry, &company)).collect();
                self.prefer_links(&mut entries);
                return self.list(entries, *span);
            }
        };
        match (entry, company.words) {
            (Entry::Formula(text, syntax), Some(words)) => self.beside_words(expr, text, syntax, words, company),
            _ if expr.rolls && expr.ty == Type::Number && self.is_sum_of_dice(&expr) => self.build_dice(expr),
            _ => expr,
        }
    }

    fn is_as_written(&self, syntax: &Syntax, company: &Company) -> bool {
        let is_shown = match syntax.name() {
            Some(_) => {
                company.words.is_some() && (self.is_literal(syntax) || company.is_inside_list && self.is_word(syntax))
            }
            None => company.has_text && self.is_literal(syntax),
        };
        is_shown && !company.is_reported
    }

    /// An entry that was taken for a formula. If it is a wrong one, it may have been meant as text.
    fn worked_out(&mut self, text: &Text, syntax: &Syntax, want: Want, company: &Company) -> Expr {
        let errors = self.problems.errors();
        let expr = self.expr(syntax, want);
        let mut problems = std::mem::take(&mut self.problems);
        for problem in problems
            .errors_since(errors)
            .filter(|problem| problem.span().is_some_and(|span| text.span.contains(span)))
            .take(1)
        {
            if !problem.fixes.iter().any(|fix| fix.span.contains(text.span) && fix.span != text.span) {
                *problem = self.or_text(problem.clone(), text, company);
            }
        }
        self.problems = problems;
        expr
    }

    fn beside_words(&mut self, expr: Expr, text: &Text, syntax: &Syntax, words: Span, company: &Company) -> Expr {
        let (span, is_list) = (expr.span, self.usage.named_lists.contains(&expr.span));
        let shown =
            |expr: Expr| if expr.ty == Type::Text { expr } else { Expr::new(Op::Text(vec![expr]), Type::Text, span) };
        let is_rolled =
            expr.as_const().and_then(|table| self.game.tables.get(TableId::of(table))).is_some_and(Table::is_rolled);
        match &expr.ty {
            Type::Unknown => expr,
            _ if company.is_reported => Expr { ty: Type::Unknown, ..expr },
            Type::Table(gives) if is_rolled && **gives != Type::Steps => {
                let rolled = self.settle(expr);
                if company.has_lists && rolled.ty == Type::Text.list() { rolled } else { shown(rolled) }
            }
            Type::List(_)
                if is_list
                    && (!company.has_lists || matches!(company.home, Some(Home::List { is_plain: true, .. }))) =>
            {
                let (list, entry) = self.as_list(expr);
                let picked = self.settle(Expr::new(Op::Pick(Box::new(list)), entry, span));
                shown(picked)
            }
            ty if *ty.entry().unwrap_or(ty) == Type::Text && (is_list || syntax.name().is_none()) => expr,
            ty => {
                let (written, is_shown) = (text.trim(), !matches!(ty, Type::Table(_) | Type::List(_)));
                let what = if expr.rolls && expr.ty == Type::Number { &Type::Dice } else { ty };
                let problem = Problem::new(
                    Code::TwoReadings,
                    format!("`{}` could be a formula or text", words::clip(written, 60)),
                )
                .label(span, format!("this is {what}"))
                .label(words, "this is text");
                let problem = match is_shown {
                    true => problem.either(text.span, [(format!("{{{written}}}"), "to show what it comes to")]),
                    false => problem,
                };
                self.fail(self.or_text(problem, text, company))
            }
        }
    }

    /// A lone value that may be a word, such as a stat's start or a choice's default.
    pub(super) fn text_or_formula(&mut self, node: &Node, ty: Option<&Type>) -> Expr {
        let is_text = ty.is_some_and(|ty| *ty.entry().unwrap_or(ty) == Type::Text);
        let company = Company { has_text: is_text, ..Company::default() };
        let expr = match (ty, self.read_entry(node, ty.filter(|_| !is_text))) {
            (Some(ty), _) if !is_text => return self.typed(node, ty),
            (Some(_), Entry::List(..)) => {
                let entries = node.list().iter().map(|node| self.text_or_formula(node, ty)).collect();
                self.list(entries, node.span)
            }
            (Some(_), Entry::Doubtful(text, _)) => self.template(text),
            (Some(_), Entry::Formula(text, syntax)) if syntax.name().is_none() && self.is_literal(&syntax) => {
                self.template(text)
            }
            (_, Entry::Formula(text, syntax)) => match self.worked_out(text, &syntax, Want::Any, &company) {
                Expr { ty: Type::Thing, .. } if is_text => self.template(text),
                expr => expr,
            },
            (None, Entry::Words(text)) if matches!(self.reading(text), Reading::Figures) => {
                let problem =
                    Problem::new(Code::TwoReadings, format!("`{text}` could be worked out, or shown as it is"))
                        .at(text.span);
                self.fail(self.or_text(self.as_number(problem, text), text, &company))
            }
            (_, entry) => {
                let company = self.company(std::slice::from_ref(&entry), None);
                let expr = self.entry(&entry, &company);
                self.through_links(expr)
            }
        };
        match ty {
            Some(ty) => self.coerce(expr, ty),
            None => expr,
        }
    }

    /// The entries of one column. Those of a save's custom things follow the ruleset's, and never change how those are read.
    fn read_column<'n>(&self, nodes: &[&'n Node], declared: Option<&Type>) -> Vec<Entry<'n>> {
        let mut entries: Vec<Entry> = nodes.iter().map(|node| self.read_entry(node, declared)).collect();
        let is_custom = |node: &Node| Some(node.span.file) == self.loaded.custom;
        if declared.is_none() && nodes.iter().any(|node| is_custom(node)) {
            let (has_own, mut leaves) = (!nodes.iter().all(|node| is_custom(node)), Vec::new());
            entries
                .iter()
                .zip(nodes)
                .filter(|(_, node)| !(has_own && is_custom(node)))
                .for_each(|(entry, _)| entry.leaves(&mut leaves));
            let is_text = leaves.iter().any(|leaf| {
                matches!(
                    leaf,
                    Entry::Words(_) | Entry::Doubtful(..) | Entry::Formula(_, Syntax { form: Form::Text(_), .. })
                )
            });
            for (entry, node) in entries.iter_mut().zip(nodes).filter(|(_, node)| is_custom(node)) {
                *entry = self.read_entry(node, Some(if is_text { &Type::Text } else { &Type::Number }));
            }
        }
        entries
    }

    /// Compiles the entries of one column to functions of one type.
    pub(super) fn column(
        &mut self,
        nodes: &[&Node],
        scope: &Scope,
        declared: Option<Type>,
        home: Home,
    ) -> (Vec<FunctionId>, Type, bool) {
        let ((entries, company), _) = self.within(scope.clone(), |compiler| {
            let entries = compiler.read_column(nodes, declared.as_ref());
            let company = compiler.company(&entries, Some(home.clone()));
            (entries, company)
        });
        let (mut bodies, scopes): (Vec<Expr>, Vec<Scope>) =
            entries.iter().map(|entry| self.within(scope.clone(), |compiler| compiler.entry(entry, &company))).unzip();
        if !matches!(home, Home::Field(_)) && bodies.iter().any(|body| body.ty == Type::Thing) {
            bodies = bodies
                .into_iter()
                .zip(&entries)
                .map(|(body, entry)| self.not_a_group_among_things(body, entry))
                .collect();
        }
        if declared.is_none() {
            self.prefer_stats(&mut bodies);
            self.prefer_links(&mut bodies);
        }
        let ty = match declared {
            Some(ty)
                if ty.entry().is_none() && bodies.iter().any(|body| body.ty.entry().is_some()) && ty != Type::Money =>
            {
                ty.list()
            }
            Some(ty) => ty,
            None => match self.common_type(bodies.iter().map(|body| (body.ty.clone(), body.span))) {
                // Beside a row such as `1d6/2`, which can only be rolled, the other dice are rolled too.
                Type::Dice
                    if !matches!(home, Home::Field(_))
                        && bodies.iter().any(|body| body.ty == Type::Number && !self.is_sum_of_dice(body)) =>
                {
                    Type::Number
                }
                ty => ty,
            },
        };
        let functions: Vec<FunctionId> = bodies
            .into_iter()
            .zip(scopes)
            .map(|(body, scope)| self.function(scope, |compiler| compiler.coerce(body, &ty)))
            .collect();
        let rolls = functions.iter().any(|&function| self.game.functions[function].body.rolls);
        (functions, ty, rolls)
    }

    /// Beside rows of one thing each, a row that names a list or tag may well mean one of those.
    fn not_a_group_among_things(&mut self, body: Expr, entry: &Entry) -> Expr {
        let is_group = matches!(entry, Entry::Formula(_, Syntax { form: Form::Tag(_) | Form::Name(_), .. }))
            && body.ty == Type::Thing.list();
        if is_group { self.one_or_all(&body) } else { body }
    }

    /// Entries that hold steps. Each function gives the routine.
    pub(super) fn step_column(
        &mut self,
        steps: Vec<(Vec<crate::ruleset::Step>, Span)>,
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

impl Company {
    pub(super) fn inside_list(&self) -> Self {
        Self { has_lists: true, is_inside_list: true, ..self.clone() }
    }
    fn declare(&self, problem: Problem) -> Problem {
        let how = match &self.home {
            Some(Home::Rows) => "give the table `type = \"text\"`".to_owned(),
            Some(Home::List { name, .. }) => {
                format!("write the table like `{name} = {{ type = \"text\", list = [...] }}`")
            }
            Some(Home::Field(name)) => {
                format!("add `{name} = \"text\"` under [fields], which is a field's `type = \"text\"`")
            }
            None => return problem,
        };
        problem.also(format!("to keep every entry as it is written, {how}"))
    }
}
