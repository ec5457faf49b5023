//! Saved replies of GitHub's API, as `.auth` text over `std/github`.
//!
//! `folder` collects the files and `replies` tells data from error bodies. `actors` and `teams` read who there is,
//! `layers` what protects the branch, and `codeowners` who owns the path. `repository` puts these together, `caveats`
//! says what the answers rest on, and `write` prints the model.

mod actors;
mod caveats;
mod codeowners;
mod folder;
mod layers;
mod lists;
mod patterns;
mod replies;
mod repository;
mod teams;
mod write;

use std::path::Path;

use authlens_grammar::Failure;
use authlens_grammar::source::Sources;

use crate::Imported;
use crate::json::add_file;
use replies::Replies;
use repository::Repository;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With none, the default branch.
    pub branch: Option<String>,
    /// A file of the repository. With none, whichever is easiest to change.
    pub path: Option<String>,
}

/// Turns the files of a snapshot, each its name within the folder and its content, into a model.
pub fn import(files: Vec<(String, Vec<u8>)>, options: &Options) -> Result<Imported, Failure> {
    import_under(Path::new(""), files, options)
}

/// Like [`import`], for a snapshot on the disk.
pub fn import_folder(folder: &Path, options: &Options) -> Result<Imported, Failure> {
    let files =
        folder::read(folder).map_err(|error| Failure { sources: Sources::default(), diagnostics: vec![error] })?;
    import_under(folder, files, options)
}

fn import_under(folder: &Path, files: Vec<(String, Vec<u8>)>, options: &Options) -> Result<Imported, Failure> {
    let mut sources = Sources::default();
    let add = |(name, bytes): (String, _)| {
        let file = add_file(&mut sources, &folder.join(&name).display().to_string(), bytes);
        (name, file)
    };
    let files = files.into_iter().map(add).collect();
    Imported::by(sources, |sources, assumptions| {
        let repository = Repository::read(&Replies { sources, files }, options, assumptions)?;
        caveats::add(&repository, assumptions);
        Ok(write::model(sources, &repository))
    })
}
