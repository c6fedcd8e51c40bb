//! Tables, and looking things up in them.

use std::sync::Arc;

use super::declare::named_type;
use super::entries::Home;
use super::names::Want;
use super::scope::Scope;
use super::{Compiler, Progress, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::formula::Syntax;
use crate::game::*;
use crate::limits;
use crate::ruleset::declarations::{self, Ruleset, TypeName};
use crate::ruleset::{Kind, Node, RowRange, steps_in};
use crate::value::Decimal;

#[derive(Clone, Debug)]
pub(super) struct TableState {
    declaration: Arc<declarations::Table>,
    progress: Progress,
}

fn heading(key: &Text) -> Heading {
    Heading { written: key.to_string(), span: key.span, ranges: RowRange::parse_all(key) }
}

/// Every range with its row, in order. Percentile dice show 100 as 00, so a row that starts there takes it.
fn index(rows: &[(Heading, Node)], is_rolled: bool) -> Vec<(RowRange, usize)> {
    let ranges =
        rows.iter().enumerate().flat_map(|(row, (heading, _))| heading.ranges.iter().map(move |&range| (range, row)));
    let mut ranges: Vec<(RowRange, usize)> = ranges.collect();
    if is_rolled && !ranges.iter().any(|(range, _)| range.high >= 100) {
        let first = rows.iter().position(|(heading, _)| heading.written.trim().starts_with("00"));
        ranges.extend(first.map(|row| (RowRange { low: 100, high: 100 }, row)));
    }
    ranges.sort_unstable();
    ranges
}

/// The columns that a row is shown by: its `name`, or else its text where its key is only a number.
fn naming_columns(table: &Table, are_ordered: bool) -> Vec<usize> {
    let texts = || (0..table.columns.len()).filter(|&column| table.columns[column].ty == Type::Text);
    match texts().find(|&column| Key::same(&table.columns[column].heading.written, "name")) {
        Some(name) => vec![name],
        None if table.is_numbered() => texts().take(if are_ordered { 1 } else { usize::MAX }).collect(),
        None => Vec::new(),
    }
}

fn is_plain_list(table: &declarations::Table) -> bool {
    table.list.is_some() && table.roll.is_none()
}

impl Compiler {
    pub(super) fn declare_tables(&mut self, ruleset: &Ruleset) {
        for (name, table) in ruleset.tables.iter() {
            let id = self.game.tables.push(Table {
                name: name.to_string(),
                span: name.span,
                signed: table.signed,
                ..Table::default()
            });
            self.known.tables.push(TableState { declaration: Arc::new(table.clone()), progress: Progress::Waiting });
            self.add_symbol(name, if is_plain_list(table) { Symbol::List(id) } else { Symbol::Table(id) });
        }
    }

    pub(super) fn table_type(&mut self, id: TableId, at: Span) -> Type {
        if self.known.tables[id].progress == Progress::Compiling {
            self.looped_at = Some(at);
        }
        self.table(id);
        self.game.tables[id].gives.clone()
    }

    /// A plain list is kept as a table of one cell.
    pub(super) fn plain_list(&mut self, id: TableId, span: Span) -> Expr {
        let ty = self.table_type(id, span);
        let Some(function) = self.game.tables[id].formulas().next() else {
            return Expr::new(
                Op::Lookup(
                    Box::new(Expr::constant(id.value(), Type::Number, span)),
                    Some(Box::new(Expr::unknown(span))),
                ),
                Type::Unknown,
                span,
            );
        };
        let body = &self.game.functions[function].body;
        Expr::new(body.as_const().map_or(Op::Call(function, Vec::new()), Op::Const), ty, span).rolling(body.rolls)
    }

    pub(super) fn table(&mut self, id: TableId) {
        if self.known.tables[id].progress != Progress::Waiting || !self.has_room(self.game.tables[id].span) {
            return;
        }
        self.known.tables[id].progress = Progress::Compiling;
        let declaration = self.known.tables[id].declaration.clone();
        let mut table = self.game.tables[id].clone();
        let mut rows = self.rows(&mut table, &declaration);
        if table.weights.is_empty() {
            rows.sort_by_key(|(heading, _)| heading.ranges.first().copied());
            table.ranges = index(&rows, declaration.roll.is_some());
            self.check_keys(&table, &rows);
        }
        let (headings, cells) = self.cells(&declaration, &rows);
        table.rows = rows.iter().map(|(heading, _)| Row { heading: heading.clone(), cells: Vec::new() }).collect();
        for (heading, cells) in headings.into_iter().zip(cells) {
            let nodes: Vec<&Node> = cells.iter().flatten().copied().collect();
            let declared = declaration.type_name.map(named_type);
            let (functions, ty, rolls) = if declared == Some(Type::Steps) || heading.written == "do" {
                let steps = nodes.iter().map(|node| (steps_in(node, &mut self.problems), node.span)).collect();
                (self.step_column(steps, &Scope::default()), Type::Steps, false)
            } else {
                let list = Home::List { name: table.name.clone(), is_plain: is_plain_list(&declaration) };
                self.column(
                    &nodes,
                    &Scope::default(),
                    declared,
                    if declaration.list.is_some() { list } else { Home::Rows },
                )
            };
            let mut functions = functions.into_iter();
            table
                .rows
                .iter_mut()
                .zip(cells)
                .for_each(|(row, cell)| row.cells.push(cell.and_then(|_| functions.next())));
            table.columns.push(Column { heading, ty, rolls });
        }
        table.gives = match &table.columns[..] {
            [] => Type::Unknown,
            [only] if only.heading.written.is_empty() => only.ty.clone(),
            _ => Type::Row(id),
        };
        table.named_by = naming_columns(&table, !declaration.columns.is_empty());
        if table.gives.depth() > limits::FORMULA_DEPTH {
            table.gives = self
                .fail(
                    Problem::over_limit("too many tables lead to one another", limits::FORMULA_DEPTH, "table")
                        .at(table.span),
                )
                .ty;
        }
        table.roll = declaration
            .roll
            .as_ref()
            .map(|roll| self.function(Scope::default(), |compiler| compiler.typed(roll, &Type::Number)));
        self.game.tables[id] = table;
        self.known.tables[id].progress = Progress::Done;
    }

    fn rows(&mut self, table: &mut Table, declaration: &declarations::Table) -> Vec<(Heading, Node)> {
        let forms = [!declaration.rows.is_empty(), !declaration.weights.is_empty(), declaration.list.is_some()];
        if forms.iter().filter(|&&used| used).count() != 1 || declaration.roll.is_some() && forms[1] {
            let stray = declaration.rows.first().map(|(key, _)| key);
            let problem = match stray {
                Some(key) => Problem::new(Code::UnknownKey, format!("a list has no key `{key}`"))
                    .at(key.span)
                    .suggest(key, declarations::Table::RECORD.keys.iter().map(|key| key.name)),
                None if forms.contains(&true) => {
                    Problem::new(Code::BadRow, format!("`{}` is written in two ways", table.name)).at(table.span)
                }
                None => Problem::new(Code::BadRow, format!("`{}` has no rows", table.name)).at(table.span),
            };
            self.problems.push(problem.or_help("a table has rows such as `\"1-3\" = ...`, or a `list`, or `weights`"));
        }
        if let Some(list) = &declaration.list {
            let nodes: Vec<Node> = list.clone();
            if is_plain_list(declaration) {
                if let Some(column) = declaration.columns.first() {
                    let problem = Problem::new(Code::NoEffect, "a plain list has no columns").at(column.span);
                    self.problems
                        .push(problem.help(format!("give the table its dice, as in `roll = \"1d{}\"`", list.len())));
                }
                return vec![(Heading::default(), Node { kind: Kind::List(nodes), span: table.span })];
            }
            let numbered = |(number, node): (i64, Node)| (heading(&Text::new(&number.to_string(), node.span)), node);
            return (1..).zip(nodes).map(numbered).collect();
        }
        for (_, weight) in declaration.weights.iter() {
            let number = weight
                .text()
                .and_then(|weight| Decimal::parse_whole(weight))
                .filter(|weight| (1..=limits::ROW_WEIGHT).contains(weight));
            if number.is_none() {
                self.problems.push(
                    Problem::new(Code::BadRow, "a weight is a whole number, 1 or more")
                        .at(weight.span)
                        .help("an entry of weight 2 comes up twice as often as one of weight 1"),
                );
            }
            table.weights.push(number.unwrap_or(1) as u64);
        }
        let weighted = declaration
            .weights
            .iter()
            .map(|(key, _)| (Heading { ranges: Vec::new(), ..heading(key) }, Node::quoted(key.clone())));
        let written = declaration
            .rows
            .iter()
            .filter(|_| table.weights.is_empty())
            .map(|(key, node)| (heading(key), node.clone()));
        weighted.chain(written).collect()
    }

    fn check_keys(&mut self, table: &Table, rows: &[(Heading, Node)]) {
        let numbered: Vec<(&Heading, RowRange)> =
            table.ranges.iter().map(|&(range, row)| (&rows[row].0, range)).collect();
        for (heading, _) in rows.iter().filter(|(heading, _)| heading.ranges.is_empty() && !numbered.is_empty()) {
            let key = Text::new(&heading.written, heading.span);
            let problem = Problem::new(
                Code::BadRow,
                format!("`{key}` is not a number or range, as the other rows of `{}` are", table.name),
            )
            .at(key.span);
            let problem = problem.suggest(&key, declarations::Table::RECORD.keys.iter().map(|key| key.name));
            self.problems.push(problem.or_help("write a row's key like `7`, `\"9-11\"`, `\"8 or less\"` or `\"16+\"`"));
        }
        for (heading, range) in numbered.iter().filter(|(_, range)| range.low > range.high) {
            let problem = Problem::new(Code::BadRow, "this range runs backwards").at(heading.span);
            self.problems.push(problem.write(heading.span, format!("{}-{}", range.high, range.low)));
        }
        for pair in
            numbered.windows(2).filter(|pair| pair[0].1.high >= pair[1].1.low && pair[1].1.low <= pair[1].1.high)
        {
            let shared = RowRange { low: pair[1].1.low, high: pair[0].1.high.min(pair[1].1.high) };
            let (first, second) = (pair[0].0.span.min(pair[1].0.span), pair[0].0.span.max(pair[1].0.span));
            let problem = Problem::new(Code::RowsOverlap, format!("two rows of `{}` cover {shared}", table.name))
                .at(second)
                .label(first, "also this row");
            self.problems.push(problem.help(match first.file == second.file {
                true => format!("leave {shared} in one of them, or give it a row of its own"),
                false => format!("take the base's row away first: `remove = [\"{}\"]`", self.quote(first)),
            }));
        }
    }

    /// The columns, and for each the cell of every row.
    fn cells<'n>(
        &mut self,
        declaration: &declarations::Table,
        rows: &'n [(Heading, Node)],
    ) -> (Vec<Heading>, Vec<Vec<Option<&'n Node>>>) {
        let keyed = rows.iter().filter(|(_, row)| row.is_table()).count();
        if declaration.type_name == Some(TypeName::Steps)
            || (declaration.columns.is_empty() && keyed == 0)
            || is_plain_list(declaration)
        {
            return (vec![Heading::default()], vec![rows.iter().map(|(_, row)| Some(row)).collect()]);
        }
        let mut names = declaration.columns.clone();
        if names.is_empty() {
            names = rows.iter().flat_map(|(_, row)| row.entries()).map(|entry| entry.key.clone()).collect();
            names.sort_by_cached_key(|name| (RowRange::parse_all(name), name.key()));
            names.dedup_by_key(|name| name.key());
        }
        if names.len().saturating_mul(rows.len().max(names.len())) > limits::TABLE_CELLS {
            self.problems
                .push(Problem::over_limit("this table is too large", limits::TABLE_CELLS, "cell").at(names[0].span));
            return Default::default();
        }
        for (_, row) in rows {
            let stray = row.entries().iter().find(|entry| !names.iter().any(|name| Key::same(name, &entry.key)));
            if let Some(entry) = stray {
                self.problems.push(
                    Problem::new(Code::UnknownKey, format!("this table has no column `{}`", entry.key))
                        .at(entry.key.span)
                        .among(&entry.key, names.iter().map(|name| &**name)),
                );
            } else if !row.is_table() && (declaration.columns.is_empty() || row.list().len() != names.len()) {
                let problem = Problem::new(
                    Code::BadRow,
                    format!(
                        "this row has {}, but the table has {}",
                        words::count(row.list().len(), "entry"),
                        words::count(names.len(), "column")
                    ),
                );
                self.problems.push(
                    problem
                        .at(row.span)
                        .help(format!("write it like the other rows, with {}", words::names(&names, "and"))),
                );
            }
        }
        let cell =
            |row: &'n Node, index: usize| if row.is_table() { row.get(&names[index]) } else { row.list().get(index) };
        let cells = (0..names.len()).map(|index| rows.iter().map(|(_, row)| cell(row, index)).collect()).collect();
        (names.iter().map(heading).collect(), cells)
    }

    fn named_table(&self, table: &Expr) -> Option<&Table> {
        self.game.tables.get(TableId::of(table.as_const()?))
    }

    /// Whether reading a row of this table can roll. One that is only known at run time might.
    fn entries_roll(&self, table: &Expr) -> bool {
        self.named_table(table)
            .is_none_or(|table| !table.has_columns() && table.columns.iter().any(|column| column.rolls))
    }

    pub(super) fn roll_table(&mut self, table: Expr, gives: Type) -> Expr {
        let span = table.span;
        if let Some(named) = self.named_table(&table).filter(|named| !named.is_rolled() && gives != Type::Unknown) {
            let problem = Problem::new(
                Code::WrongArguments,
                format!("`{}` is a table with no dice, so it needs a row to look up", named.name),
            )
            .at(span);
            return self.fail(problem.help(format!(
                "look one up, as in `{}(...)`, or give the table its dice, as in `roll = \"1d6\"`",
                named.name
            )));
        }
        Expr::new(Op::Lookup(Box::new(table), None), gives, span)
    }

    fn key(&mut self, key: &Syntax, is_numbered: Option<bool>) -> Expr {
        let key = self.expr(key, Want::Any);
        match is_numbered {
            Some(true) => self.coerce(key, &Type::Number),
            Some(false) if self.as_stat(&key).is_some() => self.as_stat(&key).unwrap_or(key),
            Some(false) if !matches!(key.ty, Type::Thing | Type::Flag) => self.coerce(key, &Type::Text),
            _ => self.settle(key),
        }
    }

    pub(super) fn lookup(&mut self, table: Expr, gives: Type, keys: &[Syntax], span: Span) -> Expr {
        let too_many = |compiler: &mut Self, most| {
            let problem = Problem::new(
                Code::WrongArguments,
                format!("this table is looked up by {most}, but is given {}", keys.len()),
            );
            compiler.fail(problem.at(span).help("put the row's number or word in the brackets"))
        };
        let [row, rest @ ..] = keys else { return too_many(self, "1 value") };
        let named = self.named_table(&table).filter(|_| gives != Type::Unknown);
        let is_numbered = named.map(Table::is_numbered);
        let key = self.key(row, is_numbered);
        let word = key.as_const().filter(|_| key.ty == Type::Text).and_then(|text| self.game.heap.get(text)?.text());
        if let Some((word, named)) = word.zip(self.named_table(&table)).filter(|(word, named)| {
            is_numbered == Some(false) && !named.rows.iter().any(|row| row.heading.is_called(word))
        }) {
            let problem = Problem::new(Code::NoRow, format!("`{}` has no row `{word}`", named.name)).at(key.span);
            return self.fail(problem.among(word, named.rows.iter().map(|row| &row.heading.written)));
        }
        let rolls = self.entries_roll(&table);
        let found = Expr::new(Op::Lookup(Box::new(table), Some(Box::new(key))), gives.clone(), span).rolling(rolls);
        match (rest, gives) {
            ([], _) | (_, Type::Unknown) => found,
            ([position], Type::List(_)) => self.index(found, position, span),
            ([column], Type::Row(id)) => {
                let columns = self.game.tables[id].columns.clone();
                let key = self.key(column, Some(columns.iter().all(|column| !column.heading.ranges.is_empty())));
                if let Some(other) = columns.iter().find(|column| column.ty != columns[0].ty) {
                    let problem = Problem::new(
                        Code::WrongType,
                        "a table that is looked up by two values needs columns of one type",
                    )
                    .at(span);
                    return self.fail(
                        problem
                            .label(other.heading.span, format!("this is {}", other.ty))
                            .help("give the table a `type`"),
                    );
                }
                Expr::new(Op::CellByKey(Box::new([found, key])), columns[0].ty.clone(), span)
                    .rolling(columns.iter().any(|column| column.rolls))
            }
            (_, Type::Row(_) | Type::List(_)) => too_many(self, "1 or 2 values"),
            _ => too_many(self, "1 value"),
        }
    }

    pub(super) fn cell(&mut self, row: Expr, table: TableId, name: &Text, span: Span) -> Expr {
        let Table { columns, name: table_name, .. } = &self.game.tables[table];
        let Some(index) = columns.iter().position(|column| Key::same(&column.heading.written, name)) else {
            let known = || columns.iter().map(|column| &column.heading.written);
            return self.fail(
                Problem::new(Code::UnknownName, format!("`{table_name}` has no column `{name}`"))
                    .at(name.span)
                    .among(name, known())
                    .suggest(name, known()),
            );
        };
        let Column { ty, rolls, heading } = columns[index].clone();
        self.refer(name.span, heading.span);
        Expr::new(Op::Cell(Box::new(row), index), ty, span).rolling(rolls)
    }
}
