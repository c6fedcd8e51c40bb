//! A value, with all that it came from.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::words;

/// The column that the ruleset's lines are given in.
const PLACE_COLUMN: usize = 60;

/// A member's number, and the name of a stat or thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Stat(u32, String),
    Thing(u32, String),
}

/// A value, and the values that it came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Why {
    /// The value and its sum, such as `AC 13 = 10 + mod(DEX) 1 + Leather 2`.
    pub text: String,
    /// The file and line of the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The same for each part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Why>,
    /// The stat or thing whose history belongs under it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) about: Option<Subject>,
}

impl Why {
    pub(crate) fn line(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub(super) fn mentions(&self, subject: &Subject) -> bool {
        self.about.as_ref() == Some(subject) || self.parts.iter().any(|part| part.mentions(subject))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, lead: &str, indent: &str) -> fmt::Result {
        let line = format!("{lead}{}", self.text.replace('\n', " "));
        let gap = PLACE_COLUMN.saturating_sub(unicode_width::UnicodeWidthStr::width(&*line)).max(2);
        let place = self.place.as_ref().map(|place| format!("{:gap$}{place}", "")).unwrap_or_default();
        writeln!(f, "{}", words::printable(&(line + &place)))?;
        for (index, part) in self.parts.iter().enumerate() {
            let (branch, stem) = if index + 1 == self.parts.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
            part.write(f, &format!("{indent}{branch}"), &format!("{indent}{stem}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "", "")
    }
}
