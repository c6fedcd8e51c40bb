//! A ruleset that is open in an editor, and what the compiler made of it.

use std::path::{Path, PathBuf};

use super::{Range, positions};
use crate::check::{Effort, check};
use crate::compile::Rules;
use crate::diagnostic::{FileId, Report, SourceFile, Sources, Span};
use crate::ruleset::{Files, Origin, looks_like_ruleset};

/// How many unreadable lines are blanked in the hope that the rest compiles.
const MOST_REPAIRS: usize = 4;

/// The text in an editor, which need not be saved or even valid.
#[derive(Debug)]
pub struct Document {
    path: PathBuf,
    /// Holds just this document's text.
    own: Sources,
    pub(super) report: Report,
    /// The tests that failed when they were last run on this text.
    pub(super) failures: Vec<Report>,
    /// The latest rules that could be compiled, with or without errors.
    pub(super) rules: Option<Rules>,
    /// Whether the spans of `rules` fit today's text.
    is_current: bool,
}

/// What the compiler made of a [`Document`].
#[derive(Debug)]
pub struct Analysis(Option<Rules>, Report);

/// Some files, with the text of one replaced.
struct Replaced<'a>(&'a dyn Files, &'a Path, &'a str);

impl Files for Replaced<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        if path == self.1 { Ok(self.2.into()) } else { self.0.read(path, limit) }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.0.identify(path)
    }
}

impl Document {
    /// A document that is yet to be analysed. What it extends is found from its path.
    pub fn new(path: PathBuf, text: &str) -> Self {
        let mut document = Self {
            path,
            own: Sources::default(),
            report: Report::default(),
            failures: Vec::new(),
            rules: None,
            is_current: false,
        };
        document.edit(None, text);
        document
    }

    /// Where it would be saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.file().text
    }

    /// Replaces a part of the text, or all of it.
    pub fn edit(&mut self, range: Option<Range>, new: &str) {
        let text = range.map_or(new.to_owned(), |range| {
            let [start, end] = [range.start, range.end].map(|position| positions::offset(self.file(), position));
            format!("{}{new}{}", &self.text()[..start], &self.text()[end.max(start)..])
        });
        self.own = Sources::default();
        self.own.add("", text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned(), None);
    }

    /// Whether a change to a file may change its analysis.
    pub fn may_read(&self, path: &Path, files: &dyn Files) -> bool {
        let (changed, mut read) =
            (files.identify(path), self.report.sources.iter().filter_map(|(_, file)| file.path.as_ref()));
        !self.is_current || read.any(|path| files.identify(path) == changed)
    }

    /// Compiles it. A half-typed line would hide every name in the file, so it is blanked, keeping all the offsets.
    pub fn analyse(&self, files: &dyn Files) -> Analysis {
        let (origin, mut text) = (Origin::File(self.path.clone()), self.text().to_owned());
        let (mut rules, mut report) = check(&origin, &Replaced(files, &self.path, &text), Effort::Lints);
        let mut latest = report.clone();
        for _ in 0..MOST_REPAIRS {
            let spans = latest.problems.iter().filter_map(|problem| problem.span());
            let own: Vec<Span> = spans.filter(|span| span.file == FileId::default()).collect();
            if rules.is_some() || own.is_empty() {
                break;
            }
            for line in own.iter().map(|span| self.file().line_range(self.file().line_at(span.start as usize))) {
                text.replace_range(line.clone(), &" ".repeat(line.len()));
            }
            (rules, latest) = Rules::analyse(&origin, &Replaced(files, &self.path, &text));
        }
        // An editor may send every TOML file that it opens.
        if !looks_like_ruleset(self.text()) {
            report.problems.clear();
        }
        Analysis(rules, report)
    }

    /// Takes in its analysis, which all other help then rests on.
    pub fn accept(&mut self, Analysis(rules, report): Analysis) {
        (self.is_current, self.report) = (rules.is_some(), report);
        self.rules = rules.or(self.rules.take());
        self.failures.clear();
    }

    pub(super) fn file(&self) -> &SourceFile {
        self.own.get(FileId::default())
    }

    pub(super) fn word_at(&self, offset: usize) -> Span {
        let text = self.text();
        let end = text.len() - text[offset..].trim_start_matches(positions::is_letter).len();
        Span::new(FileId::default(), text[..offset].trim_end_matches(positions::is_letter).len()..end)
    }

    pub(super) fn current_rules(&self) -> Option<&Rules> {
        self.rules.as_ref().filter(|_| self.is_current)
    }
}
