//! Actions, and the steps that run them.

use super::Compiler;
use super::declare::{label, named_type};
use super::reading::mentions;
use super::scope::Scope;
use crate::diagnostic::{Code, Key, Problem, Span, Text, words};
use crate::game::*;
use crate::limits;
use crate::ruleset::declarations::{self, Ruleset};
use crate::ruleset::{Formula, Map, Node};

/// An input whose bounds or default use another comes after it. Otherwise those that must be given come first.
fn in_asking_order(inputs: &Map<declarations::Input>) -> Vec<&(Text, declarations::Input)> {
    let (mut waiting, mut ordered): (Vec<_>, Vec<_>) = (inputs.iter().take(limits::INPUTS).collect(), Vec::new());
    waiting.sort_by_key(|(_, input)| input.default.is_some());
    while !waiting.is_empty() {
        let is_ready = |(_, input): &&(Text, declarations::Input)| {
            ![&input.min, &input.max, &input.default]
                .into_iter()
                .flatten()
                .any(|formula| waiting.iter().any(|(name, _)| mentions(formula, name)))
        };
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

impl Compiler {
    pub(super) fn declare_actions(&mut self, ruleset: &Ruleset) {
        for (name, action) in ruleset.actions.iter() {
            self.check_name(name);
            if action.inputs.len() > limits::INPUTS {
                self.problems.push(
                    Problem::over_limit("this action has too many inputs", limits::INPUTS, "input").at(name.span),
                );
            }
            let input = |(name, input): &(Text, declarations::Input)| ActionInput {
                name: name.to_string(),
                ty: input.type_name.map_or(Type::Number, named_type),
                has_default: input.default.is_some(),
                choice: self.choice(name),
            };
            let inputs = in_asking_order(&action.inputs).into_iter().map(input).collect();
            let (routine, kinds) = (self.game.routines.push(Routine::default()), self.kinds_named(&action.kinds));
            let about = action.about.as_deref().unwrap_or_default().to_owned();
            self.known.action_ids.insert(name.key(), self.game.actions.len());
            self.game.actions.push(Action {
                name: name.to_string(),
                about,
                span: name.span,
                routine,
                inputs,
                requires: Vec::new(),
                kinds,
                hidden: action.hidden,
            });
        }
    }

    pub(super) fn actions(&mut self, ruleset: &Ruleset) {
        for (index, (name, action)) in ruleset.actions.iter().enumerate() {
            let (routine, declared) = (self.game.actions[index].routine, self.game.actions[index].inputs.clone());
            self.routine(routine, Scope { frame: declared.len(), ..Scope::default() }, |compiler| {
                // What can be refused without the inputs is refused before they are asked for.
                let (late, early): (Vec<_>, Vec<_>) = action.requires.iter().partition(|requirement| {
                    declared.iter().any(|input| {
                        mentions(&requirement.rule, &input.name)
                            || requirement.message.as_ref().is_some_and(|message| message.contains(&input.name))
                    })
                });
                early.into_iter().for_each(|requirement| compiler.require(index, requirement, name, 0));
                for (position, (name, input)) in in_asking_order(&action.inputs).into_iter().enumerate() {
                    compiler.input(LocalId::new(position), name, input, &declared[position]);
                }
                late.into_iter().for_each(|requirement| compiler.require(index, requirement, name, declared.len()));
                compiler.block(&action.steps);
                for instruction in compiler.code.iter().filter(|_| !declared.is_empty() && !action.hidden) {
                    if let Does::Assign(Place::Stat(stat), Expr { op: Op::Arithmetic(_, sides), .. }) =
                        &instruction.does
                    {
                        let adds_input = matches!(sides[1].op, Op::Local(local) if local.index() < declared.len());
                        compiler.game.values[*stat].is_tallied |=
                            adds_input && matches!(sides[0].op, Op::Stored(old) if old == *stat);
                    }
                }
            });
        }
    }

    fn require(&mut self, action: usize, requirement: &declarations::Requirement, owner: &Text, inputs: usize) {
        let scope = Scope { locals: self.scope.locals.clone(), frame: inputs, ..Scope::default() };
        let condition = self.requirement(requirement, owner, &scope);
        if inputs == 0 {
            self.game.actions[action].requires.push(condition);
        }
        self.emit(Does::Require { condition, inputs }, requirement.rule.span, None);
    }

    fn input(&mut self, local: LocalId, name: &Text, input: &declarations::Input, declared: &ActionInput) {
        let ty = &declared.ty;
        if *ty == Type::Steps || !ty.is_numeric() && (input.min.is_some() || input.max.is_some()) {
            self.problems.push(
                Problem::new(Code::WrongType, format!("an input cannot be {ty} with these keys"))
                    .at(name.span)
                    .help("only numbers and money have a `min` or `max`"),
            );
        }
        let [min, max] = [&input.min, &input.max].map(|bound| bound.as_ref().map(|bound| self.typed(bound, ty)));
        let default = input.default.as_ref().map(|default| self.text_or_formula(default, Some(ty)));
        let compiled = Input {
            choice: declared.choice,
            label: label(input.label.as_ref(), name),
            place: Place::Local(local),
            ty: ty.clone(),
            min,
            max,
            default,
        };
        self.emit(Does::Input(Box::new(compiled)), name.span, Some(name));
        self.check_local(name);
        self.scope.locals.push(super::scope::Local { name: name.clone(), op: Op::Local(local), ty: ty.clone() });
    }

    pub(super) fn run_step(&mut self, target: &Text, with: &Map<Formula>, span: Span) {
        let index = self.known.action_ids.get(&target.key()).copied().filter(|_| self.scope.find(target).is_none());
        let inputs = index.map(|index| self.game.actions[index].inputs.clone()).unwrap_or_default();
        let mut arguments = Vec::new();
        for (name, value) in with.iter() {
            match inputs.iter().position(|input| Key::same(&input.name, name)) {
                Some(position) => {
                    arguments.push((LocalId::new(position), self.text_or_formula(value, Some(&inputs[position].ty))))
                }
                None => self.problems.push(
                    Problem::new(Code::UnknownName, format!("`{target}` has no input `{name}`"))
                        .at(name.span)
                        .among(name, inputs.iter().map(|input| &input.name)),
                ),
            }
        }
        let does = match index.map(|index| &self.game.actions[index]) {
            Some(action) => {
                let (routine, as_party) =
                    (Expr::constant(action.routine.value(), Type::Steps, target.span), action.kinds == [KindId::PARTY]);
                self.refer(target.span, action.span);
                Does::Call { routine, arguments, as_party }
            }
            None => self.run_steps_of(target),
        };
        self.emit(does, span, Some(target));
    }

    /// The steps of a table's row, of a thing, or of `create`.
    fn run_steps_of(&mut self, target: &Text) -> Does {
        let is_unknown = crate::formula::is_name(target)
            && self.scope.find(target).is_none()
            && !self.known.symbols.contains_key(&target.key());
        let mut routine = match &*target.key() {
            "create" if is_unknown => {
                Expr::constant(self.game.kinds[KindId::CHARACTER].create.value(), Type::Steps, target.span)
            }
            _ if is_unknown && !self.is_excused(target) => {
                let known = self
                    .game
                    .actions
                    .iter()
                    .map(|action| &action.name)
                    .chain(self.game.tables.iter().map(|table| &table.name));
                let problem = Problem::new(Code::UnknownName, format!("there is no action or table called `{target}`"))
                    .at(target.span)
                    .suggest(target, known);
                self.fail(problem.or_help(format!("define it under `[actions.{target}]`")))
            }
            _ => {
                let expr = self.formula(&Node::quoted(target.clone()));
                self.roll_tables(expr)
            }
        };
        if let Type::Row(table) = routine.ty {
            routine = self.cell(routine, table, &Text::new("do", target.span), target.span);
        }
        let arguments = match &routine.op {
            Op::Field(thing, _) if !thing.rolls => vec![(LocalId::IT, (**thing).clone())],
            Op::Lookup(..) | Op::Cell(..) | Op::Const(_) => Vec::new(),
            _ if routine.ty == Type::Steps => {
                self.problems.push(
                    Problem::new(Code::BadStep, "`run` has to name its steps directly")
                        .at(target.span)
                        .help("choose or roll the thing in an earlier step"),
                );
                Vec::new()
            }
            _ => Vec::new(),
        };
        if !matches!(routine.ty, Type::Steps | Type::Unknown) {
            let problem = Problem::new(
                Code::WrongType,
                format!("`{}` is {}, which cannot be run", words::clip(target, 60), routine.ty),
            )
            .at(target.span);
            self.problems
                .push(problem.help(
                    "`run` takes an action, a table with `type = \"steps\"`, or a field whose name starts `on_`",
                ));
        }
        Does::Call { routine, arguments, as_party: false }
    }
}
