//! Values as people and programs see them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::World;
use crate::game::*;
use crate::limits;
use crate::value::{Decimal, NONE, UNSET, Value};

impl World<'_> {
    pub fn show(&self, value: i64, ty: &Type) -> String {
        let game = self.game;
        match ty {
            _ if value == NONE || value == UNSET => "none".to_owned(),
            Type::Unknown | Type::None | Type::Steps => String::new(),
            Type::Number => value.to_string(),
            Type::Decimal => Decimal(value).to_string(),
            Type::Flag => if value == 0 { "no" } else { "yes" }.to_owned(),
            Type::Money => game.currency.show(value),
            Type::Text => self.text(value).to_owned(),
            Type::Dice => {
                if let Some(Object::Dice(dice)) = self.object(value) {
                    dice.to_string()
                } else {
                    String::new()
                }
            }
            Type::Thing => self.thing_name(value).to_owned(),
            Type::Stat | Type::Link(_) => game.values[ValueId::of(value)].name.clone(),
            Type::Member => self.name_of(MemberId::of(value)).to_owned(),
            Type::Table(_) => crate::diagnostic::words::title(&game.tables[TableId::of(value)].name),
            Type::Row(table) => self.row_name(&game.tables[*table], value as usize),
            Type::List(entry) => self.show_list(self.entries(value), entry),
        }
    }

    fn row_name(&self, table: &Table, row: usize) -> String {
        let Row { heading, cells } = &table.rows[row];
        let text = |&column: &usize| Some(self.text(self.game.functions[cells[column]?].body.as_const()?));
        let names: Vec<&str> = table.named_by.iter().filter_map(text).collect();
        if names.is_empty() { heading.written.clone() } else { names.join(", ") }
    }

    pub fn show_list(&self, entries: &[i64], ty: &Type) -> String {
        let mut text = String::new();
        for run in entries.chunk_by(|a, b| a == b && *ty == Type::Thing) {
            let separator = if text.is_empty() { "" } else { ", " };
            text += &format!("{separator}{}", times(&self.show(run[0], ty), run.len() as i64));
            if text.len() > limits::TEXT_LENGTH {
                return text + ", …";
            }
        }
        if entries.is_empty() { "none".to_owned() } else { text }
    }

    pub fn show_signed(&self, value: i64, ty: &Type, signed: bool) -> String {
        let shown = self.show(value, ty);
        if signed && ty.is_numeric() && value >= 0 { format!("+{shown}") } else { shown }
    }

    pub fn show_value(&self, id: ValueId, value: i64) -> String {
        let ValueDef { ty, signed, ladder, .. } = &self.game.values[id];
        self.on_ladder(*ladder, value).unwrap_or_else(|| self.show_signed(value, ty, *signed))
    }

    /// `Good (+3)`.
    pub fn on_ladder(&self, ladder: Option<TableId>, value: i64) -> Option<String> {
        Some(on_rung(self.game.rung(ladder.filter(|_| value > NONE)?, value)?, value))
    }

    /// Numbers go by size, and anything else by its name, with the numbers in that by size.
    pub fn sort_key(&self, value: i64, ty: &Type) -> (i64, Vec<(u64, String)>) {
        if ty.is_numeric() || *ty == Type::Flag {
            return (value, Vec::new());
        }
        let name: Vec<char> = self.show(value, ty).to_lowercase().nfd().filter(|&c| !is_combining_mark(c)).collect();
        let part = |run: &[char]| {
            String::from_iter(run)
                .parse()
                .map_or_else(|_| (u64::MAX, run.iter().collect()), |number| (number, String::new()))
        };
        (0, name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(part).collect())
    }

    /// What a value is called in a ruleset, where that differs from how it is shown.
    pub fn id_of(&self, value: i64, ty: &Type) -> String {
        match ty {
            _ if value == NONE || value == UNSET => "none".to_owned(),
            Type::Thing => self.game.things[ThingId::of(value)].id.clone(),
            Type::Table(_) => self.game.tables[TableId::of(value)].name.clone(),
            Type::Row(table) => self.game.tables[*table].rows[value as usize].heading.written.clone(),
            Type::Flag => (value != 0).to_string(),
            // A group of things goes by its first.
            Type::List(entry) => {
                self.entries(value).first().map_or("none".to_owned(), |&first| self.id_of(first, entry))
            }
            _ => self.show(value, ty),
        }
    }

    /// What a person types to choose an option.
    pub fn answer_for(&self, option: i64, ty: &Type) -> String {
        match ty {
            Type::Flag => self.show(option, ty),
            Type::Thing if option >> 32 > 0 && self.copy_name(option) != self.game.things[ThingId::of(option)].name => {
                self.copy_name(option)
            }
            _ => self.id_of(option, ty),
        }
    }

    pub fn export(&self, value: i64, ty: &Type) -> Value {
        match ty {
            _ if value == NONE || value == UNSET => Value::None,
            Type::Number => Value::Number(value),
            Type::Decimal => Value::Decimal(Decimal(value)),
            Type::Flag => Value::Bool(value != 0),
            Type::Money => Value::Money(value),
            Type::List(entry) => Value::List(self.entries(value).iter().map(|&one| self.export(one, entry)).collect()),
            _ => Value::Text(self.id_of(value, ty)),
        }
    }

    /// The subject's stats that are set, on one line.
    pub fn so_far(&self) -> String {
        let stats = self.game.layout.order.iter().filter_map(|&id| Some((id, *self.member().stats.get(id.index())?)));
        let set = stats.filter(|&(id, value)| {
            value != UNSET && value != NONE && value != self.game.kinds[self.member().kind].blank[id.index()]
        });
        let shown = set.map(|(id, value)| {
            if id == ValueId::NAME {
                self.text(value).to_owned()
            } else {
                format!("{} {}", self.game.values[id].name, self.show_value(id, value))
            }
        });
        shown.collect::<Vec<_>>().join(", ")
    }
}

pub fn on_rung(name: &str, value: i64) -> String {
    format!("{name} ({value:+})")
}

/// `Torch ×3`.
pub fn times(name: &str, count: i64) -> String {
    if count == 1 { name.to_owned() } else { format!("{name} ×{count}") }
}
