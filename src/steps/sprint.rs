//! Running a sprint.

use super::assign;
use crate::eval::{Evaluator, Holding, Outcome, Source};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, UNSET};

/// Gives how many of the strides were taken.
#[inline(never)]
pub(super) fn run<S: Source>(eval: &mut Evaluator<S>, strides: &[Stride]) -> Outcome<usize> {
    if eval.world.member().kind != KindId::CHARACTER {
        return Ok(0);
    }
    for (taken, stride) in strides.iter().enumerate() {
        if !take(eval, stride).map_err(|problem| problem.or_at(stride.span))? {
            return Ok(taken);
        }
        eval.work += stride.work;
    }
    Ok(strides.len())
}

/// Does all of a stride, or none of it.
#[inline(always)]
fn take<S: Source>(eval: &mut Evaluator<S>, stride: &Stride) -> Outcome<bool> {
    let enter = |source: &mut S| stride.stream.into_iter().for_each(|(stream, name)| source.enter(stream, name));
    let is_alone = eval.world.run.members.len() <= 2;
    let member = eval.world.member_mut();
    match &stride.does {
        Plain::Set(setting) => {
            let first = match &setting.stat {
                None => 0,
                Some((stat, _)) if member.stats[stat.index()] == UNSET => return Ok(false),
                Some((stat, scale)) => scaled(scale, member.stats[stat.index()])?,
            };
            let source = &mut eval.source;
            let drawn = match (&setting.draw, stride.stream) {
                // The usual case stands apart, so that opening its stream is one piece of code with its dice.
                (Draw::Roll(pool), Some((stream, name))) => {
                    source.enter(stream, name);
                    source.roll(pool, None)?
                }
                (draw, _) => {
                    enter(source);
                    match draw {
                        Draw::Fixed(value) => *value,
                        Draw::Pick(options) => options[source.pick(options.len())],
                        Draw::Roll(pool) => roll(source, pool)?,
                        Draw::Row(pool, rows) => rows.get(roll(source, pool)?).unwrap_or_default(),
                    }
                }
            };
            let sum = if setting.stat.is_some() { Arithmetic::Add.apply(first, drawn)? } else { drawn };
            let value = scaled(&setting.scale, sum)?;
            if setting.safe.contains(&value) && setting.cap.is_none_or(|cap| value <= member.stats[cap.index()]) {
                member.stats[setting.into.index()] = value;
            } else {
                assign::set_stat(eval, setting.into, value, None)?;
            }
        }
        Plain::Name(_) if !is_alone => return Ok(false),
        Plain::Name(names) => {
            enter(&mut eval.source);
            member.stats[ValueId::NAME.index()] = names[eval.source.deal(names.len())];
        }
        Plain::Gain(things) => {
            let is_new = |holding: &Holding| things.iter().all(|(thing, _)| *thing != holding.thing);
            if member.held.len() + things.len() > limits::HOLDINGS || !member.held.iter().all(is_new) {
                return Ok(false);
            }
            enter(&mut eval.source);
            member.held.extend(things.iter().map(|&(thing, count)| Holding {
                thing,
                count,
                equipped: 0,
                state: Vec::new(),
                serial: 1,
            }));
        }
    }
    Ok(true)
}

#[inline(never)]
fn roll(source: &mut impl Source, pool: &crate::dice::Pool) -> Outcome {
    source.roll(pool, None)
}

#[inline(always)]
fn scaled(scale: &Option<Scale>, value: i64) -> Outcome {
    scale.as_ref().map_or(Ok(value), |scale| scale.apply(value))
}
