//! What is asked of new characters.

use crate::compile::Additions;
use crate::diagnostic::{Code, Key, Problem, Report, words};
use crate::eval::{Evaluator, Luck, Outcome, Source, World};
use crate::game::*;
use crate::steps::{Answer, GivenStat, assign};

/// What is asked of new characters.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The same ruleset and seed give the same characters.
    pub seed: u64,
    /// Answers to choices and switches by name, and stats in place of their rolls, as with `--set`.
    pub answers: Vec<(String, String)>,
    /// Faces rolled at the table, as with `--dice`.
    pub faces: Vec<i64>,
    /// A test that each character has to pass, as with `--where`.
    pub filter: Option<String>,
    /// One of the ruleset's other kinds, in place of a player's character, as with `--kind`.
    pub kind: Option<String>,
}

/// [`Options`], with every name looked up.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub seed: u64,
    pub faces: Vec<i64>,
    pub answers: Vec<Answer>,
    pub party_answers: Vec<Answer>,
    /// Several names go to the characters in turn.
    pub names: Vec<Answer>,
    pub switches: Vec<(ValueId, i64)>,
    pub filter: Option<FunctionId>,
    pub given: Vec<GivenStat>,
    /// Nothing for a player's character.
    pub kind: Option<KindId>,
}

impl Plan {
    pub fn new(additions: &mut Additions, options: &Options) -> Result<Self, Report> {
        let rules = additions.rules();
        if rules.loaded().tree.entries().is_empty() {
            let problem =
                Problem::refusal(format!("{} has no rules in it", rules.game().sources.get(rules.loaded().top).name));
            return Err(rules
                .report(problem.help("if you have just written some, save the file; `rulekit new` writes a starter")));
        }
        let filter = options
            .filter
            .as_ref()
            .map(|filter| additions.typed_formula("--where", filter, Some(&Type::Flag)))
            .transpose()?;
        let mut plan = Self { seed: options.seed, faces: options.faces.clone(), filter, ..Self::default() };
        let game = additions.game();
        let kind = options.kind.as_ref().map(|kind| kind_named(game, kind)).transpose()?;
        plan.kind = kind.filter(|&kind| kind != KindId::CHARACTER);
        if options.answers.is_empty() {
            return Ok(plan);
        }
        let party = game.creation_choices(KindId::PARTY);
        let character = match plan.kind {
            Some(kind) => game.choices_from(game.kinds[kind].create),
            None => game.creation_choices(KindId::CHARACTER),
        };
        let switches = || game.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch));
        for (name, text) in &options.answers {
            let (name, is_standing) = Answer::split_name(name);
            let find = |choices: &indexmap::IndexSet<ChoiceId>| {
                choices.iter().copied().find(|&choice| Key::loose(&game.choices[choice].name) == Key::loose(name))
            };
            let answer = |choice| Answer { choice, text: text.clone(), formula: None, is_standing }.split(game);
            if let Some((switch, _)) = switches().find(|(_, switch)| Key::loose(&switch.name) == Key::loose(name)) {
                plan.switches
                    .push((switch, Evaluator::new(World::new(game), Luck::default()).world.read(text, &Type::Flag)?));
            } else if let Some(choice) = find(&character) {
                if choice == ChoiceId::NAME { &mut plan.names } else { &mut plan.answers }.extend(answer(choice));
            } else if let Some(choice) = find(&party) {
                plan.party_answers.extend(answer(choice));
            } else if let Some(given) = given_stat(game, name, text)? {
                plan.given.push(given);
            } else {
                let known = character
                    .union(&party)
                    .map(|&choice| &game.choices[choice].name)
                    .chain(switches().map(|(_, switch)| &switch.name));
                let stats = game.stats().map(|(_, stat)| &stat.name);
                let problem = unknown_choice(name, &game.name, known.collect());
                return Err(match crate::diagnostic::closest(name, stats) {
                    Some(stat) => problem.also(format!("a stat can be given too, such as `{stat}`")),
                    None => problem,
                }
                .into());
            }
        }
        if plan.names.len() == 1 {
            plan.answers.append(&mut plan.names);
        }
        Ok(plan)
    }

    #[inline]
    pub fn kind(&self) -> KindId {
        self.kind.unwrap_or(KindId::CHARACTER)
    }

    /// Whether it is the character's own steps that run, as they are written.
    pub fn is_usual(&self) -> bool {
        self.kind.is_none() && self.given.is_empty()
    }

    pub fn check_names_used(&self, count: u64) -> Outcome<()> {
        match self.names.len() as u64 {
            names if names > count => Err(Problem::new(
                Code::BadAnswer,
                format!("{names} names were given for {}", words::count(count, "character")),
            )
            .help(format!("add `-n {names}`"))),
            _ => Ok(()),
        }
    }

    /// With the name of one character among them.
    #[inline(never)]
    pub fn answers_for(&self, index: u64) -> Vec<Answer> {
        let name = usize::try_from(index).ok().and_then(|index| self.names.get(index));
        self.answers.iter().chain(name).cloned().collect()
    }

    pub fn turn_on_switches<S: Source>(&self, eval: &mut Evaluator<S>) -> Outcome<()> {
        self.switches.iter().try_for_each(|&(switch, value)| assign::set_stat(eval, switch, value, None))
    }
}

fn kind_named(game: &Game, name: &str) -> Outcome<KindId> {
    let kinds = || game.kinds.iter_enumerated().filter(|(id, _)| *id != KindId::PARTY);
    let guessed = || crate::diagnostic::guess(name, kinds().map(|(id, kind)| (id, kind.id.clone())));
    game.kind(name).filter(|&kind| kind != KindId::PARTY).or_else(guessed).ok_or_else(|| {
        Problem::new(Code::UnknownName, format!("{} has no kind called `{name}`", game.name))
            .help(format!("it has {}; others go under [kinds]", words::names(kinds().map(|(_, kind)| &kind.id), "and")))
    })
}

/// `STR`, or `final.STR`. Nothing if the game has no such value.
fn given_stat(game: &Game, name: &str, text: &str) -> Outcome<Option<GivenStat>> {
    let last = name.split_once('.').filter(|(first, _)| Key::same(first, "final")).map(|(_, stat)| stat);
    let Ok(stat) = game.value_named(last.unwrap_or(name)) else { return Ok(None) };
    let (shown, ValueDef { name, ty, owner, .. }) = (stat, &game.values[stat]);
    let body = game.values[stat].formula().map(|formula| &game.functions[formula].body);
    let stat = body.filter(|_| last.is_some()).and_then(|body| first_term(game, body)).unwrap_or(stat);
    if let Some(body) = body.filter(|_| stat == shown) {
        let mut from = indexmap::IndexSet::new();
        body.walk(&mut |part| {
            if let Op::Value(id) | Op::Stored(id) = part.op {
                from.insert(&game.values[id].name);
            }
        });
        let problem = Problem::new(Code::BadAnswer, format!("`{name}` is worked out, so it cannot be given"));
        return Err(problem.help(match (first_term(game, body), from.is_empty()) {
            (Some(_), _) => format!("write `final.{name}=...`, for what the finished sheet shows"),
            (None, true) => "give what it follows from".to_owned(),
            (None, false) => format!("give what it follows from: {}", words::names(from, "or")),
        }));
    }
    if *owner == Owner::Party {
        return Err(Problem::new(Code::BadAnswer, format!("`{name}` is the party's, and not one character's"))
            .help(format!("set it afterwards, with `rulekit do SAVE {name}=...`")));
    }
    World::new(game).read(text, ty).map_err(|problem| problem.also(format!("this was given for `{name}`")))?;
    Ok(Some(GivenStat { stat, text: text.to_owned(), is_final: last.is_some(), shown }))
}

/// The stat that a sum starts from, as in `hit_dice + level * mod(CON)`. One that nothing else reads can take
/// up any difference.
fn first_term(game: &Game, sum: &Expr) -> Option<ValueId> {
    let Op::Arithmetic(crate::value::Arithmetic::Add, sides) = &sum.op else { return None };
    let (Op::Value(stat) | Op::Stored(stat)) = sides[0].op else { return first_term(game, &sides[0]) };
    let mut readers = 0;
    for function in &game.functions {
        function
            .body
            .walk(&mut |part| readers += usize::from(matches!(part.op, Op::Value(id) | Op::Stored(id) if id == stat)));
    }
    (stat.index() < game.stat_count && readers == 1).then_some(stat)
}

pub(super) fn unknown_choice(name: &str, owner: &str, known: Vec<&String>) -> Problem {
    let problem = Problem::new(Code::BadAnswer, format!("{owner} has no choice called `{name}`"));
    let problem = match crate::diagnostic::closest(name, &known) {
        Some(near) => problem.help(format!("did you mean `{near}`?")),
        None => problem,
    };
    problem.also(if known.is_empty() {
        "it takes none".to_owned()
    } else {
        format!("its choices are {}", words::names(known, "and"))
    })
}
