//! A member as data: what `--format json` prints.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::Sheet;
use super::build::Depth;
use crate::diagnostic::Report;
use crate::eval::{Entries, Outcome};
use crate::game::*;
use crate::play::Character;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MemberData {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    pub values: Map<String, Json>,
    pub items: Vec<ThingData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<ThingData>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<String>,
    /// Limits that are broken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What the save holds that the ruleset no longer has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ThingData {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equipped: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<i64>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub state: Map<String, Json>,
}

/// All that any format needs of a member. A save keeps these, for when its ruleset is gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    #[serde(flatten)]
    pub data: MemberData,
    pub sheet: Sheet,
}

impl Character<'_, '_> {
    /// The sheet as plain text, 80 columns wide.
    pub fn sheet(&mut self) -> Result<String, Report> {
        let game = self.party.game();
        let sheet = self.build_sheet(Depth::Figures).map_err(|problem| game.sources.report(problem))?;
        Ok(super::text::sheet(&sheet, &game.name, crate::diagnostic::Look::Plain))
    }

    pub(crate) fn card(&mut self) -> Outcome<Card> {
        Ok(Card { data: self.data()?, sheet: self.build_sheet(Depth::Figures)? })
    }

    pub(crate) fn data(&mut self) -> Outcome<MemberData> {
        let (game, values) = (self.party.game(), self.own_values()?);
        let number = self.party.number(self.member);
        let kept = self
            .party
            .leftovers
            .iter()
            .filter(|leftover| leftover.member == number)
            .map(|leftover| leftover.shown.clone())
            .collect();
        let machine = self.machine();
        let mut things = Entries::new();
        machine.held(|_, _| true, &mut things)?;
        let warnings = machine
            .breaches()?
            .into_iter()
            .map(|breach| machine.why_unmet(game.limits[breach.limit].condition, &[]))
            .collect::<Outcome<_>>()?;
        let json = |value: Option<i64>, ty| {
            value.and_then(|value| serde_json::to_value(machine.export(value, ty)).ok()).unwrap_or_default()
        };
        let member = machine.member();
        let (mut items, mut features) = (Vec::new(), Vec::new());
        for thing in things {
            let (definition, holding) =
                (&game.things[ThingId::of(thing)], member.find(thing).map(|index| &member.held[index]));
            let (item, ranked) = (
                holding.filter(|_| definition.is_item()),
                holding.filter(|_| definition.nature == Nature::RankedFeature),
            );
            let state = holding
                .iter()
                .flat_map(|holding| &holding.state)
                .map(|&(field, value)| (game.fields[field].name.clone(), json(Some(value), &game.fields[field].ty)));
            let (count, equipped, rank) =
                (item.map(|item| item.count), item.map(|item| item.equipped > 0), ranked.map(|ranked| ranked.count));
            if definition.is_item() { &mut items } else { &mut features }.push(ThingData {
                id: definition.id.clone(),
                name: definition.name.clone(),
                count,
                equipped,
                rank,
                state: state.collect(),
            });
        }
        let is_party = member.kind == KindId::PARTY;
        Ok(MemberData {
            name: (!is_party).then(|| machine.name_of(machine.subject).to_owned()),
            kind: (member.kind.index() > 1).then(|| game.kinds[member.kind].id.clone()),
            retired: member.retired,
            values: values
                .into_iter()
                .map(|(id, value)| (game.values[id].name.clone(), json(value, &game.values[id].ty)))
                .collect(),
            items,
            features: Some(features).filter(|features| !is_party || !features.is_empty()),
            story: member.story.iter().map(|&line| machine.text(line).to_owned()).collect(),
            warnings,
            kept,
        })
    }
}
