//! The `rulekit` command.

fn main() -> std::process::ExitCode {
    rulekit::cli::main()
}
