//! Fits a record to today's ruleset. What does not fit is set aside, never dropped.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::update::{Bound, HoldingKey};
use super::{HeldRecord, MemberRecord, Party, Record, json_text};
use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Holding, Luck, Outcome};
use crate::game::*;
use crate::value::NONE;

/// A part of a member's record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    Kind,
    Stat(String),
    Item(usize),
    Feature(usize),
}

#[derive(Clone, Debug)]
pub struct Leftover {
    pub member: u32,
    pub spot: Spot,
    /// What is wrong with it, if it was typed by hand.
    pub problem: Problem,
    /// What the sheet shows for it.
    pub shown: String,
}

/// The stats that hold dice, compiled, by their text.
pub(super) type StoredDice = FxHashMap<String, FunctionId>;

fn bad(message: String) -> Problem {
    Problem::new(Code::BadSave, message)
}

impl<'g> Party<'g> {
    pub(super) fn bind(game: &'g Game, record: &Record, dice: &StoredDice) -> Outcome<Self> {
        let mut party = Self::empty(game, Luck::default())?;
        (party.coinage, party.last_number) = (record.coins.clone(), record.members.keys().copied().max().unwrap_or(0));
        for (&number, member) in record.members.iter().filter(|(number, _)| **number > 0) {
            let kind = member
                .kind
                .as_ref()
                .map_or(Some(KindId::CHARACTER), |kind| game.kind(kind).filter(|&kind| kind != KindId::PARTY));
            party.machine.work = 0;
            let id = party.machine.add_member(kind.unwrap_or(KindId::CHARACTER))?;
            party.numbers.push(number);
            party.machine.run.members[id].stats[ValueId::NAME.index()] = party.machine.keep_text(&member.name);
            party.machine.run.members[id].retired = member.retired;
            if let (None, Some(written)) = (kind, &member.kind) {
                let problem = bad(format!("there is no kind of member called `{written}`"))
                    .among(written, game.kinds.iter().skip(1).map(|kind| &kind.id));
                party.leftovers.push(Leftover {
                    member: number,
                    spot: Spot::Kind,
                    problem,
                    shown: format!("kind {written}"),
                });
            }
        }
        let (nobody, mut all_homes) = (MemberRecord::default(), Vec::new());
        for id in party.numbers.indices() {
            party.machine.look_at(id);
            all_homes.push(party.bind_member(record.members.get(&party.numbers[id]).unwrap_or(&nobody), dice));
        }
        for (id, homes) in party.numbers.indices().zip(all_homes) {
            let crowded = party.machine.look_at(id).clear_overfull_slots().unwrap_or_default();
            party.crowded.extend(crowded.into_iter().map(|(thing, slot)| (id, thing, slot)));
            party.bound.push(Bound { member: party.machine.member().clone(), homes, dropped: Vec::new() });
        }
        Ok(party)
    }

    fn bind_member(&mut self, record: &MemberRecord, dice: &StoredDice) -> Vec<(Spot, HoldingKey)> {
        let (mut homes, mut to_come) = (Vec::new(), record.items.len() + record.features.len());
        let member = self.number(self.machine.subject);
        for (name, value) in &record.stats {
            if let Err(problem) = self.bind_stat(name, value, dice) {
                self.leftovers.push(Leftover {
                    member,
                    spot: Spot::Stat(name.clone()),
                    problem,
                    shown: format!("{name} {}", json_text(value)),
                });
            }
        }
        let items = record.items.iter().enumerate().map(|(index, held)| (Spot::Item(index), held));
        for (spot, held) in
            items.chain(record.features.iter().enumerate().map(|(index, held)| (Spot::Feature(index), held)))
        {
            to_come -= 1;
            match self.bind_held(held, dice, to_come) {
                Ok(keys) => homes.extend(keys.into_iter().map(|key| (spot.clone(), key))),
                Err(problem) => self.leftovers.push(Leftover {
                    member,
                    spot,
                    problem,
                    shown: crate::eval::times(&words::title(&held.id), held.count.unwrap_or(1)),
                }),
            }
        }
        let story = record.story.iter().map(|line| self.machine.keep_text(line)).collect();
        self.machine.member_mut().story = story;
        homes
    }

    fn bind_stat(&mut self, name: &str, value: &Json, dice: &StoredDice) -> Outcome<()> {
        let game = self.game();
        let is_own = |id: ValueId| {
            id != ValueId::NAME && (self.machine.subject == MemberId::PARTY) == (game.values[id].owner == Owner::Party)
                || Some(id) == game.money
        };
        let stat = match game.value(name) {
            Some(id) if id.index() >= game.stat_count => return Err(derived_edit(name)),
            Some(id) if is_own(id) => id,
            Some(_) => return Err(bad(format!("`{name}` does not belong here")).help("the party's stats go under [party.stats], a character's under [characters.stats], and a name above them")),
            None => return Err(Problem::new(Code::UnknownName, format!("the ruleset has no stat called `{name}`")).among(name, game.stats().filter(|(id, _)| is_own(*id)).map(|(_, stat)| &stat.name))),
        };
        let value = self.read_json(value, &game.values[stat].ty, dice);
        // Its `start` must not stand in for a value that cannot be read, or `+=` would write over that.
        self.machine.member_mut().stats[stat.index()] = *value.as_ref().unwrap_or(&crate::value::UNSET);
        value.map(drop)
    }

    fn read_json(&mut self, value: &Json, ty: &Type, dice: &StoredDice) -> Outcome {
        match (value, ty) {
            (Json::Array(entries), Type::List(entry)) if entries.len() <= crate::limits::LIST_LENGTH => {
                let entries = entries.iter().map(|one| self.read_json(one, entry, dice)).collect::<Outcome<_>>()?;
                Ok(self.machine.keep(Object::List(entries)))
            }
            (Json::Number(amount), Type::Money) => {
                self.machine.read(&amount.to_string(), &Type::Number).and_then(|amount| {
                    self.coinage
                        .revalue(amount, &self.game().currency)
                        .ok_or_else(|| bad("none of the save's `coins` is in the ruleset".to_owned()))
                })
            }
            (Json::String(text), Type::Money)
                if text.contains(char::is_alphabetic)
                    && let today = &self.game().currency
                    && let Some(amount) =
                        self.coinage.read(text, today).and_then(|purse| self.coinage.worth(&purse, today)) =>
            {
                Ok(amount)
            }
            (Json::String(debt), Type::Money) if let Some(amount) = debt.strip_prefix('-') => {
                self.machine.read(amount, ty).map(|amount| -amount)
            }
            // A link to someone who has left is no link.
            (Json::Number(number), Type::Member) => {
                let number = number
                    .as_u64()
                    .and_then(|number| u32::try_from(number).ok())
                    .filter(|&number| number < super::MEMBER_NUMBERS);
                let member = number.and_then(|number| self.numbered(number));
                self.last_number = self.last_number.max(number.unwrap_or(0));
                Ok(member.filter(|&member| !self.machine.run.members[member].retired).map_or(NONE, MemberId::value))
            }
            (Json::String(text), Type::Dice) if let Some(&formula) = dice.get(text) => self.machine.call(formula, &[]),
            (Json::Array(_) | Json::Object(_), _) => Err(bad(format!("this has to be {ty}"))),
            _ => self.machine.read(&json_text(value), ty),
        }
        .map_err(|mut problem| {
            problem.code = Code::BadSave;
            problem
        })
    }

    /// `to_come` is the number of entries after this one, which need room too.
    fn bind_held(&mut self, held: &HeldRecord, dice: &StoredDice, to_come: usize) -> Outcome<Vec<HoldingKey>> {
        let game = self.game();
        let unknown = || {
            let problem =
                Problem::new(Code::UnknownName, format!("the ruleset has no item or feature called `{}`", held.id));
            match crate::diagnostic::closest(&held.id, game.things.iter().map(|thing| &thing.id)) {
                Some(near) => problem.help(format!("did you mean `{near}`?")),
                None => problem.help("add a thing of your own with `rulekit give --custom`"),
            }
        };
        let thing = ThingId::of(
            self.machine
                .read(&held.id, &Type::Thing)
                .ok()
                .filter(|&thing| thing != NONE)
                .filter(|&thing| {
                    let Thing { id, .. } = &game.things[ThingId::of(thing)];
                    crate::diagnostic::Key::loose(id) == crate::diagnostic::Key::loose(&held.id)
                })
                .ok_or_else(unknown)?,
        );
        let (definition, count) = (&game.things[thing], held.count.unwrap_or(1));
        if count < 0 || held.equipped < 0 || held.equipped > count {
            return Err(bad(format!(
                "there cannot be {count} of {}, with {} equipped",
                definition.name, held.equipped
            )));
        }
        if count == 0 && definition.nature != Nature::RankedFeature {
            return Ok(Vec::new());
        }
        let mut state = self.machine.start_state(thing)?;
        for (field, kept) in &mut state {
            if let Some((_, value)) =
                held.state.iter().find(|(name, _)| crate::diagnostic::Key::same(name, &game.fields[*field].name))
            {
                *kept = self.read_json(value, &game.fields[*field].ty, dice)?;
            }
        }
        // A stack that is too large to take apart stays one, until a copy's state changes.
        let room = crate::limits::HOLDINGS.saturating_sub(self.machine.member().held.len() + to_come) / 2;
        let (copies, each) = match definition.nature {
            Nature::Feature => (1, self.machine.member().find(thing.value()).is_none().into()),
            _ if definition.keeps_copies_apart() && count as usize <= room => (count, 1),
            _ => (1, count),
        };
        let stow = |copy| {
            let equipped = if copies == 1 { held.equipped.min(each) } else { (copy < held.equipped).into() };
            let index = self.machine.stow(Holding { thing, count: each, equipped, state: state.clone(), serial: 0 })?;
            Ok((thing, self.machine.member().held[index].serial))
        };
        (0..copies).map(stow).collect()
    }
}

pub(crate) fn derived_edit(name: &str) -> Problem {
    Problem::new(Code::DerivedEdit, format!("`{name}` is worked out by the ruleset, so writing it here has no effect"))
        .help(format!("delete this line, and change a stat that it uses: `rulekit why SAVE {name}` shows them"))
}
