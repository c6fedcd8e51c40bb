//! A party as plain data, by name. It does not depend on the ruleset, so it outlives changes to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{Party, Spot};
use crate::diagnostic::Key;
use crate::eval::Holding;
use crate::game::*;
use crate::value::{Decimal, NONE, UNSET};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By number. The party's own stats and stock are number 0.
    pub members: BTreeMap<u32, MemberRecord>,
    /// Things that the ruleset lacks, each as a ruleset would declare it.
    pub custom_items: Map<String, Json>,
    pub custom_features: Map<String, Json>,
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

impl Party<'_> {
    pub(crate) fn to_json(&self, value: i64, ty: &Type) -> Json {
        match ty {
            _ if value == NONE => "none".into(),
            Type::Number | Type::Money => value.into(),
            Type::Flag => (value != 0).into(),
            Type::Member => self.number(MemberId::of(value)).into(),
            Type::List(entry) => self.machine.entries(value).iter().map(|&one| self.to_json(one, entry)).collect(),
            Type::Decimal if let Some(whole) = Decimal(value).whole() => whole.into(),
            Type::Decimal
                if Decimal::parse(&Json::from(Decimal(value).approximate()).to_string()) == Some(Decimal(value)) =>
            {
                Decimal(value).approximate().into()
            }
            _ => self.machine.id_of(value, ty).into(),
        }
    }

    fn held_record(&self, holding: &Holding, old: Option<&HeldRecord>) -> HeldRecord {
        let (game, thing) = (self.game(), &self.game().things[holding.thing]);
        // State that the ruleset no longer has stays with the thing.
        let mut state = old.map(|old| old.state.clone()).unwrap_or_default();
        state.retain(|name, _| !holding.state.iter().any(|(field, _)| Key::same(&game.fields[*field].name, name)));
        state.extend(
            holding
                .state
                .iter()
                .map(|&(field, value)| (game.fields[field].name.clone(), self.to_json(value, &game.fields[field].ty))),
        );
        let count = Some(holding.count).filter(|&count| count != 1 || thing.nature == Nature::RankedFeature);
        HeldRecord { id: thing.id.clone(), count, equipped: holding.equipped, state }
    }

    fn member_record(&self, id: MemberId, old: &MemberRecord) -> MemberRecord {
        let (game, member, number) = (self.game(), &self.machine.run.members[id], self.number(id));
        let leftovers: Vec<&Spot> =
            self.leftovers.iter().filter(|leftover| leftover.member == number).map(|leftover| &leftover.spot).collect();
        let mut record = MemberRecord { stats: old.stats.clone(), retired: member.retired, ..MemberRecord::default() };
        if id != MemberId::PARTY {
            record.name = self.machine.name_of(id).to_owned();
            let keeps_unknown_kind = leftovers.contains(&&Spot::Kind);
            record.kind = if member.kind == KindId::CHARACTER {
                old.kind.clone().filter(|_| keeps_unknown_kind)
            } else {
                Some(game.kinds[member.kind].id.clone())
            };
        }
        let spellings: rustc_hash::FxHashMap<Key, &String> =
            old.stats.keys().map(|name| (Key::new(name), name)).collect();
        for &stat in game
            .layout
            .order
            .iter()
            .skip(1)
            .filter(|stat| stat.index() < game.stat_count && member.stats[stat.index()] != UNSET)
        {
            let (value, definition) = (member.stats[stat.index()], &game.values[stat]);
            let name = spellings.get(&Key::new(&definition.name)).map_or(&definition.name, |name| name);
            let is_stand_in =
                leftovers.contains(&&Spot::Stat(name.clone())) && value == game.kinds[member.kind].blank[stat.index()];
            if !is_stand_in {
                record.stats.insert(name.clone(), self.to_json(value, &definition.ty));
            }
        }
        for (index, holding) in member.held.iter().enumerate() {
            let thing = &game.things[holding.thing];
            let nth = member.held[..index].iter().filter(|other| other.thing == holding.thing).count();
            let old = old
                .items
                .iter()
                .chain(&old.features)
                .filter(|old| !old.state.is_empty() && Key::same(&old.id, &thing.id))
                .nth(nth);
            if thing.is_item() { &mut record.items } else { &mut record.features }.push(self.held_record(holding, old));
        }
        for spot in leftovers {
            match *spot {
                Spot::Item(index) => record.items.extend(old.items.get(index).cloned()),
                Spot::Feature(index) => record.features.extend(old.features.get(index).cloned()),
                _ => {}
            }
        }
        record.story = member.story.iter().map(|&line| self.machine.text(line).to_owned()).collect();
        record
    }

    /// The party as data. `old` is the record that it was bound from, whose leftovers are kept.
    pub(crate) fn record(&self, old: &Record) -> Record {
        let blank = MemberRecord::default();
        let record = |member| {
            (self.number(member), self.member_record(member, old.members.get(&self.number(member)).unwrap_or(&blank)))
        };
        Record {
            members: self.machine.run.members.indices().map(record).collect(),
            custom_items: old.custom_items.clone(),
            custom_features: old.custom_features.clone(),
        }
    }
}

impl Record {
    /// Whether each member has a name of its own, as a save needs.
    pub(super) fn has_distinct_names(&self) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        self.members.range(1..).all(|(_, member)| !member.name.trim().is_empty() && seen.insert(Key::new(&member.name)))
    }
}
