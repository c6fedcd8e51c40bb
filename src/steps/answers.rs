//! Answers that were given in advance. Which of them have been used is a part of the run.

use crate::diagnostic::{Code, Problem, words};
use crate::eval::{Outcome, Run, World};
use crate::game::*;

/// An answer given beforehand, as with `--set`.
#[derive(Clone, Debug)]
pub struct Answer {
    pub choice: ChoiceId,
    pub text: String,
    /// For an input that was given as dice or a sum.
    pub formula: Option<FunctionId>,
    /// Whether it answers every asking of the choice that has no answer of its own.
    pub is_standing: bool,
}

impl Answer {
    /// A list of wishes is as many answers, since each is used when it can be.
    pub fn split(self, game: &Game) -> Vec<Self> {
        if !game.choices[self.choice].takes_wishes {
            return vec![self];
        }
        self.text.split(',').map(|text| Self { text: text.trim().to_owned(), ..self.clone() }).collect()
    }

    /// The choice that a name such as `every.skill` is about, and whether its answer stands.
    pub fn split_name(name: &str) -> (&str, bool) {
        name.split_once('.')
            .filter(|(first, _)| first.eq_ignore_ascii_case("every"))
            .map_or((name, false), |(_, choice)| (choice, true))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Answers {
    given: Vec<Answer>,
    /// Whether characters are being tried in bulk, so that nobody reads why one is unqualified.
    pub is_terse: bool,
}

impl Answers {
    pub fn give(&mut self, given: Vec<Answer>, run: &mut Run) {
        run.answered = vec![false; given.len()];
        self.given = given;
    }

    #[inline]
    pub fn given(&self) -> &[Answer] {
        &self.given
    }

    /// Uses up the next answer that was given for a choice.
    #[inline]
    pub(super) fn next(&self, choice: ChoiceId, run: &mut Run) -> Option<&Answer> {
        let of_choice = || self.given.iter().enumerate().filter(|(_, answer)| answer.choice == choice);
        let single = of_choice().find(|&(at, answer)| !answer.is_standing && run.answered.get(at) == Some(&false));
        let (at, answer) = single.or_else(|| of_choice().find(|(_, answer)| answer.is_standing))?;
        *run.answered.get_mut(at)? = true;
        Some(answer)
    }

    /// The answers for a choice that are still to be used, with their places.
    pub(super) fn waiting(&self, choice: ChoiceId, run: &Run) -> Vec<(usize, &Answer)> {
        let is_waiting = |(at, answer): &(usize, &Answer)| {
            answer.choice == choice && (answer.is_standing || run.answered.get(*at) == Some(&false))
        };
        self.given.iter().enumerate().filter(is_waiting).collect()
    }

    #[inline]
    pub fn check_used(&self, world: &World) -> Outcome<()> {
        match self.given.iter().zip(&world.run.answered).find(|(_, used)| !**used) {
            None => Ok(()),
            Some((answer, _)) => Err(self.unused(answer, world)),
        }
    }

    fn unused(&self, answer: &Answer, world: &World) -> Problem {
        if self.is_terse {
            return Problem::unqualified();
        }
        let (name, all) = (&world.game.choices[answer.choice].name, self.given.iter().zip(&world.run.answered));
        let problem = Problem::new(Code::Unqualified, format!("the answer `{name}={}` was not used", answer.text));
        problem.help(match all.filter(|(other, used)| other.choice == answer.choice && **used).count() {
            _ if world.game.choices[answer.choice].takes_wishes => {
                format!("it was never among the options for `{name}`, or there was no room left for it")
            }
            0 => format!("`{name}` did not come up here; it may depend on another choice or roll"),
            asked => format!("`{name}` came up only {}", words::count(asked, "time")),
        })
    }
}
