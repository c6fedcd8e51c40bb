//! Rules, with what is asked of their characters.

use std::sync::{Arc, OnceLock};

use super::{Maker, Options, Party, Plan};
use crate::compile::{Additions, Rules};
use crate::diagnostic::Report;
use crate::eval::{Luck, Outcome};
use crate::game::{ChoiceId, Form, Tuned};
use crate::tune::{self, Job};

/// Rules, and what is asked of their characters. Threads can share one.
#[derive(Clone, Debug)]
pub struct Generator {
    pub(crate) rules: Rules,
    pub(crate) plan: Plan,
    /// The rules, tuned for the plan when a maker first needs them.
    tuned: Arc<OnceLock<Option<Tuned>>>,
    is_tuned: bool,
}

impl Generator {
    /// Checks the options against the rules.
    pub fn new(rules: Rules, options: &Options) -> Result<Self, Report> {
        let (rules, plan) = rules.with(|additions| Plan::new(additions, options))?;
        Ok(Self { rules, plan, tuned: Arc::default(), is_tuned: true })
    }

    /// The same characters, without first tuning the rules for them. That is quicker for only a few.
    pub fn untuned(self) -> Self {
        Self { is_tuned: false, ..self }
    }

    /// The same, under rules with some additions.
    pub(crate) fn with<T>(self, add: impl FnOnce(&mut Additions) -> Result<T, Report>) -> Result<(Self, T), Report> {
        let (rules, added) = self.rules.with(add)?;
        Ok((Self { rules, tuned: Arc::default(), ..self }, added))
    }

    /// A place to make characters, one at a time.
    pub fn maker(&self) -> Result<Maker<'_>, Report> {
        self.start().map_err(|problem| self.rules.report(problem))
    }

    pub(crate) fn start(&self) -> Outcome<Maker<'_>> {
        let mut maker = self.start_plain()?;
        if let Some(tuned) = self.is_tuned.then(|| self.tuned.get_or_init(|| self.tune()).as_ref()).flatten() {
            maker.party.eval.form = Form::tuned(tuned);
        }
        Ok(maker)
    }

    pub(crate) fn start_plain(&self) -> Outcome<Maker<'_>> {
        Maker::new(Party::empty(self.rules.game(), Luck::default())?, &self.plan)
    }

    fn tune(&self) -> Option<Tuned> {
        let (game, plan) = (self.rules.game(), &self.plan);
        if !plan.is_usual() {
            return None;
        }
        // A filter's dice go on from the last step's, and real dice are drawn in an order of their own.
        if !plan.faces.is_empty() || plan.filter.is_some_and(|filter| game.functions[filter].body.rolls) {
            return None;
        }
        let answers = plan.answers.iter().chain(&plan.party_answers).chain(&plan.names);
        let answered: Vec<ChoiceId> = answers.map(|answer| answer.choice).collect();
        tune::tune(game, &Job { answered: &answered, switches: &plan.switches })
    }
}
