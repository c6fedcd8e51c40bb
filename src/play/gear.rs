//! Buying, selling, equipping, using and handing over.

use super::{GearVerb, Order, Party, Spot};
use crate::diagnostic::{Code, Key, Problem, closest};
use crate::eval::{Happened, Outcome};
use crate::game::*;
use crate::value::{Arithmetic, Decimal, Ratio, Rounding};

/// A gear command, with its words read.
pub(super) struct Deal<'o> {
    pub verb: &'o GearVerb,
    pub thing: &'o str,
    pub count: Option<i64>,
    pub price: Option<i64>,
}

impl Party<'_> {
    /// A thing by id or name. Where two share a name, the one that is held.
    pub(crate) fn thing_named(&self, name: &str) -> Outcome<ThingId> {
        let (game, machine) = (self.game(), &self.machine);
        let held = machine.member().held.iter().map(|holding| holding.thing.value());
        let options: Vec<i64> = held.chain(game.things.indices().map(ThingId::value)).collect();
        let as_shown = || {
            options
                .iter()
                .map(|&thing| ThingId::of(thing))
                .find(|&thing| Key::same(&game.things[thing].name, name.trim()))
        };
        game.thing(name)
            .or_else(as_shown)
            .or_else(|| machine.find_option(name, &options, &Type::Thing).map(ThingId::of))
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
                    None => problem
                        .help("`rulekit shop SAVE` lists what is for sale, and `--custom` makes up something new"),
                }
            })
    }

    pub(super) fn deal(&mut self, deal: &Deal, order: &Order) -> Outcome<()> {
        if let Some(count) = deal.count.filter(|&count| count < 0 || count == 0 && *deal.verb != GearVerb::Give) {
            return Err(Problem::refusal(format!("the count has to be at least 1, and {count} is not")));
        }
        self.for_each(&self.select(order.who.as_deref(), None)?, |party| {
            match (party.thing_named(deal.thing), deal.verb) {
                (Ok(thing), _) => party.deal_in(thing, deal),
                (Err(_), GearVerb::MoveTo(_) | GearVerb::Give | GearVerb::Drop)
                    if let Some(amount) = party.amount_in(deal) =>
                {
                    party.deal_in_money(amount?, deal.verb)
                }
                (Err(unknown), GearVerb::Drop) => party.drop_leftover(deal.thing).ok_or(unknown),
                (Err(unknown), _) => Err(unknown),
            }?;
            party.machine.finish()
        })
    }

    fn deal_in(&mut self, id: ThingId, deal: &Deal) -> Outcome<()> {
        let (thing, count) = (&self.game().things[id], deal.count.unwrap_or(1));
        let (machine, it) = (&mut self.machine, id.value());
        let who = machine.name_of(machine.subject).to_owned();
        if !thing.is_item() && !matches!(deal.verb, GearVerb::Give | GearVerb::Drop | GearVerb::Use | GearVerb::Buy) {
            return Err(Problem::refusal(format!("{} is a feature, not an item", thing.name)));
        }
        match deal.verb {
            GearVerb::Buy | GearVerb::Give => {
                if thing.nature == Nature::Feature && machine.has(it)?
                    || thing.nature != Nature::RankedFeature && count == 0
                {
                    return Err(Problem::refusal(if count == 0 {
                        "the count has to be at least 1".to_owned()
                    } else {
                        format!("{who} has {} already", thing.name)
                    }));
                }
                if !thing.is_item() {
                    machine.check_requirements(it)?;
                }
                if *deal.verb == GearVerb::Buy {
                    machine.pay_for(id, count, deal.price)?;
                }
                machine.handle(Handling::Give, &[it], count)
            }
            GearVerb::Drop if machine.member().find(it).is_none() && machine.has(it)? => {
                let rule = thing.when.map(|when| machine.game.sources.quote(machine.game.functions[when].body.span));
                Err(Problem::refusal(format!("{who} has {} for as long as {}", thing.name, rule.unwrap_or_default())))
            }
            GearVerb::Drop => machine.handle(Handling::Take, &[it], count),
            GearVerb::Sell => self.sell(id, count, deal.price),
            GearVerb::Equip => {
                let before = machine.member().equipped(id);
                machine.handle(Handling::Equip, &[it], count)?;
                let is_same = machine.member().equipped(id) == before
                    && machine.trace.as_ref().is_none_or(|trace| trace.events.is_empty());
                if is_same {
                    Err(Problem::refusal(format!("{who} has {} equipped already", thing.name)))
                } else {
                    Ok(())
                }
            }
            GearVerb::Unequip if machine.member().equipped(id) == 0 => {
                Err(Problem::refusal(format!("{who} has no {} equipped", thing.name)))
            }
            GearVerb::Unequip => {
                machine.unequip(it, deal.count.unwrap_or(i64::MAX));
                Ok(())
            }
            GearVerb::Use => (0..count).try_for_each(|_| self.use_once(id)),
            GearVerb::MoveTo(to) => self.hand_over(id, count, to),
        }
    }

    fn use_once(&mut self, id: ThingId) -> Outcome<()> {
        let (thing, machine) = (&self.game().things[id], &mut self.machine);
        if !machine.has(id.value())? {
            return Err(Problem::refusal(format!("{} has no {}", machine.name_of(machine.subject), thing.name)));
        }
        let routine = machine.hook(id, FieldId::ON_USE).ok_or_else(|| {
            Problem::refusal(format!("the rules have no steps for using {}", thing.name))
                .help("`equip` wears or wields it, and `drop` uses it up")
        })?;
        let it = machine.member().find(id.value()).map_or(id.value(), |index| machine.member().reference(index));
        machine.check_requirements(it)?;
        machine.charge(crate::limits::STEP_WORK)?;
        machine.push_hook(routine, it, 0)?;
        machine.finish()
    }

    fn purse(&self) -> Outcome<ValueId> {
        self.game().money.ok_or_else(|| Problem::refusal("this game has no money"))
    }

    fn sell(&mut self, id: ThingId, count: i64, price: Option<i64>) -> Outcome<()> {
        let (game, money) = (self.game(), self.purse()?);
        let listed = self.machine.unseen(|machine| machine.field_if_any(id.value(), FieldId::PRICE))?;
        self.machine.take(id.value(), count)?;
        let total = match (price, listed, game.sell_rate) {
            (Some(each), ..) => Arithmetic::Multiply.apply(each, count)?,
            (None, Some(each), Some(rate)) => Ratio::new(Arithmetic::Multiply.apply(each, count)?, 1)
                .apply(Arithmetic::Multiply, Ratio::new(rate.0, Decimal::SCALE))?
                .round(Rounding::Floor)?,
            (None, listed, _) => {
                let new =
                    listed.map(|price| format!("; new, it costs {}", game.currency.show(price))).unwrap_or_default();
                return Err(Problem::refusal(format!("the rules do not say what {} sells for", game.things[id].name))
                    .help(format!("name the price with `--price`{new}")));
            }
        };
        self.machine.add_to_stat(money, total)
    }

    fn receiver(&self, to: &str) -> Outcome<MemberId> {
        let receiver = self.find_active(to)?;
        if receiver == self.machine.subject {
            return Err(Problem::refusal(format!(
                "{} is both the giver and the receiver",
                self.machine.name_of(receiver)
            ))
            .help("name the giver with `--who`"));
        }
        Ok(receiver)
    }

    /// The thing keeps its state, and its `on_gain` does not run again.
    fn hand_over(&mut self, id: ThingId, count: i64, to: &str) -> Outcome<()> {
        let receiver = self.receiver(to)?;
        let holdings = self.machine.take(id.value(), count)?;
        self.machine.as_member(receiver, |machine| {
            holdings.into_iter().try_for_each(|holding| machine.stow(holding).map(drop))?;
            machine.record(|_| Happened::Handled { handling: Handling::Give, thing: id, count });
            Ok(())
        })
    }

    /// The money that a deal names in place of a thing, if it does.
    fn amount_in(&self, deal: &Deal) -> Option<Outcome> {
        let currency = &self.game().currency;
        let is_word = Key::same(deal.thing, "money");
        let names_coin =
            deal.thing.split(|c: char| !c.is_alphabetic() && c != '_').any(|word| currency.coin(word).is_some());
        let is_figure = deal.thing.starts_with(|c: char| c.is_ascii_digit())
            && (names_coin || !deal.thing.contains(char::is_alphabetic));
        let times = |each| Ok(Arithmetic::Multiply.apply(each, deal.count.unwrap_or(1))?);
        self.game().money?;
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

    fn deal_in_money(&mut self, amount: i64, verb: &GearVerb) -> Outcome<()> {
        let (currency, money, me) = (&self.game().currency, self.purse()?, self.machine.subject);
        let changes = match verb {
            GearVerb::MoveTo(to) => vec![(me, -amount), (self.receiver(to)?, amount)],
            GearVerb::Drop => vec![(me, -amount)],
            _ => vec![(me, amount)],
        };
        for (member, change) in changes {
            let purse = |party: &Self| party.machine.run.members[member].stats[money.index()];
            let before = purse(self);
            self.machine.as_member(member, |machine| machine.add_to_stat(money, change))?;
            // A bound on a purse would otherwise make or lose money.
            if purse(self).checked_sub(before) != Some(change) {
                return Err(Problem::refusal(format!(
                    "{} has {}, and that would pass the bounds of the purse",
                    self.machine.name_of(member),
                    currency.show(before)
                )));
            }
        }
        Ok(())
    }

    /// Drops a thing that the ruleset no longer has.
    fn drop_leftover(&mut self, name: &str) -> Option<()> {
        let member = self.number(self.machine.subject);
        let is_named = |shown: &str| Key::loose(shown.split('×').next().unwrap_or_default()) == Key::loose(name);
        let index = self.leftovers.iter().position(|leftover| {
            leftover.member == member
                && matches!(leftover.spot, Spot::Item(_) | Spot::Feature(_))
                && is_named(&leftover.shown)
        })?;
        let dropped = self.leftovers.remove(index);
        self.bound.get_mut(self.machine.subject)?.dropped.push(dropped.spot);
        self.machine.record(|_| Happened::Told(Telling::Say, format!("loses {}", dropped.shown)));
        Some(())
    }
}
