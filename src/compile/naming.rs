//! Giving names and finding them, with a word for each that is wrong.

use crate::compile::draft::Draft;
use crate::compile::known::Symbol;
use crate::compile::vocabulary::{BUILT_IN_NAMES, FUNCTIONS, Want};
use crate::diagnostic::{Code, Key, Problem, Span, Text, closest, words};
use crate::formula::is_name;
use crate::game::*;
use crate::ruleset::Formula;

/// Reports a name that a formula could not use.
pub fn check_name(draft: &mut Draft, name: &Text) -> bool {
    if is_name(name) {
        return true;
    }
    let parts: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.is_empty()).collect();
    let joined = parts.join("_");
    draft.excused.extend(parts.iter().chain([&&*joined]).map(|part| Key::new(part)));
    let (why, better) = match name.chars().find(|&c| !c.is_alphanumeric() && c != '_') {
        Some(' ') => ("a name cannot have a space in it".to_owned(), joined),
        Some('-') => ("a name cannot have a hyphen in it, which would mean minus".to_owned(), joined),
        Some(other) => (format!("a name cannot have `{other}` in it"), joined),
        None if name.starts_with(|c: char| c.is_numeric()) => {
            ("a name cannot start with a digit".to_owned(), format!("my_{name}"))
        }
        None => {
            (format!("`{name}` has a meaning of its own in formulas, so it cannot be a name"), format!("my_{name}"))
        }
    };
    let better = if is_name(&better) { better } else { format!("my_{better}") };
    draft.problems.push(Problem::new(Code::BadName, why).at(name.span).write(name.span, better));
    false
}

pub fn add_symbol(draft: &mut Draft, name: &Text, symbol: Symbol) {
    check_name(draft, name);
    let key = name.key();
    let is_called = !matches!(symbol, Symbol::Value(_)) && FUNCTIONS.iter().any(|function| function.name == &*key);
    if is_called || BUILT_IN_NAMES.iter().any(|(known, _)| **known == *key) {
        let problem = Problem::new(Code::DuplicateName, format!("`{name}` is one of rulekit's own names"));
        draft.problems.push(problem.at(name.span).write(name.span, format!("my_{name}")));
    }
    if let Some((_, first)) = draft.known.symbols.get(&key) {
        let problem = Problem::new(Code::DuplicateName, format!("`{name}` is defined twice"));
        let (first, second) = (first.span.min(name.span), first.span.max(name.span));
        draft.problems.push(match first == Span::default() {
            true => problem.at(second).help(format!("rulekit keeps `{name}` as a stat, so give this one another name")),
            false => {
                problem.label(second, "again here").label(first, "first here").help(match first.file == second.file {
                    true => "stats, formulas, rolls and tables share their names, so rename one",
                    false => "rename it, or take the base's away with `remove`",
                })
            }
        });
        return;
    }
    draft.known.symbols.insert(key, (symbol, name.clone()));
}

/// Refuses a local name that would hide another name.
pub fn check_local(draft: &mut Draft, name: &Text) {
    let other = match draft.scope.find(name) {
        _ if Key::same(name, "it") => return,
        Some(local) => Some(local.name.span),
        None => Key::find(&draft.known.symbols, name).map(|(_, other)| other.span),
    };
    if !check_name(draft, name) {
        return;
    }
    if let Some(other) = other {
        let problem = Problem::new(Code::DuplicateName, format!("the name `{name}` is taken")).at(name.span);
        let problem = if other == Span::default() { problem } else { problem.label(other, "by this") };
        draft.problems.push(problem.help(format!("give this one another name, such as `this_{name}`")));
    }
}

pub fn declare_local(draft: &mut Draft, name: &Text, ty: Type) -> LocalId {
    check_local(draft, name);
    draft.scope.bind(name.clone(), ty)
}

/// Reports a key that has to be there and is not.
pub fn require_formula(draft: &mut Draft, owner: &Text, formula: &Formula, key: &str) {
    if formula.span == Span::default() {
        let problem = Problem::new(Code::MissingKey, format!("`{owner}` has no `{key}`"));
        draft.problems.push(problem.at(owner.span).help(format!("add `{key} = \"...\"`")));
    }
}

/// A variant that takes away what its base still uses is the file at fault.
pub fn removed_but_used(draft: &Draft, name: &Text) -> Option<Problem> {
    let is_named = |path: &str| {
        path.rsplit_once('.')
            .is_some_and(|(section, last)| *last == *name.key() && (!section.contains('.') || section == "party.stats"))
    };
    let removal = draft.loaded.removed.iter().filter(|(path, _)| is_named(path)).map(|(_, span)| *span).min()?;
    let problem = Problem::new(Code::UnknownName, format!("`{name}` is removed here, but is still used")).at(removal);
    Some(problem.label(name.span, "used here").help("replace or remove what uses it too"))
}

pub fn unknown_name(draft: &mut Draft, name: &Text, want: Want) -> Expr {
    let problem =
        Problem::new(Code::UnknownName, format!("there is nothing called `{name}`")).label(name.span, "not defined");
    if draft.is_excused(name) {
        // The ruleset is broken already; this only keeps it so.
        return if draft.problems.errors() > 0 { Expr::unknown(name.span) } else { draft.fail(problem) };
    }
    if let Some(problem) = removed_but_used(draft, name) {
        return draft.fail(problem);
    }
    if let Some(problem) = crate::formula::dice_as_name(name) {
        return draft.fail(problem);
    }
    let key = name.key();
    let things = || draft.game.things.iter().map(|thing| &*thing.id);
    let by_title =
        draft.game.things.iter().find(|thing| Key::loose(&thing.name) == Key::loose(name)).map(|thing| &*thing.id);
    let by_label =
        draft.game.values.iter().find(|value| Key::loose(&value.label) == Key::loose(name)).map(|value| &*value.name);
    let near = match want {
        Want::Thing => closest(name, things()).or(by_title).or_else(|| closest(name, draft.value_names())),
        Want::Any | Want::Link => by_label
            .or_else(|| closest(name, draft.value_names().chain(things()).chain(BUILT_IN_NAMES.map(|(name, _)| name)))),
    };
    let problem = if draft.known.tags.contains_key(&key) && near.is_none_or(|near| !Key::same(near, name)) {
        problem.help(format!("for the things with this tag, write `#{name}`")).fix(name.span, format!("#{name}"))
    } else if draft.known.field_ids.contains_key(&key) && draft.scope.find("it").is_some() {
        problem.help(format!("for this thing's own field, write `it.{name}`")).fix(name.span, format!("it.{name}"))
    } else if &*key == "it" {
        problem.help(
            "`it` has a meaning in a thing's own formulas, in a choice's `where` and `prefer`, and in a sheet's lists",
        )
    } else if draft.game.currency.coin(name).is_some() {
        problem.help(format!("it is a coin, so it comes straight after a number, as in `5 {name}`"))
    } else if &*key == "money" {
        problem.help("add a [money] section, such as `coins = { gold = 1 }`")
    } else if let Some(function) = FUNCTIONS.iter().find(|function| function.name == &*key) {
        problem.help(format!("it is a function, as in `{}`", function.usage))
    } else if let Some(near) = near {
        problem.help(format!("did you mean `{near}`?")).fix(name.span, near)
    } else if want == Want::Thing {
        problem.help(format!(
            "add it under [items] or [features]: `{name} = \"{}\"`",
            crate::diagnostic::words::title(name)
        ))
    } else if draft.is_typed && draft.known.symbols.len() <= 1 {
        problem.help("names come from a ruleset or a character: see `--in` and `--as` in `--help`")
    } else if draft.is_typed {
        problem.help(format!("`rulekit list RULESET` shows the names; text goes in single quotes inside double ones, as in \"name = '{name}'\""))
    } else {
        problem.help(format!("define it under [stats] or [formulas]; text goes in single quotes, as in `'{name}'`"))
    };
    draft.fail(problem)
}

pub fn tagged(draft: &mut Draft, tag: &Text) -> Option<Vec<ThingId>> {
    let things = Key::find(&draft.known.tags, tag).cloned();
    draft.usage.used_tags.insert(tag.key());
    draft.usage.tag_uses.insert(tag.span);
    if things.is_none() && !(draft.is_excused(tag) && draft.problems.errors() > 0) {
        let problem = Problem::new(Code::UnknownName, format!("nothing has the tag `{tag}`"))
            .at(tag.span)
            .suggest(tag, draft.known.tags.keys().map(|tag| &**tag));
        draft.problems.push(problem.or_help(format!("add `tags = [\"{tag}\"]` to some items or features")));
    }
    things
}

pub fn mark_field_read(draft: &mut Draft, name: &Text) -> Option<FieldId> {
    let field = *Key::find(&draft.known.field_ids, name)?;
    draft.known.fields[field].is_read = true;
    if let Some(first) = draft.known.fields[field].definitions.first().map(|first| first.key) {
        draft.refer(name.span, first);
    }
    Some(field)
}

/// The stat of this name. Anything else is reported.
pub fn stat_named(draft: &mut Draft, name: &Text) -> Option<ValueId> {
    let problem = match Key::find(&draft.known.symbols, name).cloned() {
        Some((Symbol::Value(id), definition)) if id.index() < draft.game.stat_count => {
            draft.refer_to_change(name.span, definition.span);
            return Some(id);
        }
        Some((symbol, definition)) => {
            let what = if matches!(symbol, Symbol::Table(_) | Symbol::List(_)) {
                "a table"
            } else {
                "worked out from its formula"
            };
            let problem = Problem::new(Code::NotAStat, format!("`{name}` is {what}, so it cannot be set"))
                .at(name.span)
                .label(definition.span, "defined here");
            problem.help(if draft.is_typed {
                "change a stat that it uses, or give a custom item with `--bonus`"
            } else {
                "to keep a value that steps set, move it to [stats]"
            })
        }
        None if let Some(problem) = removed_but_used(draft, name) => problem,
        None if draft.is_excused(name) && draft.problems.errors() > 0 => return None,
        None => {
            let problem = Problem::new(Code::UnknownName, format!("there is no stat called `{name}`"))
                .label(name.span, "not under [stats]");
            let problem = problem.suggest(name, draft.game.stats().map(|(_, stat)| &stat.name));
            if problem.help.is_none() {
                draft.excused.insert(name.key());
            }
            problem.or_help(match &*name.key() {
                "money" => "add a [money] section, such as `coins = { gold = 1 }`".to_owned(),
                _ if draft.is_typed => {
                    format!("the stats are {}", words::names(draft.game.stats().map(|(_, stat)| &stat.name), "and"))
                }
                _ => format!(
                    "add `{name} = \"{}\"` under [stats], or for a passing value write \"let {name} = ...\"",
                    words::title(name)
                ),
            })
        }
    };
    draft.problems.push(problem);
    None
}

pub fn table_named(draft: &mut Draft, name: &Text) -> Option<TableId> {
    if let Some(&(Symbol::Table(table), ref definition)) = Key::find(&draft.known.symbols, name) {
        draft.refer(name.span, definition.span);
        return Some(table);
    }
    let problem = Problem::new(Code::UnknownName, format!("there is no table of rows called `{name}`")).at(name.span);
    let problem = problem.suggest(name, draft.game.tables.iter().map(|table| &table.name));
    draft
        .problems
        .push(problem.or_help(format!("write it under [tables], like `{name} = {{ 1 = \"Fair\", 2 = \"Good\" }}`")));
    None
}

pub fn kind_named(draft: &mut Draft, name: &Text) -> Option<KindId> {
    let kind = draft.game.kind(name);
    if kind.is_none() {
        let known = || draft.game.kinds.iter().map(|kind| &kind.id);
        draft.problems.push(
            Problem::new(Code::UnknownName, format!("there is no kind of member called `{name}`"))
                .at(name.span)
                .among(name, known())
                .suggest(name, known()),
        );
    }
    kind
}

/// The kinds that a `for` names. Without one, every kind that is a whole character.
pub fn kinds_named(draft: &mut Draft, names: &[Text]) -> Vec<KindId> {
    if names.is_empty() {
        return draft
            .game
            .kinds
            .iter_enumerated()
            .skip(1)
            .filter(|(_, kind)| kind.stats.is_none())
            .map(|(id, _)| id)
            .collect();
    }
    names.iter().filter_map(|name| kind_named(draft, name)).collect()
}
