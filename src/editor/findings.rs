//! Problems as an editor shows them, with their fixes.

use serde::Serialize;

use super::{Document, Location, Range, positions};
use crate::diagnostic::{FileId, Problem, Severity, Sources, Span};

/// A problem, at a place in a [`Document`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is at fault.
    pub range: Range,
    /// Whether it stops the ruleset from being used.
    pub severity: Severity,
    /// The [name](crate::Code::name) of its code.
    pub code: &'static str,
    /// What is wrong, then the help.
    pub message: String,
    /// Other places that it is about, each with how.
    pub related: Vec<(Location, String)>,
    /// Ways to mend it, the likeliest first.
    pub fixes: Vec<Edit>,
}

/// A change to a [`Document`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// What it does, in words.
    pub title: String,
    /// What goes.
    pub range: Range,
    /// What comes.
    pub text: String,
}

impl Document {
    /// Every problem that the last analysis found, and each test that has failed since.
    pub fn findings(&self) -> Vec<Finding> {
        let reports = std::iter::once(&self.report).chain(&self.failures);
        reports
            .flat_map(|report| report.problems.iter().map(|problem| finding(self, &report.sources, problem)))
            .collect()
    }
}

fn finding(document: &Document, sources: &Sources, problem: &Problem) -> Finding {
    let (own, text) = (FileId::default(), document.text());
    let here = problem.labels.iter().map(|label| label.span).find(|span| span.file == own);
    // A problem that is all in a base is shown at `extends`.
    let starts_line =
        |at: usize| text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
    let extends = || text.match_indices("extends").find(|(at, _)| starts_line(*at));
    let span = here.unwrap_or_else(|| Span::new(own, extends().map_or(0..0, |(at, key)| at..at + key.len())));
    let elsewhere = problem.span().filter(|_| here.is_none()).and_then(|span| sources.place(span));
    let elsewhere = elsewhere.map(|place| format!("in {place}: ")).unwrap_or_default();
    let related = problem.labels.iter().filter(|label| label.span != span).filter_map(|label| {
        let message = if label.text.is_empty() { &problem.message } else { &label.text };
        Some((positions::location(sources, label.span)?, message.clone()))
    });
    let fixes = problem.fixes.iter().filter(|fix| fix.span.file == own).map(|fix| Edit {
        title: match (fix.span.range().is_empty(), &*fix.replacement) {
            (_, "") => "Remove it".to_owned(),
            (true, text) => format!("Add `{text}`"),
            (false, text) => format!("Change to `{text}`"),
        },
        range: positions::range(document.file(), fix.span),
        text: fix.replacement.clone(),
    });
    let help = problem.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
    Finding {
        range: positions::range(document.file(), span),
        severity: problem.severity,
        code: problem.code.name(),
        message: format!("{elsewhere}{}{help}", problem.message),
        related: related.collect(),
        fixes: fixes.collect(),
    }
}
