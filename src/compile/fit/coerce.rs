//! Fitting a value to the type that its place needs.

use super::build;
use crate::compile::draft::Draft;
use crate::compile::reading::figures;
use crate::diagnostic::{Code, Problem, Span};
use crate::game::*;
use crate::value::{Arithmetic, Decimal};

fn common(a: &Type, b: &Type) -> Option<Type> {
    let one_way = |a: &Type, b: &Type| match (a, b) {
        (Type::Unknown, _) => Some(Type::Unknown),
        (Type::Link(target), other) if *other != Type::None => common(target, other),
        (Type::None, other) if other.allows_none() || other.entry().is_some() => Some(other.clone()),
        (Type::List(a), Type::List(b)) if **a == Type::None => Some(Type::List(b.clone())),
        (Type::List(a), Type::List(b)) => common(a, b).map(Type::list),
        (Type::Table(gives), other) if *other != Type::None => common(gives, other),
        (Type::List(entry), other) if !matches!(other, Type::Table(_)) => common(entry, other).map(Type::list),
        (Type::Stat | Type::Number, Type::Number | Type::Decimal | Type::Money | Type::Dice) => Some(b.clone()),
        _ => None,
    };
    if a == b { Some(a.clone()) } else { one_way(a, b).or_else(|| one_way(b, a)) }
}

/// The one type that all of these fit.
pub fn common_type(draft: &mut Draft, types: impl IntoIterator<Item = (Type, Span)>) -> Type {
    let mut types = types.into_iter();
    let Some((mut ty, first)) = types.next() else { return Type::None };
    for (other, span) in types {
        ty = common(&ty, &other).unwrap_or_else(|| {
            let problem = Problem::new(
                Code::WrongType,
                format!("these have to be alike, but one is {other} and another is {ty}"),
            );
            let help = if ty == Type::None || other == Type::None {
                "a number cannot be `none`: use 0"
            } else {
                "make them all numbers, all text or all things"
            };
            draft.problems.push(problem.label(span, other.to_string()).label(first, ty.to_string()).help(help));
            Type::Unknown
        });
    }
    ty
}

pub fn alike<const N: usize>(draft: &mut Draft, exprs: [Expr; N]) -> [Expr; N] {
    let ty = common_type(draft, exprs.iter().map(|expr| (expr.ty.clone(), expr.span)));
    exprs.map(|expr| if ty == Type::Unknown { Expr { ty: Type::Unknown, ..expr } } else { coerce(draft, expr, &ty) })
}

/// One step from what stands for a value towards the value: dice and tables are rolled, and a stat is read.
fn unwrap(draft: &mut Draft, expr: Expr) -> Result<Expr, Expr> {
    let span = expr.span;
    match expr.ty.clone() {
        Type::Stat | Type::Link(_) => Ok(build::deref(draft, expr, false)),
        Type::Dice => Ok(Expr::new(Op::RollDice(Box::new(expr)), Type::Number, span)),
        Type::Table(gives) => Ok(build::roll_table(draft, expr, (*gives).clone())),
        _ => Err(expr),
    }
}

/// Rolls tables, until what is left is not one.
pub fn roll_tables(draft: &mut Draft, mut expr: Expr) -> Expr {
    while let Type::Table(gives) = expr.ty.clone() {
        expr = build::roll_table(draft, expr, (*gives).clone());
    }
    expr
}

pub fn settle(draft: &mut Draft, expr: Expr) -> Expr {
    let expr = roll_tables(draft, expr);
    unwrap(draft, expr).unwrap_or_else(|expr| expr)
}

/// A whole number, a decimal or money.
pub fn numeric(draft: &mut Draft, expr: Expr) -> Expr {
    let expr = settle(draft, expr);
    if expr.ty.is_numeric() { expr } else { coerce(draft, expr, &Type::Number) }
}

pub fn coerce(draft: &mut Draft, expr: Expr, wanted: &Type) -> Expr {
    let span = expr.span;
    let retyped = |expr: Expr| Expr { ty: wanted.clone(), ..expr };
    let several_coins = draft.game.currency.has_several_coins();
    match (&expr.ty, wanted) {
        (found, _) if found == wanted => expr,
        (Type::Unknown, _) | (_, Type::Unknown) => expr,
        (Type::None, Type::List(entry)) => draft.list_const([], (**entry).clone(), span),
        (Type::None, _) if wanted.allows_none() => retyped(expr),
        (Type::List(found), Type::List(entry))
            if **found == Type::None && draft.game.constant_list(&expr) == Some(&[]) =>
        {
            draft.list_const([], (**entry).clone(), span)
        }
        (Type::List(found), Type::List(entry)) => {
            build::map(draft, expr.clone(), found, span, |draft, one| coerce(draft, Expr { span, ..one }, entry))
        }
        (Type::Number, Type::Decimal) => retyped(build::combine(
            draft,
            Arithmetic::Multiply,
            expr,
            Expr::constant(Decimal::SCALE, Type::Number, span),
            Type::Decimal,
            span,
        )),
        (Type::Number, Type::Money) if !several_coins || expr.as_const() == Some(0) => retyped(expr),
        (Type::Money, Type::Number) if !several_coins => retyped(expr),
        (Type::Number, Type::Money) => {
            let written = draft.quote(span);
            let written = if written.contains(' ') { format!("({written})") } else { written };
            let coins = draft.game.currency.coins.iter();
            draft.fail(coins.fold(draft.game.currency.which_coin(&written).at(span), |problem, coin| {
                let spelling = format!("{written} {}", coin.plural);
                match draft.game.sources.with_quotes(span) == span && is_bare(draft, span) {
                    true => problem.fix(span, crate::diagnostic::words::quoted(&spelling)),
                    false => problem.fix(span, spelling),
                }
            }))
        }
        (Type::Number, Type::Dice) => build::build_dice(draft, expr),
        (_, Type::Stat) if build::as_stat(draft, &expr).is_some() => build::as_stat(draft, &expr).unwrap_or(expr),
        (_, Type::Link(_)) if let Some(link) = build::as_link(draft, &expr).filter(|link| link.ty == *wanted) => link,
        (found, Type::List(entry)) if !matches!(found, Type::Table(_)) => {
            let one = coerce(draft, expr, entry);
            build::list_of(draft, vec![one], (**entry).clone(), span)
        }
        _ => match unwrap(draft, expr) {
            Ok(expr) => coerce(draft, expr, wanted),
            Err(expr) => mismatch(draft, &expr, wanted),
        },
    }
}

/// Whether this is a TOML number, outside any quotes.
fn is_bare(draft: &Draft, span: Span) -> bool {
    fn holds(node: &crate::ruleset::Node, span: Span) -> bool {
        match &node.kind {
            crate::ruleset::Kind::Bare(text) => text.span == span,
            crate::ruleset::Kind::List(nodes) => nodes.iter().any(|node| holds(node, span)),
            _ => node.entries().iter().any(|entry| holds(&entry.node, span)),
        }
    }
    !draft.problems.is_full() && holds(&draft.loaded.tree, span)
}

pub fn how_to_round(draft: &Draft, problem: Problem, span: Span) -> Problem {
    let (written, is_bare) = (draft.game.sources.text(span), is_bare(draft, span));
    let rounded = |function| {
        let call = format!("{function}({written})");
        if is_bare { crate::diagnostic::words::quoted(&call) } else { call }
    };
    problem.either(
        span,
        [(rounded("floor"), "to round down"), (rounded("ceil"), "to round up"), (rounded("round"), "for the nearest")],
    )
}

fn mismatch(draft: &mut Draft, expr: &Expr, wanted: &Type) -> Expr {
    if let Some(problem) =
        (expr.ty == Type::Text && wanted.is_numeric()).then(|| figures::text_among_numbers(draft, expr)).flatten()
    {
        return draft.fail(problem);
    }
    let (written, span) = (draft.quote(expr.span), expr.span);
    let problem =
        Problem::new(Code::WrongType, format!("`{written}` is {}, but {wanted} is needed here", expr.ty)).at(span);
    let unquoted = written.trim_matches(['\'', '"']);
    draft.fail(match (&expr.ty, wanted) {
        (Type::Decimal, Type::Number | Type::Money)
            if written.split_once('.').is_some_and(|(whole, rest)| rest == "000" && whole.parse::<u16>().is_ok()) =>
        {
            problem.either(span, [(written.replace('.', ""), "for thousands")])
        }
        (Type::Decimal, Type::Number | Type::Money) => how_to_round(draft, problem, span),
        (Type::Money, Type::Number | Type::Decimal) => {
            let coin = draft.game.currency.coins.first().map_or("", |coin| &coin.name);
            problem.help(format!("to count coins, divide by one: `{written} / 1 {coin}`"))
        }
        (Type::Flag, Type::Number | Type::Decimal | Type::Money) => problem.write(span, format!("if({written}, 1, 0)")),
        (Type::Number, Type::Flag)
            if let Some((least, stat)) = written.split_once("+ ").filter(|(least, _)| least.parse::<u32>().is_ok()) =>
        {
            problem.write(span, format!("{stat} >= {least}"))
        }
        (Type::Number | Type::Decimal | Type::Money, Type::Flag) => {
            problem.help(format!("compare it with something, as in `{written} > 0`"))
        }
        (Type::Thing, Type::Flag) => problem.write(span, format!("has({written})")),
        (Type::List(entry), Type::Flag) => match **entry {
            Type::Flag => problem.either(
                span,
                [(format!("any({written})"), "for at least one"), (format!("all({written})"), "for every one")],
            ),
            Type::Thing => problem.write(span, format!("has({written})")),
            _ => problem.write(span, format!("count({written}) > 0")),
        },
        (Type::List(_), Type::Number) => {
            problem.help("a list gives one number through `sum`, `count`, `min`, `max` or `pick`")
        }
        (Type::Text, _)
            if written != unquoted
                && (draft.knows_exactly(unquoted, &crate::diagnostic::Text::new("", span))
                    || unquoted.parse::<i64>().is_ok()) =>
        {
            problem.write(span, unquoted)
        }
        (Type::Number | Type::Thing, Type::Text) => {
            problem.either(span, [(format!("'{{{written}}}'"), "to show it as text")])
        }
        (Type::Text, Type::Thing) => {
            problem.help("a thing goes by its id, as in `hand_axe`, and a list with any other words in it is text")
        }
        (Type::Money, Type::Thing) => {
            problem.help(format!("money is gained by a step of its own: \"money += {written}\""))
        }
        (_, Type::Stat) => problem.help("name a stat that holds a whole number"),
        _ => problem,
    })
}

/// Refuses dice in something that is worked out at every look.
pub fn without_dice(draft: &mut Draft, expr: Expr, name: &str) -> Expr {
    if !expr.rolls {
        return expr;
    }
    let mut culprit = &expr;
    loop {
        let mut inner = None;
        culprit.children(&mut |child| inner = inner.or(Some(child).filter(|child| child.rolls)));
        let Some(inner) = inner else { break };
        culprit = inner;
    }
    let whole = draft.quote(expr.span);
    let (subject, keep) = match name {
        "" => ("this".to_owned(), "roll it once into a stat, in a step, and use that stat here".to_owned()),
        _ if name.contains('(') => {
            (format!("`{name}`"), "to roll it afresh at each use, move it to [rolls]".to_owned())
        }
        _ => (
            format!("`{name}`"),
            format!(
                "to roll it once, move `{name}` to [stats] and add the step \"{name} = {whole}\" to [create]\nto roll it afresh at each use, move it to [rolls]"
            ),
        ),
    };
    let problem =
        Problem::new(Code::DiceInFormula, format!("{subject} is worked out at every look, so it cannot roll dice"))
            .label(culprit.span, "this rolls")
            .help(keep);
    let can_show = expr.ty == Type::Number && build::is_sum_of_dice(draft, &expr);
    draft.problems.push(if can_show {
        problem.also(format!("to show the dice without rolling them, write `dice({whole})`"))
    } else {
        problem
    });
    Expr { rolls: false, ..expr }
}
