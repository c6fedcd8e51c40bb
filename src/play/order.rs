//! Carrying out one order on a bound party.

use super::plan::unknown_choice;
use super::review::Review;
use super::turn::{Deal, Turn};
use super::{Command, Order, Party, actions, advance, gear, positions, roll_call};
use crate::compile::Additions;
use crate::diagnostic::{Key, Report, words};
use crate::eval::Outcome;
use crate::game::*;
use crate::record::Entry;
use crate::steps::{Answer, Runner, members};

/// What an order needs that only the compiler can give.
#[derive(Default)]
pub(super) struct Compiled {
    /// For each part of the command, its routine if it is an assignment.
    assignments: Vec<Option<RoutineId>>,
    answers: Vec<Answer>,
    pub custom_id: Option<String>,
    pub price: Option<i64>,
}

impl Compiled {
    pub fn new(order: &Order, additions: &mut Additions) -> Result<Self, Report> {
        let mut assignment = |part: &Command| {
            if let Command::Assign(text) = part { additions.assignment(text).map(Some) } else { Ok(None) }
        };
        let assignments = order.command.parts().iter().map(&mut assignment).collect::<Result<_, _>>()?;
        let named = positions::named(additions.game(), action_of(order, additions.game())?, &order.answers)?;
        let answers = named.iter().map(|(name, text)| answer(order, name, text, additions));
        let answers: Vec<Answer> = answers.collect::<Result<_, _>>()?;
        let answers = answers.into_iter().flat_map(|answer| answer.split(additions.game())).collect();
        Ok(Self { assignments, answers, ..Self::default() })
    }
}

fn action_of<'g>(order: &Order, game: &'g Game) -> Outcome<Option<&'g Action>> {
    Ok(match &order.command {
        Command::Do(action) => Some(game.action_named(action)?),
        Command::Advance { .. } => game.action(super::due::ADVANCE),
        _ => None,
    })
}

fn answer(order: &Order, name: &str, text: &str, additions: &mut Additions) -> Result<Answer, Report> {
    let (game, (name, is_standing)) = (additions.game(), Answer::split_name(name));
    let action = action_of(order, game)?;
    let choices = action.map_or_else(|| game.choices.indices().collect(), |action| game.choices_from(action.routine));
    let owner = action.map_or_else(|| "this command".to_owned(), |action| format!("`{}`", action.name));
    let choice = choices.iter().copied().find(|&choice| Key::loose(&game.choices[choice].name) == Key::loose(name));
    let choice = choice.ok_or_else(|| {
        unknown_choice(name, &owner, choices.iter().map(|&choice| &game.choices[choice].name).collect())
    })?;
    let ty = action
        .and_then(|action| action.inputs.iter().find(|input| input.choice == choice))
        .map(|input| input.ty.clone());
    let is_sum = |ty: &Type| {
        *ty == Type::Dice
            || *ty == Type::Number
                && crate::value::Decimal::parse_whole(text).is_none()
                && text.contains(|c: char| c.is_ascii_digit())
    };
    let formula = ty.filter(is_sum).map(|ty| additions.input(name, text, &ty)).transpose()?;
    Ok(Answer { choice, text: text.to_owned(), formula, is_standing })
}

pub(super) fn carry_out(party: &mut Party, order: &Order, compiled: Compiled) -> Outcome<Entry> {
    let review = Review::begin(party)?;
    review.allow_overruled(party);
    party.eval.look_at(MemberId::PARTY).trace = Some(Box::default());
    let mut turn = Turn { eval: &mut party.eval, binding: &mut party.binding, runner: Runner::default(), order };
    take_turn(&mut turn, compiled)?;
    let extra_dice = party.eval.source.check_faces()?;
    review.settle(party)?;
    for (old, new) in review.check_names(party)? {
        roll_call::follow_name(&mut party.eval.world, old, new);
    }
    members::make_names_distinct(&mut party.eval.world, review.members());
    let mut entry = Entry { extra_dice, ..party.narrate() };
    party.eval.trace = None;
    review.finish(party, &mut entry)?;
    entry.lines.extend(ran_out(extra_dice));
    Ok(entry)
}

fn take_turn(turn: &mut Turn, Compiled { assignments, answers, custom_id, price }: Compiled) -> Outcome<()> {
    turn.runner.answers.give(answers, &mut turn.eval.world.run);
    for (part, assignment) in turn.order.command.parts().iter().zip(assignments) {
        match (part, assignment) {
            (_, Some(routine)) => actions::assign(turn, routine)?,
            (Command::Do(action), _) => actions::act(turn, turn.eval.game().action_named(action)?)?,
            (Command::Advance { once }, _) => advance::advance(turn, *once)?,
            (Command::Gear { verb, thing, count, .. }, _) => gear::deal(
                turn,
                &Deal {
                    verb,
                    thing: custom_id.as_ref().unwrap_or(thing),
                    count: *count,
                    price,
                    state: &turn.order.state,
                },
            )?,
            (Command::Retire, _) => roll_call::retire(turn)?,
            (Command::Return, _) => roll_call::bring_back(turn)?,
            (Command::Rename(name), _) => roll_call::rename(turn, name)?,
            (Command::Note(text), _) => roll_call::note(turn, text)?,
            (Command::StrikeNote(number), _) => roll_call::strike_note(turn, *number)?,
            (Command::Assign(_) | Command::Several(_) | Command::Undo | Command::Redo, None) => {}
        }
    }
    turn.runner.answers.check_used(&turn.eval.world)
}

/// Says that the faces given were too few.
pub fn ran_out(extra: usize) -> Option<String> {
    (extra > 0).then(|| format!("the given dice ran out, so rulekit rolled {} more", words::grouped(extra)))
}
