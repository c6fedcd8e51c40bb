//! What a name, a tag or a dotted path means.

use super::{Compiler, FUNCTIONS, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text, closest};
use crate::game::*;

/// The names that every ruleset has, and what they are.
pub const BUILT_IN_NAMES: [(&str, &str); 8] = [
    ("items", "the items held"),
    ("features", "the features held"),
    ("members", "everyone in the party"),
    ("players", "the player characters in the party"),
    ("party", "the holder of the shared stock"),
    ("me", "this member"),
    ("kind", "this member's kind, as text"),
    ("it", "the thing, option or entry at hand"),
];

static THING_PROPERTIES: [(&str, Property, Type); 7] = [
    ("name", Property::Name, Type::Text),
    ("count", Property::Count, Type::Number),
    ("rank", Property::Rank, Type::Number),
    ("equipped", Property::Equipped, Type::Flag),
    ("equipped_count", Property::EquippedCount, Type::Number),
    ("usable", Property::Usable, Type::Flag),
    ("for_sale", Property::ForSale, Type::Flag),
];

/// The fields that every thing has.
pub fn property_names() -> impl Iterator<Item = &'static str> {
    THING_PROPERTIES.iter().map(|(name, ..)| *name)
}

/// Which namespace is tried first, since a value and a thing can share a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    Thing,
    /// Like `Any`, but a link to a stat stays a link.
    Link,
}

impl Compiler {
    pub(super) fn name(&mut self, name: &Text, want: Want) -> Expr {
        let (key, span) = (name.key(), name.span);
        if let Some(local) = self.scope.find(name).cloned() {
            self.refer(span, local.name.span);
            return Expr::new(local.op, local.ty, span);
        }
        let thing = self.thing_called(name, span);
        if let Some((symbol, definition)) =
            self.known.symbols.get(&key).filter(|_| thing.is_none() || want != Want::Thing)
        {
            let symbol = *symbol;
            self.refer(span, definition.span);
            return self.symbol(symbol, name);
        }
        if let Some(thing) = thing {
            self.refer(span, self.game.things[thing].span);
            return Expr::constant(thing.value(), Type::Thing, span);
        }
        let (op, ty) = match &*key {
            "items" => (Op::Gather(Gathering::Items), Type::Thing.list()),
            "features" => (Op::Gather(Gathering::Features), Type::Thing.list()),
            "members" => (Op::Gather(Gathering::Members), Type::Member.list()),
            "players" => (Op::Gather(Gathering::Players), Type::Member.list()),
            "party" => (Op::Const(MemberId::PARTY.value()), Type::Member),
            "me" => (Op::Me, Type::Member),
            "kind" => (Op::Kind, Type::Text),
            _ if let Some(amount) = self.game.currency.read_notation(name) => (Op::Const(amount), Type::Money),
            _ => return self.unknown_name(name, want),
        };
        Expr::new(op, ty, span)
    }

    fn symbol(&mut self, symbol: Symbol, name: &Text) -> Expr {
        match symbol {
            Symbol::Value(id) => self.read_value(id, name.span),
            Symbol::Template(template) => self.call_template(template, name, &[], name.span),
            Symbol::Table(table) => {
                Expr::constant(table.value(), Type::Table(self.table_type(table, name.span).into()), name.span)
            }
            Symbol::List(table) => {
                self.usage.named_lists.insert(name.span);
                self.plain_list(table, name.span)
            }
        }
    }

    pub(super) fn read_value(&mut self, id: ValueId, span: Span) -> Expr {
        let is_assigned = matches!(self.scope.assigning, Some(Op::Const(stat)) if stat == id.value());
        let ty = self.value_type(id, span);
        Expr::new(if is_assigned { Op::Stored(id) } else { Op::Value(id) }, ty, span)
    }

    /// The ruleset's own text cannot name a save's custom things, so those never change what it means.
    pub(super) fn can_see(&self, definition: Span, from: Span) -> bool {
        self.is_typed || Some(definition.file) != self.loaded.custom || from.file == definition.file
    }

    fn thing_called(&self, name: &str, from: Span) -> Option<ThingId> {
        self.game.thing(name).filter(|&thing| self.can_see(self.game.things[thing].span, from))
    }

    /// The thing in `7 ration` or `7 rations`.
    pub(super) fn thing_in_plural(&self, name: &str, from: Span) -> Option<ThingId> {
        [Some(name), name.strip_suffix('s'), name.strip_suffix("es")]
            .into_iter()
            .flatten()
            .find_map(|name| self.thing_called(name, from))
    }

    /// How a name that is used in some text is spelt where it is defined, as a value and as a thing.
    fn spellings(&self, name: &str, within: &Text) -> impl Iterator<Item = &str> {
        let local = self.scope.find(name).map(|local| &*local.name);
        let symbol = self.known.symbols.get(&Key::new(name)).map(|(_, written)| &**written);
        let thing = self.thing_called(name, within.span).map(|thing| &*self.game.things[thing].id);
        let built_in =
            BUILT_IN_NAMES.iter().map(|(known, _)| *known).find(|known| Key::same(known, name) && *known != "it");
        [local, symbol, thing, built_in].into_iter().flatten()
    }

    pub(super) fn knows(&self, name: &str, within: &Text) -> bool {
        self.spellings(name, within).next().is_some()
    }

    /// Whether a name is known as it is spelt, letter case included.
    pub(super) fn knows_exactly(&self, name: &str, within: &Text) -> bool {
        self.spellings(name, within).any(|known| known == name)
    }

    pub(super) fn is_excused(&self, name: &str) -> bool {
        self.loaded.is_partial || self.problems.is_full() || self.excused.contains(&Key::new(name))
    }

    pub(super) fn value_names(&self) -> impl Iterator<Item = &str> {
        self.known.symbols.values().map(|(_, name)| &**name).chain(self.scope.locals.iter().map(|local| &*local.name))
    }

    /// A variant that takes away what its base still uses is the file at fault.
    pub(super) fn removed_but_used(&self, name: &Text) -> Option<Problem> {
        let is_named = |path: &str| {
            path.rsplit_once('.').is_some_and(|(section, last)| {
                *last == *name.key() && (!section.contains('.') || section == "party.stats")
            })
        };
        let removal = self.loaded.removed.iter().filter(|(path, _)| is_named(path)).map(|(_, span)| *span).min()?;
        let problem =
            Problem::new(Code::UnknownName, format!("`{name}` is removed here, but is still used")).at(removal);
        Some(problem.label(name.span, "used here").help("replace or remove what uses it too"))
    }

    pub(super) fn unknown_name(&mut self, name: &Text, want: Want) -> Expr {
        let problem = Problem::new(Code::UnknownName, format!("there is nothing called `{name}`"))
            .label(name.span, "not defined");
        if self.is_excused(name) {
            // The ruleset is broken already; this only keeps it so.
            return if self.problems.errors() > 0 { Expr::unknown(name.span) } else { self.fail(problem) };
        }
        if let Some(problem) = self.removed_but_used(name) {
            return self.fail(problem);
        }
        if let Some(problem) = crate::formula::dice_as_name(name) {
            return self.fail(problem);
        }
        let key = name.key();
        let things = || self.game.things.iter().map(|thing| &*thing.id);
        let by_title =
            self.game.things.iter().find(|thing| Key::loose(&thing.name) == Key::loose(name)).map(|thing| &*thing.id);
        let by_label = self
            .game
            .values
            .iter()
            .find(|value| Key::loose(&value.label) == Key::loose(name))
            .map(|value| &*value.name);
        let near = match want {
            Want::Thing => closest(name, things()).or(by_title).or_else(|| closest(name, self.value_names())),
            Want::Any | Want::Link => by_label.or_else(|| {
                closest(name, self.value_names().chain(things()).chain(BUILT_IN_NAMES.map(|(name, _)| name)))
            }),
        };
        let problem = if self.known.tags.contains_key(&key) && near.is_none_or(|near| !Key::same(near, name)) {
            problem.help(format!("for the things with this tag, write `#{name}`")).fix(name.span, format!("#{name}"))
        } else if self.known.field_ids.contains_key(&key) && self.scope.find("it").is_some() {
            problem.help(format!("for this thing's own field, write `it.{name}`")).fix(name.span, format!("it.{name}"))
        } else if &*key == "it" {
            problem.help("`it` has a meaning in a thing's own formulas, in a choice's `where` and `prefer`, and in a sheet's lists")
        } else if self.game.currency.coin(name).is_some() {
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
        } else if self.is_typed && self.known.symbols.len() <= 1 {
            problem.help("names come from a ruleset or a character: see `--in` and `--as` in `--help`")
        } else if self.is_typed {
            problem.help(format!("`rulekit list RULESET` shows the names; text goes in single quotes inside double ones, as in \"name = '{name}'\""))
        } else {
            problem.help(format!("define it under [stats] or [formulas]; text goes in single quotes, as in `'{name}'`"))
        };
        self.fail(problem)
    }

    pub(super) fn tagged(&mut self, tag: &Text) -> Option<Vec<ThingId>> {
        let things = self.known.tags.get(&tag.key()).cloned();
        self.usage.used_tags.insert(tag.key());
        self.usage.tag_uses.insert(tag.span);
        if things.is_none() && !(self.is_excused(tag) && self.problems.errors() > 0) {
            let problem = Problem::new(Code::UnknownName, format!("nothing has the tag `{tag}`"))
                .at(tag.span)
                .suggest(tag, self.known.tags.keys().map(|tag| &**tag));
            self.problems.push(problem.or_help(format!("add `tags = [\"{tag}\"]` to some items or features")));
        }
        things
    }

    /// `owner.name`.
    pub(super) fn field_of(&mut self, owner: Expr, name: &Text, span: Span) -> Expr {
        let key = name.key();
        match owner.ty.clone() {
            Type::Unknown => {
                self.mark_field_read(name);
                Expr::new(Op::Abs(Box::new(owner)), Type::Unknown, span)
            }
            Type::Link(target)
                if &*key == "label" || &*key == "name" && *target != Type::Thing && *target != Type::Member =>
            {
                self.field_of(Expr { ty: Type::Stat, ..owner }, name, span)
            }
            Type::Table(_) | Type::Link(_) => {
                let row = self.settle(owner);
                self.field_of(row, name, span)
            }
            Type::List(entry) => self.map(owner, &entry, span, |compiler, entry| compiler.field_of(entry, name, span)),
            Type::Member => {
                let outer = (std::mem::take(&mut self.scope.locals), self.scope.assigning.take());
                let inner = self.name(name, Want::Any);
                (self.scope.locals, self.scope.assigning) = outer;
                let ty = inner.ty.clone();
                Expr::new(Op::Of(Box::new([owner, inner])), ty, span)
            }
            Type::Thing => match THING_PROPERTIES.iter().find(|(known, ..)| **known == *key) {
                Some((_, property, ty)) => Expr::new(Op::Property(Box::new(owner), *property), ty.clone(), span),
                None => self.thing_field(owner, name, span),
            },
            Type::Row(table) => self.cell(owner, table, name, span),
            _ if matches!(&*key, "name" | "label") && self.as_stat(&owner).is_some() => {
                let stat = self.as_stat(&owner).unwrap_or(owner);
                Expr::new(
                    Op::Property(Box::new(stat), if &*key == "name" { Property::StatName } else { Property::Label }),
                    Type::Text,
                    span,
                )
            }
            ty => {
                let problem = Problem::new(
                    Code::WrongType,
                    format!("`{}` is {ty}, so it has no `{name}`", self.quote(owner.span)),
                );
                self.fail(problem.at(name.span).help("items, features, table rows and party members have fields"))
            }
        }
    }

    fn thing_field(&mut self, thing: Expr, name: &Text, span: Span) -> Expr {
        let Some(field) = self.mark_field_read(name) else {
            let known =
                self.game.fields.iter().map(|field| &*field.name).chain(property_names().map(|name| name as &str));
            let problem = Problem::new(Code::UnknownName, format!("no item or feature has a field `{name}`"))
                .at(name.span)
                .suggest(name, known);
            return self.fail(problem.or_help(format!("give some of them one: `{name} = ...`")));
        };
        self.compile_field(field, span);
        let Field { ty, rolls, .. } = &self.game.fields[field];
        Expr::new(Op::Field(Box::new(thing), field), ty.clone(), span).rolling(*rolls)
    }
}
