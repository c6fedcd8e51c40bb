//! What can be asked of a party.

use crate::diagnostic::Problem;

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
        /// Its id or name, perhaps with a count in front. It can be an amount of money too, or `everything`.
        thing: String,
        /// How many, if not one.
        count: Option<i64>,
        /// The price of each, in place of the ruleset's.
        price: Option<String>,
        /// Makes up a thing that the ruleset lacks.
        custom: Option<CustomThing>,
    },
    /// Several assignments or gear commands as one, so that all of them are done or none. None of them can have
    /// a price or be custom.
    Several(Vec<Command>),
    /// Takes a member out of play, and keeps its record.
    Retire,
    /// Returns a member to play.
    Return,
    /// Gives a member another name.
    Rename(String),
    /// Adds to a member's notes.
    Note(String),
    /// Strikes out the note of this number, from 1.
    StrikeNote(usize),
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
    /// Spends an amount of money.
    Pay,
    /// Shares out an amount of money, which is found or else comes from this member.
    Split(Option<String>),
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
    /// Members' names or positions with commas between them, `all`, `everyone` or `party`. It can be left out where it is clear.
    pub who: Option<String>,
    /// Answers to inputs and choices, by name. Those with an empty name go by position.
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
    /// How many commands to undo or redo.
    pub times: usize,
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
            times: 1,
        }
    }
}

impl Command {
    /// Itself, or the commands that it is made of.
    pub(super) fn parts(&self) -> &[Self] {
        if let Self::Several(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub(super) fn check_parts(&self) -> Result<(), Problem> {
        let is_plain = |part: &Self| matches!(part, Self::Assign(_) | Self::Gear { price: None, custom: None, .. });
        match self {
            Self::Several(parts) if !parts.iter().all(is_plain) => {
                Err(Problem::refusal("a price or a custom thing takes a command of its own")
                    .help("if it is one name of several words, put quotes round it"))
            }
            _ => Ok(()),
        }
    }

    /// Its name, what it is about, and its flags.
    fn words(&self) -> [String; 3] {
        let (verb, about, flags) = match self {
            Self::Do(action) => ("do".into(), action.clone(), String::new()),
            Self::Assign(text) => ("do".into(), format!("\"{text}\""), String::new()),
            Self::Advance { .. } => ("advance".into(), String::new(), String::new()),
            Self::Gear { verb, thing, count, .. } => {
                let count = count.map(|count| format!(" --count {count}")).unwrap_or_default();
                let (verb, flags) = match verb {
                    GearVerb::MoveTo(to) => ("move".into(), format!("--to {to}")),
                    GearVerb::EquipIn(place) => ("equip".into(), format!("--in {place}")),
                    GearVerb::Split(from) => {
                        ("split".into(), from.iter().map(|from| format!("--from {from}")).collect())
                    }
                    verb => (format!("{verb:?}").to_lowercase(), String::new()),
                };
                (verb, format!("{thing}{count}"), flags)
            }
            Self::Several(parts) => {
                let [verb, _, flags] = parts.first().map(Self::words).unwrap_or_default();
                (verb, parts.iter().map(|part| part.words()[1].clone()).collect::<Vec<_>>().join(", "), flags)
            }
            Self::Return => ("retire".into(), String::new(), "--back".into()),
            Self::Rename(name) => ("rename".into(), name.clone(), String::new()),
            Self::Note(_) => ("note".into(), String::new(), String::new()),
            Self::StrikeNote(number) => ("note".into(), String::new(), format!("--strike {number}")),
            Self::Retire | Self::Undo | Self::Redo => {
                (format!("{self:?}").to_lowercase(), String::new(), String::new())
            }
        };
        [verb, about, flags]
    }
}

impl Order {
    /// The command as the history names it.
    pub(super) fn title(&self) -> String {
        let mut words: Vec<String> = self.command.words().into_iter().filter(|word| !word.is_empty()).collect();
        words.extend(
            self.answers
                .iter()
                .map(|(name, value)| if name.is_empty() { value.clone() } else { format!("{name}={value}") }),
        );
        words.extend(self.state.iter().map(|(name, value)| format!("--with {name}={value}")));
        words.extend(self.who.as_ref().map(|who| format!("--who {who}")));
        words.extend(self.force.then(|| "--force".to_owned()));
        words.join(" ")
    }
}
