//! `rulekit test`.

use std::path::PathBuf;

use clap::Parser;

use super::change::Change;
use super::{Done, Failure, disk, output};
use rulekit::Order;

#[derive(clap::Args, Debug)]
pub struct Test {
    /// Ruleset files, or the names of bundled ones
    #[arg(required = true)]
    rulesets: Vec<PathBuf>,
}

#[derive(Parser)]
#[command(name = "", no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    change: Change,
}

/// A test's command is a command line without the save.
pub fn read_command(text: &str) -> Result<Order, String> {
    // An assignment needs no second pair of quotes inside the TOML's own.
    let is_assignment = |rest: &&str| {
        !rest.contains("--")
            && !rest.starts_with(['"', '\''])
            && rest.split_whitespace().nth(1).is_some_and(|second| second.len() <= 2 && second.ends_with('='))
    };
    let mut words = match text.trim().strip_prefix("do ").filter(is_assignment) {
        Some(assignment) => vec!["do".to_owned(), assignment.to_owned()],
        None => shell_words::split(text).map_err(|error| error.to_string())?,
    };
    words.insert(words.len().min(1), "SAVE".to_owned());
    let line = Line::try_parse_from(words).map_err(|error| {
        error
            .render()
            .to_string()
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ")
            .replace("subcommand", "command")
    })?;
    line.change.request().order.ok_or_else(|| "`do` needs an action".to_owned())
}

impl Test {
    pub fn run(&self) -> Done {
        let mut has_failed = false;
        for ruleset in &self.rulesets {
            let Ok(rules) = disk::load(ruleset).map_err(output::tell) else {
                has_failed = true;
                continue;
            };
            let run = rules.run_tests(&read_command);
            let summary = run.summary();
            for report in run.failures {
                has_failed = true;
                _ = output::tell(report);
                output::note("");
            }
            output::print_lines([format!("{}: {summary}", ruleset.display())]).or_else(Failure::unless_closed_pipe)?;
        }
        if has_failed { Err(Failure::Told) } else { Ok(()) }
    }
}
