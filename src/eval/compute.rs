//! Working out an expression.

use super::state::Entries;
use super::{Machine, Outcome, Source};
use crate::diagnostic::{Code, Key, Problem};
use crate::game::*;
use crate::limits;
use crate::value::{Arithmetic, Decimal, NONE, Ratio};

impl<'g, S: Source> Machine<'g, S> {
    #[inline(always)]
    pub fn eval(&mut self, expr: &'g Expr) -> Outcome {
        match &expr.op {
            Op::Const(value) => Ok(*value),
            _ if self.trace.is_some() => self.traced(expr),
            Op::Value(id) if let Some(value) = self.plain_value(*id) => Ok(value),
            Op::Local(local) => Ok(self.run.locals[self.base + local.index()]),
            Op::Call(_, _, Some(inlined)) => self.compute(inlined),
            _ => self.compute(expr),
        }
    }

    #[inline]
    pub fn holds(&mut self, test: &'g Expr) -> Outcome<bool> {
        Ok(self.eval(test)? != 0)
    }

    /// The operations that most formulas are made of. The rest are kept apart, so that this has a small frame.
    pub(super) fn compute(&mut self, expr: &'g Expr) -> Outcome {
        match &expr.op {
            Op::Arithmetic(operator, sides) => {
                let (left, right) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
                operator.apply(left, right).map_err(|error| Problem::from(error).at(expr.span))
            }
            Op::Compare(comparison, sides) => Ok(comparison.holds(self.eval(&sides[0])?, self.eval(&sides[1])?).into()),
            Op::Roll(pool) => self.roll(pool, expr.span),
            _ => self.compute_names(expr),
        }
    }

    #[inline(never)]
    fn compute_names(&mut self, expr: &'g Expr) -> Outcome {
        match &expr.op {
            Op::Value(value) => self.value(*value, expr.span),
            Op::Stored(stat) => self.stored(*stat, expr.span),
            Op::Local(local) => Ok(self.run.locals[self.base + local.index()]),
            Op::If(parts) => {
                let branch = if self.holds(&parts[0])? { &parts[1] } else { &parts[2] };
                self.eval(branch)
            }
            Op::Call(function, arguments, _) if arguments.len() <= 1 => {
                let argument = arguments.first().map_or(Ok(0), |argument| self.eval(argument))?;
                self.call(*function, &[argument])
            }
            _ => self.compute_other(expr).map_err(|problem| problem.or_at(expr.span)),
        }
    }

    #[inline(never)]
    fn compute_other(&mut self, expr: &'g Expr) -> Outcome {
        Ok(match &expr.op {
            Op::Const(value) => *value,
            Op::Arithmetic(..)
            | Op::Compare(..)
            | Op::Value(_)
            | Op::Stored(_)
            | Op::Local(_)
            | Op::If(_)
            | Op::Roll(_) => self.compute(expr)?,
            Op::Call(function, arguments, _) => {
                let arguments = self.arguments(arguments)?;
                self.call(*function, &arguments)?
            }
            Op::Deref { stat, stored } => {
                let stat = ValueId::of(self.present(stat)?);
                if *stored && stat.index() < self.game.stat_count {
                    self.stored(stat, expr.span)?
                } else {
                    self.value(stat, expr.span)?
                }
            }
            Op::Same(sides) => {
                let (left, right) = (self.eval(&sides[0])?, self.eval(&sides[1])?);
                self.same(left, right, &sides[0].ty).into()
            }
            Op::Not(test) => (!self.holds(test)?).into(),
            Op::Round(rounding, inner) => self.exact(inner)?.round(*rounding)?,
            Op::Abs(inner) => self.eval(inner)?.abs(),
            Op::RollShaped(pool) => {
                let pool = pool.resolve(|part| self.eval(part))?;
                self.roll(&pool, expr.span)?
            }
            Op::RollDice(dice) => self.dice(dice)?.total(|pool| self.roll(pool, expr.span))?,
            Op::BuildDice(inner) => {
                let dice = self.build_dice(inner)?;
                self.keep(Object::Dice(dice))
            }
            Op::Lookup(table, key) => self.lookup(table, key.as_deref())?,
            Op::Cell(row, column) => self.cell(row, |_, _| Ok(*column))?,
            Op::CellByKey(parts) => self.cell(&parts[0], |machine, table| machine.column_for(table, &parts[1]))?,
            Op::Field(thing, field) => {
                let thing = self.present(thing)?;
                self.field(thing, *field)?
            }
            Op::HasField(thing, field) => {
                let thing = self.eval(thing)?;
                (thing != NONE && self.game.things[ThingId::of(thing)].field(*field).is_some()).into()
            }
            Op::Property(owner, property) => {
                let owner = self.present(owner)?;
                self.property(owner, *property)?
            }
            Op::Of(parts) => {
                let member = MemberId::of(self.present(&parts[0])?);
                self.as_member(member, |machine| machine.eval(&parts[1]))?
            }
            Op::Me => self.subject.value(),
            Op::Kind => self.game.kinds[self.member().kind].id_text,
            Op::Has(things) => {
                let things = self.list(things)?;
                things.into_iter().try_fold(false, |found, thing| Ok::<_, Problem>(found || self.has(thing)?))?.into()
            }
            Op::Contains(parts) => {
                let (entry, list) = (self.eval(&parts[0])?, self.list(&parts[1])?);
                list.iter().any(|&other| self.same(entry, other, &parts[0].ty)).into()
            }
            Op::Index(parts) => self.index(&parts[0], &parts[1])?,
            Op::Fold(fold, list) => self.fold(*fold, list)?,
            Op::Pick(list) => self.pick(list)?,
            Op::Gather(_)
            | Op::Held(_)
            | Op::List(_)
            | Op::Range(_)
            | Op::Copies(_)
            | Op::Without(..)
            | Op::Different(_)
            | Op::For(_) => {
                let list = self.list(expr)?;
                self.keep(Object::List(list[..].into()))
            }
            Op::Text(_) | Op::Signed(_) | Op::Hex(_) => {
                let text = self.write(expr)?;
                self.keep(Object::Text(text.into()))
            }
        })
    }

    pub(super) fn arguments(&mut self, arguments: &'g [Expr]) -> Outcome<Entries> {
        arguments.iter().map(|argument| self.eval(argument)).collect()
    }

    /// A value that may not be `none`.
    pub(crate) fn present(&mut self, expr: &'g Expr) -> Outcome {
        match self.eval(expr)? {
            NONE => {
                let written = Some(self.game.sources.quote(expr.span))
                    .filter(|written| !written.is_empty())
                    .unwrap_or_else(|| "this".to_owned());
                Err(Problem::new(Code::NoValue, format!("`{written}` is none here"))
                    .at(expr.span)
                    .help(format!("check first with `{written} != none`")))
            }
            value => Ok(value),
        }
    }

    pub(crate) fn same(&self, left: i64, right: i64, ty: &Type) -> bool {
        left == right
            || match ty {
                Type::Text => Key::same(self.text(left), self.text(right)),
                Type::Thing => left != NONE && right != NONE && ThingId::of(left) == ThingId::of(right),
                Type::Dice => self.object(left) == self.object(right),
                Type::List(entry) => {
                    let (left, right) = (self.entries(left), self.entries(right));
                    left.len() == right.len()
                        && left.iter().zip(right).all(|(&left, &right)| self.same(left, right, entry))
                }
                _ => false,
            }
    }

    fn exact(&mut self, expr: &'g Expr) -> Outcome<Ratio> {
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
            _ => Ok(Ratio::new(self.eval(expr)?, if expr.ty == Type::Decimal { Decimal::SCALE } else { 1 })),
        }
    }

    /// Works out a value, as text.
    pub fn write(&mut self, expr: &'g Expr) -> Outcome<String> {
        let text = match &expr.op {
            Op::Text(parts) => {
                let mut text = String::new();
                for part in parts {
                    text += &self.write(part)?;
                    check_length(&text)?;
                }
                text
            }
            Op::Signed(number) => {
                let value = self.eval(number)?;
                self.show_signed(value, &number.ty, true)
            }
            Op::Hex(numbers) => {
                let digit = |number: i64| {
                    let digit = u32::try_from(number).ok().and_then(|number| char::from_digit(number, 36));
                    digit.map(|digit| digit.to_ascii_uppercase()).ok_or_else(|| {
                        Problem::new(Code::Arithmetic, format!("{number} has no single digit"))
                            .help("`hex` takes numbers from 0 to 35")
                    })
                };
                self.list(numbers)?.into_iter().map(digit).collect::<Outcome<_>>()?
            }
            _ => {
                let value = self.eval(expr)?;
                self.show(value, &expr.ty)
            }
        };
        self.charge(text.len() as u64)?;
        Ok(text)
    }

    /// Works out a function, as text.
    pub fn write_call(&mut self, function: FunctionId, arguments: &[i64]) -> Outcome<String> {
        self.in_frame(function, arguments, |machine, body| {
            machine.write(body).map_err(|problem| problem.or_at(body.span))
        })
    }
}

fn check_length(text: &str) -> Outcome<()> {
    if text.len() > limits::TEXT_LENGTH {
        Err(Problem::over_limit("this text is too long", limits::TEXT_LENGTH, "byte"))
    } else {
        Ok(())
    }
}
