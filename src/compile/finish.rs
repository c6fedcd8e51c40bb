//! What can be settled only once a game is whole and right.

use rustc_hash::FxHashMap;

use crate::game::*;
use crate::value::UNSET;

/// A formula that reads the party and no one member belongs to the party.
pub fn find_party_formulas(game: &mut Game) {
    let mut known = FxHashMap::default();
    for id in game.values.indices().skip(game.stat_count) {
        if owner_of(game, Read::Value(id), &mut known) == Some(Owner::Party) {
            game.values[id].owner = Owner::Party;
        }
    }
}

/// A member's if any of what it reads is, or else the party's if any is.
fn owner_of(game: &Game, read: Read, known: &mut FxHashMap<Read, Option<Owner>>) -> Option<Owner> {
    if let Some(owner) = game.owner_of(read).map(Some).or_else(|| known.get(&read).copied()) {
        return owner;
    }
    // A table can roll itself.
    known.insert(read, None);
    let mut owner = None;
    game.reads_of(read, &mut |inner, _| {
        if owner != Some(Owner::Member) {
            owner = crate::limits::with_stack(|| owner_of(game, inner, known)).or(owner);
        }
    });
    known.insert(read, owner);
    owner
}

pub fn find_plain_things(game: &mut Game) {
    for thing in &mut game.things {
        thing.is_plain = !thing.has_state
            && !thing.is_family
            && [FieldId::CONTAINS, FieldId::ON_GAIN].iter().all(|&field| thing.field(field).is_none());
    }
}

pub fn blank_members(game: &mut Game) {
    for id in game.kinds.indices() {
        let name = game.heap.add(Object::Text(game.kinds[id].name.as_str().into()));
        let (mut blank, mut computed) = (vec![UNSET; game.stat_count], Vec::new());
        for (stat, value) in game.stats() {
            let is_money = Some(stat) == game.money;
            let has = match id {
                KindId::PARTY => value.owner == Owner::Party || is_money,
                _ => value.owner == Owner::Member && game.kinds[id].has(stat),
            };
            let start = value.bounds().start.filter(|_| !(is_money && id == KindId::PARTY));
            match start.map(|start| (start, game.functions[start].body.as_const())) {
                _ if !has => {}
                Some((_, Some(constant))) => blank[stat.index()] = constant,
                Some((start, None)) => computed.push((stat, start)),
                None if is_money || matches!(value.source, ValueSource::Switch) => blank[stat.index()] = 0,
                None => {}
            }
        }
        blank[ValueId::NAME.index()] = name;
        (game.kinds[id].blank, game.kinds[id].computed_starts) = (blank, computed);
    }
}
