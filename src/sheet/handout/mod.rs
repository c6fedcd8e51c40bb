//! A player's handout, made from a ruleset as it is written, so that it cannot drift from it.

mod changes;
mod document;
mod steps;
mod tables;

pub use changes::RuleChange;
pub use document::Handout;
use document::{Block, Cell};

use crate::compile::Rules;
use crate::diagnostic::{Key, Span, Text, words};
use crate::eval::{Evaluator, Luck, Outcome, describe, prose};
use crate::game::*;
use crate::play::Party;
use crate::ruleset::declarations::{self, Ruleset};
use crate::ruleset::{Kind, Node};

struct Writer<'r> {
    rules: &'r Rules,
    game: &'r Game,
    ruleset: &'r Ruleset,
    eval: Evaluator<'r>,
    blocks: Vec<Block>,
    changed: rustc_hash::FxHashSet<Vec<Key>>,
    /// The hidden actions whose steps have been given.
    spelt_out: std::cell::RefCell<rustc_hash::FxHashSet<Key>>,
}

impl Rules {
    /// The rules as a player reads them. `files` has the base, if this is a variant.
    pub fn handout(&self, files: &dyn crate::ruleset::Files) -> Result<Handout, crate::diagnostic::Report> {
        // A base need not be a whole game to be compared with.
        let base = self.loaded().base.as_ref().and_then(|base| Self::analyse(&base.origin, files).0);
        handout(self, base.as_ref()).map_err(|problem| self.report(problem))
    }
}

/// `base` is the game that the ruleset is a variant of, if it is one.
fn handout(rules: &Rules, base: Option<&Rules>) -> Outcome<Handout> {
    let (game, mut handout) = (rules.game(), Writer::new(rules)?);
    handout.note_changes(&rules.loaded().tree, &mut Vec::new());
    base.into_iter().for_each(|base| handout.changes(base));
    handout.creation();
    handout.formulas();
    handout.actions();
    handout.things();
    handout.tables();
    Ok(Handout {
        title: game.name.clone(),
        about: game.about.clone(),
        credit: game.credit.clone(),
        blocks: handout.blocks,
    })
}

fn is_left_out(wording: &Option<Text>) -> bool {
    wording.as_ref().is_some_and(|wording| wording.is_empty())
}

fn row(cells: &[&str]) -> Vec<Cell> {
    cells.iter().map(|cell| Cell::plain(*cell)).collect()
}

impl<'r> Writer<'r> {
    fn new(rules: &'r Rules) -> Outcome<Self> {
        let (game, ruleset, (blocks, changed, spelt_out)) = (rules.game(), &rules.loaded().ruleset, Default::default());
        Ok(Self { rules, game, ruleset, eval: Party::empty(game, Luck::default())?.eval, blocks, changed, spelt_out })
    }

    /// The author's words for a rule, unless a variant has changed the rule and left those behind.
    fn worded(&self, wording: Option<&Text>, rule: &Node) -> String {
        match wording.filter(|wording| self.is_new(wording.span) || !self.is_new(rule.span)) {
            Some(wording) => wording.to_string(),
            None => self.written(rule),
        }
    }

    fn is_new(&self, span: Span) -> bool {
        span != Span::default()
            && self.rules.loaded().base.as_ref().is_some_and(|base| !base.files.contains(&span.file))
    }

    /// Notes each path under this one that a variant wrote any part of, and says whether there is one.
    fn note_changes(&mut self, node: &Node, path: &mut Vec<Key>) -> bool {
        let mut is_changed = self.is_new(node.span);
        for entry in node.entries() {
            path.push(entry.key.key());
            is_changed |= self.note_changes(&entry.node, path);
            path.pop();
        }
        if node.is_list() {
            path.push(Key::default());
            is_changed |= node.list().iter().any(|node| self.note_changes(node, path));
            path.pop();
        }
        if is_changed {
            self.changed.insert(path.clone());
        }
        is_changed
    }

    fn is_changed(&self, path: &[&str]) -> bool {
        self.changed.contains(&path.iter().map(|key| Key::new(key)).collect::<Vec<_>>())
    }

    /// A value in words.
    fn written(&self, node: &Node) -> String {
        match &node.kind {
            Kind::List(nodes) => nodes
                .iter()
                .map(|node| {
                    if node.is_list() {
                        node.list().iter().map(|node| self.written(node)).collect::<Vec<_>>().join(" + ")
                    } else {
                        self.written(node)
                    }
                })
                .collect::<Vec<_>>()
                .join(", "),
            Kind::Table(_) if let [_, ..] = &crate::ruleset::steps_in(node, &mut Default::default())[..] => {
                self.in_one_line(node)
            }
            Kind::Table(entries) => entries
                .iter()
                .filter(|entry| !["tags", "hidden", "signed", "id"].contains(&&*entry.key))
                .map(|entry| match &*entry.key {
                    "formula" | "rule" | "add" | "bonus" | "rows" => self.written(&entry.node),
                    "name" | "label" | "note" | "message" => {
                        entry.node.text().map(|text| prose::template(self.game, text)).unwrap_or_default()
                    }
                    key if key.starts_with("on_") => {
                        format!("{}: {}", key.replace('_', " "), self.in_one_line(&entry.node))
                    }
                    key => format!("{} {}", prose::name(self.game, key), self.written(&entry.node)),
                })
                .collect::<Vec<_>>()
                .join(", "),
            Kind::Verbatim(text) => text.to_string(),
            _ => node.text().map_or_else(String::new, |text| prose::formula(self.game, text)),
        }
    }

    fn table(&mut self, heading: Block, rows: Vec<Vec<Cell>>) {
        let is_filled: Vec<bool> = (0..rows[0].len())
            .map(|column| rows[1..].iter().any(|row| row.get(column).is_some_and(|cell| !cell.text.is_empty())))
            .collect();
        if rows.len() > 1 {
            let rows = rows
                .into_iter()
                .map(|row| {
                    row.into_iter().zip(&is_filled).filter(|(_, filled)| **filled).map(|(cell, _)| cell).collect()
                })
                .collect();
            self.blocks.extend([heading, Block::Table(rows)]);
        }
    }

    fn changes(&mut self, base: &Rules) {
        let cell = |text: Option<String>| {
            Cell::plain(text.map_or("—".to_owned(), |text| words::clip(&text, 400).into_owned()))
        };
        let changes = self.rules.house_rules(base).into_iter().filter(|change| !change.rule.starts_with("sheet"));
        let rows = changes.map(|change| vec![Cell::plain(change.label), cell(change.was), cell(change.now)]);
        self.table(
            Block::Heading("House rules".to_owned()),
            std::iter::once(row(&["Rule", "Was", "Now"])).chain(rows).collect(),
        );
        self.blocks.extend(
            (!self.blocks.is_empty())
                .then(|| Block::Paragraph(Cell::plain("Below, each house rule is marked like this.").marked(true))),
        );
    }

    fn creation(&mut self) {
        let ruleset = self.ruleset;
        for (title, steps) in [
            ("Making a character", &ruleset.create.steps),
            ("Making the party", &ruleset.party.create.steps),
            ("Leaving the party", &ruleset.party.on_retire),
        ] {
            let steps = self.steps(steps);
            if !steps.is_empty() {
                self.blocks.extend([Block::Heading(title.to_owned()), Block::Steps(steps)]);
            }
        }
        let switches = ruleset.switches.iter().map(|(name, label)| {
            vec![Cell::plain(words::title(name)).marked(self.is_new(name.span)), Cell::plain(&**label)]
        });
        self.table(
            Block::Heading("Optional rules".to_owned()),
            std::iter::once(row(&["Option", "Rule"])).chain(switches).collect(),
        );
    }

    fn formulas(&mut self) {
        let ruleset = self.ruleset;
        let places: rustc_hash::FxHashMap<ValueId, usize> = self.game.layout.order.iter().copied().zip(0..).collect();
        for (title, section, entries) in [("Values", "formulas", &ruleset.formulas), ("Rolls", "rolls", &ruleset.rolls)]
        {
            let line = |(name, derived): &(Text, declarations::Derived)| {
                let label = words::title(prose::formula(self.game, name).trim_start_matches("the "));
                vec![
                    Cell::plain(label).marked(self.is_changed(&[section, name])),
                    Cell::plain(self.worded(derived.wording.as_ref(), &derived.formula)),
                ]
            };
            let mut entries: Vec<_> =
                entries.iter().filter(|(_, derived)| !derived.hidden && !is_left_out(&derived.wording)).collect();
            entries.sort_by_cached_key(|(name, _)| self.game.value(name).map(|id| places[&id]));
            self.table(
                Block::Heading(title.to_owned()),
                std::iter::once(row(&["Name", "How"])).chain(entries.into_iter().map(line)).collect(),
            );
        }
        let limit = |(name, limit): &(Text, declarations::Limit)| {
            vec![
                Cell::plain(words::title(name)).marked(self.is_changed(&["limits", name])),
                Cell::plain(words::title(&self.worded(limit.wording.as_ref(), &limit.rule))),
            ]
        };
        self.table(
            Block::Heading("Limits".to_owned()),
            std::iter::once(row(&["Limit", "Rule"]))
                .chain(ruleset.limits.iter().filter(|(_, limit)| !is_left_out(&limit.wording)).map(limit))
                .collect(),
        );
    }

    /// A thing's price, and all else about it.
    fn details(&mut self, id: ThingId) -> (Option<String>, Vec<String>) {
        let (game, thing, carrying) = (self.game, &self.game.things[id], self.carrying(id));
        let eval = self.eval.look_at(MemberId::PARTY);
        let formula = |field| thing.field(field).map(|formula| prose::at(game, game.functions[formula].body.span));
        let price = eval.field_if_any(id.value(), FieldId::PRICE).ok().flatten();
        let price = price.map(|price| game.currency.show(price)).or_else(|| formula(FieldId::PRICE));
        let mut details = describe::describe(eval, id.value());
        details.extend(describe::describe_figures(eval, id.value()));
        details.extend(carrying);
        let note = thing.field(FieldId::NOTE).filter(|_| describe::note_of(eval, id.value()).is_none());
        details.extend(note.map(|note| prose::text_at(game, game.functions[note].body.span)));
        details.extend(formula(FieldId::FOR_SALE).map(|rule| format!("for sale when {rule}")));
        let when = thing.when.map(|when| &game.functions[when].body).filter(|when| when.as_const().is_none());
        details.extend(when.map(|when| format!("gained when {}", prose::at(game, when.span))));
        let declared = if thing.is_item() { &self.ruleset.items } else { &self.ruleset.features }.get(&thing.id);
        for (lead, steps) in declared.iter().flat_map(|own| [("when gained", &own.on_gain), ("when used", &own.on_use)])
        {
            let steps = self.flat(&self.steps(steps.as_deref().unwrap_or_default()));
            details.extend(
                (!steps.is_empty() && thing.field(FieldId::NOTE).is_none()).then(|| format!("{lead}: {steps}")),
            );
        }
        (price, details)
    }

    fn things(&mut self) {
        let game = self.game;
        let mut groups: std::collections::BTreeMap<(bool, String), Vec<Vec<Cell>>> = Default::default();
        // A version for each weapon would bury the weapons.
        for (id, thing) in game.things.iter_enumerated().filter(|&(id, _)| game.counts_as(id).count() < 3) {
            let (price, details) = self.details(id);
            let section = if thing.is_item() { "items" } else { "features" };
            let name = Cell::plain(&thing.name).marked(
                self.is_changed(&[section, &thing.id]) || thing.tags.iter().any(|tag| self.is_changed(&["every", tag])),
            );
            let group = thing.tags.iter().rev().nth(1).map_or(String::new(), |tag| words::title(tag));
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
            let most = prose::at(game, game.functions[thing.field(gauge.most)?].body.span);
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

    fn actions(&mut self) {
        self.blocks.extend((!self.ruleset.actions.is_empty()).then(|| Block::Heading("Actions".to_owned())));
        for (name, action) in
            self.ruleset.actions.iter().filter(|(_, action)| !action.hidden && !is_left_out(&action.wording))
        {
            self.blocks.push(Block::Subheading(words::title(name)));
            let is_changed = self.is_changed(&["actions", name]);
            if let Some(wording) = action.wording.as_ref().filter(|wording| self.is_new(wording.span) || !is_changed) {
                self.blocks.push(Block::Paragraph(Cell::plain(&**wording).marked(is_changed)));
                continue;
            }
            let about = action
                .about
                .as_ref()
                .map(|about| Block::Paragraph(Cell::plain(&**about).marked(self.is_new(about.span))));
            self.blocks.extend(about);
            let bounds = |(input, declared): &(Text, declarations::Input)| {
                let parts = [("at least", &declared.min), ("at most", &declared.max)]
                    .into_iter()
                    .filter_map(|(word, bound)| Some(format!("{word} {}", self.written(bound.as_ref()?))));
                Some(words::list(parts.collect::<Vec<_>>(), "and"))
                    .filter(|_| declared.max.is_some())
                    .map(|range| format!("{} is {range}", input.replace('_', " ")))
            };
            let needs: Vec<String> = action
                .requires
                .iter()
                .map(|requirement| self.written(&requirement.rule))
                .chain(action.inputs.iter().filter_map(bounds))
                .collect();
            let is_changed =
                self.is_changed(&["actions", name, "requires"]) || self.is_changed(&["actions", name, "inputs"]);
            self.blocks.extend((!needs.is_empty()).then(|| {
                Block::Paragraph(Cell::plain(format!("Only if {}.", needs.join("; and "))).marked(is_changed))
            }));
            self.blocks.push(Block::Steps(self.steps(&action.steps)));
        }
    }
}
