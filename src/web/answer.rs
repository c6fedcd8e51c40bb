//! What a request comes to, before it is drawn.

use http::StatusCode;
use serde_json::{Value as Json, json};

use super::words::{in_plain_words, sentence};
use crate::diagnostic::{Code, Look, Problem, Report};

pub enum Answer {
    /// A template, and what fills it.
    Page(&'static str, Json),
    /// An address to go to next.
    Next(String),
    /// What tells one state of the pages from another.
    Revision(u64),
    /// A page for a printer, which has its own style and no script.
    Printout(Vec<u8>),
    /// A file to keep, with its name.
    Download(&'static str, Vec<u8>),
    /// The game master's page of a save.
    Table(std::path::PathBuf),
}

pub enum Fault {
    NotFound,
    /// It is not for this visitor, and why.
    Forbidden(String),
    /// The rules do not allow it, or it makes no sense. The fields send it again, overruled.
    Refused(Report, Vec<(String, String)>),
    /// A rule has gone wrong as it ran.
    Failed(Report),
    /// A file has a mistake, or cannot be written.
    Broken(Report),
}

pub type Answered = Result<Answer, Fault>;

impl From<Report> for Fault {
    fn from(report: Report) -> Self {
        let is_in_file = |problem: &Problem| {
            let is_of_request = matches!(problem.code, Code::BadAnswer | Code::BadFaces | Code::NoMatch);
            !is_of_request
                && !problem.rules_out_character()
                && problem.span().is_some_and(|span| report.sources.get(span.file).path.is_some())
        };
        if report.problems.iter().any(is_in_file) { Self::Failed(report) } else { Self::Refused(report, Vec::new()) }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Report::from(problem).into()
    }
}

/// What fills a template, and some more.
pub fn with(mut page: Json, more: Json) -> Json {
    if let (Json::Object(page), Json::Object(more)) = (&mut page, more) {
        page.extend(more);
    }
    page
}

impl Fault {
    pub fn refusal(message: impl Into<String>) -> Self {
        Problem::refusal(message).into()
    }

    /// For a request that was made from a page which is out of date.
    pub fn stale(what: &str) -> Self {
        Self::refusal(format!("{what}, so nothing was done"))
    }

    pub fn forbidden(why: &str) -> Self {
        Self::Forbidden(why.to_owned())
    }

    /// The same, with an offer to overrule it where that could help.
    pub fn or_overrule(self, fields: impl FnOnce() -> Vec<(String, String)>) -> Self {
        match self {
            Self::Refused(report, _) if report.problems.iter().all(|problem| problem.rules_out_character()) => {
                Self::Refused(report, fields())
            }
            other => other,
        }
    }

    /// `is_trusted` says whether the reader may see the files.
    pub fn page(self, is_trusted: bool) -> (StatusCode, Json) {
        let told = |title: &str, line: &str| json!({ "title": title, "lines": [line] });
        match self {
            Self::NotFound => {
                (StatusCode::NOT_FOUND, told("It is not there", "It may have gone since the page was drawn."))
            }
            Self::Forbidden(why) => (StatusCode::FORBIDDEN, told("Not allowed", &sentence(&why))),
            Self::Refused(report, overrule) => (
                StatusCode::CONFLICT,
                json!({ "title": "Not done", "lines": in_plain_words(&report), "overrule": overrule }),
            ),
            Self::Failed(report) if !is_trusted => {
                let lines = report.problems.iter().map(|problem| sentence(&problem.message));
                let lines: Vec<String> =
                    lines.chain(["This looks like a slip in the rules, so tell the game master.".to_owned()]).collect();
                (StatusCode::CONFLICT, json!({ "title": "Not done", "lines": lines }))
            }
            Self::Broken(report) | Self::Failed(report) => {
                (StatusCode::CONFLICT, json!({ "title": "Not done", "mistake": mistake(&report, is_trusted) }))
            }
        }
    }
}

/// A diagnostic quotes its file, which may be the save, so a player is only told that there is one.
pub fn mistake(report: &Report, is_trusted: bool) -> String {
    if is_trusted {
        report.render(Look::Plain)
    } else {
        "The game master has to mend a file before play goes on.".to_owned()
    }
}
