//! Trying again and again for one character, until it suits the answers given and passes the filter.

use super::Patience;
use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Machine, Member, Outcome, Source, if_any};
use crate::game::*;
use crate::limits;

/// What it took to make one character.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub work: u64,
    /// The characters that were thrown away on the way, by a `restart` too.
    pub thrown_away: u64,
}

#[inline]
pub(super) fn attempt(machine: &mut Machine, member: MemberId) -> Outcome<Effort> {
    machine.look_at(member).restarts = 0;
    machine.run.members.truncate(member.index() + 1);
    machine.run.answered.fill(false);
    machine.make_blank(KindId::CHARACTER)?;
    machine.begin_creating(member, 0)?;
    machine.finish()?;
    machine.check_answers_used()?;
    Ok(Effort { work: machine.work, thrown_away: machine.restarts.into() })
}

/// The part of a filter that failed furthest in, and the lowest and highest that its left side came to.
#[derive(Clone, Copy)]
struct Nearest<'g> {
    part: &'g Expr,
    range: Option<(&'g Expr, i64, i64)>,
}

impl<'g> Nearest<'g> {
    /// Nothing if the subject passes.
    fn of(machine: &mut Machine<'g>, filter: FunctionId) -> Outcome<Option<Self>> {
        let failure = machine.in_frame(filter, &[], |machine, test| {
            let part = if test.rolls { test } else { machine.failing_part(test)? };
            let (holds, sides) = machine.weigh(part)?;
            Ok((!holds).then_some(Self { part, range: sides.map(|(_, [(left, value), _])| (left, value, value)) }))
        });
        Ok(if_any(failure)?.unwrap_or(Some(Self { part: &machine.game.functions[filter].body, range: None })))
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

    fn problem(self, machine: &Machine, tries: u32) -> Problem {
        let seen = self.range.map_or("never true".to_owned(), |(side, low, high)| {
            let [low, high] = [low, high].map(|value| machine.show(value, &side.ty));
            format!("{} was between {low} and {high}", machine.game.sources.quote(side.span))
        });
        Problem::new(Code::NoMatch, format!("no character passed this test in {}", words::count(tries, "try")))
            .label(self.part.span, seen)
            .help("it is impossible or very rare: ask for less, or see its chance with `rulekit odds`")
    }
}

/// Makes a character, again and again if need be. If none will do, says how near they came.
pub(super) fn search(
    machine: &mut Machine,
    member: MemberId,
    filter: Option<FunctionId>,
    patience: Patience,
    is_shared: bool,
) -> Outcome<Effort> {
    if machine.source.has_real_dice() && filter.is_none() {
        return attempt(machine, member);
    }
    // What a try does to the others is taken back with it.
    let others = if is_shared { machine.run.members.raw[..member.index()].to_vec() } else { Vec::new() };
    let trace = machine.trace.take();
    let found = try_until_found(machine, member, filter, patience, &others);
    (machine.trace, machine.is_terse) = (trace, false);
    // Only the character that is kept is traced, by making it again from the same dice.
    if found.is_ok() && machine.trace.is_some() {
        machine.run.members.raw[..others.len()].clone_from_slice(&others);
        machine.source.repeat_try();
        attempt(machine, member)?;
    }
    found
}

fn try_until_found(
    machine: &mut Machine,
    member: MemberId,
    filter: Option<FunctionId>,
    patience: Patience,
    others: &[Member],
) -> Outcome<Effort> {
    let (mut effort, mut tries, mut nearest, mut unqualified) = (Effort::default(), 0, None::<Nearest>, None);
    while tries < limits::ATTEMPTS
        && effort.work < if nearest.is_some() { limits::SEARCH_WORK } else { limits::QUALIFYING_WORK }
    {
        let made = attempt(machine, member);
        effort =
            Effort { work: effort.work + machine.work, thrown_away: effort.thrown_away + u64::from(machine.restarts) };
        match made {
            Err(problem)
                if problem.code == Code::Unqualified
                    || patience == Patience::Refused && problem.rules_out_character() =>
            {
                unqualified = unqualified.or(Some(problem));
                machine.is_terse = true;
            }
            Err(problem) => return Err(problem),
            Ok(_) => match filter.map(|filter| Nearest::of(machine, filter)).transpose()?.flatten() {
                Some(new) => nearest = Some(nearest.map_or(new, |old| old.or(new))),
                None => return Ok(effort),
            },
        }
        (tries, effort.thrown_away) = (tries + 1, effort.thrown_away + 1);
        machine.run.members.raw[..others.len()].clone_from_slice(others);
        machine.source.try_again();
    }
    Err(match (nearest, unqualified) {
        (Some(nearest), _) => nearest.problem(machine, tries),
        (None, problem) => problem
            .unwrap_or_else(Problem::unqualified)
            .also(format!("rulekit rolled {}, and none got past this", words::count(tries, "character"))),
    })
}
