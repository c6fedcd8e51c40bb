//! How a command can end badly, and the exit status of each way.

use std::io::{self, Write};
use std::process::ExitCode;

use super::output;
use crate::diagnostic::{Problem, Report, words};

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

    /// For a failure that came after a file was changed, so that nobody runs the command a second time.
    pub fn after_saving(self, path: &std::path::Path) -> Self {
        let Self::Report(mut report) = self else { return self };
        for problem in &mut report.problems {
            problem.message = format!("{} was saved, but {}", path.display(), problem.message);
            *problem = problem.clone().also("the command has taken effect, so do not run it again");
        }
        Self::Report(report)
    }

    /// Lets a command go on to its verdict when nobody reads the rest of its output.
    pub fn unless_closed_pipe(self) -> Done {
        if matches!(self, Self::ClosedPipe) { Ok(()) } else { Err(self) }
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
