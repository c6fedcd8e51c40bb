//! Comparisons with a word that a choice can never be.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Key, Problem};
use crate::game::*;

/// The words that something can be. Nothing stands for any word.
type Words<'g> = Option<Vec<&'g str>>;

fn words<'g>(game: &'g Game, expr: &'g Expr) -> Words<'g> {
    let text = |value: i64| game.heap.get(value)?.text();
    match &expr.ty {
        Type::Text => Some(vec![text(expr.as_const()?).unwrap_or("none")]),
        Type::List(entry) if **entry == Type::Text => {
            game.constant_list(expr.unfiltered())?.iter().map(|&word| text(word)).collect()
        }
        _ => None,
    }
}

fn add<'g>(known: &mut Words<'g>, more: Words<'g>) {
    *known = known.take().zip(more).map(|(known, more)| [known, more].concat());
}

fn source<'g>(game: &'g Game, does: &'g Does) -> Words<'g> {
    match does {
        Does::Assign(_, value) => words(game, value),
        Does::Choose(choose) if choose.choice != ChoiceId::NAME && !choose.is_open => words(game, &choose.options)
            .map(|words| words.into_iter().chain(choose.optional.then_some("none")).collect()),
        _ => None,
    }
}

pub fn lint(game: &Game) -> Vec<Problem> {
    let mut stats: FxHashMap<ValueId, Words> = FxHashMap::default();
    for instruction in game.routines.iter().flat_map(|routine| &routine.code) {
        for stat in game
            .may_set(&instruction.does)
            .into_iter()
            .filter(|&stat| game.values[stat].ty == Type::Text && game.values[stat].bonuses.is_empty())
        {
            let start = || {
                game.values[stat]
                    .bounds()
                    .start
                    .map_or(Some(Vec::new()), |start| words(game, &game.functions[start].body))
            };
            add(stats.entry(stat).or_insert_with(start), source(game, &instruction.does));
        }
    }
    let mut problems = Vec::new();
    for function in &game.functions {
        check(game, &function.body, &stats, &FxHashMap::default(), &mut problems);
    }
    for routine in &game.routines {
        let mut locals: FxHashMap<LocalId, Words> = FxHashMap::default();
        for instruction in &routine.code {
            if let Some(Place::Local(local)) = instruction.does.place() {
                add(locals.entry(*local).or_insert(Some(Vec::new())), source(game, &instruction.does));
            }
        }
        routine
            .code
            .iter()
            .flat_map(|instruction| instruction.does.exprs())
            .for_each(|expr| check(game, expr, &stats, &locals, &mut problems));
    }
    problems
}

fn check(
    game: &Game,
    expr: &Expr,
    stats: &FxHashMap<ValueId, Words>,
    locals: &FxHashMap<LocalId, Words>,
    problems: &mut Vec<Problem>,
) {
    expr.walk(&mut |part| {
        let (Op::Same(sides) | Op::Contains(sides)) = &part.op else { return };
        for (subject, written) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let known = match &(if let Op::Of(parts) = &subject.op { &parts[1] } else { subject }).op {
                Op::Value(stat) | Op::Stored(stat) => stats.get(stat).cloned().flatten(),
                Op::Local(local) => locals.get(local).cloned().flatten(),
                Op::Kind => Some(game.kinds.iter().map(|kind| &*kind.id).collect()),
                _ => None,
            };
            let Some((known, written_words)) = known.zip(words(game, written)) else { continue };
            if let Some(word) = written_words.iter().find(|word| !known.iter().any(|known| Key::same(known, word))) {
                let problem =
                    Problem::new(Code::NeverEqual, format!("`{}` is never `{word}`", game.sources.quote(subject.span)))
                        .warning();
                problems.push(problem.at(written.span).among(word, known.iter().collect::<indexmap::IndexSet<_>>()));
            }
        }
    });
}
