//! How full each slot is.

use crate::eval::{Evaluator, Outcome, Source, if_any};
use crate::game::*;
use crate::steps::stacks;

pub(super) fn room_in<S: Source>(eval: &mut Evaluator<S>, slot: SlotId) -> Outcome {
    let capacity = eval.game().slots[slot].capacity;
    eval.unseen(|eval| capacity.map_or(Ok(1), |capacity| eval.call(capacity, &[])))
}

pub(super) fn filling<S: Source>(eval: &Evaluator<S>, slot: SlotId) -> i64 {
    let fills =
        |holding: &crate::eval::Holding| holding.equipped * eval.world.way_of(holding).map_or(0, |way| way.fills(slot));
    eval.world.member().held.iter().map(fills).fold(0, i64::saturating_add)
}

/// Puts away what does not fit in the subject's slots, the earliest gained first. Gives each thing and the slot that was full.
pub fn clear_overfull_slots<S: Source>(eval: &mut Evaluator<S>) -> Outcome<Vec<(ThingId, SlotId)>> {
    let (game, mut cleared) = (eval.game(), Vec::new());
    let worn = eval.world.member().held.iter().filter(|holding| holding.equipped > 0);
    let slots: std::collections::BTreeSet<SlotId> =
        worn.flat_map(|holding| game.things[holding.thing].slots()).collect();
    for slot in slots {
        let Some(room) = if_any(room_in(eval, slot))? else { continue };
        let mut excess = filling(eval, slot).saturating_sub(room);
        for index in 0..eval.world.member().held.len() {
            let holding = &eval.world.member().held[index];
            let (thing, each) = (holding.thing, eval.world.way_of(holding).map_or(0, |way| way.fills(slot)));
            if excess > 0 && each > 0 && holding.equipped > 0 {
                let copies = holding.equipped.min((excess - 1) / each + 1);
                stacks::unequip(eval, eval.world.member().reference(index), copies);
                excess -= copies * each;
                cleared.push((thing, slot));
            }
        }
    }
    Ok(cleared)
}
