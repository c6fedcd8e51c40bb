//! Reading dice.

use pest::iterators::Pair;

use super::grammar::Rule;
use super::parse::Reader;
use super::{DiceSyntax, Form, Sides, SuffixSyntax, Syntax};
use crate::diagnostic::{Code, Problem, Span};
use crate::dice::{Die, End, Suffix, Threshold};
use crate::limits;

impl Reader<'_> {
    pub(super) fn dice(&self, count: Option<Syntax>, die: Pair<Rule>) -> Result<Syntax, Problem> {
        let span = count.as_ref().map_or(self.span(&die), |count| count.span.to(self.span(&die)));
        let mut pairs = die.into_inner();
        let sides = self.next(&mut pairs)?;
        let sides = match sides.as_rule() {
            Rule::percent => Sides::Die(Die::Sided(100)),
            Rule::fudge => Sides::Die(Die::Fudge),
            Rule::number if sides.as_str() == "66" => Sides::Die(Die::TensAndUnits),
            _ => {
                self.check_digit_die(&sides, span)?;
                Sides::Formula(self.node(sides)?)
            }
        };
        let suffixes = pairs.map(|suffix| self.suffix(suffix, span)).collect::<Result<_, _>>()?;
        Ok(Syntax { form: Form::Dice(Box::new(DiceSyntax { count, sides, suffixes })), span })
    }

    pub(super) fn suffix(&self, suffix: Pair<Rule>, whole: Span) -> Result<SuffixSyntax, Problem> {
        let number = match suffix.clone().into_inner().next() {
            None => 1,
            Some(face)
                if face.as_rule() == Rule::face_test || matches!(suffix.as_rule(), Rule::explode | Rule::compound) =>
            {
                return Err(self.suffix_with_test(whole, &suffix, face.as_str()));
            }
            Some(number) => {
                number.as_str().parse().ok().filter(|&number| number <= limits::SIDES).ok_or_else(|| {
                    Problem::new(Code::BadDice, "this number is too large for a die").at(self.span(&number))
                })?
            }
        };
        Ok(SuffixSyntax::Fixed(match suffix.as_rule() {
            Rule::keep_highest => Suffix::Keep(End::Highest, number as u32),
            Rule::keep_lowest => Suffix::Keep(End::Lowest, number as u32),
            Rule::drop_highest => Suffix::Drop(End::Highest, number as u32),
            Rule::drop_lowest => Suffix::Drop(End::Lowest, number as u32),
            Rule::reroll_once => Suffix::RerollOnce(Threshold::exactly(number)),
            Rule::reroll => Suffix::Reroll(Threshold::exactly(number)),
            Rule::least => Suffix::AtLeast(number),
            Rule::most => Suffix::AtMost(number),
            Rule::compound => return Ok(SuffixSyntax::Compound),
            _ => return Ok(SuffixSyntax::Explode),
        }))
    }
}
