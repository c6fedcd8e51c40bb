//! Tables with a gap between their rows, or with no row for some roll of their dice.

use crate::diagnostic::{Code, Problem, words};
use crate::game::*;
use crate::odds::possible_totals;
use crate::ruleset::RowRange;

pub fn lint(game: &Game) -> Vec<Problem> {
    let mut budget = crate::dice::exact::Budget::new(crate::limits::EXACT_WORK / 4, 1e-6);
    game.tables
        .iter()
        .flat_map(|table| {
            table
                .roll
                .and_then(|roll| Some((roll, possible_totals(game, roll, &mut budget)?)))
                .map_or_else(|| gaps(table), |(roll, totals)| coverage(game, table, roll, &totals))
        })
        .collect()
}

fn gaps(table: &Table) -> Vec<Problem> {
    let gap = |pair: &[(RowRange, usize)]| {
        let gap = RowRange { low: pair[0].0.high.checked_add(1)?, high: pair[1].0.low.checked_sub(1)? };
        let problem = Problem::new(Code::RowsGap, format!("`{}` has no row for {gap}", table.name))
            .warning()
            .label(table.rows[pair[1].1].heading.span, "the next row")
            .label(table.rows[pair[0].1].heading.span, "the row before");
        (gap.low <= gap.high).then(|| {
            problem.help(format!("looking up {} would be an error: widen one of these rows, or add one", gap.low))
        })
    };
    // Single numbers with steps between them, such as die sizes, are meant that way.
    let gaps: Vec<Problem> = table.ranges.windows(2).filter_map(gap).collect();
    let is_sparse = gaps.len() * 2 >= table.rows.len() && table.ranges.iter().all(|(range, _)| range.low == range.high);
    if is_sparse { Vec::new() } else { gaps }
}

fn coverage(game: &Game, table: &Table, roll: FunctionId, totals: &[i64]) -> Vec<Problem> {
    let (span, missing): (_, Vec<i64>) = (
        game.functions[roll].body.span,
        totals.iter().copied().filter(|&total| table.row_for(total).is_none()).collect(),
    );
    if missing.is_empty() {
        return Vec::new();
    }
    let ranges = missing.chunk_by(|a, b| a + 1 == *b).map(|run| RowRange { low: run[0], high: run[run.len() - 1] });
    let problem = Problem::new(
        Code::DieNotCovered,
        format!("`{}` can roll {}, and has no row for that", table.name, words::list(ranges, "or")),
    );
    vec![
        problem
            .label(span, format!("this gives {} to {}", totals[0], totals[totals.len() - 1]))
            .help("add the missing rows, widen a row, or change the dice"),
    ]
}
