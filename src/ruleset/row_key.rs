//! The numbers that a table row covers.

use std::fmt;

use crate::value::Decimal;

/// Both ends are included. An open end is the extreme of `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowRange {
    pub low: i64,
    pub high: i64,
}

impl RowRange {
    /// Reads a key, which may list several numbers or ranges: `4, 5`. One that is a word has none.
    pub fn parse_all(key: &str) -> Vec<Self> {
        if !key.contains(|c: char| c.is_ascii_digit()) {
            return Vec::new();
        }
        if let Some(only) = Self::parse(key) {
            return vec![only];
        }
        let listed = key.replace(" or ", ",").replace(" and ", ",");
        let parse = |list: &str, separator| list.split(separator).map(Self::parse).collect::<Option<Vec<Self>>>();
        let mut ranges =
            parse(key, ", ").or_else(|| parse(key, ",")).or_else(|| parse(&listed, ",")).unwrap_or_default();
        ranges.sort_unstable();
        ranges.dedup_by(|next, range| {
            let joins = range.high.checked_add(1) == Some(next.low) && range.low <= range.high;
            range.high = if joins { next.high } else { range.high };
            joins
        });
        ranges
    }

    /// Reads `7`, `9-11`, `9 to 11`, `..8`, `8 or less`, `16+`, `16 or more`, `-3..-1` and `1,001`.
    fn parse(key: &str) -> Option<Self> {
        // Nearly every key is as plain as `7` or `9-11`.
        let plain = |end: &str| end.parse::<u32>().ok().filter(|_| !end.starts_with(['0', '+'])).map(i64::from);
        let (low, high) = key.split_once('-').unwrap_or((key, key));
        if let Some((low, high)) = plain(low).zip(plain(high)) {
            return Some(Self { low, high });
        }
        // The spaces are about to go, and `1 2` is not 12, nor `1, 100` 1,100.
        let is_digit = |c: char| c.is_ascii_digit();
        let words: Vec<&str> = key.split_whitespace().collect();
        let is_apart = |pair: &[&str]| {
            pair[0].ends_with(',')
                || pair[0].ends_with(is_digit) && (1..3).contains(&pair[1].chars().take_while(|&c| is_digit(c)).count())
        };
        let follows = |(first, second): (&str, &str)| {
            first.parse::<u16>().is_ok_and(|first| second.parse() == Ok(u32::from(first) + 1))
        };
        if key.split_once(',').is_some_and(follows) || words.windows(2).any(is_apart) {
            return None;
        }
        let key = key
            .to_lowercase()
            .replace(['−', '–', '—', '‐', '‑', '‒'], "-")
            .replace('≤', "<=")
            .replace('≥', ">=")
            .replace('…', "..");
        let key: String = key.split_whitespace().collect();
        // Percentile tables write 100 as 00.
        let number = |text: &str| if text == "00" { Some(100) } else { Decimal::parse_whole(text) };
        let end = |starts: &[&str], ends: &[&str]| {
            let stripped = starts
                .iter()
                .filter_map(|start| key.strip_prefix(start))
                .chain(ends.iter().filter_map(|end| key.strip_suffix(end)));
            stripped.filter_map(number).next()
        };
        let at_most = end(&["..", "<=", "upto"], &["orless", "orlower", "orunder", "orfewer", "-"])
            .or_else(|| end(&["<", "under"], &[])?.checked_sub(1));
        let at_least = end(&[">="], &["..", "+", "ormore", "orhigher", "orover", "andup"])
            .or_else(|| end(&[">", "over"], &[])?.checked_add(1));
        let between = || {
            ["..", "through", "to", "-"].into_iter().find_map(|word| {
                key.match_indices(word)
                    .find_map(|(at, _)| Some((number(&key[..at])?, number(&key[at + word.len()..])?)))
            })
        };
        let only = number(&key).map(|only| (only, only));
        let (low, high) =
            only.or(at_most.map(|high| (i64::MIN, high))).or(at_least.map(|low| (low, i64::MAX))).or_else(between)?;
        // A d10 shows 10 as 0, and three of them show 1,000 as 000.
        let zeros = key.rsplit('-').next().filter(|end| low > 0 && high == 0 && matches!(*end, "0" | "000"));
        let high = zeros.map_or(high, |zeros| 10i64.pow(zeros.len() as u32));
        // At the start of a range, 00 is 0.
        Some(Self { low: if low > high && key.starts_with("00") { 0 } else { low }, high })
    }

    pub fn contains(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number)
    }
}

impl fmt::Display for RowRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.low, self.high) {
            (low, high) if low == high => write!(f, "{low}"),
            (i64::MIN, high) => write!(f, "{high} or less"),
            (low, i64::MAX) => write!(f, "{low} or more"),
            (low, high) => write!(f, "{low} to {high}"),
        }
    }
}
