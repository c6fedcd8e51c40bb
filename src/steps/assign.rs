//! Setting stats, local values and state.

use std::ops::RangeInclusive;

use crate::diagnostic::{Code, Problem, Span};
use crate::eval::{Happened, Machine, Outcome, Source};
use crate::game::*;
use crate::value::{Arithmetic, NONE, UNSET};

/// The most rolls that are remembered for one local value.
const MOST_REMEMBERED: usize = 20;

impl<'g, S: Source> Machine<'g, S> {
    /// `formula` is where the value was written, if the author wrote this step.
    #[inline(always)]
    pub(crate) fn put(&mut self, place: &'g Place, value: i64, formula: Option<Span>) -> Outcome<()> {
        match place {
            Place::Stat(stat) => self.set_stat(*stat, value, formula),
            Place::Local(local) => {
                self.run.locals[self.base + local.index()] = value;
                if self.trace.is_some() {
                    self.trace_local(*local, formula);
                }
                Ok(())
            }
            _ => self.put_indirectly(place, value, formula),
        }
    }

    #[cold]
    fn trace_local(&mut self, local: LocalId, formula: Option<Span>) {
        if let Some(trace) = &mut self.trace {
            let mut rolls = Vec::new();
            trace.seen.iter().for_each(|seen| seen.rolls(&mut rolls));
            let rolls = rolls
                .into_iter()
                .take(MOST_REMEMBERED)
                .map(|roll| crate::eval::Seen { span: Span::default(), ..roll.clone() })
                .collect();
            trace.locals.insert(self.base + local.index(), rolls);
        }
        if formula.is_some() {
            self.record(|_| Happened::Ran);
        }
    }

    #[inline(never)]
    fn put_indirectly(&mut self, place: &'g Place, value: i64, formula: Option<Span>) -> Outcome<()> {
        match place {
            Place::Named { member, stat } => {
                let member = self.unseen(|machine| {
                    member.as_ref().map_or(Ok(machine.subject.value()), |member| machine.present(member))
                })?;
                let stat = ValueId::of(self.unseen(|machine| machine.present(stat))?);
                self.as_member(MemberId::of(member), |machine| machine.set_stat(stat, value, formula))
            }
            Place::State(thing, field) => {
                let thing = self.unseen(|machine| machine.present(thing))?;
                let index =
                    self.member().find(thing).ok_or_else(|| self.not_held(&self.game.things[ThingId::of(thing)]))?;
                self.set_apart(index)?;
                let Some((_, kept)) = self.member_mut().held[index].state.iter_mut().find(|(id, _)| id == field) else {
                    return self.field(thing, *field).map(drop);
                };
                let old = std::mem::replace(kept, value);
                self.record(|_| Happened::StateSet { thing: ThingId::of(thing), field: *field, old, new: value });
                Ok(())
            }
            Place::Stat(_) | Place::Local(_) => Ok(()),
        }
    }

    /// Sets a stat of the subject, within its bounds.
    #[inline]
    pub fn set_stat(&mut self, stat: ValueId, wanted: i64, formula: Option<Span>) -> Outcome<()> {
        let (holder, definition) = (self.holder_of(stat), &self.game.values[stat]);
        let is_plain = definition.is_plain && self.run.members[holder].kind == KindId::CHARACTER && wanted >= 0;
        let new = if is_plain { wanted } else { self.fit(stat, wanted)? };
        let old = std::mem::replace(&mut self.run.members[holder].stats[stat.index()], new);
        self.touch();
        if self.trace.is_some() {
            let wanted = if definition.ty.is_numeric() { wanted } else { new };
            self.as_member(holder, |machine| machine.record(|_| Happened::Set { stat, old, new, wanted, formula }));
        }
        Ok(())
    }

    /// What a stat becomes when it is set to a value.
    #[inline(never)]
    fn fit(&mut self, stat: ValueId, wanted: i64) -> Outcome {
        let (game, holder) = (self.game, self.holder_of(stat));
        let (definition, member) = (&game.values[stat], &self.run.members[holder]);
        let is_money = Some(stat) == game.money;
        let has_stat = match &game.kinds[member.kind].stats {
            _ if holder == MemberId::PARTY => definition.owner == Owner::Party || is_money,
            stats => stats.as_ref().is_none_or(|stats| stats.contains(&stat) || stat == ValueId::NAME),
        };
        if !has_stat {
            return Err(Problem::new(Code::NoValue, format!("{} has no {}", self.name_of(holder), definition.name)));
        }
        let purse = member.stats[stat.index()];
        if is_money && wanted < purse.min(0) && definition.bounds().min.is_none() {
            let (cost, purse) = (game.currency.show(purse.saturating_sub(wanted)), game.currency.show(purse));
            return Err(Problem::refusal(format!("that takes {cost}; {} has {purse}", self.name_of(holder))));
        }
        // A stat holds a thing, never one copy of it.
        let value = if definition.ty == Type::Thing && wanted != NONE { ThingId::of(wanted).value() } else { wanted };
        let (low, high) = self.bounds_of(stat)?.into_inner();
        let (low, high) =
            if self.overruled.contains(&(holder, stat)) { (low.min(purse), high.max(purse)) } else { (low, high) };
        Ok(value.min(high).max(low))
    }

    fn bounds_of(&mut self, stat: ValueId) -> Outcome<RangeInclusive<i64>> {
        let definition = &self.game.values[stat];
        let is_shared_purse = self.holder_of(stat) == MemberId::PARTY && definition.owner != Owner::Party;
        let Bounds { min, max, .. } = if is_shared_purse { Bounds::default() } else { definition.bounds() };
        let mut bound = |bound: Option<FunctionId>, open| {
            bound.map_or(Ok(open), |bound| self.unseen(|machine| machine.call(bound, &[])))
        };
        Ok(bound(min, i64::MIN)?..=bound(max, i64::MAX)?)
    }

    /// The subject's stats that are set and have a bound.
    fn bounded(&self) -> Vec<ValueId> {
        let is_bounded = |(id, stat): &(ValueId, &ValueDef)| {
            stat.bounds().min.or(stat.bounds().max).is_some() && self.member().stats[id.index()] != UNSET
        };
        self.game.stats().filter(is_bounded).map(|(id, _)| id).collect()
    }

    /// Their bounds, in order, where those can be worked out.
    pub fn all_bounds(&mut self) -> Vec<(ValueId, RangeInclusive<i64>)> {
        self.bounded().into_iter().filter_map(|stat| Some((stat, self.bounds_of(stat).ok()?))).collect()
    }

    pub fn add_to_stat(&mut self, stat: ValueId, amount: i64) -> Outcome<()> {
        let old = self.unseen(|machine| machine.stored(stat, machine.game.values[stat].span))?;
        self.set_stat(stat, Arithmetic::Add.apply(old, amount)?, None)
    }

    /// Brings the subject's stats back within bounds that are narrower than they were.
    pub fn settle_bounds(&mut self, before: &[(ValueId, RangeInclusive<i64>)]) -> Outcome<()> {
        for stat in self.bounded() {
            let (value, Some(now)) = (self.member().stats[stat.index()], crate::eval::if_any(self.bounds_of(stat))?)
            else {
                continue;
            };
            let old = before
                .binary_search_by_key(&stat, |(stat, _)| *stat)
                .map_or(i64::MIN..=i64::MAX, |index| before[index].1.clone());
            if value > *now.end() && now.end() < old.end() || value < *now.start() && now.start() > old.start() {
                crate::eval::if_any(self.set_stat(stat, value, None))?;
            }
        }
        Ok(())
    }

    /// What does not divide goes one each to the first members.
    pub(super) fn share(&mut self, amount: &'g Expr, among: &'g Expr, into: ValueId) -> Outcome<()> {
        let (amount, members) = (self.eval(amount)?, self.list(among)?);
        let members: Vec<i64> = members.into_iter().filter(|&member| member != NONE).collect();
        let count = members.len() as i64;
        if count == 0 {
            return Err(Problem::refusal("there is nobody to share it"));
        }
        self.charge(members.len() as u64 * crate::limits::STEP_WORK)?;
        for (place, member) in (0..).zip(members) {
            let part = amount.div_euclid(count) + i64::from(place < amount.rem_euclid(count));
            self.as_member(MemberId::of(member), |machine| machine.add_to_stat(into, part))?;
        }
        Ok(())
    }
}
