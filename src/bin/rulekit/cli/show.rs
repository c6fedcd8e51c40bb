//! `rulekit show`.

use std::path::PathBuf;

use super::flags::SheetFlags;
use super::{Done, output, saves};
use rulekit::{Report, Save, SaveFile, Shown, text};

#[derive(clap::Args, Debug)]
pub struct Show {
    /// The save
    save: PathBuf,
    /// Only these members: names or positions, `all` for the players' characters, or `party`
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    #[command(flatten)]
    sheets: SheetFlags,
}

impl Show {
    pub fn run(&self) -> Done {
        let file = saves::read(&self.save)?;
        let rules = match saves::load_ruleset(&file, &self.save) {
            Ok(rules) => rules,
            Err(report) => return self.last_known(&file, report),
        };
        let outlet = self.sheets.outlet()?;
        let save = Save::open(file, rules)?;
        saves::tell_notices(&save);
        outlet.fill(&save.campaign, self.who.as_deref().map_or(Shown::Everyone, Shown::Named))?.write()?;
        let retired: Vec<&str> =
            save.campaign.members().filter(|(_, is_in_play)| !is_in_play).map(|(name, _)| name).collect();
        if self.who.is_none() && !retired.is_empty() {
            output::note(format!("out of play: {} (`--who` shows them)", text::list(retired, "and")));
        }
        Ok(())
    }

    fn last_known(&self, file: &SaveFile, report: Report) -> Done {
        let Some(is_edited) = file.is_edited() else { return Err(report.into()) };
        _ = output::tell(report);
        let edits = if is_edited { ", without the edits made by hand since" } else { "" };
        output::note(format!("note: the ruleset cannot be used, so this is the last known sheet{edits}"));
        let (format, output) = self.sheets.open()?;
        output.all(file.last_known(self.who.as_deref(), format)?)
    }
}
