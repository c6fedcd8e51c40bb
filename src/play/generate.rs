//! Making characters.

use super::search::{Effort, attempt, search};
use super::{Character, Entry, Party};
use crate::compile::{Additions, Rules};
use crate::diagnostic::{Code, Key, Problem, Report, words};
use crate::eval::{Answer, Luck, Machine, Outcome, Source, Trace};
use crate::game::*;

/// The party's own steps draw as this character, whom no batch reaches.
const PARTY_DRAW: u64 = u64::MAX;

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
        let [party, character] =
            [KindId::PARTY, KindId::CHARACTER].map(|kind| game.choices_from(game.kinds[kind].create));
        let switches = || game.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch));
        for (name, text) in &options.answers {
            let find = |choices: &indexmap::IndexSet<ChoiceId>| {
                choices.iter().copied().find(|&choice| Key::loose(&game.choices[choice].name) == Key::loose(name))
            };
            let answer = |choice| Answer { choice, text: text.clone(), formula: None };
            if let Some((switch, _)) = switches().find(|(_, switch)| Key::loose(&switch.name) == Key::loose(name)) {
                plan.switches.push((switch, Machine::new(game, Luck::default()).read(text, &Type::Flag)?));
            } else if let Some(choice) = find(&character) {
                if choice == ChoiceId::NAME { &mut plan.names } else { &mut plan.answers }.push(answer(choice));
            } else if let Some(choice) = find(&party) {
                plan.party_answers.push(answer(choice));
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

    pub fn turn_on_switches<S: Source>(&self, machine: &mut Machine<S>) -> Outcome<()> {
        self.switches.iter().try_for_each(|&(switch, value)| machine.set_stat(switch, value, None))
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

/// Rules, and what is asked of their characters. Threads can share one.
#[derive(Clone, Debug)]
pub struct Generator {
    pub(crate) rules: Rules,
    pub(crate) plan: Plan,
}

impl Generator {
    /// Checks the options against the rules.
    pub fn new(rules: Rules, options: &Options) -> Result<Self, Report> {
        let (rules, plan) = rules.with(|additions| Plan::new(additions, options))?;
        Ok(Self { rules, plan })
    }

    /// The same, under rules with some additions.
    pub(crate) fn with<T>(self, add: impl FnOnce(&mut Additions) -> Result<T, Report>) -> Result<(Self, T), Report> {
        let (rules, added) = self.rules.with(add)?;
        Ok((Self { rules, plan: self.plan }, added))
    }

    /// A place to make characters, one at a time.
    pub fn maker(&self) -> Result<Maker<'_>, Report> {
        self.start().map_err(|problem| self.rules.report(problem))
    }

    pub(crate) fn start(&self) -> Outcome<Maker<'_>> {
        Maker::new(Party::empty(self.rules.game(), Luck::default())?, &self.plan)
    }
}

/// Makes characters, and reuses its memory from one to the next.
pub struct Maker<'g> {
    pub(crate) party: Party<'g>,
    plan: &'g Plan,
    /// The party's own stats before anyone was made, where making someone can change them.
    fresh: Option<crate::eval::Member>,
    fresh_heap: usize,
    /// What the last character took, with all its tries.
    pub(crate) spent: Effort,
    pub(crate) patience: Patience,
}

/// Which characters are made again, besides those that fail the filter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    None,
    /// Those that do not qualify for the answers given.
    Unqualified,
    /// Those that the rules refuse, too.
    Refused,
}

impl<'g> Maker<'g> {
    pub(crate) fn new(mut party: Party<'g>, plan: &'g Plan) -> Outcome<Self> {
        party.machine.source = Luck::new(plan.seed).with_faces(plan.faces.clone());
        party.machine.set_answers(plan.answers.clone());
        plan.turn_on_switches(&mut party.machine)?;
        let fresh = party.game().creation_is_shared().then(|| party.machine.run.members[MemberId::PARTY].clone());
        Ok(Self {
            fresh_heap: party.machine.heap.size(),
            party,
            plan,
            fresh,
            spent: Effort::default(),
            patience: Patience::Unqualified,
        })
    }

    /// Makes character number `index`, from 0. It does not depend on which others have been made.
    #[inline]
    pub fn character(&mut self, index: u64) -> Result<Character<'_, 'g>, Report> {
        let member = self.alone(index).map_err(|problem| self.party.game().sources.report(problem))?;
        Ok(self.party.member(member))
    }

    pub(crate) fn keep_trace(&mut self) {
        self.party.machine.trace = Some(Trace::default());
    }

    /// Makes a character in place of the last one.
    #[inline]
    pub(crate) fn alone(&mut self, index: u64) -> Outcome<MemberId> {
        let machine = &mut self.party.machine;
        if let Some(fresh) = &self.fresh {
            machine.run.members[MemberId::PARTY].clone_from(fresh);
        }
        machine.heap.truncate(self.fresh_heap);
        machine.trace.iter_mut().for_each(|trace| *trace = Trace::default());
        if machine.run.members.len() < 2 {
            machine.add_member(KindId::CHARACTER)?;
        }
        let member = MemberId::new(1);
        self.make(member, index)?;
        Ok(member)
    }

    /// Makes one more character for the party.
    pub(crate) fn join(&mut self, index: u64) -> Outcome<MemberId> {
        let member = self.party.machine.add_member(KindId::CHARACTER)?;
        self.make(member, index)?;
        Ok(member)
    }

    #[inline]
    fn make(&mut self, member: MemberId, index: u64) -> Outcome<()> {
        let (plan, machine) = (self.plan, &mut self.party.machine);
        if !plan.names.is_empty() {
            machine.set_answers(
                plan.answers
                    .iter()
                    .chain(usize::try_from(index).ok().and_then(|index| plan.names.get(index)))
                    .cloned()
                    .collect(),
            );
        }
        machine.source.turn_to(index);
        let is_sure = plan.filter.is_none()
            && (self.patience == Patience::None || machine.answers.is_empty() && self.patience != Patience::Refused);
        self.spent = if is_sure {
            attempt(machine, member)?
        } else {
            search(machine, member, plan.filter, self.patience, self.fresh.is_some())?
        };
        let name = ValueId::NAME.index();
        if machine.run.members[member].stats[name] == machine.game.kinds[KindId::CHARACTER].blank[name] {
            let number = index.saturating_add(1).max(machine.run.players().count() as u64);
            machine.member_mut().stats[name] = machine.keep_text(&format!("Character {number}"));
        }
        Ok(())
    }

    /// Makes a character as the only one of a new party.
    pub(crate) fn with_own_party(&mut self, index: u64) -> Outcome<MemberId> {
        let game = self.party.game();
        if game.routines[game.kinds[KindId::PARTY].create].code.is_empty() {
            return self.alone(index);
        }
        self.fresh.get_or_insert_with(|| self.party.machine.run.members[MemberId::PARTY].clone());
        self.party.machine.set_answers(self.plan.answers.clone());
        let member = self.alone(index)?;
        self.found_party(index)?;
        Ok(member)
    }

    /// The same, as one of the characters that can be made.
    pub(crate) fn sample(&mut self, index: u64) -> Outcome<MemberId> {
        self.patience = Patience::Refused;
        self.with_own_party(index)
    }

    /// Runs the party's own steps. `number` tells apart the parties of one seed.
    pub(crate) fn found_party(&mut self, number: u64) -> Outcome<()> {
        let machine = self.party.machine.look_at(MemberId::PARTY);
        machine.set_answers(self.plan.party_answers.clone());
        machine.source.turn_to(PARTY_DRAW - number);
        machine.begin_creating(MemberId::PARTY, 0)?;
        machine.finish()?;
        machine.check_answers_used()
    }

    /// Makes several characters as one party. With `is_new`, the party's own steps run too.
    pub(crate) fn assemble(&mut self, count: u64, is_new: bool) -> Outcome<Entry> {
        self.party.machine.look_at(MemberId::PARTY);
        let machine = &self.party.machine;
        let first = machine.run.members.len();
        machine.check_room(count)?;
        let given = self.plan.names.iter().chain(&self.plan.answers).filter(|answer| answer.choice == ChoiceId::NAME);
        if let Some(taken) = given.clone().find(|name| machine.name_is_taken(name.text.trim())) {
            return Err(Problem::refusal(format!("the party has a {} already", taken.text)).help("choose another name"));
        }
        self.check_names_used(count)?;
        if let Some(answer) = self.plan.party_answers.first().filter(|_| !is_new) {
            return Err(Problem::new(
                Code::BadAnswer,
                format!("`{}` is chosen only when a party is first made", machine.game.choices[answer.choice].name),
            ));
        }
        (0..count).try_for_each(|index| self.join(index).map(drop))?;
        if is_new {
            self.found_party(0)?;
        }
        self.party.make_names_distinct(first);
        Ok(self.party.narrate())
    }

    pub(crate) fn check_names_used(&self, count: u64) -> Outcome<()> {
        match self.plan.names.len() as u64 {
            names if names > count => Err(Problem::new(
                Code::BadAnswer,
                format!("{names} names were given for {}", words::count(count, "character")),
            )
            .help(format!("add `-n {names}`"))),
            _ => Ok(()),
        }
    }
}
