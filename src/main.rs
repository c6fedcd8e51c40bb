fn main() -> std::process::ExitCode {
    rulekit::cli::main()
}
