//! A ruleset's own tests, run from its text.

use super::{Document, Position, Range, positions};
use crate::check::{CommandReader, TestRun};
use crate::diagnostic::{FileId, Severity};

impl Document {
    /// Where each test of this file starts.
    pub fn tests(&self) -> Vec<Range> {
        let places = self.current_rules().into_iter().flat_map(|rules| rules.test_places());
        places.filter(|span| span.file == FileId::default()).map(|span| positions::range(self.file(), span)).collect()
    }

    /// Runs the test that starts at a place, or all of them, and has each failure among the findings until the
    /// next edit. There is no run while the ruleset has errors.
    pub fn run_tests(&mut self, only: Option<Position>, read_command: CommandReader) -> Option<TestRun> {
        let rules = self.current_rules().filter(|_| self.report.count(Severity::Error) == 0)?;
        let start = only.map(|position| positions::offset(self.file(), position) as u32);
        let run = rules.run_tests_at(read_command, &|span| {
            start.is_none_or(|start| (span.file, span.start) == (FileId::default(), start))
        });
        self.failures.clone_from(&run.failures);
        Some(run)
    }
}
