//! The `rulekit` program. It has files, the terminal and the clock, and the library has all the rest.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros)]

mod cli;
mod lsp;
#[cfg(feature = "serve")]
mod serve;

/// Loading a large ruleset is a third quicker with it than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
