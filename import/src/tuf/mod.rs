//! The metadata of a repository of The Update Framework, as `.auth` text over `std/tuf`.
//!
//! `files` finds each role's current file, `keys` tells the keys apart, `repository` reads the delegations, `search`
//! follows a client's search for a path, and `write` prints the model.

mod files;
mod keys;
mod repository;
mod search;
mod write;

use authlens_grammar::source::Sources;
use authlens_grammar::{Diagnostic, Failure};

use crate::Imported;
use crate::json::add_file;
use repository::Repository;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The paths to ask about. With none, the first that each role lists.
    pub targets: Vec<String>,
    /// The owner of a key stands for it, where the metadata names one.
    pub owners: bool,
}

/// Turns the JSON files of a metadata folder, each a name and its content, into a model.
pub fn import(files: Vec<(String, Vec<u8>)>, options: &Options) -> Result<Imported, Failure> {
    let mut sources = Sources::default();
    let added = files.into_iter().try_for_each(|(name, bytes)| add_file(&mut sources, &name, bytes).map(drop));
    Imported::by(sources, |sources, assumptions| {
        added?;
        let repository = Repository::read(sources, assumptions)?;
        let left_out = "a client trusts the current root, so the keys of retired roots are not counted, and nor are \
                        expiry, signatures and the replay of older files";
        assumptions.add(Diagnostic::warning("not-modelled", left_out));
        write::model(sources, &repository, options, assumptions)
    })
}
