//! A held thing as a sheet shows it: its name, where it is, and what it keeps.

use super::model::Boxes;
use crate::diagnostic::words;
use crate::eval::{Evaluator, Outcome, conditions, if_any, times};
use crate::game::*;
use crate::steps::containers;
use crate::value::Decimal;

/// Text from a ruleset, with its own line breaks and indents smoothed out.
pub fn smooth(text: String) -> String {
    words::printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// An entry of a list, with its count if it is an item.
pub fn name(eval: &Evaluator, entry: i64, ty: &Type) -> String {
    if *ty != Type::Thing {
        return smooth(eval.world.show(entry, ty));
    }
    let (member, name) = (eval.world.member(), smooth(eval.world.copy_name(entry)));
    let stack = member.find(entry).filter(|_| eval.game().things[ThingId::of(entry)].is_item());
    times(&name, stack.map_or(1, |index| member.held[index].count))
}

/// Whether a held item is equipped or packed, or why it does nothing. A table has less room than a list, so it
/// marks spare gear only where a bonus is waiting.
pub fn readiness(eval: &mut Evaluator, item: i64, is_listed: bool) -> Outcome<Option<String>> {
    let (world, thing) = (&eval.world, &eval.game().things[ThingId::of(item)]);
    let Some(index) = world.member().find(item).filter(|_| thing.is_item()) else { return Ok(None) };
    let holding = &world.member().held[index];
    let packed = |(container, count): (usize, i64)| {
        let some = if count < holding.count { format!("{count} ") } else { String::new() };
        format!("{some}in {}", world.copy_name(world.member().reference(container)))
    };
    let packed: Vec<String> =
        containers::holding(world, world.member().reference(index)).into_iter().map(packed).collect();
    let waits = thing.needs_equipping() && !thing.changes.is_empty() || is_listed && !thing.ways.is_empty();
    let worn = match (holding.equipped, world.way_of(holding).filter(|_| thing.ways.len() > 1)) {
        (_, Some(way)) => {
            let slots =
                way.slots.chunk_by(PartialEq::eq).map(|same| times(&world.game.slots[same[0]].name, same.len() as i64));
            Some(words::list(slots, "and").replace('_', " "))
        }
        (0, _) => match eval.unmet_requirement(item)? {
            Some(condition) => Some(format!("cannot use: {}", conditions::need_in_words(eval, condition, &[item])?)),
            None => (waits && packed.is_empty())
                .then(|| if thing.ways.len() > 1 { "in no slot" } else { "not equipped" }.to_owned()),
        },
        (equipped, _) if equipped < holding.count => Some(format!("{equipped} equipped")),
        _ => Some("equipped".to_owned()),
    };
    Ok(Some(smooth(worn.into_iter().chain(packed).collect::<Vec<_>>().join(", "))).filter(|words| !words.is_empty()))
}

/// All that a held thing keeps but its name.
pub(super) fn state_of(eval: &mut Evaluator, thing: i64) -> Outcome<Vec<(FieldId, i64)>> {
    let (game, mut state) = (eval.game(), Vec::new());
    let fields = game.things[ThingId::of(thing)].fields.iter().map(|&(field, _)| field);
    for field in fields.filter(|&field| game.fields[field].is_state && Some(field) != game.own_state.name) {
        let holding = eval.world.member().find(thing).map(|index| &eval.world.member().held[index]);
        let value = match holding {
            _ if game.gauge(thing, field).is_some() => if_any(eval.unseen(|eval| eval.field(thing, field)))?,
            Some(holding) if Some(field) == game.own_state.slot && holding.equipped == 0 => None,
            holding => holding.and_then(|holding| holding.state_of(Some(field))),
        };
        state.extend(value.map(|value| (field, value)));
    }
    Ok(state)
}

/// What a thing keeps: in words, and as boxes.
pub fn state(eval: &mut Evaluator, thing: i64) -> Outcome<(Vec<String>, Vec<Boxes>)> {
    let (game, mut notes, mut boxes) = (eval.game(), Vec::new(), Vec::new());
    for (field, value) in state_of(eval, thing)?
        .into_iter()
        .filter(|&(field, _)| !game.own_state.has(field) && !game.fields[field].is_hidden)
    {
        let (Field { ty, .. }, name) = (&game.fields[field], game.fields[field].name.replace('_', " "));
        let Some(gauge) = game.gauge(thing, field) else {
            let note = game.things[ThingId::of(thing)].field(FieldId::NOTE).map(|note| &game.functions[note].body);
            let is_in_note =
                note.is_some_and(|note| note.any(|part| matches!(part.op, Op::Field(_, read) if read == field)));
            notes.extend(match (ty, eval.world.show(value, ty)) {
                (_, shown) if is_in_note || shown.is_empty() || value == crate::value::NONE => None,
                (Type::Flag, _) => (value != 0).then_some(name),
                (ty, shown) => Some(format!("{name}{} {shown}", if ty.is_numeric() { "" } else { ":" })),
            });
            continue;
        };
        let most = eval.unseen(|eval| eval.most(thing, gauge))?;
        // Boxes need no telling that they are uses.
        let own = if name == "uses" { "" } else { &name };
        let (label, marks) = match gauge {
            Gauge { is_uses: true, .. } if value < most => {
                (format!("{own} ({value} left)").trim_start().to_owned(), most - value)
            }
            Gauge { is_uses: true, .. } => (own.to_owned(), 0),
            Gauge { ticks, .. } if value % ticks > 0 => {
                (format!("{name} ({} and {} of {ticks})", value / ticks, value % ticks), value)
            }
            _ => (name.clone(), value),
        };
        match Boxes::new(label, marks, most / gauge.ticks, gauge.ticks) {
            Some(drawn) => boxes.push(drawn),
            None => notes.extend((most > 0).then(|| format!("{name} {value} of {most}"))),
        }
    }
    let held = eval.world.member().find(thing).map(|index| eval.world.member().reference(index));
    if let Some((container, copy)) = game.things[ThingId::of(thing)].container.zip(held) {
        let fullness = if_any(containers::fullness(eval, copy, container))?;
        notes.extend(fullness.map(|(load, room)| format!("holds {} of {}", Decimal(load), Decimal(room))));
    }
    Ok((notes, boxes))
}
