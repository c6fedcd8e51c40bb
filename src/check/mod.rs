//! What `check` and `test` add to the compiler: lints, trial characters and a ruleset's own tests.

mod lone_table;
mod never_equal;
mod stats;
mod tables;
mod tests;
mod trials;
mod unused;

use stats::never_set;
pub use tests::{CommandReader, TestRun};

use crate::compile::Rules;
use crate::diagnostic::{Problems, Report, Severity, Span};
use crate::ruleset::{Files, Origin};

/// Whether to make trial characters, which an editor has no time for at each key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Lints,
    Trials,
}

impl Rules {
    /// Every problem in a ruleset: errors, lints, and failures of a few hundred trial characters.
    pub fn check(origin: &Origin, files: &dyn Files) -> Report {
        check(origin, files, Effort::Trials).1
    }

    /// Rules that have only the table in a file, and the table's name. `rolls_text` is its `roll_text`.
    pub fn of_table(path: &std::path::Path, files: &dyn Files, rolls_text: bool) -> Result<(Self, String), Report> {
        let files = lone_table::Beside::new(path, files, rolls_text);
        let (rules, mut report) = check(&Origin::File(files.ruleset.clone()), &files, Effort::Lints);
        report.problems.retain(|problem| problem.severity == Severity::Error);
        report.problems.iter_mut().for_each(lone_table::Beside::hide_from);
        Ok((rules.filter(|_| report.problems.is_empty()).ok_or(report)?, files.table))
    }

    /// A warning for each stat that nothing sets, which would be missing from the sheet with no word of why.
    pub fn unset_stats(&self) -> Vec<Report> {
        never_set(self.game()).into_iter().map(|problem| self.report(problem)).collect()
    }

    /// Runs the ruleset's own tests. `read_command` reads a command as it would be typed, without the save.
    pub fn run_tests(&self, read_command: &dyn Fn(&str) -> Result<crate::play::Order, String>) -> TestRun {
        self.run_tests_at(read_command, &|_| true)
    }

    /// Where each test starts.
    pub(crate) fn test_places(&self) -> impl Iterator<Item = Span> {
        self.loaded().ruleset.tests.iter().map(|test| tests::place(test, self))
    }

    pub(crate) fn run_tests_at(&self, read_command: tests::CommandReader, is_wanted: &dyn Fn(Span) -> bool) -> TestRun {
        tests::run_tests(self, read_command, is_wanted)
    }
}

/// Rules that come with errors must not be run.
pub fn check(origin: &Origin, files: &dyn Files, effort: Effort) -> (Option<Rules>, Report) {
    let (rules, mut report) = Rules::analyse(origin, files);
    let rules = match rules {
        Some(rules) if report.count(Severity::Error) == 0 => rules,
        // With an error about, what looks unused is often only misspelt.
        rules => {
            report.problems.retain(|problem| problem.severity == Severity::Error);
            return (rules, report);
        }
    };
    let mut problems = Problems::default();
    problems.extend(report.problems);
    let Ok((rules, of_tests)) = rules.with(|additions| Ok::<_, std::convert::Infallible>(tests::check(additions)));
    problems.extend(of_tests);
    problems.extend(tables::lint(rules.game()));
    problems.extend(stats::read_before_set(rules.game()));
    problems.extend(never_set(rules.game()));
    problems.extend(never_equal::lint(rules.game()));
    problems.extend(unused::lint(&rules));
    if effort == Effort::Trials && problems.errors() == 0 {
        problems.extend(trials::run(rules.game()));
    }
    let report = Report { sources: rules.game().sources.clone(), problems: problems.sorted() };
    (Some(rules), report)
}
