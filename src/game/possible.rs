//! Which things or stats a formula could name, found without running it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Stat(ValueId),
    Local(RoutineId, LocalId),
}

pub struct Possible<'g> {
    game: &'g Game,
    /// The formulas that each stat or local is set from. Nothing stands for an unknown source.
    sources: FxHashMap<Holder, Vec<(RoutineId, Option<&'g Expr>)>>,
}

/// Formulas are followed this far, and then taken to give anything.
const DEEPEST: usize = 64;

#[derive(Default)]
struct Found {
    values: FxHashSet<i64>,
    /// The formulas that have been followed.
    followed: FxHashSet<(*const Expr, Option<RoutineId>)>,
}

impl<'g> Possible<'g> {
    pub fn new(game: &'g Game) -> Self {
        let mut sources: FxHashMap<Holder, Vec<_>> = FxHashMap::default();
        // Only a step can run a hidden action, so its inputs are what the steps give them.
        let hidden: FxHashMap<RoutineId, usize> = game
            .actions
            .iter()
            .filter(|action| action.hidden)
            .map(|action| (action.routine, action.inputs.len()))
            .collect();
        for (routine, instruction) in game
            .routines
            .iter_enumerated()
            .flat_map(|(id, routine)| routine.code.iter().map(move |instruction| (id, instruction)))
        {
            if let Does::Call { routine: callee, arguments, .. } = &instruction.does
                && let Some((&callee, &inputs)) =
                    callee.as_const().and_then(|callee| hidden.get_key_value(&RoutineId::of(callee)))
            {
                for input in (0..inputs).map(LocalId::new) {
                    let given = arguments.iter().find(|(local, _)| *local == input).map(|(_, value)| value);
                    sources.entry(Holder::Local(callee, input)).or_default().push((routine, given));
                }
            }
            let from = match &instruction.does {
                Does::Input(_) if hidden.contains_key(&routine) => continue,
                Does::Assign(_, value) => Some(value),
                Does::Choose(choose) => Some(&choose.options),
                _ => None,
            };
            let mut add =
                |local, list| sources.entry(Holder::Local(routine, local)).or_default().push((routine, Some(list)));
            if let Does::Choose(choose) = &instruction.does
                && let Some(Preference::Highest(option, _)) = &choose.prefer
            {
                add(*option, &choose.options);
            }
            for expr in instruction.does.exprs() {
                expr.walk(&mut |part| {
                    if let Op::For(each) = &part.op {
                        add(each.entry, &each.list)
                    }
                });
            }
            let holders = match instruction.does.place() {
                Some(Place::Local(local)) => vec![Holder::Local(routine, *local)],
                _ => game.may_set(&instruction.does).into_iter().map(Holder::Stat).collect(),
            };
            holders.into_iter().for_each(|holder| sources.entry(holder).or_default().push((routine, from)));
        }
        Self { game, sources }
    }

    /// The things that a step could handle, with the contents of bundles.
    pub fn things(&self, expr: &Expr, routine: RoutineId) -> Vec<ThingId> {
        self.known_things(expr, Some(routine)).unwrap_or_else(|| self.game.things.indices().collect())
    }

    /// The same, or nothing if they cannot be told from all the others.
    pub fn known_things(&self, expr: &Expr, routine: Option<RoutineId>) -> Option<Vec<ThingId>> {
        let mut found = Found::default();
        let mut is_known = self.gather(expr, routine, &mut found, 0);
        let mut opened = FxHashSet::default();
        loop {
            let bundles = found
                .values
                .iter()
                .filter_map(|&thing| self.game.things.get(ThingId::of(thing))?.field(FieldId::CONTAINS));
            let bundles: Vec<FunctionId> = bundles.filter(|&bundle| opened.insert(bundle)).collect();
            if bundles.is_empty() {
                break;
            }
            for bundle in bundles {
                is_known &= self.gather(&self.game.functions[bundle].body, None, &mut found, 0);
            }
        }
        let things = found.values.into_iter().map(ThingId::of).filter(|&thing| self.game.things.get(thing).is_some());
        let mut things = self.game.with_versions(things.collect());
        things.sort_unstable();
        things.dedup();
        is_known.then_some(things)
    }

    /// The routines that an instruction can start, given the things that it can handle.
    pub fn callees(&self, does: &Does, routine: RoutineId) -> Vec<RoutineId> {
        match does {
            Does::Handle { handling: Handling::Give | Handling::Buy, things, .. }
                if let Some(things) = self.known_things(things, Some(routine)) =>
            {
                self.game.hooks_of(things)
            }
            _ => self.game.callees(does),
        }
    }

    pub fn stats(&self, expr: &Expr, routine: RoutineId) -> Vec<ValueId> {
        let mut found = Found::default();
        let is_known = self.gather(expr, Some(routine), &mut found, 0);
        self.game
            .stats()
            .filter(
                |(id, stat)| {
                    if is_known { found.values.contains(&id.value()) } else { Some(&stat.ty) == expr.ty.stat_type() }
                },
            )
            .map(|(id, _)| id)
            .collect()
    }

    fn constant(&self, value: i64, ty: &Type, found: &mut FxHashSet<i64>) {
        match (ty.entry(), self.game.heap.get(value).and_then(Object::list)) {
            (Some(entry), Some(entries)) => entries.iter().for_each(|&one| self.constant(one, entry, found)),
            _ => found.extend((value >= 0).then_some(value)),
        }
    }

    /// Adds what a formula could give, and says whether that is all.
    fn gather(&self, expr: &Expr, routine: Option<RoutineId>, found: &mut Found, depth: usize) -> bool {
        if depth > 0 && expr.as_const().is_none() && !found.followed.insert((expr, routine)) {
            return true;
        }
        let game = self.game;
        let mut all = |exprs: &mut dyn Iterator<Item = (Option<RoutineId>, Option<&Expr>)>| {
            depth < DEEPEST
                && exprs.fold(true, |known, (routine, expr)| {
                    known && expr.is_some_and(|expr| self.gather(expr, routine, found, depth + 1))
                })
        };
        let body = |function: FunctionId| (None, Some(&game.functions[function].body));
        let held_in =
            |holder| self.sources.get(&holder).into_iter().flatten().map(|&(routine, expr)| (Some(routine), expr));
        match &expr.op {
            Op::Const(value) => {
                self.constant(*value, &expr.ty, &mut found.values);
                true
            }
            Op::Local(local) => routine
                .map(|routine| Holder::Local(routine, *local))
                .is_some_and(|holder| self.sources.contains_key(&holder) && all(&mut held_in(holder))),
            Op::Value(id) | Op::Stored(id) => {
                let value = &game.values[*id];
                value.bonuses.is_empty()
                    && all(&mut held_in(Holder::Stat(*id)).chain(value.formula().or(value.bounds().start).map(body)))
            }
            Op::List(parts) => all(&mut parts.iter().map(|part| (routine, Some(part)))),
            Op::If(parts) => all(&mut parts[1..].iter().map(|part| (routine, Some(part)))),
            Op::Copies(parts) => all(&mut [(routine, Some(&parts[1]))].into_iter()),
            Op::Without(_, parts) | Op::Index(parts) => all(&mut [(routine, Some(&parts[0]))].into_iter()),
            Op::Held(list) | Op::Different(list) | Op::Sorted(list) | Op::Pick(list) => {
                all(&mut [(routine, Some(&**list))].into_iter())
            }
            Op::For(each) if passes_on(&each.each, each.entry) => all(&mut [(routine, Some(&each.list))].into_iter()),
            Op::Call(function, ..) => all(&mut [body(*function)].into_iter()),
            Op::Field(_, field) if !game.fields[*field].is_state => {
                all(&mut game.fields[*field].formulas.iter().copied().map(body))
            }
            Op::Lookup(table, _)
                if let Some(table) = table.as_const().map(|table| &game.tables[TableId::of(table)]) =>
            {
                all(&mut table.rows.iter().flat_map(|row| row.cells.iter().flatten().copied()).map(body))
            }
            Op::Cell(row, column) if let Type::Row(table) = row.ty => {
                all(&mut game.tables[table].rows.iter().filter_map(|row| row.cells[*column]).map(body))
            }
            _ => false,
        }
    }
}

/// Whether a formula gives just the entry at hand, or a list of it.
fn passes_on(expr: &Expr, entry: LocalId) -> bool {
    match &expr.op {
        Op::Local(local) => *local == entry,
        Op::List(parts) => parts.iter().all(|part| passes_on(part, entry)),
        _ => false,
    }
}
