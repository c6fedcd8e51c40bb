//! Buying, selling, equipping, using and handing over.

use super::turn::Turn;
use super::{GearVerb, Spot};
use crate::diagnostic::{Code, Key, Problem, closest};
use crate::eval::{Happened, Outcome, World};
use crate::game::*;
use crate::steps::{assign, frames, holdings, stacks};
use crate::value::{Arithmetic, Decimal, Ratio, Rounding};

/// A gear command, with its words read.
pub(super) struct Deal<'o> {
    pub verb: &'o GearVerb,
    pub thing: &'o str,
    pub count: Option<i64>,
    pub price: Option<i64>,
}

/// A thing by id or name. Where two share a name, the one that is held.
pub(crate) fn thing_named(world: &World, name: &str) -> Outcome<ThingId> {
    let game = world.game;
    let held = world.member().held.iter().map(|holding| holding.thing.value());
    let options: Vec<i64> = held.chain(game.things.indices().map(ThingId::value)).collect();
    let as_shown = || {
        options.iter().map(|&thing| ThingId::of(thing)).find(|&thing| Key::same(&game.things[thing].name, name.trim()))
    };
    game.thing(name)
        .or_else(as_shown)
        .or_else(|| world.find_option(name, &options, &Type::Thing).map(ThingId::of))
        .ok_or_else(|| {
            let problem =
                Problem::new(Code::UnknownName, format!("{} has no item or feature called `{name}`", game.name));
            let in_name = || {
                game.things
                    .iter()
                    .find(|thing| Key::new(&thing.name).split([' ', ',']).any(|word| *word == *Key::new(name)))
                    .map(|thing| &thing.id)
            };
            match closest(name, game.things.iter().map(|thing| &thing.id)).or_else(in_name) {
                Some(near) => problem.help(format!("did you mean `{near}`?")),
                None => {
                    problem.help("`rulekit shop SAVE` lists what is for sale, and `--custom` makes up something new")
                }
            }
        })
}

pub(super) fn deal(turn: &mut Turn, deal: &Deal) -> Outcome<()> {
    if let Some(count) = deal.count.filter(|&count| count < 0 || count == 0 && *deal.verb != GearVerb::Give) {
        return Err(Problem::refusal(format!("the count has to be at least 1, and {count} is not")));
    }
    turn.for_each(&turn.roster().select(turn.order.who.as_deref(), None)?, |turn| {
        match (thing_named(&turn.eval.world, deal.thing), deal.verb) {
            (Ok(thing), _) => deal_in(turn, thing, deal),
            (Err(_), GearVerb::MoveTo(_) | GearVerb::Give | GearVerb::Drop)
                if let Some(amount) = amount_in(turn, deal) =>
            {
                deal_in_money(turn, amount?, deal.verb)
            }
            (Err(unknown), GearVerb::Drop) => drop_leftover(turn, deal.thing).ok_or(unknown),
            (Err(unknown), _) => Err(unknown),
        }?;
        turn.finish()
    })
}

fn deal_in(turn: &mut Turn, id: ThingId, deal: &Deal) -> Outcome<()> {
    let (thing, count) = (&turn.eval.game().things[id], deal.count.unwrap_or(1));
    let (eval, it) = (&mut *turn.eval, id.value());
    let who = eval.world.name_of(eval.world.subject).to_owned();
    if !thing.is_item() && !matches!(deal.verb, GearVerb::Give | GearVerb::Drop | GearVerb::Use | GearVerb::Buy) {
        return Err(Problem::refusal(format!("{} is a feature, not an item", thing.name)));
    }
    match deal.verb {
        GearVerb::Buy | GearVerb::Give => {
            if thing.nature == Nature::Feature && eval.has(it)? || thing.nature != Nature::RankedFeature && count == 0 {
                return Err(Problem::refusal(if count == 0 {
                    "the count has to be at least 1".to_owned()
                } else {
                    format!("{who} has {} already", thing.name)
                }));
            }
            if !thing.is_item() {
                holdings::check_requirements(eval, it)?;
            }
            if *deal.verb == GearVerb::Buy {
                holdings::pay_for(eval, id, count, deal.price)?;
            }
            holdings::handle(eval, Handling::Give, &[it], count)
        }
        GearVerb::Drop if eval.world.member().find(it).is_none() && eval.has(it)? => {
            let rule = thing.when.map(|when| eval.game().sources.quote(eval.game().functions[when].body.span));
            Err(Problem::refusal(format!("{who} has {} for as long as {}", thing.name, rule.unwrap_or_default())))
        }
        GearVerb::Drop => holdings::handle(eval, Handling::Take, &[it], count),
        GearVerb::Sell => sell(turn, id, count, deal.price),
        GearVerb::Equip => {
            let before = eval.world.member().equipped(id);
            holdings::handle(eval, Handling::Equip, &[it], count)?;
            let is_same = eval.world.member().equipped(id) == before
                && eval.trace.as_ref().is_none_or(|trace| trace.events.is_empty());
            if is_same { Err(Problem::refusal(format!("{who} has {} equipped already", thing.name))) } else { Ok(()) }
        }
        GearVerb::Unequip if eval.world.member().equipped(id) == 0 => {
            Err(Problem::refusal(format!("{who} has no {} equipped", thing.name)))
        }
        GearVerb::Unequip => {
            stacks::unequip(eval, it, deal.count.unwrap_or(i64::MAX));
            Ok(())
        }
        GearVerb::Use => (0..count).try_for_each(|_| use_once(turn, id)),
        GearVerb::MoveTo(to) => hand_over(turn, id, count, to),
    }
}

fn use_once(turn: &mut Turn, id: ThingId) -> Outcome<()> {
    let (thing, eval) = (&turn.eval.game().things[id], &mut *turn.eval);
    if !eval.has(id.value())? {
        return Err(Problem::refusal(format!("{} has no {}", eval.world.name_of(eval.world.subject), thing.name)));
    }
    let routine = holdings::hook(eval, id, FieldId::ON_USE).ok_or_else(|| {
        Problem::refusal(format!("the rules have no steps for using {}", thing.name))
            .help("`equip` wears or wields it, and `drop` uses it up")
    })?;
    let it = eval.world.member().find(id.value()).map_or(id.value(), |index| eval.world.member().reference(index));
    holdings::check_requirements(eval, it)?;
    eval.charge(crate::limits::STEP_WORK)?;
    frames::push_hook(eval, routine, it, 0)?;
    turn.finish()
}

fn purse(turn: &Turn) -> Outcome<ValueId> {
    turn.eval.game().money.ok_or_else(|| Problem::refusal("this game has no money"))
}

fn sell(turn: &mut Turn, id: ThingId, count: i64, price: Option<i64>) -> Outcome<()> {
    let (game, money) = (turn.eval.game(), purse(turn)?);
    let listed = turn.eval.unseen(|eval| eval.field_if_any(id.value(), FieldId::PRICE))?;
    holdings::take(turn.eval, id.value(), count)?;
    let total = match (price, listed, game.sell_rate) {
        (Some(each), ..) => Arithmetic::Multiply.apply(each, count)?,
        (None, Some(each), Some(rate)) => Ratio::new(Arithmetic::Multiply.apply(each, count)?, 1)
            .apply(Arithmetic::Multiply, Ratio::new(rate.0, Decimal::SCALE))?
            .round(Rounding::Floor)?,
        (None, listed, _) => {
            let new = listed.map(|price| format!("; new, it costs {}", game.currency.show(price))).unwrap_or_default();
            return Err(Problem::refusal(format!("the rules do not say what {} sells for", game.things[id].name))
                .help(format!("name the price with `--price`{new}")));
        }
    };
    assign::add_to_stat(&mut *turn.eval, money, total)
}

fn receiver(turn: &Turn, to: &str) -> Outcome<MemberId> {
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

/// The thing keeps its state, and its `on_gain` does not run again.
fn hand_over(turn: &mut Turn, id: ThingId, count: i64, to: &str) -> Outcome<()> {
    let receiver = receiver(turn, to)?;
    let holdings = holdings::take(turn.eval, id.value(), count)?;
    turn.eval.as_member(receiver, |eval| {
        holdings.into_iter().try_for_each(|holding| stacks::stow(eval, holding).map(drop))?;
        eval.record(|_| Happened::Handled { handling: Handling::Give, thing: id, count });
        Ok(())
    })
}

/// The money that a deal names in place of a thing, if it does.
fn amount_in(turn: &Turn, deal: &Deal) -> Option<Outcome> {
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

fn deal_in_money(turn: &mut Turn, amount: i64, verb: &GearVerb) -> Outcome<()> {
    let (currency, money, me) = (&turn.eval.game().currency, purse(turn)?, turn.eval.world.subject);
    let changes = match verb {
        GearVerb::MoveTo(to) => vec![(me, -amount), (receiver(turn, to)?, amount)],
        GearVerb::Drop => vec![(me, -amount)],
        _ => vec![(me, amount)],
    };
    for (member, change) in changes {
        let purse = |turn: &Turn| turn.eval.world.run.members[member].stats[money.index()];
        let before = purse(turn);
        turn.eval.as_member(member, |eval| assign::add_to_stat(eval, money, change))?;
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

/// Drops a thing that the ruleset no longer has.
fn drop_leftover(turn: &mut Turn, name: &str) -> Option<()> {
    let member = turn.binding.number(turn.eval.world.subject);
    let is_named = |shown: &str| Key::loose(shown.split('×').next().unwrap_or_default()) == Key::loose(name);
    let index = turn.binding.leftovers.iter().position(|leftover| {
        leftover.member == member
            && matches!(leftover.spot, Spot::Item(_) | Spot::Feature(_))
            && is_named(&leftover.shown)
    })?;
    let dropped = turn.binding.leftovers.remove(index);
    turn.binding.bound.get_mut(turn.eval.world.subject)?.dropped.push(dropped.spot);
    turn.eval.record(|_| Happened::Told(Telling::Say, format!("loses {}", dropped.shown)));
    Some(())
}
