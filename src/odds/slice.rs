//! What a question depends on: which instructions matter, and what is still needed after each.
//!
//! This is a backward liveness analysis. An instruction matters if it can change something that is
//! live after it, and only then does what it reads become live.

use fixedbitset::FixedBitSet as Bits;
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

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
}

#[derive(Default)]
struct Effects {
    reads: Bits,
    writes: Bits,
    /// What it is certain to replace.
    replaces: Vec<usize>,
    callees: Vec<RoutineId>,
}

/// What each instruction reads and writes. It is the same for every question.
pub struct Dependencies<'g> {
    game: &'g Game,
    pub layout: Layout,
    effects: IndexVec<RoutineId, Vec<Effects>>,
    routines: Vec<RoutineId>,
    closures: FxHashMap<Read, Bits>,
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
            dependencies.effects[routine] =
                code.iter().map(|instruction| dependencies.effects_of(&instruction.does, routine, &possible)).collect();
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

    fn effects_of(&mut self, does: &Does, routine: RoutineId, possible: &Possible) -> Effects {
        let (game, layout) = (self.game, self.layout);
        let (mut effects, mut reads) = (Effects { callees: game.callees(does), ..Effects::default() }, Vec::new());
        for expr in does.exprs() {
            let mut known_stats = FxHashSet::default();
            expr.walk(&mut |part| match &part.op {
                Op::Local(local) => effects.reads.grow_and_insert(layout.locals + local.index()),
                Op::Deref { stat, stored } => {
                    known_stats.insert(part.span);
                    reads.extend(possible.stats(stat, routine).into_iter().map(if *stored {
                        Read::Stored
                    } else {
                        Read::Value
                    }));
                }
                _ => {}
            });
            game.reads_of_expr(expr, &mut |read, span| {
                reads.extend(
                    (!matches!(read, Read::AnyStat | Read::AnyLink) || !known_stats.contains(&span)).then_some(read),
                )
            });
        }
        let mut stats = does.stats_set();
        match (does, does.place()) {
            (Does::Input(_), Some(Place::Local(local))) => [&mut effects.reads, &mut effects.writes]
                .into_iter()
                .for_each(|bits| bits.grow_and_insert(layout.locals + local.index())),
            (_, Some(Place::Local(local))) => effects.replaces.push(layout.locals + local.index()),
            (_, Some(Place::Stat(stat))) => effects.replaces.push(stat.index()),
            (_, Some(Place::Named { member, stat })) => {
                stats = possible.stats(stat, routine);
                reads.extend(member.as_ref().map(|_| Read::Members));
            }
            (_, Some(Place::State(thing, _))) => {
                for thing in possible.things(thing, routine) {
                    reads.push(Read::Thing(thing));
                    effects.writes.grow_and_insert(layout.thing(thing));
                }
            }
            _ => {}
        }
        match does {
            Does::Choose(choose) if choose.ty == Type::Thing => {
                let features = possible
                    .things(&choose.options, routine)
                    .into_iter()
                    .map(|thing| &game.things[thing])
                    .filter(|thing| !thing.is_item());
                reads.extend(
                    features.flat_map(|feature| &feature.requires).map(|condition| Read::Function(condition.rule)),
                );
            }
            Does::Arrange(arrange) => match &arrange.method {
                Method::Swap => reads.extend(stats.iter().copied().map(Read::Stored)),
                Method::Place(_) => effects.replaces.extend(stats.iter().map(|stat| stat.index())),
                Method::Spend { cost, .. } => reads.push(Read::Table(*cost)),
            },
            Does::Share { into, .. } => reads.extend([Read::Stored(*into), Read::Members]),
            Does::Handle { handling, things, .. } => {
                stats.extend(game.money.filter(|_| *handling == Handling::Buy));
                reads.extend(stats.iter().copied().map(Read::Stored));
                self.handling(*handling, possible.things(things, routine), &mut effects, &mut reads);
            }
            Does::Recruit { .. } | Does::Retire(_) | Does::Become(_) | Does::Focus(_) => {
                stats.extend(
                    game.stats()
                        .filter(|(_, stat)| *stat.ty.entry().unwrap_or(&stat.ty) == Type::Member)
                        .map(|(id, _)| id),
                );
                effects.writes.grow_and_insert(layout.members);
                reads.push(Read::Members);
            }
            _ => {}
        }
        for stat in stats {
            let Bounds { min, max, .. } = game.values[stat].bounds();
            reads.extend([min, max].into_iter().flatten().map(Read::Function));
            effects.writes.grow_and_insert(stat.index());
        }
        effects.replaces.iter().for_each(|&bit| effects.writes.grow_and_insert(bit));
        reads.into_iter().for_each(|read| self.add_read(read, &mut effects.reads));
        effects
    }

    fn handling(&self, handling: Handling, mut things: Vec<ThingId>, effects: &mut Effects, reads: &mut Vec<Read>) {
        let game = self.game;
        let own = |things: &[ThingId], field| {
            things.iter().filter_map(|&thing| game.things[thing].field(field)).collect::<Vec<_>>()
        };
        let hooks = [FieldId::ON_GAIN, FieldId::ON_DUPLICATE].map(|hook| own(&things, hook)).concat();
        effects
            .callees
            .retain(|callee| hooks.iter().any(|&hook| game.functions[hook].body.as_const() == Some(callee.value())));
        reads.extend(own(&things, FieldId::CONTAINS).into_iter().map(Read::Function));
        reads.extend(
            game.fields
                .indices()
                .filter(|&field| game.fields[field].is_state)
                .flat_map(|field| own(&things, field))
                .map(Read::Function),
        );
        if handling == Handling::Buy {
            reads.extend([FieldId::PRICE, FieldId::FOR_SALE].map(Read::Field));
        }
        if handling == Handling::Equip {
            let slots: FxHashSet<SlotId> =
                things.iter().flat_map(|&thing| &game.things[thing].slots).copied().collect();
            reads.extend(
                things
                    .iter()
                    .flat_map(|&thing| &game.things[thing].requires)
                    .map(|condition| Read::Function(condition.rule)),
            );
            reads.extend(slots.iter().filter_map(|&slot| game.slots[slot].capacity).map(Read::Function));
            things.extend(
                game.things.indices().filter(|&thing| game.things[thing].slots.iter().any(|slot| slots.contains(slot))),
            );
        }
        // Giving a thing with no steps of its own does not depend on what is held.
        if !matches!(handling, Handling::Give | Handling::Buy) || !hooks.is_empty() {
            things.iter().for_each(|&thing| effects.reads.grow_and_insert(self.layout.thing(thing)));
        }
        things.into_iter().for_each(|thing| effects.writes.grow_and_insert(self.layout.thing(thing)));
    }

    /// `asked` is what the question reads, `filtered` what the filter does, and `answered` the choices with given answers.
    pub fn slice(
        &self,
        asked: &Bits,
        filtered: &Bits,
        answered: &[ChoiceId],
        budget: &mut Budget,
    ) -> Result<Slice, TooHard> {
        let game = self.game;
        let mut slice = Slice {
            matters: self.effects.iter().map(|code| vec![false; code.len()]).collect(),
            live: self.effects.iter().map(|code| vec![Bits::new(); code.len() + 1]).collect(),
        };
        let [party, character] = [KindId::PARTY, KindId::CHARACTER].map(|kind| game.kinds[kind].create);
        let mut pass = Pass { dependencies: self, slice: &mut slice, answered, has_several: false, changed: true };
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
        let matters = changes_something
|| !is_recruit && effects.callees.iter().any(|&callee| self.slice.matters[callee].contains(&true))
            // Only a character who can take the answers is made, so every asking of them counts.
|| does.choice().is_some_and(|choice| choice != ChoiceId::NAME && self.answered.contains(&choice))
            || match does {
                Does::Branch { controls, .. } => self.slice.matters[routine][controls.clone()].contains(&true),
                Does::Tell(Telling::Restart | Telling::Refuse, _) | Does::Focus(_) | Does::Become(_) => true,
                _ => false,
            };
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
