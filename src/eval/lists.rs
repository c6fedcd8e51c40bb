//! Lists. They are built on the evaluator's stack, and reach the heap only if they are kept.

use fixedbitset::FixedBitSet;

use super::{Entries, Evaluator, Outcome, Source, What, World};
use crate::diagnostic::{Code, Problem, words};
use crate::game::*;
use crate::limits;
use crate::value::Arithmetic;

#[inline]
fn check_length(length: i128) -> Outcome<()> {
    if length > limits::LIST_LENGTH as i128 {
        Err(Problem::over_limit("this list is too long", limits::LIST_LENGTH, "entry"))
    } else {
        Ok(())
    }
}

fn folded(fold: Fold, entries: &[i64]) -> Outcome {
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

impl<'g, S: Source> Evaluator<'g, S> {
    /// The entries of a list. Any other value is a list of one.
    pub fn list(&mut self, expr: &Expr) -> Outcome<Entries> {
        self.over(expr, |_, _, entries| Entries::from(entries))
    }

    /// Looks at the entries of a list where they lie.
    #[inline]
    fn over<T>(&mut self, list: &Expr, look: impl FnOnce(&World, &mut S, &[i64]) -> T) -> Outcome<T> {
        if list.ty.entry().is_some() && !list.op.builds_list() {
            let list = self.operand(list)?;
            let entries = self.world.entries(list);
            self.work += entries.len() as u64;
            return Ok(look(&self.world, &mut self.source, entries));
        }
        let start = self.push_list(list)?;
        let result = look(&self.world, &mut self.source, &self.stack[start..]);
        self.stack.truncate(start);
        Ok(result)
    }

    /// Puts a list on the stack, and gives where it starts.
    fn push_list(&mut self, list: &Expr) -> Outcome<usize> {
        let start = self.stack.len();
        self.extend(start, list, list.ty.entry().unwrap_or(&list.ty)).map(|()| start).map_err(|problem| {
            self.stack.truncate(start);
            problem.or_at(list.span)
        })
    }

    /// Adds one entry of this type, or a list of them, to the list that begins at `start`.
    #[inline]
    fn extend(&mut self, start: usize, expr: &Expr, entry: &Type) -> Outcome<()> {
        let before = self.stack.len();
        if expr.ty.entry().is_none() || expr.ty == *entry {
            let one = self.operand(expr)?;
            self.stack.push(one);
        } else {
            self.splice(start, expr, entry)?;
        }
        check_length((self.stack.len() - start) as i128)?;
        self.charge((self.stack.len() - before) as u64)
    }

    fn splice(&mut self, start: usize, expr: &Expr, entry: &Type) -> Outcome<()> {
        match &expr.op {
            Op::List(parts) => parts.iter().try_for_each(|part| self.extend(start, part, entry))?,
            Op::For(each) => self.for_each(start, each, entry)?,
            Op::Gather(Gathering::Items) => self.push_held(std::iter::empty(), |_, thing| thing.is_item())?,
            Op::Gather(Gathering::Features) => {
                self.push_held(self.game().automatic.iter().copied(), |_, thing| !thing.is_item())?
            }
            Op::Gather(Gathering::Members) => self.stack.extend(self.world.run.active().map(MemberId::value)),
            Op::Gather(Gathering::Players) => self.stack.extend(self.world.run.players().map(MemberId::value)),
            Op::Held(things) => self.push_held_of(things)?,
            Op::Range(ends) => {
                let (low, high) = (self.value_of(&ends[0])?, self.value_of(&ends[1])?);
                check_length(i128::from(high) - i128::from(low))?;
                self.stack.extend(low..=high);
            }
            Op::Copies(parts) => {
                let (count, thing) = (self.value_of(&parts[0])?, self.value_of(&parts[1])?);
                check_length(count.into())?;
                self.stack.extend((0..count).map(|_| thing));
            }
            Op::Without(twins, lists) => self.push_without(*twins, lists, entry)?,
            Op::Different(list) => self.push_different(list, entry)?,
            Op::Sorted(list) => {
                let mut entries = self.list(list)?;
                self.charge(10 * entries.len() as u64)?;
                entries.sort_by_cached_key(|&one| self.world.sort_key(one, entry));
                self.stack.extend(entries);
            }
            _ => {
                let list = self.value_of(expr)?;
                self.stack.extend_from_slice(self.world.entries(list));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn push_held_of(&mut self, things: &Expr) -> Outcome<()> {
        let game = self.game();
        let mut wanted = FixedBitSet::with_capacity(game.things.len());
        self.over(things, |_, _, things| {
            wanted.extend(things.iter().filter(|&&thing| thing >= 0).map(|&thing| ThingId::of(thing).index()))
        })?;
        self.push_held(wanted.ones().map(ThingId::new), |thing, _| {
            game.counts_as(thing).any(|thing| wanted.contains(thing.index()))
        })
    }

    #[inline(never)]
    fn push_without(&mut self, twins: Twins, lists: &[Expr; 2], entry: &Type) -> Outcome<()> {
        let (all, mut unwanted) = (self.list(&lists[0])?, self.list(&lists[1])?);
        self.charge((all.len() * unwanted.len()) as u64 / if *entry == Type::Thing { 8 } else { 1 })?;
        for one in all {
            match self.world.place_in(one, &unwanted, entry) {
                Some(index) if twins == Twins::Stay => drop(unwanted.swap_remove(index)),
                Some(_) => {}
                None => self.stack.push(one),
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn push_different(&mut self, list: &Expr, entry: &Type) -> Outcome<()> {
        let first = self.stack.len();
        for one in self.list(list)? {
            self.charge((self.stack.len() - first) as u64)?;
            if !self.stack[first..].iter().any(|&other| self.world.same(one, other, entry)) {
                self.stack.push(one);
            }
        }
        Ok(())
    }

    /// The list that is gone through lies on the stack under what is made from it, until that is whole.
    fn for_each(&mut self, start: usize, each: &ForExpr, entry: &Type) -> Outcome<()> {
        let list = self.push_list(&each.list)?..self.stack.len();
        let size = each.each.size + each.filter.as_ref().map_or(0, |filter| filter.size);
        self.charge(list.len() as u64 * u64::from(size))?;
        for at in list.clone() {
            let one = self.stack[at];
            *self.local(each.entry) = one;
            let mark = self.mark();
            let passes = match &each.filter {
                Some(filter) if filter.rolls => self.value_of(filter)? != 0,
                Some(filter) => self.unseen(|eval| eval.holds(filter))?,
                None => true,
            };
            if !passes {
                continue;
            }
            self.extend(start + list.len(), &each.each, entry)?;
            if self.trace.is_some()
                && entry.is_numeric()
                && let Some(&last) = self.stack[list.end..].last()
            {
                self.see(mark, each.each.span, |world| {
                    (What::Entry(world.show(one, each.list.ty.entry().unwrap_or(entry))), world.show(last, entry))
                });
            }
        }
        self.stack.drain(list);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn keep_list(&mut self, list: &Expr) -> Outcome {
        let entries = self.over(list, |_, _, entries| entries.into())?;
        Ok(self.world.keep(Object::List(entries)))
    }

    #[inline(never)]
    pub(super) fn has_any(&mut self, things: &Expr) -> Outcome {
        if things.ty.entry().is_none() {
            let thing = self.operand(things)?;
            return Ok(self.has_version(thing)?.into());
        }
        let things = self.list(things)?;
        Ok(things
            .into_iter()
            .try_fold(false, |found, thing| Ok::<_, Problem>(found || self.has_version(thing)?))?
            .into())
    }

    #[inline(never)]
    pub(super) fn contains(&mut self, entry: &Expr, list: &Expr) -> Outcome {
        let one = self.operand(entry)?;
        self.over(list, |world, _, entries| world.place_in(one, entries, &entry.ty).is_some().into())
    }

    #[inline(never)]
    pub(super) fn pick(&mut self, list: &Expr) -> Outcome {
        let is_for_table = list.rolls && self.source.has_real_dice();
        match &list.op {
            // The dice at the table are for the entry that is picked, and not for those before it.
            Op::Call(function, arguments) if is_for_table && arguments.is_empty() => {
                self.in_frame(*function, &[], Self::pick)
            }
            Op::List(parts) if is_for_table && parts.iter().all(|part| part.ty.entry().is_none()) => {
                let picked = &parts[self.source.pick(parts.len())];
                self.value_of(picked)
            }
            _ => {
                let picked = self.over(list, |_, source, all| all.get(source.pick(all.len().max(1))).copied())?;
                picked.ok_or_else(|| {
                    Problem::new(Code::NoOptions, "there is nothing to pick from")
                        .help("check first with `count(...) > 0`")
                })
            }
        }
    }

    #[inline(never)]
    pub(super) fn index(&mut self, list: &Expr, position: &Expr) -> Outcome {
        let (list, position) = (self.value_of(list)?, self.value_of(position)?);
        let entries = self.world.entries(list);
        let entry = usize::try_from(position - 1).ok().and_then(|index| entries.get(index));
        entry.copied().ok_or_else(|| {
            Problem::new(
                Code::NoRow,
                format!("there is no entry {position} in a list of {}", words::count(entries.len(), "entry")),
            )
            .help("entries are counted from 1")
        })
    }

    #[inline(never)]
    pub(super) fn fold(&mut self, fold: Fold, list: &Expr) -> Outcome {
        self.over(list, |_, _, entries| folded(fold, entries))?
    }
}
