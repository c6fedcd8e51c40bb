//! A save as it is on disk, before its ruleset is loaded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use super::FORMAT;
use super::entries::Lifted;
use super::read::{Places, Reader};
use crate::diagnostic::{Code, Problem, Problems, Report, Sources};
use crate::play::{History, Record};
use crate::sheet::{Card, Header};

/// What rulekit last wrote, and what it came to under the ruleset of the day.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub record: Record,
    /// What the money on the cards is counted in.
    pub coins: crate::value::Coinage,
    pub header: Header,
    /// By member's number.
    pub cards: BTreeMap<u32, Card>,
}

pub struct SaveFile {
    pub(super) sources: Sources,
    /// Everything but the history.
    pub(super) document: DocumentMut,
    pub(super) places: Places,
    /// A bundled name, or a path from the save's folder.
    pub ruleset: String,
    pub seed: u64,
    pub record: Record,
    pub history: History,
    /// Missing if it has been deleted by hand.
    pub snapshot: Option<Snapshot>,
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
    pub fn parse(name: &str, bytes: Vec<u8>) -> Result<Self, Report> {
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
            let problem = Problem::new(
                Code::WrongFile,
                format!("{name} is {}", if is_ruleset { "a ruleset, not a save" } else { "not a save" }),
            );
            return Err(problem
                .help(format!(
                    "make a save with `rulekit gen {} --save hero.toml`",
                    crate::diagnostic::words::argument(if is_ruleset { name } else { "RULESET" })
                ))
                .into());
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
    pub fn report(&self, problem: Problem) -> Report {
        self.sources.report(problem.or_at(self.places.ruleset))
    }
}
