//! A handout's parts, and their Markdown and HTML.

use serde::Serialize;

use crate::sheet::{html, markdown};

/// A game, as a player reads it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Handout {
    /// The game's name.
    pub title: String,
    /// One line on what it is.
    pub about: String,
    /// Its source and licence.
    pub credit: String,
    pub(super) blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Subheading(String),
    Paragraph(Cell),
    Steps(Vec<Item>),
    /// The headings, then the rows.
    Table(Vec<Vec<Cell>>),
}

#[derive(Clone, Debug, Serialize)]
pub struct Cell {
    pub text: String,

    /// Whether a variant changed it.
    marked: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub cell: Cell,
    pub inner: Vec<Item>,
}

impl Cell {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), marked: false }
    }

    pub fn marked(self, marked: bool) -> Self {
        Self { marked, ..self }
    }

    fn markdown(&self) -> String {
        let text = markdown::escape(&self.text);
        if self.marked { format!("**{text}** *(house rule)*") } else { text }
    }
}

fn steps(items: &[Item], indent: usize) -> String {
    let item = |(index, item): (usize, &Item)| {
        let marker = if indent == 0 { format!("{}. ", index + 1) } else { "- ".to_owned() };
        format!("{:indent$}{marker}{}\n{}", "", item.cell.markdown(), steps(&item.inner, indent + marker.len()))
    };
    items.iter().enumerate().map(item).collect()
}

impl Handout {
    /// For notes and chat.
    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("## {}\n", markdown::escape(text)),
            Block::Subheading(text) => format!("### {}\n", markdown::escape(text)),
            Block::Paragraph(cell) => cell.markdown() + "\n",
            Block::Steps(items) => steps(items, 0),
            Block::Table(rows) => markdown::table(rows, Cell::markdown),
        };
        let text = |text: &String| (!text.is_empty()).then(|| markdown::escape(text) + "\n");
        let opening = [format!("# {}\n", markdown::escape(&self.title))].into_iter().chain(text(&self.about));
        opening.chain(self.blocks.iter().map(block)).chain(text(&self.credit)).collect::<Vec<_>>().join("\n")
    }

    /// One page, for a browser or a printer.
    pub fn html(&self) -> Result<String, crate::diagnostic::Report> {
        self.html_as(html::Extent::Page)
    }

    pub(crate) fn html_as(&self, extent: html::Extent) -> Result<String, crate::diagnostic::Report> {
        Ok(html::part("handout.html", serde_json::json!(self), extent)?)
    }
}
