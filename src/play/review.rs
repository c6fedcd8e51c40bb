//! What follows every command: bounds and limits are checked, and its wider effects are told.

use super::narrate::prefix;
use super::{Party, due};
use crate::diagnostic::{Key, Problem, words};
use crate::eval::{Breach, Entries, Holding, Outcome, Tense, World, conditions};
use crate::game::*;
use crate::record::{Entry, Move};
use crate::steps::{assign, slots};

/// What a member was like before a command.
struct Glance {
    stats: Vec<i64>,
    values: Vec<(ValueId, Option<i64>)>,
    held: Vec<Holding>,
    automatic: Entries,
    breaches: Vec<Breach>,
    demands: Vec<Option<i128>>,
    bounds: Vec<(ValueId, std::ops::RangeInclusive<i64>)>,
    is_due: bool,
}

/// A party as it was before a command.
pub(super) struct Review {
    before: Vec<Glance>,
}

impl Review {
    pub fn begin(party: &mut Party) -> Outcome<Self> {
        let members = party.eval.world.run.members.indices();
        Ok(Self { before: members.map(|member| glance(party, member)).collect::<Outcome<_>>()? })
    }

    /// How many members there were.
    pub fn members(&self) -> usize {
        self.before.len()
    }

    /// A stat that a hand edit or a change of rules has left past a bound can stay there, and move towards it.
    pub fn allow_overruled(&self, party: &mut Party) {
        for (member, glance) in party.eval.world.run.members.indices().zip(&self.before) {
            let past = glance.bounds.iter().filter(|(stat, bounds)| !bounds.contains(&glance.stats[stat.index()]));
            party.eval.world.overruled.bounds.extend(past.map(|(stat, _)| (member, *stat)));
        }
    }

    /// Brings stats back within the bounds that the command has narrowed, and clears the slots that it has shrunk.
    pub fn settle(&self, party: &mut Party) -> Outcome<()> {
        party.eval.world.overruled.bounds.clear();
        for member in party.eval.world.run.active().chain([MemberId::PARTY]).collect::<Vec<_>>() {
            let old = self.before.get(member.index()).map_or(&[][..], |glance| &glance.bounds);
            assign::settle_bounds(party.eval.look_at(member), old)?;
            slots::clear_overfull_slots(&mut party.eval)?;
        }
        Ok(())
    }

    /// Gives each name that has changed, as it was and as it is.
    pub fn check_names(&self, party: &Party) -> Outcome<Vec<(i64, i64)>> {
        let (eval, mut changed) = (&party.eval, Vec::new());
        let renamed = eval
            .world
            .run
            .members
            .iter_enumerated()
            .zip(&self.before)
            .filter(|((_, member), before)| member.stats[0] != before.stats[0]);
        for ((member, now), before) in renamed {
            changed.push((before.stats[0], now.stats[0]));
            let name = eval.world.name_of(member);
            let is_taken = eval
                .world
                .run
                .members
                .indices()
                .any(|other| other != member && Key::same(eval.world.name_of(other), name));
            if is_taken || name.trim().is_empty() || member == MemberId::PARTY {
                return Err(Problem::refusal(format!("`{name}` cannot be the name"))
                    .help("each member needs a name of its own"));
            }
        }
        Ok(changed)
    }

    /// Refuses a command that made a breach worse by gaining or equipping. Otherwise tells what else it changed.
    pub fn finish(&self, party: &mut Party, entry: &mut Entry) -> Outcome<()> {
        let (game, lines) = (party.game(), &mut entry.lines);
        for member in std::iter::once(MemberId::PARTY).chain(party.eval.world.run.active()).collect::<Vec<_>>() {
            let Some(before) = self.before.get(member.index()) else { continue };
            let now = glance(party, member)?;
            if now.values.is_empty() && !before.values.is_empty() {
                party.member(member).own_values()?;
            }
            if has_gained(game, before, &now) && !party.eval.world.overruled.rules {
                // Gear that lacks a field must not take a value off the sheet, so this reports what it lacks.
                for &(id, _) in now.values.iter().filter(|(_, value)| value.is_none()) {
                    if before.values.iter().any(|&(other, value)| other == id && value.is_some()) {
                        party.eval.look_at(member).value(id, game.values[id].span)?;
                    }
                }
            }
            entry.moves.extend(moves(&party.eval.world, before, &now));
            let mut told = value_changes(&party.eval.world, before, &now);
            for (things, others, verb) in
                [(&now.automatic, &before.automatic, "gains"), (&before.automatic, &now.automatic, "loses")]
            {
                let is_stored = |thing: i64| {
                    !game.things[ThingId::of(thing)].is_only_when
                        && now.held.iter().chain(&before.held).any(|holding| holding.thing == ThingId::of(thing))
                };
                told.extend(
                    things
                        .iter()
                        .filter(|&&thing| !others.contains(&thing) && !is_stored(thing))
                        .map(|&thing| format!("{verb} {}", game.things[ThingId::of(thing)].name)),
                );
            }
            for breach in now.breaches.iter().filter(|breach| {
                before.breaches.iter().all(|old| old.limit != breach.limit || old.excess < breach.excess)
            }) {
                let limit = &game.limits[breach.limit];
                // A curse that saps strength is not refused for the load that it leaves.
                let asks_more =
                    before.demands[breach.limit].zip(now.demands[breach.limit]).is_none_or(|(old, new)| new > old);
                let is_refused = (has_gained(game, before, &now) || has_grown(game, before, &now) && asks_more)
                    && !limit.only_warns
                    && !party.eval.world.overruled.rules;
                let tense = if is_refused { Tense::WouldBe } else { Tense::Is };
                let why = party.eval.unseen(|eval| conditions::why_unmet_in(eval, tense, limit.condition, &[]))?;
                if is_refused {
                    let first =
                        if has_gained(game, before, &now) { "drop, sell or move something first; " } else { "" };
                    let problem = Problem::refusal(format!("{}: {why}", party.eval.world.name_of(member)))
                        .at(game.functions[limit.condition.rule].body.span);
                    return Err(problem.help(format!("{first}the game master can overrule this with `--force`")));
                }
                told.push(format!("note: {why}"));
            }
            lines.extend(told.into_iter().map(|line| prefix(&party.eval.world, member) + &line));
            if now.is_due && (!before.is_due || before.stats != now.stats || has_grown(game, before, &now)) {
                lines.push(format!("{} is due to advance: run `rulekit advance`", party.eval.world.name_of(member)));
            }
        }
        Ok(())
    }
}

/// Tells what a correction to a custom thing has moved. The two parties have the same values, under different rules.
pub(super) fn amended(old: &mut Party, new: &mut Party, entry: &mut Entry) -> Outcome<()> {
    entry.lines.insert(0, "corrected".to_owned());
    for member in old.eval.world.run.active().collect::<Vec<_>>() {
        let (mut before, now) = (glance(old, member)?, glance(new, member)?);
        before.values.retain(|(id, _)| old.game().values[*id].ty.is_numeric());
        let world = &new.eval.world;
        entry.lines.extend(value_changes(world, &before, &now).into_iter().map(|line| prefix(world, member) + &line));
    }
    Ok(())
}

/// Whether a feature or a rank was gained, or the state of something held was changed.
fn has_grown(game: &Game, before: &Glance, now: &Glance) -> bool {
    now.held
        .iter()
        .filter(|new| !game.things[new.thing].is_only_when || before.held.iter().any(|old| old.thing == new.thing))
        .any(|new| match before.held.iter().find(|old| (old.thing, old.serial) == (new.thing, new.serial)) {
            Some(old) => old.state != new.state || new.count > old.count,
            None => !game.things[new.thing].is_item(),
        })
}

/// Whether an item was gained or equipped.
fn has_gained(game: &Game, before: &Glance, now: &Glance) -> bool {
    let total = |held: &[Holding], thing| {
        held.iter()
            .filter(|holding| holding.thing == thing)
            .fold((0, 0), |sum, holding| (sum.0 + holding.count, sum.1 + holding.equipped))
    };
    now.held.iter().filter(|holding| game.things[holding.thing].is_item()).any(|holding| {
        let (was, is) = (total(&before.held, holding.thing), total(&now.held, holding.thing));
        is.0 > was.0 || is.1 > was.1
    })
}

fn glance(party: &mut Party, member: MemberId) -> Outcome<Glance> {
    let trace = party.eval.trace.take();
    // A formula that fails must not keep a command from mending it.
    let values = party.member(member).own_values().unwrap_or_default();
    let automatic = party.eval.held(|_, thing| thing.when.is_some()).unwrap_or_default();
    let (breaches, is_due) =
        (conditions::breaches(&mut party.eval).unwrap_or_default(), due::is_due(&mut party.eval).unwrap_or_default());
    party.eval.trace = trace;
    let (demands, bounds) = (conditions::demands(&mut party.eval), assign::all_bounds(&mut party.eval));
    let member = party.eval.world.member();
    Ok(Glance {
        demands,
        bounds,
        stats: member.stats.clone(),
        values,
        held: member.held.clone(),
        automatic,
        breaches,
        is_due,
    })
}

/// Formulas that moved, and stats that a bonus moved.
fn value_changes(world: &World, before: &Glance, now: &Glance) -> Vec<String> {
    let change = |&(id, new): &(ValueId, Option<i64>)| {
        let (old, new) = (before.values.iter().find(|(other, _)| *other == id)?.1?, new?);
        let was_told =
            before.stats.get(id.index()).is_some_and(|&stored| stored == old && now.stats[id.index()] == new);
        let show = |value| words::clip(&world.show_value(id, value), 60).into_owned();
        // The stored value's own change has a line already.
        let aside = if before.stats.get(id.index()) == now.stats.get(id.index()) { "" } else { " with bonuses" };
        (old != new && !was_told && !world.game.values[id].is_hidden)
            .then(|| format!("{}{aside} {} -> {}", world.game.values[id].name, show(old), show(new)))
    };
    now.values.iter().filter_map(change).collect()
}

fn moves(world: &World, before: &Glance, now: &Glance) -> Vec<Move> {
    let old: rustc_hash::FxHashMap<ValueId, Option<i64>> = before.values.iter().copied().collect();
    let moved = |&(id, new): &(ValueId, Option<i64>)| {
        let (old, ValueDef { name, ty, .. }) = (old.get(&id).copied().flatten(), &world.game.values[id]);
        let export = |value: Option<i64>| value.map_or(crate::value::Value::None, |value| world.export(value, ty));
        (old != new).then(|| Move {
            who: world.name_of(world.subject).to_owned(),
            name: name.clone(),
            old: export(old),
            new: export(new),
        })
    };
    now.values.iter().filter_map(moved).collect()
}
