//! Fits a record to today's ruleset. What does not fit is set aside, never dropped.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::binding::{Binding, Bound, HoldingKey, Leftover, Spot};
use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Evaluator, Holding, Outcome};
use crate::game::*;
use crate::record::{HeldRecord, MemberRecord, Record, json_text};
use crate::steps::{containers, members, slots, stacks, state};
use crate::value::NONE;

/// The stats that hold dice, compiled, by their text.
pub(super) type StoredDice = FxHashMap<String, FunctionId>;

fn bad(message: String) -> Problem {
    Problem::new(Code::BadSave, message)
}

/// Fills an empty party from a record.
pub(super) struct Binder<'p, 'g> {
    pub eval: &'p mut Evaluator<'g>,
    pub binding: &'p mut Binding,
    pub dice: &'p StoredDice,
}

impl Binder<'_, '_> {
    pub fn bind(&mut self, record: &Record) -> Outcome<()> {
        let game = self.eval.game();
        (self.binding.coinage, self.binding.last_number) =
            (record.coins.clone(), record.members.keys().copied().max().unwrap_or(0));
        for (&number, member) in record.members.iter().filter(|(number, _)| **number > 0) {
            let kind = member
                .kind
                .as_ref()
                .map_or(Some(KindId::CHARACTER), |kind| game.kind(kind).filter(|&kind| kind != KindId::PARTY));
            self.eval.work = 0;
            let id = members::add_member(self.eval, kind.unwrap_or(KindId::CHARACTER))?;
            self.binding.numbers.push(number);
            self.eval.world.run.members[id].stats[ValueId::NAME.index()] = self.eval.world.keep_text(&member.name);
            self.eval.world.run.members[id].retired = member.retired;
            if let (None, Some(written)) = (kind, &member.kind) {
                let problem = bad(format!("there is no kind of member called `{written}`"))
                    .among(written, game.kinds.iter().skip(1).map(|kind| &kind.id));
                self.binding.leftovers.push(Leftover {
                    member: number,
                    spot: Spot::Kind,
                    problem,
                    shown: format!("kind {written}"),
                });
            }
        }
        let (nobody, mut all_homes) = (MemberRecord::default(), Vec::new());
        for id in self.binding.numbers.indices() {
            self.eval.look_at(id);
            all_homes.push(self.bind_member(record.members.get(&self.binding.numbers[id]).unwrap_or(&nobody)));
        }
        for (id, homes) in self.binding.numbers.indices().zip(all_homes) {
            let crowded = slots::clear_overfull_slots(self.eval.look_at(id)).unwrap_or_default();
            self.binding.crowded.extend(crowded.into_iter().map(|(thing, slot)| (id, thing, slot)));
            let notes =
                record.members.get(&self.binding.number(id)).map(|member| member.notes.clone()).unwrap_or_default();
            self.binding.bound.push(Bound {
                member: self.eval.world.member().clone(),
                homes,
                dropped: Vec::new(),
                notes,
            });
        }
        Ok(())
    }

    fn bind_member(&mut self, record: &MemberRecord) -> Vec<(Spot, HoldingKey)> {
        let (mut homes, mut to_come) = (Vec::new(), record.items.len() + record.features.len());
        let member = self.binding.number(self.eval.world.subject);
        for (name, value) in &record.stats {
            if let Err(problem) = self.bind_stat(name, value) {
                self.binding.leftovers.push(Leftover {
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
            match self.bind_held(held, to_come) {
                Ok(keys) => homes.extend(keys.into_iter().map(|key| (spot.clone(), key))),
                Err(problem) => self.binding.leftovers.push(Leftover {
                    member,
                    spot,
                    problem,
                    shown: crate::eval::times(&words::title(&held.id), held.count.unwrap_or(1)),
                }),
            }
        }
        self.bind_contents(record, &homes);
        let story = record.story.iter().map(|line| self.eval.world.keep_text(line)).collect();
        self.eval.world.member_mut().story = story;
        homes
    }

    /// What is in each container can be told once everything is held. What is not held is not in one.
    fn bind_contents(&mut self, record: &MemberRecord, homes: &[(Spot, HoldingKey)]) {
        let world = &mut self.eval.world;
        for (spot, (thing, serial)) in homes {
            let (Spot::Item(item), Some(_)) = (spot, world.game.things[*thing].container) else { continue };
            let written = record.items[*item]
                .state
                .get("contents")
                .map_or(&[][..], |list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
            let pieces = |entry: &str| {
                let counted =
                    entry.split_once(' ').and_then(|(count, name)| Some((count.parse::<usize>().ok()?, name)));
                let (count, name) = counted.unwrap_or((1, entry));
                let item = world
                    .game
                    .thing(name)
                    .and_then(|thing| world.member().copies(thing).next())
                    .or_else(|| world.copy_called(name));
                item.map(|item| std::iter::repeat_n(item, count))
            };
            let contents = written
                .iter()
                .filter_map(Json::as_str)
                .filter_map(pieces)
                .flatten()
                .take(crate::limits::LIST_LENGTH)
                .collect();
            if let Some(index) =
                world.member().held.iter().position(|holding| (holding.thing, holding.serial) == (*thing, *serial))
            {
                containers::set_contents(world, index, contents);
            }
        }
        containers::settle(world);
    }

    fn bind_stat(&mut self, name: &str, value: &Json) -> Outcome<()> {
        let game = self.eval.game();
        let is_own = |id: ValueId| {
            id != ValueId::NAME
                && (self.eval.world.subject == MemberId::PARTY) == (game.values[id].owner == Owner::Party)
                || Some(id) == game.money
        };
        let stat = match game.value(name) {
            Some(id) if id.index() >= game.stat_count => return Err(derived_edit(name)),
            Some(id) if is_own(id) => id,
            Some(_) => return Err(bad(format!("`{name}` does not belong here")).help("the party's stats go under [party.stats], a character's under [characters.stats], and a name above them")),
            None => return Err(Problem::new(Code::UnknownName, format!("the ruleset has no stat called `{name}`")).among(name, game.stats().filter(|(id, _)| is_own(*id)).map(|(_, stat)| &stat.name))),
        };
        let coins = value
            .as_str()
            .filter(|_| game.currency.keeps_coins && Some(stat) == game.money)
            .and_then(|text| game.currency.read_purse(text));
        coins.into_iter().for_each(|coins| self.eval.world.member_mut().coins = coins);
        let value = self.read_json(value, &game.values[stat].ty);
        // Its `start` must not stand in for a value that cannot be read, or `+=` would write over that.
        self.eval.world.member_mut().stats[stat.index()] = *value.as_ref().unwrap_or(&crate::value::UNSET);
        value.map(drop)
    }

    fn read_json(&mut self, value: &Json, ty: &Type) -> Outcome {
        match (value, ty) {
            (Json::Array(entries), Type::List(entry)) if entries.len() <= crate::limits::LIST_LENGTH => {
                let entries = entries.iter().map(|one| self.read_json(one, entry)).collect::<Outcome<_>>()?;
                Ok(self.eval.world.keep(Object::List(entries)))
            }
            (Json::Number(amount), Type::Money) => {
                self.eval.world.read(&amount.to_string(), &Type::Number).and_then(|amount| {
                    self.binding
                        .coinage
                        .revalue(amount, &self.eval.game().currency)
                        .ok_or_else(|| bad("none of the save's `coins` is in the ruleset".to_owned()))
                })
            }
            (Json::String(text), Type::Money)
                if text.contains(char::is_alphabetic)
                    && let today = &self.eval.game().currency
                    && let Some(amount) = self
                        .binding
                        .coinage
                        .read(text, today)
                        .and_then(|purse| self.binding.coinage.worth(&purse, today)) =>
            {
                Ok(amount)
            }
            (Json::String(debt), Type::Money) if let Some(amount) = debt.strip_prefix('-') => {
                self.eval.world.read(amount, ty).map(|amount| -amount)
            }
            // A link to someone who has left is no link.
            (Json::Number(number), Type::Member) => {
                let number = number
                    .as_u64()
                    .and_then(|number| u32::try_from(number).ok())
                    .filter(|&number| number < crate::record::MEMBER_NUMBERS);
                let member = number.and_then(|number| self.binding.numbered(number, &self.eval.world));
                self.binding.last_number = self.binding.last_number.max(number.unwrap_or(0));
                Ok(member.filter(|&member| !self.eval.world.run.members[member].retired).map_or(NONE, MemberId::value))
            }
            (Json::String(text), Type::Dice) if let Some(&formula) = self.dice.get(text) => {
                self.eval.call(formula, &[])
            }
            (Json::Array(_) | Json::Object(_), _) => Err(bad(format!("this has to be {ty}"))),
            _ => self.eval.world.read(&json_text(value), ty),
        }
        .map_err(|mut problem| {
            problem.code = Code::BadSave;
            problem
        })
    }

    /// `to_come` is the number of entries after this one, which need room too.
    fn bind_held(&mut self, held: &HeldRecord, to_come: usize) -> Outcome<Vec<HoldingKey>> {
        let game = self.eval.game();
        let unknown = || {
            let problem =
                Problem::new(Code::UnknownName, format!("the ruleset has no item or feature called `{}`", held.id));
            match crate::diagnostic::closest(&held.id, game.things.iter().map(|thing| &thing.id)) {
                Some(near) => problem.help(format!("did you mean `{near}`?")),
                None => problem.help("add a thing of your own with `rulekit give --custom`"),
            }
        };
        let called =
            |id: &str| game.thing(id).or_else(|| game.things.position(|thing| Key::loose(&thing.id) == Key::loose(id)));
        let own = || {
            game.things
                .position(|thing| thing.stored_as.as_ref().is_some_and(|id| Key::loose(id) == Key::loose(&held.id)))
        };
        let thing = match held.id.strip_prefix(Thing::RULESETS_OWN) {
            Some(id) => called(id),
            None => {
                called(&held.id).and_then(|thing| game.things[thing].stored_as.as_ref().map_or(Some(thing), |_| own()))
            }
        };
        let thing = thing.ok_or_else(unknown)?;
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
        let mut state = state::start_state(self.eval, thing)?;
        for (field, kept) in state.iter_mut().filter(|(field, _)| Some(*field) != game.own_state.contents) {
            if let Some((_, value)) = held.state.iter().find(|(name, _)| Key::same(name, &game.fields[*field].name)) {
                let spent = value.as_str().filter(|_| game.gauge(thing.value(), *field).is_some()).and_then(|text| {
                    if text == "all" { Some(0) } else { text.strip_suffix("spent")?.trim().parse::<u32>().ok() }
                });
                *kept = match spent {
                    Some(spent) => Gauge::FULL - i64::from(spent),
                    None => self.read_json(value, &game.fields[*field].ty)?,
                };
            }
        }
        // A stack that is too large to take apart stays one, until a copy's state changes.
        let room = crate::limits::HOLDINGS.saturating_sub(self.eval.world.member().held.len() + to_come) / 2;
        let (copies, each) = match definition.nature {
            Nature::Feature if !definition.is_named => {
                (1, self.eval.world.member().find(thing.value()).is_none().into())
            }
            _ if definition.keeps_copies_apart() && count as usize <= room => (count, 1),
            _ => (1, count),
        };
        let stow = |copy| {
            let equipped = if copies == 1 { held.equipped.min(each) } else { (copy < held.equipped).into() };
            let index =
                stacks::stow(self.eval, Holding { thing, count: each, equipped, state: state.clone(), serial: 0 })?;
            Ok((thing, self.eval.world.member().held[index].serial))
        };
        (0..copies).map(stow).collect()
    }
}

pub(crate) fn derived_edit(name: &str) -> Problem {
    Problem::new(Code::DerivedEdit, format!("`{name}` is worked out by the ruleset, so writing it here has no effect"))
        .help(format!("delete this line, and change a stat that it uses: `rulekit why SAVE {name}` shows them"))
}
