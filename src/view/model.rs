//! A character sheet as plain text in parts, before any format is chosen.

use serde::{Deserialize, Serialize};

use crate::record::Why;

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
}

impl Figure {
    /// `12 / 17`.
    pub fn with_most(&self) -> String {
        self.most.as_ref().map_or_else(|| self.value.clone(), |most| format!("{} / {most}", self.value))
    }

    /// `14 (+2)`.
    pub fn whole(&self) -> String {
        self.with_most() + &self.beside.as_ref().map(|beside| format!(" ({beside})")).unwrap_or_default()
    }

    /// The label, with a colon where it would run into its value.
    pub fn lead(&self) -> String {
        let runs_on = self.value.starts_with(char::is_alphabetic) || self.value.contains(',');
        format!("{}{}", self.label, if runs_on && !self.label.ends_with('?') { ":" } else { "" })
    }
}

impl Listed {
    /// The name, then the note in brackets.
    pub fn whole(&self) -> String {
        if self.note.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, self.note) }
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
