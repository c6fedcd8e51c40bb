//! The coins that a save's amounts are counted in, which outlive changes to the ruleset's.
//!
//! A stored amount is so many of each coin. A command adds or takes coins, and leaves the rest as they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::money::counts_of;
use super::{Coin, Currency, Decimal, in_range};
use crate::diagnostic::Key;

/// Each coin that amounts were shown in, with its worth at the time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coinage(pub BTreeMap<String, i64>);

/// How many there are of each coin, by its name today if it has one.
#[derive(Clone, Debug, Default)]
pub struct Purse(BTreeMap<String, i128>);

impl Coinage {
    pub fn of(currency: &Currency) -> Self {
        let shown = currency.coins.iter().filter(|coin| coin.shown || coin.worth == 1);
        Self(shown.map(|coin| (coin.name.clone(), coin.worth)).collect())
    }

    /// The most valuable first.
    fn ranked(&self) -> Vec<(&str, i64)> {
        let mut coins: Vec<_> = self.0.iter().map(|(name, &worth)| (&**name, worth.max(1))).collect();
        coins.sort_by_key(|&(_, worth)| std::cmp::Reverse(worth));
        coins
    }

    fn split(&self, mut amount: i128) -> impl Iterator<Item = (&str, i128)> {
        self.ranked().into_iter().map(move |(name, worth)| {
            let count = amount / i128::from(worth);
            amount -= count * i128::from(worth);
            (name, count)
        })
    }

    fn own(&self, name: &str) -> Option<(&str, i64)> {
        let is_it = |own: &str| Key::same(own, name) || name.strip_suffix('s').is_some_and(|one| Key::same(own, one));
        self.ranked().into_iter().find(|(own, _)| is_it(own))
    }

    /// Today's coin of a name. Among as many coins as before, a new name in the same place is the same coin.
    fn heir<'c>(&self, name: &str, today: &'c Currency) -> Option<&'c Coin> {
        today.coin(name).or_else(|| {
            let (own, now) = (self.own(name)?.0, Self::of(today));
            let place = self.ranked().iter().position(|(other, _)| *other == own)?;
            let new =
                now.ranked().get(place).filter(|(new, _)| now.0.len() == self.0.len() && self.own(new).is_none())?.0;
            today.coin(new)
        })
    }

    /// What today's coins have made of these, where a game master may not expect it.
    pub fn changes(&self, today: &Currency) -> Vec<String> {
        let gone = self.0.keys().filter(|name| today.coin(name).is_none());
        let change = |name: &String| match self.heir(name, today) {
            Some(heir) => format!("the save's {name} is counted as {}", heir.name),
            None => format!("{name} is no longer a coin; what it does not make up in others stays in the save"),
        };
        gone.map(change).collect()
    }

    fn purse<'n>(&self, counts: impl Iterator<Item = (&'n str, i128)>, today: &Currency) -> Option<Purse> {
        let mut purse = Purse::default();
        for (name, count) in counts.filter(|&(_, count)| count != 0) {
            let name = self.heir(name, today).map(|heir| &*heir.name).or_else(|| Some(self.own(name)?.0))?;
            *purse.0.entry(name.to_owned()).or_default() += count;
        }
        Some(purse)
    }

    /// A number of the smallest coin, or coins that are written out.
    pub fn read(&self, text: &str, today: &Currency) -> Option<Purse> {
        let (sign, text) = text.trim().strip_prefix('-').map_or((1, text), |debt| (-1, debt));
        if let Ok(amount) = text.parse::<i64>() {
            let counts: Vec<_> = self.split(sign * i128::from(amount)).collect();
            let is_whole = self.0.values().any(|&worth| amount % worth.max(1) == 0);
            return self.purse(counts.into_iter(), today).filter(|_| is_whole);
        }
        let whole = |(number, name)| Some((name, sign * i128::from(Decimal::parse_whole(number)?)));
        self.purse(
            counts_of(text).map(whole).collect::<Option<Vec<_>>>().filter(|counts| !counts.is_empty())?.into_iter(),
            today,
        )
    }

    /// What so many of a coin come to today, and how many of them make up no whole coin. One that is gone keeps
    /// its rate to the nearest that is left.
    fn exchange(&self, name: &str, count: i128, today: &Currency) -> Option<(i128, i128)> {
        if let Some(coin) = today.coin(name) {
            return Some((count.checked_mul(coin.worth.into())?, 0));
        }
        let then = self.own(name)?.1;
        let rates = self.ranked().into_iter().filter_map(|(other, was)| Some((was, self.heir(other, today)?.worth)));
        let (was, now) = rates.min_by_key(|(was, _)| was.abs_diff(then))?;
        let (top, bottom) = (i128::from(then) * i128::from(now), i128::from(was));
        let spare = count % (bottom / num_integer::gcd(top, bottom));
        Some(((count - spare).checked_mul(top)? / bottom, spare))
    }

    pub fn worth(&self, purse: &Purse, today: &Currency) -> Option<i64> {
        let add =
            |total: i128, (name, &count): (&String, &i128)| total.checked_add(self.exchange(name, count, today)?.0);
        in_range(purse.0.iter().try_fold(0, add)?.try_into().ok()).ok()
    }

    pub fn revalue(&self, amount: i64, today: &Currency) -> Option<i64> {
        if *self == Self::of(today) { Some(amount) } else { self.worth(&self.read(&amount.to_string(), today)?, today) }
    }

    /// A purse written out, after coins have come or gone to make it worth `amount`.
    pub fn spell(&self, stored: &Purse, amount: i64, today: &Currency) -> Option<String> {
        let (now, change) = (Self::of(today), i128::from(amount) - i128::from(self.worth(stored, today)?));
        // Change is carried and broken only at the rates that have not moved.
        let is_steady = |(name, worth): &(&String, &i64)| self.0.get(*name) == Some(*worth);
        let steady = Self(now.0.iter().filter(is_steady).map(|(name, &worth)| (name.clone(), worth)).collect());
        let can_carry = steady.0.values().any(|&worth| worth == 1);
        let with = |mut purse: Purse, coins: &Self, amount: i128| {
            coins.split(amount).for_each(|(name, count)| *purse.0.entry(name.to_owned()).or_default() += count);
            let total = steady.0.iter().map(|(name, &worth)| purse.0.get(name).unwrap_or(&0) * i128::from(worth)).sum();
            purse.0.extend(steady.split(total).filter(|_| can_carry).map(|(name, count)| (name.to_owned(), count)));
            purse.0.values().all(|&count| count >= 0).then_some(purse)
        };
        // At worst all is counted out again, but for what today's coins cannot make up.
        let spare = |(name, &count): (&String, &i128)| Some((name.clone(), self.exchange(name, count, today)?.1));
        let purse = with(stored.clone(), &now, change)
            .or_else(|| with(stored.clone(), &steady, change).filter(|_| can_carry))
            .or_else(|| with(Purse(stored.0.iter().map(spare).collect::<Option<_>>()?), &now, amount.into()))?;
        let mut counts: Vec<_> = purse.0.into_iter().filter(|&(_, count)| count != 0).collect();
        counts.sort_by_key(|(name, _)| std::cmp::Reverse(today.coin(name).map(|coin| coin.worth)));
        let parts: Vec<String> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
        Some(parts.join(" ")).filter(|text| !text.is_empty())
    }
}
