//! Steps that ask the player.

use super::{handling, statements};
use crate::compile::fit::{build, coerce, links};
use crate::compile::formulas::typer::Typer;
use crate::compile::known::Symbol;
use crate::compile::naming;
use crate::compile::reading::entry::{has_part, mentions};
use crate::compile::steps::coder::Coder;
use crate::compile::vocabulary::label;
use crate::diagnostic::{Code, Key, Problem, Span, Text};
use crate::game::*;
use crate::ruleset::{Formula, StepKeys, Verb};

pub fn choose(coder: &mut Coder, keys: &StepKeys, span: Span) {
    let Some(name) = &keys.choose else { return };
    naming::check_name(coder.typer.draft, name);
    let choice = coder.typer.draft.choice(name);
    let table = keys.from.as_ref().and_then(|from| table_options(coder.typer, from));
    let target = keys.into.as_ref().unwrap_or(name);
    let (mut options, mut rolled) = match (table, &keys.from) {
        (Some((options, default)), _) => (options, Some(default).filter(|default| default.ty != Type::Unknown)),
        (None, Some(from)) => (coder.typer.options(from).0, None),
        (None, None) if choice == ChoiceId::NAME => (
            coder.typer.draft.list_const([], Type::Text, span),
            Some(Expr::new(Op::Stored(ValueId::NAME), Type::Text, span)),
        ),
        (None, None) if keys.other => (coder.typer.draft.list_const([], Type::Text, span), None),
        (None, None) => (coder.typer.draft.list_const([1, 0], Type::Flag, span), None),
    };
    // A stat keeps what is in the stat that was chosen.
    if coder.typer.draft.game.value(target).is_some() {
        (options, rolled) = (
            links::through_links(coder.typer.draft, options),
            rolled.map(|rolled| links::through_links(coder.typer.draft, rolled)),
        );
    }
    let weights = rolled.as_ref().and_then(|rolled| uneven_chances(coder.typer, rolled, &options));
    let ty = options.ty.entry().cloned().unwrap_or_default();
    let mut formulas = Vec::new();
    options.children(&mut |option| {
        if let Op::Value(id) = option.op
            && option.ty == ty
        {
            formulas.push(id);
        }
    });
    let count = keys.count.as_ref().map(|count| coder.typer.typed(count, &Type::Number));
    let answer_type =
        if count.is_some() && ty != Type::Unknown { ty.entry().unwrap_or(&ty).clone().list() } else { ty.clone() };
    let default =
        keys.default.as_ref().map(|default| default_answer(coder.typer, default, &options, &answer_type, keys));
    if keys.other && !matches!(ty, Type::Text | Type::Unknown) || keys.repeats && count.is_none() {
        let (why, help) = match keys.repeats && count.is_none() {
            true => ("a choice of one has nothing to repeat", "say how many with `count`"),
            false => (
                "only a choice among words can take other words",
                "take out `other`; a thing that the player names is `named`",
            ),
        };
        coder.typer.draft.problems.push(Problem::new(Code::NoEffect, why).at(name.span).help(help));
    }
    if keys.wishes && (keys.repeats || keys.other || count.is_none()) {
        let problem = Problem::new(Code::NoEffect, "`wishes` is for a choice of some different options").at(name.span);
        coder.typer.draft.problems.push(problem.help("give it a `count`, and neither `repeats` nor `other`"));
    }
    coder.typer.draft.game.choices[choice].takes_wishes |= keys.wishes;
    if let Some(filter) = &keys.filter {
        let (entry, filter) = coder.typer.with_it(ty.clone(), |typer| typer.typed(&filter.rule, &Type::Flag));
        let (list_type, each) =
            (options.ty.clone(), Expr::new(Op::Local(entry), ty.clone(), Span { end: span.start, ..span }));
        options = Expr {
            ty: list_type,
            ..build::for_each(ForExpr { entry, list: options, filter: Some(filter), each }, span)
        };
    }
    let prefer = keys.prefer.as_ref().map(|prefer| preference(coder.typer, prefer, &ty));
    if let Some(Preference::Earliest(order)) = &prefer
        && keys
            .prefer
            .as_ref()
            .is_some_and(|prefer| !has_part(prefer, |part| matches!(part.form, crate::formula::Form::Tag(_))))
    {
        check_preferred(
            coder.typer,
            order,
            coder.typer.draft.game.constant_list(options.unfiltered()).map(<[i64]>::to_vec),
        );
    }
    if keys.optional && !ty.allows_none() && ty.entry().is_none()
        || ty == Type::Steps
        || choice == ChoiceId::NAME && !matches!(answer_type, Type::Text | Type::Unknown)
    {
        let problem = Problem::new(Code::WrongType, format!("this choice cannot be of {ty}")).at(name.span);
        coder
            .typer
            .draft
            .problems
            .push(problem.help("a name is text, and a choice of numbers cannot be `optional`: give it a `default`"));
    }
    let stat_label = coder.typer.draft.game.value(target).map(|stat| coder.typer.draft.game.values[stat].label.clone());
    let label = keys.label.as_ref().map(Text::to_string).or(stat_label).unwrap_or_else(|| label(None, name));
    let mut wording = |text: &Text| {
        let text = coder.typer.template(text);
        coerce::without_dice(coder.typer.draft, text, "")
    };
    let worded = keys.label.as_ref().filter(|label| label.contains('{')).map(&mut wording);
    let why_not = keys.filter.as_ref().and_then(|filter| filter.message.as_ref()).map(wording);
    let Some(into) = statements::destination(coder.typer, target, &answer_type) else { return };
    let answer = match into {
        Place::Local(local) => {
            coder.typer.draft.scope.options.push((local, options.clone().into()));
            Op::Local(local)
        }
        Place::Stat(stat) => Op::Stored(stat),
        _ => return,
    };
    let default = default.or(rolled.filter(|_| count.is_none() && prefer.is_none()));
    let requires = |id: ThingId| {
        !coder.typer.draft.game.things[id].is_item()
            && coder.typer.draft.known.things[id].iter().any(|layer| !layer.requires.is_empty())
    };
    let may_require = ty == Type::Thing
        && coder.typer.draft.game.named_things(&options).is_none_or(|things| things.into_iter().any(requires));
    coder.emit(
        Does::Choose(Box::new(Choose {
            choice,
            label,
            worded,
            why_not,
            formulas,
            options,
            ty,
            answer_type: answer_type.clone(),
            count,
            default,
            prefer,
            weights,
            optional: keys.optional,
            is_open: keys.other || choice == ChoiceId::NAME,
            repeats: keys.repeats,
            wishes: keys.wishes,
            may_require,
            into,
        })),
        span,
        Some(name),
    );
    handling::then(coder, &keys.then, &Expr::new(answer, answer_type, name.span), None, span);
}

pub fn arrange(coder: &mut Coder, verb: Verb, keys: &StepKeys, span: Span) {
    let broken = Formula::default();
    let (word, stats, method) = match verb {
        Verb::Swap => ("swap", &keys.swap, Method::Swap),
        Verb::Place => (
            "place",
            &keys.among,
            Method::Place(coder.typer.typed(keys.place.as_ref().unwrap_or(&broken), &Type::Number.list())),
        ),
        _ => {
            let points = coder.typer.typed(keys.spend.as_ref().unwrap_or(&broken), &Type::Number);
            let default = keys.default.as_ref().map(|default| coder.typer.typed(default, &Type::Number.list()));
            let Some(cost) = keys.cost.as_ref().and_then(|cost| cost_table(coder.typer, cost)) else { return };
            ("spend", &keys.on, Method::Spend { points, cost, default })
        }
    };
    let name = keys.id.clone().unwrap_or_else(|| Text::new(word, span));
    let (choice, stats) = (coder.typer.draft.choice(&name), stat_list(coder.typer, stats.as_ref()));
    if stats.iter().enumerate().any(|(index, stat)| stats[..index].contains(stat)) {
        coder.typer.draft.problems.push(
            Problem::new(Code::DuplicateName, "a stat is named twice in this step")
                .at(span)
                .help("name each stat once"),
        );
    }
    let prefer = keys.prefer.as_ref().map(|prefer| coder.typer.typed(prefer, &Type::Stat.list()));
    prefer
        .iter()
        .for_each(|order| check_preferred(coder.typer, order, Some(stats.iter().map(|stat| stat.value()).collect())));
    let label = label(keys.label.as_ref(), &name);
    coder.emit(Does::Arrange(Box::new(Arrange { choice, label, stats, prefer, method })), span, Some(&name));
}

/// A table of single entries offers them all, and is rolled if nobody answers.
fn table_options(typer: &mut Typer, from: &Formula) -> Option<(Expr, Expr)> {
    let name = from.text().filter(|name| typer.draft.scope.find(name).is_none())?;
    let &(Symbol::Table(id), _) = Key::find(&typer.draft.known.symbols, name)? else { return None };
    let table = typer.formula(from);
    let Table { gives, rows, columns, .. } = &typer.draft.game.tables[id];
    if matches!(gives, Type::List(_) | Type::Table(_) | Type::Unknown) || columns.iter().any(|column| column.rolls) {
        return None;
    }
    let (ty, span) = (gives.clone(), from.span);
    let cell = |(index, row): (usize, &Row)| match row.cells[..] {
        [Some(cell)] if !typer.draft.game.tables[id].has_columns() => Expr::new(
            typer.draft.game.functions[cell].body.as_const().map_or(Op::Call(cell, Vec::new()), Op::Const),
            ty.clone(),
            span,
        ),
        _ => Expr::constant(index as i64, ty.clone(), span),
    };
    let cells = rows.iter().enumerate().map(cell).collect();
    let default = if typer.draft.game.tables[id].is_rolled() {
        build::roll_table(typer.draft, table, ty.clone())
    } else {
        Expr::unknown(span)
    };
    Some((build::list_of(typer.draft, cells, ty, span), default))
}

/// The weight of each option of a table whose rows are not equally likely.
fn uneven_chances(typer: &Typer, rolled: &Expr, options: &Expr) -> Option<Vec<(i64, u64)>> {
    let Op::Lookup(table, None) = &rolled.op else { return None };
    let table = &typer.draft.game.tables[TableId::of(table.as_const()?)];
    let mut weights = table.weights.clone();
    if let Some(roll) = table.roll {
        let Op::Roll(pool) = &typer.draft.game.functions[roll].body.op else { return None };
        weights = vec![0; table.rows.len()];
        let chances = pool.exact(&mut crate::dice::exact::Budget::new(1_000_000, 1e-6)).ok()?;
        for (total, weight) in chances.outcomes {
            let row = &mut weights[table.row_for(total)?];
            *row = row.checked_add(u32::try_from(weight).ok()?.into())?;
        }
    }
    let options = typer.draft.game.constant_list(options)?;
    weights.iter().any(|&weight| weight != weights[0]).then(|| options.iter().copied().zip(weights).collect())
}

/// Refuses a list of preferences with an entry that is not an option.
fn check_preferred(typer: &mut Typer, order: &Expr, options: Option<Vec<i64>>) {
    let Some((preferred, options)) = typer.draft.game.constant_list(order).zip(options) else { return };
    let word =
        |value: i64| typer.draft.game.heap.get(value).and_then(Object::text).filter(|_| order.ty == Type::Text.list());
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
    if is_idle && !options.is_empty() && order.ty.depth() == 1 && !typer.draft.usage.named_lists.contains(&order.span) {
        let problem =
            Problem::new(Code::NoEffect, "this prefers something that is not one of the options").at(order.span);
        typer.draft.problems.push(problem.help("spell it as the options do, or add it to them"));
    }
}

fn default_answer(typer: &mut Typer, default: &Formula, options: &Expr, ty: &Type, keys: &StepKeys) -> Expr {
    let (is_open, is_optional) = (keys.other, keys.optional);
    let words = typer.draft.game.constant_list(options).filter(|_| *ty == Type::Text).map(|options| {
        options.iter().filter_map(|&option| typer.draft.game.heap.get(option)?.text()).collect::<Vec<_>>()
    });
    let word = default
        .text()
        .and_then(|written| words.as_ref()?.iter().find(|word| Key::same(word, written)).map(|&word| word.to_owned()));
    let answer = match (word, default.text().map(Text::key).as_deref()) {
        (Some(word), _) => typer.draft.text_const(&word, default.span),
        (_, Some("none")) if *ty == Type::Text && is_optional => {
            Expr::constant(crate::value::NONE, Type::Text, default.span)
        }
        (_, Some(word @ ("yes" | "no"))) if *ty == Type::Flag => {
            Expr::constant((word == "yes").into(), Type::Flag, default.span)
        }
        (_, Some(name))
            if let Type::Row(table) = ty
                && let Some(row) =
                    typer.draft.game.tables[*table].rows.iter().position(|row| row.heading.is_called(name))
                && !typer.draft.game.tables[*table].is_numbered() =>
        {
            Expr::constant(row as i64, ty.clone(), default.span)
        }
        _ => typer.text_or_formula(default, Some(ty)),
    };
    let is_missing = |(answer, options): (i64, &[i64])| {
        answer != crate::value::NONE && !options.contains(&answer) && !options.is_empty()
    };
    if !is_open
        && ty.entry().is_none()
        && answer.as_const().zip(typer.draft.game.constant_list(options)).is_some_and(is_missing)
    {
        let problem = Problem::new(
            Code::BadAnswer,
            format!("the default `{}` is not one of the options", typer.draft.quote(answer.span)),
        )
        .at(answer.span);
        typer
            .draft
            .problems
            .push(problem.label(options.span, "the options").help("add it to them, or make one of them the default"));
    }
    answer
}

fn preference(typer: &mut Typer, prefer: &Formula, ty: &Type) -> Preference {
    if !mentions(prefer, "it") {
        return Preference::Earliest(typer.text_or_formula(prefer, Some(&ty.clone().list())));
    }
    let (option, score) = typer.with_it(ty.clone(), |typer| {
        let score = typer.formula(prefer);
        if score.ty == Type::Flag { score } else { coerce::numeric(typer.draft, score) }
    });
    Preference::Highest(option, score)
}

/// Stats that are named outright.
fn stat_list(typer: &mut Typer, written: Option<&Formula>) -> Vec<ValueId> {
    let Some(written) = written else { return Vec::new() };
    if written.is_list() {
        let stats: Vec<ValueId> =
            written.list().iter().filter_map(|name| naming::stat_named(typer.draft, name.text()?)).collect();
        for &stat in &stats {
            let read = Expr::new(Op::Stored(stat), typer.learn_type(stat, &Type::Number, written.span), written.span);
            coerce::coerce(typer.draft, read, &Type::Stat);
        }
        return stats;
    }
    let list = typer.typed(written, &Type::Stat.list());
    let stats = typer
        .draft
        .game
        .constant_list(&list)
        .filter(|stats| !stats.contains(&crate::value::NONE))
        .map(|stats| stats.iter().map(|&stat| ValueId::of(stat)).collect());
    if stats.is_none() && list.ty != Type::Unknown {
        typer.draft.problems.push(
            Problem::new(Code::WrongType, "the stats have to be named here, or in a plain list")
                .at(written.span)
                .help("write them like `[\"might\", \"wits\"]`"),
        );
    }
    stats.unwrap_or_default()
}

fn cost_table(typer: &mut Typer, name: &Text) -> Option<TableId> {
    let table = typer.parsed(name);
    let id = table.as_const().map(TableId::of).filter(|_| table.ty == Type::Table(Type::Number.into()));
    let is_closed = |(range, _): &(crate::ruleset::RowRange, usize)| {
        range.high.checked_sub(range.low).is_some_and(|width| width < 100)
    };
    let id = id.filter(|&id| {
        typer.draft.game.tables[id].ranges.iter().all(is_closed)
            && (1..=100).contains(&typer.draft.game.tables[id].ranges.len())
    });
    if id.is_none() && table.ty != Type::Unknown {
        let problem =
            Problem::new(Code::WrongType, "`cost` names a table of each score that can be bought, and its cost")
                .at(name.span);
        typer.draft.problems.push(problem.help("write the table like `{ 8 = 0, 9 = 1, 10 = 2 }`"));
    }
    id
}
