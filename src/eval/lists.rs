//! Lists. They are built in place, and reach the heap only if they are kept.

use super::state::Entries;
use super::{Machine, Outcome, Source, What};
use crate::diagnostic::{Code, Problem, words};
use crate::game::*;
use crate::limits;
use crate::value::Arithmetic;

fn check_length(length: i128) -> Outcome<()> {
    if length > limits::LIST_LENGTH as i128 {
        Err(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry"))
    } else {
        Ok(())
    }
}

impl<'g, S: Source> Machine<'g, S> {
    /// The entries of a list. Any other value is a list of one.
    pub fn list(&mut self, expr: &'g Expr) -> Outcome<Entries> {
        let mut entries = Entries::new();
        self.extend(&mut entries, expr, expr.ty.entry().unwrap_or(&expr.ty))
            .map_err(|problem| problem.or_at(expr.span))?;
        Ok(entries)
    }

    /// Adds one entry of this type, or a list of them.
    fn extend(&mut self, entries: &mut Entries, expr: &'g Expr, entry: &Type) -> Outcome<()> {
        let before = entries.len();
        match &expr.op {
            _ if expr.ty == *entry || expr.ty.entry().is_none() => entries.push(self.eval(expr)?),
            Op::List(parts) => parts.iter().try_for_each(|part| self.extend(entries, part, entry))?,
            Op::Gather(Gathering::Items) => self.held(|_, thing| thing.is_item(), entries)?,
            Op::Gather(Gathering::Features) => self.held(|_, thing| !thing.is_item(), entries)?,
            Op::Gather(Gathering::Members) => entries.extend(self.run.active().map(MemberId::value)),
            Op::Gather(Gathering::Players) => entries.extend(self.run.players().map(MemberId::value)),
            Op::Held(things) => {
                let mut things: Vec<ThingId> =
                    self.list(things)?.into_iter().filter(|&thing| thing >= 0).map(ThingId::of).collect();
                things.sort_unstable();
                self.held(|thing, _| things.binary_search(&thing).is_ok(), entries)?;
            }
            Op::Range(ends) => {
                let (low, high) = (self.eval(&ends[0])?, self.eval(&ends[1])?);
                check_length(i128::from(high) - i128::from(low))?;
                entries.extend(low..=high);
            }
            Op::Copies(parts) => {
                let (count, thing) = (self.eval(&parts[0])?, self.eval(&parts[1])?);
                check_length(count.into())?;
                entries.extend((0..count).map(|_| thing));
            }
            Op::Without(twins, lists) => {
                let (all, mut unwanted) = (self.list(&lists[0])?, self.list(&lists[1])?);
                self.charge((all.len() * unwanted.len()) as u64)?;
                for one in all {
                    match unwanted.iter().position(|&other| self.same(one, other, entry)) {
                        Some(index) if *twins == Twins::Stay => drop(unwanted.swap_remove(index)),
                        Some(_) => {}
                        None => entries.push(one),
                    }
                }
            }
            Op::Different(list) => {
                for one in self.list(list)? {
                    self.charge((entries.len() - before) as u64)?;
                    if !entries[before..].iter().any(|&other| self.same(one, other, entry)) {
                        entries.push(one);
                    }
                }
            }
            Op::For(each) => self.for_each(entries, each, entry)?,
            _ => {
                let list = self.eval(expr)?;
                entries.extend_from_slice(self.entries(list));
            }
        }
        check_length(entries.len() as i128)?;
        self.charge((entries.len() - before) as u64)
    }

    fn for_each(&mut self, entries: &mut Entries, each: &'g ForExpr, entry: &Type) -> Outcome<()> {
        let list = self.list(&each.list)?;
        self.charge(
            list.len() as u64 * u64::from(each.each.size + each.filter.as_ref().map_or(0, |filter| filter.size)),
        )?;
        for one in list {
            self.run.locals[self.base + each.entry.index()] = one;
            let mark = self.mark();
            let passes = match &each.filter {
                Some(filter) if filter.rolls => self.holds(filter)?,
                Some(filter) => self.unseen(|machine| machine.holds(filter))?,
                None => true,
            };
            if passes {
                self.extend(entries, &each.each, entry)?;
                if let Some(&last) = entries.last().filter(|_| entry.is_numeric()) {
                    self.see(mark, each.each.span, |machine| {
                        (
                            What::Entry(machine.show(one, each.list.ty.entry().unwrap_or(entry))),
                            machine.show(last, entry),
                        )
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn pick(&mut self, list: &'g Expr) -> Outcome {
        match &list.op {
            // The dice at the table are for the entry that is picked, and not for those before it.
            Op::Call(function, arguments, _) if list.rolls && arguments.is_empty() && self.source.has_real_dice() => {
                self.in_frame(*function, &[], Self::pick)
            }
            Op::List(parts)
                if list.rolls && parts.iter().all(|part| part.ty.entry().is_none()) && self.source.has_real_dice() =>
            {
                let picked = &parts[self.source.pick(parts.len())];
                self.eval(picked)
            }
            _ => {
                let list = self.list(list)?;
                list.get(self.source.pick(list.len().max(1))).copied().ok_or_else(|| {
                    Problem::new(Code::NoOptions, "there is nothing to pick from")
                        .help("check first with `count(...) > 0`")
                })
            }
        }
    }

    pub(super) fn index(&mut self, list: &'g Expr, position: &'g Expr) -> Outcome {
        let (list, position) = (self.eval(list)?, self.eval(position)?);
        let entries = self.entries(list);
        let entry = usize::try_from(position - 1).ok().and_then(|index| entries.get(index));
        entry.copied().ok_or_else(|| {
            Problem::new(
                Code::NoRow,
                format!("there is no entry {position} in a list of {}", words::count(entries.len(), "entry")),
            )
            .help("entries are counted from 1")
        })
    }

    pub(super) fn fold(&mut self, fold: Fold, list: &'g Expr) -> Outcome {
        let entries = self.list(list)?;
        let empty = || {
            Problem::new(Code::NoValue, "this list is empty, so it has no lowest or highest")
                .help("give a value to fall back on, as in `max(0, ...)`")
        };
        Ok(match fold {
            Fold::Sum => entries.iter().try_fold(0, |sum, &entry| Arithmetic::Add.apply(sum, entry))?,
            Fold::Count => entries.len() as i64,
            Fold::Min => *entries.iter().min().ok_or_else(empty)?,
            Fold::Max => *entries.iter().max().ok_or_else(empty)?,
            Fold::Any => entries.iter().any(|&entry| entry != 0).into(),
            Fold::All => entries.iter().all(|&entry| entry != 0).into(),
        })
    }
}
