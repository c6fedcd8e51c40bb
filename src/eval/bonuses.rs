//! What held things do to a value or a roll.

use smallvec::SmallVec;

use super::{Evaluator, Outcome, Source, What};
use crate::diagnostic::{Problem, Span};
use crate::dice::Dice;
use crate::game::*;
use crate::value::{Arithmetic, Decimal, NONE, Ratio, Rounding};

/// A bonus that applies, with the thing or copy that it comes from.
#[derive(Clone, Copy)]
struct Active<'b> {
    bonus: &'b Bonus,
    it: i64,
    amount: i64,
}

impl Active<'_> {
    fn is_penalty(self) -> bool {
        match self.bonus.effect {
            Effect::Add => self.amount < 0,
            Effect::Times => self.amount < Decimal::SCALE,
            _ => false,
        }
    }

    /// Whether only the stronger of the two counts.
    fn competes_with(self, other: Self) -> bool {
        let (own, its) = (self.bonus, other.bonus);
        own.effect == its.effect
            && match own.effect {
                Effect::Set | Effect::Base => true,
                Effect::Add | Effect::Times => {
                    own.group.is_some() && own.group == its.group && self.is_penalty() == other.is_penalty()
                }
                Effect::Min | Effect::Max => false,
            }
    }
}

/// `target` is the thing whose field is being read, or none for a value or a roll.
fn is_aimed_at(game: &Game, bonus: &Bonus, target: i64) -> bool {
    let has =
        |things: &[ThingId]| game.counts_as(ThingId::of(target)).any(|target| things.binary_search(&target).is_ok());
    bonus.aimed_at.as_deref().is_none_or(has)
}

impl<'g, S: Source> Evaluator<'g, S> {
    /// What a bonus comes from, with how many copies are at work. Those that have state are taken one by one.
    #[inline]
    fn at_work(&mut self, bonus: &Bonus, target: i64) -> Outcome<SmallVec<(i64, i64), 2>> {
        let (id, thing, member) = (bonus.from, &self.game().things[bonus.from], self.world.member());
        let working = |holding: &super::Holding| if thing.needs_equipping() { holding.equipped } else { holding.count };
        let mut sources = SmallVec::new();
        if thing.is_item() || thing.is_named {
            let held =
                member.held.iter().enumerate().filter(|(_, holding)| holding.thing == id && working(holding) > 0);
            sources.extend(held.map(|(index, holding)| (member.reference(index), working(holding))));
        } else if self.has(id.value())? {
            sources.push((id.value(), 1));
        }
        let Some(when) = bonus.when else { return Ok(sources) };
        let mut applying = SmallVec::new();
        for (it, copies) in sources {
            applying.extend((self.unseen(|eval| eval.call(when, &[it, target]))? != 0).then_some((it, copies)));
        }
        Ok(applying)
    }

    pub(super) fn with_bonuses(&mut self, value: i64, bonuses: &[Bonus], ty: &Type, target: i64) -> Outcome {
        self.charge(bonuses.len() as u64)?;
        let (game, mut active) = (self.game(), SmallVec::<Active, 4>::new());
        for bonus in bonuses {
            let may_have = self.presence.may_hold(&self.world, bonus.from) || game.things[bonus.from].when.is_some();
            if !may_have || !is_aimed_at(game, bonus, target) {
                continue;
            }
            self.charge(self.world.member().held.len() as u64 / 8)?;
            let sources = self.at_work(bonus, target)?;
            for &(it, copies) in sources.iter().take(if bonus.effect == Effect::Times { 1 } else { usize::MAX }) {
                let mut amount = self.unseen(|eval| eval.call(bonus.amount, &[it, target]))?;
                if bonus.effect == Effect::Add && bonus.group.is_none() {
                    amount = Arithmetic::Multiply.apply(amount, copies)?;
                }
                let new = Active { bonus, it, amount };
                match active.iter_mut().find(|other| other.competes_with(new)) {
                    Some(rival) if rival.amount != amount && (amount < rival.amount) == new.is_penalty() => {
                        *rival = new
                    }
                    Some(_) => {}
                    None => active.push(new),
                }
            }
        }
        active
            .chunk_by(|a, b| a.bonus.effect == b.bonus.effect)
            .try_fold(value, |value, alike| self.apply_bonuses(value, alike, ty, target))
    }

    /// Applies bonuses of one effect. Those that multiply are rounded once, so that their order does not matter.
    fn apply_bonuses(&mut self, mut value: i64, alike: &[Active], ty: &Type, target: i64) -> Outcome {
        let mut product = None;
        for &Active { bonus, it, amount } in alike {
            let (mark, span) = (self.mark(), self.game().functions[bonus.amount].body.span);
            if self.trace.is_some() && (bonus.effect != Effect::Base || amount > value) {
                self.call(bonus.amount, &[it, target])?;
                let ty = if bonus.effect == Effect::Times { &Type::Decimal } else { ty };
                self.see(mark, span, |world| (What::Bonus(bonus.from, bonus.effect), world.show(amount, ty)));
            }
            match bonus.effect {
                Effect::Set => value = amount,
                Effect::Add => {
                    value = Arithmetic::Add.apply(value, amount).map_err(|error| Problem::from(error).at(span))?
                }
                Effect::Times => {
                    product = Some(
                        product
                            .unwrap_or_else(|| Ratio::new(value, 1))
                            .apply(Arithmetic::Multiply, Ratio::new(amount, Decimal::SCALE))?,
                    )
                }
                Effect::Base | Effect::Min => value = value.max(amount),
                Effect::Max => value = value.min(amount),
            }
        }
        Ok(product.map_or(Ok(value), |product: Ratio| product.round(Rounding::Floor))?)
    }

    /// The dice that each held thing adds to a roll, and where they are written.
    pub(super) fn added_dice(&mut self, bonuses: &[Bonus], target: i64) -> Outcome<Vec<(ThingId, Dice, Span)>> {
        let (game, mut added) = (self.game(), Vec::new());
        for bonus in bonuses.iter().filter(|bonus| is_aimed_at(game, bonus, target)) {
            self.charge(1 + self.world.member().held.len() as u64 / 8)?;
            for (it, copies) in self.at_work(bonus, target)? {
                let dice =
                    self.unseen(|eval| eval.in_frame(bonus.amount, &[it, target], |eval, body| eval.dice(body)))?;
                let all = match dice.is_number() {
                    true => dice.times(copies)?,
                    false => (0..copies).try_fold(Dice::default(), |all, _| all.plus(dice.clone()))?,
                };
                added.push((bonus.from, all, self.game().functions[bonus.amount].body.span));
            }
        }
        Ok(added)
    }

    /// A field's dice, with those that held things add.
    pub(super) fn with_added_dice(&mut self, dice: i64, bonuses: &[Bonus], target: i64) -> Outcome {
        let Some(Object::Dice(mut all)) = self.world.object(dice).cloned() else { return Ok(dice) };
        for (thing, more, span) in self.added_dice(bonuses, target)? {
            self.see(self.mark(), span, |_| (What::Bonus(thing, Effect::Add), more.to_string()));
            all = all.plus(more)?;
        }
        Ok(self.world.keep(Object::Dice(all)))
    }

    #[inline(never)]
    pub(super) fn roll_bonuses(&mut self, roll: RollId) -> Outcome {
        self.added_dice(&self.game().rolls[roll].bonuses, NONE)?.into_iter().try_fold(0, |sum, (thing, dice, span)| {
            let (mark, total) = (self.mark(), dice.total(|pool| self.roll(pool, span))?);
            self.see(mark, span, |_| (What::Bonus(thing, Effect::Add), total.to_string()));
            Ok(Arithmetic::Add.apply(sum, total)?)
        })
    }
}
