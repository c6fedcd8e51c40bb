//! `rulekit gen`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::flags::{self, DiceFlags, SheetFlags, Wishes};
use super::output::{self, Output};
use super::progress::Progress;

use super::saves::{self, LockedSave};
use super::{Done, Failure, batch, disk, prompt, show};
use crate::compile::{Additions, Rules};
use crate::diagnostic::{Code, Problem, words};
use crate::play::{Campaign, Generator, Options, Past, ran_out};
use crate::save::Save;
use crate::sheet::{Format, Header, Printer};
use crate::{Asks, Request, Task};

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
    /// A note for the save's history
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    pub sheets: SheetFlags,
}

pub fn tell_extra_dice(extra: usize) {
    ran_out(extra).into_iter().for_each(output::note);
}

/// The sheets of new members, made before the save is written, since making them can fail.
struct Sheets {
    document: Vec<u8>,
    names: String,
}

impl Sheets {
    /// Those of the members from `first` on.
    fn of(campaign: &Campaign, first: usize, seed: u64, format: Format) -> Done<Self> {
        let mut party = if format.explains() { campaign.party()? } else { campaign.bind()? };
        let members: Vec<_> = party.machine.run.active().filter(|member| member.index() >= first).collect();
        let header = Header::new(&mut party, seed).map_err(|problem| campaign.rules().report(problem))?;
        let names = words::list(members.iter().map(|&member| party.machine.name_of(member)), "and");
        Ok(Self { document: show::document(&mut party, &members, header, format)?, names })
    }

    fn print_saved(self, path: &Path, output: Output) -> Done {
        output.all(self.document).or_else(Failure::unless_closed_pipe).map_err(|failure| failure.after_saving(path))?;
        output::note(format!("{} saved in {}", self.names, path.display()));
        Ok(())
    }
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
            .is_some_and(|(save, output)| flags::same_file(save, output))
        {
            return Err(Problem::refusal("`-o` does not write over a save").into());
        }
        let options = self.wishes.options(seed, self.dice.faces());
        let made = match &self.join {
            Some(path) => self.join(path, &options),
            None => self.make(disk::load(&self.ruleset)?, &options),
        };
        made.map_err(|failure| match failure {
            Failure::Report(mut report) if self.dice.seed.is_none() => {
                let is_by_chance = |code| {
                    matches!(code, Code::Arithmetic | Code::NoRow | Code::NoValue | Code::NoOptions | Code::BadDice)
                };
                report.problems = report
                    .problems
                    .into_iter()
                    .map(|problem| {
                        if is_by_chance(problem.code) {
                            problem.also(format!("`--seed {}` repeats this", options.seed))
                        } else {
                            problem
                        }
                    })
                    .collect();
                report.into()
            }
            failure => failure,
        })
    }

    fn open_sheets(&self, additions: &mut Additions, seed: u64) -> Done<(Format, Output)> {
        let (format, output) = self.sheets.open(|| additions.sources())?;
        if self.dice.seed.is_none() && !format.shows_seed() {
            output::note(format!("seed {seed}"));
        }
        Ok((format, output))
    }

    fn make(&self, rules: Rules, options: &Options) -> Done {
        // Such a stat would be missing from the sheet with no word of why.
        for problem in crate::check::never_set(rules.game()) {
            Failure::from(rules.report(problem)).tell();
        }
        let (rules, (format, output)) = rules.with(|additions| self.open_sheets(additions, options.seed))?;
        if self.save.is_none() && !self.interactive && !rules.game().creation_is_shared() {
            return self.stream(&Generator::new(rules, options)?, format, output);
        }
        let check_free = |path: &PathBuf| disk::refuse_existing(path, self.overwrite, ", add to it with `--join`");
        if self.save.as_ref().is_some_and(|save| {
            rules
                .game()
                .sources
                .iter()
                .any(|(_, file)| file.path.as_ref().is_some_and(|path| flags::same_file(path, save)))
        }) {
            return Err(Problem::refusal("the save would replace its own ruleset").help("give it another name").into());
        }
        self.save.iter().try_for_each(check_free)?;
        let origin = rules.origin().clone();
        let mut campaign = Campaign::empty(rules, options.seed);
        self.add_characters(&mut campaign, options)?;
        let sheets = Sheets::of(&campaign, 1, options.seed, format)?;
        let Some(path) = &self.save else { return output.all(sheets.document) };
        let lock = LockedSave::lock(path)?;
        check_free(path)?;
        let real = super::replace::target(path);
        saves::write(path, &Save::new(campaign, &disk::reference(&origin, disk::folder(&real))))?;
        drop(lock);
        sheets.print_saved(path, output)
    }

    fn add_characters(&self, campaign: &mut Campaign, options: &Options) -> Done {
        let asks = if self.interactive { Asks::Everything } else { Asks::Nothing };
        tell_extra_dice(
            prompt::carry_out(campaign, &Request::new(Task::Make(options.clone(), self.count), asks))?.extra_dice,
        );
        Ok(self.note.iter().try_for_each(|note| campaign.annotate(note))?)
    }

    fn join(&self, path: &Path, options: &Options) -> Done {
        let mut locked = LockedSave::open(path)?;
        let campaign = &mut locked.save.campaign;
        let (given, own) = (disk::origin(&self.ruleset)?, campaign.rules().origin());
        let text = |origin: &crate::ruleset::Origin| origin.read(&disk::Disk, crate::limits::FILE_BYTES).ok();
        if given.identity(&disk::Disk) != own.identity(&disk::Disk) && text(&given) != text(own) {
            let problem = Problem::refusal(format!("{} uses {}, not {}", path.display(), own.name(), given.name()));
            return Err(problem
                .help("a party has one ruleset; to change it, edit `ruleset` at the top of the save")
                .into());
        }
        let (format, output) = campaign.add_to_rules(|additions| self.open_sheets(additions, options.seed))?;
        let first = campaign.record.members.len();
        self.add_characters(campaign, options)?;
        let sheets = Sheets::of(campaign, first, options.seed, format)?;
        locked.write()?;
        sheets.print_saved(path, output)
    }

    /// The party's own steps do not look at the characters, so they can run first and apart.
    fn stream(&self, generator: &Generator, format: Format, mut output: Output) -> Done {
        let report = |problem| generator.rules.report(problem);
        let mut maker = generator.start().map_err(report)?;
        maker.party.machine.source = crate::eval::Luck::new(generator.plan.seed);
        maker.keep_trace();
        maker.check_names_used(self.count).and_then(|()| maker.found_party(0)).map_err(report)?;
        maker.party.past = Past::new(vec![maker.party.narrate()]);
        maker.party.machine.trace = None;
        let printer = Printer::new(
            format,
            Header::new(&mut maker.party, generator.plan.seed).map_err(report)?,
            Some(generator.rules.game()),
            None,
        );
        if printer.needs_order() {
            maker.party.machine.check_room(self.count)?;
        }
        // A mistake in the options shows in the first character, before anything is written.
        if self.count > 0
            && !(generator.plan.answers.is_empty()
                && generator.plan.faces.is_empty()
                && generator.plan.filter.is_none())
        {
            let mut trial = generator.start().map_err(report)?;
            trial.alone(0).and_then(|_| trial.party.machine.source.check_faces()).map_err(report)?;
        }
        output.write(printer.head()?)?;
        let progress = Progress::new(self.sheets.destination.output.is_some() || !std::io::stdout().is_terminal());
        if let Some(problem) = batch::write(generator, &printer, self.count, &mut output, progress)? {
            return Err(report(problem).into());
        }
        let mut companions = printer.part(self.count == 0);
        let members: Vec<_> = maker.party.machine.run.active().collect();
        members
            .into_iter()
            .try_for_each(|member| companions.member(&mut maker.party.member(member)))
            .map_err(report)?;
        output.write(companions.finish())?;
        output.write(printer.tail().map_err(report)?)?;
        output.finish()
    }
}
