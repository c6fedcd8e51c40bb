//! The total of the highest or lowest dice, worked out as they fall.

use smallvec::SmallVec;

use super::{Die, End, Faces, Threshold};
use crate::diagnostic::Problem;

/// Dice with up to this many sides are counted by face, which needs no sorting.
const FEW_SIDES: usize = 20;

/// A fixed number of like dice, whose order does not matter.
pub trait Handful {
    fn dice(&self) -> Plain;
    fn each(&self, faces: &mut impl Faces, each: impl FnMut(i64)) -> Result<(), Problem>;
}

#[derive(Clone, Copy)]
pub struct Plain(pub Die, pub u32);

/// The dice as they lie after their rerolls.
pub struct Rerolled {
    pub dice: Plain,
    pub on: Threshold,
    pub is_once: bool,
}

impl Handful for Plain {
    fn dice(&self) -> Plain {
        *self
    }

    #[inline]
    fn each(&self, faces: &mut impl Faces, each: impl FnMut(i64)) -> Result<(), Problem> {
        faces.draw(self.0, self.1, each)
    }
}

impl Handful for Rerolled {
    fn dice(&self) -> Plain {
        self.dice
    }

    #[inline]
    fn each(&self, faces: &mut impl Faces, mut each: impl FnMut(i64)) -> Result<(), Problem> {
        let (Plain(die, mut pending), mut may_reroll) = (self.dice, true);
        while pending > 0 {
            faces.draw(die, std::mem::take(&mut pending), |face| {
                if may_reroll && self.on.passes(face) { pending += 1 } else { each(face) }
            })?;
            may_reroll = !self.is_once;
        }
        Ok(())
    }
}

#[inline]
pub fn keep(faces: &mut impl Faces, handful: &impl Handful, (end, kept): (End, usize)) -> Result<i64, Problem> {
    let Plain(die, count) = handful.dice();
    let dropped = count as usize - kept;
    if kept == 1 || dropped == 1 {
        let (mut total, mut lowest, mut highest) = (0, i64::MAX, i64::MIN);
        handful.each(faces, |face| (total, lowest, highest) = (total + face, lowest.min(face), highest.max(face)))?;
        let (best, worst) = if end == End::Highest { (highest, lowest) } else { (lowest, highest) };
        return Ok(if kept == 1 { best } else { total - worst });
    }
    if let Die::Sided(sides) = die
        && sides as usize <= FEW_SIDES
    {
        let (mut showing, mut total) = ([0u32; FEW_SIDES], 0);
        handful
            .each(faces, |face| (showing[face as usize - 1], total) = (showing[face as usize - 1] + 1, total + face))?;
        // A die counts once for each face that it reaches.
        let (highest, mut reaching) = (if end == End::Highest { kept } else { dropped } as u32, 0);
        let top = showing[..sides as usize].iter().rev().fold(0, |top, &dice| {
            reaching += dice;
            top + i64::from(reaching.min(highest))
        });
        return Ok(if end == End::Highest { top } else { total - top });
    }
    let mut rolled = SmallVec::<i64, 32>::with_capacity(count as usize);
    handful.each(faces, |face| rolled.push(face))?;
    let cut = if end == End::Highest { dropped } else { kept };
    if cut < rolled.len() {
        rolled.select_nth_unstable(cut);
    }
    Ok(if end == End::Highest { rolled[cut..].iter().sum() } else { rolled[..cut].iter().sum() })
}
