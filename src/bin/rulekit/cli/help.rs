//! The list of commands in `--help`, in groups.

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Start here", &["serve", "gen", "new"]),
    ("Look", &["show", "party", "why", "log", "list", "rules"]),
    ("Play", &["roll", "do", "advance", "note", "rename", "retire", "undo", "redo"]),
    (
        "Gear and money",
        &["shop", "buy", "sell", "give", "drop", "equip", "unequip", "use", "move", "amend", "pay", "split"],
    ),
    ("Write rules", &["check", "test", "odds", "compare", "adopt"]),
    ("Editors and shells", &["lsp", "schema", "completions"]),
];

/// clap has headings for flags, but not for commands.
pub fn grouped(program: Command) -> Command {
    let (heading, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut list = String::new();
    for (title, names) in GROUPS {
        list += &format!("{heading}{title}:{heading:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            list += &format!(
                "  {literal}{:12}{literal:#} {}\n",
                command.get_name(),
                command.get_about().unwrap_or_default()
            );
        }
        list += "\n";
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    program.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"))
}
