//! What is for sale, and what a member can afford and use.

use super::Character;
use crate::eval::{Machine, Outcome};
use crate::game::*;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Ware {
    pub id: String,
    pub name: String,
    pub price: i64,
    pub for_sale: bool,
    pub affordable: bool,
    pub usable: bool,
    pub about: String,
}

fn ware(machine: &mut Machine, id: ThingId, purse: i64) -> Outcome<Option<Ware>> {
    let thing = &machine.game.things[id];
    let Some(price) = crate::eval::if_any(machine.field_if_any(id.value(), FieldId::PRICE))?.flatten() else {
        return Ok(None);
    };
    let (for_sale, usable) = (machine.is_for_sale(id)?, machine.unmet_requirement(id.value())?.is_none());
    let about = machine.describe(id.value()).join("; ");
    Ok(Some(Ware {
        id: thing.id.clone(),
        name: thing.name.clone(),
        price,
        for_sale,
        affordable: price <= purse,
        usable,
        about,
    }))
}

impl Character<'_, '_> {
    /// The member's money, and every thing that has a price.
    pub(crate) fn shop(&mut self) -> Outcome<(i64, Vec<Ware>)> {
        let game = self.party.game();
        let purse = game.money.map_or(0, |money| self.machine().member().stats[money.index()].max(0));
        let wares = game.things.indices().filter_map(|thing| ware(self.machine(), thing, purse).transpose());
        Ok((purse, wares.collect::<Outcome<_>>()?))
    }
}
