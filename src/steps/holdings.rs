//! Gaining, losing and equipping things.

use super::equipping::{self, Inside};
use super::stacks::{stow, unequip};
use super::{assign, containers, frames, state};
use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Happened, Holding, Outcome, Source, Tense, conditions, times};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, NONE};

/// Steps of things that are due to run, each with its thing.
type Hooks = Vec<(RoutineId, i64)>;

/// A step's [`Manner`], worked out.
#[derive(Clone, Copy, Default)]
pub struct Wishes<'w> {
    pub state: &'w [(FieldId, i64)],
    pub inside: Inside<'w>,
}

pub(super) fn handle_step<S: Source>(
    eval: &mut Evaluator<S>,
    handling: Handling,
    things: &Expr,
    count: Option<&Expr>,
    manner: &Manner,
) -> Outcome<()> {
    let count = count.map_or(Ok(1), |count| eval.value_of(count))?;
    if let (Some(things), [], None) = (eval.game().constant_list(things), &manner.state[..], &manner.inside) {
        return handle(eval, handling, things, count, Wishes::default());
    }
    let things = eval.list(things)?;
    let state =
        manner.state.iter().map(|(field, value)| Ok((*field, eval.value_of(value)?))).collect::<Outcome<Vec<_>>>()?;
    let slot;
    let inside = match manner.inside.as_deref() {
        None => Inside::Any,
        Some(container) if container.ty == Type::Thing => Inside::Container(eval.present(container)?),
        Some(name) => {
            slot = eval.write(name)?;
            Inside::Slot(&slot)
        }
    };
    handle(eval, handling, &things, count, Wishes { state: &state, inside })?;
    eval.record(|_| Happened::Ran);
    Ok(())
}

/// Does something with each of some things. Their own steps are left to run next.
pub fn handle<S: Source>(
    eval: &mut Evaluator<S>,
    handling: Handling,
    things: &[i64],
    count: i64,
    wishes: Wishes,
) -> Outcome<()> {
    if count < 0 {
        return Err(Problem::new(Code::Arithmetic, format!("a count cannot be negative, and this is {count}")));
    }
    let mut hooks = Hooks::new();
    for run in things.chunk_by(|a, b| a == b).filter(|run| run[0] != NONE) {
        let (thing, count) = (run[0], Arithmetic::Multiply.apply(count, run.len() as i64)?);
        eval.charge(10 + eval.world.member().held.len() as u64)?;
        let thing =
            if matches!(handling, Handling::Give | Handling::Buy) { thing } else { eval.world.held_version(thing) };
        match handling {
            Handling::Give => give(eval, thing, count, wishes.state, &mut hooks, 0)?,
            Handling::Buy => {
                pay_for(eval, ThingId::of(thing), count, None)?;
                let pieces = Arithmetic::Multiply.apply(count, eval.game().things[ThingId::of(thing)].sold_in)?;
                give(eval, thing, pieces, wishes.state, &mut hooks, 0)?;
            }
            Handling::Take => drop(take(eval, thing, count)?),
            Handling::TakeAll => take_all(eval, thing)?,
            Handling::Equip => equipping::equip(eval, thing, count, wishes.inside)?,
            Handling::Unequip => {
                unequip(eval, thing, i64::MAX);
                containers::unpack(eval, thing, i64::MAX);
            }
        }
    }
    let depth = eval.world.run.inner_depth();
    hooks.into_iter().rev().try_for_each(|(routine, thing)| frames::push_hook(eval, routine, thing, depth))
}

pub fn hook<S: Source>(eval: &Evaluator<S>, thing: ThingId, field: FieldId) -> Option<RoutineId> {
    eval.game().functions[eval.game().things[thing].field(field)?].body.as_const().map(RoutineId::of)
}

fn give<S: Source>(
    eval: &mut Evaluator<S>,
    thing: i64,
    count: i64,
    given: &[(FieldId, i64)],
    hooks: &mut Hooks,
    depth: usize,
) -> Outcome<()> {
    let id = ThingId::of(thing);
    let definition = &eval.game().things[id];
    if let Some(first) = definition.stand_ins.first().filter(|_| definition.is_family) {
        return give(eval, first.value(), count, given, hooks, depth);
    }
    if !definition.is_plain && definition.field(FieldId::CONTAINS).is_some() {
        if depth > limits::CALL_DEPTH {
            return Err(Problem::new(Code::Cycle, format!("{} contains itself", definition.name)));
        }
        let contents = eval.field(thing, FieldId::CONTAINS)?;
        for run in eval.world.entries(contents).to_vec().chunk_by(|a, b| a == b).filter(|run| run[0] != NONE) {
            eval.charge(limits::STEP_WORK)?;
            give(eval, run[0], Arithmetic::Multiply.apply(count, run.len() as i64)?, &[], hooks, depth + 1)?;
        }
        hooks.extend(hook(eval, id, FieldId::ON_GAIN).map(|routine| (routine, id.value())));
        return Ok(());
    }
    let is_held = eval.world.member().find(id.value()).is_some();
    let (count, gains) = match definition.nature {
        _ if definition.is_only_when => {
            return Err(Problem::refusal(format!("{} comes with its `when`, and cannot be given", definition.name)));
        }
        Nature::Feature if definition.is_named => (count, count),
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
    let (is_separate, mut last) = (definition.keeps_copies_apart(), id.value());
    for _ in 0..if is_separate { count } else { 1 } {
        let state =
            if definition.has_state && (is_separate || !is_held) { state::start_state(eval, id)? } else { Vec::new() };
        let index = stow(
            eval,
            Holding { thing: id, count: if is_separate { 1 } else { count }, equipped: 0, state, serial: 0 },
        )?;
        for &(field, value) in given {
            eval.unseen(|eval| state::set(eval, eval.world.member().reference(index), field, value))?;
        }
        last = eval.world.member().reference(index);
        if let Some(routine) = on_gain {
            let runs = if is_separate { 1 } else { gains };
            eval.charge((runs as u64).saturating_mul(limits::STEP_WORK).min(limits::WORK + 1))?;
            hooks.extend((0..runs).map(|_| (routine, eval.world.member().reference(index))));
        }
    }
    eval.record(|world| Happened::Handled {
        handling: Handling::Give,
        thing: id,
        count,
        name: world.thing_name(last).to_owned(),
    });
    Ok(())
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
    let name = eval.trace.as_ref().map(|_| {
        eval.world
            .thing_name(next_to_take(eval, thing).map_or(thing, |index| eval.world.member().reference(index)))
            .to_owned()
    });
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
    containers::settle(&mut eval.world);
    eval.record(|_| Happened::Handled { handling: Handling::Take, thing: id, count, name: name.unwrap_or_default() });
    Ok(taken)
}

/// Takes a whole stack, one copy that has state, or a feature with all its ranks.
fn take_all<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Outcome<()> {
    let id = ThingId::of(thing);
    let find = |member: &crate::eval::Member| if thing == id.value() { member.find(thing) } else { member.copy(thing) };
    while let Some(index) = find(eval.world.member()) {
        eval.record(|world| {
            let (count, name) =
                (world.member().held[index].count, world.thing_name(world.member().reference(index)).to_owned());
            Happened::Handled { handling: Handling::TakeAll, thing: id, count, name }
        });
        eval.world.member_mut().held.remove(index);
    }
    containers::settle(&mut eval.world);
    Ok(())
}

pub fn next_to_take<S: Source>(eval: &Evaluator<S>, thing: i64) -> Option<usize> {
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
    if cost > 0 && cost.saturating_sub(purse) > assign::credit(eval)? {
        let (cost, purse) = (game.currency.show(cost), game.currency.show(purse));
        return Err(Problem::refusal(format!(
            "{} costs {cost}; {} has {purse}",
            times(name, count),
            eval.world.name_of(eval.world.subject)
        )));
    }
    assign::add_to_stat(eval, money, -cost)
}
