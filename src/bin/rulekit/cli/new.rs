//! `rulekit new`.

use std::path::PathBuf;

use super::{Done, disk, output, refusal};
use rulekit::{Files, text};

const SCHEMA_FILE: &str = "rulekit.schema.json";

#[derive(clap::Args, Debug)]
pub struct New {
    /// The file to write
    file: PathBuf,
    /// Make it a variant of this ruleset, and not a game of its own
    #[arg(long, value_name = "RULESET")]
    extends: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
}

impl New {
    pub fn run(&self) -> Done {
        let file = if self.file.extension().is_none() { self.file.with_extension("toml") } else { self.file.clone() };
        disk::refuse_existing(&file, self.overwrite, "")?;
        let name =
            text::argument(&file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " "));
        let body = match &self.extends {
            Some(base) => {
                let rules = disk::load(base)?;
                if rules.files().any(|path| disk::same_file(path, &file)) {
                    return Err(refusal("the variant would replace its own base").help("give it another name").into());
                }
                rulekit::starter(&name, Some((&rules, &disk::reference(rules.origin(), super::replace::folder(&file)))))
            }
            None => rulekit::starter(&name, None),
        };
        let schema = file.with_file_name(SCHEMA_FILE);
        let title = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok()?.get("title").cloned();
        let text = schema_text();
        if schema.exists()
            && title(&disk::Disk.read(&schema, rulekit::limits::FILE_BYTES).unwrap_or_default())
                != title(text.as_bytes())
        {
            let problem = refusal(format!("{} exists already, and is not rulekit's schema", schema.display()));
            return Err(problem.help("move it, or write the ruleset in another folder").into());
        }
        disk::replace(&schema, &text)?;
        disk::replace(&file, &format!("#:schema ./{SCHEMA_FILE}\n{body}"))?;
        let told = [
            format!("wrote {}, and {SCHEMA_FILE} beside it for your editor", file.display()),
            format!("next: rulekit gen {}", text::argument(&file.to_string_lossy())),
        ];
        output::print_lines(told).map_err(|failure| failure.after_saving(&file))
    }
}

pub fn schema_text() -> String {
    format!("{:#}\n", rulekit::json_schema())
}
