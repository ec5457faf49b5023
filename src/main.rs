//! The `authlens` command.

fn main() -> std::process::ExitCode {
    authlens::cli::run(std::env::args_os().collect())
}
