//! What has happened to a party. Entries are kept as text and read only when they are needed,
//! so a long history costs little more than copying it.

use serde::{Deserialize, Serialize};

use super::patch::Change;
use super::{Subject, Why};
use crate::diagnostic::{Code, Problem};
use crate::eval::Outcome;
use crate::value::Value;

/// One command, with its dice, choices and changes.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Entry {
    /// The command, without the name of the save.
    pub command: String,
    /// What the player wrote about it.
    pub note: Option<String>,
    /// What it rolled and what it changed, in words.
    pub lines: Vec<String>,
    /// Each value that it moved. The history does not keep these.
    pub moves: Vec<Move>,
    /// How many dice rulekit rolled after the given faces had run out.
    pub extra_dice: usize,
    /// The first few dice that it rolled. The history keeps them only where it is signed.
    #[serde(skip)]
    pub dice: Vec<Thrown>,
    #[serde(skip)]
    pub(crate) signed: Option<Signature>,
    /// Whether it is a `gen`.
    #[serde(skip)]
    pub(crate) makes_members: bool,
    /// The ruleset that the save named before it, and after.
    #[serde(skip)]
    pub(crate) adopts: Option<[String; 2]>,
    #[serde(skip)]
    pub(crate) changes: Vec<Change>,
    #[serde(skip)]
    pub(crate) facts: Vec<Fact>,
}

/// One die, as it fell.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Thrown {
    /// Such as `d20`.
    pub die: String,
    /// What it showed.
    pub face: i64,
    /// Whether it was kept.
    pub counts: bool,
}

/// Which request from a browser made an entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Signature {
    /// The same for a request that is sent again.
    pub token: String,
    /// The member whose player sent it. Nothing for the game master.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<u32>,
    /// The member that it was for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<u32>,
}

/// A stat or formula that a command has moved, bonuses included.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// The member's name.
    pub who: String,
    /// The value's name in the ruleset.
    pub name: String,
    /// What it was.
    pub old: Value,
    /// What it is.
    pub new: Value,
}

/// The end of a history.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Log {
    /// Oldest first.
    pub entries: Vec<Logged>,
    /// How many commands `redo` can put back.
    pub undone: usize,
}

/// What an [`Entry`] says, which is all that a long history has room for in memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Logged {
    /// Its place in the history, from 1.
    pub number: usize,
    /// The command, without the name of the save.
    pub command: String,
    /// What the player wrote about it.
    pub note: Option<String>,
    /// What it rolled and what it changed, in words.
    pub lines: Vec<String>,
}

/// An [`Entry`] as a save holds it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    /// It comes first, so that an entry can be found by its token without being read.
    #[serde(skip_serializing_if = "Option::is_none")]
    signed: Option<Signature>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dice: Vec<Thrown>,
    command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    lines: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    makes_members: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    adopts: Option<[String; 2]>,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    facts: Vec<Fact>,
}

impl Entry {
    /// One line of JSON with no apostrophe, which a TOML literal string can hold as it is.
    pub(crate) fn encode(&self) -> String {
        let Self { signed, mut dice, command, note, lines, makes_members, adopts, changes, facts, .. } = self.clone();
        dice.retain(|_| signed.is_some());
        encode(&Kept { signed, dice, command, note, lines, makes_members, adopts, changes, facts })
    }

    pub(crate) fn decode(text: &str) -> Outcome<Self> {
        let Kept { signed, dice, command, note, lines, makes_members, adopts, changes, facts } = decode(text)?;
        Ok(Self { signed, dice, command, note, lines, makes_members, adopts, changes, facts, ..Self::default() })
    }

    /// The numbers of the members whose records it changed.
    pub(crate) fn changed_members(&self) -> impl Iterator<Item = u32> {
        self.changes.iter().filter_map(|Change(path, ..)| match &path[..] {
            [first, number, ..] if first == "members" => number.parse().ok(),
            _ => None,
        })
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
        let Facts { command, makes_members, facts } = decode(text)?;
        Ok(Self { command, makes_members, facts, ..Self::default() })
    }
}

/// How a stat came to its value, or a thing to be held, in the words of the ruleset of the day.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub about: Subject,
    /// The place in the entry's facts of the first one that the same step made.
    pub step: usize,
    pub why: Why,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first. The first made the party.
    pub done: Vec<String>,
    /// The last was undone last.
    pub undone: Vec<String>,
}

fn decode<T: serde::de::DeserializeOwned>(text: &str) -> Outcome<T> {
    serde_json::from_str(text).map_err(|_| {
        Problem::new(Code::BadSave, "an entry of the history is damaged")
            .help("restore the save from a copy, or delete that entry's line under [history]")
    })
}

pub fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('\'', "\\u0027").replace('\u{7f}', "\\u007f")
}

impl History {
    pub fn push(&mut self, entry: &Entry) {
        self.done.push(entry.encode());
        self.undone.clear();
    }

    pub fn amend_last(&mut self, change: impl FnOnce(&mut Entry)) -> Outcome<()> {
        if let Some(text) = self.done.last_mut() {
            let mut entry = Entry::decode(text)?;
            change(&mut entry);
            *text = entry.encode();
        }
        Ok(())
    }

    pub fn facts(&self) -> Outcome<Vec<Entry>> {
        self.done.iter().map(|text| Entry::decode_facts(text)).collect()
    }

    /// The last `count` entries that changed or rolled for one of some members, given by number and name.
    pub fn log_of(&self, members: &[(u32, &str)], count: Option<usize>) -> Outcome<Log> {
        let mut entries = Vec::new();
        for (index, text) in self.done.iter().enumerate().rev() {
            let entry = Entry::decode(text)?;
            let is_about = |(number, name): &(u32, &str)| {
                let is_named = |line: &String| line.strip_prefix(name).is_some_and(|rest| rest.starts_with([':', ' ']));
                entry.changed_members().any(|changed| changed == *number) || entry.lines.iter().any(is_named)
            };
            let is_wanted = members.iter().any(is_about);
            let Entry { command, note, lines, .. } = entry;
            if Some(entries.len()) == count {
                break;
            }
            entries.extend(is_wanted.then_some(Logged { number: index + 1, command, note, lines }));
        }
        entries.reverse();
        Ok(Log { entries, undone: self.undone.len() })
    }

    /// The last `count` entries, or all of them.
    pub fn log(&self, count: Option<usize>) -> Outcome<Log> {
        let skipped = count.map_or(0, |count| self.done.len().saturating_sub(count));
        let entries = (1..).zip(&self.done).skip(skipped).map(|(number, text)| Ok(Logged { number, ..decode(text)? }));
        Ok(Log { entries: entries.collect::<Outcome<_>>()?, undone: self.undone.len() })
    }
}
