//! The loop that runs instructions.

use crate::diagnostic::Problem;
use crate::eval::{Frame, Happened, Machine, Outcome, Source};
use crate::game::*;
use crate::limits;
use crate::value::{NONE, UNSET};

impl<'g, S: Source> Machine<'g, S> {
    /// Makes a routine the next to run, for the subject.
    #[inline]
    pub fn push_routine(&mut self, routine: RoutineId, depth: usize) -> Outcome<usize> {
        if depth > limits::CALL_DEPTH {
            return Err(Problem::over_limit(
                "too many steps are running inside one another",
                limits::CALL_DEPTH,
                "level",
            )
            .help("look for an action, table or recruit that leads back to itself every time"));
        }
        let (base, size) = (self.run.locals.len(), self.game.routines[routine].frame);
        self.charge(size as u64)?;
        self.run.locals.resize(base + size, UNSET);
        self.run.frames.push(Frame { routine, next: 0, base, subject: self.subject, depth, creating: None });
        Ok(base)
    }

    /// Runs until no routine is left.
    pub fn finish(&mut self) -> Outcome<()> {
        let subject = self.subject;
        let mut result = Ok(());
        while result.is_ok() && !self.run.frames.is_empty() {
            result = self.step();
        }
        self.run.frames.clear();
        self.run.locals.clear();
        (self.subject, self.base) = (subject, 0);
        if let Some(trace) = &mut self.trace {
            (trace.span, trace.step) = Default::default();
        }
        result
    }

    /// Runs one instruction, or leaves a routine that has none left.
    #[inline(always)]
    pub fn step(&mut self) -> Outcome<()> {
        let Some(frame) = self.run.frames.last_mut() else { return Ok(()) };
        let Some(instruction) = self.game.routines[frame.routine].code.get(frame.next) else {
            self.run.locals.truncate(frame.base);
            self.run.frames.pop();
            return Ok(());
        };
        if let Some(trace) = &mut self.trace {
            (trace.span, trace.step) = (instruction.span, Some((frame.routine, frame.next)));
            trace.turn += 1;
            trace.seen.clear();
        }
        frame.next += 1;
        (self.subject, self.base) = (frame.subject, frame.base);
        if let Some(stream) = instruction.stream {
            self.source.enter(stream, self.game.streams[stream]);
        }
        let done = self.charge(instruction.work).and_then(|()| self.execute(instruction));
        done.map_err(|problem| problem.or_at(instruction.span))
    }

    #[inline]
    pub(crate) fn jump(&mut self, target: usize) {
        if let Some(frame) = self.run.frames.last_mut() {
            frame.next = target;
        }
    }

    /// The depth for a routine that the running one starts.
    pub(crate) fn inner_depth(&self) -> usize {
        self.run.frames.last().map_or(0, |frame| frame.depth + 1)
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &'g Instruction) -> Outcome<()> {
        match &instruction.does {
            Does::Assign(place, value) => {
                let result = self.eval(value)?;
                self.put(place, result, instruction.stream.map(|_| value.span))
            }
            Does::Branch { test, otherwise, controls } => {
                let holds = if self.trace.is_some() && instruction.stream.is_some() {
                    self.traced_test(test, controls)?
                } else {
                    self.holds(test)?
                };
                if !holds {
                    self.jump(*otherwise);
                }
                Ok(())
            }
            Does::Jump(target) => {
                self.jump(*target);
                Ok(())
            }
            Does::Choose(choose) => self.choose(choose),
            Does::Arrange(arrange) => self.arrange(arrange),
            Does::Handle { handling, things, count } => self.handle_step(*handling, things, count.as_ref()),
            does => self.execute_rare(does),
        }
    }

    #[inline(never)]
    fn execute_rare(&mut self, does: &'g Does) -> Outcome<()> {
        match does {
            Does::Input(input) => self.input(input)?,
            Does::Call { routine, arguments, as_party } => self.call_steps(routine, arguments, *as_party)?,
            Does::Require { condition, inputs } => {
                let inputs = self.run.locals[self.base..self.base + inputs].to_vec();
                if !self.force && self.unseen(|machine| machine.call(condition.rule, &inputs))? == 0 {
                    return Err(Problem::refusal(self.why_unmet(*condition, &inputs)?));
                }
            }
            Does::Tell(telling, text) => self.tell(*telling, text)?,
            Does::Recruit { kind, into } => {
                let member = self.add_member(*kind)?;
                into.iter().try_for_each(|place| self.put(place, member.value(), None))?;
                self.begin_creating(member, self.inner_depth())?;
            }
            Does::Retire(member) => {
                let member = MemberId::of(self.present(member)?);
                self.as_member(member, Self::retire)?;
            }
            Does::Become(kind) => self.change_kind(*kind)?,
            Does::Focus(member) => {
                let member = MemberId::of(self.present(member)?);
                self.run.frames.last_mut().into_iter().for_each(|frame| frame.subject = member);
            }
            Does::Share { amount, among, into } => self.share(amount, among, *into)?,
            Does::Assign(..)
            | Does::Branch { .. }
            | Does::Jump(_)
            | Does::Choose(_)
            | Does::Arrange(_)
            | Does::Handle { .. } => {}
        }
        Ok(())
    }

    #[cold]
    fn traced_test(&mut self, test: &'g Expr, controls: &std::ops::Range<usize>) -> Outcome<bool> {
        let (inner, negated) = match &test.op {
            Op::Not(inner) if inner.span == test.span => (&**inner, true),
            _ => (test, false),
        };
        let (holds, sides) = self.weigh(inner)?;
        self.record(|machine| {
            let sides = sides.map(|(comparison, sides)| {
                (comparison, sides.map(|(side, value)| (side.span, machine.show(value, &side.ty))))
            });
            Happened::Tested { holds, sides, controls: controls.clone() }
        });
        Ok(holds != negated)
    }

    fn call_steps(&mut self, routine: &'g Expr, arguments: &'g [(LocalId, Expr)], as_party: bool) -> Outcome<()> {
        let routine = self.eval(routine)?;
        let values =
            arguments.iter().map(|(_, argument)| self.eval(argument)).collect::<Outcome<crate::eval::Entries>>()?;
        self.record(|_| Happened::Ran);
        if routine != NONE {
            let (subject, depth) = (if as_party { MemberId::PARTY } else { self.subject }, self.inner_depth());
            let base = self.as_member(subject, |machine| machine.push_routine(RoutineId::of(routine), depth))?;
            arguments.iter().zip(values).for_each(|((local, _), value)| self.run.locals[base + local.index()] = value);
        }
        Ok(())
    }

    fn tell(&mut self, telling: Telling, text: &'g Expr) -> Outcome<()> {
        let text = self.write(text)?;
        match telling {
            Telling::Refuse => return Err(Problem::refusal(text)),
            Telling::Restart => self.restart(&text)?,
            Telling::Story => {
                let line = self.keep_text(&text);
                self.member_mut().story.push(line);
            }
            Telling::Say => {}
        }
        self.record(|_| Happened::Told(telling, text));
        Ok(())
    }
}
