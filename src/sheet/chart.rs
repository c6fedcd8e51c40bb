//! Odds as bars and figures, before they are drawn as text or SVG.

use serde::Serialize;

use crate::diagnostic::words;
use crate::odds::Odds;

/// Outcomes are grouped to make at most this many bars.
const MOST_BARS: i128 = 50;
/// Where they have to be grouped, ends that are rarer than this are folded into the last bar.
const RARE: f64 = 0.000_5;

#[derive(Clone, Debug, Serialize)]
pub struct Bar {
    pub label: String,
    /// For each of the odds that are compared.
    pub chances: Vec<f64>,
    pub at_least: f64,
}

/// `12.50%`. A chance is never rounded to 0 or 100.
pub fn percent(chance: f64) -> String {
    match chance * 100.0 {
        percent if percent > 0.0 && percent < 0.005 => "<0.01%".to_owned(),
        percent if (99.995..100.0).contains(&percent) && chance < 1.0 - 1e-11 => ">99.99%".to_owned(),
        percent => format!("{percent:.2}%"),
    }
}

/// Bars on one scale for one or more odds of the same formula.
pub fn bars(sides: &[&Odds]) -> Vec<Bar> {
    let rows: Vec<_> = sides.iter().map(|odds| odds.rows()).collect();
    let (Some(first), true) = (sides.first(), sides.iter().all(|odds| odds.is_ordered())) else {
        let bar = |row: &crate::odds::Row| Bar {
            label: words::clip(&row.shown, 30).into_owned(),
            chances: vec![row.chance],
            at_least: 0.0,
        };
        let mut bars: Vec<Bar> = rows.iter().flatten().take(MOST_BARS as usize).map(bar).collect();
        let others: f64 = rows.iter().flatten().skip(MOST_BARS as usize).map(|row| row.chance).sum();
        bars.extend((others > 0.0).then(|| Bar {
            label: "all others".to_owned(),
            chances: vec![others],
            at_least: 0.0,
        }));
        return bars;
    };
    let values: std::collections::BTreeSet<i64> = rows.iter().flatten().map(|row| row.raw).collect();
    let is_endless = sides.iter().any(|odds| odds.left_out_chance() > 0.0);
    let usual = rows.iter().flatten().filter(|row| {
        values.len() as i128 <= MOST_BARS && !is_endless
            || row.at_least > RARE && row.at_least - row.chance < 1.0 - RARE
    });
    let (low, high) = usual.fold((i64::MAX, i64::MIN), |(low, high), row| (low.min(row.raw), high.max(row.raw)));
    let is_grouped = values.range(low..=high.max(low)).count() as i128 > MOST_BARS;
    let step = values.iter().fold(0, |step, &value| num_integer::gcd(step, i128::from(value) - i128::from(low))).max(1);
    let width = if is_grouped { ((i128::from(high) - i128::from(low)) / step / MOST_BARS + 1) * step } else { 1 };
    let mut groups: std::collections::BTreeMap<i128, (i64, i64, Bar)> = Default::default();
    for (side, row) in rows.iter().enumerate().flat_map(|(side, rows)| rows.iter().map(move |row| (side, row))) {
        let index = (i128::from(row.raw.clamp(low, high.max(low))) - i128::from(low)) / width;
        let (from, to, bar) = groups.entry(index).or_insert((
            row.raw,
            row.raw,
            Bar { label: String::new(), chances: vec![0.0; sides.len()], at_least: row.at_least },
        ));
        (*from, *to) = ((*from).min(row.raw), (*to).max(row.raw));
        bar.chances[side] += row.chance;
    }
    let label = |(from, to, bar): (i64, i64, Bar)| {
        let label = match (first.show(from), first.show(to)) {
            (only, _) if from == to => only,
            (from, _) if to > high => format!("{from} or more"),
            (_, to) if from < low => format!("{to} or less"),
            (from, to) => format!("{from} to {to}"),
        };
        Bar { label, ..bar }
    };
    groups.into_values().map(label).collect()
}

/// How the odds were found.
pub fn method(odds: &Odds) -> String {
    match odds.samples() {
        Some(samples) => format!("estimated from {}", words::count(samples, "sample")),
        None if odds.left_out_chance() > 0.0 => {
            "exact, with endless rolling followed until less than 1e-12 is left".to_owned()
        }
        None => "exact".to_owned(),
    }
}

/// The mean, with its interval if it is an estimate.
pub fn mean(odds: &Odds) -> String {
    let show = |figure| if odds.is_test() { percent(figure) } else { odds.show_figure(figure) };
    match (odds.mean().map(show).unwrap_or_default(), odds.interval(), odds.fraction()) {
        (mean, Some((low, high)), _) => format!("about {mean} (95% interval {} to {})", show(low), show(high)),
        (mean, None, Some(fraction)) if odds.is_test() || !fraction.ends_with("/2") && fraction.len() < 12 => {
            format!("{mean} ({fraction})")
        }
        (mean, ..) => mean,
    }
}

pub fn range(odds: &Odds) -> String {
    let (low, high) = (odds.show(odds.percentile(0)), odds.show(odds.percentile(100)));
    match odds.left_out_chance() > 0.0 {
        true => format!("{low} upwards"),
        false if low == high => low,
        false => format!("{low} to {high}"),
    }
}

/// A few lines of figures.
pub fn summary(odds: &Odds) -> Vec<String> {
    let mut lines = match odds.spread() {
        Some(_) if odds.is_test() => vec![format!("true {}", mean(odds))],
        Some(spread) => {
            let percentiles =
                [5, 25, 50, 75, 95].map(|percent| format!("{percent}%: {}", odds.show(odds.percentile(percent))));
            let seen = if odds.is_exact() { "range" } else { "seen" };
            vec![
                format!("mean {}, spread {}, {seen} {}", mean(odds), odds.show_figure(spread), range(odds)),
                format!("percentiles  {}", percentiles.join("  ")),
            ]
        }
        None => Vec::new(),
    };
    if !odds.is_exact() && !odds.is_test() {
        let (low, high) = odds.chance_interval(0.5);
        lines.push(format!("each chance is within {:.2} points of the truth, 95% of the time", (high - low) * 50.0));
    }
    lines.extend(
        (odds.absent > 0.0)
            .then(|| format!("{} of characters have no such value, and are not counted", percent(odds.absent))),
    );
    lines.extend(thrown_away(odds));
    lines
}

pub fn thrown_away(odds: &Odds) -> Option<String> {
    let about = if odds.is_exact() { "" } else { "about " };
    (odds.thrown_away > 0.0).then(|| {
        format!("{about}{} of the characters rolled are thrown away, and are not counted", percent(odds.thrown_away))
    })
}
