//! The stacks and copies that a member holds, changed with no regard to any rule.

use crate::diagnostic::Problem;
use crate::eval::{Evaluator, Happened, Holding, Outcome, Source};
use crate::game::*;
use crate::limits;

/// Adds a holding to the subject's, as it is, and gives its place.
#[inline]
pub fn stow<S: Source>(eval: &mut Evaluator<S>, holding: Holding) -> Outcome<usize> {
    let definition = &eval.game().things[holding.thing];
    let held = &mut eval.world.member_mut().held;
    let stack = held.iter().position(|other| other.thing == holding.thing).filter(|_| !definition.keeps_copies_apart());
    if holding.count > limits::STACK - stack.map_or(0, |index| held[index].count) {
        return Err(Problem::over_limit(&format!("that is too many of {}", definition.name), limits::STACK, "piece"));
    }
    match stack {
        Some(index) => {
            (held[index].count, held[index].equipped) =
                (held[index].count + holding.count, held[index].equipped + holding.equipped)
        }
        None if held.len() >= limits::HOLDINGS => {
            return Err(Problem::over_limit("one member holds too many things", limits::HOLDINGS, "thing"));
        }
        None => {
            let last = held.iter().filter(|other| other.thing == holding.thing).map(|other| other.serial).max();
            held.push(Holding { serial: last.unwrap_or(0) + 1, ..holding });
        }
    }
    Ok(stack.unwrap_or(held.len() - 1))
}

/// Leaves one copy of a stack in its place, so that its state can differ from the rest.
pub(super) fn set_apart<S: Source>(eval: &mut Evaluator<S>, index: usize) -> Outcome<()> {
    let stack = eval.world.member().held[index].clone();
    if stack.count > 1 && eval.game().things[stack.thing].keeps_copies_apart() {
        let equipped = stack.equipped.min(1);
        stow(eval, Holding { count: stack.count - 1, equipped: stack.equipped - equipped, ..stack.clone() })?;
        eval.world.member_mut().held[index] = Holding { count: 1, equipped, ..stack };
    }
    Ok(())
}

pub fn unequip<S: Source>(eval: &mut Evaluator<S>, thing: i64, most: i64) {
    let (copy, mut count) = (eval.world.member().copy(thing), 0);
    for (index, holding) in eval.world.member_mut().held.iter_mut().enumerate() {
        if holding.thing == ThingId::of(thing) && copy.is_none_or(|copy| copy == index) {
            let part = holding.equipped.min(most - count);
            (holding.equipped, count) = (holding.equipped - part, count + part);
        }
    }
    if count > 0 {
        eval.record(|world| Happened::Handled {
            handling: Handling::Unequip,
            thing: ThingId::of(thing),
            count,
            name: world.thing_name(thing).to_owned(),
        });
    }
}
