//! The metadata of a repository of The Update Framework.

use authlens_api::embed::attempt;
use authlens_import::tuf;

use super::ImportedModel;
use crate::Error;

/// What [`import_tuf`] asks of a repository.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TufOptions(tuf::Options);

impl TufOptions {
    /// Keys stand for themselves, and the paths are the first that each role lists.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks who can forge this path, as with `--target`. Each call adds one.
    pub fn target(mut self, path: impl Into<String>) -> Self {
        self.0.targets.push(path.into());
        self
    }

    /// Names who holds the keys, as with `--owners`.
    pub fn owners(mut self) -> Self {
        self.0.owners = true;
        self
    }
}

/// Turns the JSON files of a metadata folder, each a name and its content, into a model of who can sign for each role
/// and forge each path.
pub fn import_tuf(files: Vec<(String, Vec<u8>)>, options: &TufOptions) -> Result<ImportedModel, Error> {
    attempt(|| Ok(ImportedModel::new(tuf::import(files, &options.0)?)))
}
