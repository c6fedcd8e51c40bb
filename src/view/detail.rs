//! One row of a sheet, opened: why it is what it is, and what can be done with it.

use serde::Serialize;

use super::form::Opened;
use super::model::Basis;
use super::topic::{Meant, Topic};
use super::{ActionForm, Held, PanelKind, RollInfo, Row, handling};
use crate::compile::Rules;
use crate::diagnostic::Report;
use crate::eval::{Outcome, describe, if_any};
use crate::game::*;
use crate::play::{ADVANCE, Character};
use crate::record::Why;

/// All about one [`Topic`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Detail {
    /// Each row of the sheet that shows it. There is at least one.
    pub rows: Vec<Row>,
    /// What it does, where its rows do not say.
    pub about: String,
    /// How each of its numbers came about.
    pub reasons: Vec<Reason>,
    /// The actions that take it, or that change it by an amount. The likeliest is first.
    pub actions: Vec<ActionForm>,
    /// The rolls that use it.
    pub rolls: Vec<RollInfo>,
    /// For a stat, how it can be changed by hand.
    pub stat: Option<Adjustable>,
    /// For a thing that is held, what can be done with it.
    pub held: Option<Held>,
}

/// How a number of a [`Detail`] came about.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The section or column that it stands under.
    pub label: String,
    /// Its sum, and those of its parts.
    pub why: Why,
}

/// A stat that can be set by hand.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adjustable {
    /// As formulas call it.
    pub name: String,
    /// What it counts.
    pub measure: Measure,
    /// As it is stored, without bonuses.
    pub stored: String,
    /// Whether it goes up and down in play, or is a player's own words, so that its player keeps it.
    pub is_resource: bool,
    /// Whether it is drawn as boxes.
    pub is_track: bool,
}

/// What an [`Adjustable`] stat counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Whole numbers.
    Number,
    /// Numbers with fractions.
    Decimal,
    /// The member's own money.
    Purse,
    /// Any other money.
    Money,
    /// Yes or no.
    Flag,
    /// Words.
    Text,
    /// Anything else, which takes a formula.
    Other,
}

fn sets(game: &Game, action: &Action, stat: ValueId) -> bool {
    game.instructions_from(action.routine).any(|step| step.does.stats_set().contains(&stat))
}

fn is_resource(game: &Game, stat: ValueId) -> bool {
    let (definition, bounds) = (&game.values[stat], game.values[stat].bounds());
    let follows_another = bounds.max.is_some_and(|max| game.functions[max].body.as_const().is_none());
    let is_grown = game.action(ADVANCE).is_some_and(|advance| sets(game, advance, stat));
    let is_kept = follows_another || definition.is_tallied || definition.ticks.is_some() || game.money == Some(stat);
    let is_written = |step: &Instruction| {
        matches!(&step.does, Does::Choose(choose) if choose.is_open) && step.does.stats_set() == [stat]
    };
    if definition.ty == Type::Text {
        return stat != ValueId::NAME
            && definition.set_by.is_empty()
            && game.routines.iter().flat_map(|routine| &routine.code).any(is_written);
    }
    matches!(definition.source, ValueSource::Stat(_))
        && definition.set_by.is_empty()
        && !definition.is_hidden
        && (definition.ty.is_numeric() || definition.ty == Type::Flag)
        && (is_kept || bounds.start.is_some() && !is_grown)
}

impl Character<'_, '_> {
    /// A stat by its name. Nothing for a formula, or for a stat that this member lacks.
    pub fn adjustable(&mut self, name: &str) -> Option<Adjustable> {
        let (game, eval) = (self.party.game(), self.eval());
        let stat = game.value(name).filter(|stat| stat.index() < game.stat_count)?;
        let ValueDef { name, ty, span, .. } = &game.values[stat];
        let stored = eval.stored(stat, *span).ok()?;
        let measure = match ty {
            Type::Number => Measure::Number,
            Type::Decimal => Measure::Decimal,
            Type::Money if game.money == Some(stat) => Measure::Purse,
            Type::Money => Measure::Money,
            Type::Flag => Measure::Flag,
            Type::Text => Measure::Text,
            _ => Measure::Other,
        };
        let stored = if *ty == Type::Flag { (stored != 0).to_string() } else { eval.world.show(stored, ty) };
        Some(Adjustable {
            name: name.clone(),
            measure,
            stored,
            is_resource: is_resource(game, stat),
            is_track: game.values[stat].ticks.is_some(),
        })
    }

    /// The member's money, if it has a purse.
    pub fn purse(&mut self) -> Option<Adjustable> {
        let game = self.party.game();
        self.adjustable(&game.values[game.money?].name)
    }

    fn reasons(&mut self, section: &str, basis: Basis) -> Outcome<Vec<Reason>> {
        let (game, mut texts) = (self.party.game(), Vec::new());
        match basis {
            Basis::Value(value) => return Ok(vec![Reason { label: String::new(), why: self.why_value(value)? }]),
            Basis::Line(text) => texts.push((String::new(), text, None)),
            Basis::Entry(Some(place), entry) => {
                if let Content::List { columns, beside, .. } = &game.layout.sections[place].content {
                    let columns =
                        columns.iter().map(|(heading, text)| (&**heading, *text)).chain(beside.map(|text| ("", text)));
                    let label = |heading: &str| if heading.is_empty() { section } else { heading }.to_owned();
                    texts.extend(columns.map(|(heading, text)| (label(heading), text, Some(entry))));
                }
            }
            Basis::Entry(None, _) | Basis::Nothing => {}
        }
        let mut reasons = Vec::new();
        for (label, text, entry) in texts {
            let whys = if_any(self.why_figures(text, entry.as_slice()))?.unwrap_or_default();
            reasons.extend(whys.into_iter().map(|why| Reason { label: label.clone(), why }));
        }
        Ok(reasons)
    }

    fn build_detail(&mut self, topic: &Topic, rules: &Rules) -> Outcome<Option<Detail>> {
        let (game, mut rows, mut reasons, mut is_score) = (self.party.game(), Vec::new(), Vec::new(), false);
        for panel in self.build_living()?.panels {
            for row in panel.rows.into_iter().filter(|row| row.topic.as_ref() == Some(topic)) {
                reasons.extend(self.reasons(&panel.title, row.basis)?);
                is_score |= panel.kind == PanelKind::Scores;
                rows.push(row);
            }
        }
        let mut told = rustc_hash::FxHashSet::default();
        reasons.retain(|reason| told.insert(reason.why.text.clone()));
        let Some(meant) = rows.first().map(|row| Meant::behind(row.basis, game)) else { return Ok(None) };
        let value = if let Meant::Value(value) = meant { Some(value) } else { None };
        let stat = value.and_then(|value| self.adjustable(&game.values[value].name));
        let (eval, mut actions) = (self.eval(), Vec::new());
        for opened in Opened::all(eval).iter().filter(|opened| !opened.is_advance()) {
            let given = opened.taking(eval, meant);
            let changes = |value: ValueId| opened.takes_amount() && sets(game, opened.action, value);
            if given.is_some() || opened.is_named_after(game, meant) || value.is_some_and(changes) {
                actions.push((
                    given.is_some_and(|(place, _)| opened.takes_any(eval.game(), place)),
                    opened.form(eval, given),
                ));
            }
        }
        actions.sort_by_key(|(takes_any, form)| (*takes_any, form.barred.is_some()));
        let actions: Vec<ActionForm> = actions.into_iter().map(|(_, form)| form).collect();
        let roll = |(roll, used): (RollInfo, Vec<ValueId>)| match (value?, &roll.inputs[..]) {
            (value, []) if used.contains(&value) => Some(roll),
            (value, [_]) if is_score => Some(RollInfo {
                formula: format!("{}({})", roll.formula, game.values[value].name),
                inputs: Vec::new(),
                ..roll
            }),
            _ => None,
        };
        let rolls = match meant {
            Meant::Thing(thing) if actions.is_empty() => super::rolls::dice_of(game, thing),
            _ => rules.rolls_using().into_iter().filter_map(roll).collect(),
        };
        let (about, held) = match meant {
            Meant::Thing(thing) => {
                let is_new = |part: &String| {
                    !rows
                        .iter()
                        .any(|row| row.note.contains(part) || row.cells.iter().any(|(_, cell)| cell.contains(part)))
                };
                let about: Vec<String> = describe::describe(eval, thing).into_iter().filter(is_new).collect();
                (about.join("; "), handling::held(eval, thing)?)
            }
            _ => Default::default(),
        };
        Ok(Some(Detail { rows, about, reasons, actions, rolls, stat, held }))
    }

    /// Nothing if the sheet no longer has it. `rules` are the party's own.
    pub fn detail(&mut self, topic: &Topic, rules: &Rules) -> Result<Option<Detail>, Report> {
        self.build_detail(topic, rules).map_err(|problem| rules.report(problem))
    }
}
