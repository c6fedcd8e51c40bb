//! `rulekit compare`.

use std::path::PathBuf;

use super::flags::Format;
use super::odds::{OddsFlags, Parallel};
use super::progress::Progress;
use super::{Done, disk};
use rulekit::{Comparison, text};

#[derive(clap::Args, Debug)]
pub struct Compare {
    /// The base: a ruleset file, or the name of a bundled one
    old: PathBuf,
    /// The variant
    new: PathBuf,
    #[command(flatten)]
    shared: OddsFlags,
}

impl Compare {
    pub fn run(&self) -> Done {
        let OddsFlags { wishes, samples, seed, destination } = &self.shared;
        let rules = [disk::load(&self.old)?, disk::load(&self.new)?];
        let mut names =
            [&self.old, &self.new].map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        if names[0] == names[1] {
            names = [&self.old, &self.new].map(|path| path.display().to_string());
        }
        let (format, output) = destination.open()?;
        let (options, workers) = (wishes.options(*seed, Vec::new()), &mut Parallel(Progress::new(true)));
        let comparison = Comparison::new(rules, names, &options, *samples, workers)?;
        output.all(&match format {
            Format::Json => text::safe_json(&comparison.json()) + "\n",
            Format::Csv => comparison.csv(),
            Format::Html => comparison.html()?,
            _ => comparison.text(),
        })
    }
}
