//! Steps that ask the player.

use super::declare::label;
use super::entries::Entry;
use super::names::Want;
use super::reading::{has_part, is_range, mentions};
use super::{Compiler, Symbol};
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::{Formula, Node, StepKeys, Verb};

impl Compiler {
    /// A list of options, and the type of one. In a written list, an inner list or a count of
    /// things is one option, where a tag is many.
    pub(super) fn options(&mut self, node: &Node) -> (Expr, Type) {
        if !node.is_list() {
            let problem = |written: &str| {
                Problem::new(Code::WrongType, format!("`{written}` is one number, but this needs a list")).at(node.span)
            };
            let mut list = match node.text().filter(|text| is_range(text)) {
                Some(range) => {
                    self.fail(problem(range).write(node.span, range.replace(' ', "").replace(['-', '–'], " to ")))
                }
                None => self.formula_for(node, Want::Link),
            };
            if list.ty == Type::Number {
                list = self.fail(
                    problem(&self.quote(list.span))
                        .help("it can be a range like `1 to 6`, a list like `[1, 2]`, or a tag like `#weapon`"),
                );
            }
            return self.as_list(list);
        }
        let whole = self.read_entry(node, None);
        let company = self.company(std::slice::from_ref(&whole), None).inside_list();
        let Entry::List(read, _) = &whole else { return (Expr::unknown(node.span), Type::Unknown) };
        let mut entries: Vec<Expr> = read.iter().map(|entry| self.entry(entry, &company)).collect();
        self.prefer_links(&mut entries);
        let is_group = |(entry, node): (&Expr, &Node)| node.is_list() || matches!(entry.op, Op::Copies(_));
        let has_text =
            entries.iter().any(|entry| matches!(entry.ty.entry().unwrap_or(&entry.ty), Type::Text | Type::Unknown));
        if has_text || !entries.iter().zip(node.list()).any(is_group) {
            let list = self.list(entries, node.span);
            return self.as_list(list);
        }
        let group = Type::Thing.list();
        let as_groups = |(entry, node): (Expr, &Node)| match entry.ty.entry() {
            Some(ty) if !is_group((&entry, node)) => {
                let (span, ty) = (entry.span, ty.clone());
                let mut groups = self.map(entry, &ty, span, |compiler, one| compiler.coerce(one, &group));
                groups.ty = group.clone().list();
                groups
            }
            _ => self.coerce(entry, &group),
        };
        let groups = entries.into_iter().zip(node.list()).map(as_groups).collect();
        (self.list_of(groups, group.clone(), node.span), group)
    }

    /// A table of single entries offers them all, and is rolled if nobody answers.
    fn table_options(&mut self, from: &Formula) -> Option<(Expr, Expr)> {
        let name = from.text().filter(|name| self.scope.find(name).is_none())?;
        let &(Symbol::Table(id), _) = self.known.symbols.get(&name.key())? else { return None };
        let table = self.formula(from);
        let Table { gives, rows, columns, .. } = &self.game.tables[id];
        if matches!(gives, Type::List(_) | Type::Table(_) | Type::Unknown) || columns.iter().any(|column| column.rolls)
        {
            return None;
        }
        let (ty, span) = (gives.clone(), from.span);
        let cell = |(index, row): (usize, &Row)| match row.cells[..] {
            [Some(cell)] if !self.game.tables[id].has_columns() => Expr::new(
                self.game.functions[cell].body.as_const().map_or(Op::Call(cell, Vec::new()), Op::Const),
                ty.clone(),
                span,
            ),
            _ => Expr::constant(index as i64, ty.clone(), span),
        };
        let cells = rows.iter().enumerate().map(cell).collect();
        let default =
            if self.game.tables[id].is_rolled() { self.roll_table(table, ty.clone()) } else { Expr::unknown(span) };
        Some((self.list_of(cells, ty, span), default))
    }

    pub(super) fn choose(&mut self, keys: &StepKeys, span: Span) {
        let Some(name) = &keys.choose else { return };
        self.check_name(name);
        let choice = self.choice(name);
        let table = keys.from.as_ref().and_then(|from| self.table_options(from));
        let target = keys.into.as_ref().unwrap_or(name);
        let (mut options, mut rolled) = match (table, &keys.from) {
            (Some((options, default)), _) => (options, Some(default).filter(|default| default.ty != Type::Unknown)),
            (None, Some(from)) => (self.options(from).0, None),
            (None, None) if choice == ChoiceId::NAME => {
                (self.list_const([], Type::Text, span), Some(Expr::new(Op::Stored(ValueId::NAME), Type::Text, span)))
            }
            (None, None) => (self.list_const([1, 0], Type::Flag, span), None),
        };
        // A stat keeps what is in the stat that was chosen.
        if self.game.value(target).is_some() {
            (options, rolled) = (self.through_links(options), rolled.map(|rolled| self.through_links(rolled)));
        }
        let weights = rolled.as_ref().and_then(|rolled| self.uneven_chances(rolled, &options));
        let ty = options.ty.entry().cloned().unwrap_or_default();
        let count = keys.count.as_ref().map(|count| self.typed(count, &Type::Number));
        let answer_type =
            if count.is_some() && ty != Type::Unknown { ty.entry().unwrap_or(&ty).clone().list() } else { ty.clone() };
        let default = keys.default.as_ref().map(|default| self.default_answer(default, &options, &answer_type));
        if let Some(filter) = &keys.filter {
            let (entry, filter) = self.with_it(ty.clone(), |compiler| compiler.typed(filter, &Type::Flag));
            let (list_type, each) =
                (options.ty.clone(), Expr::new(Op::Local(entry), ty.clone(), Span { end: span.start, ..span }));
            options = Expr {
                ty: list_type,
                ..Self::for_each(ForExpr { entry, list: options, filter: Some(filter), each }, span)
            };
        }
        let prefer = keys.prefer.as_ref().map(|prefer| self.preference(prefer, &ty));
        if let Some(Preference::Earliest(order)) = &prefer
            && keys
                .prefer
                .as_ref()
                .is_some_and(|prefer| !has_part(prefer, |part| matches!(part.form, crate::formula::Form::Tag(_))))
        {
            self.check_preferred(order, self.game.constant_list(options.unfiltered()).map(<[i64]>::to_vec));
        }
        if keys.optional && !ty.allows_none() && ty.entry().is_none()
            || ty == Type::Steps
            || choice == ChoiceId::NAME && !matches!(answer_type, Type::Text | Type::Unknown)
        {
            let problem = Problem::new(Code::WrongType, format!("this choice cannot be of {ty}")).at(name.span);
            self.problems.push(
                problem.help("a name is text, and a choice of numbers cannot be `optional`: give it a `default`"),
            );
        }
        let stat_label = self.game.value(target).map(|stat| self.game.values[stat].label.clone());
        let label = keys.label.as_ref().map(Text::to_string).or(stat_label).unwrap_or_else(|| label(None, name));
        let Some(into) = self.destination(target, &answer_type) else { return };
        let answer = match into {
            Place::Local(local) => {
                self.scope.options.push((local, options.clone().into()));
                Op::Local(local)
            }
            Place::Stat(stat) => Op::Stored(stat),
            _ => return,
        };
        let default = default.or(rolled.filter(|_| count.is_none() && prefer.is_none()));
        let requires = |id: ThingId| {
            !self.game.things[id].is_item() && self.known.things[id].iter().any(|layer| !layer.requires.is_empty())
        };
        let may_require =
            ty == Type::Thing && self.game.named_things(&options).is_none_or(|things| things.into_iter().any(requires));
        self.emit(
            Does::Choose(Box::new(Choose {
                choice,
                label,
                options,
                ty,
                answer_type: answer_type.clone(),
                count,
                default,
                prefer,
                weights,
                optional: keys.optional,
                may_require,
                into,
            })),
            span,
            Some(name),
        );
        self.then(&keys.then, &Expr::new(answer, answer_type, name.span), None, span);
    }

    /// The weight of each option of a table whose rows are not equally likely.
    fn uneven_chances(&self, rolled: &Expr, options: &Expr) -> Option<Vec<(i64, u64)>> {
        let Op::Lookup(table, None) = &rolled.op else { return None };
        let table = &self.game.tables[TableId::of(table.as_const()?)];
        let mut weights = table.weights.clone();
        if let Some(roll) = table.roll {
            let Op::Roll(pool) = &self.game.functions[roll].body.op else { return None };
            weights = vec![0; table.rows.len()];
            let chances = pool.exact(&mut crate::dice::exact::Budget::new(1_000_000, 1e-6)).ok()?;
            for (total, weight) in chances.outcomes {
                let row = &mut weights[table.row_for(total)?];
                *row = row.checked_add(u32::try_from(weight).ok()?.into())?;
            }
        }
        let options = self.game.constant_list(options)?;
        weights.iter().any(|&weight| weight != weights[0]).then(|| options.iter().copied().zip(weights).collect())
    }

    /// Refuses a list of preferences with an entry that is not an option.
    fn check_preferred(&mut self, order: &Expr, options: Option<Vec<i64>>) {
        let Some((preferred, options)) = self.game.constant_list(order).zip(options) else { return };
        let word =
            |value: i64| self.game.heap.get(value).and_then(Object::text).filter(|_| order.ty == Type::Text.list());
        let is_option = |one: &i64| {
            options
                .iter()
                .any(|option| option == one || word(*option).zip(word(*one)).is_some_and(|(a, b)| Key::same(a, b)))
        };
        // One order of things or stats can serve several choices, so it needs only to reach this one.
        let is_idle = if order.ty == Type::Text.list() {
            !preferred.iter().all(is_option)
        } else {
            !preferred.is_empty() && !preferred.iter().any(is_option)
        };
        if is_idle && !options.is_empty() && order.ty.depth() == 1 && !self.usage.named_lists.contains(&order.span) {
            let problem =
                Problem::new(Code::NoEffect, "this prefers something that is not one of the options").at(order.span);
            self.problems.push(problem.help("spell it as the options do, or add it to them"));
        }
    }

    fn default_answer(&mut self, default: &Formula, options: &Expr, ty: &Type) -> Expr {
        let words =
            self.game.constant_list(options).filter(|_| *ty == Type::Text).map(|options| {
                options.iter().filter_map(|&option| self.game.heap.get(option)?.text()).collect::<Vec<_>>()
            });
        let word = default.text().and_then(|written| {
            words.as_ref()?.iter().find(|word| Key::same(word, written)).map(|&word| word.to_owned())
        });
        let answer = match (word, default.text().map(Text::key).as_deref()) {
            (Some(word), _) => self.text_const(&word, default.span),
            (_, Some(word @ ("yes" | "no"))) if *ty == Type::Flag => {
                Expr::constant((word == "yes").into(), Type::Flag, default.span)
            }
            _ => self.text_or_formula(default, Some(ty)),
        };
        let is_missing = |(answer, options): (i64, &[i64])| {
            answer != crate::value::NONE && !options.contains(&answer) && !options.is_empty()
        };
        if ty.entry().is_none() && answer.as_const().zip(self.game.constant_list(options)).is_some_and(is_missing) {
            let problem = Problem::new(
                Code::BadAnswer,
                format!("the default `{}` is not one of the options", self.quote(answer.span)),
            )
            .at(answer.span);
            self.problems.push(
                problem.label(options.span, "the options").help("add it to them, or make one of them the default"),
            );
        }
        answer
    }

    fn preference(&mut self, prefer: &Formula, ty: &Type) -> Preference {
        if !mentions(prefer, "it") {
            return Preference::Earliest(self.text_or_formula(prefer, Some(&ty.clone().list())));
        }
        let (option, score) = self.with_it(ty.clone(), |compiler| {
            let score = compiler.formula(prefer);
            if score.ty == Type::Flag { score } else { compiler.numeric(score) }
        });
        Preference::Highest(option, score)
    }

    /// Stats that are named outright.
    fn stat_list(&mut self, written: Option<&Formula>) -> Vec<ValueId> {
        let Some(written) = written else { return Vec::new() };
        if written.is_list() {
            let stats: Vec<ValueId> = written.list().iter().filter_map(|name| self.stat_named(name.text()?)).collect();
            for &stat in &stats {
                let read =
                    Expr::new(Op::Stored(stat), self.learn_type(stat, &Type::Number, written.span), written.span);
                self.coerce(read, &Type::Stat);
            }
            return stats;
        }
        let list = self.typed(written, &Type::Stat.list());
        let stats = self
            .game
            .constant_list(&list)
            .filter(|stats| !stats.contains(&crate::value::NONE))
            .map(|stats| stats.iter().map(|&stat| ValueId::of(stat)).collect());
        if stats.is_none() && list.ty != Type::Unknown {
            self.problems.push(
                Problem::new(Code::WrongType, "the stats have to be named here, or in a plain list")
                    .at(written.span)
                    .help("write them like `[\"might\", \"wits\"]`"),
            );
        }
        stats.unwrap_or_default()
    }

    pub(super) fn arrange(&mut self, verb: Verb, keys: &StepKeys, span: Span) {
        let broken = Formula::default();
        let (word, stats, method) = match verb {
            Verb::Swap => ("swap", &keys.swap, Method::Swap),
            Verb::Place => (
                "place",
                &keys.among,
                Method::Place(self.typed(keys.place.as_ref().unwrap_or(&broken), &Type::Number.list())),
            ),
            _ => {
                let points = self.typed(keys.spend.as_ref().unwrap_or(&broken), &Type::Number);
                let default = keys.default.as_ref().map(|default| self.typed(default, &Type::Number.list()));
                let Some(cost) = keys.cost.as_ref().and_then(|cost| self.cost_table(cost)) else { return };
                ("spend", &keys.on, Method::Spend { points, cost, default })
            }
        };
        let name = keys.id.clone().unwrap_or_else(|| Text::new(word, span));
        let (choice, stats) = (self.choice(&name), self.stat_list(stats.as_ref()));
        if stats.iter().enumerate().any(|(index, stat)| stats[..index].contains(stat)) {
            self.problems.push(
                Problem::new(Code::DuplicateName, "a stat is named twice in this step")
                    .at(span)
                    .help("name each stat once"),
            );
        }
        let prefer = keys.prefer.as_ref().map(|prefer| self.typed(prefer, &Type::Stat.list()));
        prefer
            .iter()
            .for_each(|order| self.check_preferred(order, Some(stats.iter().map(|stat| stat.value()).collect())));
        let label = label(keys.label.as_ref(), &name);
        self.emit(Does::Arrange(Box::new(Arrange { choice, label, stats, prefer, method })), span, Some(&name));
    }

    fn cost_table(&mut self, name: &Text) -> Option<TableId> {
        let table = self.parsed(name);
        let id = table.as_const().map(TableId::of).filter(|_| table.ty == Type::Table(Type::Number.into()));
        let is_closed = |(range, _): &(crate::ruleset::RowRange, usize)| {
            range.high.checked_sub(range.low).is_some_and(|width| width < 100)
        };
        let id = id.filter(|&id| {
            self.game.tables[id].ranges.iter().all(is_closed) && (1..=100).contains(&self.game.tables[id].ranges.len())
        });
        if id.is_none() && table.ty != Type::Unknown {
            let problem =
                Problem::new(Code::WrongType, "`cost` names a table of each score that can be bought, and its cost")
                    .at(name.span);
            self.problems.push(problem.help("write the table like `{ 8 = 0, 9 = 1, 10 = 2 }`"));
        }
        id
    }
}
