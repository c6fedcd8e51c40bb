//! Tables, each compiled when it is first needed.

use crate::compile::declare::rows;
use crate::compile::declare::rows::{index, is_plain_list};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Progress;
use crate::compile::reading::company::Home;
use crate::compile::scope::Scope;
use crate::compile::vocabulary::named_type;
use crate::diagnostic::{Key, Problem, Span};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::{Node, steps_in};

/// The columns that a row is shown by: its `name`, or else its text where its key is only a number.
fn naming_columns(table: &Table, are_ordered: bool) -> Vec<usize> {
    let texts = || (0..table.columns.len()).filter(|&column| table.columns[column].ty == Type::Text);
    match texts().find(|&column| Key::same(&table.columns[column].heading.written, "name")) {
        Some(name) => vec![name],
        None if table.is_numbered() => texts().take(if are_ordered { 1 } else { usize::MAX }).collect(),
        None => Vec::new(),
    }
}

impl Typer<'_> {
    pub fn table_type(&mut self, id: TableId, at: Span) -> Type {
        if self.draft.known.tables[id].progress == Progress::Compiling && !self.draft.game.tables[id].rolls_itself {
            self.looped_at = Some(at);
        }
        self.table(id);
        self.draft.game.tables[id].gives.clone()
    }

    /// A plain list is kept as a table of one cell.
    pub fn plain_list(&mut self, id: TableId, span: Span) -> Expr {
        let ty = self.table_type(id, span);
        let Some(function) = self.draft.game.tables[id].formulas().next() else {
            return Expr::new(
                Op::Lookup(
                    Box::new(Expr::constant(id.value(), Type::Number, span)),
                    Some(Box::new(Expr::unknown(span))),
                ),
                Type::Unknown,
                span,
            );
        };
        let body = &self.draft.game.functions[function].body;
        Expr::new(body.as_const().map_or(Op::Call(function, Vec::new()), Op::Const), ty, span).rolling(body.rolls)
    }

    pub fn table(&mut self, id: TableId) {
        if self.draft.known.tables[id].progress != Progress::Waiting || !self.has_room(self.draft.game.tables[id].span)
        {
            return;
        }
        self.draft.known.tables[id].progress = Progress::Compiling;
        let declaration = self.draft.known.tables[id].declaration.clone();
        let mut table = self.draft.game.tables[id].clone();
        let mut rows = rows::rows(self.draft, &mut table, &declaration);
        let is_printed = rows.iter().any(|(_, row)| row.is_verbatim());
        if declaration.by.len() > 1 {
            rows = rows::ungrouped(self.draft, &mut table, &declaration, rows);
            table.ranges = index(&rows, false);
        } else if table.weights.is_empty() {
            rows.sort_by_key(|(heading, _)| (heading.ranges.first().copied(), is_printed.then_some(heading.span)));
            table.ranges = index(&rows, declaration.roll.is_some());
            rows::check_keys(self.draft, &table, &rows);
        }
        let (headings, cells) = rows::cells(self.draft, &declaration, &rows);
        table.rows = rows.iter().map(|(heading, _)| Row { heading: heading.clone(), cells: Vec::new() }).collect();
        rows::check_settings(self.draft, &declaration, &headings, is_printed);
        table.roll = declaration
            .roll
            .as_ref()
            .map(|roll| self.function(Scope::default(), |typer| typer.typed(roll, &Type::Number)));
        // "Roll twice" names the table in a hole of its own text, and so its type is known before its rows are.
        let hole = format!("{{{}}}", &*Key::new(&table.name));
        table.rolls_itself = table.roll.is_some()
            && cells.len() == 1
            && (!is_printed || declaration.roll_text)
            && cells[0]
                .iter()
                .flatten()
                .filter_map(|cell| cell.text())
                .any(|text| text.contains('{') && text.key().contains(&hole));
        if table.rolls_itself {
            self.draft.game.tables[id] = Table { gives: Type::Text, ..table.clone() };
        }
        let scope = Scope { rolls_text: declaration.roll_text, ..Scope::default() };
        for (heading, mut cells) in headings.into_iter().zip(cells) {
            let own = declaration.types.iter().find(|(name, _)| heading.is_called(name)).map(|(_, ty)| *ty);
            let is_verbatim = cells.iter().flatten().any(|cell| cell.is_verbatim());
            let declared = own.or(declaration.type_name).map(named_type).or(is_verbatim.then_some(Type::Text));
            let is_blank = |cell: &Node| cell.is_verbatim() && cell.text().is_some_and(|text| text.is_empty());
            if declared != Some(Type::Text) {
                cells.iter_mut().for_each(|cell| *cell = cell.filter(|cell| !is_blank(cell)));
            }
            let meant = |cell: &Node| {
                declaration.words.get(cell.text().filter(|_| cell.is_verbatim() && declared != Some(Type::Text))?)
            };
            let nodes: Vec<&Node> =
                cells.iter().flatten().map(|&cell| meant(cell).map_or(cell, |meant| &meant.0)).collect();
            let (functions, ty, rolls) = if declared == Some(Type::Steps) || heading.written == "do" && !is_verbatim {
                let steps = nodes.iter().map(|node| (steps_in(node, &mut self.draft.problems), node.span)).collect();
                (self.step_column(steps, &Scope::default()), Type::Steps, false)
            } else {
                let list = Home::List { name: table.name.clone(), is_plain: is_plain_list(&declaration) };
                self.column(&nodes, &scope, declared, if declaration.list.is_some() { list } else { Home::Rows })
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
            [only] if only.heading.written.is_empty() || is_printed => only.ty.clone(),
            _ => Type::Row(id),
        };
        table.named_by = naming_columns(&table, is_printed || !declaration.columns.is_empty());
        if table.gives.depth() > limits::FORMULA_DEPTH {
            table.gives = self
                .draft
                .fail(
                    Problem::over_limit("too many tables lead to one another", limits::FORMULA_DEPTH, "table")
                        .at(table.span),
                )
                .ty;
        }
        self.draft.game.tables[id] = table;
        self.draft.known.tables[id].progress = Progress::Done;
    }
}
