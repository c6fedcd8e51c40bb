//! The ways to ask for odds: of dice, of one member, or over all the characters of a ruleset.

use super::{InOrder, Odds, Question, Subject, Workers};
use crate::compile::{Additions, Rules};
use crate::diagnostic::Report;
use crate::eval::Luck;
use crate::game::*;
use crate::play::{Campaign, Generator, Party, Roll};

/// What a formula's names refer to.
#[derive(Debug)]
pub enum About {
    /// Nothing: it has only dice and numbers.
    Dice,
    /// One member of a party as it is, by name where that is not clear.
    Member(Box<Campaign>, Option<String>),
    /// All the characters that a generator makes.
    Characters(Generator),
}

/// How odds are estimated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    /// Simulates this many, and does not try for exact odds.
    pub samples: Option<u64>,
    /// Seeds the samples, except those of a generator, which has its own seed.
    pub seed: u64,
}

/// The odds of one formula, or of each of a character's numbers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OddsTable {
    /// What was asked.
    pub title: String,
    /// Each formula or name, with its odds.
    pub rows: Vec<(String, Odds)>,
    /// Whether one formula was asked about.
    pub is_single: bool,
}

impl OddsTable {
    /// Works out the odds of a formula, or without one of every number.
    pub fn new(
        about: About,
        formula: Option<&str>,
        sampling: Sampling,
        workers: &mut dyn Workers,
    ) -> Result<Self, Report> {
        let compile = |additions: &mut Additions| match formula {
            Some(formula) => Ok(vec![(formula.to_owned(), additions.typed_formula("the formula", formula, None)?)]),
            None => additions.numeric_values(),
        };
        let mut answer = |question: Question, formulas: Vec<(String, FunctionId)>, whose: Option<(&str, &str)>| {
            let (names, formulas): (Vec<String>, Vec<FunctionId>) = formulas.into_iter().unzip();
            let answers = match formula {
                Some(_) => question.answer_one(formulas[0], workers).map(|odds| vec![Some(odds)]),
                None => question.answer(&formulas, workers),
            };
            let answers = answers.map_err(|problem| question.game.sources.report(problem))?;
            let title = formula
                .into_iter()
                .chain(whose.map(|(_, name)| name))
                .collect::<Vec<_>>()
                .join(whose.map_or("", |(word, _)| word));
            let rows = names.into_iter().zip(answers).filter_map(|(name, odds)| Some((name, odds?))).collect();
            Ok(Self { title, rows, is_single: formula.is_some() })
        };
        match about {
            About::Characters(generator) => {
                let (generator, formulas) = generator.with(compile)?;
                answer(generator.question(sampling.samples), formulas, Some((" in ", generator.rules.name())))
            }
            About::Dice => {
                let (rules, formulas) = Rules::none()?.with(compile)?;
                answer(of_dice(&rules, sampling)?, formulas, None)
            }
            About::Member(campaign, who) => {
                let (campaign, formulas) = campaign.with(compile)?;
                let party = campaign.present()?;
                let member = party.roster().select_one(who.as_deref())?;
                let name = party.eval.world.name_of(member).to_owned();
                answer(of_member(party, member, sampling), formulas, Some((" for ", &name)))
            }
        }
    }
}

fn of_member(mut party: Party<'_>, member: MemberId, Sampling { samples, seed }: Sampling) -> Question<'_> {
    party.eval.world.subject = member;
    Question { game: party.game(), subject: Subject::Fixed(party.eval.world), samples, seed }
}

fn of_dice(rules: &Rules, sampling: Sampling) -> Result<Question<'_>, Report> {
    Ok(of_member(Party::empty(rules.game(), Luck::default())?, MemberId::PARTY, sampling))
}

impl Roll {
    /// Its distribution.
    pub fn odds(&self) -> Result<Odds, Report> {
        let question = of_dice(&self.rules, Sampling::default())?;
        question.answer_one(self.formula, &mut InOrder).map_err(|problem| self.rules.report(problem))
    }
}

impl Generator {
    /// The distribution of a formula over all the characters that this makes.
    pub fn odds(&self, formula: &str) -> Result<Odds, Report> {
        let (generator, formula) =
            self.clone().with(|additions| additions.typed_formula("the formula", formula, None))?;
        generator.question(None).answer_one(formula, &mut InOrder).map_err(|problem| generator.rules.report(problem))
    }

    pub(crate) fn question(&self, samples: Option<u64>) -> Question<'_> {
        Question { game: self.rules.game(), subject: Subject::Generated(self), samples, seed: self.plan.seed }
    }
}

impl Additions {
    /// A formula for each of a character's numbers, in the order of the sheet.
    pub(crate) fn numeric_values(&mut self) -> Result<Vec<(String, FunctionId)>, Report> {
        let game = self.game();
        let values = game
            .layout
            .order
            .iter()
            .map(|&id| &game.values[id])
            .filter(|value| value.ty.is_numeric() && value.owner == Owner::Member && !value.is_hidden);
        let names: Vec<String> = values.map(|value| value.name.clone()).collect();
        names.into_iter().map(|name| Ok((name.clone(), self.typed_formula("the name", &name, None)?))).collect()
    }
}
