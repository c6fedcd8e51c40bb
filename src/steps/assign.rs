//! Setting stats, local values and state.

use std::ops::RangeInclusive;

use crate::diagnostic::{Code, Problem, Span};
use crate::eval::{Evaluator, Happened, Outcome, Source};
use crate::game::*;

use crate::value::{Arithmetic, NONE, UNSET};

/// `formula` is where the value was written, if the author wrote this step.
#[inline(always)]
pub(crate) fn put<S: Source>(eval: &mut Evaluator<S>, place: &Place, value: i64, formula: Option<Span>) -> Outcome<()> {
    match place {
        Place::Stat(stat) => set_stat(eval, *stat, value, formula),
        Place::Local(local) => {
            *eval.local(*local) = value;
            if let Some(trace) = &mut eval.trace {
                trace.remember(eval.base + local.index());
                formula.into_iter().for_each(|_| eval.record(|_| Happened::Ran));
            }
            Ok(())
        }
        _ => put_indirectly(eval, place, value, formula),
    }
}

#[inline(never)]
fn put_indirectly<S: Source>(eval: &mut Evaluator<S>, place: &Place, value: i64, formula: Option<Span>) -> Outcome<()> {
    match place {
        Place::Named { member, stat } => {
            let member = eval
                .unseen(|eval| member.as_ref().map_or(Ok(eval.world.subject.value()), |member| eval.present(member)))?;
            let stat = ValueId::of(eval.unseen(|eval| eval.present(stat))?);
            eval.as_member(MemberId::of(member), |eval| set_stat(eval, stat, value, formula))
        }
        Place::State(thing, field) => {
            let thing = eval.unseen(|eval| eval.present(thing))?;
            super::state::set(eval, thing, *field, value)
        }
        Place::Purse(money, coin) => set_money(eval, *money, value, Some(*coin), formula),
        Place::Stat(_) | Place::Local(_) => Ok(()),
    }
}

/// Sets a stat of the subject, within its bounds.
#[inline]
pub fn set_stat<S: Source>(eval: &mut Evaluator<S>, stat: ValueId, wanted: i64, formula: Option<Span>) -> Outcome<()> {
    let (holder, definition) = (eval.world.holder_of(stat), &eval.game().values[stat]);
    let is_plain = definition.is_plain && eval.world.run.members[holder].kind == KindId::CHARACTER && wanted >= 0;
    let new = if is_plain { wanted } else { fit(eval, stat, wanted)? };
    if !is_plain && eval.game().currency.keeps_coins && Some(stat) == eval.game().money {
        count_coins(eval, eval.world.purse(eval.world.member()), new, None);
    }
    let old = std::mem::replace(&mut eval.world.run.members[holder].stats[stat.index()], new);
    eval.world.touch();
    if eval.trace.is_some() {
        let wanted = if definition.ty.is_numeric() { wanted } else { new };
        eval.as_member(holder, |eval| eval.record(|_| Happened::Set { stat, old, new, wanted, formula }));
    }
    Ok(())
}

fn count_coins<S: Source>(eval: &mut Evaluator<S>, mut purse: Vec<i64>, worth: i64, first: Option<usize>) {
    eval.game().currency.settle(&mut purse, worth, first);
    eval.world.member_mut().coins = purse;
}

/// Sets the subject's money. Where coins are kept, the coin `first` is what comes or goes.
pub fn set_money<S: Source>(
    eval: &mut Evaluator<S>,
    money: ValueId,
    wanted: i64,
    first: Option<usize>,
    formula: Option<Span>,
) -> Outcome<()> {
    let purse = eval.world.purse(eval.world.member());
    set_stat(eval, money, wanted, formula)?;
    if eval.game().currency.keeps_coins {
        count_coins(eval, purse, eval.world.member().stats[money.index()], first);
    }
    Ok(())
}

/// The most that the subject can owe.
pub fn credit<S: Source>(eval: &mut Evaluator<S>) -> Outcome {
    let debt =
        eval.game().debt.map(|debt| crate::eval::if_any(eval.unseen(|eval| eval.call(debt, &[])))).transpose()?;
    Ok(debt.flatten().unwrap_or(0).max(0))
}

/// What a stat becomes when it is set to a value.
#[inline(never)]
fn fit<S: Source>(eval: &mut Evaluator<S>, stat: ValueId, wanted: i64) -> Outcome {
    let (game, holder) = (eval.game(), eval.world.holder_of(stat));
    let (definition, member) = (&game.values[stat], &eval.world.run.members[holder]);
    let is_money = Some(stat) == game.money;
    let has_stat = match holder {
        MemberId::PARTY => definition.owner == Owner::Party || is_money,
        _ => game.kinds[member.kind].has(stat),
    };
    if !has_stat {
        return Err(Problem::new(Code::NoValue, format!("{} has no {}", eval.world.name_of(holder), definition.name)));
    }
    let purse = member.stats[stat.index()];
    if is_money && wanted < purse.min(0) && definition.bounds().min.is_none() && wanted < -credit(eval)? {
        let (cost, purse) = (game.currency.show(purse.saturating_sub(wanted)), game.currency.show(purse));
        return Err(Problem::refusal(format!("that takes {cost}; {} has {purse}", eval.world.name_of(holder))));
    }
    // A stat holds a thing, never one copy of it.
    let value = if definition.ty == Type::Thing && wanted != NONE { ThingId::of(wanted).value() } else { wanted };
    let (low, high) = bounds_of(eval, stat)?.into_inner();
    let (low, high) = if eval.world.overruled.bounds.contains(&(holder, stat)) {
        (low.min(purse), high.max(purse))
    } else {
        (low, high)
    };
    Ok(value.min(high).max(low))
}

fn bounds_of<S: Source>(eval: &mut Evaluator<S>, stat: ValueId) -> Outcome<RangeInclusive<i64>> {
    let definition = &eval.game().values[stat];
    let is_shared_purse = eval.world.holder_of(stat) == MemberId::PARTY && definition.owner != Owner::Party;
    let Bounds { min, max, .. } = if is_shared_purse { Bounds::default() } else { definition.bounds() };
    let mut bound =
        |bound: Option<FunctionId>, open| bound.map_or(Ok(open), |bound| eval.unseen(|eval| eval.call(bound, &[])));
    Ok(bound(min, i64::MIN)?..=bound(max, i64::MAX)?)
}

/// The subject's stats that are set and have a bound.
fn bounded<S: Source>(eval: &Evaluator<S>) -> Vec<ValueId> {
    let is_bounded = |(id, stat): &(ValueId, &ValueDef)| {
        stat.bounds().min.or(stat.bounds().max).is_some() && eval.world.member().stats[id.index()] != UNSET
    };
    eval.game().stats().filter(is_bounded).map(|(id, _)| id).collect()
}

/// Their bounds, in order, where those can be worked out.
pub fn all_bounds<S: Source>(eval: &mut Evaluator<S>) -> Vec<(ValueId, RangeInclusive<i64>)> {
    bounded(eval).into_iter().filter_map(|stat| Some((stat, bounds_of(eval, stat).ok()?))).collect()
}

pub fn add_to_stat<S: Source>(eval: &mut Evaluator<S>, stat: ValueId, amount: i64) -> Outcome<()> {
    let old = eval.unseen(|eval| eval.stored(stat, eval.game().values[stat].span))?;
    set_stat(eval, stat, Arithmetic::Add.apply(old, amount)?, None)
}

/// Brings the subject's stats back within bounds that are narrower than they were.
pub fn settle_bounds<S: Source>(eval: &mut Evaluator<S>, before: &[(ValueId, RangeInclusive<i64>)]) -> Outcome<()> {
    for stat in bounded(eval) {
        let (value, Some(now)) = (eval.world.member().stats[stat.index()], crate::eval::if_any(bounds_of(eval, stat))?)
        else {
            continue;
        };
        let old = before
            .binary_search_by_key(&stat, |(stat, _)| *stat)
            .map_or(i64::MIN..=i64::MAX, |index| before[index].1.clone());
        if value > *now.end() && now.end() < old.end() || value < *now.start() && now.start() > old.start() {
            crate::eval::if_any(set_stat(eval, stat, value, None))?;
        }
    }
    Ok(())
}

/// An amount in so many parts. What does not divide goes one each to the first.
pub fn even_parts(amount: i64, count: usize) -> impl Iterator<Item = i64> {
    let count = count as i64;
    (0..count).map(move |place| amount.div_euclid(count) + i64::from(place < amount.rem_euclid(count)))
}
pub(super) fn share<S: Source>(eval: &mut Evaluator<S>, amount: &Expr, among: &Expr, into: ValueId) -> Outcome<()> {
    let (amount, members) = (eval.value_of(amount)?, eval.list(among)?);
    let members: Vec<i64> = members.into_iter().filter(|&member| member != NONE).collect();
    if members.is_empty() {
        return Err(Problem::refusal("there is nobody to share it"));
    }
    eval.charge(members.len() as u64 * crate::limits::STEP_WORK)?;
    for (part, member) in even_parts(amount, members.len()).zip(members) {
        eval.as_member(MemberId::of(member), |eval| add_to_stat(eval, into, part))?;
    }
    Ok(())
}
