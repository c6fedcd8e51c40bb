//! Which member is meant.

use super::Party;
use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::Outcome;
use crate::game::{KindId, MemberId};

impl Party<'_> {
    /// A member by name, by the start of a name, or by position among those in play. It may be retired.
    pub(crate) fn find(&self, who: &str) -> Outcome<MemberId> {
        let (machine, key) = (&self.machine, Key::loose(who));
        let everyone = || machine.run.members.indices().skip(1);
        let named = everyone()
            .find(|&member| Key::same(machine.name_of(member), who.trim()))
            .or_else(|| everyone().find(|&member| Key::loose(machine.name_of(member)) == key));
        let placed = || machine.run.active().nth(who.trim().parse::<usize>().ok()?.checked_sub(1)?);
        let by_first_name = || {
            let mut found = machine.run.active().filter(|&member| {
                machine.name_of(member).split(' ').next().is_some_and(|first| Key::loose(first) == key)
            });
            found.next().filter(|_| found.next().is_none())
        };
        let member = (&*key == "party").then_some(MemberId::PARTY).or_else(placed).or(named).or_else(by_first_name);
        member.ok_or_else(|| {
            Problem::new(Code::UnknownName, format!("nobody in the party is called `{who}`")).among(who, self.names())
        })
    }

    pub(crate) fn find_active(&self, who: &str) -> Outcome<MemberId> {
        let member = self.find(who)?;
        if self.machine.run.members[member].retired {
            return Err(Problem::refusal(format!("{} is out of play", self.machine.name_of(member))));
        }
        Ok(member)
    }

    /// The members that `--who` names. Without it, the one player's character or else the one member of these kinds.
    pub(crate) fn select(&self, who: Option<&str>, kinds: Option<&[KindId]>) -> Outcome<Vec<MemberId>> {
        let run = &self.machine.run;
        let fits = |member: &MemberId| {
            !self.has_lost_kind(*member) && kinds.is_none_or(|kinds| kinds.contains(&run.members[*member].kind))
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
                let names = run.active().filter(fits).map(|member| self.machine.name_of(member));
                Err(Problem::refusal("it is not clear who is meant")
                    .help(format!("add `--who` with {}", words::names(names.chain(["all"]), "or"))))
            }
            _ => Ok(found),
        }
    }

    /// Whether the ruleset no longer has a member's kind, so that it is only bound as a character.
    pub(super) fn has_lost_kind(&self, member: MemberId) -> bool {
        self.leftovers
            .iter()
            .any(|leftover| leftover.spot == super::Spot::Kind && leftover.member == self.number(member))
    }

    pub(crate) fn select_one(&self, who: Option<&str>) -> Outcome<MemberId> {
        match self.select(who, None)?[..] {
            [only] => Ok(only),
            _ => Err(Problem::refusal("this is about one member at a time")
                .help(format!("add `--who` with {}", words::names(self.names(), "or")))),
        }
    }
}
