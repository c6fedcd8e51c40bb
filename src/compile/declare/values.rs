//! Stats, formulas and functions.

use std::sync::Arc;

use crate::compile::draft::Draft;
use crate::compile::known::{Declaration, Progress, Symbol, Template, ValueState};
use crate::compile::naming;
use crate::compile::vocabulary::{label, named_type};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::formula::{self, Binary, Form, Syntax};
use crate::game::*;
use crate::ruleset::declarations::{Derived, Ruleset, Stat, TypeName};
use crate::value::Comparison;

pub fn needs_stat(body: &Syntax, input: &str) -> bool {
    let is_input = |syntax: &Syntax| syntax.name().is_some_and(|name| Key::same(name, input));
    body.any(&mut |part| match &part.form {
        Form::Call(callee, arguments) => {
            callee.name().is_some_and(|name| Key::same(name, "base")) && arguments.iter().any(is_input)
        }
        Form::Field(owner, _) => is_input(owner),
        Form::Binary(Binary::In, sides) => is_input(&sides[0]),
        Form::Binary(Binary::Compare(Comparison::Equal | Comparison::NotEqual), sides) => {
            sides.iter().any(is_input) && sides.iter().any(|side| matches!(side.form, Form::Field(..)))
        }
        _ => false,
    })
}

pub fn declare_values(draft: &mut Draft, ruleset: &Ruleset) {
    let own = |name: &str, ty| {
        let declared = ruleset.stats.iter().find(|(written, _)| &*written.key() == name).cloned();
        let (name, stat) = declared.unwrap_or_else(|| (Text::new(name, Span::default()), Stat::default()));
        (name, Stat { type_name: Some(ty), ..stat })
    };
    let (name, stat) = own("name", TypeName::Text);
    add_stat(draft, &name, &stat, Owner::Member);
    if ruleset.money.is_some() {
        let (name, stat) = own("money", TypeName::Money);
        draft.game.money = Some(add_stat(draft, &name, &stat, Owner::Member));
    }
    let built_in = draft.game.value_ids.clone();
    for (name, stat) in ruleset.stats.iter().filter(|(name, _)| !built_in.contains_key(&name.key())) {
        add_stat(draft, name, stat, Owner::Member);
    }
    for (name, stat) in ruleset.party.stats.iter() {
        add_stat(draft, name, stat, Owner::Party);
    }
    for (name, label) in ruleset.switches.iter() {
        if matches!(&**label, "true" | "false") {
            let problem = Problem::new(
                Code::NoEffect,
                format!("`{label}` would only be the label of `{name}`, which starts off"),
            )
            .at(label.span);
            draft.problems.push(problem.help(format!(
                "give it a label in words; for a rule that is always on, move it to [formulas] as `{name} = true`"
            )));
        }
        let switch = add_stat(
            draft,
            name,
            &Stat { label: Some(label.clone()), type_name: Some(TypeName::Flag), ..Stat::default() },
            Owner::Party,
        );
        draft.game.values[switch].source = ValueSource::Switch;
    }
    draft.game.stat_count = draft.game.values.len();
    for (name, derived) in ruleset.formulas.iter() {
        if name.contains('(') {
            add_template(draft, name, derived, false);
        } else {
            add_formula(draft, name, derived);
        }
    }
    for (name, derived) in ruleset.rolls.iter() {
        add_template(draft, name, derived, true);
    }
}

fn add_value(draft: &mut Draft, name: &Text, value: ValueDef, declaration: Declaration) -> ValueId {
    let progress = if value.ty == Type::Unknown { Progress::Waiting } else { Progress::Done };
    let id = draft.game.values.push(value);
    draft.known.values.push(ValueState { declaration: Arc::new(declaration), progress, is_guess: false });
    draft.game.value_ids.entry(name.key()).or_insert(id);
    naming::add_symbol(draft, name, Symbol::Value(id));
    id
}

fn add_stat(draft: &mut Draft, name: &Text, stat: &Stat, owner: Owner) -> ValueId {
    let ty = stat
        .type_name
        .map(named_type)
        .map(|ty| if stat.start.as_ref().is_some_and(|start| start.is_list()) { ty.list() } else { ty })
        .or(stat.boxes.as_ref().map(|_| Type::Number))
        .or_else(|| draft.known.hints.get(&draft.game.values.next_idx()).cloned())
        .unwrap_or_default();
    if ty == Type::Steps {
        draft.problems.push(
            Problem::new(Code::WrongType, "a stat cannot hold steps").at(name.span).help("put them in an action"),
        );
    }
    let value = bare_value(name, stat.label.as_ref(), ValueSource::Stat(Bounds::default()));
    let ticks = stat.boxes.as_ref().map(|_| draft.plain_count(stat.ticks.as_ref(), "ticks"));
    if let (Some(stray), None) = (&stat.ticks, ticks) {
        draft.problems.push(
            Problem::new(Code::NoEffect, "there are no boxes for these ticks").at(stray.span).help("add `boxes = 10`"),
        );
    }
    let value = ValueDef { ty, owner, ticks, signed: stat.signed, is_hidden: stat.hidden, ..value };
    let stat = as_bounds(draft, stat);
    add_value(draft, name, value, Declaration::Stat(Box::new(stat)))
}

/// A track goes from 0 to its number of boxes, and starts empty.
fn as_bounds(draft: &mut Draft, stat: &Stat) -> Stat {
    let Some(boxes) = &stat.boxes else { return stat.clone() };
    if let Some(bound) = stat.min.as_ref().or(stat.max.as_ref()) {
        let problem = Problem::new(Code::NoEffect, "a track goes from 0 to its number of boxes").at(bound.span);
        draft.problems.push(problem.help("keep `boxes`, or `min` and `max`"));
    }
    let zero = crate::ruleset::Formula(crate::ruleset::Node::quoted(Text::new("0", boxes.span)).into());
    Stat { start: stat.start.clone().or(Some(zero.clone())), min: Some(zero), max: Some(boxes.clone()), ..stat.clone() }
}

/// Every ladder that is written, with the name of its value or roll.
pub fn ladders(ruleset: &Ruleset) -> impl Iterator<Item = (&Text, &Text)> {
    let stats = ruleset.stats.iter().chain(ruleset.party.stats.iter()).map(|(name, stat)| (name, &stat.ladder));
    let derived = ruleset.formulas.iter().chain(ruleset.rolls.iter()).map(|(name, derived)| (name, &derived.ladder));
    stats.chain(derived).filter_map(|(name, ladder)| Some((name, ladder.as_ref()?)))
}

pub fn declare_ladders(draft: &mut Draft, ruleset: &Ruleset) {
    for (name, ladder) in ladders(ruleset) {
        if let Some(value) = draft.game.value(name) {
            draft.game.values[value].ladder = naming::table_named(draft, ladder);
        }
    }
}

/// Finds the named rolls that things have bonuses to.
pub fn declare_boosted_rolls(draft: &mut Draft, ruleset: &Ruleset) {
    let things = ruleset.items.iter().chain(ruleset.features.iter()).chain(ruleset.every.iter());
    for (target, _) in things.flat_map(|(_, thing)| thing.bonus.iter()) {
        if let Some((Symbol::Template(template), name)) = Key::find(&draft.known.symbols, target)
            && let template @ Template { may_roll: true, boosted: None, .. } = &mut draft.known.templates[*template]
        {
            let roll = draft.game.rolls.push(BoostedRoll { name: name.to_string(), bonuses: Vec::new() });
            template.boosted = Some((roll, target.span));
        }
    }
}

fn add_formula(draft: &mut Draft, name: &Text, derived: &Derived) {
    naming::require_formula(draft, name, &derived.formula, "formula");
    let source = ValueSource::Formula(draft.game.functions.push(Function::default()));
    let value = bare_value(name, derived.label.as_ref(), source);
    let value = ValueDef { signed: derived.signed, is_hidden: derived.hidden, ..value };
    add_value(draft, name, value, Declaration::Formula(derived.formula.clone()));
}

fn bare_value(name: &Text, written_label: Option<&Text>, source: ValueSource) -> ValueDef {
    ValueDef {
        name: name.to_string(),
        label: label(written_label, name),
        span: name.span,
        ty: Type::Unknown,
        signed: false,
        owner: Owner::Member,
        source,
        is_plain: false,
        is_tallied: false,
        ladder: None,
        ticks: None,
        is_hidden: false,
        set_by: Vec::new(),
        bonuses: Vec::new(),
    }
}

fn add_template(draft: &mut Draft, key: &Text, derived: &Derived, may_roll: bool) {
    naming::require_formula(draft, key, &derived.formula, "formula");
    let (name, inputs) = key.split_once('(').unwrap_or((key, ")"));
    if !inputs.trim_end().ends_with(')') {
        draft.problems.push(
            Problem::new(Code::UnclosedBracket, "this bracket is never closed")
                .at(key.span)
                .write(key.span, format!("{key})")),
        );
    }
    let inputs: Vec<Text> = inputs
        .trim_end()
        .trim_end_matches(')')
        .split(',')
        .filter(|input| !input.trim().is_empty())
        .map(|input| key.part(input))
        .collect();
    let body = derived.formula.text().filter(|_| !inputs.is_empty()).and_then(|body| formula::parse(body).ok());
    let needs_stat = inputs.iter().map(|input| body.as_ref().is_some_and(|body| needs_stat(body, input))).collect();
    naming::add_symbol(draft, &key.part(name), Symbol::Template(draft.known.templates.len()));
    draft.known.templates.push(Template {
        key: key.clone(),
        inputs,
        needs_stat,
        body: body.map(Arc::new),
        derived: Arc::new(derived.clone()),
        may_roll,
        boosted: None,
        instances: Vec::new(),
        compiling: None,
    });
}
