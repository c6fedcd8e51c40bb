//! What follows every command: bounds and limits are checked, and its wider effects are told.

use super::Party;
use crate::diagnostic::{Key, Problem, words};
use crate::eval::{Breach, Entries, Holding, Outcome, Tense};
use crate::game::*;

/// What a member was like before a command.
pub(super) struct Glance {
    stats: Vec<i64>,
    values: Vec<(ValueId, Option<i64>)>,
    held: Vec<Holding>,
    automatic: Entries,
    breaches: Vec<Breach>,
    demands: Vec<Option<i128>>,
    bounds: Vec<(ValueId, std::ops::RangeInclusive<i64>)>,
    is_due: bool,
}

impl Party<'_> {
    pub(super) fn glance(&mut self, member: MemberId) -> Outcome<Glance> {
        let trace = self.machine.trace.take();
        // A formula that fails must not keep a command from mending it.
        let values = self.member(member).own_values().unwrap_or_default();
        let mut automatic = Entries::new();
        self.machine.held(|_, thing| thing.when.is_some(), &mut automatic).unwrap_or_default();
        let (breaches, is_due) = (self.machine.breaches().unwrap_or_default(), self.is_due().unwrap_or_default());
        self.machine.trace = trace;
        let (demands, bounds) = (self.machine.demands(), self.machine.all_bounds());
        let member = self.machine.member();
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

    pub(super) fn glance_at_all(&mut self) -> Outcome<Vec<Glance>> {
        self.machine.run.members.indices().map(|member| self.glance(member)).collect()
    }

    /// A stat that a hand edit or a change of rules has left past a bound can stay there, and move towards it.
    pub(super) fn allow_overruled(&mut self, before: &[Glance]) {
        for (member, glance) in self.machine.run.members.indices().zip(before) {
            let past = glance.bounds.iter().filter(|(stat, bounds)| !bounds.contains(&glance.stats[stat.index()]));
            self.machine.overruled.extend(past.map(|(stat, _)| (member, *stat)));
        }
    }

    /// Brings stats back within the bounds that the command has narrowed, and clears the slots that it has shrunk.
    pub(super) fn settle(&mut self, before: &[Glance]) -> Outcome<()> {
        self.machine.overruled.clear();
        for member in self.machine.run.active().chain([MemberId::PARTY]).collect::<Vec<_>>() {
            let old = before.get(member.index()).map_or(&[][..], |glance| &glance.bounds);
            self.machine.look_at(member).settle_bounds(old)?;
            self.machine.clear_overfull_slots()?;
        }
        Ok(())
    }

    pub(super) fn check_names(&self, before: &[Glance]) -> Outcome<()> {
        let machine = &self.machine;
        let renamed = machine
            .run
            .members
            .iter_enumerated()
            .zip(before)
            .filter(|((_, member), before)| member.stats[0] != before.stats[0]);
        for ((member, _), _) in renamed {
            let name = machine.name_of(member);
            let is_taken =
                machine.run.members.indices().any(|other| other != member && Key::same(machine.name_of(other), name));
            if is_taken || name.trim().is_empty() || member == MemberId::PARTY {
                return Err(Problem::refusal(format!("`{name}` cannot be the name"))
                    .help("each member needs a name of its own"));
            }
        }
        Ok(())
    }

    /// Refuses a command that made a breach worse by gaining or equipping. Otherwise tells what else it changed.
    pub(super) fn review(&mut self, before: &[Glance]) -> Outcome<Vec<String>> {
        let (game, mut lines) = (self.game(), Vec::new());
        for member in std::iter::once(MemberId::PARTY).chain(self.machine.run.active()).collect::<Vec<_>>() {
            let Some(before) = before.get(member.index()) else { continue };
            let now = self.glance(member)?;
            if now.values.is_empty() && !before.values.is_empty() {
                self.member(member).own_values()?;
            }
            if has_gained(game, before, &now) && !self.machine.force {
                // Gear that lacks a field must not take a value off the sheet, so this reports what it lacks.
                for &(id, _) in now.values.iter().filter(|(_, value)| value.is_none()) {
                    if before.values.iter().any(|&(other, value)| other == id && value.is_some()) {
                        self.machine.look_at(member).value(id, game.values[id].span)?;
                    }
                }
            }
            let mut told = self.value_changes(before, &now);
            for (things, others, verb) in
                [(&now.automatic, &before.automatic, "gains"), (&before.automatic, &now.automatic, "loses")]
            {
                let is_stored =
                    |thing: i64| now.held.iter().chain(&before.held).any(|holding| holding.thing == ThingId::of(thing));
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
                    && !self.machine.force;
                let tense = if is_refused { Tense::WouldBe } else { Tense::Is };
                let why = self.machine.unseen(|machine| machine.why_unmet_in(tense, limit.condition, &[]))?;
                if is_refused {
                    let first =
                        if has_gained(game, before, &now) { "drop, sell or move something first; " } else { "" };
                    let problem = Problem::refusal(format!("{}: {why}", self.machine.name_of(member)))
                        .at(game.functions[limit.condition.rule].body.span);
                    return Err(problem.help(format!("{first}the game master can overrule this with `--force`")));
                }
                told.push(format!("note: {why}"));
            }
            lines.extend(told.into_iter().map(|line| self.prefix(member) + &line));
            if now.is_due && (!before.is_due || before.stats != now.stats || has_grown(game, before, &now)) {
                lines.push(format!("{} is due to advance: run `rulekit advance`", self.machine.name_of(member)));
            }
        }
        Ok(lines)
    }

    /// Formulas that moved, and stats that a bonus moved.
    fn value_changes(&self, before: &Glance, now: &Glance) -> Vec<String> {
        let change = |&(id, new): &(ValueId, Option<i64>)| {
            let (old, new) = (before.values.iter().find(|(other, _)| *other == id)?.1?, new?);
            let was_told =
                before.stats.get(id.index()).is_some_and(|&stored| stored == old && now.stats[id.index()] == new);
            let show = |value| words::clip(&self.machine.show_value(id, value), 60).into_owned();
            // The stored value's own change has a line already.
            let aside = if before.stats.get(id.index()) == now.stats.get(id.index()) { "" } else { " with bonuses" };
            (old != new && !was_told)
                .then(|| format!("{}{aside} {} -> {}", self.game().values[id].name, show(old), show(new)))
        };
        now.values.iter().filter_map(change).collect()
    }
}

/// Whether a feature or a rank was gained, or the state of something held was changed.
fn has_grown(game: &Game, before: &Glance, now: &Glance) -> bool {
    now.held.iter().any(|new| match before.held.iter().find(|old| (old.thing, old.serial) == (new.thing, new.serial)) {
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
