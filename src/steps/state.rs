//! Setting the state of what is held, and restoring uses and tracks.

use super::stacks;
use crate::diagnostic::Problem;
use crate::eval::{Evaluator, Happened, Holding, Outcome, Source};
use crate::game::*;
use crate::value::NONE;

pub fn start_state<S: Source>(eval: &mut Evaluator<S>, thing: ThingId) -> Outcome<Vec<(FieldId, i64)>> {
    let game = eval.game();
    let state = game.things[thing].fields.iter().filter(|(field, _)| game.fields[*field].is_state);
    state.map(|&(field, start)| Ok((field, eval.call(start, &[thing.value()])?))).collect()
}

/// The holding that keeps a thing's state. A feature that comes with its `when` gets one when it first needs it.
fn keeper<S: Source>(eval: &mut Evaluator<S>, thing: i64) -> Outcome<usize> {
    let (id, definition) = (ThingId::of(thing), &eval.game().things[ThingId::of(thing)]);
    match eval.world.member().find(thing) {
        _ if definition.is_only_when && !eval.has(thing)? => Err(eval.not_held(definition)),
        Some(index) => stacks::set_apart(eval, index).map(|()| index),
        None if definition.is_only_when => {
            let state = eval.unseen(|eval| start_state(eval, id))?;
            stacks::stow(eval, Holding { thing: id, count: 1, equipped: 0, state, serial: 0 })
        }
        None => Err(eval.not_held(definition)),
    }
}

fn can_change(game: &Game, thing: i64, gauge: Gauge) -> bool {
    let most = game.things[ThingId::of(thing)].field(gauge.most);
    most.is_some_and(|most| game.functions[most].body.as_const().is_none())
        || !game.fields[gauge.most].bonuses.is_empty()
}

pub fn set<S: Source>(eval: &mut Evaluator<S>, thing: i64, field: FieldId, wanted: i64) -> Outcome<()> {
    eval.world.check_one_copy(thing)?;
    let index = keeper(eval, thing)?;
    let (copy, definition) = (eval.world.member().reference(index), &eval.game().fields[field]);
    let Some(old) = eval.world.member().held[index].state_of(Some(field)) else {
        return eval.field(thing, field).map(drop);
    };
    let (old, new, kept) = match eval.game().gauge(thing, field) {
        Some(gauge) => {
            let most = eval.unseen(|eval| eval.most(copy, gauge))?;
            let (old, new) = (gauge.reading(old, most), wanted.clamp(0, most));
            if gauge.is_uses && wanted < 0 && !eval.world.overruled.rules {
                let (name, what) = (eval.world.copy_name(copy), definition.name.replace('_', " "));
                return Err(Problem::refusal(match old {
                    0 => format!("{name} has no {what} left"),
                    _ => format!("{name} has {old} of its {what} left, and that takes {}", old.saturating_sub(wanted)),
                }));
            }
            // Where their number can change, what is spent stays spent and new uses are fresh.
            let is_counted_down = gauge.is_uses
                && most < Gauge::FULL / 2
                && (new == most && most > 0 || can_change(eval.game(), thing, gauge));
            (old, new, if is_counted_down { Gauge::FULL - (most - new) } else { new })
        }
        // State holds a thing, never one copy of it.
        None if definition.ty == Type::Thing && wanted != NONE => (old, wanted, ThingId::of(wanted).value()),
        None => (old, wanted, wanted),
    };
    eval.record(|world| Happened::StateSet { name: world.copy_name(copy), field, old, new });
    eval.world.member_mut().held[index].set_state(Some(field), kept);
    Ok(())
}

pub(super) fn restore<S: Source>(eval: &mut Evaluator<S>, gauges: &[(ThingId, FieldId)]) -> Outcome<()> {
    eval.charge((gauges.len() * (1 + eval.world.member().held.len() / 8)) as u64)?;
    for &(thing, field) in gauges {
        let Some(gauge) = eval.game().fields[field].gauge else { continue };
        let fresh = if gauge.is_uses { Gauge::FULL } else { 0 };
        for index in 0..eval.world.member().held.len() {
            let (holding, copy) = (&eval.world.member().held[index], eval.world.member().reference(index));
            let Some(old) = holding.state_of(Some(field)).filter(|&old| holding.thing == thing && old != fresh) else {
                continue;
            };
            if eval.trace.is_some()
                && let Ok(most) = eval.unseen(|eval| eval.most(copy, gauge))
            {
                eval.record(|world| Happened::StateSet {
                    name: world.copy_name(copy),
                    field,
                    old: gauge.reading(old, most),
                    new: fresh.min(most),
                });
            }
            eval.world.member_mut().held[index].set_state(Some(field), fresh);
        }
    }
    Ok(())
}
