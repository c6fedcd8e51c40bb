//! How often each number came up.

use rustc_hash::FxHashMap;

/// Numbers from 0 up to this are counted in place, which is nearly all dice.
const SMALL: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Histogram {
    small: Vec<u64>,
    others: FxHashMap<i64, u64>,
}

impl Histogram {
    #[inline]
    pub fn add(&mut self, number: i64, count: u64) {
        match usize::try_from(number).ok().and_then(|place| self.small.get_mut(place)) {
            Some(known) => *known += count,
            None => self.add_further(number, count),
        }
    }

    fn add_further(&mut self, number: i64, count: u64) {
        match usize::try_from(number) {
            Ok(place) if place < SMALL => {
                self.small.resize(place + 1, 0);
                self.small[place] += count;
            }
            _ => *self.others.entry(number).or_default() += count,
        }
    }

    /// How many different numbers came up.
    pub fn variety(&self) -> usize {
        self.small.iter().filter(|&&count| count > 0).count() + self.others.len()
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (i64, u64)> {
        let small = (0..).zip(self.small.iter().copied()).filter(|&(_, count)| count > 0);
        small.chain(self.others.iter().map(|(&number, &count)| (number, count)))
    }
}
