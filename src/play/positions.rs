//! Answers that are given by position, as in `do SAVE damage 7`.

use crate::diagnostic::{Code, Key, Problem, words};
use crate::eval::{Outcome, World};
use crate::game::*;

/// The answers, each with its name. Those without one go to the inputs that are not named, in order, and then
/// to the action's other choices. An input of yes or no takes only such a word, or its own name for yes.
pub(super) fn named(
    game: &Game,
    action: Option<&Action>,
    given: &[(String, String)],
) -> Outcome<Vec<(String, String)>> {
    if given.iter().all(|(name, _)| !name.is_empty()) {
        return Ok(given.to_vec());
    }
    let inputs = action.iter().flat_map(|action| &action.inputs).map(|input| (input.choice, input.ty == Type::Flag));
    let own_steps = action.iter().flat_map(|action| &game.routines[action.routine].code);
    let choices = own_steps.filter(|step| !matches!(step.does, Does::Input(_))).filter_map(|step| step.does.choice());
    let mut open = indexmap::IndexMap::<&str, bool>::new();
    for (choice, is_flag) in inputs.chain(choices.map(|choice| (choice, false))) {
        let name = &*game.choices[choice].name;
        if given.iter().all(|(other, _)| Key::loose(other) != Key::loose(name)) {
            open.entry(name).or_insert(is_flag);
        }
    }
    let world = World::new(game);
    let name_one = |(name, text): &(String, String)| {
        if !name.is_empty() {
            return Ok((name.clone(), text.clone()));
        }
        let own_name = open.iter().position(|(name, &is_flag)| is_flag && Key::loose(name) == Key::loose(text));
        let is_truth = world.find_option(text, &[0, 1], &Type::Flag).is_some();
        let place = own_name.or_else(|| open.values().position(|&is_flag| !is_flag || is_truth));
        let (name, _) = place.and_then(|place| open.shift_remove_index(place)).ok_or_else(|| {
            let owner = action.map_or_else(|| "this command".to_owned(), |action| format!("`{}`", action.name));
            Problem::new(Code::BadAnswer, format!("{owner} has no input left for `{}`", words::clip(text, 60)))
                .help("put quotes round words that belong together, or write NAME=VALUE")
        })?;
        Ok((name.to_owned(), if own_name.is_some() { "yes".to_owned() } else { text.clone() }))
    };
    with_whole_amounts(game, given).iter().map(name_one).collect()
}

/// `12 gold 5 silver` is one answer, even without quotes.
fn with_whole_amounts(game: &Game, given: &[(String, String)]) -> Vec<(String, String)> {
    let is_coin = |(name, text): &(String, String)| name.is_empty() && game.currency.coin(text).is_some();
    let mut joined: Vec<(String, String)> = Vec::new();
    for (at, answer) in given.iter().enumerate() {
        let follows_count = at > 0 && given[at - 1].1.ends_with(|c: char| c.is_ascii_digit());
        let is_between_coins = at > 0 && is_coin(&given[at - 1]) && given.get(at + 1).is_some_and(is_coin);
        match joined.last_mut().filter(|_| is_coin(answer) && follows_count || answer.0.is_empty() && is_between_coins)
        {
            Some((_, amount)) => *amount += &format!(" {}", answer.1),
            None => joined.push(answer.clone()),
        }
    }
    joined
}
