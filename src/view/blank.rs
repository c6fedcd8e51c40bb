//! An empty sheet, to be filled in by hand.
//!
//! It is the layout for a member who has nothing yet. So what every member has, such as a list of skills, is
//! printed, and all else is left open.

use super::model::{Body, Boxes, Figure, Section, Sheet};
use super::things::{self, smooth};
use crate::eval::{Outcome, if_any};
use crate::game::*;
use crate::play::Character;

/// The empty lines for a list that grows in play, for gear, and for prose.
const LIST_LINES: usize = 3;
const GEAR_LINES: usize = 8;
const PROSE_LINES: usize = 3;

fn open(label: &str) -> Figure {
    Figure { label: smooth(label.to_owned()), short: smooth(label.to_owned()), ..Figure::default() }
}

impl Character<'_, '_> {
    pub(crate) fn blank_sheet(&mut self) -> Outcome<Sheet> {
        let (game, kind) = (self.party.game(), self.eval().world.member().kind);
        let mut sections = Vec::new();
        // What the heading would tell needs a place too.
        let heading = game.layout.title.into_iter().chain(game.layout.subtitle).map(Read::Function);
        let is_laid_out = |id: &ValueId| {
            game.layout.sections.iter().any(|section| match &section.content {
                Content::Scores { scores, .. } => scores.contains(id),
                Content::Values(lines) => lines.iter().any(|line| matches!(line, Line::Value(own) if own == id)),
                _ => false,
            })
        };
        let told = game.all_reads(heading);
        let is_told = |id: ValueId| {
            told.contains(&Read::Stored(id))
                && !game.values[id].is_hidden
                && !matches!(game.values[id].source, ValueSource::Switch)
        };
        let about =
            game.stats().map(|(id, _)| id).filter(|&id| id == ValueId::NAME || is_told(id) && !is_laid_out(&id));
        let about = about.filter_map(|id| self.open_figure(id, kind).transpose()).collect::<Outcome<_>>()?;
        sections.push(Section::new("", Body::Values(about)));
        for layout in game.layout.sections.iter().filter(|layout| layout.kinds.contains(&kind)) {
            let (body, lines) = self.open_body(&layout.content, kind)?;
            let own_lines = if_any(layout.blank.map_or(Ok(0), |blank| self.eval().call(blank, &[])))?.unwrap_or(0);
            let blank = lines.max(own_lines.clamp(0, crate::limits::BLANK_LINES) as usize);
            sections.push(Section {
                blank,
                new_page: layout.new_page,
                ..Section::new(&smooth(layout.title.clone()), body)
            });
        }
        sections.push(Section { blank: PROSE_LINES, ..Section::new("Notes", Body::Text(Vec::new())) });
        sections.retain(|section| !section.body.is_empty() || section.blank > 0);
        let title = if kind == KindId::CHARACTER {
            "Character sheet".to_owned()
        } else {
            smooth(game.kinds[kind].name.clone())
        };
        Ok(Sheet { title, sections, ..Sheet::default() })
    }

    /// Nothing for a value that this kind of member lacks.
    fn open_figure(&mut self, id: ValueId, kind: KindId) -> Outcome<Option<Figure>> {
        let (game, eval) = (self.party.game(), self.eval());
        let (value, reads) = (&game.values[id], game.all_reads([Read::Value(id)]));
        let is_lacking = |(stat, value): (ValueId, &ValueDef)| {
            value.owner == Owner::Member
                && !game.kinds[kind].has(stat)
                && (stat == id || reads.contains(&Read::Stored(stat)))
        };
        if game.stats().any(is_lacking) {
            return Ok(None);
        }
        let most =
            value.bounds().max.filter(|_| value.ticks.is_some()).map(|max| if_any(eval.call(max, &[]))).transpose()?;
        let boxes =
            most.flatten().zip(value.ticks).and_then(|(most, ticks)| Boxes::new(String::new(), 0, most / ticks, ticks));
        let short = if value.name.starts_with(char::is_uppercase) { &value.name } else { &value.label };
        let is_number = value.ty.is_numeric() || value.ty == Type::Flag;
        Ok(Some(Figure { short: short.clone(), boxes, changes: is_number, ..open(&value.label) }))
    }

    /// Text that is the same for everybody.
    fn fixed(&mut self, text: FunctionId) -> Outcome<Option<String>> {
        let is_fixed = self.party.game().functions[text].body.as_const().is_some();
        is_fixed.then(|| self.eval().write_call(text, &[]).map(smooth)).transpose()
    }

    /// With the number of empty lines that follow it.
    fn open_body(&mut self, content: &Content, kind: KindId) -> Outcome<(Body, usize)> {
        Ok(match content {
            Content::Scores { scores, .. } => {
                let scores = scores.iter().filter_map(|&id| self.open_figure(id, kind).transpose());
                (Body::Scores(scores.collect::<Outcome<_>>()?), 0)
            }
            Content::Values(lines) => {
                let line = |line: &Line| match line {
                    Line::Value(id) => self.open_figure(*id, kind).transpose(),
                    Line::Written(label, text) => {
                        Some(self.fixed(*text).map(|value| Figure { value: value.unwrap_or_default(), ..open(label) }))
                    }
                };
                (Body::Values(lines.iter().filter_map(line).collect::<Outcome<_>>()?), 0)
            }
            Content::Text(texts) => {
                let fixed: Vec<String> =
                    texts.iter().filter_map(|&text| self.fixed(text).transpose()).collect::<Outcome<_>>()?;
                let lines = if fixed.len() < texts.len() { PROSE_LINES } else { 0 };
                (Body::Text(fixed), lines)
            }
            Content::Story => (Body::Story(Vec::new()), PROSE_LINES),
            Content::List { list, columns, .. } => self.open_list(*list, columns)?,
        })
    }

    fn open_list(&mut self, list: FunctionId, columns: &[(String, FunctionId)]) -> Outcome<(Body, usize)> {
        let (game, eval) = (self.party.game(), self.eval());
        let ty = game.functions[list].body.ty.entry().unwrap_or(&Type::Unknown);
        let entries = if_any(eval.in_frame(list, &[], |eval, list| eval.list(list)))?.unwrap_or_default();
        let names: Vec<String> = entries.iter().map(|&entry| things::name(eval, entry, ty)).collect();
        let is_gear = game.sources.quote(game.functions[list].body.span).starts_with("items");
        let lines = match (game.constant_list(&game.functions[list].body), is_gear) {
            (Some(_), _) => 0,
            (None, true) => GEAR_LINES,
            (None, false) => LIST_LINES,
        };
        if columns.iter().any(|(heading, _)| !heading.is_empty()) {
            let headings =
                std::iter::once(String::new()).chain(columns.iter().map(|(heading, _)| smooth(heading.clone())));
            let row = |name| std::iter::once(name).chain(columns.iter().map(|_| String::new())).collect();
            let rows = names.into_iter().chain((0..lines).map(|_| String::new())).map(row);
            return Ok((Body::Table(std::iter::once(headings.collect()).chain(rows).collect()), 0));
        }
        if columns.is_empty() && lines > 0 {
            return Ok((Body::List(Vec::new()), lines));
        }
        let lines = if names.is_empty() { lines } else { 0 };
        Ok((Body::Values(names.iter().map(|name| Figure { changes: true, ..open(name) }).collect()), lines))
    }
}
