//! The nodes file of Stellar, or of another federated network.

use authlens_api::embed::attempt;
use authlens_import::stellar;

use super::ImportedModel;
use crate::Error;

/// How [`import_stellar`] reads a network.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct StellarOptions {
    organizations: Option<stellar::File>,
}

impl StellarOptions {
    /// Each node stands for itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the organisations of a file, given by its name and its content, stand for their nodes, as with
    /// `--organizations`.
    pub fn organizations(self, name: &str, content: Vec<u8>) -> Self {
        Self { organizations: Some((name.to_owned(), content)) }
    }
}

/// Turns a nodes file, given by its name and its content, into a model of who can halt the network and who can fork it.
pub fn import_stellar(name: &str, content: Vec<u8>, options: &StellarOptions) -> Result<ImportedModel, Error> {
    attempt(|| Ok(ImportedModel::new(stellar::import((name.to_owned(), content), options.organizations.clone())?)))
}
