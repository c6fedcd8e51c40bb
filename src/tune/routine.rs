//! One routine: choices that nobody answers become assignments, and steps that never run or do nothing go.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formulas::Simplifier;
use super::job::Job;
use crate::game::*;

/// The instructions in their old places. One that can never run is missing.
pub struct Draft {
    code: Vec<Option<Instruction>>,
    frame: usize,
}

pub fn draft(game: &Game, job: &Job, id: RoutineId, simplifier: &mut Simplifier) -> Draft {
    let Routine { code, frame } = &game.routines[id];
    let mut writes: FxHashMap<LocalId, usize> = FxHashMap::default();
    for instruction in code {
        if let Some(Place::Local(local)) = instruction.does.place() {
            *writes.entry(*local).or_default() += 1;
        }
    }
    // A thing's steps are handed the thing, with no instruction to show for it.
    if game.kinds.iter().all(|kind| kind.create != id) {
        writes.remove(&LocalId::IT);
    }
    let (mut known, mut is_reached) = (FxHashMap::default(), vec![false; code.len() + 1]);
    is_reached[0] = true;
    // Only a loop jumps back, and to where the run has been already.
    let rewrite = |(at, instruction): (usize, &Instruction)| {
        let mut does = is_reached[at].then(|| instruction.does.clone())?;
        does.exprs_mut().into_iter().for_each(|expr| simplifier.simplify_with(expr, &known));
        let does = match unattended(does, game, job) {
            Does::Assign(Place::Local(local), value)
                if value.as_const().is_some() && writes.get(&local) == Some(&1) =>
            {
                known.insert(local, value);
                None
            }
            Does::Assign(Place::Stat(ValueId::NAME), Expr { op: Op::Stored(ValueId::NAME), .. }) => None,
            Does::Branch { test, otherwise, .. } if let Some(holds) = test.as_const() => {
                (holds == 0).then_some(Does::Jump(otherwise))
            }
            Does::Arrange(arrange)
                if matches!(arrange.method, Method::Swap) && !job.answered.contains(&arrange.choice) =>
            {
                None
            }
            does => Some(does),
        };
        let does = does.unwrap_or(Does::Jump(at + 1));
        match does {
            Does::Jump(target) => is_reached[target] = true,
            Does::Branch { otherwise, .. } => (is_reached[otherwise], is_reached[at + 1]) = (true, true),
            _ => is_reached[at + 1] = true,
        }
        Some(Instruction { does, span: instruction.span, stream: instruction.stream, work: instruction.work })
    };
    Draft { code: code.iter().enumerate().map(rewrite).collect(), frame: *frame }
}

/// A choice of one among fixed options, with no answer, is its default or else a pick.
fn unattended(does: Does, game: &Game, job: &Job) -> Does {
    let Does::Choose(choose) = &does else { return does };
    let is_open = !job.answered.contains(&choose.choice) && choose.count.is_none() && !choose.may_require;
    let Some(options) = game.constant_list(&choose.options).filter(|_| is_open) else { return does };
    let is_name = choose.choice == ChoiceId::NAME;
    let value = match &choose.default {
        Some(default) if choose.is_open || default.as_const().is_some_and(|default| options.contains(&default)) => {
            default.clone()
        }
        None if !is_name && !options.is_empty() && choose.prefer.is_none() && choose.weights.is_none() => {
            Expr::new(Op::Pick(Box::new(choose.options.clone())), choose.ty.clone(), choose.options.span)
        }
        _ => return does,
    };
    Does::Assign(choose.into.clone(), value)
}

fn may_draw(does: &Does, game: &Game) -> bool {
    does.exprs().iter().any(|expr| expr.rolls)
        || match does {
            Does::Choose(_) | Does::Arrange(_) | Does::Input(_) => true,
            Does::Handle { things, .. } => game
                .handled_things(things)
                .is_none_or(|things| things.into_iter().any(|thing| game.things[thing].has_state)),
            Does::Assign(..)
            | Does::Branch { .. }
            | Does::Jump(_)
            | Does::Sprint(_)
            | Does::Call { .. }
            | Does::Require { .. }
            | Does::Tell(..)
            | Does::Recruit { .. }
            | Does::Retire(_)
            | Does::Restore(_)
            | Does::Become(_)
            | Does::Focus(_)
            | Does::Share { .. } => false,
        }
}

impl Draft {
    pub fn live_steps(&self) -> impl Iterator<Item = usize> + use<> {
        let live = self.code.iter().enumerate().filter(|(_, step)| step.is_some()).map(|(at, _)| at);
        live.collect::<Vec<_>>().into_iter()
    }

    pub fn drawing_streams(&self, game: &Game) -> impl Iterator<Item = StreamId> {
        self.code.iter().flatten().filter(|step| may_draw(&step.does, game)).filter_map(|step| step.stream)
    }

    /// A step's dice depend on how often its name has run, so a name is kept wherever any step draws by it.
    pub fn finish(mut self, drawing: &FxHashSet<StreamId>) -> Routine {
        let mut next_kept = self.code.len();
        for at in (0..self.code.len()).rev() {
            let Some(step) = &mut self.code[at] else { continue };
            step.stream = step.stream.filter(|stream| drawing.contains(stream));
            if matches!(step.does, Does::Jump(target) if (at + 1..=next_kept).contains(&target))
                && step.stream.is_none()
            {
                self.code[at] = None;
            } else {
                next_kept = at;
            }
        }
        let kept: Vec<usize> = self.live_steps().collect();
        let mut code: Vec<Instruction> = self.code.into_iter().flatten().collect();
        for target in code.iter_mut().filter_map(|step| step.does.target_mut()) {
            *target = kept.partition_point(|at| at < target);
        }
        Routine { code, frame: self.frame }
    }
}
