//! Estimates, from samples that are the same however many threads draw them.

use std::collections::BTreeMap;

use super::histogram::Histogram;
use super::{Question, Subject};
use crate::diagnostic::{Code, Problem, words};
use crate::dice::{Dice, Stream, StreamKey};
use crate::eval::{Evaluator, Luck, Outcome, Source, if_any};
use crate::game::*;
use crate::limits;
use crate::value::Value;

/// Samples drawn first, to learn what one costs.
const PILOT: u64 = 4;
/// What counting one outcome costs.
const SAMPLE_WORK: u64 = 20;
/// The work in one piece, and in all of them unless a number of samples is asked for.
const PIECE_WORK: u64 = 4_000_000;

/// For each formula, how often each outcome came up. Those that are not numbers go by their text.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub(super) counts: Vec<Counts>,
    pub(super) samples: u64,
    pub(super) thrown_away: u64,
    work: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    pub numbers: Histogram,
    pub others: BTreeMap<String, (Value, u64)>,
}

/// Does numbered pieces of work, on as many threads as it likes.
pub trait Workers {
    /// Does each of some pieces once, out of `all` of them.
    fn run(&mut self, pieces: std::ops::Range<u64>, all: u64, piece: &(dyn Fn(u64) + Sync));
}

/// Does all the work on the thread that asks.
#[derive(Clone, Copy, Debug)]
pub struct InOrder;

impl Workers for InOrder {
    fn run(&mut self, pieces: std::ops::Range<u64>, _: u64, piece: &(dyn Fn(u64) + Sync)) {
        pieces.for_each(piece);
    }
}

pub(super) fn is_ordered(ty: &Type) -> bool {
    ty.is_numeric() || *ty == Type::Flag
}

/// The question's own dice are not the last step's.
fn turn_to_question(eval: &mut Evaluator) {
    eval.source.enter(StreamId::new(eval.game().streams.len()), StreamKey::name("the question"));
}

impl Tally {
    /// Once it is known which dice a formula adds up, only they are left to roll.
    fn of_dice(dice: &Dice, stream: &mut Stream, samples: u64) -> Outcome<Self> {
        let mut numbers = Histogram::default();
        match dice.only_pool() {
            Some(pool) => (0..samples)
                .try_for_each(|_| pool.roll_from(stream).map(|total| numbers.add(total + dice.constant, 1)))?,
            None => (0..samples)
                .try_for_each(|_| dice.total(|pool| pool.roll_from(stream)).map(|total| numbers.add(total, 1)))?,
        }
        let counts = vec![Counts { numbers, ..Counts::default() }];
        Ok(Self { counts, samples, thrown_away: 0, work: samples.saturating_mul(SAMPLE_WORK + dice.work()) })
    }
    #[inline]
    fn count(&mut self, eval: &mut Evaluator, formulas: &[FunctionId]) -> Outcome<()> {
        for (&formula, counts) in formulas.iter().zip(&mut self.counts) {
            self.work += std::mem::take(&mut eval.work) + SAMPLE_WORK;
            let Some(value) = if_any(eval.call(formula, &[]))? else { continue };
            match &eval.game().functions[formula].body.ty {
                ty if is_ordered(ty) => counts.numbers.add(value, 1),
                ty => {
                    counts
                        .others
                        .entry(eval.world.show(value, ty))
                        .or_insert_with(|| (eval.world.export(value, ty), 0))
                        .1 += 1
                }
            }
        }
        (self.samples, self.work) = (self.samples + 1, self.work + eval.work);
        Ok(())
    }

    fn add(&mut self, other: Tally) -> Outcome<()> {
        (self.samples, self.work) = (self.samples + other.samples, self.work + other.work);
        self.thrown_away += other.thrown_away;
        for (own, more) in self.counts.iter_mut().zip(other.counts) {
            more.numbers.iter().for_each(|(value, count)| own.numbers.add(value, count));
            more.others
                .into_iter()
                .for_each(|(shown, (value, count))| own.others.entry(shown).or_insert((value, 0)).1 += count);
            if own.numbers.variety() + own.others.len() > limits::OUTCOMES {
                return Err(Problem::over_limit("this has too many different outcomes", limits::OUTCOMES, "outcome")
                    .help("take fewer samples"));
            }
        }
        Ok(())
    }
}

impl Question<'_> {
    fn sample(&self, formulas: &[FunctionId], samples: std::ops::Range<u64>) -> Outcome<Tally> {
        let mut tally = Tally { counts: vec![Counts::default(); formulas.len()], ..Tally::default() };
        match &self.subject {
            Subject::Fixed(world) => {
                let (mut eval, member, heap) =
                    (Evaluator::new(world.clone(), Luck::new(self.seed)), world.subject, &world.heap);
                // No step runs here, so one stream serves the whole piece.
                eval.source.turn_to(samples.start);
                turn_to_question(eval.look_at(member));
                if let [formula] = *formulas
                    && let Some(dice) = eval.as_dice(formula)
                {
                    return Tally::of_dice(&dice, eval.source.stream(), samples.end - samples.start);
                }
                for _ in samples {
                    eval.world.heap.truncate(heap.size());
                    tally.count(eval.look_at(member), formulas)?;
                }
            }
            Subject::Generated(generator) => {
                let mut maker = generator.start()?;
                for index in samples {
                    let member = maker.sample(index)?;
                    tally.work += maker.spent.work;
                    tally.thrown_away += maker.spent.thrown_away;
                    turn_to_question(maker.party.eval.look_at(member));
                    tally.count(&mut maker.party.eval, formulas)?;
                }
            }
        }
        Ok(tally)
    }

    pub(super) fn simulate(&self, formulas: &[FunctionId], workers: &mut dyn Workers) -> Outcome<Tally> {
        let mut tally = self.sample(formulas, 0..1)?;
        let pilot = if tally.work > PIECE_WORK { 1 } else { PILOT.min(self.samples.unwrap_or(PILOT)).max(1) };
        tally.add(self.sample(formulas, 1..pilot)?)?;
        let each = tally.work / pilot + 1;
        let samples = self
            .samples
            .unwrap_or_else(|| round_down((limits::SIMULATION_WORK / each).min(limits::SAMPLES)))
            .max(pilot);
        if self.samples.is_none() && samples < limits::FEWEST_SAMPLES {
            let message = format!(
                "this is too much work to be exact, and an estimate needs {} samples within the limit of {}, where one takes {}",
                limits::FEWEST_SAMPLES,
                words::count(limits::SIMULATION_WORK, "unit"),
                words::grouped(each)
            );
            let problem = Problem::new(Code::OverLimit, message);
            return Err(problem.help("ask about something smaller, or allow the time with `--samples 1000`"));
        }
        let size = (PIECE_WORK / each).max(1);
        let (pieces, start) = ((samples - pilot).div_ceil(size), |piece: u64| {
            piece.saturating_mul(size).saturating_add(pilot).min(samples)
        });
        for first in (0..pieces).step_by(32) {
            let results: [std::sync::OnceLock<Outcome<Tally>>; 32] = Default::default();
            workers.run(first..(first + 32).min(pieces), pieces, &|piece| {
                results[(piece % 32) as usize].get_or_init(|| self.sample(formulas, start(piece)..start(piece + 1)));
            });
            results.into_iter().filter_map(|piece| piece.into_inner()).try_for_each(|piece| tally.add(piece?))?;
            // The pilot can be much cheaper than the rest.
            if self.samples.is_none() && tally.work > 2 * limits::SIMULATION_WORK {
                break;
            }
        }
        Ok(tally)
    }
}

/// To one significant digit.
fn round_down(number: u64) -> u64 {
    let unit = 10u64.pow(number.max(1).ilog10());
    number / unit * unit
}
