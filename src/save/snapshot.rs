//! What rulekit last wrote.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::diagnostic::Report;
use crate::eval::Outcome;
use crate::play::Campaign;
use crate::record::Record;
use crate::sheet::Header;
use crate::value::Coinage;
use crate::view::Card;

/// What rulekit last wrote, and what it came to under the ruleset of the day.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub record: Record,
    /// What the money on the cards is counted in.
    pub coins: crate::value::Coinage,
    pub header: Header,
    /// By member's number.
    pub cards: BTreeMap<u32, Card>,
}

impl Snapshot {
    pub(super) fn of(campaign: &Campaign) -> Result<Self, Report> {
        let mut party = campaign.present()?;
        let mut take = || -> Outcome<Self> {
            let cards = party
                .eval
                .world
                .run
                .members
                .indices()
                .skip(1)
                .map(|member| Ok((party.binding.number(member), party.member(member).card()?)))
                .collect::<Outcome<_>>()?;
            Ok(Self {
                record: campaign.record.clone(),
                coins: Coinage::of(&party.game().currency),
                header: Header::new(&mut party, campaign.seed)?,
                cards,
            })
        };
        take().map_err(|problem| campaign.rules().report(problem))
    }

    pub(super) fn values(&self, number: u32) -> Option<&serde_json::Map<String, Json>> {
        Some(&if number == 0 { &self.header.party } else { self.cards.get(&number)? }.data.values)
    }
}
