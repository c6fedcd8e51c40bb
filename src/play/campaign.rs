//! A party over time: its rules, its record and its history.
//!
//! A command runs on a copy that is bound from the record, and the record is replaced only if it
//! succeeds. That is what makes every command all or nothing.

use serde_json::Value as Json;

use super::bind::StoredDice;
use super::custom::with_custom;
use super::gear::Deal;
use super::generate::unknown_choice;
use super::history::{Fact, Subject};
use super::patch::{self, Change, Direction};
use super::recap::recap;
use super::{Command, Entry, History, Maker, Options, Order, Party, Past, Plan, Record, Why, json_text};
use crate::compile::Rules;
use crate::diagnostic::{Key, Problem, Report, words};
use crate::eval::{Answer, Luck, Outcome, Prompt, Trace};
use crate::game::*;

/// A party, with all that has happened to it.
#[derive(Clone, Debug)]
pub struct Campaign {
    base: Rules,
    /// The base with the custom things, if there are any.
    extended: Option<Rules>,
    /// The custom things that the rules no longer allow.
    pub(crate) unfit: Vec<(String, Report)>,
    dice: StoredDice,
    pub(crate) record: Record,
    pub(crate) history: History,
    pub(crate) seed: u64,
}

/// What a command needs that only the compiler can give.
#[derive(Default)]
struct Compiled {
    assignment: Option<RoutineId>,
    answers: Vec<Answer>,
    custom_id: Option<String>,
    price: Option<i64>,
}

impl Campaign {
    /// Makes a party of `count` characters.
    pub fn new(rules: Rules, options: &Options, count: u64) -> Result<Self, Report> {
        let mut campaign = Self::resume(rules, Record::default(), History::default(), options.seed);
        campaign.add_characters(options, count, None)?;
        Ok(campaign)
    }

    pub(crate) fn resume(base: Rules, mut record: Record, history: History, seed: u64) -> Self {
        if record.coins.0.is_empty() {
            record.coins = crate::value::Coinage::of(&base.game().currency);
        }
        let mut campaign = Self {
            base,
            extended: None,
            unfit: Vec::new(),
            dice: StoredDice::default(),
            record: Record::default(),
            history,
            seed,
        };
        campaign.replace_record(record);
        campaign
    }

    /// The rules, with the party's custom things.
    pub fn rules(&self) -> &Rules {
        self.extended.as_ref().unwrap_or(&self.base)
    }

    pub(crate) fn rules_mut(&mut self) -> &mut Rules {
        self.extended.as_mut().unwrap_or(&mut self.base)
    }

    pub(crate) fn replace_record(&mut self, record: Record) {
        if (&record.custom_items, &record.custom_features) != (&self.record.custom_items, &self.record.custom_features)
        {
            (self.extended, self.unfit) = with_custom(&self.base, &record);
            self.dice.clear();
        }
        let game = self.rules().game();
        let holds_dice = |name: &str| {
            game.value(name).is_some_and(|id| *game.values[id].ty.entry().unwrap_or(&game.values[id].ty) == Type::Dice)
        };
        let stats = record
            .members
            .values()
            .flat_map(|member| &member.stats)
            .filter(|(name, value)| !value.is_number() && holds_dice(name));
        let texts: Vec<&str> = stats
            .flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
            .filter_map(Json::as_str)
            .collect();
        for text in texts {
            if !self.dice.contains_key(text)
                && let Ok(formula) = self.rules_mut().typed_formula("the save", text, Some(&Type::Dice))
            {
                self.dice.insert(text.to_owned(), formula);
            }
        }
        self.record = record;
    }

    /// The party as it is now. Its values cannot be explained: see [`Campaign::party`].
    pub(crate) fn bind(&self) -> Result<Party<'_>, Report> {
        Party::bind(self.rules().game(), &self.record, &self.dice).map_err(|problem| self.rules().report(problem))
    }

    /// The party as it is now, to be looked at.
    pub fn party(&self) -> Result<Party<'_>, Report> {
        Ok(Party { past: Past::new(self.history.facts()?), ..self.bind()? })
    }

    /// The history, oldest first.
    pub fn log(&self) -> Result<Vec<Entry>, Report> {
        Ok(self.history.entries()?)
    }

    /// Makes more characters for the party.
    pub fn join(&mut self, options: &Options, count: u64) -> Result<Entry, Report> {
        Ok(self.add_characters(options, count, None)?.0)
    }

    /// Gives the entry, and how many dice had to be rolled after the given faces ran out.
    pub(crate) fn add_characters(
        &mut self,
        options: &Options,
        count: u64,
        prompt: Option<Box<dyn Prompt>>,
    ) -> Result<(Entry, usize), Report> {
        let (plan, is_new) = (Plan::new(self.rules_mut(), options)?, self.history.done.is_empty());
        let make = |party: Party| {
            let mut maker = Maker::new(party, &plan)?;
            maker.keep_trace(prompt);
            let entry = maker.assemble(count, is_new)?;
            Ok((entry, maker.party.updated(&self.record), maker.party.machine.source.check_faces()?))
        };
        let (entry, after, extra) = make(self.bind()?).map_err(|problem| self.rules().report(problem))?;
        let answers: String = options.answers.iter().map(|(name, value)| format!(" --set {name}={value}")).collect();
        let command = format!("gen{} --seed {}{answers}", if is_new { "" } else { " --join" }, options.seed);
        let before = self.record.clone();
        Ok((self.commit(Entry { command, ..entry }, &before, after), extra))
    }

    /// The one way that a command changes the record, so that no change is left out of the history.
    fn commit(&mut self, entry: Entry, before: &Record, after: Record) -> Entry {
        // The first entry is never undone, so it needs no changes.
        let changes = if self.history.done.is_empty() { Vec::new() } else { patch::difference(before, &after) };
        let entry = Entry { changes, ..entry };
        self.history.push(&entry);
        self.replace_record(after);
        entry
    }

    /// Carries out an order, whole. If it is refused, nothing changes.
    pub fn apply(&mut self, order: impl Into<Order>) -> Result<Entry, Report> {
        self.apply_asking(&order.into(), None)
    }

    pub(crate) fn apply_asking(&mut self, order: &Order, prompt: Option<Box<dyn Prompt>>) -> Result<Entry, Report> {
        match order.command {
            Command::Undo => return self.travel(Direction::Back, order.note.as_deref()),
            Command::Redo => return self.travel(Direction::Forward, order.note.as_deref()),
            _ => {}
        }
        let original = self.record.clone();
        let done = self.compile(order).and_then(|compiled| self.run(order, compiled, prompt));
        match done {
            Ok((entry, record)) => Ok(self.commit(entry, &original, record)),
            Err(report) => {
                self.replace_record(original);
                Err(report)
            }
        }
    }

    fn compile(&mut self, order: &Order) -> Result<Compiled, Report> {
        let mut compiled = Compiled::default();
        if let Command::Gear { thing, price, custom, .. } = &order.command {
            compiled.price = price.as_ref().map(|price| self.rules().game().currency.read(price)).transpose()?;
            if let Some(custom) = custom {
                let mut record = self.record.clone();
                let id = custom.add_to(&mut record, self.base.game(), thing, compiled.price)?;
                self.replace_record(record);
                if let Some((_, report)) = self.unfit.iter().find(|(unfit, _)| *unfit == id) {
                    return Err(report.clone());
                }
                compiled.custom_id = Some(id);
            }
        }
        if let Command::Assign(text) = &order.command {
            let text = self.rules_mut().typed("the assignment", text);
            compiled.assignment = Some(self.rules_mut().assignment(&text)?);
        }
        for (name, text) in &order.answers {
            compiled.answers.push(self.answer(order, name, text)?);
        }
        Ok(compiled)
    }

    fn answer(&mut self, order: &Order, name: &str, text: &str) -> Result<Answer, Report> {
        let game = self.rules().game();
        let action = match &order.command {
            Command::Do(action) => Some(game.action_named(action)?),
            Command::Advance { .. } => game.action(super::advance::ADVANCE),
            _ => None,
        };
        let choices =
            action.map_or_else(|| game.choices.indices().collect(), |action| game.choices_from(action.routine));
        let owner = action.map_or_else(|| "this command".to_owned(), |action| format!("`{}`", action.name));
        let choice = choices.iter().copied().find(|&choice| Key::loose(&game.choices[choice].name) == Key::loose(name));
        let choice = choice.ok_or_else(|| {
            unknown_choice(name, &owner, choices.iter().map(|&choice| &game.choices[choice].name).collect())
        })?;
        let ty = action
            .and_then(|action| action.inputs.iter().find(|input| input.choice == choice))
            .map(|input| input.ty.clone());
        let is_sum = |ty: &Type| {
            *ty == Type::Dice
                || *ty == Type::Number
                    && crate::value::Decimal::parse_whole(text).is_none()
                    && text.contains(|c: char| c.is_ascii_digit())
        };
        let formula = ty.filter(is_sum).map(|ty| self.rules_mut().typed_formula(name, text, Some(&ty))).transpose()?;
        Ok(Answer { choice, text: text.to_owned(), formula })
    }

    fn run(
        &self,
        order: &Order,
        compiled: Compiled,
        prompt: Option<Box<dyn Prompt>>,
    ) -> Result<(Entry, Record), Report> {
        let mut party = self.bind()?;

        let mut luck = Luck::new(order.seed.unwrap_or(self.seed)).with_faces(order.faces.clone());
        luck.turn_to(if order.seed.is_some() { 0 } else { u64::MAX / 2 + self.history.done.len() as u64 });
        luck.prompt = prompt;
        (party.machine.source, party.machine.force) = (luck, order.force);
        let entry = party.carry_out(order, compiled).map_err(|mut problem| {
            // A refusal is about the game, not about a mistake at some line.
            if problem.rules_out_character() {
                problem.labels.clear();
            }
            self.rules().report(problem)
        })?;
        Ok((Entry { command: order.title(), note: order.note.clone(), ..entry }, party.updated(&self.record)))
    }

    fn travel(&mut self, direction: Direction, note: Option<&str>) -> Result<Entry, Report> {
        let History { done, undone } = &self.history;
        let (verb, text) = match direction {
            Direction::Back => ("undo", done.last().filter(|_| done.len() > 1)),
            Direction::Forward => ("redo", undone.last()),
        };
        let mut entry = Entry::decode(text.ok_or_else(|| Problem::refusal(format!("there is nothing to {verb}")))?)?;
        let record =
            patch::apply(&self.record, &entry.changes, direction).filter(Record::has_distinct_names).ok_or_else(
                || Problem::refusal(format!("cannot {verb} `{}`: the history does not match the save", entry.command)),
            )?;
        let lines = if direction == Direction::Back {
            recap(&self.record, &record, self.base.game())
        } else {
            entry.lines.clone()
        };
        self.replace_record(record);
        let History { done, undone } = &mut self.history;
        let (from, to) = if direction == Direction::Back { (done, undone) } else { (undone, done) };
        if let Some(note) = note {
            let earlier = entry.note.map(|earlier| earlier + "; ").unwrap_or_default();
            entry.note = Some(format!("{earlier}{verb}: {note}"));
        }
        from.pop();
        to.push(entry.encode());
        let heading = format!("{} `{}`", if direction == Direction::Back { "undid" } else { "redid" }, entry.command);
        Ok(Entry { lines: std::iter::once(heading).chain(lines).collect(), ..entry })
    }

    /// Logs the difference from the record that rulekit last wrote as an entry of its own.
    pub(crate) fn log_hand_edit(&mut self, written: &Record) -> Option<Entry> {
        let changes = patch::difference(written, &self.record);
        let fact = |Change(path, old, new): &Change| {
            let [_, number, section, name] = &path[..] else { return None };
            let why = Why::line(format!("{name} {}, in place of {}", json_text(new), json_text(old)));
            (section == "stats").then_some(Fact {
                about: Subject::Stat(number.parse().ok()?, name.to_lowercase()),
                step: 0,
                why,
            })
        };
        let (facts, lines) =
            (changes.iter().filter_map(fact).collect(), recap(written, &self.record, self.base.game()));
        let entry = Entry { command: "edited by hand".to_owned(), note: None, lines, changes, facts };
        (!entry.changes.is_empty()).then(|| {
            self.history.push(&entry);
            entry
        })
    }

    /// Adds a note to the last entry.
    pub(crate) fn annotate(&mut self, note: &str) -> Result<(), Report> {
        if let Some(text) = self.history.done.last_mut() {
            *text = Entry { note: Some(note.to_owned()), ..Entry::decode(text)? }.encode();
        }
        Ok(())
    }
}

impl Party<'_> {
    fn carry_out(&mut self, order: &Order, compiled: Compiled) -> Outcome<Entry> {
        let before = self.glance_at_all()?;
        self.machine.look_at(MemberId::PARTY).set_answers(compiled.answers);
        self.allow_overruled(&before);
        self.machine.trace = Some(Trace::default());
        match (&order.command, compiled.assignment) {
            (_, Some(routine)) => self.assign(routine, order)?,
            (Command::Do(action), _) => self.act(self.game().action_named(action)?, order)?,
            (Command::Advance { once }, _) => self.advance(*once, order)?,
            (Command::Gear { verb, thing, count, .. }, _) => self.deal(
                &Deal {
                    verb,
                    thing: compiled.custom_id.as_ref().unwrap_or(thing),
                    count: *count,
                    price: compiled.price,
                },
                order,
            )?,
            (Command::Retire, _) => self.retire(order)?,
            (Command::Assign(_) | Command::Undo | Command::Redo, None) => {}
        }
        self.machine.check_answers_used()?;
        let extra = self.machine.source.check_faces()?;
        self.settle(&before)?;
        self.check_names(&before)?;
        self.make_names_distinct(before.len());
        let mut entry = self.narrate();
        self.machine.trace = None;
        entry.lines.extend(self.review(&before)?);
        entry.lines.extend(ran_out(extra));
        Ok(entry)
    }
}

/// Says that the faces given were too few.
pub(crate) fn ran_out(extra: usize) -> Option<String> {
    (extra > 0).then(|| format!("the given dice ran out, so rulekit rolled {} more", words::grouped(extra)))
}
