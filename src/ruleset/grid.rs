//! The cells of a table as people keep it: in Markdown, CSV or TSV, as a numbered list, or as plain lines.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::RowRange;
use crate::diagnostic::{Code, Problem, Text};

pub type Cells = Vec<Text>;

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
        let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
        let all_have = |sign| lines.len() > 1 && lines.iter().skip(1).all(|line| line.contains(sign));
        let has_bars = all_have('|') || lines.iter().any(|line| line.starts_with('|') || is_rule(line));
        let has_tabs = lines.iter().take(2).any(|line| line.contains('\t'));
        match ending {
            Ending::Other if has_bars => markdown(text),
            Ending::Tsv => separated(text, b'\t'),
            _ if has_tabs => separated(text, b'\t'),
            Ending::Other if !is_keyed_csv(&lines) => listed(text, &lines),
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
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut is_used = vec![false; width];
        rows.iter().flat_map(|row| row.iter().enumerate()).for_each(|(at, cell)| is_used[at] |= !cell.is_empty());
        for row in &mut rows {
            let mut used = is_used.iter();
            row.retain(|_| used.next() == Some(&true));
        }
        let is_keyed = |row: &Cells| row.first().is_some_and(|first| is_key(&key(first)));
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

fn is_key(text: &str) -> bool {
    !RowRange::parse_all(text).is_empty()
}

/// A row's key without what books put around it, as in `3.` or `3rd`.
pub fn key(cell: &Text) -> Text {
    let marked = cell.trim_start_matches(['\'', '=']).trim_matches('"').trim_end_matches([')', ':']);
    let marked = marked.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(marked);
    let bare = ["st", "nd", "rd", "th"].into_iter().find_map(|ending| marked.strip_suffix(ending)).unwrap_or(marked);
    if is_key(bare) { cell.part(bare) } else { cell.clone() }
}

/// The dice in a heading such as `d20`, `2d6 + 1` or `Roll (d%)`.
pub fn dice_in(heading: &Text) -> Option<Text> {
    let is_dice = |text: &Text| {
        let has_name = |syntax: &crate::formula::Syntax| {
            syntax
                .any(&mut |part| matches!(part.form, crate::formula::Form::Name(_) | crate::formula::Form::Amounts(_)))
        };
        text.len() < 30 && crate::formula::parse(text).is_ok_and(|syntax| syntax.has_dice() && !has_name(&syntax))
    };
    let words = heading.split([' ', '(', ')', ':', '*']).filter(|word| !word.is_empty());
    std::iter::once(&**heading).chain(words).map(|word| heading.part(word)).find(is_dice)
}

/// The line under a Markdown table's headings.
fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' ' | '\t'))
}

fn markdown(text: &Text) -> Result<Grid, Problem> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let rule = lines.iter().position(|line| is_rule(line));
    let first =
        rule.map_or_else(|| lines.iter().position(|line| line.contains('|')), |rule| Some(rule.saturating_sub(1)));
    let lines = &lines[first.unwrap_or(0)..];
    let lines = &lines[..=lines.iter().rposition(|line| line.contains('|')).unwrap_or(0)];
    let rules: Vec<&&str> = lines.iter().filter(|line| is_rule(line)).collect();
    let has_text_between = lines.iter().any(|line| !line.contains('|'));
    if let (Some(second), true) = (rules.get(1), has_text_between) {
        let problem = Problem::new(Code::BadRow, "a second table starts here").at(text.part(second).span);
        return Err(problem.help("give each table a file, or a name, of its own"));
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
        false => Grid::guessed(rows),
    })
}

/// The cells of one line of a Markdown table.
fn barred(text: &Text, line: &str) -> Cells {
    let line = line.strip_prefix('|').unwrap_or(line);
    let (line, mut last) = (line.strip_suffix('|').filter(|rest| !rest.ends_with('\\')).unwrap_or(line), ' ');
    let cell = |cell: &str| {
        let cell = cell.trim();
        let unmarked = ["**", "__", "*", "_", "`"].into_iter().find_map(|mark| {
            cell.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.is_empty() && !inner.contains(mark))
        });
        let cell = text.part(unmarked.unwrap_or(cell));
        if cell.contains("\\|") { Text::new(&cell.replace("\\|", "|"), cell.span) } else { cell }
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
    lines.len() > 1
        && lines[0].contains([',', ';'])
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
    if lines.iter().take(2).all(starts_so) { b';' } else { b',' }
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
            ReadFieldResult::End | ReadFieldResult::OutputFull => return Ok(Grid::guessed(rows)),
        }
    }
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

/// The key that a line of a numbered list starts with, and the rest of it.
fn numbered(line: &Text) -> Option<[Text; 2]> {
    let is_joint = |word: &str| matches!(word, "-" | "–" | "—" | "to" | "or" | "and" | "less" | "more" | "up");
    let (mut found, mut last) = (None, None::<&str>);
    for word in line.split_whitespace().take(12) {
        if last.is_some_and(|last| {
            last.ends_with(['.', ')', ':']) || !(last.ends_with(',') || is_joint(last) || is_joint(word))
        }) {
            break;
        }
        let (start, rest) = line.split_at(word.as_ptr() as usize - line.as_ptr() as usize + word.len());
        let start = key(&line.part(start));
        if is_key(&start) && !rest.trim().is_empty() && !matches!(word, "-" | "–" | "—") {
            let rest = rest.trim_start();
            let rest = ["- ", "– ", "— "].into_iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
            found = Some([start, line.part(rest)]);
        }
        last = Some(word);
    }
    found
}

fn listed(text: &Text, lines: &[&str]) -> Result<Grid, Problem> {
    let is_title = |line: &&str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let lines: Vec<Text> = (lines.iter().copied().skip_while(is_title))
        .map(|line| {
            text.part(["- ", "* ", "• "].into_iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line))
        })
        .collect();
    let parts: Vec<Option<[Text; 2]>> = lines.iter().map(numbered).collect();
    let keys: Vec<Vec<RowRange>> = parts.iter().flatten().map(|[key, _]| RowRange::parse_all(key)).collect();
    let is_marked = |(line, parts): (&Text, &Option<[Text; 2]>)| {
        parts.as_ref().is_some_and(|[key, _]| {
            key.parse::<u64>().is_err() || line.get(key.len()..).is_some_and(|rest| rest.starts_with(['.', ')', ':']))
        })
    };
    // `10 ft pole` and `2 rations` are entries. Keys are marked as such, or follow one another.
    let following = keys
        .windows(2)
        .filter(|pair| pair[0].last().and_then(|last| last.high.checked_add(1)) == Some(pair[1][0].low))
        .count();
    let marked = lines.iter().zip(&parts).filter(|&pair| is_marked(pair)).count();
    if keys.len() < 2 || marked.max(following + 1) * 3 < lines.len().saturating_sub(1) * 2 || marked + following == 0 {
        return Ok(Grid::guessed(lines.into_iter().map(|line| vec![line]).collect()));
    }
    let headings = lines.first().filter(|_| parts[0].is_none()).map(|first| match dice_in(first) {
        Some(dice) => vec![dice, first.slice(0..0)],
        None => vec![first.slice(0..0); 2],
    });
    // Markdown counts for itself, so each of its entries can be number 1.
    let is_uncounted = parts.iter().flatten().all(|[key, _]| &**key == "1");
    let row = |(number, (line, parts)): (usize, (&Text, Option<[Text; 2]>))| match parts {
        Some([key, rest]) if is_uncounted => Ok(vec![Text::new(&number.to_string(), key.span), rest]),
        Some(parts) => Ok(parts.into()),
        None => Err(Problem::new(Code::BadRow, "this line has no number, as the others do")
            .at(line.span)
            .help("give it one, or join it to the line above")),
    };
    let rows = (1..).zip(lines.iter().zip(parts).skip(usize::from(headings.is_some()))).map(row);
    Ok(Grid { rows: rows.collect::<Result<_, _>>()?, headings })
}
