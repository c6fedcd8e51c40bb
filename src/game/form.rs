//! The code that the evaluator runs: the game's own, or the same tuned for one job.

use index_vec::{IndexSlice, IndexVec};

use super::{Function, FunctionId, Game, Routine, RoutineId, Scale, ValueId};

/// How a value is found that is only a stat, scaled.
#[derive(Clone, Debug)]
pub struct Shortcut {
    pub stat: ValueId,
    pub scale: Scale,
    /// Whether the value is a whole number, and not of some other type.
    pub is_number: bool,
}

/// A game's routines and functions, rewritten to do the same with less work. It lacks what a trace needs.
#[derive(Clone, Debug)]
pub struct Tuned {
    pub routines: IndexVec<RoutineId, Routine>,
    pub functions: IndexVec<FunctionId, Function>,
    pub shortcuts: IndexVec<ValueId, Option<Shortcut>>,
}

#[derive(Clone, Copy)]
pub struct Form<'g> {
    pub routines: &'g IndexSlice<RoutineId, [Routine]>,
    pub functions: &'g IndexSlice<FunctionId, [Function]>,
    pub shortcuts: &'g IndexSlice<ValueId, [Option<Shortcut>]>,
}

impl<'g> Form<'g> {
    pub fn plain(game: &'g Game) -> Self {
        Self { routines: &game.routines, functions: &game.functions, shortcuts: IndexSlice::from_slice(&[]) }
    }

    pub fn tuned(Tuned { routines, functions, shortcuts }: &'g Tuned) -> Self {
        Self { routines, functions, shortcuts }
    }
}
