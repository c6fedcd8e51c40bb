//! How a command can end badly, and the exit status of each way.

use std::io::{self, Write};
use std::process::ExitCode;

use super::output;
use crate::diagnostic::{Code, Problem, Report, words};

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

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Report(problem.into())
    }
}

impl Failure {
    pub fn writing(name: &str, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::ClosedPipe;
        }
        Problem::refusal(format!("cannot write {name}: {}", words::cause(error))).into()
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Report(report) if report.codes() == [Code::Cancelled])
    }

    pub fn tell(self) -> ExitCode {
        match self {
            Self::Report(report) => {
                drop(anstream::stderr().write_all(report.render(output::look(&io::stderr())).as_bytes()))
            }
            Self::Usage(message) => {
                output::note(format!("error: {message}"));
                return ExitCode::from(2);
            }
            Self::Told => {}
            Self::ClosedPipe => return ExitCode::SUCCESS,
        }
        ExitCode::FAILURE
    }
}
