//! Working out an expression.

use super::{Entries, Evaluator, Outcome, Source, What};
use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::value::{Arithmetic, Decimal, NONE, Ratio};

impl<'g, S: Source> Evaluator<'g, S> {
    #[inline(never)]
    pub fn value_of(&mut self, expr: &Expr) -> Outcome {
        self.operand(expr)
    }

    /// [`Evaluator::value_of`], written out in place for where the time goes.
    #[inline(always)]
    pub fn operand(&mut self, expr: &Expr) -> Outcome {
        match expr.op {
            Op::Const(value) => Ok(value),
            _ if self.trace.is_some() => self.traced(expr),
            Op::Local(local) => Ok(*self.local(local)),
            Op::Stored(stat) if let Some(value) = self.world.own(stat) => Ok(value),
            _ => self.compute(expr),
        }
    }

    #[inline]
    pub fn holds(&mut self, test: &Expr) -> Outcome<bool> {
        Ok(self.operand(test)? != 0)
    }

    /// The operations that most formulas are made of. The rest are kept apart, so that this has a small frame.
    fn compute(&mut self, expr: &Expr) -> Outcome {
        match &expr.op {
            Op::Const(value) => Ok(*value),
            Op::Local(local) => Ok(*self.local(*local)),
            Op::Value(value) => self.value(*value, expr.span),
            Op::Stored(stat) => self.stored(*stat, expr.span),
            Op::Arithmetic(operator, sides) => {
                let (left, right) = (self.operand(&sides[0])?, self.operand(&sides[1])?);
                operator.apply(left, right).map_err(|error| Problem::from(error).at(expr.span))
            }
            Op::Scaled(inner, scale) => scale.apply(self.operand(inner)?),
            Op::Compare(comparison, sides) => {
                Ok(comparison.holds(self.operand(&sides[0])?, self.operand(&sides[1])?).into())
            }
            Op::Not(test) => Ok((!self.holds(test)?).into()),
            Op::If(parts) => {
                let branch = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.operand(branch)
            }
            Op::Tabled(tabled) => match tabled.get(self.operand(&tabled.key)?) {
                Some(value) => Ok(value),
                None => self.compute(&tabled.otherwise),
            },
            Op::Roll(pool) => self.roll(pool, expr.span),
            _ => self.compute_other(expr).map_err(|problem| problem.or_at(expr.span)),
        }
    }

    #[inline(never)]
    fn compute_other(&mut self, expr: &Expr) -> Outcome {
        match &expr.op {
            Op::Const(_)
            | Op::Local(_)
            | Op::Value(_)
            | Op::Stored(_)
            | Op::Arithmetic(..)
            | Op::Scaled(..)
            | Op::Compare(..)
            | Op::Not(_)
            | Op::If(_)
            | Op::Tabled(_)
            | Op::Roll(_) => self.compute(expr),
            Op::Call(function, arguments) => self.call_with(*function, arguments),
            Op::Deref { stat, stored } => match ValueId::of(self.present(stat)?) {
                stat if *stored && stat.index() < self.game().stat_count => self.stored(stat, expr.span),
                stat => self.value(stat, expr.span),
            },
            Op::Same(sides) => {
                let (left, right) = (self.operand(&sides[0])?, self.operand(&sides[1])?);
                Ok(self.world.same(left, right, &sides[0].ty).into())
            }
            Op::Round(rounding, inner) => self.rounded(*rounding, inner),
            Op::Abs(inner) => Ok(self.value_of(inner)?.abs()),
            Op::RollShaped(pool) => self.roll_shaped(pool, expr.span),
            Op::RollDice(dice) => self.roll_dice(dice, expr.span),
            Op::BuildDice(inner) => self.keep_dice(inner),
            Op::DiceEnd(end, dice) => {
                self.dice(dice).and_then(|dice| end.map_or(Ok(dice.constant), |end| dice.end(end)))
            }
            Op::Lookup(table, key) => self.lookup(table, key.as_deref()),
            Op::RowNumber(table, keys) => self.row_number(*table, keys),
            Op::RollBonus(roll) => self.roll_bonuses(*roll),
            Op::Purse(fact) => self.purse_fact(*fact),
            Op::Cell(row, column) => self.cell(row, |_, _| Ok(*column)),
            Op::CellByKey(parts) => self.cell(&parts[0], |eval, table| eval.column_for(table, &parts[1])),
            Op::Field(thing, field) => {
                let thing = self.present(thing)?;
                self.field(thing, *field)
            }
            Op::HasField(thing, field) => {
                let thing = self.operand(thing)?;
                Ok((thing != NONE && self.game().things[ThingId::of(thing)].field(*field).is_some()).into())
            }
            Op::Property(owner, property) => {
                let owner = self.present(owner)?;
                self.property(owner, *property)
            }
            Op::Of(parts) => {
                let member = MemberId::of(self.present(&parts[0])?);
                self.as_member(member, |eval| eval.value_of(&parts[1]))
            }
            Op::Me => Ok(self.world.subject.value()),
            Op::Kind => Ok(self.game().kinds[self.world.member().kind].id_text),
            Op::Has(things) => self.has_any(things),
            Op::Contains(parts) => self.contains(&parts[0], &parts[1]),
            Op::Index(parts) => self.index(&parts[0], &parts[1]),
            Op::Fold(fold, list) => self.fold(*fold, list),
            Op::Pick(list) => self.pick(list),
            Op::Gather(_)
            | Op::Held(_)
            | Op::List(_)
            | Op::Range(_)
            | Op::Copies(_)
            | Op::Without(..)
            | Op::Different(_)
            | Op::Sorted(_)
            | Op::For(_) => self.keep_list(expr),
            Op::Text(_) | Op::Signed(_) | Op::Hex(_) => self.keep_written(expr),
        }
    }

    #[cold]
    fn traced(&mut self, expr: &Expr) -> Outcome {
        let mark = self.mark();
        let value = self.compute(expr)?;
        let what = match &expr.op {
            Op::Call(function, ..) => What::Formula(*function),
            Op::Local(local) if expr.span.start < expr.span.end && expr.ty.is_numeric() => {
                if let Some(trace) = &mut self.trace {
                    trace.recall(self.base + local.index());
                }
                What::Other
            }
            Op::Fold(_, list) if !matches!(list.op, Op::List(_)) => What::Other,
            Op::Field(..)
            | Op::Cell(..)
            | Op::CellByKey(_)
            | Op::Lookup(..)
            | Op::RollDice(_)
            | Op::Has(_)
            | Op::Of(_)
            | Op::Pick(_) => What::Other,
            Op::Property(thing, Property::Rank) if !thing.rolls => {
                What::Rank(ThingId::of(self.unseen(|eval| eval.value_of(thing))?))
            }
            Op::Purse(_) => What::Other,
            Op::Property(..) if expr.ty != Type::Text => What::Other,
            _ => return Ok(value),
        };
        self.see(mark, expr.span, |world| (what, world.show(value, &expr.ty)));
        Ok(value)
    }

    #[inline(never)]
    fn call_with(&mut self, function: FunctionId, arguments: &[Expr]) -> Outcome {
        if let [only] = arguments {
            let only = self.operand(only)?;
            return self.call(function, &[only]);
        }
        let arguments = self.arguments(arguments)?;
        self.call(function, &arguments)
    }

    pub fn arguments(&mut self, arguments: &[Expr]) -> Outcome<Entries> {
        arguments.iter().map(|argument| self.value_of(argument)).collect()
    }

    /// A value that may not be `none`.
    #[inline]
    pub fn present(&mut self, expr: &Expr) -> Outcome {
        match self.operand(expr)? {
            NONE => Err(is_none(self.game(), expr)),
            value => Ok(value),
        }
    }

    fn purse_fact(&self, fact: PurseFact) -> Outcome {
        let purse = self.world.purse(self.world.member());
        let each = |(index, coin): (usize, &crate::value::Coin)| match fact {
            PurseFact::Count => 1,
            PurseFact::Weight => coin.weight.0,
            PurseFact::CountOf(counted) => (index == counted).into(),
        };
        let mut parts = self.game().currency.coins.iter().enumerate().map(each).zip(purse);
        parts
            .try_fold(0, |sum, (each, count)| Ok(Arithmetic::Add.apply(sum, Arithmetic::Multiply.apply(each, count)?)?))
    }

    #[inline(never)]
    fn rounded(&mut self, rounding: crate::value::Rounding, inner: &Expr) -> Outcome {
        Ok(self.exact(inner)?.round(rounding)?)
    }

    fn exact(&mut self, expr: &Expr) -> Outcome<Ratio> {
        match &expr.op {
            Op::Arithmetic(operator, sides) if expr.is_exact => {
                let (left, right) = (self.exact(&sides[0])?, self.exact(&sides[1])?);
                left.apply(*operator, right).map_err(|error| Problem::from(error).at(expr.span))
            }
            Op::If(parts) if expr.is_exact => {
                let branch = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.exact(branch)
            }
            Op::Abs(inner) if expr.is_exact => Ok(self.exact(inner)?.abs()),
            Op::Fold(fold, list)
                if expr.is_exact
                    && let Op::List(parts) = &list.op =>
            {
                let first = self.exact(&parts[0])?;
                parts[1..].iter().try_fold(first, |so_far, part| match (fold, self.exact(part)?) {
                    (Fold::Min, next) => Ok(so_far.min(next)),
                    (Fold::Max, next) => Ok(so_far.max(next)),
                    (_, next) => Ok(so_far.apply(Arithmetic::Add, next)?),
                })
            }
            _ => Ok(Ratio::new(self.value_of(expr)?, if expr.ty == Type::Decimal { Decimal::SCALE } else { 1 })),
        }
    }
}

#[cold]
fn is_none(game: &Game, expr: &Expr) -> Problem {
    let written = Some(game.sources.quote(expr.span)).filter(|written| !written.is_empty());
    let written = written.unwrap_or_else(|| "this".to_owned());
    Problem::new(Code::NoValue, format!("`{written}` is none here"))
        .at(expr.span)
        .help(format!("check first with `{written} != none`"))
}
