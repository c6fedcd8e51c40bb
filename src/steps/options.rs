//! What a choice offers, for someone who is reading the rules and not running them.

use crate::diagnostic::words;
use crate::eval::{World, prose};
use crate::game::*;

pub fn describe_choice(world: &World, does: &Does) -> String {
    let game = world.game;
    let stats = |arrange: &Arrange| words::list(arrange.stats.iter().map(|&stat| &game.values[stat].name), "and");
    match does {
        Does::Choose(choose)
            if choose.choice == ChoiceId::NAME
                || choose.is_open && game.constant_list(&choose.options) == Some(&[]) =>
        {
            "any text".to_owned()
        }
        Does::Choose(choose) => {
            let count =
                choose.count.as_ref().map(|count| format!("{} of ", prose::at(game, count.span))).unwrap_or_default();
            let default = choose
                .default
                .as_ref()
                .and_then(Expr::as_const)
                .map(|default| format!("; {} by default", world.show(default, &choose.answer_type)));
            let other = if choose.is_open { ", or any text" } else { "" };
            format!(
                "{count}{}{other}{}",
                describe_options(world, &choose.options, &choose.ty),
                default.unwrap_or_default()
            )
        }
        Does::Arrange(arrange) => match &arrange.method {
            Method::Swap => format!("two of {}, or none", stats(arrange)),
            Method::Place(_) => format!("the numbers for {}, or those stats with the best first", stats(arrange)),
            Method::Spend { points, .. } => {
                format!("scores for {}, bought with {} points", stats(arrange), prose::at(game, points.span))
            }
        },
        Does::Input(input) => input.ty.to_string(),
        _ => String::new(),
    }
}

/// The names of the options, if they are the same for every character.
pub fn listed_options(world: &World, choose: &Choose) -> Option<indexmap::IndexSet<String>> {
    Some(
        world
            .game
            .constant_list(choose.options.unfiltered())?
            .iter()
            .map(|&option| world.show(option, &choose.ty))
            .collect(),
    )
}

fn describe_options(world: &World, options: &Expr, ty: &Type) -> String {
    let unfiltered = options.unfiltered();
    let Some(options) = world.game.constant_list(unfiltered) else {
        return prose::at(world.game, unfiltered.span);
    };
    match options {
        [first, _, _, .., last] if *ty == Type::Number && options.windows(2).all(|pair| pair[0] + 1 == pair[1]) => {
            format!("{first} to {last}")
        }
        _ => words::list(
            options.iter().map(|&option| world.answer_for(option, ty)).collect::<indexmap::IndexSet<_>>(),
            "or",
        ),
    }
}
