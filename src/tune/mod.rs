//! Rewrites a game's steps and formulas for one job: making many characters, with nobody to ask or tell.
//!
//! The result is of the same types, and the same evaluator runs it. Names are resolved, small formulas are
//! written out in place, and what the job settles is worked out once, by the evaluator itself.

mod formulas;
mod job;
mod routine;
mod sprints;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use self::formulas::{Facts, Simplifier};
pub use self::job::Job;
use crate::game::*;
use crate::value::UNSET;

/// Gives nothing for a game that is too large to be worth it.
pub fn tune(game: &Game, job: &Job) -> Option<Tuned> {
    let starts = [KindId::CHARACTER, KindId::PARTY].map(|kind| game.kinds[kind].create);
    let fixed = fixed_stats(game, job);
    // Which things can be held shows only once the steps that never run are gone.
    let mut rough = Simplifier::new(game, Facts { fixed: fixed.clone(), holdable: None });
    let (running, holdable) = survey(game, job, starts, &mut rough)?;
    let mut simplifier = Simplifier::new(game, Facts { fixed, holdable: Some(holdable) });
    let drafts: FxHashMap<RoutineId, routine::Draft> =
        running.into_iter().map(|id| (id, routine::draft(game, job, id, &mut simplifier))).collect();
    let drawing: FxHashSet<StreamId> = drafts.values().flat_map(|draft| draft.drawing_streams(game)).collect();
    let mut routines: IndexVec<RoutineId, Routine> = game.routines.iter().map(|_| Routine::default()).collect();
    drafts.into_iter().for_each(|(id, draft)| routines[id] = draft.finish(&drawing));
    let functions = game.functions.indices().map(|function| simplifier.function(function).clone()).collect();
    let sprinter = sprints::Sprinter { game, job, functions: &functions };
    routines.iter_mut().for_each(|routine| sprinter.add_to(routine));
    let shortcuts = game.values.indices().map(|value| simplifier.shortcut(value)).collect();
    simplifier.has_fuel().then_some(Tuned { routines, functions, shortcuts })
}

/// The party's stats that no step of creation sets, with their values.
fn fixed_stats(game: &Game, job: &Job) -> FxHashMap<ValueId, i64> {
    let steps = [KindId::CHARACTER, KindId::PARTY].into_iter().flat_map(|kind| game.creation_steps(kind));
    let set: FxHashSet<ValueId> = steps.flat_map(|step| game.may_set(&step.does)).collect();
    let shared = game.stats().filter(|(_, stat)| {
        stat.owner == Owner::Party && stat.ty.is_numeric() || matches!(stat.source, ValueSource::Switch)
    });
    let starts = shared.map(|(id, _)| (id, game.kinds[KindId::PARTY].blank[id.index()]));
    starts.chain(job.switches.iter().copied()).filter(|(id, value)| !set.contains(id) && *value != UNSET).collect()
}

/// The routines that can run, and the things that can come to be held.
fn survey(
    game: &Game,
    job: &Job,
    starts: [RoutineId; 2],
    simplifier: &mut Simplifier,
) -> Option<(indexmap::IndexSet<RoutineId>, FxHashSet<ThingId>)> {
    let (possible, mut running) = (Possible::new(game), indexmap::IndexSet::from(starts));
    let (mut holdable, mut next): (FxHashSet<ThingId>, _) = (game.automatic.iter().copied().collect(), 0);
    while let Some(&routine) = running.get_index(next) {
        for at in routine::draft(game, job, routine, simplifier).live_steps() {
            let does = &game.routines[routine].code[at].does;
            let (callees, mut given) = (possible.callees(does, routine), Vec::new());
            if let Does::Handle { handling: Handling::Give | Handling::Buy, things, .. } = does {
                given = possible.things(things, routine);
            }
            simplifier.spend(callees.len() + given.len()).then_some(())?;
            running.extend(callees);
            holdable.extend(given);
        }
        next += 1;
    }
    Some((running, holdable))
}
