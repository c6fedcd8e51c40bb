//! Carries what a command changed into the record.
//!
//! The record is never rebuilt from the machine, which holds only what today's ruleset makes of it. Each part
//! is compared with how it was bound, and one that has not moved stays exactly as it is stored.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value as Json};

use super::binding::HoldingKey;
use super::{Binding, Spot};
use crate::diagnostic::Key;
use crate::eval::{Holding, World};
use crate::game::*;
use crate::record::{HeldRecord, MemberRecord, Record, json_text};
use crate::value::{Coinage, Decimal, NONE, UNSET};

/// A member's things while they are updated. Each stored entry becomes any number of entries.
struct Shelves {
    items: Vec<Vec<HeldRecord>>,
    features: Vec<Vec<HeldRecord>>,
    /// What has been gained, and has no entry yet.
    gained: Vec<Holding>,
}

impl Shelves {
    fn at(&mut self, spot: &Spot) -> &mut Vec<HeldRecord> {
        match *spot {
            Spot::Feature(index) => &mut self.features[index],
            Spot::Item(index) => &mut self.items[index],
            Spot::Kind | Spot::Stat(_) => &mut self.items[0],
        }
    }
}

/// The state of copies that have left a member, for whoever gains them in the same command.
type InTransit = FxHashMap<ThingId, Vec<HeldRecord>>;

fn key(holding: &Holding) -> HoldingKey {
    (holding.thing, holding.serial)
}

fn by_key(held: &[Holding]) -> FxHashMap<HoldingKey, &Holding> {
    held.iter().map(|holding| (key(holding), holding)).collect()
}

fn spelling<'m>(keys: &'m Map<String, Json>, name: &str) -> Option<&'m String> {
    keys.keys().find(|known| Key::same(known, name))
}

impl HeldRecord {
    fn copies(&self) -> i64 {
        self.count.unwrap_or(1)
    }

    fn set_copies(&mut self, copies: i64, thing: &Thing) {
        if copies != self.copies() || thing.nature == Nature::RankedFeature {
            self.count = Some(copies).filter(|&copies| copies != 1 || thing.nature == Nature::RankedFeature);
        }
        self.equipped = self.equipped.min(copies);
    }
}

/// Compares a party with how it was bound.
#[derive(Clone, Copy)]
pub(super) struct Updater<'p> {
    /// The one whose things are at hand.
    pub member: MemberId,
    pub world: &'p World<'p>,
    pub binding: &'p Binding,
}

impl Updater<'_> {
    /// `stored` is what it takes the place of.
    fn json_of(&self, value: i64, ty: &Type, stored: Option<&Json>) -> Json {
        let currency = &self.world.game.currency;
        match ty {
            _ if value == NONE => "none".into(),
            Type::Money if self.binding.coinage != Coinage::of(currency) => {
                let purse = stored.and_then(|stored| self.binding.coinage.read(&json_text(stored), currency));
                match purse.and_then(|purse| self.binding.coinage.spell(&purse, value, currency)) {
                    None if value == 0 => 0.into(),
                    spelt => spelt.unwrap_or_else(|| currency.by_names(value)).into(),
                }
            }
            Type::Number | Type::Money => value.into(),
            Type::Flag => (value != 0).into(),
            Type::Member => self.binding.number(MemberId::of(value)).into(),
            Type::List(entry) => self.world.entries(value).iter().map(|&one| self.json_of(one, entry, None)).collect(),
            Type::Decimal if let Some(whole) = Decimal(value).whole() => whole.into(),
            Type::Decimal
                if Decimal::parse(&Json::from(Decimal(value).approximate()).to_string()) == Some(Decimal(value)) =>
            {
                Decimal(value).approximate().into()
            }
            _ => self.world.id_of(value, ty).into(),
        }
    }

    /// `old`, which the party was bound from, with all that has changed since.
    pub fn updated(&self, old: &Record) -> Record {
        let (mut record, mut in_transit) = (old.clone(), InTransit::default());
        let mut shelves = Vec::new();
        for id in self.world.run.members.indices() {
            let member = record.members.entry(self.binding.number(id)).or_default();
            self.update_values(id, member);
            shelves.push((id, Self { member: id, ..*self }.update_things(id, member, &mut in_transit)));
        }
        for (id, shelves) in shelves {
            let member = record.members.entry(self.binding.number(id)).or_default();
            (member.items, member.features) = (shelves.items.concat(), shelves.features.concat());
            shelves
                .gained
                .iter()
                .for_each(|holding| Self { member: id, ..*self }.add_gain(holding, member, &mut in_transit));
        }
        record
    }

    fn update_values(&self, id: MemberId, record: &mut MemberRecord) {
        let (game, now, was) =
            (self.world.game, &self.world.run.members[id], self.binding.bound.get(id).map(|bound| &bound.member));
        let has_moved = |stat: ValueId| was.is_none_or(|was| was.stats[stat.index()] != now.stats[stat.index()]);
        if id != MemberId::PARTY && has_moved(ValueId::NAME) {
            record.name = self.world.name_of(id).to_owned();
        }
        if id != MemberId::PARTY && was.is_none_or(|was| was.kind != now.kind) {
            record.kind = (now.kind != KindId::CHARACTER).then(|| game.kinds[now.kind].id.clone());
        }
        record.retired = now.retired;
        self.binding.bound.get(id).into_iter().for_each(|bound| record.notes.clone_from(&bound.notes));
        let knows_kind = !self.binding.has_lost_kind(id);
        let spellings: FxHashMap<Key, String> =
            record.stats.keys().map(|name| (Key::new(name), name.clone())).collect();
        for &stat in game
            .layout
            .order
            .iter()
            .skip(1)
            .filter(|stat| now.stats.get(stat.index()).is_some_and(|&value| value != UNSET))
        {
            // A stat that is new in the ruleset is stored at its start, so that it does not follow that from then on.
            let (definition, stored) = (&game.values[stat], spellings.get(&Key::new(&game.values[stat].name)));
            let purse = (Some(stat) == game.money && game.currency.keeps_coins).then(|| self.world.purse(now));
            let has_other_coins = purse.as_ref().zip(was).is_some_and(|(purse, was)| *purse != self.world.purse(was));
            if stored.is_none() && knows_kind || has_moved(stat) || has_other_coins {
                let name = stored.unwrap_or(&definition.name);
                let coins = purse.and_then(|purse| game.currency.show_purse(&purse)).map(Json::from);
                let value = coins
                    .unwrap_or_else(|| self.json_of(now.stats[stat.index()], &definition.ty, record.stats.get(name)));
                record.stats.insert(name.clone(), value);
            }
        }
        let told = was.map_or(0, |was| was.story.len()).min(now.story.len());
        record.story.extend(now.story[told..].iter().map(|&line| self.world.text(line).to_owned()));
    }

    fn update_state(&self, record: &mut HeldRecord, was: Option<&Holding>, now: &Holding) {
        for entry @ &(field, value) in &now.state {
            let Field { name, ty, .. } = &self.world.game.fields[field];
            let stored = spelling(&record.state, name);
            let own = self.world.game.own_state;
            let is_contents = Some(field) == own.contents;
            // Contents name copies by their places, which move as others come and go.
            let has_moved = || {
                self.binding
                    .bound
                    .get(self.member)
                    .is_none_or(|bound| bound.member.held != self.world.run.members[self.member].held)
            };
            if stored.is_none()
                || was.is_none_or(|was| !was.state.contains(entry) || own.has(field) && was != now)
                || is_contents && has_moved()
            {
                let name = stored.unwrap_or(name).clone();
                let is_unsaid = match ty {
                    Type::Text => {
                        own.has(field) && self.world.text(value).is_empty()
                            || Some(field) == own.slot && now.equipped == 0
                    }
                    _ => {
                        is_contents && self.world.entries(value).is_empty()
                            || value == Gauge::FULL && self.starts_full(now.thing, field)
                    }
                };
                let value = match value {
                    _ if is_contents => self.contents_json(self.world.entries(value)),
                    Gauge::FULL if self.world.game.fields[field].gauge.is_some() => "all".into(),
                    _ if self.world.game.fields[field].gauge.is_some_and(|gauge| gauge.is_uses)
                        && let Some(spent) = Gauge::spent(value) =>
                    {
                        format!("{spent} spent").into()
                    }
                    _ => self.json_of(value, ty, record.state.get(&name)),
                };
                if is_unsaid {
                    record.state.shift_remove(&name)
                } else {
                    record.state.insert(name, value)
                };
            }
        }
    }

    fn starts_full(&self, thing: ThingId, field: FieldId) -> bool {
        let game = self.world.game;
        game.things[thing].field(field).is_some_and(|start| game.functions[start].body.as_const() == Some(Gauge::FULL))
    }

    /// `["3 torch", "wand #2"]`.
    fn contents_json(&self, contents: &[i64]) -> Json {
        let entry = |run: &[i64]| {
            let count = if run.len() > 1 { format!("{} ", run.len()) } else { String::new() };
            let number = self.world.run.members[self.member].copy_number(run[0]).map(|number| format!(" #{number}"));
            format!("{count}{}{}", self.world.game.things[ThingId::of(run[0])].id, number.unwrap_or_default())
        };
        contents.chunk_by(PartialEq::eq).map(entry).collect()
    }

    fn update_things(&self, id: MemberId, record: &mut MemberRecord, in_transit: &mut InTransit) -> Shelves {
        let shelve = |list: &mut Vec<HeldRecord>| std::mem::take(list).into_iter().map(|entry| vec![entry]).collect();
        let mut shelves =
            Shelves { items: shelve(&mut record.items), features: shelve(&mut record.features), gained: Vec::new() };
        let held = &self.world.run.members[id].held;
        let Some(bound) = self.binding.bound.get(id) else { return Shelves { gained: held.clone(), ..shelves } };
        bound.dropped.iter().for_each(|spot| shelves.at(spot).clear());
        let (was, now) = (by_key(&bound.member.held), by_key(held));
        // What a full slot crowded out stays marked as equipped, until the member changes what is worn.
        let worn = |held: &[Holding]| {
            held.iter()
                .filter(|holding| holding.equipped > 0)
                .map(|holding| (key(holding), holding.equipped))
                .collect::<FxHashSet<_>>()
        };
        let has_changed_gear = worn(&bound.member.held) != worn(held);
        let mut stacks: indexmap::IndexMap<HoldingKey, Vec<&Spot>> = Default::default();
        for homes in bound.homes.chunk_by(|a, b| a.0 == b.0) {
            let (spot, first) = &homes[0];
            if self.world.game.things[first.0].keeps_copies_apart() {
                let copies = homes.iter().map(|(_, key)| (was[key], now.get(key).copied()));
                self.update_copies(shelves.at(spot), copies, has_changed_gear, in_transit);
            } else {
                stacks.entry(*first).or_default().push(spot);
            }
        }
        for (key, spots) in stacks {
            let more = self.update_stack(
                &mut shelves,
                &spots,
                (was[&key], now.get(&key).copied()),
                has_changed_gear,
                in_transit,
            );
            shelves.gained.extend(more);
        }
        shelves.gained.extend(held.iter().filter(|holding| !was.contains_key(&key(holding))).cloned());
        shelves
    }

    /// One entry whose copies each have state. Those that are still alike stay together.
    fn update_copies<'h>(
        &self,
        entries: &mut Vec<HeldRecord>,
        copies: impl Iterator<Item = (&'h Holding, Option<&'h Holding>)> + Clone,
        has_changed_gear: bool,
        in_transit: &mut InTransit,
    ) {
        let Some(stored) = entries.pop() else { return };
        let is_untouched = !has_changed_gear && copies.clone().all(|(was, now)| now == Some(was));
        for (was, now) in copies {
            let thing = &self.world.game.things[was.thing];
            let gone = was.count - now.map_or(0, |now| now.count);
            if gone > 0 {
                in_transit.entry(was.thing).or_default().push(HeldRecord { count: Some(gone), ..stored.clone() });
            }
            let Some(now) = now else { continue };
            let mut entry = HeldRecord { equipped: now.equipped, ..stored.clone() };
            self.update_state(&mut entry, Some(was), now);
            match entries.last_mut().filter(|last| last.state == entry.state) {
                Some(last) => {
                    last.set_copies(last.copies() + now.count, thing);
                    last.equipped += now.equipped;
                }
                None => {
                    entry.set_copies(now.count, thing);
                    entries.push(entry);
                }
            }
        }
        if let ([only], true) = (&mut entries[..], is_untouched) {
            (only.count, only.equipped) = (stored.count, stored.equipped);
        }
    }

    /// The entries that make up one stack or feature. Gives the pieces that none of them can take.
    fn update_stack(
        &self,
        shelves: &mut Shelves,
        spots: &[&Spot],
        (was, now): (&Holding, Option<&Holding>),
        has_changed_gear: bool,
        in_transit: &mut InTransit,
    ) -> Option<Holding> {
        let thing = &self.world.game.things[was.thing];
        let mut entries: Vec<(&Spot, HeldRecord)> =
            spots.iter().filter_map(|&spot| Some((spot, shelves.at(spot).pop()?))).collect();
        // Plain and spare pieces are the first to come and go.
        entries.sort_by_key(|(_, entry)| (!entry.state.is_empty(), entry.equipped > 0));
        let mut change = now.map_or(0, |now| now.count) - was.count;
        for (_, entry) in &mut entries {
            let takes_more = !thing.is_item() || entry.state.is_empty() && !in_transit.contains_key(&was.thing);
            let part = if change > 0 && !takes_more { 0 } else { change.max(-entry.copies()) };
            if part < 0 && !entry.state.is_empty() {
                in_transit.entry(was.thing).or_default().push(HeldRecord { count: Some(-part), ..entry.clone() });
            }
            if part != 0 {
                entry.set_copies(entry.copies() + part, thing);
            }
            change -= part;
        }
        let now = now?;
        entries.retain(|(_, entry)| entry.copies() > 0 || !thing.is_item());
        let mut spare = 0;
        if has_changed_gear && thing.is_item() {
            spare = now.equipped - entries.iter().map(|(_, entry)| entry.equipped).sum::<i64>();
            for (_, entry) in &mut entries {
                let part = spare.clamp(-entry.equipped, entry.copies() - entry.equipped);
                (entry.equipped, spare) = (entry.equipped + part, spare - part);
            }
        }
        if let Some((_, first)) = entries.iter_mut().find(|(spot, _)| *spot == spots[0]) {
            self.update_state(first, Some(was), now);
        }
        entries.into_iter().for_each(|(spot, entry)| shelves.at(spot).push(entry));
        (change > 0).then(|| Holding { count: change, equipped: spare, ..now.clone() })
    }

    fn add_gain(&self, holding: &Holding, member: &mut MemberRecord, in_transit: &mut InTransit) {
        let thing = &self.world.game.things[holding.thing];
        let (mut left, mut equipped) = (holding.count, holding.equipped);
        loop {
            let handed = in_transit.get_mut(&holding.thing).filter(|_| thing.is_item()).and_then(|handed| {
                let last = handed.last_mut()?;
                let part = left.min(last.copies());
                last.count = Some(last.copies() - part);
                let state = last.state.clone();
                handed.pop_if(|last| last.copies() == 0);
                Some((part, state))
            });
            let (part, state) = handed.unwrap_or((left, Map::new()));
            let mut entry = HeldRecord { id: thing.stored_id().to_owned(), count: None, equipped, state };
            entry.set_copies(part, thing);
            self.update_state(&mut entry, None, holding);
            (left, equipped) = (left - part, equipped - entry.equipped);
            if thing.is_item() { &mut member.items } else { &mut member.features }.push(entry);
            if left == 0 {
                return;
            }
        }
    }
}
