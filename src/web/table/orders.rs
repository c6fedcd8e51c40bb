//! From a form to the order that it stands for, if the visitor may give that order.

use serde::Deserialize;

use super::access::Access;
use super::seats::Leave;
use super::store::Moment;
use crate::diagnostic::Key;
use crate::play::{ADVANCE, Character, Command, CustomThing, GearVerb, Order};
use crate::value::Decimal;
use crate::view::{Entering, FormField, Held, Measure, MemberInfo, Throwing};
use crate::web::answer::Fault;
use crate::web::params::Params;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Action,
    Gain,
    Lose,
    Set,
    Assign,
    Spend,
    Restore,
    Use,
    Equip,
    Unequip,
    Drop,
    Sell,
    Move,
    Amend,
    Buy,
    Give,
    Invent,
    Pay,
    Split,
    Loot,
    Rename,
    Note,
    Strike,
    Retire,
    Return,
}

pub struct Orders<'o, 'p, 'g> {
    pub params: &'o Params,
    pub access: &'o Access,
    pub moment: &'o Moment,
    pub member: &'o MemberInfo,
    pub character: Character<'p, 'g>,
}

/// Dice and numbers alone, since a formula could tell of other members.
fn figure(text: &str) -> Result<String, Fault> {
    match Decimal::parse_whole(text) {
        Some(number) => Ok(number.to_string()),
        None if Throwing::new(text).is_ok_and(|sum| !sum.names_members()) => Ok(text.to_owned()),
        None => Err(Fault::refusal(format!("{} is neither a number nor dice", crate::text::clip(text, 30)))),
    }
}

fn gear(verb: GearVerb, thing: &str) -> Command {
    Command::Gear { verb, thing: thing.to_owned(), count: None, price: None, custom: None }
}

impl Orders<'_, '_, '_> {
    /// An amount, with its sign and coin from the fields beside it.
    fn amount(&self, field: &str, is_money: bool) -> Result<Option<String>, Fault> {
        let Some(text) = self.params.get(field) else { return Ok(None) };
        let is_negative = self.params.text(&format!("sign.{field}")) == "-";
        if !is_money {
            let is_plain = Decimal::parse(text).is_some();
            let figure = figure(text)?;
            return Ok(Some(match (is_negative, is_plain) {
                (false, _) => figure,
                (true, true) => format!("-{}", figure.trim_start_matches(['-', '+'])),
                (true, false) => format!("-({figure})"),
            }));
        }
        let has_coin = text.contains(char::is_alphabetic);
        let text =
            if has_coin { text.to_owned() } else { format!("{text} {}", self.params.text(&format!("coin.{field}"))) };
        self.moment.campaign.rules().game().currency.read(text.trim())?;
        Ok(Some(text.trim().to_owned()))
    }

    fn needed_amount(&self, is_money: bool) -> Result<String, Fault> {
        self.amount("amount", is_money)?.ok_or_else(|| Fault::refusal("fill in how much"))
    }

    fn answer(
        &self,
        FormField { name, takes, has_default, .. }: &FormField,
    ) -> Result<Option<(String, String)>, Fault> {
        let field = format!("in.{name}");
        let text = match takes {
            // A box that is not ticked sends nothing, so a form says which boxes it had.
            Entering::Flag { is_on } => {
                self.params.get(&field).filter(|&given| !has_default || (given == "true") != *is_on).map(str::to_owned)
            }
            Entering::Number { .. } | Entering::Dice => self.amount(&field, false)?,
            Entering::Money => self.amount(&field, true)?,
            Entering::Pick { options } => match self.params.get(&field) {
                Some(given) if !options.iter().any(|option| option.answer == given) && !self.params.has("force") => {
                    return Err(Fault::stale(&format!("{} is not an option now", crate::text::clip(given, 30))));
                }
                given => given.map(str::to_owned),
            },
            Entering::Fixed { .. } | Entering::Text => self.params.get(&field).map(str::to_owned),
        };
        Ok(text.map(|text| (name.clone(), text)))
    }

    fn action(&mut self) -> Result<Order, Fault> {
        let form = self.character.form(self.params.text("action"))?;
        let answers =
            form.fields.iter().filter_map(|field| self.answer(field).transpose()).collect::<Result<_, _>>()?;
        let command =
            if Key::same(&form.name, ADVANCE) { Command::Advance { once: true } } else { Command::Do(form.name) };
        Ok(Order { answers, ..command.into() })
    }

    fn adjust(&mut self, verb: Verb) -> Result<Command, Fault> {
        let stat = self.character.adjustable(self.params.text("stat")).ok_or(Fault::NotFound)?;
        if !stat.is_resource {
            self.access.check_overrule()?;
        }
        if verb == Verb::Set && self.params.text("was") != stat.stored.trim() {
            return Err(Fault::stale(&format!("it has just been changed to {}", stat.stored)));
        }
        let amount = match stat.measure {
            Measure::Number | Measure::Decimal => self.needed_amount(false)?,
            Measure::Purse | Measure::Money => self.needed_amount(true)?,
            Measure::Flag => (self.params.text("amount") == "true").to_string(),
            Measure::Text if !self.params.text("amount").contains(['"', '{', '}', '\\']) => {
                format!("\"{}\"", self.params.text("amount"))
            }
            Measure::Text => {
                return Err(Fault::refusal("this text cannot have a double quote, a brace or a backslash"));
            }
            Measure::Other => self.access.check_master().and(self.params.needed("amount", "the new value"))?.to_owned(),
        };
        Ok(match (verb, stat.measure) {
            (Verb::Gain, Measure::Purse) => gear(GearVerb::Give, &amount),
            (Verb::Lose, Measure::Purse) => gear(GearVerb::Pay, &amount),
            (Verb::Gain, _) => Command::Assign(format!("{} += {amount}", stat.name)),
            (Verb::Lose, _) => Command::Assign(format!("{} -= {amount}", stat.name)),
            _ => Command::Assign(format!("{} = {amount}", stat.name)),
        })
    }

    fn held(&mut self) -> Result<Held, Fault> {
        self.character
            .held(&self.params.text("topic").into())?
            .ok_or_else(|| Fault::stale("that has just gone, or changed"))
    }

    /// It counts from what the save has now, so two at once are both counted.
    fn gauge(&mut self, verb: Verb) -> Result<Order, Fault> {
        let held = self.held()?;
        let gauge = held.gauges.iter().find(|gauge| gauge.state == self.params.text("state")).ok_or(Fault::NotFound)?;
        let count = self.params.number::<u32>("count")?.map_or(1, i64::from);
        let wanted = if (verb == Verb::Spend) == gauge.is_uses {
            gauge.value - count
        } else {
            gauge.value.saturating_add(count)
        };
        Ok(Order {
            state: vec![(gauge.state.clone(), wanted.to_string())],
            ..gear(GearVerb::Amend, &held.typed).into()
        })
    }

    fn receiver(&self) -> Result<&MemberInfo, Fault> {
        let receiver = self.params.number("to")?.and_then(|number| self.moment.member(number));
        let receiver = receiver.ok_or_else(|| Fault::refusal("choose who gets it"))?;
        // A player can take from the party's stock, but not deal it out.
        if !self.access.controls(self.member.number) {
            self.access.check_controls(receiver)?;
        }
        Ok(receiver)
    }

    /// Nothing where the form has no more than a name.
    fn custom(&self) -> Result<Option<CustomThing>, Fault> {
        let words = |name| {
            self.params
                .text(name)
                .split([',', ';'])
                .map(str::trim)
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect()
        };
        let like = self.params.get("like").map(|like| ("like".to_owned(), like.to_owned()));
        if !["like", "bonuses", "tags", "slots", "fields", "feature"].iter().any(|name| self.params.has(name)) {
            return Ok(None);
        }
        self.access.check_master()?;
        Ok(Some(CustomThing {
            is_feature: self.params.has("feature"),
            bonuses: self.params.pairs("bonuses")?,
            tags: words("tags"),
            slots: words("slots"),
            fields: like.into_iter().chain(self.params.pairs("fields")?).collect(),
        }))
    }

    fn deal(&mut self, verb: Verb) -> Result<Order, Fault> {
        let held = (!matches!(verb, Verb::Buy | Verb::Give | Verb::Invent)).then(|| self.held()).transpose()?;
        let offered = matches!(verb, Verb::Buy | Verb::Give)
            .then(|| self.character.ware(self.params.text("thing")))
            .transpose()?;
        let known = held.as_ref().map(|held| &*held.typed).or(offered.as_ref().map(|offered| &*offered.id));
        let thing = known.map_or_else(|| self.params.needed("thing", "its name"), Ok)?.to_owned();
        let (price, mut state) = (self.amount("price", true)?, self.params.pairs("with")?);
        let is_open_price = verb == Verb::Sell && held.as_ref().is_some_and(|held| !held.has_price);
        let is_feature = held
            .as_ref()
            .map_or_else(|| offered.as_ref().is_some_and(|offered| !offered.is_item), |held| !held.is_item);
        // A feature comes from the rules or from the game master, unless it is one that a player writes.
        let is_written = held.as_ref().is_some_and(|held| held.own_name.is_some())
            || offered.is_some_and(|offered| offered.is_named);
        if price.is_some() && !is_open_price
            || !state.is_empty()
            || is_feature && !is_written && matches!(verb, Verb::Give | Verb::Drop)
        {
            self.access.check_overrule()?;
        }
        state.extend(self.params.get("name").map(|name| ("name".to_owned(), name.to_owned())));
        let custom = match verb {
            Verb::Invent => Some(self.custom()?.unwrap_or_default()),
            Verb::Amend => self.custom()?.or_else(|| price.as_ref().map(|_| CustomThing::default())),
            _ => None,
        };
        let verb = match verb {
            Verb::Use => GearVerb::Use,
            Verb::Equip => {
                self.params.get("place").map_or(GearVerb::Equip, |place| GearVerb::EquipIn(place.to_owned()))
            }
            Verb::Unequip => GearVerb::Unequip,
            Verb::Drop => GearVerb::Drop,
            Verb::Sell => GearVerb::Sell,
            Verb::Move => GearVerb::MoveTo(self.receiver()?.who.clone()),
            Verb::Amend => GearVerb::Amend,
            Verb::Buy => GearVerb::Buy,
            _ => GearVerb::Give,
        };
        let count = self.params.number("count")?.filter(|&count| count != 1);
        Ok(Order { state, ..Command::Gear { verb, thing, count, price, custom }.into() })
    }

    fn strike(&self) -> Result<Command, Fault> {
        let number = self.params.number::<usize>("number")?.unwrap_or(0);
        let note = number.checked_sub(1).and_then(|index| self.moment.campaign.notes(self.member.number).get(index));
        let is_same = |note: &&String| crate::web::host::digest(note).to_string() == self.params.text("was");
        note.filter(is_same)
            .map(|_| Command::StrikeNote(number))
            .ok_or_else(|| Fault::stale("the notes have just changed"))
    }

    fn command(&mut self, verb: Verb) -> Result<Order, Fault> {
        let params = self.params;
        if matches!(verb, Verb::Assign | Verb::Split | Verb::Loot | Verb::Retire | Verb::Return) {
            self.access.check_master()?;
        }
        Ok(match verb {
            Verb::Action => self.action()?,
            Verb::Gain | Verb::Lose | Verb::Set => self.adjust(verb)?.into(),
            Verb::Assign => Command::Assign(params.needed("formula", "what to set")?.to_owned()).into(),
            Verb::Spend | Verb::Restore => self.gauge(verb)?,
            Verb::Use
            | Verb::Equip
            | Verb::Unequip
            | Verb::Drop
            | Verb::Sell
            | Verb::Move
            | Verb::Amend
            | Verb::Buy
            | Verb::Give
            | Verb::Invent => self.deal(verb)?,
            Verb::Pay => gear(GearVerb::MoveTo(self.receiver()?.who.clone()), &self.needed_amount(true)?).into(),
            Verb::Split => {
                let from = params
                    .number("from")?
                    .map(|number| self.moment.member(number).ok_or(Fault::NotFound))
                    .transpose()?;
                gear(GearVerb::Split(from.map(|from| from.who.clone())), &self.needed_amount(true)?).into()
            }
            Verb::Loot => gear(GearVerb::MoveTo(self.receiver()?.who.clone()), "everything").into(),
            Verb::Rename => Command::Rename(params.needed("name", "the new name")?.to_owned()).into(),
            Verb::Note => Command::Note(params.needed("words", "the note")?.to_owned()).into(),
            Verb::Strike => self.strike()?.into(),
            Verb::Retire => Command::Retire.into(),
            Verb::Return => Command::Return.into(),
        })
    }

    pub fn order(mut self, verb: Verb) -> Result<Order, Fault> {
        let is_shared_stat =
            matches!(verb, Verb::Gain | Verb::Lose | Verb::Set) && self.member.number == super::access::PARTY;
        let is_shared_action = verb == Verb::Action && self.access.may(Leave::Reach);
        if !(self.access.shares(self.member.number)
            && (matches!(verb, Verb::Move | Verb::Pay) || is_shared_stat || is_shared_action))
        {
            self.access.check_controls(self.member)?;
        }
        let force = self.params.has("force");
        if force {
            self.access.check_overrule()?;
        }
        let who = match self.params.get("whom") {
            Some(whom @ ("all" | "everyone")) => self.access.check_master().map(|()| whom.to_owned())?,
            _ => self.member.who.clone(),
        };
        Ok(Order { who: Some(who), force, ..self.command(verb)? })
    }
}
