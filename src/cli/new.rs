//! `rulekit new`.

use std::path::PathBuf;

use super::{Done, disk, output};
use crate::compile::Rules;
use crate::diagnostic::{Problem, words};
use crate::game::Owner;

const SCHEMA_FILE: &str = "rulekit.schema.json";

#[derive(clap::Args, Debug)]
pub struct New {
    /// The file to write
    file: PathBuf,
    /// Make it a variant of this ruleset, and not a game of its own
    #[arg(long, value_name = "RULESET")]
    extends: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    overwrite: bool,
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

impl New {
    pub fn run(&self) -> Done {
        let file = if self.file.extension().is_none() { self.file.with_extension("toml") } else { self.file.clone() };
        disk::refuse_existing(&file, self.overwrite, "")?;
        let name =
            words::argument(&file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " "));
        let body =
            match &self.extends {
                Some(base) => {
                    let rules = disk::load(base)?;
                    if rules.game().sources.iter().any(|(_, source)| {
                        source.path.as_ref().is_some_and(|path| super::flags::same_file(path, &file))
                    }) {
                        return Err(Problem::refusal("the variant would replace its own base")
                            .help("give it another name")
                            .into());
                    }
                    variant(&rules, &disk::reference(rules.origin(), disk::folder(&file)), &name)
                }
                None => include_str!("starters/game.toml").replace("FILE", &name),
            };
        let schema = file.with_file_name(SCHEMA_FILE);
        let title = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok()?.get("title").cloned();
        let text = super::schema_text();
        if schema.exists() && title(&disk::read(&schema, crate::limits::FILE_BYTES)?) != title(text.as_bytes()) {
            let problem = Problem::refusal(format!("{} exists already, and is not rulekit's schema", schema.display()));
            return Err(problem.help("move it, or write the ruleset in another folder").into());
        }
        disk::replace(&schema, &text)?;
        disk::replace(&file, &format!("#:schema ./{SCHEMA_FILE}\n{body}"))?;
        let told = [
            format!("wrote {}, and {SCHEMA_FILE} beside it for your editor", file.display()),
            format!("next: rulekit gen {}", words::argument(&file.to_string_lossy())),
        ];
        output::print_lines(told).map_err(|failure| failure.after_saving(&file))
    }
}
