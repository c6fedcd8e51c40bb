//! What a ruleset has.

use serde::Serialize;

use crate::compile::Rules;
use crate::diagnostic::Text;
use crate::eval::World;
use crate::game::*;
use crate::ruleset::declarations::Derived;
use crate::steps::options;

/// The names that a ruleset has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// The game's name.
    pub name: String,
    /// One line on what it is.
    pub about: String,
    /// What can be answered in advance when characters are made.
    pub choices: Vec<ChoiceInfo>,
    /// Stats and formulas, in the order of the sheet.
    pub values: Vec<Definition>,
    /// Formulas that take inputs.
    pub functions: Vec<Definition>,
    /// Named dice.
    pub rolls: Vec<Definition>,
    /// What can happen in play.
    pub actions: Vec<ActionInfo>,
    /// An assignment that suits this game, as an example.
    pub assignment: String,
    /// The ids of the items.
    pub items: Vec<String>,
    /// The kinds of member other than a player's character.
    pub kinds: Vec<String>,
    /// The ids of the features.
    pub features: Vec<String>,
}

/// A choice or switch.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChoiceInfo {
    /// What it is answered by.
    pub name: String,
    /// What it takes, in words.
    pub options: String,
}

/// A stat, formula or roll.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Definition {
    /// As formulas call it.
    pub name: String,
    /// As the sheet calls it.
    pub label: String,
    /// Whether it is the whole party's.
    pub is_shared: bool,
    /// As it is written. A stat has none.
    pub formula: Option<String>,
    /// The same in words, or in the author's `wording`.
    pub words: Option<String>,
    /// Whether it is only a helper, which players need not know.
    pub is_hidden: bool,
}

/// Something that can happen in play.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionInfo {
    /// What [`Command::Do`](crate::Command::Do) takes.
    pub name: String,
    /// One line on what it does.
    pub about: String,
    /// Its inputs in the order that they are asked for, and then the words that its steps ask for.
    pub inputs: Vec<InputInfo>,
}

/// A value that is given with an action.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct InputInfo {
    /// What it is answered by.
    pub name: String,
    /// Whether it can be left out.
    pub has_default: bool,
}

fn action_info(game: &Game, action: &Action) -> ActionInfo {
    let (mut asked, mut may_be_skipped) = (indexmap::IndexMap::new(), false);
    for instruction in &game.routines[action.routine].code {
        may_be_skipped |= matches!(instruction.does, Does::Branch { .. });
        if let Does::Choose(choose) = &instruction.does
            && choose.is_open
            && game.constant_list(&choose.options).is_some_and(<[i64]>::is_empty)
        {
            let has_default = may_be_skipped || choose.optional || choose.default.is_some();
            asked
                .entry(choose.choice)
                .or_insert(InputInfo { name: game.choices[choose.choice].name.clone(), has_default });
        }
    }
    let input = |input: &ActionInput| InputInfo { name: input.name.clone(), has_default: input.has_default };
    ActionInfo {
        name: action.name.clone(),
        about: action.about.clone(),
        inputs: action.inputs.iter().map(input).chain(asked.into_values()).collect(),
    }
}

/// A formula or roll in the author's `wording`, or else in rulekit's.
pub(super) fn in_words(game: &Game, derived: &Derived) -> String {
    match derived.wording.as_ref().filter(|wording| !wording.is_empty()) {
        Some(wording) => wording.to_string(),
        None => derived
            .formula
            .text()
            .map_or_else(|| game.sources.quote(derived.formula.span), |text| crate::eval::prose::formula(game, text)),
    }
}

fn choices(game: &Game) -> Vec<ChoiceInfo> {
    let (world, mut found) = (World::new(game), indexmap::IndexMap::<ChoiceId, indexmap::IndexSet<String>>::new());
    for step in [KindId::CHARACTER, KindId::PARTY].into_iter().flat_map(|kind| game.creation_questions(kind)) {
        if let Some(choice) = step.does.choice() {
            found.entry(choice).or_default().insert(options::describe_choice(&world, &step.does));
        }
    }
    let choice = |(choice, options): (ChoiceId, indexmap::IndexSet<String>)| ChoiceInfo {
        name: game.choices[choice].name.clone(),
        options: Vec::from_iter(options).join("\nor: "),
    };
    let switches = game.stats().filter(|(_, stat)| matches!(stat.source, ValueSource::Switch));
    let switches = switches
        .map(|(_, switch)| ChoiceInfo { name: switch.name.clone(), options: format!("yes or no: {}", switch.label) });
    found.into_iter().map(choice).chain(switches).collect()
}

impl Rules {
    /// One line on what the game is.
    pub fn about(&self) -> &str {
        &self.game().about
    }

    /// All that can be named in commands.
    pub fn contents(&self) -> Contents {
        let (game, declared) = (self.game(), &self.loaded().ruleset);
        let in_words = |derived: &Derived| in_words(game, derived);
        let value = |&id: &ValueId| {
            let ValueDef { name, label, owner, .. } = &game.values[id];
            let formula =
                game.values[id].formula().map(|formula| game.sources.quote(game.functions[formula].body.span));
            let words = declared.formulas.get(name).map(in_words);
            let is_hidden = game.values[id].is_hidden;
            Definition {
                name: name.clone(),
                label: label.clone(),
                is_shared: *owner == Owner::Party,
                formula,
                words,
                is_hidden,
            }
        };
        let written = |(name, derived): &(Text, Derived)| Definition {
            name: name.to_string(),
            label: derived.label.as_ref().unwrap_or(name).to_string(),
            is_shared: false,
            formula: Some(game.sources.quote(derived.formula.span)),
            words: Some(in_words(derived)),
            is_hidden: derived.hidden,
        };
        let things =
            |is_item| game.things.iter().filter(move |thing| thing.is_item() == is_item).map(|thing| thing.id.clone());
        let stat = game
            .money
            .or(game
                .layout
                .order
                .iter()
                .copied()
                .find(|stat| stat.index() < game.stat_count && game.values[*stat].ty == Type::Number))
            .map_or("stat", |stat| &game.values[stat].name);
        Contents {
            name: game.name.clone(),
            about: game.about.clone(),
            choices: choices(game),
            values: game.layout.order[1..].iter().map(value).collect(),
            functions: declared.formulas.iter().filter(|(name, _)| name.contains('(')).map(written).collect(),
            rolls: declared.rolls.iter().map(written).collect(),
            actions: game.open_actions().map(|action| action_info(game, action)).collect(),
            assignment: format!("{stat} += {}", game.money.map_or("1".to_owned(), |_| game.currency.spell(20))),
            items: things(true).collect(),
            kinds: game.kinds.iter().skip(2).map(|kind| kind.id.clone()).collect(),
            features: things(false).collect(),
        }
    }
}
