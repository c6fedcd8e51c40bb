//! Messages and lines of the history, as a page words them.

use crate::compile::Rules;
use crate::diagnostic::Report;

pub fn first_capital(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// With a capital and a full stop, and without the marks of code.
pub fn sentence(line: &str) -> String {
    let line = line.replace('`', "");
    first_capital(&line) + if line.ends_with(['.', '?', '!']) { "" } else { "." }
}

/// A refusal for a page, where there are no flags to add or commands to run.
pub fn in_plain_words(report: &Report) -> Vec<String> {
    let lines = report.problems.iter().flat_map(|problem| {
        let help = problem.help.iter().flat_map(|help| help.lines());
        let is_for_terminal = |line: &&str| ["`--", "`rulekit ", "the command"].iter().any(|mark| line.contains(mark));
        std::iter::once(&*problem.message).chain(help.filter(move |line| !is_for_terminal(line)))
    });
    lines.map(sentence).collect()
}

/// A line of the history, with labels in place of the names of values.
pub fn labelled(line: &str, rules: &Rules) -> String {
    let game = rules.game();
    let part = |part: &str| {
        let (first, rest) = part.split_once(' ').unwrap_or((part, ""));
        let is_change =
            rest.contains(" -> ") || rest.starts_with("stays ") || rest.starts_with(|c: char| c.is_ascii_digit());
        let value = game
            .value(first)
            .map(|value| &game.values[value])
            .filter(|value| value.name == first && (is_change || first.contains('_')));
        value.map_or_else(|| part.to_owned(), |value| format!("{} {rest}", value.label))
    };
    line.split(": ")
        .filter(|part| !part.starts_with("run `rulekit"))
        .map(part)
        .collect::<Vec<_>>()
        .join(": ")
        .replace(" -> ", " → ")
}

/// A sum in an explanation. A rule calls the thing at hand `it`, and a player has its name in view already.
pub fn readable(sum: &str) -> String {
    let sum = sum
        .rsplit_once(" --who ")
        .filter(|_| sum.ends_with(')'))
        .map_or_else(|| sum.to_owned(), |(rest, _)| format!("{rest})"));
    format!(" {sum}")
        .replace("(do ", "(")
        .replace(" it.", " ")
        .replace("(it.", "(")
        .replace("(it)", "")
        .replace('_', " ")
}
