//! Questions to a person, and the replies so far.
//!
//! Nothing waits for a reply. A run stops at the first question that has none, and is made again from the
//! same seed with one more. So going back is dropping a reply, and no step needs a way of being undone.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::diagnostic::{Code, Problem, words};
use crate::dice::{Die, Pool, face_as_total, read_faces};

/// What a person is asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asks {
    /// What has not been answered in advance is left to the ruleset.
    #[default]
    Nothing,
    /// Only what has no default.
    OpenChoices,
    /// Every choice that a step makes, but no input that has a default, since a form has offered those.
    Choices,
    /// Every choice, and whether real dice are used.
    Everything,
}

/// One thing that is asked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// How many replies come before the one to this. Any after those are of no use.
    pub place: usize,
    /// What is asked for, in a few words.
    pub label: String,
    /// The form of the reply.
    #[serde(flatten)]
    pub kind: QuestionKind,
    /// What [`Reply::Leave`] comes to, where that is not up to chance.
    pub suggested: Option<String>,
    /// The member's stats so far, as one line.
    pub so_far: String,
    /// What has been rolled and changed so far, in words.
    pub told: Vec<String>,
    /// Why the reply that was given to this is refused.
    pub refusal: Option<String>,
}

/// The form of a reply.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum QuestionKind {
    /// Takes [`Reply::Options`].
    Pick {
        /// What can be picked.
        options: Vec<Offer>,
        /// What another character could pick, each with why this one cannot as its note.
        barred: Vec<Offer>,
        /// How many to pick. Of several, any that are not picked are left to the ruleset.
        count: usize,
        /// What [`Reply::Leave`] does, in words, unless it is one of the options or cannot be done.
        leaving: Option<String>,
    },
    /// Takes [`Reply::Text`].
    Text {
        /// What sort of thing to type.
        hint: String,
    },
    /// Takes [`Reply::Text`], with the faces of real dice or their total.
    Faces {
        /// The dice, such as `3d6`.
        dice: String,
    },
}

/// An option of a [`Question`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// As on the sheet.
    pub name: String,
    /// What it does or costs.
    pub note: String,
}

/// What a person says to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Leaves it to the ruleset, or to chance.
    Leave,
    /// Places among the options, from 0.
    Options(Vec<usize>),
    /// Words, numbers or faces.
    Text(String),
}

impl Question {
    /// What tells it from a question with other words or options. Options are given by their places, so a reply
    /// holds only while this is the same.
    pub fn mark(&self) -> u32 {
        let options = if let QuestionKind::Pick { options, .. } = &self.kind { &options[..] } else { &[] };
        let words: Vec<&String> = std::iter::once(&self.label).chain(options.iter().map(|offer| &offer.name)).collect();
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, words) as u32 % 1_000_000
    }
    pub(crate) fn new(label: impl Into<String>, kind: QuestionKind, suggested: Option<String>) -> Self {
        Self { place: 0, label: label.into(), kind, suggested, so_far: String::new(), told: Vec::new(), refusal: None }
    }
}

impl Reply {
    /// From one to `count` different places, among so many options.
    pub(crate) fn places(&self, count: usize, options: usize) -> Outcome<&[usize]> {
        let is_new = |places: &[usize], at: usize| places[at] < options && !places[..at].contains(&places[at]);
        match self {
            Self::Options(places)
                if (1..=count).contains(&places.len()) && (0..places.len()).all(|at| is_new(places, at)) =>
            {
                Ok(places)
            }
            _ => Err(Problem::new(Code::BadAnswer, format!("pick {}", words::count(count, "option")))),
        }
    }

    pub(crate) fn text(&self) -> Outcome<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Problem::new(Code::BadAnswer, "type the answer")) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Dialogue {
    pub asks: Asks,
    replies: Vec<Reply>,
    /// For some of the replies, the mark of the question that it was given to.
    pub marks: Vec<Option<u32>>,
    next: usize,
    has_real_dice: Option<bool>,
    /// The step whose dice are about to be rolled.
    pub rolling_for: String,
    /// The question that the run has stopped at.
    pub open: Option<Question>,
}

impl Dialogue {
    /// There is none where nothing is asked.
    pub fn new(asks: Asks, real_dice: bool, replies: &[Reply]) -> Option<Box<Self>> {
        let has_real_dice = real_dice.then_some(true);
        (asks != Asks::Nothing)
            .then(|| Box::new(Self { asks, has_real_dice, replies: replies.to_vec(), ..Self::default() }))
    }

    /// The mark that the next question has to have, for its reply to count.
    pub fn next_mark(&self) -> Option<u32> {
        self.marks.get(self.next).copied().flatten()
    }

    pub fn next_reply(&mut self) -> Option<Reply> {
        self.next += 1;
        self.replies.get(self.next - 1).cloned()
    }

    /// Stops the run at the question whose reply was the last to be looked for.
    pub fn stop_at(&mut self, question: Question, refusal: Option<Problem>) -> Problem {
        let refusal =
            refusal.map(|why| [&why.message].into_iter().chain(&why.help).cloned().collect::<Vec<_>>().join(": "));
        self.open.get_or_insert(Question { place: self.next - 1, refusal, ..question });
        Self::waiting()
    }

    pub fn waiting() -> Problem {
        Problem::new(Code::Unanswered, "this waits for a reply")
    }

    fn ask<T>(&mut self, question: Question, read: impl FnOnce(&Reply) -> Outcome<T>) -> Outcome<Option<T>> {
        let is_same = self.next_mark().is_none_or(|mark| mark == question.mark());
        match self.next_reply().filter(|_| is_same) {
            Some(Reply::Leave) => Ok(None),
            Some(reply) => read(&reply).map(Some).map_err(|why| self.stop_at(question, Some(why))),
            None => Err(self.stop_at(question, None)),
        }
    }

    fn has_real_dice(&mut self) -> Outcome<bool> {
        if self.asks == Asks::Everything && self.has_real_dice.is_none() {
            let names = ["rulekit rolls them", "I roll real dice, and type them in"];
            let options = names.map(|name| Offer { name: name.to_owned(), note: String::new() }).to_vec();
            let kind = QuestionKind::Pick { options, barred: Vec::new(), count: 1, leaving: None };
            let question = Question::new("Who rolls the dice?", kind, Some(names[0].to_owned()));
            self.has_real_dice = Some(self.ask(question, |reply| Ok(reply.places(1, names.len())?[0]))? == Some(1));
        }
        Ok(self.has_real_dice == Some(true))
    }

    fn about_dice(&self, die: Die, count: u32) -> Question {
        let label = format!("Roll {count}{die} for {}", words::clip(&self.rolling_for, 50));
        Question::new(label, QuestionKind::Faces { dice: format!("{count}{die}") }, None)
    }

    /// The total of real dice, if the next reply is one number where several dice are rolled.
    pub fn total(&mut self, pool: &Pool) -> Outcome<Option<i64>> {
        let (true, Some(Reply::Text(text))) = (self.has_real_dice()?, self.replies.get(self.next)) else {
            return Ok(None);
        };
        let total = match read_faces(text).as_deref() {
            Ok(&[only]) => face_as_total(only).or((pool.count() > 1).then_some(only)),
            _ => None,
        };
        let question = self.about_dice(pool.die(), pool.count());
        total.map_or(Ok(None), |total| self.ask(question, |_| pool.check_total(total)))
    }

    /// Faces from real dice, or nothing to have them rolled.
    pub fn faces(&mut self, die: Die, count: u32) -> Outcome<Option<Vec<i64>>> {
        if !self.has_real_dice()? {
            return Ok(None);
        }
        self.ask(self.about_dice(die, count), |reply| {
            let faces = read_faces(reply.text()?)?;
            if faces.len() != count as usize {
                let wanted = words::count(count, "face");
                return Err(Problem::new(Code::BadFaces, format!("type {wanted}, with spaces between them")));
            }
            faces.into_iter().map(|face| die.check(face)).collect()
        })
    }
}
