//! `rulekit gen`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::flags::{self, DiceFlags, SheetFlags, Wishes};
use super::outlet::{Documents, Outlet};
use super::output;
use super::progress::Progress;

use super::saves::{self, LockedSave};
use super::{Done, Failure, batch, disk, prompt, refusal};
use rulekit::{Asks, Batch, Campaign, Code, Generator, Options, Request, Rules, Save, Shown, Task, text};

#[derive(clap::Args, Clone, Debug)]
pub struct Gen {
    /// A ruleset file, or the name of a bundled one
    pub ruleset: PathBuf,
    /// How many characters
    #[arg(short = 'n', long = "count", value_name = "N", default_value = "1", value_parser = flags::whole::<u64>)]
    count: u64,
    #[command(flatten)]
    wishes: Wishes,
    #[command(flatten)]
    pub dice: DiceFlags,
    /// Be asked each choice
    #[arg(short, long, conflicts_with = "filter")]
    interactive: bool,
    /// Keep the characters, as one party, in a new file
    #[arg(long, value_name = "SAVE")]
    save: Option<PathBuf>,
    /// Let --save replace a file
    #[arg(long, requires = "save")]
    overwrite: bool,
    /// Add the characters to a party
    #[arg(long, value_name = "SAVE", conflicts_with = "save")]
    join: Option<PathBuf>,
    /// Make the same seed's characters again whenever the ruleset is saved
    #[arg(long, conflicts_with_all = ["save", "join", "interactive"])]
    watch: bool,
    /// Print an empty sheet, to fill in by hand
    #[arg(long, conflicts_with_all = ["save", "join", "interactive", "count"])]
    blank: bool,
    /// A note for the save's history
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    pub sheets: SheetFlags,
}

pub fn tell_extra_dice(extra: usize) {
    text::ran_out(extra).into_iter().for_each(output::note);
}

impl Gen {
    pub fn run(&self) -> Done {
        let seed = self.dice.seed.unwrap_or_else(flags::fresh_seed);
        if self.watch {
            super::watch::repeat(std::slice::from_ref(&self.ruleset), self.sheets.template.as_slice(), || {
                self.once(seed)
            })
        } else {
            self.once(seed)
        }
    }

    fn once(&self, seed: u64) -> Done {
        self.dice.check_single(self.count, self.wishes.filter.is_some())?;
        let kept_in = self.save.as_ref().or(self.join.as_ref());
        if kept_in.is_none() && self.note.is_some() || kept_in.is_some() && self.count == 0 {
            return Err(Failure::Usage(
                "`--note` needs `--save` or `--join`, and those need at least one character".to_owned(),
            ));
        }
        if kept_in
            .zip(self.sheets.destination.output.as_ref())
            .is_some_and(|(save, output)| disk::same_file(save, output))
        {
            return Err(refusal("`-o` does not write over a save").into());
        }
        let options = self.wishes.options(seed, self.dice.faces());
        let made = match &self.join {
            Some(path) => self.join(path, &options),
            None => self.make(disk::load(&self.ruleset)?, &options),
        };
        made.map_err(|failure| match failure {
            Failure::Report(report) if self.dice.seed.is_none() => {
                let is_by_chance = |code| {
                    matches!(code, Code::Arithmetic | Code::NoRow | Code::NoValue | Code::NoOptions | Code::BadDice)
                };
                report.help_where(is_by_chance, format!("`--seed {}` repeats this", options.seed)).into()
            }
            failure => failure,
        })
    }

    fn open_sheets(&self, seed: u64) -> Done<Outlet> {
        let outlet = self.sheets.outlet()?;
        if self.dice.seed.is_none() && !outlet.format.shows_seed() {
            output::note(format!("seed {seed}"));
        }
        Ok(outlet)
    }

    fn make(&self, rules: Rules, options: &Options) -> Done {
        rules.unset_stats().into_iter().for_each(|warning| _ = output::tell(warning));
        let outlet = self.open_sheets(options.seed)?;
        if self.blank {
            return outlet.output.all(rules.blank_sheet(options, outlet.format)?);
        }
        if self.save.is_none() && !self.interactive && !outlet.is_for_each() && !rules.makes_characters_together() {
            let Outlet { format, output, .. } = outlet;
            let sheets = Batch::new(Generator::new(rules, options)?, self.count, format)?;
            tell_extra_dice(sheets.extra_dice());
            let progress = Progress::new(self.sheets.destination.output.is_some() || !std::io::stdout().is_terminal());
            let written = batch::write(&sheets, self.count, output, progress);
            if !self.watch {
                // Freeing a large ruleset takes a while, and the process is about to end.
                std::mem::forget(sheets);
            }
            return written;
        }
        let check_free = |path: &PathBuf| disk::refuse_existing(path, self.overwrite, ", add to it with `--join`");
        if self.save.as_ref().is_some_and(|save| rules.files().any(|file| disk::same_file(file, save))) {
            return Err(refusal("the save would replace its own ruleset").help("give it another name").into());
        }
        self.save.iter().try_for_each(check_free)?;
        let origin = rules.origin().clone();
        let mut campaign = Campaign::empty(rules, options.seed);
        self.add_characters(&mut campaign, options)?;
        let sheets = Sheets::of(&campaign, 0, options.seed, outlet)?;
        let path = self.save.clone().or_else(|| self.interactive.then(prompt::where_to_save)?);
        let Some(path) = &path else { return sheets.documents.write() };
        let lock = LockedSave::lock(path)?;
        check_free(path)?;
        let real = super::replace::target(path);
        saves::write(path, &Save::new(campaign, &disk::reference(&origin, super::replace::folder(&real))))?;
        drop(lock);
        sheets.print_saved(path)
    }

    fn join(&self, path: &Path, options: &Options) -> Done {
        let mut locked = LockedSave::open(path)?;
        let campaign = &mut locked.save.campaign;
        let (given, own) = (disk::origin(&self.ruleset)?, campaign.rules().origin());
        if !given.is_same_as(own, &disk::Disk) {
            let problem = refusal(format!("{} uses {}, not {}", path.display(), own.name(), given.name()));
            return Err(problem.help("a party has one ruleset; `rulekit adopt` changes it").into());
        }
        let (outlet, before) = (self.open_sheets(options.seed)?, campaign.members().count());
        self.add_characters(campaign, options)?;
        let sheets = Sheets::of(campaign, before, options.seed, outlet)?;
        locked.write()?;
        sheets.print_saved(path)
    }

    fn add_characters(&self, campaign: &mut Campaign, options: &Options) -> Done {
        let asks = if self.interactive { Asks::Everything } else { Asks::Nothing };
        tell_extra_dice(
            prompt::carry_out(campaign, &Request::new(Task::Make(options.clone(), self.count), asks))?.extra_dice,
        );
        Ok(self.note.iter().try_for_each(|note| campaign.annotate(note))?)
    }
}

/// The sheets of new members, made before the save is written, since making them can fail.
struct Sheets {
    documents: Documents,
    names: String,
}

impl Sheets {
    /// Those of all but the first `after` members.
    fn of(campaign: &Campaign, after: usize, seed: u64, outlet: Outlet) -> Done<Self> {
        let names = campaign.members().skip(after).filter(|(_, is_in_play)| *is_in_play).map(|(name, _)| name);
        Ok(Self { documents: outlet.fill(campaign, Shown::New { after, seed })?, names: text::list(names, "and") })
    }

    fn print_saved(self, path: &Path) -> Done {
        self.documents.write().or_else(Failure::unless_closed_pipe).map_err(|failure| failure.after_saving(path))?;
        output::note(format!("{} saved in {}", self.names, path.display()));
        Ok(())
    }
}
