//! What one visitor may see and do.

use std::collections::BTreeSet;

use super::seats::{Holder, Leave, Seats};
use super::store::Moment;
use crate::record::Entry;
use crate::view::MemberInfo;
use crate::web::answer::Fault;

/// The number of the party itself.
pub const PARTY: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Master,
    /// With the number of the character.
    Player(u32),
    Guest,
}

pub struct Access {
    pub role: Role,
    leave: Vec<Leave>,
    /// A player's character, and its companions.
    pub own: BTreeSet<u32>,
    /// The party's stock, and the party's own companions.
    shared: BTreeSet<u32>,
}

/// Some members, their companions, and theirs.
pub fn with_companions(moment: &Moment, leaders: impl IntoIterator<Item = u32>) -> BTreeSet<u32> {
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(leaders));
    while let Some(number) = waiting.pop() {
        if found.insert(number) {
            waiting.extend(moment.member(number).iter().flat_map(|member| &member.companions));
        }
    }
    found
}

impl Access {
    /// Nothing for a player whose character is no longer in the save.
    pub fn new(holder: Holder, seats: &Seats, moment: &Moment) -> Option<Self> {
        let (role, own, shared) = match holder {
            Holder::Master => (Role::Master, BTreeSet::new(), BTreeSet::new()),
            Holder::Guest => (Role::Guest, BTreeSet::new(), BTreeSet::new()),
            Holder::Player(seat) => {
                let number = seat.character.member(moment)?.number;
                let others = seat.others.iter().filter_map(|claim| Some(claim.member(moment)?.number));
                (
                    Role::Player(number),
                    with_companions(moment, others.chain([number])),
                    with_companions(moment, [PARTY]),
                )
            }
        };
        Some(Self { role, leave: seats.leave.clone(), own, shared })
    }

    pub fn is_master(&self) -> bool {
        self.role == Role::Master
    }

    pub fn player(&self) -> Option<u32> {
        if let Role::Player(number) = self.role { Some(number) } else { None }
    }

    pub fn may(&self, leave: Leave) -> bool {
        self.is_master() || self.leave.contains(&leave) && (self.role != Role::Guest || leave == Leave::Join)
    }

    pub fn controls(&self, number: u32) -> bool {
        self.is_master() || self.own.contains(&number)
    }

    pub fn shares(&self, number: u32) -> bool {
        self.shared.contains(&number)
    }

    pub fn sees(&self, number: u32) -> bool {
        self.controls(number) || self.shares(number) || self.may(Leave::Read)
    }

    pub fn check_master(&self) -> Result<(), Fault> {
        if self.is_master() { Ok(()) } else { Err(Fault::forbidden("only the game master can do this")) }
    }

    pub fn check_overrule(&self) -> Result<(), Fault> {
        if self.may(Leave::Overrule) {
            Ok(())
        } else {
            Err(Fault::forbidden("this overrules the rules, so ask the game master"))
        }
    }

    pub fn check_controls(&self, member: &MemberInfo) -> Result<(), Fault> {
        if self.controls(member.number) {
            Ok(())
        } else {
            Err(Fault::Forbidden(format!("{} is not yours to play", member.name)))
        }
    }

    /// Refuses what has changed a member who is somebody else's.
    pub fn check_reach(&self, entry: &Entry, before: &Moment) -> Result<(), Fault> {
        let mut others = entry.changed_members().filter(|&number| !self.controls(number) && !self.shares(number));
        match others.find_map(|number| before.member(number)).filter(|_| !self.may(Leave::Reach)) {
            Some(other) => {
                Err(Fault::Forbidden(format!("this would change {} too, so ask the game master", other.name)))
            }
            None => Ok(()),
        }
    }

    pub fn has_made(&self, entry: &Entry) -> bool {
        self.player().is_some() && entry.signed.as_ref().is_some_and(|signed| signed.by == self.player())
    }

    /// It may have been the game master who undid an entry, so putting one back is not a player's own affair.
    pub fn may_travel(&self, entry: &Entry, is_undo: bool) -> bool {
        self.may(Leave::Undo) || is_undo && self.has_made(entry)
    }
}
