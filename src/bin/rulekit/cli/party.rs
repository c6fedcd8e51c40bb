//! `rulekit party` and `rulekit adopt`.

use std::path::PathBuf;

use super::flags::{Destination, Format, TextOrJson};
use super::saves::{self, LockedSave};
use super::{Done, disk, output, replace};
use rulekit::{Save, text, view::Glance};

/// A width that no line is wrapped at.
const ONE_LINE: usize = 10_000;

#[derive(clap::Args, Debug)]
pub struct Party {
    /// The save
    save: PathBuf,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

impl Party {
    pub fn run(&self) -> Done {
        let glances = saves::open(&self.save)?.campaign.glance()?;
        let (format, output) = self.destination.open()?;
        if format == Format::Json {
            return output.all(text::safe_json(&glances) + "\n");
        }
        let row = |Glance { name, about, state, warnings, .. }: Glance| {
            let state = warnings.iter().fold(state, |state, warning| format!("{state}; {warning}"));
            [name, text::clip(&about, 32).into_owned(), state].map(|cell| cell.replace('\n', " ")).to_vec()
        };
        let lines = text::columns(&glances.into_iter().map(row).collect::<Vec<_>>(), ONE_LINE, &[]);
        output.all(lines.iter().map(|line| format!("{}\n", text::printable(line))).collect::<String>())
    }
}

#[derive(clap::Args, Debug)]
pub struct Adopt {
    /// The save
    save: PathBuf,
    /// A ruleset file, or the name of a bundled one
    ruleset: PathBuf,
    /// A note for the history
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Adopt {
    pub fn run(&self) -> Done {
        let (rules, _lock) = (disk::load(&self.ruleset)?, LockedSave::lock_existing(&self.save)?);
        let reference = disk::reference(rules.origin(), replace::folder(&replace::target(&self.save)));
        let file = saves::read(&self.save)?;
        // The old ruleset may be lost, which is one reason to adopt another.
        let old = saves::load_ruleset(&file, &self.save).ok();
        let (mut save, entry) = Save::adopt(file, old.as_ref(), rules, &reference)?;
        self.note.iter().try_for_each(|note| save.campaign.annotate(note))?;
        saves::write(&self.save, &save)?;
        output::print_lines(entry.lines).map_err(|failure| failure.after_saving(&self.save))
    }
}
