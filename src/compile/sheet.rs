//! The `[sheet]` section.

use super::Compiler;
use super::names::Want;
use super::scope::Scope;
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::declarations::{Section, Sheet};

/// `Label: text`, split at the first colon that is outside the holes.
fn labelled(text: &Text) -> Option<(String, Text)> {
    let (label, rest) = text.split_once(':').filter(|(label, _)| !label.contains('{'))?;
    Some((label.trim().to_owned(), text.part(rest)))
}

impl Compiler {
    pub(super) fn layout(&mut self, sheet: &Sheet) {
        let [title, subtitle, line] = [&sheet.title, &sheet.subtitle, &sheet.line]
            .map(|text| text.as_ref().map(|text| self.steady_text(Scope::default(), text)));
        let mut sections: Vec<SectionLayout> =
            sheet.sections.iter().filter_map(|section| self.section(section)).collect();
        let mut order: indexmap::IndexSet<ValueId> = [ValueId::NAME].into();
        for section in &sections {
            match &section.content {
                Content::Scores { scores, .. } => order.extend(scores),
                Content::Values(lines) => order.extend(
                    lines.iter().filter_map(|line| if let Line::Value(value) = line { Some(value) } else { None }),
                ),
                _ => {}
            }
        }
        order.extend(self.game.values.indices());
        if sheet.sections.is_empty() {
            let lines = order
                .iter()
                .skip(1)
                .filter(|&&value| self.game.values[value].owner == Owner::Member)
                .map(|&value| Line::Value(value))
                .collect();
            let kinds: Vec<KindId> = self.game.kinds.indices().skip(1).collect();
            let section = |title: &str, content| SectionLayout {
                title: title.to_owned(),
                when: None,
                kinds: kinds.clone(),
                content,
            };
            let features = Expr::new(Op::Gather(Gathering::Features), Type::Thing.list(), Span::default());
            let features =
                Content::List { list: self.function(Scope::default(), |_| features), columns: Vec::new(), sort: None };
            sections = vec![
                section("Values", Content::Values(lines)),
                section("Features", features),
                section("Story", Content::Story),
            ];
        }
        self.game.layout = Layout { title, subtitle, line, sections, order: order.into_iter().collect() };
    }

    fn section(&mut self, section: &Section) -> Option<SectionLayout> {
        let title = section.title.as_deref().unwrap_or_default().to_owned();
        let parts = [
            !section.scores.is_empty(),
            !section.values.is_empty(),
            section.list.is_some(),
            !section.text.is_empty(),
            section.story,
        ];
        let strays = section.beside.is_some() && !parts[0]
            || (!section.columns.is_empty() || section.sort.is_some()) && !parts[2]
            || section.before.is_some()
            || section.after.is_some();
        if parts.iter().filter(|&&part| part).count() != 1 || strays {
            let problem = Problem::new(Code::MissingKey, "a sheet section shows one kind of thing");
            let first =
                section.title.as_ref().or(section.scores.first()).or(section.values.first()).or(section.text.first());
            let problem = problem.at(first.map_or(Span::new(self.loaded.top, 0..0), |text| text.span));
            if self.problems.errors() == 0 || parts.contains(&true) {
                self.problems.push(problem.help("give it one of `scores` (with `beside`), `values`, `list` (with `columns` and `sort`), `text` or `story`"));
            }
            return None;
        }
        let content = if let Some(list) = &section.list {
            self.list_section(list, section)
        } else if parts[0] {
            let scores: Vec<ValueId> = section.scores.iter().filter_map(|name| self.shown_value(name)).collect();
            let beside = section.beside.as_ref().map(|beside| self.steady_text(Scope::about(Type::Stat), beside));
            if let Some((beside, other)) = section.beside.as_ref().zip(
                scores
                    .iter()
                    .map(|&score| &self.game.values[score])
                    .find(|score| !matches!(score.ty, Type::Number | Type::Unknown)),
            ) {
                self.problems.push(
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
            Content::Values(section.values.iter().filter_map(|line| self.line(line)).collect())
        } else if parts[3] {
            Content::Text(section.text.iter().map(|text| self.steady_text(Scope::default(), text)).collect())
        } else {
            Content::Story
        };
        let when = section.when.as_ref().map(|when| self.steady(Scope::default(), when, &Type::Flag));
        let kinds = if section.kinds.is_empty() {
            self.game.kinds.indices().skip(1).collect()
        } else {
            self.kinds_named(&section.kinds)
        };
        Some(SectionLayout { title, when, kinds, content })
    }

    fn shown_value(&mut self, name: &Text) -> Option<ValueId> {
        let value = self.game.value(name);
        match value {
            Some(value) => self.refer(name.span, self.game.values[value].span),
            None if crate::formula::is_name(name) && !self.knows_exactly(name, name) => {
                drop(self.unknown_name(name, Want::Any))
            }
            None if self.is_excused(&name.replace([' ', '-'], "_")) && self.problems.errors() > 0 => {}
            None => {
                let problem = Problem::new(Code::UnknownName, format!("`{name}` is not the name of a stat or formula"))
                    .at(name.span)
                    .suggest(name, self.game.values.iter().map(|value| &value.name));
                self.problems.push(
                    problem.or_help(format!("under `values`, a line of your own is written \"Label: {{{name}}}\"")),
                );
            }
        }
        value
    }

    fn line(&mut self, line: &Text) -> Option<Line> {
        match labelled(line) {
            Some((label, text)) => Some(Line::Written(label, self.steady_text(Scope::default(), &text))),
            None => self.shown_value(line).map(Line::Value),
        }
    }

    fn list_section(&mut self, list: &crate::ruleset::Formula, section: &Section) -> Content {
        let list = self.function(Scope::default(), |compiler| {
            let (list, _) = compiler.options(list);
            let list = compiler.through_links(list);
            compiler.without_dice(list, "")
        });
        let scope = Scope::about(self.game.functions[list].body.ty.entry().cloned().unwrap_or_default());
        let column = |column: &Text| {
            let (heading, text) = labelled(column).unwrap_or_else(|| (String::new(), column.clone()));
            (heading, self.steady_text(scope.clone(), &text))
        };
        let columns = section.columns.iter().map(column).collect();
        let sort = section.sort.as_ref().map(|sort| self.steady(scope.clone(), sort, &Type::Number));
        Content::List { list, columns, sort }
    }
}
