//! Steps that set something: `STR = 3d6`, `let total = 2d6`, `it.charges -= 1`.

use crate::compile::draft::Draft;
use crate::compile::fit::{arithmetic, build, coerce, links, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Symbol;
use crate::compile::naming;
use crate::compile::scope::Local;
use crate::compile::steps::coder::Coder;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::formula::{self, Form, Statement, Syntax};
use crate::game::*;
use crate::value::Arithmetic;

pub fn statement(coder: &mut Coder, text: &Text) {
    let statement = match formula::parse_statement(text) {
        Ok(statement) => statement,
        Err(problem) => return coder.typer.draft.problems.push(problem),
    };
    match coins_of(coder.typer.draft, &statement) {
        Some(parts) => parts.iter().for_each(|(part, coin)| code(coder, part, text, *coin)),
        None => code(coder, &statement, text, None),
    }
}

/// Where coins are kept, `money += 3 gold 20 silver` is a step for each coin.
fn coins_of(draft: &Draft, statement: &Statement) -> Option<Vec<(Statement, Option<usize>)>> {
    fn terms(sum: &Syntax) -> Vec<Syntax> {
        let amount = |amount: &(Syntax, Text)| Syntax {
            form: Form::Amounts(vec![amount.clone()]),
            span: amount.0.span.to(amount.1.span),
        };
        match &sum.form {
            Form::Amounts(amounts) => amounts.iter().map(amount).collect(),
            Form::Binary(formula::Binary::Arithmetic(Arithmetic::Add), sides) => sides.iter().flat_map(terms).collect(),
            _ => vec![sum.clone()],
        }
    }
    let (currency, operator) = (&draft.game.currency, statement.operator);
    let is_money =
        statement.target.name().is_some_and(|name| draft.game.value(name) == draft.game.money) && !statement.is_let;
    (currency.keeps_coins && is_money && matches!(operator, None | Some(Arithmetic::Add | Arithmetic::Subtract)))
        .then_some(())?;
    let terms = terms(&statement.value);
    // A later part would see the money as an earlier one has left it.
    let is_named = |part: &Syntax| part.name().is_some_and(|name| draft.game.value(name) == draft.game.money);
    let terms = if terms.iter().skip(1).any(|term| term.any(&mut |part| is_named(part))) {
        vec![statement.value.clone()]
    } else {
        terms
    };
    let part = |(index, value): (usize, Syntax)| {
        let mut coins = Vec::new();
        value.any(&mut |part| {
            if let Form::Amounts(amounts) = &part.form {
                coins.extend(amounts.iter().filter_map(|(_, unit)| currency.place_of(unit)));
            }
            false
        });
        let operator = operator.or((index > 0).then_some(Arithmetic::Add));
        (Statement { operator, value, ..statement.clone() }, coins.last().copied())
    };
    Some(terms.into_iter().enumerate().map(part).collect())
}

fn code(coder: &mut Coder, statement: &Statement, text: &Text, coin: Option<usize>) {
    let name = coder.typer.draft.quote(statement.target.span);
    let compiled =
        if statement.is_let { let_statement(coder.typer, statement) } else { assignment(coder.typer, statement) };
    if let Some((place, value)) = compiled {
        let name = if let Place::Stat(stat) = place { coder.typer.draft.game.values[stat].name.clone() } else { name };
        let named = if let (Place::Local(local), true, Type::Stat) = (&place, statement.is_let, &value.ty) {
            Some(*local)
        } else {
            None
        };
        let place =
            if let (Place::Stat(money), Some(coin)) = (&place, coin) { Place::Purse(*money, coin) } else { place };
        coder.emit(Does::Assign(place, value), text.span, Some(&name));
        named.into_iter().for_each(|local| snapshot(coder, local, text.span));
    }
}

/// A `let` that names a stat keeps its name, and the value that it has now.
fn snapshot(coder: &mut Coder, named: LocalId, span: Span) {
    let (value, local) = (
        build::deref(
            coder.typer.draft,
            Expr::new(Op::Local(named), Type::Stat, Span { end: span.start, ..span }),
            false,
        ),
        coder.typer.draft.scope.temporary(),
    );
    coder.emit(Does::Assign(Place::Local(local), value), span, None);
    coder.typer.draft.scope.snapshots.push((named, local));
}

fn let_statement(typer: &mut Typer, statement: &Statement) -> Option<(Place, Expr)> {
    let value = typer.expr(&statement.value, Want::Any);
    // A stat that a field or table names stays a stat; a loop's stat gives its value now.
    let names_stat = statement.value.name().is_none_or(|name| typer.draft.scope.find(name).is_none());
    let value = coerce::roll_tables(typer.draft, value);
    let value = if value.ty == Type::Stat && names_stat { value } else { kept(typer, value) };
    let (Some(name), None) = (statement.target.name(), statement.operator) else {
        typer.draft.problems.push(
            Problem::new(Code::BadStep, "`let` gives a value a new name")
                .at(statement.target.span)
                .help("write it like \"let total = 2d6\""),
        );
        return None;
    };
    let local = naming::declare_local(typer.draft, name, value.ty.clone());
    typer.draft.scope.first_values.push((local, value.clone().into()));
    Some((Place::Local(local), value))
}

/// A value as it is kept: rolled, unless it was written as `dice(...)`.
pub fn kept(typer: &mut Typer, value: Expr) -> Expr {
    if value.ty == Type::Steps {
        return typer.draft.fail(
            Problem::new(Code::WrongType, "steps cannot be kept")
                .at(value.span)
                .help("run them with `{ run = \"...\" }`"),
        );
    }
    let value = if matches!(value.op, Op::BuildDice(_)) { value } else { coerce::settle(typer.draft, value) };
    lists::not_a_plain_list(typer.draft, value)
}

/// `home = homes` takes one entry, as it would from a table with dice.
fn pick_from_plain_list(typer: &Typer, value: &Syntax) -> Option<Syntax> {
    let name = value.name().filter(|name| typer.draft.scope.find(name).is_none())?;
    let (Symbol::List(_), _) = Key::find(&typer.draft.known.symbols, name)? else { return None };
    let pick = Syntax { form: Form::Name(Text::new("pick", value.span)), span: value.span };
    Some(Syntax { form: Form::Call(Box::new(pick), vec![value.clone()]), span: value.span })
}

fn assignment(typer: &mut Typer, statement: &Statement) -> Option<(Place, Expr)> {
    let Statement { target, operator, value, .. } = statement;
    let place = place(typer, target);
    typer.draft.scope.assigning = match &place {
        Some(Place::Stat(stat)) => Some(Op::Const(stat.value())),
        Some(Place::Named { member: None, stat }) => Some(stat.op.clone()),
        _ => None,
    };
    let holds_thing = match &place {
        Some(Place::Stat(stat)) => typer.draft.game.values[*stat].ty == Type::Thing,
        Some(Place::Named { stat, .. }) => stat.ty.stat_type() == Some(&Type::Thing),
        _ => false,
    };
    let picked = pick_from_plain_list(typer, value).filter(|_| operator.is_none());
    let mut expr = typer.expr(picked.as_ref().unwrap_or(value), if holds_thing { Want::Thing } else { Want::Any });
    let place = place.inspect(|place| {
        if let Some(operator) = *operator {
            if let (Place::Stat(stat), Type::Money) = (place, &expr.ty) {
                typer.learn_type(*stat, &expr.ty, target.span);
            }
            if let Place::Stat(stat) = place
                && typer.starts_empty(*stat)
            {
                expr = kept(typer, std::mem::take(&mut expr));
                typer.learn_type(*stat, &expr.ty.entry().unwrap_or(&expr.ty).clone().list(), target.span);
            }
            let old = typer.expr(target, Want::Link);
            let old = if matches!(place, Place::Named { .. }) { links::base(typer.draft, old) } else { old };
            expr = arithmetic::arithmetic(
                typer.draft,
                operator,
                old,
                std::mem::take(&mut expr),
                target.span.to(value.span),
            );
        }
    });
    let compiled = place.map(|place| {
        let stat = match &place {
            Place::Stat(stat) => Some(*stat),
            Place::Named { stat, .. } => stat.as_const().map(ValueId::of),
            _ => None,
        };
        let ty = match (stat, &place) {
            (Some(stat), _) if matches!(typer.draft.game.values[stat].ty, Type::Dice | Type::Stat | Type::Table(_)) => {
                typer.draft.game.values[stat].ty.clone()
            }
            (Some(stat), _) => {
                expr = kept(typer, std::mem::take(&mut expr));
                expr = lists::not_a_list_of_words(typer.draft, std::mem::take(&mut expr));
                typer.learn_type(stat, &expr.ty, target.span)
            }
            (_, Place::Named { stat, .. }) => {
                let ty = stat.ty.stat_type().cloned().unwrap_or_default();
                if !matches!(ty, Type::Dice | Type::Stat | Type::Table(_)) {
                    expr = kept(typer, std::mem::take(&mut expr));
                    typer.learn_types_through(stat, &expr.ty, target.span);
                }
                ty
            }
            _ => typer.expr(target, Want::Any).ty,
        };
        (place, coerce::coerce(typer.draft, expr, &ty))
    });
    typer.draft.scope.assigning = None;
    compiled
}

pub fn place(typer: &mut Typer, target: &Syntax) -> Option<Place> {
    if let Some(name) = target.name().filter(|name| typer.draft.scope.find(name).is_none()) {
        return naming::stat_named(typer.draft, name).map(Place::Stat);
    }
    if let Form::Field(owner, name) = &target.form
        && let member @ Expr { ty: Type::Member, .. } = typer.expr(owner, Want::Any)
    {
        let stat = Expr::constant(naming::stat_named(typer.draft, name)?.value(), Type::Stat, name.span);
        return Some(Place::Named { member: Some(Box::new(member)), stat: Box::new(stat) });
    }
    let expr = typer.expr(target, Want::Link);
    match expr.op {
        _ if expr.ty == Type::Unknown => None,
        Op::Local(local) if typer.draft.scope.snapshots.iter().any(|(named, _)| *named == local) => {
            let source = typer.draft.scope.first_value(local).map(|value| value.span).unwrap_or_default();
            let (name, written) = (typer.draft.quote(target.span), typer.draft.quote(source));
            let problem = Problem::new(
                Code::TwoReadings,
                format!("this could change the stat that `{name}` names, or only `{name}`"),
            )
            .at(target.span);
            let problem = problem
                .label(source, "this names a stat")
                .either(source, [(format!("{written} + 0"), "there, for a passing number")]);
            typer.draft.problems.push(problem.also(format!(
                "to change the stat, put the step inside `{{ each = \"{name}\", in = \"{written}\", do = [...] }}`"
            )));
            None
        }
        Op::Const(stat) if expr.ty == Type::Stat => Some(Place::Stat(ValueId::of(stat))),
        _ if expr.ty.stat_type().is_some() && !expr.rolls => Some(Place::Named { member: None, stat: Box::new(expr) }),
        Op::Local(local) if let Some(name) = target.name().filter(|name| &*name.key() != "it") => {
            links::check_not_a_copy(typer.draft, local, name);
            Some(Place::Local(local))
        }
        Op::Property(thing, Property::Name)
            if let Some(name) = typer.draft.game.own_state.name.filter(|_| !thing.rolls) =>
        {
            Some(Place::State(thing, name))
        }
        Op::Field(thing, field)
            if typer.draft.game.fields[field].is_state && !typer.draft.game.own_state.has(field) && !thing.rolls =>
        {
            Some(Place::State(thing, field))
        }
        _ => {
            let problem = Problem::new(Code::NotAStat, format!("`{}` cannot be set", typer.draft.quote(target.span)))
                .at(target.span);
            typer.draft.problems.push(problem.help(
                "a step can set a stat, a local value, or a thing's `state`; `give` and `take` change what is held",
            ));
            None
        }
    }
}

/// Where a choice or a recruit goes: the stat of that name, or else a local value.
pub fn destination(typer: &mut Typer, name: &Text, ty: &Type) -> Option<Place> {
    let (place, known) = match typer.draft.scope.find(name).cloned() {
        Some(Local { op: Op::Local(local), ty, .. }) => (Place::Local(local), ty),
        None if typer.draft.known.symbols.contains_key(&name.key()) => {
            let stat = naming::stat_named(typer.draft, name)?;
            (Place::Stat(stat), typer.learn_type(stat, ty, name.span))
        }
        _ => return Some(Place::Local(naming::declare_local(typer.draft, name, ty.clone()))),
    };
    let is_plain_money = known == Type::Money && *ty == Type::Number && !typer.draft.game.currency.has_several_coins();
    if known != *ty && known != Type::Unknown && *ty != Type::Unknown && !is_plain_money {
        let problem =
            Problem::new(Code::WrongType, format!("`{name}` is {known}, but this step gives it {ty}")).at(name.span);
        typer.draft.problems.push(problem.help("send the result to another name with `into`"));
    }
    Some(place)
}
