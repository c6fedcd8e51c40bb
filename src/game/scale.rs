//! A run of arithmetic with fixed numbers, such as `4 + (x - 10) / 2`, as one operation.

use crate::diagnostic::{Problem, Span};
use crate::value::Arithmetic;

/// With the value and every fixed number below this, nothing on the way can overflow.
const SMALL: i64 = 1 << 30;

/// One operation with a fixed number.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub operator: Arithmetic,
    pub number: i64,
    pub is_number_first: bool,
    pub span: Span,
}

/// `(x * times + plus) / (divisor << shift)`, rounded down.
#[derive(Clone, Debug)]
pub struct Scale {
    times: i64,
    plus: i64,
    shift: u32,
    divisor: i64,
    /// The same as it is written, for a value that is large enough to overflow.
    links: Vec<Link>,
}

impl Default for Scale {
    fn default() -> Self {
        Self { times: 1, plus: 0, shift: 0, divisor: 1, links: Vec::new() }
    }
}

impl Scale {
    /// This, and then one more operation, if the two make a scale.
    pub fn then(&self, link: Link) -> Option<Self> {
        let (times, plus, under) = (self.times, self.plus, self.divisor << self.shift);
        let number = Some(link.number).filter(|number| number.abs() < SMALL)?;
        let (times, plus, under) = match (link.operator, link.is_number_first) {
            (Arithmetic::Add, _) => (times, plus + number * under, under),
            (Arithmetic::Subtract, false) => (times, plus - number * under, under),
            (Arithmetic::Subtract, true) if under == 1 => (-times, number - plus, 1),
            (Arithmetic::Multiply, _) if under == 1 => (times * number, plus * number, 1),
            (Arithmetic::Divide, false) if number > 0 => (times, plus, under * number),
            _ => return None,
        };
        let shift = under.trailing_zeros();
        let links = self.links.iter().copied().chain([link]).collect();
        [times, plus, under].iter().all(|part| part.abs() < SMALL).then_some(Self {
            times,
            plus,
            shift,
            divisor: under >> shift,
            links,
        })
    }

    #[inline(always)]
    pub fn of_small(&self, value: i64) -> Option<i64> {
        (-SMALL..SMALL).contains(&value).then(|| {
            let shifted = (value * self.times + self.plus) >> self.shift;
            if self.divisor > 1 { shifted.div_euclid(self.divisor) } else { shifted }
        })
    }

    #[inline]
    pub fn apply(&self, value: i64) -> Result<i64, Problem> {
        self.of_small(value).map_or_else(|| self.link_by_link(value), Ok)
    }

    #[cold]
    fn link_by_link(&self, value: i64) -> Result<i64, Problem> {
        self.links.iter().try_fold(value, |value, link| {
            let (left, right) = if link.is_number_first { (link.number, value) } else { (value, link.number) };
            link.operator.apply(left, right).map_err(|error| Problem::from(error).at(link.span))
        })
    }
}
