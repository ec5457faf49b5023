//! Saved replies of GitHub's API.

use std::path::Path;

use authlens_api::embed::attempt;
use authlens_import::github;

use super::ImportedModel;
use crate::Error;

/// What [`import_github`] asks of a repository.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GitHubOptions(github::Options);

impl GitHubOptions {
    /// The default branch, and whichever file is easiest to change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks about this branch, as with `--branch`.
    pub fn branch(mut self, name: impl Into<String>) -> Self {
        self.0.branch = Some(name.into());
        self
    }

    /// Asks about this file of the repository, as with `--path`.
    pub fn path(mut self, path: impl Into<String>) -> Self {
        self.0.path = Some(path.into());
        self
    }
}

/// Turns the files of a snapshot into a model of who can get a change onto a branch. Each is its name within the
/// snapshot, such as `protection/main.json`, and its content. It reads nothing from the disk.
pub fn import_github(files: Vec<(String, Vec<u8>)>, options: &GitHubOptions) -> Result<ImportedModel, Error> {
    attempt(|| Ok(ImportedModel::new(github::import(files, &options.0)?)))
}

/// Like [`import_github`], for a snapshot on the disk.
pub fn import_github_folder(folder: impl AsRef<Path>, options: &GitHubOptions) -> Result<ImportedModel, Error> {
    attempt(|| Ok(ImportedModel::new(github::import_folder(folder.as_ref(), &options.0)?)))
}
