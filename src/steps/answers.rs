//! Answers that were given in advance, and the inputs of actions.

use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Answer, Happened, How, Machine, Outcome, QuestionKind, Source};
use crate::game::*;
use crate::value::UNSET;

impl<'g, S: Source> Machine<'g, S> {
    pub fn set_answers(&mut self, answers: Vec<Answer>) {
        self.run.answered = vec![false; answers.len()];
        self.answers = answers;
    }

    /// Uses up the next answer that was given for a choice.
    pub(super) fn next_answer(&mut self, choice: ChoiceId) -> Option<Answer> {
        let index =
            self.answers.iter().zip(&self.run.answered).position(|(answer, &used)| !used && answer.choice == choice)?;
        self.run.answered[index] = true;
        Some(self.answers[index].clone())
    }

    #[inline]
    pub fn check_answers_used(&self) -> Outcome<()> {
        let Some((answer, _)) = self.answers.iter().zip(&self.run.answered).find(|(_, used)| !**used) else {
            return Ok(());
        };
        if self.is_terse {
            return Err(Problem::unqualified());
        }
        let name = &self.game.choices[answer.choice].name;
        let asked = self
            .answers
            .iter()
            .zip(&self.run.answered)
            .filter(|(other, used)| other.choice == answer.choice && **used)
            .count();
        Err(Problem::new(Code::Unqualified, format!("the answer `{name}={}` was not used", answer.text)).help(
            match asked {
                0 => format!("`{name}` did not come up here; it may depend on another choice or roll"),
                _ => format!("`{name}` came up only {}", words::count(asked, "time")),
            },
        ))
    }

    /// Whether anyone could answer a choice.
    #[inline]
    pub(super) fn is_attended(&mut self) -> bool {
        !self.answers.is_empty() || self.source.dialogue().is_some()
    }

    pub(super) fn input(&mut self, input: &'g Input) -> Outcome<()> {
        let (name, ty) = (&self.game.choices[input.choice].name, &input.ty);
        let mut bound = |bound: &'g Option<Expr>| bound.as_ref().map(|bound| self.eval(bound)).transpose();
        let (min, max) = (bound(&input.min)?, bound(&input.max)?);
        let range = match (min.map(|min| self.show(min, ty)), max.map(|max| self.show(max, ty))) {
            (Some(min), Some(max)) => format!("from {min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, Some(max)) => format!("at most {max}"),
            (None, None) => ty.to_string(),
        };
        let check = |machine: &Self, value: i64| match !machine.force
            && (min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max))
        {
            true => Err(Problem::refusal(format!("{name} has to be {range}, and {} is not", machine.show(value, ty)))),
            false => Ok(value),
        };
        if let Place::Local(local) = input.place
            && self.run.locals[self.base + local.index()] != UNSET
        {
            return check(self, self.run.locals[self.base + local.index()]).map(drop);
        }
        let read = |machine: &mut Self, answer: &Answer| {
            let value = match answer.formula {
                Some(formula) => machine.call(formula, &[])?,
                None => machine.read(&answer.text, ty)?,
            };
            check(machine, value)
        };
        let question = |_: &mut Self| Ok((input.label.clone(), QuestionKind::Text { hint: range.clone() }));
        let answered = match self.next_answer(input.choice) {
            Some(answer) => Some(read(self, &answer)?),
            None => self.ask(input.default.as_ref(), input.default.is_some(), question, |machine, reply| {
                let value = machine.read(reply.text()?, ty)?;
                check(machine, value)
            })?,
        };
        let (value, how) = match (answered, &input.default) {
            (Some(value), _) => (value, How::Answered),
            (None, Some(default)) => (self.eval(default)?, How::Default),
            (None, None) => {
                return Err(Problem::new(Code::BadAnswer, format!("this needs a value for `{name}`"))
                    .help(format!("add `{name}=...` to the command; it has to be {range}")));
            }
        };
        self.put(&input.place, value, None)?;
        self.record(|machine| Happened::Chose { label: input.label.clone(), answer: machine.show(value, ty), how });
        Ok(())
    }
}
