//! A sheet to be played from: each row can be opened, and some can be rolled at a touch.

use serde::Serialize;

use super::form::Opened;
use super::model::{Basis, Body, Boxes, Figure, Listed, Section};
use super::topic::{Meant, Topic};
use super::{Depth, RollInfo, handling, rolls, things};
use crate::compile::Rules;
use crate::diagnostic::{Report, words};
use crate::eval::{Dialogue, Evaluator, Outcome, Reply};
use crate::game::*;
use crate::play::{Campaign, Character, Party, Request, Task, is_due};

/// A character sheet whose rows know what they stand for.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Living {
    /// The heading.
    pub title: String,
    /// The line under it.
    pub subtitle: String,
    /// As on the [`Sheet`](super::Sheet).
    pub warnings: Vec<String>,

    /// The sections that have anything in them.
    pub panels: Vec<Panel>,
}

/// A section of a [`Living`] sheet.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Panel {
    /// Its heading.
    pub title: String,
    /// How it is laid out.
    pub kind: PanelKind,
    /// What it shows. A paragraph is a row with only a name.
    pub rows: Vec<Row>,
}

/// How a [`Panel`] is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PanelKind {
    /// Values in boxes.
    Scores,
    /// Values with their labels.
    Values,
    /// Things, or other entries.
    List,
    /// Paragraphs.
    Text,
}

/// A figure, an entry of a list or a row of a table.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// What it is called.
    pub name: String,
    /// The same, where there is little room.
    pub short: String,
    /// As it is shown, if it has one.
    pub value: String,
    /// The most that it can be.
    pub most: Option<String>,
    /// How much of that it is, from 0 to 100, where both are whole numbers.
    pub share: Option<i64>,
    /// Small text that goes with it.
    pub note: String,
    /// Each column's heading, and what is under it.
    pub cells: Vec<(String, String)>,
    /// Its uses and tracks.
    pub boxes: Vec<Boxes>,
    /// Whether it is an item that is held.
    pub is_item: bool,
    /// For a whole number, what formulas call it.
    pub number_name: Option<String>,
    /// What [`Character::detail`] takes.
    pub topic: Option<Topic>,
    /// The one thing that a player would do with it.
    pub shortcut: Option<Shortcut>,
    #[serde(skip)]
    pub(super) basis: Basis,
}

/// Something that can be done with a [`Row`] with nothing more to say.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verb", rename_all = "lowercase")]
pub enum Shortcut {
    /// Runs an action.
    Action {
        /// Its name.
        action: String,
        /// As a player reads it.
        title: String,
        /// The name of the input that the row is, and its answer.
        input: Option<(String, String)>,
    },
    /// Rolls a formula.
    Roll {
        /// The name of a roll.
        formula: String,
    },
    /// Runs the thing's steps for using it.
    Use,
    /// Spends a use.
    Spend {
        /// The name of the state.
        state: String,
    },
}

fn figure(Figure { label, short, value, beside, most, boxes, .. }: Figure) -> Row {
    let whole = |text: &str| crate::value::Decimal::parse_whole(text).map(i128::from);
    let share = whole(&value).zip(most.as_deref().and_then(whole).filter(|&most| most > 0));
    let share = share.map(|(value, most)| (value * 100 / most).clamp(0, 100) as i64);
    Row {
        share,
        name: label,
        short,
        value,
        most,
        note: beside.unwrap_or_default(),
        boxes: Vec::from_iter(boxes),
        ..Row::default()
    }
}

fn panel(eval: &mut Evaluator, Section { title, body, bases, .. }: Section) -> Outcome<Panel> {
    let listed = |Listed { name, note, boxes }| Row { name, note, boxes, ..Row::default() };
    let is_table = matches!(body, Body::Table(_));
    let (kind, mut rows): (_, Vec<Row>) = match body {
        Body::Scores(figures) => (PanelKind::Scores, figures.into_iter().map(figure).collect()),
        Body::Values(figures) => (PanelKind::Values, figures.into_iter().map(figure).collect()),
        Body::Gear(entries) | Body::List(entries) => (PanelKind::List, entries.into_iter().map(listed).collect()),
        Body::Text(lines) | Body::Story(lines) => {
            (PanelKind::Text, lines.into_iter().map(|name| Row { name, ..Row::default() }).collect())
        }
        Body::Table(table) => {
            let row = |row: &Vec<String>| {
                let cells = table[0].iter().cloned().zip(row.iter().cloned()).skip(1);
                // The column of boxes has no heading, and they are drawn afresh.
                let cells = cells.filter(|(heading, cell)| {
                    !cell.is_empty() && (!heading.is_empty() || !cell.contains(['□', '■', '◩']))
                });
                Row { name: row.first().cloned().unwrap_or_default(), cells: cells.collect(), ..Row::default() }
            };
            (PanelKind::List, table.iter().skip(1).map(row).collect())
        }
    };
    for (row, basis) in rows.iter_mut().zip(bases) {
        let meant = Meant::of(basis, eval.game());
        (row.basis, row.topic) = (basis, Some(meant.topic(&eval.world, &row.name)));
        if let Basis::Value(value) = basis {
            let ValueDef { name, ty, .. } = &eval.game().values[value];
            row.number_name = (*ty == Type::Number).then(|| name.clone());
        }
        if let Meant::Thing(thing) = meant {
            row.is_item = eval.game().things[ThingId::of(thing)].is_item() && eval.world.member().find(thing).is_some();
            if is_table {
                row.boxes = things::state(eval, thing)?.1;
            }
        }
    }
    Ok(Panel { title, kind, rows })
}

/// Finds the shortcut of each row.
struct Shortcuts<'g> {
    /// Only those that roll dice, since nothing else should happen at one touch.
    actions: Vec<Opened<'g>>,
    rolls: Vec<(RollInfo, Vec<ValueId>)>,
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

impl<'g> Shortcuts<'g> {
    fn new(eval: &mut Evaluator<'g>, rules: &Rules) -> Self {
        let (game, mut actions) = (eval.game(), Opened::all(eval));
        actions.retain(|opened| {
            let mut steps = game.instructions_from(opened.action.routine);
            !opened.is_advance() && steps.any(|step| step.does.exprs().iter().any(|expr| expr.rolls))
        });
        Self { actions, rolls: rules.rolls_using() }
    }

    fn of(&self, eval: &mut Evaluator, row: &Row) -> Outcome<Option<Shortcut>> {
        eval.work = 0;
        let (game, meant) = (eval.game(), Meant::behind(row.basis, eval.game()));
        let (mut has_action, mut open) = (false, Vec::new());
        // An action for what the member has is likelier to be meant than one that takes anything.
        for takes_any in [false, true] {
            if has_action {
                break;
            }
            for opened in &self.actions {
                let given = opened
                    .taking(eval, meant)
                    .filter(|&(place, _)| opened.needs_only(place) && opened.takes_any(game, place) == takes_any);
                has_action |= given.is_some();
                open.extend(
                    given.filter(|&given| opened.barred_with(eval, given).is_none()).map(|given| (opened, given)),
                );
                if open.len() > 1 {
                    break;
                }
            }
        }
        if let [(opened, given)] = open[..] {
            let action = opened.action.name.clone();
            return Ok(Some(Shortcut::Action {
                title: words::title(&action),
                action,
                input: Some(opened.answer(eval, given)),
            }));
        }
        if let Some(opened) =
            self.actions.iter().find(|opened| opened.is_named_after(eval.game(), meant) && opened.is_ready())
        {
            return Ok(Some(Shortcut::Action {
                action: opened.action.name.clone(),
                title: "Roll".to_owned(),
                input: None,
            }));
        }
        Ok(match meant {
            Meant::Value(value) => {
                only(self.rolls.iter().filter(|(roll, used)| roll.inputs.is_empty() && used[..] == [value]))
                    .map(|(roll, _)| Shortcut::Roll { formula: roll.formula.clone() })
            }
            Meant::Thing(thing)
                if row.is_item
                    && !has_action
                    && let Some(roll) = only(rolls::dice_of(eval.game(), thing).into_iter()) =>
            {
                Some(Shortcut::Roll { formula: roll.formula })
            }
            Meant::Thing(thing) if !row.boxes.is_empty() => {
                let uses =
                    only(handling::gauges(eval, thing)?.into_iter()).filter(|gauge| gauge.is_uses && gauge.value > 0);
                let can_use = eval.game().things[ThingId::of(thing)].field(FieldId::ON_USE).is_some();
                uses.filter(|_| can_use || !row.is_item)
                    .map(|uses| if can_use { Shortcut::Use } else { Shortcut::Spend { state: uses.state } })
            }
            _ => None,
        })
    }
}

impl Character<'_, '_> {
    pub(super) fn build_living(&mut self) -> Outcome<Living> {
        let sheet = self.build_sheet(Depth::Figures)?;
        let sections = sheet.sections.into_iter().filter(|section| !section.body.is_empty());
        let panels = sections.map(|section| panel(self.eval(), section)).collect::<Outcome<_>>()?;
        Ok(Living { title: sheet.title, subtitle: sheet.subtitle, warnings: sheet.warnings, panels })
    }

    /// The sheet, only to be read.
    pub fn living(&mut self) -> Result<Living, Report> {
        self.build_living().map_err(|problem| self.party.game().sources.report(problem))
    }

    /// The sheet with its shortcuts. `rules` are the party's own.
    pub fn playable(&mut self, rules: &Rules) -> Result<Living, Report> {
        let (mut living, eval) = (self.living()?, self.eval());
        let shortcuts = Shortcuts::new(eval, rules);
        for row in
            living.panels.iter_mut().filter(|panel| panel.kind != PanelKind::Scores).flat_map(|panel| &mut panel.rows)
        {
            row.shortcut = shortcuts.of(eval, row).map_err(|problem| rules.report(problem))?;
        }
        Ok(living)
    }

    /// Whether an advance is waiting.
    pub fn is_due(&mut self) -> bool {
        is_due(self.eval()).unwrap_or(false)
    }
}

impl Campaign {
    /// The sheet of a character who is being made, where some replies leave a question open. What has no value yet
    /// is left out.
    pub fn sheet_so_far(&self, request: &Request, replies: &[Reply]) -> Option<Living> {
        let Task::Make(options, count) = &request.task else { return None };
        let (mut dialogue, mut sheet) = (Dialogue::new(request.asks, request.real_dice, replies), None);
        let first = MemberId::new(self.members().count() + 1);
        let mut look = |party: &mut Party| {
            party.eval.world.touch();
            sheet = party
                .eval
                .world
                .run
                .members
                .get(first)
                .is_some()
                .then(|| party.member(first).build_living().ok())
                .flatten();
        };
        drop(self.make(options, *count, &mut dialogue, &mut look));
        let mut sheet = sheet?;
        for panel in sheet.panels.iter_mut().filter(|panel| panel.kind == PanelKind::Values) {
            panel.rows.retain(|row| !row.value.is_empty());
        }
        sheet.panels.retain(|panel| !panel.rows.is_empty());
        // A limit is about a finished character.
        Some(Living { warnings: Vec::new(), ..sheet })
    }
}
