//! Values as people type them.

use super::{Outcome, World};
use crate::diagnostic::{Code, Key, Problem, closest, words};
use crate::game::*;
use crate::limits;
use crate::value::{Decimal, NONE};

impl World<'_> {
    /// Reads a value of any type but dice, which need the compiler.
    pub fn read(&mut self, text: &str, ty: &Type) -> Outcome {
        let game = self.game;
        let wrong = || Problem::new(Code::BadAnswer, format!("`{}` is not {ty}", words::clip(text, 60)));
        let all = |count: usize| (0..count as i64).collect::<Vec<_>>();
        let options = match ty {
            Type::Text if text.len() > limits::TEXT_LENGTH => {
                return Err(Problem::over_limit("this text is too long", limits::TEXT_LENGTH, "byte"));
            }
            Type::Text => return Ok(self.keep_text(text)),
            Type::Number => return Decimal::parse_whole(text).ok_or_else(wrong),
            Type::Decimal => return Decimal::parse(text).map(|decimal| decimal.0).ok_or_else(wrong),
            Type::Money => return game.currency.read(text),
            _ if ty.allows_none() && Key::same(text.trim(), "none") => return Ok(NONE),
            Type::Thing if let Some(thing) = game.thing(text) => return Ok(thing.value()),
            Type::Thing if let Some(copy) = self.copy_called(text) => return Ok(copy),
            Type::Flag => vec![1, 0],
            Type::Thing => all(game.things.len()),
            Type::Stat => game.stats().filter(|(_, stat)| stat.ty == Type::Number).map(|(id, _)| id.value()).collect(),
            Type::Member => self.run.active().map(MemberId::value).collect(),
            Type::Table(gives) => game
                .tables
                .iter_enumerated()
                .filter(|(_, table)| table.gives == **gives)
                .map(|(id, _)| id.value())
                .collect(),
            Type::Row(table) => all(game.tables[*table].rows.len()),
            _ => return Err(wrong()),
        };
        self.find_option(text, &options, ty).ok_or_else(|| self.with_options(wrong(), text, &options, ty))
    }

    /// The option that a person means: by id or by display name, in any letter case.
    pub fn find_option(&self, text: &str, options: &[i64], ty: &Type) -> Option<i64> {
        let find = |test: &dyn Fn(i64) -> bool| options.iter().copied().find(|&option| test(option));
        let typed = match ty {
            Type::Number => Decimal::parse_whole(text),
            Type::Decimal => Decimal::parse(text).map(|decimal| decimal.0),
            Type::Money => self.game.currency.read(text).ok(),
            Type::Flag => match &*Key::new(text.trim()) {
                "yes" | "y" | "true" | "on" => Some(1),
                "no" | "n" | "false" | "off" => Some(0),
                _ => None,
            },
            Type::Thing if let Some(copy) = self.copy_called(text).filter(|copy| options.contains(copy)) => Some(copy),
            _ => {
                let loose = Key::loose(text);
                let names = |option| [self.show(option, ty), self.id_of(option, ty)];
                let label = |option| {
                    ty.stat_type().is_some()
                        && option != NONE
                        && Key::loose(&self.game.values[ValueId::of(option)].label) == loose
                };
                return find(&|option| names(option).iter().any(|name| Key::same(name, text.trim())))
                    .or_else(|| {
                        find(&|option| names(option).iter().any(|name| Key::loose(name) == loose) || label(option))
                    })
                    .or_else(|| {
                        find(&|option| {
                            *ty == Type::Thing
                                && loose
                                    .strip_suffix('s')
                                    .is_some_and(|one| names(option).iter().any(|name| *Key::loose(name) == *one))
                        })
                    })
                    .or_else(|| {
                        let is_called =
                            |thing: ThingId| names(thing.value()).iter().any(|name| Key::loose(name) == loose);
                        find(&|option| {
                            *ty == Type::Thing
                                && option != NONE
                                && self.game.counts_as(ThingId::of(option)).skip(1).any(is_called)
                        })
                    })
                    .or_else(|| {
                        let Type::Link(target) = ty else { return None };
                        let kept =
                            |stat| self.run.members[self.holder_of(ValueId::of(stat))].stats[ValueId::of(stat).index()];
                        find(&|option| option != NONE && self.find_option(text, &[kept(option)], target).is_some())
                    });
            }
        };
        typed.filter(|typed| options.contains(typed))
    }

    /// The one option that a person can mean by a name that is cut short, or in the plural.
    pub fn guess_option(&self, text: &str, options: &[i64], ty: &Type) -> Option<i64> {
        let names = |&option: &i64| [(option, self.show(option, ty)), (option, self.id_of(option, ty))];
        crate::diagnostic::guess(text, options.iter().flat_map(names)).filter(|_| !ty.is_numeric())
    }

    /// Adds the legal answers to a problem.
    pub fn with_options(&self, problem: Problem, text: &str, options: &[i64], ty: &Type) -> Problem {
        let is_range =
            options.len() > 3 && *ty == Type::Number && options.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        if let (true, [first, .., last]) = (is_range, options) {
            return problem.help(format!("use a number from {first} to {last}"));
        }
        let names: indexmap::IndexSet<String> = options.iter().map(|&option| self.answer_for(option, ty)).collect();
        let problem = match closest(text, &names) {
            Some(name) => problem.help(format!("did you mean `{name}`?")),
            None => problem,
        };
        problem.also(if names.is_empty() {
            "there is nothing to choose from here".to_owned()
        } else {
            format!("the options are {}", words::names(&names, "and"))
        })
    }
}
