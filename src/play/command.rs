//! What can be asked of a party.

/// A change to a party.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Command {
    /// Runs one of the ruleset's actions.
    Do(String),
    /// Runs an assignment by the game master, such as `money += 20`.
    Assign(String),
    /// Runs the action `advance` as often as it is due, or just once.
    Advance {
        /// Whether to stop after one.
        once: bool,
    },
    /// Does something with an item or feature.
    Gear {
        /// What is done.
        verb: GearVerb,
        /// Its id or name. Money can be moved too.
        thing: String,
        /// How many, if not one.
        count: Option<i64>,
        /// The price of each, in place of the ruleset's.
        price: Option<String>,
        /// Makes up a thing that the ruleset lacks.
        custom: Option<CustomThing>,
    },
    /// Takes a member out of play, and keeps its record.
    Retire,
    /// Takes back the last command.
    Undo,
    /// Puts back the last command that was undone, with the same dice.
    Redo,
}

/// What is done with an item or feature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GearVerb {
    /// Pays for it, and gains it.
    Buy,
    /// Loses it, and is paid.
    Sell,
    /// Gains it.
    Give,
    /// Loses it.
    Drop,
    /// Equips it.
    Equip,
    /// Equips it in this slot, or puts it in this container.
    EquipIn(String),
    /// Corrects a custom thing, or the name and state of one copy.
    Amend,
    /// Puts it away, or takes it out of a container.
    Unequip,
    /// Runs its `on_use` steps.
    Use,
    /// Hands it to this member.
    MoveTo(String),
}

/// A thing that the ruleset lacks.
#[derive(Clone, Debug, Default)]
pub struct CustomThing {
    /// Whether it is a feature, and not an item.
    pub is_feature: bool,
    /// The values that it changes, and by how much.
    pub bonuses: Vec<(String, String)>,
    /// Its tags.
    pub tags: Vec<String>,
    /// The slots that it fills.
    pub slots: Vec<String>,
    /// Its fields. One called `like` names the thing that it is based on.
    pub fields: Vec<(String, String)>,
}

/// A command, with who does it and how its dice and choices fall.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Order {
    /// What is done.
    pub command: Command,
    /// A member's name or position, `all` or `party`. It can be left out where it is clear.
    pub who: Option<String>,
    /// Answers to inputs and choices, by name.
    pub answers: Vec<(String, String)>,
    /// The `name` and other state of what is given, bought or amended.
    pub state: Vec<(String, String)>,
    /// Faces rolled at the table.
    pub faces: Vec<i64>,
    /// Seeds the other dice. Without it, they follow from the party's seed and the length of its history.
    pub seed: Option<u64>,
    /// Overrules requirements and limits.
    pub force: bool,
    /// A note for the history.
    pub note: Option<String>,
}

impl From<Command> for Order {
    fn from(command: Command) -> Self {
        Self {
            command,
            who: None,
            answers: Vec::new(),
            state: Vec::new(),
            faces: Vec::new(),
            seed: None,
            force: false,
            note: None,
        }
    }
}

impl Order {
    /// The command as the history names it.
    pub(super) fn title(&self) -> String {
        let mut words = vec![match &self.command {
            Command::Do(action) => format!("do {action}"),
            Command::Assign(text) => format!("do \"{text}\""),
            Command::Advance { .. } => "advance".to_owned(),
            Command::Gear { verb, thing, count, .. } => {
                let count = count.map(|count| format!(" --count {count}")).unwrap_or_default();
                match verb {
                    GearVerb::MoveTo(to) => format!("move {thing}{count} --to {to}"),
                    GearVerb::EquipIn(place) => format!("equip {thing}{count} --in {place}"),
                    verb => format!("{} {thing}{count}", format!("{verb:?}").to_lowercase()),
                }
            }
            Command::Retire => "retire".to_owned(),
            Command::Undo => "undo".to_owned(),
            Command::Redo => "redo".to_owned(),
        }];
        words.extend(self.answers.iter().map(|(name, value)| format!("{name}={value}")));
        words.extend(self.state.iter().map(|(name, value)| format!("--with {name}={value}")));
        words.extend(self.who.as_ref().map(|who| format!("--who {who}")));
        words.extend(self.force.then(|| "--force".to_owned()));
        words.join(" ")
    }
}
