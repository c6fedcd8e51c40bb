//! Each verb, and the steps that hold other steps.

use super::{calls, choices, handling, statements};
use crate::compile::fit::{build, coerce};
use crate::compile::naming;
use crate::compile::scope::Local;
use crate::compile::steps::coder::Coder;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::{Formula, Step, StepKeys, Verb};
use crate::value::{Arithmetic, Comparison};

pub fn block(coder: &mut Coder, steps: &[Step]) {
    coder.nested(|coder| steps.iter().for_each(|step| code_step(coder, step)));
}

fn code_step(coder: &mut Coder, step: &Step) {
    let (verb, keys, span) = match step {
        Step::Assignment(text) => return statements::statement(coder, text),
        Step::Keyed { verb, keys, span } => (*verb, &**keys, *span),
    };
    let Some(test) = &keys.test else { return code_verb(coder, verb, keys, span) };
    let branch = branch_on(coder, test, false);
    coder.nested(|coder| code_verb(coder, verb, keys, span));
    let skip = (!keys.otherwise.is_empty()).then(|| coder.emit(Does::Jump(0), span, None));
    let otherwise = coder.code.len();
    block(coder, &keys.otherwise);
    if let Some(skip) = skip {
        coder.code[skip].does = Does::Jump(coder.code.len());
    }
    coder.close_branch(branch, otherwise, branch + 1);
}

/// A test goes by its own text, so that its dice do not depend on where it stands.
fn branch_on(coder: &mut Coder, test: &Formula, negated: bool) -> usize {
    let name = test.text().map_or("if", |text| text);
    let (test, id) = (coder.typer.typed(test, &Type::Flag), coder.step_id.take());
    let span = test.span;
    let test = if negated { Expr::new(Op::Not(Box::new(test)), Type::Flag, span) } else { test };
    let branch = coder.emit(Does::Branch { test, otherwise: 0, controls: 0..0 }, span, Some(name));
    coder.step_id = id;
    branch
}

fn code_verb(coder: &mut Coder, verb: Verb, keys: &StepKeys, span: Span) {
    let broken = Formula::default();
    let formula = |key: &'_ Option<Formula>| key.clone().unwrap_or_else(|| broken.clone());
    coder.step_id = keys.id.clone();
    let start = coder.code.len();
    match verb {
        Verb::Do => block(coder, &keys.body),
        Verb::Each => each(coder, keys, &formula(&keys.among), span),
        Verb::Repeat => {
            let times = coder.typer.typed(&formula(&keys.repeat), &Type::Number);
            counted_loop(coder, times, span, |coder, _| block(coder, &keys.body));
        }
        Verb::While => {
            let branch = branch_on(coder, &formula(&keys.as_long_as), false);
            block(coder, &keys.body);
            coder.close_loop(start, branch, span);
        }
        // The test can use what the steps named.
        Verb::Until => coder.nested(|coder| {
            keys.body.iter().for_each(|step| code_step(coder, step));
            let branch = branch_on(coder, &formula(&keys.until), true);
            coder.close_loop(start, branch, span);
        }),
        Verb::Choose => choices::choose(coder, keys, span),
        Verb::Ask => choices::choose(coder, &StepKeys { choose: keys.ask.clone(), other: true, ..keys.clone() }, span),
        Verb::Restore => handling::restore(coder, &keys.restore, span),
        Verb::Swap | Verb::Place | Verb::Spend => choices::arrange(coder, verb, keys, span),
        Verb::Give => handling::handle(coder, Handling::Give, &formula(&keys.give), keys, span),
        Verb::Take => handling::handle(coder, Handling::Take, &formula(&keys.take), keys, span),
        Verb::Buy => handling::handle(coder, Handling::Buy, &formula(&keys.buy), keys, span),
        Verb::Equip => handling::handle(coder, Handling::Equip, &formula(&keys.equip), keys, span),
        Verb::Unequip => handling::handle(coder, Handling::Unequip, &formula(&keys.unequip), keys, span),
        Verb::Run => keys.run.iter().for_each(|target| calls::run_step(coder, target, &keys.with, span)),
        Verb::Say => tell(coder, Telling::Say, &keys.say),
        Verb::Story => tell(coder, Telling::Story, &keys.story),
        Verb::Refuse => tell(coder, Telling::Refuse, &keys.refuse),
        Verb::Restart => tell(coder, Telling::Restart, &keys.restart),
        Verb::Recruit => {
            let kind = keys.recruit.as_ref().and_then(|kind| member_kind(coder, kind));
            let into = keys.into.as_ref().and_then(|name| statements::destination(coder.typer, name, &Type::Member));
            if let Some(kind) = kind {
                coder.emit(Does::Recruit { kind, into }, span, None);
            }
        }
        Verb::Become => {
            if let Some(kind) = keys.turn_into.as_ref().and_then(|kind| member_kind(coder, kind)) {
                coder.emit(Does::Become(kind), span, None);
            }
        }
        Verb::Retire => {
            let mut member = coder.typer.typed(&formula(&keys.retire), &Type::Member);
            if let Some(routine) = coder.typer.draft.game.on_retire {
                let written = member.span;
                member = Expr { span: written, ..coder.remember(member, Some("retire")) };
                let routine = Expr::constant(routine.value(), Type::Steps, span);
                as_member(coder, member.clone(), None, span, |coder| {
                    coder.emit(Does::Call { routine, arguments: Vec::new(), as_party: false }, span, None);
                });
            }
            coder.emit(Does::Retire(member), span, Some("retire"));
        }
        Verb::As => {
            let member = coder.typer.typed(&formula(&keys.member), &Type::Member);
            as_member(coder, member, Some("as"), span, |coder| block(coder, &keys.body));
        }
        Verb::Share => {
            let Some(into) = keys.into.as_ref().and_then(|name| naming::stat_named(coder.typer.draft, name)) else {
                return;
            };
            let ty = coder.typer.value_type(into, span);
            let amount = coder.typer.typed(&formula(&keys.share), if ty.is_numeric() { &ty } else { &Type::Number });
            let (amount, among) = (
                coerce::coerce(coder.typer.draft, amount, &ty),
                coder.typer.typed(&formula(&keys.between), &Type::Member.list()),
            );
            coder.emit(Does::Share { amount, among, into }, span, Some("share"));
        }
    }
    coder.step_id = None;
}

fn as_member(coder: &mut Coder, member: Expr, name: Option<&str>, span: Span, body: impl FnOnce(&mut Coder)) {
    let me = coder.remember(Expr::new(Op::Me, Type::Member, span), None);
    coder.emit(Does::Focus(member), span, name);
    body(coder);
    coder.emit(Does::Focus(me), span, None);
}

fn member_kind(coder: &mut Coder, name: &Text) -> Option<KindId> {
    let kind = naming::kind_named(coder.typer.draft, name)?;
    if kind == KindId::PARTY {
        coder.typer.draft.problems.push(
            Problem::new(Code::BadStep, "there is only one party")
                .at(name.span)
                .help("name `character`, or a kind from [kinds]"),
        );
    }
    Some(kind)
}

/// A loop whose body is given its turn, counted from 1.
fn counted_loop(coder: &mut Coder, times: Expr, span: Span, body: impl FnOnce(&mut Coder, Expr)) {
    let number = |value| Expr::constant(value, Type::Number, span);
    let (times, turn) = (coder.remember(times, Some("repeat")), coder.remember(number(0), None));
    let test = Expr::new(Op::Compare(Comparison::Less, Box::new([turn.clone(), times])), Type::Flag, span);
    let branch = coder.emit(Does::Branch { test, otherwise: 0, controls: 0..0 }, span, None);
    if let Op::Local(local) = turn.op {
        let next = build::combine(coder.typer.draft, Arithmetic::Add, turn.clone(), number(1), Type::Number, span);
        coder.emit(Does::Assign(Place::Local(local), next), span, None);
    }
    coder.nested(|coder| body(coder, turn));
    coder.close_loop(branch, branch, span);
}

pub fn each(coder: &mut Coder, keys: &StepKeys, list: &Formula, span: Span) {
    let Some(name) = &keys.each else { return };
    let (list, ty) = coder.typer.options(list);
    let stats = coder
        .typer
        .draft
        .game
        .constant_list(&list)
        .filter(|stats| ty == Type::Stat && !stats.is_empty() && !stats.contains(&crate::value::NONE));
    // A loop over named stats is written out, so that each has its own dice, and its odds need not follow the others.
    if let Some(stats) = stats.map(<[i64]>::to_vec) {
        naming::check_local(coder.typer.draft, name);
        for stat in stats {
            if coder.code.len() > limits::ROUTINE_STEPS {
                let problem = Problem::over_limit("these loops come to too many steps", limits::ROUTINE_STEPS, "step");
                return coder.typer.draft.problems.push(problem.at(name.span));
            }
            coder.unrolled.push(ValueId::of(stat));
            coder.typer.draft.scope.locals.push(Local { name: name.clone(), op: Op::Const(stat), ty: Type::Stat });
            block(coder, &keys.body);
            coder.typer.draft.scope.locals.pop();
            coder.unrolled.pop();
        }
        return;
    }
    let options = std::sync::Arc::new(scope_of_options(coder, &list));
    let list = coder.remember(list, Some(name));
    let length = Expr::new(Op::Fold(Fold::Count, Box::new(list.clone())), Type::Number, span);
    counted_loop(coder, length, span, |coder, turn| {
        let entry = Expr::new(Op::Index(Box::new([list, turn])), ty.clone(), span);
        let local = naming::declare_local(coder.typer.draft, name, ty);
        coder.typer.draft.scope.options.push((local, options));
        coder.emit(Does::Assign(Place::Local(local), entry), span, None);
        block(coder, &keys.body);
    });
}

/// What an `each` goes through. For the answers of an earlier choice, that is its options.
fn scope_of_options(coder: &Coder, list: &Expr) -> Expr {
    let chosen = if let Op::Local(local) = list.op { coder.typer.draft.scope.options_of(local) } else { None };
    chosen.unwrap_or(list).clone()
}

fn tell(coder: &mut Coder, telling: Telling, text: &Option<Text>) {
    if let Some(text) = text {
        let message = coder.typer.template(text);
        coder.emit(Does::Tell(telling, message), text.span, Some("say"));
    }
}
