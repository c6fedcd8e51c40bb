//! Items inside other items. A container lists what is in it, and all of that is still among what is held.

use rustc_hash::FxHashMap;

use super::stacks;
use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Happened, Outcome, Source, World, times};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, Decimal};

pub fn set_contents(world: &mut World, container: usize, mut contents: Vec<i64>) {
    contents.sort_unstable_by_key(|&thing| (ThingId::of(thing), thing));
    let (field, contents) = (world.game.own_state.contents, world.keep(Object::List(contents.into())));
    world.member_mut().held[container].set_state(field, contents);
}

/// The subject's containers that have some of a stack or copy, and how many.
pub fn holding(world: &World, item: i64) -> Vec<(usize, i64)> {
    let count = |container| world.contents(container).iter().filter(|&&inside| inside == item).count() as i64;
    world.member().held.iter().map(count).enumerate().filter(|&(_, count)| count > 0).collect()
}

/// Takes out of the subject's containers what is gone, or equipped. Loose pieces are the first to go.
pub fn settle(world: &mut World) {
    if world.game.own_state.contents.is_none() {
        return;
    }
    let member = world.member();
    let spare = member
        .held
        .iter()
        .enumerate()
        .map(|(index, holding)| (member.reference(index), holding.count - holding.equipped));
    let mut spare: FxHashMap<i64, i64> = spare.collect();
    for container in 0..world.member().held.len() {
        let old = world.contents(&world.member().held[container]);
        let is_there =
            |inside: &i64| spare.get_mut(inside).filter(|spare| **spare > 0).map(|spare| *spare -= 1).is_some();
        let new: Vec<i64> = old.iter().copied().filter(is_there).collect();
        if new.len() < old.len() {
            set_contents(world, container, new);
        }
    }
}

/// All that is in a container, and in the containers inside it.
fn deep_contents(world: &World, container: i64) -> Vec<i64> {
    let (mut found, mut next) = (vec![container], 0);
    while let Some(&item) = found.get(next) {
        let inside = world.member().copy(item).map_or(&[][..], |index| world.contents(&world.member().held[index]));
        // A hand edit can put two containers in each other.
        found.extend(inside.iter().filter(|&&inside| inside != container));
        next += 1;
    }
    found.split_off(1)
}

/// How much is in a container, and how much it holds, as decimals.
pub fn fullness<S: Source>(eval: &mut Evaluator<S>, copy: i64, container: Container) -> Outcome<(i64, i64)> {
    let (contents, mut load) = (deep_contents(&eval.world, copy), 0);
    eval.charge(contents.len() as u64)?;
    for run in contents.chunk_by(PartialEq::eq) {
        let each = container.each.map_or(Ok(Decimal::SCALE), |each| eval.unseen(|eval| eval.call(each, &[run[0]])))?;
        load = Arithmetic::Add.apply(load, Arithmetic::Multiply.apply(each, run.len() as i64)?)?;
    }
    Ok((load, eval.unseen(|eval| eval.call(container.holds, &[copy]))?))
}

/// Takes up to so many of a stack or copy out of containers, and gives how many.
pub(super) fn take_out(world: &mut World, item: i64, most: i64, except: Option<usize>) -> i64 {
    let mut left = most;
    for (container, _) in holding(world, item).into_iter().filter(|&(container, _)| Some(container) != except) {
        let mut contents = world.contents(&world.member().held[container]).to_vec();
        contents.retain(|&inside| {
            inside != item || left == 0 || {
                left -= 1;
                false
            }
        });
        set_contents(world, container, contents);
    }
    most - left
}

/// Takes a thing out of the containers that it is in.
pub fn unpack<S: Source>(eval: &mut Evaluator<S>, thing: i64, mut most: i64) {
    let copies: Vec<i64> =
        eval.world.member().copies(ThingId::of(thing)).filter(|&copy| thing >> 32 == 0 || copy == thing).collect();
    for copy in copies {
        let count = take_out(&mut eval.world, copy, most, None);
        most -= count;
        if count > 0 {
            eval.record(|world| {
                Happened::Told(Telling::Say, format!("takes out {}", times(&world.copy_name(copy), count)))
            });
        }
    }
}

/// Puts pieces of a thing in a container: loose ones first, then those in other containers, then equipped ones.
pub(super) fn pack<S: Source>(eval: &mut Evaluator<S>, thing: i64, count: i64, container: i64) -> Outcome<()> {
    let (game, member) = (eval.game(), eval.world.member());
    let [item, bag] = [thing, container].map(|thing| &game.things[ThingId::of(thing)]);
    let rules = bag.container.ok_or_else(|| Problem::refusal(format!("{} is not a container", bag.name)))?;
    let index = member
        .find(container)
        .ok_or_else(|| Problem::refusal(format!("{} has no {}", eval.world.name_of(eval.world.subject), bag.name)))?;
    let container = member.reference(index);
    let is_meant = |&copy: &i64| (thing >> 32 == 0 || copy == thing) && copy != container;
    let mut copies: Vec<i64> = member.copies(ThingId::of(thing)).filter(is_meant).collect();
    let is_refused =
        |eval: &mut Evaluator<S>, filter| eval.unseen(|eval| eval.call(filter, &[thing])).map(|fits| fits == 0);
    if !item.is_item()
        || !eval.world.overruled.rules && rules.filter.map_or(Ok(false), |filter| is_refused(eval, filter))?
    {
        return Err(Problem::refusal(format!("{} cannot go in {}", item.name, bag.name)));
    }
    stacks::set_apart(eval, index)?;
    copies.retain(|&copy| !deep_contents(&eval.world, copy).contains(&container));
    copies.sort_by_key(|&copy| {
        (
            eval.world.member().find(copy).map(|index| eval.world.member().held[index].equipped),
            holding(&eval.world, copy).len(),
        )
    });
    let mut left = count;
    for copy in copies {
        let Some(stack) = eval.world.member().find(copy).map(|index| eval.world.member().held[index].clone()) else {
            continue;
        };
        let mut contents = eval.world.contents(&eval.world.member().held[index]).to_vec();
        let part = left.min(stack.count - contents.iter().filter(|&&inside| inside == copy).count() as i64);
        if contents.len() as i64 + part > limits::LIST_LENGTH as i64 {
            return Err(Problem::over_limit("one container has too many pieces", limits::LIST_LENGTH, "piece"));
        }
        let packed: i64 = holding(&eval.world, copy).iter().map(|(_, count)| count).sum();
        let short = (part - (stack.count - stack.equipped - packed)).max(0);
        let worn = short - take_out(&mut eval.world, copy, short, Some(index));
        stacks::unequip(eval, copy, worn);
        contents.extend((0..part).map(|_| copy));
        set_contents(&mut eval.world, index, contents);
        left -= part;
    }
    if left > 0 {
        let (who, has) = (
            eval.world.name_of(eval.world.subject),
            if left == count { "no".to_owned() } else { format!("only {}", count - left) },
        );
        return Err(Problem::refusal(format!("{who} has {has} more {} to put in {}", item.name, bag.name)));
    }
    check_room(eval, container, 0)?;
    eval.record(|world| {
        Happened::Told(
            Telling::Say,
            format!("puts {} in {}", times(&world.copy_name(thing), count), world.copy_name(container)),
        )
    });
    Ok(())
}

/// Refuses a container that is too full, or that is inside one.
fn check_room<S: Source>(eval: &mut Evaluator<S>, copy: i64, depth: usize) -> Outcome<()> {
    let Some(container) = eval.game().things[ThingId::of(copy)].container.filter(|_| !eval.world.overruled.rules)
    else {
        return Ok(());
    };
    if depth > limits::CALL_DEPTH {
        return Err(Problem::new(Code::OverLimit, "too many containers are inside one another"));
    }
    let (load, room) = fullness(eval, copy, container)?;
    if load > room {
        return Err(Problem::refusal(format!(
            "{} holds {}, and that would make {}",
            eval.world.copy_name(copy),
            Decimal(room),
            Decimal(load)
        )));
    }
    let outer = holding(&eval.world, copy).first().map(|&(outer, _)| eval.world.member().reference(outer));
    outer.map_or(Ok(()), |outer| check_room(eval, outer, depth + 1))
}
