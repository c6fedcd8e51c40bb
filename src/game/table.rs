//! A compiled table.

use super::{FunctionId, Type};
use crate::diagnostic::{Key, Span};
use crate::ruleset::RowRange;

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub name: String,
    pub span: Span,
    pub roll: Option<FunctionId>,
    /// One for each row, if it is rolled by weight.
    pub weights: Vec<u64>,
    /// Sorted by key.
    pub rows: Vec<Row>,
    /// The numbers that the rows cover, in order, each with its row.
    pub ranges: Vec<(RowRange, usize)>,
    /// For a table with two keys, each first key and its rows. `ranges` then has a number for each row.
    pub groups: Vec<RowGroup>,
    /// The columns that a row is shown by. Without any, it goes by its key.
    pub named_by: Vec<usize>,
    /// A table of single entries has one column with no name.
    pub columns: Vec<Column>,
    /// What a lookup gives: an entry, or a row.
    pub gives: Type,
    pub signed: bool,
    /// Whether a row's text rolls on this table again.
    pub rolls_itself: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub heading: Heading,
    pub cells: Vec<Option<FunctionId>>,
}

#[derive(Clone, Debug)]
pub struct RowGroup {
    pub heading: Heading,
    /// Each second key, and the number that its row goes by.
    pub rows: Vec<(Heading, i64)>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub heading: Heading,
    pub ty: Type,
    pub rolls: bool,
}

/// The key of a row or column.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    pub written: String,
    pub span: Span,
    pub ranges: Vec<RowRange>,
}

impl Heading {
    pub fn is_called(&self, name: &str) -> bool {
        Key::same(&self.written, name) || Key::loose(&self.written) == Key::loose(name)
    }
}

impl Table {
    /// A pasted table with one column gives its entries, though that has a heading.
    pub fn has_columns(&self) -> bool {
        matches!(self.gives, Type::Row(_))
            && self.columns.first().is_some_and(|column| !column.heading.written.is_empty())
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        let headings = || self.columns.iter().map(|column| &column.heading);
        headings()
            .position(|heading| Key::same(&heading.written, name))
            .or_else(|| headings().position(|heading| heading.is_called(name)))
    }

    pub fn is_numbered(&self) -> bool {
        !self.ranges.is_empty()
    }

    pub fn is_rolled(&self) -> bool {
        self.roll.is_some() || !self.weights.is_empty()
    }

    pub fn row_for(&self, number: i64) -> Option<usize> {
        let &(range, row) = self.ranges.get(self.ranges.partition_point(|(range, _)| range.high < number))?;
        range.contains(number).then_some(row)
    }

    pub fn formulas(&self) -> impl Iterator<Item = FunctionId> {
        self.rows.iter().flat_map(|row| row.cells.iter().flatten().copied()).chain(self.roll)
    }
}
