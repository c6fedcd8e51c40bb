//! `rulekit rules`.

use std::path::PathBuf;

use super::flags::{Destination, Format, formats};
use super::{Done, disk};
use crate::sheet::handout;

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
        let rules = disk::load(&self.ruleset)?;
        // A base need not be a whole game to be compared with.
        let base =
            rules.loaded().base.as_ref().and_then(|base| crate::compile::Rules::analyse(&base.origin, &disk::Disk).0);
        let document = handout(&rules, base.as_ref()).map_err(|problem| rules.report(problem))?;
        let (format, output) = self.destination.open()?;
        output.all(&if format == Format::Html { document.html()? } else { document.markdown() })
    }
}
