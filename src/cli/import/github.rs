//! `import --from github`.

use std::path::Path;

use authlens_api::resolved::Fault;
use authlens_import::Imported;
use authlens_import::github::{self, Options};
use clap::Args;

#[derive(Args, Clone)]
#[group(id = "github")]
#[command(next_help_heading = "GitHub")]
pub(super) struct Flags {
    /// Ask about this branch [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    branch: Option<String>,

    /// Ask about this file of the repository [default: whichever is easiest to change]
    #[arg(long, value_name = "PATH")]
    path: Option<String>,
}

impl Flags {
    pub(super) fn first_given(&self) -> Option<&'static str> {
        self.branch.as_ref().map(|_| "--branch").or(self.path.as_ref().map(|_| "--path"))
    }

    pub(super) fn import(&self, folder: &Path) -> Result<Imported, Fault> {
        Ok(github::import_folder(folder, &Options { branch: self.branch.clone(), path: self.path.clone() })?)
    }
}
