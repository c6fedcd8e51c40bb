//! A short way through formulas that are neatly written, with a space round each operator and after each comma.
//!
//! A large ruleset has thousands of those, and pest takes ten times as long over them. Anything else is left to the
//! grammar, which has the last word on every mistake. A test holds the two to the same trees.

use super::grammar::{is_keyword, literal};
use super::{Binary, DiceSyntax, Form, Piece, Sides, Statement, Syntax};
use crate::diagnostic::{Problem, Text};
use crate::limits;
use crate::value::{Arithmetic, Comparison};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Any,
    Or,
    And,
    Not,
    Test,
    Range,
    Sum,
    Product,
    Sign,
}

type Template = fn(&Text) -> Result<Vec<Piece>, Problem>;

pub(super) struct Neat<'t> {
    text: &'t Text,
    written: &'t str,
    at: usize,
    parts: usize,
    depth: usize,
    template: Template,
}

fn operator(word: &str) -> Option<(Binary, Level)> {
    Some(match word {
        "or" => (Binary::Or, Level::Or),
        "and" => (Binary::And, Level::And),
        "==" => (Binary::Compare(Comparison::Equal), Level::Test),
        "!=" => (Binary::Compare(Comparison::NotEqual), Level::Test),
        "<" => (Binary::Compare(Comparison::Less), Level::Test),
        "<=" => (Binary::Compare(Comparison::AtMost), Level::Test),
        ">" => (Binary::Compare(Comparison::Greater), Level::Test),
        ">=" => (Binary::Compare(Comparison::AtLeast), Level::Test),
        "in" | "not in" => (Binary::In, Level::Test),
        "to" => (Binary::To, Level::Range),
        "+" => (Binary::Arithmetic(Arithmetic::Add), Level::Sum),
        "-" => (Binary::Arithmetic(Arithmetic::Subtract), Level::Sum),
        "*" => (Binary::Arithmetic(Arithmetic::Multiply), Level::Product),
        "/" => (Binary::Arithmetic(Arithmetic::Divide), Level::Product),
        _ => return None,
    })
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n')
}

impl<'t> Neat<'t> {
    pub fn new(text: &'t Text, template: Template) -> Option<Self> {
        (text.len() <= limits::FORMULA_LENGTH).then(|| Self {
            text,
            written: text,
            at: 0,
            parts: 0,
            depth: 0,
            template,
        })
    }

    pub fn formula(mut self) -> Option<Syntax> {
        self.spaces();
        let formula = self.price().or_else(|| self.each())?;
        (self.at == self.written.len()).then_some(formula)
    }

    pub fn statement(mut self) -> Option<Statement> {
        let is_let = self.word_is("let");
        let name = self.name().filter(|name| name.name().is_some())?;
        let target = self.fields(name, false)?;
        let signs = [(" = ", None), (" += ", Some(Arithmetic::Add)), (" -= ", Some(Arithmetic::Subtract))];
        let (_, operator) = signs.into_iter().find(|(sign, _)| self.eat(sign))?;
        let value = (!matches!(self.peek()?, b'+' | b'-')).then(|| self.each())??;
        (self.at == self.written.len()).then_some(Statement { is_let, target, operator, value })
    }

    fn peek(&self) -> Option<u8> {
        self.written.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.written.as_bytes()[self.at..].starts_with(wanted.as_bytes());
        self.at += if is_there { wanted.len() } else { 0 };
        is_there
    }

    fn run_of(&mut self, is_part: impl Fn(u8) -> bool) -> &'t str {
        let start = self.at;
        while self.peek().is_some_and(&is_part) {
            self.at += 1;
        }
        self.written.get(start..self.at).unwrap_or_default()
    }

    fn spaces(&mut self) -> bool {
        !self.run_of(is_space).is_empty()
    }

    /// Takes a word that has spaces after it, and at the start of nothing else.
    fn word_is(&mut self, word: &str) -> bool {
        let start = self.at;
        let is_there = self.eat(word) && self.spaces();
        self.at = if is_there { self.at } else { start };
        is_there
    }

    fn spaced(&mut self, word: &str) -> bool {
        let start = self.at;
        let is_there = self.spaces() && self.word_is(word);
        self.at = if is_there { self.at } else { start };
        is_there
    }

    fn node(&mut self, form: Form, start: usize) -> Option<Syntax> {
        self.parts += 1;
        (self.parts < limits::FORMULA_OPERATORS).then(|| Syntax { form, span: self.text.span_of(start..self.at) })
    }

    fn joined(&mut self, form: Form, span: crate::diagnostic::Span) -> Option<Syntax> {
        Some(Syntax { span, ..self.node(form, self.at)? })
    }

    /// `5 gp`, where that is all there is.
    fn price(&mut self) -> Option<Syntax> {
        let start = self.at;
        let mut read = || {
            let count = self.number()?;
            let unit = self.eat(" ").then(|| self.name())??.name()?.clone();
            let is_all = self.at == self.written.len() && !unit.starts_with(['x', 'X']);
            is_all.then(|| self.node(Form::Amounts(vec![(count, unit)]), start))?
        };
        read().or_else(|| {
            self.at = start;
            None
        })
    }

    fn each(&mut self) -> Option<Syntax> {
        self.depth += 1;
        let each = (self.depth < limits::FORMULA_DEPTH).then(|| self.expr(Level::Any))??;
        let whole = if self.spaced("for") {
            let name = self.name()?.name()?.clone();
            let list = Box::new(self.spaced("in").then(|| self.expr(Level::Any))??);
            let filter = if self.spaced("where") { Some(Box::new(self.expr(Level::Any)?)) } else { None };
            let span = each.span.to(filter.as_ref().unwrap_or(&list).span);
            self.joined(Form::For { each: Box::new(each), name, list, filter }, span)?
        } else {
            each
        };
        self.depth -= 1;
        Some(whole)
    }

    /// All that binds more tightly than `outer`.
    fn expr(&mut self, outer: Level) -> Option<Syntax> {
        let mut left = self.operand()?;
        loop {
            let start = self.at;
            let word = if !self.spaces() {
                ""
            } else if self.eat("not in") {
                "not in"
            } else {
                self.run_of(|byte| byte.is_ascii_graphic())
            };
            let Some((operator, level)) = operator(word).filter(|(_, level)| *level > outer && self.spaces()) else {
                self.at = start;
                return Some(left);
            };
            let right = self.expr(level)?;
            let span = left.span.to(right.span);
            left = self.joined(Form::Binary(operator, Box::new([left, right])), span)?;
            if word == "not in" {
                left = self.joined(Form::Not(Box::new(left)), span)?;
            }
        }
    }

    fn operand(&mut self) -> Option<Syntax> {
        let start = self.at;
        let (form, level): (Option<fn(_) -> Form>, _) = match self.peek()? {
            b'-' | b'+' if self.eat("+") => (None, Level::Sign),
            b'-' if self.eat("-") => (Some(Form::Negate), Level::Sign),
            b'n' if self.word_is("not") => (Some(Form::Not), Level::Not),
            _ => return self.term(),
        };
        let sign = self.node(Form::None, start)?.span;
        let inner = self.expr(level)?;
        let span = sign.to(inner.span);
        Some(match form {
            Some(form) => Syntax { form: form(Box::new(inner)), span },
            None => inner,
        })
    }

    fn term(&mut self) -> Option<Syntax> {
        let start = self.at;
        let term = match self.peek()? {
            b'0'..=b'9' => {
                let count = self.number()?;
                return self.dice(count);
            }
            b'(' => {
                let group = self.group()?;
                if self.peek() == Some(b'd') {
                    return self.dice(group);
                }
                group
            }
            b'#' if self.eat("#") => {
                let tag = self.word()?;
                self.node(Form::Tag(tag), start)?
            }
            b'[' if self.eat("[") => {
                let entries = self.entries("]").filter(|entries| !entries.iter().any(Syntax::has_dice))?;
                self.node(Form::List(entries), start)?
            }
            quote @ (b'\'' | b'"') => {
                let end = start + 1 + self.written.as_bytes()[start + 1..].iter().position(|&byte| byte == quote)?;
                let pieces = (self.template)(&self.text.slice(start + 1..end)).ok()?;
                self.at = end + 1;
                self.node(Form::Text(pieces), start)?
            }
            _ => {
                let name = self.name()?;
                self.call(name)?
            }
        };
        self.fields(term, true)
    }

    fn fields(&mut self, mut owner: Syntax, may_call: bool) -> Option<Syntax> {
        while self.eat(".") {
            let name = self.word()?;
            let span = owner.span.to(name.span);
            owner = self.joined(Form::Field(Box::new(owner), name), span)?;
            owner = if may_call { self.call(owner)? } else { owner };
        }
        Some(owner)
    }

    fn call(&mut self, callee: Syntax) -> Option<Syntax> {
        let start = self.at;
        if !self.eat("(") {
            return Some(callee);
        }
        let arguments = self.entries(")")?;
        let span = callee.span.to(self.text.span_of(start..self.at));
        self.joined(Form::Call(Box::new(callee), arguments), span)
    }

    fn entries(&mut self, closer: &str) -> Option<Vec<Syntax>> {
        let mut entries = Vec::new();
        while !self.eat(closer) {
            (entries.is_empty() || self.word_is(",")).then_some(())?;
            entries.push(self.each()?);
        }
        Some(entries)
    }

    fn group(&mut self) -> Option<Syntax> {
        let start = self.at;
        let inside = self.eat("(").then(|| self.each())??;
        self.eat(")").then_some(())?;
        if inside.name().is_some() { Some(inside) } else { self.node(inside.form, start) }
    }

    /// The dice that a count goes on to, if it does.
    fn dice(&mut self, count: Syntax) -> Option<Syntax> {
        let start = self.at;
        if !self.eat("d") {
            return Some(count);
        }
        let is_common = |sides: &Syntax| matches!(sides.form, Form::Number(2..=20));
        let sides = if self.peek()? == b'(' { self.group()? } else { self.number().filter(is_common)? };
        let span = count.span.to(self.text.span_of(start..self.at));
        self.joined(
            Form::Dice(Box::new(DiceSyntax { count: Some(count), sides: Sides::Formula(sides), suffixes: Vec::new() })),
            span,
        )
    }

    fn number(&mut self) -> Option<Syntax> {
        let start = self.at;
        let number = self.run_of(|byte| byte.is_ascii_digit()).parse::<u32>().ok()?;
        self.node(Form::Number(number.into()), start)
    }

    fn word(&mut self) -> Option<Text> {
        let start = self.at;
        self.run_of(is_letter)
            .starts_with(|first: char| !first.is_ascii_digit())
            .then(|| self.text.slice(start..self.at))
    }

    fn name(&mut self) -> Option<Syntax> {
        let (start, word) = (self.at, self.word()?);
        let is_die = matches!(word.as_bytes(), [b'd' | b'D'] | [b'd' | b'D', b'f' | b'F' | b'0'..=b'9', ..]);
        (!is_die && !is_keyword(&word)).then_some(())?;
        self.node(literal(&word).unwrap_or(Form::Name(word)), start)
    }
}
