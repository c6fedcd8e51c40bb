//! Values as people and programs see them.

use super::{Machine, Offer, Source};
use crate::game::*;
use crate::limits;
use crate::value::{Decimal, NONE, UNSET, Value};

impl<S: Source> Machine<'_, S> {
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
            Type::Thing => game.things[ThingId::of(value)].name.clone(),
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
        self.show_signed(value, &self.game.values[id].ty, self.game.values[id].signed)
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

    /// An option, with what it does.
    pub fn offer(&mut self, value: i64, ty: &Type) -> Offer {
        let (game, name) = (self.game, self.show(value, ty));
        let about = match ty {
            _ if value == NONE => String::new(),
            Type::Thing => self.describe(value).join("; "),
            Type::Stat | Type::Link(_) => {
                let stat = ValueId::of(value);
                let now = self
                    .unseen(|machine| machine.value(stat, game.values[stat].span))
                    .map(|now| format!(", now {}", self.show_value(stat, now)));
                format!("{}{}", game.values[stat].label, now.unwrap_or_default())
            }
            Type::Table(_) => {
                let mut rows: Vec<String> = game.tables[TableId::of(value)]
                    .rows
                    .iter()
                    .flat_map(|row| row.cells.first()?.map(|cell| self.brief(cell)))
                    .collect();
                rows.dedup();
                rows.join(", ")
            }
            _ => String::new(),
        };
        Offer { name, note: about }
    }

    /// A cell as it is written, without TOML's punctuation.
    fn brief(&self, cell: FunctionId) -> String {
        let written =
            self.game.sources.quote(self.game.functions[cell].body.span).replace(['{', '}', '"', '[', ']'], "");
        written.trim().trim_start_matches("give = ").to_owned()
    }

    /// A thing's bonuses, requirements and note, each in a few words.
    pub fn describe(&mut self, thing: i64) -> Vec<String> {
        let (game, id) = (self.game, ThingId::of(thing));
        let mut parts = self.describe_bonuses(id, false);
        for (field, formula) in &game.things[id].fields {
            let Field { name, ty, rolls, .. } = &game.fields[*field];
            let is_plain = *ty == Type::Dice && game.functions[*formula].body.size <= 2;
            if (is_plain || *field == FieldId::CONTAINS)
                && !rolls
                && let Ok(value) = self.unseen(|machine| machine.field(thing, *field))
            {
                parts.push(format!("{} {}", name.replace('_', " "), self.show(value, ty)));
            }
        }
        parts.extend(
            game.things[id]
                .requires
                .iter()
                .map(|condition| format!("needs {}", game.sources.quote(game.functions[condition.rule].body.span))),
        );
        parts.extend(self.note_of(thing));
        parts
    }

    /// The fields that are plain numbers, other than 0 and those that every such thing shares.
    pub fn describe_figures(&self, thing: i64) -> Vec<String> {
        let game = self.game;
        let figure = |&(field, formula): &(FieldId, FunctionId)| {
            let Field { name, ty, formulas, .. } = game.fields.get(field).filter(|_| field != FieldId::PRICE)?;
            let value = game.functions[formula]
                .body
                .as_const()
                .filter(|&value| ty.is_numeric() && value != 0 && formulas.len() > 1)?;
            Some(format!("{} {}", name.replace('_', " "), self.show(value, ty)))
        };
        game.things[ThingId::of(thing)].fields.iter().filter_map(figure).collect()
    }

    /// For a thing that the subject holds, a bonus whose `when` is false is left out. Otherwise its `when` is told.
    pub fn describe_bonuses(&mut self, id: ThingId, is_held: bool) -> Vec<String> {
        let game = self.game;
        let mut parts = Vec::new();
        for &target in &game.things[id].changes {
            let value = &game.values[target];
            for bonus in value.bonuses_from(id) {
                let mut is_off =
                    |when| !self.unseen(|machine| machine.call(when, &[id.value()])).is_ok_and(|holds| holds != 0);
                if is_held && bonus.when.is_some_and(&mut is_off) {
                    continue;
                }
                let when = bonus
                    .when
                    .filter(|_| !is_held)
                    .map(|when| format!(" when {}", game.sources.quote(game.functions[when].body.span)));
                let amount = self.unseen(|machine| machine.call(bonus.amount, &[id.value()]));
                let amount = amount.map_or_else(
                    |_| self.brief(bonus.amount),
                    |amount| self.show_signed(amount, &value.ty, bonus.effect == Effect::Add),
                );
                let how = match bonus.effect {
                    Effect::Add => "",
                    Effect::Set => "= ",
                    Effect::Min => "at least ",
                    Effect::Max => "at most ",
                };
                let name = if value.name.contains('_') { value.label.to_lowercase() } else { value.name.clone() };
                parts.push(format!("{name} {how}{amount}{}", when.unwrap_or_default()));
            }
        }
        parts
    }

    pub fn note_of(&mut self, thing: i64) -> Option<String> {
        let note = self.game.things[ThingId::of(thing)].field(FieldId::NOTE)?;
        self.unseen(|machine| machine.write_call(note, &[thing])).ok().filter(|note| !note.is_empty())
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

/// `Torch ×3`.
pub fn times(name: &str, count: i64) -> String {
    if count == 1 { name.to_owned() } else { format!("{name} ×{count}") }
}
