//! Other systems' files as the text of a model.

mod github;
mod stellar;
mod tuf;

pub use github::{GitHubOptions, import_github, import_github_folder};
pub use stellar::{StellarOptions, import_stellar};
pub use tuf::{TufOptions, import_tuf};

use authlens_api::embed::{attempt, diagnostic};
use authlens_import::Imported;
use authlens_import::open_psa::{self, Includes, MissionTime};

use crate::{Diagnostic, Error};

/// How [`import_open_psa_with`] reads a fault tree.
#[derive(Clone, Debug, Default)]
pub struct OpenPsaOptions {
    mission_time: Option<f64>,
    includes: Includes,
}

impl OpenPsaOptions {
    /// No mission time, and an included file must be among the given ones.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time at which exponential laws are read, as with `--mission-time`.
    #[must_use]
    pub fn mission_time(self, hours: f64) -> Self {
        Self { mission_time: Some(hours), ..self }
    }

    /// Takes the files' names as paths, and reads what they include from their folders, as the command does.
    #[must_use]
    pub fn include_from_disk(self) -> Self {
        Self { includes: Includes::Disk, ..self }
    }
}

/// What an import gives.
#[derive(Clone, Debug)]
pub struct ImportedModel {
    text: String,
    warnings: Vec<Diagnostic>,
}

impl ImportedModel {
    fn new(Imported { model, sources, warnings }: Imported) -> Self {
        Self { text: model, warnings: warnings.iter().map(|it| diagnostic(it, &sources)).collect() }
    }

    /// The model.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What was left out, rounded or assumed, and why.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// Turns the files of one Open-PSA model, each a name and its content, into the text of a model whose minimal
/// coalitions are the minimal cut sets. It reads nothing from the disk.
pub fn import_open_psa(files: Vec<(String, Vec<u8>)>) -> Result<String, Error> {
    import_open_psa_with(files, &OpenPsaOptions::new()).map(|imported| imported.text)
}

/// Like [`import_open_psa`], with options, and with the warnings.
pub fn import_open_psa_with(files: Vec<(String, Vec<u8>)>, options: &OpenPsaOptions) -> Result<ImportedModel, Error> {
    attempt(|| {
        let refusal = || authlens_grammar::Diagnostic::error("usage", "a mission time is finite and not negative");
        let mission_time = options.mission_time.map(|it| MissionTime::hours(it).ok_or_else(refusal)).transpose()?;
        Ok(ImportedModel::new(open_psa::import(
            files,
            &open_psa::Options { mission_time, includes: options.includes },
        )?))
    })
}

/// Turns an ARBAC policy, given by its name and its content, into the text of a model whose minimal coalitions are the
/// minimal sets of administrators who can bring someone to its goal role.
pub fn import_arbac(name: &str, content: Vec<u8>) -> Result<String, Error> {
    attempt(|| Ok(authlens_import::arbac::import(name, content)?))
}
