//! Local names, and what is known of them.

use std::sync::Arc;

use crate::diagnostic::{Key, Span, Text};
use crate::game::*;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub locals: Vec<Local>,
    pub frame: usize,
    /// The stat being assigned, whose name then means its stored value.
    pub assigning: Option<Op>,
    /// What each `let` was first given, and what each choice or `each` goes through.
    pub first_values: Vec<(LocalId, Arc<Expr>)>,
    pub options: Vec<(LocalId, Arc<Expr>)>,
    /// For each `let` that names a stat, the local that has the stat's value at that step.
    pub snapshots: Vec<(LocalId, LocalId)>,
    /// Whether dice are refused here, so that none are suggested.
    pub is_steady: bool,
    /// Whether dice in text are rolled.
    pub rolls_text: bool,
    /// A count that is only compared with 0.
    pub only_whether: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Text,
    /// A local, or a constant.
    pub op: Op,
    pub ty: Type,
}

impl Scope {
    /// A scope whose first local is `it`.
    pub fn about(ty: Type) -> Self {
        let mut scope = Self::default();
        scope.bind(Text::new("it", Span::default()), ty);
        scope
    }

    /// Forgets all that has been bound since it was a copy of `start`, and gives the frame that it had come to.
    pub fn rewind_to(&mut self, start: &Self) -> usize {
        self.locals.truncate(start.locals.len());
        self.first_values.truncate(start.first_values.len());
        self.options.truncate(start.options.len());
        self.snapshots.truncate(start.snapshots.len());
        std::mem::replace(&mut self.frame, start.frame)
    }

    pub fn temporary(&mut self) -> LocalId {
        self.frame += 1;
        LocalId::new(self.frame - 1)
    }

    pub fn bind(&mut self, name: Text, ty: Type) -> LocalId {
        let local = self.temporary();
        self.locals.push(Local { name, op: Op::Local(local), ty });
        local
    }

    pub fn first_value(&self, local: LocalId) -> Option<&Expr> {
        self.first_values.iter().rfind(|(known, _)| *known == local).map(|(_, value)| &**value)
    }

    pub fn options_of(&self, local: LocalId) -> Option<&Expr> {
        self.options.iter().rfind(|(known, _)| *known == local).map(|(_, options)| &**options)
    }

    pub fn find(&self, name: &str) -> Option<&Local> {
        self.locals.iter().rev().find(|local| Key::same(&local.name, name))
    }
}
