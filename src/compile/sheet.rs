//! The `[sheet]` section.

use super::naming;
use crate::compile::fit::{coerce, links};
use crate::compile::formulas::typer::Typer;
use crate::compile::scope::Scope;
use crate::compile::vocabulary::Want;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{Section, Sheet};

/// `Label: text`, split at the first colon that is outside the holes.
fn labelled(text: &Text) -> Option<(String, Text)> {
    let (label, rest) = text.split_once(':').filter(|(label, _)| !label.contains('{'))?;
    Some((label.trim().to_owned(), text.part(rest)))
}

pub fn layout(typer: &mut Typer, sheet: &Sheet) {
    let [title, subtitle, line, glance] = [&sheet.title, &sheet.subtitle, &sheet.line, &sheet.glance]
        .map(|text| text.as_ref().map(|text| typer.steady_text(Scope::default(), text)));
    let mut sections: Vec<SectionLayout> =
        sheet.sections.iter().filter_map(|section| lay_out_section(typer, section)).collect();
    let mut order: indexmap::IndexSet<ValueId> = [ValueId::NAME].into();
    for section in &sections {
        match &section.content {
            Content::Scores { scores, .. } => order.extend(scores),
            Content::Values(lines) => order
                .extend(lines.iter().filter_map(|line| if let Line::Value(value) = line { Some(value) } else { None })),
            _ => {}
        }
    }
    order.extend(typer.draft.game.values.indices());
    if sheet.sections.is_empty() {
        let lines = order
            .iter()
            .skip(1)
            .filter(|&&value| {
                typer.draft.game.values[value].owner == Owner::Member && !typer.draft.game.values[value].is_hidden
            })
            .map(|&value| Line::Value(value))
            .collect();
        let kinds: Vec<KindId> = typer.draft.game.kinds.indices().skip(1).collect();
        let section = |title: &str, content| SectionLayout {
            title: title.to_owned(),
            when: None,
            kinds: kinds.clone(),
            content,
            blank: None,
            new_page: false,
        };
        let features = Expr::new(Op::Gather(Gathering::Features), Type::Thing.list(), Span::default());
        let features = Content::List {
            list: typer.function(Scope::default(), |_| features),
            columns: Vec::new(),
            sort: None,
            beside: None,
        };
        sections = vec![
            section("Values", Content::Values(lines)),
            section("Features", features),
            section("Story", Content::Story),
        ];
    }
    typer.draft.game.layout = Layout { title, subtitle, line, glance, sections, order: order.into_iter().collect() };
}

fn lay_out_section(typer: &mut Typer, section: &Section) -> Option<SectionLayout> {
    let title = section.title.as_deref().unwrap_or_default().to_owned();
    let parts = [
        !section.scores.is_empty(),
        !section.values.is_empty(),
        section.list.is_some(),
        !section.text.is_empty(),
        section.story,
    ];
    let strays = section.beside.is_some() && !parts[0] && !(parts[2] && section.columns.is_empty())
        || (!section.columns.is_empty() || section.sort.is_some()) && !parts[2]
        || section.before.is_some()
        || section.after.is_some();
    let count = parts.iter().filter(|&&part| part).count();
    if count > 1 || count == 0 && section.blank.is_none() || strays {
        let problem = Problem::new(Code::MissingKey, "a sheet section shows one kind of thing");
        let first =
            section.title.as_ref().or(section.scores.first()).or(section.values.first()).or(section.text.first());
        let problem = problem.at(first.map_or(Span::new(typer.draft.loaded.top, 0..0), |text| text.span));
        if typer.draft.problems.errors() == 0 || parts.contains(&true) {
            typer.draft.problems.push(problem.help("give it one of `scores` (with `beside`), `values`, `list` (with `sort`, and `beside` or `columns`), `text`, `story` or `blank`"));
        }
        return None;
    }
    let content = if let Some(list) = &section.list {
        list_section(typer, list, section)
    } else if parts[0] {
        let scores: Vec<ValueId> = section.scores.iter().filter_map(|name| shown_value(typer, name)).collect();
        let beside = section.beside.as_ref().map(|beside| typer.steady_text(Scope::about(Type::Stat), beside));
        if let Some((beside, other)) = section.beside.as_ref().zip(
            scores
                .iter()
                .map(|&score| &typer.draft.game.values[score])
                .find(|score| !matches!(score.ty, Type::Number | Type::Unknown)),
        ) {
            typer.draft.problems.push(
                Problem::new(
                    Code::WrongType,
                    format!("`beside` needs whole numbers, and `{}` is {}", other.name, other.ty),
                )
                .at(beside.span)
                .help("show that value in a section of its own"),
            );
        }
        Content::Scores { scores, beside }
    } else if parts[1] {
        Content::Values(section.values.iter().filter_map(|line| lay_out_line(typer, line)).collect())
    } else if !section.story {
        Content::Text(section.text.iter().map(|text| typer.steady_text(Scope::default(), text)).collect())
    } else {
        Content::Story
    };
    let when = section.when.as_ref().map(|when| typer.steady(Scope::default(), when, &Type::Flag));
    let kinds = if section.kinds.is_empty() {
        typer.draft.game.kinds.indices().skip(1).collect()
    } else {
        naming::kinds_named(typer.draft, &section.kinds)
    };
    let blank = section.blank.as_ref().map(|blank| typer.steady(Scope::default(), blank, &Type::Number));
    Some(SectionLayout { title, when, kinds, content, blank, new_page: section.new_page })
}

fn shown_value(typer: &mut Typer, name: &Text) -> Option<ValueId> {
    let value = typer.draft.game.value(name);
    match value {
        Some(value) => typer.draft.refer(name.span, typer.draft.game.values[value].span),
        None if crate::formula::is_name(name) && !typer.draft.knows_exactly(name, name) => {
            drop(naming::unknown_name(typer.draft, name, Want::Any))
        }
        None if typer.draft.is_excused(&name.replace([' ', '-'], "_")) && typer.draft.problems.errors() > 0 => {}
        None => {
            let problem = Problem::new(Code::UnknownName, format!("`{name}` is not the name of a stat or formula"))
                .at(name.span)
                .suggest(name, typer.draft.game.values.iter().map(|value| &value.name));
            typer
                .draft
                .problems
                .push(problem.or_help(format!("under `values`, a line of your own is written \"Label: {{{name}}}\"")));
        }
    }
    value
}

fn lay_out_line(typer: &mut Typer, line: &Text) -> Option<Line> {
    match labelled(line) {
        Some((label, text)) => Some(Line::Written(label, typer.steady_text(Scope::default(), &text))),
        None => shown_value(typer, line).map(Line::Value),
    }
}

fn list_section(typer: &mut Typer, list: &crate::ruleset::Formula, section: &Section) -> Content {
    let list = typer.function(Scope::default(), |typer| {
        let (list, _) = typer.options(list);
        let list = links::through_links(typer.draft, list);
        coerce::without_dice(typer.draft, list, "")
    });
    let scope = Scope::about(typer.draft.game.functions[list].body.ty.entry().cloned().unwrap_or_default());
    let column = |column: &Text| {
        let (heading, text) = labelled(column).unwrap_or_else(|| (String::new(), column.clone()));
        (heading, typer.steady_text(scope.clone(), &text))
    };
    let columns = section.columns.iter().map(column).collect();
    let sort = section.sort.as_ref().map(|sort| {
        typer.function(Scope { is_steady: true, ..scope.clone() }, |typer| {
            let key = typer.formula(sort);
            let key = if matches!(key.ty, Type::Text | Type::Thing | Type::Flag) {
                key
            } else {
                coerce::numeric(typer.draft, key)
            };
            coerce::without_dice(typer.draft, key, "")
        })
    });
    let beside = section.beside.as_ref().map(|beside| typer.steady_text(scope.clone(), beside));
    Content::List { list, columns, sort, beside }
}
