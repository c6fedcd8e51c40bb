//! The `[money]` section, and amounts in formulas.

use super::Compiler;
use super::names::Want;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::formula::{Piece, Syntax, parse_template};
use crate::game::*;
use crate::ruleset::declarations::Ruleset;
use crate::value::{Arithmetic, Coin, Decimal, Notation};

impl Compiler {
    pub(super) fn declare_money(&mut self, ruleset: &Ruleset) {
        let Some(money) = &ruleset.money else { return };
        let section = self.loaded.tree.entry("money").map(|entry| entry.key.span).unwrap_or_default();
        for (name, coin) in money.coins.iter() {
            self.check_name(name);
            let worth = coin.worth.text().and_then(|worth| Decimal::parse_whole(worth)).filter(|&worth| worth > 0);
            if worth.is_none() {
                let problem = Problem::new(Code::BadMoney, "a coin's worth is a whole number of the smallest coin");
                self.problems.push(
                    problem
                        .at(coin.worth.text().map_or(name.span, |worth| worth.span))
                        .help("write it like `coins = { gold = 100, silver = 10, copper = 1 }`"),
                );
            }
            let plural = coin.plural.as_ref().unwrap_or(name).to_string();
            self.game.currency.coins.push(Coin {
                name: name.to_string(),
                plural,
                worth: worth.unwrap_or(1),
                shown: !coin.hidden,
            });
        }
        self.game.currency.coins.sort_by_key(|coin| -coin.worth);
        if self.game.currency.coins.last().is_none_or(|coin| coin.worth != 1) {
            let problem = Problem::new(Code::BadMoney, "the money needs a coin that is worth 1").at(section);
            self.problems.push(
                problem.help("give each coin's worth in the smallest, like `coins = { gold = 100, copper = 1 }`"),
            );
        }
        if let Some(notation) = &money.notation {
            let read = self.notation(notation);
            self.game.currency.notation = self.problems.keep(read).unwrap_or_default();
        }
        if let Some(rate) = &money.sell_rate {
            self.game.sell_rate = rate
                .text()
                .and_then(|rate| Decimal::parse(rate))
                .filter(|rate| (0..=2 * Decimal::SCALE).contains(&rate.0));
            if self.game.sell_rate.is_none() {
                self.problems.push(
                    Problem::new(Code::BadMoney, "`sell_rate` is a part of the price")
                        .at(rate.span)
                        .help("half the price is `sell_rate = 0.5`, and the most is 2"),
                );
            }
        }
    }

    fn notation(&self, text: &Text) -> Result<Vec<Notation>, Problem> {
        let coins = &self.game.currency.coins;
        let piece = |piece| match piece {
            Piece::Literal(literal) => Ok(Notation::Literal(literal)),
            Piece::Hole { formula, .. } => {
                let name = self.quote(formula.span);
                let unknown = || {
                    Problem::new(Code::BadMoney, format!("there is no coin `{name}`"))
                        .at(formula.span)
                        .among(&name, coins.iter().map(|coin| &coin.name))
                };
                coins.iter().position(|coin| Key::same(&coin.name, &name)).map(Notation::Coin).ok_or_else(unknown)
            }
        };
        let pieces: Vec<Notation> = parse_template(text)?.into_iter().map(piece).collect::<Result<_, _>>()?;
        match coins.last() {
            Some(smallest)
                if !pieces.iter().any(|piece| matches!(piece, Notation::Coin(coin) if coins[*coin].worth == 1)) =>
            {
                Err(Problem::new(Code::BadMoney, "this notation would hide the small change")
                    .at(text.span)
                    .help(format!("add `{{{}}}` to it", smallest.name)))
            }
            _ => Ok(pieces),
        }
    }

    /// Arithmetic that spells an amount in the game's notation, such as `1-15/78`.
    pub(super) fn written_in_notation(&mut self, span: Span) -> Option<Expr> {
        let currency = &self.game.currency;
        let amount = currency.read_notation(self.game.sources.text(span)).filter(|_| currency.has_several_coins())?;
        if self.is_typed {
            return Some(Expr::constant(amount, Type::Money, span));
        }
        let problem = Problem::new(Code::BadMoney, format!("`{}` could be money or arithmetic", self.quote(span)))
            .at(span)
            .write(span, currency.spell(amount));
        Some(self.fail(problem))
    }

    /// `1 gc 15 ss` is money, and `7 rations` is a list of things.
    pub(super) fn amounts(&mut self, amounts: &[(Syntax, Text)], span: Span) -> Expr {
        let mut parts = amounts.iter().map(|(count, unit)| self.amount(count, unit)).collect::<Vec<_>>().into_iter();
        let first = parts.next().unwrap_or_default();
        Expr { span, ..parts.fold(first, |sum, part| self.arithmetic(Arithmetic::Add, sum, part, span)) }
    }

    fn amount(&mut self, count: &Syntax, unit: &Text) -> Expr {
        let span = count.span.to(unit.span);
        let count = self.expr(count, Want::Any);
        if let Some(worth) = self.game.currency.coin(unit).map(|coin| coin.worth) {
            let exact = count
                .as_const()
                .filter(|_| count.ty == Type::Decimal)
                .and_then(|count| Decimal(count.checked_mul(worth)?).whole());
            return match exact {
                Some(amount) => Expr::constant(amount, Type::Money, span),
                None => {
                    let count = self.coerce(count, &Type::Number);
                    self.arithmetic(Arithmetic::Multiply, count, Expr::constant(worth, Type::Money, unit.span), span)
                }
            };
        }
        if let Some(thing) = self.thing_in_plural(unit, span) {
            self.refer(unit.span, self.game.things[thing].span);
            let pair = [self.coerce(count, &Type::Number), Expr::constant(thing.value(), Type::Thing, unit.span)];
            return Expr::new(Op::Copies(Box::new(pair)), Type::Thing.list(), span);
        }
        self.not_a_unit(&count, unit, span)
    }

    fn not_a_unit(&mut self, count: &Expr, unit: &Text, span: Span) -> Expr {
        let before = self.quote(count.span);
        let is_numbered = |letter: char| {
            unit.to_lowercase().strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let missing =
            Problem::new(Code::FormulaSyntax, format!("an operator is missing before `{unit}`")).at(unit.span);
        let joined = format!("{before}_{unit}");
        let problem = if self.is_excused(unit) || self.is_excused(&before) {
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
            && self.game.sources.text(Span { start: span.start.saturating_sub(1), end: span.start, ..span }) == "/"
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
        } else if self.known.symbols.contains_key(&Key::new(&joined)) || self.game.thing(&joined).is_some() {
            Problem::new(Code::BadName, "a name cannot have a space in it").at(span).write(span, joined)
        } else if self.known.symbols.contains_key(&unit.key()) || self.scope.find(unit).is_some() {
            missing.help(format!("join the parts with one, such as `{before} + {unit}` or `{before} * {unit}`"))
        } else if count.ty == Type::Unknown {
            return Expr::unknown(span);
        } else {
            let units = self
                .game
                .currency
                .coins
                .iter()
                .map(|coin| &coin.name)
                .chain(self.game.things.iter().map(|thing| &thing.id));
            Problem::new(Code::UnknownName, format!("`{unit}` is not a coin or an item"))
                .at(unit.span)
                .suggest(unit, units)
                .or_help(match &self.game.currency.coins[..] {
                    [] => "if this is meant as text, put it in single quotes".to_owned(),
                    coins => format!(
                        "the coins are {}; text goes in single quotes",
                        crate::diagnostic::words::names(coins.iter().map(|coin| &coin.name), "and")
                    ),
                })
        };
        self.fail(problem)
    }
}
