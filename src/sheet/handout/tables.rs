//! The tables, as a book prints them.

use super::Writer;
use super::document::{Block, Cell};
use crate::diagnostic::words;
use crate::game::*;
use crate::ruleset::{Node, declarations};

impl Writer<'_> {
    pub(super) fn tables(&mut self) {
        self.blocks.extend((!self.game.tables.is_empty()).then(|| Block::Heading("Tables".to_owned())));
        for (table, (name, declared)) in self.game.tables.iter().zip(self.ruleset.tables.iter()) {
            if self.is_helper(name) {
                continue;
            }
            let title = declared.label.as_ref().map_or_else(|| words::title(name), |label| words::title(label));
            match (&declared.list, &table.groups[..]) {
                (Some(list), _) => self.list(title, table, declared, list),
                (None, []) => {
                    let rows = table.rows.iter().map(|row| (&row.heading, declared.rows.get(&row.heading.written)));
                    self.grid(title, table, declared, rows.collect());
                }
                (None, groups) => {
                    for RowGroup { heading, rows } in groups {
                        let node = declared.rows.get(&heading.written);
                        let rows = rows.iter().map(|(key, _)| (key, node.and_then(|node| node.get(&key.written))));
                        self.grid(
                            format!("{title}: {}", words::title(&heading.written)),
                            table,
                            declared,
                            rows.collect(),
                        );
                    }
                }
            }
        }
    }

    fn list(&mut self, title: String, table: &Table, declared: &declarations::Table, list: &[Node]) {
        let entry = |(index, entry): (usize, &Node)| {
            let number =
                declared.roll.as_ref().and(table.rows.get(index)).map(|row| format!("{}.\u{a0}", row.heading.written));
            number.unwrap_or_default()
                + &if table.gives == Type::Steps { self.in_one_line(entry) } else { self.cell(entry, &table.gives) }
        };
        let entries: Vec<String> = list.iter().enumerate().map(entry).collect();
        let dice = declared.roll.as_ref().map(|roll| format!("Roll {}: ", self.written(roll))).unwrap_or_default();
        let entries = Cell::plain(dice + &entries.join("; ")).marked(self.is_changed(&["tables", &table.name]));
        self.blocks.extend([Block::Subheading(title), Block::Paragraph(entries)]);
    }

    /// Words in a table are themselves, and no names.
    pub(super) fn cell(&self, node: &Node, ty: &Type) -> String {
        match node.text().filter(|text| *ty == Type::Text && !text.starts_with('\'')) {
            Some(text) if !node.is_verbatim() => crate::eval::prose::template(self.game, text),
            _ => self.written(node),
        }
    }

    fn grid(
        &mut self,
        title: String,
        table: &Table,
        declared: &declarations::Table,
        rows: Vec<(&Heading, Option<&Node>)>,
    ) {
        let (name, all_weights): (&str, u64) = (&table.name, table.weights.iter().sum());
        let corner =
            declared.roll.as_ref().map(|roll| self.written(roll)).or_else(|| Some(words::title(declared.by.last()?)));
        let corner = Cell::plain(corner.unwrap_or_default()).marked(self.is_changed(&["tables", name, "roll"]));
        let headings = table.columns.iter().map(|column| Cell::plain(words::title(&column.heading.written)));
        let mut lines = vec![std::iter::once(corner).chain(headings).collect()];
        for (index, (heading, node)) in rows.into_iter().enumerate() {
            let key = table.weights.get(index).map_or_else(
                || {
                    self.game
                        .thing(&heading.written)
                        .map_or_else(|| heading.written.replace('_', " "), |thing| self.game.things[thing].name.clone())
                },
                |weight| format!("{weight} in {all_weights}"),
            );
            let cell = |(column, Column { heading: name, ty, .. }): (usize, &Column)| {
                let node = node.and_then(|node| match () {
                    () if name.written.is_empty() => Some(node),
                    () if node.is_table() => node.get(&name.written),
                    () => node.list().get(column),
                });
                Cell::plain(match node.map(|node| (node, self.cell(node, ty))) {
                    Some((node, _)) if *ty == Type::Steps => self.in_one_line(node),
                    Some((_, text)) if table.signed && text.parse::<u64>().is_ok() => format!("+{text}"),
                    Some((_, text)) => text,
                    None if table.weights.is_empty() => String::new(),
                    None => heading.written.clone(),
                })
            };
            let is_changed = self.is_changed(&["tables", name, &heading.written])
                || self.is_changed(&["tables", name, "weights", &heading.written]);
            lines.push(
                std::iter::once(Cell::plain(key).marked(is_changed))
                    .chain(table.columns.iter().enumerate().map(cell))
                    .collect(),
            );
        }
        self.table(Block::Subheading(title), lines);
    }
}
