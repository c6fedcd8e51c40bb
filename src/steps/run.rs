//! The loop that runs instructions.

use super::arrange::Arranger;
use super::choose::Chooser;
use super::{Answers, assign, frames, holdings, input, members};
use crate::diagnostic::Problem;
use crate::eval::{Evaluator, Frame, Happened, Outcome, Source, conditions};
use crate::game::*;
use crate::value::NONE;

/// Runs the routines on a world's stack.
#[derive(Clone, Debug, Default)]
pub struct Runner {
    pub answers: Answers,
    /// How often the character at hand has started over.
    pub restarts: u32,
    pub given: super::Given,
}

impl Runner {
    /// Runs until no routine is left.
    #[inline]
    pub fn finish<S: Source>(&mut self, eval: &mut Evaluator<S>) -> Outcome<()> {
        let subject = eval.world.subject;
        let mut result = Ok(());
        while result.is_ok() && !eval.world.run.frames.is_empty() {
            result = self.proceed(eval, false);
        }
        eval.world.run.frames.clear();
        eval.world.run.locals.clear();
        (eval.world.subject, eval.base) = (subject, 0);
        if let Some(trace) = &mut eval.trace {
            (trace.span, trace.step) = Default::default();
        }
        result
    }

    /// Runs one instruction, or leaves a routine that has none left.
    pub fn step<S: Source>(&mut self, eval: &mut Evaluator<S>) -> Outcome<()> {
        self.proceed(eval, true)
    }

    /// Runs the last routine, until it ends or another may have to take over.
    #[inline(always)]
    fn proceed<S: Source>(&mut self, eval: &mut Evaluator<S>, only_one: bool) -> Outcome<()> {
        let Some(&Frame { routine, mut next, base, subject, .. }) = eval.world.run.frames.last() else { return Ok(()) };
        let code = &eval.form.routines[routine].code;
        (eval.world.subject, eval.base) = (subject, base);
        while let Some(instruction) = code.get(next) {
            if let Some(trace) = &mut eval.trace {
                trace.begin_step(instruction.span, (routine, next));
            }
            if let Some(stream) = instruction.stream {
                eval.source.enter(stream, eval.world.game.streams[stream]);
            }
            let after = eval.charge(instruction.work).and_then(|()| match self.given.is_empty() {
                true => self.execute(eval, instruction, next + 1),
                false => self.execute_with_given(eval, instruction, next + 1),
            });
            let Some(after) = after.map_err(|problem| problem.or_at(instruction.span))? else { return Ok(()) };
            next = after;
            if only_one {
                eval.world.run.jump(next);
                return Ok(());
            }
        }
        eval.world.run.locals.truncate(base);
        eval.world.run.frames.pop();
        Ok(())
    }

    /// Gives the instruction to go on with, or nothing if the stack says where.
    #[inline(always)]
    fn execute<'g, S: Source>(
        &mut self,
        eval: &mut Evaluator<'g, S>,
        instruction: &'g Instruction,
        next: usize,
    ) -> Outcome<Option<usize>> {
        match &instruction.does {
            Does::Assign(place, value) => {
                let result = eval.operand(value)?;
                assign::put(eval, place, result, instruction.stream.map(|_| value.span))?;
            }
            Does::Branch { test, otherwise, controls } => {
                let is_told = eval.trace.is_some() && instruction.stream.is_some();
                let holds = if is_told { traced_test(eval, test, controls)? } else { eval.holds(test)? };
                return Ok(Some(if holds { next } else { *otherwise }));
            }
            Does::Jump(target) => return Ok(Some(*target)),
            Does::Sprint(strides) => return Ok(Some(next + super::sprint::run(eval, strides)?)),
            Does::Choose(choose) => Chooser { eval, answers: &self.answers, choose }.run()?,
            Does::Handle { handling, things, count, manner } => {
                let depth = eval.world.run.jump(next);
                holdings::handle_step(eval, *handling, things, count.as_ref(), manner)?;
                return Ok((eval.world.run.frames.len() == depth).then_some(next));
            }
            does => {
                eval.world.run.jump(next);
                return self.execute_rare(eval, does).map(|()| None);
            }
        }
        Ok(Some(next))
    }

    #[cold]
    fn execute_with_given<'g, S: Source>(
        &mut self,
        eval: &mut Evaluator<'g, S>,
        instruction: &'g Instruction,
        next: usize,
    ) -> Outcome<Option<usize>> {
        let choice = instruction.does.choice();
        if choice.is_some_and(|choice| !self.answers.waiting(choice, &eval.world.run).is_empty()) {
            return self.execute(eval, instruction, next);
        }
        let (stats, is_replaced) = self.given.set_by(eval, &instruction.does)?;
        let after = if is_replaced { Some(next) } else { self.execute(eval, instruction, next)? };
        let is_swap = matches!(&instruction.does, Does::Arrange(arrange) if matches!(arrange.method, Method::Swap));
        self.given.put(eval, if is_swap { &[] } else { &stats }).map(|()| after)
    }

    #[inline(never)]
    fn execute_rare<S: Source>(&mut self, eval: &mut Evaluator<S>, does: &Does) -> Outcome<()> {
        match does {
            Does::Arrange(arrange) => Arranger { eval, answers: &self.answers, arrange }.run(),
            Does::Input(input) => input::input(eval, &self.answers, input),
            Does::Call { routine, arguments, as_party } => call_steps(eval, routine, arguments, *as_party),
            Does::Require { condition, inputs } => require(eval, *condition, *inputs),
            Does::Tell(telling, text) => self.tell(eval, *telling, text),
            Does::Recruit { kind, into } => {
                let member = members::add_member(eval, *kind)?;
                into.iter().try_for_each(|place| assign::put(eval, place, member.value(), None))?;
                members::begin_creating(eval, member, eval.world.run.inner_depth())
            }
            Does::Retire(member) => {
                let member = MemberId::of(eval.present(member)?);
                eval.as_member(member, members::retire)
            }
            Does::Restore(gauges) => super::state::restore(eval, gauges),
            Does::Become(kind) => members::change_kind(eval, *kind),
            Does::Focus(member) => {
                let member = MemberId::of(eval.present(member)?);
                eval.world.run.frames.last_mut().into_iter().for_each(|frame| frame.subject = member);
                Ok(())
            }
            Does::Share { amount, among, into } => assign::share(eval, amount, among, *into),
            Does::Assign(..)
            | Does::Branch { .. }
            | Does::Jump(_)
            | Does::Sprint(_)
            | Does::Choose(_)
            | Does::Handle { .. } => Ok(()),
        }
    }

    fn tell<S: Source>(&mut self, eval: &mut Evaluator<S>, telling: Telling, text: &Expr) -> Outcome<()> {
        let text = eval.write(text)?;
        match telling {
            Telling::Refuse => return Err(Problem::refusal(text)),
            Telling::Restart => {
                self.restarts += 1;
                members::restart(eval, self.restarts, &text)?;
                self.given.begin_again(eval)?;
            }
            Telling::Story => {
                let line = eval.world.keep_text(&text);
                eval.world.member_mut().story.push(line);
            }
            Telling::Say => {}
        }
        eval.record(|_| Happened::Told(telling, text));
        Ok(())
    }
}

fn require<S: Source>(eval: &mut Evaluator<S>, condition: Condition, inputs: usize) -> Outcome<()> {
    let inputs = eval.world.run.locals[eval.base..eval.base + inputs].to_vec();
    if !eval.world.overruled.rules && eval.unseen(|eval| eval.call(condition.rule, &inputs))? == 0 {
        return Err(Problem::refusal(conditions::why_unmet(eval, condition, &inputs)?));
    }
    Ok(())
}

#[cold]
fn traced_test<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    test: &'g Expr,
    controls: &std::ops::Range<usize>,
) -> Outcome<bool> {
    let (inner, negated) = match &test.op {
        Op::Not(inner) if inner.span == test.span => (&**inner, true),
        _ => (test, false),
    };
    let (holds, sides) = conditions::weigh(eval, inner)?;
    eval.record(|world| {
        let sides = sides.map(|(comparison, sides)| {
            (comparison, sides.map(|(side, value)| (side.span, world.show(value, &side.ty))))
        });
        Happened::Tested { holds, sides, controls: controls.clone() }
    });
    Ok(holds != negated)
}

fn call_steps<S: Source>(
    eval: &mut Evaluator<S>,
    routine: &Expr,
    arguments: &[(LocalId, Expr)],
    as_party: bool,
) -> Outcome<()> {
    let routine = eval.value_of(routine)?;
    let values =
        arguments.iter().map(|(_, argument)| eval.value_of(argument)).collect::<Outcome<crate::eval::Entries>>()?;
    eval.record(|_| Happened::Ran);
    if routine != NONE {
        let (subject, depth) =
            (if as_party { MemberId::PARTY } else { eval.world.subject }, eval.world.run.inner_depth());
        let base = eval.as_member(subject, |eval| frames::push_routine(eval, RoutineId::of(routine), depth))?;
        arguments
            .iter()
            .zip(values)
            .for_each(|((local, _), value)| eval.world.run.locals[base + local.index()] = value);
    }
    Ok(())
}
