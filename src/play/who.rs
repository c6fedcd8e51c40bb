//! Which member is meant.

use super::Binding;
use crate::diagnostic::{Code, Key, Problem, guess, words};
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
        let by_start = || guess(who, everyone().map(|member| (member, world.name_of(member).to_owned())));
        member.or_else(by_start).ok_or_else(|| {
            Problem::new(Code::UnknownName, format!("nobody in the party is called `{who}`")).among(who, self.names())
        })
    }

    /// What names this member and no other: its name, unless that would be read as something else.
    pub fn exactly(&self, member: MemberId) -> String {
        let name = if member == MemberId::PARTY { "party" } else { self.world.name_of(member) };
        let position = || self.world.run.active().position(|other| other == member);
        match self.listed(name) {
            Ok(Some(named)) if named == [member] => name.to_owned(),
            _ => position().map_or_else(|| name.to_owned(), |index| (index + 1).to_string()),
        }
    }

    /// The members that a list names, or the one whose name it is. Nothing for `all` and `everyone`.
    fn listed(&self, who: &str) -> Outcome<Option<Vec<MemberId>>> {
        let is_name = self.world.name_is_taken(who.trim());
        if Key::same(who, "all") || Key::same(who, "everyone") && !is_name {
            return Ok(None);
        }
        let names = if is_name { vec![who] } else { who.split(',').collect() };
        let members: indexmap::IndexSet<MemberId> =
            names.into_iter().map(|name| self.find(name)).collect::<Outcome<_>>()?;
        Ok(Some(members.into_iter().collect()))
    }

    /// Like [`Roster::select`], where a member that is named may be out of play.
    pub fn select_even_retired(&self, who: Option<&str>) -> Outcome<Vec<MemberId>> {
        who.map(|who| self.listed(who)).transpose()?.flatten().map_or_else(|| self.select(who, None), Ok)
    }

    /// Members who are out of play. Without `who`, the only one.
    pub fn select_retired(&self, who: Option<&str>) -> Outcome<Vec<MemberId>> {
        let members = &self.world.run.members;
        let retired: Vec<MemberId> = members.indices().filter(|&member| members[member].retired).collect();
        let names = words::names(retired.iter().map(|&member| self.world.name_of(member)), "or");
        match (who.map(|who| self.listed(who)).transpose()?, retired.len()) {
            (_, 0) => Err(Problem::refusal("nobody is out of play")),
            (None, 2..) => {
                Err(Problem::refusal("it is not clear who is meant").help(format!("add `--who` with {names}")))
            }
            (None | Some(None), _) => Ok(retired),
            (Some(Some(named)), _) => match named.iter().find(|member| !retired.contains(member)) {
                Some(&member) => Err(Problem::refusal(format!("{} is in play", self.world.name_of(member)))),
                None => Ok(named),
            },
        }
    }

    pub fn find_active(&self, who: &str) -> Outcome<MemberId> {
        self.check_active(self.find(who)?)
    }

    fn check_active(&self, member: MemberId) -> Outcome<MemberId> {
        if self.world.run.members[member].retired {
            return Err(Problem::refusal(format!("{} is out of play", self.world.name_of(member)))
                .help("`rulekit retire SAVE --back` returns a member to play"));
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
            Some(who) if let Some(named) = self.listed(who)? => {
                return named.into_iter().map(|member| self.check_active(member)).collect();
            }
            Some(who) if !Key::same(who, "all") => run.active().filter(fits).collect(),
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
        self.only(&self.select(who, None)?)
    }

    pub fn one_even_retired(&self, who: Option<&str>) -> Outcome<MemberId> {
        self.only(&self.select_even_retired(who)?)
    }

    fn only(&self, members: &[MemberId]) -> Outcome<MemberId> {
        match *members {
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
