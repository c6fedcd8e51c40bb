//! Tables, by name.

use crate::compile::declare::rows::is_plain_list;
use crate::compile::draft::Draft;
use crate::compile::known::{Progress, Symbol, TableState};
use crate::compile::naming;
use crate::game::*;
use crate::ruleset::declarations::Ruleset;

pub fn declare_tables(draft: &mut Draft, ruleset: &Ruleset) {
    for (name, table) in ruleset.tables.iter() {
        let id = draft.game.tables.push(Table {
            name: name.to_string(),
            span: name.span,
            signed: table.signed,
            ..Table::default()
        });
        draft.known.tables.push(TableState { declaration: table.clone(), progress: Progress::Waiting });
        naming::add_symbol(draft, name, if is_plain_list(table) { Symbol::List(id) } else { Symbol::Table(id) });
    }
}
