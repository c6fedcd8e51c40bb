//! The sheet in Markdown, for notes and chat.

use crate::view::{Body, Figure, Listed, Sheet};

/// Keeps text from being read as markup.
pub fn escape(text: &str) -> String {
    let text = crate::diagnostic::words::printable(text);
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_alone = |rest: &str| rest.chars().nth(1).is_none_or(|next| next == ' ' || next == '-');
    // At the start of a line these would begin a list or a rule.
    let marker = match after_digits.chars().next() {
        Some('.' | ')') if after_digits.len() < text.len() && is_alone(after_digits) => {
            Some(text.len() - after_digits.len())
        }
        Some('-' | '+' | '=') if after_digits.len() == text.len() && is_alone(after_digits) => Some(0),
        _ => None,
    };
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        if "\\`*_[]<>|#~&$".contains(c) || Some(at) == marker {
            escaped.push('\\');
        }
        escaped.push(if c == '\n' { ' ' } else { c });
    }
    escaped
}

/// The first row is the heading.
pub fn table<C>(rows: &[Vec<C>], cell: impl Fn(&C) -> String) -> String {
    let line = |row: &Vec<C>| format!("| {} |\n", row.iter().map(&cell).collect::<Vec<_>>().join(" | "));
    let rule = format!("|{}\n", "---|".repeat(rows.first().map_or(0, Vec::len)));
    rows.iter().take(1).map(line).chain([rule]).chain(rows.iter().skip(1).map(line)).collect()
}

pub fn sheet(sheet: &Sheet) -> String {
    let mut blocks = vec![format!("## {}\n", escape(&sheet.title))];
    blocks.extend((!sheet.subtitle.is_empty()).then(|| format!("*{}*\n", escape(&sheet.subtitle))));
    for section in &sheet.sections {
        let title = if section.title.is_empty() { String::new() } else { format!("**{}:** ", escape(&section.title)) };
        let figure = |figure: &Figure| {
            let value = Some(escape(figure.whole().trim()))
                .filter(|value| !value.is_empty())
                .map(|value| format!(" **{value}**"));
            escape(&figure.label) + &value.unwrap_or_default()
        };
        let bullets = |lines: Vec<String>| {
            format!(
                "{}\n\n{}",
                title.trim_end(),
                lines.iter().map(|line| format!("- {}\n", escape(line))).collect::<String>()
            )
        };
        blocks.push(match &section.body {
            body if body.is_empty() => format!("{}\n", title.trim_end()),
            Body::Scores(figures) | Body::Values(figures) => {
                format!("{title}{}\n", figures.iter().map(figure).collect::<Vec<_>>().join(" · "))
            }
            Body::Gear(entries) | Body::List(entries) => bullets(entries.iter().map(Listed::whole).collect()),
            Body::Story(lines) => bullets(lines.clone()),
            Body::Table(rows) => format!("{}\n\n{}", title.trim_end(), table(rows, |cell| escape(cell))),
            Body::Text(paragraphs) => {
                format!("{title}{}\n", paragraphs.iter().map(|text| escape(text)).collect::<Vec<_>>().join("\n\n"))
            }
        });
        blocks.extend((section.blank > 0).then(|| format!("- {}\n", escape(crate::view::BLANK)).repeat(section.blank)));
    }
    blocks.extend(sheet.warnings.iter().map(|warning| format!("> {}\n", escape(warning))));
    blocks.join("\n")
}
