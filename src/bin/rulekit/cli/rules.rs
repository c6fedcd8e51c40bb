//! `rulekit rules`.

use std::path::PathBuf;

use super::flags::{Destination, Format, formats};
use super::{Done, disk};

formats!(HandoutFormats: Md, Html);

#[derive(clap::Args, Debug)]
pub struct Rules {
    /// A ruleset file, or the name of a bundled one
    ruleset: PathBuf,
    #[command(flatten)]
    destination: Destination<HandoutFormats>,
}

impl Rules {
    pub fn run(&self) -> Done {
        let document = disk::load(&self.ruleset)?.handout(&disk::Disk)?;
        let (format, output) = self.destination.open()?;
        output.all(&if format == Format::Html { document.html()? } else { document.markdown() })
    }
}
