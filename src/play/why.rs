//! Why a value is what it is: today's formulas, and under them the history of each stat.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::history::{Fact, Subject};
use super::{Character, Entry, annotate};
use crate::diagnostic::{Report, words};
use crate::eval::{Machine, Outcome, Trace};
use crate::game::*;

/// The most changes of one stat that are listed, and the most stats followed through one another.
const MOST_CHANGES: usize = 25;
const DEEPEST: usize = 12;
/// The column that the ruleset's lines are given in.
const PLACE_COLUMN: usize = 60;

/// A value, and the values that it came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Why {
    /// The value and its sum, such as `AC 13 = 10 + mod(DEX) 1 + Leather 2`.
    pub text: String,
    /// The file and line of the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The same for each part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Why>,
    /// The stat or thing whose history belongs under it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) about: Option<Subject>,
}

impl Why {
    pub(crate) fn line(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn mentions(&self, subject: &Subject) -> bool {
        self.about.as_ref() == Some(subject) || self.parts.iter().any(|part| part.mentions(subject))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, lead: &str, indent: &str) -> fmt::Result {
        let line = format!("{lead}{}", self.text.replace('\n', " "));
        let gap = PLACE_COLUMN.saturating_sub(unicode_width::UnicodeWidthStr::width(&*line)).max(2);
        let place = self.place.as_ref().map(|place| format!("{:gap$}{place}", "")).unwrap_or_default();
        writeln!(f, "{}", words::printable(&(line + &place)))?;
        for (index, part) in self.parts.iter().enumerate() {
            let (branch, stem) = if index + 1 == self.parts.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
            part.write(f, &format!("{indent}{branch}"), &format!("{indent}{stem}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "", "")
    }
}

/// An entry's place in the history, and a fact's place in that entry.
type Moment = (usize, usize);

/// The facts of a history, by what they are about.
#[derive(Default)]
pub(crate) struct Past {
    entries: Vec<Entry>,
    moments: FxHashMap<Subject, Vec<Moment>>,
}

impl Past {
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut moments: FxHashMap<Subject, Vec<Moment>> = FxHashMap::default();
        for (at, entry) in entries.iter().enumerate() {
            entry
                .facts
                .iter()
                .enumerate()
                .for_each(|(index, fact)| moments.entry(fact.about.clone()).or_default().push((at, index)));
        }
        Self { entries, moments }
    }

    fn fact(&self, (entry, index): Moment) -> &Fact {
        &self.entries[entry].facts[index]
    }

    /// Puts under each stat in a tree the changes that it had been through at that moment.
    fn fill(&self, why: &mut Why, now: Moment, skip: Option<&Subject>, told: &mut FxHashSet<Moment>, depth: usize) {
        why.parts.retain(|part| part.about.is_none() || part.about.as_ref() != skip);
        why.parts.iter_mut().for_each(|part| self.fill(part, now, skip, told, depth));
        let Some(subject) = why.about.take().filter(|_| depth < DEEPEST) else { return };
        let all = self
            .moments
            .get(&subject)
            .map_or(&[][..], |moments| &moments[..moments.partition_point(|&moment| moment < now)]);
        let Some(&last) = all.last() else {
            if let Subject::Stat(..) = subject {
                why.text += ", from the start";
            }
            return;
        };
        if !told.insert(last) {
            return;
        }
        // Changes that build on the old value lead back to one that does not.
        let first = all.iter().rposition(|&moment| !self.fact(moment).why.mentions(&subject)).unwrap_or(0);
        let (hidden, shown) = all[first..].split_at((all.len() - first).saturating_sub(MOST_CHANGES));
        let earlier = (!hidden.is_empty())
            .then(|| Why::line(format!("{} before these: see `rulekit log`", words::count(hidden.len(), "change"))));
        let changes: Vec<Why> =
            earlier.into_iter().chain(shown.iter().map(|&moment| self.change(moment, &subject, told, depth))).collect();
        match <[Why; 1]>::try_from(changes) {
            Ok([only]) if why.parts.is_empty() && only.text.starts_with(&why.text) => *why = only,
            Ok(only) => why.parts.extend(only),
            Err(changes) => why.parts.extend(changes),
        }
    }

    fn change(&self, moment: Moment, subject: &Subject, told: &mut FxHashSet<Moment>, depth: usize) -> Why {
        let Fact { why, step, .. } = self.fact(moment);
        let mut why = why.clone();
        self.fill(&mut why, (moment.0, *step), Some(subject), told, depth + 1);
        let Entry { command, makes_members, .. } = &self.entries[moment.0];
        if moment.0 > 0 && !makes_members {
            why.text += &format!(" ({command})");
        }
        why
    }
}

impl<'g> Character<'_, 'g> {
    /// Explains a stat or formula, down to each die, choice and held thing.
    pub fn why(&mut self, name: &str) -> Result<Why, Report> {
        let game = self.party.game();
        self.why_value(game.value_named(name)?).map_err(|problem| game.sources.report(problem))
    }

    pub(crate) fn why_value(&mut self, id: ValueId) -> Outcome<Why> {
        let seen = self.traced(|machine| machine.value(id, machine.game.values[id].span))?.1;
        let why = seen.last().map(|seen| self.party.explain(seen)).unwrap_or_default();
        Ok(self.with_past(why))
    }

    /// Explains a formula that was typed.
    pub(crate) fn why_formula(&mut self, formula: FunctionId) -> Outcome<Why> {
        let (game, body) = (self.party.game(), &self.party.game().functions[formula].body);
        if let Op::Value(id) = body.op {
            return self.why_value(id);
        }
        let (value, seen) = self.traced(|machine| machine.call(formula, &[]))?;
        let why = match &seen[..] {
            [only] if only.span == body.span => self.party.explain(only),
            _ => {
                let text =
                    format!("{} = {}", self.party.machine.show(value, &body.ty), annotate(game, body.span, &seen));
                Why { parts: self.party.explain_parts(body.span, &seen), ..Why::line(text) }
            }
        };
        Ok(self.with_past(why))
    }

    /// Explains the holes in a line of the sheet.
    pub(crate) fn why_text(&mut self, text: FunctionId) -> Outcome<Why> {
        let (value, seen) = self.traced(|machine| machine.call(text, &[]))?;
        let parts = self.party.explain_parts(Default::default(), &seen);
        Ok(self.with_past(Why { parts, ..Why::line(self.party.machine.text(value).to_owned()) }))
    }

    fn with_past(&self, mut why: Why) -> Why {
        self.party.past.fill(&mut why, (usize::MAX, 0), None, &mut FxHashSet::default(), 0);
        why
    }

    pub(crate) fn traced(
        &mut self,
        work: impl FnOnce(&mut Machine<'g>) -> Outcome,
    ) -> Outcome<(i64, Vec<crate::eval::Seen>)> {
        let machine = self.machine();
        machine.touch();
        let outer = machine.trace.replace(Trace::default());
        let value = work(machine);
        let trace = std::mem::replace(&mut machine.trace, outer);
        Ok((value?, trace.unwrap_or_default().seen))
    }
}
