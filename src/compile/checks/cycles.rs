//! Definitions that need themselves.

use rustc_hash::FxHashMap;

use crate::compile::draft::Draft;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;

/// The most steps of a cycle that are printed and labelled.
const LONGEST_SHOWN: usize = 12;

pub struct Visit {
    read: Read,
    /// Where the one before it on the path reads it.
    at: Span,
    pending: Vec<(Read, Span)>,
}

pub fn check_cycles(draft: &mut Draft, looped_at: Option<Span>) {
    let game = &draft.game;
    let starts = (game.values.indices().map(Read::Value))
        .chain(game.tables.indices().map(Read::Table))
        .chain(game.fields.indices().map(Read::Field))
        .chain(game.automatic.iter().copied().map(Read::Thing))
        .chain(game.functions.indices().map(Read::Function))
        .filter(|&read| !is_constant(game, read));
    // Where on the path each is, or nothing once it is finished.
    let mut places: FxHashMap<Read, Option<usize>> = FxHashMap::default();
    let mut path = vec![Visit {
        read: Read::Me,
        at: Span::default(),
        pending: starts.rev().map(|read| (read, Span::default())).collect(),
    }];
    let mut cycles = Vec::new();
    while let Some(visit) = path.last_mut() {
        let Some((read, at)) = visit.pending.pop() else {
            places.insert(visit.read, None);
            path.pop();
            continue;
        };
        match places.get(&read) {
            Some(&Some(start)) if cycles.len() < LONGEST_SHOWN => cycles.push(cycle(draft, &path[start..], at)),
            Some(_) => {}
            None => {
                let mut pending = Vec::new();
                reads_for_cycles(draft, read, &mut pending);
                places.insert(read, Some(path.len()));
                path.push(Visit { read, at, pending });
            }
        }
    }
    if let (Some(at), true) = (looped_at, cycles.is_empty()) {
        let problem = Problem::new(Code::Cycle, format!("`{}` is needed to work itself out", draft.quote(at))).at(at);
        cycles.push(problem.help("a table can roll itself again only in steps: give it `type = \"steps\"`"));
    }
    draft.problems.extend(cycles);
}

/// Most functions of a large game are the constants of its fields and rows.
fn is_constant(game: &Game, read: Read) -> bool {
    matches!(read, Read::Function(function) if matches!(game.functions[function].body.op, Op::Const(_)))
}

/// A stat's start is not read when the stat is, and neither is a table's roll when a row is looked up.
fn reads_for_cycles(draft: &Draft, read: Read, found: &mut Vec<(Read, Span)>) {
    let roll =
        if let Read::Table(table) = read { draft.game.tables.get(table).and_then(|table| table.roll) } else { None };
    // Rolling a table again comes to an end by chance.
    let is_rolled_again = |inner| matches!((read, inner), (Read::Table(table), Read::Function(row)) if draft.game.tables.get(table).is_some_and(|table| table.rolls_itself) && draft.game.functions[row].body.rolls);
    draft.game.reads_of(read, &mut |inner, at| {
        if !is_constant(&draft.game, inner) && Some(inner) != roll.map(Read::Function) && !is_rolled_again(inner) {
            found.push((inner, at));
        }
    });
}

fn read_name(draft: &Draft, read: Read) -> Option<&str> {
    match read {
        Read::Value(value) => Some(&draft.game.values[value].name),
        Read::Function(function) => template_name(draft, function),
        Read::Field(field) => Some(&draft.game.fields[field].name),
        Read::Table(table) => Some(&draft.game.tables[table].name),
        Read::Thing(thing) => Some(&draft.game.things[thing].id),
        _ => None,
    }
}

fn template_name(draft: &Draft, function: FunctionId) -> Option<&str> {
    let template = draft
        .known
        .templates
        .iter()
        .find(|template| template.instances.iter().any(|(_, instance)| *instance == function))?;
    template.key.split('(').next()
}

fn cycle(draft: &Draft, path: &[Visit], closed_at: Span) -> Problem {
    let spans = std::iter::once(closed_at).chain(path.iter().skip(1).map(|visit| visit.at));
    let named: Vec<(&str, Span)> = path
        .iter()
        .zip(spans)
        .filter_map(|(visit, at)| Some((read_name(draft, visit.read)?, at)))
        .take(LONGEST_SHOWN + 1)
        .collect();
    let first = named.first().map_or("this", |(name, _)| name);
    let mut names: Vec<&str> = named.iter().map(|(name, _)| *name).collect();
    if names.len() > LONGEST_SHOWN {
        names[LONGEST_SHOWN] = "...";
    }
    let problem = Problem::new(Code::Cycle, format!("`{first}` depends on itself: {} -> {first}", names.join(" -> ")));
    let uses = named.iter().skip(1).chain(named.first());
    let problem = uses.fold(problem, |problem, (name, at)| problem.label(*at, format!("needs `{name}`")));
    let stat = path.iter().find_map(|visit| match visit.read {
        Read::Value(value) if value.index() < draft.game.stat_count => Some(&draft.game.values[value].name),
        _ => None,
    });
    problem.help(match stat {
        Some(stat) => format!("a bonus to `{stat}` cannot depend on `{stat}` with its bonuses: use `base({stat})`"),
        None => "work one of them out without the others, or make it a stat that a step sets".to_owned(),
    })
}
