//! Rolling a pool.

use smallvec::SmallVec;

use super::keep::{Handful, Plain, Rerolled, keep};
use super::pool::too_many_dice;
use super::{End, Faces, Pool, Stream, Suffix, Threshold};
use crate::diagnostic::Problem;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Dropped,
    Rerolled,
    /// Added to an earlier die by `!!`.
    Added,
}

/// One die as it lay on the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RolledDie {
    pub face: i64,
    /// What it is worth after the suffixes.
    pub value: i64,
    pub fate: Fate,
}

type Table = SmallVec<RolledDie, 16>;
type Indexes = SmallVec<u32, 16>;

impl Pool {
    /// [`Pool::roll`], for a seed's dice.
    #[inline(always)]
    pub fn roll_from(&self, stream: &mut Stream) -> Result<i64, Problem> {
        match self.ways {
            Some(ways) => Ok(stream.handful(self.die().sides(), self.count(), ways) as i64 + i64::from(self.count())),
            None => self.roll_many(stream),
        }
    }

    #[inline(never)]
    fn roll_many(&self, stream: &mut Stream) -> Result<i64, Problem> {
        self.roll(stream)
    }

    /// The total alone. The usual pools are added up as they fall, from the same faces that
    /// [`Pool::roll_each`] would draw.
    #[inline]
    pub fn roll(&self, faces: &mut impl Faces) -> Result<i64, Problem> {
        let mut total = 0;
        if self.suffixes().is_empty() {
            faces.draw(self.die(), self.count(), |face| total += face)?;
            return Ok(total);
        }
        self.roll_with_suffixes(faces)
    }

    fn roll_with_suffixes(&self, faces: &mut impl Faces) -> Result<i64, Problem> {
        let (die, count, mut total) = (self.die(), self.count(), 0);
        match *self.suffixes() {
            [Suffix::Explode(again) | Suffix::Compound(again)] if again == Threshold::exactly(die.top()) => {
                let mut pending = count;
                while pending > 0 {
                    faces.draw(die, std::mem::take(&mut pending), |face| {
                        total += face;
                        pending += u32::from(face == again.value);
                    })?;
                }
                Ok(total)
            }
            [suffix] if let Some(kept) = suffix.kept(count as usize) => keep(faces, &Plain(die, count), kept),
            [Suffix::Reroll(on) | Suffix::RerollOnce(on), ref later @ ..]
                if later.iter().all(|suffix| suffix.kept(0).is_some()) && later.len() <= 1 =>
            {
                let rerolled = Rerolled {
                    dice: Plain(die, count),
                    on,
                    is_once: matches!(self.suffixes()[0], Suffix::RerollOnce(_)),
                };
                match later.first().and_then(|suffix| suffix.kept(count as usize)) {
                    Some(kept) => keep(faces, &rerolled, kept),
                    None => rerolled.each(faces, |face| total += face).map(|()| total),
                }
            }
            // Which die a face is added to depends on the order that `roll_each` keeps them in.
            [_, ref later @ ..] if later.iter().any(|suffix| matches!(suffix, Suffix::Compound(_))) => {
                Ok(self.roll_each(faces)?.0)
            }
            [only] if only.adjust(0).is_some() => {
                faces.draw(die, count, |face| total += only.adjust(face).unwrap_or(face))?;
                Ok(total)
            }
            _ => self.roll_values(faces),
        }
    }

    /// Keeps only the values of the dice that count.
    fn roll_values(&self, faces: &mut impl Faces) -> Result<i64, Problem> {
        let (die, mut values) = (self.die(), SmallVec::<i64, 16>::new());
        faces.draw(die, self.count(), |face| values.push(face))?;
        for &suffix in self.suffixes() {
            match (suffix, suffix.kept(values.len())) {
                (_, Some((end, kept))) => {
                    values.sort_unstable_by_key(|&value| if end == End::Highest { -value } else { value });
                    values.truncate(kept);
                }
                (Suffix::Compound(on), _) => {
                    let mut pending: Indexes =
                        (0..).zip(&values).filter(|(_, value)| on.passes(**value)).map(|(index, _)| index).collect();
                    while !pending.is_empty() {
                        let mut round = std::mem::take(&mut pending).into_iter();
                        faces.draw(die, round.len() as u32, |face| {
                            let index = round.next().unwrap_or_default();
                            values[index as usize] += face;
                            pending.extend(on.passes(face).then_some(index));
                        })?;
                    }
                }
                (Suffix::Explode(on) | Suffix::RerollOnce(on) | Suffix::Reroll(on), _) => {
                    let mut settled = 0;
                    while let again @ 1.. = values[settled..].iter().filter(|&&value| on.passes(value)).count() {
                        if !matches!(suffix, Suffix::Explode(_)) {
                            values.retain(|value| !on.passes(*value));
                        }
                        settled = values.len();
                        faces.draw(die, again as u32, |face| values.push(face))?;
                        if matches!(suffix, Suffix::RerollOnce(_)) {
                            break;
                        }
                    }
                }
                _ => values.iter_mut().for_each(|value| *value = suffix.adjust(*value).unwrap_or(*value)),
            }
        }
        Ok(values.iter().sum())
    }

    /// The total, and every die in the order rolled.
    pub fn roll_each(&self, faces: &mut impl Faces) -> Result<(i64, Table), Problem> {
        let mut table = Table::new();
        self.add_dice(faces, &mut table, self.count() as usize)?;
        for &suffix in self.suffixes() {
            let mut live: Indexes =
                (0..).zip(&table).filter(|(_, die)| die.fate == Fate::Kept).map(|(index, _)| index).collect();
            if let Some((end, kept)) = suffix.kept(live.len()) {
                live.sort_by_key(|&index| table[index as usize].value * if end == End::Highest { -1 } else { 1 });
                live[kept..].iter().for_each(|&index| table[index as usize].fate = Fate::Dropped);
            } else if let Suffix::Explode(on) | Suffix::Compound(on) | Suffix::RerollOnce(on) | Suffix::Reroll(on) =
                suffix
            {
                live.retain(|index| on.passes(table[*index as usize].value));
                self.roll_again(faces, &mut table, live, suffix, on)?;
            } else {
                for index in live {
                    let die = &mut table[index as usize];
                    die.value = suffix.adjust(die.value).unwrap_or(die.value);
                }
            }
        }
        Ok((table.iter().filter(|die| die.fate == Fate::Kept).map(|die| die.value).sum(), table))
    }

    /// Rolls in rounds, as at a table: all the dice that call for it, then those that do again.
    fn roll_again(
        &self,
        faces: &mut impl Faces,
        table: &mut Table,
        mut pending: Indexes,
        suffix: Suffix,
        on: Threshold,
    ) -> Result<(), Problem> {
        while !pending.is_empty() {
            let first = table.len();
            self.add_dice(faces, table, pending.len())?;
            for (new, old) in (first..).zip(std::mem::take(&mut pending)) {
                let face = table[new].face;
                match suffix {
                    Suffix::Compound(_) => {
                        table[old as usize].value += face;
                        table[new].fate = Fate::Added;
                    }
                    Suffix::Explode(_) => {}
                    _ => table[old as usize].fate = Fate::Rerolled,
                }
                if on.passes(face) && !matches!(suffix, Suffix::RerollOnce(_)) {
                    pending.push(if matches!(suffix, Suffix::Compound(_)) { old } else { new as u32 });
                }
            }
        }
        Ok(())
    }

    fn add_dice(&self, faces: &mut impl Faces, table: &mut Table, count: usize) -> Result<(), Problem> {
        if table.len() + count > limits::DICE_WITH_EXTRAS {
            return Err(too_many_dice(limits::DICE_WITH_EXTRAS));
        }
        faces.draw(self.die(), count as u32, |face| table.push(RolledDie { face, value: face, fate: Fate::Kept }))
    }
}
