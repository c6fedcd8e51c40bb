//! Undo and redo.

use super::Campaign;
use crate::diagnostic::{Problem, Report, words};
use crate::record::patch::{self, Direction};
use crate::record::{Entry, History, Record, recap};

impl Campaign {
    /// Goes so many commands back or forward, or none at all.
    pub(super) fn travel(&mut self, direction: Direction, times: usize, note: Option<&str>) -> Result<Entry, Report> {
        let (verb, most) = match direction {
            Direction::Back => ("undo", self.history.done.len().saturating_sub(1)),
            Direction::Forward => ("redo", self.history.undone.len()),
        };
        if times > most || times == 0 {
            return Err(Problem::refusal(match (most, times) {
                (0, _) | (_, 0) => format!("there is nothing to {verb}"),
                _ => format!("the history has only {} to {verb}", words::count(most, "command")),
            })
            .into());
        }
        let History { done, undone } = &self.history;
        let from = if direction == Direction::Back { done } else { undone };
        let (mut record, mut passed, mut told) = (self.record.clone(), Vec::new(), Entry::default());
        let mut ruleset = self.ruleset.clone();
        for text in from.iter().rev().take(times) {
            let mut entry = Entry::decode(text)?;
            let next = patch::apply(&record, &entry.changes, direction).filter(Record::has_distinct_names);
            let next = next.ok_or_else(|| {
                Problem::refusal(format!("cannot {verb} `{}`: the history does not match the save", entry.command))
            })?;
            if let Some(note) = note {
                let earlier = entry.note.map(|earlier| earlier + "; ").unwrap_or_default();
                entry.note = Some(format!("{earlier}{verb}: {note}"));
            }
            let mut lines = told.lines;
            match direction {
                Direction::Back => {
                    lines.push(format!("undid `{}`", entry.command));
                    lines.extend(recap(&record, &next, self.rules().game()));
                }
                Direction::Forward => {
                    lines.push(format!("redid `{}`", entry.command));
                    lines.extend(entry.lines.iter().cloned());
                }
            }
            passed.push(entry.encode());
            let adopted = entry.adopts.clone().map(|[old, new]| if direction == Direction::Back { old } else { new });
            (record, ruleset, told) = (next, adopted.or(ruleset), Entry { lines, ..entry });
        }
        self.replace_record(record);
        self.ruleset = ruleset;
        let History { done, undone } = &mut self.history;
        let (from, to) = if direction == Direction::Back { (done, undone) } else { (undone, done) };
        from.truncate(from.len() - times);
        to.extend(passed);
        Ok(told)
    }
}
