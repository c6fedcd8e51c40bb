//! A question about odds, and the choice between working it out and estimating it.

use dashu_int::UBig;

use super::explore::Explorer;
use super::forks::Forks;
use super::slice::{Dependencies, Refusals};
use super::{Odds, Question, Stop, Subject, Workers, spread};
use crate::diagnostic::{Code, Problem};
use crate::dice::exact::{Budget, Pile, TooHard, Weights};
use crate::eval::{Evaluator, Luck, Outcome, Run, World};
use crate::game::*;
use crate::limits;
use crate::play::{Generator, Maker, Party, Plan};
use crate::steps::members;

/// At most this chance is ever left out.
pub const LEFT_OUT: f64 = 1e-12;
/// What each explosion or loop may leave out. The second is tried if many of them add up to too much.
const NEGLIGIBLE: [f64; 2] = [1e-13, 1e-19];

/// What is learned from one formula of a table for the rest.
#[derive(Default)]
struct Analysis<'q> {
    dependencies: Option<Result<Dependencies<'q>, TooHard>>,
    /// Settled once following every possible refusal has proved costly.
    refusals: Option<Refusals>,
}

/// What may go on following every possible refusal, before trial characters decide whether that is needed.
const CAUTIOUS_WORK: u64 = 3_000_000;
const TRIALS: u64 = 2_000;
const TRIAL_WORK: u64 = 2_000_000;

impl<'q> Question<'q> {
    pub fn answer_one(&self, formula: FunctionId, workers: &mut dyn Workers) -> Outcome<Odds> {
        let nobody = || {
            Problem::new(Code::NoValue, "no character has a value for this").at(self.game.functions[formula].body.span)
        };
        self.answer(&[formula], workers)?.pop().flatten().ok_or_else(nobody)
    }

    /// Nothing stands for a value that no character has.
    pub fn answer(&self, formulas: &[FunctionId], workers: &mut dyn Workers) -> Outcome<Vec<Option<Odds>>> {
        // A real character shows up wrong answers to choices, which the exact work might skip.
        if let Subject::Generated(Generator { plan, .. }) = self.subject {
            Maker::new(Party::empty(self.game, Luck::default())?, &Plan { filter: None, ..plan.clone() })?.sample(0)?;
        }
        let (mut left, mut analysis) =
            (if self.samples.is_some() { 0 } else { limits::EXACT_WORK }, Analysis::default());
        let mut answers: Vec<Option<Option<Odds>>> = Vec::new();
        for (index, &formula) in formulas.iter().enumerate() {
            // One hard value must leave enough for the rest of a table.
            let share = left / ((formulas.len() - index) as u64).min(6);
            let (answer, spent) = self.exact(formula, share, &mut analysis)?;
            left -= spent;
            answers.push(answer);
        }
        let hard: Vec<FunctionId> =
            formulas.iter().zip(&answers).filter(|(_, answer)| answer.is_none()).map(|(&formula, _)| formula).collect();
        let tally = if hard.is_empty() { Default::default() } else { self.simulate(&hard, workers)? };
        let thrown_away = tally.thrown_away as f64 / (tally.thrown_away + tally.samples).max(1) as f64;
        let mut estimates = hard.iter().zip(tally.counts).map(|(&formula, counts)| {
            Odds::estimated(self.game, formula, counts, tally.samples).map(|odds| odds.after_losing(thrown_away))
        });
        Ok(answers.into_iter().map(|answer| answer.or_else(|| estimates.next()).flatten()).collect())
    }

    /// Gives nothing if it is too hard, and what was spent either way.
    fn exact(
        &self,
        formula: FunctionId,
        share: u64,
        analysis: &mut Analysis<'q>,
    ) -> Outcome<(Option<Option<Odds>>, u64)> {
        // Setting up costs something, even where the work is then found hopeless.
        let mut budget =
            Budget::new(share.saturating_sub((self.game.values.len() + self.game.things.len()) as u64), 0.0);
        if let (Subject::Generated(Generator { plan, .. }), None, 1..) =
            (&self.subject, analysis.refusals, budget.left())
        {
            analysis.dependencies.get_or_insert_with(|| Dependencies::new(self.game, &mut budget));
            let (odds, spent) = self.within(formula, budget.left().min(CAUTIOUS_WORK), analysis)?;
            let _ = budget.spend(spent);
            if odds.is_some() {
                return Ok((odds, share - budget.left()));
            }
            analysis.refusals = Some(self.refusals_in_trials(plan)?);
        }
        let (odds, spent) = self.within(formula, budget.left(), analysis)?;
        Ok((odds, share - budget.left() + spent))
    }

    fn refusals_in_trials(&self, plan: &Plan) -> Outcome<Refusals> {
        let plan = Plan { filter: None, ..plan.clone() };
        let (mut maker, mut work) = (Maker::new(Party::empty(self.game, Luck::default())?, &plan)?, 0);
        for index in 0..TRIALS {
            if maker.with_own_party(index).is_err_and(|problem| problem.code == Code::Refused) {
                return Ok(Refusals::Followed);
            }
            work += maker.spent.work + maker.party.eval.work;
            if work > TRIAL_WORK {
                break;
            }
        }
        Ok(Refusals::Ignored)
    }

    fn within(
        &self,
        formula: FunctionId,
        share: u64,
        analysis: &mut Analysis<'q>,
    ) -> Outcome<(Option<Option<Odds>>, u64)> {
        let mut left = share;
        for negligible in NEGLIGIBLE.into_iter().filter(|_| share > 0) {
            let mut eval = Evaluator::new(World::new(self.game), Forks::new(Budget::new(left, negligible)));
            let odds = self.work_out(&mut eval, formula, analysis);
            left = eval.source.budget.left();
            match odds {
                Ok(Some(odds)) if odds.left_out_chance() >= LEFT_OUT => {}
                Ok(odds) => return Ok((Some(odds), share - left)),
                Err(Stop::TooHard) => break,
                Err(Stop::Problem(problem)) if problem.code == Code::OverLimit => break,
                Err(Stop::Problem(problem)) => return Err(problem),
            }
        }
        Ok((None, share - left))
    }

    fn work_out(
        &self,
        eval: &mut Evaluator<'q, Forks>,
        formula: FunctionId,
        analysis: &mut Analysis<'q>,
    ) -> Result<Option<Odds>, Stop> {
        let (mut rejected, mut absent, mut outcomes) = (Pile::default(), Pile::default(), Pile::default());
        let states = match &self.subject {
            Subject::Fixed(world) => {
                eval.world = world.clone();
                let weights = spread::spread_call(eval, formula, &[])?;
                return Ok(Some(Odds::exact(eval, formula, weights, 0.0)));
            }
            Subject::Generated(Generator { plan, .. }) => {
                self.characters(eval, plan, formula, analysis, &mut rejected)?
            }
        };
        for (run, weight) in states.outcomes {
            match in_state(eval, run, formula) {
                Err(Stop::Problem(problem)) if problem.code == Code::NoValue => absent.add((), weight, &states.total),
                spread => {
                    let Weights { outcomes: values, total } = spread?;
                    let total = total * &states.total;
                    eval.source.budget.spend_on(8 * values.len(), dashu_int::ops::BitTest::bit_len(&total))?;
                    values.into_iter().for_each(|(value, chance)| outcomes.add(value, chance * &weight, &total));
                }
            }
        }
        let (weights, rejected, absent) = (outcomes.sorted(), rejected.settle(), absent.settle());
        if weights.outcomes.is_empty() && absent.outcomes.is_empty() {
            return Err(Problem::new(Code::NoMatch, "no character can pass the test, or get through creation")
                .help("ask for less")
                .into());
        }
        // The chances are taken among the characters who are kept and have the value.
        let whole = &rejected.total * &absent.total;
        let kept = &whole - rejected.sum() * &absent.total;
        let counted = &kept - absent.sum() * &rejected.total;
        let without = 1.0 - crate::dice::exact::ratio(&counted, &kept);
        let weights = Weights {
            outcomes: weights.outcomes.into_iter().map(|(value, weight)| (value, weight * &whole)).collect(),
            total: weights.total * counted,
        };
        let thrown_away = crate::dice::exact::ratio(&rejected.sum(), &rejected.total);
        Ok((!weights.outcomes.is_empty())
            .then(|| Odds::exact(eval, formula, weights, without).after_losing(thrown_away)))
    }

    /// Every way that a finished character can be, as far as the formula can tell them apart.
    fn characters(
        &self,
        eval: &mut Evaluator<'q, Forks>,
        plan: &Plan,
        formula: FunctionId,
        analysis: &mut Analysis<'q>,
        rejected: &mut Pile<()>,
    ) -> Result<Weights<Run>, Stop> {
        let (Some(Ok(dependencies)), true) = (&mut analysis.dependencies, plan.is_usual()) else {
            return Err(Stop::TooHard);
        };
        let refusals = analysis.refusals.unwrap_or(Refusals::Followed);
        let (asked, filtered) = (dependencies.reads_of([formula]), dependencies.reads_of(plan.filter));
        let answered: Vec<ChoiceId> =
            plan.answers.iter().chain(&plan.party_answers).map(|answer| answer.choice).collect();
        let (slice, layout) =
            (dependencies.slice(&asked, &filtered, &answered, refusals, &mut eval.source.budget)?, dependencies.layout);
        members::add_member(eval, KindId::PARTY)?;
        plan.turn_on_switches(eval)?;
        let character = members::add_member(eval, KindId::CHARACTER)?;
        let mut runner = crate::steps::Runner::default();
        runner.answers.give(plan.answers.clone(), &mut eval.world.run);
        members::begin_creating(eval, character, 0)?;
        let start = Weights::certain(std::mem::take(&mut eval.world.run));
        runner.answers.is_terse = true;
        let made =
            Explorer { eval, runner, slice: &slice, layout, rejected, waiting: Default::default() }.run(start)?;
        let mut runner = crate::steps::Runner::default();
        let mut kept = Pile::default();
        for (run, weight) in made.outcomes {
            let is_unused = |(answer, used): (&crate::steps::Answer, &bool)| !used && answer.choice != ChoiceId::NAME;
            if plan.answers.iter().zip(&run.answered).any(is_unused) {
                rejected.add((), weight, &made.total);
                continue;
            }
            let verdict = match plan.filter.map(|filter| in_state(eval, run.clone(), filter)) {
                Some(Err(Stop::Problem(problem))) if problem.code == Code::NoValue => Weights::certain(0),
                verdict => verdict.transpose()?.unwrap_or(Weights::certain(1)),
            };
            eval.world.run = run;
            runner.answers.give(plan.party_answers.clone(), &mut eval.world.run);
            members::begin_creating(eval, MemberId::PARTY, 0)?;
            let total: UBig = &made.total * verdict.total;
            for (passes, chance) in verdict.outcomes {
                if passes == 0 {
                    rejected.add((), &weight * chance, &total)
                } else {
                    kept.add(eval.world.run.clone(), &weight * chance, &total)
                }
            }
        }
        Explorer { eval, runner, slice: &slice, layout, rejected, waiting: Default::default() }.run(kept.settle())
    }
}

fn in_state<'g>(eval: &mut Evaluator<'g, Forks>, run: Run, formula: FunctionId) -> Result<Weights, Stop> {
    eval.world.run = run;
    eval.world.touch();
    spread::spread_call(eval.look_at(MemberId::new(1)), formula, &[])
}

/// The totals that a formula can come to, if it is only dice and the budget allows.
pub fn possible_totals(game: &Game, formula: FunctionId, budget: &mut Budget) -> Option<Vec<i64>> {
    let mut eval = Evaluator::new(World::new(game), Forks::new(Budget::new(budget.left(), budget.negligible)));
    let reads_nothing = game.all_reads([Read::Function(formula)]).into_iter().all(|read| game.owner_of(read).is_none());
    let weights = members::add_member(&mut eval, KindId::PARTY)
        .ok()
        .filter(|_| reads_nothing)
        .and_then(|_| spread::spread_call(&mut eval, formula, &[]).ok());
    *budget = eval.source.budget;
    Some(weights?.outcomes.into_iter().map(|(total, _)| total).collect())
}
