//! A character sheet as plain text in parts, before any format is chosen.

use serde::{Deserialize, Serialize};

use crate::game::{FunctionId, ValueId};
use crate::record::Why;

/// What a figure, an entry or a row of a table stands for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Basis {
    #[default]
    Nothing,
    Value(ValueId),
    Line(FunctionId),
    /// An entry of the list in this section of the layout, or without one a thing.
    Entry(Option<usize>, i64),
}

/// A character sheet as plain text in parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sheet {
    /// The heading.
    pub title: String,
    /// The line under it.
    pub subtitle: String,
    /// The ruleset's own stat block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    /// Those that have anything in them.
    pub sections: Vec<Section>,
    /// Limits that are broken, and anything else that needs the player's eye.
    pub warnings: Vec<String>,
}

/// A part of a [`Sheet`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// Its heading.
    pub title: String,
    /// What it shows.
    #[serde(flatten)]
    pub body: Body,
    /// How many empty lines follow, to be filled in by hand.
    #[serde(default)]
    pub blank: usize,
    /// Whether it starts a new page in print.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_page: bool,
    /// Whether it is a list that a player adds to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub grows: bool,
    /// One for each figure, entry or row under the headings.
    #[serde(skip)]
    pub(crate) bases: Vec<Basis>,
}

impl Section {
    pub(super) fn new(title: &str, body: Body) -> Self {
        Self { title: title.to_owned(), body, blank: 0, new_page: false, grows: false, bases: Vec::new() }
    }
}

/// Uses or a track, as a row of boxes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Boxes {
    /// What it is called, and for uses how many are left.
    pub label: String,
    /// The marks in each box. A use is marked once it is spent.
    pub marks: Vec<i64>,
    /// How many marks fill a box.
    pub ticks: i64,
}

impl Boxes {
    /// Nothing where there are too many to draw.
    pub(super) fn new(label: String, marks: i64, count: i64, ticks: i64) -> Option<Self> {
        let marks = (0..count).map(|index| (marks - index * ticks).clamp(0, ticks));
        (1..=crate::limits::BOXES).contains(&count).then(|| Self { label, marks: marks.collect(), ticks })
    }

    /// `■■◩□□`.
    pub fn drawn(&self) -> String {
        self.marks
            .iter()
            .map(|&marks| {
                if marks == 0 {
                    '□'
                } else if marks < self.ticks {
                    '◩'
                } else {
                    '■'
                }
            })
            .collect()
    }

    /// With its label.
    pub fn whole(&self) -> String {
        format!("{} {}", self.label, self.drawn()).trim_start().to_owned()
    }
}

/// What a [`Section`] shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Body {
    /// Values in boxes.
    Scores(Vec<Figure>),
    /// Values with their labels.
    Values(Vec<Figure>),
    /// Things held, which a player adds to in pencil.
    Gear(Vec<Listed>),
    /// Any other list.
    List(Vec<Listed>),
    /// The headings, then the rows.
    Table(Vec<Vec<String>>),
    /// Paragraphs.
    Text(Vec<String>),
    /// The lines that `story` steps wrote.
    Story(Vec<String>),
}

/// One value on a [`Sheet`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Figure {
    /// What it is called.
    pub label: String,
    /// The shorter of its label and its name.
    pub short: String,
    /// As it is shown.
    pub value: String,
    /// Small text that goes with it, such as a modifier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beside: Option<String>,
    /// The most that it can be, where that is another value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most: Option<String>,
    /// For a track, its boxes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boxes: Option<Boxes>,
    /// Whether it goes up and down in play.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changes: bool,
    /// How it came about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
}

/// An entry of a list on a [`Sheet`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Listed {
    /// With its count or rank.
    pub name: String,
    /// A few words on it, or none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Its uses and tracks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub boxes: Vec<Boxes>,
}

/// Where words are to be written by hand.
pub const BLANK: &str = "______________________________";

impl Figure {
    /// `12 / 17`.
    pub fn with_most(&self) -> String {
        self.most.as_ref().map_or_else(|| self.value.clone(), |most| format!("{} / {most}", self.value))
    }

    /// `14 (+2)`.
    pub fn whole(&self) -> String {
        let value = match (self.value.is_empty(), self.changes) {
            (true, true) => BLANK[..6].to_owned(),
            (true, false) => BLANK.to_owned(),
            (false, _) => self.with_most(),
        };
        self.boxes.as_ref().map_or(value, Boxes::drawn)
            + &self.beside.as_ref().map(|beside| format!(" ({beside})")).unwrap_or_default()
    }

    /// The label, with a colon where it would run into its value.
    pub fn lead(&self) -> String {
        let runs_on = self.value.is_empty() || self.value.starts_with(char::is_alphabetic) || self.value.contains(',');
        format!("{}{}", self.label, if runs_on && !self.label.ends_with('?') { ":" } else { "" })
    }
}

impl Listed {
    /// The name, then the note in brackets.
    pub fn whole(&self) -> String {
        let note = (!self.note.is_empty()).then(|| format!("({})", self.note));
        let parts = std::iter::once(self.name.clone()).chain(note).chain(self.boxes.iter().map(Boxes::whole));
        parts.collect::<Vec<_>>().join(" ")
    }
}

impl Body {
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Scores(figures) | Self::Values(figures) => figures.is_empty(),
            Self::Gear(entries) | Self::List(entries) => entries.is_empty(),
            Self::Table(rows) => rows.len() < 2,
            Self::Text(lines) | Self::Story(lines) => lines.is_empty(),
        }
    }
}
