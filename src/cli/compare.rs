//! `rulekit compare`.

use std::path::PathBuf;

use super::flags::Format;
use super::odds::{OddsFlags, Parallel};
use super::progress::Progress;
use super::{Done, disk};
use crate::play::Generator;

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
        let knows = rules.each_ref().map(|rules| rules.game().answerable());
        let options = wishes.options(*seed, Vec::new());
        // An answer is for whichever side has that choice. If neither has, both will say so.
        let generator = |(side, rules): (usize, _)| {
            let mut options = options.clone();
            options.answers.retain(|(name, _)| {
                [side, 1 - side].map(|side| knows[side].contains(&crate::diagnostic::Key::loose(name))) != [false, true]
            });
            Generator::new(rules, &options)
        };
        let [old, new] = rules;
        let mut names =
            [&self.old, &self.new].map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        if names[0] == names[1] {
            names = [&self.old, &self.new].map(|path| path.display().to_string());
        }
        let (format, output) = destination.open()?;
        let comparison = crate::odds::compare(
            [generator((0, old))?, generator((1, new))?],
            names,
            *samples,
            &mut Parallel(Progress::new(true)),
        )?;
        output.all(&match format {
            Format::Json => crate::sheet::safe_json(&comparison.json()) + "\n",
            Format::Csv => comparison.csv(),
            Format::Html => comparison.html()?,
            _ => comparison.text(),
        })
    }
}
