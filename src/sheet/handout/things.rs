//! Gear and features, as a book lists them.

use super::document::{Block, Cell};
use super::{Writer, row};
use crate::diagnostic::words;
use crate::eval::{describe, prose};
use crate::game::*;

/// A condition that a thing has from a tag, and that looks at `it`, is the game's machinery.
fn is_about_it(condition: &Expr) -> bool {
    condition.any(|part| matches!(part.op, Op::Local(_)))
}

impl Writer<'_> {
    /// A thing's price, and all else about it. Of the fields, those are told that it gives itself.
    pub(super) fn details(&mut self, id: ThingId) -> (Option<String>, Vec<String>) {
        let (game, thing) = (self.game, &self.game.things[id]);
        let all = if thing.is_item() { &self.ruleset.items } else { &self.ruleset.features };
        let (own, body) = (all.get(&thing.id), |function: FunctionId| &game.functions[function].body);
        let mut details = describe::describe_bonuses(self.eval.look_at(MemberId::PARTY), id, false);
        let fields = own.iter().flat_map(|own| own.fields.iter());
        for (name, node) in fields.filter(|(name, _)| !self.is_helper(name) && !name.starts_with("on_")) {
            let is_text = game.field(name).is_some_and(|field| game.fields[field].ty == Type::Text);
            let value = self.cell(node, if is_text { &Type::Text } else { &Type::Unknown });
            details.push(format!("{} {value}", name.replace('_', " ")));
        }
        let is_told = |condition: &&Condition| {
            !is_about_it(body(condition.rule)) || own.is_some_and(|own| !own.requires.is_empty())
        };
        details.extend(
            thing.requires.iter().filter(is_told).map(|condition| prose::need(game, body(condition.rule).span)),
        );
        details.extend(self.carrying(id));
        let eval = &mut self.eval;
        details.extend(
            thing
                .field(FieldId::CONTAINS)
                .and_then(|contains| Some(format!("contains {}", eval.write_call(contains, &[id.value()]).ok()?))),
        );
        details.extend(describe::packing(eval, id.value()));
        let note = thing
            .field(FieldId::NOTE)
            .map(|note| describe::note_of(eval, id.value()).unwrap_or_else(|| prose::text_at(game, body(note).span)));
        let formula = |field| thing.field(field).map(|formula| prose::at(game, body(formula).span));
        let price = eval.field_if_any(id.value(), FieldId::PRICE).ok().flatten();
        let price = price.map(|price| game.currency.show(price)).or_else(|| formula(FieldId::PRICE));
        let hooks = own.iter().flat_map(|own| [("when gained", &own.on_gain), ("when used", &own.on_use)]);
        for (lead, steps) in hooks.filter(|_| note.is_none()) {
            let steps = self.flat(&self.steps(steps.as_deref().unwrap_or_default()));
            details.extend((!steps.is_empty()).then(|| format!("{lead}: {steps}")));
        }
        details.extend(note.filter(|note| !note.is_empty()));
        details.extend(
            formula(FieldId::FOR_SALE)
                .map(|rule| if rule == "no" { "not for sale".to_owned() } else { format!("for sale when {rule}") }),
        );
        let is_told = |when: &&Expr| {
            when.as_const().is_none() && (!is_about_it(when) || own.is_some_and(|own| own.when.is_some()))
        };
        details.extend(
            thing.when.map(body).filter(is_told).map(|when| format!("gained when {}", prose::at(game, when.span))),
        );
        (price, details.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }

    pub(super) fn things(&mut self) {
        let game = self.game;
        let mut groups: std::collections::BTreeMap<(bool, String), Vec<Vec<Cell>>> = Default::default();
        // A version for each weapon would bury the weapons.
        for (id, thing) in game.things.iter_enumerated().filter(|&(id, _)| game.counts_as(id).count() < 3) {
            let all = if thing.is_item() { &self.ruleset.items } else { &self.ruleset.features };
            let tag = game.counts_as(id).find_map(|id| all.get(&game.things[id].id)?.tags.first());
            if tag.is_some_and(|tag| self.is_helper(&format!("#{tag}"))) {
                continue;
            }

            let (price, details) = self.details(id);
            let section = if thing.is_item() { "items" } else { "features" };
            let name = Cell::plain(&thing.name).marked(
                self.is_changed(&[section, &thing.id]) || thing.tags.iter().any(|tag| self.is_changed(&["every", tag])),
            );
            let group = tag.map_or(String::new(), |tag| words::title(tag));
            groups
                .entry((!thing.is_item(), group))
                .or_insert_with(|| vec![row(&["Name", "Price", "Details"])])
                .push(vec![name, Cell::plain(price.unwrap_or_default()), Cell::plain(details.join("; "))]);
        }
        let mut last = None;
        for ((is_feature, group), rows) in groups {
            let title = Block::Heading(if is_feature { "Features" } else { "Gear and prices" }.to_owned());
            if last.replace(is_feature) != Some(is_feature) && !group.is_empty() {
                self.blocks.push(title.clone());
            }
            self.table(if group.is_empty() { title } else { Block::Subheading(group) }, rows);
        }
        let coins = &game.currency.coins;
        if let (true, Some(smallest)) = (game.currency.has_several_coins(), coins.last()) {
            let worth = coins[..coins.len() - 1]
                .iter()
                .map(|coin| format!("1 {} is {} {}", coin.name, words::grouped(coin.worth), smallest.plural));
            self.blocks.extend([
                Block::Heading("Money".to_owned()),
                Block::Paragraph(Cell::plain(words::list(worth, "and") + ".").marked(self.is_changed(&["money"]))),
            ]);
        }
    }

    /// A thing's choice of slots, and its uses and tracks.
    fn carrying(&self, id: ThingId) -> Vec<String> {
        let (game, thing) = (self.game, &self.game.things[id]);
        let way = |way: &Way| words::list(way.slots.iter().map(|&slot| game.slots[slot].name.replace('_', " ")), "and");
        let slots = (thing.ways.len() > 1)
            .then(|| format!("goes in {}", thing.ways.iter().map(way).collect::<Vec<_>>().join(", or ")));
        let gauge = |&(field, _): &(FieldId, FunctionId)| {
            let (name, gauge) = (game.fields[field].name.replace('_', " "), game.gauge(id.value(), field)?);
            let most = &game.functions[thing.field(gauge.most)?].body;
            // A tag can leave the number to a field of each thing.
            let own = if let Op::Field(_, field) = most.op
                && is_about_it(most)
            {
                thing.field(field)
            } else {
                None
            };
            let most = prose::at(game, own.map_or(most, |own| &game.functions[own].body).span);
            let when: Vec<String> = self.rules.restored_by(id, field).map(|word| word.replace('_', " ")).collect();
            let when = if when.is_empty() { String::new() } else { format!(", back with {}", words::list(when, "or")) };
            Some(format!(
                "{name}: {most}{}{when}",
                if gauge.is_uses {
                    ""
                } else if most == "1" {
                    " box"
                } else {
                    " boxes"
                }
            ))
        };
        slots.into_iter().chain(thing.fields.iter().filter_map(gauge)).collect()
    }
}
