//! What a document says besides its members.

use crate::eval::Outcome;
use crate::view::Card;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Header {
    pub ruleset: String,
    pub credit: String,
    pub seed: u64,
    pub party: Card,
    /// Whether the party's own sheet is worth showing.
    #[serde(skip)]
    pub shows_party: bool,
    /// Whether the sheet is empty, and so has no seed.
    #[serde(skip)]
    pub is_blank: bool,
    /// Whether the reader is not to know the seed, from which the others' sheets could be made.
    #[serde(skip)]
    pub hides_seed: bool,
}

impl Header {
    pub fn new(party: &mut crate::play::Party, seed: u64) -> Outcome<Self> {
        let (game, shared) = (party.game(), &party.eval.world.run.members[crate::game::MemberId::PARTY]);
        let shows_party = !shared.held.is_empty() || shared.stats != game.kinds[shared.kind].blank;
        Ok(Self {
            ruleset: game.name.clone(),
            credit: game.credit.clone(),
            seed,
            party: party.member(crate::game::MemberId::PARTY).card()?,
            shows_party,
            is_blank: false,
            hides_seed: false,
        })
    }
}
