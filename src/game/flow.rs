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
                Op::Field(thing, field) if let Some(things) = self.named_things(thing) => {
                    self.routines_in(things.into_iter().filter_map(|thing| self.things[thing].field(*field))).collect()
                }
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
                    Some(things) => self.hooks_of(things),
                    None => hooks.into_iter().flat_map(of_field).collect(),
                }
            }
            _ => Vec::new(),
        }
    }

    /// The routines that giving some things can start.
    pub fn hooks_of(&self, things: Vec<ThingId>) -> Vec<RoutineId> {
        let hooks =
            |thing: ThingId| [FieldId::ON_GAIN, FieldId::ON_DUPLICATE].map(|hook| self.things[thing].field(hook));
        self.routines_in(self.with_versions(things).into_iter().flat_map(hooks).flatten()).collect()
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
}
