//! A member as data: what `--format json` prints.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::Sheet;
use super::build::Depth;
use crate::diagnostic::Report;
use crate::eval::{Outcome, conditions};
use crate::game::*;
use crate::play::Character;

/// A member's values and things, for a program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MemberData {
    /// The party itself has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Nothing for a player's character.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Whether it is out of play.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    /// Each stat and formula by name, with its bonuses.
    pub values: Map<String, Json>,
    /// In the order gained.
    pub items: Vec<ThingData>,
    /// In the order gained, then those that come with a `when`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<ThingData>>,
    /// The lines that `story` steps wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub story: Vec<String>,
    /// Limits that are broken.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What the save holds that the ruleset no longer has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
}

/// A thing that is held.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ThingData {
    /// As the ruleset calls it.
    pub id: String,
    /// As the sheet calls it.
    pub name: String,
    /// For an item, how many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<i64>,
    /// For an item, whether any is equipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equipped: Option<bool>,
    /// For a feature with ranks, its rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<i64>,
    /// What this copy keeps.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub state: Map<String, Json>,
}

/// All that any format needs of a member. A save keeps these, for when its ruleset is gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Card {
    /// For a program.
    #[serde(flatten)]
    pub data: MemberData,
    /// For a person.
    pub sheet: Sheet,
}

impl Character<'_, '_> {
    pub(crate) fn card(&mut self) -> Outcome<Card> {
        Ok(Card { data: self.data()?, sheet: self.build_sheet(Depth::Figures)? })
    }

    pub(crate) fn data(&mut self) -> Outcome<MemberData> {
        let (game, values) = (self.party.game(), self.own_values()?);
        let kept = self.party.binding.leftovers_of(self.member).map(|leftover| leftover.shown.clone()).collect();
        let eval = self.eval();
        let things = eval.held(|_, _| true)?;
        let warnings = conditions::breaches(eval)?
            .into_iter()
            .map(|breach| conditions::why_unmet(eval, game.limits[breach.limit].condition, &[]))
            .collect::<Outcome<_>>()?;
        let states = things.iter().map(|&thing| super::things::state_of(eval, thing)).collect::<Outcome<Vec<_>>>()?;
        let json = |value: Option<i64>, ty| {
            value.and_then(|value| serde_json::to_value(eval.world.export(value, ty)).ok()).unwrap_or_default()
        };
        let member = eval.world.member();
        let (mut items, mut features) = (Vec::new(), Vec::new());
        for (thing, state) in things.into_iter().zip(states) {
            let (definition, holding) =
                (&game.things[ThingId::of(thing)], member.find(thing).map(|index| &member.held[index]));
            let (item, ranked) = (
                holding.filter(|_| definition.is_item()),
                holding.filter(|_| definition.nature == Nature::RankedFeature),
            );
            let state = state
                .into_iter()
                .map(|(field, value)| (game.fields[field].name.clone(), json(Some(value), &game.fields[field].ty)));
            let (count, equipped, rank) =
                (item.map(|item| item.count), item.map(|item| item.equipped > 0), ranked.map(|ranked| ranked.count));
            if definition.is_item() { &mut items } else { &mut features }.push(ThingData {
                id: definition.stored_id().to_owned(),
                name: eval.world.thing_name(thing).to_owned(),
                count,
                equipped,
                rank,
                state: state.collect(),
            });
        }
        let is_party = member.kind == KindId::PARTY;
        Ok(MemberData {
            name: (!is_party).then(|| eval.world.name_of(eval.world.subject).to_owned()),
            kind: (member.kind.index() > 1).then(|| game.kinds[member.kind].id.clone()),
            retired: member.retired,
            values: values
                .into_iter()
                .map(|(id, value)| (game.values[id].name.clone(), json(value, &game.values[id].ty)))
                .collect(),
            items,
            features: Some(features).filter(|features| !is_party || !features.is_empty()),
            story: member.story.iter().map(|&line| eval.world.text(line).to_owned()).collect(),
            warnings,
            kept,
        })
    }

    /// All that there is to show of the member, with how each figure came about.
    pub fn view(&mut self) -> Result<Card, Report> {
        let card = self.data().and_then(|data| Ok(Card { data, sheet: self.build_sheet(Depth::Explained)? }));
        card.map_err(|problem| self.party.game().sources.report(problem))
    }
}
