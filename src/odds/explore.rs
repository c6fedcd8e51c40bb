//! Runs steps on every state at once. States that become equal are merged, and to make that
//! happen sooner, what the question no longer needs is wiped from them.

use std::collections::BTreeMap;

use dashu_int::UBig;
use fixedbitset::FixedBitSet as Bits;

use super::forks::{Forks, each_path};
use super::slice::{Layout, Slice};
use super::{Stop, spread};
use crate::diagnostic::Problem;
use crate::dice::exact::{Pile, Weights, ratio};
use crate::eval::{Evaluator, Run};
use crate::game::*;
use crate::steps::{Runner, assign};
use crate::value::UNSET;

/// Loops and recursion are cut off only after this many turns, so that short ones stay whole.
const SURE_TURNS: usize = 20;

/// The next instruction of each frame. The end mark makes a callee come before its caller goes on.
type Position = Vec<(usize, RoutineId)>;

pub struct Explorer<'a, 'g> {
    pub eval: &'a mut Evaluator<'g, Forks>,
    pub runner: Runner,
    pub slice: &'a Slice,
    pub layout: Layout,
    /// The chance of starting over. Those characters are made again, so it comes off the total.
    pub rejected: &'a mut Pile<()>,
    pub waiting: BTreeMap<Position, Pile<Run>>,
}

fn position(run: &Run) -> Position {
    run.frames.iter().map(|frame| (frame.next, frame.routine)).chain([(usize::MAX, RoutineId::new(0))]).collect()
}

impl<'g> Explorer<'_, 'g> {
    /// Runs states that have a routine under way, until all are finished.
    pub fn run(mut self, start: Weights<Run>) -> Result<Weights<Run>, Stop> {
        start.outcomes.into_iter().try_for_each(|(run, weight)| self.queue(run, weight, &start.total))?;
        let mut turns: BTreeMap<Position, usize> = BTreeMap::new();
        while let Some((position, pile)) = self.waiting.pop_first() {
            let states = pile.settle();
            let [.., (next, routine), _] = position[..] else { return Ok(states) };
            let (instruction, depth) = (&self.eval.game().routines[routine].code[next], position.len());
            let turn = turns.entry(position).or_default();
            *turn += 1;
            let is_open_ended = matches!(instruction.does, Does::Branch { .. })
                && instruction.stream.is_some()
                && *turn > SURE_TURNS
                && self.is_loop(instruction, next)
                || depth > SURE_TURNS / 2;
            if is_open_ended && ratio(&states.sum(), &states.total) < self.eval.source.budget.negligible {
                continue;
            }
            for (run, weight) in states.outcomes {
                self.advance(run, &weight, &states.total, &instruction.does)?;
            }
        }
        Ok(Weights { outcomes: Vec::new(), total: UBig::ONE })
    }

    fn is_loop(&self, instruction: &Instruction, at: usize) -> bool {
        matches!(&instruction.does, Does::Branch { controls, .. } if controls.contains(&at))
    }

    fn load(&mut self, run: Run) {
        if let Some(frame) = run.frames.last() {
            (self.eval.world.subject, self.eval.base) = (frame.subject, frame.base);
        }
        self.eval.world.run = run;
        self.eval.world.touch();
    }

    fn advance(&mut self, run: Run, weight: &UBig, total: &UBig, does: &'g Does) -> Result<(), Stop> {
        let mut results: Vec<(Run, UBig, UBig)> = Vec::new();
        if let Does::Assign(_, value) | Does::Branch { test: value, .. } = does
            && value.rolls
        {
            self.load(run);
            let spread = spread::spread(self.eval, value)?;
            let mut run = std::mem::take(&mut self.eval.world.run);
            run.frames.last_mut().into_iter().for_each(|frame| frame.next += 1);
            let total = total * spread.total;
            for (value, chance) in spread.outcomes {
                self.load(run.clone());
                match does {
                    Does::Assign(place, _) => {
                        let done = assign::put(self.eval, place, value, None);
                        if is_unfit(self.eval, done)? {
                            self.rejected.add((), weight * chance, &total);
                            continue;
                        }
                    }
                    Does::Branch { otherwise, .. } if value == 0 => drop(self.eval.world.run.jump(*otherwise)),
                    _ => {}
                }
                let run = std::mem::take(&mut self.eval.world.run);
                self.queue(run, weight * chance, &total)?;
            }
            return Ok(());
        }
        let (runner, rejected, cost) = (&mut self.runner, &mut *self.rejected, state_cost(&run));
        let step = |eval: &mut Evaluator<'g, Forks>| {
            eval.world.run = run.clone();
            eval.world.touch();
            runner.restarts = 0;
            runner.step(eval)
        };
        each_path(self.eval, step, |eval, done, chance, out_of| {
            let is_unfit = is_unfit(eval, done)?;
            eval.source.budget.spend(cost)?;
            match eval.source.started_over || is_unfit {
                // A companion who starts over does not undo the rest, so that cannot be scaled away.
                true if eval.world.subject.index() > 1 && !is_unfit => return Err(Stop::TooHard),
                true => rejected.add((), weight * chance, &(total * out_of)),
                false => results.push((std::mem::take(&mut eval.world.run), weight * chance, total * out_of)),
            }
            Ok(())
        })?;
        results.into_iter().try_for_each(|(run, weight, total)| self.queue(run, weight, &total))
    }

    /// Moves a state on to its next instruction that matters, and leaves it there to meet its equals.
    fn queue(&mut self, mut run: Run, weight: UBig, total: &UBig) -> Result<(), Stop> {
        let (game, slice) = (self.eval.game(), self.slice);
        self.eval.source.budget.spend(state_cost(&run) + dashu_int::ops::BitTest::bit_len(total) as u64 / 4)?;
        while let Some(frame) = run.frames.last_mut() {
            let (live, base) = (&slice.live[frame.routine][frame.next], frame.base);
            match game.routines[frame.routine].code.get(frame.next).map(|instruction| &instruction.does) {
                None => {
                    run.locals.truncate(base);
                    run.frames.pop();
                    if run.frames.is_empty() {
                        self.wipe(&mut run, live, base);
                    }
                }
                Some(_) if slice.matters[frame.routine][frame.next] => {
                    self.wipe(&mut run, live, base);
                    break;
                }
                Some(Does::Jump(target)) => frame.next = *target,
                Some(Does::Branch { controls, .. }) => frame.next = controls.end,
                Some(_) => frame.next += 1,
            }
        }
        self.waiting.entry(position(&run)).or_default().add(run, weight, total);
        Ok(())
    }

    fn wipe(&self, run: &mut Run, live: &Bits, base: usize) {
        for member in &mut run.members {
            let blank = &self.eval.game().kinds[member.kind].blank;
            (0..blank.len()).filter(|&stat| !live.contains(stat)).for_each(|stat| member.stats[stat] = blank[stat]);
            if self.eval.game().money.is_some_and(|money| !live.contains(money.index())) {
                member.coins.clear();
            }
            member.held.retain(|holding| live.contains(self.layout.thing(holding.thing)));
        }
        let locals = run.locals.iter_mut().skip(base).enumerate();
        locals.filter(|(local, _)| !live.contains(self.layout.locals + local)).for_each(|(_, value)| *value = UNSET);
    }
}

/// Whether a step has ruled the character out. Any other failure stops the work.
fn is_unfit(eval: &Evaluator<Forks>, done: Result<(), Problem>) -> Result<bool, Problem> {
    // Once the party's own steps run, there is no character left to make again.
    let is_character = eval.world.run.frames.first().is_some_and(|frame| frame.creating != Some(MemberId::PARTY));
    done.map(|()| false)
        .or_else(|problem| if is_character && problem.rules_out_character() { Ok(true) } else { Err(problem) })
}

/// Copying and hashing a state, and the memory that it takes.
fn state_cost(run: &Run) -> u64 {
    let member = |member: &crate::eval::Member| 200 + 12 * member.stats.len() + 70 * member.held.len();
    (200 + 12 * run.locals.len() + 60 * run.frames.len() + run.members.iter().map(member).sum::<usize>()) as u64
}
