//! Why a file is not TOML, in its author's words.

use std::ops::Range;

use crate::diagnostic::{Code, FileId, Problem, SourceFile, Span, words};
use crate::limits;

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];
const ODD_SPACES: [char; 6] = ['\u{a0}', '\u{202f}', '\u{2009}', '\u{200b}', '\u{3000}', '\u{feff}'];
/// Longer lines are not quoted back.
const LONGEST_LINE: usize = 400;

pub fn too_deep(at: Span) -> Problem {
    Problem::over_limit("these lists or keys are nested too deeply", limits::NESTING, "level").at(at)
}

/// `stop` is where reading ended. The `toml` crate is several times slower, but goes on past a mistake.
///
/// The first error is always reported. After it the parser is guessing, so a later one is
/// reported only where its own line shows a known mistake.
pub fn explain(source: &SourceFile, stop: Span) -> Vec<Problem> {
    let (file, (_, errors)) = (stop.file, toml::de::DeTable::parse_recoverable(&source.text));
    // It finds all mistakes but one, since it leaves numbers as they are written.
    if errors.is_empty() {
        let problem = Problem::new(Code::TomlSyntax, "this number is too large").at(stop);
        return vec![problem.help("if it is text, put it in quotes")];
    }
    let mut errors: Vec<_> = errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    errors.sort_by_key(|(span, _)| span.start);
    errors.dedup_by_key(|(span, _)| source.line_at(span.start));
    let mut problems = Vec::new();
    for (span, message) in errors.into_iter().take(limits::PROBLEMS) {
        let number = source.line_at(span.start);
        let range = source.line_range(number);
        let at = source.text.floor_char_boundary(span.start).clamp(range.start, range.end) - range.start;
        let line = Line { source, file, number, text: &source.text[range.clone()], start: range.start, at };
        if let Some(problem) = line.known_mistake(message, span.clone()) {
            problems.push(problem);
        } else if problems.is_empty() {
            return vec![line.broken_layout(message, span)];
        }
    }
    problems
}

struct Line<'a> {
    source: &'a SourceFile,
    file: FileId,
    number: usize,
    text: &'a str,
    start: usize,
    /// Where in the line the parser stopped.
    at: usize,
}

/// The characters that are outside quotes and comments, and the quote left open, if any.
fn unquoted(text: &str) -> (Vec<(usize, char)>, Option<usize>) {
    let (mut found, mut open, mut escaped) = (Vec::new(), None::<(usize, char)>, false);
    for (at, c) in text.char_indices() {
        match open {
            Some((_, quote)) if c == quote && !escaped => open = None,
            Some(_) => {}
            None if c == '#' => break,
            None if c == '"' || (c == '\'' && !text[..at].ends_with(char::is_alphanumeric)) => open = Some((at, c)),
            None => found.push((at, c)),
        }
        escaped = c == '\\' && !escaped && open.is_some_and(|(_, quote)| quote == '"');
    }
    (found, open.map(|(at, _)| at))
}

impl Line<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.start + range.start..self.start + range.end)
    }

    /// A problem at a part of the line, whose help shows the line with that part replaced.
    fn correct(&self, code: Code, message: &str, range: Range<usize>, replacement: &str) -> Problem {
        let corrected = format!("{}{replacement}{}", &self.text[..range.start], &self.text[range.end..]);
        let span = self.span(range);
        Problem::new(code, message).at(span).help(format!("write `{}`", corrected.trim())).fix(span, replacement)
    }

    fn known_mistake(&self, message: &str, span: Range<usize>) -> Option<Problem> {
        if message.contains("duplicate key") || message.contains("cannot extend") {
            return Some(self.duplicate(span));
        }
        if self.text.len() > LONGEST_LINE || self.text.contains("\"\"\"") {
            return None;
        }
        let (outside, open_quote) = unquoted(self.text);
        let curly_closes = open_quote.is_some_and(|at| self.text[at..].contains(['”', '“']));
        if curly_closes
            || outside
                .iter()
                .any(|&(at, c)| CURLY_QUOTES.contains(&c) && !self.text[..at].ends_with(char::is_alphabetic))
        {
            return self.curly_quotes();
        }
        if let Some(&(at, space)) = outside.iter().find(|(_, c)| ODD_SPACES.contains(c)) {
            let problem = Problem::new(
                Code::TomlSyntax,
                "this is a no-break or invisible space, as pasted from a web page or word processor",
            );
            let span = self.span(at..at + space.len_utf8());
            return Some(problem.at(span).help("delete it, and type an ordinary space").fix(span, " "));
        }
        let indent = self.text.len() - self.text.trim_start().len();
        if let Some(marker) = ["//", ";", "--"].into_iter().find(|marker| self.text[indent..].starts_with(marker)) {
            return Some(self.correct(
                Code::TomlSyntax,
                "a comment starts with `#`",
                indent..indent + marker.len(),
                "#",
            ));
        }
        if message.contains("escape") {
            let at = self.text[..self.text.ceil_char_boundary(self.at + 1)].rfind('\\')?;
            return Some(self.correct(
                Code::TomlSyntax,
                "a backslash in double quotes has to be doubled",
                at..at + 1,
                "\\\\",
            ));
        }
        open_quote.is_none().then(|| self.unquoted_part(&outside)).flatten()
    }

    fn curly_quotes(&self) -> Option<Problem> {
        let first = self.text.find(CURLY_QUOTES)?;
        let last =
            self.text.char_indices().rfind(|(_, c)| CURLY_QUOTES.contains(c)).map(|(at, c)| at + c.len_utf8())?;
        let straight = self.text[first..last].replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'");
        let problem = self.correct(
            Code::CurlyQuotes,
            "these are curly quotes, as a word processor makes them",
            first..last,
            &straight,
        );
        Some(problem.also("edit rulesets as plain text, with smart quotes turned off"))
    }

    /// A key or value that needs quotes, between the punctuation on either side of the error.
    fn unquoted_part(&self, outside: &[(usize, char)]) -> Option<Problem> {
        let line_end = outside.last().map_or(0, |&(at, c)| at + c.len_utf8());
        let equals = outside.iter().find(|(_, c)| *c == '=').map(|&(at, _)| at);
        let is_simple = equals.is_some_and(|at| {
            at < self.at
                && !self.text[..at].contains(['{', '['])
                && !self.text[at + 1..].trim_start().starts_with(['[', '{', '"', '\''])
        });
        let (mut start, mut end, mut depth) = (0, line_end, 0);
        for &(at, c) in outside {
            let is_comparison = c == '='
                && (self.text[..at].ends_with(['<', '>', '!', '=', '+', '-']) || self.text[at + 1..].starts_with('='));
            depth += i32::from(c == '(') - i32::from(c == ')');
            if is_simple && Some(at) != equals || depth > 0 || is_comparison || !"=,[]{}".contains(c) {
                continue;
            } else if at < self.at {
                start = at + 1;
            } else {
                end = at;
                break;
            }
        }
        let whole = self.text.get(start..end)?;
        let part = whole.trim();
        let start = start + whole.len() - whole.trim_start().len();
        let range = start..start + part.len();
        if part.is_empty() || part.contains('"') || part.starts_with('\'') {
            return None;
        }
        let is_header = self.text.trim_start().starts_with('[')
            && equals.is_none()
            && self.text[..line_end].trim_end().ends_with(']');
        let is_key = self.text[end..].starts_with('=');
        if (is_key || is_header) && part.contains(' ') && part.chars().all(|c| c.is_alphabetic() || " _.".contains(c)) {
            return Some(self.correct(
                Code::BadName,
                "a name cannot have a space in it",
                range,
                &part.replace(' ', "_"),
            ));
        }
        if is_key || is_header {
            let (path, key) = if is_header { part.rsplit_once('.').unwrap_or(("", part)) } else { ("", part) };
            let quoted = format!("{path}{}\"{key}\"", if path.is_empty() { "" } else { "." });
            let is_plain = key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            return (!is_plain).then(|| {
                self.correct(
                    Code::MissingQuotes,
                    "a key with anything but plain letters, digits and `_` needs quotes",
                    range,
                    &quoted,
                )
            });
        }
        if equals.is_none() && start == self.text.len() - self.text.trim_start().len() && end == line_end {
            let colon = start + part.find(':')?;
            return Some(self.correct(
                Code::TomlSyntax,
                "a key and its value are joined by `=`",
                colon..colon + 1,
                " =",
            ));
        }
        match &*part.to_lowercase() {
            "true" | "yes" if part != "true" => {
                Some(self.correct(Code::TomlSyntax, "yes is written `true`", range, "true"))
            }
            "false" | "no" if part != "false" => {
                Some(self.correct(Code::TomlSyntax, "no is written `false`", range, "false"))
            }
            _ if part.parse::<toml::Value>().is_ok() => None,
            _ => Some(self.correct(
                Code::MissingQuotes,
                "text, dice and formulas need quotes around them",
                range,
                &format!("\"{part}\""),
            )),
        }
    }

    fn duplicate(&self, span: Range<usize>) -> Problem {
        let key = self.source.text.get(span.clone()).unwrap_or_default();
        let header = self.text.trim();
        let is_header = header.starts_with('[');
        let earlier = (1..self.number).rev().map(|number| self.source.line_range(number)).find(|range| {
            let line = self.source.text[range.clone()].trim_start();
            let same_key = line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(['=', '.']));
            if is_header { line.trim_end() == header || same_key } else { same_key }
        });
        let name = if is_header { header } else { key };
        let mut problem = Problem::new(Code::DuplicateKey, format!("`{}` is written twice", words::clip(name, 60)))
            .label(Span::new(self.file, span), "again here");
        if let Some(range) = earlier {
            problem = problem.label(Span::new(self.file, range), "first here");
        }
        problem.help(match header {
            "[tests]" => "start each test with `[[tests]]`, in double brackets",
            _ if is_header => "move these lines under the first heading, and delete this one",
            _ => "keep one of the two, or give this one another name",
        })
    }

    /// The bracket that is still open where the parser stopped.
    fn open_bracket(&self) -> Option<(Span, char)> {
        let mut open = Vec::new();
        for number in 1..=self.number {
            let range = self.source.line_range(number);
            // A heading in the middle of a list means that the list was never closed.
            let is_heading = self.text.starts_with('[') && self.text.trim_end().ends_with(']');
            let end = if number == self.number {
                self.start + if is_heading && !open.is_empty() { 0 } else { self.at }
            } else {
                range.end
            };
            for (at, c) in unquoted(&self.source.text[range.start..end]).0 {
                match c {
                    '[' | '{' => open.push((
                        Span::new(self.file, range.start + at..range.start + at + 1),
                        if c == '[' { ']' } else { '}' },
                    )),
                    ']' | '}' => drop(open.pop()),
                    _ => {}
                }
            }
        }
        open.pop()
    }

    fn broken_layout(&self, message: &str, span: Range<usize>) -> Problem {
        let here = Span::new(self.file, span);
        let problem = |message: &str| Problem::new(Code::TomlSyntax, message);
        let end = self.text.trim_end().len();
        if self.text.contains('\r') || message.contains("carriage return") {
            return problem("the lines of this file end in the old Mac style (CR alone)")
                .at(here)
                .help("save it with LF or CRLF line endings");
        }
        if message.contains("recurs") {
            return too_deep(here);
        }
        if let Some(at) = unquoted(self.text).1.filter(|_| !self.text.contains("\"\"\"")) {
            let end = self.text.trim_end().trim_end_matches([',', ' ']).len().max(at + 1);
            let quote = &self.text[at..=at];
            let mut problem = self.correct(Code::TomlSyntax, "this quote is never closed", end..end, quote);
            problem.labels.clear();
            return problem.label(self.span(at..at + 1), "opened here");
        }
        let rest = self.text[self.at..].trim();
        let previous = self.source.text[..self.start + self.at].trim_end();
        let looks_like_entry =
            rest.starts_with(['"', '\'', '{']) || (self.text[..self.at].contains('{') && rest.contains('='));
        match self.open_bracket() {
            Some(_) if looks_like_entry && !previous.ends_with([',', '[', '{']) => {
                let after = Span::new(self.file, previous.len()..previous.len());
                problem("a comma is missing before this")
                    .at(here)
                    .help("put a comma after the entry before it")
                    .fix(after, ",")
            }
            Some(_) if rest.starts_with(',') => {
                problem("there is a comma too many").at(here).help("remove it").fix(here, "")
            }
            Some((opener, closer)) => problem("this bracket is never closed")
                .label(opener, "opened here")
                .help(format!("add `{closer}` after its last entry")),
            None if rest.starts_with(',') => self.correct(
                Code::TomlSyntax,
                "a line outside brackets has no comma after its value",
                self.at..self.at + 1,
                "",
            ),
            None if rest.is_empty() && previous.ends_with('=') => problem("a value must follow `=`")
                .at(self.span(end.saturating_sub(1)..end))
                .help("put a number, or some text in quotes, on the same line"),
            None if rest.starts_with([']', '}']) => problem("this bracket closes nothing").at(here).help("remove it"),
            None if !self.text.contains('=') => problem("this line is neither a `[heading]` nor a `key = value`")
                .at(self.span(0..end))
                .help("if it is a note, start it with `#`"),
            None if previous.ends_with('"') => problem("the text ended at the quote before this")
                .at(here)
                .help("use single quotes inside double quotes, and one `key = value` on each line"),
            None => {
                problem("this line cannot be read").at(here).help("a line looks like `key = \"text\"` or `key = 12`")
            }
        }
    }
}
