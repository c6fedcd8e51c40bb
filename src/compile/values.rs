//! Stats and formulas.

use std::sync::Arc;

use super::declare::{label, named_type};
use super::scope::Scope;
use super::{Compiler, Progress, Symbol};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::Formula;
use crate::ruleset::declarations::{Derived, Ruleset, Stat, TypeName};

#[derive(Clone, Debug)]
pub(super) struct ValueState {
    declaration: Arc<Declaration>,
    progress: Progress,
    /// Whether its type is only a guess, made because it was read before any step set it.
    is_guess: bool,
}

#[derive(Debug)]
enum Declaration {
    Stat(Box<Stat>),
    Formula(Formula),
}

impl Declaration {
    fn stat(&self) -> Option<&Stat> {
        if let Self::Stat(stat) = self { Some(stat) } else { None }
    }
}

impl Compiler {
    pub(super) fn declare_values(&mut self, ruleset: &Ruleset) {
        let own = |name: &str, ty| {
            let declared = ruleset.stats.iter().find(|(written, _)| &*written.key() == name).cloned();
            let (name, stat) = declared.unwrap_or_else(|| (Text::new(name, Span::default()), Stat::default()));
            (name, Stat { type_name: Some(ty), ..stat })
        };
        let (name, stat) = own("name", TypeName::Text);
        self.add_stat(&name, &stat, Owner::Member);
        if ruleset.money.is_some() {
            let (name, stat) = own("money", TypeName::Money);
            self.game.money = Some(self.add_stat(&name, &stat, Owner::Member));
        }
        let built_in = self.game.value_ids.clone();
        for (name, stat) in ruleset.stats.iter().filter(|(name, _)| !built_in.contains_key(&name.key())) {
            self.add_stat(name, stat, Owner::Member);
        }
        for (name, stat) in ruleset.party.stats.iter() {
            self.add_stat(name, stat, Owner::Party);
        }
        for (name, label) in ruleset.switches.iter() {
            if matches!(&**label, "true" | "false") {
                let problem = Problem::new(
                    Code::NoEffect,
                    format!("`{label}` would only be the label of `{name}`, which starts off"),
                )
                .at(label.span);
                self.problems.push(problem.help(format!(
                    "give it a label in words; for a rule that is always on, move it to [formulas] as `{name} = true`"
                )));
            }
            let switch = self.add_stat(
                name,
                &Stat { label: Some(label.clone()), type_name: Some(TypeName::Flag), ..Stat::default() },
                Owner::Party,
            );
            self.game.values[switch].source = ValueSource::Switch;
        }
        self.game.stat_count = self.game.values.len();
        for (name, derived) in ruleset.formulas.iter() {
            if name.contains('(') {
                self.add_template(name, derived, false);
            } else {
                self.add_formula(name, derived);
            }
        }
        for (name, derived) in ruleset.rolls.iter() {
            self.add_template(name, derived, true);
        }
    }

    fn add_value(&mut self, name: &Text, value: ValueDef, declaration: Declaration) -> ValueId {
        let progress = if value.ty == Type::Unknown { Progress::Waiting } else { Progress::Done };
        let id = self.game.values.push(value);
        self.known.values.push(ValueState { declaration: Arc::new(declaration), progress, is_guess: false });
        self.game.value_ids.entry(name.key()).or_insert(id);
        self.add_symbol(name, Symbol::Value(id));
        id
    }

    fn add_stat(&mut self, name: &Text, stat: &Stat, owner: Owner) -> ValueId {
        let ty = stat
            .type_name
            .map(named_type)
            .or_else(|| self.hints.get(&self.game.values.next_idx()).cloned())
            .unwrap_or_default();
        if ty == Type::Steps {
            self.problems.push(
                Problem::new(Code::WrongType, "a stat cannot hold steps").at(name.span).help("put them in an action"),
            );
        }
        let (label, source) = (label(stat.label.as_ref(), name), ValueSource::Stat(Bounds::default()));
        let value = ValueDef {
            name: name.to_string(),
            label,
            span: name.span,
            ty,
            signed: stat.signed,
            owner,
            source,
            is_plain: false,
            is_tallied: false,
            set_by: Vec::new(),
            bonuses: Vec::new(),
        };
        self.add_value(name, value, Declaration::Stat(Box::new(stat.clone())))
    }

    fn add_formula(&mut self, name: &Text, derived: &Derived) {
        self.require_formula(name, &derived.formula, "formula");
        let (label, source) =
            (label(derived.label.as_ref(), name), ValueSource::Formula(self.game.functions.push(Function::default())));
        let value = ValueDef {
            name: name.to_string(),
            label,
            span: name.span,
            ty: Type::Unknown,
            signed: derived.signed,
            owner: Owner::Member,
            source,
            is_plain: false,
            is_tallied: false,
            set_by: Vec::new(),
            bonuses: Vec::new(),
        };
        self.add_value(name, value, Declaration::Formula(derived.formula.clone()));
    }

    /// Reports a key that has to be there and is not.
    pub(super) fn require_formula(&mut self, owner: &Text, formula: &Formula, key: &str) {
        if formula.span == Span::default() {
            let problem = Problem::new(Code::MissingKey, format!("`{owner}` has no `{key}`"));
            self.problems.push(problem.at(owner.span).help(format!("add `{key} = \"...\"`")));
        }
    }

    pub(super) fn value_type(&mut self, id: ValueId, at: Span) -> Type {
        let progress = self.known.values[id].progress;
        match progress {
            Progress::Compiling => self.looped_at = Some(at),
            Progress::Waiting if self.has_room(at) => {
                self.known.values[id].progress = Progress::Compiling;
                let declaration = self.known.values[id].declaration.clone();
                self.game.values[id].ty = match (&*declaration, self.game.values[id].formula()) {
                    (Declaration::Formula(formula), Some(function)) => self.derive(id, function, formula),
                    _ => self.start_type(id).unwrap_or_else(|| {
                        self.known.values[id].is_guess = true;
                        Type::Number
                    }),
                };
                self.known.values[id].progress = Progress::Done;
            }
            _ => {}
        }
        self.game.values[id].ty.clone()
    }

    fn derive(&mut self, id: ValueId, function: FunctionId, formula: &Formula) -> Type {
        self.fill(function, Scope { is_steady: true, ..Scope::default() }, |compiler| {
            let expr = compiler.formula(formula);
            let name = compiler.game.values[id].name.clone();
            compiler.without_dice(expr, &name)
        });
        let Function { body, signed, .. } = &self.game.functions[function];
        self.game.values[id].signed |= *signed;
        body.ty.clone()
    }

    fn start_type(&mut self, id: ValueId) -> Option<Type> {
        let declaration = self.known.values[id].declaration.clone();
        let start = declaration.stat()?.start.as_ref()?;
        let (start, _) = self.within(Scope::default(), |compiler| {
            let start = compiler.text_or_formula(start, None);
            compiler.not_a_plain_list(start)
        });
        Some(start.ty).filter(|ty| *ty != Type::None && ty.entry() != Some(&Type::None))
    }

    /// The type of a stat that a step sets to a value of type `assigned`.
    pub(super) fn learn_type(&mut self, id: ValueId, assigned: &Type, at: Span) -> Type {
        let is_telling =
            !matches!(assigned, Type::Unknown | Type::None | Type::Steps) && assigned.entry() != Some(&Type::None);
        if self.known.values[id].progress == Progress::Waiting && is_telling && self.start_type(id).is_none() {
            self.known.values[id].progress = Progress::Done;
            self.game.values[id].ty = assigned.clone();
        }
        let known = self.value_type(id, at);
        let is_declared = self.known.values[id].declaration.stat().is_some_and(|stat| stat.type_name.is_some());
        let is_guess = self.known.values[id].is_guess;
        self.known.values[id].is_guess &= !is_telling;
        let widens = known == Type::Number
            && matches!(assigned, Type::Decimal | Type::Money)
            && self.starts_at_number(id, assigned);
        if is_telling && known != *assigned && (is_guess || widens) && !is_declared && !self.is_typed {
            self.hints.entry(id).or_insert_with(|| assigned.clone());
            self.guessed_wrong = true;
        }
        known
    }

    /// `start = 0` does not rule out money or decimals, where a step that set a number would.
    fn starts_at_number(&self, id: ValueId, assigned: &Type) -> bool {
        let is_plain_money = *assigned == Type::Money && !self.game.currency.has_several_coins();
        !is_plain_money
            && !self.hints.contains_key(&id)
            && self.known.values[id].declaration.stat().is_some_and(|stat| stat.start.is_some())
    }

    pub(super) fn finish_values(&mut self) {
        for id in self.game.values.indices() {
            let ty = self.value_type(id, self.game.values[id].span);
            let declaration = self.known.values[id].declaration.clone();
            if let (Declaration::Stat(stat), ValueSource::Stat(_)) = (&*declaration, self.game.values[id].source) {
                let bounds = Bounds {
                    start: stat.start.as_ref().map(|start| self.start(id, start)),
                    min: self.bound(&stat.min, &ty),
                    max: self.bound(&stat.max, &ty),
                };
                self.game.values[id].source = ValueSource::Stat(bounds);
                self.game.values[id].set_by = stat.set_by.iter().filter_map(|action| self.keeper(action, id)).collect();
                self.game.values[id].is_plain = bounds.min.or(bounds.max).is_none() && ty != Type::Thing;
            }
        }
    }

    /// The action that a stat is kept for.
    fn keeper(&mut self, name: &Text, stat: ValueId) -> Option<String> {
        let game = &self.game;
        let Some(action) = self.known.action_ids.get(&name.key()).map(|&index| &game.actions[index]) else {
            // A variant that takes the action away leaves the stat free.
            let problem = Problem::new(Code::UnknownName, format!("there is no action called `{name}`")).at(name.span);
            let problem = problem.among(name, game.actions.iter().map(|action| &action.name));
            self.problems.extend(self.removed_but_used(name).is_none().then_some(problem));
            return None;
        };
        let (action, span, routine) = (action.name.clone(), action.span, action.routine);
        let sets = game.instructions_from(routine).any(|step| game.may_set(&step.does).contains(&stat));
        if !sets
            && self.problems.errors() == 0
            && span.file == name.span.file
            && game.routines[routine].code.iter().all(|step| step.span.file == span.file)
        {
            let problem =
                Problem::new(Code::NoEffect, format!("`{action}` never changes `{}`", game.values[stat].name))
                    .at(name.span);
            self.problems.push(problem.help("name the action whose steps set it"));
        }
        self.refer(name.span, span);
        sets.then_some(action)
    }

    fn start(&mut self, id: ValueId, start: &Formula) -> FunctionId {
        let ValueDef { name, ty, .. } = self.game.values[id].clone();
        self.function(Scope::default(), |compiler| {
            let expr = compiler.text_or_formula(start, Some(&ty));
            if !expr.rolls {
                return expr;
            }
            let problem = Problem::new(Code::DiceInFormula, "a start value cannot roll dice").at(expr.span);
            compiler.fail(problem.help(format!(
                "roll it in a step under [create]: `steps = [\"{name} = {}\"]`",
                compiler.quote(expr.span)
            )))
        })
    }

    fn bound(&mut self, bound: &Option<Formula>, ty: &Type) -> Option<FunctionId> {
        let bound = bound.as_ref()?;
        if !ty.is_numeric() && *ty != Type::Unknown {
            self.problems.push(
                Problem::new(
                    Code::WrongType,
                    format!("only a number can have a `min` or `max`, and this stat is {ty}"),
                )
                .at(bound.span),
            );
        }
        Some(self.steady(Scope::default(), bound, ty))
    }

    /// A formula that reads the party and no one member belongs to the party.
    pub(super) fn find_party_formulas(&mut self) {
        let game = &self.game;
        let mut readers: rustc_hash::FxHashMap<Read, Vec<Read>> = Default::default();
        for read in game.all_reads(game.values.indices().map(Read::Value)) {
            game.reads_of(read, &mut |inner, _| readers.entry(inner).or_default().push(read));
        }
        let reaching = |owner| {
            let mut pending: Vec<Read> =
                readers.keys().copied().filter(|&read| game.owner_of(read) == Some(owner)).collect();
            let mut reached = rustc_hash::FxHashSet::default();
            while let Some(read) = pending.pop() {
                pending.extend(readers.get(&read).into_iter().flatten().filter(|&&reader| reached.insert(reader)));
            }
            reached
        };
        let (of_party, of_member) = (reaching(Owner::Party), reaching(Owner::Member));
        for (id, value) in self.game.values.iter_mut_enumerated().skip(self.game.stat_count) {
            if of_party.contains(&Read::Value(id)) && !of_member.contains(&Read::Value(id)) {
                value.owner = Owner::Party;
            }
        }
    }
}
