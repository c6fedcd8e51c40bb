//! A save as it is on disk, before its ruleset is loaded.

use toml_edit::DocumentMut;

use super::FORMAT;
use super::entries::Lifted;
use super::read::{Places, Reader};
use super::snapshot::Snapshot;
use crate::compile::Rules;
use crate::diagnostic::{Code, Problem, Problems, Report, Sources};
use crate::record::{History, Record};
use crate::ruleset::{Files, Origin};
use std::path::Path;

/// A save as it is on disk, before its ruleset is loaded.
pub struct SaveFile {
    pub(super) sources: Sources,
    /// Everything but the history.
    pub(super) document: DocumentMut,
    pub(super) places: Places,
    /// A bundled name, or a path from the save's folder.
    pub ruleset: String,
    pub(super) seed: u64,
    pub(super) record: Record,
    pub(super) history: History,
    /// Missing if it has been deleted by hand.
    pub(super) snapshot: Option<Snapshot>,
}

/// Whether a text is a save, even a damaged one.
pub fn is_save(text: &str) -> bool {
    let has = |key: &str| {
        text.lines().any(|line| {
            line.trim_start_matches('\u{feff}')
                .trim_start()
                .strip_prefix(key)
                .is_some_and(|rest| rest.trim_start().starts_with('='))
        })
    };
    has("format") && has("ruleset")
}

impl SaveFile {
    /// Reads a save.
    pub fn read(path: &Path, files: &dyn Files) -> Result<Self, Report> {
        let name = path.display().to_string();
        match Origin::File(path.to_owned()).read(files, crate::limits::SAVE_BYTES) {
            Err(_) if Origin::bundled(&name).is_some() => Err(not_a_save(&name, true).into()),
            bytes => Self::parse(&name, bytes?),
        }
    }

    /// Loads its ruleset. `path` is where the save is, with its links followed.
    pub fn load_rules(&self, path: &Path, files: &dyn Files) -> Result<Rules, Report> {
        let origin = match self.ruleset.contains(['.', '/', '\\']) {
            true => Origin::File(path.parent().unwrap_or(Path::new("")).join(self.ruleset.replace('\\', "/"))),
            false => Origin::File(path.to_owned()).follow(&self.ruleset).map_err(|problem| self.report(problem))?,
        };
        Rules::load(&origin, files).map_err(|report| match &report.problems[..] {
            [problem] if problem.labels.is_empty() => {
                self.report(problem.clone().or_help("put the ruleset back, or write its new path here"))
            }
            _ => report,
        })
    }

    /// The last `count` entries of its history, or all of them. An edit by hand that is not logged yet is missing.
    pub fn recent(&self, count: Option<usize>) -> Result<crate::record::Log, Report> {
        Ok(self.history.log(count)?)
    }

    pub(super) fn parse(name: &str, bytes: Vec<u8>) -> Result<Self, Report> {
        let (mut sources, mut problems) = (Sources::default(), Problems::default());
        let text =
            crate::ruleset::decode(bytes, name, None, &mut sources).map_err(|problem| sources.report(problem))?;
        let file = sources.add(name, text, None);
        let text = &sources.get(file).text;

        let version = text.lines().take_while(|line| !line.trim_start().starts_with('[')).find_map(|line| {
            line.strip_prefix("format")?.split('#').next()?.trim().strip_prefix('=')?.trim().parse::<i64>().ok()
        });
        if let Some(version) = version.filter(|&version| version > FORMAT) {
            let problem = Problem::new(
                Code::NewerSave,
                format!("{name} is in save format {version}, and this rulekit reads up to format {FORMAT}"),
            );
            return Err(problem.help("install a newer rulekit; the file has been left as it is").into());
        }
        super::size::check_bytes(text)?;
        let mut lifted = Lifted::from(text);
        super::size::check_parts(&lifted.rest)?;
        let mut history = std::mem::take(&mut lifted.history);
        let Ok(parsed) = toml_edit::Document::parse(lifted.rest.as_str()) else {
            crate::ruleset::parse_toml(sources.get(file), file, &mut problems);
            problems.extend(
                (problems.errors() == 0).then(|| Problem::new(Code::TomlSyntax, format!("{name} is not TOML"))),
            );
            return Err(Report { problems: problems.sorted(), sources });
        };
        if !parsed.contains_key("format") && !parsed.contains_key("characters") {
            let is_ruleset =
                crate::ruleset::declarations::Ruleset::RECORD.keys.iter().any(|key| parsed.contains_key(key.name));
            return Err(not_a_save(name, is_ruleset).into());
        }
        let mut reader = Reader { file, lifted: &lifted, problems: &mut problems, places: Places::default() };
        let (ruleset, seed, record) = reader.root(parsed.as_table());
        let snapshot = reader.history(parsed.get("history"), &mut history);
        let places = reader.places;
        if problems.errors() > 0 {
            return Err(Report { problems: problems.sorted(), sources });
        }
        let mut document = parsed.into_mut();
        document.remove("history");
        Ok(Self { sources, document, places, ruleset, seed, record, history, snapshot })
    }

    pub(super) fn text(&self) -> &str {
        &self.sources.get(self.places.ruleset.file).text
    }

    /// A report of problems in this file.
    fn report(&self, problem: Problem) -> Report {
        self.sources.report(problem.or_at(self.places.ruleset))
    }
}

fn not_a_save(name: &str, is_ruleset: bool) -> Problem {
    let (what, ruleset) = if is_ruleset { ("a ruleset, not a save", name) } else { ("not a save", "RULESET") };
    Problem::new(Code::WrongFile, format!("{name} is {what}")).help(format!(
        "make a save with `rulekit gen {} --save hero.toml`",
        crate::diagnostic::words::argument(ruleset)
    ))
}
