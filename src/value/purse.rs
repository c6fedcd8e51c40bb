//! The coins in a purse: how many of each, in the order of the currency.

use super::money::counts_of;
use super::{Currency, Decimal};

impl Currency {
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let coin = self.coin(name)?;
        self.coins.iter().position(|other| other.name == coin.name)
    }

    /// Adds or takes coins until a purse is worth so much. As far as it can, it does so with the coin `first`.
    pub fn settle(&self, purse: &mut Vec<i64>, worth: i64, first: Option<usize>) {
        purse.resize(self.coins.len(), 0);
        let held: i64 = purse.iter().zip(&self.coins).map(|(count, coin)| count * coin.worth).sum();
        let mut change = worth.max(0) - held;
        if change < 0 {
            for coin in first.into_iter().chain(0..purse.len()) {
                let paid = purse[coin].min(-change / self.coins[coin].worth);
                (purse[coin], change) = (purse[coin] - paid, change + paid * self.coins[coin].worth);
            }
        }
        // Each coin that is left is worth more than is still owed, so the smallest is broken.
        let broken = purse.iter().rposition(|&count| count > 0).filter(|_| change < 0);
        if let Some(coin) = broken {
            (purse[coin], change) = (purse[coin] - 1, change + self.coins[coin].worth);
        }
        let usual = (0..purse.len()).filter(|&coin| self.coins[coin].shown || self.coins[coin].worth == 1);
        for coin in first.filter(|_| broken.is_none()).into_iter().chain(usual) {
            (purse[coin], change) = (purse[coin] + change / self.coins[coin].worth, change % self.coins[coin].worth);
        }
    }

    /// The coins in `30 gold 200 silver`, if that is whole coins.
    pub fn read_purse(&self, text: &str) -> Option<Vec<i64>> {
        let mut purse = vec![0i64; self.coins.len()];
        for (number, name) in counts_of(text) {
            let count = &mut purse[self.place_of(name)?];
            *count = count.checked_add(Decimal::parse_whole(number)?)?;
        }
        self.read(text).is_ok().then_some(purse)
    }

    /// Nothing for one that is empty.
    pub fn show_purse(&self, purse: &[i64]) -> Option<String> {
        let held = purse.iter().zip(&self.coins).filter(|(count, _)| **count > 0);
        let parts: Vec<String> = held
            .map(|(count, coin)| format!("{count} {}", if *count == 1 { &coin.name } else { &coin.plural }))
            .collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }
}
