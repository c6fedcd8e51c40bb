//! Exact decimals, and numbers as people type them.

use std::fmt;

/// An exact decimal with up to six places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal(pub(crate) i64);

impl Decimal {
    pub(crate) const SCALE: i64 = 1_000_000;
    const PLACES: usize = 6;

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > Self::PLACES || !text.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let digits = format!("{}{fraction:0<6}", whole.replace('−', "-"));
        super::in_range(digits.parse().ok()).ok().map(Self)
    }

    /// Reads `1e3`, as spreadsheets and TOML write a thousand.
    pub(crate) fn from_exponent(text: &str) -> Option<Self> {
        Self::parse(&text.parse::<f64>().ok().filter(|_| text.contains(['e', 'E']))?.to_string())
    }

    /// Reads a whole number, with thousands separators or a pasted minus sign too.
    pub(crate) fn parse_whole(text: &str) -> Option<i64> {
        let text = text.trim().replace(['−', '–'], "-");
        let grouped_in_threes = text.split(',').skip(1).all(|group| group.len() == 3);
        super::in_range(text.replace(',', "").parse().ok().filter(|_| grouped_in_threes)).ok()
    }

    /// The whole number that this is, if it has no fraction.
    pub fn whole(self) -> Option<i64> {
        (self.0 % Self::SCALE == 0).then_some(self.0 / Self::SCALE)
    }

    /// The nearest floating-point number.
    pub fn approximate(self) -> f64 {
        // Past 2^53 the millionths would be rounded once before the division and once after.
        if self.0.abs() < 1 << 53 {
            self.0 as f64 / Self::SCALE as f64
        } else {
            self.to_string().parse().unwrap_or_default()
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, scale) = (self.0.unsigned_abs(), Self::SCALE.unsigned_abs());
        let text = format!("{}{}.{:06}", if self.0 < 0 { "-" } else { "" }, size / scale, size % scale);
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}
