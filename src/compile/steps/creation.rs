//! How each kind of member is made.

use super::{coder, flow};
use crate::compile::formulas::typer::Typer;
use crate::compile::scope::Scope;
use crate::diagnostic::Span;
use crate::game::*;
use crate::ruleset::Step;
use crate::ruleset::declarations::Ruleset;

pub fn creation(typer: &mut Typer, ruleset: &Ruleset) {
    let character = typer.draft.game.kinds[KindId::CHARACTER].create;
    creation_routine(typer, character, &ruleset.create.steps);
    coder::routine(typer, typer.draft.game.kinds[KindId::PARTY].create, Scope::default(), |coder| {
        flow::block(coder, &ruleset.party.create.steps)
    });
    if let Some(routine) = typer.draft.game.on_retire {
        coder::routine(typer, routine, Scope::default(), |coder| flow::block(coder, &ruleset.party.on_retire));
    }
    for (id, kind) in ruleset.kinds.iter() {
        if let Some(create) = typer
            .draft
            .game
            .kind(id)
            .filter(|id| id.index() > 1)
            .map(|id| typer.draft.game.kinds[id].create)
            .filter(|&create| create != character)
        {
            creation_routine(typer, create, kind.steps.as_deref().unwrap_or_default());
        }
    }
}

/// Any member can be given a name, whether or not the ruleset asks for one.
fn creation_routine(typer: &mut Typer, routine: RoutineId, steps: &[Step]) {
    coder::routine(typer, routine, Scope::default(), |coder| {
        flow::block(coder, steps);
        if coder.code.iter().all(|instruction| instruction.does.choice() != Some(ChoiceId::NAME)) {
            let span = Span::new(coder.typer.draft.loaded.top, 0..0);
            let (options, default) = (
                coder.typer.draft.list_const([], Type::Text, span),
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
                is_open: true,
                worded: None,
                formulas: Vec::new(),
                why_not: None,
                repeats: false,
                wishes: false,
                may_require: false,
                into: Place::Stat(ValueId::NAME),
            };
            coder.emit(Does::Choose(Box::new(choose)), span, None);
        }
    });
}

pub fn deferred_steps(typer: &mut Typer) {
    for (routine, steps, scope) in std::mem::take(&mut typer.deferred) {
        coder::routine(typer, routine, scope, |coder| flow::block(coder, &steps));
    }
}
