//! One formula at a time: folding, writing out in place, and tabling.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::{Evaluator, Luck, World};
use crate::game::*;
use crate::limits::with_stack;
use crate::value::UNSET;

/// A formula of up to this many nodes is written out where it is used.
const LARGEST_INLINED: u32 = 30;
/// The most numbers that a table is spread out over.
const WIDEST_TABLE: i64 = 1_000;
/// The nodes that may be looked at.
const FUEL: usize = 3_000_000;

pub struct Facts {
    /// The stats that never change.
    pub fixed: FxHashMap<ValueId, i64>,
    /// The things that can be held, where that is known.
    pub holdable: Option<FxHashSet<ThingId>>,
}

/// An operation that is tabled once, wherever it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tabling {
    Row(TableId),
    Cell(TableId, usize),
    Field(FieldId),
    HasField(FieldId),
    In(i64),
}

pub struct Simplifier<'g> {
    game: &'g Game,
    facts: Facts,
    /// Has no members, and is given only what needs none.
    eval: Evaluator<'g>,
    done: IndexVec<FunctionId, Option<Function>>,
    tables: FxHashMap<Tabling, Arc<[i64]>>,
    fuel: usize,
}

fn substitute(expr: &mut Expr, known: &FxHashMap<LocalId, Expr>) {
    match expr.op {
        Op::Local(local) if let Some(value) = known.get(&local) => replace(expr, value.clone()),
        _ => expr.children_mut(&mut |part| substitute(part, known)),
    }
}

/// What may be `none` is quoted when it is, so it keeps the old place.
fn replace(old: &mut Expr, new: Expr) {
    *old = Expr { span: if old.ty.allows_none() { old.span } else { new.span }, ty: old.ty.clone(), ..new };
}

/// How often a local is read, and whether one of those reads is certain.
fn reads(expr: &Expr, local: LocalId) -> (usize, bool) {
    let (mut count, mut is_certain, mut place) = (0, false, 0);
    expr.children(&mut |part| {
        let (more, always) = reads(part, local);
        (count, is_certain, place) =
            (count + more, is_certain || always && (place == 0 || !matches!(expr.op, Op::If(_))), place + 1);
    });
    if matches!(expr.op, Op::Local(read) if read == local) { (1, true) } else { (count, is_certain) }
}

impl<'g> Simplifier<'g> {
    pub fn new(game: &'g Game, facts: Facts) -> Self {
        let (eval, done) =
            (Evaluator::new(World::new(game), Luck::default()), game.functions.iter().map(|_| None).collect());
        Self { game, facts, eval, done, tables: FxHashMap::default(), fuel: FUEL }
    }

    pub fn has_fuel(&self) -> bool {
        self.fuel > 0
    }

    pub fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        self.has_fuel()
    }

    pub fn function(&mut self, id: FunctionId) -> &Function {
        let mut function = self.done[id].take();
        if function.is_none() {
            // Meanwhile, what leads back here finds it as it is written.
            let mut new = self.done[id].insert(self.game.functions[id].clone()).clone();
            if new.body.as_const().is_none() {
                with_stack(|| self.simplify(&mut new.body));
            }
            function = Some(new);
        }
        self.done[id].insert(function.unwrap_or_default())
    }

    pub fn shortcut(&mut self, id: ValueId) -> Option<Shortcut> {
        let value = &self.game.values[id];
        let mut read = Expr::new(Op::Value(id), value.ty.clone(), value.span);
        self.simplify(&mut read);
        let (stat, scale) = match read.op {
            Op::Stored(stat) => (stat, Scale::default()),
            Op::Scaled(inner, scale) if let Op::Stored(stat) = inner.op => (stat, *scale),
            _ => return None,
        };
        Some(Shortcut { stat, scale, is_number: value.ty == Type::Number })
    }

    /// `known` has the locals whose values are fixed.
    pub fn simplify_with(&mut self, expr: &mut Expr, known: &FxHashMap<LocalId, Expr>) {
        substitute(expr, known);
        self.simplify(expr);
    }

    fn simplify(&mut self, expr: &mut Expr) {
        // Dice that are shown are gathered from their formula as it is written.
        if !self.spend(1) || matches!(expr.op, Op::Const(_) | Op::BuildDice(_)) {
            return;
        }
        if let Op::Tabled(tabled) = &mut expr.op {
            let whole = std::mem::take(&mut tabled.otherwise);
            replace(expr, whole);
        }
        let mut size = 1u32;
        expr.children_mut(&mut |part| {
            self.simplify(part);
            size = size.saturating_add(part.size);
        });
        expr.size = size;
        if let Some(better) = (!expr.is_exact).then(|| self.rewrite(expr)).flatten() {
            replace(expr, better);
        }
    }

    fn can_hold(&self, thing: ThingId) -> bool {
        self.facts.holdable.as_ref().is_none_or(|holdable| holdable.contains(&thing))
    }

    fn is_bare(&self, bonuses: &[Bonus]) -> bool {
        !bonuses.iter().any(|bonus| self.can_hold(bonus.from))
    }

    /// Something that does the same, given that the parts are simplified already.
    fn rewrite(&mut self, expr: &Expr) -> Option<Expr> {
        let game = self.game;
        let new = |op| Expr::new(op, expr.ty.clone(), expr.span);
        let fixed = |part: &Expr| part.as_const().filter(|&value| value >= 0);
        match &expr.op {
            Op::Stored(stat) => self.facts.fixed.get(stat).map(|&value| new(Op::Const(value))),
            Op::Value(id) if self.is_bare(&game.values[*id].bonuses) => match game.values[*id].formula() {
                Some(function) => self.inline(function, &[]),
                None => Some(self.rewritten(new(Op::Stored(*id)))),
            },
            Op::Deref { stat, stored } => {
                let stat = ValueId::of(fixed(stat)?);
                Some(self.rewritten(new(if *stored && stat.index() < game.stat_count {
                    Op::Stored(stat)
                } else {
                    Op::Value(stat)
                })))
            }
            Op::Call(function, arguments) => self.inline(*function, arguments),
            Op::If(parts) => Some(parts[if parts[0].as_const()? == 0 { 2 } else { 1 }].clone()),
            Op::Has(things)
                if !game.with_versions(game.named_things(things)?).into_iter().any(|thing| self.can_hold(thing)) =>
            {
                Some(new(Op::Const(0)))
            }
            Op::Lookup(table, key) => self.lookup(expr, TableId::of(fixed(table)?), key.as_deref()),
            Op::Cell(row, column) if let Type::Row(table) = row.ty => match fixed(row) {
                Some(row) => self.inline(game.tables[table].rows[row as usize].cells[*column]?, &[]),
                None => self.table(expr, row, Tabling::Cell(table, *column), 0..game.tables[table].rows.len() as i64),
            },
            Op::Field(thing, field) if !game.fields[*field].is_state && self.is_bare(&game.fields[*field].bonuses) => {
                match fixed(thing) {
                    Some(id) => self.inline(game.things[ThingId::of(id)].field(*field)?, std::slice::from_ref(thing)),
                    None => self.table(expr, thing, Tabling::Field(*field), 0..game.things.len() as i64),
                }
            }
            Op::HasField(thing, field) if thing.as_const().is_none() => {
                self.table(expr, thing, Tabling::HasField(*field), 0..game.things.len() as i64)
            }
            Op::Contains(parts) if parts[0].ty == Type::Thing && parts[0].as_const().is_none() => {
                self.table(expr, &parts[0], Tabling::In(parts[1].as_const()?), 0..game.things.len() as i64)
            }
            Op::Arithmetic(operator, sides) if sides.iter().any(|side| side.as_const().is_none()) => {
                let first = usize::from(sides[0].as_const().is_none());
                let link = Link {
                    operator: *operator,
                    number: sides[first].as_const()?,
                    is_number_first: first == 0,
                    span: expr.span,
                };
                let other = &sides[1 - first];
                let longer = if let Op::Scaled(inner, scale) = &other.op {
                    scale.then(link).map(|scale| (&**inner, scale))
                } else {
                    None
                };
                let (inner, scale) = longer.or_else(|| Some((other, Scale::default().then(link)?)))?;
                Some(new(Op::Scaled(Box::new(inner.clone()), Box::new(scale))))
            }
            Op::Arithmetic(..)
            | Op::Compare(..)
            | Op::Same(_)
            | Op::Not(_)
            | Op::Abs(_)
            | Op::HasField(..)
            | Op::Contains(_)
            | Op::Index(_)
            | Op::Fold(..) => self.folded(expr).map(|value| new(Op::Const(value))),
            _ => None,
        }
    }

    fn rewritten(&mut self, expr: Expr) -> Expr {
        self.rewrite(&expr).unwrap_or(expr)
    }

    /// The value of an operation on fixed values. One that fails is left to fail when it is run.
    fn folded(&mut self, expr: &Expr) -> Option<i64> {
        let mut is_fixed = true;
        expr.children(&mut |part| {
            is_fixed &= part.as_const().is_some()
                || matches!(&part.op, Op::List(parts) if parts.iter().all(|part| part.as_const().is_some()));
        });
        self.eval.work = 0;
        let value = is_fixed.then(|| self.eval.value_of(expr).ok())?;
        self.spend(self.eval.work as usize / 8);
        value
    }

    /// A small function's body, with its arguments in place of its inputs.
    fn inline(&mut self, id: FunctionId, arguments: &[Expr]) -> Option<Expr> {
        let written = &self.game.functions[id];
        let simple = &self.function(id).body;
        if simple.as_const().is_some() || arguments.is_empty() && written.frame == 0 {
            let is_harmless = arguments.iter().all(|argument| matches!(argument.op, Op::Const(_) | Op::Local(_)));
            return (simple.size <= LARGEST_INLINED && is_harmless).then(|| simple.clone());
        }
        // An argument that can fail has to be worked out, and one that takes work only once.
        let fits = |(index, argument): (usize, &Expr)| match (&argument.op, reads(&written.body, LocalId::new(index))) {
            (Op::Const(_) | Op::Local(_), _) | (Op::Stored(_), (_, true)) => true,
            (_, reads) => reads == (1, true) && !argument.rolls && !written.body.rolls,
        };
        let is_small = simple.size.max(written.body.size) <= LARGEST_INLINED;
        if !is_small || written.frame != arguments.len() || !arguments.iter().enumerate().all(fits) {
            return None;
        }
        let mut body = written.body.clone();
        let known =
            arguments.iter().enumerate().map(|(index, argument)| (LocalId::new(index), argument.clone())).collect();
        with_stack(|| self.simplify_with(&mut body, &known));
        Some(body)
    }

    fn lookup(&mut self, expr: &Expr, id: TableId, key: Option<&Expr>) -> Option<Expr> {
        let table = &self.game.tables[id];
        if let Some((value, key)) = key.and_then(|key| Some((key.as_const()?, key))) {
            self.eval.work = 0;
            let row = self.eval.row_for(table, value, &key.ty).ok()?;
            let whole = table.has_columns().then(|| Expr::constant(row as i64, expr.ty.clone(), expr.span));
            return whole.or_else(|| self.inline(table.rows[row].cells[0]?, &[]));
        }
        let key = key.cloned().or_else(|| self.inline(table.roll?, &[])).filter(|key| key.ty == Type::Number)?;
        let ends = table.ranges.iter().flat_map(|(range, _)| [range.low, range.high]);
        let ends = ends.filter(|&end| end != i64::MIN && end != i64::MAX);
        // Rows such as `16+` are followed a little way.
        let (low, high) = (ends.clone().min()?.saturating_sub(10), ends.max()?.saturating_add(10));
        let keyed =
            Op::Lookup(Box::new(Expr::constant(id.value(), Type::Number, expr.span)), Some(Box::new(key.clone())));
        let keyed = Expr { op: keyed, ty: expr.ty.clone(), ..*expr };
        (high.saturating_sub(low) < WIDEST_TABLE).then(|| self.table(&keyed, &key, Tabling::Row(id), low..high))?
    }

    /// An operation, with its result for each of some keys worked out.
    fn table(&mut self, expr: &Expr, key: &Expr, tabling: Tabling, keys: std::ops::Range<i64>) -> Option<Expr> {
        if !self.tables.contains_key(&tabling) {
            self.tables.insert(tabling, Arc::default());
            let (mut trial, key_place) = (expr.clone(), usize::from(matches!(tabling, Tabling::Row(_))));
            let result = |one: i64| {
                let mut place = 0;
                trial.children_mut(&mut |part| {
                    if place == key_place {
                        *part = Expr::constant(one, key.ty.clone(), key.span);
                    }
                    place += 1;
                });
                self.spend(1).then(|| with_stack(|| self.rewrite(&trial))?.as_const()).flatten().unwrap_or(UNSET)
            };
            let results = keys.clone().map(result).collect();
            self.tables.insert(tabling, results);
        }
        let results = self.tables[&tabling].clone();
        let tabled = Tabled { key: key.clone(), first_key: keys.start, results, otherwise: expr.clone() };
        // The key is worked out again where it has no result, so dice need one for every total.
        let is_safe = match &key.op {
            Op::Roll(pool) => pool.plain_totals()?.all(|total| tabled.get(total).is_some()),
            _ => !key.rolls && key.size <= 8 && tabled.results.iter().any(|&result| result != UNSET),
        };
        is_safe.then(|| Expr::new(Op::Tabled(Box::new(tabled)), expr.ty.clone(), expr.span).rolling(expr.rolls))
    }
}
