//! A value that stands alone, where a group of keys or a list could stand.

use super::declarations::{Input, Stat, Thing};
use super::{Kind, Node, Record};
use crate::diagnostic::{Code, Problem, Span, Text, words};

/// Refuses a number or dice where the short form is a label or a name, as in `stats.level = 1`.
pub fn check_label(record: &Record, key: &str, node: &Node) -> Result<(), Problem> {
    let (written, is_dice) = match &node.kind {
        Kind::Bare(text) => (text, false),
        Kind::Quoted(text) if text.len() < 40 && text.contains(|c: char| c.is_ascii_digit()) => {
            let is_dice = |part: &crate::formula::Syntax| {
                part.has_dice() && !part.any(&mut |part| matches!(part.form, crate::formula::Form::Amounts(_)))
            };
            if record.name != Stat::RECORD.name || !crate::formula::parse(text).is_ok_and(|syntax| is_dice(&syntax)) {
                return Ok(());
            }
            (text, true)
        }
        _ => return Ok(()),
    };
    let keys =
        [(Stat::RECORD, "label", "start"), (Input::RECORD, "label", "default"), (Thing::RECORD, "name", "price")];
    let Some((_, is, meant)) = keys.into_iter().find(|(known, ..)| known.name == record.name) else { return Ok(()) };
    let problem = Problem::new(Code::NoEffect, format!("`{written}` would only be the {is} of `{key}`")).at(node.span);
    Err(match is_dice {
        true => problem.help(format!(
            "give it a label in words here, and roll it under [create]: `steps = [\"{key} = {written}\"]`"
        )),
        false => problem.write(node.span, format!("{{ {meant} = {written} }}")),
    })
}

/// `+2 might, grace -1` as `{ might = 2, grace = -1 }`.
pub fn bonus_in_words(text: &str) -> Option<String> {
    let key = |bonus: &str| {
        let (amounts, names): (Vec<&str>, Vec<&str>) =
            bonus.split_whitespace().filter(|word| *word != "to").partition(|word| word.parse::<i64>().is_ok());
        match (&amounts[..], &names[..]) {
            ([amount], [name]) if crate::formula::is_name(name) => {
                Some(format!("{name} = {}", amount.trim_start_matches('+')))
            }
            _ => None,
        }
    };
    Some(format!("{{ {} }}", text.split(',').map(key).collect::<Option<Vec<_>>>()?.join(", ")))
}

/// The entries of a plain list that is written as one text: one for each line.
pub fn pasted_list(text: &Text) -> Result<Node, Problem> {
    let lines = text.lines().map(|line| line.trim()).filter(|line| !line.is_empty());
    let lines: Vec<Text> = lines
        .map(|line| {
            text.part(["- ", "* ", "• "].into_iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line))
        })
        .collect();
    // Commas at the ends of the lines are between the entries, and then so are any others.
    let has_commas = lines.len() > 1 && lines[..lines.len() - 1].iter().all(|line| line.ends_with([',', ';']));
    let lines: Vec<Text> = lines
        .iter()
        .map(|line| if has_commas { line.part(line.trim_end_matches([',', ';'])) } else { line.clone() })
        .collect();
    lines.iter().filter(|_| has_commas).try_for_each(|line| check_lone_entry(line, text.span))?;
    if let [only] = &lines[..] {
        check_lone_entry(only, text.span)?;
    }
    Ok(Node { kind: Kind::List(lines.into_iter().map(Node::quoted).collect()), span: text.span })
}

pub fn check_not_a_file(entry: &Text, span: Span) -> Result<(), Problem> {
    let ending = entry.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
    if ending
        .is_some_and(|ending| ["csv", "tsv", "txt", "md", "toml", "json", "xls", "xlsx", "ods"].contains(&&*ending))
    {
        let problem =
            Problem::new(Code::WrongShape, format!("`{entry}` looks like a file, but would be an entry")).at(span);
        return Err(problem.help(format!("to read the table from it, write `{{ file = {} }}`", words::quoted(entry))));
    }
    Ok(())
}

fn check_lone_entry(entry: &Text, span: Span) -> Result<(), Problem> {
    check_not_a_file(entry, span)?;
    if entry.contains([',', ';']) && !entry.contains(['(', '[']) {
        let entries: Vec<String> = entry.split([',', ';']).map(|part| words::quoted(part.trim())).collect();
        let problem = Problem::new(Code::TwoReadings, "this could be one entry or several").at(span);
        let whole = Span { start: span.start - 1, end: span.end + 1, ..span };
        let readings =
            [(format!("[{}]", entries.join(", ")), "for several"), (format!("[{}]", words::quoted(entry)), "for one")];
        return Err(if span == entry.span {
            problem.either(whole, readings)
        } else {
            problem.help("put each entry on a line of its own")
        });
    }
    Ok(())
}

/// Numbers and columns would become a part of the entries.
pub fn check_lines(lines: &[&Text]) -> Result<(), Problem> {
    let key = |line: &Text| {
        let (key, _) = line.split_once([' ', '\t', ','])?;
        Some((*super::RowRange::parse_all(key.trim_end_matches(['.', ')', ':'])).first()?, key.parse::<u32>().is_err()))
    };
    // The first line may be a heading. `1 torch` and `2 rations` in a list are more likely counts.
    let keys: Vec<_> = lines
        .iter()
        .skip(usize::from(lines.first().is_some_and(|first| key(first).is_none())))
        .map_while(|line| key(line))
        .collect();
    let follow = keys.len() >= 2.max(lines.len().saturating_sub(1))
        && keys.windows(2).all(|pair| pair[0].0.high.checked_add(1) == Some(pair[1].0.low));
    let is_numbered = follow && keys.iter().any(|(_, is_marked)| *is_marked) && keys[0].0.low <= 1;
    lines.last().filter(|_| is_numbered).map_or(Ok(()), |row| {
        let problem = Problem::new(
            Code::BadRow,
            "each entry of a list is as likely as the next, and its numbers and columns would be a part of it",
        )
        .at(row.span);
        Err(problem.help("leave them out, or paste the lines between triple quotes, where the numbers are the rolls"))
    })
}
