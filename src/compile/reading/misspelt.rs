//! Formulas that can be parsed, and were meant in a way that is written otherwise.

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::formula::{Binary, Form, Syntax};
use crate::game::*;
use crate::value::{Arithmetic, Comparison, Decimal};

/// Arithmetic that spells an amount in the game's notation, such as `1-15/78`.
pub fn written_in_notation(draft: &mut Draft, span: Span) -> Option<Expr> {
    let currency = &draft.game.currency;
    let amount = currency.read_notation(draft.game.sources.text(span)).filter(|_| currency.has_several_coins())?;
    if draft.is_typed {
        return Some(Expr::constant(amount, Type::Money, span));
    }
    let problem = Problem::new(Code::BadMoney, format!("`{}` could be money or arithmetic", draft.quote(span)))
        .at(span)
        .write(span, currency.spell(amount));
    Some(draft.fail(problem))
}

/// `max-hp`, where `max_hp` is meant.
pub fn hyphenated(draft: &mut Draft, operator: Arithmetic, left: &Syntax, right: &Syntax) -> Option<Expr> {
    // In `2 * max-hp / 2`, the two names are the nearest ends of the two sides.
    pub fn end(mut syntax: &Syntax, side: usize) -> Option<&Text> {
        while let Form::Binary(_, sides) = &syntax.form {
            syntax = &sides[side];
        }
        syntax.name()
    }
    let (first, second) = (end(left, 1).filter(|_| operator == Arithmetic::Subtract)?, end(right, 0)?);
    let span = first.span.to(second.span);
    let joined = format!("{first}_{second}");
    let is_meant = first.span.end + 1 == second.span.start
        && draft.knows_exactly(&joined, first)
        && !(draft.knows_exactly(first, first) && draft.knows_exactly(second, first));
    is_meant.then(|| {
        draft.fail(
            Problem::new(Code::BadName, "a hyphen means minus, so a name is joined with `_`")
                .at(span)
                .write(span, joined),
        )
    })
}

/// `7 <= 2d6 <= 9`. Written out as two tests, its dice would be rolled twice.
pub fn chained(draft: &Draft, parts: [&Syntax; 3], comparisons: [Comparison; 2], span: Span) -> Problem {
    let problem = Problem::new(Code::FormulaSyntax, "comparisons cannot be chained").at(span);
    let [low, middle, high] = parts.map(|part| draft.quote(part.span));
    let is_roll = |name: &crate::diagnostic::Text| {
        draft
            .loaded
            .ruleset
            .rolls
            .iter()
            .any(|(roll, _)| roll.split('(').next().is_some_and(|roll| crate::diagnostic::Key::same(roll, name)))
    };
    let rolls = parts[1].has_dice() || parts[1].any(&mut |part| part.name().is_some_and(is_roll));
    let margin = |comparison| {
        [Comparison::AtMost, Comparison::Less].iter().position(|&known| known == comparison).map(|margin| margin as i64)
    };
    match (parts[0].whole_figure().zip(margin(comparisons[0])), parts[2].whole_figure().zip(margin(comparisons[1]))) {
        _ if !rolls => {
            problem.write(span, format!("{low} {} {middle} and {middle} {} {high}", comparisons[0], comparisons[1]))
        }
        (Some((low, up)), Some((high, down))) => {
            problem.write(span, format!("{middle} in {} to {}", low.saturating_add(up), high - down))
        }
        _ => problem.help(format!("test the one roll against a range, as in `{middle} in 7 to 9`")),
    }
}

/// Our spelling of `count(6d10 >= 7)` and `count(6d10, 7)`.
pub fn threshold_meant(draft: &Draft, first: &Syntax, rest: &[Syntax]) -> Option<String> {
    let (dice, test, face) = match (&first.form, rest) {
        (Form::Binary(Binary::Compare(test), sides), []) => (&sides[0], *test, &sides[1]),
        (_, [face]) if !face.has_dice() => (first, Comparison::AtLeast, face),
        _ => return None,
    };
    matches!(dice.form, Form::Dice(_))
        .then(|| format!("count({}, {test} {})", draft.quote(dice.span), draft.quote(face.span)))
}

pub fn not_a_unit(draft: &mut Draft, count: &Expr, unit: &Text, span: Span) -> Expr {
    let before = draft.quote(count.span);
    let is_numbered = |letter: char| {
        unit.to_lowercase().strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let missing = Problem::new(Code::FormulaSyntax, format!("an operator is missing before `{unit}`")).at(unit.span);
    let joined = format!("{before}_{unit}");
    let problem = if draft.is_excused(unit) || draft.is_excused(&before) {
        return Expr::unknown(span);
    } else if count.ty.entry().is_some()
        && let Some(function) =
            [("kh", "max"), ("kl", "min")].into_iter().find(|(keep, _)| unit.trim_end_matches('1') == *keep)
    {
        Problem::new(Code::FormulaSyntax, "a pool of different dice is written with `max`, `min` or `sum`")
            .at(span)
            .write(span, format!("{}({before})", function.1))
    } else if count.span.end == unit.span.start && unit.starts_with(['k', 'K']) && before.ends_with([')', ']']) {
        Problem::new(Code::FormulaSyntax, format!("`{unit}` keeps only among dice of one size"))
            .at(span)
            .help("for the best of different dice, write it like `max(1d6, 1d8)`")
    } else if is_numbered('d')
        && draft.game.sources.text(Span { start: span.start.saturating_sub(1), end: span.start, ..span }) == "/"
    {
        Problem::new(Code::FormulaSyntax, "a part of a die is a division of it")
            .at(span)
            .help(format!("divide last, as in `1{unit} / {before}`"))
    } else if is_numbered('d')
        || is_numbered('k')
        || ["kh", "kl", "dh", "dl"].iter().any(|suffix| unit.starts_with(suffix))
    {
        Problem::new(Code::FormulaSyntax, "dice are written without spaces")
            .at(span)
            .write(span, format!("{before}{unit}"))
    } else if let Some(number) = Decimal::from_exponent(&format!("{before}{unit}")) {
        Problem::new(Code::FormulaSyntax, "a number in a formula is written out in full")
            .at(span)
            .write(span, number.to_string())
    } else if unit.eq_ignore_ascii_case("d") && count.as_const().is_some() {
        Problem::new(Code::BadDice, "these dice do not say how many sides they have")
            .at(span)
            .write(span, format!("{before}d6"))
    } else if is_numbered('x') && count.ty == Type::Thing {
        Problem::new(Code::FormulaSyntax, "a count goes before its thing")
            .at(span)
            .write(span, format!("{} {before}", &unit[1..]))
    } else if is_numbered('x') {
        missing.write(span, format!("{before} * {}", &unit[1..]))
    } else if draft.known.symbols.contains_key(&Key::new(&joined)) || draft.game.thing(&joined).is_some() {
        Problem::new(Code::BadName, "a name cannot have a space in it").at(span).write(span, joined)
    } else if draft.known.symbols.contains_key(&unit.key()) || draft.scope.find(unit).is_some() {
        missing.help(format!("join the parts with one, such as `{before} + {unit}` or `{before} * {unit}`"))
    } else if count.ty == Type::Unknown {
        return Expr::unknown(span);
    } else {
        let units = draft
            .game
            .currency
            .coins
            .iter()
            .map(|coin| &coin.name)
            .chain(draft.game.things.iter().map(|thing| &thing.id));
        Problem::new(Code::UnknownName, format!("`{unit}` is not a coin or an item"))
            .at(unit.span)
            .suggest(unit, units)
            .or_help(match &draft.game.currency.coins[..] {
                [] => "if this is meant as text, put it in single quotes".to_owned(),
                coins => format!(
                    "the coins are {}; text goes in single quotes",
                    crate::diagnostic::words::names(coins.iter().map(|coin| &coin.name), "and")
                ),
            })
    };
    draft.fail(problem)
}
