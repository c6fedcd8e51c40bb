//! A question about odds, and the choice between working it out and estimating it.

use dashu_int::UBig;

use super::explore::Explorer;
use super::forks::Forks;
use super::slice::{Dependencies, Refusals};
use super::{InOrder, Odds, Runner, Stop};
use crate::compile::Additions;
use crate::diagnostic::{Code, Problem, Report};
use crate::dice::exact::{Budget, Pile, TooHard, Weights};
use crate::eval::{Luck, Machine, Outcome, Run};
use crate::game::*;
use crate::limits;
use crate::play::{Generator, Maker, Party, Plan, Roll};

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

pub enum Subject<'q> {
    /// One member, as it is.
    Fixed { run: Run, heap: Heap, member: MemberId },
    /// All the characters that a plan makes.
    Generated(&'q Plan),
}

pub struct Question<'q> {
    pub game: &'q Game,
    pub subject: Subject<'q>,
    /// Simulates this many, and does not try for exact odds.
    pub samples: Option<u64>,
    pub seed: u64,
}

impl Subject<'_> {
    pub fn member(party: Party, member: MemberId) -> Self {
        Self::Fixed { run: party.machine.run, heap: party.machine.heap, member }
    }
}

impl Roll {
    /// Its distribution.
    pub fn odds(&self) -> Result<Odds, Report> {
        let subject = Subject::member(Party::empty(self.rules.game(), Luck::default())?, MemberId::PARTY);
        Question { game: self.rules.game(), subject, samples: None, seed: 0 }
            .answer_one(self.formula, &mut InOrder)
            .map_err(|problem| self.rules.report(problem))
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
        Question { game: self.rules.game(), subject: Subject::Generated(&self.plan), samples, seed: self.plan.seed }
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
            .filter(|value| value.ty.is_numeric() && value.owner == Owner::Member);
        let names: Vec<String> = values.map(|value| value.name.clone()).collect();
        names.into_iter().map(|name| Ok((name.clone(), self.typed_formula("the name", &name, None)?))).collect()
    }
}

impl<'q> Question<'q> {
    pub fn answer_one(&self, formula: FunctionId, runner: &mut dyn Runner) -> Outcome<Odds> {
        let nobody = || {
            Problem::new(Code::NoValue, "no character has a value for this").at(self.game.functions[formula].body.span)
        };
        self.answer(&[formula], runner)?.pop().flatten().ok_or_else(nobody)
    }

    /// Nothing stands for a value that no character has.
    pub fn answer(&self, formulas: &[FunctionId], runner: &mut dyn Runner) -> Outcome<Vec<Option<Odds>>> {
        // A real character shows up wrong answers to choices, which the exact work might skip.
        if let Subject::Generated(plan) = self.subject {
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
        let tally = if hard.is_empty() { Default::default() } else { self.simulate(&hard, runner)? };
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
        if let (Subject::Generated(plan), None, 1..) = (&self.subject, analysis.refusals, budget.left()) {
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
            work += maker.spent.work + maker.party.machine.work;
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
            let mut machine = Machine::new(self.game, Forks::new(Budget::new(left, negligible)));
            let odds = self.work_out(&mut machine, formula, analysis);
            left = machine.source.budget.left();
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
        machine: &mut Machine<'q, Forks>,
        formula: FunctionId,
        analysis: &mut Analysis<'q>,
    ) -> Result<Option<Odds>, Stop> {
        let (mut rejected, mut absent, mut outcomes) = (Pile::default(), Pile::default(), Pile::default());
        let states = match &self.subject {
            Subject::Fixed { run, heap, member } => {
                (machine.run, machine.heap, machine.subject) = (run.clone(), heap.clone(), *member);
                let weights = machine.spread_call(formula, &[])?;
                return Ok(Some(Odds::exact(machine, formula, weights, 0.0)));
            }
            Subject::Generated(plan) => self.characters(machine, plan, formula, analysis, &mut rejected)?,
        };
        for (run, weight) in states.outcomes {
            match in_state(machine, run, formula) {
                Err(Stop::Problem(problem)) if problem.code == Code::NoValue => absent.add((), weight, &states.total),
                spread => {
                    let Weights { outcomes: values, total } = spread?;
                    let total = total * &states.total;
                    machine.source.budget.spend_on(8 * values.len(), dashu_int::ops::BitTest::bit_len(&total))?;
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
            .then(|| Odds::exact(machine, formula, weights, without).after_losing(thrown_away)))
    }

    /// Every way that a finished character can be, as far as the formula can tell them apart.
    fn characters(
        &self,
        machine: &mut Machine<'q, Forks>,
        plan: &Plan,
        formula: FunctionId,
        analysis: &mut Analysis<'q>,
        rejected: &mut Pile<()>,
    ) -> Result<Weights<Run>, Stop> {
        let Some(Ok(dependencies)) = &mut analysis.dependencies else { return Err(Stop::TooHard) };
        let refusals = analysis.refusals.unwrap_or(Refusals::Followed);
        let (asked, filtered) = (dependencies.reads_of([formula]), dependencies.reads_of(plan.filter));
        let answered: Vec<ChoiceId> =
            plan.answers.iter().chain(&plan.party_answers).map(|answer| answer.choice).collect();
        let (slice, layout) = (
            dependencies.slice(&asked, &filtered, &answered, refusals, &mut machine.source.budget)?,
            dependencies.layout,
        );
        machine.add_member(KindId::PARTY)?;
        plan.turn_on_switches(machine)?;
        let character = machine.add_member(KindId::CHARACTER)?;
        machine.set_answers(plan.answers.clone());
        machine.begin_creating(character, 0)?;
        let start = Weights::certain(std::mem::take(&mut machine.run));
        machine.is_terse = true;
        let made = Explorer { machine, slice: &slice, layout, rejected, waiting: Default::default() }.run(start)?;
        machine.is_terse = false;
        let mut kept = Pile::default();
        for (run, weight) in made.outcomes {
            let is_unused = |(answer, used): (&crate::eval::Answer, &bool)| !used && answer.choice != ChoiceId::NAME;
            if plan.answers.iter().zip(&run.answered).any(is_unused) {
                rejected.add((), weight, &made.total);
                continue;
            }
            let verdict = match plan.filter.map(|filter| in_state(machine, run.clone(), filter)) {
                Some(Err(Stop::Problem(problem))) if problem.code == Code::NoValue => Weights::certain(0),
                verdict => verdict.transpose()?.unwrap_or(Weights::certain(1)),
            };
            machine.run = run;
            machine.set_answers(plan.party_answers.clone());
            machine.begin_creating(MemberId::PARTY, 0)?;
            let total: UBig = &made.total * verdict.total;
            for (passes, chance) in verdict.outcomes {
                if passes == 0 {
                    rejected.add((), &weight * chance, &total)
                } else {
                    kept.add(machine.run.clone(), &weight * chance, &total)
                }
            }
        }
        Explorer { machine, slice: &slice, layout, rejected, waiting: Default::default() }.run(kept.settle())
    }
}

fn in_state<'g>(machine: &mut Machine<'g, Forks>, run: Run, formula: FunctionId) -> Result<Weights, Stop> {
    machine.run = run;
    machine.touch();
    machine.look_at(MemberId::new(1)).spread_call(formula, &[])
}

/// The totals that a formula can come to, if it is only dice and the budget allows.
pub fn possible_totals(game: &Game, formula: FunctionId, budget: &mut Budget) -> Option<Vec<i64>> {
    let mut machine = Machine::new(game, Forks::new(Budget::new(budget.left(), budget.negligible)));
    let reads_nothing = game.all_reads([Read::Function(formula)]).into_iter().all(|read| game.owner_of(read).is_none());
    let weights = machine
        .add_member(KindId::PARTY)
        .ok()
        .filter(|_| reads_nothing)
        .and_then(|_| machine.spread_call(formula, &[]).ok());
    *budget = machine.source.budget;
    Some(weights?.outcomes.into_iter().map(|(total, _)| total).collect())
}
