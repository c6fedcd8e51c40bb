//! What a question depends on: which instructions matter, and what is still needed after each.
//!
//! This is a backward liveness analysis. An instruction matters if it can change something that is
//! live after it, and only then does what it reads become live.

use fixedbitset::FixedBitSet as Bits;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::dice::exact::{Budget, TooHard};
use crate::game::*;

/// The bits are the stats, then the things, then the members, then the running routine's locals.
#[derive(Clone, Copy)]
pub struct Layout {
    things: usize,
    members: usize,
    pub locals: usize,
}

impl Layout {
    pub fn thing(self, thing: ThingId) -> usize {
        self.things + thing.index()
    }

    fn bit(self, part: Part) -> usize {
        match part {
            Part::Stat(stat) => stat.index(),
            Part::Thing(thing) => self.thing(thing),
            Part::Members => self.members,
            Part::Local(local) => self.locals + local.index(),
        }
    }
}

/// [`Effects`], with all that is read indirectly too.
struct EffectBits {
    reads: Bits,
    writes: Bits,
    /// What it is certain to replace.
    replaces: Vec<usize>,
    callees: Vec<RoutineId>,
    steers: bool,
    may_refuse: bool,
}

/// What each instruction reads and writes. It is the same for every question.
pub struct Dependencies<'g> {
    game: &'g Game,
    pub layout: Layout,
    effects: IndexVec<RoutineId, Vec<EffectBits>>,
    routines: Vec<RoutineId>,
    closures: FxHashMap<Read, Bits>,
}

/// What is done about steps such as `buy`, which could be refused and hardly ever are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusals {
    Followed,
    Ignored,
}

pub struct Slice {
    pub matters: IndexVec<RoutineId, Vec<bool>>,
    /// What is live before each instruction, and after the last.
    pub live: IndexVec<RoutineId, Vec<Bits>>,
}

impl<'g> Dependencies<'g> {
    pub fn new(game: &'g Game, budget: &mut Budget) -> Result<Self, TooHard> {
        let members = game.stat_count + game.things.len();
        let layout = Layout { things: game.stat_count, members, locals: members + 1 };
        let routines: indexmap::IndexSet<RoutineId> = [KindId::CHARACTER, KindId::PARTY]
            .into_iter()
            .flat_map(|kind| game.reachable([game.kinds[kind].create]))
            .collect();
        let effects = game.routines.iter().map(|_| Vec::new()).collect();
        let mut dependencies = Self {
            game,
            layout,
            effects,
            routines: routines.into_iter().rev().collect(),
            closures: FxHashMap::default(),
        };
        let possible = Possible::new(game);
        for routine in dependencies.routines.clone() {
            let code = &game.routines[routine].code;
            budget.spend(
                code.len() as u64
                    * (2_000 + 20 * (game.functions.len() + layout.locals + game.routines[routine].frame) as u64),
            )?;
            dependencies.effects[routine] = code
                .iter()
                .map(|instruction| dependencies.in_bits(Effects::of(&instruction.does, routine, game, &possible)))
                .collect();
        }
        Ok(dependencies)
    }

    fn add_read(&mut self, read: Read, bits: &mut Bits) {
        let (game, layout) = (self.game, self.layout);
        bits.union_with(self.closures.entry(read).or_insert_with(|| {
            let bit = |read| match read {
                Read::Stored(stat) => Some(stat.index()),
                Read::Thing(thing) => Some(layout.thing(thing)),
                Read::Members => Some(layout.members),
                _ => None,
            };
            game.all_reads([read]).into_iter().filter_map(bit).collect()
        }));
    }

    pub fn reads_of(&mut self, functions: impl IntoIterator<Item = FunctionId>) -> Bits {
        let mut bits = Bits::new();
        functions.into_iter().for_each(|function| self.add_read(Read::Function(function), &mut bits));
        bits
    }

    fn in_bits(&mut self, effects: Effects) -> EffectBits {
        let layout = self.layout;
        let bits = |parts: Vec<Part>| parts.into_iter().map(move |part| layout.bit(part));
        let mut reads: Bits = bits(effects.looks_at).collect();
        effects.reads.into_iter().for_each(|read| self.add_read(read, &mut reads));
        let (writes, replaces) = (bits(effects.writes).collect(), bits(effects.replaces).collect());
        EffectBits {
            reads,
            writes,
            replaces,
            callees: effects.callees,
            steers: effects.steers,
            may_refuse: effects.may_refuse,
        }
    }

    /// `asked` is what the question reads, `filtered` what the filter does, and `answered` the choices with given answers.
    pub fn slice(
        &self,
        asked: &Bits,
        filtered: &Bits,
        answered: &[ChoiceId],
        refusals: Refusals,
        budget: &mut Budget,
    ) -> Result<Slice, TooHard> {
        let game = self.game;
        let mut slice = Slice {
            matters: self.effects.iter().map(|code| vec![false; code.len()]).collect(),
            live: self.effects.iter().map(|code| vec![Bits::new(); code.len() + 1]).collect(),
        };
        let [party, character] = [KindId::PARTY, KindId::CHARACTER].map(|kind| game.kinds[kind].create);
        let mut pass =
            Pass { dependencies: self, slice: &mut slice, answered, refusals, has_several: false, changed: true };
        while std::mem::take(&mut pass.changed) {
            budget.spend(
                self.routines
                    .iter()
                    .map(|&routine| {
                        self.effects[routine].len() as u64
                            * (150 + (self.layout.locals + game.routines[routine].frame) as u64 / 8)
                    })
                    .sum(),
            )?;
            pass.add_at_end(party, asked);
            pass.add_at_end(character, &(filtered | &pass.slice.live[party][0]));
            self.routines
                .iter()
                .for_each(|&routine| (0..self.effects[routine].len()).rev().for_each(|at| pass.visit(routine, at)));
        }
        Ok(slice)
    }
}

struct Pass<'a> {
    dependencies: &'a Dependencies<'a>,
    slice: &'a mut Slice,
    answered: &'a [ChoiceId],
    refusals: Refusals,

    /// With several members in play, setting one's stat does not replace another's.
    has_several: bool,
    changed: bool,
}

impl Pass<'_> {
    fn shared_part(&self, bits: &Bits) -> Bits {
        bits.ones().take_while(|&bit| bit < self.dependencies.layout.locals).collect()
    }

    fn add(&mut self, routine: RoutineId, at: usize, bits: &Bits) {
        let live = &mut self.slice.live[routine][at];
        let is_newly_shared = !self.has_several && bits.contains(self.dependencies.layout.members);
        self.has_several |= is_newly_shared;
        self.changed |= is_newly_shared || !bits.is_subset(live);
        live.union_with(bits);
    }

    fn add_at_end(&mut self, routine: RoutineId, bits: &Bits) {
        self.add(routine, self.slice.matters[routine].len(), &self.shared_part(bits));
    }

    fn visit(&mut self, routine: RoutineId, at: usize) {
        let (game, layout) = (self.dependencies.game, self.dependencies.layout);
        let (does, effects) = (&game.routines[routine].code[at].does, &self.dependencies.effects[routine][at]);
        let mut live = match does {
            Does::Jump(target) => self.slice.live[routine][*target].clone(),
            Does::Branch { otherwise, .. } => &self.slice.live[routine][*otherwise] | &self.slice.live[routine][at + 1],
            _ => self.slice.live[routine][at + 1].clone(),
        };
        // A companion whom a character brings along may use up the character's answers.
        let may_answer = !self.answered.is_empty() && routine != game.kinds[KindId::PARTY].create;
        let is_recruit = matches!(does, Does::Recruit { .. }) && !may_answer;
        let changes_something = !effects.writes.is_disjoint(&live);
        if !is_recruit || changes_something {
            // Several things' steps can run one after another.
            let others = effects
                .callees
                .iter()
                .filter(|_| matches!(does, Does::Handle { .. }))
                .fold(live.clone(), |live, &callee| &live | &self.slice.live[callee][0]);
            effects.callees.iter().for_each(|&callee| self.add_at_end(callee, &others));
        }
        // Only a character who can take the answers is made, so every asking of them counts.
        let is_answered =
            does.choice().is_some_and(|choice| choice != ChoiceId::NAME && self.answered.contains(&choice));
        let leads_to_more = match does {
            Does::Branch { controls, .. } => self.slice.matters[routine][controls.clone()].contains(&true),
            _ => !is_recruit && effects.callees.iter().any(|&callee| self.slice.matters[callee].contains(&true)),
        };
        let steers = effects.steers || effects.may_refuse && self.refusals == Refusals::Followed;
        let matters = changes_something || steers || is_answered || leads_to_more;
        let is_idle_swap = matches!(does, Does::Arrange(arrange) if matches!(arrange.method, Method::Swap) && !self.answered.contains(&arrange.choice));
        if matters && !is_idle_swap {
            self.changed |= !std::mem::replace(&mut self.slice.matters[routine][at], true);

            effects
                .replaces
                .iter()
                .filter(|&&bit| bit < live.len() && (bit >= layout.locals || !self.has_several))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|&bit| live.remove(bit));
            effects.callees.iter().for_each(|&callee| live.union_with(&self.shared_part(&self.slice.live[callee][0])));
            live.union_with(&effects.reads);
        }
        self.add(routine, at, &live);
    }
}
