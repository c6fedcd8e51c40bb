//! Actions: their requirements, inputs and steps.

use super::{coder, flow};
use crate::compile::declare::actions::in_asking_order;
use crate::compile::fit::coerce;
use crate::compile::formulas::typer::Typer;
use crate::compile::reading::entry::mentions;
use crate::compile::scope::{Local, Scope};
use crate::compile::steps::coder::Coder;
use crate::compile::vocabulary::label;
use crate::compile::{bonuses, naming};
use crate::diagnostic::{Code, Problem, Text};
use crate::game::*;
use crate::ruleset::declarations::{self, Ruleset};

fn require(coder: &mut Coder, action: usize, requirement: &crate::ruleset::Requirement, owner: &Text, inputs: usize) {
    let scope = Scope { locals: coder.typer.draft.scope.locals.clone(), frame: inputs, ..Scope::default() };
    let condition = bonuses::required(coder.typer, requirement, owner, &scope);
    if inputs == 0 {
        coder.typer.draft.game.actions[action].requires.push(condition);
    }
    coder.emit(Does::Require { condition, inputs }, requirement.rule.span, None);
}

fn ask_for(coder: &mut Coder, local: LocalId, name: &Text, input: &declarations::Input, declared: &ActionInput) {
    let ty = &declared.ty;
    if *ty == Type::Steps || !ty.is_numeric() && (input.min.is_some() || input.max.is_some()) {
        coder.typer.draft.problems.push(
            Problem::new(Code::WrongType, format!("an input cannot be {ty} with these keys"))
                .at(name.span)
                .help("only numbers and money have a `min` or `max`"),
        );
    }
    let [min, max] = [&input.min, &input.max].map(|bound| bound.as_ref().map(|bound| coder.typer.typed(bound, ty)));
    let default = input.default.as_ref().map(|default| coder.typer.text_or_formula(default, Some(ty)));
    let options = input.from.as_ref().map(|from| {
        let options = coder.typer.options(from).0;
        let options = coerce::coerce(coder.typer.draft, options, &ty.clone().list());
        coerce::without_dice(coder.typer.draft, options, "")
    });
    let compiled = Input {
        options,
        choice: declared.choice,
        label: label(input.label.as_ref(), name),
        place: Place::Local(local),
        ty: ty.clone(),
        min,
        max,
        default,
    };
    coder.emit(Does::Input(Box::new(compiled)), name.span, Some(name));
    naming::check_local(coder.typer.draft, name);
    coder.typer.draft.scope.locals.push(Local { name: name.clone(), op: Op::Local(local), ty: ty.clone() });
}

pub fn actions(typer: &mut Typer, ruleset: &Ruleset) {
    for (index, (name, action)) in ruleset.actions.iter().enumerate() {
        let (routine, declared) =
            (typer.draft.game.actions[index].routine, typer.draft.game.actions[index].inputs.clone());
        coder::routine(typer, routine, Scope { frame: declared.len(), ..Scope::default() }, |coder| {
            // What can be refused without the inputs is refused before they are asked for.
            let (late, early): (Vec<_>, Vec<_>) = action.requires.iter().partition(|requirement| {
                declared.iter().any(|input| {
                    mentions(&requirement.rule, &input.name)
                        || requirement.message.as_ref().is_some_and(|message| message.contains(&input.name))
                })
            });
            early.into_iter().for_each(|requirement| require(coder, index, requirement, name, 0));
            for (position, (name, input)) in in_asking_order(&action.inputs).into_iter().enumerate() {
                ask_for(coder, LocalId::new(position), name, input, &declared[position]);
            }
            late.into_iter().for_each(|requirement| require(coder, index, requirement, name, declared.len()));
            flow::block(coder, &action.steps);
            // What a level changes is written anew, and needs no room for a tally.
            let is_play = !action.hidden && !crate::diagnostic::Key::same(name, "advance");
            for instruction in coder.code.iter().filter(|_| is_play) {
                if let Does::Assign(Place::Stat(stat), value) = &instruction.does {
                    let stat = &mut coder.typer.draft.game.values[*stat];
                    stat.is_tallied |= value.ty.is_numeric() && stat.set_by.is_empty();
                }
            }
        });
    }
}
