//! A document of sheets, in parts: a head, any number of members, and a tail. A batch can then be
//! written as it is made.

use serde_json::json;

use super::{Header, Template, csv, html, line, markdown, text};
use crate::diagnostic::{Look, Report, words};
use crate::game::{Game, ValueId};
use crate::play::Character;
use crate::record::json_text;
use crate::view::{Card, Depth};

/// How sheets are written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal, 80 columns wide.
    Text(Look),
    /// One line for each member.
    Line,
    /// One JSON document.
    Json,
    /// A line of JSON for each member.
    Jsonl,
    /// A row for each member.
    Csv,
    /// For notes and chat.
    Markdown,
    /// One page, for a browser or a printer.
    Html,
    /// By a user's own template.
    Template(Box<Template>),
}

pub struct Printer {
    format: Format,
    pub header: Header,
    columns: Vec<ValueId>,
    column_names: Vec<String>,
}

/// Some members of a document, in order.
pub struct Part<'p> {
    printer: &'p Printer,
    is_first: bool,
    text: String,
}

impl Format {
    /// Whether sheets in this format show how each value came about.
    pub(crate) fn explains(&self) -> bool {
        matches!(self, Self::Html)
    }

    /// Whether the seed is a part of the document.
    pub fn shows_seed(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Json | Self::Markdown | Self::Html)
    }
}

impl Printer {
    /// Without a game, the columns of a CSV are those of `first`.
    pub fn new(format: Format, header: Header, game: Option<&Game>, first: Option<&Card>) -> Self {
        let columns = game.map(csv::value_columns).unwrap_or_default();
        let column_names = match game {
            Some(game) => columns.iter().map(|&id| game.values[id].name.clone()).collect(),
            None => std::iter::once("name".to_owned())
                .chain(first.iter().flat_map(|card| card.data.values.keys().cloned()))
                .collect(),
        };
        Self { format, header, columns, column_names }
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    /// Whether the members have to be given one after another, and are all kept until the end.
    pub fn needs_order(&self) -> bool {
        matches!(&self.format, Format::Template(template) if template.gathers())
    }

    pub fn part(&self, is_first: bool) -> Part<'_> {
        Part { printer: self, is_first, text: String::new() }
    }

    pub fn head(&self) -> Result<Vec<u8>, Report> {
        let mut part = self.part(true);
        let Header { ruleset, seed, party, .. } = &self.header;
        match &self.format {
            Format::Json => {
                part.text = format!(
                    "{{\"ruleset\":{},\"seed\":{seed},\n\"party\":{},\n\"characters\":[",
                    safe_json(ruleset),
                    safe_json(&party.data)
                )
            }
            Format::Csv => part.text = csv::row(self.column_names.iter().map(Into::into)),
            Format::Html => part.text = html::head(&self.header)?,
            _ => {}
        }
        Ok(part.finish())
    }

    pub fn tail(&self) -> Result<Vec<u8>, Report> {
        let mut part = self.part(false);
        let Header { seed, party, credit, ruleset, .. } = &self.header;
        if self.header.shows_party
            && !party.sheet.sections.is_empty()
            && matches!(self.format, Format::Text(_) | Format::Markdown | Format::Html)
        {
            part.card(party)?;
        }
        part.text += &match &self.format {
            Format::Text(_) if self.header.is_blank => String::new(),
            Format::Markdown if self.header.is_blank => format!("\n{}\n", markdown::escape(credit)),
            Format::Text(look) => format!("\n{}", text::footer(&format!("seed {seed}"), *look)),
            Format::Markdown => {
                format!("\n*{}, seed {seed}.* {}\n", markdown::escape(ruleset), markdown::escape(credit))
            }
            Format::Json => "\n]}\n".to_owned(),
            Format::Html => html::tail(&self.header)?,
            Format::Template(template) => template.render_gathered(&self.header)?,
            _ => String::new(),
        };
        Ok(part.finish())
    }
}

/// JSON escapes only the ASCII control codes, and a terminal obeys others too.
pub fn safe_json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    if !text.contains(words::is_control) {
        return text;
    }
    text.chars()
        .map(|c| if words::is_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}

impl Part<'_> {
    pub fn card(&mut self, card: &Card) -> Result<(), Report> {
        let (header, is_first) = (&self.printer.header, std::mem::take(&mut self.is_first));
        let gap = if is_first { "" } else { "\n" };
        self.text += &match &self.printer.format {
            Format::Text(look) => format!(
                "{gap}{gap}{}",
                text::sheet(&card.sheet, &words::printable(&header.ruleset).replace('\n', " "), *look)
            ),
            Format::Line => line::sheet(&card.sheet),
            Format::Markdown => format!("{gap}{}", markdown::sheet(&card.sheet)),
            Format::Json => format!("{}\n{}", if is_first { "" } else { "," }, safe_json(&card.data)),
            Format::Jsonl => safe_json(&card.data) + "\n",
            Format::Html => html::sheet(&card.sheet, header)?,
            Format::Template(template) => template.render_or_gather(card, header)?,
            Format::Csv => {
                let values = self.printer.column_names[1..].iter().map(|name| {
                    card.data.values.get(name).filter(|value| !value.is_null()).map(json_text).unwrap_or_default()
                });
                csv::row(std::iter::once(json_text(&json!(card.data.name))).chain(values).map(Into::into))
            }
        };
        Ok(())
    }

    pub fn finish(self) -> Vec<u8> {
        self.text.into_bytes()
    }

    #[inline]
    pub fn members_in_play(&mut self, party: &mut crate::play::Party) -> Result<(), Report> {
        for member in party.eval.world.run.members.indices().skip(1) {
            if !party.eval.world.run.members[member].retired {
                self.member(&mut party.member(member))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn member(&mut self, character: &mut Character) -> Result<(), Report> {
        let (game, drawn) = (character.party.game(), |sheet| Card { sheet, ..Card::default() });
        let report = |problem| game.sources.report(problem);
        let card = match self.printer.format {
            Format::Csv => return csv::write_member(&mut self.text, character, &self.printer.columns).map_err(report),
            Format::Json | Format::Jsonl => character.data().map(|data| Card { data, ..Card::default() }),
            Format::Template(_) => character.card(),
            Format::Html => character.build_sheet(Depth::Explained).map(drawn),
            _ => character.build_sheet(Depth::Figures).map(drawn),
        };
        self.card(&card.map_err(report)?)
    }
}
