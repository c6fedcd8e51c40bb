//! What is well formed, and yet could never have the effect that it was written for.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::draft::Draft;
use crate::compile::reading::origins;
use crate::compile::reading::origins::Through;
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::game::*;
use crate::ruleset::declarations::{self, Ruleset};

pub fn idle(message: String, at: Span) -> Problem {
    Problem::new(Code::NoEffect, message).at(at)
}

pub fn check_idle(draft: &mut Draft, ruleset: &Ruleset) {
    for thing in draft.known.things.indices() {
        draft.problems.extend(idle_key(draft, thing));
    }
    for name in ruleset.every.iter().filter_map(|(_, shared)| shared.name.as_ref()) {
        draft.problems.push(
            idle("things do not share a `name`".to_owned(), name.span)
                .help("give each thing its own, or remove this one"),
        );
    }
    draft.problems.extend(draft.game.stats().filter_map(|(_, stat)| idle_bound(draft, stat)).collect::<Vec<_>>());
    // With a mistake about, what looks idle is often only cut off by it.
    if draft.problems.errors() == 0 {
        let unused = draft.known.restored.iter().filter(|(word, _)| !draft.usage.restores.contains(*word));
        let unused = unused.map(|(_, (word, _))| {
            let problem = idle(format!("no step restores `{word}`"), word.span)
                .suggest(word, draft.usage.restores.iter().map(|word| &**word));
            problem.or_help(format!("add `{{ restore = \"{word}\" }}` to the steps of an action"))
        });
        let is_variant = draft.loaded.base.is_some() || draft.loaded.custom.is_some();
        draft
            .problems
            .extend(unused.map(|problem| if is_variant { problem.warning() } else { problem }).collect::<Vec<_>>());
        let possible = Possible::new(&draft.game);
        let problems = [
            never_given(draft, &possible),
            fields_like_values(draft, &possible),
            left_unset(draft).into_iter().collect(),
        ];
        draft.problems.extend(problems.concat());
    }
}

/// A key of a thing's own that means nothing for that sort of thing.
fn idle_key(draft: &Draft, id: ThingId) -> Option<Problem> {
    let (thing, own) = (&draft.game.things[id], &draft.known.things[id][0]);
    let (is_bundle, is_automatic) = (thing.field(FieldId::CONTAINS).is_some(), thing.when.is_some());
    let keys = &[
        (
            "container",
            own.container.is_some() && !thing.is_item(),
            "only an item has others inside it",
            "move it to [items]",
        ),
        (
            "sold_in",
            own.sold_in.is_some() && (!thing.is_item() || thing.field(FieldId::PRICE).is_none()),
            "it is not an item with a price",
            "give it a `price`",
        ),
        (
            "named",
            thing.is_named && (is_bundle || is_automatic || thing.nature == Nature::RankedFeature),
            "a bundle, or a feature with ranks or a `when`, has no copies",
            "keep a rank in its `state`, and give it in a step",
        ),
        ("slot", !own.slot.is_empty() && !thing.is_item(), "a feature is never equipped", "move it to [items]"),
        (
            "on_duplicate",
            own.on_duplicate.is_some() && (thing.nature != Nature::Feature || thing.is_named),
            "each `give` adds one more",
            "use `on_gain`",
        ),
        (
            "bonus",
            !own.bonus.is_empty() && is_bundle,
            "a bundle is never held",
            "give its contents with an `on_gain` step in place of `contains`",
        ),
        ("state", !own.state.is_empty() && is_bundle, "a bundle is never held", "give the state to what it contains"),
        ("on_use", own.on_use.is_some() && is_bundle, "a bundle is never held", "give the steps to what it contains"),
        (
            "requires",
            !own.requires.is_empty() && own.on_use.is_none() && own.when.is_some(),
            "its `when` gives it regardless",
            "add the test to its `when`, with `and`",
        ),
        (
            "on_gain",
            own.on_gain.is_some() && is_automatic,
            "a feature that comes with a `when` is never given",
            "use a `bonus`, or give the feature in a step in place of its `when`",
        ),
    ];
    let (key, _, why, help) = *keys.iter().find(|(_, is_idle, ..)| *is_idle)?;
    let section = draft.loaded.tree.get(if thing.is_item() { "items" } else { "features" });
    let at = section.and_then(|section| section.get(&thing.id)?.entry(key)).map_or(thing.span, |entry| entry.key.span);
    Some(idle(format!("`{key}` does nothing for `{}`, since {why}", thing.id), at).help(help))
}

fn idle_bound(draft: &Draft, stat: &ValueDef) -> Option<Problem> {
    let Bounds { start, min, max } = stat.bounds();
    let fixed = |bound: Option<FunctionId>| {
        let body = &draft.game.functions[bound?].body;
        Some((body.as_const().filter(|_| body.ty.is_numeric())?, body.span))
    };
    let pairs = [
        (min, max, "`min` is above its `max`"),
        (min, start, "`min` is above its `start`"),
        (start, max, "`start` is above its `max`"),
    ];
    pairs.into_iter().find_map(|(low, high, what)| {
        let (low, high) = fixed(low).zip(fixed(high)).filter(|(low, high)| low.0 > high.0)?;
        Some(
            idle(format!("`{}` cannot keep to its bounds: its {what}", stat.name), low.1)
                .at(high.1)
                .help("change one of the two"),
        )
    })
}

pub fn check_bonus_keys(draft: &mut Draft, bonus: &declarations::Bonus, ty: &Type) {
    if let (Some(group), None) = (&bonus.group, bonus.add.as_ref().or(bonus.times.as_ref())) {
        draft.problems.push(
            idle("only what a bonus adds or multiplies by can be in a group".to_owned(), group.span)
                .help("remove the `group`; of several `set`, the highest wins already"),
        );
    }
    if let Some(bound) = [&bonus.min, &bonus.max, &bonus.base, &bonus.times]
        .into_iter()
        .flatten()
        .next()
        .filter(|_| !ty.is_numeric() && *ty != Type::Unknown)
    {
        draft.problems.push(
            idle(format!("this value is {ty}, so it has no lowest or highest"), bound.span)
                .help("replace it with `set`"),
        );
    }
}

pub fn steps(draft: &Draft) -> impl Iterator<Item = (RoutineId, &Instruction)> {
    draft.game.routines.iter_enumerated().flat_map(|(id, routine)| routine.code.iter().map(move |step| (id, step)))
}

/// A thing is chosen or rolled, and what it does when it is held is lost, since nothing gives it.
fn never_given(draft: &Draft, possible: &Possible) -> Vec<Problem> {
    let game = &draft.game;
    let kept = |step: &Instruction| match &step.does {
        Does::Choose(choose) if choose.ty == Type::Thing => Some(choose.options.clone()),
        // A stat may well name an item that is yet to be bought.
        Does::Assign(Place::Stat(_), value)
            if value.ty == Type::Thing
                && game
                    .named_things(value)
                    .is_none_or(|things| things.iter().any(|&thing| !game.things[thing].is_item())) =>
        {
            Some(value.clone())
        }
        _ => None,
    };
    // A `then` is compiled to steps with the span of its choice.
    let with_then: FxHashSet<Span> =
        steps(draft).filter(|(_, step)| matches!(step.does, Does::Handle { .. })).map(|(_, step)| step.span).collect();
    let choices: Vec<_> = steps(draft)
        .filter(|(_, step)| !with_then.contains(&step.span))
        .filter_map(|(routine, step)| Some((routine, step, kept(step)?)))
        .collect();
    if choices.is_empty() {
        return Vec::new();
    }
    let (mut given, mut handed_on) = (FxHashSet::default(), Vec::new());
    // What an action gives later on does nothing for a choice that creation makes.
    let (creation, mut given_at_first) =
        (game.reachable(game.kinds.iter().map(|kind| kind.create)), FxHashSet::default());
    for (routine, step) in steps(draft) {
        if let Does::Handle { handling: Handling::Give | Handling::Buy, things, .. } = &step.does {
            let known = possible.known_things(things, Some(routine)).unwrap_or_default();
            given_at_first.extend(known.iter().copied().filter(|_| creation.contains(&routine)));
            given.extend(known);
            game.reads_of_expr(things, &mut |read, _| handed_on.push(read));
        }
    }
    let handed_on = game.all_reads(handed_on);
    let asked = LazyCell::new(|| {
        let mut asked = FxHashSet::default();
        for function in &game.functions {
            function.body.walk(&mut |part| {
                if let Op::Has(things) = &part.op {
                    asked.extend(game.named_things(things).unwrap_or_default());
                }
            });
        }
        asked
    });
    let used: LazyCell<FxHashSet<Span>, _> =
        LazyCell::new(|| draft.usage.references.iter().map(|reference| reference.definition).collect());
    let problem = |(routine, step, options): (RoutineId, &Instruction, Expr)| {
        let is_among_held =
            origins::origin(draft, &options, Through::Lists, |part| matches!(part.op, Op::Held(_) | Op::Gather(_)))
                .is_some();
        let mut things = possible.known_things(&options, Some(routine)).filter(|_| !is_among_held)?.into_iter();
        let lost = match step.does.place()? {
            Place::Local(_) if !used.iter().any(|&name| step.span.contains(name)) => things.next(),
            Place::Stat(stat) if !handed_on.contains(&Read::Stored(*stat)) => things.find(|id| {
                let thing = &game.things[*id];
                let acts = !thing.changes.is_empty()
                    || thing.field(FieldId::ON_GAIN).is_some()
                    || !thing.is_item() && asked.contains(id);
                acts && thing.when.is_none()
                    && !if creation.contains(&routine) { &given_at_first } else { &given }.contains(id)
            }),
            _ => None,
        };
        let lost = &game.things[lost?];
        let problem = idle(
            format!("this picks things such as `{}`, but nothing gives them to the character", lost.id),
            step.span,
        );
        Some(match &step.does {
            Does::Choose(choose) => {
                let (name, at) = (&game.choices[choose.choice].name, after_value_of(draft, "choose", step.span));
                let problem = problem
                    .help(format!("add `then = \"give\"` to the choice `{name}`, so that what is chosen is held"));
                at.into_iter().fold(problem, |problem, at| problem.fix(at, ", then = \"give\""))
            }
            _ => problem.help(format!(
                "add the step `{{ give = \"{}\" }}` after it",
                game.values[*step.does.stats_set().first()?].name
            )),
        })
    };
    choices.into_iter().filter_map(problem).collect()
}

/// Where a further key can go in an inline step.
fn after_value_of(draft: &Draft, key: &str, step: Span) -> Option<Span> {
    let text = draft.game.sources.text(step).strip_suffix('}').filter(|text| text.contains(key))?;
    let end = step.start + text.trim_end().trim_end_matches(',').len() as u32;
    Some(Span { start: end, end, ..step })
}

/// For each of some fields, the things whose field something can look at. Nothing stands for all of them.
fn read_from(
    draft: &Draft,
    fields: impl Iterator<Item = FieldId>,
    possible: &Possible,
) -> FxHashMap<FieldId, Option<FxHashSet<ThingId>>> {
    let game = &draft.game;
    let mut all: FxHashMap<_, _> = fields.map(|field| (field, Some(FxHashSet::default()))).collect();
    if all.is_empty() {
        return all;
    }
    let mut owners: index_vec::IndexVec<FunctionId, Option<Vec<ThingId>>> =
        game.functions.iter().map(|_| None).collect();
    game.fields.iter().flat_map(|field| &field.formulas).for_each(|&formula| owners[formula] = Some(Vec::new()));
    let mut own = |function: FunctionId, thing| {
        if game.functions[function].body.size > 1 {
            owners[function].get_or_insert_default().push(thing);
        }
    };
    for (id, thing) in game.things.iter_enumerated() {
        let conditions =
            thing.requires.iter().flat_map(|condition| [Some(condition.rule), condition.message]).flatten();
        thing
            .fields
            .iter()
            .map(|&(_, function)| function)
            .chain(conditions)
            .chain(thing.when)
            .for_each(|function| own(function, id));
    }
    for bonus in
        game.values.iter().flat_map(|value| &value.bonuses).chain(game.fields.iter().flat_map(|field| &field.bonuses))
    {
        bonus.when.into_iter().chain([bonus.amount]).for_each(|function| own(function, bonus.from));
    }
    let formulas = game.functions.iter_enumerated().map(|(id, function)| (&function.body, None, owners[id].as_ref()));
    let in_steps = steps(draft)
        .flat_map(|(routine, step)| step.does.exprs().into_iter().map(move |expr| (expr, Some(routine), None)));
    for (expr, routine, owners) in formulas.chain(in_steps) {
        expr.walk(&mut |part| {
            if let Op::Field(thing, read) | Op::HasField(thing, read) = &part.op
                && let Some(found @ Some(_)) = all.get_mut(read)
            {
                let things = if matches!(thing.op, Op::Local(LocalId::IT)) && routine.is_none() {
                    owners.cloned()
                } else {
                    possible.known_things(thing, routine)
                };
                *found = found.take().zip(things).map(|(mut found, things)| {
                    found.extend(things);
                    found
                });
            }
        });
    }
    all
}

/// `STR = 2` on a thing looks like a bonus, and is only a field.
fn fields_like_values(draft: &Draft, possible: &Possible) -> Vec<Problem> {
    let (game, mut problems) = (&draft.game, Vec::new());
    let own = game
        .fields
        .iter_enumerated()
        .skip(FieldId::BUILT_IN.len())
        .filter(|(_, field)| !field.is_state && field.ty != Type::Steps);
    let labels: rustc_hash::FxHashMap<Key, ValueId> =
        game.values.iter_enumerated().map(|(id, value)| (Key::loose(&value.label), id)).collect();
    let alike = own.filter_map(|(id, field)| {
        Some((id, field, game.value(&field.name).or_else(|| labels.get(&Key::loose(&field.name)).copied())?))
    });
    let alike: Vec<_> = alike.take(crate::limits::PROBLEMS).collect();
    let reads = read_from(draft, alike.iter().map(|&(id, ..)| id), possible);
    for (id, field, value) in alike {
        let Some(read) = &reads[&id] else { continue };
        let name = &game.values[value].name;
        // Some things of a sort may be out of a choice's reach, and are still meant to have their sort's fields.
        let read_tags: FxHashSet<&std::sync::Arc<str>> = read
            .iter()
            .flat_map(|&thing| &game.things[thing].tags)
            .filter(|tag| !matches!(&***tag, "item" | "feature"))
            .collect();
        let is_read = |thing: &ThingId| {
            read.contains(thing) || game.things[*thing].tags.iter().any(|tag| read_tags.contains(tag))
        };
        for definition in draft.known.fields[id]
            .definitions
            .iter()
            .filter(|definition| !definition.things.is_empty() && !definition.things.iter().any(is_read))
        {
            let key = Text::new(&field.name, definition.key);
            let problem = idle(
                format!("`{key}` here is a field that nothing reads, and does not change the character's {name}"),
                key.span,
            );
            let problem = problem.either(key.span, [(format!("bonus.{name}"), "to change it while this is held")]);
            let lasting = (value.index() < game.stat_count)
                .then(|| format!("a lasting change is a step, as in `on_gain = [\"{name} += 1\"]`"));
            problems.push(
                lasting.into_iter().fold(problem, Problem::also).also("a field of your own can have another name"),
            );
        }
    }
    problems
}

/// A variant's `create.steps` replaces its base's, which set stats that are now never set.
fn left_unset(draft: &Draft) -> Option<Problem> {
    let (game, replaced) = (&draft.game, draft.loaded.replaced_creation.as_ref()?);
    let created: FxHashSet<ValueId> = game
        .instructions_from(game.kinds[KindId::CHARACTER].create)
        .flat_map(|step| game.first_sets(&step.does))
        .collect();
    let set: FxHashSet<ValueId> = steps(draft).flat_map(|(_, step)| game.first_sets(&step.does)).collect();
    let is_lost = |(id, stat): &(ValueId, &ValueDef)| {
        let is_inherited =
            stat.span.file != replaced.at.file && stat.span != Span::default() && stat.owner == Owner::Member;
        let was_created = replaced.names.iter().any(|name| Key::same(name, &stat.name)) || !set.contains(id);
        is_inherited
            && was_created
            && stat.bounds().start.is_none()
            && !created.contains(id)
            && Some(*id) != game.money
            && *id != ValueId::NAME
    };
    let lost: Vec<&String> = game.stats().filter(is_lost).map(|(_, stat)| &stat.name).collect();
    let problem = Problem::new(
        Code::NeverSet,
        format!("this replaces all the steps of the base, so nothing sets {}", words::names(&lost, "or")),
    )
    .at(replaced.at);
    let help = "write `create.add` to add steps after the base's, or `create.replace` to exchange some\nif it is meant to start afresh, set those stats too, or take them away with `remove`";
    let is_key = draft.game.sources.text(replaced.at) == "steps";
    (!lost.is_empty()).then(|| problem.help(help).fix(replaced.at, if is_key { "add" } else { "create.add" }))
}
