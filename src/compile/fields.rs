//! The fields of items and features. A field has one type, whichever thing it is on.

use super::declare::named_type;
use super::names::property_names;
use super::scope::Scope;
use super::{Compiler, Progress};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{Ruleset, Thing as Declared};
use crate::ruleset::{Node, Step, steps_in};

#[derive(Clone, Debug)]
enum Written {
    Value(Node),
    Steps(Vec<Step>),
}

/// One place where a field is written, and the things that get it from there.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub key: Span,
    written: Written,
    pub things: Vec<ThingId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct FieldState {
    pub definitions: Vec<Definition>,
    pub is_read: bool,
    declared: Option<Type>,
    progress: Progress,
}

/// A field holds no keys of its own, so one that does is meant as a key that things have: `bonuses.AC`.
fn keys_as_field(name: &Text, node: &Node) -> Option<Problem> {
    let first = node.entries().first().filter(|_| !name.key().starts_with("on_"))?;
    let problem = Problem::new(Code::UnknownKey, format!("an item or feature has no group of keys called `{name}`"))
        .at(name.span);
    let readings = [
        ("bonus".to_owned(), "to change the character's values"),
        ("state".to_owned(), "for numbers that each copy keeps"),
    ];
    Some(match crate::diagnostic::closest(name, ["bonus", "state"]) {
        Some(meant) => problem.suggest(name, [meant]),
        None => problem
            .either(name.span, readings)
            .also(format!("a field of your own holds one value, as in `{name}_{} = ...`", first.key)),
    })
}

impl Compiler {
    fn field_id(&mut self, name: &str) -> FieldId {
        *self.known.field_ids.entry(Key::new(name)).or_insert_with(|| {
            self.known.fields.push(FieldState::default());
            self.game.fields.push(Field { name: name.to_owned(), ..Field::default() })
        })
    }

    pub(super) fn declare_built_in_fields(&mut self) {
        let price = if self.game.money.is_some() { Type::Money } else { Type::Unknown };
        let types = [Type::Text, price, Type::Flag, Type::Thing.list(), Type::Steps, Type::Steps, Type::Steps];
        for (name, ty) in FieldId::BUILT_IN.into_iter().zip(types) {
            let field = self.field_id(name);
            self.known.fields[field] = FieldState { declared: Some(ty), is_read: true, ..FieldState::default() };
        }
    }

    /// Notes the fields of one declaration, for those of `things` that take each from it.
    pub(super) fn declare_fields(
        &mut self,
        layer: &Declared,
        at: Span,
        things: &[ThingId],
        taken: &mut rustc_hash::FxHashSet<(ThingId, FieldId)>,
    ) {
        let value = |node: &Node| (node.span, Written::Value(node.clone()));
        let values =
            [layer.note.as_ref(), layer.price.as_deref(), layer.for_sale.as_deref(), layer.contains.as_deref()]
                .map(|node| node.map(value));
        let steps = [&layer.on_gain, &layer.on_use, &layer.on_duplicate]
            .map(|steps| steps.clone().map(|steps| (at, Written::Steps(steps))));
        let mut written: Vec<(FieldId, Span, Written)> = (0..)
            .zip(values.into_iter().chain(steps))
            .filter_map(|(id, found)| found.map(|(key, written)| (FieldId::new(id), key, written)))
            .collect();
        let own = layer.fields.iter().map(|(name, node)| (name, node, false));
        for (name, node, is_state) in own.chain(layer.state.iter().map(|(name, start)| (name, &start.0, true))) {
            let is_new = !self.known.field_ids.contains_key(&name.key());
            let field = self.field_id(name);
            if is_new {
                self.check_name(name);
                self.game.fields[field].is_state = is_state;
            }
            if property_names().any(|known| Key::same(known, name)) || self.game.fields[field].is_state != is_state {
                let problem =
                    Problem::new(Code::DuplicateName, format!("things have another `{name}` already")).at(name.span);
                self.problems.push(problem.help(match &*name.key() {
                    "count" => {
                        "give several with a step such as `{ give = \"3 torch\" }`, or give this field another name"
                    }
                    _ => "give this field another name",
                }));
                self.known.fields[field].is_read = true;
            }
            if let Some(problem) = keys_as_field(name, node) {
                self.known.fields[field].is_read = true;
                self.problems.push(problem);
                continue;
            }
            let is_steps = name.key().starts_with("on_") && !is_state;
            written.push((
                field,
                name.span,
                if is_steps {
                    Written::Steps(steps_in(node, &mut self.problems))
                } else {
                    Written::Value(node.clone())
                },
            ));
        }
        for (field, key, written) in written {
            let things: Vec<ThingId> = things.iter().copied().filter(|&thing| taken.insert((thing, field))).collect();
            for &thing in &things {
                self.game.things[thing].has_state |= self.game.fields[field].is_state;
            }
            self.known.fields[field].definitions.push(Definition { key, written, things });
        }
    }

    pub(super) fn declare_field_types(&mut self, ruleset: &Ruleset) {
        for (name, ty) in ruleset.fields.iter() {
            match self.known.field_ids.get(&name.key()).filter(|field| field.index() >= FieldId::BUILT_IN.len()) {
                Some(&field) => self.known.fields[field].declared = Some(named_type(*ty)),
                None => {
                    let problem =
                        Problem::new(Code::UnknownName, format!("no item or feature has a field `{name}` of your own"))
                            .at(name.span);
                    self.problems.push(
                        problem.suggest(
                            name,
                            self.game.fields.iter().skip(FieldId::BUILT_IN.len()).map(|field| &field.name),
                        ),
                    );
                }
            }
        }
    }

    pub(super) fn mark_field_read(&mut self, name: &Text) -> Option<FieldId> {
        let field = *self.known.field_ids.get(&name.key())?;
        self.known.fields[field].is_read = true;
        if let Some(first) = self.known.fields[field].definitions.first().map(|first| first.key) {
            self.refer(name.span, first);
        }
        Some(field)
    }

    pub(super) fn compile_field(&mut self, field: FieldId, at: Span) {
        let progress = self.known.fields[field].progress;
        match progress {
            Progress::Compiling => self.looped_at = Some(at),
            Progress::Waiting if self.has_room(at) => {
                self.known.fields[field].progress = Progress::Compiling;
                self.compile_definitions(field);
                self.known.fields[field].progress = Progress::Done;
            }
            _ => {}
        }
    }

    fn compile_definitions(&mut self, field: FieldId) {
        let FieldState { definitions, declared, .. } = self.known.fields[field].clone();
        let (mut nodes, mut steps) = (Vec::new(), Vec::new());
        for definition in &definitions {
            match &definition.written {
                Written::Value(node) => nodes.push(node),
                Written::Steps(written) => steps.push((written.clone(), definition.key)),
            }
        }
        let scope = Scope { is_steady: field.index() < FieldId::CONTAINS.index(), ..Scope::about(Type::Thing) };
        let (formulas, ty, rolls) = if !steps.is_empty() || nodes.is_empty() && declared == Some(Type::Steps) {
            (self.step_column(steps, &scope), Type::Steps, false)
        } else {
            self.column(&nodes, &scope, declared, super::entries::Home::Field(self.game.fields[field].name.clone()))
        };
        let is_state = self.game.fields[field].is_state;
        if let (Some(node), true) =
            (nodes.first(), field == FieldId::PRICE && self.game.money.is_none() && !self.loaded.is_partial)
        {
            self.problems.push(
                Problem::new(Code::BadMoney, "this has a price, but the game has no money")
                    .at(node.span)
                    .help("add a [money] section, such as `coins = { gold = 1 }`"),
            );
        }
        if scope.is_steady {
            for &formula in &formulas {
                let body = std::mem::take(&mut self.game.functions[formula].body);
                self.game.functions[formula].body = self.without_dice(body, "");
            }
        }
        // State starts at the roll of its dice, and is a number from then on.
        let ty = if is_state && matches!(ty, Type::Dice | Type::Stat) { Type::Number } else { ty };
        let ty = if let (Type::Link(target), true) = (&ty, is_state) { (**target).clone() } else { ty };
        for &formula in formulas.iter().filter(|_| is_state) {
            let body = std::mem::take(&mut self.game.functions[formula].body);
            let wanted = if ty.is_numeric() || ty == Type::Flag { &ty } else { &Type::Number };
            self.game.functions[formula].body = self.coerce(body, wanted);
        }
        for (definition, &formula) in definitions.iter().zip(&formulas) {
            definition.things.iter().for_each(|&thing| self.game.things[thing].fields.push((field, formula)));
        }
        let compiled = &mut self.game.fields[field];
        (compiled.formulas, compiled.ty, compiled.rolls) = (formulas, ty, rolls && !is_state);
    }
}
