//! One copy among several: its own state, its name, and how a person picks it out.

use super::{Holding, Member, Outcome, World};
use crate::diagnostic::{Key, Problem, words};
use crate::game::*;

impl Holding {
    pub fn state_of(&self, field: Option<FieldId>) -> Option<i64> {
        self.state.iter().find(|(own, _)| Some(*own) == field).map(|&(_, value)| value)
    }

    /// Gives the old value, if it has such state.
    pub fn set_state(&mut self, field: Option<FieldId>, value: i64) -> Option<i64> {
        self.state.iter_mut().find(|(own, _)| Some(*own) == field).map(|(_, kept)| std::mem::replace(kept, value))
    }
}

impl Member {
    /// The values that name each copy or stack of a thing, in the order gained.
    pub fn copies(&self, thing: ThingId) -> impl Iterator<Item = i64> {
        (0..self.held.len()).filter(move |&index| self.held[index].thing == thing).map(|index| self.reference(index))
    }

    /// Which of several copies this is, from 1.
    pub fn copy_number(&self, copy: i64) -> Option<usize> {
        let place = self.copies(ThingId::of(copy)).position(|other| other == copy)?;
        self.copies(ThingId::of(copy)).nth(1).map(|_| place + 1)
    }
}

impl<'g> World<'g> {
    /// The name that was given to a copy.
    pub fn own_name(&self, holding: &Holding) -> Option<&str> {
        Some(self.text(holding.state_of(self.game.own_state.name)?)).filter(|name| !name.is_empty())
    }

    /// The name of a thing, or that of the subject's copy of it.
    pub fn thing_name(&self, thing: i64) -> &str {
        let definition = &self.game.things[ThingId::of(thing)];
        let copy = || self.run.members.get(self.subject).and_then(|member| member.held.get(member.copy(thing)?));
        definition.is_named.then(|| self.own_name(copy()?)).flatten().unwrap_or(&definition.name)
    }

    /// The same, with its number where that is all that tells it from the subject's other copies.
    pub fn copy_name(&self, thing: i64) -> String {
        let (name, member) = (self.thing_name(thing), self.run.members.get(self.subject).filter(|_| thing >> 32 > 0));
        let has_twin = |member: &&Member| {
            member.copies(ThingId::of(thing)).any(|other| other != thing && self.thing_name(other) == name)
        };
        member
            .filter(has_twin)
            .and_then(|member| member.copy_number(thing))
            .map_or_else(|| name.to_owned(), |number| format!("{name} #{number}"))
    }

    /// Refuses a pattern where one copy is needed, if the subject has several.
    pub fn check_one_copy(&self, thing: i64) -> Outcome<()> {
        let definition = &self.game.things[ThingId::of(thing)];
        if !definition.is_named || self.member().copy(thing).is_some() {
            return Ok(());
        }
        self.check_alone(&definition.name, self.member().copies(ThingId::of(thing)))
    }

    /// Refuses a name that several of the subject's copies have.
    pub fn check_one_called(&self, text: &str) -> Outcome<()> {
        let (member, text) = (self.member(), text.trim());
        let is_called = |&index: &usize| self.own_name(&member.held[index]).is_some_and(|name| Key::same(name, text));
        self.check_alone(text, (0..member.held.len()).filter(is_called).map(|index| member.reference(index)))
    }

    fn check_alone(&self, name: &str, copies: impl Iterator<Item = i64>) -> Outcome<()> {
        let copies: Vec<i64> = copies.collect();
        if copies.len() < 2 {
            return Ok(());
        }
        let number = |&copy: &i64| {
            let (id, number) = (&self.game.things[ThingId::of(copy)].id, self.member().copy_number(copy).unwrap_or(1));
            Some(self.copy_name(copy)).filter(|own| !Key::same(own, name)).unwrap_or_else(|| format!("{id} #{number}"))
        };
        let problem = Problem::refusal(format!("it is not clear which {name} is meant"));
        Err(problem.help(format!("it could be {}", words::names(copies.iter().map(number), "or"))))
    }

    /// The subject's copy that is meant by its own name, or by a number, as in `wand #2`.
    pub fn copy_called(&self, text: &str) -> Option<i64> {
        let member = self.run.members.get(self.subject)?;
        let copies = || (0..member.held.len()).map(|index| (member.reference(index), &member.held[index]));
        let by = |key: fn(&str) -> Key| {
            copies().find(|(_, holding)| self.own_name(holding).is_some_and(|name| key(name) == key(text.trim())))
        };
        let numbered = || {
            let (name, number) = text.rsplit_once('#')?;
            let is_it = |&(copy, holding): &(i64, &Holding)| {
                let thing = &self.game.things[holding.thing];
                [&thing.id, &thing.name, self.thing_name(copy)]
                    .into_iter()
                    .any(|known| Key::loose(known) == Key::loose(name))
            };
            member.copies(copies().find(is_it)?.1.thing).nth(number.trim().parse::<usize>().ok()?.checked_sub(1)?)
        };
        by(Key::new).map(|(copy, _)| copy).or_else(numbered).or_else(|| Some(by(Key::loose)?.0))
    }

    /// How an item is equipped, if it is.
    pub fn way_of(&self, holding: &Holding) -> Option<&'g Way> {
        let ways = &self.game.things[holding.thing].ways;
        let chosen = holding.state_of(self.game.own_state.slot).map(|name| self.text(name));
        let way = chosen.and_then(|name| ways.iter().find(|way| Key::loose(&way.name) == Key::loose(name)));
        way.or(ways.first()).filter(|_| holding.equipped > 0)
    }

    /// What is inside a container, with an entry for each piece.
    pub fn contents(&self, holding: &Holding) -> &[i64] {
        holding.state_of(self.game.own_state.contents).map_or(&[], |contents| self.entries(contents))
    }

    /// How many of each coin a member has.
    pub fn purse(&self, member: &Member) -> Vec<i64> {
        let mut purse = member.coins.clone();
        self.game.currency.settle(&mut purse, self.game.money.map_or(0, |money| member.stats[money.index()]), None);
        purse
    }
}
