//! `import --from stellar`.

use std::path::PathBuf;

use authlens_api::resolved::Fault;
use authlens_import::{Imported, stellar};
use clap::Args;

use crate::cli::input;
use crate::cli::progress::Progress;

#[derive(Args, Clone)]
#[group(id = "stellar")]
#[command(next_help_heading = "Stellar")]
pub(super) struct Flags {
    /// Let the organisations of this file stand for their nodes
    #[arg(long, value_name = "FILE")]
    organizations: Option<PathBuf>,
}

impl Flags {
    pub(super) fn first_given(&self) -> Option<&'static str> {
        self.organizations.as_ref().map(|_| "--organizations")
    }

    pub(super) fn import(&self, paths: &[PathBuf], progress: &Progress) -> Result<Imported, Fault> {
        let nodes =
            super::the_one(paths, "a network is one nodes file, and its organisations follow `--organizations`")?;
        input::refuse_stdin_twice(&Vec::from_iter(paths.iter().chain(&self.organizations).cloned()))?;
        let read = |path: &PathBuf| input::read(path, progress);
        Ok(stellar::import(read(nodes)?, self.organizations.as_ref().map(read).transpose()?)?)
    }
}
