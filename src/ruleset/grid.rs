//! The cells of a table as people keep it: in Markdown, CSV or TSV, as a numbered list, or as plain lines.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::cell::{Cells, dice_in, is_key, key, second_table, unmarked};
use crate::diagnostic::{Code, Problem, Text};

pub struct Grid {
    pub headings: Option<Cells>,
    pub rows: Vec<Cells>,
}

/// What a file's ending says about its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Csv,
    Tsv,
    Other,
}

impl Grid {
    pub fn read(text: &Text, ending: Ending) -> Result<Self, Problem> {
        let text = &without_wrapping(text);
        let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
        let all_have = |sign| lines.len() > 1 && lines.iter().skip(1).all(|line| line.contains(sign));
        let has_bars = all_have('|') || lines.iter().any(|line| line.starts_with('|') || is_rule(line));
        let has_tabs = match ending {
            Ending::Csv => lines.first().is_some_and(|first| first.contains('\t') && !first.contains([',', ';'])),
            _ => lines.iter().take(2).any(|line| line.contains('\t')),
        };
        match ending {
            Ending::Other if has_bars => markdown(text),
            Ending::Tsv => separated(text, b'\t'),
            _ if has_tabs => separated(text, b'\t'),
            Ending::Other if !is_keyed_csv(&lines) => match super::numbered::read(text)? {
                (None, rows) => Ok(Self::guessed(rows)),
                (headings, rows) => Ok(Self { headings, rows }),
            },
            _ => match lines.first().and_then(|first| first.strip_prefix("sep=")?.bytes().next()) {
                Some(separator) if separator.is_ascii() => {
                    separated(&text.part(text.split_once(['\n', '\r']).unwrap_or_default().1), separator)
                }
                _ => separated(text, separator(&lines)),
            },
        }
    }

    /// The first row is the headings, unless it starts with a key. A single column has only dice as a heading.
    fn guessed(mut rows: Vec<Cells>) -> Self {
        let filled = |row: &Cells| row.iter().filter(|cell| !cell.is_empty()).count();
        rows.retain(|row| filled(row) > 0);
        let is_keyed = |row: &Cells| row.first().is_some_and(|first| is_key(&key(first)));
        // Notes can stand above headings that start with dice, and have numbered rows below them.
        if let Some(headings) = rows.iter().position(is_keyed).and_then(|first| first.checked_sub(1))
            && dice_in(&rows[headings][0]).is_some()
            && rows[..headings].iter().all(|note| filled(note) < filled(&rows[headings]))
        {
            rows.drain(..headings);
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut is_used = vec![false; width];
        rows.iter().flat_map(|row| row.iter().enumerate()).for_each(|(at, cell)| is_used[at] |= !cell.is_empty());
        for row in &mut rows {
            let mut used = is_used.iter();
            row.retain(|_| used.next() == Some(&true));
        }
        if matches!(&rows[..], [title, next, ..] if filled(title) == 1 && !is_keyed(title) && filled(next) > 1 && !is_keyed(next))
        {
            rows.remove(0);
        }
        let has_headings = match rows.first() {
            Some(first) if rows.iter().all(|row| row.len() == 1) => {
                dice_in(&first[0]).is_some_and(|dice| dice.len() == first[0].len())
            }
            first => first.is_some_and(|first| !is_keyed(first)),
        };
        Self { headings: has_headings.then(|| rows.remove(0)), rows }
    }

    pub fn is_plain_lines(&self) -> bool {
        self.headings.is_none() && self.rows.iter().all(|row| row.len() == 1)
    }
}

/// A note's text without its front matter, or what is inside its code fence.
fn without_wrapping(text: &Text) -> Text {
    let matter = text
        .strip_prefix("---")
        .filter(|rest| rest.starts_with(['\n', '\r']))
        .and_then(|rest| rest.split_once("\n---"));
    let body = matter.map_or(&**text, |(_, body)| body);
    let fenced =
        body.trim_start().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.trim_end().strip_suffix("```"));
    let body = fenced.unwrap_or(body);
    let start = body.as_ptr() as usize - text.as_ptr() as usize;
    text.slice(start..start + body.len())
}

/// The line under a Markdown table's headings.
fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ' | '\t'))
}

fn markdown(text: &Text) -> Result<Grid, Problem> {
    let lines: Vec<&str> = text.lines().flat_map(|line| line.split('\r')).map(str::trim).collect();
    let rule = lines.iter().position(|line| is_rule(line));
    let first =
        rule.map_or_else(|| lines.iter().position(|line| line.contains('|')), |rule| Some(rule.saturating_sub(1)));
    let lines = &lines[first.unwrap_or(0)..];
    let lines = &lines[..=lines.iter().rposition(|line| line.contains('|')).unwrap_or(0)];
    let rules: Vec<&&str> = lines.iter().filter(|line| is_rule(line)).collect();
    let has_text_between = lines.iter().any(|line| !line.contains('|'));
    if let (Some(second), true) = (rules.get(1), has_text_between) {
        return Err(second_table(&text.part(second)));
    }
    if let Some(stray) = lines.iter().find(|line| !line.is_empty() && !line.contains('|')) {
        let problem =
            Problem::new(Code::BadRow, "this line is inside a table, and has no columns").at(text.part(stray).span);
        return Err(problem.help("put `|` between its cells, or join it to the line above"));
    }
    let mut rows: Vec<Cells> =
        lines.iter().filter(|line| !line.is_empty() && !is_rule(line)).map(|line| barred(text, line)).collect();
    let is_headed = |first: &Cells| first.iter().any(|cell| !cell.is_empty()) && !is_key(&key(&first[0]));
    Ok(match rule.is_some_and(|rule| rule > 0) && rows.first().is_some_and(is_headed) {
        true => Grid { headings: Some(rows.remove(0)), rows },
        false => Grid::guessed(super::numbered::set_in_columns(&rows).unwrap_or(rows)),
    })
}

/// The cells of one line of a Markdown table.
fn barred(text: &Text, line: &str) -> Cells {
    let line = line.strip_prefix('|').unwrap_or(line);
    let (line, mut last) = (line.strip_suffix('|').filter(|rest| !rest.ends_with('\\')).unwrap_or(line), ' ');
    let cell = |cell: &str| {
        let cell = unmarked(&text.part(cell));
        let plain = [("\\|", "|"), ("<br>", " "), ("<br/>", " "), ("<br />", " "), ("**", "")]
            .into_iter()
            .filter(|(mark, _)| cell.contains(mark));
        plain.fold(cell.clone(), |cell, (mark, meant)| Text::new(&cell.replace(mark, meant), cell.span))
    };
    line.split(|c| std::mem::replace(&mut last, c) != '\\' && c == '|').map(cell).collect()
}

/// Whether text with no file's ending to go by is CSV: it starts with dice or keys, and a comma or semicolon.
fn is_keyed_csv(lines: &[&str]) -> bool {
    let starts_so = |line: &&str| {
        let (first, rest) = line
            .strip_prefix('"')
            .map_or(line.split_once([',', ';']), |quoted| quoted.split_once('"'))
            .unwrap_or_default();
        is_key(first) && !rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let headings = lines.iter().skip(1).position(starts_so).unwrap_or(0);
    lines.len() > 1
        && [0, headings].into_iter().any(|line| lines[line].contains([',', ';']))
        && lines[1..].iter().filter(|line| starts_so(line)).count() * 2 >= lines.len()
}

/// Where the comma is the decimal point, spreadsheets save with semicolons.
fn separator(lines: &[&str]) -> u8 {
    let starts_so = |line: &&str| {
        line.split_once(';').is_some_and(|(first, _)| {
            !first.contains([',', '"'])
                || first.ends_with('"') && first.matches('"').count() == 2
                || first.contains(", ") && is_key(first)
        })
    };
    let first_row = lines.iter().position(|line| line.split_once(';').is_some_and(|(first, _)| is_key(first)));
    let starts = [0, first_row.unwrap_or(0).saturating_sub(1)];
    if starts.into_iter().any(|start| lines.iter().skip(start).take(2).all(starts_so)) { b';' } else { b',' }
}

fn separated(text: &Text, separator: u8) -> Result<Grid, Problem> {
    let (mut reader, mut buffer) = (ReaderBuilder::new().delimiter(separator).build(), vec![0; text.len() + 1]);
    let (mut rows, mut row, mut start, mut at, mut length) = (Vec::new(), Cells::new(), 0, 0, 0);
    loop {
        let (result, read, written) = reader.read_field(&text.as_bytes()[at..], &mut buffer[length..]);
        (at, length) = (at + read, length + written);
        match result {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { record_end } => {
                let raw = text.get(start..at).unwrap_or(&text[..0]);
                let raw =
                    text.part(if record_end { raw } else { raw.strip_suffix(char::from(separator)).unwrap_or(raw) });
                row.push(unquoted(raw, &String::from_utf8_lossy(&buffer[..length]))?);
                rows.extend(record_end.then(|| std::mem::take(&mut row)));
                (start, length) = (at, 0);
            }
            ReadFieldResult::End | ReadFieldResult::OutputFull => break,
        }
    }
    let mut grid = Grid::guessed(rows);
    // Any other word at the top of a single column is as likely to be an entry.
    let is_heading = |row: &Cells| {
        ["name", "result", "item", "entry", "text", "description"].contains(&row[0].key().trim_end_matches('s'))
    };
    if grid.is_plain_lines() && grid.rows.first().is_some_and(is_heading) {
        grid.headings = Some(grid.rows.remove(0));
    }
    Ok(grid)
}

/// A cell of a spreadsheet, given what the reader made of it.
fn unquoted(raw: Text, value: &str) -> Result<Text, Problem> {
    let is_whole = raw.ends_with('"') && raw.matches('"').count().is_multiple_of(2);
    if raw.starts_with('"') && !is_whole && (raw.contains('\n') || raw.matches('"').count() == 1) {
        let problem = Problem::new(Code::BadRow, "this quote is never closed").at(raw.span_of(0..1));
        return Err(problem.help("end the cell with `\"`, and write a quote inside it twice"));
    }
    Ok(match raw.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).filter(|_| is_whole) {
        Some(inner) if inner.contains(['"', '\n', '\r']) => {
            Text::new(&value.split_whitespace().collect::<Vec<_>>().join(" "), raw.span)
        }
        Some(inner) => raw.part(inner),
        None => raw,
    })
}
