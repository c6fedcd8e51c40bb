//! The `rulekit` program. It has files, the terminal and the clock, and the library has all the rest.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros)]

mod cli;
mod lsp;

fn main() -> std::process::ExitCode {
    cli::main()
}
