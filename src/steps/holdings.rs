//! Gaining, losing and equipping things.

use super::stacks::{stow, unequip};
use super::{assign, frames, slots};
use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Happened, Holding, Outcome, Source, Tense, conditions, times};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, NONE};

/// Steps of things that are due to run, each with its thing.
type Hooks = Vec<(RoutineId, i64)>;

pub(super) fn handle_step<S: Source>(
    eval: &mut Evaluator<S>,
    handling: Handling,
    things: &Expr,
    count: Option<&Expr>,
) -> Outcome<()> {
    let count = count.map_or(Ok(1), |count| eval.value_of(count))?;
    if let Some(things) = eval.game().constant_list(things) {
        return handle(eval, handling, things, count);
    }
    let things = eval.list(things)?;
    handle(eval, handling, &things, count)?;
    eval.record(|_| Happened::Ran);
    Ok(())
}

/// Does something with each of some things. Their own steps are left to run next.
pub fn handle<S: Source>(eval: &mut Evaluator<S>, handling: Handling, things: &[i64], count: i64) -> Outcome<()> {
    if count < 0 {
        return Err(Problem::new(Code::Arithmetic, format!("a count cannot be negative, and this is {count}")));
    }
    let mut hooks = Hooks::new();
    for run in things.chunk_by(|a, b| a == b).filter(|run| run[0] != NONE) {
        let (thing, count) = (run[0], Arithmetic::Multiply.apply(count, run.len() as i64)?);
        eval.charge(10 + eval.world.member().held.len() as u64)?;
        match handling {
            Handling::Give => give(eval, thing, count, &mut hooks, 0)?,
            Handling::Buy => {
                pay_for(eval, ThingId::of(thing), count, None)?;
                give(eval, thing, count, &mut hooks, 0)?;
            }
            Handling::Take => drop(take(eval, thing, count)?),
            Handling::TakeAll => take_all(eval, thing)?,
            Handling::Equip => (0..count.min(limits::HOLDINGS as i64)).try_for_each(|_| equip(eval, thing))?,
            Handling::Unequip => unequip(eval, thing, i64::MAX),
        }
    }
    let depth = eval.world.run.inner_depth();
    hooks.into_iter().rev().try_for_each(|(routine, thing)| frames::push_hook(eval, routine, thing, depth))
}

pub fn hook<S: Source>(eval: &Evaluator<S>, thing: ThingId, field: FieldId) -> Option<RoutineId> {
    eval.game().functions[eval.game().things[thing].field(field)?].body.as_const().map(RoutineId::of)
}

fn give<S: Source>(eval: &mut Evaluator<S>, thing: i64, count: i64, hooks: &mut Hooks, depth: usize) -> Outcome<()> {
    let id = ThingId::of(thing);
    let definition = &eval.game().things[id];
    if !definition.is_plain && definition.field(FieldId::CONTAINS).is_some() {
        if depth > limits::CALL_DEPTH {
            return Err(Problem::new(Code::Cycle, format!("{} contains itself", definition.name)));
        }
        let contents = eval.field(thing, FieldId::CONTAINS)?;
        for run in eval.world.entries(contents).to_vec().chunk_by(|a, b| a == b).filter(|run| run[0] != NONE) {
            eval.charge(limits::STEP_WORK)?;
            give(eval, run[0], Arithmetic::Multiply.apply(count, run.len() as i64)?, hooks, depth + 1)?;
        }
        hooks.extend(hook(eval, id, FieldId::ON_GAIN).map(|routine| (routine, id.value())));
        return Ok(());
    }
    let is_held = eval.world.member().find(id.value()).is_some();
    let (count, gains) = match definition.nature {
        Nature::Feature if is_held && count > 0 => {
            hooks.extend(hook(eval, id, FieldId::ON_DUPLICATE).map(|routine| (routine, id.value())));
            return Ok(());
        }
        Nature::Item | Nature::Feature if count == 0 => return Ok(()),
        Nature::RankedFeature if count == 0 && is_held => return Ok(()),
        Nature::Item => (count, count),
        Nature::Feature => (1, 1),
        Nature::RankedFeature => (count, (!is_held).into()),
    };
    let on_gain = if definition.is_plain { None } else { hook(eval, id, FieldId::ON_GAIN) };
    let is_separate = definition.keeps_copies_apart();
    for _ in 0..if is_separate { count } else { 1 } {
        let state = if definition.has_state && (is_separate || !is_held) { start_state(eval, id)? } else { Vec::new() };
        let index = stow(
            eval,
            Holding { thing: id, count: if is_separate { 1 } else { count }, equipped: 0, state, serial: 0 },
        )?;
        if let Some(routine) = on_gain {
            let runs = if is_separate { 1 } else { gains };
            eval.charge((runs as u64).saturating_mul(limits::STEP_WORK).min(limits::WORK + 1))?;
            hooks.extend((0..runs).map(|_| (routine, eval.world.member().reference(index))));
        }
    }
    eval.record(|_| Happened::Handled { handling: Handling::Give, thing: id, count });
    Ok(())
}

pub fn start_state<S: Source>(eval: &mut Evaluator<S>, thing: ThingId) -> Outcome<Vec<(FieldId, i64)>> {
    let game = eval.game();
    let state = game.things[thing].fields.iter().filter(|(field, _)| game.fields[*field].is_state);
    state.map(|&(field, start)| Ok((field, eval.call(start, &[thing.value()])?))).collect()
}

/// Takes things away, spare ones before equipped ones, and gives them back as holdings.
pub fn take<S: Source>(eval: &mut Evaluator<S>, thing: i64, count: i64) -> Outcome<Vec<Holding>> {
    let (id, who) = (ThingId::of(thing), eval.world.name_of(eval.world.subject));
    let definition = &eval.game().things[id];
    let has = eval.world.member().count(id);
    let count = if definition.is_item() { count } else { count.min(has) };
    if eval.world.member().find(thing).is_none() || has < count {
        let message = if has == 0 {
            format!("{who} has no {}", definition.name)
        } else {
            format!("{who} has only {}", times(&definition.name, has))
        };
        return Err(Problem::refusal(message));
    }
    let (mut left, mut taken) = (count, Vec::new());
    while let Some(index) = next_to_take(eval, thing).filter(|_| left > 0 || !definition.is_item() && taken.is_empty())
    {
        let held = &mut eval.world.member_mut().held;
        let part = left.min(held[index].count);
        taken.push(Holding { count: part, equipped: 0, ..held[index].clone() });
        left -= part;
        held[index].count -= part;
        held[index].equipped = held[index].equipped.min(held[index].count);
        // A rank goes down to 0 before the feature goes.
        if held[index].count == 0 && (definition.nature != Nature::RankedFeature || part == 0) {
            held.remove(index);
        }
    }
    eval.record(|_| Happened::Handled { handling: Handling::Take, thing: id, count });
    Ok(taken)
}

/// Takes a whole stack, one copy that has state, or a feature with all its ranks.
fn take_all<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Outcome<()> {
    let id = ThingId::of(thing);
    let find = |member: &crate::eval::Member| if thing == id.value() { member.find(thing) } else { member.copy(thing) };
    while let Some(index) = find(eval.world.member()) {
        let count = eval.world.member_mut().held.remove(index).count;
        eval.record(|_| Happened::Handled { handling: Handling::TakeAll, thing: id, count });
    }
    Ok(())
}

fn next_to_take<S: Source>(eval: &Evaluator<S>, thing: i64) -> Option<usize> {
    let member = eval.world.member();
    let spare = || member.held.iter().position(|holding| holding.thing == ThingId::of(thing) && holding.equipped == 0);
    member.copy(thing).or_else(spare).or_else(|| member.find(thing))
}

/// Pays the ruleset's price for some of an item, or else the given total.
pub fn pay_for<S: Source>(eval: &mut Evaluator<S>, thing: ThingId, count: i64, price: Option<i64>) -> Outcome<()> {
    let (game, name) = (eval.game(), &eval.game().things[thing].name);
    let money = game.money.ok_or_else(|| Problem::refusal("this game has no money"))?;
    if let Some(rule) = game.things[thing].field(FieldId::FOR_SALE).filter(|_| !eval.world.overruled.rules)
        && eval.unseen(|eval| eval.call(rule, &[thing.value()]))? == 0
    {
        let figures = conditions::figures_of(eval, Condition { rule, message: None }, &[thing.value()], Tense::Is)?;
        return Err(Problem::refusal(format!("{name} is not for sale now: it {figures}")));
    }
    let each = match price {
        Some(price) => price,
        None => eval.unseen(|eval| eval.field_if_any(thing.value(), FieldId::PRICE))?.ok_or_else(|| {
            Problem::refusal(format!("{name} has no price")).help("name one with `--price`, or use `give`")
        })?,
    };
    if each < 0 {
        return Err(Problem::refusal(format!("{name} has a price below nothing: {}", game.currency.show(each)))
            .help("keep its formula from that with `max(0, ...)`"));
    }
    let (cost, purse) =
        (Arithmetic::Multiply.apply(each, count)?, eval.unseen(|eval| eval.stored(money, game.values[money].span))?);
    if cost > purse {
        let (cost, purse) = (game.currency.show(cost), game.currency.show(purse));
        return Err(Problem::refusal(format!(
            "{} costs {cost}; {} has {purse}",
            times(name, count),
            eval.world.name_of(eval.world.subject)
        )));
    }
    assign::add_to_stat(eval, money, -cost)
}

pub fn check_requirements<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Outcome<()> {
    match eval.unmet_requirement(thing)?.filter(|_| !eval.world.overruled.rules) {
        Some(condition) => {
            let (name, why) =
                (&eval.game().things[ThingId::of(thing)].name, conditions::why_unmet(eval, condition, &[thing])?);
            let problem =
                Problem::refusal(format!("{name}{} {why}", if condition.message.is_some() { ":" } else { "" }));
            Err(problem.at(eval.game().functions[condition.rule].body.span))
        }
        None => Ok(()),
    }
}

/// Equips one more copy, putting away whatever fills its slots. Of a bundle, it equips what has a slot.
fn equip<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Outcome<()> {
    let (game, id) = (eval.game(), ThingId::of(thing));
    let definition = &game.things[id];
    if let Some(contents) = eval.unseen(|eval| eval.field_if_any(thing, FieldId::CONTAINS))? {
        let wearable = |&thing: &i64| {
            thing != NONE
                && !game.things[ThingId::of(thing)].slots.is_empty()
                && game.things[ThingId::of(thing)].field(FieldId::CONTAINS).is_none()
        };
        return eval
            .world
            .entries(contents)
            .to_vec()
            .into_iter()
            .filter(wearable)
            .try_for_each(|thing| equip(eval, thing));
    }
    if !definition.is_item() || eval.world.member().find(thing).is_none() {
        let why = if definition.is_item() {
            format!("{} has no {}", eval.world.name_of(eval.world.subject), definition.name)
        } else {
            format!("{} is not an item", definition.name)
        };
        return Err(Problem::refusal(why));
    }
    let has_spare = |holding: &Holding| holding.thing == id && holding.equipped < holding.count;
    let Some(index) = eval
        .world
        .member()
        .copy(thing)
        .or_else(|| eval.world.member().held.iter().position(has_spare))
        .filter(|&index| has_spare(&eval.world.member().held[index]))
    else {
        return Ok(());
    };
    check_requirements(eval, thing)?;
    for &slot in &definition.slots {
        let (needs, room) = (|thing: ThingId| game.things[thing].fills(slot), slots::room_in(eval, slot)?);
        while slots::filling(eval, slot) + needs(id) > room {
            let in_the_way = |other: &Holding| other.equipped > 0 && needs(other.thing) > 0;
            let held = &eval.world.member().held;
            match held
                .iter()
                .position(|other| in_the_way(other) && other.thing != id)
                .or_else(|| held.iter().position(in_the_way))
            {
                Some(other) if other == index => return Ok(()),
                Some(other) => unequip(eval, eval.world.member().reference(other), 1),
                None => {
                    return Err(Problem::refusal(format!(
                        "{} fills {} `{}` slots, and there are {room}",
                        definition.name,
                        needs(id),
                        game.slots[slot].name
                    )));
                }
            }
            eval.charge(limits::STEP_WORK)?;
        }
    }
    eval.world.member_mut().held[index].equipped += 1;
    eval.record(|_| Happened::Handled { handling: Handling::Equip, thing: id, count: 1 });
    Ok(())
}
