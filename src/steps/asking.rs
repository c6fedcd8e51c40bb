//! Putting a choice to a person.

use crate::diagnostic::{Code, Problem};
use crate::eval::{
    Asks, Entries, Evaluator, Offer, Outcome, Question, QuestionKind, Reply, Source, conditions, describe,
};
use crate::game::*;

/// What leaving a choice does, where no default settles it.
pub(super) const BY_CHANCE: &str = "let rulekit choose";

/// What a person's reply comes to. It is nothing if nobody is asked, or if they leave it to the ruleset.
pub(super) fn ask<S: Source, T>(
    eval: &mut Evaluator<S>,
    default: Option<&Expr>,
    can_be_left: bool,
    question: impl Fn(&mut Evaluator<S>) -> Outcome<(String, QuestionKind)>,
    read: impl FnOnce(&mut Evaluator<S>, &Reply) -> Outcome<T>,
) -> Outcome<Option<T>> {
    let default = default.filter(|default| !default.rolls);
    let is_asked = |asks| asks != Asks::OpenChoices || default.is_none();
    let Some(dialogue) = eval.source.dialogue().filter(|dialogue| is_asked(dialogue.asks)) else { return Ok(None) };
    let (mark, reply) = (dialogue.next_mark(), dialogue.next_reply());
    let put = |eval: &mut Evaluator<S>| -> Outcome<Question> {
        let (suggested, (label, kind)) = (default.map(|default| eval.write(default)).transpose()?, question(eval)?);
        Ok(Question { so_far: eval.world.so_far(), ..Question::new(label, kind, suggested) })
    };
    let is_same = mark.is_none() || Some(eval.unseen(put)?.mark()) == mark;
    let refusal = match reply.filter(|_| is_same) {
        Some(Reply::Leave) if can_be_left => return Ok(None),
        Some(reply) => match read(eval, &reply) {
            Ok(answer) => return Ok(Some(answer)),
            Err(refusal) => Some(refusal),
        },
        None => None,
    };
    let question = put(eval)?;
    eval.source.dialogue().map_or(Ok(None), |dialogue| Err(dialogue.stop_at(question, refusal)))
}

/// The options that a person picks. Nobody is asked where there is nothing to decide.
pub(super) fn ask_among<S: Source>(
    eval: &mut Evaluator<S>,
    choose: &Choose,
    options: &[i64],
    count: usize,
) -> Outcome<Option<Entries>> {
    let mut options: indexmap::IndexSet<i64> = options.iter().copied().collect();
    if choose.optional && choose.count.is_none() {
        options.insert(eval.world.none_of(&choose.ty));
    }
    if options.len() + usize::from(choose.is_open) <= count {
        return Ok(None);
    }
    let question = |eval: &mut Evaluator<S>| {
        let mut offers: Vec<Offer> = options.iter().map(|&option| offer(eval, choose, option)).collect();
        offers.extend(
            choose.is_open.then(|| Offer { name: "something else".to_owned(), note: "in your own words".to_owned() }),
        );
        let default = choose.default.as_ref().filter(|default| !default.rolls && count == 1);
        let default = default.map(|default| eval.write(default)).transpose()?;
        let leaving = (!offers.iter().any(|offer| Some(&offer.name) == default.as_ref())).then(|| BY_CHANCE.to_owned());
        let barred = barred(eval, choose, &options);
        Ok((label(eval, choose)?, QuestionKind::Pick { options: offers, barred, count, leaving }))
    };
    let read = |_: &mut Evaluator<S>, reply: &Reply| {
        let places = reply.places(count, options.len() + usize::from(choose.is_open))?;
        Ok(places.iter().map(|&at| options.get_index(at).copied()).collect::<Vec<_>>())
    };
    let Some(picked) = ask(eval, choose.default.as_ref(), true, question, read)? else { return Ok(None) };
    picked
        .into_iter()
        .map(|option| if option.is_some() { Ok(option) } else { ask_words(eval, choose, None, false) })
        .collect()
}

/// An option, with the numbers that its `where` goes by, such as a spell's level.
fn offer<S: Source>(eval: &mut Evaluator<S>, choose: &Choose, option: i64) -> Offer {
    let (game, offer, mut fields) = (eval.game(), describe::offer(eval, option, &choose.ty), indexmap::IndexSet::new());
    if let Some(filter) = choose.filter().filter(|_| choose.ty == Type::Thing && option != crate::value::NONE) {
        filter.walk(&mut |part| match part.op {
            Op::Field(_, field) if game.fields[field].ty == Type::Number && !game.fields[field].is_hidden => {
                _ = fields.insert(field)
            }
            _ => {}
        });
    }
    let figure = |field: FieldId| {
        let value = eval.unseen(|eval| eval.field_if_any(option, field)).ok()??;
        Some(format!("{} {value}", game.fields[field].name.replace('_', " ")))
    };
    let notes: Vec<String> =
        fields.into_iter().filter_map(figure).chain(Some(offer.note).filter(|note| !note.is_empty())).collect();
    Offer { note: notes.join("; "), ..offer }
}

pub(super) fn label<S: Source>(eval: &mut Evaluator<S>, choose: &Choose) -> Outcome<String> {
    choose.worded.as_ref().map_or_else(|| Ok(choose.label.clone()), |worded| eval.unseen(|eval| eval.write(worded)))
}

/// The ruleset's own words for why an option is kept out.
pub(super) fn why_not<S: Source>(eval: &mut Evaluator<S>, choose: &Choose) -> Option<String> {
    eval.unseen(|eval| eval.write(choose.why_not.as_ref()?).ok())
}

/// A person's own words.
pub(super) fn ask_words<S: Source>(
    eval: &mut Evaluator<S>,
    choose: &Choose,
    default: Option<&Expr>,
    can_be_left: bool,
) -> Outcome<Option<i64>> {
    let hint = match (choose.choice == ChoiceId::NAME || default.is_some(), can_be_left) {
        (true, _) => "type one, or nothing to leave it to rulekit",
        (false, true) => "your own words, or nothing to leave it blank",
        (false, false) => "your own words",
    };
    let question = |eval: &mut Evaluator<S>| Ok((label(eval, choose)?, QuestionKind::Text { hint: hint.to_owned() }));
    ask(eval, default, can_be_left, question, |eval, reply| read_words(eval, choose, reply.text()?))
}

pub(super) fn read_words<S: Source>(eval: &mut Evaluator<S>, choose: &Choose, text: &str) -> Outcome {
    match text.trim() {
        "" if !choose.optional => Err(Problem::new(
            Code::BadAnswer,
            format!("a {} cannot be empty", eval.game().choices[choose.choice].name.replace('_', " ")),
        )),
        text => eval.world.read(text, &Type::Text),
    }
}

/// The options that a `where` or a requirement keeps from this character.
fn barred<S: Source>(eval: &mut Evaluator<S>, choose: &Choose, open: &indexmap::IndexSet<i64>) -> Vec<Offer> {
    let game = eval.game();
    let all = game.constant_list(choose.options.unfiltered()).unwrap_or_default();

    let barred: indexmap::IndexSet<i64> = all.iter().copied().filter(|option| !open.contains(option)).collect();
    let offer = |option: i64| {
        let is_feature =
            choose.may_require && game.things.get(ThingId::of(option)).is_some_and(|thing| !thing.is_item());
        let unmet = is_feature.then(|| eval.unmet_requirement(option).ok().flatten()).flatten();
        let why = unmet.and_then(|condition| conditions::why_unmet(eval, condition, &[option]).ok());
        let note = why
            .or_else(|| why_not(eval, choose))
            .or_else(|| Some(crate::eval::prose::need(game, choose.filter()?.span)))
            .unwrap_or_default();
        Offer { name: eval.world.show(option, &choose.ty), note }
    };
    barred.into_iter().map(offer).collect()
}

/// Asks for a number for each stat in turn. `left` gives the numbers that can follow those taken, with their notes.
pub(super) fn ask_each<S: Source>(
    eval: &mut Evaluator<S>,
    arrange: &Arrange,
    left: impl Fn(&[i64]) -> Vec<(i64, String)>,
) -> Outcome<Option<Entries>> {
    let mut taken = Entries::new();
    for &stat in arrange.stats.iter().take(if eval.source.dialogue().is_some() { usize::MAX } else { 0 }) {
        let left = left(&taken);
        let question = |eval: &mut Evaluator<S>| {
            let options = left.iter().map(|(number, note)| Offer { name: number.to_string(), note: note.clone() });
            let leaving = taken.is_empty().then(|| BY_CHANCE.to_owned());
            let kind = QuestionKind::Pick { options: options.collect(), barred: Vec::new(), count: 1, leaving };
            Ok((format!("{}: {}", arrange.label, eval.game().values[stat].name), kind))
        };
        let number = match left[..] {
            [] => None,
            [(only, _)] if !taken.is_empty() => Some(only),
            _ => ask(eval, None, taken.is_empty(), question, |_, reply| Ok(left[reply.places(1, left.len())?[0]].0))?,
        };
        let Some(number) = number else { return Ok(None) };
        taken.push(number);
    }
    Ok(Some(taken).filter(|taken| !taken.is_empty()))
}

/// Whether anyone could answer a choice.
#[inline]
pub(super) fn is_attended<S: Source>(eval: &mut Evaluator<S>, answers: &super::Answers) -> bool {
    !answers.given().is_empty() || eval.source.dialogue().is_some()
}
