//! The `[money]` section.

use crate::compile::draft::Draft;
use crate::compile::naming;
use crate::diagnostic::{Code, Key, Problem, Text};
use crate::formula::{Piece, parse_template};
use crate::ruleset::declarations::Ruleset;
use crate::value::{Coin, Decimal, Notation};

pub fn declare_money(draft: &mut Draft, ruleset: &Ruleset) {
    let Some(money) = &ruleset.money else { return };
    let section = draft.loaded.tree.entry("money").map(|entry| entry.key.span).unwrap_or_default();
    for (name, coin) in money.coins.iter() {
        naming::check_name(draft, name);
        let worth = coin.worth.text().and_then(|worth| Decimal::parse_whole(worth)).filter(|&worth| worth > 0);
        if worth.is_none() {
            let problem = Problem::new(Code::BadMoney, "a coin's worth is a whole number of the smallest coin");
            draft.problems.push(
                problem
                    .at(coin.worth.text().map_or(name.span, |worth| worth.span))
                    .help("write it like `coins = { gold = 100, silver = 10, copper = 1 }`"),
            );
        }
        let weight = coin.weight.as_ref().map(|weight| {
            let problem = || {
                Problem::new(Code::BadMoney, "a coin's weight is a plain number")
                    .at(weight.span)
                    .help("write it like `weight = 0.05`")
            };
            weight.text().and_then(|weight| Decimal::parse(weight)).filter(|weight| weight.0 >= 0).ok_or_else(problem)
        });
        let weight = weight.and_then(|weight| draft.problems.keep(weight)).unwrap_or(Decimal(0));
        let plural = coin.plural.as_ref().unwrap_or(name).to_string();
        draft.game.currency.coins.push(Coin {
            name: name.to_string(),
            plural,
            worth: worth.unwrap_or(1),
            shown: !coin.hidden,
            weight,
        });
    }
    draft.game.currency.coins.sort_by_key(|coin| -coin.worth);
    draft.game.currency.keeps_coins = money.keep_coins;
    if draft.game.currency.coins.last().is_none_or(|coin| coin.worth != 1) {
        let problem = Problem::new(Code::BadMoney, "the money needs a coin that is worth 1").at(section);
        draft
            .problems
            .push(problem.help("give each coin's worth in the smallest, like `coins = { gold = 100, copper = 1 }`"));
    }
    if let Some(notation) = &money.notation {
        let read = read_notation(draft, notation);
        draft.game.currency.notation = draft.problems.keep(read).unwrap_or_default();
    }
    if let Some(rate) = &money.sell_rate {
        draft.game.sell_rate =
            rate.text().and_then(|rate| Decimal::parse(rate)).filter(|rate| (0..=2 * Decimal::SCALE).contains(&rate.0));
        if draft.game.sell_rate.is_none() {
            draft.problems.push(
                Problem::new(Code::BadMoney, "`sell_rate` is a part of the price")
                    .at(rate.span)
                    .help("half the price is `sell_rate = 0.5`, and the most is 2"),
            );
        }
    }
}

pub fn read_notation(draft: &Draft, text: &Text) -> Result<Vec<Notation>, Problem> {
    let coins = &draft.game.currency.coins;
    let piece = |piece| match piece {
        Piece::Literal(literal) => Ok(Notation::Literal(literal)),
        Piece::Hole { formula, .. } => {
            let name = draft.quote(formula.span);
            let unknown = || {
                Problem::new(Code::BadMoney, format!("there is no coin `{name}`"))
                    .at(formula.span)
                    .among(&name, coins.iter().map(|coin| &coin.name))
            };
            coins.iter().position(|coin| Key::same(&coin.name, &name)).map(Notation::Coin).ok_or_else(unknown)
        }
    };
    let pieces: Vec<Notation> = parse_template(text)?.into_iter().map(piece).collect::<Result<_, _>>()?;
    match coins.last() {
        Some(smallest)
            if !pieces.iter().any(|piece| matches!(piece, Notation::Coin(coin) if coins[*coin].worth == 1)) =>
        {
            Err(Problem::new(Code::BadMoney, "this notation would hide the small change")
                .at(text.span)
                .help(format!("add `{{{}}}` to it", smallest.name)))
        }
        _ => Ok(pieces),
    }
}
