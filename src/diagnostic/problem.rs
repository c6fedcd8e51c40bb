//! One thing that is wrong, and a collection of them.

use std::fmt;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;

use super::{Code, Span, Text, closest, words};
use crate::limits;

/// Whether a problem stops a ruleset from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, but it is probably a mistake.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// An edit that an editor can apply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The first label is the place at fault.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// Ways to mend it, the likeliest first.
    pub fixes: Vec<Fix>,
}

/// Boxed, so that a `Result` with a number in it fits in registers.
#[derive(Clone, Debug)]
pub struct Problem(Box<Details>);

impl Problem {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            severity: Severity::Error,
            code,
            message,
            labels: Vec::new(),
            help: None,
            fixes: Vec::new(),
        }))
    }

    pub fn refusal(message: impl Into<String>) -> Self {
        Self::new(Code::Refused, message)
    }

    /// An answer that does not suit the character at hand, where nobody will read why.
    pub fn unqualified() -> Self {
        Self::new(Code::Unqualified, "")
    }

    /// Whether creation gives up on this one character, while others can be made.
    pub fn rules_out_character(&self) -> bool {
        matches!(self.code, Code::Unqualified | Code::Refused)
    }

    /// Input past one of the [`limits`].
    pub fn over_limit(what: &str, limit: impl fmt::Display, unit: &str) -> Self {
        Self::new(Code::OverLimit, format!("{what}: the limit is {}", words::count(limit, unit)))
    }

    pub fn warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    /// Places a problem that has no place yet.
    pub fn or_at(self, span: Span) -> Self {
        if self.labels.is_empty() { self.at(span) } else { self }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a line to the help.
    pub fn also(mut self, line: impl Into<String>) -> Self {
        let lines: Vec<String> = self.help.take().into_iter().chain([line.into()]).collect();
        self.help(lines.join("\n"))
    }

    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Self {
        let fix = Fix { span, replacement: replacement.into() };
        if !self.fixes.contains(&fix) {
            self.fixes.push(fix);
        }
        self
    }

    /// Shows the author's text corrected, and offers that as a fix.
    pub fn write(self, span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        self.help(format!("write `{replacement}`")).fix(span, replacement)
    }

    /// Like [`Problem::write`], for a part of a formula. The help shows the whole of it.
    pub fn write_in(self, formula: &Text, span: Span, replacement: impl Into<String>) -> Self {
        let replacement = replacement.into();
        self.help(format!("write `{}`", formula.corrected(span, &replacement))).fix(span, replacement)
    }

    /// Shows each way that something can be read, as its spelling and what that is for, and offers each as a fix.
    pub fn either<const N: usize>(self, span: Span, readings: [(String, &str); N]) -> Self {
        self.either_in(&Text::new("", span), span, readings)
    }

    /// Like [`Problem::either`], for a part of a formula. The help shows the whole of it.
    pub fn either_in<const N: usize>(self, formula: &Text, span: Span, readings: [(String, &str); N]) -> Self {
        let shown =
            readings.iter().map(|(spelling, purpose)| format!("`{}` {purpose}", formula.corrected(span, spelling)));
        let problem = self.also(format!("write {}", shown.collect::<Vec<_>>().join(", or ")));
        readings.into_iter().fold(problem, |problem, (spelling, _)| problem.fix(span, spelling))
    }

    /// Suggests the closest known name, or else lists them all.
    pub fn among<S: AsRef<str>>(self, written: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<S> = known.into_iter().collect();
        let known = || known.iter().map(AsRef::as_ref);
        match closest(written, known()) {
            Some(name) => {
                let place = self.span().filter(|span| span.range().len() == written.len());
                place
                    .into_iter()
                    .fold(self.help(format!("did you mean `{name}`?")), |problem, span| problem.fix(span, name))
            }
            None if known().next().is_none() => self,
            None => self.help(format!("use {}", words::names(known(), "or"))),
        }
    }

    /// Suggests the closest known name, if one is close, and offers it as a fix.
    pub fn suggest<S: AsRef<str>>(self, written: &Text, known: impl IntoIterator<Item = S>) -> Self {
        match closest(written, known) {
            Some(name) => self.help(format!("did you mean `{}`?", name.as_ref())).fix(written.span, name.as_ref()),
            None => self,
        }
    }

    pub fn or_help(self, help: impl Into<String>) -> Self {
        if self.help.is_some() { self } else { self.help(help) }
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

impl Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// The problems found so far. One place gets one problem, however often it is compiled.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    found: Vec<Problem>,
    places: FxHashSet<(Span, bool)>,
    errors: usize,
}

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        let is_error = problem.severity == Severity::Error;
        let is_new = problem.span().is_none_or(|span| self.places.insert((span, is_error)));
        let kept = if is_error { self.errors } else { self.found.len() };
        if is_new && kept < limits::PROBLEMS {
            self.found.push(problem);
        }
        self.errors += usize::from(is_error);
    }

    /// Keeps the problem of a failed result.
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// The errors found since there were `count` of them.
    pub fn errors_since(&mut self, count: usize) -> impl Iterator<Item = &mut Problem> {
        let new = self.errors - count;
        self.found.iter_mut().rev().filter(|problem| problem.severity == Severity::Error).take(new)
    }

    /// Whether no more will be shown, so that slow searches for suggestions can stop.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::PROBLEMS
    }

    /// In the order of the files. An error stands in for a warning about the same place.
    pub fn sorted(mut self) -> Vec<Problem> {
        let has_error = |span| self.places.contains(&(span, true));
        self.found.retain(|problem| problem.severity == Severity::Error || !problem.span().is_some_and(has_error));
        self.found.sort_by_key(Problem::span);
        self.found
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        problems.into_iter().for_each(|problem| self.push(problem));
    }
}
