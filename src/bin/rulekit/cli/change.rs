//! The commands that change a save. Each is only a way to write an [`Order`].

use std::path::PathBuf;

use clap::Args;

use super::flags::{self, DiceFlags, Pair};
use super::saves::{self, LockedSave};
use super::{Done, list, output, prompt};
use rulekit::{Asks, Command, CustomThing, GearVerb, Order};

#[derive(clap::Subcommand, Debug)]
#[command(defer = true)]
pub enum Change {
    /// Run one of the ruleset's actions, or set a stat; with neither, list the actions
    Do {
        #[command(flatten)]
        target: Target,
        /// An action's name, or an assignment such as "money += 20"
        action: Option<String>,
        #[command(flatten)]
        answers: Answers,
    },
    /// Take the levels, or other advances, that are due
    Advance {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        answers: Answers,
        /// Take only one
        #[arg(long)]
        once: bool,
    },
    /// Buy an item
    Buy {
        #[command(flatten)]
        gear: Gear,
        /// The price of each, in place of the ruleset's
        #[arg(long, value_name = "MONEY")]
        price: Option<String>,
        #[command(flatten)]
        custom: Custom,
    },
    /// Sell an item
    Sell {
        #[command(flatten)]
        gear: Gear,
        /// What each brings, in place of the ruleset's rate
        #[arg(long, value_name = "MONEY")]
        price: Option<String>,
    },
    /// Gain an item or feature, for free
    Give {
        #[command(flatten)]
        gear: Gear,
        /// What a custom item is worth
        #[arg(long, value_name = "MONEY", requires = "custom")]
        price: Option<String>,
        #[command(flatten)]
        custom: Custom,
    },
    /// Lose an item or feature
    Drop(Gear),
    /// Correct a custom thing, or the name and state of one copy
    Amend {
        #[command(flatten)]
        target: Target,
        /// Its id or name
        item: String,
        /// What a custom item is worth
        #[arg(long, value_name = "MONEY")]
        price: Option<String>,
        #[command(flatten)]
        copy: OneCopy,
        #[command(flatten)]
        keys: Keys,
    },
    /// Wear or wield an item, or put it in a container
    #[command(visible_alias = "put")]
    Equip {
        #[command(flatten)]
        gear: Gear,
        /// One of its slots, or a container
        #[arg(long = "in", value_name = "WHERE")]
        place: Option<String>,
    },
    /// Put an item away, or take it out of a container
    Unequip(Gear),
    /// Use an item or feature
    Use(Gear),
    /// Hand an item, or money such as "20 gold", to another member
    Move {
        #[command(flatten)]
        gear: Gear,
        /// The member who gets it, or `party` for the shared stock
        #[arg(long, value_name = "WHO")]
        to: String,
        /// The amount, when the item is `money`
        #[arg(long, value_name = "MONEY")]
        price: Option<String>,
    },
    /// Spend money, or pay it to another member
    Pay {
        #[command(flatten)]
        money: Money,
        /// The member who gets it, or `party` for the shared purse
        #[arg(long, value_name = "WHO")]
        to: Option<String>,
    },
    /// Share money evenly among the players' characters, or those of --who
    Split {
        #[command(flatten)]
        money: Money,
        /// The member who has it now, or `party`; without this, it is newly found
        #[arg(long, value_name = "WHO")]
        from: Option<String>,
    },
    /// Give a member another name
    Rename {
        #[command(flatten)]
        target: Target,
        /// The new name
        name: String,
    },
    /// Write a note on a member's sheet
    Note {
        #[command(flatten)]
        target: Target,
        /// The note
        #[arg(required_unless_present = "strike")]
        text: Vec<String>,
        /// Strike out the note of this number
        #[arg(long, value_name = "N", conflicts_with = "text")]
        strike: Option<usize>,
    },
    /// Take a member out of play, and keep its record
    Retire {
        #[command(flatten)]
        target: Target,
        /// Return the member to play
        #[arg(long)]
        back: bool,
    },
    /// Take back the last command, or several
    Undo(Travel),
    /// Put back what was undone, with the same dice
    Redo(Travel),
}

#[derive(Args, Debug)]
pub struct Travel {
    #[command(flatten)]
    noted: Noted,
    /// How many commands
    #[arg(value_name = "N", default_value = "1", value_parser = flags::whole::<usize>)]
    times: usize,
}

#[derive(Args, Debug)]
pub struct Money {
    #[command(flatten)]
    target: Target,
    /// Such as 20 gold
    #[arg(required = true)]
    amount: Vec<String>,
}

#[derive(Args, Debug)]
pub struct Noted {
    /// The save
    save: PathBuf,
    /// A note for the history
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

#[derive(Args, Debug)]
pub struct Target {
    #[command(flatten)]
    noted: Noted,
    /// Names or positions, with commas; `all` players' characters, `everyone` in play, or `party`
    #[arg(long, value_name = "NAMES")]
    who: Option<String>,
    #[command(flatten)]
    dice: DiceFlags,
    /// Overrule a requirement or limit, as the game master
    #[arg(long)]
    force: bool,
    /// Answer a choice
    #[arg(long, value_name = "NAME=VALUE", value_parser = flags::pair)]
    set: Vec<Pair>,
    /// Also offer to type in real dice
    #[arg(short, long)]
    interactive: bool,
}

#[derive(Args, Debug)]
pub struct Answers {
    /// The action's inputs and choices, in order or by name
    #[arg(value_name = "[NAME=]VALUE", value_parser = flags::answer, allow_negative_numbers = true)]
    answers: Vec<Pair>,
}

#[derive(Args, Debug)]
pub struct Gear {
    #[command(flatten)]
    target: Target,
    /// Ids or names, such as rope "3 torches"; one copy of several is "wand #2"
    #[arg(value_name = "ITEM", required = true)]
    items: Vec<String>,
    /// How many
    #[arg(long, short = 'n', value_name = "N", value_parser = flags::whole::<i64>)]
    count: Option<i64>,
}

#[derive(Args, Debug)]
pub struct OneCopy {
    /// What to call it, where the ruleset lets a player name it
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// A part of its state, such as charges=2
    #[arg(long, value_name = "NAME=VALUE", value_parser = flags::pair)]
    with: Vec<Pair>,
}

#[derive(Args, Debug)]
#[command(group = clap::ArgGroup::new("made_up").args(["like", "bonus", "tag", "slot", "field"]).multiple(true).requires("custom"))]
pub struct Custom {
    #[command(flatten)]
    copy: OneCopy,
    /// Make up an item of this name
    #[arg(long)]
    custom: bool,
    /// Make it a feature, such as a curse, and not an item
    #[arg(long, requires = "custom")]
    feature: bool,
    #[command(flatten)]
    keys: Keys,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Things that the ruleset lacks")]
pub struct Keys {
    /// The thing that it is based on
    #[arg(long, value_name = "THING")]
    like: Option<String>,
    /// A value that it changes
    #[arg(long, value_name = "NAME=N", value_parser = flags::pair)]
    bonus: Vec<Pair>,
    /// A tag, such as weapon
    #[arg(long)]
    tag: Vec<String>,
    /// A slot that it fills; its bonuses then wait until it is equipped
    #[arg(long)]
    slot: Vec<String>,
    /// A field, such as damage=1d8
    #[arg(long, value_name = "NAME=VALUE", value_parser = flags::pair)]
    field: Vec<Pair>,
}

/// What a command comes to.
pub struct Request {
    save: PathBuf,
    /// Nothing, for `do` without an action.
    pub order: Option<Order>,
    is_interactive: bool,
}

impl Noted {
    fn request(self, command: Option<Command>) -> Request {
        Request {
            save: self.save,
            order: command.map(|command| {
                let mut order = Order::from(command);
                order.note = self.note;
                order
            }),
            is_interactive: false,
        }
    }
}

impl Target {
    fn request(self, command: Option<Command>, answers: Vec<Pair>) -> Request {
        let (answers, faces, request) =
            (answers.into_iter().chain(self.set).collect(), self.dice.faces(), self.noted.request(command));
        let order = request.order.map(|mut order| {
            (order.who, order.answers, order.force) = (self.who, answers, self.force);
            (order.faces, order.seed) = (faces, self.dice.seed);
            order
        });
        Request { order, is_interactive: self.interactive, ..request }
    }
}

impl Gear {
    fn request(self, verb: GearVerb, price: Option<String>, custom: Option<Custom>) -> Request {
        let (copy, custom) =
            custom.map(|flags| (flags.copy, flags.custom.then(|| flags.keys.thing(flags.feature)))).unzip();
        let (count, custom, mut things) = (self.count, custom.flatten(), Vec::<String>::new());
        // A count needs no quotes to stay with its thing.
        for item in self.items {
            match things.last_mut().filter(|last| rulekit::text::read_whole(last).is_some()) {
                Some(count) => *count += &format!(" {item}"),
                None => things.push(item),
            }
        }
        let one =
            |thing| Command::Gear { verb: verb.clone(), thing, count, price: price.clone(), custom: custom.clone() };
        let mut request = self.target.request(Some(as_one(things.into_iter().map(one).collect())), Vec::new());
        request.order.iter_mut().zip(copy).for_each(|(order, copy)| order.state = copy.state());
        request
    }
}

fn as_one(commands: Vec<Command>) -> Command {
    <[Command; 1]>::try_from(commands).map_or_else(Command::Several, |[only]| only)
}

/// `do SAVE STR=14 DEX=12` is two assignments, and `do SAVE hp += 3` is one.
fn assignments(first: &str, rest: &[Pair]) -> Option<Command> {
    let word = |(name, value): &Pair| if name.is_empty() { value.clone() } else { format!("{name}={value}") };
    let words: Vec<String> = std::iter::once(first.to_owned()).chain(rest.iter().map(word)).collect();
    let is_apart = words
        .get(1)
        .is_some_and(|second| second.len() <= 2 && second.ends_with('=') && !second.starts_with(char::is_alphabetic));
    match (is_apart, first.contains('=')) {
        (false, false) => None,
        (false, true) if words.iter().all(|word| word.contains('=')) => {
            Some(as_one(words.into_iter().map(Command::Assign).collect()))
        }
        _ => Some(Command::Assign(words.join(" "))),
    }
}

impl Money {
    fn request(self, verb: GearVerb) -> Request {
        Gear { target: self.target, items: vec![self.amount.join(" ")], count: None }.request(verb, None, None)
    }
}

impl Travel {
    fn request(self, command: Command) -> Request {
        let mut request = self.noted.request(Some(command));
        request.order.iter_mut().for_each(|order| order.times = self.times);
        request
    }
}

impl OneCopy {
    fn state(self) -> Vec<Pair> {
        self.name.map(|name| ("name".to_owned(), name)).into_iter().chain(self.with).collect()
    }
}

impl Keys {
    fn thing(self, is_feature: bool) -> CustomThing {
        let fields = self.like.map(|like| ("like".to_owned(), like)).into_iter().chain(self.field).collect();
        CustomThing { is_feature, bonuses: self.bonus, tags: self.tag, slots: self.slot, fields }
    }
}

impl Change {
    pub fn request(self) -> Request {
        match self {
            Self::Do { target, action, answers } => {
                match action.as_ref().and_then(|first| assignments(first, &answers.answers)) {
                    Some(assignments) => target.request(Some(assignments), Vec::new()),
                    None => target.request(action.map(Command::Do), answers.answers),
                }
            }
            Self::Advance { target, answers, once } => target.request(Some(Command::Advance { once }), answers.answers),
            Self::Buy { gear, price, custom } => gear.request(GearVerb::Buy, price, Some(custom)),
            Self::Sell { gear, price } => gear.request(GearVerb::Sell, price, None),
            Self::Give { gear, price, custom } => gear.request(GearVerb::Give, price, Some(custom)),
            Self::Drop(gear) => gear.request(GearVerb::Drop, None, None),
            Self::Amend { target, item, price, copy, keys } => {
                let Keys { like, bonus, tag, slot, field } = &keys;
                let custom =
                    like.is_some() || price.is_some() || bonus.len() + tag.len() + slot.len() + field.len() > 0;
                Gear { target, items: vec![item], count: None }.request(
                    GearVerb::Amend,
                    price,
                    Some(Custom { copy, custom, feature: false, keys }),
                )
            }
            Self::Equip { gear, place } => gear.request(place.map_or(GearVerb::Equip, GearVerb::EquipIn), None, None),
            Self::Unequip(gear) => gear.request(GearVerb::Unequip, None, None),
            Self::Use(gear) => gear.request(GearVerb::Use, None, None),
            Self::Move { gear, to, price } => gear.request(GearVerb::MoveTo(to), price, None),
            Self::Pay { money, to } => money.request(to.map_or(GearVerb::Pay, GearVerb::MoveTo)),
            Self::Split { money, from } => money.request(GearVerb::Split(from)),
            Self::Rename { target, name } => target.request(Some(Command::Rename(name)), Vec::new()),
            Self::Note { target, text, strike } => target
                .request(Some(strike.map_or_else(|| Command::Note(text.join(" ")), Command::StrikeNote)), Vec::new()),
            Self::Retire { target, back } => {
                target.request(Some(if back { Command::Return } else { Command::Retire }), Vec::new())
            }
            Self::Undo(travel) => travel.request(Command::Undo),
            Self::Redo(travel) => travel.request(Command::Redo),
        }
    }

    pub fn run(self) -> Done {
        let Request { save, order, is_interactive } = self.request();
        let Some(mut order) = order else {
            return output::print_lines(list::actions(&saves::open(&save)?.campaign.rules().contents()));
        };
        order.seed.get_or_insert_with(flags::fresh_word);
        let mut locked = LockedSave::open(&save)?;
        let asks = match (is_interactive, prompt::can_ask()) {
            (true, _) => Asks::Everything,
            (false, true) => Asks::OpenChoices,
            (false, false) => Asks::Nothing,
        };
        let mut entry = prompt::carry_out(&mut locked.save.campaign, &rulekit::Request::new(order, asks))?;
        let name = save.display().to_string();
        entry.lines.extend(locked.save.follow_ruleset(&name, |file| saves::load_ruleset(file, &save))?);
        locked.write()?;
        output::print_lines(if entry.lines.is_empty() {
            vec!["nothing on the sheet changed".to_owned()]
        } else {
            entry.lines
        })
        .map_err(|failure| failure.after_saving(&save))
    }
}
