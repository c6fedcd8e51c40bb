//! A document of sheets, in parts: a head, any number of members, and a tail. A batch can then be
//! written as it is made.

use serde_json::json;

use super::build::Depth;
use super::{Card, Template, csv, html, line, markdown, text};
use crate::diagnostic::{Look, words};
use crate::eval::Outcome;
use crate::game::{Game, ValueId};
use crate::play::{Character, json_text};

#[derive(Debug)]
pub enum Format {
    Text(Look),
    Line,
    Json,
    Jsonl,
    Csv,
    Markdown,
    Html,
    Template(Box<Template>),
}

/// What a document says besides its members.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Header {
    pub ruleset: String,
    pub credit: String,
    pub seed: u64,
    pub party: Card,
    /// Whether the party's own sheet is worth showing.
    #[serde(skip)]
    pub shows_party: bool,
}

impl Header {
    pub fn new(party: &mut crate::play::Party, seed: u64) -> Outcome<Self> {
        let (game, shared) = (party.game(), &party.machine.run.members[crate::game::MemberId::PARTY]);
        let shows_party = !shared.held.is_empty() || shared.stats != game.kinds[shared.kind].blank;
        Ok(Self {
            ruleset: game.name.clone(),
            credit: game.credit.clone(),
            seed,
            party: party.member(crate::game::MemberId::PARTY).card()?,
            shows_party,
        })
    }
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
    rows: csv::Writer,
    row: ::csv::ByteRecord,
}

impl Format {
    /// Whether sheets in this format show how each value came about.
    pub fn explains(&self) -> bool {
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
        Part {
            printer: self,
            is_first,
            text: String::new(),
            rows: csv::Writer::from_writer(Vec::new()),
            row: Default::default(),
        }
    }

    pub fn head(&self) -> Outcome<Vec<u8>> {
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
            Format::Csv => csv::write_row(&mut part.rows, self.column_names.iter().map(Into::into)),
            Format::Html => part.text = html::head(&self.header)?,
            _ => {}
        }
        Ok(part.finish())
    }

    pub fn tail(&self) -> Outcome<Vec<u8>> {
        let mut part = self.part(false);
        let Header { seed, party, credit, ruleset, .. } = &self.header;
        if self.header.shows_party
            && !party.sheet.sections.is_empty()
            && matches!(self.format, Format::Text(_) | Format::Markdown | Format::Html)
        {
            part.card(party)?;
        }
        part.text += &match &self.format {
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
    #[inline]
    pub fn member(&mut self, character: &mut Character) -> Outcome<()> {
        let card = match self.printer.format {
            Format::Csv => return csv::write_member(&mut self.rows, &mut self.row, character, &self.printer.columns),
            Format::Json | Format::Jsonl => Card { data: character.data()?, ..Card::default() },
            Format::Template(_) => character.card()?,
            Format::Html => Card { sheet: character.build_sheet(Depth::Explained)?, ..Card::default() },
            _ => Card { sheet: character.build_sheet(Depth::Figures)?, ..Card::default() },
        };
        self.card(&card)
    }

    pub fn card(&mut self, card: &Card) -> Outcome<()> {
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
                csv::write_row(
                    &mut self.rows,
                    std::iter::once(json_text(&json!(card.data.name))).chain(values).map(Into::into),
                );
                String::new()
            }
        };
        Ok(())
    }

    pub fn finish(self) -> Vec<u8> {
        if self.text.is_empty() { self.rows.into_inner().unwrap_or_default() } else { self.text.into_bytes() }
    }
}
