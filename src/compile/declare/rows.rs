//! A table's rows and cells, as they are written.

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Text, words};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::declarations::{self, TypeName};
use crate::ruleset::{Kind, Node, RowRange};
use crate::value::Decimal;

pub fn heading(key: &Text) -> Heading {
    Heading { written: key.to_string(), span: key.span, ranges: RowRange::parse_all(key) }
}

/// Every range with its row, in order. Percentile dice show 100 as 00, so a row that starts there takes it.
pub fn index(rows: &[(Heading, Node)], is_rolled: bool) -> Vec<(RowRange, usize)> {
    let ranges =
        rows.iter().enumerate().flat_map(|(row, (heading, _))| heading.ranges.iter().map(move |&range| (range, row)));
    let mut ranges: Vec<(RowRange, usize)> = ranges.collect();
    if is_rolled && !ranges.iter().any(|(range, _)| range.high >= 100) {
        let first = rows.iter().position(|(heading, _)| heading.written.trim().starts_with("00"));
        ranges.extend(first.map(|row| (RowRange { low: 100, high: 100 }, row)));
    }
    ranges.sort_unstable();
    ranges
}

pub fn is_plain_list(table: &declarations::Table) -> bool {
    table.list.is_some() && table.roll.is_none()
}

/// What plain dice such as `2d6` or `d66` can come to, in order.
fn totals_of(roll: &Text) -> Option<Vec<i64>> {
    let (count, sides) = roll.trim().split_once(['d', 'D'])?;
    let (count, sides): (i64, i64) = (if count.is_empty() { 1 } else { count.parse().ok()? }, sides.parse().ok()?);
    let totals = count..=count.checked_mul(sides).filter(|&most| most <= limits::LIST_LENGTH as i64)?;
    Some(totals.filter(|total| (count, sides) != (1, 66) || *total > 10 && (1..=6).contains(&(total % 10))).collect())
}

pub fn rows(draft: &mut Draft, table: &mut Table, declaration: &declarations::Table) -> Vec<(Heading, Node)> {
    let forms = [!declaration.rows.is_empty(), !declaration.weights.is_empty(), declaration.list.is_some()];
    if forms.iter().filter(|&&used| used).count() != 1 || declaration.roll.is_some() && forms[1] {
        let stray = declaration.rows.first().map(|(key, _)| key);
        let problem = match stray {
            Some(key) => Problem::new(Code::UnknownKey, format!("a list has no key `{key}`"))
                .at(key.span)
                .suggest(key, declarations::Table::RECORD.keys.iter().map(|key| key.name)),
            None if forms.contains(&true) => {
                Problem::new(Code::BadRow, format!("`{}` is written in two ways", table.name)).at(table.span)
            }
            None => Problem::new(Code::BadRow, format!("`{}` has no rows", table.name)).at(table.span),
        };
        draft.problems.push(problem.or_help("a table has rows such as `\"1-3\" = ...`, or a `list`, or `weights`"));
    }
    if let Some(list) = &declaration.list {
        let nodes: Vec<Node> = list.clone();
        if is_plain_list(declaration) {
            if let Some(column) = declaration.columns.first() {
                let problem = Problem::new(Code::NoEffect, "a plain list has no columns").at(column.span);
                draft
                    .problems
                    .push(problem.help(format!("give the table its dice, as in `roll = \"1d{}\"`", list.len())));
            }
            return vec![(Heading::default(), Node { kind: Kind::List(nodes), span: table.span })];
        }
        let numbered = |(number, node): (i64, Node)| (heading(&Text::new(&number.to_string(), node.span)), node);
        let totals = declaration
            .roll
            .as_ref()
            .and_then(|roll| totals_of(roll.text()?))
            .filter(|totals| totals.len() == nodes.len());
        return totals
            .unwrap_or_else(|| (1..=nodes.len() as i64).collect())
            .into_iter()
            .zip(nodes)
            .map(numbered)
            .collect();
    }
    for (_, weight) in declaration.weights.iter() {
        let number = weight
            .text()
            .and_then(|weight| Decimal::parse_whole(weight))
            .filter(|weight| (1..=limits::ROW_WEIGHT).contains(weight));
        if number.is_none() {
            draft.problems.push(
                Problem::new(Code::BadRow, "a weight is a whole number, 1 or more")
                    .at(weight.span)
                    .help("an entry of weight 2 comes up twice as often as one of weight 1"),
            );
        }
        table.weights.push(number.unwrap_or(1) as u64);
    }
    let weighted = declaration
        .weights
        .iter()
        .map(|(key, _)| (Heading { ranges: Vec::new(), ..heading(key) }, Node::quoted(key.clone())));
    let written =
        declaration.rows.iter().filter(|_| table.weights.is_empty()).map(|(key, node)| (heading(key), node.clone()));
    weighted.chain(written).collect()
}

pub fn check_keys(draft: &mut Draft, table: &Table, rows: &[(Heading, Node)]) {
    let numbered: Vec<(&Heading, RowRange)> = table.ranges.iter().map(|&(range, row)| (&rows[row].0, range)).collect();
    for (heading, _) in rows.iter().filter(|(heading, _)| heading.ranges.is_empty() && !numbered.is_empty()) {
        let key = Text::new(&heading.written, heading.span);
        let problem = Problem::new(
            Code::BadRow,
            format!("`{key}` is not a number or range, as the other rows of `{}` are", table.name),
        )
        .at(key.span);
        let problem = problem.suggest(&key, declarations::Table::RECORD.keys.iter().map(|key| key.name));
        draft.problems.push(problem.or_help("write a row's key like `7`, `\"9-11\"`, `\"8 or less\"` or `\"16+\"`"));
    }
    for (heading, range) in numbered.iter().filter(|(_, range)| range.low > range.high) {
        let problem = Problem::new(Code::BadRow, "this range runs backwards").at(heading.span);
        draft.problems.push(problem.write(heading.span, format!("{}-{}", range.high, range.low)));
    }
    for pair in numbered.windows(2).filter(|pair| pair[0].1.high >= pair[1].1.low && pair[1].1.low <= pair[1].1.high) {
        let shared = RowRange { low: pair[1].1.low, high: pair[0].1.high.min(pair[1].1.high) };
        let (first, second) = (pair[0].0.span.min(pair[1].0.span), pair[0].0.span.max(pair[1].0.span));
        let problem = Problem::new(Code::RowsOverlap, format!("two rows of `{}` cover {shared}", table.name))
            .at(second)
            .label(first, "also this row");
        draft.problems.push(problem.help(match first.file == second.file {
            true => format!("leave {shared} in one of them, or give it a row of its own"),
            false => format!("take the base's row away first: `remove = [\"{}\"]`", draft.quote(first)),
        }));
    }
}

/// The rows of a table with two keys, each under a number of its own.
pub fn ungrouped(
    draft: &mut Draft,
    table: &mut Table,
    declaration: &declarations::Table,
    mut groups: Vec<(Heading, Node)>,
) -> Vec<(Heading, Node)> {
    // No key that a person writes is so low, so one key alone finds nothing.
    const FIRST: i64 = i64::MIN / 2;
    let mut all = Vec::new();
    groups.sort_by_key(|(heading, _)| (heading.ranges.first().copied(), heading.span));
    check_keys(draft, &Table { name: table.name.clone(), ranges: index(&groups, false), ..Table::default() }, &groups);
    for (group, node) in groups {
        if !node.is_table() {
            let (outer, inner) = (&declaration.by[0], &declaration.by[1]);
            let problem = Problem::new(Code::BadRow, format!("each {outer} has a row for each {inner}")).at(node.span);
            draft.problems.push(
                problem.help("write them like `{ 1 = ..., 2 = ... }`, or paste a table, with `by` in the same file"),
            );
        }
        let mut rows: Vec<(Heading, Node)> =
            node.entries().iter().map(|row| (heading(&row.key), row.node.clone())).collect();
        rows.sort_by_key(|(heading, _)| heading.ranges.first().copied());
        check_keys(draft, &Table { name: table.name.clone(), ranges: index(&rows, false), ..Table::default() }, &rows);
        let mut keys = Vec::new();
        for (key, row) in rows {
            let (number, written) = (FIRST + all.len() as i64, format!("{}, {}", group.written, key.written));
            all.push((Heading { written, span: key.span, ranges: vec![RowRange { low: number, high: number }] }, row));
            keys.push((key, number));
        }
        table.groups.push(RowGroup { heading: group, rows: keys });
    }
    all
}

/// Refuses a `by` or `types` that could do nothing.
pub fn check_settings(draft: &mut Draft, declaration: &declarations::Table, columns: &[Heading], is_printed: bool) {
    for (name, _) in declaration.types.iter().filter(|(name, _)| !columns.iter().any(|column| column.is_called(name))) {
        let known = columns.iter().map(|column| &column.written).filter(|name| !name.is_empty());
        let problem = Problem::new(Code::UnknownName, format!("this table has no column `{name}`")).at(name.span);
        draft.problems.push(problem.among(name, known).or_help("for a table without columns, write `type = \"...\"`"));
    }
    let (at, why) = match (&declaration.by[..], &declaration.roll) {
        _ if !is_printed && let Some((word, _)) = declaration.words.first() => {
            (word.span, "`words` is for the cells of a pasted table")
        }
        ([only], _) if !is_printed => {
            (only.span, "one name in `by` picks a column of a pasted table, and this one has its keys already")
        }
        ([_, _], Some(roll)) => (roll.span, "a table with two keys is looked up, not rolled"),
        ([_, _, third, ..], _) => (third.span, "a table has one key or two"),
        _ => return,
    };
    draft.problems.push(Problem::new(Code::NoEffect, why).at(at).help("take this out"));
}

/// The columns, and for each the cell of every row.
pub fn cells<'n>(
    draft: &mut Draft,
    declaration: &declarations::Table,
    rows: &'n [(Heading, Node)],
) -> (Vec<Heading>, Vec<Vec<Option<&'n Node>>>) {
    let keyed = rows.iter().filter(|(_, row)| row.is_table()).count();
    if declaration.type_name == Some(TypeName::Steps)
        || (declaration.columns.is_empty() && keyed == 0)
        || is_plain_list(declaration)
    {
        return (vec![Heading::default()], vec![rows.iter().map(|(_, row)| Some(row)).collect()]);
    }
    let mut names = declaration.columns.clone();
    let is_printed = rows.iter().any(|(_, row)| row.is_table() && row.is_verbatim());
    if names.is_empty() && is_printed {
        let mut seen = rustc_hash::FxHashSet::default();
        let printed = rows.iter().filter(|(_, row)| row.is_verbatim()).flat_map(|(_, row)| row.entries());
        names = printed.map(|entry| &entry.key).filter(|name| seen.insert(name.key())).cloned().collect();
    } else if names.is_empty() {
        names = rows.iter().flat_map(|(_, row)| row.entries()).map(|entry| entry.key.clone()).collect();
        names.sort_by_cached_key(|name| (RowRange::parse_all(name), name.key()));
        names.dedup_by_key(|name| name.key());
    }
    if names.len().saturating_mul(rows.len().max(names.len())) > limits::TABLE_CELLS {
        draft
            .problems
            .push(Problem::over_limit("this table is too large", limits::TABLE_CELLS, "cell").at(names[0].span));
        return Default::default();
    }
    for (_, row) in rows {
        let is_known = |entry: &&crate::ruleset::Entry| names.iter().any(|name| Key::same(name, &entry.key));
        let stray = row
            .entries()
            .iter()
            .filter(|_| !row.is_verbatim() || !declaration.columns.is_empty())
            .find(|entry| !is_known(entry));
        if let Some(entry) = stray {
            draft.problems.push(
                Problem::new(Code::UnknownKey, format!("this table has no column `{}`", entry.key))
                    .at(entry.key.span)
                    .among(&entry.key, names.iter().map(|name| &**name)),
            );
        } else if !row.is_table() && (declaration.columns.is_empty() && !is_printed || row.list().len() != names.len())
        {
            let problem = Problem::new(
                Code::BadRow,
                format!(
                    "this row has {}, but the table has {}",
                    words::count(row.list().len(), "entry"),
                    words::count(names.len(), "column")
                ),
            );
            draft.problems.push(
                problem
                    .at(row.span)
                    .help(format!("write it like the other rows, with {}", words::names(&names, "and"))),
            );
        }
    }
    let cell = |row: &'n Node, index: usize| {
        if row.is_table() {
            let in_place = row.entries().get(index).filter(|entry| *entry.key == *names[index]);
            in_place.map(|entry| &entry.node).or_else(|| row.get(&names[index]))
        } else {
            row.list().get(index)
        }
    };
    let cells = (0..names.len()).map(|index| rows.iter().map(|(_, row)| cell(row, index)).collect()).collect();
    (names.iter().map(heading).collect(), cells)
}
