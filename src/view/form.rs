//! An action as a form, with its options and bounds as they stand for one member.

use std::borrow::Cow;

use serde::Serialize;

use super::topic::Meant;
use crate::diagnostic::{Report, words};
use crate::eval::{Evaluator, conditions, describe};
use crate::game::*;
use crate::play::{ADVANCE, Character};
use crate::value::UNSET;

/// An action, ready to be filled in.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionForm {
    /// What [`Command::Do`](crate::Command::Do) takes.
    pub name: String,
    /// As a player reads it.
    pub title: String,
    /// One line on what it does.
    pub about: String,
    /// Why the member cannot do it now.
    pub barred: Option<String>,
    /// Whether it needs an option that differs from one member to another.
    pub has_options: bool,
    /// The inputs that can be given beforehand. Any others are asked for.
    pub fields: Vec<FormField>,
}

/// An input of an [`ActionForm`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FormField {
    /// What it is answered by.
    pub name: String,
    /// As a player reads it.
    pub label: String,
    /// Whether it can be left out.
    pub has_default: bool,
    /// What it then is, where that is known beforehand.
    pub default: Option<String>,
    /// What it takes.
    #[serde(flatten)]
    pub takes: Entering,
}

/// What a [`FormField`] takes.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "takes", rename_all = "snake_case")]
pub enum Entering {
    /// Yes or no.
    Flag {
        /// Whether it is yes when it is left out.
        is_on: bool,
    },
    /// One of some options.
    Pick {
        /// Those that are open.
        options: Vec<Pickable>,
    },
    /// The one option that the form is about.
    Fixed {
        /// What it is answered with.
        answer: String,
    },
    /// A number.
    Number {
        /// Its bounds in words, if it has any.
        range: String,
        /// Whether it can be below 0.
        is_signed: bool,
        /// Whether it can have a fraction.
        is_decimal: bool,
    },
    /// An amount of money.
    Money,
    /// Dice, such as `2d6`.
    Dice,
    /// Anything else.
    Text,
}

/// An option of a [`FormField`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pickable {
    /// What it is answered with.
    pub answer: String,
    /// As on the sheet.
    pub name: String,
    /// What it does.
    pub note: String,
}

/// An action's inputs, worked out as far as they can be before it runs.
pub(super) struct Opened<'g> {
    pub action: &'g Action,
    inputs: Vec<Known<'g>>,
    barred: Option<String>,
}

struct Known<'g> {
    input: Cow<'g, Input>,
    default: Option<i64>,
    options: Option<Vec<i64>>,
}

/// Whether a formula needs no dice and no other input.
fn is_known(expr: &Expr, action: &Action) -> bool {
    !expr.rolls && !expr.any(|part| matches!(part.op, Op::Local(local) if local.index() < action.inputs.len()))
}

fn known(eval: &mut Evaluator, action: &Action, expr: Option<&Expr>) -> Option<i64> {
    let expr = expr.filter(|expr| is_known(expr, action))?;
    eval.in_routine(action.routine, &[], |eval| eval.value_of(expr).ok())
}

/// The stat that an action always starts by choosing, as if it were an input.
fn first_choice(game: &Game, routine: RoutineId, depth: usize) -> Option<Input> {
    let code = &game.routines[routine].code;
    let first =
        code.iter().position(|step| matches!(step.does, Does::Choose(_) | Does::Call { .. } | Does::Focus(_)))?;
    let may_skip =
        |step: &Instruction| matches!(&step.does, Does::Branch { controls, .. } if controls.contains(&first));
    match &code.get(first).filter(|_| !code.iter().any(may_skip))?.does {
        Does::Call { routine, as_party: false, .. } if depth < 2 => {
            first_choice(game, RoutineId::of(routine.as_const()?), depth + 1)
        }
        Does::Choose(choose)
            if choose.ty == Type::Stat && choose.count.is_none() && choose.default.is_none() && !choose.optional =>
        {
            let Choose { choice, label, into, ty, options, .. } = (**choose).clone();
            let options = game.constant_list(&options).is_some().then_some(options);
            options.is_some().then_some(Input {
                choice,
                label,
                place: into,
                ty,
                min: None,
                max: None,
                options,
                default: None,
            })
        }
        _ => None,
    }
}

/// Why the first of some conditions that fails does so. One that cannot be worked out yet is left to the action.
fn unmet(eval: &mut Evaluator, mut all: impl Iterator<Item = Condition>, inputs: &[i64]) -> Option<String> {
    let fails = |condition: &Condition| {
        !eval.game().functions[condition.rule].body.rolls && eval.call(condition.rule, inputs).is_ok_and(|met| met == 0)
    };
    let failing = all.find(fails)?;
    conditions::need_in_words(eval, failing, inputs).ok()
}

impl<'g> Opened<'g> {
    fn new(eval: &mut Evaluator<'g>, action: &'g Action) -> Self {
        eval.work = 0;
        let code = eval.game().routines[action.routine].code.iter();
        let inputs = code.filter_map(|step| if let Does::Input(input) = &step.does { Some(&**input) } else { None });
        let inputs = inputs.map(Cow::Borrowed).chain(first_choice(eval.game(), action.routine, 0).map(Cow::Owned));
        let open = |input: Cow<'g, Input>| {
            let options = input.options.as_ref().filter(|options| is_known(options, action));
            let options = options.and_then(|list| eval.in_routine(action.routine, &[], |eval| eval.list(list).ok()));
            Known {
                default: known(eval, action, input.default.as_ref()),
                options: options.map(|list| list.to_vec()),
                input,
            }
        };
        let inputs: Vec<Known> = inputs.map(open).collect();
        let lacking = inputs
            .iter()
            .find(|known| known.input.default.is_none() && known.options.as_ref().is_some_and(Vec::is_empty));
        let barred = unmet(eval, action.requires.iter().copied(), &[])
            .or_else(|| lacking.map(|known| format!("there is no {} to choose", known.input.label.to_lowercase())));
        Self { action, inputs, barred }
    }

    /// Every action that is for the subject's kind.
    pub fn all(eval: &mut Evaluator<'g>) -> Vec<Self> {
        let (game, kind) = (eval.game(), eval.world.member().kind);
        game.open_actions()
            .filter(|action| action.kinds.contains(&kind))
            .map(|action| Self::new(eval, action))
            .collect()
    }

    /// The input that has to be given and can be this, and the option that it then is.
    pub fn taking(&self, eval: &Evaluator, meant: Meant) -> Option<(usize, i64)> {
        let option_of = |(place, Known { input, options, .. }): (usize, &Known)| {
            let exact = |option: &&i64| meant != Meant::Other && Meant::of_entry(**option, &input.ty) == meant;
            let found = match (options, meant) {
                (Some(options), Meant::Thing(thing)) if input.ty == Type::Thing => {
                    let as_pattern = |option: &&i64| {
                        **option == ThingId::of(thing).value()
                            || thing >> 32 == 0 && eval.world.same(**option, thing, &Type::Thing)
                    };
                    options.iter().find(exact).or_else(|| options.iter().find(as_pattern)).copied()
                }
                (Some(options), _) if input.ty != Type::Thing => options.iter().find(exact).copied(),
                _ => None,
            };
            Some((place, found?))
        };
        self.inputs.iter().enumerate().filter(|(_, known)| known.input.default.is_none()).find_map(option_of)
    }

    /// Whether an input's options are the same for every member, as against what this one has.
    pub fn takes_any(&self, game: &Game, place: usize) -> bool {
        self.inputs[place].input.options.as_ref().is_some_and(|options| game.constant_list(options).is_some())
    }

    /// Whether every input but one can be left out.
    pub fn needs_only(&self, place: usize) -> bool {
        self.inputs.iter().enumerate().all(|(other, known)| other == place || known.input.default.is_some())
    }

    /// Why it cannot be done with one input given and the others left out.
    pub fn barred_with(&self, eval: &mut Evaluator, (place, option): (usize, i64)) -> Option<String> {
        let given =
            |(other, known): (usize, &Known)| if other == place { option } else { known.default.unwrap_or(UNSET) };
        let inputs: Vec<i64> = self.inputs.iter().enumerate().map(given).collect();
        let opening = eval.game().routines[self.action.routine].code.iter().map_while(|step| match step.does {
            Does::Require { condition, inputs } => Some((inputs > 0).then_some(condition)),
            Does::Input(_) => Some(None),
            _ => None,
        });
        self.barred.clone().or_else(|| unmet(eval, opening.flatten().filter(|_| !inputs.contains(&UNSET)), &inputs))
    }

    /// Whether it has the name of a value, as an action that rolls for that value may.
    pub fn is_named_after(&self, game: &Game, meant: Meant) -> bool {
        matches!(meant, Meant::Value(value) if game.value(&self.action.name) == Some(value))
    }

    /// Whether it can be done now with no input given.
    pub fn is_ready(&self) -> bool {
        self.barred.is_none() && self.needs_only(usize::MAX)
    }

    pub fn is_advance(&self) -> bool {
        crate::diagnostic::Key::same(&self.action.name, ADVANCE)
    }

    /// Whether it takes an amount, as against only options.
    pub fn takes_amount(&self) -> bool {
        self.inputs
            .iter()
            .any(|Known { input, .. }| input.ty.is_numeric() && input.default.is_none() && input.options.is_none())
    }

    pub fn answer(&self, eval: &Evaluator, (place, option): (usize, i64)) -> (String, String) {
        let input = &self.inputs[place].input;
        (eval.game().choices[input.choice].name.clone(), eval.world.answer_for(option, &input.ty))
    }

    fn entering(&self, eval: &mut Evaluator, Known { input, default, options }: &Known) -> Option<Entering> {
        let ty = &input.ty;
        let pickable = |eval: &mut Evaluator, option: i64| {
            let offer = describe::offer(eval, option, ty);
            Pickable { answer: eval.world.answer_for(option, ty), name: offer.name, note: offer.note }
        };
        Some(match (options, ty) {
            (Some(options), _) if options.is_empty() => return None,
            (Some(options), _) => {
                Entering::Pick { options: options.iter().map(|&option| pickable(eval, option)).collect() }
            }
            (None, _) if input.options.is_some() && input.default.is_none() => return None,
            (None, Type::Flag) if default.is_some() || input.default.is_none() => {
                Entering::Flag { is_on: default.is_some_and(|on| on != 0) }
            }
            (None, Type::Flag) => Entering::Pick { options: vec![pickable(eval, 1), pickable(eval, 0)] },
            (None, Type::Member) => {
                let members: Vec<MemberId> = eval.world.run.active().collect();
                Entering::Pick { options: members.into_iter().map(|member| pickable(eval, member.value())).collect() }
            }
            (None, Type::Number | Type::Decimal) => {
                let [min, max] = [&input.min, &input.max].map(|bound| known(eval, self.action, bound.as_ref()));
                let range = match [min, max].map(|bound| bound.map(|bound| eval.world.show(bound, ty))) {
                    [Some(min), Some(max)] => format!("{min} to {max}"),
                    [Some(min), None] if min != "0" => format!("at least {min}"),
                    [None, Some(max)] => format!("at most {max}"),
                    _ => String::new(),
                };
                Entering::Number { range, is_signed: min.is_none_or(|min| min < 0), is_decimal: *ty == Type::Decimal }
            }
            (None, Type::Money) => Entering::Money,
            (None, Type::Dice) => Entering::Dice,
            (None, _) => Entering::Text,
        })
    }

    /// With `given`, that input is settled.
    pub fn form(&self, eval: &mut Evaluator, given: Option<(usize, i64)>) -> ActionForm {
        let field = |(place, known): (usize, &Known)| {
            let takes = match given.filter(|&(settled, _)| settled == place) {
                Some(given) => Entering::Fixed { answer: self.answer(eval, given).1 },
                None => self.entering(eval, known)?,
            };
            Some(FormField {
                name: eval.game().choices[known.input.choice].name.clone(),
                label: words::title(&known.input.label),
                has_default: known.input.default.is_some(),
                default: known.default.map(|default| eval.world.show(default, &known.input.ty)),
                takes,
            })
        };
        let fields = self.inputs.iter().enumerate().filter_map(field).collect();
        let barred = given.map_or_else(|| self.barred.clone(), |given| self.barred_with(eval, given));
        ActionForm { fields, barred, ..self.heading() }
    }

    /// Without its fields.
    pub fn heading(&self) -> ActionForm {
        let Action { name, about, .. } = self.action;
        ActionForm {
            name: name.clone(),
            title: words::title(name),
            about: about.clone(),
            barred: self.barred.clone(),
            has_options: self.inputs.iter().any(|known| known.input.options.is_some() && known.input.default.is_none()),
            fields: Vec::new(),
        }
    }
}

impl Character<'_, '_> {
    /// The actions that are for this kind of member, without their fields.
    pub fn forms(&mut self) -> Vec<ActionForm> {
        Opened::all(self.eval()).iter().map(Opened::heading).collect()
    }

    /// One action, with its fields.
    pub fn form(&mut self, action: &str) -> Result<ActionForm, Report> {
        let (action, eval) = (self.party.game().action_named(action)?, self.eval());
        Ok(Opened::new(eval, action).form(eval, None))
    }
}
