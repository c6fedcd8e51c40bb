//! Requirements and limits: whether they hold, by how much they fail, and how to say so.

use super::{Evaluator, Outcome, Source, if_any};
use crate::diagnostic::words;
use crate::game::*;
use crate::value::Comparison;

/// A limit that a member is past.
#[derive(Clone, Copy, Debug)]
pub struct Breach {
    pub limit: usize,
    /// How far past, by the comparisons in its rule.
    pub excess: i128,
}

/// Whether figures are those of the character as it is, or as a refused command would have left it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tense {
    Is,
    WouldBe,
}

/// A comparison and the values of its sides.
pub(crate) type Sides<'g> = (Comparison, [(&'g Expr, i64); 2]);

/// Whether a test holds, with its sides if it is a comparison.
pub(crate) fn weigh<'g, S: Source>(eval: &mut Evaluator<'g, S>, test: &'g Expr) -> Outcome<(bool, Option<Sides<'g>>)> {
    let Op::Compare(comparison, sides) = &test.op else { return Ok((eval.holds(test)?, None)) };
    let (left, right) = (eval.value_of(&sides[0])?, eval.value_of(&sides[1])?);
    Ok((comparison.holds(left, right), Some((*comparison, [(&sides[0], left), (&sides[1], right)]))))
}

/// Of tests joined by `and`, the first that fails.
pub(crate) fn failing_part<'g, S: Source>(eval: &mut Evaluator<'g, S>, test: &'g Expr) -> Outcome<&'g Expr> {
    match &test.op {
        Op::If(parts) if parts[2].as_const() == Some(0) => {
            let part = if eval.holds(&parts[0])? { &parts[1] } else { &parts[0] };
            failing_part(eval, part)
        }
        _ => Ok(test),
    }
}

fn excess<'g, S: Source>(eval: &mut Evaluator<'g, S>, test: &'g Expr) -> Outcome<i128> {
    distance(eval, test, true)
}

/// How far a test is from coming out as `wanted`.
fn distance<'g, S: Source>(eval: &mut Evaluator<'g, S>, test: &'g Expr, wanted: bool) -> Outcome<i128> {
    let (holds, sides) = weigh(eval, test)?;
    let gap = |left: i64, right: i64| (i128::from(left) - i128::from(right)).abs() + 1;
    let distance = match (&test.op, sides) {
        _ if holds == wanted => return Ok(0),
        (_, Some((_, [(_, left), (_, right)]))) => gap(left, right),
        (Op::Not(inner), _) => distance(eval, inner, !wanted)?,
        // `and` and `or` are an `if` with one fixed branch, and both of their sides count.
        (Op::If(parts), _) => {
            let side = eval.holds(&parts[0])?;
            let (taken, other) = if side { (&parts[1], &parts[2]) } else { (&parts[2], &parts[1]) };
            match (taken.as_const(), other.as_const()) {
                (Some(_), _) => distance(eval, &parts[0], !side)? + distance(eval, other, wanted).unwrap_or(0),
                (_, Some(fixed)) if (fixed != 0) == wanted => {
                    distance(eval, &parts[0], !side)? + distance(eval, taken, wanted)?
                }
                _ => distance(eval, taken, wanted)?,
            }
        }
        (Op::Value(id), _) if let Some(formula) = eval.game().values[*id].formula() => eval
            .as_member(eval.world.holder_of(*id), |eval| {
                eval.in_frame(formula, &[], |eval, body| distance(eval, body, wanted))
            })?,
        (Op::Call(function, arguments), _) => {
            let arguments = eval.arguments(arguments)?;
            eval.in_frame(*function, &arguments, |eval, body| distance(eval, body, wanted))?
        }
        (Op::Contains(parts), _) if wanted && parts[0].ty.is_numeric() => {
            let value = eval.value_of(&parts[0])?;
            eval.list(&parts[1])?.into_iter().map(|entry| gap(value, entry)).min().unwrap_or(1)
        }
        (Op::Fold(Fold::All | Fold::Any, tests), _) => {
            eval.list(tests)?.into_iter().filter(|&one| (one != 0) != wanted).count() as i128
        }
        _ => 1,
    };
    Ok(distance.clamp(1, 1 << 100))
}

/// What a limit holds down, as against the room that there is for it: `load` in `load <= might`.
fn demand<'g, S: Source>(eval: &mut Evaluator<'g, S>, test: &'g Expr) -> Outcome<i128> {
    match &test.op {
        Op::If(parts) if parts[2].as_const() == Some(0) => Ok(demand(eval, &parts[0])? + demand(eval, &parts[1])?),
        Op::Compare(comparison, sides)
            if !comparison.is_equality() && sides.iter().all(|side| side.as_const().is_none()) =>
        {
            Ok(eval
                .value_of(&sides[usize::from(matches!(comparison, Comparison::AtLeast | Comparison::Greater))])?
                .into())
        }
        Op::Value(id) if let Some(formula) = eval.game().values[*id].formula() => {
            eval.as_member(eval.world.holder_of(*id), |eval| eval.in_frame(formula, &[], demand))
        }
        _ => excess(eval, test),
    }
}

/// The demand on each limit, where the subject has the values for it.
pub fn demands<'g, S: Source>(eval: &mut Evaluator<'g, S>) -> Vec<Option<i128>> {
    let limits = &eval.game().limits;
    let demand = |limit: &Limit| eval.unseen(|eval| eval.in_frame(limit.condition.rule, &[], demand)).ok();
    limits.iter().map(demand).collect()
}

pub fn breaches<'g, S: Source>(eval: &mut Evaluator<'g, S>) -> Outcome<Vec<Breach>> {
    let kind = eval.world.member().kind;
    let mut breaches = Vec::new();
    for (index, limit) in eval.game().limits.iter().enumerate().filter(|(_, limit)| limit.kinds.contains(&kind)) {
        let excess = if_any(eval.unseen(|eval| eval.in_frame(limit.condition.rule, &[], excess)))?;
        breaches.extend(excess.filter(|&excess| excess > 0).map(|excess| Breach { limit: index, excess }));
    }
    Ok(breaches)
}

/// The ruleset's own words for a failed condition.
pub fn message_of<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    condition: Condition,
    arguments: &[i64],
) -> Outcome<Option<String>> {
    condition.message.map(|message| eval.unseen(|eval| eval.write_call(message, arguments))).transpose()
}

/// The rule and the figures: `needs might >= 13; Ada has 9`.
pub fn figures_of<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    condition: Condition,
    arguments: &[i64],
    tense: Tense,
) -> Outcome<String> {
    let verb = if tense == Tense::Is { "has" } else { "would have" };
    let sources = &eval.game().sources;
    let figures = |eval: &mut Evaluator<'g, S>, rule| {
        let part = failing_part(eval, rule)?;
        // A test that is only a name says more through its formula.
        if let Op::Value(id) = part.op
            && let Some(formula) = eval.game().values[id].formula()
            && eval.game().values[id].bonuses.is_empty()
        {
            let owner = eval.world.holder_of(id);
            let inner =
                eval.as_member(owner, |eval| figures_of(eval, Condition { rule: formula, message: None }, &[], tense))?;
            return Ok(format!("needs {}, which {inner}", sources.quote(part.span)));
        }
        let who =
            if eval.world.subject == MemberId::PARTY { "the party" } else { eval.world.name_of(eval.world.subject) };
        let (written, who) = (sources.quote(part.span), who.to_owned());
        Ok(match weigh(eval, part)?.1 {
            Some((_, [(left, has), (right, needs)])) => {
                let which = if right.as_const().is_some() {
                    String::new()
                } else {
                    format!(", which is {}", eval.world.show(needs, &right.ty))
                };
                format!("needs {written}{which}; {who} {verb} {}", eval.world.show(has, &left.ty))
            }
            None => format!("needs {written}"),
        })
    };
    let figures = if_any(eval.unseen(|eval| eval.in_frame(condition.rule, arguments, figures)))?;
    Ok(figures.unwrap_or_else(|| format!("needs {}", sources.quote(eval.game().functions[condition.rule].body.span))))
}

/// Why a condition fails: the ruleset's message if it has one, then the rule and the figures.
pub fn why_unmet<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    condition: Condition,
    arguments: &[i64],
) -> Outcome<String> {
    why_unmet_in(eval, Tense::Is, condition, arguments)
}

/// What a condition asks, for a player who has not seen the ruleset: `needs Strength 13`.
pub fn need_in_words<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    condition: Condition,
    arguments: &[i64],
) -> Outcome<String> {
    if let Some(message) = message_of(eval, condition, arguments)? {
        return Ok(message);
    }
    let game = eval.game();
    let need = |eval: &mut Evaluator<'g, S>, rule| {
        let part = failing_part(eval, rule)?;
        let label = |expr: &Expr| {
            if let Op::Value(id) | Op::Stored(id) = expr.op { Some(&game.values[id].label) } else { None }
        };
        Ok(match (&part.op, weigh(eval, part)?.1) {
            (_, Some((comparison, [(left, _), (right, value)]))) if let Some(label) = label(left) => {
                let value = eval.world.show(value, &right.ty);
                Some(match comparison {
                    Comparison::AtLeast | Comparison::Equal => format!("{label} {value}"),
                    Comparison::Greater => format!("{label} over {value}"),
                    Comparison::AtMost => format!("{label} {value} or less"),
                    Comparison::Less => format!("{label} under {value}"),
                    Comparison::NotEqual => format!("{label} other than {value}"),
                })
            }
            (Op::Has(things), _) => game
                .named_things(things)
                .map(|things| words::list(things.iter().map(|&thing| &game.things[thing].name), "or")),
            (Op::Same(sides), _) if let (Some(label), Some(value)) = (label(&sides[0]), sides[1].as_const()) => {
                Some(format!("{label} {}", eval.world.show(value, &sides[1].ty)))
            }
            _ => label(part).cloned(),
        })
    };
    let need = if_any(eval.unseen(|eval| eval.in_frame(condition.rule, arguments, need)))?.flatten();
    Ok(need.map_or("its requirements are not met".to_owned(), |need| format!("needs {need}")))
}

pub fn why_unmet_in<'g, S: Source>(
    eval: &mut Evaluator<'g, S>,
    tense: Tense,
    condition: Condition,
    arguments: &[i64],
) -> Outcome<String> {
    let figures = figures_of(eval, condition, arguments, tense)?;
    Ok(match message_of(eval, condition, arguments)? {
        Some(message) if figures.contains(';') => format!("{message} ({figures})"),
        Some(message) => message,
        None => figures,
    })
}
