//! The coins that a save's amounts are counted in, which outlive changes to the ruleset's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Currency, in_range};

/// Each coin that amounts were shown in, with its worth at the time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coinage(pub BTreeMap<String, i64>);

impl Coinage {
    pub fn of(currency: &Currency) -> Self {
        let shown = currency.coins.iter().filter(|coin| coin.shown || coin.worth == 1);
        Self(shown.map(|coin| (coin.name.clone(), coin.worth)).collect())
    }

    /// Whether a number means the same today. It does if the coins that are left have kept their worths.
    pub fn agrees_with(&self, today: &Currency) -> bool {
        self.0.iter().all(|(name, &worth)| today.coin(name).is_none_or(|coin| coin.worth == worth))
    }

    /// The same coins at today's worths. One that is gone keeps its rate to the next that is left, so
    /// an amount has no worth if that leaves a part of today's smallest coin.
    pub fn revalue(&self, amount: i64, today: &Currency) -> Option<i64> {
        if self.agrees_with(today) {
            return Some(amount);
        }
        let mut coins: Vec<(i64, Option<i64>)> =
            self.0.iter().map(|(name, &worth)| (worth.max(1), today.coin(name).map(|coin| coin.worth))).collect();
        coins.sort_unstable_by_key(|&(then, _)| std::cmp::Reverse(then));
        let (mut left, mut total) = (i128::from(amount), 0i128);
        for &(then, now) in &coins {
            let count = left / i128::from(then);
            left -= count * i128::from(then);
            let rates = coins.iter().filter_map(|&(other, now)| Some((other, now?)));
            let (other, worth) =
                now.map(|now| (then, now)).or_else(|| rates.min_by_key(|(other, _)| other.abs_diff(then)))?;
            let scaled = (count * i128::from(then)).checked_mul(worth.into())?;
            total = total.checked_add((scaled % i128::from(other) == 0).then(|| scaled / i128::from(other))?)?;
        }
        in_range(i64::try_from(total).ok().filter(|_| left == 0)).ok()
    }
}
