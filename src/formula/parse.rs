//! From pest's pairs to the syntax tree.

use std::cell::Cell;
use std::sync::LazyLock;

use pest::Parser;
use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::grammar::{Grammar, Rule, literal};
use super::neat::Neat;
use super::{Binary, Commas, Form, Statement, Syntax, check_commas, mistakes};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::limits;
use crate::value::{Arithmetic, Comparison, Decimal, MathError};

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    let tests = [Rule::at_most, Rule::at_least, Rule::not_equal, Rule::less, Rule::greater, Rule::is_in, Rule::not_in];
    PrattParser::new()
        .op(left(Rule::or))
        .op(left(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(tests.into_iter().fold(left(Rule::equal), |level, rule| level | left(rule)))
        .op(left(Rule::to))
        .op(left(Rule::add) | left(Rule::subtract))
        .op(left(Rule::multiply) | left(Rule::divide) | left(Rule::remainder))
        .op(Op::prefix(Rule::negate) | Op::prefix(Rule::plus))
        .op(Op::postfix(Rule::unit))
});

type Parsed = Result<Syntax, Problem>;

pub fn parse(text: &Text) -> Parsed {
    Neat::new(text, parse_template).and_then(Neat::formula).map_or_else(|| by_grammar(text), Ok)
}

pub(super) fn by_grammar(text: &Text) -> Parsed {
    let mut pairs = pairs(text, Rule::formula)?;
    let reader = Reader::new(text);
    reader.node(reader.next(&mut pairs)?)
}

pub fn parse_template(text: &Text) -> Result<Vec<super::Piece>, Problem> {
    super::template::pieces(text, parse)
}

pub fn parse_statement(text: &Text) -> Result<Statement, Problem> {
    Neat::new(text, parse_template).and_then(Neat::statement).map_or_else(|| statement_by_grammar(text), Ok)
}

pub(super) fn statement_by_grammar(text: &Text) -> Result<Statement, Problem> {
    let mut pairs = pairs(text, Rule::statement)?;
    let reader = Reader::new(text);
    let is_let = pairs.peek().is_some_and(|pair| pair.as_rule() == Rule::let_word) && pairs.next().is_some();
    let target = reader.node(reader.next(&mut pairs)?)?;
    let sign = reader.next(&mut pairs)?;
    super::mistakes::check_sign_after_equals(text, sign.as_span().start()..sign.as_span().end())?;
    let operator = match sign.into_inner().next().and_then(|pair| binary(pair.as_rule())) {
        Some(Binary::Arithmetic(operator)) => Some(operator),
        _ => None,
    };
    Ok(Statement { is_let, target, operator, value: reader.node(reader.next(&mut pairs)?)? })
}

fn pairs(text: &Text, rule: Rule) -> Result<Pairs<'_, Rule>, Problem> {
    if text.len() > limits::FORMULA_LENGTH && text.chars().count() > limits::FORMULA_LENGTH {
        return Err(Problem::over_limit("this formula is too long", limits::FORMULA_LENGTH, "character").at(text.span));
    }
    super::brackets::check_brackets(text)?;
    Grammar::parse(rule, text).map_err(|error| {
        let (pest::error::InputLocation::Pos(at) | pest::error::InputLocation::Span((at, _))) = error.location;
        if rule == Rule::statement && Grammar::parse(Rule::statement_start, text).is_err() {
            return mistakes::not_an_assignment(text);
        }
        mistakes::explain(text, at)
    })
}

fn binary(rule: Rule) -> Option<Binary> {
    Some(match rule {
        Rule::add => Binary::Arithmetic(Arithmetic::Add),
        Rule::subtract => Binary::Arithmetic(Arithmetic::Subtract),
        Rule::multiply => Binary::Arithmetic(Arithmetic::Multiply),
        Rule::divide => Binary::Arithmetic(Arithmetic::Divide),
        Rule::remainder => Binary::Arithmetic(Arithmetic::Remainder),
        Rule::less => Binary::Compare(Comparison::Less),
        Rule::at_most => Binary::Compare(Comparison::AtMost),
        Rule::equal => Binary::Compare(Comparison::Equal),
        Rule::not_equal => Binary::Compare(Comparison::NotEqual),
        Rule::at_least => Binary::Compare(Comparison::AtLeast),
        Rule::greater => Binary::Compare(Comparison::Greater),
        Rule::and => Binary::And,
        Rule::or => Binary::Or,
        Rule::is_in | Rule::not_in => Binary::In,
        Rule::to => Binary::To,
        _ => return None,
    })
}

pub(super) struct Reader<'t> {
    pub text: &'t Text,
    operators: Cell<usize>,
}

impl<'t> Reader<'t> {
    fn new(text: &'t Text) -> Self {
        Self { text, operators: Cell::new(0) }
    }

    pub fn span(&self, pair: &Pair<Rule>) -> Span {
        self.text.span_of(pair.as_span().start()..pair.as_span().end())
    }

    pub fn next<'p>(&self, pairs: &mut impl Iterator<Item = Pair<'p, Rule>>) -> Result<Pair<'p, Rule>, Problem> {
        pairs.next().ok_or_else(|| mistakes::explain(self.text, self.text.len()))
    }

    /// Bounds the depth of the tree, and so the recursion of every later stage.
    fn count_operators(&self, more: usize) -> Result<(), Problem> {
        self.operators.set(self.operators.get() + more);
        if self.operators.get() > limits::FORMULA_OPERATORS {
            let problem = Problem::over_limit("this formula has too many parts", limits::FORMULA_OPERATORS, "operator");
            return Err(problem.at(self.text.span).help("give some of its parts names under [formulas]"));
        }
        Ok(())
    }

    pub fn node(&self, pair: Pair<Rule>) -> Parsed {
        let (span, written, rule) = (self.span(&pair), pair.as_str(), pair.as_rule());
        let mut inner = pair.into_inner();
        let form = match rule {
            Rule::number | Rule::thousands => {
                Form::Number(Decimal::parse_whole(written).ok_or_else(|| Problem::from(MathError::TooLarge).at(span))?)
            }
            Rule::decimal => Form::Decimal(Decimal::parse(written).ok_or_else(|| {
                let error = if Decimal::parse(written.split('.').next().unwrap_or_default()).is_some() {
                    MathError::TooFine
                } else {
                    MathError::TooLarge
                };
                Problem::from(error).at(span).help("a decimal can have 12 digits before the point and 6 after it")
            })?),
            Rule::name => literal(written).unwrap_or_else(|| Form::Name(self.text.part(written))),
            Rule::tag => Form::Tag(self.text.part(&written[1..])),
            Rule::text => {
                let start = written.as_ptr() as usize - self.text.as_ptr() as usize;
                let quote = written.chars().next().map_or(1, char::len_utf8);
                Form::Text(parse_template(&self.text.slice(start + quote..start + written.len() - quote))?)
            }
            Rule::list => {
                let entries = self.entries(inner, Commas::Doubtful)?;
                self.check_inline_roll(&entries, span)?;
                Form::List(entries)
            }
            Rule::group => {
                let inside = self.node(self.next(&mut inner)?)?;
                return Ok(if inside.name().is_some() { inside } else { Syntax { span, ..inside } });
            }
            Rule::threshold => match binary(self.next(&mut inner)?.as_rule()) {
                Some(Binary::Compare(comparison)) => {
                    Form::Threshold(comparison, Box::new(self.node(self.next(&mut inner)?)?))
                }
                _ => return Err(mistakes::explain(self.text, 0)),
            },
            Rule::each => return self.each(inner),
            Rule::expr => return self.expr(inner),
            _ => return self.term(inner),
        };
        Ok(Syntax { form, span })
    }

    /// What stands between the commas of a list or call.
    fn entries(&self, pairs: Pairs<Rule>, commas: Commas) -> Result<Vec<Syntax>, Problem> {
        let range = |pair: Pair<Rule>| pair.as_span().start()..pair.as_span().start() + pair.as_str().trim_end().len();
        check_commas(self.text, pairs.clone().map(range), commas)?;
        pairs.map(|entry| self.node(entry)).collect()
    }

    fn each(&self, pairs: Pairs<Rule>) -> Parsed {
        let mut pairs = pairs.filter(|pair| matches!(pair.as_rule(), Rule::expr | Rule::name));
        let each = self.node(self.next(&mut pairs)?)?;
        let Some(name) = pairs.next() else { return Ok(each) };
        let list = Box::new(self.node(self.next(&mut pairs)?)?);
        let filter = pairs.next().map(|filter| self.node(filter).map(Box::new)).transpose()?;
        let span = each.span.to(filter.as_ref().unwrap_or(&list).span);
        Ok(Syntax { form: Form::For { each: Box::new(each), name: self.text.part(name.as_str()), list, filter }, span })
    }

    fn expr(&self, pairs: Pairs<Rule>) -> Parsed {
        self.count_operators(pairs.clone().filter(|pair| pair.as_rule() != Rule::term).count())?;
        PRECEDENCE
            .map_primary(|term| self.node(term))
            .map_prefix(|operator, inner| {
                let inner = inner?;
                let span = self.span(&operator).to(inner.span);
                let form = match operator.as_rule() {
                    Rule::negate => Form::Negate(Box::new(inner)),
                    Rule::not => Form::Not(Box::new(inner)),
                    _ => return Ok(inner),
                };
                Ok(Syntax { form, span })
            })
            .map_postfix(|count, unit| self.amounts(count?, unit))
            .map_infix(|left, operator, right| {
                let (left, right) = (left?, right?);
                let span = left.span.to(right.span);
                let binary = binary(operator.as_rule()).unwrap_or(Binary::And);
                self.check_dice_operator(&left, binary, &operator, &right)?;
                let joined = Syntax { form: Form::Binary(binary, Box::new([left, right])), span };
                Ok(if operator.as_rule() == Rule::not_in {
                    Syntax { form: Form::Not(Box::new(joined)), span }
                } else {
                    joined
                })
            })
            .parse(pairs)
    }

    fn amounts(&self, first: Syntax, unit: Pair<Rule>) -> Parsed {
        let (start, mut pairs) = (first.span, unit.into_inner());
        let (mut amounts, mut count, mut span) = (Vec::new(), Some(first), start);
        while let (Some(number), Some(name)) = (count, pairs.next()) {
            self.count_operators(1)?;
            span = start.to(self.span(&name));
            self.check_repeats(&number, &self.text.part(name.as_str()))?;
            amounts.push((number, self.text.part(name.as_str())));
            count = pairs.next().map(|number| self.node(number)).transpose()?;
        }
        Ok(Syntax { form: Form::Amounts(amounts), span })
    }

    /// A value, then the dice, calls, fields and units that follow it.
    fn term(&self, mut pairs: Pairs<Rule>) -> Parsed {
        let first = self.next(&mut pairs)?;
        let mut term = if first.as_rule() == Rule::die { self.dice(None, first)? } else { self.node(first)? };
        for pair in pairs {
            self.count_operators(1)?;
            let span = term.span.to(self.span(&pair));
            term = match pair.as_rule() {
                Rule::die => self.dice(Some(term), pair)?,
                Rule::stray => return Err(self.stray(term.span, &pair)),
                Rule::unit => self.amounts(term, pair)?,
                Rule::field => Syntax { form: Form::Field(Box::new(term), self.text.part(&pair.as_str()[1..])), span },
                Rule::call => {
                    let arguments = pair.into_inner();
                    // Nobody asks for the highest of two numbers that are both written out, beside a third.
                    let folds = term.name().is_some_and(|name| match &*name.key() {
                        "min" | "max" => arguments.len() > 2,
                        name => name == "sum",
                    });
                    let arguments = self.entries(arguments, if folds { Commas::Unlikely } else { Commas::Likely })?;
                    Syntax { form: Form::Call(Box::new(term), arguments), span }
                }
                Rule::keep_highest | Rule::keep_lowest | Rule::drop_highest | Rule::drop_lowest => {
                    Syntax { form: Form::Kept(Box::new(term), self.suffix(pair, span)?), span }
                }
                _ => return Err(Problem::new(Code::FormulaSyntax, "this cannot be read").at(span)),
            };
        }
        Ok(term)
    }
}
