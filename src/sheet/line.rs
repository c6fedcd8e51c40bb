//! A stat block on one line, for a crowd.

use crate::view::{Body, Figure, Sheet};

pub fn sheet(sheet: &Sheet) -> String {
    let figure = |figure: &Figure| {
        let value = if figure.most.as_ref() == Some(&figure.value) { figure.value.clone() } else { figure.whole() };
        format!("{} {value}", figure.short)
    };
    let part = |body: &Body| match body {
        _ if body.is_empty() => None,
        Body::Scores(figures) | Body::Values(figures) => {
            Some(figures.iter().filter(|figure| !figure.value.is_empty()).map(figure).collect::<Vec<_>>())
        }
        Body::Gear(entries) | Body::List(entries) => Some(entries.iter().map(|entry| entry.name.clone()).collect()),
        Body::Table(rows) => Some(
            rows[1..]
                .iter()
                .map(|row| {
                    row.iter()
                        .take(3)
                        .enumerate()
                        .filter(|(column, cell)| !cell.is_empty() && (*column == 0 || cell.len() < 30))
                        .map(|(_, cell)| cell.clone())
                        .collect::<Vec<_>>()
                        .join(" ")
                })
                .collect(),
        ),
        Body::Text(_) | Body::Story(_) => None,
    };
    let parts = sheet
        .sections
        .iter()
        .filter_map(|section| part(&section.body))
        .filter(|entries| !entries.is_empty())
        .map(|entries| entries.join(", "));
    let subtitle = if sheet.subtitle.is_empty() { String::new() } else { format!(" ({})", sheet.subtitle) };
    format!(
        "{}{subtitle}: {}\n",
        sheet.title,
        sheet.line.clone().unwrap_or_else(|| parts.collect::<Vec<_>>().join("; "))
    )
}
