//! What is for sale, and what a member can afford and use.

use serde::Serialize;

use crate::diagnostic::Report;
use crate::eval::{Evaluator, Outcome, describe, if_any};
use crate::game::*;
use crate::play::Character;

/// Every thing that has a price, as one member sees it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shop {
    /// The member's name.
    pub who: String,
    /// The member's money, in the smallest coin.
    pub money: i64,
    /// The same, as the sheet shows it.
    pub purse: String,
    /// In the order of their ids.
    pub wares: Vec<Ware>,
}

/// A thing that has a price.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ware {
    /// As the ruleset calls it.
    pub id: String,
    /// As the sheet calls it.
    pub name: String,
    /// In the smallest coin.
    pub price: i64,
    /// The same, as the sheet shows it.
    pub cost: String,
    /// Whether it can be bought now.
    pub for_sale: bool,
    /// Whether the member has the money.
    pub affordable: bool,
    /// Whether the member meets what it requires.
    pub usable: bool,
    /// What it does.
    pub about: String,
}

/// A thing that a member could come by.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Offered {
    /// As the ruleset calls it.
    pub id: String,
    /// As the sheet calls it.
    pub name: String,
    /// What it does.
    pub about: String,
    /// Its price, if it is for sale now.
    pub cost: Option<String>,
    /// Whether it is an item, and not a feature.
    pub is_item: bool,
    /// Whether each copy has a name of its own.
    pub is_named: bool,
}

fn ware(eval: &mut Evaluator, id: ThingId, purse: i64) -> Outcome<Option<Ware>> {
    let (game, thing) = (eval.game(), &eval.game().things[id]);
    let Some(price) = if_any(eval.field_if_any(id.value(), FieldId::PRICE))?.flatten() else { return Ok(None) };
    Ok(Some(Ware {
        id: thing.id.clone(),
        name: thing.name.clone(),
        price,
        cost: game.currency.show(price),
        for_sale: eval.is_for_sale(id)?,
        affordable: price <= purse,
        usable: eval.unmet_requirement(id.value())?.is_none(),
        about: describe::describe(eval, id.value()).join("; "),
    }))
}

impl Character<'_, '_> {
    /// One thing by its id, whether or not it has a price.
    pub fn ware(&mut self, id: &str) -> Result<Offered, Report> {
        let (game, eval) = (self.party.game(), self.eval());
        let thing = crate::play::thing_named(&eval.world, id)?;
        let sale = ware(eval, thing, 0).map_err(|problem| game.sources.report(problem))?.filter(|ware| ware.for_sale);
        let Thing { id, name, is_named, .. } = &game.things[thing];
        Ok(Offered {
            id: id.clone(),
            name: name.clone(),
            about: describe::describe(eval, thing.value()).join("; "),
            cost: sale.map(|ware| ware.cost),
            is_item: game.things[thing].is_item(),
            is_named: *is_named,
        })
    }

    /// What this member could buy.
    pub fn shop(&mut self) -> Result<Shop, Report> {
        let game = self.party.game();
        let money = game.money.map_or(0, |money| self.eval().world.own(money).unwrap_or(0));
        let most = money
            .saturating_add(crate::steps::assign::credit(self.eval()).map_err(|problem| game.sources.report(problem))?)
            .max(0);
        let wares: Outcome<_> =
            game.things.indices().filter_map(|thing| ware(self.eval(), thing, most).transpose()).collect();
        let wares = wares.map_err(|problem| game.sources.report(problem))?;
        Ok(Shop { who: self.name().to_owned(), money, purse: game.currency.show(money), wares })
    }
}
