//! Trying again and again for one character, until it suits the answers given and passes the filter.

use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Evaluator, Member, Outcome, Source, conditions, if_any};
use crate::game::*;
use crate::limits;
use crate::steps::{Runner, members};

/// What it took to make one character.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub work: u64,
    /// The characters that were thrown away on the way, by a `restart` too.
    pub thrown_away: u64,
}

/// The part of a filter that failed furthest in, and the lowest and highest that its left side came to.
#[derive(Clone, Copy)]
struct Nearest<'g> {
    part: &'g Expr,
    range: Option<(&'g Expr, i64, i64)>,
}

impl<'g> Nearest<'g> {
    /// Nothing if the subject passes.
    fn of(eval: &mut Evaluator<'g>, filter: FunctionId) -> Outcome<Option<Self>> {
        let failure = eval.in_frame(filter, &[], |eval, test| {
            let part = if test.rolls { test } else { conditions::failing_part(eval, test)? };
            let (holds, sides) = conditions::weigh(eval, part)?;
            Ok((!holds).then_some(Self { part, range: sides.map(|(_, [(left, value), _])| (left, value, value)) }))
        });
        Ok(if_any(failure)?.unwrap_or(Some(Self { part: &eval.game().functions[filter].body, range: None })))
    }

    fn or(self, new: Self) -> Self {
        match (self.range, new.range) {
            (Some((side, low, high)), Some((_, value, _))) if self.part.span == new.part.span => {
                Self { range: Some((side, low.min(value), high.max(value))), ..self }
            }
            _ if self.part.span > new.part.span => self,
            _ => new,
        }
    }

    fn problem(self, eval: &Evaluator, tries: u32) -> Problem {
        let seen = self.range.map_or("never true".to_owned(), |(side, low, high)| {
            let [low, high] = [low, high].map(|value| eval.world.show(value, &side.ty));
            format!("{} was between {low} and {high}", eval.game().sources.quote(side.span))
        });
        Problem::new(Code::NoMatch, format!("no character passed this test in {}", words::count(tries, "try")))
            .label(self.part.span, seen)
            .help("it is impossible or very rare: ask for less, or see its chance with `rulekit odds`")
    }
}

/// Which characters are made again, besides those that fail the filter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    None,
    /// Those that do not qualify for the answers given.
    Unqualified,
    /// Those that the rules refuse, too.
    Refused,
}

/// The making of one member.
pub(super) struct Search<'m, 'g> {
    pub eval: &'m mut Evaluator<'g>,
    pub runner: &'m mut Runner,
    pub member: MemberId,
    pub kind: KindId,
}

impl Search<'_, '_> {
    #[inline(always)]
    pub fn attempt(&mut self) -> Outcome<Effort> {
        self.eval.look_at(self.member);
        self.runner.restarts = 0;
        self.eval.world.run.members.truncate(self.member.index() + 1);
        self.eval.world.run.answered.fill(false);
        members::make_blank(self.eval, self.kind)?;
        if !self.runner.given.is_empty() {
            self.runner.given.begin(self.eval, self.member)?;
        }
        members::begin_creating(self.eval, self.member, 0)?;
        self.runner.finish(self.eval)?;
        if !self.runner.given.is_empty() {
            self.runner.given.end(self.eval)?;
        }
        self.runner.answers.check_used(&self.eval.world)?;
        Ok(Effort { work: self.eval.work, thrown_away: self.runner.restarts.into() })
    }

    /// Makes a character, again and again if need be. If none will do, says how near they came.
    pub fn find(&mut self, filter: Option<FunctionId>, patience: Patience, is_shared: bool) -> Outcome<Effort> {
        if self.eval.source.has_real_dice() && filter.is_none() {
            return self.attempt();
        }
        // What a try does to the others is taken back with it.
        let others =
            if is_shared { self.eval.world.run.members.raw[..self.member.index()].to_vec() } else { Vec::new() };
        let trace = self.eval.trace.take();
        let found = self.try_until_found(filter, patience, &others);
        (self.eval.trace, self.runner.answers.is_terse) = (trace, false);
        // Only the character that is kept is traced, by making it again from the same dice.
        if found.is_ok() && self.eval.trace.is_some() {
            self.eval.world.run.members.raw[..others.len()].clone_from_slice(&others);
            self.eval.source.repeat_try();
            self.attempt()?;
        }
        found
    }

    fn try_until_found(
        &mut self,
        filter: Option<FunctionId>,
        patience: Patience,
        others: &[Member],
    ) -> Outcome<Effort> {
        let (mut effort, mut tries, mut nearest, mut unqualified) = (Effort::default(), 0, None::<Nearest>, None);
        while tries < limits::ATTEMPTS
            && effort.work < if nearest.is_some() { limits::SEARCH_WORK } else { limits::QUALIFYING_WORK }
        {
            let made = self.attempt();
            effort = Effort {
                work: effort.work + self.eval.work,
                thrown_away: effort.thrown_away + u64::from(self.runner.restarts),
            };
            match made {
                Err(problem)
                    if problem.code == Code::Unqualified
                        || patience == Patience::Refused && problem.rules_out_character() =>
                {
                    unqualified = unqualified.or(Some(problem));
                    self.runner.answers.is_terse = true;
                }
                Err(problem) => return Err(problem),
                Ok(_) => match filter.map(|filter| Nearest::of(self.eval, filter)).transpose()?.flatten() {
                    Some(new) => nearest = Some(nearest.map_or(new, |old| old.or(new))),
                    None => return Ok(effort),
                },
            }
            (tries, effort.thrown_away) = (tries + 1, effort.thrown_away + 1);
            self.eval.world.run.members.raw[..others.len()].clone_from_slice(others);
            self.eval.source.try_again();
        }
        Err(match (nearest, unqualified) {
            (Some(nearest), _) => nearest.problem(self.eval, tries),
            (None, problem) => problem
                .unwrap_or_else(Problem::unqualified)
                .also(format!("rulekit rolled {}, and none got past this", words::count(tries, "character"))),
        })
    }
}
