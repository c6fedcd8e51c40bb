//! How full each slot is.

use crate::eval::{Machine, Outcome, Source, if_any};
use crate::game::*;

impl<S: Source> Machine<'_, S> {
    pub(super) fn room_in(&mut self, slot: SlotId) -> Outcome {
        let capacity = self.game.slots[slot].capacity;
        self.unseen(|machine| capacity.map_or(Ok(1), |capacity| machine.call(capacity, &[])))
    }

    pub(super) fn filling(&self, slot: SlotId) -> i64 {
        let fills = |holding: &crate::eval::Holding| holding.equipped * self.game.things[holding.thing].fills(slot);
        self.member().held.iter().map(fills).fold(0, i64::saturating_add)
    }

    /// Puts away what does not fit in the subject's slots, the earliest gained first. Gives each thing and the slot that was full.
    pub fn clear_overfull_slots(&mut self) -> Outcome<Vec<(ThingId, SlotId)>> {
        let (game, mut cleared) = (self.game, Vec::new());
        let worn = self.member().held.iter().filter(|holding| holding.equipped > 0);
        let slots: std::collections::BTreeSet<SlotId> =
            worn.flat_map(|holding| &game.things[holding.thing].slots).copied().collect();
        for slot in slots {
            let Some(room) = if_any(self.room_in(slot))? else { continue };
            let mut excess = self.filling(slot).saturating_sub(room);
            for index in 0..self.member().held.len() {
                let holding = &self.member().held[index];
                let (thing, each) = (holding.thing, game.things[holding.thing].fills(slot));
                if excess > 0 && each > 0 && holding.equipped > 0 {
                    let copies = holding.equipped.min((excess - 1) / each + 1);
                    self.unequip(self.member().reference(index), copies);
                    excess -= copies * each;
                    cleared.push((thing, slot));
                }
            }
        }
        Ok(cleared)
    }
}
