//! `rulekit list`.

use std::path::PathBuf;

use super::{Done, disk, output};
use rulekit::view::{ActionInfo, Contents, Definition, InputInfo};
use rulekit::{Rules, bundled_names, text};

#[derive(clap::Args, Debug)]
pub struct List {
    /// A ruleset file, or the name of a bundled one
    ruleset: Option<PathBuf>,
}

type Rows = Vec<Vec<String>>;

fn section(title: &str, rows: &Rows) -> Vec<String> {
    let lines = text::columns(rows, text::WIDTH - 2, &[]).into_iter().map(|line| format!("  {line}"));
    if rows.is_empty() { Vec::new() } else { [String::new(), title.to_owned()].into_iter().chain(lines).collect() }
}

impl List {
    pub fn run(&self) -> Done {
        let Some(ruleset) = &self.ruleset else {
            let row = |name: &str| {
                Rules::bundled(name).map(|rules| vec![name.to_owned(), format!("{}\n{}", rules.name(), rules.about())])
            };
            return output::print_lines(text::columns(
                &bundled_names().map(row).collect::<Result<Rows, _>>()?,
                text::WIDTH,
                &[],
            ));
        };
        let contents = disk::load(ruleset)?.contents();
        let value = |value: &Definition| {
            let label = format!("{}{}", value.label, if value.is_shared { " (party)" } else { "" });
            vec![value.name.clone(), label, value.words.clone().unwrap_or_default()]
        };
        let written = |rule: &Definition| vec![rule.name.clone(), rule.words.clone().unwrap_or_default()];
        let is_shown = |rule: &&Definition| !rule.is_hidden;
        let things = |ids: &[String]| {
            let lines = text::wrap(&ids.join(", "), text::WIDTH - 2, "").into_iter();
            lines.filter(|line| !line.is_empty()).map(|line| vec![line]).collect()
        };
        let choices = contents.choices.iter().map(|choice| vec![choice.name.clone(), choice.options.clone()]);
        let sections = [
            text::wrap(format!("{}\n{}", contents.name, contents.about).trim(), text::WIDTH, ""),
            section("Choices, for --set", &choices.collect()),
            section("Values", &contents.values.iter().filter(is_shown).map(value).collect()),
            section("Functions", &contents.functions.iter().filter(is_shown).map(written).collect()),
            section("Rolls", &contents.rolls.iter().filter(is_shown).map(written).collect()),
            section("Actions", &action_rows(&contents)),
            section("Kinds, for --kind", &things(&contents.kinds)),
            section("Items", &things(&contents.items)),
            section("Features", &things(&contents.features)),
        ];
        output::print_lines(sections.concat())
    }
}

fn action_rows(contents: &Contents) -> Rows {
    let input =
        |input: &InputInfo| if input.has_default { format!(" [{}=]", input.name) } else { format!(" {}=", input.name) };
    let row = |action: &ActionInfo| {
        vec![action.name.clone() + &action.inputs.iter().map(input).collect::<String>(), action.about.clone()]
    };
    contents.actions.iter().map(row).collect()
}

pub fn actions(contents: &Contents) -> Vec<String> {
    let mut lines = text::columns(&action_rows(contents), text::WIDTH, &[]);
    lines.push(format!("\nA stat can also be set directly, as in \"{}\".", contents.assignment));
    lines
}
