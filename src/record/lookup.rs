//! Finding entries of a long history without reading them all.

use super::patch::Change;
use super::{Entry, History, json_text};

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

    /// The signature of the last entry that a member's player made, as it is written.
    pub fn last_by(&self, member: u32) -> Option<&str> {
        let mut signatures =
            self.done.iter().rev().filter_map(|text| text.strip_prefix("{\"signed\":{")?.split('}').next());
        signatures.find(|signature| signature.split(',').any(|part| part == format!("\"by\":{member}")))
    }

    /// Each name that a member has been renamed from or to, with the member's number.
    pub fn renamings(&self) -> Vec<(u32, String)> {
        let entries = self.done.iter().chain(&self.undone).filter(|text| text.contains(",\"name\"],"));
        let changes = entries.filter_map(|text| Entry::decode(text).ok()).flat_map(|entry| entry.changes);
        let names = |Change(path, old, new): Change| match &path[..] {
            [first, number, last] if first == "members" && last == "name" => {
                let number = number.parse().ok()?;
                Some([old, new].map(|name| (number, json_text(&name))))
            }
            _ => None,
        };
        changes.filter_map(names).flatten().collect()
    }
}
