//! Running the ruleset's actions, and the game master's assignments.

use super::advance::ADVANCE;
use super::{Order, Party};
use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Happened, Outcome, if_any};
use crate::game::*;

impl Game {
    pub fn open_actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.iter().filter(|action| !action.hidden)
    }

    pub fn action_named(&self, name: &str) -> Outcome<&Action> {
        self.action(name).filter(|action| !action.hidden).ok_or_else(|| {
            let problem = Problem::new(Code::UnknownName, format!("{} has no action called `{name}`", self.name));
            problem
                .among(name, self.open_actions().map(|action| &action.name))
                .also("a stat can be set directly, as in `rulekit do SAVE \"stat += 1\"`")
        })
    }
}

impl<'g> Party<'g> {
    /// Runs something for each of some members, with the same answers for each.
    pub(super) fn for_each(
        &mut self,
        members: &[MemberId],
        mut work: impl FnMut(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut used = vec![false; self.machine.answers.len()];
        for &member in members {
            self.machine.subject = member;
            self.machine.run.answered.fill(false);
            work(self)?;
            used.iter_mut().zip(&self.machine.run.answered).for_each(|(used, now)| *used |= now);
        }
        self.machine.run.answered = used;
        Ok(())
    }

    pub(super) fn run(&mut self, routine: RoutineId) -> Outcome<()> {
        self.machine.push_routine(routine, 0)?;
        self.machine.finish()
    }

    pub(super) fn doers(&self, action: &Action, order: &Order) -> Outcome<Vec<MemberId>> {
        if action.kinds == [KindId::PARTY] {
            order
                .who
                .iter()
                .filter(|who| !crate::diagnostic::Key::same(who, "all"))
                .try_for_each(|who| self.find(who).map(drop))?;
            return Ok(vec![MemberId::PARTY]);
        }
        let members = self.select(order.who.as_deref(), Some(&action.kinds))?;
        match members.iter().find(|&&member| !action.kinds.contains(&self.machine.run.members[member].kind)) {
            Some(&member) => {
                let kinds = words::names(action.kinds.iter().map(|&kind| &self.game().kinds[kind].id), "and");
                Err(Problem::refusal(format!(
                    "{} cannot do `{}`, which is for {kinds}",
                    self.machine.name_of(member),
                    action.name
                )))
            }
            None => Ok(members),
        }
    }

    pub(super) fn act(&mut self, action: &Action, order: &Order) -> Outcome<()> {
        self.for_each(&self.doers(action, order)?, |party| party.run(action.routine))
    }

    pub(super) fn assign(&mut self, routine: RoutineId, order: &Order) -> Outcome<()> {
        let game = self.game();
        let mut stats = game.routines[routine].code.iter().flat_map(|instruction| instruction.does.stats_set());
        let is_shared = stats.any(|stat| game.values[stat].owner == Owner::Party);
        let members = match order.who.as_deref() {
            Some(who) if is_shared && !crate::diagnostic::Key::same(who, "all") => vec![self.find_active(who)?],
            _ if is_shared => vec![self.select_one(None).unwrap_or(MemberId::PARTY)],
            who => self.select(who, None)?,
        };
        self.for_each(&members, |party| party.run(routine))?;
        if order.force { Ok(()) } else { self.check_set_by() }
    }

    /// Refuses an assignment that has changed a stat which is kept for its actions.
    fn check_set_by(&self) -> Outcome<()> {
        let changed =
            self.machine.trace.iter().flat_map(|trace| &trace.events).filter_map(|event| match event.happened {
                Happened::Set { stat, old, new, .. } if old != new && old != crate::value::UNSET => {
                    Some(&self.game().values[stat])
                }
                _ => None,
            });
        let Some(stat) = changed.into_iter().find(|stat| !stat.set_by.is_empty()) else { return Ok(()) };
        let command = |action: &String| {
            if action == ADVANCE { "rulekit advance SAVE".to_owned() } else { format!("rulekit do SAVE {action}") }
        };
        let (actions, commands) =
            (words::names(&stat.set_by, "and"), words::names(stat.set_by.iter().map(command), "or"));
        Err(Problem::refusal(format!(
            "`{}` is kept for {actions}, and setting it by hand would skip those steps",
            stat.name
        ))
        .help(format!("run {commands}, or take one back with `rulekit undo`; `--force` changes only the stat")))
    }

    /// Whether the subject meets all that an action requires.
    pub(crate) fn can_do(&mut self, action: &Action) -> Outcome<bool> {
        let machine = &mut self.machine;
        let meets = |met: bool, condition: &Condition| {
            Ok(met && if_any(machine.unseen(|machine| machine.call(condition.rule, &[])))?.unwrap_or(0) != 0)
        };
        action
            .requires
            .iter()
            .try_fold(true, meets)
            .map(|met| met && action.kinds.contains(&self.machine.member().kind))
    }

    pub(super) fn retire(&mut self, order: &Order) -> Outcome<()> {
        self.for_each(&self.select(order.who.as_deref(), None)?, |party| {
            let on_retire = party.game().on_retire.filter(|_| party.machine.subject != MemberId::PARTY);
            on_retire.into_iter().try_for_each(|routine| party.run(routine))?;
            party.machine.retire()
        })
    }
}
