//! Reading dice, and refusing the spellings that other rollers disagree on.

use pest::iterators::Pair;

use super::parse::{Reader, Rule};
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
            _ => Sides::Formula(self.node(sides)?),
        };
        let suffixes = pairs.map(|suffix| self.suffix(suffix, span)).collect::<Result<_, _>>()?;
        Ok(Syntax { form: Form::Dice(Box::new(DiceSyntax { count, sides, suffixes })), span })
    }

    fn suffix(&self, suffix: Pair<Rule>, whole: Span) -> Result<SuffixSyntax, Problem> {
        let number = match suffix.clone().into_inner().next() {
            None => 1,
            Some(face) if face.as_rule() == Rule::target_face => {
                return Err(self.explosion_with_test(whole, &suffix, face.as_str()));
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

    /// The written dice that start at `start` and end where `pair` begins.
    fn dice_before(&self, start: Span, pair: &Pair<Rule>) -> &str {
        let end = pair.as_span().start();
        let from =
            (0..end).find(|&at| self.text.is_char_boundary(at) && self.text.span_of(at..at).start >= start.start);
        &self.text[from.unwrap_or(end)..end]
    }

    fn explosion_with_test(&self, whole: Span, suffix: &Pair<Rule>, test: &str) -> Problem {
        let dice = self.dice_before(whole, suffix);
        let (operator, number) = split_test(test);
        let problem = ambiguous(dice, suffix.as_str(), whole);
        match operator {
            "=" => problem
                .help(format!("write `{dice} != {number}` to compare the total, or `explode({dice}, == {number})` to explode on that face"))
                .fix(whole, format!("{dice} != {number}")),
            "" => problem.write(whole, format!("explode({dice}, >= {number})")),
            _ => problem.help(format!(
                "write `explode({dice}, {operator} {number})` to explode on those faces, or `{dice}! {operator} {number}` to compare the total"
            )),
        }
    }

    pub(super) fn stray(&self, dice_span: Span, stray: &Pair<Rule>) -> Problem {
        let whole = dice_span.to(self.span(stray));
        let dice = self.dice_before(dice_span, stray);
        let written = stray.as_str().to_lowercase();
        let (letters, rest) = written.split_at(written.find(|c: char| !c.is_alphabetic()).unwrap_or(written.len()));
        let (operator, number) = split_test(rest);
        let test = format!("{} {number}", if matches!(operator, "" | "=") { "==" } else { operator });
        let problem = ambiguous(dice, stray.as_str(), whole);
        let either = |first: String, why: &str, second: String, other: &str| {
            problem.clone().help(format!("write `{first}` to {why}, or `{second}` to {other}")).fix(whole, first)
        };
        match letters {
            "k" | "b" => either(format!("{dice}kh{rest}"), "keep the highest", format!("{dice}kl{rest}"), "keep the lowest"),
            "d" => either(format!("{dice}dl{rest}"), "drop the lowest", format!("{dice}dh{rest}"), "drop the highest"),
            "r" if operator.is_empty() => either(format!("{dice}ro{rest}"), "reroll once", format!("{dice}rr{rest}"), "reroll until they are gone"),
            "r" => either(format!("reroll_once({dice}, {test})"), "reroll once", format!("reroll({dice}, {test})"), "reroll until they are gone"),
            "x" if !rest.is_empty() => either(format!("{dice} * {rest}"), "multiply", format!("explode({dice}, {test})"), "explode"),
            "x" | "e" => problem.write(whole, format!("{dice}!")),
            "cs" | "s" | "t" => problem.write(whole, format!("count({dice}, {test})")),
            _ => Problem::new(Code::BadDice, format!("`{}` is not a dice suffix", stray.as_str()))
                .at(self.span(stray))
                .help("the suffixes are kh, kl, dh, dl, ro, rr, min, max, ! and !!, and a coin or item needs a space before it"),
        }
    }
}

fn split_test(test: &str) -> (&str, &str) {
    let (operator, number) = test.split_at(test.find(|c: char| c.is_alphanumeric() || c == ' ').unwrap_or(test.len()));
    (operator, number.trim())
}

fn ambiguous(dice: &str, ending: &str, span: Span) -> Problem {
    Problem::new(Code::AmbiguousDice, format!("`{dice}{ending}` means different things in different dice rollers"))
        .at(span)
}
