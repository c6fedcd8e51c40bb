//! What things and options do, in a few words.

use super::{Evaluator, Offer, Source, prose};
use crate::game::*;
use crate::value::NONE;

/// An option, with what it does.
pub fn offer<S: Source>(eval: &mut Evaluator<S>, value: i64, ty: &Type) -> Offer {
    let (game, name) = (
        eval.game(),
        if *ty == Type::Thing && value != NONE { eval.world.copy_name(value) } else { eval.world.show(value, ty) },
    );
    let about = match ty {
        _ if value == NONE => String::new(),
        Type::Thing => describe(eval, value).join("; "),
        Type::Stat | Type::Link(_) => {
            let stat = ValueId::of(value);
            let now = eval
                .unseen(|eval| eval.value(stat, game.values[stat].span))
                .map(|now| format!(", now {}", eval.world.show_value(stat, now)));
            let (label, now) = (&game.values[stat].label, now.unwrap_or_default());
            if crate::diagnostic::Key::same(label, &name) {
                now.trim_start_matches(", ").to_owned()
            } else {
                format!("{label}{now}")
            }
        }
        Type::Table(_) => {
            let mut rows: Vec<String> = game.tables[TableId::of(value)]
                .rows
                .iter()
                .flat_map(|row| row.cells.first()?.map(|cell| brief(eval, cell)))
                .collect();
            rows.dedup();
            rows.join(", ")
        }
        _ => String::new(),
    };
    Offer { name, note: about }
}

/// A cell as it is written, without TOML's punctuation.
fn brief<S: Source>(eval: &Evaluator<S>, cell: FunctionId) -> String {
    let written =
        eval.game().sources.quote(eval.game().functions[cell].body.span).replace(['{', '}', '"', '[', ']'], "");
    prose::formula(eval.game(), written.trim().trim_start_matches("give = "))
}

/// A thing's bonuses, requirements and note, each in a few words.
pub fn describe<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Vec<String> {
    let (game, id) = (eval.game(), ThingId::of(thing));
    let mut parts = describe_bonuses(eval, id, false);
    for (field, formula) in &game.things[id].fields {
        let Field { name, ty, rolls, .. } = &game.fields[*field];
        let is_plain = *ty == Type::Dice && game.functions[*formula].body.size <= 2;
        let is_nothing = game.sources.quote(game.functions[*formula].body.span) == "0";
        if (is_plain && !is_nothing || *field == FieldId::CONTAINS)
            && !rolls
            && let Ok(value) = eval.unseen(|eval| eval.field(thing, *field))
        {
            parts.push(format!("{} {}", name.replace('_', " "), eval.world.show(value, ty)));
        }
    }
    for &condition in &game.things[id].requires {
        let message = super::conditions::message_of(eval, condition, &[thing]).ok().flatten();
        parts.push(message.unwrap_or_else(|| prose::need(game, game.functions[condition.rule].body.span)));
    }
    parts.extend(packing(eval, thing));
    parts.extend(note_of(eval, thing));
    parts
}

/// How many are sold together, and how much fits inside.
pub fn packing<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Vec<String> {
    let (game, id, mut parts) = (eval.game(), ThingId::of(thing), Vec::new());
    parts.extend((game.things[id].sold_in > 1).then(|| format!("sold in lots of {}", game.things[id].sold_in)));
    let room = game.things[id]
        .container
        .and_then(|container| eval.unseen(|eval| eval.write_call(container.holds, &[thing])).ok());
    parts.extend(room.map(|room| format!("holds {room}")));
    parts
}

/// For a thing that the subject holds, a bonus whose `when` is false is left out. Otherwise its `when` is told.
pub fn describe_bonuses<S: Source>(eval: &mut Evaluator<S>, id: ThingId, is_held: bool) -> Vec<String> {
    let game = eval.game();
    let mut parts = Vec::new();
    for &target in &game.things[id].changes {
        let value = &game.values[target];
        for bonus in value.bonuses_from(id) {
            let mut is_off = |when| !eval.unseen(|eval| eval.call(when, &[id.value()])).is_ok_and(|holds| holds != 0);
            if is_held && bonus.when.is_some_and(&mut is_off) {
                continue;
            }
            let when = bonus
                .when
                .filter(|_| !is_held)
                .map(|when| format!(" when {}", prose::at(game, game.functions[when].body.span)));
            let amount = eval.unseen(|eval| eval.call(bonus.amount, &[id.value()]));
            if value.is_hidden
                || amount.as_ref().is_ok_and(|&amount| amount == 0 && matches!(bonus.effect, Effect::Add | Effect::Min))
            {
                continue;
            }
            let plus = if bonus.effect == Effect::Add { "+ " } else { "" };
            let amount = amount.map_or_else(
                |_| format!("{plus}{}", prose::at(game, game.functions[bonus.amount].body.span)),
                |amount| {
                    eval.world.show_signed(amount, &game.functions[bonus.amount].body.ty, bonus.effect == Effect::Add)
                },
            );
            let how = match bonus.effect {
                Effect::Add => "",
                Effect::Set => "= ",
                Effect::Base => "from ",
                Effect::Times => "×",
                Effect::Min => "at least ",
                Effect::Max => "at most ",
            };
            let name = if value.name.contains('_') { value.label.to_lowercase() } else { value.name.clone() };
            parts.push(format!("{name} {how}{amount}{}", when.unwrap_or_default()));
        }
    }
    for roll in &game.rolls {
        for bonus in roll.bonuses.iter().filter(|bonus| bonus.from == id) {
            let dice = eval
                .unseen(|eval| eval.write_call(bonus.amount, &[id.value()]))
                .unwrap_or_else(|_| brief(eval, bonus.amount));
            parts.push(format!(
                "{} {}{dice}",
                roll.name.replace('_', " "),
                if dice.starts_with('-') { "" } else { "+" }
            ));
        }
    }
    parts
}

pub fn note_of<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Option<String> {
    let note = eval.game().things[ThingId::of(thing)].field(FieldId::NOTE)?;
    eval.unseen(|eval| eval.write_call(note, &[thing])).ok().filter(|note| !note.is_empty())
}
