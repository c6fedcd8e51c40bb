//! The keys of a table: the game master's, the invitation, and one for each player.

use serde::{Deserialize, Serialize};

use super::store::Moment;
use crate::diagnostic::Report;
use crate::view::MemberInfo;
use crate::web::host::Host;
use crate::web::keys::{Keys, Secret};

const MOST_NAMES: usize = 20;

/// What the game master lets players do, beyond playing their own characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leave {
    Join,
    Read,
    Reach,
    Overrule,
    Undo,
}

impl Leave {
    pub const ALL: [Self; 5] = [Self::Join, Self::Read, Self::Reach, Self::Overrule, Self::Undo];

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Join => "Build a character and join",
            Self::Read => "Read the others’ sheets, and the whole log",
            Self::Reach => "Take the party’s actions, and those that change other characters, such as healing them",
            Self::Overrule => "Overrule the rules for their own characters",
            Self::Undo => "Undo what others did",
        }
    }
}

/// A member that a key controls. A number is given out again when a joining is undone, so the name has to fit too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub number: u32,
    /// Those that it has had, since an older copy of the save can be put back.
    names: Vec<String>,
}

impl Claim {
    pub fn of(member: &MemberInfo) -> Self {
        Self { number: member.number, names: vec![member.name.clone()] }
    }

    pub fn is_of(&self, member: &MemberInfo) -> bool {
        self.number == member.number && self.names.contains(&member.name)
    }

    pub fn member<'m>(&self, moment: &'m Moment) -> Option<&'m MemberInfo> {
        let was_renamed =
            || self.names.iter().flat_map(|name| moment.once_called(name)).any(|number| number == self.number);
        moment.member(self.number).filter(|member| self.is_of(member) || was_renamed())
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub key: Secret,
    pub character: Claim,
    /// Those who have come to the player in play, and whom the character has no link to.
    pub others: Vec<Claim>,
    /// The token of the request that the character joined by, until the key is renewed.
    pub joined: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seats {
    pub master: Secret,
    pub invitation: Secret,
    /// What the dice of each request follow from, so that no player can foresee them.
    pub dice: Secret,
    pub leave: Vec<Leave>,
    pub seats: Vec<Seat>,
}

#[derive(Clone, Copy)]
pub enum Holder<'k> {
    Master,
    Player(&'k Seat),
    Guest,
}

impl Keys for Seats {
    fn new(host: &dyn Host) -> Result<Self, Report> {
        let (master, invitation, dice) = (Secret::new(host)?, Secret::new(host)?, Secret::new(host)?);
        Ok(Self { master, invitation, dice, leave: vec![Leave::Join], seats: Vec::new() })
    }
}

impl Seats {
    pub fn holder(&self, key: Secret) -> Option<Holder<'_>> {
        match self.seats.iter().find(|seat| seat.key == key) {
            _ if key == self.master => Some(Holder::Master),
            _ if key == self.invitation => Some(Holder::Guest),
            seat => seat.map(Holder::Player),
        }
    }

    pub fn seat_of(&self, member: &MemberInfo) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.character.is_of(member))
    }

    /// Gives a member a new key, in place of any that its number has had.
    pub fn seat(&mut self, member: &MemberInfo, joined: Option<String>, host: &dyn Host) -> Result<Secret, Report> {
        let key = Secret::new(host)?;
        self.seats.retain(|seat| seat.character.number != member.number);
        self.seats.push(Seat { key, character: Claim::of(member), others: Vec::new(), joined });
        Ok(key)
    }

    /// Follows new names, and gives each new player's character a key.
    pub fn follow(&mut self, moment: &Moment, host: &dyn Host) -> Result<(), Report> {
        for claim in self.seats.iter_mut().flat_map(|seat| std::iter::once(&mut seat.character).chain(&mut seat.others))
        {
            if let Some(member) = claim.member(moment).filter(|member| !claim.is_of(member)) {
                claim.names.insert(0, member.name.clone());
                claim.names.truncate(MOST_NAMES);
            }
        }
        // A recruit that is undone may come back as somebody else's, with the same number and name.
        self.seats.iter_mut().for_each(|seat| seat.others.retain(|claim| claim.member(moment).is_some()));
        for member in moment.company.iter().filter(|member| member.is_player) {
            if self.seat_of(member).is_none() {
                self.seat(member, None, host)?;
            }
        }
        Ok(())
    }
}
