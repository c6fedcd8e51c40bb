//! Giving a name another, but only where the rules can be shown to stay the same.

use std::ops::Range;
use std::path::PathBuf;

use super::marks::{Marks, Renamed, mentions};
use super::tree::{extent, tree};
use super::uses::{DEFINING, Root, told};
use super::{Document, Location, Position};
use crate::check::{CommandReader, TestRun};
use crate::compile::Rules;
use crate::diagnostic::{Key, Severity, Span, Text};
use crate::game::{Expr, Game, Op, Type};
use crate::play::ADVANCE;
use crate::ruleset::{Files, Kind, Node, Origin};

/// So many ways of putting the new name in one test are tried.
const MOST_TRIES: usize = 64;

/// Refuses a definition whose uses the compiler does not keep, or that rulekit itself looks for.
fn check_kind(path: &[Key], new: &str) -> Result<(), String> {
    match &path.iter().map(|key| &**key).collect::<Vec<_>>()[..] {
        ["actions", old] if *old == ADVANCE || Key::same(new, ADVANCE) => {
            Err(format!("rulekit looks for the action `{ADVANCE}` by that name"))
        }
        [section, _] if DEFINING.contains(section) => Ok(()),
        ["party", "stats", _] | ["actions", _, "inputs", _] => Ok(()),
        _ => Err("a field, a part of a thing's state or a column cannot be renamed from here".to_owned()),
    }
}

/// A variant could have the new name already, and would then replace what is renamed.
fn check_free(rules: &Rules, path: &[Key], new: &str) -> Result<(), String> {
    let (tree, parents) = (&rules.loaded().tree, &path[..path.len() - 1]);
    let beside = parents.iter().try_fold(tree, |node, key| node.get(key));
    let others =
        DEFINING.iter().filter(|section| path.len() == 2 && (**section == "actions") == (&*path[0] == "actions"));
    let mut keys =
        others.filter_map(|section| tree.get(section)).chain(beside).flat_map(Node::entries).map(|entry| &entry.key);
    match keys.find(|key| Key::same(&super::tree::name_in(key), new)) {
        Some(key) => Err(format!("`{new}` is in use, at {}", rules.game().sources.place(key.span).unwrap_or_default())),
        None => Ok(()),
    }
}

/// A thing or stat with no name of its own is shown by its id, and things stand in the order of their ids.
fn check_meaning(old: &Rules, new: &Rules, marks: &Marks, new_name: &str) -> Result<(), String> {
    let (game, old_name) = (old.game(), &*marks.name);
    let shown = |game: &Game, name: &str| {
        game.thing(name)
            .map(|thing| game.things[thing].name.clone())
            .or_else(|| Some(game.values[game.value(name)?].label.clone()))
    };
    let was = shown(game, old_name).filter(|was| Some(was) != shown(new.game(), new_name).as_ref());
    let is_old = |part: &Expr| {
        let text = part.as_const().filter(|_| part.ty == Type::Text).and_then(|text| game.heap.get(text)?.text());
        text.zip(was.as_deref()).is_some_and(|(text, was)| Key::same(text, was))
    };
    let (steps, mut compared) = (game.routines.iter().flat_map(|routine| &routine.code), None::<Span>);
    for expr in game.functions.iter().map(|function| &function.body).chain(steps.flat_map(|step| step.does.exprs())) {
        expr.walk(&mut |part| {
            compared =
                compared.or((matches!(part.op, Op::Same(_) | Op::Contains(_)) && part.any(is_old)).then_some(part.span))
        });
    }
    if let Some(place) = compared.and_then(|span| game.sources.place(span)) {
        return Err(format!(
            "it would be shown by another name, and {place} compares with this one; give it a `name` or `label` first"
        ));
    }
    let defaults = |game: &Game| -> Vec<Key> {
        let firsts = game.things.iter().filter(|thing| thing.is_family).filter_map(|family| family.stand_ins.first());
        let mut ids: Vec<Key> =
            firsts.map(|&first| Key::new(&game.things[first].id.replace(new_name, old_name))).collect();
        ids.sort();
        ids
    };
    let others = |rules: &Rules, name| {
        marks.count_unmarked(&rules.game().sources, rules.references().iter().map(|reference| reference.at), name)
    };
    match (others(old, None) == others(new, Some(new_name)), defaults(game) == defaults(new.game())) {
        (false, _) => Err(format!("`{new_name}` is written already, and would come to mean this")),
        (_, false) => {
            Err("things go in the order of their ids, so a `version_of` would give another one first".to_owned())
        }
        _ => Ok(()),
    }
}

/// Every key and string of a test, but its name.
fn texts<'n>(node: &'n Node, found: &mut Vec<&'n Text>) {
    match &node.kind {
        Kind::Quoted(text) => found.push(text),
        Kind::List(nodes) => nodes.iter().for_each(|node| texts(node, found)),
        _ => node.entries().iter().filter(|entry| &*entry.key != "name").for_each(|entry| {
            found.push(&entry.key);
            texts(&entry.node, found);
        }),
    }
}

fn mentions_in_test(rules: &Rules, place: Span, name: &str) -> Vec<Range<usize>> {
    let (file, mut found) = (tree(rules.game().sources.get(place.file), place.file), Vec::new());
    let tests = file.get("tests").into_iter().flat_map(|tests| tests.get("add").unwrap_or(tests).list());
    tests.filter(|test| extent(test, test.span).contains(place)).for_each(|test| texts(test, &mut found));
    found.into_iter().flat_map(|text| mentions(text, name).map(|mention| text.span_of(mention).range())).collect()
}

fn run_test(rules: &Rules, index: usize, read_command: CommandReader) -> TestRun {
    let place = rules.test_places().nth(index);
    rules.run_tests_at(read_command, &|own| Some(own) == place)
}

/// A test's commands and answers are not compiled, so the only way to tell which of its words are the name is to run it.
fn mend_tests(
    marks: &mut Marks,
    root: &Root,
    renamed: &Rules,
    new: &str,
    read_command: CommandReader,
) -> Result<(), String> {
    for (index, place) in root.rules.test_places().enumerate() {
        let run = run_test(renamed, index, read_command);
        let Some(failure) =
            run.failures.first().filter(|_| run_test(&root.rules, index, read_command).failures.is_empty())
        else {
            continue;
        };
        let (file, mut open) =
            (root.rules.game().sources.get(place.file), mentions_in_test(&root.rules, place, &marks.name));
        open.retain(|mention| marks.clone().mark_range(file, mention.clone()));
        // Most often every mention is meant, so the ways that leave out the fewest come first.
        let mut ways: Vec<u32> = (0..1 << open.len().min(12)).collect();
        ways.sort_by_key(|left_out| left_out.count_ones());
        let mended = ways.into_iter().take(MOST_TRIES).find_map(|left_out| {
            let mut trial = marks.clone();
            for (_, mention) in (0..).zip(&open).filter(|(at, _)| left_out.checked_shr(*at).unwrap_or(0) & 1 == 0) {
                trial.mark_range(file, mention.clone());
            }
            let rules = Rules::load(&Origin::File(root.path.clone()), &Renamed(&trial, new)).ok()?;
            run_test(&rules, index, read_command).failures.is_empty().then_some(trial)
        });
        let why = || failure.problems.first().map(|problem| told(problem, failure)).unwrap_or_default();
        *marks = mended.ok_or_else(|| format!("with that name, {}", why()))?;
    }
    Ok(())
}

impl Document {
    /// The places to write a new name at, or why the rules would not then be the same. `files` and `others` are
    /// as for [`Document::references`], and `read_command` as for [`Document::run_tests`].
    pub fn rename(
        &self,
        position: Position,
        new: &str,
        files: &dyn Files,
        others: &[PathBuf],
        read_command: CommandReader,
    ) -> Result<Vec<Location>, String> {
        let mut uses = self.uses(position, new, files, others).ok_or("this is not a name that the ruleset defines")?;
        let old = uses.marks.name.clone();
        if uses.marks.is_bundled {
            return Err(format!("`{old}` is a name in a bundled ruleset, which cannot be changed"));
        }
        if !crate::formula::is_name(new) {
            return Err(format!("`{new}` is not a name; use letters, digits and `_`"));
        }
        if self.report.count(Severity::Error) > 0 {
            return Err("mend the errors first, since they can hide a use".to_owned());
        }
        if let Some(path) = &uses.path {
            check_kind(path, new)?;
            uses.roots
                .iter()
                .filter(|_| !Key::same(new, &old))
                .try_for_each(|root| check_free(&root.rules, path, new))?;
        }
        let renamed = uses.try_name(new)?;
        // A file that is only a part of a game has errors on its own, and cannot be run.
        for (root, renamed) in
            uses.roots.iter().zip(&renamed).filter(|(root, _)| root.report.count(Severity::Error) == 0)
        {
            check_meaning(&root.rules, renamed, &uses.marks, new)?;
            mend_tests(&mut uses.marks, root, renamed, new, read_command)?;
        }
        Ok(uses.marks.locations(self.path()))
    }
}
