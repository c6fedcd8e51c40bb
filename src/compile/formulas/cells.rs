//! Cells that are shown as they stand, and the dice inside text.

use std::ops::Range;

use crate::compile::formulas::typer::Typer;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Key, Problem, Text};
use crate::game::*;
use crate::limits;
use crate::ruleset::Node;

fn digits(text: &str) -> usize {
    text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len()
}

/// The length of the `2d6` that a text starts with.
fn dice_length(text: &str) -> Option<usize> {
    let sides = text[digits(text)..].strip_prefix(['d', 'D'])?;
    let length = if sides.starts_with('%') { 1 } else { digits(sides) };
    (length > 0).then_some(text.len() - sides.len() + length)
}

/// The length of a `+1`, `+ 1d4` or `× 1,000` that goes on from dice. A dash with spaces is punctuation.
fn term_length(text: &str) -> Option<usize> {
    let rest = text
        .strip_prefix(['-', '−'])
        .or_else(|| Some(text.trim_start().strip_prefix(['+', '×', 'x', '*'])?.trim_start()))?;
    let mut length = dice_length(rest).or(Some(digits(rest)).filter(|&length| length > 0))?;
    while rest[length..].strip_prefix(',').is_some_and(|group| digits(group) == 3) {
        length += 4;
    }
    // `1d4 +1 arrows` are arrows +1.
    let is_modifier = text.starts_with(" +") && !text.starts_with(" + ");
    (!is_modifier).then_some(text.len() - rest.len() + length)
}

/// Where a text has dice, outside its holes.
fn dice_in(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut last) = (Vec::<Range<usize>>::new(), 0usize, ' ');
    for (at, c) in text.char_indices() {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        let is_start =
            !std::mem::replace(&mut last, c).is_alphanumeric() && found.last().is_none_or(|dice| dice.end <= at);
        if let Some(mut length) = (depth == 0 && is_start).then(|| dice_length(&text[at..])).flatten() {
            while let Some(more) = term_length(&text[at + length..]) {
                length += more;
            }
            found.push(at..at + length);
        }
    }
    found
}

impl Typer<'_> {
    /// Text with holes. In a table with `roll_text`, its dice are rolled too.
    pub fn words(&mut self, text: &Text) -> Expr {
        let dice = if self.draft.scope.rolls_text { dice_in(text) } else { Vec::new() };
        let (mut parts, mut start) = (Vec::new(), 0);
        for range in dice {
            parts.push(self.template(&text.slice(start..range.start)));
            let written = text.slice(range.clone());
            let plain = written.replace(',', "").replace('x', "*");
            parts.push(self.parsed(&if *plain == *written { written } else { Text::new(&plain, written.span) }));
            start = range.end;
        }
        if parts.is_empty() {
            return self.template(text);
        }
        parts.push(self.template(&text.slice(start..text.len())));
        Expr::new(Op::Text(parts), Type::Text, text.span)
    }

    /// A cell of a table that is pasted or kept in a file, in a column of some type.
    pub fn verbatim(&mut self, text: &Text, ty: &Type) -> Expr {
        let fixed = |value| Expr::constant(value, ty.clone(), text.span);
        let things = &self.draft.game.things;
        match (ty, &*text.key()) {
            (Type::Text, _) if self.draft.scope.rolls_text => self.words(text),
            (Type::Text, _) if text.len() > limits::TEXT_LENGTH => {
                self.draft.fail(Problem::over_limit("this text is too long", limits::TEXT_LENGTH, "byte").at(text.span))
            }
            (Type::Text, _) => self.draft.text_const(text, text.span),
            (Type::Dice, "-" | "–" | "—") => Expr::constant(0, Type::Number, text.span),
            (_, "-" | "–" | "—") => fixed(if ty.allows_none() { crate::value::NONE } else { 0 }),
            (Type::Flag, word @ ("yes" | "no")) => fixed((word == "yes").into()),
            (Type::Thing, _)
                if self.draft.game.thing(text).is_none()
                    && let Some(thing) = things.position(|thing| {
                        Key::same(&thing.name, text) && self.draft.can_see(thing.span, text.span)
                    }) =>
            {
                fixed(thing.value())
            }
            _ => {
                self.formula_for(&Node::quoted(text.clone()), if *ty == Type::Thing { Want::Thing } else { Want::Any })
            }
        }
    }
}
