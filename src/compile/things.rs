//! Items and features: what they share through `[every]`, their slots and their bonuses.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::declare::label;
use super::scope::Scope;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::limits;
use crate::ruleset::declarations::{self, Requirement, Ruleset, Thing as Declared};

/// The declarations that a thing is made from: its own, then those of its tags, last tag first.
pub(super) type Layers = Vec<Arc<Declared>>;

/// The value or field that a bonus changes, its type, and for a field the things that have it.
type BonusTarget = (Result<ValueId, FieldId>, Type, Option<Vec<ThingId>>);

impl Compiler {
    pub(super) fn declare_things(&mut self, ruleset: &Ruleset) {
        self.declare_built_in_fields();
        let shared: FxHashMap<Key, Arc<Declared>> =
            ruleset.every.iter().map(|(tag, layer)| (tag.key(), Arc::new(layer.clone()))).collect();
        let items = ruleset.items.iter().map(|(id, thing)| (id, thing, "item"));
        let mut all: Vec<_> = items.chain(ruleset.features.iter().map(|(id, thing)| (id, thing, "feature"))).collect();
        all.sort_by_cached_key(|(id, ..)| id.key());
        let (mut taken, mut layers) = (FxHashSet::default(), 0);
        let mut by_rank: Vec<Vec<(ThingId, Key)>> = Vec::new();
        for (id, declared, nature) in all {
            let tags = self.all_tags(declared, nature, &shared);
            layers += tags.len();
            if layers > limits::TAGS {
                return self
                    .problems
                    .push(Problem::over_limit("these things have too many tags", limits::TAGS, "tag").at(id.span));
            }
            let layers = [Arc::new(declared.clone())]
                .into_iter()
                .chain(tags.iter().filter_map(|tag| shared.get(tag).cloned()))
                .collect();
            let thing = self.add_thing(id, layers, nature == "item", &tags);
            self.declare_fields(declared, id.span, &[thing], &mut taken);
            for (rank, tag) in tags.into_iter().filter(|tag| shared.contains_key(tag)).enumerate() {
                by_rank.resize(by_rank.len().max(rank + 1), Vec::new());
                by_rank[rank].push((thing, tag));
            }
        }
        for mut rank in by_rank {
            rank.sort_by(|a, b| a.1.cmp(&b.1));
            for group in rank.chunk_by(|a, b| a.1 == b.1) {
                let things: Vec<ThingId> = group.iter().map(|(thing, _)| *thing).collect();
                self.declare_fields(&shared[&group[0].1], self.game.things[things[0]].span, &things, &mut taken);
            }
        }
        for (tag, layer) in
            ruleset.every.iter().filter(|(tag, _)| !self.known.tags.contains_key(&tag.key())).collect::<Vec<_>>()
        {
            // A base may describe things that only a variant or a player adds, so only a slip is wrong.
            if let Some(meant) = self.known.tags.keys().filter(|known| crate::diagnostic::is_slip(tag, known)).min() {
                self.problems.push(
                    Problem::new(Code::UnknownName, format!("nothing has the tag `{tag}`"))
                        .at(tag.span)
                        .suggest(tag, [&**meant]),
                );
            }
            self.known.tags.insert(tag.key(), Vec::new());
            self.declare_fields(layer, tag.span, &[], &mut taken);
        }
        self.declare_field_types(ruleset);
    }

    /// A thing's tags and the tags that those bring, the most particular first.
    fn all_tags(&mut self, thing: &Declared, nature: &str, shared: &FxHashMap<Key, Arc<Declared>>) -> Vec<Key> {
        let mut tags: indexmap::IndexSet<Key> = thing.tags.iter().rev().map(Text::key).collect();
        for tag in thing.tags.iter().filter(|tag| !self.known.tags.contains_key(&tag.key())).collect::<Vec<_>>() {
            if tag.contains(',') {
                let each: Vec<String> =
                    tag.split(',').map(|tag| crate::diagnostic::words::quoted(tag.trim())).collect();
                let whole = self.game.sources.with_quotes(tag.span);
                let is_listed =
                    self.game.sources.get(whole.file).text[whole.end as usize..].trim_start().starts_with(']')
                        || thing.tags.len() > 1;
                let list = if is_listed { each.join(", ") } else { format!("[{}]", each.join(", ")) };
                self.problems
                    .push(Problem::new(Code::BadName, "each tag has its own quotes").at(tag.span).write(whole, list));
                self.excused.extend(tag.split(',').map(|tag| Key::new(tag.trim())));
            } else {
                self.check_name(tag);
            }
        }
        let mut next = 0;
        while let Some(tag) = tags.get_index(next) {
            let brought: Vec<Key> =
                shared.get(tag).into_iter().flat_map(|layer| layer.tags.iter().rev().map(Text::key)).collect();
            tags.extend(brought);
            next += 1;
        }
        tags.insert(Key::new(nature));
        tags.into_iter().collect()
    }

    fn add_thing(&mut self, id: &Text, layers: Layers, is_item: bool, tags: &[Key]) -> ThingId {
        self.check_name(id);
        let is_ranked = layers.iter().find_map(|layer| layer.ranked) == Some(true);
        let misplaced = [("when", layers[0].when.is_some()), ("ranked", is_ranked)]
            .into_iter()
            .find(|&(_, is_there)| is_there && is_item);
        if let Some((key, _)) = misplaced {
            let problem =
                Problem::new(Code::UnknownKey, format!("`{id}` is an item, and only a feature can have `{key}`"))
                    .at(id.span);
            self.problems.push(problem.help("move it to [features]; `for_sale` says when an item can be bought"));
        }
        let slots = layers
            .iter()
            .map(|layer| &layer.slot)
            .find(|slots| !slots.is_empty())
            .into_iter()
            .flatten()
            .map(|slot| self.slot(slot))
            .collect();
        let thing = self.game.things.push(Thing {
            id: id.to_string(),
            name: label(layers[0].name.as_ref(), id),
            span: id.span,
            nature: if is_item {
                Nature::Item
            } else if is_ranked {
                Nature::RankedFeature
            } else {
                Nature::Feature
            },
            tags: tags.iter().map(|tag| tag.to_string()).collect(),
            slots,
            requires: Vec::new(),
            when: None,
            fields: Vec::new(),
            has_state: false,
            changes: Vec::new(),
        });
        self.known.things.push(layers);
        tags.iter().for_each(|tag| self.known.tags.entry(tag.clone()).or_default().push(thing));
        if let Some(other) = self.game.thing_ids.insert(id.key(), thing) {
            let problem =
                Problem::new(Code::DuplicateName, format!("`{id}` is both an item and a feature")).at(id.span);
            self.problems.push(problem.label(self.game.things[other].span, "also here").help("rename one of them"));
        }
        thing
    }

    pub(super) fn condition(
        &mut self,
        rule: &crate::ruleset::Formula,
        message: Option<&Text>,
        scope: &Scope,
    ) -> Condition {
        Condition {
            rule: self.steady(scope.clone(), rule, &Type::Flag),
            message: message.map(|message| self.steady_text(scope.clone(), message)),
        }
    }

    pub(super) fn requirement(&mut self, requirement: &Requirement, owner: &Text, scope: &Scope) -> Condition {
        self.require_formula(owner, &requirement.rule, "rule");
        self.condition(&requirement.rule, requirement.message.as_ref(), scope)
    }

    pub(super) fn finish_things(&mut self, ruleset: &Ruleset) {
        let scope = Scope::about(Type::Thing);
        // What many things get from one `[every]` is compiled once.
        let (mut conditions, mut whens, mut groups) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
        for thing in self.known.things.indices() {
            let layers = self.known.things[thing].clone();
            let owner = Text::new(&self.game.things[thing].id, self.game.things[thing].span);
            for requirement in layers.iter().flat_map(|layer| &layer.requires) {
                let condition = *conditions
                    .entry(requirement.rule.span)
                    .or_insert_with(|| self.requirement(requirement, &owner, &scope));
                self.game.things[thing].requires.push(condition);
            }
            if let Some(when) =
                layers.iter().find_map(|layer| layer.when.as_ref()).filter(|_| !self.game.things[thing].is_item())
            {
                self.game.things[thing].when =
                    Some(*whens.entry(when.span).or_insert_with(|| self.steady(scope.clone(), when, &Type::Flag)));
                self.game.automatic.push(thing);
            }
            let mut targets = FxHashSet::default();
            for (target, bonuses) in
                layers.iter().flat_map(|layer| layer.bonus.iter()).filter(|(target, _)| targets.insert(target.key()))
            {
                bonuses.iter().for_each(|bonus| self.bonus(thing, target, bonus, &mut groups));
            }
        }
        self.slot_capacities(ruleset);
        self.known.fields.indices().for_each(|field| self.compile_field(field, Span::default()));
        self.game
            .values
            .iter_mut()
            .map(|value| &mut value.bonuses)
            .chain(self.game.fields.iter_mut().map(|field| &mut field.bonuses))
            .for_each(|bonuses| bonuses.sort_by_key(|bonus| bonus.effect));
    }

    fn bonus(&mut self, from: ThingId, target: &Text, bonus: &declarations::Bonus, groups: &mut Vec<Key>) {
        let Some((target_of, ty, aimed_at)) = self.bonus_target(target) else { return };
        let scope = Scope { is_steady: true, ..Scope::about(Type::Thing) };
        let when = bonus.when.as_ref().map(|when| self.steady(scope.clone(), when, &Type::Flag));
        self.check_bonus_keys(bonus, &ty);
        let group = bonus.group.as_ref().map(|group| {
            self.usage.groups.push((group.clone(), target.key()));
            groups.iter().position(|known| *known == group.key()).unwrap_or_else(|| {
                groups.push(group.key());
                groups.len() - 1
            })
        });
        let effects = [
            (Effect::Set, &bonus.set),
            (Effect::Add, &bonus.add),
            (Effect::Min, &bonus.min),
            (Effect::Max, &bonus.max),
        ];
        if effects.iter().all(|(_, amount)| amount.is_none()) {
            self.problems.push(
                Problem::new(Code::MissingKey, "this bonus has no amount")
                    .at(target.span)
                    .help("give it `add`, `set`, `min` or `max`"),
            );
        }
        for (effect, amount) in effects.into_iter().filter_map(|(effect, amount)| Some((effect, amount.as_ref()?))) {
            // A value that is not a number can only be replaced.
            let effect = if ty.is_numeric() { effect } else { Effect::Set };
            let amount = self.function(scope.clone(), |compiler| {
                let amount = compiler.text_or_formula(amount, Some(&ty));
                compiler.without_dice(amount, "")
            });
            let bonus = Bonus { from, effect, amount, when, group, aimed_at: aimed_at.clone() };
            match target_of {
                Ok(value) => {
                    self.game.values[value].bonuses.push(bonus);
                    self.game.things[from].changes.push(value);
                    self.game.things[from].changes.dedup();
                }
                Err(field) => self.game.fields[field].bonuses.push(bonus),
            }
        }
    }

    /// A value, or a field of one thing (`stealth.total`) or of all with a tag (`#bow.attack`).
    fn bonus_target(&mut self, target: &Text) -> Option<BonusTarget> {
        let nothing = |name: &Text| {
            Problem::new(Code::BonusToNothing, format!("there is no `{name}` for this bonus to change")).at(name.span)
        };
        let problem = match target.split_once('.') {
            None => match self.game.value(target) {
                Some(value) if self.game.values[value].owner == Owner::Party => {
                    nothing(target).help("a bonus changes its holder's values, and this one belongs to the party")
                }
                Some(value) => {
                    self.refer_to_change(target.span, self.game.values[value].span);
                    return Some((Ok(value), self.value_type(value, target.span), None));
                }
                None if self.is_excused(target) && self.problems.errors() > 0 => return None,
                None if self.known.symbols.contains_key(&target.key()) => Problem::new(
                    Code::BonusToNothing,
                    format!("`{target}` is not a stat or a formula without inputs, so a bonus cannot change it"),
                )
                .at(target.span)
                .help(format!("add a formula such as `{target}_bonus = 0`, use that in it, and aim the bonus there")),
                None => nothing(target)
                    .suggest(target, self.game.values.iter().map(|value| &value.name))
                    .or_help("a bonus changes a stat, a formula, or a field as in `\"#bow.attack\"`"),
            },
            Some((owner, field)) => {
                let things = self.typed(&crate::ruleset::Node::quoted(target.part(owner)), &Type::Thing.list());
                let (name, things) = (target.part(field), self.game.named_things(&things));
                match self.known.field_ids.get(&name.key()).copied().zip(things) {
                    Some((field, things)) => {
                        self.compile_field(field, name.span);
                        let ty = self.game.fields[field].ty.clone();
                        if ty.is_numeric() || matches!(ty, Type::Flag | Type::Unknown) {
                            return Some((Err(field), ty, Some(things)));
                        }
                        Problem::new(Code::WrongType, format!("`{name}` is {ty}, so a bonus cannot change it"))
                            .at(name.span)
                            .help("aim the bonus at a field that is a number, and use that field in this one")
                    }
                    None => nothing(&name).suggest(&name, self.game.fields.iter().map(|field| &field.name)),
                }
            }
        };
        self.problems.push(problem);
        None
    }
}
