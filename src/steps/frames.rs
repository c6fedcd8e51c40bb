//! The stack of routines that are under way.

use crate::diagnostic::Problem;
use crate::eval::{Evaluator, Frame, Outcome, Source};
use crate::game::*;
use crate::limits;
use crate::value::UNSET;

/// Makes a routine the next to run, for the subject.
#[inline]
pub fn push_routine<S: Source>(eval: &mut Evaluator<S>, routine: RoutineId, depth: usize) -> Outcome<usize> {
    if depth > limits::CALL_DEPTH {
        return Err(Problem::over_limit("too many steps are running inside one another", limits::CALL_DEPTH, "level")
            .help("look for an action, table or recruit that leads back to itself every time"));
    }
    let (base, size) = (eval.world.run.locals.len(), eval.game().routines[routine].frame);
    eval.charge(size as u64)?;
    eval.world.run.locals.resize(base + size, UNSET);
    eval.world.run.frames.push(Frame { routine, next: 0, base, subject: eval.world.subject, depth, creating: None });
    Ok(base)
}

pub fn push_hook<S: Source>(eval: &mut Evaluator<S>, routine: RoutineId, thing: i64, depth: usize) -> Outcome<()> {
    let base = push_routine(eval, routine, depth)?;
    eval.world.run.locals[base + LocalId::IT.index()] = thing;
    Ok(())
}
