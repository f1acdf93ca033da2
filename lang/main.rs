//! The `trufa` command.

fn main() -> std::process::ExitCode {
    trufa::cli::main()
}
