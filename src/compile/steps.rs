//! Steps to a flat list of instructions.

use super::Compiler;
use super::scope::{Local, Scope};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::dice::StreamKey;
use crate::game::*;
use crate::limits;
use crate::ruleset::{Formula, Step, StepKeys, Then, Verb};
use crate::value::{Arithmetic, Comparison};

/// A loop over this many named stats or fewer is written out once for each, so that each stat has
/// its own dice and the odds of one need not follow the others.
const LONGEST_UNROLLED: usize = 32;
const DEEPEST_UNROLLED: usize = 2;

impl Compiler {
    pub(super) fn routine(&mut self, routine: RoutineId, scope: Scope, compile: impl FnOnce(&mut Self)) {
        let ((), scope) = self.within(scope, compile);
        self.game.routines[routine] = Routine { code: std::mem::take(&mut self.code), frame: scope.frame };
    }

    pub(super) fn deferred_steps(&mut self) {
        for (routine, steps, scope) in std::mem::take(&mut self.deferred) {
            self.routine(routine, scope, |compiler| compiler.block(&steps));
        }
    }

    /// Adds an instruction. Its name keys its dice, unless the step has an id.
    pub(super) fn emit(&mut self, does: Does, span: Span, name: Option<&str>) -> usize {
        let stream = name.map(|name| {
            let name = self.scope.step_id.take().map_or_else(|| Key::new(name), |id| id.key());
            let mut name: String = name.split_whitespace().collect();
            for &stat in &self.scope.unrolled {
                name = format!("{name}@{}", &*Key::new(&self.game.values[stat].name));
            }
            let streams = &mut self.game.streams;
            *self.known.stream_ids.entry(name).or_insert_with_key(|name| streams.push(StreamKey::name(name)))
        });
        let work = limits::STEP_WORK + does.exprs().iter().map(|expr| u64::from(expr.size)).sum::<u64>();
        self.code.push(Instruction { does, span, stream, work });
        self.code.len() - 1
    }

    pub(super) fn block(&mut self, steps: &[Step]) {
        self.nested(|compiler| steps.iter().for_each(|step| compiler.step(step)));
    }

    fn step(&mut self, step: &Step) {
        let (verb, keys, span) = match step {
            Step::Assignment(text) => return self.statement(text),
            Step::Keyed { verb, keys, span } => (*verb, &**keys, *span),
        };
        let Some(test) = &keys.test else { return self.verb(verb, keys, span) };
        let branch = self.branch_on(test, false);
        self.nested(|compiler| compiler.verb(verb, keys, span));
        let skip = (!keys.otherwise.is_empty()).then(|| self.emit(Does::Jump(0), span, None));
        let otherwise = self.code.len();
        self.block(&keys.otherwise);
        if let Some(skip) = skip {
            self.code[skip].does = Does::Jump(self.code.len());
        }
        self.close_branch(branch, otherwise, branch + 1);
    }

    /// A test goes by its own text, so that its dice do not depend on where it stands.
    fn branch_on(&mut self, test: &Formula, negated: bool) -> usize {
        let name = test.text().map_or("if", |text| text);
        let (test, id) = (self.typed(test, &Type::Flag), self.scope.step_id.take());
        let span = test.span;
        let test = if negated { Expr::new(Op::Not(Box::new(test)), Type::Flag, span) } else { test };
        let branch = self.emit(Does::Branch { test, otherwise: 0, controls: 0..0 }, span, Some(name));
        self.scope.step_id = id;
        branch
    }

    fn close_branch(&mut self, branch: usize, target: usize, first_controlled: usize) {
        let end = self.code.len();
        if let Does::Branch { otherwise, controls, .. } = &mut self.code[branch].does {
            (*otherwise, *controls) = (target, first_controlled..end);
        }
    }

    fn close_loop(&mut self, start: usize, branch: usize, span: Span) {
        self.emit(Does::Jump(start), span, None);
        self.close_branch(branch, self.code.len(), start);
    }

    fn verb(&mut self, verb: Verb, keys: &StepKeys, span: Span) {
        let broken = Formula::default();
        let formula = |key: &'_ Option<Formula>| key.clone().unwrap_or_else(|| broken.clone());
        self.scope.step_id = keys.id.clone();
        let start = self.code.len();
        match verb {
            Verb::Do => self.block(&keys.body),
            Verb::Each => self.each(keys, &formula(&keys.among), span),
            Verb::Repeat => {
                let times = self.typed(&formula(&keys.repeat), &Type::Number);
                self.counted_loop(times, span, |compiler, _| compiler.block(&keys.body));
            }
            Verb::While => {
                let branch = self.branch_on(&formula(&keys.as_long_as), false);
                self.block(&keys.body);
                self.close_loop(start, branch, span);
            }
            // The test can use what the steps named.
            Verb::Until => self.nested(|compiler| {
                keys.body.iter().for_each(|step| compiler.step(step));
                let branch = compiler.branch_on(&formula(&keys.until), true);
                compiler.close_loop(start, branch, span);
            }),
            Verb::Choose => self.choose(keys, span),
            Verb::Swap | Verb::Place | Verb::Spend => self.arrange(verb, keys, span),
            Verb::Give => self.handle(Handling::Give, &formula(&keys.give), keys, span),
            Verb::Take => self.handle(Handling::Take, &formula(&keys.take), keys, span),
            Verb::Buy => self.handle(Handling::Buy, &formula(&keys.buy), keys, span),
            Verb::Equip => self.handle(Handling::Equip, &formula(&keys.equip), keys, span),
            Verb::Unequip => self.handle(Handling::Unequip, &formula(&keys.unequip), keys, span),
            Verb::Run => keys.run.iter().for_each(|target| self.run_step(target, &keys.with, span)),
            Verb::Say => self.tell(Telling::Say, &keys.say),
            Verb::Story => self.tell(Telling::Story, &keys.story),
            Verb::Refuse => self.tell(Telling::Refuse, &keys.refuse),
            Verb::Restart => self.tell(Telling::Restart, &keys.restart),
            Verb::Recruit => {
                let kind = keys.recruit.as_ref().and_then(|kind| self.member_kind(kind));
                let into = keys.into.as_ref().and_then(|name| self.destination(name, &Type::Member));
                if let Some(kind) = kind {
                    self.emit(Does::Recruit { kind, into }, span, None);
                }
            }
            Verb::Become => {
                if let Some(kind) = keys.turn_into.as_ref().and_then(|kind| self.member_kind(kind)) {
                    self.emit(Does::Become(kind), span, None);
                }
            }
            Verb::Retire => {
                let mut member = self.typed(&formula(&keys.retire), &Type::Member);
                if let Some(routine) = self.game.on_retire {
                    let written = member.span;
                    member = Expr { span: written, ..self.remember(member, Some("retire")) };
                    let routine = Expr::constant(routine.value(), Type::Steps, span);
                    self.as_member(member.clone(), None, span, |compiler| {
                        compiler.emit(Does::Call { routine, arguments: Vec::new(), as_party: false }, span, None);
                    });
                }
                self.emit(Does::Retire(member), span, Some("retire"));
            }
            Verb::As => {
                let member = self.typed(&formula(&keys.member), &Type::Member);
                self.as_member(member, Some("as"), span, |compiler| compiler.block(&keys.body));
            }
            Verb::Share => {
                let Some(into) = keys.into.as_ref().and_then(|name| self.stat_named(name)) else { return };
                let ty = self.value_type(into, span);
                let amount = self.typed(&formula(&keys.share), if ty.is_numeric() { &ty } else { &Type::Number });
                let (amount, among) =
                    (self.coerce(amount, &ty), self.typed(&formula(&keys.between), &Type::Member.list()));
                self.emit(Does::Share { amount, among, into }, span, Some("share"));
            }
        }
        self.scope.step_id = None;
    }

    fn as_member(&mut self, member: Expr, name: Option<&str>, span: Span, body: impl FnOnce(&mut Self)) {
        let me = self.remember(Expr::new(Op::Me, Type::Member, span), None);
        self.emit(Does::Focus(member), span, name);
        body(self);
        self.emit(Does::Focus(me), span, None);
    }

    fn member_kind(&mut self, name: &Text) -> Option<KindId> {
        let kind = self.kind_named(name)?;
        if kind == KindId::PARTY {
            self.problems.push(
                Problem::new(Code::BadStep, "there is only one party")
                    .at(name.span)
                    .help("name `character`, or a kind from [kinds]"),
            );
        }
        Some(kind)
    }

    /// Works a value out once, and gives a way to read it again.
    fn remember(&mut self, value: Expr, name: Option<&str>) -> Expr {
        let (local, ty, span) = (self.scope.temporary(), value.ty.clone(), value.span);
        let unwritten = Span { end: span.start, ..span };
        self.emit(Does::Assign(Place::Local(local), value), span, name);
        Expr::new(Op::Local(local), ty, unwritten)
    }

    /// A loop whose body is given its turn, counted from 1.
    fn counted_loop(&mut self, times: Expr, span: Span, body: impl FnOnce(&mut Self, Expr)) {
        let number = |value| Expr::constant(value, Type::Number, span);
        let (times, turn) = (self.remember(times, Some("repeat")), self.remember(number(0), None));
        let test = Expr::new(Op::Compare(Comparison::Less, Box::new([turn.clone(), times])), Type::Flag, span);
        let branch = self.emit(Does::Branch { test, otherwise: 0, controls: 0..0 }, span, None);
        if let Op::Local(local) = turn.op {
            let next = self.combine(Arithmetic::Add, turn.clone(), number(1), Type::Number, span);
            self.emit(Does::Assign(Place::Local(local), next), span, None);
        }
        self.nested(|compiler| body(compiler, turn));
        self.close_loop(branch, branch, span);
    }

    fn each(&mut self, keys: &StepKeys, list: &Formula, span: Span) {
        let Some(name) = &keys.each else { return };
        let (list, ty) = self.options(list);
        let stats = self.game.constant_list(&list).filter(|stats| {
            ty == Type::Stat
                && stats.len() <= LONGEST_UNROLLED
                && !stats.is_empty()
                && !stats.contains(&crate::value::NONE)
        });
        if let Some(stats) = stats.filter(|_| self.scope.unrolled.len() < DEEPEST_UNROLLED).map(<[i64]>::to_vec) {
            self.check_local(name);
            for stat in stats {
                self.scope.unrolled.push(ValueId::of(stat));
                self.scope.locals.push(Local { name: name.clone(), op: Op::Const(stat), ty: Type::Stat });
                self.block(&keys.body);
                self.scope.locals.pop();
                self.scope.unrolled.pop();
            }
            return;
        }
        let options = std::sync::Arc::new(self.scope_of_options(&list));
        let list = self.remember(list, Some(name));
        let length = Expr::new(Op::Fold(Fold::Count, Box::new(list.clone())), Type::Number, span);
        self.counted_loop(length, span, |compiler, turn| {
            let entry = Expr::new(Op::Index(Box::new([list, turn])), ty.clone(), span);
            let local = compiler.declare_local(name, ty);
            compiler.scope.options.push((local, options));
            compiler.emit(Does::Assign(Place::Local(local), entry), span, None);
            compiler.block(&keys.body);
        });
    }

    /// What an `each` goes through. For the answers of an earlier choice, that is its options.
    fn scope_of_options(&self, list: &Expr) -> Expr {
        let chosen = if let Op::Local(local) = list.op { self.scope.options_of(local) } else { None };
        chosen.unwrap_or(list).clone()
    }

    /// A list of what is held stands for the whole of each stack, and any other thing for one.
    fn take_held(&mut self, things: Expr, name: &str, span: Span) {
        let parts = match things.op {
            Op::List(parts) => parts,
            _ => vec![things],
        };
        for part in parts {
            let handling = if self.is_held(&part) { Handling::TakeAll } else { Handling::Take };
            let things = self.coerce(part, &Type::Thing.list());
            self.emit(Does::Handle { handling, things, count: None }, span, Some(name));
        }
    }

    fn handle(&mut self, handling: Handling, written: &Formula, keys: &StepKeys, span: Span) {
        let mut things = self.typed(written, &Type::Thing.list());
        let count = keys.count.as_ref().map(|count| self.typed(count, &Type::Number));
        // What is handled goes by its own text, so that each table of a kit has its own dice.
        let name =
            written.list().iter().filter_map(|entry| entry.text()).map(Text::to_string).collect::<Vec<_>>().join(",");
        let unranked = |things: Vec<ThingId>| {
            things.into_iter().find(|&thing| self.game.things[thing].nature != Nature::RankedFeature)
        };
        if let Some(zero) = count.as_ref().filter(|count| count.as_const() == Some(0) && handling == Handling::Give)
            && let Some(thing) = self.game.named_things(&things).and_then(unranked)
        {
            let problem = Problem::new(
                Code::NoEffect,
                format!("this gives nothing, since `{}` has no ranks", self.game.things[thing].id),
            )
            .at(zero.span);
            self.problems.push(problem.help("a feature with `ranked = true` can be held at rank 0").warning());
        }
        if handling == Handling::Take && count.is_none() && self.is_held(&things) {
            return self.take_held(things, &name, span);
        }
        if matches!(handling, Handling::Give | Handling::Buy) && count.is_none() {
            things = self.whole_stacks(things);
        }
        if things.rolls && !keys.then.is_empty() {
            things = self.remember(things, Some(&name));
        }
        let count = count.map(|count| {
            if count.as_const().is_none() && !keys.then.is_empty() { self.remember(count, Some(&name)) } else { count }
        });
        self.emit(Does::Handle { handling, things: things.clone(), count: count.clone() }, span, Some(&name));
        self.then(&keys.then, &things, count.as_ref(), span);
    }

    /// Another member's items, with each piece of each stack.
    fn whole_stacks(&mut self, things: Expr) -> Expr {
        let Op::Of(parts) = &things.op else { return things };
        if !self.is_held(&parts[1]) {
            return things;
        }
        let ([member, held], span) = ((**parts).clone(), things.span);
        let pieces = self.map(held, &Type::Thing, span, |_, thing| {
            let count = Expr::new(Op::Property(Box::new(thing.clone()), Property::Count), Type::Number, span);
            Expr::new(Op::Copies(Box::new([count, thing])), Type::Thing.list(), span)
        });
        Expr::new(Op::Of(Box::new([member, pieces])), things.ty, span)
    }

    pub(super) fn then(&mut self, then: &[Then], things: &Expr, count: Option<&Expr>, span: Span) {
        for then in then {
            let handling = match then {
                Then::Give => Handling::Give,
                Then::Buy => Handling::Buy,
                Then::Equip => Handling::Equip,
                Then::Take => Handling::Take,
            };
            let things = self.coerce(things.clone(), &Type::Thing.list());
            self.emit(Does::Handle { handling, things, count: count.cloned() }, span, Some("then"));
        }
    }

    fn tell(&mut self, telling: Telling, text: &Option<Text>) {
        if let Some(text) = text {
            let message = self.template(text);
            self.emit(Does::Tell(telling, message), text.span, Some("say"));
        }
    }
}
