//! The entries of one column, list or field, beside one another.
//!
//! Each entry is read on its own. The entries of one column then need one type, so beside text a
//! number is shown as it is written, a table is rolled, a word in a list stays a word, and whatever
//! else reads two ways is refused.

use super::entry;
use crate::compile::draft::Draft;
use crate::compile::known::Symbol;
use crate::compile::reading::entry::Reading;
use crate::diagnostic::{Code, Key, Problem, Span, Text, is_slip, words};
use crate::formula::{Form, Syntax};
use crate::game::*;
use crate::ruleset::{Kind, Node};

/// An entry, and how it is read.
pub enum Entry<'n> {
    Words(&'n Text),
    /// A cell of a pasted table, and the type of its column.
    Verbatim(&'n Text, Type),
    Formula(&'n Text, Syntax),
    Doubtful(&'n Text, Problem),
    List(Vec<Entry<'n>>, Span),
    /// It can only be a formula, or is of the wrong shape.
    Declared(&'n Node),
}

/// What a column is a part of.
#[derive(Clone)]
pub enum Home {
    Rows,
    /// A table's `list`, by the table's name. It is plain if it has no dice.
    List {
        name: String,
        is_plain: bool,
    },
    Field(String),
}

/// What the entries of one column are compiled beside.
#[derive(Clone, Default)]
pub struct Company {
    /// The first entry that is plain words.
    pub words: Option<Span>,
    pub has_text: bool,
    pub has_lists: bool,
    pub is_inside_list: bool,
    /// Whether its mistakes have been reported at its words.
    pub is_reported: bool,
    /// Nothing for a list that is written where it is used.
    pub home: Option<Home>,
}

impl<'n> Entry<'n> {
    fn leaves<'e>(&'e self, found: &mut Vec<&'e Entry<'n>>) {
        match self {
            Self::List(entries, _) => entries.iter().for_each(|entry| entry.leaves(found)),
            leaf => found.push(leaf),
        }
    }
}

impl Company {
    pub fn inside_list(&self) -> Self {
        Self { has_lists: true, is_inside_list: true, ..self.clone() }
    }
    pub fn declare(&self, problem: Problem) -> Problem {
        let how = match &self.home {
            Some(Home::Rows) => "give the table `type = \"text\"`".to_owned(),
            Some(Home::List { name, .. }) => {
                format!("write the table like `{name} = {{ type = \"text\", list = [...] }}`")
            }
            Some(Home::Field(name)) => {
                format!("add `{name} = \"text\"` under [fields], which is a field's `type = \"text\"`")
            }
            None => return problem,
        };
        problem.also(format!("to keep every entry as it is written, {how}"))
    }
}

/// Whether an entry is shown as it is written when it stands beside text: a figure, or an everyday word
/// that is a name only to rulekit itself or to `--set`.
pub fn is_literal(draft: &Draft, syntax: &Syntax) -> bool {
    match &syntax.form {
        Form::Amounts(amounts) => {
            syntax.is_figure() && amounts.iter().all(|(_, unit)| draft.game.currency.coin(unit).is_some())
        }
        Form::None | Form::Bool(_) => true,
        Form::Name(name) if draft.scope.find(name).is_none() && draft.thing_in_plural(name, name.span).is_none() => {
            match Key::find(&draft.known.symbols, name) {
                Some((Symbol::Value(id), _)) => {
                    matches!(draft.game.values[*id].source, ValueSource::Switch)
                        || *id == ValueId::NAME
                        || Some(*id) == draft.game.money
                }
                symbol => symbol.is_none(),
            }
        }
        _ => syntax.is_figure(),
    }
}

/// Whether an entry is one word, which names something other than a table.
fn is_word(draft: &Draft, syntax: &Syntax) -> bool {
    syntax.name().is_some() && !is_table(draft, syntax)
}

pub fn is_table(draft: &Draft, syntax: &Syntax) -> bool {
    let symbol = syntax.name().and_then(|name| Key::find(&draft.known.symbols, name));
    symbol.is_some_and(|(symbol, _)| matches!(symbol, Symbol::Table(_) | Symbol::List(_)))
}

pub fn read_entry<'n>(draft: &Draft, node: &'n Node, declared: Option<&Type>) -> Entry<'n> {
    match (&node.kind, declared.map(|ty| ty.entry().unwrap_or(ty))) {
        (Kind::List(nodes), _) => {
            Entry::List(nodes.iter().map(|node| read_entry(draft, node, declared)).collect(), node.span)
        }
        (Kind::Verbatim(text), ty) => Entry::Verbatim(text, ty.cloned().unwrap_or(Type::Text)),
        (Kind::Quoted(text) | Kind::Bare(text), Some(Type::Text)) => Entry::Words(text),
        (Kind::Quoted(text) | Kind::Bare(text), None) => match entry::reading(draft, text) {
            Reading::Text | Reading::Figures if matches!(node.kind, Kind::Bare(_)) => Entry::Declared(node),
            Reading::Text | Reading::Figures => Entry::Words(text),
            Reading::Formula(syntax) => Entry::Formula(text, syntax),
            Reading::Doubtful(problem) => Entry::Doubtful(text, problem),
        },
        _ => Entry::Declared(node),
    }
}

/// The entries of one column. Those of a save's custom things follow the ruleset's, and never change how those are read.
pub fn read_column<'n>(draft: &Draft, nodes: &[&'n Node], declared: Option<&Type>) -> Vec<Entry<'n>> {
    let mut entries: Vec<Entry> = nodes.iter().map(|node| read_entry(draft, node, declared)).collect();
    let is_custom = |node: &Node| Some(node.span.file) == draft.loaded.custom;
    if declared.is_none() && nodes.iter().any(|node| is_custom(node)) {
        let (has_own, mut leaves) = (!nodes.iter().all(|node| is_custom(node)), Vec::new());
        entries
            .iter()
            .zip(nodes)
            .filter(|(_, node)| !(has_own && is_custom(node)))
            .for_each(|(entry, _)| entry.leaves(&mut leaves));
        let is_text = leaves.iter().any(|leaf| {
            matches!(
                leaf,
                Entry::Words(_) | Entry::Doubtful(..) | Entry::Formula(_, Syntax { form: Form::Text(_), .. })
            )
        });
        for (entry, node) in entries.iter_mut().zip(nodes).filter(|(_, node)| is_custom(node)) {
            *entry = read_entry(draft, node, Some(if is_text { &Type::Text } else { &Type::Number }));
        }
    }
    entries
}

/// Looks over the entries of one column, and reports the words that are out of place in it.
pub fn company(draft: &mut Draft, entries: &[Entry], home: Option<Home>) -> Company {
    let mut leaves = Vec::with_capacity(entries.len());
    entries.iter().for_each(|entry| entry.leaves(&mut leaves));
    let words: Vec<&Text> =
        leaves.iter().filter_map(|leaf| if let Entry::Words(text) = leaf { Some(*text) } else { None }).collect();
    let formulas =
        || leaves.iter().filter_map(|leaf| if let Entry::Formula(_, syntax) = leaf { Some(syntax) } else { None });
    let mut company = Company {
        words: words.first().map(|text| text.span),
        has_text: !words.is_empty() || formulas().any(|syntax| matches!(syntax.form, Form::Text(_))),
        has_lists: entries.iter().any(|entry| matches!(entry, Entry::List(..))),
        is_inside_list: false,
        is_reported: false,
        home,
    };
    let Some(other) = formulas()
        .find(|syntax| !matches!(syntax.form, Form::Text(_)) && (!is_literal(draft, syntax) || syntax.is_figure()))
    else {
        return company;
    };
    let clashes = |syntax: &&Syntax| {
        !is_literal(draft, syntax)
            && !is_table(draft, syntax)
            && (matches!(syntax.form, Form::Name(_) | Form::Amounts(_) | Form::Tag(_))
                || matches!(syntax.form, Form::Dice(_) | Form::Binary(..)) && syntax.has_dice())
    };
    // Either side of a clash could be the mistake. The count only decides which one is pointed at.
    let (clash, are_odd) = (formulas().find(clashes), formulas().filter(clashes).count() >= words.len());
    if clash.is_some() && !are_odd || clash.is_none() && !other.is_figure() {
        return company;
    }
    for word in words.into_iter().take(crate::limits::PROBLEMS) {
        let problem = match (slip_in(draft, word, clash.is_some()), clash) {
            (Some(meant), _) => Problem::new(Code::UnknownName, format!("there is nothing called `{word}`"))
                .label(word.span, "not defined")
                .label(clash.unwrap_or(other).span, "this entry is not text")
                .suggest(word, [meant]),
            (None, Some(clash)) => Problem::new(
                Code::TwoReadings,
                format!("`{}` is text, but other entries beside it are not", words::clip(word, 60)),
            )
            .label(word.span, if crate::formula::is_name(word) { "nothing has this name" } else { "text" })
            .label(clash.span, "not text")
            .help("if they are all text, put the others in single quotes, or in `{...}` to work them out"),
            _ => continue,
        };
        let problem = if clash.is_none() { or_text(draft, problem, word, &company) } else { company.declare(problem) };
        company.is_reported = true;
        if !(draft.is_excused(word) && draft.problems.errors() > 0) {
            draft.problems.push(problem);
        }
    }
    company
}

/// The name that a word is nearly. Beside numbers alone, only a value could have been meant.
fn slip_in(draft: &Draft, word: &Text, among_names: bool) -> Option<String> {
    let things = draft
        .game
        .things
        .iter()
        .filter(|thing| among_names && draft.can_see(thing.span, word.span))
        .map(|thing| &*thing.id);
    let is_near =
        |known: &&str| is_slip(word, known) && word.len() > 3 || among_names && Key::loose(word) == Key::loose(known);
    let is_lone = word.split(' ').count() <= 3;
    draft
        .value_names()
        .chain(things)
        .chain(["none", "true", "false"])
        .filter(|_| is_lone)
        .filter(is_near)
        .min()
        .map(str::to_owned)
}

/// Adds to a problem how its entry is written as text.
pub fn or_text(draft: &Draft, problem: Problem, text: &Text, company: &Company) -> Problem {
    let spelling = words::quoted(&format!("'{}'", text.trim()));
    let problem = match text.contains('\'') || text.len() > 200 {
        true => problem,
        false => problem
            .also(format!("if it is text, write `{spelling}`"))
            .fix(draft.game.sources.with_quotes(text.span), spelling),
    };
    company.declare(problem)
}

pub fn is_as_written(draft: &Draft, syntax: &Syntax, company: &Company) -> bool {
    let is_shown = match syntax.name() {
        Some(_) => {
            company.words.is_some() && (is_literal(draft, syntax) || company.is_inside_list && is_word(draft, syntax))
        }
        None => company.has_text && is_literal(draft, syntax),
    };
    is_shown && !company.is_reported
}
