//! Which member is meant.

use super::Binding;
use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Outcome, World};
use crate::game::{KindId, MemberId};

/// Finds the members of a party.
pub struct Roster<'p> {
    pub world: &'p World<'p>,
    pub binding: &'p Binding,
}

impl Roster<'_> {
    /// A member by name, by the start of a name, or by position among those in play. It may be retired.
    pub fn find(&self, who: &str) -> Outcome<MemberId> {
        let (world, key) = (self.world, Key::loose(who));
        let everyone = || world.run.members.indices().skip(1);
        let named = everyone()
            .find(|&member| Key::same(world.name_of(member), who.trim()))
            .or_else(|| everyone().find(|&member| Key::loose(world.name_of(member)) == key));
        let placed = || world.run.active().nth(who.trim().parse::<usize>().ok()?.checked_sub(1)?);
        let by_first_name = || {
            let mut found = world.run.active().filter(|&member| {
                world.name_of(member).split(' ').next().is_some_and(|first| Key::loose(first) == key)
            });
            found.next().filter(|_| found.next().is_none())
        };
        let member = (&*key == "party").then_some(MemberId::PARTY).or_else(placed).or(named).or_else(by_first_name);
        member.ok_or_else(|| {
            Problem::new(Code::UnknownName, format!("nobody in the party is called `{who}`")).among(who, self.names())
        })
    }

    pub fn find_active(&self, who: &str) -> Outcome<MemberId> {
        let member = self.find(who)?;
        if self.world.run.members[member].retired {
            return Err(Problem::refusal(format!("{} is out of play", self.world.name_of(member))));
        }
        Ok(member)
    }

    /// The members that `--who` names. Without it, the one player's character or else the one member of these kinds.
    pub fn select(&self, who: Option<&str>, kinds: Option<&[KindId]>) -> Outcome<Vec<MemberId>> {
        let run = &self.world.run;
        let fits = |member: &MemberId| {
            !self.binding.has_lost_kind(*member) && kinds.is_none_or(|kinds| kinds.contains(&run.members[*member].kind))
        };
        let found: Vec<MemberId> = match who {
            Some(who) if !Key::same(who, "all") => return Ok(vec![self.find_active(who)?]),
            None if !run.players().any(|member| fits(&member)) => run.active().filter(fits).collect(),
            _ => run.players().filter(fits).collect(),
        };
        match found.len() {
            0 if kinds.is_some_and(|kinds| kinds.contains(&KindId::PARTY)) => Ok(vec![MemberId::PARTY]),
            0 => Err(Problem::refusal("nobody in play can do this").help("add a character with `rulekit gen --join`")),
            2.. if who.is_none() => {
                let names = run.active().filter(fits).map(|member| self.world.name_of(member));
                Err(Problem::refusal("it is not clear who is meant")
                    .help(format!("add `--who` with {}", words::names(names.chain(["all"]), "or"))))
            }
            _ => Ok(found),
        }
    }

    pub fn select_one(&self, who: Option<&str>) -> Outcome<MemberId> {
        match self.select(who, None)?[..] {
            [only] => Ok(only),
            _ => Err(Problem::refusal("this is about one member at a time")
                .help(format!("add `--who` with {}", words::names(self.names(), "or")))),
        }
    }

    /// The names of the members in play.
    fn names(&self) -> Vec<&str> {
        self.world.run.active().map(|member| self.world.name_of(member)).collect()
    }
}
