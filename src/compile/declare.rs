//! The first look at a ruleset: every name gets its index before any formula is compiled.

use super::names::BUILT_IN_NAMES;
use super::{Compiler, FUNCTIONS, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::formula::is_name;
use crate::game::*;
use crate::ruleset::declarations::{Ruleset, TypeName};

pub(super) fn named_type(name: TypeName) -> Type {
    match name {
        TypeName::Number => Type::Number,
        TypeName::Decimal => Type::Decimal,
        TypeName::Flag => Type::Flag,
        TypeName::Text => Type::Text,
        TypeName::Money => Type::Money,
        TypeName::Dice => Type::Dice,
        TypeName::Thing => Type::Thing,
        TypeName::Stat => Type::Stat,
        TypeName::Member => Type::Member,
        TypeName::Steps => Type::Steps,
    }
}

/// The label that was written, or else one made from the name.
pub(super) fn label(written: Option<&Text>, name: &str) -> String {
    written.map_or_else(|| words::title(name), Text::to_string)
}

impl Compiler {
    pub(super) fn declare(&mut self, ruleset: &Ruleset) {
        let file = &self.game.sources.get(self.loaded.top).name;
        let stem = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let text =
            |text: &Option<Text>| text.as_deref().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        self.game.name = label(ruleset.game.name.as_ref(), &stem);
        (self.game.about, self.game.credit) = (text(&ruleset.game.about), text(&ruleset.game.credit));
        self.choice(&Text::new("name", Span::default()));
        self.declare_money(ruleset);
        self.declare_values(ruleset);
        self.declare_tables(ruleset);
        self.declare_things(ruleset);
        self.declare_kinds(ruleset);
        self.declare_actions(ruleset);
    }

    /// Reports a name that a formula could not use.
    pub(super) fn check_name(&mut self, name: &Text) -> bool {
        if is_name(name) {
            return true;
        }
        let parts: Vec<&str> =
            name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.is_empty()).collect();
        let joined = parts.join("_");
        self.excused.extend(parts.iter().chain([&&*joined]).map(|part| Key::new(part)));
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
        self.problems.push(Problem::new(Code::BadName, why).at(name.span).write(name.span, better));
        false
    }

    pub(super) fn add_symbol(&mut self, name: &Text, symbol: Symbol) {
        self.check_name(name);
        let key = name.key();
        let is_called = !matches!(symbol, Symbol::Value(_)) && FUNCTIONS.iter().any(|function| function.name == &*key);
        if is_called || BUILT_IN_NAMES.iter().any(|(known, _)| **known == *key) {
            let problem = Problem::new(Code::DuplicateName, format!("`{name}` is one of rulekit's own names"));
            self.problems.push(problem.at(name.span).write(name.span, format!("my_{name}")));
        }
        if let Some((_, first)) = self.known.symbols.get(&key) {
            let problem = Problem::new(Code::DuplicateName, format!("`{name}` is defined twice"));
            let (first, second) = (first.span.min(name.span), first.span.max(name.span));
            self.problems.push(match first == Span::default() {
                true => {
                    problem.at(second).help(format!("rulekit keeps `{name}` as a stat, so give this one another name"))
                }
                false => problem.label(second, "again here").label(first, "first here").help(
                    match first.file == second.file {
                        true => "stats, formulas, rolls and tables share their names, so rename one",
                        false => "rename it, or take the base's away with `remove`",
                    },
                ),
            });
            return;
        }
        self.known.symbols.insert(key, (symbol, name.clone()));
    }

    pub(super) fn choice(&mut self, name: &Text) -> ChoiceId {
        let choices = &mut self.game.choices;
        *self.known.choice_ids.entry(name.key()).or_insert_with(|| choices.push(Choice { name: name.to_string() }))
    }
}
