//! `rulekit log`.

use std::path::PathBuf;

use super::flags::{self, Destination, Format, TextOrJson};
use super::{Done, saves};
use rulekit::{Save, text};

#[derive(clap::Args, Debug)]
pub struct Log {
    /// The save
    save: PathBuf,
    /// Only the last N entries
    #[arg(short = 'n', long = "count", value_name = "N", value_parser = flags::whole::<usize>)]
    count: Option<usize>,
    /// Only what these members did, or what was done to them
    #[arg(long, value_name = "NAMES")]
    who: Option<String>,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

impl Log {
    pub fn run(&self) -> Done {
        let file = saves::read(&self.save)?;
        // The history needs no ruleset. Only a hand edit that is not logged yet does.
        let log = match (saves::load_ruleset(&file, &self.save), &self.who) {
            (rules, Some(who)) => Save::open(file, rules?)?.campaign.recent_of(who, self.count)?,
            (Ok(rules), None) => Save::open(file, rules)?.campaign.recent(self.count)?,
            (Err(_), None) => file.recent(self.count)?,
        };
        let (format, output) = self.destination.open()?;
        if format == Format::Json {
            return output.all(text::safe_json(&log) + "\n");
        }
        let mut lines = String::new();
        for entry in log.entries {
            let note = entry.note.map(|note| format!("  # {note}")).unwrap_or_default();
            lines += &format!("{}. {}{note}\n", entry.number, entry.command);
            lines.extend(entry.lines.iter().map(|line| format!("    {line}\n")));
        }
        if log.undone > 0 {
            lines += &format!("{} undone; `rulekit redo` puts back the next\n", text::count(log.undone, "command"));
        }
        output.all(&*text::printable(&lines))
    }
}
