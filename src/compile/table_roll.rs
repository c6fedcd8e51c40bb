//! A table that a person rolls on, with a modifier and all of its columns.

use super::formulas::typer::Typer;
use super::scope::Scope;
use crate::compile::fit::{build, coerce, lists};
use crate::diagnostic::{Code, Problem, Text};
use crate::game::*;
use crate::value::Arithmetic;

/// A formula that is rolled to be shown.
#[derive(Clone, Debug)]
pub struct Shown {
    pub formula: FunctionId,
    /// Where it gives a row, each column's heading, and its value as a function of the row.
    pub columns: Vec<(String, FunctionId)>,
}

pub fn compile(typer: &mut Typer, text: &Text, modifier: i64) -> Shown {
    let formula = typer.function(Scope::default(), |typer| {
        let expr = typer.parsed(text);
        let rolled = roll(typer, expr, modifier);
        if rolled.ty == Type::Steps {
            let problem =
                Problem::new(Code::WrongType, format!("the rows of `{text}` are steps, which change a character"));
            return typer.draft.fail(problem.at(text.span).help("run it from an action, with `rulekit do`"));
        }
        coerce::settle(typer.draft, rolled)
    });
    let row = typer.draft.game.functions[formula].body.ty.clone();
    let columns = if let Type::Row(table) = row { typer.draft.game.tables[table].columns.clone() } else { Vec::new() };
    let column = |(index, Column { heading, ty, rolls }): (usize, Column)| {
        let cell = Op::Cell(Box::new(Expr::new(Op::Local(LocalId::IT), row.clone(), text.span)), index);
        let cell = Expr::new(cell, ty, heading.span).rolling(rolls);
        let is_rolled = matches!(cell.ty, Type::Table(_));
        let shown = |typer: &mut Typer| if is_rolled { coerce::roll_tables(typer.draft, cell) } else { cell };
        (heading.written, typer.function(Scope::about(row.clone()), shown))
    };
    let columns = columns.into_iter().enumerate().filter(|(_, column)| column.ty != Type::Steps).map(column).collect();
    Shown { formula, columns }
}

/// A weight may be the chance of a row, or a burden. A number is no heading, so such a table has none.
fn may_be_chances(column: &Column) -> bool {
    column.heading.is_called("weight") || !column.heading.ranges.is_empty()
}

fn roll(typer: &mut Typer, expr: Expr, modifier: i64) -> Expr {
    let (draft, span) = (&mut *typer.draft, expr.span);
    let table = if let Type::Table(_) = expr.ty { build::named_table(draft, &expr).cloned() } else { None };
    let number = |value| Expr::constant(value, Type::Number, span);
    match table {
        Some(table @ Table { roll: Some(roll), .. }) if modifier != 0 && table.is_numbered() => {
            let dice = Expr::new(Op::Call(roll, Vec::new()), Type::Number, span).rolling(true);
            let total = build::combine(draft, Arithmetic::Add, dice, number(modifier), Type::Number, span);
            // A total past either end takes the row at that end.
            let raised =
                lists::fold(draft, Fold::Max, vec![total, number(table.ranges[0].0.low.max(i64::MIN / 2))], span);
            let key =
                lists::fold(draft, Fold::Min, vec![raised, number(table.ranges[table.ranges.len() - 1].0.high)], span);
            Expr::new(Op::Lookup(Box::new(expr), Some(Box::new(key))), table.gives, span)
        }
        _ if modifier != 0 && expr.ty != Type::Unknown => {
            let problem = Problem::new(
                Code::NoEffect,
                format!("`{}` is not a table with dice, so it takes no modifier", draft.quote(span)),
            );
            draft.fail(problem.at(span).help("to add to dice, write it in the formula"))
        }
        Some(table) if !table.is_rolled() && (table.is_numbered() || table.columns.iter().any(may_be_chances)) => {
            let at = table
                .columns
                .iter()
                .find(|column| may_be_chances(column))
                .map(|column| &column.heading)
                .or(table.rows.first().map(|row| &row.heading));
            let problem = Problem::new(Code::WrongArguments, "this table does not say how it is rolled")
                .at(at.map_or(span, |heading| heading.span));
            draft.fail(
                problem.help("head its numbers with their dice, such as `2d6`, or with `Chance` if they are weights"),
            )
        }
        // Rows that go by words are as likely as one another.
        Some(table) if !table.is_rolled() => {
            let keys = table.rows.iter().map(|row| draft.text_const(&row.heading.written, span)).collect();
            let key = Expr::new(Op::Pick(Box::new(build::list_of(draft, keys, Type::Text, span))), Type::Text, span);
            let has_columns = table.has_columns();
            let row = |key| Expr::new(Op::Lookup(Box::new(expr), Some(Box::new(key))), table.gives, span);
            if has_columns {
                return row(key);
            }
            let (picked, colon) = (build::list_of(draft, vec![key], Type::Text, span), draft.text_const(": ", span));
            let told = build::map(draft, picked, &Type::Text, span, |_, key| {
                Expr::new(Op::Text(vec![key.clone(), colon, row(key)]), Type::Text, span)
            });
            Expr::new(Op::Index(Box::new([told, number(1)])), Type::Text, span)
        }
        _ if draft.usage.named_lists.contains(&span) => {
            let (list, entry) = lists::as_list(draft, expr);
            Expr::new(Op::Pick(Box::new(list)), entry, span)
        }
        _ => expr,
    }
}
