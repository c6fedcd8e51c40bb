//! Tables that are pasted, or kept in a file, made into the rows that a ruleset would have written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{Cells, dice_in, key, second_table};
use super::declarations::Table;
use super::grid::{Ending, Grid};
use super::{Entry, Kind, Node, RowRange};
use crate::diagnostic::{Code, Key, Problem, Problems, Span, Text, words};

/// The rows of each such table, which wait while the rest of a file is tidied.
#[derive(Default)]
pub struct Printed(FxHashMap<Key, Vec<Entry>>);

fn tables(ruleset: &mut Node) -> impl Iterator<Item = &mut Entry> {
    let sections = ruleset.entries_mut().iter_mut().filter(|section| Key::same(&section.key, "tables"));
    sections.flat_map(|section| section.node.entries_mut())
}

/// A grid between triple quotes. Plain lines are left to be a plain list.
fn pasted(node: &Node) -> Option<Result<Grid, Problem>> {
    let text = node.text().filter(|text| text.contains('\n'))?;
    Some(Grid::read(text, Ending::Other)).filter(|grid| !grid.as_ref().is_ok_and(Grid::is_plain_lines))
}

fn entry(key: &str, span: Span, kind: Kind) -> Entry {
    Entry { key: Text::new(key, span), node: Node { kind, span } }
}

impl Printed {
    /// `read` gives the text of a file.
    pub fn take_from(
        ruleset: &mut Node,
        mut read: impl FnMut(&Text) -> Result<(Text, Ending), Problem>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let (mut printed, errors) = (Self::default(), problems.errors());
        for Entry { key, node } in tables(ruleset) {
            let rows = problems.keep(take_rows(node, &mut read)).filter(|rows| !rows.is_empty());
            printed.0.extend(rows.map(|rows| (key.key(), rows)));
        }
        (problems.errors() == errors).then_some(printed)
    }

    pub fn put_into(mut self, ruleset: &mut Node) {
        for Entry { key, node } in tables(ruleset).take(if self.0.is_empty() { 0 } else { usize::MAX }) {
            if let (Kind::Table(entries), Some(rows)) = (&mut node.kind, self.0.remove(&key.key())) {
                entries.extend(rows);
            }
        }
    }
}

fn take_rows(
    table: &mut Node,
    read: &mut impl FnMut(&Text) -> Result<(Text, Ending), Problem>,
) -> Result<Vec<Entry>, Problem> {
    let by: Vec<Text> = table.get("by").into_iter().flat_map(Node::list).filter_map(Node::text).cloned().collect();
    let (span, has_roll) = (table.span, table.get("roll").is_some());
    if let Some(path) = table.get("file").and_then(Node::text) {
        let (text, ending) = read(path)?;
        return rows(Grid::read(&text, ending)?, &by, has_roll, path.span);
    }
    if let Some(grid) = pasted(table.get("list").unwrap_or(table)) {
        if table.take("list").is_none() {
            table.kind = Kind::Table(Vec::new());
        }
        let whole = entry("file", span, Kind::Quoted(Text::new("pasted", span)));
        return Ok(rows(grid?, &by, has_roll, span)?.into_iter().chain([whole]).collect());
    }
    let (Kind::Table(entries), [_, inner]) = (&mut table.kind, &by[..]) else { return Ok(Vec::new()) };
    let mut groups = Vec::new();
    for Entry { key, node } in std::mem::take(entries) {
        match pasted(&node).transpose()? {
            Some(grid) => {
                let is_named = grid.headings.iter().flatten().any(|heading| Key::loose(heading) == Key::loose(inner));
                let rows = rows(grid, &Vec::from_iter(is_named.then(|| inner.clone())), false, node.span)?;
                let rows = rows.into_iter().filter(|row| !matches!(&*row.key, "roll" | "by")).collect();
                groups.push(Entry { key, node: Node { kind: Kind::Table(rows), span: node.span } });
            }
            None => entries.push(Entry { key, node }),
        }
    }
    Ok(groups)
}

fn verbatim(text: Text) -> Node {
    Node { span: text.span, kind: Kind::Verbatim(text) }
}

fn span_of(row: &Cells) -> Span {
    row.first().zip(row.last()).map(|(first, last)| first.span.to(last.span)).unwrap_or_default()
}

/// Books set a long table in several parts, side by side.
fn one_below_another(grid: &mut Grid) {
    let (Some(top), Some(bottom)) = (grid.rows.first(), grid.rows.last()) else { return };
    let whole = grid.headings.as_ref().unwrap_or(top).len();
    let range = |row: &Cells, column: usize| RowRange::parse_all(&key(row.get(column)?)).last().copied();
    let repeats = |&width: &usize| match &grid.headings {
        Some(headings) => {
            !headings[0].is_empty() && headings.iter().zip(&headings[width..]).all(|(one, other)| **one == **other)
        }
        // Without headings, the second part's numbers go on from the first's.
        None => {
            [top, bottom].into_iter().any(|row| {
                range(row, 0)
                    .zip(range(top, width))
                    .is_some_and(|(last, next)| last.high.checked_add(1) == Some(next.low))
            }) && range(top, 1).is_none()
        }
    };
    let Some(width) = (2..=whole.min(100) / 2).filter(|&width| whole.is_multiple_of(width)).find(repeats) else {
        return;
    };
    let part = |part: usize| grid.rows.iter().filter_map(move |row| Some(row.chunks(width).nth(part)?.to_vec()));
    let parts = grid.rows.iter().map(|row| row.len().div_ceil(width)).max().unwrap_or(0).min(100);
    grid.rows = (0..parts).flat_map(part).collect();
    grid.headings.iter_mut().for_each(|headings| headings.truncate(width));
}

/// Makes a column of chances into the keys of one die, beside its own heading.
fn chances_as_keys(grid: &mut Grid) -> Option<()> {
    let headings = grid
        .headings
        .as_mut()
        .filter(|headings| headings.len() > 1 && headings.iter().all(|heading| dice_in(heading).is_none()))?;
    let column =
        headings.iter().position(|heading| ["chance", "probability", "frequency"].contains(&&*Key::loose(heading)))?;
    let chance =
        |row: &Cells| row.get(column)?.trim_end_matches('%').trim().parse::<u32>().ok().filter(|&chance| chance > 0);
    let is_named = |row: &Cells| column == 0 || RowRange::parse_all(&row[0]).is_empty();
    let (chances, mut total): (Vec<u32>, u64) =
        (grid.rows.iter().map(|row| chance(row).filter(|_| is_named(row))).collect::<Option<_>>()?, 0);
    for (row, chance) in grid.rows.iter_mut().zip(chances) {
        row[column] = Text::new(&format!("{}-{}", total + 1, total + u64::from(chance)), row[column].span);
        total += u64::from(chance);
    }
    headings[column] = Text::new(&format!("1d{total}"), headings[column].span);
    Some(())
}

/// The headings, with its number for a column that has none.
fn column_names(grid: &Grid) -> Result<Cells, Problem> {
    let first = grid.headings.as_ref().or(grid.rows.first()).cloned().unwrap_or_default();
    let name = |(index, cell): (usize, Text)| match grid.headings.is_none() || cell.is_empty() {
        true => Text::new(&if index == 0 { "#".to_owned() } else { index.to_string() }, cell.span),
        false => key(&cell),
    };
    let (names, mut seen): (Cells, _) = (first.into_iter().enumerate().map(name).collect(), FxHashSet::default());
    if let Some(twin) = names.iter().skip(1).find(|name| !seen.insert(Key::loose(name))) {
        let problem = Problem::new(Code::DuplicateName, format!("two columns are called `{twin}`")).at(twin.span);
        return Err(problem.help("give one of them another heading"));
    }
    if let Some(extra) = grid.rows.iter().find_map(|row| row.iter().skip(names.len()).find(|cell| !cell.is_empty())) {
        let problem = Problem::new(
            Code::BadRow,
            format!("this row has more than the table's {}", words::count(names.len(), "column")),
        );
        return Err(problem
            .label(extra.span, "no column for this")
            .help("in CSV, put a cell that has a comma in double quotes; in Markdown, write a bar as `\\|`"));
    }
    Ok(names)
}

fn rows(mut grid: Grid, by: &[Text], has_roll: bool, at: Span) -> Result<Vec<Entry>, Problem> {
    one_below_another(&mut grid);
    grid.rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    if grid.rows.is_empty() {
        return Err(Problem::new(Code::BadRow, "this table has no rows").at(at).help("put each on a line of its own"));
    }
    if by.is_empty() && !has_roll {
        chances_as_keys(&mut grid);
    }
    let names = column_names(&grid)?;
    let column = |name: &Text| {
        let problem = || Problem::new(Code::UnknownName, format!("this table has no column `{name}`")).at(name.span);
        names
            .iter()
            .position(|known| Key::loose(known) == Key::loose(name))
            .ok_or_else(|| problem().among(name, names.iter().map(|name| &**name)))
    };
    let mut keyed: Vec<usize> = by.iter().take(2).map(column).collect::<Result<_, _>>()?;
    let is_numbered = |column: usize| {
        grid.rows.iter().filter_map(|row| row.get(column)).any(|cell| !RowRange::parse_all(&key(cell)).is_empty())
    };
    if keyed.is_empty() && names.len() > 1 {
        let under_dice =
            (0..names.len()).find(|&column| is_numbered(column) && (column == 0 || dice_in(&names[column]).is_some()));
        keyed.extend(under_dice.or((!has_roll).then_some(0)));
    }
    let is_unnamed =
        |(index, _): &(usize, &Text)| grid.headings.as_ref().is_none_or(|headings| headings[*index].is_empty());
    let columns: Vec<(usize, &Text)> = names.iter().enumerate().filter(|(index, _)| !keyed.contains(index)).collect();
    let cell = |row: &Cells, index: usize| row.get(index).cloned().unwrap_or_else(|| Text::new("", span_of(row)));
    let node = |row: &Cells| match columns[..] {
        [only] if names.len() == 1 || is_unnamed(&only) => verbatim(cell(row, only.0)),
        _ => {
            let cells =
                columns.iter().map(|&(index, name)| Entry { key: name.clone(), node: verbatim(cell(row, index)) });
            Node { kind: Kind::Table(cells.collect()), span: span_of(row) }
        }
    };
    let keys = |column: usize| grid.rows.iter().map(move |row| key(&cell(row, column)));
    let mut entries = match keyed[..] {
        [] => vec![entry("list", at, Kind::List(grid.rows.iter().map(node).collect()))],
        [only] => keyed_rows(keys(only).zip(grid.rows.iter().map(node)).collect())?,
        [outer, inner, ..] => grouped(keys(outer).zip(keys(inner).zip(grid.rows.iter().map(node))))?,
    };
    if !has_roll && keyed.len() < 2 {
        let heading = &names[keyed.first().copied().unwrap_or(0)];
        let dice = dice_in(heading).or_else(|| implied_dice(heading, &entries));
        if dice.is_none() && by.is_empty() && !keyed.is_empty() && &**heading != "#" {
            entries.push(entry("by", heading.span, Kind::List(vec![Node::quoted(heading.clone())])));
        }
        entries.extend(dice.map(|dice| entry("roll", dice.span, Kind::Quoted(dice))));
    }
    Ok(entries)
}

/// Rows that are only numbered from 1 are rolled with one die.
fn implied_dice(heading: &Text, rows: &[Entry]) -> Option<Text> {
    let ranges = || rows.iter().flat_map(|row| RowRange::parse_all(&row.key));
    let (low, high) = (ranges().map(|range| range.low).min()?, ranges().map(|range| range.high).max()?);
    let is_count = ["#", "no", "number", "roll", "d", "die", "dice", "result"].contains(&&*Key::loose(heading));
    (is_count && low == 1 && high < i64::MAX).then(|| Text::new(&format!("1d{high}"), heading.span))
}

fn is_date(key: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let parts: Vec<&str> = key.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect();
    let numbers = parts.iter().filter(|part| part.parse::<u16>().is_ok()).count();
    matches!((parts.len(), numbers), (3, 3)) && RowRange::parse_all(key).is_empty()
        || (parts.len(), numbers) == (2, 1)
            && key.contains('-')
            && parts.iter().any(|part| MONTHS.contains(&&*Key::new(part)))
}

fn keyed_rows(rows: Vec<(Text, Node)>) -> Result<Vec<Entry>, Problem> {
    let mut seen = FxHashMap::default();
    let row = |(key, node): (Text, Node)| {
        if key.is_empty() {
            return Err(Problem::new(Code::BadRow, "this row has no key")
                .at(node.span)
                .help("fill in its first cell, or join it to the row above"));
        }
        if dice_in(&key).is_some_and(|dice| dice.len() == key.len())
            && !seen.is_empty()
            && seen.keys().any(|known: &Key| &**known == "1")
        {
            return Err(second_table(&key));
        }
        if is_date(&key) {
            let problem =
                Problem::new(Code::BadRow, format!("`{key}` is a date, which a spreadsheet has made of a range"));
            return Err(problem.at(key.span).help("format the column as text, and type the range again"));
        }
        if let Some(first) = seen.insert(key.key(), key.span) {
            let problem = Problem::new(Code::RowsOverlap, format!("two rows have the key `{key}`")).at(key.span);
            return Err(problem
                .label(first, "also this row")
                .help("give each its own; for a table with two keys, name both columns in `by`"));
        }
        // In lower case it would be one of the table's own keys.
        let is_taken = Table::RECORD.keys.iter().any(|own| own.name == &*key);
        Ok(Entry { key: if is_taken { Text::new(&words::title(&key), key.span) } else { key }, node })
    };
    rows.into_iter().map(row).collect()
}

/// Rows with two keys. An empty first key is the same as the one above.
fn grouped(rows: impl Iterator<Item = (Text, (Text, Node))>) -> Result<Vec<Entry>, Problem> {
    let (mut groups, mut last) = (indexmap::IndexMap::<Key, (Text, Vec<(Text, Node)>)>::new(), None);
    for (outer, row) in rows {
        let outer = last.take().filter(|_| outer.is_empty()).unwrap_or(outer);
        groups.entry(outer.key()).or_insert_with(|| (outer.clone(), Vec::new())).1.push(row);
        last = Some(outer);
    }
    let group =
        |(key, rows): (Text, _)| Ok((key.clone(), Node { kind: Kind::Table(keyed_rows(rows)?), span: key.span }));
    keyed_rows(groups.into_values().map(group).collect::<Result<_, Problem>>()?)
}
