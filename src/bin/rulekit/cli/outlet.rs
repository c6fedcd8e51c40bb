//! Where sheets go: into one document, or with `-o '{name}.html'` into a file for each member.

use std::collections::HashSet;
use std::path::PathBuf;

use super::Done;
use super::flags::SheetFlags;
use super::output::Output;
use rulekit::{Campaign, Format, Shown, text};

const NAME: &str = "{name}";

pub struct Outlet {
    pub format: Format,
    pub output: Output,
    /// The path of each member's file.
    pattern: Option<String>,
}

/// Sheets that are made, and only have to be written.
pub enum Documents {
    One(Output, Vec<u8>),
    Each(Vec<(PathBuf, Vec<u8>)>),
}

impl SheetFlags {
    pub fn outlet(&self) -> Done<Outlet> {
        let path = self.destination.output.as_ref().and_then(|path| path.to_str());
        let (format, output) = self.open()?;
        Ok(Outlet { format, output, pattern: path.filter(|path| path.contains(NAME)).map(str::to_owned) })
    }
}

/// A member's name as a part of a file's name, on any system. It can never lead to another folder.
fn file_name(name: &str) -> String {
    let safe: String =
        name.chars().map(|c| if c.is_alphanumeric() || " -'’".contains(c) { c } else { '_' }).take(50).collect();
    let stem = safe.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_device = ["con", "prn", "aux", "nul", "com", "lpt"].iter().any(|device| text::is_same_name(device, stem));
    format!("{}{}", safe.trim(), if is_device { "_" } else { "" })
}

impl Outlet {
    pub fn is_for_each(&self) -> bool {
        self.pattern.is_some()
    }

    pub fn fill(self, campaign: &Campaign, shown: Shown) -> Done<Documents> {
        let Some(pattern) = self.pattern else {
            return Ok(Documents::One(self.output, campaign.document(shown, self.format)?));
        };
        let mut taken = HashSet::new();
        let file = |(name, document): (String, Vec<u8>)| {
            let name = file_name(&name);
            let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
            let free = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
            (pattern.replace(NAME, &free).into(), document)
        };
        Ok(Documents::Each(campaign.documents(shown, &self.format)?.into_iter().map(file).collect()))
    }
}

impl Documents {
    pub fn write(self) -> Done {
        match self {
            Self::One(output, document) => output.all(document),
            Self::Each(files) => {
                files.iter().try_for_each(|(path, document)| Output::open(Some(path))?.all(document))?;
                super::output::note(format!(
                    "wrote {}",
                    text::list(files.iter().map(|(path, _)| path.display()), "and")
                ));
                Ok(())
            }
        }
    }
}
