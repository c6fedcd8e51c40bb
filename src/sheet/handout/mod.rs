//! A player's handout, made from a ruleset as it is written, so that it cannot drift from it.

mod changes;
mod document;
mod steps;
mod tables;
mod things;

pub use document::Handout;
use document::{Block, Cell};

use crate::compile::Rules;
use crate::diagnostic::{Key, Span, Text, words};
use crate::eval::{Evaluator, Luck, Outcome, prose};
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
    let divides = |function: &Function| {
        function.body.any(|part| matches!(part.op, Op::Arithmetic(crate::value::Arithmetic::Divide, _)))
    };
    let rounding = "Where these rules divide a whole number, round down unless they say otherwise.";
    handout.blocks.extend(game.functions.iter().any(divides).then(|| Block::Paragraph(Cell::plain(rounding))));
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
        for entry in node.entries().iter().filter(|entry| &*entry.key != "wording") {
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

    fn is_helper(&self, name: &str) -> bool {
        self.ruleset.game.helpers.iter().any(|helper| Key::same(helper, name))
    }

    fn actions(&mut self) {
        let is_shown = |(_, action): &&(Text, declarations::Action)| !action.hidden && !is_left_out(&action.wording);
        let actions: Vec<_> = self.ruleset.actions.iter().filter(is_shown).collect();
        self.blocks.extend((!actions.is_empty()).then(|| Block::Heading("Actions".to_owned())));
        for (name, action) in actions {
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
                declared
                    .max
                    .is_some()
                    .then(|| words::list(parts.collect::<Vec<_>>(), "and"))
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
