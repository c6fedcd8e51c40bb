//! `rulekit odds`.

use std::path::PathBuf;

use rayon::prelude::*;

use super::flags::{self, Destination, Format, Wishes, formats};
use super::progress::Progress;
use super::{Done, Failure, disk, saves};
use crate::compile::{Additions, Rules};
use crate::eval::{Luck, Outcome};
use crate::game::MemberId;
use crate::odds::{Question, Runner, Subject, Tally};
use crate::play::{Generator, Party};
use crate::sheet::{odds as draw, safe_json};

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

impl Runner for Parallel {
    fn run(
        &mut self,
        pieces: std::ops::Range<u64>,
        all: u64,
        piece: &(dyn Fn(u64) -> Outcome<Tally> + Sync),
    ) -> Vec<Outcome<Tally>> {
        self.0.set(pieces.start, all);
        pieces.collect::<Vec<_>>().into_par_iter().map(piece).collect()
    }
}

impl Odds {
    pub fn run(&self) -> Done {
        let OddsFlags { wishes, samples, seed, .. } = &self.shared;
        if let Some(ruleset) = &self.ruleset {
            let generator = Generator::new(disk::load(ruleset)?, &wishes.options(*seed, Vec::new()))?;
            let (generator, formulas) = generator.with(|additions| self.formulas(additions))?;
            return self.answer(&generator.question(*samples), Some(generator.rules.name()), formulas);
        }
        if !wishes.is_empty() {
            return Err(Failure::Usage(
                "`--set`, `--level` and `--where` are about new characters, so they need `--in RULESET`".to_owned(),
            ));
        }
        let answer = |party: Party<'_>, member, name: Option<&str>, formulas| {
            let (game, samples, seed) = (party.game(), *samples, *seed);
            self.answer(&Question { game, subject: Subject::member(party, member), samples, seed }, name, formulas)
        };
        let Some(path) = &self.save else {
            let (rules, formulas) = Rules::none()?.with(|additions| self.formulas(additions))?;
            return answer(Party::empty(rules.game(), Luck::default())?, MemberId::PARTY, None, formulas);
        };
        let (campaign, formulas) = saves::open(path)?.campaign.with(|additions| self.formulas(additions))?;
        let party = campaign.bind()?;
        let member = party.select_one(self.who.as_deref())?;
        let name = party.machine.name_of(member).to_owned();
        answer(party, member, Some(&name), formulas)
    }

    fn formulas(&self, additions: &mut Additions) -> Result<Vec<(String, crate::game::FunctionId)>, crate::Report> {
        match &self.formula {
            Some(formula) => Ok(vec![(formula.clone(), additions.typed_formula("the formula", formula, None)?)]),
            None => additions.numeric_values(),
        }
    }

    fn answer(
        &self,
        question: &Question,
        whose: Option<&str>,
        formulas: Vec<(String, crate::game::FunctionId)>,
    ) -> Done {
        let (format, output) = self.shared.destination.open()?;
        let (names, formulas): (Vec<String>, Vec<_>) = formulas.into_iter().unzip();
        let runner = &mut Parallel(Progress::new(true));
        let answers = if self.formula.is_some() {
            question.answer_one(formulas[0], runner).map(|odds| vec![Some(odds)])
        } else {
            question.answer(&formulas, runner)
        };
        let answers = answers.map_err(|problem| question.game.sources.report(problem))?;
        let table: Vec<_> = names.into_iter().zip(answers).filter_map(|(name, odds)| Some((name, odds?))).collect();
        let title =
            self.formula.iter().map(String::as_str).chain(whose).collect::<Vec<_>>().join(if self.save.is_some() {
                " for "
            } else {
                " in "
            });
        output.all(&match (format, table.first().filter(|_| self.formula.is_some())) {
            (Format::Html, _) => draw::html(&title, &table)?,
            (Format::Json, Some((_, odds))) => safe_json(odds) + "\n",
            (Format::Json, None) => safe_json(&indexmap::indexmap! { "values" => table.iter().map(|(name, odds)| (name, odds)).collect::<indexmap::IndexMap<_, _>>() }) + "\n",
            (Format::Csv, Some((_, odds))) => draw::csv(odds),
            (Format::Csv, None) => draw::table_csv(&table),
            (_, Some((_, odds))) => draw::text(&title, odds),
            (_, None) => draw::table_text(&title, &table),
        })
    }
}
