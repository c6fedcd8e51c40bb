//! The sheet for a terminal: headings down the left, and everything within 80 columns.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::{Look, words};
use crate::view::{Body, Figure, Listed, Sheet};

/// The columns that text for a terminal keeps within.
pub const WIDTH: usize = 80;
/// Longer headings get a line of their own.
const LONGEST_HEADING: usize = 12;
const GAP: usize = 3;

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const HEADING: Style = AnsiColor::Cyan.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default();

fn styled(text: &str, style: Style, look: Look) -> String {
    if look == Look::Colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// Wraps at spaces, and indents the lines after the first.
pub fn wrap(text: &str, width: usize, hanging: &str) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .subsequent_indent(hanging)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// Rows of cells as aligned lines, wrapped to fit. `right` lists the columns of figures.
pub fn columns(rows: &[Vec<String>], width: usize, right: &[usize]) -> Vec<String> {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_content_arrangement(comfy_table::ContentArrangement::Dynamic)
        .set_width(u16::try_from(width).unwrap_or(u16::MAX).saturating_add(2));
    table.add_rows(
        rows.iter().map(|row| row.iter().map(|cell| words::printable(cell).into_owned()).collect::<Vec<_>>()),
    );
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if right.contains(&index) {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

fn spaces(count: usize) -> String {
    " ".repeat(count)
}

fn centred(text: &str, shown_width: usize, width: usize, fill: &str) -> String {
    let spare = width.saturating_sub(shown_width);
    format!("{}{text}{}", fill.repeat(spare / 2), fill.repeat(spare - spare / 2))
}

struct Page {
    look: Look,
    /// What is left for a section beside its heading.
    width: usize,
}

pub fn sheet(sheet: &Sheet, game: &str, look: Look) -> String {
    let gutter = sheet
        .sections
        .iter()
        .map(|section| section.title.width())
        .filter(|&width| width <= LONGEST_HEADING)
        .max()
        .unwrap_or(0)
        + 2;
    let page = Page { look, width: WIDTH - gutter };
    let mut lines: Vec<String> = wrap(&sheet.title, WIDTH, "").iter().map(|line| styled(line, BOLD, look)).collect();
    if let Some(spare) = WIDTH.checked_sub(sheet.title.width() + game.width()).filter(|&spare| spare >= 2) {
        lines[0] += &(spaces(spare) + &styled(game, FAINT, look));
    }
    lines.extend(wrap(&sheet.subtitle, WIDTH, "").into_iter().filter(|line| !line.is_empty()));
    lines.push(styled(&"─".repeat(WIDTH), FAINT, look));
    let mut was_tall = false;
    for section in &sheet.sections {
        let mut body = if section.body.is_empty() { Vec::new() } else { page.body(&section.body) };
        body.extend((0..section.blank).map(|_| styled(&"_".repeat(page.width), FAINT, look)));
        let is_tall = body.len() > 1;
        if (is_tall || was_tall)
            && !lines.last().is_some_and(|line| line.contains("──"))
            && !matches!(section.body, Body::Scores(_))
        {
            lines.push(String::new());
        }
        was_tall = is_tall;
        if section.title.width() > LONGEST_HEADING {
            lines.extend(wrap(&section.title, WIDTH, "").iter().map(|line| styled(line, HEADING, look)));
            lines.extend(body.drain(..).map(|line| spaces(gutter) + &line));
        }
        let heading_at = usize::from(matches!(section.body, Body::Scores(_)) && is_tall);
        for (index, line) in body.into_iter().enumerate() {
            let heading = if index == heading_at { &*section.title } else { "" };
            lines.push(styled(heading, HEADING, look) + &spaces(gutter - heading.width()) + &line);
        }
    }
    lines.extend((!sheet.warnings.is_empty()).then(String::new));
    lines.extend(
        sheet
            .warnings
            .iter()
            .flat_map(|warning| wrap(&format!("! {warning}"), WIDTH, "  "))
            .map(|line| styled(&line, WARNING, look)),
    );
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

pub fn footer(text: &str, look: Look) -> String {
    wrap(text, WIDTH, "").iter().map(|line| styled(line, FAINT, look) + "\n").collect()
}

impl Page {
    fn body(&self, body: &Body) -> Vec<String> {
        match body {
            Body::Scores(scores) => self.boxes(scores).unwrap_or_else(|| self.grid(scores)),
            Body::Values(values) => self.grid(values),
            Body::Gear(entries) | Body::List(entries) => self.list(entries),
            Body::Table(rows) => {
                let mut lines = columns(rows, self.width, &[]);
                lines.iter_mut().filter(|line| line.is_empty()).for_each(|line| *line = "_".repeat(self.width));
                lines[0] = styled(&lines[0], FAINT, self.look);
                lines
                    .iter()
                    .flat_map(|line| {
                        if self.look == Look::Plain && line.width() > self.width {
                            wrap(line, self.width, "")
                        } else {
                            vec![line.clone()]
                        }
                    })
                    .collect()
            }
            Body::Text(paragraphs) => paragraphs.iter().flat_map(|text| wrap(text, self.width, "")).collect(),
            Body::Story(lines) => lines.iter().flat_map(|line| wrap(line, self.width, "  ")).collect(),
        }
    }

    /// Full labels if they fit on one row, else short ones.
    fn boxes(&self, scores: &[Figure]) -> Option<Vec<String>> {
        let inner = |label: fn(&Figure) -> &str| {
            let widths = scores.iter().flat_map(|score| {
                [label(score).width(), score.with_most().width(), score.beside.as_deref().map_or(0, str::width)]
            });
            widths.max().unwrap_or(0).max(5) + 2
        };
        let fits = (inner(|score| &score.label) + 3) * scores.len() <= self.width + 1;
        let label: fn(&Figure) -> &str = if fits { |score| &score.label } else { |score| &score.short };
        let inner = inner(label);
        let per_row = Some((self.width + 1) / (inner + 3)).filter(|&count| count > 0)?;
        let faint = |text: &str| styled(text, FAINT, self.look);
        let edge = |text: &str, [left, right]: [&str; 2]| {
            let text = if text.is_empty() { String::new() } else { format!(" {text} ") };
            format!("{}{}{}", faint(left), centred(&text, text.width(), inner, &faint("─")), faint(right))
        };
        let row = |scores: &[Figure]| {
            let line = |draw: &dyn Fn(&Figure) -> String| scores.iter().map(draw).collect::<Vec<_>>().join(" ");
            let value = |score: &Figure| {
                centred(&styled(&score.with_most(), BOLD, self.look), score.with_most().width(), inner, " ")
            };
            [
                line(&|score| edge(label(score), ["┌", "┐"])),
                line(&|score| format!("{0}{1}{0}", faint("│"), value(score))),
                line(&|score| edge(score.beside.as_deref().unwrap_or_default(), ["└", "┘"])),
            ]
        };
        Some(scores.chunks(scores.len().div_ceil(scores.len().div_ceil(per_row))).flat_map(row).collect())
    }

    /// As many columns as fit. A value too long to share a line gets its own.
    fn grid(&self, figures: &[Figure]) -> Vec<String> {
        let width = |figure: &Figure| figure.lead().width() + 1 + figure.whole().width();
        let cell = |figure: &Figure| format!("{} {}", figure.lead(), styled(&figure.whole(), BOLD, self.look));
        let mut lines = Vec::new();
        for run in figures.chunk_by(|a, b| width(a).max(width(b)) <= self.width / 2 - GAP) {
            if let [long] = run
                && width(long) > self.width
            {
                lines.extend(wrap(&format!("{} {}", long.lead(), long.whole()), self.width, "  "));
                continue;
            }
            let widths = |count: usize| {
                (0..count)
                    .map(|column| run.iter().skip(column).step_by(count).map(width).max().unwrap_or(0) + GAP)
                    .collect::<Vec<_>>()
            };
            let most = (1..=run.len().min(self.width / 4))
                .rev()
                .find(|&count| widths(count).iter().sum::<usize>() <= self.width + GAP)
                .unwrap_or(1);
            let even = run.len().div_ceil(run.len().div_ceil(most));
            let widths = Some(widths(even))
                .filter(|widths| widths.iter().sum::<usize>() <= self.width + GAP)
                .unwrap_or_else(|| widths(most));
            lines.extend(run.chunks(widths.len()).map(|row| {
                row.iter()
                    .zip(&widths)
                    .map(|(figure, room)| cell(figure) + &spaces(room - width(figure)))
                    .collect::<String>()
            }));
        }
        lines
    }

    /// Entries with notes get a line each. The others run on.
    fn list(&self, entries: &[Listed]) -> Vec<String> {
        let (plain, noted): (Vec<&Listed>, Vec<&Listed>) =
            entries.iter().partition(|entry| entry.note.is_empty() && entry.boxes.is_empty());
        let separator = if plain.iter().any(|entry| entry.name.contains(',')) { "; " } else { ", " };
        // No-break spaces keep each name on one line.
        let run_on = plain.iter().map(|entry| entry.name.replace(' ', "\u{a0}")).collect::<Vec<_>>().join(separator);
        let run_on = wrap(&run_on, self.width, "")
            .into_iter()
            .filter(|line| !line.is_empty())
            .map(|line| line.replace('\u{a0}', " "));
        noted.into_iter().flat_map(|entry| wrap(&entry.whole(), self.width, "  ")).chain(run_on).collect()
    }
}
