//! Requirements and limits: whether they hold, by how much they fail, and how to say so.

use super::{Machine, Outcome, Source, if_any};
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

impl<'g, S: Source> Machine<'g, S> {
    /// Whether a test holds, with its sides if it is a comparison.
    pub(crate) fn weigh(&mut self, test: &'g Expr) -> Outcome<(bool, Option<Sides<'g>>)> {
        let Op::Compare(comparison, sides) = &test.op else { return Ok((self.holds(test)?, None)) };
        let (left, right) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
        Ok((comparison.holds(left, right), Some((*comparison, [(&sides[0], left), (&sides[1], right)]))))
    }

    /// Of tests joined by `and`, the first that fails.
    pub(crate) fn failing_part(&mut self, test: &'g Expr) -> Outcome<&'g Expr> {
        match &test.op {
            Op::If(parts) if parts[2].as_const() == Some(0) => {
                let part = if self.holds(&parts[0])? { &parts[1] } else { &parts[0] };
                self.failing_part(part)
            }
            _ => Ok(test),
        }
    }

    fn excess(&mut self, test: &'g Expr) -> Outcome<i128> {
        self.distance(test, true)
    }

    /// How far a test is from coming out as `wanted`.
    fn distance(&mut self, test: &'g Expr, wanted: bool) -> Outcome<i128> {
        let (holds, sides) = self.weigh(test)?;
        let gap = |left: i64, right: i64| (i128::from(left) - i128::from(right)).abs() + 1;
        let distance = match (&test.op, sides) {
            _ if holds == wanted => return Ok(0),
            (_, Some((_, [(_, left), (_, right)]))) => gap(left, right),
            (Op::Not(inner), _) => self.distance(inner, !wanted)?,
            // `and` and `or` are an `if` with one fixed branch, and both of their sides count.
            (Op::If(parts), _) => {
                let side = self.holds(&parts[0])?;
                let (taken, other) = if side { (&parts[1], &parts[2]) } else { (&parts[2], &parts[1]) };
                match (taken.as_const(), other.as_const()) {
                    (Some(_), _) => self.distance(&parts[0], !side)? + self.distance(other, wanted).unwrap_or(0),
                    (_, Some(fixed)) if (fixed != 0) == wanted => {
                        self.distance(&parts[0], !side)? + self.distance(taken, wanted)?
                    }
                    _ => self.distance(taken, wanted)?,
                }
            }
            (Op::Value(id), _) if let Some(formula) = self.game.values[*id].formula() => self
                .as_member(self.holder_of(*id), |machine| {
                    machine.in_frame(formula, &[], |machine, body| machine.distance(body, wanted))
                })?,
            (Op::Call(function, arguments, _), _) => {
                let arguments = self.arguments(arguments)?;
                self.in_frame(*function, &arguments, |machine, body| machine.distance(body, wanted))?
            }
            (Op::Contains(parts), _) if wanted && parts[0].ty.is_numeric() => {
                let value = self.eval(&parts[0])?;
                self.list(&parts[1])?.into_iter().map(|entry| gap(value, entry)).min().unwrap_or(1)
            }
            (Op::Fold(Fold::All | Fold::Any, tests), _) => {
                self.list(tests)?.into_iter().filter(|&one| (one != 0) != wanted).count() as i128
            }
            _ => 1,
        };
        Ok(distance.clamp(1, 1 << 100))
    }

    /// What a limit holds down, as against the room that there is for it: `load` in `load <= might`.
    fn demand(&mut self, test: &'g Expr) -> Outcome<i128> {
        match &test.op {
            Op::If(parts) if parts[2].as_const() == Some(0) => Ok(self.demand(&parts[0])? + self.demand(&parts[1])?),
            Op::Compare(comparison, sides)
                if !comparison.is_equality() && sides.iter().all(|side| side.as_const().is_none()) =>
            {
                Ok(self
                    .eval(&sides[usize::from(matches!(comparison, Comparison::AtLeast | Comparison::Greater))])?
                    .into())
            }
            Op::Value(id) if let Some(formula) = self.game.values[*id].formula() => {
                self.as_member(self.holder_of(*id), |machine| machine.in_frame(formula, &[], Self::demand))
            }
            _ => self.excess(test),
        }
    }

    /// The demand on each limit, where the subject has the values for it.
    pub fn demands(&mut self) -> Vec<Option<i128>> {
        let limits = &self.game.limits;
        let demand =
            |limit: &Limit| self.unseen(|machine| machine.in_frame(limit.condition.rule, &[], Self::demand)).ok();
        limits.iter().map(demand).collect()
    }

    pub fn breaches(&mut self) -> Outcome<Vec<Breach>> {
        let kind = self.member().kind;
        let mut breaches = Vec::new();
        for (index, limit) in self.game.limits.iter().enumerate().filter(|(_, limit)| limit.kinds.contains(&kind)) {
            let excess = if_any(self.unseen(|machine| machine.in_frame(limit.condition.rule, &[], Self::excess)))?;
            breaches.extend(excess.filter(|&excess| excess > 0).map(|excess| Breach { limit: index, excess }));
        }
        Ok(breaches)
    }

    /// The ruleset's own words for a failed condition.
    pub fn message_of(&mut self, condition: Condition, arguments: &[i64]) -> Outcome<Option<String>> {
        condition.message.map(|message| self.unseen(|machine| machine.write_call(message, arguments))).transpose()
    }

    /// The rule and the figures: `needs might >= 13; Ada has 9`.
    pub fn figures_of(&mut self, condition: Condition, arguments: &[i64], tense: Tense) -> Outcome<String> {
        let verb = if tense == Tense::Is { "has" } else { "would have" };
        let sources = &self.game.sources;
        let figures = |machine: &mut Self, rule| {
            let part = machine.failing_part(rule)?;
            // A test that is only a name says more through its formula.
            if let Op::Value(id) = part.op
                && let Some(formula) = machine.game.values[id].formula()
                && machine.game.values[id].bonuses.is_empty()
            {
                let owner = machine.holder_of(id);
                let inner = machine.as_member(owner, |machine| {
                    machine.figures_of(Condition { rule: formula, message: None }, &[], tense)
                })?;
                return Ok(format!("needs {}, which {inner}", sources.quote(part.span)));
            }
            let who = if machine.subject == MemberId::PARTY { "the party" } else { machine.name_of(machine.subject) };
            let (written, who) = (sources.quote(part.span), who.to_owned());
            Ok(match machine.weigh(part)?.1 {
                Some((_, [(left, has), (right, needs)])) => {
                    let which = if right.as_const().is_some() {
                        String::new()
                    } else {
                        format!(", which is {}", machine.show(needs, &right.ty))
                    };
                    format!("needs {written}{which}; {who} {verb} {}", machine.show(has, &left.ty))
                }
                None => format!("needs {written}"),
            })
        };
        let figures = if_any(self.unseen(|machine| machine.in_frame(condition.rule, arguments, figures)))?;
        Ok(figures.unwrap_or_else(|| format!("needs {}", sources.quote(self.game.functions[condition.rule].body.span))))
    }

    /// Why a condition fails: the ruleset's message if it has one, then the rule and the figures.
    pub fn why_unmet(&mut self, condition: Condition, arguments: &[i64]) -> Outcome<String> {
        self.why_unmet_in(Tense::Is, condition, arguments)
    }

    /// What a condition asks, for a player who has not seen the ruleset: `needs Strength 13`.
    pub fn need_in_words(&mut self, condition: Condition, arguments: &[i64]) -> Outcome<String> {
        if let Some(message) = self.message_of(condition, arguments)? {
            return Ok(message);
        }
        let game = self.game;
        let need = |machine: &mut Self, rule| {
            let part = machine.failing_part(rule)?;
            let label = |expr: &Expr| {
                if let Op::Value(id) | Op::Stored(id) = expr.op { Some(&game.values[id].label) } else { None }
            };
            Ok(match (&part.op, machine.weigh(part)?.1) {
                (_, Some((comparison, [(left, _), (right, value)]))) if let Some(label) = label(left) => {
                    let value = machine.show(value, &right.ty);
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
                    Some(format!("{label} {}", machine.show(value, &sides[1].ty)))
                }
                _ => label(part).cloned(),
            })
        };
        let need = if_any(self.unseen(|machine| machine.in_frame(condition.rule, arguments, need)))?.flatten();
        Ok(need.map_or("its requirements are not met".to_owned(), |need| format!("needs {need}")))
    }

    pub fn why_unmet_in(&mut self, tense: Tense, condition: Condition, arguments: &[i64]) -> Outcome<String> {
        let figures = self.figures_of(condition, arguments, tense)?;
        Ok(match self.message_of(condition, arguments)? {
            Some(message) if figures.contains(';') => format!("{message} ({figures})"),
            Some(message) => message,
            None => figures,
        })
    }
}
