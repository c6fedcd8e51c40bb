//! What an instruction reads and writes. Exact odds rest on this, so every kind of instruction is listed.

use rustc_hash::FxHashSet;

use super::*;

/// A part of the state that steps run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Stat(ValueId),
    /// Whether it is held, how many times, and with what state.
    Thing(ThingId),
    /// Who is in the party, and of what kind.
    Members,
    Local(LocalId),
}

#[derive(Debug, Default)]
pub struct Effects {
    /// What it works out, which may read more in turn.
    pub reads: Vec<Read>,
    /// What it looks at directly.
    pub looks_at: Vec<Part>,
    /// What it may change.
    pub writes: Vec<Part>,
    /// What it is certain to replace, which it also writes.
    pub replaces: Vec<Part>,
    pub callees: Vec<RoutineId>,
    /// Whether it decides that a character is kept, or whom the next steps are about.
    pub steers: bool,
    /// Whether it is refused to a character who lacks the money, the thing or what that requires.
    pub may_refuse: bool,
}

impl Effects {
    pub fn of(does: &Does, routine: RoutineId, game: &Game, possible: &Possible) -> Self {
        let mut effects = Self { callees: game.callees(does), ..Self::default() };
        does.exprs().into_iter().for_each(|expr| effects.work_out(expr, routine, game, possible));
        does.place().into_iter().for_each(|place| effects.put(place, routine, game, possible));
        match does {
            Does::Assign(..) | Does::Branch { .. } | Does::Jump(_) | Does::Sprint(_) | Does::Call { .. } => {}
            Does::Tell(Telling::Say | Telling::Story, _) => {}
            Does::Tell(Telling::Restart | Telling::Refuse, _) => effects.steers = true,
            Does::Require { condition, inputs } => {
                effects.reads.push(Read::Function(condition.rule));
                effects.looks_at.extend((0..*inputs).map(|input| Part::Local(LocalId::new(input))));
                effects.steers = true;
            }
            // The caller may have given the input already.
            Does::Input(input) => {
                if let Place::Local(local) = input.place {
                    effects.replaces.clear();
                    effects.looks_at.push(Part::Local(local));
                }
            }
            Does::Choose(choose) => {
                let options = if choose.may_require { possible.things(&choose.options, routine) } else { Vec::new() };
                effects.require(options.into_iter().filter(|&thing| !game.things[thing].is_item()), game);
            }
            Does::Arrange(arrange) => {
                arrange.stats.iter().for_each(|&stat| effects.set(stat, game));
                match &arrange.method {
                    Method::Swap => effects.reads.extend(arrange.stats.iter().copied().map(Read::Stored)),
                    Method::Place(_) => effects.replaces.extend(arrange.stats.iter().copied().map(Part::Stat)),
                    Method::Spend { cost, .. } => effects.reads.push(Read::Table(*cost)),
                }
            }
            Does::Share { into, .. } => {
                effects.set(*into, game);
                effects.reads.extend([Read::Stored(*into), Read::Members]);
            }
            Does::Handle { handling, things, manner, .. } => {
                effects.handle(*handling, possible.things(things, routine), game);
                effects.may_refuse |= !manner.state.is_empty();
                effects.reads.extend(manner.state.iter().map(|(field, _)| Read::Field(*field)));
                if manner.inside.as_ref().is_some_and(|inside| inside.ty == Type::Thing) {
                    let containers = game.things.iter().filter_map(|thing| thing.container);
                    let rules =
                        containers.flat_map(|container| [Some(container.holds), container.each, container.filter]);
                    effects.reads.extend(rules.flatten().map(Read::Function).chain([Read::AnyThing]));
                }
            }
            Does::Restore(gauges) => {
                effects.looks_at.extend(gauges.iter().map(|&(thing, _)| Part::Thing(thing)));
                effects.writes.extend(gauges.iter().map(|&(thing, _)| Part::Thing(thing)));
            }
            Does::Recruit { .. } | Does::Retire(_) => effects.change_members(game),
            Does::Become(_) | Does::Focus(_) => {
                effects.change_members(game);
                effects.steers = true;
            }
        }

        effects
    }

    fn work_out(&mut self, expr: &Expr, routine: RoutineId, game: &Game, possible: &Possible) {
        let mut known_stats = FxHashSet::default();
        expr.walk(&mut |part| {
            if let Op::Local(local) = part.op {
                self.looks_at.push(Part::Local(local));
            } else if let Op::Deref { stat, stored } = &part.op {
                known_stats.insert(part.span);
                let read = if *stored { Read::Stored } else { Read::Value };
                self.reads.extend(possible.stats(stat, routine).into_iter().map(read));
            }
        });
        game.reads_of_expr(expr, &mut |read, span| {
            let is_narrowed = matches!(read, Read::AnyStat | Read::AnyLink) && known_stats.contains(&span);
            self.reads.extend((!is_narrowed).then_some(read));
        });
    }

    fn put(&mut self, place: &Place, routine: RoutineId, game: &Game, possible: &Possible) {
        match place {
            Place::Local(local) => {
                self.writes.push(Part::Local(*local));
                self.replaces.push(Part::Local(*local));
            }
            Place::Stat(stat) => {
                self.set(*stat, game);
                self.replaces
                    .extend((Some(*stat) != game.money || !game.currency.keeps_coins).then_some(Part::Stat(*stat)));
            }
            Place::Purse(money, _) => self.set(*money, game),
            Place::Named { member, stat } => {
                possible.stats(stat, routine).into_iter().for_each(|stat| self.set(stat, game));
                self.reads.extend(member.as_ref().map(|_| Read::Members));
            }
            Place::State(thing, field) => {
                self.reads.extend(game.fields[*field].gauge.map(|gauge| Read::Field(gauge.most)));
                self.may_refuse |= game.fields[*field].gauge.is_some_and(|gauge| gauge.is_uses);
                // A feature that comes with its `when` is given all of its state when some is first set.
                let starts = game
                    .automatic
                    .iter()
                    .flat_map(|&thing| &game.things[thing].fields)
                    .filter(|(field, _)| game.fields[*field].is_state);
                self.reads.extend(starts.map(|&(_, start)| Read::Function(start)));
                for thing in possible.things(thing, routine) {
                    self.reads.push(Read::Thing(thing));
                    self.writes.push(Part::Thing(thing));
                }
            }
        }
    }

    fn set(&mut self, stat: ValueId, game: &Game) {
        let Bounds { min, max, .. } = game.values[stat].bounds();
        self.reads.extend([min, max].into_iter().flatten().map(Read::Function));
        self.writes.push(Part::Stat(stat));
        self.may_refuse |= Some(stat) == game.money;
        self.reads.extend(game.debt.filter(|_| Some(stat) == game.money).map(Read::Function));
    }

    fn require(&mut self, things: impl Iterator<Item = ThingId>, game: &Game) {
        let conditions = things.flat_map(|thing| &game.things[thing].requires);
        self.reads.extend(conditions.map(|condition| Read::Function(condition.rule)));
    }

    fn change_members(&mut self, game: &Game) {
        let links = game.stats().filter(|(_, stat)| *stat.ty.entry().unwrap_or(&stat.ty) == Type::Member);
        links.for_each(|(link, _)| self.set(link, game));
        self.writes.push(Part::Members);
        self.reads.push(Read::Members);
    }

    fn handle(&mut self, handling: Handling, mut things: Vec<ThingId>, game: &Game) {
        let own = |things: &[ThingId], field| -> Vec<FunctionId> {
            things.iter().filter_map(|&thing| game.things[thing].field(field)).collect()
        };
        let hooks = [FieldId::ON_GAIN, FieldId::ON_DUPLICATE].map(|hook| own(&things, hook)).concat();
        let started: FxHashSet<i64> = hooks.iter().filter_map(|&hook| game.functions[hook].body.as_const()).collect();
        self.callees.retain(|callee| started.contains(&callee.value()));
        let read = game.fields.indices().filter(|&field| game.fields[field].is_state || field == FieldId::CONTAINS);
        self.reads.extend(read.flat_map(|field| own(&things, field)).map(Read::Function));
        // Gaining a thing with no steps of its own does not depend on what is held.
        let needs_held = match handling {
            Handling::Give => !hooks.is_empty(),
            Handling::Buy => {
                game.money.into_iter().for_each(|money| self.set(money, game));
                self.reads.extend(game.money.map(Read::Stored));
                self.reads.extend([FieldId::PRICE, FieldId::FOR_SALE].map(Read::Field));
                !hooks.is_empty()
            }
            Handling::Equip => {
                let slots: FxHashSet<SlotId> = things.iter().flat_map(|&thing| game.things[thing].slots()).collect();
                // What is pushed out of one slot may move to any other.
                let slots = if game.own_state.slot.is_some() { game.slots.indices().collect() } else { slots };
                self.require(things.iter().copied(), game);
                self.reads.extend(slots.iter().filter_map(|&slot| game.slots[slot].capacity).map(Read::Function));
                let is_rival = |&thing: &ThingId| game.things[thing].slots().any(|slot| slots.contains(&slot));
                things.extend(game.things.indices().filter(is_rival));
                true
            }
            Handling::Take | Handling::TakeAll | Handling::Unequip => true,
        };
        if game.own_state.contents.is_some() && !matches!(handling, Handling::Give | Handling::Buy) {
            things.extend(game.things.indices().filter(|&thing| game.things[thing].is_item()));
        }
        self.may_refuse |= matches!(handling, Handling::Take | Handling::Equip);
        self.looks_at.extend(things.iter().filter(|_| needs_held).copied().map(Part::Thing));
        self.writes.extend(things.into_iter().map(Part::Thing));
    }
}
