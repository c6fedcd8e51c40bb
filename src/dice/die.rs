//! One die, and a test on its face.

use std::fmt;

use crate::diagnostic::{Code, Problem};
use crate::limits;
use crate::value::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Die {
    /// 1 to this number.
    Sided(u32),
    /// -1, 0 or 1.
    Fudge,
    /// Two d6 read as tens and units.
    TensAndUnits,
}

/// Far above any face, so that a total can stand among faces, in its turn.
const TOTALS: i64 = 1 << 62;

/// What stands among faces for the total of a whole roll.
pub fn total_as_face(total: i64) -> i64 {
    TOTALS + total.clamp(-TOTALS / 2, TOTALS / 2)
}

/// The total that this stands for, if it is no face.
pub fn face_as_total(face: i64) -> Option<i64> {
    (face >= TOTALS / 2).then(|| face - TOTALS)
}

impl Die {
    pub fn sided(sides: i64) -> Result<Self, Problem> {
        match sides {
            ..1 => Err(Problem::new(Code::BadDice, "a die needs at least one side")),
            1..=limits::SIDES => Ok(Self::Sided(sides as u32)),
            _ => Err(Problem::over_limit("this die has too many sides", limits::SIDES, "side")),
        }
    }

    #[inline]
    pub fn sides(self) -> u32 {
        match self {
            Self::Sided(sides) => sides,
            Self::Fudge => 3,
            Self::TensAndUnits => 36,
        }
    }

    /// The faces, lowest first, counted from 0.
    #[inline]
    pub fn face(self, index: u32) -> i64 {
        let index = i64::from(index);
        match self {
            Self::Sided(_) => index + 1,
            Self::Fudge => index - 1,
            Self::TensAndUnits => (index / 6 + 1) * 10 + index % 6 + 1,
        }
    }

    /// For sides that books write for dice that are read as digits, as in d666: how many dice, and of what size.
    pub fn digit_dice(sides: u32) -> Option<(u32, u32)> {
        let (digits, size) = (sides.checked_ilog10()? + 1, sides % 10);
        (matches!(size, 4 | 6 | 8) && (2..=4).contains(&digits) && sides == (10u32.pow(digits) - 1) / 9 * size)
            .then_some((digits, size))
    }

    pub fn top(self) -> i64 {
        self.face(self.sides() - 1)
    }

    /// How many faces pass a threshold.
    pub fn passing(self, threshold: Threshold) -> u32 {
        let Self::Sided(sides) = self else {
            return (0..self.sides()).filter(|&index| threshold.passes(self.face(index))).count() as u32;
        };
        let up_to = |face: i64| face.clamp(0, sides.into()) as u32;
        let (below, at_most) = (up_to(threshold.value.saturating_sub(1)), up_to(threshold.value));
        match threshold.comparison {
            Comparison::Less => below,
            Comparison::AtMost => at_most,
            Comparison::Equal => at_most - below,
            Comparison::NotEqual => sides - (at_most - below),
            Comparison::AtLeast => sides - below,
            Comparison::Greater => sides - at_most,
        }
    }
}

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sided(sides) if Self::digit_dice(*sides).is_some() => write!(f, "d({sides})"),
            Self::Sided(sides) => write!(f, "d{sides}"),
            Self::Fudge => f.write_str("dF"),
            Self::TensAndUnits => f.write_str("d66"),
        }
    }
}

/// `>= 7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Threshold {
    pub comparison: Comparison,
    pub value: i64,
}

impl Threshold {
    pub fn exactly(value: i64) -> Self {
        Self { comparison: Comparison::Equal, value }
    }

    #[inline]
    pub fn passes(self, face: i64) -> bool {
        self.comparison.holds(face, self.value)
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.comparison, self.value)
    }
}

/// Faces as a person types them, with commas or spaces between them.
pub fn read_faces(text: &str) -> Result<Vec<i64>, Problem> {
    let face = |face: &str| {
        if let Some(total) = face.strip_prefix('=').and_then(crate::value::Decimal::parse_whole) {
            return Ok(total_as_face(total));
        }
        let meant = [("00", "100"), ("+", "1"), ("-", "-1"), ("−", "-1")].into_iter().find(|(shown, _)| *shown == face);
        crate::value::Decimal::parse_whole(meant.map_or(face, |(_, number)| number)).ok_or_else(|| {
            Problem::new(Code::BadFaces, format!("`{face}` is not a whole number; write the faces like 5,6,3"))
        })
    };
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|face| !face.is_empty()).map(face).collect()
}
