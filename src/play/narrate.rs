//! From a trace's events to an entry of the history.

use super::{Binding, Explainer, annotate, faces};
use crate::diagnostic::Span;
use crate::dice::Fate;
use crate::eval::{Event, Happened, How, Seen, What, World, times};
use crate::game::*;
use crate::record::{Entry, Fact, Subject, Thrown, Why};
use crate::value::{Comparison, UNSET};

/// The most events of one command that are put into words.
const MOST_EVENTS: usize = 50_000;
/// The most dice of one command that are kept to be drawn.
pub const MOST_DICE: usize = 40;

/// What a step rolled: `1d6 = 4`, and the single dice where the total does not show them.
fn rolled(seen: &[Seen]) -> (Vec<String>, String) {
    let mut rolls = Vec::new();
    seen.iter().for_each(|seen| seen.rolls(&mut rolls));
    let (mut totals, mut dice) = (Vec::new(), String::new());
    // Rolls without a place were made by an earlier step, and have been told.
    for roll in rolls.into_iter().filter(|roll| roll.span != Span::default()).take(20) {
        if let What::Roll(pool, rolled) = &roll.what {
            totals.push(format!("{pool} = {}", roll.shown));
            if rolled.len() > 1 {
                dice += &format!(" {}", faces(rolled, &roll.shown));
            }
        }
    }
    (totals, dice)
}

/// The first few dice that were rolled.
pub fn thrown<'s>(seen: impl Iterator<Item = &'s Seen>) -> Vec<Thrown> {
    let rolls = seen.flat_map(|seen| {
        let mut rolls = Vec::new();
        seen.rolls(&mut rolls);
        rolls
    });
    let pools = rolls.filter_map(|roll| match &roll.what {
        What::Roll(pool, dice) if roll.span != Span::default() => Some((pool.die(), dice)),
        _ => None,
    });
    let dice = pools.flat_map(|(die, dice)| {
        dice.iter().map(move |rolled| Thrown {
            die: die.to_string(),
            face: rolled.face,
            counts: matches!(rolled.fate, Fate::Kept | Fate::Added),
        })
    });
    dice.take(MOST_DICE).collect()
}

fn verb(comparison: Comparison, holds: bool) -> &'static str {
    let (yes, no) = match comparison {
        Comparison::Greater => ("beats", "does not beat"),
        Comparison::AtLeast => ("reaches", "does not reach"),
        Comparison::Less => ("is under", "is not under"),
        Comparison::AtMost => ("is at most", "is over"),
        Comparison::Equal => ("is", "is not"),
        Comparison::NotEqual => ("is not", "is"),
    };
    if holds { yes } else { no }
}

/// A line that waits to see whether the next event is its consequence.
struct Cause<'e> {
    event: &'e Event,
    text: String,
    dice: String,
}

/// Puts what a trace recorded into words.
pub(super) struct Narrator<'p> {
    pub world: &'p World<'p>,
    pub binding: &'p Binding,
}

impl Narrator<'_> {
    pub fn narrate(&self, events: &[Event]) -> Entry {
        let mut entry = Entry::default();
        let mut cause: Option<Cause> = None;
        for step in events[..events.len().min(MOST_EVENTS)].chunk_by(|a, b| a.turn == b.turn) {
            let first_fact = entry.facts.len();
            for event in step {
                let is_caused = cause.as_ref().is_some_and(|cause| leads_to(cause.event, event));
                let because = cause.as_ref().filter(|_| is_caused).map(|cause| Why {
                    place: self.world.game.sources.place(cause.event.span),
                    ..Why::line(format!("{}{}", cause.text, cause.dice))
                });
                entry.facts.extend(self.fact(event, step, because).map(|(about, why)| Fact {
                    about,
                    step: first_fact,
                    why,
                }));
                let (totals, mut dice) = rolled(&event.seen);
                let is_test = matches!(event.happened, Happened::Tested { .. });
                let Some(mut text) = self.tell(event, step, &totals) else { continue };
                match cause.take() {
                    Some(cause) if is_caused && !is_test => {
                        (text, dice) = (format!("{}: {text}", cause.text), cause.dice + &dice)
                    }
                    Some(cause) => entry.lines.push(self.line(cause.event, &cause.text, &cause.dice)),
                    None => {}
                }
                match is_test {
                    true => cause = Some(Cause { event, text, dice }),
                    false => entry.lines.push(self.line(event, &text, &dice)),
                }
            }
        }
        entry.lines.extend(cause.map(|cause| self.line(cause.event, &cause.text, &cause.dice)));
        entry.dice = thrown(events.iter().flat_map(|event| &event.seen));
        entry.lines.extend((events.len() > MOST_EVENTS).then(|| "and more, too many to list".to_owned()));
        entry
    }

    fn line(&self, event: &Event, text: &str, dice: &str) -> String {
        let names_itself =
            matches!(event.happened, Happened::Joined | Happened::Retired | Happened::Returned | Happened::Became(_));
        let who = if names_itself { String::new() } else { prefix(self.world, event.member) };
        format!("{who}{text}{}{dice}", if dice.is_empty() { "" } else { " " })
    }

    fn tell(&self, event: &Event, step: &[Event], totals: &[String]) -> Option<String> {
        let (game, world) = (self.world.game, self.world);
        let name = world.name_of(event.member);
        let text = match &event.happened {
            Happened::Tested { .. } if totals.is_empty() => return None,
            Happened::Tested { holds, sides: Some((comparison, [left, right])), .. } => {
                return Some(format!(
                    "{} {} {}",
                    self.side(left, &event.seen),
                    verb(*comparison, *holds),
                    self.side(right, &event.seen)
                ));
            }
            Happened::Tested { holds, .. } => format!("{} is {holds}", game.sources.quote(event.span)),
            Happened::Set { stat, .. } if game.values[*stat].is_hidden => {
                return (!totals.is_empty()).then(|| totals.join(", "));
            }
            Happened::StateSet { field, .. } if game.fields[*field].is_hidden => {
                return (!totals.is_empty()).then(|| totals.join(", "));
            }
            Happened::Set { stat, old, new, wanted, .. } => {
                // Where coins are kept, an amount is not the coins in the purse.
                let worth = if game.currency.keeps_coins && Some(*stat) == game.money { " worth" } else { "" };
                let (label, show) =
                    (&format!("{}{worth}", game.values[*stat].name), |value| world.show_value(*stat, value));
                let was_told = step
                    .iter()
                    .any(|event| matches!(&event.happened, Happened::Chose { answer, .. } if *answer == show(*new)));
                let bound = if wanted == new {
                    String::new()
                } else {
                    format!(
                        " ({} is {} its {})",
                        show(*wanted),
                        if wanted < new { "below" } else { "above" },
                        if wanted < new { "minimum" } else { "maximum" }
                    )
                };
                match *old {
                    _ if was_told || old == new && totals.is_empty() && wanted == new => return None,
                    UNSET => format!("{label} {}{bound}", show(*new)),
                    _ if show(*old).is_empty() => format!("{label} {}", show(*new)),
                    _ if show(*new).is_empty() => format!("{label} is cleared"),
                    _ if old == new => format!("{label} stays {}{bound}", show(*new)),
                    _ => format!("{label} {} -> {}{bound}", show(*old), show(*new)),
                }
            }
            Happened::Ran => return (!totals.is_empty()).then(|| totals.join(", ")),
            Happened::Chose { how: How::Default, .. } if totals.is_empty() => return None,
            Happened::Chose { how: How::Answered, .. }
                if totals.is_empty()
                    && event.step.is_some_and(|(routine, at)| {
                        matches!(game.routines[routine].code[at].does, Does::Input(_))
                    }) =>
            {
                return None;
            }
            Happened::Chose { label, answer, .. } => format!("{}: {answer}", label.trim_end_matches(['?', ':'])),
            Happened::Handled { handling, thing, count, name } => {
                let thing = &game.things[*thing];
                let what = if thing.nature == Nature::RankedFeature && *handling != Handling::TakeAll {
                    format!("{} of {}", crate::diagnostic::words::count(count, "rank"), thing.name)
                } else {
                    let name = if thing.is_named && *handling != Handling::Equip && *name != thing.name {
                        &format!("{}: {name}", thing.name)
                    } else {
                        name
                    };
                    times(name, if thing.is_item() { *count } else { 1 })
                };
                let verb = match handling {
                    Handling::Give | Handling::Buy => "gains",
                    Handling::Take | Handling::TakeAll => "loses",
                    Handling::Equip => "equips",
                    Handling::Unequip => "puts away",
                };
                format!("{verb} {what}")
            }
            Happened::StateSet { name: thing, field, old, new } => {
                let Field { name, ty, .. } = &game.fields[*field];
                match (name.replace('_', " "), world.show(*old, ty), world.show(*new, ty)) {
                    (.., new) if Some(*field) == game.own_state.name => format!("{thing} is now called {new}"),
                    (name, old, new) if old == new => format!("{thing} {name} stays {new}"),
                    (name, old, new) if old.is_empty() => format!("{thing} {name}: {new}"),
                    (name, old, new) => format!("{thing} {name} {old} -> {new}"),
                }
            }
            Happened::Told(Telling::Restart, reason) => format!("starts over: {reason}"),
            Happened::Told(_, text) => text.clone(),
            Happened::Joined => format!("{name} joins the party"),
            Happened::Retired => format!("{name} is out of play"),
            Happened::Returned => format!("{name} is back in play"),
            Happened::Became(kind) => format!("{name} is now: {}", game.kinds[*kind].name),
        };
        Some(if totals.is_empty() { text } else { format!("{}: {text}", totals.join(", ")) })
    }

    /// One side of a test: `3d6 = 14`, `DEX 13` or `8`.
    fn side(&self, (span, shown): &(Span, String), seen: &[Seen]) -> String {
        let game = self.world.game;
        match seen.iter().find(|seen| seen.span == *span).map(|seen| &seen.what) {
            Some(What::Value(id) | What::Stored(_, id)) => format!("{} {shown}", game.values[*id].name),
            _ if game.sources.quote(*span) == *shown => shown.clone(),
            _ => format!("{} = {shown}", game.sources.quote(*span)),
        }
    }

    fn fact(&self, event: &Event, step: &[Event], because: Option<Why>) -> Option<(Subject, Why)> {
        let (game, number) = (self.world.game, self.binding.number(event.member));
        let place = event.step.and_then(|_| game.sources.place(event.span));
        let (stat, old, new, wanted, formula) = match event.happened {
            Happened::Set { stat, old, new, wanted, formula } if old != new || formula.is_none() => {
                (stat, old, new, wanted, formula)
            }
            Happened::Handled { handling, thing, count, .. } if game.things[thing].nature == Nature::RankedFeature => {
                let (subject, ranks) = (
                    Subject::Thing(number, game.things[thing].stored_id().to_owned()),
                    crate::diagnostic::words::count(count, "rank"),
                );
                let is_gone = handling == Handling::TakeAll || handling == Handling::Take && count == 0;
                let earlier = (!is_gone).then(|| Why { about: Some(subject.clone()), ..Why::default() });
                let chosen =
                    Explainer { world: self.world, binding: self.binding }.explain_parts(Span::default(), &event.seen);
                let text = format!("{} {ranks}", if handling == Handling::Give { "gained" } else { "lost" });
                return Some((
                    subject,
                    Why { place, parts: earlier.into_iter().chain(chosen).chain(because).collect(), ..Why::line(text) },
                ));
            }
            Happened::Handled { handling: Handling::Give, thing, .. } if !game.things[thing].changes.is_empty() => {
                return Some((
                    Subject::Thing(number, game.things[thing].stored_id().to_owned()),
                    Why { place, ..Why::line("gained".to_owned()) },
                ));
            }
            _ => return None,
        };
        let (name, show) = (&game.values[stat].name, |value| self.world.show_value(stat, value));
        let subject = Subject::Stat(number, name.to_lowercase());
        let choice = step.iter().find_map(|event| {
            if let Happened::Chose { label, answer, how } = &event.happened {
                Some((event, label, answer, how))
            } else {
                None
            }
        });
        let explainer = Explainer { world: self.world, binding: self.binding };
        let mut parts = explainer.explain_parts(formula.unwrap_or_default(), &event.seen);
        let how = match (formula, choice) {
            (Some(formula), _) => {
                Some(annotate(game, formula, &event.seen)).filter(|sum| *sum != show(new)).map(|sum| {
                    format!(
                        " = {}",
                        ["+", "-", "*", "/"].into_iter().fold(sum, |sum, operator| sum.replacen(
                            &format!(" {operator}="),
                            &format!(" {operator}"),
                            1
                        ))
                    )
                })
            }
            (None, Some((chose, label, answer, how))) => {
                parts.extend(explainer.explain_parts(Span::default(), &chose.seen));
                let how = match how {
                    How::Answered => "chosen",
                    How::Default => "by default",
                    How::Random => "left to rulekit",
                };
                let swapped_with = event.seen.iter().find_map(|seen| {
                    if let What::Stored(_, other) = seen.what { Some(&game.values[other].name) } else { None }
                });
                Some(if let Some(other) = swapped_with {
                    format!(", swapped with {other}")
                } else if *answer == show(new) {
                    format!(", {how}")
                } else {
                    format!(", {how} ({}: {answer})", label.trim_end_matches(['?', ':']))
                })
            }
            (None, None) if old == UNSET || !game.values[stat].ty.is_numeric() => None,
            (None, None) => {
                parts.push(Why { about: Some(subject.clone()), ..Why::default() });
                Some(format!(", from {}", show(old)))
            }
        };
        let bound = if wanted == new { "" } else { ", kept within its bounds" };
        parts.extend(because);
        Some((
            subject,
            Why { text: format!("{name} {}{}{bound}", show(new), how.unwrap_or_default()), place, parts, about: None },
        ))
    }
}

/// Whether an event comes from a step that a test controls.
fn leads_to(test: &Event, event: &Event) -> bool {
    match (&test.happened, test.step, event.step) {
        (Happened::Tested { controls, .. }, Some((routine, _)), Some((other, at))) => {
            routine == other && controls.contains(&at) && test.member == event.member
        }
        _ => false,
    }
}

/// Says whose line it is, where there is more than one member.
pub fn prefix(world: &World, member: MemberId) -> String {
    if world.run.members.len() > 2 || member == MemberId::PARTY {
        format!("{}: ", world.name_of(member))
    } else {
        String::new()
    }
}
