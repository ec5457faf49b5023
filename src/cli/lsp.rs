//! `authlens lsp`.

use std::process::ExitCode;
use std::time::Duration;

use authlens_api::resolved::disk_loader;
use authlens_grammar::Diagnostic;
use authlens_server::{Ending, Limits};
use clap::Args;

use super::interrupt;
use super::options::GlobalOptions;
use super::session::Session;

#[derive(Args)]
pub(super) struct Lsp {
    /// Changes nothing; some editors add it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub(super) fn run(&self, options: &GlobalOptions) -> ExitCode {
        let limits = Limits {
            time: options.timeout.unwrap_or(Duration::from_secs(2)),
            memory: options.memory_limit.unwrap_or(2 << 30),
        };
        let make_folder = || interrupt::temporary(|| tempfile::Builder::new().prefix("authlens-").tempdir());
        match authlens_server::serve(disk_loader(), limits, make_folder) {
            Ok(Ending::AfterShutdown) => ExitCode::SUCCESS,
            // The protocol asks for this code.
            Ok(Ending::Abrupt) => ExitCode::from(1),
            Err(error) => {
                let error = Diagnostic::error("lsp-input", format!("the language server cannot go on: {error}"));
                Session::run(options, None, |_| Err(error.into()))
            }
        }
    }
}
