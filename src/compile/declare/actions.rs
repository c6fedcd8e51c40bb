//! Actions, and their inputs.

use crate::compile::draft::Draft;
use crate::compile::naming;
use crate::compile::reading::entry::mentions;
use crate::compile::vocabulary::named_type;
use crate::diagnostic::{Problem, Text};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::Map;
use crate::ruleset::declarations::{self, Ruleset};

/// An input whose bounds or default use another comes after it. Otherwise those that must be given come first.
pub fn in_asking_order(inputs: &Map<declarations::Input>) -> Vec<&(Text, declarations::Input)> {
    let (mut waiting, mut ordered): (Vec<_>, Vec<_>) = (inputs.iter().take(limits::INPUTS).collect(), Vec::new());
    waiting.sort_by_key(|(_, input)| input.default.is_some());
    while !waiting.is_empty() {
        let is_ready = |(_, input): &&(Text, declarations::Input)| {
            ![&input.min, &input.max, &input.default, &input.from]
                .into_iter()
                .flatten()
                .any(|formula| waiting.iter().any(|(name, _)| mentions(formula, name)))
        };
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

pub fn declare_actions(draft: &mut Draft, ruleset: &Ruleset) {
    for (name, action) in ruleset.actions.iter() {
        naming::check_name(draft, name);
        if action.inputs.len() > limits::INPUTS {
            draft
                .problems
                .push(Problem::over_limit("this action has too many inputs", limits::INPUTS, "input").at(name.span));
        }
        let input = |(name, input): &(Text, declarations::Input)| ActionInput {
            name: name.to_string(),
            ty: match (input.type_name, input.default.as_ref().and_then(|default| default.text()).map(|text| &**text)) {
                (Some(name), _) => named_type(name),
                (None, Some("true" | "false")) => Type::Flag,
                (None, _) if input.from.is_some() => Type::Thing,
                (None, _) => Type::Number,
            },
            has_default: input.default.is_some(),
            choice: draft.choice(name),
        };
        let inputs = in_asking_order(&action.inputs).into_iter().map(input).collect();
        let (routine, kinds) =
            (draft.game.routines.push(Routine::default()), naming::kinds_named(draft, &action.kinds));
        let about = action.about.as_deref().unwrap_or_default().to_owned();
        draft.known.action_ids.insert(name.key(), draft.game.actions.len());
        draft.game.actions.push(Action {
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
