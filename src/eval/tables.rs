//! Finding rows and cells.

use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::{Code, Problem, words};
use crate::game::*;

impl<'g, S: Source> Evaluator<'g, S> {
    pub(super) fn lookup(&mut self, table: &Expr, key: Option<&Expr>) -> Outcome {
        let id = TableId::of(self.present(table)?);
        let table = &self.game().tables[id];
        let mark = self.mark();
        let row = match (key, table.roll) {
            (Some(key), _) => {
                let value = self.value_of(key)?;
                self.row_for(table, value, &key.ty)?
            }
            (None, Some(roll)) => {
                let total = self.call(roll, &[])?;
                self.row_for(table, total, &Type::Number)?
            }
            (None, None) if table.weights.is_empty() => {
                return Err(Problem::new(Code::NoRow, format!("`{}` has no dice to roll", table.name))
                    .help("give the table its dice, as in `roll = \"1d6\"`"));
            }
            (None, None) => self.source.weighted(&table.weights),
        };
        let value = if table.has_columns() { row as i64 } else { self.cell_at(table, row, 0)? };
        self.see(mark, table.rows[row].heading.span, |world| (What::Row(id, row), world.show(value, &table.gives)));
        Ok(value)
    }

    pub(crate) fn row_for(&mut self, table: &Table, key: i64, ty: &Type) -> Outcome<usize> {
        let row = if table.is_numbered() && ty.is_numeric() {
            table.row_for(key)
        } else {
            self.charge(table.rows.len() as u64 * 10)?;
            self.position_of(table.rows.iter().map(|row| &row.heading), key, ty)
        };
        row.ok_or_else(|| {
            let problem =
                Problem::new(Code::NoRow, format!("`{}` has no row for {}", table.name, self.world.show(key, ty)));
            problem
                .help(format!("its rows are {}", words::list(table.rows.iter().map(|row| &row.heading.written), "and")))
        })
    }

    pub(super) fn row_number(&mut self, table: TableId, [outer, inner]: &[Expr; 2]) -> Outcome {
        let (table, keys) = (&self.game().tables[table], [self.value_of(outer)?, self.value_of(inner)?]);
        let missing = |eval: &Self, known: Vec<&Heading>| {
            let (outer, inner) = (eval.world.show(keys[0], &outer.ty), eval.world.show(keys[1], &inner.ty));
            let problem = Problem::new(Code::NoRow, format!("`{}` has no row for {outer} and {inner}", table.name));
            problem.help(format!("it has {}", words::list(known.iter().map(|heading| &heading.written), "and")))
        };
        let groups = table.groups.iter().map(|group| &group.heading);
        let group =
            self.position_of(groups.clone(), keys[0], &outer.ty).ok_or_else(|| missing(self, groups.collect()))?;
        let rows = &table.groups[group].rows;
        self.charge(10 * (table.groups.len() + rows.len()) as u64)?;
        let headings = rows.iter().map(|(heading, _)| heading);
        Ok(rows[self
            .position_of(headings.clone(), keys[1], &inner.ty)
            .ok_or_else(|| missing(self, headings.collect()))?]
        .1)
    }

    fn position_of<'h>(
        &self,
        headings: impl Iterator<Item = &'h Heading> + Clone,
        key: i64,
        ty: &Type,
    ) -> Option<usize> {
        if ty.is_numeric() {
            return headings.into_iter().position(|heading| heading.ranges.iter().any(|range| range.contains(key)));
        }
        [self.world.id_of(key, ty), self.world.show(key, ty)]
            .iter()
            .find_map(|name| headings.clone().position(|heading| heading.is_called(name)))
    }

    pub(super) fn column_for(&mut self, table: &Table, key: &Expr) -> Outcome<usize> {
        let value = self.value_of(key)?;
        let headings = table.columns.iter().map(|column| &column.heading);
        self.position_of(headings.clone(), value, &key.ty).ok_or_else(|| {
            let problem = Problem::new(
                Code::NoRow,
                format!("`{}` has no column for {}", table.name, self.world.show(value, &key.ty)),
            );
            problem.help(format!("its columns are {}", words::list(headings.map(|heading| &heading.written), "and")))
        })
    }

    pub(super) fn cell(&mut self, row: &Expr, column: impl FnOnce(&mut Self, &Table) -> Outcome<usize>) -> Outcome {
        let index = self.present(row)? as usize;
        let Type::Row(table) = row.ty else { return Ok(0) };
        let table = &self.game().tables[table];
        let column = column(self, table)?;
        self.cell_at(table, index, column)
    }

    pub(crate) fn cell_at(&mut self, table: &Table, row: usize, column: usize) -> Outcome {
        match table.rows[row].cells[column] {
            Some(formula) => self.call(formula, &[]),
            None if table.columns[column].ty == Type::Steps => Ok(crate::value::NONE),
            None => {
                let message = format!(
                    "row {} of `{}` has no `{}`",
                    table.rows[row].heading.written, table.name, table.columns[column].heading.written
                );
                Err(Problem::new(Code::NoValue, message).help("fill in that row"))
            }
        }
    }
}
