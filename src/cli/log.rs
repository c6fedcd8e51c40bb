//! `rulekit log`.

use std::path::PathBuf;

use serde::Serialize;

use super::flags::{self, Destination, Format, TextOrJson};
use super::{Done, saves};
use crate::diagnostic::words;
use crate::play::Entry;
use crate::save::Save;

#[derive(clap::Args, Debug)]
pub struct Log {
    /// The save
    save: PathBuf,
    /// Only the last N entries
    #[arg(short = 'n', long = "count", value_name = "N", value_parser = flags::whole::<usize>)]
    count: Option<usize>,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

#[derive(Serialize)]
struct Listing {
    entries: Vec<Shown>,
    undone: usize,
}

#[derive(Serialize)]
struct Shown {
    number: usize,
    command: String,
    note: Option<String>,
    lines: Vec<String>,
}

impl Log {
    pub fn run(&self) -> Done {
        let file = saves::read(&self.save)?;
        // The history needs no ruleset. Only a hand edit that is not logged yet does.
        let history = match saves::load_ruleset(&file, &self.save) {
            Ok(rules) => Save::open(file, rules)?.campaign.history,
            Err(_) => file.history,
        };
        let skipped = self.count.map_or(0, |count| history.done.len().saturating_sub(count));
        let entries = (1..)
            .zip(&history.done)
            .skip(skipped)
            .map(|(number, text)| Ok((number, Entry::decode_words(text)?)))
            .collect::<Done<Vec<(usize, Entry)>>>()?;
        let (format, output) = self.destination.open()?;
        if format == Format::Json {
            let entries = entries
                .into_iter()
                .map(|(number, Entry { command, note, lines, .. })| Shown { number, command, note, lines })
                .collect();
            return output.all(&(crate::sheet::safe_json(&Listing { entries, undone: history.undone.len() }) + "\n"));
        }
        let mut text = String::new();
        for (number, entry) in entries {
            text += &format!(
                "{number}. {}{}\n",
                entry.command,
                entry.note.map(|note| format!("  # {note}")).unwrap_or_default()
            );
            text.extend(entry.lines.iter().map(|line| format!("    {line}\n")));
        }
        text.extend((!history.undone.is_empty()).then(|| {
            format!("{} undone; `rulekit redo` puts back the next\n", words::count(history.undone.len(), "command"))
        }));
        output.all(&*words::printable(&text))
    }
}
