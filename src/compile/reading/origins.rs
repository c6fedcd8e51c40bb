//! Where a value comes from: back through tests, formulas, fields, rows and `let`.

use rustc_hash::FxHashSet;

use crate::compile::draft::Draft;
use crate::game::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Through {
    /// Only what hands a value on as it is.
    Names,
    /// Also into the lists that a list is made from.
    Lists,
}

pub fn is_held_list(expr: &Expr) -> bool {
    matches!(expr.op, Op::Held(_) | Op::Gather(Gathering::Items | Gathering::Features))
}

/// The first expression that passes a test, on the way from this one to all that it can come from.
pub fn origin<'e>(
    draft: &'e Draft,
    expr: &'e Expr,
    through: Through,
    test: impl Fn(&Expr) -> bool,
) -> Option<&'e Expr> {
    let (game, mut seen) = (&draft.game, FxHashSet::default());
    // Each comes with whether its locals are those of the scope at hand.
    let mut pending = vec![(expr, true)];
    while let Some((expr, is_here)) = pending.pop() {
        if test(expr) {
            return Some(expr);
        }
        let cells = |table: TableId, column: Option<usize>| {
            let rows = game.tables.get(table).into_iter().flat_map(|table| &table.rows);
            rows.flat_map(|row| row.cells.iter().enumerate())
                .filter(|(at, _)| column.is_none_or(|column| column == *at))
                .filter_map(|(_, cell)| *cell)
                .collect()
        };
        let (parts, functions): (Vec<&Expr>, Vec<FunctionId>) = match &expr.op {
            Op::If(parts) => (vec![&parts[1], &parts[2]], Vec::new()),
            Op::Of(parts) => (vec![&parts[1]], Vec::new()),
            Op::Local(local) if is_here => (draft.scope.first_value(*local).into_iter().collect(), Vec::new()),
            Op::Value(value) => (Vec::new(), game.values[*value].formula().into_iter().collect()),
            Op::Call(function, ..) => (Vec::new(), vec![*function]),
            Op::Field(_, field) => (Vec::new(), game.fields[*field].formulas.clone()),
            Op::Lookup(table, _) if let Some(table) = table.as_const() => (Vec::new(), cells(TableId::of(table), None)),
            Op::Cell(row, column) if let Type::Row(table) = row.ty => (Vec::new(), cells(table, Some(*column))),
            Op::CellByKey(parts) if let Type::Row(table) = parts[0].ty => (Vec::new(), cells(table, None)),
            _ if through == Through::Names => Default::default(),
            Op::List(parts) => (parts.iter().collect(), Vec::new()),
            Op::Sorted(list) => (vec![&**list], Vec::new()),
            Op::Without(_, lists) => (vec![&lists[0]], Vec::new()),
            Op::For(each) => (vec![if each.passes_on() { &each.list } else { &each.each }], Vec::new()),
            _ => Default::default(),
        };
        pending.extend(parts.into_iter().rev().map(|part| (part, is_here)));
        let functions = functions.into_iter().rev().filter(|&function| seen.insert(function));
        pending.extend(functions.map(|function| (&game.functions[function].body, false)));
    }
    None
}

/// Whether any part of an expression passes a test, in the formulas and fields that it uses too.
pub fn uses(draft: &Draft, expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let (game, mut seen, mut pending, mut found) = (&draft.game, FxHashSet::default(), vec![expr], false);
    while let Some(expr) = pending.pop().filter(|_| !found) {
        expr.walk(&mut |part| {
            found |= test(part);
            let table = match &part.op {
                Op::Lookup(table, _) => table.as_const().and_then(|table| game.tables.get(TableId::of(table))),
                _ => None,
            };
            let cells: Vec<FunctionId> = table.into_iter().flat_map(Table::formulas).collect();
            let functions = match &part.op {
                Op::Call(function, ..) => std::slice::from_ref(function),
                Op::Field(_, field) => &game.fields[*field].formulas[..],
                Op::Value(value) if let ValueSource::Formula(function) = &game.values[*value].source => {
                    std::slice::from_ref(function)
                }
                _ => &cells[..],
            };
            pending.extend(
                functions
                    .iter()
                    .filter(|&&function| seen.insert(function))
                    .map(|&function| &game.functions[function].body),
            );
        });
    }
    found
}

/// Whether a list comes from what is held.
pub fn is_held(draft: &Draft, list: &Expr) -> bool {
    list.ty.entry().is_some() && origin(draft, list, Through::Lists, is_held_list).is_some()
}
