//! What can be settled only once a game is whole and right.

use crate::game::*;
use crate::value::UNSET;

/// A formula that reads the party and no one member belongs to the party.
pub fn find_party_formulas(game: &mut Game) {
    let mut readers: rustc_hash::FxHashMap<Read, Vec<Read>> = Default::default();
    for read in game.all_reads(game.values.indices().map(Read::Value)) {
        game.reads_of(read, &mut |inner, _| readers.entry(inner).or_default().push(read));
    }
    let reaching = |owner| {
        let mut pending: Vec<Read> =
            readers.keys().copied().filter(|&read| game.owner_of(read) == Some(owner)).collect();
        let mut reached = rustc_hash::FxHashSet::default();
        while let Some(read) = pending.pop() {
            pending.extend(readers.get(&read).into_iter().flatten().filter(|&&reader| reached.insert(reader)));
        }
        reached
    };
    let (of_party, of_member) = (reaching(Owner::Party), reaching(Owner::Member));
    for (id, value) in game.values.iter_mut_enumerated().skip(game.stat_count) {
        if of_party.contains(&Read::Value(id)) && !of_member.contains(&Read::Value(id)) {
            value.owner = Owner::Party;
        }
    }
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
                _ => {
                    value.owner == Owner::Member
                        && game.kinds[id].stats.as_ref().is_none_or(|stats| stats.contains(&stat))
                }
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
