//! The history of each stat and thing, to go under it in a [`Why`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Fact, Subject, Why};
use crate::diagnostic::words;

/// The most changes of one stat that are listed, and the most stats followed through one another.
const MOST_CHANGES: usize = 25;
const DEEPEST: usize = 12;

/// An entry's place in the history, and a fact's place in that entry.
type Moment = (usize, usize);

/// The facts of a history, by what they are about.
#[derive(Default)]
pub struct Past {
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

    /// Puts under each stat in a tree all the changes that it has been through.
    pub fn complete(&self, mut why: Why) -> Why {
        self.fill(&mut why, (usize::MAX, 0), None, &mut FxHashSet::default(), 0);
        why
    }
}
