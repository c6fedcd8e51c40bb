//! Which steps can lead to which.

use indexmap::IndexSet;

use super::*;

impl Game {
    fn routines_in(&self, formulas: impl Iterator<Item = FunctionId>) -> impl Iterator<Item = RoutineId> {
        let bodies = formulas.map(|formula| &self.functions[formula].body);
        bodies.filter(|body| body.ty == Type::Steps).filter_map(Expr::as_const).map(RoutineId::of)
    }

    /// The routines that an instruction can start.
    pub fn callees(&self, does: &Does) -> Vec<RoutineId> {
        let of_field = |field: FieldId| self.routines_in(self.fields[field].formulas.iter().copied());
        match does {
            Does::Recruit { kind, .. } => vec![self.kinds[*kind].create],
            Does::Call { routine, .. } => match &routine.op {
                Op::Const(routine) => vec![RoutineId::of(*routine)],
                Op::Field(_, field) => of_field(*field).collect(),
                Op::Lookup(table, _)
                    if let Some(table) = table.as_const().and_then(|table| self.tables.get(TableId::of(table))) =>
                {
                    self.routines_in(table.formulas()).collect()
                }
                Op::Cell(row, _) if let Type::Row(table) = row.ty => {
                    self.routines_in(self.tables[table].formulas()).collect()
                }
                _ => self.routines_in(self.tables.iter().flat_map(Table::formulas)).collect(),
            },
            Does::Handle { handling: Handling::Give | Handling::Buy, things, .. } => {
                let hooks = [FieldId::ON_GAIN, FieldId::ON_DUPLICATE];
                match self.handled_things(things) {
                    Some(things) => self
                        .routines_in(
                            things
                                .into_iter()
                                .flat_map(|thing| hooks.map(|hook| self.things[thing].field(hook)))
                                .flatten(),
                        )
                        .collect(),
                    None => hooks.into_iter().flat_map(of_field).collect(),
                }
            }
            _ => Vec::new(),
        }
    }

    /// The things that a step gives or takes, if they are named outright and none is a bundle.
    pub fn handled_things(&self, things: &Expr) -> Option<Vec<ThingId>> {
        self.named_things(things)
            .filter(|things| things.iter().all(|&thing| self.things[thing].field(FieldId::CONTAINS).is_none()))
    }

    /// The stats that an instruction might set.
    pub fn may_set(&self, does: &Does) -> Vec<ValueId> {
        match does.place() {
            Some(Place::Named { stat, .. }) if stat.as_const().is_none() => {
                self.stats().filter(|(_, other)| Some(&other.ty) == stat.ty.stat_type()).map(|(id, _)| id).collect()
            }
            _ => does.stats_set(),
        }
    }

    /// Those of them that it might give their first value. `x += 1` needs one from somewhere else.
    pub fn first_sets(&self, does: &Does) -> Vec<ValueId> {
        let builds_on_old = match does {
            Does::Arrange(arrange) => matches!(arrange.method, Method::Swap),
            Does::Share { .. } => true,
            Does::Assign(place, Expr { op: Op::Arithmetic(_, sides), .. }) => match (place, &sides[0].op) {
                (Place::Stat(stat), Op::Stored(read)) => stat == read,
                (Place::Named { .. }, Op::Deref { stored: true, .. } | Op::Of(_)) => true,
                _ => false,
            },
            _ => false,
        };
        if builds_on_old { Vec::new() } else { self.may_set(does) }
    }

    /// Some routines, and all that can run in the course of them.
    pub fn reachable(&self, starts: impl IntoIterator<Item = RoutineId>) -> IndexSet<RoutineId> {
        let mut found = IndexSet::from_iter(starts);
        let (mut next, mut has_every_hook) = (0, false);
        while let Some(&routine) = found.get_index(next) {
            for Instruction { does, .. } in &self.routines[routine].code {
                // Giving an unknown thing can start any hook, and following them all once is enough.
                let gives_unknown = matches!(does, Does::Handle { handling: Handling::Give | Handling::Buy, things, .. } if self.handled_things(things).is_none());
                if !(gives_unknown && std::mem::replace(&mut has_every_hook, true)) {
                    found.extend(self.callees(does));
                }
            }
            next += 1;
        }
        found
    }

    pub fn instructions_from(&self, start: RoutineId) -> impl Iterator<Item = &Instruction> {
        self.reachable([start]).into_iter().flat_map(|routine| &self.routines[routine].code)
    }

    /// The choices that can come up in the course of a routine, in the order that they are written.
    pub fn choices_from(&self, start: RoutineId) -> IndexSet<ChoiceId> {
        self.instructions_from(start).filter_map(|instruction| instruction.does.choice()).collect()
    }

    /// The names that `--set` takes.
    pub fn answerable(&self) -> Vec<crate::diagnostic::Key> {
        let choices =
            [KindId::CHARACTER, KindId::PARTY].into_iter().flat_map(|kind| self.choices_from(self.kinds[kind].create));
        let switches =
            self.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch)).map(|(_, switch)| &switch.name);
        choices
            .map(|choice| &self.choices[choice].name)
            .chain(switches)
            .map(|name| crate::diagnostic::Key::loose(name))
            .collect()
    }

    /// Whether characters have to be made together, since their creation or the party's touches the others.
    pub fn creation_is_shared(&self) -> bool {
        let [party, character] = [KindId::PARTY, KindId::CHARACTER].map(|kind| self.kinds[kind].create);
        let own: Vec<&Instruction> = self.instructions_from(character).collect();
        let changes_party = |instruction: &&Instruction| {
            matches!(instruction.does, Does::Call { as_party: true, .. } | Does::Share { .. })
                || instruction.does.stats_set().iter().any(|&stat| self.values[stat].owner == Owner::Party)
        };
        let turns_to_member = |instruction: &&Instruction| {
            matches!(instruction.does, Does::Focus(_))
                || matches!(instruction.does.place(), Some(Place::Named { member: Some(_), .. }))
        };
        // Without naming another member, a character can reach only itself and its own recruits.
        if own.iter().any(changes_party)
            || own.iter().any(turns_to_member) && own.iter().copied().any(names_another_member)
        {
            return true;
        }
        let mut reads = Vec::new();
        for expr in self.instructions_from(party).chain(own).flat_map(|instruction| instruction.does.exprs()) {
            self.reads_of_expr(expr, &mut |read, _| reads.push(read));
        }
        self.all_reads(reads).contains(&Read::Members)
    }
}

fn names_another_member(instruction: &Instruction) -> bool {
    let mut found = false;
    for expr in instruction.does.exprs() {
        expr.walk(&mut |part| {
            found |= *part.ty.entry().unwrap_or(&part.ty) == Type::Member && !matches!(part.op, Op::Me | Op::Local(_));
        });
    }
    found
}
