//! How a command can end badly, and the exit status of each way.

use rulekit::{Code, Report, text};
use std::io::{self};

pub type Done<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// A refusal, or bad content.
    Report(Report),
    /// Arguments that do not go together.
    Usage(String),
    /// The command has said what is wrong.
    Told,
    /// Whoever was reading has stopped.
    ClosedPipe,
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Report(report)
    }
}

impl Failure {
    pub fn writing(name: &str, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::ClosedPipe;
        }
        refusal(format!("cannot write {name}: {}", text::cause(error))).into()
    }

    /// Lets a command go on to its verdict when nobody reads the rest of its output.
    pub fn unless_closed_pipe(self) -> Done {
        if matches!(self, Self::ClosedPipe) { Ok(()) } else { Err(self) }
    }

    /// For a failure that came after a file was changed, so that nobody runs the command a second time.
    pub fn after_saving(self, path: &std::path::Path) -> Self {
        let Self::Report(report) = self else { return self };
        report
            .after(&format!("{} was saved, but ", path.display()))
            .help("the command has taken effect, so do not run it again")
            .into()
    }
}

pub fn refusal(message: impl Into<String>) -> Report {
    Report::new(Code::Refused, message)
}
