//! Kinds of party member, how each is created, and the limits that bind them.

use super::Compiler;
use super::declare::label;
use super::scope::Scope;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::limits;
use crate::ruleset::Step;
use crate::ruleset::declarations::Ruleset;
use crate::value::UNSET;

impl Compiler {
    pub(super) fn declare_kinds(&mut self, ruleset: &Ruleset) {
        for id in ["party", "character"] {
            let create = self.game.routines.push(Routine::default());
            self.add_kind(id, label(None, id), None, create);
        }
        self.game.on_retire =
            (!ruleset.party.on_retire.is_empty()).then(|| self.game.routines.push(Routine::default()));
        for (id, kind) in ruleset.kinds.iter() {
            self.check_name(id);
            if self.game.kinds.len() > limits::KINDS {
                return self.problems.push(
                    Problem::over_limit("there are too many kinds of member", limits::KINDS, "kind").at(id.span),
                );
            }
            if self.game.kind(id).is_some() {
                self.problems.push(
                    Problem::new(Code::DuplicateName, format!("`{id}` is one of rulekit's own kinds"))
                        .at(id.span)
                        .help("give this kind another name"),
                );
            }
            let stats =
                kind.stats.as_ref().map(|names| names.iter().filter_map(|name| self.stat_named(name)).collect());
            let has_own_steps = kind.steps.is_some() || stats.is_some();
            let create = if has_own_steps {
                self.game.routines.push(Routine::default())
            } else {
                self.game.kinds[KindId::CHARACTER].create
            };
            self.add_kind(id, label(kind.name.as_ref(), id), stats, create);
        }
    }

    fn add_kind(&mut self, id: &str, name: String, stats: Option<Vec<ValueId>>, create: RoutineId) {
        let id_text = self.game.heap.add(Object::Text(id.into()));
        self.game.kinds.push(MemberKind {
            id: id.to_owned(),
            id_text,
            name,
            stats,
            create,
            blank: Vec::new(),
            computed_starts: Vec::new(),
        });
    }

    pub(super) fn kind_named(&mut self, name: &Text) -> Option<KindId> {
        let kind = self.game.kind(name);
        if kind.is_none() {
            let known = || self.game.kinds.iter().map(|kind| &kind.id);
            self.problems.push(
                Problem::new(Code::UnknownName, format!("there is no kind of member called `{name}`"))
                    .at(name.span)
                    .among(name, known())
                    .suggest(name, known()),
            );
        }
        kind
    }

    /// The kinds that a `for` names. Without one, every kind that is a whole character.
    pub(super) fn kinds_named(&mut self, names: &[Text]) -> Vec<KindId> {
        if names.is_empty() {
            return self
                .game
                .kinds
                .iter_enumerated()
                .skip(1)
                .filter(|(_, kind)| kind.stats.is_none())
                .map(|(id, _)| id)
                .collect();
        }
        names.iter().filter_map(|name| self.kind_named(name)).collect()
    }

    pub(super) fn creation(&mut self, ruleset: &Ruleset) {
        let character = self.game.kinds[KindId::CHARACTER].create;
        self.creation_routine(character, &ruleset.create.steps);
        self.routine(self.game.kinds[KindId::PARTY].create, Scope::default(), |compiler| {
            compiler.block(&ruleset.party.create.steps)
        });
        if let Some(routine) = self.game.on_retire {
            self.routine(routine, Scope::default(), |compiler| compiler.block(&ruleset.party.on_retire));
        }
        for (id, kind) in ruleset.kinds.iter() {
            if let Some(create) = self
                .game
                .kind(id)
                .filter(|id| id.index() > 1)
                .map(|id| self.game.kinds[id].create)
                .filter(|&create| create != character)
            {
                self.creation_routine(create, kind.steps.as_deref().unwrap_or_default());
            }
        }
    }

    /// Any member can be given a name, whether or not the ruleset asks for one.
    fn creation_routine(&mut self, routine: RoutineId, steps: &[Step]) {
        self.routine(routine, Scope::default(), |compiler| {
            compiler.block(steps);
            if compiler.code.iter().all(|instruction| instruction.does.choice() != Some(ChoiceId::NAME)) {
                let span = Span::new(compiler.loaded.top, 0..0);
                let (options, default) = (
                    compiler.list_const([], Type::Text, span),
                    Some(Expr::new(Op::Stored(ValueId::NAME), Type::Text, span)),
                );
                let choose = Choose {
                    choice: ChoiceId::NAME,
                    label: "Name".to_owned(),
                    options,
                    ty: Type::Text,
                    answer_type: Type::Text,
                    count: None,
                    default,
                    prefer: None,
                    weights: None,
                    optional: false,
                    may_require: false,
                    into: Place::Stat(ValueId::NAME),
                };
                compiler.emit(Does::Choose(Box::new(choose)), span, None);
            }
        });
    }

    pub(super) fn limits(&mut self, ruleset: &Ruleset) {
        for (name, limit) in ruleset.limits.iter() {
            self.require_formula(name, &limit.rule, "rule");
            let condition = self.condition(&limit.rule, limit.message.as_ref(), &Scope::default());
            let kinds = self.kinds_named(&limit.kinds);
            self.game.limits.push(Limit { name: name.to_string(), condition, only_warns: limit.warn, kinds });
        }
    }

    pub(super) fn blank_members(&mut self) {
        for id in self.game.kinds.indices() {
            let name = self.game.heap.add(Object::Text(self.game.kinds[id].name.as_str().into()));
            let (mut blank, mut computed) = (vec![UNSET; self.game.stat_count], Vec::new());
            for (stat, value) in self.game.stats() {
                let is_money = Some(stat) == self.game.money;
                let has = match id {
                    KindId::PARTY => value.owner == Owner::Party || is_money,
                    _ => {
                        value.owner == Owner::Member
                            && self.game.kinds[id].stats.as_ref().is_none_or(|stats| stats.contains(&stat))
                    }
                };
                let start = value.bounds().start.filter(|_| !(is_money && id == KindId::PARTY));
                match start.map(|start| (start, self.game.functions[start].body.as_const())) {
                    _ if !has => {}
                    Some((_, Some(constant))) => blank[stat.index()] = constant,
                    Some((start, None)) => computed.push((stat, start)),
                    None if is_money || matches!(value.source, ValueSource::Switch) => blank[stat.index()] = 0,
                    None => {}
                }
            }
            blank[ValueId::NAME.index()] = name;
            (self.game.kinds[id].blank, self.game.kinds[id].computed_starts) = (blank, computed);
        }
    }
}
