//! Steps as they are written.

use super::{Declared, Formula, Kind, Map, Node, Shape};
use crate::diagnostic::{Code, Problem, Problems, Span, Text, words};

record! {
    /// Something that has to be true. The rule alone will do.
    Requirement("a requirement", short: "rule") {
        /// The test.
        rule "rule": Formula,
        /// What to say when it is false.
        message "message": Option<Text>,
    }
}

record! {
    /// A step that does more than set a stat.
    StepKeys("a step") {
        /// Its name, for variants and for its own stream of dice.
        id "id": Option<Text>,
                /// What the handout says for this step and all inside it. Empty, it says nothing.
        wording "wording": Option<Text>,
/// Runs the step only if this is true.
        test "if": Option<Formula>,
        /// The steps inside this one.
        body "do": Vec<Step>,
        /// The steps for when `if` is false.
        otherwise "else": Vec<Step>,
        /// Runs `do` with this name standing for each entry of `in`.
        each "each": Option<Text>,
        /// The list for `each`, the stats for `place`, or the slot or container for `equip`.
        among "in": Option<Formula>,
        /// Runs `do` this many times.
        repeat "repeat": Option<Formula>,
        /// Runs `do` for as long as this is true.
        as_long_as "while": Option<Formula>,
        /// Runs `do`, and again until this is true.
        until "until": Option<Formula>,
        /// A choice by this name. Its answer goes to the stat of that name, or else to a local value.
        choose "choose": Option<Text>,
        /// Asks for the player's own words, under this name.
        ask "ask": Option<Text>,
        /// Allows an answer that is not among the options.
        other "other": bool,
        /// Lets an option be chosen more than once.
        repeats "repeats": bool,
        /// Takes its answers as a wish list: each is used once it is an option, and rulekit picks the rest.
        wishes "wishes": bool,
        /// Fills the uses, and clears the tracks, that are `restored_by` this word.
        restore "restore": Vec<Text>,
        /// The options. Without them the choice is yes or no.
        from "from": Option<Formula>,
        /// Which options are allowed, where `it` is the option.
                filter "where": Option<Requirement>,
        /// How many to choose, give, take or buy.
        count "count": Option<Formula>,
        /// The answer when none is given.
        default "default": Option<Formula>,
        /// What is picked when nobody answers: the option that scores highest, or the first in a list.
        prefer "prefer": Option<Formula>,
        /// Allows `none` as an answer, which is also the answer when there are no options.
        optional "optional": bool,
        /// The stat or local value that takes the result.
        into "into": Option<Text>,
        /// What is done with the things chosen or given.
        then "then": Vec<Then>,
        /// What a prompt asks.
        label "label": Option<Text>,
        /// Lets two of these stats be exchanged.
        swap "swap": Option<Formula>,
        /// Numbers to place, one in each stat of `in`.
        place "place": Option<Formula>,
        /// Points to spend on the stats of `on`.
        spend "spend": Option<Formula>,
        /// The stats that points are spent on.
        on "on": Option<Formula>,
        /// The table of what each score costs.
        cost "cost": Option<Text>,
        /// Things to gain.
        give "give": Option<Formula>,
        /// Things to lose.
        take "take": Option<Formula>,
        /// Items to pay for and gain.
        buy "buy": Option<Formula>,
        /// Held items to equip.
        equip "equip": Option<Formula>,
        /// Items to put away.
        unequip "unequip": Option<Formula>,
        /// An action to run, a table of steps to roll on, or a thing's steps.
        run "run": Option<Text>,
        /// The inputs for `run`, or the name and state of what is given.
        with "with": Map<Formula>,
        /// A message for the player.
        say "say": Option<Text>,
        /// A line for the character's story.
        story "story": Option<Text>,
        /// Stops the action with this message, and changes nothing.
        refuse "refuse": Option<Text>,
        /// Starts the character over, for this reason.
        restart "restart": Option<Text>,
        /// Adds a party member of this kind.
        recruit "recruit": Option<Text>,
        /// Takes this member out of play.
        retire "retire": Option<Formula>,
        /// Changes the member to this kind.
        turn_into "become": Option<Text>,
        /// Runs `do` as this member.
        member "as": Option<Formula>,
        /// An amount to split evenly, with nothing lost.
        share "share": Option<Formula>,
        /// The members who share it.
        between "among": Option<Formula>,
        /// In a variant's `add`: the step that this one goes before.
        before "before": Option<Text>,
        /// In a variant's `add`: the step that this one goes after.
        after "after": Option<Text>,
    }
}

word! {
    /// What is done with things once they are chosen.
    Then {
        Give "give",
        Buy "buy",
        Equip "equip",
        Take "take",
    }
}

word! {
    /// The key that says what a step does.
    Verb {
        Each "each",
        Repeat "repeat",
        While "while",
        Until "until",
        Choose "choose", Ask "ask", Restore "restore",
        Swap "swap",
        Place "place",
        Spend "spend",
        Give "give",
        Take "take",
        Buy "buy",
        Equip "equip",
        Unequip "unequip",
        Run "run",
        Say "say",
        Story "story",
        Refuse "refuse",
        Restart "restart",
        Recruit "recruit",
        Retire "retire",
        Become "become",
        As "as",
        Share "share",
        Do "do",
    }
}

impl Verb {
    /// The keys that a verb needs, and those that it may have besides.
    fn keys(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Verb::Each => (&["in", "do"], &[]),
            Verb::Repeat | Verb::While | Verb::Until | Verb::As => (&["do"], &[]),
            Verb::Choose => (
                &[],
                &[
                    "from", "where", "count", "default", "prefer", "optional", "into", "then", "label", "other",
                    "repeats", "wishes",
                ],
            ),
            Verb::Ask => (&[], &["default", "optional", "into", "label"]),
            Verb::Equip => (&[], &["in", "count"]),
            Verb::Swap => (&[], &["label"]),
            Verb::Place => (&["in"], &["prefer", "label"]),
            Verb::Spend => (&["on", "cost"], &["default", "prefer", "label"]),
            Verb::Give | Verb::Buy => (&[], &["count", "then", "with"]),
            Verb::Take => (&[], &["count"]),
            Verb::Run => (&[], &["with"]),
            Verb::Recruit => (&[], &["into"]),
            Verb::Share => (&["among", "into"], &[]),
            _ => (&[], &[]),
        }
    }

    /// The verb of a step, and its entry. `do` is the verb only where there is no other.
    pub(super) fn of(step: &Node) -> Option<(Verb, &super::Entry)> {
        step.entries()
            .iter()
            .filter_map(|entry| Some((Verb::named(&entry.key)?, entry)))
            .min_by_key(|(verb, _)| *verb == Verb::Do)
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Assignment(Text),
    Keyed { verb: Verb, keys: std::sync::Arc<StepKeys>, span: Span },
}

impl Declared for Step {
    fn shape() -> Shape {
        Shape::Step
    }

    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !node.is_table() {
            return node.text().cloned().map(Step::Assignment);
        }
        let verb = problems.keep(check_keys(node))?;
        Some(Step::Keyed { verb, keys: StepKeys::read(node, problems)?.into(), span: node.span })
    }
}

fn check_keys(step: &Node) -> Result<Verb, Problem> {
    let Some((verb, main)) = Verb::of(step) else {
        let problem = Problem::new(Code::MissingKey, "this step does not say what to do").at(step.span);
        return Err(problem.help(match step.get("if") {
            Some(_) => "add `do = [...]` with the steps to run".to_owned(),
            None => format!("a step has one of the keys {}", words::names(Verb::WORDS, "or")),
        }));
    };
    let (needed, optional) = verb.keys();
    let is_allowed = |key: &str| {
        needed.iter().chain(optional).chain(&["id", "if", "else", "wording", &main.key]).any(|known| *known == key)
    };
    if let Some(stray) = step.entries().iter().find(|entry| !is_allowed(&entry.key)) {
        let problem =
            Problem::new(Code::BadStep, format!("`{}` does not go with `{}`", stray.key, main.key)).at(stray.key.span);
        return Err(problem.help(match &*stray.key {
            "before" | "after" => "it places a step that a variant adds with `add`".to_owned(),
            key if Verb::named(key).is_some() => "a step does one thing, so make these two steps".to_owned(),
            _ => format!(
                "`{}` can have {}",
                main.key,
                words::names(needed.iter().chain(optional).chain(&["if", "id"]), "and")
            ),
        }));
    }
    let lacks_if = step.entry("else").filter(|_| step.get("if").is_none()).map(|entry| (entry, "if"));
    match needed.iter().find(|key| step.get(key).is_none()).map(|key| (main, *key)).or(lacks_if) {
        Some((entry, key)) => Err(Problem::new(Code::MissingKey, format!("`{}` needs `{key}` beside it", entry.key))
            .at(entry.key.span)
            .help(format!("add `{key} = ...` to this step"))),
        None => Ok(verb),
    }
}

/// What a variant calls a step: its id, the stat or choice that it sets, or else its verb.
pub(super) fn step_name(step: &Node) -> Option<Text> {
    if let Kind::Quoted(text) = &step.kind {
        let target = text.split('=').next()?.trim_end_matches(['+', '-', '*', '/', '×', '−', ' ']);
        return Some(text.part(target.split_whitespace().last()?));
    }
    let named = ["id", "choose", "ask"].into_iter().find_map(|key| step.get(key)?.text().cloned());
    named.or_else(|| match Verb::of(step)? {
        (Verb::Do, entry) => {
            step.entry("if").map(|entry| entry.key.clone()).or_else(|| step_name(entry.node.list().first()?))
        }
        (_, entry) => Some(entry.key.clone()),
    })
}
