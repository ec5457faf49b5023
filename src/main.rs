//! The `authlens` command.

mod cli;
mod names;
mod open_psa;
mod render;

fn main() -> std::process::ExitCode {
    cli::run()
}
