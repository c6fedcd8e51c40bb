//! A name for something on a sheet, by which a page can ask about it later.

use serde::{Deserialize, Serialize};

use super::model::Basis;
use crate::eval::World;
use crate::game::*;

/// Something on a sheet. It keeps its meaning from one command to the next, or else stops meaning anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Topic(String);

impl From<&str> for Topic {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

/// What a [`Topic`] stands for just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meant {
    Value(ValueId),
    Thing(i64),
    Row(TableId, i64),
    Text(i64),
    Other,
}

impl Meant {
    pub fn of(basis: Basis, game: &Game) -> Self {
        match basis {
            Basis::Value(value) => Self::Value(value),
            Basis::Entry(None, thing) => Self::Thing(thing),
            Basis::Entry(Some(section), entry) => match &game.layout.sections[section].content {
                Content::List { list, .. } => {
                    game.functions[*list].body.ty.entry().map_or(Self::Other, |ty| Self::of_entry(entry, ty))
                }
                _ => Self::Other,
            },
            Basis::Nothing | Basis::Line(_) => Self::Other,
        }
    }

    /// The same, where a line of text stands for the first value that it shows.
    pub fn behind(basis: Basis, game: &Game) -> Self {
        let Basis::Line(text) = basis else { return Self::of(basis, game) };
        let mut first = None;
        let holes = if let Op::Text(holes) = &game.functions[text].body.op {
            &holes[..]
        } else {
            std::slice::from_ref(&game.functions[text].body)
        };
        for hole in holes {
            let shown = if let Op::Signed(number) = &hole.op { number } else { hole };
            first = first.or(if let Op::Value(value) = shown.op { Some(value) } else { None });
        }
        first.map_or(Self::Other, Self::Value)
    }

    pub fn of_entry(entry: i64, ty: &Type) -> Self {
        match ty {
            _ if entry == crate::value::NONE => Self::Other,
            Type::Thing => Self::Thing(entry),
            Type::Row(table) => Self::Row(*table, entry),
            Type::Text => Self::Text(entry),
            Type::Stat | Type::Link(_) => Self::Value(ValueId::of(entry)),
            _ => Self::Other,
        }
    }

    /// `shown` is what the sheet calls it.
    pub fn topic(self, world: &World, shown: &str) -> Topic {
        Topic(match self {
            Self::Value(value) => format!("value-{}", world.game.values[value].name),
            // A copy's number moves when another goes, so its topic does not outlast that.
            Self::Thing(thing) => {
                match (&world.game.things[ThingId::of(thing)].id, world.member().copy_number(thing)) {
                    (id, None) => format!("thing-{id}"),
                    (id, Some(number)) => {
                        let copies = world.member().copies(ThingId::of(thing)).count();
                        format!("copy-{id}-{number}-{copies}-{}", world.thing_name(thing))
                    }
                }
            }
            Self::Row(..) | Self::Text(_) | Self::Other => format!("line-{shown}"),
        })
    }
}
