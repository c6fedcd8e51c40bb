//! `rulekit odds`.

use std::path::PathBuf;

use rayon::prelude::*;

use super::flags::{self, Destination, Format, Wishes, formats};
use super::progress::Progress;
use super::{Done, Failure, disk, saves};
use rulekit::{About, Generator, OddsTable, Sampling, Workers, text};

formats!(OddsFormats: Text, Json, Csv, Html);

#[derive(clap::Args, Debug)]
pub struct Odds {
    /// Dice or any formula; with --in, leave it out for a table of every number
    #[arg(allow_hyphen_values = true, required_unless_present_any = ["ruleset", "save"])]
    formula: Option<String>,
    /// Over all the characters that a ruleset makes
    #[arg(long = "in", value_name = "RULESET")]
    ruleset: Option<PathBuf>,
    /// For one saved character
    #[arg(long = "as", value_name = "SAVE", conflicts_with = "ruleset")]
    save: Option<PathBuf>,
    /// The member: a name or a position
    #[arg(long, value_name = "NAME", requires = "save")]
    who: Option<String>,
    #[command(flatten)]
    pub shared: OddsFlags,
}

#[derive(clap::Args, Debug)]
pub struct OddsFlags {
    #[command(flatten)]
    pub wishes: Wishes,
    /// Estimate from this many samples, in place of the exact odds
    #[arg(long, value_name = "N", value_parser = samples)]
    pub samples: Option<u64>,
    /// Seeds the samples of an estimate
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub destination: Destination<OddsFormats>,
}

fn samples(text: &str) -> Result<u64, String> {
    flags::whole(text)
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| "it has to be a whole number, 1 or more".to_owned())
}

/// Draws samples on all cores.
pub struct Parallel(pub Progress);

impl Workers for Parallel {
    fn run(&mut self, pieces: std::ops::Range<u64>, all: u64, piece: &(dyn Fn(u64) + Sync)) {
        self.0.set(pieces.start, all);
        pieces.into_par_iter().for_each(piece);
    }
}

impl Odds {
    pub fn run(&self) -> Done {
        let OddsFlags { wishes, samples, seed, destination } = &self.shared;
        let about = match (&self.ruleset, &self.save) {
            (Some(ruleset), _) => {
                About::Characters(Generator::new(disk::load(ruleset)?, &wishes.options(*seed, Vec::new()))?)
            }
            _ if !wishes.is_empty() => {
                return Err(Failure::Usage(
                    "`--set`, `--level` and `--where` are about new characters, so they need `--in RULESET`".to_owned(),
                ));
            }
            (_, Some(path)) => About::Member(Box::new(saves::open(path)?.campaign), self.who.clone()),
            _ => About::Dice,
        };
        let (format, output) = destination.open()?;
        let (sampling, workers) = (Sampling { samples: *samples, seed: *seed }, &mut Parallel(Progress::new(true)));
        let table = OddsTable::new(about, self.formula.as_deref(), sampling, workers)?;
        output.all(match format {
            Format::Html => table.html()?,
            Format::Json => text::safe_json(&table) + "\n",
            Format::Csv => table.csv(),
            _ => table.text(),
        })
    }
}
