//! Wearing and wielding, in one slot or another.

use super::stacks::{set_apart, unequip};
use super::{containers, slots};
use crate::diagnostic::{Key, Problem, words};
use crate::eval::{Evaluator, Happened, Holding, Outcome, Source, World, conditions};
use crate::game::*;
use crate::limits;
use crate::value::NONE;

/// Where an item is to go.
#[derive(Clone, Copy, Debug, Default)]
pub enum Inside<'t> {
    /// The first of its slots that has room.
    #[default]
    Any,
    Slot(&'t str),
    Container(i64),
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

pub fn check_can_go(world: &World, id: ThingId) -> Outcome<()> {
    let thing = &world.game.things[id];
    if !thing.stays || world.overruled.rules {
        return Ok(());
    }
    let message = format!("{} stays with {} until the rules take it away", thing.name, world.name_of(world.subject));
    Err(Problem::refusal(message).help("the game master can overrule this with `--force`"))
}

pub fn equip<S: Source>(eval: &mut Evaluator<S>, thing: i64, count: i64, inside: Inside) -> Outcome<()> {
    let (game, definition) = (eval.game(), &eval.game().things[ThingId::of(thing)]);
    let way = match inside {
        Inside::Container(container) => return containers::pack(eval, thing, count, container),
        Inside::Any => None,
        Inside::Slot(name) => {
            let is_called = |known: &str| Key::loose(known) == Key::loose(name);
            let has_slot = |way: &&Way| way.slots.iter().any(|&slot| is_called(&game.slots[slot].name));
            let way = definition
                .ways
                .iter()
                .find(|way| is_called(&way.name))
                .or_else(|| definition.ways.iter().find(has_slot));
            Some(way.ok_or_else(|| {
                let problem = Problem::refusal(format!("{} does not go in `{name}`", definition.name));
                problem
                    .among(name, definition.ways.iter().map(|way| &way.name))
                    .or_help("it has no slot, and that is not a container that is held")
            })?)
        }
    };
    (0..count.min(limits::HOLDINGS as i64)).try_for_each(|_| equip_one(eval, thing, way))?;
    containers::settle(&mut eval.world);
    Ok(())
}

/// Equips one more copy, putting away whatever fills its slots. Of a bundle, it equips what has a slot.
fn equip_one<S: Source>(eval: &mut Evaluator<S>, thing: i64, way: Option<&Way>) -> Outcome<()> {
    let (game, id) = (eval.game(), ThingId::of(thing));
    let definition = &game.things[id];
    if let Some(contents) = eval.unseen(|eval| eval.field_if_any(thing, FieldId::CONTAINS))? {
        let wearable = |&thing: &i64| {
            thing != NONE
                && !game.things[ThingId::of(thing)].ways.is_empty()
                && game.things[ThingId::of(thing)].field(FieldId::CONTAINS).is_none()
        };
        return eval
            .world
            .entries(contents)
            .to_vec()
            .into_iter()
            .filter(wearable)
            .try_for_each(|thing| equip_one(eval, thing, None));
    }
    let (world, member) = (&eval.world, eval.world.member());
    if !definition.is_item() || member.find(thing).is_none() {
        return Err(Problem::refusal(match definition.is_item() {
            true => format!("{} has no {}", world.name_of(world.subject), definition.name),
            false => format!("{} is not an item", definition.name),
        }));
    }
    let copies = || {
        (0..member.held.len())
            .filter(|&index| member.held[index].thing == id && member.copy(thing).is_none_or(|copy| copy == index))
    };
    let is_elsewhere =
        |&index: &usize| way.zip(world.way_of(&member.held[index])).is_some_and(|(new, old)| new.name != old.name);
    let spare = copies().find(|&index| member.held[index].equipped < member.held[index].count);
    let Some(index) = spare.or_else(|| copies().find(is_elsewhere)) else { return Ok(()) };
    check_requirements(eval, thing)?;
    if definition.ways.len() < 2 {
        return fill(eval, index, definition.ways.first());
    }
    set_apart(eval, index)?;
    eval.world.member_mut().held[index].equipped = 0;
    let Some(way) = way.map_or_else(|| free_way(eval, definition), |way| Ok(Some(way)))? else { return Ok(()) };
    fill(eval, index, Some(way))
}

/// The first way of equipping an item that puts nothing away.
pub fn free_way<'t, S: Source>(eval: &mut Evaluator<S>, item: &'t Thing) -> Outcome<Option<&'t Way>> {
    'ways: for way in &item.ways {
        for &slot in &way.slots {
            if slots::filling(eval, slot) + way.fills(slot) > slots::room_in(eval, slot)? {
                continue 'ways;
            }
        }
        return Ok(Some(way));
    }
    Ok(None)
}

/// Makes room for a holding, and equips it. What that pushes out goes to another of its slots, if one has room.
fn fill<S: Source>(eval: &mut Evaluator<S>, index: usize, way: Option<&Way>) -> Outcome<()> {
    let (game, id, mut pushed_out) = (eval.game(), eval.world.member().held[index].thing, Vec::new());
    for (way, &slot) in way.into_iter().flat_map(|way| way.slots.iter().map(move |slot| (way, slot))) {
        let room = slots::room_in(eval, slot)?;
        while slots::filling(eval, slot) + way.fills(slot) > room {
            let in_the_way = |other: &Holding| eval.world.way_of(other).is_some_and(|way| way.fills(slot) > 0);
            let held = &eval.world.member().held;
            match held
                .iter()
                .position(|other| in_the_way(other) && other.thing != id && !game.things[other.thing].stays)
                .or_else(|| held.iter().position(|other| in_the_way(other) && other.thing == id))
                .or_else(|| held.iter().position(in_the_way))
            {
                Some(other) if other == index => return Ok(()),
                Some(other) => {
                    check_can_go(&eval.world, held[other].thing)?;
                    unequip(eval, eval.world.member().reference(other), 1);
                    pushed_out.push(other);
                }
                None => {
                    let (name, slots) =
                        (&game.things[id].name, format!("{} `{}` slots", way.fills(slot), game.slots[slot].name));
                    return Err(Problem::refusal(format!(
                        "{name} fills {slots}, and there are {}",
                        words::grouped(room)
                    )));
                }
            }
            eval.charge(limits::STEP_WORK)?;
        }
    }
    wear(eval, index, way);
    for other in pushed_out {
        let item = &game.things[eval.world.member().held[other].thing];
        if let (Some(way), 2..) = (free_way(eval, item)?, item.ways.len()) {
            wear(eval, other, Some(way));
        }
    }
    Ok(())
}

fn wear<S: Source>(eval: &mut Evaluator<S>, index: usize, way: Option<&Way>) {
    let (field, thing) = (eval.game().own_state.slot, eval.world.member().held[index].thing);
    let chosen = way.filter(|_| eval.game().things[thing].ways.len() > 1);
    if let Some(name) = chosen.map(|way| eval.world.keep_text(&way.name)) {
        eval.world.member_mut().held[index].set_state(field, name);
    }
    eval.world.member_mut().held[index].equipped += 1;
    eval.record(|world| {
        let name = world.thing_name(world.member().reference(index));
        let name = chosen.map_or_else(|| name.to_owned(), |way| format!("{name} in {}", way.name.replace('_', " ")));
        Happened::Handled { handling: Handling::Equip, thing, count: 1, name }
    });
}
