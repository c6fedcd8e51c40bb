//! A number of like dice, and what is done with them.

use std::fmt;

use super::{Die, Threshold};
use crate::diagnostic::{Code, Problem};
use crate::limits;
use crate::value::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Highest,
    Lowest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Suffix {
    Keep(End, u32),
    Drop(End, u32),
    /// Adds a die.
    Explode(Threshold),
    /// Adds to the same die.
    Compound(Threshold),
    RerollOnce(Threshold),
    Reroll(Threshold),
    AtLeast(i64),
    AtMost(i64),
    /// Makes each die worth 1 if it passes, else 0.
    Count(Threshold),
}

impl Suffix {
    /// For a suffix that keeps or drops, how many of `dice` stay, and from which end.
    pub fn kept(self, dice: usize) -> Option<(End, usize)> {
        match self {
            Self::Keep(end, count) => Some((end, dice.min(count as usize))),
            Self::Drop(End::Highest, count) => Some((End::Lowest, dice.saturating_sub(count as usize))),
            Self::Drop(End::Lowest, count) => Some((End::Highest, dice.saturating_sub(count as usize))),
            _ => None,
        }
    }

    /// For a suffix that changes each die without rolling, what a die becomes.
    #[inline]
    pub fn adjust(self, value: i64) -> Option<i64> {
        match self {
            Self::AtLeast(least) => Some(value.max(least)),
            Self::AtMost(most) => Some(value.min(most)),
            Self::Count(threshold) => Some(threshold.passes(value).into()),
            _ => None,
        }
    }
}

/// A pool that is known to be within the limits, and to stop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    count: u32,
    die: Die,
    suffixes: Vec<Suffix>,
    work: u64,
    /// For a handful of ordinary dice with no suffix, the number of ways that they can fall.
    pub(super) ways: Option<std::num::NonZeroU64>,
}

impl Pool {
    pub fn new(count: i64, die: Die, suffixes: Vec<Suffix>) -> Result<Self, Problem> {
        if count < 0 {
            return Err(Problem::new(Code::BadDice, format!("cannot roll a negative number of dice ({count})"))
                .help("use `max(0, ...)` for the number of dice, or put the minus in front: `-1d6`"));
        }
        if count > limits::DICE {
            return Err(too_many_dice(limits::DICE as usize));
        }
        if suffixes.len() > limits::DICE_SUFFIXES {
            return Err(Problem::over_limit("these dice have too many suffixes", limits::DICE_SUFFIXES, "suffix mark"));
        }
        let mut expected = count as f64;
        for suffix in &suffixes {
            if let Suffix::Explode(again) | Suffix::Compound(again) | Suffix::Reroll(again) = *suffix {
                let stopping = die.sides() - die.passing(again);
                if stopping == 0 {
                    return Err(Problem::new(
                        Code::BadDice,
                        format!("this would never stop: every face of a {die} is rolled again"),
                    )
                    .help("leave at least one face that ends the rolling"));
                }
                expected *= f64::from(die.sides()) / f64::from(stopping);
            }
        }
        if expected > limits::DICE_WITH_EXTRAS as f64 {
            return Err(too_many_dice(limits::DICE_WITH_EXTRAS));
        }
        let work = expected as u64 * (1 + 2 * suffixes.len() as u64);
        let is_ordinary = suffixes.is_empty() && matches!(die, Die::Sided(_));
        let ways = super::Stream::ways_in_a_word(die.sides(), count as u32).filter(|_| is_ordinary);
        Ok(Self { count: count as u32, die, suffixes, work, ways })
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn die(&self) -> Die {
        self.die
    }

    pub fn suffixes(&self) -> &[Suffix] {
        &self.suffixes
    }

    /// For dice with no suffix, the lowest total to the highest.
    pub fn plain_totals(&self) -> Option<std::ops::RangeInclusive<i64>> {
        let count = i64::from(self.count);
        self.suffixes.is_empty().then(|| count * self.die.face(0)..=count * self.die.top())
    }

    /// No total is outside these. Dice that explode stop only at the limit on dice.
    pub fn widest_totals(&self) -> std::ops::RangeInclusive<i64> {
        let (mut dice, mut worth) = ([self.count as usize; 2], [self.die.face(0), self.die.top()]);
        for &suffix in &self.suffixes {
            match suffix {
                Suffix::Keep(..) | Suffix::Drop(..) => {
                    dice = dice.map(|dice| suffix.kept(dice).map_or(dice, |(_, kept)| kept))
                }
                Suffix::Explode(_) => dice[1] = limits::DICE_WITH_EXTRAS,
                Suffix::Compound(_) => {
                    let [low, high] = worth.map(|end| end.saturating_mul(limits::DICE_WITH_EXTRAS as i64));
                    worth = [low.min(worth[0]), high.max(worth[1])];
                }
                Suffix::AtLeast(_) | Suffix::AtMost(_) => worth = worth.map(|end| suffix.adjust(end).unwrap_or(end)),
                Suffix::Count(_) => worth = [0, 1],
                Suffix::Reroll(_) | Suffix::RerollOnce(_) => {}
            }
        }
        let [lows, highs] = worth.map(|end| dice.map(|dice| end.saturating_mul(dice as i64)));
        lows[0].min(lows[1])..=highs[0].max(highs[1])
    }

    /// About what a roll costs, in the units of [`limits::WORK`].
    pub fn work(&self) -> u64 {
        self.work
    }
}

pub(super) fn too_many_dice(limit: usize) -> Problem {
    Problem::new(
        Code::OverLimit,
        format!("this rolls too many dice: the limit is {}", crate::diagnostic::words::grouped(limit)),
    )
}

impl fmt::Display for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |end| if end == End::Highest { 'h' } else { 'l' };
        let is_face = |threshold: Threshold| threshold.comparison == Comparison::Equal && threshold.value >= 0;
        let top = Threshold::exactly(self.die.top());
        let mut text = format!("{}{}", self.count, self.die);
        for suffix in &self.suffixes {
            text = match *suffix {
                Suffix::Keep(end, count) => format!("{text}k{}{count}", letter(end)),
                Suffix::Drop(end, count) => format!("{text}d{}{count}", letter(end)),
                Suffix::Explode(on) if on == top && !text.ends_with([')', '!']) => format!("{text}!"),
                Suffix::Explode(on) => format!("explode({text}, {on})"),
                Suffix::Compound(_) => format!("{text}!!"),
                Suffix::RerollOnce(on) if is_face(on) && !text.ends_with(')') => format!("{text}ro{}", on.value),
                Suffix::RerollOnce(on) => format!("reroll_once({text}, {on})"),
                Suffix::Reroll(on) if is_face(on) && !text.ends_with(')') => format!("{text}rr{}", on.value),
                Suffix::Reroll(on) => format!("reroll({text}, {on})"),
                Suffix::AtLeast(least) => format!("{text}min{least}"),
                Suffix::AtMost(most) => format!("{text}max{most}"),
                Suffix::Count(on) => format!("count({text}, {on})"),
            };
        }
        f.write_str(&text)
    }
}
