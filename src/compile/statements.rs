//! Steps that set something: `STR = 3d6`, `let total = 2d6`, `it.charges -= 1`.

use super::names::Want;
use super::{Compiler, Symbol};
use crate::diagnostic::{Code, Problem, Span, Text, words};
use crate::formula::{self, Form, Statement, Syntax};
use crate::game::*;

impl Compiler {
    pub(super) fn statement(&mut self, text: &Text) {
        let statement = match formula::parse_statement(text) {
            Ok(statement) => statement,
            Err(problem) => return self.problems.push(problem),
        };
        let name = self.quote(statement.target.span);
        let compiled = if statement.is_let { self.let_statement(&statement) } else { self.assignment(&statement) };
        if let Some((place, value)) = compiled {
            let name = if let Place::Stat(stat) = place { self.game.values[stat].name.clone() } else { name };
            let named = if let (Place::Local(local), true, Type::Stat) = (&place, statement.is_let, &value.ty) {
                Some(*local)
            } else {
                None
            };
            self.emit(Does::Assign(place, value), text.span, Some(&name));
            named.into_iter().for_each(|local| self.snapshot(local, text.span));
        }
    }

    /// A `let` that names a stat keeps its name, and the value that it has now.
    fn snapshot(&mut self, named: LocalId, span: Span) {
        let (value, local) = (
            self.deref(Expr::new(Op::Local(named), Type::Stat, Span { end: span.start, ..span }), false),
            self.scope.temporary(),
        );
        self.emit(Does::Assign(Place::Local(local), value), span, None);
        self.scope.snapshots.push((named, local));
    }

    fn let_statement(&mut self, statement: &Statement) -> Option<(Place, Expr)> {
        let value = self.expr(&statement.value, Want::Any);
        // A stat that a field or table names stays a stat; a loop's stat gives its value now.
        let names_stat = statement.value.name().is_none_or(|name| self.scope.find(name).is_none());
        let value = self.roll_tables(value);
        let value = if value.ty == Type::Stat && names_stat { value } else { self.kept(value) };
        let (Some(name), None) = (statement.target.name(), statement.operator) else {
            self.problems.push(
                Problem::new(Code::BadStep, "`let` gives a value a new name")
                    .at(statement.target.span)
                    .help("write it like \"let total = 2d6\""),
            );
            return None;
        };
        let local = self.declare_local(name, value.ty.clone());
        self.scope.first_values.push((local, value.clone().into()));
        Some((Place::Local(local), value))
    }

    /// A value as it is kept: rolled, unless it was written as `dice(...)`.
    fn kept(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Steps {
            return self.fail(
                Problem::new(Code::WrongType, "steps cannot be kept")
                    .at(value.span)
                    .help("run them with `{ run = \"...\" }`"),
            );
        }
        let value = if matches!(value.op, Op::BuildDice(_)) { value } else { self.settle(value) };
        self.not_a_plain_list(value)
    }

    /// `home = homes` takes one entry, as it would from a table with dice.
    fn pick_from_plain_list(&self, value: &Syntax) -> Option<Syntax> {
        let name = value.name().filter(|name| self.scope.find(name).is_none())?;
        let (Symbol::List(_), _) = self.known.symbols.get(&name.key())? else { return None };
        let pick = Syntax { form: Form::Name(Text::new("pick", value.span)), span: value.span };
        Some(Syntax { form: Form::Call(Box::new(pick), vec![value.clone()]), span: value.span })
    }

    fn assignment(&mut self, statement: &Statement) -> Option<(Place, Expr)> {
        let Statement { target, operator, value, .. } = statement;
        let place = self.place(target);
        self.scope.assigning = match &place {
            Some(Place::Stat(stat)) => Some(Op::Const(stat.value())),
            Some(Place::Named { member: None, stat }) => Some(stat.op.clone()),
            _ => None,
        };
        let holds_thing = match &place {
            Some(Place::Stat(stat)) => self.game.values[*stat].ty == Type::Thing,
            Some(Place::Named { stat, .. }) => stat.ty.stat_type() == Some(&Type::Thing),
            _ => false,
        };
        let picked = self.pick_from_plain_list(value).filter(|_| operator.is_none());
        let mut expr = self.expr(picked.as_ref().unwrap_or(value), if holds_thing { Want::Thing } else { Want::Any });
        let place = place.inspect(|place| {
            if let Some(operator) = *operator {
                if let (Place::Stat(stat), Type::Money) = (place, &expr.ty) {
                    self.learn_type(*stat, &expr.ty, target.span);
                }
                let old = self.expr(target, Want::Link);
                let old = if matches!(place, Place::Named { .. }) { self.base(old) } else { old };
                expr = self.arithmetic(operator, old, std::mem::take(&mut expr), target.span.to(value.span));
            }
        });
        let compiled = place.map(|place| {
            let stat = match &place {
                Place::Stat(stat) => Some(*stat),
                Place::Named { stat, .. } => stat.as_const().map(ValueId::of),
                _ => None,
            };
            let ty = match (stat, &place) {
                (Some(stat), _) if matches!(self.game.values[stat].ty, Type::Dice | Type::Stat | Type::Table(_)) => {
                    self.game.values[stat].ty.clone()
                }
                (Some(stat), _) => {
                    expr = self.kept(std::mem::take(&mut expr));
                    expr = self.not_a_list_of_words(std::mem::take(&mut expr));
                    self.learn_type(stat, &expr.ty, target.span)
                }
                (_, Place::Named { stat, .. }) => {
                    let ty = stat.ty.stat_type().cloned().unwrap_or_default();
                    if !matches!(ty, Type::Dice | Type::Stat | Type::Table(_)) {
                        expr = self.kept(std::mem::take(&mut expr));
                        self.learn_types_through(stat, &expr.ty, target.span);
                    }
                    ty
                }
                _ => self.expr(target, Want::Any).ty,
            };
            (place, self.coerce(expr, &ty))
        });
        self.scope.assigning = None;
        compiled
    }

    fn place(&mut self, target: &Syntax) -> Option<Place> {
        if let Some(name) = target.name().filter(|name| self.scope.find(name).is_none()) {
            return self.stat_named(name).map(Place::Stat);
        }
        if let Form::Field(owner, name) = &target.form
            && let member @ Expr { ty: Type::Member, .. } = self.expr(owner, Want::Any)
        {
            let stat = Expr::constant(self.stat_named(name)?.value(), Type::Stat, name.span);
            return Some(Place::Named { member: Some(Box::new(member)), stat: Box::new(stat) });
        }
        let expr = self.expr(target, Want::Link);
        match expr.op {
            _ if expr.ty == Type::Unknown => None,
            Op::Local(local) if self.scope.snapshots.iter().any(|(named, _)| *named == local) => {
                let source = self.scope.first_value(local).map(|value| value.span).unwrap_or_default();
                let (name, written) = (self.quote(target.span), self.quote(source));
                let problem = Problem::new(
                    Code::TwoReadings,
                    format!("this could change the stat that `{name}` names, or only `{name}`"),
                )
                .at(target.span);
                let problem = problem
                    .label(source, "this names a stat")
                    .either(source, [(format!("{written} + 0"), "there, for a passing number")]);
                self.problems.push(problem.also(format!(
                    "to change the stat, put the step inside `{{ each = \"{name}\", in = \"{written}\", do = [...] }}`"
                )));
                None
            }
            Op::Const(stat) if expr.ty == Type::Stat => Some(Place::Stat(ValueId::of(stat))),
            _ if expr.ty.stat_type().is_some() && !expr.rolls => {
                Some(Place::Named { member: None, stat: Box::new(expr) })
            }
            Op::Local(local) if let Some(name) = target.name().filter(|name| &*name.key() != "it") => {
                self.check_not_a_copy(local, name);
                Some(Place::Local(local))
            }
            Op::Field(thing, field) if self.game.fields[field].is_state && !thing.rolls => {
                Some(Place::State(thing, field))
            }
            _ => {
                let problem = Problem::new(Code::NotAStat, format!("`{}` cannot be set", self.quote(target.span)))
                    .at(target.span);
                self.problems.push(problem.help(
                    "a step can set a stat, a local value, or a thing's `state`; `give` and `take` change what is held",
                ));
                None
            }
        }
    }

    /// The stat of this name. Anything else is reported.
    pub(super) fn stat_named(&mut self, name: &Text) -> Option<ValueId> {
        let problem = match self.known.symbols.get(&name.key()).cloned() {
            Some((Symbol::Value(id), definition)) if id.index() < self.game.stat_count => {
                self.refer_to_change(name.span, definition.span);
                return Some(id);
            }
            Some((symbol, definition)) => {
                let what = if matches!(symbol, Symbol::Table(_) | Symbol::List(_)) {
                    "a table"
                } else {
                    "worked out from its formula"
                };
                let problem = Problem::new(Code::NotAStat, format!("`{name}` is {what}, so it cannot be set"))
                    .at(name.span)
                    .label(definition.span, "defined here");
                problem.help(if self.is_typed {
                    "change a stat that it uses, or give a custom item with `--bonus`"
                } else {
                    "to keep a value that steps set, move it to [stats]"
                })
            }
            None if let Some(problem) = self.removed_but_used(name) => problem,
            None if self.is_excused(name) && self.problems.errors() > 0 => return None,
            None => {
                let problem = Problem::new(Code::UnknownName, format!("there is no stat called `{name}`"))
                    .label(name.span, "not under [stats]");
                let problem = problem.suggest(name, self.game.stats().map(|(_, stat)| &stat.name));
                if problem.help.is_none() {
                    self.excused.insert(name.key());
                }
                problem.or_help(match &*name.key() {
                    "money" => "add a [money] section, such as `coins = { gold = 1 }`".to_owned(),
                    _ if self.is_typed => {
                        format!("the stats are {}", words::names(self.game.stats().map(|(_, stat)| &stat.name), "and"))
                    }
                    _ => format!(
                        "add `{name} = \"{}\"` under [stats], or for a passing value write \"let {name} = ...\"",
                        words::title(name)
                    ),
                })
            }
        };
        self.problems.push(problem);
        None
    }

    /// Where a choice or a recruit goes: the stat of that name, or else a local value.
    pub(super) fn destination(&mut self, name: &Text, ty: &Type) -> Option<Place> {
        let (place, known) = match self.scope.find(name).cloned() {
            Some(super::scope::Local { op: Op::Local(local), ty, .. }) => (Place::Local(local), ty),
            None if self.known.symbols.contains_key(&name.key()) => {
                let stat = self.stat_named(name)?;
                (Place::Stat(stat), self.learn_type(stat, ty, name.span))
            }
            _ => return Some(Place::Local(self.declare_local(name, ty.clone()))),
        };
        let is_plain_money = known == Type::Money && *ty == Type::Number && !self.game.currency.has_several_coins();
        if known != *ty && known != Type::Unknown && *ty != Type::Unknown && !is_plain_money {
            let problem = Problem::new(Code::WrongType, format!("`{name}` is {known}, but this step gives it {ty}"))
                .at(name.span);
            self.problems.push(problem.help("send the result to another name with `into`"));
        }
        Some(place)
    }
}
