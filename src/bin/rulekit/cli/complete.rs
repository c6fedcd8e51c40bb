//! Completions for a shell, which know the save or ruleset on the line.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::env::Shells;
use clap_complete::{ArgValueCompleter, CompleteEnv, CompletionCandidate, Shell};

use super::{Cli, Done, disk, output, refusal, saves};
use rulekit::Save;

/// The shell sets this when it calls back for completions.
const VARIABLE: &str = "RULEKIT_COMPLETE";

pub fn script(shell: Shell) -> Done {
    let (mut script, shells) = (Vec::new(), Shells::builtins());
    let completer = shells.completer(&shell.to_string()).ok_or_else(|| refusal("this shell has no completions"))?;
    completer
        .write_registration(VARIABLE, "rulekit", "rulekit", "rulekit", &mut script)
        .map_err(|error| refusal(error.to_string()))?;
    output::print(&String::from_utf8_lossy(&script))
}

/// Ends the process, if a shell has started it to ask for completions.
pub fn answer_shell() {
    let with_names = |command: clap::Command| {
        let takes_new = matches!(command.get_name(), "buy" | "give");
        command.mut_args(|argument| {
            let names: fn() -> Option<Vec<String>> = match argument.get_id().as_str() {
                "who" | "to" | "from" => members,
                "action" => actions,
                "answers" => inputs,
                "set" => choices,
                "kind" => || Some(disk::load(&file()?).ok()?.contents().kinds),
                "items" | "item" | "like" if takes_new => things,
                "items" | "item" => held,
                _ => return argument,
            };
            argument.add(ArgValueCompleter::new(move |typed: &OsStr| {
                // Only the last of a list is being typed.
                let typed = typed.to_string_lossy();
                let (done, last) = typed.split_at(typed.rfind(',').map_or(0, |comma| comma + 1));
                // A name matches without its punctuation, which a shell would need quotes for.
                let plain = |name: String| name.replace(|c: char| !c.is_alphanumeric() && !"=.".contains(c), "_");
                let fits = |name: &String| name.to_lowercase().starts_with(&last.to_lowercase());
                let names = names().unwrap_or_default().into_iter().map(plain).filter(fits);
                names.map(|name| CompletionCandidate::new(format!("{done}{name}"))).collect()
            }))
        })
    };
    let program = || {
        // A command has no flags until it is built.
        let mut program = Cli::command();
        program.build();
        program.mut_subcommands(with_names)
    };
    CompleteEnv::with_factory(program).var(VARIABLE).complete();
}

/// The words after the command's name.
fn words() -> impl Iterator<Item = std::ffi::OsString> {
    std::env::args_os().skip_while(|word| word != "--").skip(3)
}

fn file() -> Option<PathBuf> {
    words().map(PathBuf::from).find(|word| word.is_file()).or_else(|| words().next().map(PathBuf::from))
}

fn open(path: &Path) -> Option<Save> {
    let file = saves::read(path).ok()?;
    let rules = saves::load_ruleset(&file, path).ok()?;
    Save::open(file, rules).ok()
}

fn members() -> Option<Vec<String>> {
    let save = open(&file()?)?;
    Some(save.campaign.members().map(|(name, _)| name).chain(["all", "everyone", "party"]).map(str::to_owned).collect())
}

fn actions() -> Option<Vec<String>> {
    Some(open(&file()?)?.campaign.rules().contents().actions.into_iter().map(|action| action.name).collect())
}

fn inputs() -> Option<Vec<String>> {
    let actions = open(&file()?)?.campaign.rules().contents().actions;
    let action = actions.iter().find(|action| words().any(|word| *word == *action.name))?;
    Some(action.inputs.iter().map(|input| format!("{}=", input.name)).chain(held()?).collect())
}

fn choices() -> Option<Vec<String>> {
    Some(disk::load(&file()?).ok()?.contents().choices.iter().map(|choice| format!("{}=", choice.name)).collect())
}

fn things() -> Option<Vec<String>> {
    let contents = open(&file()?)?.campaign.rules().contents();
    Some([contents.items, contents.features].concat())
}

fn held() -> Option<Vec<String>> {
    open(&file()?)?.campaign.held().ok()
}
