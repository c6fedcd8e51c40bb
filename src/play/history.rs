//! What has happened to a party. Entries are kept as text and read only when they are needed,
//! so a long history costs little more than copying it.

use serde::{Deserialize, Serialize};

use super::Why;
use super::patch::Change;
use crate::diagnostic::{Code, Problem};
use crate::eval::Outcome;

/// One command, with its dice, choices and changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The command, without the name of the save.
    pub command: String,
    /// What the player wrote about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What it rolled and what it changed, in words.
    pub lines: Vec<String>,
    /// How many dice rulekit rolled after the given faces had run out.
    #[serde(skip)]
    pub extra_dice: usize,
    /// Whether it is a `gen`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) makes_members: bool,
    pub(crate) changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) facts: Vec<Fact>,
}

/// How a stat came to its value, or a thing to be held, in the words of the ruleset of the day.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub about: Subject,
    /// The place in the entry's facts of the first one that the same step made.
    pub step: usize,
    pub why: Why,
}

/// A member's number, and the name of a stat or thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Stat(u32, String),
    Thing(u32, String),
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first. The first made the party.
    pub done: Vec<String>,
    /// The last was undone last.
    pub undone: Vec<String>,
}

impl Entry {
    /// One line of JSON with no apostrophe, which a TOML literal string can hold as it is.
    pub(crate) fn encode(&self) -> String {
        encode(self)
    }

    pub(crate) fn decode(text: &str) -> Outcome<Self> {
        decode(text)
    }

    /// Only what it says, which is all that a long history has room for in memory.
    pub(crate) fn decode_words(text: &str) -> Outcome<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Words {
            command: String,
            note: Option<String>,
            lines: Vec<String>,
        }
        decode(text).map(|Words { command, note, lines }| Self { command, note, lines, ..Self::default() })
    }

    /// Only what `why` needs.
    fn decode_facts(text: &str) -> Outcome<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Facts {
            command: String,
            makes_members: bool,
            facts: Vec<Fact>,
        }
        decode(text).map(|Facts { command, makes_members, facts }| Self {
            command,
            makes_members,
            facts,
            ..Self::default()
        })
    }
}

fn decode<T: serde::de::DeserializeOwned>(text: &str) -> Outcome<T> {
    serde_json::from_str(text).map_err(|_| {
        Problem::new(Code::BadSave, "an entry of the history is damaged")
            .help("restore the save from a copy, or delete that entry's line under [history]")
    })
}

pub(crate) fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('\'', "\\u0027").replace('\u{7f}', "\\u007f")
}

impl History {
    pub fn push(&mut self, entry: &Entry) {
        self.done.push(entry.encode());
        self.undone.clear();
    }

    pub fn entries(&self) -> Outcome<Vec<Entry>> {
        self.done.iter().map(|text| Entry::decode_words(text)).collect()
    }

    pub fn facts(&self) -> Outcome<Vec<Entry>> {
        self.done.iter().map(|text| Entry::decode_facts(text)).collect()
    }
}
