//! Looking at items and features.

use super::state::Entries;
use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::value::NONE;

impl<'g, S: Source> Evaluator<'g, S> {
    pub fn has(&mut self, thing: i64) -> Outcome<bool> {
        if thing == NONE {
            return Ok(false);
        }
        let (id, definition) = (ThingId::of(thing), &self.game().things[ThingId::of(thing)]);
        if !definition.is_only_when && self.presence.may_hold(&self.world, id) {
            self.charge(self.world.member().held.len() as u64 / 4)?;
            if self.world.member().find(thing).is_some() {
                return Ok(true);
            }
        }
        let Some(when) = definition.when else { return Ok(false) };
        if let Some(holds) = self.presence.known_when(&self.world, id) {
            return Ok(holds);
        }
        // A member without the stats that a `when` reads does not have the feature.
        let holds = match self.unseen(|eval| eval.call(when, &[thing])) {
            Err(problem) if matches!(problem.code, Code::NoValue | Code::ReadBeforeSet) => false,
            holds => holds? != 0 && self.world.subject != MemberId::PARTY,
        };
        self.presence.note_when(&self.world, id, holds);
        Ok(holds)
    }

    /// The same, where a version of it will do.
    pub fn has_version(&mut self, thing: i64) -> Outcome<bool> {
        let may_hold = thing != NONE && self.presence.may_hold(&self.world, ThingId::of(thing));
        self.has(if may_hold { self.world.held_version(thing) } else { thing })
    }

    pub fn field(&mut self, thing: i64, id: FieldId) -> Outcome {
        let (definition, field) = (&self.game().things[ThingId::of(thing)], &self.game().fields[id]);
        let Some(formula) = definition.field(id) else {
            if field.ty == Type::Steps {
                return Ok(NONE);
            }
            let problem = Problem::new(Code::NoValue, format!("{} has no `{}`", definition.name, field.name));
            return Err(problem.help(format!(
                "give it one, give every such thing one under [every], or check first with `has(it.{})`",
                field.name
            )));
        };
        let may_keep = field.is_state && self.presence.may_hold(&self.world, ThingId::of(thing));
        let holding =
            may_keep.then(|| self.world.member().find(thing)).flatten().map(|index| &self.world.member().held[index]);
        let value = match holding.and_then(|holding| holding.state.iter().find(|(field, _)| *field == id)) {
            Some(&(_, value)) => value,
            None if field.is_state && self.game().functions[formula].body.rolls => {
                return Err(self.not_held(definition));
            }
            None => {
                let mark = self.mark();
                let value = self.call(formula, &[thing])?;
                if self.game().gauge(thing, id).is_none() {
                    self.see(mark, self.game().functions[formula].body.span, |world| {
                        (What::Formula(formula), world.show(value, &field.ty))
                    });
                }
                value
            }
        };
        let value = self.game().gauge(thing, id).map_or(Ok(value), |gauge| {
            self.unseen(|eval| eval.most(thing, gauge)).map(|most| gauge.reading(value, most))
        })?;
        if field.bonuses.is_empty() {
            Ok(value)
        } else if field.ty == Type::Dice {
            self.with_added_dice(value, &field.bonuses, thing)
        } else {
            self.with_bonuses(value, &field.bonuses, &field.ty, thing)
        }
    }

    /// The most that a thing's uses or track can come to.
    pub fn most(&mut self, thing: i64, gauge: Gauge) -> Outcome {
        Ok(self.field(thing, gauge.most)?.max(0).saturating_mul(gauge.ticks))
    }

    pub fn field_if_any(&mut self, thing: i64, id: FieldId) -> Outcome<Option<i64>> {
        self.game().things[ThingId::of(thing)].field(id).map(|_| self.field(thing, id)).transpose()
    }

    pub(crate) fn not_held(&self, thing: &Thing) -> Problem {
        Problem::new(Code::NoValue, format!("{} does not have {}", self.world.name_of(self.world.subject), thing.name))
            .help(format!("check first with `has({})`", thing.id))
    }

    pub(super) fn property(&mut self, owner: i64, property: Property) -> Outcome {
        let (game, id) = (self.game(), ThingId::of(owner));
        let copy = self.world.member().copy(owner).map(|index| &self.world.member().held[index]);
        Ok(match property {
            Property::StatName => self.world.keep_text(&game.values[ValueId::of(owner)].name),
            Property::Label => self.world.keep_text(&game.values[ValueId::of(owner)].label),
            Property::Name => {
                let held = self.world.member().find(owner).map(|index| self.world.member().reference(index));
                self.world.keep(Object::Text(self.world.thing_name(held.unwrap_or(owner)).into()))
            }
            Property::SoldIn => game.things[id].sold_in,
            Property::Like => game.things[id].like.value(),
            Property::Slot | Property::Fills => {
                let member = self.world.member();
                let holding = copy.or_else(|| member.holdings(id).find(|holding| holding.equipped > 0));
                let way = holding.and_then(|holding| self.world.way_of(holding));
                if property == Property::Slot {
                    return Ok(self.world.keep_text(way.map_or("", |way| &way.name)));
                }
                let slots = way
                    .iter()
                    .flat_map(|way| &way.slots)
                    .map(|&slot| self.world.keep_text(&game.slots[slot].name))
                    .collect();
                self.world.keep(Object::List(slots))
            }
            Property::Count if let Some(copy) = copy.filter(|_| game.things[id].keeps_copies_apart()) => copy.count,
            Property::Count if game.things[id].is_item() || game.things[id].is_named => self.world.member().count(id),
            Property::Count => self.has(owner)?.into(),
            Property::Rank => self
                .world
                .member()
                .find(owner)
                .map(|index| self.world.member().held[index].count)
                .ok_or_else(|| self.not_held(&game.things[id]))?,
            Property::Equipped | Property::EquippedCount => {
                let count = copy.map_or_else(|| self.world.member().equipped(id), |copy| copy.equipped);
                if matches!(property, Property::Equipped) { (count > 0).into() } else { count }
            }
            Property::Usable => self.unmet_requirement(owner)?.is_none().into(),
            Property::ForSale => self.is_for_sale(id)?.into(),
        })
    }

    pub fn is_for_sale(&mut self, thing: ThingId) -> Outcome<bool> {
        Ok(self.game().things[thing].field(FieldId::PRICE).is_some()
            && self.field_if_any(thing.value(), FieldId::FOR_SALE)? != Some(0))
    }

    /// The first requirement of a thing that the subject does not meet.
    pub fn unmet_requirement(&mut self, thing: i64) -> Outcome<Option<Condition>> {
        for condition in &self.game().things[ThingId::of(thing)].requires {
            if super::if_any(self.unseen(|eval| eval.call(condition.rule, &[thing])))?.unwrap_or(0) == 0 {
                return Ok(Some(*condition));
            }
        }
        Ok(None)
    }

    /// The held items, or features, that pass a test: in the order gained, then those that come with a `when`.
    pub fn held(&mut self, wanted: impl Fn(ThingId, &Thing) -> bool) -> Outcome<Entries> {
        let start = self.stack.len();
        let pushed = self.push_held(self.game().automatic.iter().copied(), wanted);
        let found = self.stack.drain(start..).collect();
        pushed.map(|()| found)
    }

    /// `automatic` has, in order, all that may be wanted and come with a `when`.
    pub(super) fn push_held(
        &mut self,
        automatic: impl Iterator<Item = ThingId>,
        wanted: impl Fn(ThingId, &Thing) -> bool,
    ) -> Outcome<()> {
        let (game, member) = (self.game(), self.world.member());
        for (index, holding) in member.held.iter().enumerate() {
            if wanted(holding.thing, &game.things[holding.thing]) && !game.things[holding.thing].is_only_when {
                self.stack.push(member.reference(index));
            }
        }
        self.charge(member.held.len() as u64)?;
        for thing in automatic.filter(|&thing| game.things[thing].when.is_some() && wanted(thing, &game.things[thing]))
        {
            self.charge(1)?;
            if self.has(thing.value())?
                && (game.things[thing].is_only_when || self.world.member().find(thing.value()).is_none())
            {
                self.stack.push(thing.value());
            }
        }
        Ok(())
    }
}
