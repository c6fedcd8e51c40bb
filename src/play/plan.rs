//! What is asked of new characters.

use crate::compile::Additions;
use crate::diagnostic::{Code, Key, Problem, Report, words};
use crate::eval::{Evaluator, Luck, Outcome, Source, World};
use crate::game::*;
use crate::steps::{Answer, assign};

/// What is asked of new characters.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The same ruleset and seed give the same characters.
    pub seed: u64,
    /// Answers to choices and switches by name, as with `--set`.
    pub answers: Vec<(String, String)>,
    /// Faces rolled at the table, as with `--dice`.
    pub faces: Vec<i64>,
    /// A test that each character has to pass, as with `--where`.
    pub filter: Option<String>,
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
        if options.answers.is_empty() {
            return Ok(plan);
        }
        let [party, character] = [KindId::PARTY, KindId::CHARACTER].map(|kind| game.creation_choices(kind));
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
            } else {
                let known = character
                    .union(&party)
                    .map(|&choice| &game.choices[choice].name)
                    .chain(switches().map(|(_, switch)| &switch.name));
                return Err(unknown_choice(name, &game.name, known.collect()).into());
            }
        }
        if plan.names.len() == 1 {
            plan.answers.append(&mut plan.names);
        }
        Ok(plan)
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
