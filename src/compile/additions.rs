//! Compiles what a person types against finished rules. That gives new rules, and the old stay as they were.

use std::sync::Arc;

use super::Rules;
use super::draft::Draft;
use super::formulas::typer::Typer;
use super::rules::Finished;
use super::scope::Scope;
use crate::compile::fit::{build, coerce};
use crate::compile::steps::{coder, flow};
use crate::diagnostic::{Report, Span, Text};
use crate::game::{FunctionId, Game, RoutineId, Type};
use crate::ruleset::Step;

/// Rules that are being added to. They are copied at the first addition, if anyone else has them.
pub struct Additions(Rules);

impl Rules {
    /// These rules with some additions, and what making those gave.
    pub(crate) fn with<T, E>(self, add: impl FnOnce(&mut Additions) -> Result<T, E>) -> Result<(Self, T), E> {
        let mut additions = Additions(self);
        let added = add(&mut additions)?;
        Ok((additions.0, added))
    }

    /// These rules with a formula that has been typed. See [`Additions::formula`].
    pub(crate) fn with_formula(self, text: &str, wanted: Option<&Type>) -> Result<(Self, FunctionId), Report> {
        self.with(|additions| additions.typed_formula("the formula", text, wanted))
    }
}

impl Additions {
    /// The rules so far.
    pub fn rules(&self) -> &Rules {
        &self.0
    }

    pub fn game(&self) -> &Game {
        self.0.game()
    }

    pub fn store_as(&mut self, id: &str, stored: String) {
        let game = &mut Arc::make_mut(&mut self.0.0).game;
        game.thing(id).into_iter().for_each(|thing| game.things[thing].stored_as = Some(stored.clone()));
    }

    /// `name` says where the text was typed.
    fn typed(&mut self, name: &str, text: &str) -> Text {
        Text::new(
            text,
            Span::new(Arc::make_mut(&mut self.0.0).game.sources.add(name, text.to_owned(), None), 0..text.len()),
        )
    }

    fn compile<T>(&mut self, compile: impl FnOnce(&mut Typer) -> T) -> Result<T, Report> {
        use std::mem::take;
        let Finished { game, known, usage, loaded, .. } = Arc::make_mut(&mut self.0.0);
        let mut draft = Draft {
            game: take(game),
            known: take(known),
            usage: take(usage),
            loaded: loaded.clone(),
            is_typed: true,
            ..Draft::default()
        };
        let compiled = compile(&mut Typer::new(&mut draft));
        (*game, *known, *usage) = (draft.game, draft.known, draft.usage);
        match draft.problems.errors() {
            0 => Ok(compiled),
            _ => Err(Report { sources: game.sources.clone(), problems: draft.problems.sorted() }),
        }
    }

    /// Compiles a formula, which may roll. With no type its dice and tables are rolled, and with
    /// [`Type::Unknown`] it is left as it is.
    pub fn formula(&mut self, text: &Text, wanted: Option<&Type>) -> Result<FunctionId, Report> {
        self.function(text, wanted, true)
    }

    /// Compiles what is given for an action's input.
    pub fn input(&mut self, name: &str, text: &str, ty: &Type) -> Result<FunctionId, Report> {
        let text = self.typed(name, text);
        self.function(&text, Some(ty), false)
    }

    fn function(&mut self, text: &Text, wanted: Option<&Type>, is_shown: bool) -> Result<FunctionId, Report> {
        self.compile(|typer| {
            typer.draft.is_shown = is_shown;
            let function = typer.function(Scope::default(), |typer| {
                let expr = typer.parsed(text);
                match wanted {
                    Some(ty) => coerce::coerce(typer.draft, expr, ty),
                    None => coerce::settle(typer.draft, expr),
                }
            });
            if build::is_sum_of_dice(typer.draft, &typer.draft.game.functions[function].body) {
                typer.draft.game.sums_of_dice.insert(function);
            }
            function
        })
    }

    pub fn typed_formula(&mut self, name: &str, text: &str, wanted: Option<&Type>) -> Result<FunctionId, Report> {
        let text = self.typed(name, text);
        self.formula(&text, wanted)
    }

    /// Compiles what `rulekit roll` is given. The modifier is added to a table's dice.
    pub fn shown(&mut self, text: &str, modifier: i64) -> Result<super::table_roll::Shown, Report> {
        let text = self.typed("the formula", text);
        self.compile(|typer| {
            typer.draft.is_shown = true;
            super::table_roll::compile(typer, &text, modifier)
        })
    }

    pub fn assignment(&mut self, text: &str) -> Result<RoutineId, Report> {
        let step = Step::Assignment(self.typed("the assignment", text));
        self.compile(|typer| {
            let routine = typer.draft.game.routines.push(Default::default());
            coder::routine(typer, routine, Scope::default(), |coder| flow::block(coder, &[step]));
            routine
        })
    }
}
