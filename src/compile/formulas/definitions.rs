//! Formulas and fields, each compiled when it is first needed, and the types of stats.

use crate::compile::fit::{coerce, lists};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::{Declaration, Definition, FieldState, Progress, Written};
use crate::compile::reading::company::Home;
use crate::compile::scope::Scope;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::ruleset::Formula;

impl Typer<'_> {
    pub fn value_type(&mut self, id: ValueId, at: Span) -> Type {
        let progress = self.draft.known.values[id].progress;
        match progress {
            Progress::Compiling => self.looped_at = Some(at),
            Progress::Waiting if self.has_room(at) => {
                self.draft.known.values[id].progress = Progress::Compiling;
                let declaration = self.draft.known.values[id].declaration.clone();
                self.draft.game.values[id].ty = match (&*declaration, self.draft.game.values[id].formula()) {
                    (Declaration::Formula(formula), Some(function)) => self.derive(id, function, formula),
                    _ => self.start_type(id).unwrap_or_else(|| {
                        self.draft.known.values[id].is_guess = true;
                        if self.starts_empty(id) { Type::Text.list() } else { Type::Number }
                    }),
                };
                self.draft.known.values[id].progress = Progress::Done;
            }
            _ => {}
        }
        self.draft.game.values[id].ty.clone()
    }

    fn derive(&mut self, id: ValueId, function: FunctionId, formula: &Formula) -> Type {
        self.fill(function, Scope { is_steady: true, ..Scope::default() }, |typer| {
            let expr = typer.formula(formula);
            let name = typer.draft.game.values[id].name.clone();
            coerce::without_dice(typer.draft, expr, &name)
        });
        let Function { body, signed, .. } = &self.draft.game.functions[function];
        self.draft.game.values[id].signed |= *signed;
        body.ty.clone()
    }

    /// Whether a stat starts as a list with nothing in it.
    pub fn starts_empty(&self, id: ValueId) -> bool {
        let start = self.draft.known.values[id].declaration.stat().and_then(|stat| stat.start.as_ref());
        start.is_some_and(|start| start.list().is_empty() || start.text().is_some_and(|text| text.trim() == "[]"))
    }

    fn start_type(&mut self, id: ValueId) -> Option<Type> {
        let declaration = self.draft.known.values[id].declaration.clone();
        let start = declaration.stat()?.start.as_ref()?;
        let (start, _) = self.within(Scope::default(), |typer| {
            let start = typer.text_or_formula(start, None);
            lists::not_a_plain_list(typer.draft, start)
        });
        Some(start.ty).filter(|ty| *ty != Type::None && ty.entry() != Some(&Type::None))
    }

    /// The type of a stat that a step sets to a value of type `assigned`.
    pub fn learn_type(&mut self, id: ValueId, assigned: &Type, at: Span) -> Type {
        let is_telling =
            !matches!(assigned, Type::Unknown | Type::None | Type::Steps) && assigned.entry() != Some(&Type::None);
        if self.draft.known.values[id].progress == Progress::Waiting && is_telling && self.start_type(id).is_none() {
            self.draft.known.values[id].progress = Progress::Done;
            self.draft.game.values[id].ty = assigned.clone();
        }
        let known = self.value_type(id, at);
        let is_declared = self.draft.known.values[id].declaration.stat().is_some_and(|stat| stat.type_name.is_some());
        let is_guess = self.draft.known.values[id].is_guess;
        self.draft.known.values[id].is_guess &= !is_telling;
        let widens = known == Type::Number
            && matches!(assigned, Type::Decimal | Type::Money)
            && self.starts_at_number(id, assigned);
        if is_telling && known != *assigned && (is_guess || widens) && !is_declared && !self.draft.is_typed {
            self.corrections.entry(id).or_insert_with(|| assigned.clone());
        }
        known
    }

    /// `start = 0` does not rule out money or decimals, where a step that set a number would.
    fn starts_at_number(&self, id: ValueId, assigned: &Type) -> bool {
        let is_plain_money = *assigned == Type::Money && !self.draft.game.currency.has_several_coins();
        !is_plain_money
            && !self.draft.known.hints.contains_key(&id)
            && self.draft.known.values[id].declaration.stat().is_some_and(|stat| stat.start.is_some())
    }

    /// A stat that is first set through a choice takes its type from that.
    pub fn learn_types_through(&mut self, stat: &Expr, assigned: &Type, at: Span) {
        let Op::Local(local) = stat.op else { return };
        let stats = self
            .draft
            .scope
            .options_of(local)
            .and_then(|options| self.draft.game.constant_list(options.unfiltered()))
            .unwrap_or_default()
            .to_vec();
        for stat in stats.into_iter().filter(|&stat| stat >= 0) {
            self.learn_type(ValueId::of(stat), assigned, at);
        }
    }

    pub fn compile_field(&mut self, field: FieldId, at: Span) {
        let progress = self.draft.known.fields[field].progress;
        match progress {
            Progress::Compiling => self.looped_at = Some(at),
            Progress::Waiting if self.has_room(at) => {
                self.draft.known.fields[field].progress = Progress::Compiling;
                self.compile_definitions(field);
                self.draft.known.fields[field].progress = Progress::Done;
            }
            _ => {}
        }
    }

    fn compile_definitions(&mut self, field: FieldId) {
        let FieldState { definitions, declared, .. } = &self.draft.known.fields[field];
        let (definitions, declared) = (definitions.clone(), declared.clone());
        let is_stat = declared == Some(Type::Stat);
        let (mut nodes, mut steps) = (Vec::with_capacity(definitions.len()), Vec::new());
        for definition in definitions.iter() {
            match &definition.written {
                Written::Value(node) => nodes.push(node),
                Written::Fixed(_) => {}
                Written::Steps(written) => steps.push((written.clone(), definition.key)),
            }
        }
        let scope = Scope { is_steady: field.index() < FieldId::CONTAINS.index(), ..Scope::about(Type::Thing) };
        let (formulas, ty, rolls) = if !steps.is_empty() || nodes.is_empty() && declared == Some(Type::Steps) {
            (self.step_column(steps, &scope), Type::Steps, false)
        } else {
            self.column(&nodes, &scope, declared, Home::Field(self.draft.game.fields[field].name.clone()))
        };
        let is_state = self.draft.game.fields[field].is_state;
        let mut written = formulas.into_iter();
        let formula = |definition: &Definition| match definition.written {
            Written::Fixed(value) => {
                Some(self.function_of(Expr::constant(value, ty.clone(), definition.key), scope.frame))
            }
            _ => written.next(),
        };
        let mut formulas = Vec::with_capacity(definitions.len());
        formulas.extend(definitions.iter().filter_map(formula));
        if let (Some(node), true) =
            (nodes.first(), field == FieldId::PRICE && self.draft.game.money.is_none() && !self.draft.loaded.is_partial)
        {
            self.draft.problems.push(
                Problem::new(Code::BadMoney, "this has a price, but the game has no money")
                    .at(node.span)
                    .help("add a [money] section, such as `coins = { gold = 1 }`"),
            );
        }
        if scope.is_steady {
            for &formula in &formulas {
                let body = std::mem::take(&mut self.draft.game.functions[formula].body);
                self.draft.game.functions[formula].body = coerce::without_dice(self.draft, body, "");
            }
        }
        // State starts at the roll of its dice, and is a number from then on.
        let ty = if is_state && matches!(ty, Type::Dice | Type::Stat) && !is_stat { Type::Number } else { ty };
        let ty = if let (Type::Link(target), true) = (&ty, is_state) { (**target).clone() } else { ty };
        for &formula in formulas.iter().filter(|_| is_state) {
            let body = std::mem::take(&mut self.draft.game.functions[formula].body);
            let can_be_kept = ty.is_numeric()
                || matches!(ty, Type::Flag | Type::Text | Type::Thing | Type::Stat)
                || self.draft.game.own_state.has(field);
            let wanted = if can_be_kept { &ty } else { &Type::Number };
            self.draft.game.functions[formula].body = coerce::coerce(self.draft, body, wanted);
        }
        for (definition, &formula) in definitions.iter().zip(&formulas) {
            definition.things.iter().for_each(|&thing| self.draft.game.things[thing].fields.push((field, formula)));
        }
        let compiled = &mut self.draft.game.fields[field];
        (compiled.formulas, compiled.ty, compiled.rolls) = (formulas, ty, rolls && !is_state);
    }
}
