//! Coins, and money in a game's own notation.

use std::fmt::Write;

use super::{Decimal, in_range};
use crate::diagnostic::{Code, Key, Problem, words};

#[derive(Clone, Debug)]
pub struct Coin {
    pub name: String,
    pub plural: String,
    pub worth: i64,
    /// Whether amounts are shown in this coin.
    pub shown: bool,
    pub weight: Decimal,
}

/// A piece of a pattern such as `{gc}-{ss}/{cp}`.
#[derive(Clone, Debug)]
pub enum Notation {
    Literal(String),
    Coin(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Currency {
    /// The most valuable first.
    pub coins: Vec<Coin>,
    pub notation: Vec<Notation>,
    /// Whether a purse has the coins that were put in it, and not the fewest that make up its worth.
    pub keeps_coins: bool,
}

impl Currency {
    pub fn has_several_coins(&self) -> bool {
        self.coins.len() > 1
    }

    pub fn coin(&self, name: &str) -> Option<&Coin> {
        let exact = self.coins.iter().find(|coin| Key::same(&coin.name, name) || Key::same(&coin.plural, name));
        exact.or_else(|| {
            self.coins.iter().find(|coin| name.strip_suffix(['s', 'S']).is_some_and(|one| Key::same(&coin.name, one)))
        })
    }

    fn split(&self, amount: i64, uses: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut left = amount.unsigned_abs();
        let take = |(index, coin): (usize, &Coin)| {
            let count = if uses(index) { left / coin.worth.unsigned_abs() } else { 0 };
            left -= count * coin.worth.unsigned_abs();
            count
        };
        self.coins.iter().enumerate().map(take).collect()
    }

    /// In the game's notation.
    pub fn show(&self, amount: i64) -> String {
        if self.notation.is_empty() {
            return self.spell(amount);
        }
        let counts = self.split(amount, |index| {
            self.notation.iter().any(|piece| matches!(piece, Notation::Coin(coin) if *coin == index))
        });
        let mut text = String::from(if amount < 0 { "-" } else { "" });
        for piece in &self.notation {
            let _ = match piece {
                Notation::Literal(literal) => write!(text, "{literal}"),
                Notation::Coin(index) => write!(text, "{}", counts[*index]),
            };
        }
        text
    }

    /// By coins: `1 gc 15 ss`.
    pub fn spell(&self, amount: i64) -> String {
        self.spell_with(amount, |count, coin| if count == 1 { &coin.name } else { &coin.plural })
    }

    /// By coins, as a formula names them.
    pub fn by_names(&self, amount: i64) -> String {
        self.spell_with(amount, |_, coin| &coin.name)
    }

    fn spell_with(&self, amount: i64, word: impl Fn(u64, &Coin) -> &String) -> String {
        let counts = self.split(amount, |index| self.coins[index].shown || self.coins[index].worth == 1);
        let name = |count: u64, coin: &Coin| format!("{count} {}", word(count, coin));
        let parts: Vec<String> = counts
            .into_iter()
            .zip(&self.coins)
            .filter(|part| part.0 > 0)
            .map(|(count, coin)| name(count, coin))
            .collect();
        match self.coins.iter().find(|coin| coin.shown) {
            None => amount.to_string(),
            Some(coin) if parts.is_empty() => name(0, coin),
            Some(_) => format!("{}{}", if amount < 0 { "-" } else { "" }, parts.join(" ")),
        }
    }

    /// Reads an amount written in the game's notation.
    pub fn read_notation(&self, text: &str) -> Option<i64> {
        let (mut rest, mut total) = (text.trim(), 0i64);
        for piece in &self.notation {
            rest = match piece {
                Notation::Literal(literal) => rest
                    .replacen(['–', '−'], "-", 1)
                    .trim_start()
                    .strip_prefix(literal.trim())
                    .and_then(|after| rest.get(rest.len().checked_sub(after.len())?..))?,
                Notation::Coin(index) => {
                    let (digits, after) = split_while(rest.trim_start(), |c| c.is_ascii_digit());
                    total = total.checked_add(digits.parse::<i64>().ok()?.checked_mul(self.coins[*index].worth)?)?;
                    after
                }
            };
        }
        (rest.is_empty() && !self.notation.is_empty()).then_some(total)
    }

    /// Reads typed money: the notation, coins, or a bare number where that is unambiguous.
    pub fn read(&self, text: &str) -> Result<i64, Problem> {
        if let Some(amount) = self.read_notation(text).or_else(|| self.read_coins(text)) {
            return Ok(amount);
        }
        match Decimal::parse_whole(text) {
            Some(amount) if amount == 0 || (amount > 0 && !self.has_several_coins()) => Ok(amount),
            Some(amount) if amount > 0 => Err(self.which_coin(&amount.to_string())),
            _ => {
                let example = self
                    .coins
                    .iter()
                    .filter(|coin| coin.shown)
                    .fold(0i64, |sum, coin| sum.saturating_add(coin.worth.saturating_mul(2)));
                let mut examples = vec![self.show(example), self.spell(example)];
                examples.dedup();
                Err(Problem::new(Code::BadMoney, format!("`{text}` is not an amount of money"))
                    .help(format!("write it like {}", words::names(examples, "or"))))
            }
        }
    }

    /// The refusal of a bare number.
    pub fn which_coin(&self, number: &str) -> Problem {
        let spellings = self.coins.iter().map(|coin| format!("{number} {}", coin.plural));
        Problem::new(Code::BadMoney, format!("`{number}` does not say which coin"))
            .help(format!("write {}", words::names(spellings, "or")))
    }

    fn read_coins(&self, text: &str) -> Option<i64> {
        let mut total = None::<i64>;
        for (number, name) in counts_of(text) {
            let worth = self.coin(name)?.worth;
            let amount = match Decimal::parse_whole(number) {
                Some(count) => count.checked_mul(worth)?,
                None => Decimal(Decimal::parse(number)?.0.checked_mul(worth)?).whole()?,
            };
            total = Some(in_range(total.unwrap_or(0).checked_add(amount)).ok()?);
        }
        total
    }
}

/// The numbers in `3 gold, 5 silver`, each with the name after it. What is neither ends them, with an empty pair.
pub(super) fn counts_of(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text.trim();
    std::iter::from_fn(move || {
        let (number, after) =
            split_while(Some(rest).filter(|rest| !rest.is_empty())?, |c| c.is_ascii_digit() || c == ',' || c == '.');
        let (name, after) = split_while(after.trim_start(), |c| c.is_alphabetic() || c == '_');
        rest = if name.is_empty() { "" } else { after.trim_start_matches([' ', ',']).trim_start() };
        Some((number, name))
    })
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}
