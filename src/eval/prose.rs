//! Formulas in a player's words: labels in place of names, and phrases in place of functions.

use crate::diagnostic::{Key, Span, Text, words};
use crate::formula::{self, Binary, Form as Shape, Piece, Sides, Syntax};
use crate::game::{Game, Type};
use crate::value::{Arithmetic, Comparison};

/// A formula in words. What is no formula stays as it is.
pub fn formula(game: &Game, text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match formula::parse(&Text::new(&text, whole(&text))) {
        Ok(syntax) => Prose { game, text: &text }.of(&syntax),
        Err(_) => template(game, &text),
    }
}

/// The same, for the formula that is written at a place.
pub fn at(game: &Game, span: Span) -> String {
    formula(game, &unescaped(game, span))
}

/// The same as [`template`], for the text that is written at a place.
pub fn text_at(game: &Game, span: Span) -> String {
    template(game, &unescaped(game, span))
}

fn unescaped(game: &Game, span: Span) -> String {
    game.sources.quote(span).replace("\\\"", "\"").replace("\\ ", "")
}

/// Text, with each hole in words.
pub fn template(game: &Game, text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    formula::parse_template(&Text::new(&text, whole(&text)))
        .map_or_else(|_| text.clone(), |pieces| Prose { game, text: &text }.pieces(&pieces))
}

/// What a requirement asks: `needs Strength 13`.
pub fn need(game: &Game, span: Span) -> String {
    let rule = at(game, span);
    match rule.split_once(" is at least ").filter(|(_, least)| least.parse::<i64>().is_ok()) {
        Some((value, least)) => format!("needs {value} {least}"),
        None => format!("only if {rule}"),
    }
}

/// A stat, thing, table or other name.
pub fn name(game: &Game, name: &str) -> String {
    Prose { game, text: "" }.name(name)
}

fn whole(text: &str) -> Span {
    Span::new(Default::default(), 0..text.len())
}

fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

fn plural(game: &Game, noun: &str) -> String {
    if noun.ends_with('s') || game.no_plural.iter().any(|word| noun.ends_with(word)) {
        noun.to_owned()
    } else {
        words::count(2, noun)[2..].to_owned()
    }
}

fn comparison(comparison: Comparison, holds: bool) -> &'static str {
    match (comparison, holds) {
        (Comparison::Greater, true) | (Comparison::AtMost, false) => "is over",
        (Comparison::AtLeast, true) | (Comparison::Less, false) => "is at least",
        (Comparison::Less, true) | (Comparison::AtLeast, false) => "is under",
        (Comparison::AtMost, true) | (Comparison::Greater, false) => "is at most",
        (Comparison::Equal, true) | (Comparison::NotEqual, false) => "is",
        (Comparison::NotEqual, true) | (Comparison::Equal, false) => "is not",
    }
}

/// How tightly a part holds together. One that is looser than its place needs brackets.
fn tightness(syntax: &Syntax) -> u8 {
    match &syntax.form {
        Shape::For { .. } => 0,
        Shape::Call(callee, _)
            if callee.name().is_some_and(|name| ["if", "clamp", "floor", "ceil", "round"].contains(&&**name)) =>
        {
            0
        }
        Shape::Binary(Binary::Or, _) => 1,
        Shape::Binary(Binary::And, _) => 2,
        Shape::Not(_) | Shape::Binary(Binary::Compare(_) | Binary::In, _) => 3,
        Shape::Binary(Binary::To, _) => 4,
        Shape::Call(callee, _) if callee.name().is_some_and(|name| ["min", "max"].contains(&&**name)) => 4,
        Shape::Binary(Binary::Arithmetic(Arithmetic::Add | Arithmetic::Subtract), _) => 5,
        Shape::Binary(Binary::Arithmetic(_), _) => 6,
        _ => 7,
    }
}

struct Prose<'p> {
    game: &'p Game,
    text: &'p str,
}

impl Prose<'_> {
    fn within(&self, syntax: &Syntax, least: u8) -> String {
        if tightness(syntax) < least { format!("({})", self.of(syntax)) } else { self.of(syntax) }
    }

    fn each(&self, parts: &[Syntax], last: &str) -> String {
        words::list(parts.iter().map(|part| self.within(part, 3)), last)
    }

    fn pieces(&self, pieces: &[Piece]) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Hole { formula, signed } => {
                format!("{}{}", if *signed { "+ " } else { "" }, self.within(formula, 7))
            }
        };
        pieces.iter().map(piece).collect()
    }

    fn name(&self, name: &str) -> String {
        let (game, phrase) = (self.game, Key::find(&self.game.phrases, name));
        match (&*Key::new(name), phrase) {
            (_, Some(phrase)) if phrase.is_table => format!("the {} table", phrase.words),
            (_, Some(phrase)) => phrase.words.clone(),
            ("items" | "features", _) => format!("your {name}"),
            ("kind", _) => "your kind".to_owned(),
            ("me", _) => "you".to_owned(),
            ("players", _) => "the players' characters".to_owned(),
            ("members", _) => "the party's members".to_owned(),
            ("party", _) => "the party".to_owned(),
            _ if let Some(value) = game.value(name) => game.values[value].label.clone(),
            _ if let Some(thing) = game.thing(name) => game.things[thing].name.clone(),
            _ => spaced(name),
        }
    }

    fn thing(&self, name: &str) -> Option<crate::game::ThingId> {
        self.game.thing(name).or_else(|| self.game.thing(name.trim_end_matches('s')))
    }

    fn is_list(&self, syntax: &Syntax) -> bool {
        match &syntax.form {
            Shape::Tag(_) | Shape::List(_) | Shape::For { .. } => true,
            Shape::Name(name) => {
                ["items", "features", "players", "members"].contains(&&**name)
                    || self.game.value(name).is_some_and(|id| matches!(self.game.values[id].ty, Type::List(_)))
            }
            Shape::Call(callee, _) => {
                callee.name().is_some_and(|name| ["held", "different", "sorted"].contains(&&**name))
            }
            Shape::Field(inner, _) => self.is_list(inner),
            Shape::Binary(Binary::Arithmetic(_), sides) => self.is_list(&sides[0]),
            _ => false,
        }
    }

    fn of(&self, syntax: &Syntax) -> String {
        let written = || self.text.get(syntax.span.start as usize..syntax.span.end as usize).unwrap_or_default();
        match &syntax.form {
            Shape::Number(number) => words::grouped(number),
            Shape::Decimal(decimal) => decimal.to_string(),
            Shape::Bool(truth) => if *truth { "yes" } else { "no" }.to_owned(),
            Shape::None => "none".to_owned(),
            Shape::Text(pieces) => self.pieces(pieces),
            Shape::Name(name) => self.name(name),
            Shape::Tag(tag) => plural(self.game, &spaced(tag)),
            Shape::List(entries) => self.each(entries, "and"),
            Shape::Dice(dice) => {
                let rest = written().rsplit_once(')').map_or(written(), |(_, rest)| rest);
                let count = dice.count.as_ref().filter(|count| !count.is_figure());
                match (count, &dice.sides) {
                    (None, Sides::Formula(sides)) if !sides.is_figure() => {
                        let count = dice.count.as_ref().map_or("1".to_owned(), |count| self.of(count));
                        format!("{count}d({}){}", self.of(sides), kept(rest))
                    }
                    (Some(count), Sides::Formula(sides)) if !sides.is_figure() => {
                        format!("({})d({}){}", self.of(count), self.of(sides), kept(rest))
                    }
                    (Some(count), _) => format!("({}){}", self.of(count), kept(rest)),
                    (None, _) => kept(written()),
                }
            }
            Shape::Kept(inner, _) => self.of(inner) + &kept(written().rsplit_once(')').map_or("", |(_, rest)| rest)),
            // Two words, such as a person's name, have the shape of an amount.
            Shape::Amounts(amounts)
                if amounts
                    .iter()
                    .all(|(_, unit)| self.game.currency.coin(unit).is_none() && self.thing(unit).is_none()) =>
            {
                written().to_owned()
            }
            Shape::Amounts(amounts) => {
                let amount = |(count, unit): &(Syntax, Text)| match self.game.currency.coin(unit) {
                    Some(_) => format!("{} {}", self.within(count, 7), spaced(unit)),
                    None => {
                        let name =
                            self.thing(unit).map_or_else(|| spaced(unit), |thing| self.game.things[thing].name.clone());
                        format!("{name} ×{}", self.within(count, 7))
                    }
                };
                amounts.iter().map(amount).collect::<Vec<_>>().join(" ")
            }
            Shape::Negate(inner) => format!("−{}", self.within(inner, 7)),
            Shape::Not(inner) => self.test(inner, false),
            Shape::Binary(Binary::Compare(_) | Binary::In, _) => self.test(syntax, true),
            Shape::Binary(operator, sides) => self.binary(syntax, *operator, sides),
            Shape::Call(callee, arguments) => self.call(syntax, callee, arguments),
            Shape::Field(owner, field) => self.field(owner, field),
            Shape::Threshold(test, value) => format!("that {} {}", comparison(*test, true), self.of(value)),
            Shape::For { each, name, list, filter } => {
                let filter = filter.as_ref().map(|filter| format!(" where {}", self.of(filter))).unwrap_or_default();
                match each.name().is_some_and(|own| Key::same(own, name)) {
                    true => format!("each {} of {}{filter}", spaced(name), self.of(list)),
                    false => format!("{}, for each {} of {}{filter}", self.of(each), spaced(name), self.of(list)),
                }
            }
        }
    }

    fn field(&self, owner: &Syntax, field: &str) -> String {
        let shown = self.game.value(field).map_or_else(|| spaced(field), |id| self.game.values[id].label.clone());
        match (owner.name().map(|name| &**name), field) {
            (_, "name" | "like") => self.of(owner),
            (_, "count") if !self.is_list(owner) => format!("the number of {}", plural(self.game, &self.of(owner))),
            (_, "equipped" | "usable") => format!("{} is {field}", self.of(owner)),
            (Some("it"), _) => format!("its {shown}"),
            (Some(_), _) if !self.is_list(owner) => format!("{}'s {shown}", self.of(owner)),
            _ => format!("the {shown} of {}", self.within(owner, 5)),
        }
    }

    /// A test, or with `holds` false its opposite.
    fn test(&self, syntax: &Syntax, holds: bool) -> String {
        let is = if holds { "is" } else { "is not" };
        match &syntax.form {
            Shape::Not(inner) => self.test(inner, !holds),
            Shape::Binary(Binary::Compare(test), sides) => {
                format!("{} {} {}", self.within(&sides[0], 4), comparison(*test, holds), self.within(&sides[1], 4))
            }
            Shape::Binary(Binary::In, sides) => match &sides[1].form {
                Shape::List(entries) => format!("{} {is} {}", self.of(&sides[0]), self.each(entries, "or")),
                Shape::Binary(Binary::To, _) => format!("{} {is} {}", self.of(&sides[0]), self.of(&sides[1])),
                _ => format!("{} {is} among {}", self.of(&sides[0]), self.of(&sides[1])),
            },
            Shape::Call(callee, arguments) if callee.name().is_some_and(|name| Key::same(name, "has")) => {
                let things = match &arguments[..] {
                    [Syntax { form: Shape::List(entries), .. }] => self.each(entries, "or"),
                    [many] if self.is_list(many) => format!("any {}", self.of(many)),
                    things => self.each(things, "or"),
                };
                format!("you {} {things}", if holds { "have" } else { "do not have" })
            }
            _ if holds => self.of(syntax),
            Shape::Field(owner, field) if ["equipped", "usable"].contains(&&**field) => {
                format!("{} is not {field}", self.of(owner))
            }
            Shape::Name(_) | Shape::Field(..) => format!("not {}", self.of(syntax)),
            _ => format!("it is not so that {}", self.within(syntax, 3)),
        }
    }

    fn binary(&self, whole: &Syntax, operator: Binary, [left, right]: &[Syntax; 2]) -> String {
        let word = match operator {
            Binary::Arithmetic(Arithmetic::Add) if self.is_list(left) => "and",
            Binary::Arithmetic(Arithmetic::Subtract) if self.is_list(left) => {
                let is_second = matches!(left.form, Shape::Binary(Binary::Arithmetic(Arithmetic::Subtract), _));
                if is_second { "or" } else { "other than" }
            }
            Binary::Arithmetic(Arithmetic::Add) => "+",
            Binary::Arithmetic(Arithmetic::Subtract) => "−",
            Binary::Arithmetic(Arithmetic::Multiply | Arithmetic::MultiplyDecimals) => "×",
            Binary::Arithmetic(Arithmetic::Divide) => "÷",
            Binary::Arithmetic(Arithmetic::Remainder) => {
                return format!("the remainder of {} ÷ {}", self.within(left, 6), self.within(right, 7));
            }
            Binary::And => "and",
            Binary::Or => "or",
            Binary::To => "to",
            Binary::Compare(_) | Binary::In => return self.test(whole, true),
        };
        let (least, is_loose) = (tightness(whole), matches!(word, "+" | "and" | "or"));
        // Readers do not agree on whether `and` binds before `or`.
        let least =
            if operator == Binary::Or && [left, right].iter().any(|side| tightness(side) == 2) { 3 } else { least };
        format!("{} {word} {}", self.within(left, least), self.within(right, least + u8::from(!is_loose)))
    }

    fn call(&self, whole: &Syntax, callee: &Syntax, arguments: &[Syntax]) -> String {
        let all = || if let [only] = arguments { self.within(only, 1) } else { self.each(arguments, "and") };
        let Some(name) = callee.name() else { return format!("{} for {}", self.of(callee), all()) };
        match (&*Key::new(name), arguments) {
            ("if", [test, yes, no]) => match self.of(no) {
                no if no.is_empty() || no == "0" => format!("{} if {}", self.within(yes, 1), self.of(test)),
                no => format!("{} if {}, otherwise {no}", self.within(yes, 1), self.of(test)),
            },
            (end @ ("min" | "max"), [bound, value] | [value, bound]) if bound.is_figure() && !self.is_list(value) => {
                format!("{}, but at {} {}", self.of(value), if end == "max" { "least" } else { "most" }, self.of(bound))
            }
            ("min", _) => format!("the {} of {}", if arguments.len() == 2 { "lower" } else { "lowest" }, all()),
            ("max", _) => format!("the {} of {}", if arguments.len() == 2 { "higher" } else { "highest" }, all()),
            ("sum", [Syntax { form: Shape::Field(list, field), .. }]) if &**field == "count" => {
                format!("the number of {}", self.of(list))
            }
            ("sum", _) => format!("the total of {}", all()),
            ("count", [dice, test]) => {
                format!("the number of dice in {} {}", self.of(dice), self.of(test).replace("that is", "that are"))
            }
            ("count", _) => format!("the number of {}", all()),
            (word @ ("any" | "all"), [Syntax { form: Shape::For { each, name, list, filter: None }, .. }]) => {
                let word = if word == "any" { "some" } else { "every" };
                format!("{} for {word} {} of {}", self.of(each), spaced(name), self.of(list))
            }
            (word @ ("any" | "all"), _) => format!("{word} of {}", all()),
            ("clamp", [value, low, high]) => {
                format!("{}, kept from {} to {}", self.of(value), self.of(low), self.of(high))
            }
            ("abs", [only]) => format!("{} without its sign", self.within(only, 7)),
            ("floor", _) => format!("{}, rounded down", all()),
            ("ceil", _) => format!("{}, rounded up", all()),
            ("round", _) => format!("{}, rounded to the nearest", all()),
            ("has", _) => self.test(whole, true),
            ("has_field", _) => match arguments {
                [Syntax { form: Shape::Field(owner, field), .. }] => {
                    format!("{} has any {}", self.of(owner), spaced(field))
                }
                _ => all(),
            },
            ("held", _) => format!("your {}", all()),
            ("different", _) => format!("different {}", all()),
            ("sorted" | "dice" | "dice_of", [only]) => self.within(only, 5),
            ("base", _) => format!("{} without bonuses", all()),
            ("roll", _) => format!("a roll of {}", all()).replace("a roll of the ", "a roll on the "),
            ("pick", _) => format!("any of {} at random", all()),
            ("hex", _) => format!("one digit each for {}", all()),
            (word @ ("explode" | "compound" | "reroll" | "reroll_once"), [dice, test]) => {
                let verb = match word {
                    "reroll" => "rerolling",
                    "reroll_once" => "rerolling once",
                    _ => "adding another for",
                };
                format!("{} ({verb} each die {})", self.of(dice), self.of(test))
            }
            _ if self.game.value(name).is_some() => format!("entry {} of {}", all(), self.name(name)),
            _ => match Key::find(&self.game.phrases, name) {
                Some(table) if table.is_table => format!("the {} for {}", table.words, all()),
                _ if arguments.is_empty() => self.name(name),
                _ if let [only] = arguments
                    && only.name().is_some_and(|name| self.game.value(name).is_some()) =>
                {
                    format!("{} {}", self.of(only), self.name(name).to_lowercase())
                }
                _ => {
                    let words = self.name(name).to_lowercase();
                    let has_link =
                        [" with", " for", " of", " at", " to", " in"].iter().any(|link| words.ends_with(link));
                    format!("the {words}{} {}", if has_link { "" } else { " of" }, all())
                }
            },
        }
    }
}

/// `4d6kh3` as `4d6 (keep the highest 3)`.
fn kept(dice: &str) -> String {
    let suffixes = [
        ("kh", "keep the highest"),
        ("kl", "keep the lowest"),
        ("dh", "drop the highest"),
        ("dl", "drop the lowest"),
        ("ro", "reroll once any"),
        ("rr", "reroll every"),
        ("min", "each counts as at least"),
        ("max", "each counts as at most"),
        ("!!", "roll again and add on the top face"),
        ("!", "roll again and add on the top face"),
    ];
    let first =
        suffixes.iter().filter_map(|(mark, words)| Some((dice.find(mark)?, mark, words))).min_by_key(|(at, ..)| *at);
    let Some((at, mark, words)) = first else { return dice.to_owned() };
    let rest = &dice[at + mark.len()..];
    let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    format!("{} ({}){}", &dice[..at], format!("{words} {number}").trim_end(), kept(rest))
}
