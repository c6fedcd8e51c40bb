//! Buying, selling, equipping, using and handing over.

use super::meant::{counted, guessed, meant};
use super::paying::{self, purse, receiver};
use super::turn::{Deal, Turn};
use super::{GearVerb, Spot};
use crate::diagnostic::{Code, Key, Problem};
use crate::eval::{Happened, Outcome, World};
use crate::game::*;
use crate::steps::equipping::{self, Inside};
use crate::steps::holdings::Wishes;
use crate::steps::{assign, containers, frames, holdings, stacks, state};
use crate::value::{Arithmetic, Decimal, Ratio, Rounding};

/// State as it is typed.
fn read_state(world: &mut World, thing: &Thing, typed: &[(String, String)]) -> Outcome<Vec<(FieldId, i64)>> {
    let game = world.game;
    let can_be_set = |&field: &FieldId| {
        game.fields[field].is_state && (!game.own_state.has(field) || game.own_state.name == Some(field))
    };
    let own = || thing.fields.iter().map(|&(field, _)| field).filter(can_be_set);
    let read = |(name, text): &(String, String)| {
        let field = own().find(|&field| Key::loose(&game.fields[field].name) == Key::loose(name)).ok_or_else(|| {
            let problem =
                Problem::new(Code::UnknownName, format!("a copy of {} has no `{name}` of its own", thing.name));
            problem
                .among(name, own().map(|field| &game.fields[field].name))
                .or_help("for one that differs, use `give --custom --like`")
        })?;
        Ok((field, world.read(text, &game.fields[field].ty)?))
    };
    typed.iter().map(read).collect()
}

pub(super) fn deal(turn: &mut Turn, deal: &Deal) -> Outcome<()> {
    let (roster, who) = (turn.roster(), turn.order.who.as_deref());
    let members = match deal.verb {
        GearVerb::Split(from) => return paying::split(turn, deal, from.as_deref()),
        // The fallen can be looted.
        GearVerb::MoveTo(_) => roster.select_even_retired(who)?,
        _ => roster.select(who, None)?,
    };
    turn.for_each(&members, |turn| deal_as_typed(turn, deal).and_then(|()| turn.finish()))
}

/// The words are a thing's whole name, money, a count and a name, or a part of a name, in that order.
fn deal_as_typed(turn: &mut Turn, deal: &Deal) -> Outcome<()> {
    if let Some(count) = deal.count.filter(|&count| count < 0 || count == 0 && *deal.verb != GearVerb::Give) {
        return Err(Problem::refusal(format!("the count has to be at least 1, and {count} is not")));
    }
    if *deal.verb == GearVerb::Pay {
        return paying::deal(turn, paying::amount(turn, deal)?, deal);
    }
    let unknown = match meant(&turn.eval.world, deal.thing, deal.verb) {
        Ok(thing) => return deal_in(turn, thing, deal),
        Err(unknown) => unknown,
    };
    let lets_go = matches!(deal.verb, GearVerb::MoveTo(_) | GearVerb::Drop);
    let money = (lets_go || *deal.verb == GearVerb::Give).then(|| paying::amount_in(turn, deal)).flatten();
    match (money, counted(deal.thing).filter(|_| deal.count.is_none())) {
        (Some(Ok(amount)), _) => paying::deal(turn, amount, deal),
        (money, Some((count, thing))) => {
            deal_as_typed(turn, &Deal { thing, count: Some(count), ..*deal }).map_err(|problem| {
                money.and_then(Result::err).filter(|_| problem.code == Code::UnknownName).unwrap_or(problem)
            })
        }
        (Some(Err(problem)), None) => Err(problem),
        (None, None) if unknown.code != Code::UnknownName => Err(unknown),
        (None, None) if lets_go && Key::same(deal.thing, "everything") => let_all_go(turn, deal),
        (None, None) if *deal.verb == GearVerb::Drop && drop_leftover(turn, deal.thing).is_some() => Ok(()),
        (None, None) => {
            let thing = guessed(&turn.eval.world, deal.thing, deal.verb).unwrap_or(Err(unknown))?;
            deal_in(turn, thing, deal)
        }
    }
}

/// Every item but those that stay, such as a wound, and where they go to a member who has a purse, the money too.
fn let_all_go(turn: &mut Turn, deal: &Deal) -> Outcome<()> {
    let game = turn.eval.game();
    for _ in 0..turn.eval.world.member().held.len() {
        let member = turn.eval.world.member();
        let items = (0..member.held.len()).filter(|&index| {
            let thing = &game.things[member.held[index].thing];
            thing.is_item() && !thing.is_only_when && !thing.stays
        });
        // A container takes its contents with it.
        let next = items.min_by_key(|&index| game.things[member.held[index].thing].container.is_none());
        let Some((it, count)) = next.map(|index| (member.reference(index), member.held[index].count)) else { break };
        deal_in(turn, it, &Deal { count: Some(count), ..*deal })?;
        turn.finish()?;
    }

    let (GearVerb::MoveTo(to), Some(money)) = (deal.verb, game.money) else { return Ok(()) };
    let has_purse = |member: MemberId| {
        Some(turn.eval.world.run.members[member].stats[money.index()]).filter(|&purse| purse != crate::value::UNSET)
    };
    let can_take = has_purse(receiver(turn, to)?).is_some();
    match has_purse(turn.eval.world.subject).filter(|&purse| purse > 0 && can_take) {
        Some(amount) => paying::deal(turn, amount, deal),
        None => Ok(()),
    }
}

fn deal_in(turn: &mut Turn, it: i64, deal: &Deal) -> Outcome<()> {
    let (eval, id) = (&mut *turn.eval, ThingId::of(it));
    let (thing, count) = (&eval.game().things[id], deal.count.unwrap_or(1));
    let state = read_state(&mut eval.world, thing, deal.state)?;
    let who = eval.world.name_of(eval.world.subject).to_owned();
    if !thing.is_item()
        && !matches!(deal.verb, GearVerb::Give | GearVerb::Drop | GearVerb::Use | GearVerb::Buy | GearVerb::Amend)
    {
        return Err(Problem::refusal(format!("{} is a feature, not an item", thing.name)));
    }
    if matches!(deal.verb, GearVerb::Drop | GearVerb::Sell | GearVerb::Unequip | GearVerb::MoveTo(_)) && eval.has(it)? {
        equipping::check_can_go(&eval.world, id)?;
    }
    match deal.verb {
        GearVerb::Buy | GearVerb::Give => {
            if thing.nature == Nature::Feature && !thing.is_named && eval.has(it)?
                || thing.nature != Nature::RankedFeature && count == 0
            {
                return Err(Problem::refusal(if count == 0 {
                    "the count has to be at least 1".to_owned()
                } else {
                    format!("{who} has {} already", thing.name)
                }));
            }
            if !thing.is_item() {
                equipping::check_requirements(eval, it)?;
            }
            let mut pieces = count;
            if *deal.verb == GearVerb::Buy {
                holdings::pay_for(eval, id, count, deal.price)?;
                pieces = Arithmetic::Multiply.apply(count, thing.sold_in)?;
            }
            holdings::handle(eval, Handling::Give, &[it], pieces, Wishes { state: &state, ..Wishes::default() })
        }
        GearVerb::Amend => state.into_iter().try_for_each(|(field, value)| state::set(eval, it, field, value)),
        GearVerb::Drop if (thing.is_only_when || eval.world.member().find(it).is_none()) && eval.has(it)? => {
            let rule = thing.when.map(|when| eval.game().sources.quote(eval.game().functions[when].body.span));
            Err(Problem::refusal(format!("{who} has {} for as long as {}", thing.name, rule.unwrap_or_default())))
        }
        GearVerb::Drop => holdings::handle(eval, Handling::Take, &[it], count, Wishes::default()),
        GearVerb::Sell => sell(turn, it, count, deal.price),
        GearVerb::Equip => equip(turn, it, count, None),
        GearVerb::EquipIn(place) => equip(turn, it, count, Some(place)),
        GearVerb::Unequip => {
            let before = eval.world.member().clone();
            stacks::unequip(eval, it, deal.count.unwrap_or(i64::MAX));
            if *eval.world.member() == before {
                containers::unpack(eval, it, deal.count.unwrap_or(i64::MAX));
            }
            if *eval.world.member() == before {
                Err(Problem::refusal(format!("{who} has no {} equipped", thing.name)))
            } else {
                Ok(())
            }
        }
        GearVerb::Pay | GearVerb::Split(_) => Ok(()),
        GearVerb::Use => (0..count).try_for_each(|_| use_once(turn, it)),
        GearVerb::MoveTo(to) => {
            let was_in_slot = eval.world.subject == MemberId::PARTY || eval.world.member().equipped(id) > 0;
            let receiver = receiver(turn, to)?;
            let pieces = hand_over(turn, it, count, receiver)?;
            // What has a choice of slots is carried in one, so it takes one that is free.
            let usable = |eval: &mut crate::eval::Evaluator, copy| match eval.unmet_requirement(copy)? {
                None if thing.ways.len() > 1 && receiver != MemberId::PARTY && was_in_slot => {
                    equipping::equip(eval, copy, 1, Inside::Any)
                }
                _ => Ok(()),
            };
            turn.eval.as_member(receiver, |eval| pieces.into_iter().try_for_each(|copy| usable(eval, copy)))
        }
    }
}

fn equip(turn: &mut Turn, it: i64, count: i64, place: Option<&str>) -> Outcome<()> {
    let eval = &mut *turn.eval;
    let (game, thing) = (eval.game(), &eval.game().things[ThingId::of(it)]);
    let is_slot = |name: &str| thing.slots().any(|slot| Key::loose(&game.slots[slot].name) == Key::loose(name));
    let container =
        place.filter(|name| !is_slot(name)).and_then(|name| meant(&eval.world, name, &GearVerb::Equip).ok());
    if container.is_some() {
        equipping::check_can_go(&eval.world, ThingId::of(it))?;
    }
    let inside = container.map(Inside::Container).or(place.map(Inside::Slot)).unwrap_or_default();
    let before = eval.world.member().clone();
    holdings::handle(eval, Handling::Equip, &[it], count, Wishes { inside, ..Wishes::default() })?;
    let (member, who) = (eval.world.member(), eval.world.name_of(eval.world.subject));
    let has_spare = member.copy(it).map_or(member.equipped(ThingId::of(it)) < member.count(ThingId::of(it)), |copy| {
        member.held[copy].equipped == 0
    });
    match (*member == before, has_spare && thing.ways.len() > 1) {
        (false, _) => Ok(()),
        (true, false) => Err(Problem::refusal(format!("{who} has {} equipped already", thing.name))),
        (true, true) => {
            let ways = crate::diagnostic::words::names(thing.ways.iter().map(|way| &way.name), "or");
            Err(Problem::refusal(format!("{who} has no room for {}", thing.name))
                .help(format!("make some, or push something out with `--in` and {ways}")))
        }
    }
}

fn use_once(turn: &mut Turn, it: i64) -> Outcome<()> {
    let id = ThingId::of(it);
    let (thing, eval) = (&turn.eval.game().things[id], &mut *turn.eval);
    if !eval.has(id.value())? {
        return Err(Problem::refusal(format!("{} has no {}", eval.world.name_of(eval.world.subject), thing.name)));
    }
    let routine = holdings::hook(eval, id, FieldId::ON_USE).ok_or_else(|| {
        Problem::refusal(format!("the rules have no steps for using {}", thing.name))
            .help("`equip` wears or wields it, and `drop` uses it up")
    })?;
    let it = if it == id.value() { first_with_uses(eval, id)?.unwrap_or(it) } else { it };
    let it = eval.world.member().find(it).map_or(id.value(), |index| eval.world.member().reference(index));
    equipping::check_requirements(eval, it)?;
    eval.charge(crate::limits::STEP_WORK)?;
    frames::push_hook(eval, routine, it, 0)?;
    turn.finish()
}

/// Of copies that are not told apart, the first that has a use left.
fn first_with_uses(eval: &mut crate::eval::Evaluator, thing: ThingId) -> Outcome<Option<i64>> {
    let game = eval.game();
    'copies: for copy in eval.world.member().copies(thing).collect::<Vec<_>>() {
        for &(field, _) in &game.things[thing].fields {
            if game.gauge(copy, field).is_some_and(|gauge| gauge.is_uses)
                && eval.unseen(|eval| eval.field(copy, field))? == 0
            {
                continue 'copies;
            }
        }
        return Ok(Some(copy));
    }
    Ok(None)
}

fn sell(turn: &mut Turn, it: i64, count: i64, price: Option<i64>) -> Outcome<()> {
    let id = ThingId::of(it);
    let (game, money) = (turn.eval.game(), purse(turn)?);
    let listed = turn.eval.unseen(|eval| eval.field_if_any(it, FieldId::PRICE))?;
    holdings::take(turn.eval, it, count)?;
    let total = match (price, listed, game.sell_rate) {
        (Some(each), ..) => Arithmetic::Multiply.apply(each, count)?,
        (None, Some(each), Some(rate)) => Ratio::new(Arithmetic::Multiply.apply(each, count)?, game.things[id].sold_in)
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

/// The thing keeps its state and contents, and its `on_gain` does not run again. Gives what each piece is now.
fn hand_over(turn: &mut Turn, it: i64, count: i64, receiver: MemberId) -> Outcome<Vec<i64>> {
    let (id, mut pieces) = (ThingId::of(it), Vec::new());
    let is_container = turn.eval.game().things[id].container.is_some();
    for count in
        if is_container { vec![1; count.min(crate::limits::HOLDINGS as i64 + 1) as usize] } else { vec![count] }
    {
        let taken = holdings::take(turn.eval, it, count)?;
        let name = taken
            .first()
            .and_then(|first| turn.eval.world.own_name(first))
            .unwrap_or(&turn.eval.game().things[id].name)
            .to_owned();
        for holding in taken {
            let (old, mut contents) = (turn.eval.world.contents(&holding).to_vec(), Vec::new());
            for run in old.chunk_by(PartialEq::eq) {
                contents.extend(crate::limits::with_stack(|| hand_over(turn, run[0], run.len() as i64, receiver))?);
            }
            let count = holding.count.min(crate::limits::LIST_LENGTH as i64);
            turn.eval.as_member(receiver, |eval| {
                let index = stacks::stow(eval, holding)?;
                containers::set_contents(&mut eval.world, index, contents);
                pieces.extend((0..count).map(|_| eval.world.member().reference(index)));
                Ok::<_, Problem>(())
            })?;
        }
        turn.eval.as_member(receiver, |eval| {
            eval.record(|_| Happened::Handled { handling: Handling::Give, thing: id, count, name })
        });
    }
    Ok(pieces)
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
