//! Putting a choice to a person.

use crate::eval::{Asks, Entries, Machine, Offer, Outcome, Question, QuestionKind, Reply, Source};
use crate::game::*;

/// What leaving a choice does, where no default settles it.
pub(super) const BY_CHANCE: &str = "let rulekit choose";

impl<'g, S: Source> Machine<'g, S> {
    /// What a person's reply comes to. It is nothing if nobody is asked, or if they leave it to the ruleset.
    pub(super) fn ask<T>(
        &mut self,
        default: Option<&'g Expr>,
        can_be_left: bool,
        question: impl FnOnce(&mut Self) -> Outcome<(String, QuestionKind)>,
        read: impl FnOnce(&mut Self, &Reply) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        let default = default.filter(|default| !default.rolls);
        let is_asked = |asks| asks == Asks::Everything || default.is_none();
        let Some(dialogue) = self.source.dialogue().filter(|dialogue| is_asked(dialogue.asks)) else { return Ok(None) };
        let refusal = match dialogue.next_reply() {
            Some(Reply::Leave) if can_be_left => return Ok(None),
            Some(reply) => match read(self, &reply) {
                Ok(answer) => return Ok(Some(answer)),
                Err(refusal) => Some(refusal),
            },
            None => None,
        };
        let (suggested, (label, kind)) = (default.map(|default| self.write(default)).transpose()?, question(self)?);
        let question = Question { so_far: self.so_far(), ..Question::new(label, kind, suggested) };
        self.source.dialogue().map_or(Ok(None), |dialogue| Err(dialogue.stop_at(question, refusal)))
    }

    /// The options that a person picks. Nobody is asked where there is nothing to decide.
    pub(super) fn ask_among(&mut self, choose: &'g Choose, options: &[i64], count: usize) -> Outcome<Option<Entries>> {
        let mut options: indexmap::IndexSet<i64> = options.iter().copied().collect();
        if choose.optional && choose.count.is_none() {
            options.insert(self.none_of(&choose.ty));
        }
        if options.len() <= count {
            return Ok(None);
        }
        let question = |machine: &mut Self| {
            let offers: Vec<Offer> = options.iter().map(|&option| machine.offer(option, &choose.ty)).collect();
            let default = choose.default.as_ref().filter(|default| !default.rolls && count == 1);
            let default = default.map(|default| machine.write(default)).transpose()?;
            let leaving =
                (!offers.iter().any(|offer| Some(&offer.name) == default.as_ref())).then(|| BY_CHANCE.to_owned());
            let barred = machine.barred(choose, &options);
            Ok((choose.label.clone(), QuestionKind::Pick { options: offers, barred, count, leaving }))
        };
        let read = |_: &mut Self, reply: &Reply| {
            Ok(reply.places(count, options.len())?.iter().map(|&at| options[at]).collect())
        };
        self.ask(choose.default.as_ref(), true, question, read)
    }

    /// The options that a `where` or a requirement keeps from this character.
    fn barred(&mut self, choose: &'g Choose, open: &indexmap::IndexSet<i64>) -> Vec<Offer> {
        let game = self.game;
        let all = game.constant_list(choose.options.unfiltered()).unwrap_or_default();
        let filter = if let Op::For(each) = &choose.options.op { each.filter.as_ref() } else { None };
        let barred: indexmap::IndexSet<i64> = all.iter().copied().filter(|option| !open.contains(option)).collect();
        let offer = |option: i64| {
            let is_feature =
                choose.may_require && game.things.get(ThingId::of(option)).is_some_and(|thing| !thing.is_item());
            let unmet = is_feature.then(|| self.unmet_requirement(option).ok().flatten()).flatten();
            let why = unmet.and_then(|condition| self.why_unmet(condition, &[option]).ok());
            let note = why.or_else(|| Some(format!("needs {}", game.sources.quote(filter?.span)))).unwrap_or_default();
            Offer { name: self.show(option, &choose.ty), note }
        };
        barred.into_iter().map(offer).collect()
    }

    /// Asks for a number for each stat in turn. `left` gives the numbers that can follow those taken, with their notes.
    pub(super) fn ask_each(
        &mut self,
        arrange: &Arrange,
        left: impl Fn(&[i64]) -> Vec<(i64, String)>,
    ) -> Outcome<Option<Entries>> {
        let mut taken = Entries::new();
        for &stat in arrange.stats.iter().take(if self.source.dialogue().is_some() { usize::MAX } else { 0 }) {
            let left = left(&taken);
            let question = |machine: &mut Self| {
                let options = left.iter().map(|(number, note)| Offer { name: number.to_string(), note: note.clone() });
                let leaving = taken.is_empty().then(|| BY_CHANCE.to_owned());
                let kind = QuestionKind::Pick { options: options.collect(), barred: Vec::new(), count: 1, leaving };
                Ok((format!("{}: {}", arrange.label, machine.game.values[stat].name), kind))
            };
            let number = match left[..] {
                [] => None,
                [(only, _)] if !taken.is_empty() => Some(only),
                _ => {
                    self.ask(None, taken.is_empty(), question, |_, reply| Ok(left[reply.places(1, left.len())?[0]].0))?
                }
            };
            let Some(number) = number else { return Ok(None) };
            taken.push(number);
        }
        Ok(Some(taken).filter(|taken| !taken.is_empty()))
    }
}
