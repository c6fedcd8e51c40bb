//! Seeded randomness. Every constant and step here decides what a seed gives, so none may change.

use std::num::NonZeroU64;

use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::Die;
use crate::diagnostic::Problem;

/// Where faces come from.
pub trait Faces {
    fn draw(&mut self, die: Die, count: u32, each: impl FnMut(i64)) -> Result<(), Problem>;
}

/// The bits of a random word that are spent on dice. The rest make a rejection rare.
const USABLE_BITS: usize = 56;

/// How many dice one word holds, by the bits that one die needs.
const DICE_IN_A_WORD: [u32; 33] = {
    let mut table = [USABLE_BITS as u32; 33];
    let mut bits = 1;
    while bits < table.len() {
        table[bits] = (USABLE_BITS / bits) as u32;
        bits += 1;
    }
    table
};

/// What a stream depends on, hashed to one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamKey(u64);

impl StreamKey {
    pub fn seed(seed: u64) -> Self {
        Self::default().with(seed)
    }

    /// FNV-1a.
    pub fn name(name: &str) -> Self {
        Self(
            name.bytes()
                .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)),
        )
    }

    /// Mixes a number in, with the finaliser of SplitMix64.
    #[inline]
    pub fn with(self, number: u64) -> Self {
        let mut word = self.0.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(word ^ (word >> 31))
    }

    /// The key of one run of a named step.
    #[inline]
    pub fn step(self, name: StreamKey, earlier_runs: u32) -> Self {
        Self(self.0 ^ name.0).with(earlier_runs.into())
    }
}

#[derive(Clone, Debug)]
pub struct Stream(Pcg64Mcg);

impl Stream {
    #[inline]
    pub fn open(StreamKey(key): StreamKey) -> Self {
        Self(Pcg64Mcg::new(u128::from(key) << 64 | u128::from(!key.rotate_left(32))))
    }

    /// A word that splits into `outcomes` equally likely parts, by Lemire's rejection test.
    #[inline]
    fn fair_word(&mut self, outcomes: u64) -> u64 {
        loop {
            let word = self.0.next_u64();
            let rest = word.wrapping_mul(outcomes);
            if rest >= outcomes || rest >= outcomes.wrapping_neg() % outcomes {
                return word;
            }
        }
    }

    /// A number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        split(self.fair_word(bound.max(1)), bound).0
    }

    /// For dice that one word is enough for, the number of ways that they can fall.
    pub fn ways_in_a_word(sides: u32, count: u32) -> Option<NonZeroU64> {
        NonZeroU64::new(u64::from(sides).checked_pow(count).filter(|_| (1..=dice_in_a_word(sides)).contains(&count))?)
    }

    /// The total of such dice, each counted from 0.
    #[inline(always)]
    pub fn handful(&mut self, sides: u32, count: u32, ways: NonZeroU64) -> u64 {
        let (mut total, mut word) = split(self.fair_word(ways.get()), sides.into());
        for _ in 1..count {
            let (index, rest) = split(word, sides.into());
            (total, word) = (total + index, rest);
        }
        total
    }

    #[inline]
    fn indexes(&mut self, sides: u32, mut count: u32, mut each: impl FnMut(u32)) {
        let (batch, sides) = (dice_in_a_word(sides), u64::from(sides));
        while count > 0 {
            let dice = count.min(batch);
            let mut word = self.fair_word(sides.wrapping_pow(dice));
            for _ in 0..dice {
                let (index, rest) = split(word, sides);
                each(index as u32);
                word = rest;
            }
            count -= dice;
        }
    }
}

#[inline]
fn dice_in_a_word(sides: u32) -> u32 {
    DICE_IN_A_WORD[(u32::BITS - (sides - 1).leading_zeros()) as usize]
}

#[inline]
fn split(word: u64, parts: u64) -> (u64, u64) {
    let product = u128::from(word) * u128::from(parts);
    ((product >> 64) as u64, product as u64)
}

impl Faces for Stream {
    #[inline]
    fn draw(&mut self, die: Die, count: u32, mut each: impl FnMut(i64)) -> Result<(), Problem> {
        match die {
            Die::Sided(sides) => self.indexes(sides, count, |index| each(i64::from(index) + 1)),
            _ => self.indexes(die.sides(), count, |index| each(die.face(index))),
        }
        Ok(())
    }
}
