//! Money that is given, dropped or handed over.

use super::GearVerb;
use super::turn::{Deal, Turn};
use crate::diagnostic::{Key, Problem};
use crate::eval::Outcome;
use crate::game::*;
use crate::steps::assign;
use crate::value::Arithmetic;

pub(super) fn purse(turn: &Turn) -> Outcome<ValueId> {
    turn.eval.game().money.ok_or_else(|| Problem::refusal("this game has no money"))
}

/// The money that a deal names in place of a thing, if it does.
pub(super) fn amount_in(turn: &Turn, deal: &Deal) -> Option<Outcome> {
    let currency = &turn.eval.game().currency;
    let is_word = Key::same(deal.thing, "money");
    let names_coin =
        deal.thing.split(|c: char| !c.is_alphabetic() && c != '_').any(|word| currency.coin(word).is_some());
    let is_figure = deal.thing.starts_with(|c: char| c.is_ascii_digit())
        && (names_coin || !deal.thing.contains(char::is_alphabetic));
    let times = |each| Ok(Arithmetic::Multiply.apply(each, deal.count.unwrap_or(1))?);
    turn.eval.game().money?;
    Some(match (currency.coin(deal.thing), deal.count, deal.price) {
        (Some(coin), ..) => times(coin.worth),
        (None, None, Some(amount)) if is_word => Ok(amount),
        (None, Some(count), _) if is_word => currency.read(&count.to_string()),
        _ if is_word => Err(Problem::refusal("how much money?")
            .help(format!("write the amount in place of the item, as in \"{}\"", currency.by_names(5)))),
        _ if is_figure || currency.read_notation(deal.thing).is_some() => currency.read(deal.thing).and_then(times),
        _ => return None,
    })
}

/// The money that a deal has to name.
pub(super) fn amount(turn: &Turn, deal: &Deal) -> Outcome {
    purse(turn)?;
    let amount = amount_in(turn, deal).unwrap_or_else(|| turn.eval.game().currency.read(deal.thing))?;
    if amount < 0 { Err(Problem::refusal("the amount cannot be negative")) } else { Ok(amount) }
}

/// Shares an amount evenly, to the smallest coin.
pub(super) fn split(turn: &mut Turn, deal: &Deal, from: Option<&str>) -> Outcome<()> {
    let (amount, roster) = (amount(turn, deal)?, turn.roster());
    let members = roster.select(Some(turn.order.who.as_deref().unwrap_or("all")), None)?;
    if let Some(giver) = from.map(|from| roster.find(from)).transpose()? {
        turn.eval.world.subject = giver;
        deal_in_money(turn, amount, None, &GearVerb::Pay)?;
    }
    assign::even_parts(amount, members.len()).zip(members).try_for_each(|(part, member)| {
        turn.eval.world.subject = member;
        deal_in_money(turn, part, None, &GearVerb::Give)
    })
}

fn deal_in_money(turn: &mut Turn, amount: i64, coin: Option<usize>, verb: &GearVerb) -> Outcome<()> {
    let (currency, money, me) = (&turn.eval.game().currency, purse(turn)?, turn.eval.world.subject);
    let changes = match verb {
        GearVerb::MoveTo(to) => vec![(me, -amount), (receiver(turn, to)?, amount)],
        GearVerb::Drop | GearVerb::Pay => vec![(me, -amount)],
        _ => vec![(me, amount)],
    };
    for (member, change) in changes {
        let purse = |turn: &Turn| turn.eval.world.run.members[member].stats[money.index()];
        let before = purse(turn);
        if member != MemberId::PARTY && !turn.eval.game().kinds[turn.eval.world.run.members[member].kind].has(money) {
            return Err(Problem::refusal(format!("{} has no purse", turn.eval.world.name_of(member))));
        }
        turn.eval.as_member(member, |eval| {
            let wanted = Arithmetic::Add
                .apply(eval.unseen(|eval| eval.stored(money, eval.game().values[money].span))?, change)?;
            assign::set_money(eval, money, wanted, coin, None)
        })?;
        // A bound on a purse would otherwise make or lose money.
        if purse(turn).checked_sub(before) != Some(change) {
            return Err(Problem::refusal(format!(
                "{} has {}, and that would pass the bounds of the purse",
                turn.eval.world.name_of(member),
                currency.show(before)
            )));
        }
    }
    Ok(())
}

pub(super) fn receiver(turn: &Turn, to: &str) -> Outcome<MemberId> {
    let receiver = turn.roster().find_active(to)?;
    if receiver == turn.eval.world.subject {
        return Err(Problem::refusal(format!(
            "{} is both the giver and the receiver",
            turn.eval.world.name_of(receiver)
        ))
        .help("name the giver with `--who`"));
    }
    Ok(receiver)
}

/// Where coins are kept, those that are named are the ones that come or go.
pub(super) fn deal(turn: &mut Turn, amount: i64, deal: &Deal) -> Outcome<()> {
    let currency = &turn.eval.game().currency;
    let each = currency.read_purse(deal.thing).or_else(|| currency.read_purse(&format!("1 {}", deal.thing)));
    match (amount, each.filter(|_| currency.keeps_coins)) {
        (_, Some(each)) => {
            each.into_iter().enumerate().filter(|&(_, count)| count > 0).try_for_each(|(coin, count)| {
                deal_in_money(turn, count * currency.coins[coin].worth * deal.count.unwrap_or(1), Some(coin), deal.verb)
            })
        }
        (amount, None) => deal_in_money(turn, amount, None, deal.verb),
    }
}
