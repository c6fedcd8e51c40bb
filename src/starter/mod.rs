//! Rulesets to start from, which already work.

use crate::compile::Rules;
use crate::game::Owner;

/// The text of a whole small game, or of a variant of `base`, with how the variant names that.
///
/// `file` is how the new file is typed in a command.
pub fn starter(file: &str, base: Option<(&Rules, &str)>) -> String {
    match base {
        Some((base, reference)) => variant(base, reference, file),
        None => include_str!("game.toml").replace("FILE", file),
    }
}

fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

/// The examples are the base's own rules, so that taking a `#` away works at once.
fn variant(base: &Rules, reference: &str, file: &str) -> String {
    let (game, ruleset) = (base.game(), &base.loaded().ruleset);
    let written = |span| quoted(&game.sources.quote(span));
    let roll = ruleset
        .rolls
        .iter()
        .find(|(name, _)| !name.contains('('))
        .map(|(name, roll)| format!("# Change a roll:\n# rolls.{name} = {}\n", written(roll.formula.span)));
    let formulas = game.layout.order.iter().map(|&id| &game.values[id]).filter(|value| value.owner == Owner::Member);
    let formula = formulas.filter_map(|value| Some((value, value.formula()?))).next().map(|(value, formula)| {
        format!("# Change a formula:\n# formulas.{} = {}\n", value.name, written(game.functions[formula].body.span))
    });
    let assignments = ruleset
        .create
        .steps
        .iter()
        .filter_map(|step| if let crate::ruleset::Step::Assignment(text) = step { Some(text) } else { None });
    let step = assignments.filter(|text| !text.starts_with("let ")).max_by_key(|text| text.len()).map(|text| {
        format!("# Replace a step. It goes by the stat that it sets:\n# create.replace = [{}]\n", written(text.span))
    });
    let item = "# Add an item, and give it to every new character:\n# items.lucky_charm = { name = \"Lucky charm\" }\n# create.add = [{ give = \"lucky_charm\" }]\n".to_owned();
    let tests =
        "# The base's tests run here too. If your rules change their results, retire them:\n# remove = [\"tests\"]\n"
            .to_owned();
    let examples = [roll, formula, step, Some(item), Some(tests)].into_iter().flatten().collect::<Vec<_>>().join("\n");
    format!(
        "# House rules. Write only what differs from the base, and take the # off an example to use it.\n\
         #   rulekit gen {file}    makes a character\n\
         #   rulekit list {file}   shows the names that you can change\n\n\
         extends = {}\ngame.name = {}\n\n{examples}",
        quoted(reference),
        quoted(&format!("{}, house rules", game.name)),
    )
}
