//! The command line: the only place that touches files, the terminal and the clock.

mod batch;
mod change;
mod check;
mod compare;
mod complete;
mod disk;
mod failure;
mod flags;
mod generate;
mod help;
mod list;
mod log;
#[cfg(feature = "serve")]
mod machine;
mod new;
mod odds;
mod outlet;
mod output;
mod party;
mod progress;
mod prompt;
mod replace;
mod roll;
mod rules;
mod saves;
#[cfg(feature = "serve")]
mod serve;
mod shop;
mod show;
mod test;
mod watch;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use failure::{Done, Failure, refusal};

const EXAMPLES: &str = "\
Examples:
  rulekit serve                        every game, in a browser
  rulekit gen hyrule                   a character from a bundled game
  rulekit gen hyrule --save hero.toml  one to keep and play
  rulekit new my-game.toml             a game of your own
  rulekit odds 4d6kh3                  the exact odds of some dice
  rulekit gen --help                   the flags of one command";

/// Makes, keeps and explains characters for tabletop role-playing games, from rules in a TOML file.
#[derive(Parser)]
#[command(name = "rulekit", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is run has its flags built. A doc comment on a struct of flags would replace its line here.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Make characters and print their sheets
    Gen(generate::Gen),
    /// Open a ruleset or a save in a browser, and on the players' phones
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    /// Roll dice, and show each die
    Roll(roll::Roll),
    /// Print the sheets of a save
    Show(show::Show),
    /// Show each member of a save on one line
    Party(party::Party),
    /// Explain a value, down to each die and rule
    Why(why::Why),
    /// List what is for sale
    Shop(shop::Shop),
    #[command(flatten)]
    Change(change::Change),
    /// Move a save to another ruleset, and show what that changes
    Adopt(party::Adopt),
    /// List the history of a save
    Log(log::Log),
    /// List the bundled rulesets, or what one ruleset has
    List(list::List),
    /// Report every problem in some rulesets
    Check(check::Check),
    /// Run a ruleset's own tests
    Test(test::Test),
    /// Start a ruleset that already works
    New(new::New),
    /// Work out the odds of some dice, or of a value over all characters
    Odds(odds::Odds),
    /// Show what a variant changes, and what that does to each value
    Compare(compare::Compare),
    /// Write a player's handout from a ruleset
    Rules(rules::Rules),
    /// Print the JSON Schema of rulesets, for an editor
    Schema,
    /// Run the language server, for an editor
    Lsp {
        /// Accepted for editors that pass it; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    complete::answer_shell();
    let command = match help::grouped(Cli::command())
        .try_get_matches()
        .and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches))
    {
        Ok(cli) => cli.command,
        Err(help) if !help.use_stderr() => {
            return help
                .print()
                .map_or_else(|error| output::tell(Failure::writing("the output", &error)), |()| ExitCode::SUCCESS);
        }
        Err(usage) => usage.exit(),
    };
    let done = match command {
        Command::Gen(command) => command.run(),
        #[cfg(feature = "serve")]
        Command::Serve(command) => command.run(),
        Command::Roll(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::Party(command) => command.run(),
        Command::Adopt(command) => command.run(),
        Command::Why(command) => command.run(),
        Command::Shop(command) => command.run(),
        Command::Change(command) => command.run(),
        Command::Log(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Odds(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Rules(command) => command.run(),
        Command::Schema => output::print(&new::schema_text()),
        Command::Lsp { .. } => serve_editor(),
        Command::Completions { shell } => complete::script(shell),
    };
    done.map_or_else(output::tell, |()| ExitCode::SUCCESS)
}

fn serve_editor() -> Done {
    match crate::lsp::serve(&disk::Disk, test::read_command) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Failure::Told),
        Err(error) => Err(refusal(format!("the language server stopped: {error}")).into()),
    }
}
