//! `rulekit list`.

use std::path::PathBuf;

use super::{Done, disk, output};
use crate::compile::Rules;
use crate::eval::{Luck, Machine};
use crate::game::*;
use crate::play::Party;
use crate::ruleset::bundled_names;
use crate::sheet::{WIDTH, columns, wrap};

#[derive(clap::Args, Debug)]
pub struct List {
    /// A ruleset file, or the name of a bundled one
    ruleset: Option<PathBuf>,
}

type Rows = Vec<Vec<String>>;

fn section(title: &str, rows: &Rows) -> Vec<String> {
    let lines = columns(rows, WIDTH - 2, &[]).into_iter().map(|line| format!("  {line}"));
    if rows.is_empty() { Vec::new() } else { [String::new(), title.to_owned()].into_iter().chain(lines).collect() }
}

impl List {
    pub fn run(&self) -> Done {
        let Some(ruleset) = &self.ruleset else {
            let row = |name: &str| {
                Rules::bundled(name)
                    .map(|rules| vec![name.to_owned(), format!("{}\n{}", rules.name(), rules.game().about)])
            };
            return output::print_lines(columns(&bundled_names().map(row).collect::<Result<Rows, _>>()?, WIDTH, &[]));
        };
        let rules = disk::load(ruleset)?;
        let (game, declared) = (rules.game(), &rules.loaded().ruleset);
        let mut machine = Party::empty(game, Luck::default())?.machine;
        let value = |&id: &ValueId| {
            let value = &game.values[id];
            let formula =
                value.formula().map(|formula| format!("= {}", game.sources.quote(game.functions[formula].body.span)));
            vec![
                value.name.clone(),
                if value.owner == Owner::Party { format!("{} (party)", value.label) } else { value.label.clone() },
                formula.unwrap_or_default(),
            ]
        };
        let written = |(name, derived): &(crate::diagnostic::Text, crate::ruleset::declarations::Derived)| {
            vec![name.to_string(), game.sources.quote(derived.formula.span)]
        };
        let functions: Rows = declared.formulas.iter().filter(|(name, _)| name.contains('(')).map(written).collect();
        let things = |is_item: bool| {
            wrap(
                &game
                    .things
                    .iter()
                    .filter(|thing| thing.is_item() == is_item)
                    .map(|thing| &*thing.id)
                    .collect::<Vec<_>>()
                    .join(", "),
                WIDTH - 2,
                "",
            )
            .into_iter()
            .filter(|line| !line.is_empty())
            .map(|line| vec![line])
            .collect()
        };
        let sections = [
            wrap(format!("{}\n{}", game.name, game.about).trim(), WIDTH, ""),
            section("Choices, for --set", &choices(&mut machine)),
            section("Values", &game.layout.order[1..].iter().map(value).collect()),
            section("Functions", &functions),
            section("Rolls", &declared.rolls.iter().map(written).collect()),
            section("Actions", &action_rows(game)),
            section("Items", &things(true)),
            section("Features", &things(false)),
        ];
        output::print_lines(sections.concat())
    }
}

fn choices(machine: &mut Machine) -> Rows {
    let game = machine.game;
    let mut rows: indexmap::IndexMap<ChoiceId, String> = Default::default();
    for instruction in
        [KindId::CHARACTER, KindId::PARTY].into_iter().flat_map(|kind| game.instructions_from(game.kinds[kind].create))
    {
        if let Some(choice) = instruction.does.choice().filter(|choice| !rows.contains_key(choice)) {
            rows.insert(choice, machine.describe_choice(&instruction.does));
        }
    }
    let switches = game
        .stats()
        .filter(|(_, stat)| matches!(stat.source, ValueSource::Switch))
        .map(|(_, switch)| vec![switch.name.clone(), format!("yes or no: {}", switch.label)]);
    rows.into_iter().map(|(choice, options)| vec![game.choices[choice].name.clone(), options]).chain(switches).collect()
}

fn action_rows(game: &Game) -> Rows {
    let row = |action: &Action| {
        let inputs: String = action
            .inputs
            .iter()
            .map(|input| if input.has_default { format!(" [{}=]", input.name) } else { format!(" {}=", input.name) })
            .collect();
        vec![format!("{}{inputs}", action.name), action.about.clone()]
    };
    game.open_actions().map(row).collect()
}

pub fn actions(game: &Game) -> Vec<String> {
    let example = game.money.or(game.layout.order.get(1).copied()).map_or("stat", |stat| &game.values[stat].name);
    let amount = if game.money.is_some() { game.currency.spell(20) } else { "1".to_owned() };
    let mut lines = columns(&action_rows(game), WIDTH, &[]);
    lines.push(format!("\nA stat can also be set directly, as in \"{example} += {amount}\"."));
    lines
}
