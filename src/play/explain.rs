//! From a trace to words: formulas with their values written in, and trees of them.

use super::Binding;
use crate::diagnostic::{Key, Span, words};
use crate::dice::{Fate, RolledDie};
use crate::eval::{Seen, What, World};
use crate::game::*;
use crate::record::{Subject, Why};

/// The most dice of one pool, and parts of one value, that are shown.
const MOST_SHOWN: usize = 100;

/// `[6, (1), 4]`. Dice that do not count are in round brackets. A roll that was given as its total has only that.
pub fn faces(dice: &[RolledDie], total: &str) -> String {
    if dice.is_empty() {
        return format!("[{}]", unsigned(total));
    }
    let show = |die: &RolledDie| match die.fate {
        Fate::Kept if die.value != die.face => format!("{} as {}", die.face, die.value),
        Fate::Kept => die.face.to_string(),
        Fate::Dropped | Fate::Rerolled => format!("({})", die.face),
        Fate::Added => format!("+{}", die.face),
    };
    let more = (dice.len() > MOST_SHOWN).then(|| format!("and {} more", words::grouped(dice.len() - MOST_SHOWN)));
    format!("[{}]", dice.iter().take(MOST_SHOWN).map(show).chain(more).collect::<Vec<_>>().join(", "))
}

/// What a part is called: as it was written, unless that was a loop's name for a stat.
pub fn written(game: &Game, seen: &Seen) -> String {
    let text = game.sources.quote(seen.span);
    match seen.what {
        What::Value(id) | What::Stored(_, id) if !Key::new(&text).contains(&*Key::new(&game.values[id].name)) => {
            game.values[id].name.clone()
        }
        _ => text,
    }
}

fn has_dice(seen: &Seen) -> bool {
    matches!(seen.what, What::Roll(..)) || seen.parts.iter().any(has_dice)
}

fn unsigned(shown: &str) -> &str {
    shown.strip_prefix('+').unwrap_or(shown)
}

fn is_inline(span: Span, seen: &Seen) -> bool {
    span.contains(seen.span)
        && seen.span.start < seen.span.end
        && !matches!(seen.what, What::Bonus(..) | What::Row(..) | What::Entry(_))
}

/// A formula with each value after its name: `10 + mod(DEX) 1`.
pub fn annotate(game: &Game, span: Span, seen: &[Seen]) -> String {
    let mut inline: Vec<&Seen> = seen.iter().filter(|seen| is_inline(span, seen)).collect();
    inline.sort_by_key(|seen| (seen.span.start, std::cmp::Reverse(seen.span.end)));
    let (mut text, mut rest) = (String::new(), span);
    for part in inline {
        if part.span.start >= rest.start {
            text += game.sources.text(Span { end: part.span.start, ..rest });
            let value = if let What::Roll(_, dice) = &part.what {
                faces(dice, &part.shown)
            } else {
                unsigned(&part.shown).to_owned()
            };
            text += &format!("{} {value}", written(game, part));
            rest.start = part.span.end;
        }
    }
    (text + game.sources.text(rest)).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Puts what a trace saw into words.
pub struct Explainer<'p> {
    pub world: &'p World<'p>,
    pub binding: &'p Binding,
}

impl Explainer<'_> {
    /// The parts of a formula that need more than the value that [`annotate`] puts beside them.
    pub fn explain_parts(&self, span: Span, seen: &[Seen]) -> Vec<Why> {
        let is_told = |part: &&Seen| {
            is_inline(span, part) && part.parts.is_empty() && matches!(part.what, What::Roll(..) | What::Other)
        };
        let mut parts: Vec<Why> = Vec::new();
        for part in seen.iter().filter(|part| !is_told(part)).take(MOST_SHOWN).map(|part| self.explain(part)) {
            // A value that is used twice is explained once.
            if part.about.is_none() && part.parts.is_empty() && part.place.is_none()
                || !parts.iter().any(|earlier| earlier.text.starts_with(&part.text))
            {
                parts.push(part);
            }
        }
        parts
    }

    pub fn explain(&self, seen: &Seen) -> Why {
        let game = self.world.game;
        let node = |text, span: Span, inline: Span| Why {
            text,
            place: game.sources.place(span),
            parts: self.explain_parts(inline, &seen.parts),
            about: None,
        };
        let name = written(game, seen);
        match &seen.what {
            What::Stored(member, stat) => {
                let name = &game.values[*stat].name;
                Why {
                    about: Some(Subject::Stat(self.binding.number(*member), name.to_lowercase())),
                    ..Why::line(format!("{name} {}", seen.shown))
                }
            }
            What::Value(id) => {
                let value = &game.values[*id];
                let body = value.formula().map(|formula| &game.functions[formula].body);
                let is_known = !seen.parts.is_empty() || body.is_some_and(|body| body.as_const().is_some());
                let bonuses: String = seen.parts.iter().filter_map(|part| self.bonus_term(part)).collect();
                let sum = match (body, seen.parts.first()) {
                    (Some(body), _) => annotate(game, body.span, &seen.parts),
                    (None, Some(stored)) if bonuses.is_empty() => return self.explain(stored),
                    (None, stored) => format!("base {}", stored.map_or("", |stored| &stored.shown)),
                };
                let text = if is_known {
                    format!("{} {} = {sum}{bonuses}", value.name, seen.shown)
                } else {
                    format!("{} {}", value.name, seen.shown)
                };
                node(text, value.span, body.map(|body| body.span).unwrap_or_default())
            }
            What::Formula(function) => {
                let body = game.functions[*function].body.span;
                let name = if seen.span == body { String::new() } else { format!("{name} ") };
                let sum = annotate(game, body, &seen.parts) + &self.roll_terms(&seen.parts);
                node(
                    if sum == seen.shown { format!("{name}{sum}") } else { format!("{name}{} = {sum}", seen.shown) },
                    body,
                    body,
                )
            }
            What::Roll(pool, dice) => Why {
                place: None,
                ..node(format!("{pool} {} = {}", faces(dice, &seen.shown), seen.shown), seen.span, seen.span)
            },
            What::Bonus(thing, _) => {
                let (term, sum) = (self.bonus_term(seen).unwrap_or_default(), annotate(game, seen.span, &seen.parts));
                let term = term.trim_start_matches([' ', '+', ',']);
                let about = Some(Subject::Thing(
                    self.binding.number(self.world.subject),
                    game.things[*thing].stored_id().to_owned(),
                ));
                Why {
                    about,
                    ..node(
                        if seen.parts.is_empty() { term.to_owned() } else { format!("{term} = {sum}") },
                        seen.span,
                        seen.span,
                    )
                }
            }
            What::Rank(thing) => Why {
                about: Some(Subject::Thing(
                    self.binding.number(self.world.subject),
                    game.things[*thing].stored_id().to_owned(),
                )),
                ..Why::line(format!("{} rank {}", game.things[*thing].name, seen.shown))
            },
            What::Row(table, row) => {
                let table = &game.tables[*table];
                let found = if table.has_columns() { String::new() } else { format!("{} ", seen.shown) };
                node(
                    format!("{found}from row {} of {}", table.rows[*row].heading.written, table.name),
                    seen.span,
                    Span::default(),
                )
            }
            What::Entry(entry) => Why {
                parts: seen.parts.iter().filter(|part| has_dice(part)).map(|part| self.explain(part)).collect(),
                ..Why::line(format!("{entry}: {}", seen.shown))
            },
            What::Other => {
                let mut why = Why { place: None, ..node(format!("{name} {}", seen.shown), seen.span, Span::default()) };
                // A field is explained by its one formula, and a lookup by its row.
                if let ([only], Some(What::Formula(_) | What::Row(..))) =
                    (&mut why.parts[..], seen.parts.last().map(|part| &part.what))
                {
                    only.text = format!("{name} {}", only.text);
                    return std::mem::take(only);
                }
                why
            }
        }
    }

    /// What things added to a named roll, given its parts.
    pub fn roll_terms(&self, parts: &[Seen]) -> String {
        parts.iter().filter_map(|part| self.bonus_term(part)).collect()
    }

    fn bonus_term(&self, seen: &Seen) -> Option<String> {
        let What::Bonus(thing, effect) = seen.what else { return None };
        let (name, amount) = (&self.world.game.things[thing].name, &seen.shown);
        Some(match effect {
            Effect::Add => format!(" + {name} {amount}"),
            Effect::Base => format!(", {name} raises its base to {amount}"),
            Effect::Times => format!(", × {name} {amount}"),
            Effect::Set => format!(", {name} makes it {amount}"),
            Effect::Min => format!(", {name} makes it at least {amount}"),
            Effect::Max => format!(", {name} makes it at most {amount}"),
        })
    }
}
