//! Carrying out one order on a bound party.

use super::gear::Deal;
use super::generate::unknown_choice;
use super::{Command, Entry, Order, Party};
use crate::compile::Additions;
use crate::diagnostic::{Key, Report, words};
use crate::eval::{Answer, Outcome, Trace};
use crate::game::*;

/// What an order needs that only the compiler can give.
#[derive(Default)]
pub(super) struct Compiled {
    assignment: Option<RoutineId>,
    answers: Vec<Answer>,
    pub custom_id: Option<String>,
    pub price: Option<i64>,
}

impl Compiled {
    pub fn new(order: &Order, additions: &mut Additions) -> Result<Self, Report> {
        let assignment =
            if let Command::Assign(text) = &order.command { Some(additions.assignment(text)?) } else { None };
        let answers = order.answers.iter().map(|(name, text)| answer(order, name, text, additions));
        Ok(Self { assignment, answers: answers.collect::<Result<_, _>>()?, ..Self::default() })
    }
}

fn answer(order: &Order, name: &str, text: &str, additions: &mut Additions) -> Result<Answer, Report> {
    let game = additions.game();
    let action = match &order.command {
        Command::Do(action) => Some(game.action_named(action)?),
        Command::Advance { .. } => game.action(super::advance::ADVANCE),
        _ => None,
    };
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
    Ok(Answer { choice, text: text.to_owned(), formula })
}

impl Party<'_> {
    pub(super) fn carry_out(&mut self, order: &Order, compiled: Compiled) -> Outcome<Entry> {
        let before = self.glance_at_all()?;
        self.machine.look_at(MemberId::PARTY).set_answers(compiled.answers);
        self.allow_overruled(&before);
        self.machine.trace = Some(Trace::default());
        match (&order.command, compiled.assignment) {
            (_, Some(routine)) => self.assign(routine, order)?,
            (Command::Do(action), _) => self.act(self.game().action_named(action)?, order)?,
            (Command::Advance { once }, _) => self.advance(*once, order)?,
            (Command::Gear { verb, thing, count, .. }, _) => self.deal(
                &Deal {
                    verb,
                    thing: compiled.custom_id.as_ref().unwrap_or(thing),
                    count: *count,
                    price: compiled.price,
                },
                order,
            )?,
            (Command::Retire, _) => self.retire(order)?,
            (Command::Assign(_) | Command::Undo | Command::Redo, None) => {}
        }
        self.machine.check_answers_used()?;
        let extra = self.machine.source.check_faces()?;
        self.settle(&before)?;
        self.check_names(&before)?;
        self.make_names_distinct(before.len());
        let mut entry = self.narrate();
        self.machine.trace = None;
        entry.lines.extend(self.review(&before)?);
        entry.lines.extend(ran_out(extra));
        entry.extra_dice = extra;
        Ok(entry)
    }
}

/// Says that the faces given were too few.
pub(crate) fn ran_out(extra: usize) -> Option<String> {
    (extra > 0).then(|| format!("the given dice ran out, so rulekit rolled {} more", words::grouped(extra)))
}
