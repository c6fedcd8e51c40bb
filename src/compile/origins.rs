//! Where a value comes from: back through tests, formulas, fields, rows and `let`.

use rustc_hash::FxHashSet;

use super::Compiler;
use crate::game::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Through {
    /// Only what hands a value on as it is.
    Names,
    /// Also into the lists that a list is made from.
    Lists,
}

impl Compiler {
    /// The first expression that passes a test, on the way from this one to all that it can come from.
    pub(super) fn origin<'e>(
        &'e self,
        expr: &'e Expr,
        through: Through,
        test: impl Fn(&Expr) -> bool,
    ) -> Option<&'e Expr> {
        let (game, mut seen) = (&self.game, FxHashSet::default());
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
                Op::Local(local) if is_here => (self.scope.first_value(*local).into_iter().collect(), Vec::new()),
                Op::Value(value) => (Vec::new(), game.values[*value].formula().into_iter().collect()),
                Op::Call(function, ..) => (Vec::new(), vec![*function]),
                Op::Field(_, field) => (Vec::new(), game.fields[*field].formulas.clone()),
                Op::Lookup(table, _) if let Some(table) = table.as_const() => {
                    (Vec::new(), cells(TableId::of(table), None))
                }
                Op::Cell(row, column) if let Type::Row(table) = row.ty => (Vec::new(), cells(table, Some(*column))),
                Op::CellByKey(parts) if let Type::Row(table) = parts[0].ty => (Vec::new(), cells(table, None)),
                _ if through == Through::Names => Default::default(),
                Op::List(parts) => (parts.iter().collect(), Vec::new()),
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
    pub(super) fn uses(&self, expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
        let (game, mut seen, mut pending, mut found) = (&self.game, FxHashSet::default(), vec![expr], false);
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
}
