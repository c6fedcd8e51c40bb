//! A party as plain data, by name. It does not depend on the ruleset, so it outlives changes to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::diagnostic::Key;
use crate::value::Coinage;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By number. The party's own stats and stock are number 0.
    pub members: BTreeMap<u32, MemberRecord>,
    /// Things that the ruleset lacks, each as a ruleset would declare it.
    pub custom_items: Map<String, Json>,
    pub custom_features: Map<String, Json>,
    /// What an amount of money is counted in, where it is a number.
    pub coins: Coinage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MemberRecord {
    pub name: String,
    /// Nothing for a player's character.
    pub kind: Option<String>,
    pub retired: bool,
    pub stats: Map<String, Json>,
    pub items: Vec<HeldRecord>,
    pub features: Vec<HeldRecord>,
    pub story: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldRecord {
    pub id: String,
    /// For a ranked feature, its rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<i64>,
    #[serde(skip_serializing_if = "is_zero")]
    pub equipped: i64,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub state: Map<String, Json>,
}

/// A member's number is below this.
pub const MEMBER_NUMBERS: u32 = 1_000_000;

fn is_zero(number: &i64) -> bool {
    *number == 0
}

/// A stored value as a person would type it.
pub fn json_text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Null => "nothing".to_owned(),
        Json::Array(entries) => entries.iter().map(json_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

impl Record {
    /// Whether each member has a name of its own, as a save needs.
    pub fn has_distinct_names(&self) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        self.members.range(1..).all(|(_, member)| !member.name.trim().is_empty() && seen.insert(Key::new(&member.name)))
    }
}
