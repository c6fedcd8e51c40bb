//! Which actions a member can do now.

use crate::diagnostic::{Code, Problem};
use crate::eval::{Evaluator, Outcome, if_any};
use crate::game::*;

pub const ADVANCE: &str = "advance";

impl Game {
    pub fn open_actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.iter().filter(|action| !action.hidden)
    }

    pub fn action_named(&self, name: &str) -> Outcome<&Action> {
        let names = self.open_actions().map(|action| (&*action.name, action.name.clone()));
        let action = self.action(name).or_else(|| self.action(crate::diagnostic::guess(name, names)?));
        action.filter(|action| !action.hidden).ok_or_else(|| {
            let problem = Problem::new(Code::UnknownName, format!("{} has no action called `{name}`", self.name));
            problem
                .among(name, self.open_actions().map(|action| &action.name))
                .also("a stat can be set directly, as in `rulekit do SAVE \"stat += 1\"`")
        })
    }
}

/// Whether the subject meets all that an action requires.
pub fn can_do(eval: &mut Evaluator, action: &Action) -> Outcome<bool> {
    let meets = |met: bool, condition: &Condition| {
        Ok(met && if_any(eval.unseen(|eval| eval.call(condition.rule, &[])))?.unwrap_or(0) != 0)
    };
    action.requires.iter().try_fold(true, meets).map(|met| met && action.kinds.contains(&eval.world.member().kind))
}

pub fn is_due(eval: &mut Evaluator) -> Outcome<bool> {
    eval.game()
        .action(ADVANCE)
        .filter(|action| !action.requires.is_empty() && !action.hidden)
        .map_or(Ok(false), |action| can_do(eval, action))
}
