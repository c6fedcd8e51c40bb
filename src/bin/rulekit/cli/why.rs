//! `rulekit why`.

use std::path::PathBuf;

use super::flags::{Destination, Format, TextOrJson};
use super::{Done, saves};
use rulekit::text;

#[derive(clap::Args, Debug)]
pub struct Why {
    /// The save
    save: PathBuf,
    /// A stat or formula, or a sum such as "mod(STR) + 2"
    name: String,
    /// The member: a name or a position
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    destination: Destination<TextOrJson>,
}

impl Why {
    pub fn run(&self) -> Done {
        let why = saves::open(&self.save)?.campaign.why(&self.name, self.who.as_deref())?;
        let (format, output) = self.destination.open()?;
        output.all(&if format == Format::Json { text::safe_json(&why) + "\n" } else { why.to_string() })
    }
}
