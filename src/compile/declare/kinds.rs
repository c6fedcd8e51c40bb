//! Kinds of party member.

use crate::compile::draft::Draft;
use crate::compile::naming;
use crate::compile::vocabulary::label;
use crate::diagnostic::{Code, Problem};
use crate::game::*;
use crate::limits::{self};
use crate::ruleset::declarations::Ruleset;

pub fn declare_kinds(draft: &mut Draft, ruleset: &Ruleset) {
    for id in ["party", "character"] {
        let create = draft.game.routines.push(Routine::default());
        add_kind(draft, id, label(None, id), None, create);
    }
    draft.game.on_retire = (!ruleset.party.on_retire.is_empty()).then(|| draft.game.routines.push(Routine::default()));
    for (id, kind) in ruleset.kinds.iter() {
        naming::check_name(draft, id);
        if draft.game.kinds.len() > limits::KINDS {
            return draft
                .problems
                .push(Problem::over_limit("there are too many kinds of member", limits::KINDS, "kind").at(id.span));
        }
        if draft.game.kind(id).is_some() {
            draft.problems.push(
                Problem::new(Code::DuplicateName, format!("`{id}` is one of rulekit's own kinds"))
                    .at(id.span)
                    .help("give this kind another name"),
            );
        }
        let stats =
            kind.stats.as_ref().map(|names| names.iter().filter_map(|name| naming::stat_named(draft, name)).collect());
        let has_own_steps = kind.steps.is_some() || stats.is_some();
        let create = if has_own_steps {
            draft.game.routines.push(Routine::default())
        } else {
            draft.game.kinds[KindId::CHARACTER].create
        };
        add_kind(draft, id, label(kind.name.as_ref(), id), stats, create);
    }
}

fn add_kind(draft: &mut Draft, id: &str, name: String, stats: Option<Vec<ValueId>>, create: RoutineId) {
    let id_text = draft.game.heap.add(Object::Text(id.into()));
    draft.game.kinds.push(MemberKind {
        id: id.to_owned(),
        id_text,
        name,
        stats,
        create,
        blank: Vec::new(),
        computed_starts: Vec::new(),
    });
}
