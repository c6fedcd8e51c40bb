//! Finding entries of a long history without reading them all.

use super::patch::Change;
use super::{Entry, History, encode};

impl History {
    /// Each entry with its number, the undone ones too, from the last to the first.
    fn numbered(&self) -> impl Iterator<Item = (usize, &String)> {
        (1..=self.done.len() + self.undone.len()).rev().zip(self.undone.iter().chain(self.done.iter().rev()))
    }

    /// The entry of this number, whether or not it has been undone.
    pub fn at(&self, number: usize) -> Option<Entry> {
        Entry::decode(self.numbered().find(|&(own, _)| own == number)?.1).ok()
    }

    /// The number of the entry that has this token.
    pub fn signed(&self, token: &str) -> Option<usize> {
        let start = format!("{{\"signed\":{{\"token\":\"{token}\"");
        self.numbered().find(|(_, text)| text.starts_with(&start)).map(|(number, _)| number)
    }

    /// Whether a member has had this name and been given another, or the other way round.
    pub fn has_renamed(&self, number: u32, name: &str) -> bool {
        let path = ["members".to_owned(), number.to_string(), "name".to_owned()];
        let written = encode(&path);
        let entries = self.done.iter().chain(&self.undone).filter(|text| text.contains(&written));
        let mut changes = entries.filter_map(|text| Entry::decode(text).ok()).flat_map(|entry| entry.changes);
        changes.any(|Change(changed, old, new)| changed == path && (old == name || new == name))
    }
}
