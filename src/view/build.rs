//! Fills in a ruleset's layout for one member. What the member has no value for is left out.

use rustc_hash::FxHashSet;

use super::model::{Basis, Body, Boxes, Figure, Listed, Section, Sheet};
use super::things::{self, smooth};
use crate::diagnostic::words;
use crate::eval::{Outcome, Tense, conditions, describe, if_any};
use crate::game::*;
use crate::play::Character;

/// Whether each figure carries the tree of how it came about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Figures,
    Explained,
}

struct Builder<'c, 'p, 'g> {
    character: &'c mut Character<'p, 'g>,
    game: &'g Game,
    depth: Depth,
    /// The things that a section has shown, and those that a table has given in detail.
    shown: FxHashSet<ThingId>,
    tabled: FxHashSet<ThingId>,
    /// The one thing that the list at hand has copies of.
    pattern: Option<ThingId>,
    /// The place in the layout of the section at hand, and what each of its parts so far stands for.
    place: Option<usize>,
    bases: Vec<Basis>,
}

impl Character<'_, '_> {
    pub(crate) fn build_sheet(&mut self, depth: Depth) -> Outcome<Sheet> {
        Builder {
            game: self.party.game(),
            character: self,
            depth,
            shown: FxHashSet::default(),
            tabled: FxHashSet::default(),
            pattern: None,
            place: None,
            bases: Vec::new(),
        }
        .sheet()
    }
}

impl<'g> Builder<'_, '_, 'g> {
    fn text(&mut self, text: FunctionId, arguments: &[i64]) -> Outcome<Option<String>> {
        if let Op::Text(holes) = &self.game.functions[text].body.op {
            let listed = holes
                .iter()
                .filter_map(|hole| if let Op::Held(things) = &hole.op { self.game.named_things(things) } else { None });
            self.shown.extend(listed.flat_map(|things| self.game.with_versions(things)));
        }
        let eval = &mut self.character.party.eval;
        Ok(if_any(eval.unseen(|eval| eval.write_call(text, arguments)))?.map(smooth).filter(|text| !text.is_empty()))
    }

    fn sheet(&mut self) -> Outcome<Sheet> {
        let (game, member) = (self.game, self.character.eval().world.member());
        let (kind, is_retired) = (member.kind, member.retired);
        let mut heading = |text: Option<FunctionId>| {
            text.filter(|_| kind != KindId::PARTY).map(|text| self.text(text, &[])).transpose().map(Option::flatten)
        };
        let (title, subtitle, line) =
            (heading(game.layout.title)?, heading(game.layout.subtitle)?, heading(game.layout.line)?);
        let title = title.unwrap_or_else(|| smooth(self.character.name().to_owned()));
        let kind_name = Some(smooth(game.kinds[kind].name.clone())).filter(|name| kind.index() > 1 && *name != title);
        let subtitle = kind_name
            .into_iter()
            .chain(subtitle)
            .chain(is_retired.then(|| "Out of play".to_owned()))
            .collect::<Vec<_>>()
            .join(" · ");
        let mut sections = Vec::new();
        for (place, layout) in
            game.layout.sections.iter().enumerate().filter(|(_, layout)| layout.kinds.contains(&kind))
        {
            self.place = Some(place);
            let is_wanted =
                if_any(layout.when.map_or(Ok(1), |when| self.character.party.eval.call(when, &[])))?.unwrap_or(0) != 0;
            if is_wanted {
                let blank = if_any(layout.blank.map_or(Ok(0), |blank| self.character.party.eval.call(blank, &[])))?;
                let grows = matches!(&layout.content, Content::List { list, .. }
                    if game.constant_list(&game.functions[*list].body).is_none());
                let body = self.body(&layout.content)?;
                sections.push(Section {
                    blank: blank.unwrap_or(0).clamp(0, crate::limits::BLANK_LINES) as usize,
                    new_page: layout.new_page,
                    grows,
                    ..self.section(&smooth(layout.title.clone()), body)
                });
            }
        }
        self.place = None;
        if kind == KindId::PARTY && sections.is_empty() {
            let is_off = |(id, value): &(ValueId, Option<i64>)| {
                matches!(game.values[*id].source, ValueSource::Switch) && *value == Some(0)
                    || game.values[*id].is_hidden
            };
            let lines = self
                .character
                .own_values()?
                .into_iter()
                .filter(|value| !is_off(value))
                .map(|(id, _)| Line::Value(id))
                .collect();
            let body = self.body(&Content::Values(lines))?;
            sections.push(self.section("Shared", body));
        }
        self.add_the_rest(&mut sections)?;
        sections.retain(|section| !section.body.is_empty() || section.blank > 0);
        Ok(Sheet { title, subtitle, line, sections, warnings: self.warnings()? })
    }

    fn section(&mut self, title: &str, body: Body) -> Section {
        Section { bases: std::mem::take(&mut self.bases), ..Section::new(title, body) }
    }

    /// Whatever the layout says, nothing that is held goes unseen.
    fn add_the_rest(&mut self, sections: &mut Vec<Section>) -> Outcome<()> {
        let shown = self.shown.clone();
        let items = self.character.party.eval.held(|id, thing| thing.is_item() && !shown.contains(&id))?;
        let entries = items.iter().map(|&item| self.listed(item, &Type::Thing, None)).collect::<Outcome<_>>()?;
        let has_gear = sections.iter().any(|section| matches!(section.body, Body::Gear(_)));
        sections.push(self.section(if has_gear { "Other gear" } else { "Gear" }, Body::Gear(entries)));
        let party = &mut self.character.party;
        let is_kept_in_stat = |id: ThingId| {
            self.game.stats().any(|(stat, value)| {
                value.ty == Type::Thing && party.eval.world.member().stats[stat.index()] == id.value()
            })
        };
        let named: FxHashSet<ThingId> = party
            .eval
            .world
            .member()
            .held
            .iter()
            .map(|holding| holding.thing)
            .filter(|&id| !shown.contains(&id) && !is_kept_in_stat(id))
            .collect();
        let features = party.eval.held(|id, thing| !thing.is_item() && named.contains(&id))?;
        let entries =
            features.iter().map(|&feature| self.listed(feature, &Type::Thing, None)).collect::<Outcome<_>>()?;
        sections.push(self.section("Also", Body::List(entries)));
        let party = &self.character.party;
        let leftovers = party.binding.leftovers_of(self.character.member);
        let entries = leftovers
            .map(|leftover| Listed {
                name: smooth(leftover.shown.clone()),
                note: "no longer in the ruleset".to_owned(),
                boxes: Vec::new(),
            })
            .collect();
        sections.push(Section::new("Kept", Body::List(entries)));
        let notes = party.binding.bound.get(self.character.member).into_iter().flat_map(|bound| &bound.notes);
        let numbered = (1..).zip(notes).map(|(number, note)| smooth(format!("{number}. {note}")));
        sections.push(Section::new("Notes", Body::Text(numbered.collect())));
        Ok(())
    }

    fn warnings(&mut self) -> Outcome<Vec<String>> {
        let (game, eval) = (self.game, &mut self.character.party.eval);
        let mut warnings = Vec::new();
        for breach in conditions::breaches(eval)? {
            let condition = game.limits[breach.limit].condition;
            warnings.push(match conditions::message_of(eval, condition, &[])? {
                Some(message) => message,
                None => format!(
                    "{}: {}",
                    words::title(&game.limits[breach.limit].name),
                    conditions::figures_of(eval, condition, &[], Tense::Is)?
                ),
            });
        }
        for thing in eval
            .world
            .member()
            .held
            .iter()
            .filter(|holding| holding.equipped > 0)
            .map(|holding| holding.thing)
            .collect::<Vec<_>>()
        {
            if let Some(condition) = eval.unmet_requirement(thing.value())? {
                warnings.push(format!(
                    "{} is equipped, but cannot be used: {}",
                    game.things[thing].name,
                    conditions::need_in_words(eval, condition, &[thing.value()])?
                ));
            }
        }
        let party = &self.character.party;
        let crowded = party.binding.crowded.iter().filter(|(member, ..)| *member == self.character.member);
        warnings.extend(crowded.map(|&(_, thing, slot)| {
            format!(
                "{} is not worn, since the {} slot is full",
                game.things[thing].name,
                game.slots[slot].name.replace('_', " ")
            )
        }));
        let capitalised =
            |text: String| text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect();
        Ok(warnings.into_iter().map(smooth).map(capitalised).collect())
    }

    fn body(&mut self, content: &Content) -> Outcome<Body> {
        Ok(match content {
            Content::Scores { scores, beside } => Body::Scores(
                scores.iter().filter_map(|&score| self.figure(score, *beside).transpose()).collect::<Outcome<_>>()?,
            ),
            Content::Values(lines) => {
                Body::Values(lines.iter().filter_map(|line| self.line(line).transpose()).collect::<Outcome<_>>()?)
            }
            Content::Text(texts) => {
                Body::Text(texts.iter().filter_map(|&text| self.text(text, &[]).transpose()).collect::<Outcome<_>>()?)
            }
            Content::Story => {
                let eval = &self.character.party.eval;
                Body::Story(
                    eval.world.member().story.iter().map(|&line| smooth(eval.world.text(line).to_owned())).collect(),
                )
            }
            Content::List { list, columns, sort, beside } => self.list(*list, columns, *sort, *beside)?,
        })
    }

    fn line(&mut self, line: &Line) -> Outcome<Option<Figure>> {
        match line {
            Line::Value(value) => self.figure(*value, None),
            Line::Written(label, text) => {
                let Some(value) = self.text(*text, &[])? else { return Ok(None) };
                let why = (self.depth == Depth::Explained)
                    .then(|| self.character.why_text(*text))
                    .transpose()?
                    .filter(|why| !why.parts.is_empty());
                self.bases.push(Basis::Line(*text));
                Ok(Some(Figure {
                    label: smooth(label.clone()),
                    short: smooth(label.clone()),
                    value,
                    why,
                    ..Figure::default()
                }))
            }
        }
    }

    fn figure(&mut self, id: ValueId, beside: Option<FunctionId>) -> Outcome<Option<Figure>> {
        let (game, eval) = (self.game, &mut self.character.party.eval);
        let definition = &game.values[id];
        let Some(value) = eval.value_if_any(id)? else { return Ok(None) };
        let count = definition
            .bounds()
            .max
            .filter(|_| definition.ticks.is_some())
            .map(|max| if_any(eval.call(max, &[])))
            .transpose()?
            .flatten();
        let boxes =
            count.zip(definition.ticks).and_then(|(most, ticks)| Boxes::new(String::new(), value, most / ticks, ticks));
        let coins = (Some(id) == game.money && game.currency.keeps_coins)
            .then(|| game.currency.show_purse(&eval.world.purse(eval.world.member())));
        let value = smooth(coins.flatten().unwrap_or_else(|| eval.world.show_value(id, value)));
        let most = definition
            .bounds()
            .max
            .filter(|&max| definition.ticks.is_some() || matches!(game.functions[max].body.op, Op::Value(_)));
        let most = most.map(|max| self.text(max, &[])).transpose()?.flatten();
        let beside = beside.map(|beside| self.text(beside, &[id.value()])).transpose()?.flatten();
        let why = (self.depth == Depth::Explained).then(|| self.character.why_value(id)).transpose()?;
        let is_short_name = definition.name.len() <= definition.label.len()
            && !definition.name.contains('_')
            && definition.name.starts_with(char::is_uppercase);
        let (label, changes) =
            (smooth(definition.label.clone()), most.is_some() || Some(id) == game.money || definition.is_tallied);
        self.bases.push(Basis::Value(id));
        Ok(Some(Figure {
            short: if is_short_name { definition.name.clone() } else { label.clone() },
            label,
            value,
            beside,
            most,
            boxes,
            changes,
            why,
        }))
    }

    fn list(
        &mut self,
        list: FunctionId,
        columns: &[(String, FunctionId)],
        sort: Option<FunctionId>,
        beside: Option<FunctionId>,
    ) -> Outcome<Body> {
        let (game, eval) = (self.game, &mut self.character.party.eval);
        let ty = game.functions[list].body.ty.entry().unwrap_or(&Type::Unknown);
        let entries = if_any(eval.in_frame(list, &[], |eval, list| eval.list(list)))?.unwrap_or_default();
        let mut ranked = entries
            .into_iter()
            .filter(|&entry| entry != crate::value::NONE)
            .map(|entry| {
                let Some(sort) = sort else { return Ok((Default::default(), entry)) };
                let key = if_any(eval.call(sort, &[entry]))?
                    .map(|key| eval.world.sort_key(key, &game.functions[sort].body.ty));
                Ok((key.unwrap_or((i64::MAX, Vec::new())), entry))
            })
            .collect::<Outcome<Vec<_>>>()?;
        ranked.sort_by(|a, b| a.0.cmp(&b.0));
        let things = || ranked.iter().filter(|_| *ty == Type::Thing).map(|&(_, entry)| ThingId::of(entry));
        self.shown.extend(things());
        if columns.is_empty() {
            let is_gear = *ty == Type::Thing && things().all(|thing| game.things[thing].is_item());
            let ranked = ranked
                .iter()
                .filter(|&&(_, entry)| !(is_gear && beside.is_none() && self.tabled.contains(&ThingId::of(entry))))
                .collect::<Vec<_>>();
            self.pattern = match &game.functions[list].body.unfiltered().op {
                Op::Held(things) => {
                    game.named_things(things).filter(|things| things.len() == 1).map(|things| things[0])
                }
                _ => None,
            };
            let entries =
                ranked.into_iter().map(|&(_, entry)| self.listed(entry, ty, beside)).collect::<Outcome<_>>()?;
            self.pattern = None;
            return Ok(if is_gear { Body::Gear(entries) } else { Body::List(entries) });
        }
        let has_headings = columns.iter().any(|(heading, _)| !heading.is_empty());
        self.tabled.extend(things().filter(|_| has_headings));
        let mut rows = vec![
            std::iter::once(String::new())
                .chain(columns.iter().map(|(heading, _)| smooth(heading.clone())))
                .chain([String::new()])
                .collect::<Vec<_>>(),
        ];
        for &(_, entry) in &ranked {
            let cells = columns
                .iter()
                .map(|&(_, text)| Ok(self.text(text, &[entry])?.unwrap_or_default()))
                .collect::<Outcome<Vec<_>>>()?;
            let eval = &mut self.character.party.eval;
            let mark = if has_headings && *ty == Type::Thing { things::readiness(eval, entry, false)? } else { None };
            let name = things::name(eval, entry, ty) + &mark.map(|mark| format!(" ({mark})")).unwrap_or_default();
            let boxes = if *ty == Type::Thing { things::state(eval, entry)?.1 } else { Vec::new() };
            let boxes = boxes.iter().map(Boxes::whole).collect::<Vec<_>>().join(", ");
            rows.push(std::iter::once(name).chain(cells).chain([boxes]).collect());
            self.bases.push(Basis::Entry(self.place, entry));
        }
        if !has_headings {
            let figure = |row: &Vec<String>| Figure {
                label: row[0].clone(),
                short: row[0].clone(),
                value: row[1..].join(" ").trim().to_owned(),
                ..Figure::default()
            };
            return Ok(Body::Values(rows[1..].iter().map(figure).collect()));
        }
        let is_filled: Vec<bool> =
            (0..rows[0].len()).map(|column| rows[1..].iter().any(|row| !row[column].is_empty())).collect();
        Ok(Body::Table(
            rows.into_iter()
                .map(|row| {
                    row.into_iter().zip(&is_filled).filter(|(_, filled)| **filled).map(|(cell, _)| cell).collect()
                })
                .collect(),
        ))
    }

    /// `beside` takes the place of a thing's own note.
    fn listed(&mut self, entry: i64, ty: &Type, beside: Option<FunctionId>) -> Outcome<Listed> {
        let (game, eval) = (self.game, &mut self.character.party.eval);
        let (mut name, mut notes, mut boxes) = (things::name(eval, entry, ty), Vec::new(), Vec::new());
        let mut note = beside;
        if *ty == Type::Thing {
            let (id, state) = (ThingId::of(entry), things::state(eval, entry)?);
            let holding = eval.world.member().find(entry).filter(|_| game.things[id].nature == Nature::RankedFeature);
            name.extend(holding.map(|index| format!(" {}", eval.world.member().held[index].count)));
            // A copy's own name says what it is only among others of its pattern.
            let has_own_name = eval.world.thing_name(entry) != game.things[id].name;
            notes.extend((has_own_name && self.pattern != Some(id)).then(|| game.things[id].name.clone()));
            notes.extend(things::readiness(eval, entry, true)?.into_iter().chain(state.0));
            boxes = state.1;
            note = beside.or(game.things[id].field(FieldId::NOTE));
            // A ruleset's own note says it better than a list of bonuses.
            if note.is_none() {
                notes.extend(describe::describe_bonuses(eval, id, true));
            }
        }
        notes.extend(note.map(|note| self.text(note, &[entry])).transpose()?.flatten());
        self.bases.push(Basis::Entry(self.place, entry));
        Ok(Listed { name, note: smooth(notes.join(", ")), boxes })
    }
}
