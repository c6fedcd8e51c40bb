//! A party over time: its rules, its record and its history.
//!
//! A command runs on a copy that is bound from the record, and the record is replaced only if it
//! succeeds. That is what makes every command all or nothing.

use serde_json::Value as Json;

use super::bind::{Binder, StoredDice};
use super::custom::with_custom;
use super::order::Compiled;
use super::update::Updater;
use super::{Attempt, Command, Maker, Options, Order, Party, Plan, Request, Task};
use crate::compile::{Additions, Rules};
use crate::diagnostic::Report;
use crate::eval::{Dialogue, Luck, Reply};
use crate::game::*;
use crate::record::patch::{self, Change, Direction};
use crate::record::{Entry, Fact, History, Log, Logged, Past, Record, Subject, Why, json_text, recap};

/// A party, with all that has happened to it.
#[derive(Clone, Debug)]
pub struct Campaign {
    base: Rules,
    /// The base, with the custom things and the dice that the record holds.
    rules: Rules,
    /// The custom things that the rules no longer allow.
    pub(crate) unfit: Vec<(String, Report)>,
    dice: StoredDice,
    pub(crate) record: Record,
    pub(crate) history: History,
    pub(crate) seed: u64,
    /// The ruleset that the save is to name, once an `adopt` has been undone or redone.
    pub(crate) ruleset: Option<String>,
}

impl Campaign {
    /// Makes a party of `count` characters.
    pub fn new(rules: Rules, options: &Options, count: u64) -> Result<Self, Report> {
        let mut campaign = Self::empty(rules, options.seed);
        campaign.join(options, count)?;
        Ok(campaign)
    }

    /// A party that has yet to be made. The seed is that of the dice in its play.
    pub fn empty(rules: Rules, seed: u64) -> Self {
        Self::resume(rules, Record::default(), History::default(), seed)
    }

    pub(crate) fn resume(base: Rules, mut record: Record, history: History, seed: u64) -> Self {
        if record.coins.0.is_empty() {
            record.coins = crate::value::Coinage::of(&base.game().currency);
        }
        let mut campaign = Self {
            rules: base.clone(),
            base,
            unfit: Vec::new(),
            dice: StoredDice::default(),
            record: Record::default(),
            history,
            seed,
            ruleset: None,
        };
        campaign.replace_record(record);
        campaign
    }

    /// The rules, with the party's custom things.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The same party, under rules with some additions.
    pub(crate) fn with<T, E>(mut self, add: impl FnOnce(&mut Additions) -> Result<T, E>) -> Result<(Self, T), E> {
        self.add_to_rules(add).map(|added| (self, added))
    }

    pub(crate) fn add_to_rules<T, E>(&mut self, add: impl FnOnce(&mut Additions) -> Result<T, E>) -> Result<T, E> {
        let added;
        (self.rules, added) = self.rules.clone().with(add)?;
        Ok(added)
    }

    pub(crate) fn replace_record(&mut self, record: Record) {
        if (&record.custom_items, &record.custom_features) != (&self.record.custom_items, &self.record.custom_features)
        {
            let (rules, unfit) = with_custom(&self.base, &record);
            (self.rules, self.unfit) = (rules.unwrap_or_else(|| self.base.clone()), unfit);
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
        let Ok((rules, ())) = self.rules.clone().with(|additions| {
            for text in texts {
                if !self.dice.contains_key(text)
                    && let Ok(formula) = additions.typed_formula("the save", text, Some(&Type::Dice))
                {
                    self.dice.insert(text.to_owned(), formula);
                }
            }
            Ok::<_, std::convert::Infallible>(())
        });
        self.rules = rules;
        self.record = record;
    }

    /// The party as it is now, to be looked at.
    pub fn party(&self) -> Result<Party<'_>, Report> {
        Ok(Party { past: Past::new(self.history.facts()?), ..self.present()? })
    }

    /// The same without its history, which is quicker. An explanation then stops at each stat.
    pub fn present(&self) -> Result<Party<'_>, Report> {
        self.bind_to(&self.rules)
    }

    /// The rules are the party's own, or those with additions.
    fn bind_to<'g>(&self, rules: &'g Rules) -> Result<Party<'g>, Report> {
        let mut party = Party::empty(rules.game(), Luck::default()).map_err(|problem| rules.report(problem))?;
        let mut binder = Binder { eval: &mut party.eval, binding: &mut party.binding, dice: &self.dice };
        binder.bind(&self.record).map_err(|problem| rules.report(problem))?;
        Ok(party)
    }

    /// The record, with all that has changed in a party that was bound from it.
    fn updated(&self, party: &Party) -> Record {
        Updater { world: &party.eval.world, binding: &party.binding, member: MemberId::PARTY }.updated(&self.record)
    }

    /// The history, oldest first.
    pub fn log(&self) -> Result<Vec<Entry>, Report> {
        let entry = |Logged { command, note, lines, .. }| Entry { command, note, lines, ..Entry::default() };
        Ok(self.recent(None)?.entries.into_iter().map(entry).collect())
    }

    /// The last `count` entries of the history, or all of them, with their numbers.
    pub fn recent(&self, count: Option<usize>) -> Result<Log, Report> {
        Ok(self.history.log(count)?)
    }

    /// The same, of only the entries about the members that `who` names.
    pub fn recent_of(&self, who: &str, count: Option<usize>) -> Result<Log, Report> {
        let party = self.present()?;
        let members = party.roster().select_even_retired(Some(who))?;
        // The lines about a party of one do not name anybody.
        if self.members().count() == 1 && members != [MemberId::PARTY] {
            return self.recent(count);
        }
        let named = |member| (party.binding.number(member), party.eval.world.name_of(member));
        Ok(self.history.log_of(&members.into_iter().map(named).collect::<Vec<_>>(), count)?)
    }

    /// The ids of the things that any member in play holds, or the party does.
    pub fn held(&self) -> Result<Vec<String>, Report> {
        let (mut party, mut ids) = (self.present()?, indexmap::IndexSet::new());
        for member in party.eval.world.run.active().chain([MemberId::PARTY]).collect::<Vec<_>>() {
            let held = party.eval.look_at(member).held(|_, _| true).unwrap_or_default();
            ids.extend(held.iter().map(|&thing| party.game().things[ThingId::of(thing)].id.clone()));
        }
        Ok(ids.into_iter().collect())
    }

    /// The name of each member, and whether it is in play, in the order that they joined.
    pub fn members(&self) -> impl Iterator<Item = (&str, bool)> {
        self.record.members.range(1..).map(|(_, member)| (&*member.name, !member.retired))
    }

    /// What has been written on the sheet of the member of this number.
    pub fn notes(&self, number: u32) -> &[String] {
        self.record.members.get(&number).map_or(&[], |member| &member.notes)
    }

    /// Makes more characters for the party.
    pub fn join(&mut self, options: &Options, count: u64) -> Result<Entry, Report> {
        self.unasked(Task::Make(options.clone(), count))
    }

    /// Carries out an order, whole. If it is refused, nothing changes.
    pub fn apply(&mut self, order: impl Into<Order>) -> Result<Entry, Report> {
        self.unasked(order.into().into())
    }

    fn unasked(&mut self, task: Task) -> Result<Entry, Report> {
        self.carry_out(&task, &mut None)
    }

    /// Carries out a request with the replies so far, or gives the next question and changes nothing.
    ///
    /// Each attempt starts again with the same dice, so to go back, drop the last reply.
    pub fn attempt(&mut self, request: &Request, replies: &[Reply]) -> Result<Attempt, Report> {
        let mut dialogue = Dialogue::new(request.asks, request.real_dice, replies);
        dialogue.iter_mut().for_each(|dialogue| dialogue.marks.clone_from(&request.marks));
        let done = self.carry_out(&request.task, &mut dialogue);
        match dialogue.and_then(|dialogue| dialogue.open) {
            Some(question) => Ok(Attempt::Ask(Box::new(question))),
            None => done.map(Attempt::Done),
        }
    }

    fn carry_out(&mut self, task: &Task, dialogue: &mut Option<Box<Dialogue>>) -> Result<Entry, Report> {
        if let Task::Play(order) = task {
            match order.command {
                Command::Undo => return self.travel(Direction::Back, order.times, order.note.as_deref()),
                Command::Redo => return self.travel(Direction::Forward, order.times, order.note.as_deref()),
                _ => {}
            }
        }
        let before = self.record.clone();
        let done = match task {
            Task::Play(order) => self.play(order, dialogue),
            Task::Make(options, count) => self.make(options, *count, dialogue, &mut |_| ()),
        };
        match done {
            Ok((entry, after)) => Ok(self.commit(entry, &before, after)),
            Err(report) => {
                self.replace_record(before);
                Err(report)
            }
        }
    }

    /// `look` is shown the party as it stands, when a question stops the making.
    pub(crate) fn make(
        &self,
        options: &Options,
        count: u64,
        dialogue: &mut Option<Box<Dialogue>>,
        look: &mut dyn FnMut(&mut Party),
    ) -> Result<(Entry, Record), Report> {
        let (rules, plan) = self.rules.clone().with(|additions| Plan::new(additions, options))?;
        let (report, is_new) = (|problem| rules.report(problem), self.history.done.is_empty());
        let mut maker = Maker::new(self.bind_to(&rules)?, &plan).map_err(report)?;
        maker.keep_trace();
        maker.party.eval.source.dialogue = dialogue.take();
        let made = maker.assemble(count, is_new);
        let made = maker.party.take_back(dialogue, made);
        if dialogue.as_ref().is_some_and(|dialogue| dialogue.open.is_some()) {
            look(&mut maker.party);
        }
        let (entry, extra_dice) = (made.map_err(report)?, maker.party.eval.source.check_faces().map_err(report)?);
        let answers: String = options.answers.iter().map(|(name, value)| format!(" --set {name}={value}")).collect();
        let kind = options.kind.as_ref().map(|kind| format!(" --kind {kind}")).unwrap_or_default();
        let command = format!("gen{}{kind} --seed {}{answers}", if is_new { "" } else { " --join" }, options.seed);
        Ok((Entry { command, makes_members: true, extra_dice, ..entry }, self.updated(&maker.party)))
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

    /// Adds an order's custom thing to the record, if it has one, and gives its id.
    fn add_custom(&mut self, order: &Order, price: Option<i64>) -> Result<Option<String>, Report> {
        let Command::Gear { verb, thing, custom: Some(custom), .. } = &order.command else { return Ok(None) };
        let mut record = self.record.clone();
        let id = match verb {
            super::GearVerb::Amend => custom.amend(&mut record, self.rules.game(), thing, price)?,
            _ => custom.add_to(&mut record, self.base.game(), thing, price, *verb == super::GearVerb::Buy)?,
        };
        self.replace_record(record);
        self.unfit.iter().find(|(unfit, _)| *unfit == id).map_or(Ok(Some(id)), |(_, report)| Err(report.clone()))
    }

    fn play(&mut self, order: &Order, dialogue: &mut Option<Box<Dialogue>>) -> Result<(Entry, Record), Report> {
        let order = &*super::custom::with_new_name(order, &self.record, self.rules.game());
        order.command.check_parts()?;
        let price = if let Command::Gear { price, .. } = &order.command { price.as_ref() } else { None };
        let price = price.map(|price| self.rules.game().currency.read(price)).transpose()?;
        let is_amended = matches!(order.command, Command::Gear { verb: super::GearVerb::Amend, custom: Some(_), .. });
        let before = is_amended.then(|| self.clone());
        let custom_id = self.add_custom(order, price)?;
        let (rules, mut compiled) = self.rules.clone().with(|additions| Compiled::new(order, additions))?;
        (compiled.price, compiled.custom_id) = (price, custom_id);

        let mut party = self.bind_to(&rules)?;
        let mut luck = Luck::new(order.seed.unwrap_or(self.seed)).with_faces(order.faces.clone());
        luck.turn_to(if order.seed.is_some() { 0 } else { u64::MAX / 2 + self.history.done.len() as u64 });
        luck.dialogue = dialogue.take();
        (party.eval.source, party.eval.world.overruled.rules) = (luck, order.force);
        let done = super::order::carry_out(&mut party, order, compiled);
        let entry = party.take_back(dialogue, done).map_err(|mut problem| {
            // A refusal is about the game, not about a mistake at some line.
            if problem.rules_out_character() {
                problem.labels.clear();
            }
            rules.report(problem)
        })?;
        let mut entry = Entry { command: order.title(), note: order.note.clone(), ..entry };
        if let Some(before) = before {
            super::review::amended(&mut before.present()?, &mut party, &mut entry)
                .map_err(|problem| rules.report(problem))?;
        }
        Ok((entry, self.updated(&party)))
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
        let entry = Entry { command: "edited by hand".to_owned(), lines, changes, facts, ..Entry::default() };
        (!entry.changes.is_empty()).then(|| {
            self.history.push(&entry);
            entry
        })
    }

    /// Adds a note to the last entry.
    pub fn annotate(&mut self, note: &str) -> Result<(), Report> {
        Ok(self.history.amend_last(|entry| entry.note = Some(note.to_owned()))?)
    }
}
