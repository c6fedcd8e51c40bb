//! Lines that are numbered, have bullets or are plain, as the cells of a table.

use super::RowRange;
use super::cell::{Cells, dice_in, is_key, key, second_table, unmarked};
use crate::diagnostic::{Code, Problem, Text};

/// The key that a line starts with, and the rest of it.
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
        let (start, rest) = (key(&unmarked(&line.part(start))), rest.trim_start());
        if is_key(&start) && !rest.is_empty() && !matches!(word, "-" | "–" | "—") {
            let rest = ["- ", "– ", "— "].into_iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
            found = Some([start, line.part(rest)]);
        }
        last = Some(word);
    }
    found
}

/// The key and the rest of each cell, if they are all numbered, as where a list is set in columns.
pub fn set_in_columns(rows: &[Cells]) -> Option<Vec<Cells>> {
    let lines = rows.iter().flatten().filter(|cell| !cell.is_empty()).map(|cell| Line::new(cell, cell));
    lines.map(|line| line.parts.clone().filter(|_| line.is_marked()).map(Cells::from)).collect()
}

struct Line {
    text: Text,
    parts: Option<[Text; 2]>,
    has_bullet: bool,
    indent: usize,
}

impl Line {
    fn new(whole: &Text, line: &str) -> Self {
        let bulleted = ["- ", "* ", "+ ", "• "].into_iter().find_map(|bullet| line.trim_start().strip_prefix(bullet));
        let text = whole.part(bulleted.unwrap_or(line));
        Self {
            parts: numbered(&text),
            text,
            has_bullet: bulleted.is_some(),
            indent: line.len() - line.trim_start().len(),
        }
    }

    fn is_title(&self) -> bool {
        !self.has_bullet && self.text.starts_with('#') && self.text.trim_start_matches('#').starts_with(' ')
    }

    /// Whether its number cannot be a count, as that of `2 rations` can.
    fn is_marked(&self) -> bool {
        self.parts.as_ref().is_some_and(|[key, _]| {
            key.parse::<u64>().is_err() || !self.text.strip_prefix(&**key).is_some_and(|rest| rest.starts_with(' '))
        })
    }
}

fn are_numbered(lines: &[Line]) -> bool {
    let first = lines.iter().position(|line| line.parts.is_some()).unwrap_or(0);
    let own = || lines[first..].iter().filter(|line| line.indent <= lines[first].indent || line.parts.is_some());
    let keys: Vec<Vec<RowRange>> =
        own().flat_map(|line| &line.parts).map(|[key, _]| RowRange::parse_all(key)).collect();
    let follows =
        |pair: &&[Vec<RowRange>]| pair[0].last().and_then(|last| last.high.checked_add(1)) == Some(pair[1][0].low);
    let (following, marked) = (keys.windows(2).filter(follows).count(), own().filter(|line| line.is_marked()).count());
    // Prose above the list is passed over only where the numbers are marked as such.
    let count = if marked == keys.len() { own().count() } else { lines.len().saturating_sub(1) };
    keys.len() >= 2 && marked + following > 0 && marked.max(following + 1) * 3 >= count * 2
}

/// Gives the headings, if there are any, and the rows.
pub fn read(text: &Text) -> Result<(Option<Cells>, Vec<Cells>), Problem> {
    let lines: Vec<Line> =
        text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).map(|line| Line::new(text, line)).collect();
    let is_numbered = are_numbered(&lines);
    let has_bullets = lines.iter().filter(|line| line.has_bullet).count() >= 2;
    let is_entry = |line: &Line| {
        if is_numbered {
            line.parts.is_some()
        } else if has_bullets {
            line.has_bullet
        } else {
            !line.is_title()
        }
    };
    let (above, lines) = lines.split_at(lines.iter().position(is_entry).unwrap_or(lines.len()));
    let mut rows: Vec<Cells> = Vec::new();
    for line in lines {
        match (line.parts.clone().filter(|_| is_numbered), rows.last_mut().and_then(|row| row.last_mut())) {
            _ if line.is_title() => return Err(second_table(&line.text)),
            (Some(parts), _) => rows.push(parts.into()),
            (None, Some(last)) if !is_entry(line) && line.indent > lines[0].indent => {
                *last = Text::new(&format!("{last} {}", line.text), last.span.to(line.text.span));
            }
            _ if is_numbered => {
                let problem =
                    Problem::new(Code::BadRow, "this line has no number, as the others do").at(line.text.span);
                return Err(problem.help("give it one, or indent it to go on from the line above"));
            }
            _ => rows.push(vec![line.text.clone()]),
        }
    }
    // Markdown counts for itself, so each of its entries can be number 1.
    if is_numbered && rows.iter().all(|row| &*row[0] == "1") {
        (1..).zip(&mut rows).for_each(|(number, row)| row[0] = Text::new(&format!("{number}"), row[0].span));
    }
    let dice = above.iter().rev().find_map(|line| dice_in(&line.text)).filter(|_| is_numbered);
    Ok((dice.map(|dice| vec![dice.clone(), dice.slice(0..0)]), rows))
}
