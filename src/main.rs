//! The `authlens` command.

fn main() -> std::process::ExitCode {
    authlens::cli::run()
}
