//! The dice of a real run: those rolled at the table, and after them the seed's.

use super::{Dialogue, Outcome, Source};
use crate::diagnostic::{Code, Problem, words};
use crate::dice::{Die, Faces, Pool, RolledDie, Stream, StreamKey, face_as_total};
use crate::game::StreamId;

#[derive(Default)]
pub struct Luck {
    seed: StreamKey,
    character: u64,
    /// How many characters have failed a filter, and how often this one has started over.
    tries: u32,
    restarts: u32,
    /// The seed, the character and the attempt together.
    key: StreamKey,
    /// How often each step has run.
    runs: Vec<u32>,
    /// The running step's name and earlier runs. Its stream is opened when it first draws.
    step: (StreamKey, u32),
    stream: Option<Stream>,
    /// The count, start and stride that names were last dealt with.
    deck: (u64, u64, u64),
    given: Vec<i64>,
    /// How many faces have been drawn since some were given.
    pub drawn: usize,
    is_aside: bool,
    pub dialogue: Option<Box<Dialogue>>,
}

impl Luck {
    pub fn new(seed: u64) -> Self {
        let mut luck = Self { seed: StreamKey::seed(seed), ..Self::default() };
        luck.turn_to(0);
        luck
    }

    pub fn with_faces(self, given: Vec<i64>) -> Self {
        Self { given, ..self }
    }

    /// Starts on a character of a batch.
    #[inline]
    pub fn turn_to(&mut self, character: u64) {
        (self.character, self.tries) = (character, 0);
        self.repeat_try();
    }

    /// Starts on another try at the same character.
    pub fn try_again(&mut self) {
        self.tries += 1;
        self.repeat_try();
    }

    /// Goes back to the start of this try.
    #[inline]
    pub fn repeat_try(&mut self) {
        self.restarts = 0;
        self.begin_attempt();
    }

    #[inline]
    fn begin_attempt(&mut self) {
        self.key = self.seed.with(self.character).with(u64::from(self.tries) << 32 | u64::from(self.restarts));
        self.runs.fill(0);
        (self.step, self.stream) = (Default::default(), None);
    }

    #[cold]
    fn first_run(&mut self, step: StreamId) -> u32 {
        self.runs.resize(step.index(), 0);
        self.runs.push(1);
        0
    }

    #[cold]
    fn shuffle(&mut self, count: u64) {
        let mut stream = Stream::open(self.seed.step(StreamKey::name("deal"), 0));
        let start = stream.below(count);
        let stride =
            std::iter::repeat_with(|| stream.below(count) + 1).find(|&stride| num_integer::gcd(stride, count) == 1);
        self.deck = (count, start, stride.unwrap_or(1));
    }

    #[inline(never)]
    fn roll_in_the_open(&mut self, pool: &Pool, dice: Option<&mut Vec<RolledDie>>) -> Outcome {
        if let Some(total) = self.given.get(self.drawn).copied().and_then(face_as_total) {
            self.drawn += 1;
            return pool.check_total(total);
        }
        if let Some(dialogue) = self.dialogue.as_mut().filter(|_| self.drawn >= self.given.len() && pool.count() > 0)
            && let Some(total) = dialogue.total(pool)?
        {
            return Ok(total);
        }
        let (total, rolled) = pool.roll_each(self)?;
        dice.into_iter().for_each(|dice| dice.extend_from_slice(&rolled));
        Ok(total)
    }

    #[inline(always)]
    pub fn stream(&mut self) -> &mut Stream {
        self.stream.get_or_insert_with(|| Stream::open(self.key.step(self.step.0, self.step.1)))
    }

    /// Hands the dialogue back after a run. A run that has stopped at a question has failed, whatever it made of that.
    pub fn take_back<T>(&mut self, into: &mut Option<Box<Dialogue>>, result: Outcome<T>) -> Outcome<T> {
        *into = self.dialogue.take();
        if into.as_ref().is_some_and(|dialogue| dialogue.open.is_some()) { Err(Dialogue::waiting()) } else { result }
    }

    /// Refuses faces that were given and not used. Otherwise says how many more had to be rolled.
    pub fn check_faces(&self) -> Outcome<usize> {
        match self.given.get(self.drawn..).unwrap_or_default() {
            [] => Ok(self.drawn - self.given.len()),
            spare => Err(Problem::new(
                Code::BadFaces,
                format!(
                    "{} left over: {}",
                    words::count(spare.len(), "face"),
                    words::list(spare.iter().map(|&face| face_as_total(face).unwrap_or(face)), "and")
                ),
            )
            .help(format!("{} given, and {} rolled", self.given.len(), self.drawn))),
        }
    }
}

impl Pool {
    /// Refuses a total that these dice cannot come to.
    pub fn check_total(&self, total: i64) -> Outcome {
        match self.die() {
            Die::TensAndUnits if self.count() == 1 => self.die().check(total),
            _ if self.widest_totals().contains(&total) => Ok(total),
            _ => Err(Problem::new(Code::BadFaces, format!("{self} cannot come to {total}"))
                .help("give the total of the dice alone, without what is added to them")),
        }
    }
}

impl Die {
    /// Refuses a face that this die does not have.
    pub fn check(self, face: i64) -> Outcome {
        if self.passing(crate::dice::Threshold::exactly(face)) > 0 {
            return Ok(face);
        }
        if let Some(total) = face_as_total(face) {
            return Err(Problem::new(Code::BadFaces, format!("the total {total} comes in the middle of a roll"))
                .help("give each roll as all of its faces, or as its total"));
        }
        Err(Problem::new(Code::BadFaces, format!("a {self} cannot show {face}"))
            .help("give the faces in the order that the dice are rolled, or their sum with `--total`"))
    }
}

impl Faces for Luck {
    fn draw(&mut self, die: Die, count: u32, mut each: impl FnMut(i64)) -> Outcome<()> {
        let mut left = count;
        while left > 0 && self.drawn < self.given.len() {
            let mut face = self.given[self.drawn];
            self.drawn += 1;
            // A d66 is two dice on the table, so it can be given as two faces.
            if let (Die::TensAndUnits, 1..=6, Some(units @ 1..=6)) = (die, face, self.given.get(self.drawn)) {
                face = face * 10 + units;
                self.drawn += 1;
            }
            each(die.check(face)?);
            left -= 1;
        }
        if let Some(dialogue) = self.dialogue.as_mut().filter(|_| left > 0)
            && let Some(faces) = dialogue.faces(die, left)?
        {
            faces.into_iter().for_each(each);
            return Ok(());
        }
        self.drawn += if self.given.is_empty() { 0 } else { left as usize };
        self.stream().draw(die, left, each)
    }
}

impl Source for Luck {
    #[inline]
    fn enter(&mut self, step: StreamId, name: StreamKey) {
        let earlier = match self.runs.get_mut(step.index()) {
            Some(runs) => std::mem::replace(runs, *runs + 1),
            None => self.first_run(step),
        };
        (self.step, self.stream) = ((name, earlier), None);
    }

    fn start_over(&mut self) {
        self.restarts += 1;
        self.begin_attempt();
    }

    #[inline(always)]
    fn roll(&mut self, pool: &Pool, dice: Option<&mut Vec<RolledDie>>) -> Outcome {
        if dice.is_none() && self.given.is_empty() && self.dialogue.is_none() || self.is_aside {
            return pool.roll_from(self.stream());
        }
        self.roll_in_the_open(pool, dice)
    }

    #[inline]
    fn pick(&mut self, count: usize) -> usize {
        self.stream().below(count as u64) as usize
    }

    fn weighted(&mut self, weights: &[u64]) -> usize {
        let mut left = self.stream().below(weights.iter().sum());
        weights.iter().position(|&weight| left.checked_sub(weight).map(|rest| left = rest).is_none()).unwrap_or(0)
    }

    /// Steps through the options by a stride that visits each once.
    #[inline]
    fn deal(&mut self, count: usize) -> usize {
        let count = count.max(1) as u64;
        if self.deck.0 != count {
            self.shuffle(count);
        }
        let turn = u32::try_from(self.character)
            .map_or_else(|_| self.character % count, |number| (number % count as u32).into());
        ((self.deck.1 + turn * self.deck.2) as u32 % count as u32) as usize
    }

    fn has_real_dice(&self) -> bool {
        !self.is_aside && (self.drawn < self.given.len() || self.dialogue.is_some())
    }

    fn set_aside(&mut self, is_aside: bool) -> bool {
        std::mem::replace(&mut self.is_aside, is_aside)
    }

    #[inline]
    fn dialogue(&mut self) -> Option<&mut Dialogue> {
        self.dialogue.as_deref_mut()
    }
}
