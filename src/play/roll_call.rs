//! Changes to who a member is: leaving play and coming back, a new name, and notes.

use super::turn::Turn;
use crate::diagnostic::{Problem, words};
use crate::eval::{Happened, Outcome, World};
use crate::game::*;
use crate::steps::{assign, members};

pub(super) fn retire(turn: &mut Turn) -> Outcome<()> {
    turn.for_each(&turn.roster().select(turn.order.who.as_deref(), None)?, |turn| {
        let on_retire = turn.eval.game().on_retire.filter(|_| turn.eval.world.subject != MemberId::PARTY);
        on_retire.into_iter().try_for_each(|routine| turn.run(routine))?;
        members::retire(turn.eval)
    })
}

pub(super) fn bring_back(turn: &mut Turn) -> Outcome<()> {
    turn.for_each(&turn.roster().select_retired(turn.order.who.as_deref())?, |turn| {
        turn.eval.world.member_mut().retired = false;
        turn.eval.world.touch();
        turn.eval.record(|_| Happened::Returned);
        Ok(())
    })
}

pub(super) fn rename(turn: &mut Turn, name: &str) -> Outcome<()> {
    let member = turn.roster().one_even_retired(turn.order.who.as_deref())?;
    let name = turn.eval.world.read(name.trim(), &Type::Text)?;
    turn.eval.as_member(member, |eval| assign::set_stat(eval, ValueId::NAME, name, None))
}

/// A thing that keeps a member's name in hidden state, such as who is attuned to it, stays that member's.
pub(super) fn follow_name(world: &mut World, old: i64, new: i64) {
    let (game, old) = (world.game, world.text(old).to_owned());
    for member in world.run.members.indices() {
        let mut held = std::mem::take(&mut world.run.members[member].held);
        for (field, value) in held.iter_mut().flat_map(|holding| &mut holding.state) {
            let Field { ty, is_hidden, .. } = &game.fields[*field];
            if *is_hidden && *ty == Type::Text && world.show(*value, ty) == old {
                *value = new;
            }
        }
        world.run.members[member].held = held;
    }
    world.touch();
}

fn change_notes(turn: &mut Turn, change: impl Fn(&mut Vec<String>) -> Outcome<String>) -> Outcome<()> {
    turn.for_each(&turn.roster().select_even_retired(turn.order.who.as_deref())?, |turn| {
        let Some(bound) = turn.binding.bound.get_mut(turn.eval.world.subject) else { return Ok(()) };
        let told = change(&mut bound.notes)?;
        turn.eval.record(|_| Happened::Told(Telling::Say, told));
        Ok(())
    })
}

pub(super) fn note(turn: &mut Turn, text: &str) -> Outcome<()> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Problem::refusal("a note cannot be empty"));
    }
    if text.len() > crate::limits::TEXT_LENGTH {
        return Err(Problem::over_limit("this note is too long", crate::limits::TEXT_LENGTH, "byte"));
    }
    change_notes(turn, |notes| {
        notes.push(text.to_owned());
        Ok(format!("note {}: {text}", notes.len()))
    })
}

pub(super) fn strike_note(turn: &mut Turn, number: usize) -> Outcome<()> {
    change_notes(turn, |notes| match number.checked_sub(1).filter(|&index| index < notes.len()) {
        Some(index) => Ok(format!("struck out: {}", notes.remove(index))),
        None => {
            Err(Problem::refusal(format!("there is no note {number}, among {}", words::count(notes.len(), "note"))))
        }
    })
}
