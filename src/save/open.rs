//! A save with its ruleset: hand edits are checked, and changes to the ruleset are told.

use serde_json::Value as Json;

use super::file::SaveFile;
use super::snapshot::Snapshot;
use crate::compile::Rules;
use crate::diagnostic::{Code, Key, Problem, Problems, Report};
use crate::game::*;
use crate::play::{Campaign, Leftover, Party, Spot, derived_edit};
use crate::record::{Entry, Record, json_text};
use crate::value::Coinage;

/// A campaign, and the file that it is kept in.
pub struct Save {
    /// The party and its history.
    pub campaign: Campaign,
    pub(super) ruleset: String,
    pub(super) file: Option<SaveFile>,
    /// What has changed since rulekit last wrote the file.
    pub notices: Vec<String>,
}

impl Save {
    /// A new save. `ruleset` is a bundled name, or a path from the folder that the save will be in.
    pub fn new(campaign: Campaign, ruleset: &str) -> Self {
        Self { campaign, ruleset: ruleset.to_owned(), file: None, notices: Vec::new() }
    }

    /// The rules that it names: a bundled name, or a path from its folder.
    pub fn ruleset(&self) -> &str {
        self.campaign.ruleset.as_deref().unwrap_or(&self.ruleset)
    }

    /// Reads a save's text. `load` is given the ruleset that it names, and `name` is used in messages.
    pub fn parse(name: &str, text: &str, load: impl FnOnce(&str) -> Result<Rules, Report>) -> Result<Self, Report> {
        let file = SaveFile::parse(name, text.into())?;
        let rules = load(&file.ruleset)?;
        Self::open(file, rules)
    }

    /// Fits a file to its rules.
    pub fn open(mut file: SaveFile, rules: Rules) -> Result<Self, Report> {
        let mut history = std::mem::take(&mut file.history);
        if history.done.is_empty() {
            history.push(&Entry { command: "written by hand".to_owned(), ..Entry::default() });
        }
        let is_all_by_hand = file.snapshot.is_none() && history.done.len() == 1;
        let mut snapshot =
            file.snapshot.take().unwrap_or_else(|| Snapshot { record: file.record.clone(), ..Snapshot::default() });
        // Format 1 and a save that is written from nothing do not name their coins, which are then today's.
        let known = [&snapshot.record.coins, &file.record.coins].into_iter().find(|coins| !coins.0.is_empty());
        let coins = known.cloned().unwrap_or_else(|| Coinage::of(&rules.game().currency));
        for record in [&mut snapshot.record, &mut file.record].into_iter().filter(|record| record.coins.0.is_empty()) {
            record.coins = coins.clone();
        }
        let mut campaign = Campaign::resume(rules, snapshot.record.clone(), history, file.seed);
        let mut notices = rule_changes(&mut campaign.present()?, &snapshot);
        campaign.replace_record(file.record.clone());
        let nothing = Snapshot::default();
        let problems = check_edits(&file, &campaign, if is_all_by_hand { &nothing } else { &snapshot })?;
        if problems.errors() > 0 {
            return Err(Report { sources: file.sources, problems: problems.sorted() });
        }
        if let Some(edit) = campaign.log_hand_edit(&snapshot.record) {
            notices.extend(edit.lines.iter().map(|line| format!("edited by hand: {line}")));
        }
        notices.extend(missing_stats(&campaign.present()?));
        let today = &campaign.rules().game().currency;
        if snapshot.coins != Coinage::of(today) {
            notices.extend(campaign.record.coins.changes(today));
        }
        for (id, report) in &campaign.unfit {
            let why = report.problems.first().map_or("", |problem| &problem.message);
            notices.push(format!("a part of `{id}` under [custom] has no effect, since {why}"));
        }
        Ok(Self { campaign, ruleset: file.ruleset.clone(), file: Some(file), notices })
    }
}

impl Save {
    /// Fits a file to other rules, which it names as `ruleset` from then on. The entry says what that changes,
    /// and can be undone. `old` is the rules that the file names now, if they can still be loaded.
    pub fn adopt(file: SaveFile, old: Option<&Rules>, rules: Rules, ruleset: &str) -> Result<(Self, Entry), Report> {
        if file.ruleset == ruleset {
            return Err(Problem::refusal(format!("the save uses {ruleset} already")).into());
        }
        let names = old.map(|old| [rules.name(), old.name()]).filter(|[new, old]| new != old);
        let [new_name, old_name] = names.unwrap_or([ruleset, &file.ruleset]);
        let mut lines = vec![format!("the rules are now {new_name}, in place of {old_name}")];
        let changes = old.map(|old| rules.house_rules(old)).unwrap_or_default();
        lines.extend(changes.iter().take(MOST_RULES).map(|change| format!("  {change}")));
        lines.extend(
            (changes.len() > MOST_RULES)
                .then(|| format!("  and {} more, which `rulekit compare` lists", changes.len() - MOST_RULES)),
        );
        let mut save = Self::open(file, rules)?;
        let effects = std::mem::take(&mut save.notices);
        lines.extend(effects.is_empty().then(|| "no value of any member changes".to_owned()));
        lines.extend(effects.iter().map(|line| line.trim_start_matches(CHANGED_FOR).to_owned()));
        let adopts = Some([std::mem::replace(&mut save.ruleset, ruleset.to_owned()), ruleset.to_owned()]);
        let entry = Entry { command: format!("adopt {ruleset}"), lines, adopts, ..Entry::default() };
        save.campaign.history.push(&entry);
        Ok((save, entry))
    }

    /// After an `adopt` has been undone or redone, takes up the rules that the save names now, and says what
    /// that changes. `name` is used in messages.
    pub fn follow_ruleset(
        &mut self,
        name: &str,
        load: impl FnOnce(&SaveFile) -> Result<Rules, Report>,
    ) -> Result<Vec<String>, Report> {
        if self.campaign.ruleset.is_none() {
            return Ok(Vec::new());
        }
        let file = SaveFile::parse(name, self.to_text()?.into())?;
        let rules = load(&file)?;
        let first = format!("the rules are now {}", rules.name());
        *self = Self::open(file, rules)?;
        Ok(std::iter::once(first)
            .chain(self.notices.drain(..).map(|line| line.trim_start_matches(CHANGED_FOR).to_owned()))
            .collect())
    }
}

const CHANGED_FOR: &str = "the ruleset has changed for ";
/// Of the rules that an `adopt` changes, this many are listed.
const MOST_RULES: usize = 12;
/// More new values than this are counted, and not named.
const MOST_NEW: usize = 5;

/// What today's ruleset makes of the record that was last written, where that differs.
fn rule_changes(party: &mut Party, snapshot: &Snapshot) -> Vec<String> {
    let mut lines = Vec::new();
    for member in party.eval.world.run.active().chain([MemberId::PARTY]).collect::<Vec<_>>() {
        let number = party.binding.number(member);
        let (Some(old), Ok(new)) = (snapshot.values(number), party.member(member).data()) else { continue };
        let kept = snapshot.cards.get(&number).unwrap_or(&snapshot.header.party).data.kept.clone();
        let game = party.game();
        let is_same_money = |name: &str, old: &Json, new: &Json| {
            let amount = old.as_i64().filter(|_| game.value(name).is_some_and(|id| game.values[id].ty == Type::Money));
            amount.is_some_and(|amount| snapshot.coins.revalue(amount, &game.currency) == new.as_i64())
        };
        let is_shown = |(name, _): &(&String, &Json)| game.value(name).is_none_or(|id| !game.values[id].is_hidden);
        let moved = new.values.iter().filter(is_shown).filter_map(|(name, new)| {
            let old = old
                .get(name)
                .filter(|&old| old != new && !new.is_null() && !old.is_null() && !is_same_money(name, old, new))?;
            Some(format!("{name} {} -> {}", json_text(old), json_text(new)))
        });
        let is_new = |(name, new): &(&String, &Json)| {
            !old.contains_key(*name) && !new.is_null() && !snapshot.header.ruleset.is_empty()
        };
        let mut fresh: Vec<String> = new
            .values
            .iter()
            .filter(is_shown)
            .filter(is_new)
            .map(|(name, new)| format!("{name} is new, at {}", json_text(new)))
            .collect();
        if fresh.len() > MOST_NEW {
            fresh = vec![format!("{} values are new", fresh.len())];
        }
        let gone = new
            .kept
            .iter()
            .filter(|shown| !kept.contains(shown))
            .map(|shown| format!("{shown} is no longer in it, and stays in the save"));
        let changes: Vec<String> = moved.chain(fresh).chain(gone).collect();
        lines.extend(
            (!changes.is_empty())
                .then(|| format!("{CHANGED_FOR}{}: {}", party.eval.world.name_of(member), changes.join("; "))),
        );
    }
    lines
}

/// Stats that creation sets for every character, which a character from before them lacks.
fn missing_stats(party: &Party) -> Vec<String> {
    let (game, run) = (party.game(), &party.eval.world.run);
    let mut lines = Vec::new();
    for (kind, members) in [(KindId::CHARACTER, run.players().collect()), (KindId::PARTY, vec![MemberId::PARTY])] {
        let mut optional_until = 0;
        let mut always = vec![true; game.stat_count];
        for (at, instruction) in game.routines[game.kinds[kind].create].code.iter().enumerate() {
            if let Does::Branch { controls, .. } = &instruction.does {
                optional_until = optional_until.max(controls.end);
            }
            instruction
                .does
                .stats_set()
                .into_iter()
                .filter(|_| at < optional_until)
                .for_each(|stat| always[stat.index()] = false);
        }
        let owner = if kind == KindId::PARTY { Owner::Party } else { Owner::Member };
        for (stat, value) in game.stats().filter(|(stat, value)| value.owner == owner && always[stat.index()]) {
            let lacking: Vec<&str> = members
                .iter()
                .filter(|&&member| run.members[member].stats[stat.index()] == crate::value::UNSET)
                .map(|&member| party.eval.world.name_of(member))
                .collect();
            if !lacking.is_empty() {
                let (who, name) = (crate::diagnostic::words::list(lacking, "and"), &value.name);
                lines.push(format!("{name} has no value yet for {who}: set it with `rulekit do SAVE \"{name} = ...\"`, or give it a `start` in the ruleset"));
            }
        }
    }
    lines
}

/// What does not fit the ruleset is a mistake if it was typed since the last write, and is kept otherwise.
fn check_edits(file: &SaveFile, campaign: &Campaign, snapshot: &Snapshot) -> Result<Problems, Report> {
    let (mut party, mut problems, written) = (campaign.present()?, Problems::default(), &snapshot.record);
    let place = |member: u32, spot: &Spot| file.places.spots.get(&(member, spot.clone())).copied().unwrap_or_default();
    for Leftover { member, spot, problem, .. } in
        party.binding.leftovers.iter().filter(|leftover| is_new(leftover, &file.record, written))
    {
        let mut problem = problem.clone();
        problem.labels.clear();
        problems.push(problem.at(place(*member, spot)));
    }
    for (id, report) in &campaign.unfit {
        let declared = |record: &Record| record.custom_items.get(id).or(record.custom_features.get(id)).cloned();
        for problem in report.problems.iter().filter(|_| declared(&file.record) != declared(written)) {
            problems.push(
                Problem::new(problem.code, &problem.message)
                    .at(file.places.custom.get(id).copied().unwrap_or_default())
                    .help(problem.help.clone().unwrap_or_default()),
            );
        }
    }
    let game = party.game();
    for (&number, member) in
        file.record.members.iter().filter(|(number, member)| written.members.get(number) != Some(member))
    {
        let lists = [(&member.items, Spot::Item as fn(usize) -> Spot), (&member.features, Spot::Feature)];
        for (index, held, spot) in lists
            .into_iter()
            .flat_map(|(list, spot)| list.iter().enumerate().map(move |(index, held)| (index, held, spot)))
        {
            let was_written = |key: &String| {
                written
                    .members
                    .values()
                    .flat_map(|old| old.items.iter().chain(&old.features))
                    .any(|old| old.state.contains_key(key))
            };
            if let Some(key) = held
                .state
                .keys()
                .find(|key| !game.field(key).is_some_and(|field| game.fields[field].is_state) && !was_written(key))
            {
                let known = ["count", "equipped", "rank"]
                    .into_iter()
                    .chain(game.fields.iter().filter(|field| field.is_state).map(|field| &*field.name));
                problems.push(
                    Problem::new(Code::UnknownKey, format!("a held thing has no `{key}`"))
                        .at(place(number, &spot(index)))
                        .among(key, known),
                );
            }
        }
    }
    for (number, name, value, span) in &file.places.derived {
        let Some(last) =
            snapshot.values(*number).filter(|_| !snapshot.header.ruleset.is_empty()).map(|values| values.get(name))
        else {
            continue;
        };
        let mut today = || {
            party
                .binding
                .numbered(*number, &party.eval.world)
                .and_then(|member| party.member(member).data().ok()?.values.get(name).cloned())
        };
        let is_same = |known: &Json| json_text(known) == json_text(value);
        if !last.is_some_and(is_same) && !today().as_ref().is_some_and(is_same) {
            let is_stat = game.value(name).is_some_and(|id| id.index() < game.stat_count);
            problems.push(
                if is_stat {
                    Problem::new(Code::BadSave, format!("`{name}` is a stat, so it has no effect here"))
                        .help("move this line up, under `stats`")
                } else {
                    derived_edit(name)
                }
                .at(*span),
            );
        }
    }
    Ok(problems)
}

fn is_new(leftover: &Leftover, now: &Record, written: &Record) -> bool {
    let (Some(now), Some(old)) = (now.members.get(&leftover.member), written.members.get(&leftover.member)) else {
        return true;
    };
    // What the ruleset no longer has can still be edited.
    let is_gone = leftover.problem.code == Code::UnknownName;
    let was_held = |held: Option<&crate::record::HeldRecord>| {
        held.is_some_and(|held| {
            old.items.iter().chain(&old.features).any(|old| old == held || Key::same(&old.id, &held.id) && is_gone)
        })
    };
    match &leftover.spot {
        Spot::Kind => now.kind != old.kind,
        Spot::Stat(name) => old.stats.get(name) != now.stats.get(name) && !(old.stats.contains_key(name) && is_gone),
        Spot::Item(index) => !was_held(now.items.get(*index)),
        Spot::Feature(index) => !was_held(now.features.get(*index)),
    }
}
