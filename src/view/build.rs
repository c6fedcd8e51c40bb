//! Fills in a ruleset's layout for one member. What the member has no value for is left out.

use rustc_hash::FxHashSet;

use super::model::{Body, Figure, Listed, Section, Sheet};
use crate::diagnostic::words;
use crate::eval::{Outcome, Tense, conditions, describe, if_any, times};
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
}

/// Text from a ruleset, with its own line breaks and indents smoothed out.
fn smooth(text: String) -> String {
    words::printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

impl Character<'_, '_> {
    pub(crate) fn build_sheet(&mut self, depth: Depth) -> Outcome<Sheet> {
        Builder {
            game: self.party.game(),
            character: self,
            depth,
            shown: FxHashSet::default(),
            tabled: FxHashSet::default(),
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
            self.shown.extend(listed.flatten());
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
        for layout in game.layout.sections.iter().filter(|layout| layout.kinds.contains(&kind)) {
            let is_wanted =
                if_any(layout.when.map_or(Ok(1), |when| self.character.party.eval.call(when, &[])))?.unwrap_or(0) != 0;
            if is_wanted {
                sections.push(Section { title: smooth(layout.title.clone()), body: self.body(&layout.content)? });
            }
        }
        if kind == KindId::PARTY && sections.is_empty() {
            let is_off = |(id, value): &(ValueId, Option<i64>)| {
                matches!(game.values[*id].source, ValueSource::Switch) && *value == Some(0)
            };
            let lines = self
                .character
                .own_values()?
                .into_iter()
                .filter(|value| !is_off(value))
                .map(|(id, _)| Line::Value(id))
                .collect();
            sections.push(Section { title: "Shared".to_owned(), body: self.body(&Content::Values(lines))? });
        }
        self.add_the_rest(&mut sections)?;
        sections.retain(|section| !section.body.is_empty());
        Ok(Sheet { title, subtitle, line, sections, warnings: self.warnings()? })
    }

    /// Whatever the layout says, nothing that is held goes unseen.
    fn add_the_rest(&mut self, sections: &mut Vec<Section>) -> Outcome<()> {
        let shown = self.shown.clone();
        let items = self.character.party.eval.held(|id, thing| thing.is_item() && !shown.contains(&id))?;
        let entries = items.iter().map(|&item| self.listed(item, &Type::Thing)).collect::<Outcome<_>>()?;
        let has_gear = sections.iter().any(|section| matches!(section.body, Body::Gear(_)));
        sections.push(Section {
            title: if has_gear { "Other gear" } else { "Gear" }.to_owned(),
            body: Body::Gear(entries),
        });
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
        let entries = features.iter().map(|&feature| self.listed(feature, &Type::Thing)).collect::<Outcome<_>>()?;
        sections.push(Section { title: "Also".to_owned(), body: Body::List(entries) });
        let party = &self.character.party;
        let leftovers = party.binding.leftovers_of(self.character.member);
        let entries = leftovers
            .map(|leftover| Listed {
                name: smooth(leftover.shown.clone()),
                note: "no longer in the ruleset".to_owned(),
            })
            .collect();
        sections.push(Section { title: "Kept".to_owned(), body: Body::List(entries) });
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
            Content::List { list, columns, sort } => self.list(*list, columns, *sort)?,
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
        let value = smooth(eval.world.show_value(id, value));
        let most = definition.bounds().max.filter(|&max| matches!(game.functions[max].body.op, Op::Value(_)));
        let most = most.map(|max| self.text(max, &[])).transpose()?.flatten();
        let beside = beside.map(|beside| self.text(beside, &[id.value()])).transpose()?.flatten();
        let why = (self.depth == Depth::Explained).then(|| self.character.why_value(id)).transpose()?;
        let is_short_name = definition.name.len() <= definition.label.len()
            && !definition.name.contains('_')
            && definition.name.starts_with(char::is_uppercase);
        let (label, changes) =
            (smooth(definition.label.clone()), most.is_some() || Some(id) == game.money || definition.is_tallied);
        Ok(Some(Figure {
            short: if is_short_name { definition.name.clone() } else { label.clone() },
            label,
            value,
            beside,
            most,
            changes,
            why,
        }))
    }

    fn list(&mut self, list: FunctionId, columns: &[(String, FunctionId)], sort: Option<FunctionId>) -> Outcome<Body> {
        let (game, eval) = (self.game, &mut self.character.party.eval);
        let ty = game.functions[list].body.ty.entry().unwrap_or(&Type::Unknown);
        let entries = if_any(eval.in_frame(list, &[], |eval, list| eval.list(list)))?.unwrap_or_default();
        let mut ranked = entries
            .into_iter()
            .filter(|&entry| entry != crate::value::NONE)
            .map(|entry| Ok((if_any(sort.map_or(Ok(0), |sort| eval.call(sort, &[entry])))?.unwrap_or(i64::MAX), entry)))
            .collect::<Outcome<Vec<_>>>()?;
        ranked.sort_by_key(|&(rank, _)| rank);
        let things = || ranked.iter().filter(|_| *ty == Type::Thing).map(|&(_, entry)| ThingId::of(entry));
        self.shown.extend(things());
        if columns.is_empty() {
            let is_gear = *ty == Type::Thing && things().all(|thing| game.things[thing].is_item());
            let ranked = ranked
                .iter()
                .filter(|&&(_, entry)| !(is_gear && self.tabled.contains(&ThingId::of(entry))))
                .collect::<Vec<_>>();
            let entries = ranked.into_iter().map(|&(_, entry)| self.listed(entry, ty)).collect::<Outcome<_>>()?;
            return Ok(if is_gear { Body::Gear(entries) } else { Body::List(entries) });
        }
        let has_headings = columns.iter().any(|(heading, _)| !heading.is_empty());
        self.tabled.extend(things().filter(|_| has_headings));
        let mut rows = vec![
            std::iter::once(String::new())
                .chain(columns.iter().map(|(heading, _)| smooth(heading.clone())))
                .collect::<Vec<_>>(),
        ];
        for &(_, entry) in &ranked {
            let cells = columns
                .iter()
                .map(|&(_, text)| Ok(self.text(text, &[entry])?.unwrap_or_default()))
                .collect::<Outcome<Vec<_>>>()?;
            let mark = if has_headings && *ty == Type::Thing { self.readiness(entry, false)? } else { None };
            let name = self.entry_name(entry, ty) + &mark.map(|mark| format!(" ({mark})")).unwrap_or_default();
            rows.push(std::iter::once(name).chain(cells).collect());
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
            (0..=columns.len()).map(|column| rows[1..].iter().any(|row| !row[column].is_empty())).collect();
        Ok(Body::Table(
            rows.into_iter()
                .map(|row| {
                    row.into_iter().zip(&is_filled).filter(|(_, filled)| **filled).map(|(cell, _)| cell).collect()
                })
                .collect(),
        ))
    }

    /// With its count.
    fn entry_name(&self, entry: i64, ty: &Type) -> String {
        let eval = &self.character.party.eval;
        let name = smooth(eval.world.show(entry, ty));
        match eval
            .world
            .member()
            .find(entry)
            .filter(|_| *ty == Type::Thing)
            .map(|index| &eval.world.member().held[index])
        {
            Some(holding) if self.game.things[holding.thing].is_item() => times(&name, holding.count),
            _ => name,
        }
    }

    /// Whether a held item is equipped, or why it does nothing. A table has less room than a list, so it
    /// marks spare gear only where a bonus is waiting.
    fn readiness(&mut self, item: i64, is_listed: bool) -> Outcome<Option<String>> {
        let (eval, thing) = (&mut self.character.party.eval, &self.game.things[ThingId::of(item)]);
        let holding =
            eval.world.member().find(item).filter(|_| thing.is_item()).map(|index| &eval.world.member().held[index]);
        let Some((count, equipped)) = holding.map(|holding| (holding.count, holding.equipped)) else { return Ok(None) };
        let waits = thing.needs_equipping() && !thing.changes.is_empty() || is_listed && !thing.slots.is_empty();
        Ok(match equipped {
            0 => match eval.unmet_requirement(item)? {
                Some(condition) => {
                    Some(smooth(format!("cannot use: {}", conditions::need_in_words(eval, condition, &[item])?)))
                }
                None => waits.then(|| "not equipped".to_owned()),
            },
            _ if equipped < count => Some(format!("{equipped} equipped")),
            _ => Some("equipped".to_owned()),
        })
    }

    fn listed(&mut self, entry: i64, ty: &Type) -> Outcome<Listed> {
        let mut name = self.entry_name(entry, ty);
        let mut notes = Vec::from_iter(if *ty == Type::Thing { self.readiness(entry, true)? } else { None });
        let (game, eval) = (self.game, &mut self.character.party.eval);

        if *ty == Type::Thing {
            let (id, holding) = (
                ThingId::of(entry),
                eval.world.member().find(entry).map(|index| eval.world.member().held[index].clone()),
            );
            if let Some(holding) = holding {
                if game.things[id].nature == Nature::RankedFeature {
                    name = format!("{name} {}", holding.count);
                }

                notes.extend(holding.state.iter().map(|&(field, value)| {
                    format!(
                        "{} {}",
                        game.fields[field].name.replace('_', " "),
                        eval.world.show(value, &game.fields[field].ty)
                    )
                }));
            }
            let note = game.things[id].field(FieldId::NOTE);
            // A ruleset's own note says it better than a list of bonuses.
            if note.is_none() {
                notes.extend(describe::describe_bonuses(eval, id, true));
            }
            notes.extend(note.map(|note| self.text(note, &[entry])).transpose()?.flatten());
        }
        Ok(Listed { name, note: smooth(notes.join(", ")) })
    }
}
