//! Which things a member has, remembered for as long as nothing changes.

use fixedbitset::FixedBitSet;

use super::World;
use crate::game::{MemberId, ThingId};

/// With fewer holdings than this, looking through them is quicker.
const FEW: usize = 12;

#[derive(Default)]
pub(super) struct Presence {
    seen_at: Option<(u64, MemberId)>,
    held: FixedBitSet,
    /// The features whose `when` has been worked out, and those for which it holds.
    tested: FixedBitSet,
    passed: FixedBitSet,
}

impl Presence {
    #[inline]
    fn refreshed(&mut self, world: &World) -> &mut Self {
        if self.seen_at != Some((world.version(), world.subject)) {
            self.refresh(world);
        }
        self
    }

    #[inline(never)]
    fn refresh(&mut self, world: &World) {
        self.seen_at = Some((world.version(), world.subject));
        for set in [&mut self.held, &mut self.tested, &mut self.passed] {
            set.grow(world.game.things.len());
            set.clear();
        }
        for holding in &world.member().held {
            world.game.counts_as(holding.thing).for_each(|thing| self.held.insert(thing.index()));
        }
    }

    /// False only if the subject holds neither the thing nor a version of it.
    #[inline]
    pub fn may_hold(&mut self, world: &World, thing: ThingId) -> bool {
        world.member().held.len() < FEW && !world.game.has_versions
            || self.refreshed(world).held.contains(thing.index())
    }

    #[inline]
    pub fn known_when(&mut self, world: &World, thing: ThingId) -> Option<bool> {
        let known = self.refreshed(world);
        known.tested.contains(thing.index()).then(|| known.passed.contains(thing.index()))
    }

    pub fn note_when(&mut self, world: &World, thing: ThingId, holds: bool) {
        let known = self.refreshed(world);
        known.tested.insert(thing.index());
        known.passed.set(thing.index(), holds);
    }
}
