//! Problems as people and tools read them.

use std::fmt::{self, Write};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};

use super::{FileId, Fix, Label, Position, Problem, Severity, SourceFile, Sources, words};

/// Characters kept on each side of a label in a long line.
const CONTEXT: usize = 100;
const LONGEST_MESSAGE: usize = 4_000;

/// Whether to use colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Text alone.
    Plain,
    /// Text with ANSI colour codes.
    Colour,
}

/// Problems, with the sources that they point into.
#[derive(Clone, Default, thiserror::Error)]
#[error("{}", self.render(Look::Plain))]
pub struct Report {
    pub(crate) sources: Sources,
    pub(crate) problems: Vec<Problem>,
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl From<Problem> for Report {
    fn from(problem: Problem) -> Self {
        Self { sources: Sources::default(), problems: vec![problem] }
    }
}

impl Sources {
    pub fn report(&self, problem: Problem) -> Report {
        Report { sources: self.clone(), problems: vec![problem] }
    }
}

impl Report {
    /// How many problems have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.problems.iter().filter(|problem| problem.severity == severity).count()
    }

    /// The code of each problem, in order.
    pub fn codes(&self) -> Vec<super::Code> {
        self.problems.iter().map(|problem| problem.code).collect()
    }

    /// Each problem with its source lines, labels and help.
    pub fn render(&self, look: Look) -> String {
        let theme = match look {
            Look::Plain => GraphicalTheme::unicode_nocolor(),
            Look::Colour => GraphicalTheme::unicode(),
        };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_width(80)
            .with_links(false)
            .with_context_lines(0)
            .with_break_words(false)
            .with_word_separator(textwrap::WordSeparator::AsciiSpace)
            .with_word_splitter(textwrap::WordSplitter::NoHyphenation);
        let render = |problem| {
            let mut text = String::new();
            let _ = handler.render_report(&mut text, &Shown::new(problem, &self.sources));
            // The code heads the problem, so the blank line under it would tie it to the one above.
            words::rewrappable(&text.replacen("\n\n", "\n", 1))
        };
        self.problems.iter().map(render).collect::<Vec<_>>().join("\n")
    }

    fn start(&self, problem: &Problem) -> Option<(&str, Position)> {
        let span = problem.span()?;
        let file = self.sources.get(span.file);
        Some((&file.name, file.position(span.start as usize)))
    }

    /// One `file:line:column: error: message` line for each problem.
    pub fn short(&self) -> String {
        let mut text = String::new();
        for problem in &self.problems {
            if let Some((file, Position { line, column })) = self.start(problem) {
                let _ = write!(text, "{file}:{line}:{column}: ");
            }
            let _ = writeln!(text, "{}: {}", problem.severity, problem.message.replace('\n', " "));
        }
        words::printable(&text).into_owned()
    }

    /// One JSON object for each problem.
    pub fn json(&self) -> Vec<serde_json::Value> {
        let fix = |Fix { span, replacement }: &Fix| {
            let file = self.sources.get(span.file);
            let Position { line, column } = file.position(span.start as usize);
            serde_json::json!({ "file": file.name, "line": line, "column": column, "old": self.sources.text(*span), "new": replacement })
        };
        let object = |problem: &Problem| {
            let start = self.start(problem);
            serde_json::json!({
                "severity": problem.severity,
                "code": problem.code.name(),
                "message": problem.message,
                "help": problem.help,
                "file": start.map(|start| start.0),
                "line": start.map(|start| start.1.line),
                "column": start.map(|start| start.1.column),
            "fixes": problem.fixes.iter().map(fix).collect::<Vec<_>>(),
            })
        };
        self.problems.iter().map(object).collect()
    }

    /// One problem of a program's own, to be shown as rulekit's are.
    pub fn new(code: super::Code, message: impl Into<String>) -> Self {
        Problem::new(code, message).into()
    }

    /// Adds a line to the help of each problem.
    pub fn help(self, line: impl Into<String>) -> Self {
        self.help_where(|_| true, line)
    }

    /// Adds a line to the help of the problems with some codes.
    pub fn help_where(mut self, is_wanted: impl Fn(super::Code) -> bool, line: impl Into<String>) -> Self {
        let line = line.into();
        self.problems = self
            .problems
            .into_iter()
            .map(|problem| if is_wanted(problem.code) { problem.also(&line) } else { problem })
            .collect();
        self
    }

    /// Suggests the closest known name, or else lists them all.
    pub fn among<'k>(mut self, written: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        let last = self.problems.pop().map(|problem| problem.among(written, known));
        self.problems.extend(last);
        self
    }

    /// Puts some words before each message.
    pub fn after(mut self, lead: &str) -> Self {
        self.problems.iter_mut().for_each(|problem| problem.message.insert_str(0, lead));
        self
    }
}

/// What an author is told to write is not wrapped, so that it can be copied.
fn keep_quotations_whole(text: &str) -> String {
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { words::unwrappable(part) } else { part.to_owned() };
    text.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
}

/// A problem as miette wants it: one file, with the labels of other files as related notes.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Shown {
    message: String,
    heading: Option<String>,
    severity: miette::Severity,
    help: Option<String>,
    excerpt: Option<Excerpt>,
    related: Vec<Shown>,
}

impl Shown {
    fn new(problem: &Problem, sources: &Sources) -> Self {
        let safe = |text: &str| keep_quotations_whole(&words::printable(&words::clip(text, LONGEST_MESSAGE)));
        let mut files: Vec<FileId> = Vec::new();
        for label in &problem.labels {
            if !files.contains(&label.span.file) {
                files.push(label.span.file);
            }
        }
        let mut excerpts = files
            .into_iter()
            .map(|file| Excerpt::new(sources.get(file), problem.labels.iter().filter(|label| label.span.file == file)));
        let excerpt = excerpts.next();
        let related = excerpts.map(|excerpt| Shown {
            message: format!("see also {}", excerpt.name),
            heading: None,
            severity: miette::Severity::Advice,
            help: None,
            excerpt: Some(excerpt),
            related: Vec::new(),
        });
        Shown {
            message: safe(&problem.message),
            heading: Some(format!("{}[{}]", problem.severity, problem.code.name())),
            severity: match problem.severity {
                Severity::Error => miette::Severity::Error,
                Severity::Warning => miette::Severity::Warning,
            },
            help: problem.help.as_deref().map(safe),
            related: related.collect(),
            excerpt,
        }
    }
}

impl miette::Diagnostic for Shown {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.heading.as_ref()?))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.as_ref()?.labels.iter().cloned()))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.related.iter().map(|shown| shown as &dyn miette::Diagnostic)))
    }
}

/// The labelled lines of a file, clipped and made safe to print. miette would count columns in
/// bytes, and fails on very long lines.
#[derive(Debug)]
struct Excerpt {
    name: String,
    lines: Vec<Line>,
    labels: Vec<LabeledSpan>,
}

#[derive(Debug)]
struct Line {
    /// Where the line starts among the offsets that the labels use.
    offset: usize,
    text: String,
    position: Position,
    shown: std::ops::Range<usize>,
}

impl Excerpt {
    fn new<'a>(file: &SourceFile, labels: impl Iterator<Item = &'a Label>) -> Self {
        let mut excerpt =
            Self { name: words::printable(&file.name).into_owned(), lines: Vec::new(), labels: Vec::new() };
        let safe = |text: &str| words::printable(text).into_owned();
        for label in labels {
            let position = file.position(label.span.start as usize);
            let whole = file.line_range(position.line);
            let start = file.text.floor_char_boundary(label.span.start as usize).min(whole.end);
            let index = excerpt.lines.iter().position(|line| (line.shown.start..=line.shown.end).contains(&start));
            let index = index.unwrap_or_else(|| {
                let from = file.text.ceil_char_boundary(start.saturating_sub(CONTEXT).max(whole.start));
                let to = file.text.floor_char_boundary((start + 2 * CONTEXT).min(whole.end));
                let offset = excerpt.lines.last().map_or(0, |line| line.offset + line.text.len() + 2);
                let text = safe(&file.text[from..to]) + if to < whole.end { "…" } else { "" };
                excerpt.lines.push(Line { offset, text, position, shown: from..to });
                excerpt.lines.len() - 1
            });
            let line = &mut excerpt.lines[index];
            let end = file.text.floor_char_boundary(label.span.end as usize).clamp(start, line.shown.end);
            let from = safe(&file.text[line.shown.start..start]).len();
            if from == line.text.len() {
                line.text.push(' ');
            }
            let first = line.text[from..].chars().next().map_or(1, char::len_utf8);
            let span = (line.offset + from, safe(&file.text[start..end]).len().max(first));
            let text = Some(safe(&words::clip(&label.text, CONTEXT))).filter(|text| !text.is_empty());
            excerpt.labels.push(LabeledSpan::new_with_span(text, span));
        }
        excerpt
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds =
            |line: &&Line| line.offset <= span.offset() && span.offset() + span.len() <= line.offset + line.text.len();
        let line = self.lines.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        let Position { line: number, column } = line.position;
        let span = (line.offset, line.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            line.text.as_bytes(),
            span,
            number - 1,
            column - 1,
            1,
        )))
    }
}
