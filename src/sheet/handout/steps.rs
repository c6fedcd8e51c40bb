//! Steps in plain words.

use super::Writer;
use super::document::{Cell, Item};
use crate::diagnostic::{Problems, Text, words};
use crate::ruleset::{Formula, Node, Step, StepKeys, Then, Verb, steps_in};
use crate::steps::options;

impl Writer<'_> {
    pub(super) fn steps(&self, steps: &[Step]) -> Vec<Item> {
        steps.iter().flat_map(|step| self.step(step)).collect()
    }

    pub(super) fn in_one_line(&self, steps: &Node) -> String {
        fn flat(item: &Item) -> String {
            std::iter::once(item.cell.text.clone()).chain(item.inner.iter().map(flat)).collect::<Vec<_>>().join(" ")
        }
        self.steps(&steps_in(steps, &mut Problems::default())).iter().map(flat).collect::<Vec<_>>().join(" ")
    }

    fn assignment(&self, text: &Text) -> Item {
        let (target, value) = text.split_once('=').unwrap_or((text, ""));
        let (name, value) = (
            target.trim_end_matches(['+', '-', '*', '/']).trim(),
            value.split_whitespace().collect::<Vec<_>>().join(" "),
        );
        // A named roll is spelt out, since the player has to roll it.
        let roll = self.ruleset.rolls.get(&value).map(|roll| &roll.formula);
        let (label, shown) = (self.label(name), roll.map_or(value, |roll| self.written(roll)));
        let words = match (name.strip_prefix("let "), target.chars().last()) {
            (Some(local), _) => format!("Note {local} = {shown}."),
            (_, Some('+')) => format!("Add {shown} to {label}."),
            (_, Some('-')) => format!("Take {shown} from {label}."),
            (_, Some('*')) => format!("Multiply {label} by {shown}."),
            (_, Some('/')) => format!("Divide {label} by {shown}."),
            _ => format!("{label} is {shown}."),
        };
        Item {
            cell: Cell::plain(words).marked(self.is_new(text.span) || roll.is_some_and(|roll| self.is_new(roll.span))),
            inner: Vec::new(),
        }
    }

    fn step(&self, step: &Step) -> Vec<Item> {
        let (verb, keys, span) = match step {
            Step::Assignment(text) => return vec![self.assignment(text)],
            Step::Keyed { verb, keys, span } => (*verb, &**keys, *span),
        };
        let item = |text: String, inner| Item { cell: Cell::plain(text).marked(self.is_new(span)), inner };
        let body = match self.sentence(verb, keys) {
            Some(sentence) => vec![item(sentence, self.steps(&keys.body))],
            None => self.steps(&keys.body),
        };
        let Some(test) = &keys.test else { return body };
        let otherwise =
            (!keys.otherwise.is_empty()).then(|| item("Otherwise:".to_owned(), self.steps(&keys.otherwise)));
        std::iter::once(item(format!("If {}:", self.written(test)), body)).chain(otherwise).collect()
    }

    /// Nothing for a step that only holds others.
    fn sentence(&self, verb: Verb, keys: &StepKeys) -> Option<String> {
        let of = |formula: &Option<Formula>| formula.as_ref().map(|formula| self.written(formula)).unwrap_or_default();
        let text =
            |text: &Option<Text>| text.as_deref().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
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
        let with: String =
            keys.with.iter().map(|(name, value)| format!(", with {name} {}", self.written(value))).collect();
        let sentence = match verb {
            Verb::Do => return None,
            Verb::Each => format!("For each {} of {}:", text(&keys.each), of(&keys.among)),
            Verb::Repeat => format!("{} times:", of(&keys.repeat)),
            Verb::While => format!("While {}:", of(&keys.as_long_as)),
            Verb::Until => format!("Until {}:", of(&keys.until)),
            Verb::As => format!("For {}:", of(&keys.member)),
            Verb::Choose => self.choice(keys, &count),
            Verb::Ask => format!(
                "In your own words: {}",
                keys.label.as_ref().map_or_else(|| self.label(&text(&keys.ask)) + ".", Text::to_string)
            ),
            Verb::Restore => format!(
                "Restore all that comes back with {}.",
                words::list(keys.restore.iter().map(|word| word.replace('_', " ")), "or")
            ),
            Verb::Swap => format!("You may swap two of {}.", of(&keys.swap)),
            Verb::Place => format!("Place {} in {}, as you like.", of(&keys.place), of(&keys.among)),
            Verb::Spend => {
                format!("Spend {} points on {}, at the costs in {}.", of(&keys.spend), of(&keys.on), text(&keys.cost))
            }
            Verb::Give => format!("Gain {count}{}{with}.", of(&keys.give)),
            Verb::Take => format!("Lose {count}{}.", of(&keys.take)),
            Verb::Buy => format!("Buy {count}{}{with}.", of(&keys.buy)),
            Verb::Equip if keys.among.is_some() => format!("Put {count}{} in {}.", of(&keys.equip), of(&keys.among)),
            Verb::Equip => format!("Equip {count}{}.", of(&keys.equip)),
            Verb::Unequip => format!("Put away {}.", of(&keys.unequip)),
            Verb::Run => format!("Follow {}{with}.", words::title(&text(&keys.run))),
            Verb::Say => format!("Note: {}.", text(&keys.say).trim_end_matches('.')),
            Verb::Story => format!("Write in your story: {}", text(&keys.story)),
            Verb::Refuse => format!("Stop: {}.", text(&keys.refuse)),
            Verb::Restart => format!("Start over: {}.", text(&keys.restart).trim_end_matches('.')),
            Verb::Recruit => format!("A new {} joins the party.", text(&keys.recruit)),
            Verb::Retire => format!("Take {} out of play.", of(&keys.retire)),
            Verb::Become => format!("Become a {}.", text(&keys.turn_into)),
            Verb::Share => format!(
                "Split {} evenly among {}, as {}.",
                of(&keys.share),
                of(&keys.between),
                self.label(&text(&keys.into))
            ),
        };
        Some(sentence + &then)
    }

    fn choice(&self, keys: &StepKeys, count: &str) -> String {
        let name = keys.choose.as_deref().unwrap_or_default();
        let question = keys.label.as_ref().map_or_else(
            || format!("Choose {}:", self.label(name).replace('_', " ")),
            |label| if label.ends_with('?') { label.to_string() } else { format!("{label}:") },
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
            (Some(from), _) => format!("any of {}", self.written(from)),
            (None, _) => "anything".to_owned(),
        };
        let filter =
            keys.filter.as_ref().map(|filter| format!(", where {}", self.written(&filter.rule))).unwrap_or_default();
        let extras =
            [(keys.other, ", or one of your own"), (keys.repeats, ", and the same more than once if you like")];
        let extras: String = extras.into_iter().filter(|(is_so, _)| *is_so).map(|(_, words)| words).collect();
        let default = keys.default.as_ref().map(|default| format!(" If you do not, it is {}.", self.written(default)));
        format!("{question} {count}{options}{filter}{extras}.{}", default.unwrap_or_default())
    }
}
