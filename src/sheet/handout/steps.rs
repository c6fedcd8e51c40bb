//! Steps in plain words.

use super::Writer;
use super::document::{Cell, Item};
use crate::diagnostic::{Problems, Text, words};
use crate::eval::prose;
use crate::ruleset::{Formula, Node, Step, StepKeys, Then, Verb, steps_in};
use crate::steps::options;

impl Writer<'_> {
    pub(super) fn steps(&self, steps: &[Step]) -> Vec<Item> {
        steps.iter().flat_map(|step| self.step(step)).collect()
    }

    pub(super) fn in_one_line(&self, steps: &Node) -> String {
        self.flat(&self.steps(&steps_in(steps, &mut Problems::default())))
    }

    pub(super) fn flat(&self, items: &[Item]) -> String {
        let one = |item: &Item| format!("{} {}", item.cell.text, self.flat(&item.inner)).trim_end().to_owned();
        items.iter().map(one).collect::<Vec<_>>().join(" ")
    }

    /// Nothing for one that only keeps a helper up to date.
    fn assignment(&self, text: &Text) -> Option<Item> {
        let (target, value) = text.split_once('=').unwrap_or((text, ""));
        let (name, value) = (target.trim_end_matches(['+', '-', '*', '/']).trim(), value.trim());
        if self.game.value(name).is_some_and(|id| self.game.values[id].is_hidden) && !self.is_new(text.span) {
            return None;
        }
        // A named roll is spelt out, since the player has to roll it.
        let roll = self.ruleset.rolls.get(value);
        let shown = roll
            .map_or_else(|| prose::formula(self.game, value), |roll| self.worded(roll.wording.as_ref(), &roll.formula));
        let label = prose::formula(self.game, name.trim_start_matches("let "));
        let is_rolled =
            roll.is_some() || crate::formula::parse_statement(text).is_ok_and(|statement| statement.value.has_dice());
        let words = match target.chars().last() {
            Some('+') if shown.contains(", ") => format!("Add to {label}: {shown}."),
            Some('-') if shown.contains(", ") => format!("Take from {label}: {shown}."),
            Some('+') => format!("Add {shown} to {label}."),
            Some('-') => format!("Take {shown} from {label}."),
            Some('*') => format!("Multiply {label} by {shown}."),
            Some('/') => format!("Divide {label} by {shown}."),
            _ if is_rolled => format!("Roll for {label}: {shown}."),
            _ if name.starts_with("let ") => format!("Work out {label}: {shown}."),
            _ if self.game.phrases.get(&crate::diagnostic::Key::new(value)).is_some_and(|table| table.is_table) => {
                format!("Roll for {label} on {shown}.")
            }
            _ => format!("Set {label} to {shown}."),
        };
        let is_new = self.is_new(text.span) || roll.is_some_and(|roll| self.is_new(roll.formula.span));
        Some(Item { cell: Cell::plain(words).marked(is_new), inner: Vec::new() })
    }

    /// Whether a variant has changed a step inside another, so that the base's words for that one are stale.
    pub(super) fn has_news(&self, wording: &Text, steps: &[Step]) -> bool {
        let is_new = |step: &Step| match step {
            Step::Assignment(text) => self.is_new(text.span),
            Step::Keyed { keys, span, .. } => {
                self.is_new(*span) || self.has_news(wording, &keys.body) || self.has_news(wording, &keys.otherwise)
            }
        };
        !self.is_new(wording.span) && steps.iter().any(is_new)
    }

    fn step(&self, step: &Step) -> Vec<Item> {
        let (verb, keys, span) = match step {
            Step::Assignment(text) => return self.assignment(text).into_iter().collect(),
            Step::Keyed { verb, keys, span } => (*verb, &**keys, *span),
        };
        let item = |text: String, inner| Item { cell: Cell::plain(text).marked(self.is_new(span)), inner };
        if let Some(wording) =
            keys.wording.as_ref().filter(|wording| !self.has_news(wording, std::slice::from_ref(step)))
        {
            return (!wording.is_empty()).then(|| item(wording.to_string(), Vec::new())).into_iter().collect();
        }
        let body = match (self.sentence(verb, keys), self.steps(&keys.body)) {
            _ if let Some(steps) = self.helper_steps(keys) => steps,
            (Some(_), inner) if inner.is_empty() && !keys.body.is_empty() => inner,
            (Some(sentence), inner) => vec![item(sentence, inner)],
            (None, inner) => inner,
        };
        let Some(test) = &keys.test else { return body };
        let under = |lead: String, mut inner: Vec<Item>| match &mut inner[..] {
            [] => None,
            [only] if only.inner.is_empty() => {
                let mut letters = only.cell.text.chars();
                only.cell.text = format!(
                    "{lead}, {}{}",
                    letters.next().map(|c| c.to_lowercase().to_string()).unwrap_or_default(),
                    letters.as_str()
                );
                inner.pop()
            }
            _ => Some(item(format!("{lead}:"), inner)),
        };
        let other_lead =
            if body.is_empty() { format!("Unless {}", self.written(test)) } else { "Otherwise".to_owned() };
        [under(format!("If {}", self.written(test)), body), under(other_lead, self.steps(&keys.otherwise))]
            .into_iter()
            .flatten()
            .collect()
    }

    /// What a `run` of a hidden action comes to, since that has no heading of its own to point to.
    fn helper_steps(&self, keys: &StepKeys) -> Option<Vec<Item>> {
        let name = keys.run.as_ref()?;
        let action = self
            .ruleset
            .actions
            .get(name)
            .filter(|action| action.hidden || action.wording.as_ref().is_some_and(|wording| wording.is_empty()))?;
        if let Some(wording) = action.wording.as_ref().filter(|wording| !self.has_news(wording, &action.steps)) {
            return Some(
                (!wording.is_empty())
                    .then(|| Item { cell: Cell::plain(&**wording), inner: Vec::new() })
                    .into_iter()
                    .collect(),
            );
        }
        // Each is spelt out once, which also ends one that runs itself.
        let is_first = self.spelt_out.borrow_mut().insert(name.key());
        is_first.then(|| {
            vec![Item {
                cell: Cell::plain(format!("{}:", words::title(name))),
                inner: crate::limits::with_stack(|| self.steps(&action.steps)),
            }]
        })
    }

    /// Nothing for a step that only holds others.
    fn sentence(&self, verb: Verb, keys: &StepKeys) -> Option<String> {
        let of = |formula: &Option<Formula>| formula.as_ref().map(|formula| self.written(formula)).unwrap_or_default();
        let text = |text: &Option<Text>| prose::template(self.game, text.as_deref().unwrap_or_default());
        let name = |name: &Option<Text>| prose::formula(self.game, name.as_deref().unwrap_or_default());
        let count = keys.count.as_ref().map(|count| format!("{} of ", self.written(count))).unwrap_or_default();
        let then = |then: &Then| match then {
            Then::Give => "gain",
            Then::Buy => "buy",
            Then::Equip => "equip",
            Then::Take => "lose",
        };
        let then = if keys.then.is_empty() {
            String::new()
        } else {
            format!(" Then {} it.", words::list(keys.then.iter().map(then), "and"))
        };
        let with: String = keys
            .with
            .iter()
            .map(|(name, value)| format!(", with {} as its {}", self.written(value), name.replace('_', " ")))
            .collect();
        let sentence = match verb {
            Verb::Do => return None,
            Verb::Each => format!("For each {} of {}:", name(&keys.each), of(&keys.among)),
            Verb::Repeat => format!("{} times:", of(&keys.repeat)),
            Verb::While => format!("While {}:", of(&keys.as_long_as)),
            Verb::Until => format!("Until {}:", of(&keys.until)),
            Verb::As => format!("For {}:", of(&keys.member)),
            Verb::Choose => self.choice(keys, &count),
            Verb::Ask => format!(
                "In your own words: {}",
                keys.label.as_ref().map_or_else(|| name(&keys.ask) + ".", Text::to_string)
            ),
            Verb::Restore => format!(
                "Restore all that comes back with {}.",
                words::list(keys.restore.iter().map(|word| word.replace('_', " ")), "or")
            ),
            Verb::Swap => format!("You may swap two of {}.", of(&keys.swap)),
            Verb::Place => format!("Place {} in {}, as you like.", of(&keys.place), of(&keys.among)),
            Verb::Spend => {
                format!("Spend {} points on {}, at the costs in {}.", of(&keys.spend), of(&keys.on), name(&keys.cost))
            }
            Verb::Give if keys.count.is_some() => format!("Gain {} ×{}{with}.", of(&keys.give), of(&keys.count)),
            Verb::Give => format!("Gain {}{with}.", of(&keys.give)),
            Verb::Take => format!("Lose {count}{}.", of(&keys.take)),
            Verb::Buy => format!("Buy {count}{}{with}.", of(&keys.buy)),
            Verb::Equip if keys.among.is_some() => format!("Put {count}{} in {}.", of(&keys.equip), of(&keys.among)),
            Verb::Equip => format!("Equip {count}{}.", of(&keys.equip)),
            Verb::Unequip => format!("Put away {}.", of(&keys.unequip)),
            Verb::Run => match keys.run.as_deref().unwrap_or_default() {
                action if self.game.action(action).is_some() => format!("Do as under {}{with}.", words::title(action)),
                steps => format!(
                    "Do what {} says{with}.",
                    match steps.split_once('.') {
                        Some((owner, _)) => format!("your {}", prose::name(self.game, owner).to_lowercase()),
                        None => name(&keys.run),
                    }
                ),
            },
            Verb::Say => format!("Say: “{}.”", text(&keys.say).trim_end_matches('.')),
            Verb::Story => format!("Write in your story: {}", text(&keys.story)),
            Verb::Refuse => format!("This cannot be done: {}.", text(&keys.refuse)),
            Verb::Restart => format!("Start over: {}.", text(&keys.restart).trim_end_matches('.')),
            Verb::Recruit => format!("A new {} joins the party.", text(&keys.recruit).replace('_', " ")),
            Verb::Retire => format!("Take {} out of play.", of(&keys.retire)),
            Verb::Become => format!("Become a {}.", text(&keys.turn_into)),
            Verb::Share => {
                format!("Split {} evenly among {}, as {}.", of(&keys.share), of(&keys.between), name(&keys.into))
            }
        };
        Some(sentence + &then)
    }

    fn choice(&self, keys: &StepKeys, count: &str) -> String {
        let name = keys.choose.as_deref().unwrap_or_default();
        let question = keys.label.as_ref().map_or_else(
            || match self.game.value(name) {
                Some(id) => format!("Choose your {}:", self.game.values[id].label.to_lowercase()),
                None => format!("Choose ({}):", name.replace('_', " ")),
            },
            |label| prose::template(self.game, label) + if label.ends_with('?') { "" } else { ":" },
        );
        let compiled = self.game.routines.iter().flat_map(|routine| &routine.code).find_map(|step| match &step.does {
            crate::game::Does::Choose(choose)
                if keys.choose.as_ref().is_some_and(|name| step.span.contains(name.span)) =>
            {
                options::listed_options(&self.eval.world, choose)
            }
            _ => None,
        });
        let options = match (&keys.from, compiled.filter(|options| options.len() <= 20)) {
            (Some(from), _) if from.text().is_some_and(|text| text.contains(" to ")) => self.written(from),
            (_, Some(options)) if !options.is_empty() => words::list(options, "or"),
            (Some(from), _) => {
                let options = self.written(from);
                format!(
                    "{} {options}",
                    if options.ends_with(" table") {
                        "any from"
                    } else if count.is_empty() {
                        "one of"
                    } else {
                        ""
                    }
                )
                .trim_start()
                .to_owned()
            }
            (None, _) => if name == "name" { "anything" } else { "yes or no" }.to_owned(),
        };
        let filter =
            keys.filter.as_ref().map(|filter| format!(", where {}", self.written(&filter.rule))).unwrap_or_default();
        let extras =
            [(keys.other, ", or one of your own"), (keys.repeats, ", and the same more than once if you like")];
        let extras: String = extras.into_iter().filter(|(is_so, _)| *is_so).map(|(_, words)| words).collect();
        let default = keys.default.as_ref().map(|default| format!(" The usual answer is {}.", self.written(default)));
        format!("{question} {count}{options}{filter}{extras}.{}", default.unwrap_or_default())
    }
}
