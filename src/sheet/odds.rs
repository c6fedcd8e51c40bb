//! Odds and comparisons, as text, CSV, JSON and HTML.

use serde_json::json;

use super::chart::{Bar, bars, mean, method, percent, range, summary, thrown_away};
use super::html::Extent;
use super::{WIDTH, columns, csv, html, wrap};
use crate::diagnostic::{Report, words};
use crate::eval::Outcome;
use crate::odds::{Comparison, Odds, OddsTable};
use crate::record::json_text;

type Table = [(String, Odds)];

fn blocks(share: f64, width: usize) -> String {
    let eighths = (share * width as f64 * 8.0).round() as usize;
    let text = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{text:width$}")
}

fn peak(bars: &[Bar]) -> f64 {
    bars.iter().flat_map(|bar| &bar.chances).fold(f64::MIN_POSITIVE, |peak, &chance| peak.max(chance))
}

fn label_width(bars: &[Bar]) -> usize {
    bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(0).max(3)
}

/// The shape of a distribution in a few characters.
fn sparkline(odds: &Odds, most: usize) -> String {
    let bars = bars(&[odds]);
    let heights: Vec<f64> = bars
        .chunks(bars.len().div_ceil(most).max(1))
        .map(|group| group.iter().map(|bar| bar.chances[0]).sum::<f64>() / group.len() as f64)
        .collect();
    let peak = heights.iter().fold(f64::MIN_POSITIVE, |peak, &height| peak.max(height));
    heights
        .iter()
        .map(|height| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(height / peak * 7.0).round() as usize])
        .collect()
}

/// `3 to 18, mean 10.5`, or for a test its chance.
pub fn at_a_glance(odds: &Odds) -> String {
    let about = if odds.is_exact() { "" } else { "about " };
    match odds.mean() {
        Some(chance) if odds.is_test() => format!("{about}{} true", percent(chance)),
        Some(mean) => {
            let mean = odds.show_figure(mean);
            let mean = if mean.contains('.') { mean.trim_end_matches('0').trim_end_matches('.') } else { &mean };
            format!("{}, mean {about}{mean}", range(odds))
        }
        None => words::count(odds.rows().len(), "outcome"),
    }
}

/// The range, the mean and a small histogram.
pub fn in_brief(title: &str, odds: &Odds) -> String {
    let shape = (odds.is_ordered() && !odds.is_test()).then(|| {
        format!("{} {} {}", odds.show(odds.percentile(0)), sparkline(odds, 40), odds.show(odds.percentile(100)))
    });
    let likeliest = (!odds.is_ordered()).then(|| {
        bars(&[odds])
            .iter()
            .take(8)
            .map(|bar| format!("{} {}", bar.label, percent(bar.chances[0])))
            .collect::<Vec<_>>()
            .join(", ")
    });
    finish(
        [format!("{title}: {}", method(odds))]
            .into_iter()
            .chain(summary(odds).into_iter().take(1))
            .chain(shape)
            .chain(likeliest)
            .collect(),
    )
}

fn finish(lines: Vec<String>) -> String {
    lines.iter().map(|line| format!("{}\n", words::printable(line.trim_end()))).collect()
}

fn text(title: &str, odds: &Odds) -> String {
    let (bars, has_order) = (bars(&[odds]), odds.is_ordered() && !odds.is_test());
    let (width, peak) = (label_width(&bars), peak(&bars));
    let mut lines = wrap(&format!("{title}: {}", method(odds)), WIDTH, "  ");
    lines.extend(summary(odds));
    lines.push(format!("\n{:width$}   chance{}", "", if has_order { "  at least" } else { "" }));
    for bar in &bars {
        let at_least = if has_order { format!("  {:>8}", percent(bar.at_least)) } else { String::new() };
        lines.push(format!(
            "{:>width$}  {:>7}{at_least}  {}",
            bar.label,
            percent(bar.chances[0]),
            blocks(bar.chances[0] / peak, WIDTH.saturating_sub(width + 21).min(40))
        ));
    }
    finish(lines)
}

fn table_rows(table: &Table) -> Vec<Vec<String>> {
    let row = |(name, odds): &(String, Odds)| {
        let margin = odds
            .interval()
            .map(|(low, high)| format!(" ±{}", odds.show_figure((high - low) / 2.0)))
            .unwrap_or_default();
        let [mean, spread] = [odds.mean(), odds.spread()].map(|figure| odds.show_figure(figure.unwrap_or_default()));
        let (mark, shape) = (
            if odds.is_exact() { "" } else { "~" },
            if odds.spread() > Some(0.0) { sparkline(odds, 16) } else { String::new() },
        );
        vec![name.clone(), format!("{mark}{mean}{margin}"), spread, range(odds), odds.show(odds.percentile(50)), shape]
    };
    std::iter::once(["", "mean", "spread", "range", "median", ""].map(str::to_owned).to_vec())
        .chain(table.iter().map(row))
        .collect()
}

fn table_note(table: &Table) -> String {
    let surest = table.iter().map(|(_, odds)| odds).min_by_key(|odds| !odds.is_exact());
    let thrown_away =
        surest.and_then(thrown_away).map(|line| format!("\n{}.", words::title(&line))).unwrap_or_default();
    method_note(table) + &thrown_away
}

fn method_note(table: &Table) -> String {
    match table.iter().filter_map(|(_, odds)| odds.samples()).max() {
        Some(samples) => {
            format!("~ is estimated from {}, with a 95% interval. The rest are exact.", words::count(samples, "sample"))
        }
        None if table.iter().any(|(_, odds)| odds.left_out_chance() > 0.0) => {
            "All are exact, with endless rolling followed until less than 1e-12 is left.".to_owned()
        }
        None => "All are exact.".to_owned(),
    }
}

fn table_text(title: &str, table: &Table) -> String {
    finish(
        [
            vec![title.to_owned(), String::new()],
            columns(&table_rows(table), WIDTH, &[1, 2, 4]),
            vec![String::new(), table_note(table)],
        ]
        .concat(),
    )
}

fn csv_of(rows: impl Iterator<Item = Vec<String>>) -> String {
    rows.map(|row| csv::row(row.into_iter().map(Into::into))).collect()
}

fn outcome_rows(odds: &Odds) -> impl Iterator<Item = Vec<String>> {
    let total = odds.total();
    odds.outcomes().zip(odds.rows()).map(move |((value, weight), row)| {
        let at_least = if odds.is_ordered() { row.at_least.to_string() } else { String::new() };
        vec![
            json_text(&json!(value)),
            weight,
            total.clone(),
            row.chance.to_string(),
            at_least,
            odds.is_exact().to_string(),
        ]
    })
}

const OUTCOME_COLUMNS: [&str; 6] = ["value", "weight", "total", "chance", "at_least", "exact"];

fn csv(odds: &Odds) -> String {
    csv_of(std::iter::once(OUTCOME_COLUMNS.map(str::to_owned).to_vec()).chain(outcome_rows(odds)))
}

fn table_csv(table: &Table) -> String {
    let row = |(name, odds): &(String, Odds)| {
        let (data, [lowest, highest]) = (odds.summary(), odds.ends().map(|end| json!(end)));
        let cells = [&data["exact"], &data["mean"], &data["spread"], &lowest, &data["percentiles"]["50"], &highest];
        std::iter::once(name.clone()).chain(cells.map(json_text)).collect()
    };
    csv_of(
        std::iter::once(["name", "exact", "mean", "spread", "lowest", "median", "highest"].map(str::to_owned).to_vec())
            .chain(table.iter().map(row)),
    )
}

/// An SVG chart, with every coordinate worked out.
fn chart(name: &str, sides: &[(&str, &Odds)]) -> serde_json::Value {
    const SIZE: (f64, f64) = (600.0, 150.0);
    let bars = bars(&sides.iter().map(|(_, odds)| *odds).collect::<Vec<_>>());
    let (peak, room) = (peak(&bars), (SIZE.0 / bars.len().max(1) as f64).min(90.0));
    let (width, every) =
        (room * 0.84 / sides.len() as f64, (label_width(&bars) as f64 * 9.0 / room).ceil().max(1.0) as usize);
    let tenths = |number: f64| (number * 10.0).round() / 10.0;
    let bar = |(index, bar): (usize, &Bar)| {
        let column = |(side, &chance): (usize, &f64)| {
            let height = (chance / peak * SIZE.1).max(if chance > 0.0 { 0.6 } else { 0.0 });
            json!({ "x": tenths(index as f64 * room + room * 0.08 + side as f64 * width), "y": tenths(SIZE.1 - height), "height": tenths(height), "percent": percent(chance) })
        };
        json!({ "label": bar.label, "middle": tenths((index as f64 + 0.5) * room), "named": index % every == 0, "at_least": percent(bar.at_least), "columns": bar.chances.iter().enumerate().map(column).collect::<Vec<_>>() })
    };
    let side = |(name, odds): &(&str, &Odds)| json!({ "name": name, "method": method(odds), "summary": summary(odds) });
    let is_ordered = matches!(sides, [(_, odds)] if odds.is_ordered() && !odds.is_test());
    json!({ "name": name, "width": tenths(width), "peak": percent(peak), "half": percent(peak / 2.0), "ordered": is_ordered, "sides": sides.iter().map(side).collect::<Vec<_>>(), "bars": bars.iter().enumerate().map(bar).collect::<Vec<_>>() })
}

fn html(title: &str, table: &Table, extent: Extent) -> Outcome<String> {
    let is_single = table.len() == 1;
    let charts: Vec<_> = table
        .iter()
        .filter(|(_, odds)| is_single || odds.spread() > Some(0.0))
        .map(|(name, odds)| chart(if is_single { "" } else { name }, &[("", odds)]))
        .collect();
    html::part(
        "odds.html",
        json!({ "title": title, "charts": charts, "table": (!is_single).then(|| table_rows(table)), "note": (!is_single).then(|| table_note(table)) }),
        extent,
    )
}

impl Comparison {
    fn sides<'c>(&'c self, odds: &'c [Option<Odds>; 2]) -> Vec<(&'c str, &'c Odds)> {
        self.names.iter().zip(odds).filter_map(|(name, odds)| Some((&**name, odds.as_ref()?))).collect()
    }

    fn closing(&self) -> String {
        if self.moved.is_empty() {
            "No value of a new character moves.".to_owned()
        } else {
            format!("Unchanged: {}.", words::list(&self.unmoved, "and"))
        }
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        const BAR: usize = 20;
        let mut lines = vec![format!("{} -> {}\n", self.names[0], self.names[1])];
        lines.extend(self.rules.is_empty().then(|| "The rules are the same.".to_owned()));
        for (index, change) in self.rules.iter().enumerate() {
            lines.extend((index == 0 || self.rules[index - 1].rule != change.rule).then(|| change.label.clone()));
            let verbs = if change.was.is_some() && change.now.is_some() { ["was:", "now:"] } else { ["gone:", "new:"] };
            for (sign, text) in verbs.into_iter().zip([&change.was, &change.now]) {
                lines.extend(
                    text.iter().flat_map(|text| wrap(&format!("  {sign} {}", words::clip(text, 300)), WIDTH, "    ")),
                );
            }
        }
        for (name, odds) in &self.moved {
            let sides = self.sides(odds);
            let means = odds.each_ref().map(|odds| odds.as_ref().map_or("none".to_owned(), mean));
            lines.push(String::new());
            lines.extend(wrap(&format!("{name}: mean {} -> {}", means[0], means[1]), WIDTH, "  "));
            let bars = bars(&sides.iter().map(|(_, odds)| *odds).collect::<Vec<_>>());
            let (width, peak) = (label_width(&bars), peak(&bars));
            lines.push(format!(
                "{:width$}{}",
                "",
                sides
                    .iter()
                    .map(|(name, _)| format!("  {:1$}", words::clip(name, BAR + 6), BAR + 8))
                    .collect::<String>()
            ));
            let side = |&chance: &f64| {
                format!(
                    "  {:>7} {}",
                    if chance > 0.0 { percent(chance) } else { String::new() },
                    blocks(chance / peak, BAR)
                )
            };
            lines.extend(
                bars.iter()
                    .map(|bar| format!("{:>width$}{}", bar.label, bar.chances.iter().map(side).collect::<String>())),
            );
        }
        lines.push(String::new());
        lines.extend(wrap(&self.closing(), WIDTH, ""));
        finish(lines)
    }

    /// For a program.
    pub fn json(&self) -> serde_json::Value {
        let value = |(name, [old, new]): &(String, [Option<Odds>; 2])| json!({ "name": name, "old": old.as_ref(), "new": new.as_ref() });
        json!({ "old": self.names[0], "new": self.names[1], "rules": self.rules, "values": self.moved.iter().map(value).collect::<Vec<_>>(), "unchanged": self.unmoved })
    }

    /// A row for each outcome of each value that moves.
    pub fn csv(&self) -> String {
        let rows = self.moved.iter().flat_map(|(name, odds)| {
            self.sides(odds).into_iter().flat_map(move |(side, odds)| {
                outcome_rows(odds).map(move |row| [vec![name.clone(), side.to_owned()], row].concat())
            })
        });
        csv_of(
            std::iter::once(
                ["name", "ruleset"].iter().chain(&OUTCOME_COLUMNS).map(|&column| column.to_owned()).collect(),
            )
            .chain(rows),
        )
    }

    /// One page, with charts.
    pub fn html(&self) -> Result<String, Report> {
        self.html_as(Extent::Page)
    }

    pub(crate) fn html_as(&self, extent: Extent) -> Result<String, Report> {
        let charts: Vec<_> = self.moved.iter().map(|(name, odds)| chart(name, &self.sides(odds))).collect();
        Ok(html::part(
            "odds.html",
            json!({ "title": format!("{} and {}", self.names[0], self.names[1]), "names": self.names, "rules": self.rules, "charts": charts, "note": self.closing() }),
            extent,
        )?)
    }
}

impl OddsTable {
    fn single(&self) -> Option<&Odds> {
        self.rows.first().filter(|_| self.is_single).map(|(_, odds)| odds)
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        self.single().map_or_else(|| table_text(&self.title, &self.rows), |odds| text(&self.title, odds))
    }

    /// A row for each outcome of one formula, or for each of several.
    pub fn csv(&self) -> String {
        self.single().map_or_else(|| table_csv(&self.rows), csv)
    }

    /// One page, with charts.
    pub fn html(&self) -> Result<String, Report> {
        self.html_as(Extent::Page)
    }

    pub(crate) fn html_as(&self, extent: Extent) -> Result<String, Report> {
        Ok(html(&self.title, &self.rows, extent)?)
    }
}

impl serde::Serialize for OddsTable {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values: indexmap::IndexMap<_, _> = self.rows.iter().map(|(name, odds)| (name, odds)).collect();
        match self.single() {
            Some(odds) => odds.serialize(serializer),
            None => serializer.collect_map([("values", values)]),
        }
    }
}
