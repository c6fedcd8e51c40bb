//! Stats that are given in advance, for a character that already exists on paper.

use super::assign;
use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Outcome, Source, if_any};
use crate::game::*;
use crate::value::{Arithmetic, UNSET};

#[derive(Clone, Debug)]
pub struct GivenStat {
    pub stat: ValueId,
    pub text: String,
    /// Whether it is what the finished sheet shows, and not what the steps start from.
    pub is_final: bool,
    /// The value that a final one is for: the stat itself, or a formula that adds it to other things.
    pub shown: ValueId,
}

/// The given stats of the member that is being made.
#[derive(Clone, Debug, Default)]
pub struct Given {
    stats: Vec<GivenStat>,
    member: Option<MemberId>,
    /// Those that a bound held back when they were last set, and where.
    held_back: Vec<(ValueId, i64)>,
}

impl Given {
    pub fn new(stats: Vec<GivenStat>) -> Self {
        Self { stats, ..Self::default() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.stats.is_empty()
    }

    fn has(&self, stat: ValueId) -> bool {
        self.stats.iter().any(|given| given.stat == stat && !given.is_final)
    }

    /// They take the place of start values too.
    pub fn begin<S: Source>(&mut self, eval: &mut Evaluator<S>, member: MemberId) -> Outcome<()> {
        (self.member, self.held_back) = (Some(member), Vec::new());
        let has_start = |stat: &ValueId| eval.world.member().stats[stat.index()] != UNSET;
        let started: Vec<ValueId> = self.stats.iter().map(|given| given.stat).filter(has_start).collect();
        if_any(self.put(eval, &started)).map(drop)
    }

    /// After a `restart`, which may have been that of a companion.
    pub fn begin_again<S: Source>(&mut self, eval: &mut Evaluator<S>) -> Outcome<()> {
        self.member.filter(|&member| member == eval.world.subject).map_or(Ok(()), |member| self.begin(eval, member))
    }

    /// Sets those of some stats that are given.
    pub fn put<S: Source>(&mut self, eval: &mut Evaluator<S>, stats: &[ValueId]) -> Outcome<()> {
        for GivenStat { stat, text, .. } in self.stats.iter().filter(|one| !one.is_final && stats.contains(&one.stat)) {
            let wanted = eval.world.read(text, &eval.game().values[*stat].ty)?;
            assign::set_stat(eval, *stat, wanted, None)?;
            let got = eval.world.member().stats[stat.index()];
            self.held_back.retain(|(other, _)| other != stat);
            self.held_back.extend((got != wanted).then_some((*stat, got)));
        }
        Ok(())
    }

    /// The given stats that a step sets afresh, and whether that is all that it does. One that builds on a
    /// stat, such as `STR += 1`, follows from what is given.
    pub fn set_by<S: Source>(&self, eval: &mut Evaluator<S>, does: &Does) -> Outcome<(Vec<ValueId>, bool)> {
        if self.member != Some(eval.world.subject) {
            return Ok((Vec::new(), false));
        }
        let all = match does {
            Does::Assign(Place::Named { member: None, stat }, _) => {
                vec![ValueId::of(eval.unseen(|eval| eval.present(stat))?)]
            }
            Does::Assign(Place::Named { .. }, _) | Does::Share { .. } => Vec::new(),
            does => does.stats_set(),
        };
        let mut given: Vec<ValueId> = all.iter().copied().filter(|&stat| self.has(stat)).collect();
        if let Does::Assign(place, value) = does {
            value.walk(&mut |part| match (&part.op, place) {
                (Op::Value(read) | Op::Stored(read), _) => given.retain(|stat| stat != read),
                (Op::Deref { stat: read, .. }, Place::Named { stat, .. }) if read.span == stat.span => given.clear(),
                _ => {}
            });
        }
        let is_all = match does {
            // A swap would move a given score to another stat.
            Does::Arrange(arrange) => given.len() == all.len() || matches!(arrange.method, Method::Swap),
            does => matches!(does, Does::Assign(..)),
        };
        let is_replaced = is_all && !given.is_empty();
        Ok((given, is_replaced))
    }

    /// Sets what no step has set, and then the final values.
    pub fn end<S: Source>(&mut self, eval: &mut Evaluator<S>) -> Outcome<()> {
        let is_unset = |stat: &ValueId| eval.world.member().stats[stat.index()] == UNSET;
        let unset: Vec<ValueId> = self.stats.iter().map(|given| given.stat).filter(is_unset).collect();
        self.put(eval, &unset)?;
        let bounds = assign::all_bounds(eval);
        self.member = None;
        let is_full = |(stat, bounds): &(ValueId, std::ops::RangeInclusive<i64>)| {
            eval.world.member().stats[stat.index()] == *bounds.end()
                && self.stats.iter().all(|given| given.stat != *stat)
        };
        let full: Vec<ValueId> = bounds.iter().filter(|bound| is_full(bound)).map(|(stat, _)| *stat).collect();
        // A formula follows from the stats, so it comes last.
        let (own, worked_out): (Vec<_>, Vec<_>) =
            self.stats.iter().filter(|given| given.is_final).partition(|given| given.shown == given.stat);
        for GivenStat { stat, text, shown: value, .. } in own.into_iter().chain(worked_out) {
            let (definition, stored) = (&eval.game().values[*stat], eval.world.member().stats[stat.index()]);
            let wanted = eval.world.read(text, &definition.ty)?;
            let shown = |eval: &mut Evaluator<S>| eval.unseen(|eval| eval.value(*value, definition.span));
            let has_bonuses = definition.ty.is_numeric() && stored != UNSET;
            let bonuses = if has_bonuses { Arithmetic::Subtract.apply(shown(eval)?, stored)? } else { 0 };
            assign::set_stat(eval, *stat, Arithmetic::Subtract.apply(wanted, bonuses)?, None)?;
            let got = shown(eval)?;
            self.held_back.extend((definition.ty.is_numeric() && got != wanted).then_some((*value, got)));
        }
        // Hit points that were full are as full under a final maximum.
        for (stat, bounds) in assign::all_bounds(eval).into_iter().filter(|(stat, _)| full.contains(stat)) {
            if eval.world.member().stats[stat.index()] != *bounds.end() {
                assign::set_stat(eval, stat, *bounds.end(), None)?;
            }
        }
        let Some(&(stat, got)) = self.held_back.first() else { return Ok(()) };
        let (game, Bounds { min, max, .. }) = (eval.game(), eval.game().values[stat].bounds());
        let is_fixed = min.into_iter().chain(max).any(|bound| game.functions[bound].body.as_const() == Some(got));
        let (name, got) = (&game.values[stat].name, eval.world.show_value(stat, got));
        let message = format!("`{name}` cannot be as it is given: the rules hold it at {got}");
        // Other dice may make room for it.
        Err(match is_fixed {
            true => Problem::new(Code::BadAnswer, message),
            false => Problem::new(Code::Unqualified, message).help("give the stats that it depends on too"),
        })
    }
}
