//! Which thing is meant, and how many.

use super::GearVerb;
use crate::diagnostic::{Code, Key, Problem, closest, guesses, words};
use crate::eval::{Outcome, World};
use crate::game::*;

/// A thing, or one of the subject's copies of it.
pub(super) fn meant(world: &World, name: &str, verb: &GearVerb) -> Outcome {
    let is_held = !matches!(verb, GearVerb::Buy | GearVerb::Give);
    if let Some(copy) = world.copy_called(name).filter(|_| is_held && world.game.thing(name).is_none()) {
        return world.check_one_called(name).map(|()| copy);
    }
    let is_called =
        |holding: &&crate::eval::Holding| Key::loose(&world.game.things[holding.thing].name) == Key::loose(name);
    let is_at_hand = world.game.thing(name).is_none_or(|thing| {
        world.member().find(thing.value()).is_some()
            || world.game.things[thing].when.is_some() && world.game.things[thing].stored_as.is_none()
    });
    if let Some(namesake) = world.member().held.iter().find(is_called).filter(|_| is_held && !is_at_hand) {
        return world.check_one_copy(namesake.thing.value()).map(|()| namesake.thing.value());
    }
    let numbered = name.rsplit_once('#').filter(|(_, number)| is_held && number.trim().parse::<u32>().is_ok());
    let thing = thing_named(world, name).or_else(|unknown| {
        let (thing, number) = numbered.ok_or(unknown)?;
        let thing = thing_named(world, thing.trim())?;
        Err(Problem::refusal(format!(
            "{} has no {} #{}",
            world.name_of(world.subject),
            world.game.things[thing].name,
            number.trim()
        )))
    })?;
    if is_held {
        world.check_one_copy(thing.value())?;
        return Ok(world.held_version(thing.value()));
    }
    Ok(thing.value())
}

/// A thing by id or name. Where two share a name, the one that is held.
pub(crate) fn thing_named(world: &World, name: &str) -> Outcome<ThingId> {
    let game = world.game;
    let held = world.member().held.iter().map(|holding| holding.thing.value());
    let options: Vec<i64> = held.chain(game.things.indices().map(ThingId::value)).collect();
    let as_shown = || {
        options.iter().map(|&thing| ThingId::of(thing)).find(|&thing| Key::same(&game.things[thing].name, name.trim()))
    };
    game.thing(name)
        .or_else(as_shown)
        .or_else(|| world.find_option(name, &options, &Type::Thing).map(ThingId::of))
        .ok_or_else(|| {
            let problem =
                Problem::new(Code::UnknownName, format!("{} has no item or feature called `{name}`", game.name));
            let in_name = || {
                game.things
                    .iter()
                    .find(|thing| Key::new(&thing.name).split([' ', ',']).any(|word| *word == *Key::new(name)))
                    .map(|thing| &thing.id)
            };
            match closest(name, game.things.iter().map(|thing| &thing.id)).or_else(in_name) {
                Some(near) => problem.help(format!("did you mean `{near}`?")),
                None => {
                    problem.help("`rulekit shop SAVE` lists what is for sale, and `--custom` makes up something new")
                }
            }
        })
}

/// The count in front of a name, as in `3 torches` or `3x torch`, and the name.
pub(super) fn counted(text: &str) -> Option<(i64, &str)> {
    let (count, name) = text.trim().split_once(' ')?;
    let count = crate::value::Decimal::parse_whole(count.trim_end_matches(['x', '×']))?;
    Some((count, name.trim().trim_start_matches("x ").trim_start_matches("× ")))
}

/// The same as [`meant`], for a name that is cut short or in the plural. Only what the verb can apply to counts.
pub(super) fn guessed(world: &World, name: &str, verb: &GearVerb) -> Option<Outcome> {
    let (game, held) = (world.game, &world.member().held);
    let can_apply = |(id, thing): &(ThingId, &Thing)| match verb {
        GearVerb::Give => thing.when.is_none(),
        GearVerb::Buy => thing.is_item(),
        GearVerb::Use => {
            thing.field(FieldId::ON_USE).is_some() && thing.when.is_some() || world.member().count(*id) > 0
        }
        _ => held.iter().any(|holding| holding.thing == *id),
    };
    let things = game.things.iter_enumerated().filter(can_apply);
    match guesses(name, things.flat_map(|(id, thing)| [(id, thing.id.clone()), (id, thing.name.clone())]))[..] {
        [] => None,
        [only] => Some(meant(world, &game.things[only].id, verb)),
        ref several => {
            let ids = words::names(several.iter().map(|&thing| &game.things[thing].id), "or");
            Some(Err(Problem::new(Code::UnknownName, format!("`{name}` could be several things"))
                .help(format!("write {ids}"))))
        }
    }
}
