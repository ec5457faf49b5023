//! A folder of certificates. A record is removed first and written last, so it always has its own formula and proof
//! beside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use authlens_api::resolved::{Fault, Runner};
use authlens_api::stored::certificates::{EXTENSIONS, FORMULA, Files, INVARIANTS, RECORD};
use authlens_grammar::source::decode;
use authlens_grammar::{Diagnostic, Sources};
use serde_json::Value as Json;

use super::destination::{Destination, FileKind, files_of};
use super::session::Session;

pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn new(path: &Path) -> Self {
        Folder(path.to_owned())
    }

    fn create(path: &Path) -> Result<Self, Diagnostic> {
        fs::create_dir_all(path).map_err(|error| {
            Diagnostic::error("cannot-write", format!("cannot make the folder `{}`: {error}", path.display()))
        })?;
        Ok(Folder::new(path))
    }

    fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.0.join(format!("{name}.{extension}"))
    }

    /// The names of the certificates here, whole or not.
    pub(super) fn names(&self) -> Result<BTreeSet<String>, Diagnostic> {
        let entries = fs::read_dir(&self.0).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(|error| {
            Diagnostic::error("unreadable-file", format!("cannot read the folder `{}`: {error}", self.0.display()))
                .help("`prove --certificate DIR` writes a folder of certificates")
        })?;
        let name = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            let (name, extension) = file.rsplit_once('.')?;
            (EXTENSIONS.contains(&extension) && name.split('.').count() == 2).then(|| name.to_owned())
        };
        Ok(entries.into_iter().filter_map(name).collect())
    }

    /// Removes nothing if one of the certificate's names is taken by an input, or by a file of another kind.
    fn remove(&self, name: &str, inputs: &Sources) -> Result<(), Diagnostic> {
        let files = EXTENSIONS.map(|extension| (self.path(name, extension), kind(extension)));
        let files = files.iter().map(|(path, kind)| Destination::new(path, *kind, files_of(inputs)));
        files.collect::<Result<Vec<_>, _>>()?.iter().try_for_each(Destination::remove)
    }

    /// Removes the earlier certificates of the claims to be decided, so that none outlives its verdict.
    pub(super) fn open(
        session: &mut Session,
        path: &Path,
        claims: impl Iterator<Item = String>,
        inputs: &Sources,
    ) -> Result<Self, Diagnostic> {
        let folder = Folder::create(path)?;
        let mut earlier = folder.names()?;
        claims.filter(|name| earlier.remove(name)).try_for_each(|name| folder.remove(&name, inputs))?;
        if !earlier.is_empty() {
            let count = earlier.len();
            session.note(&format!("the folder keeps the certificates of other claims from an earlier run ({count})"));
        }
        Ok(folder)
    }

    /// Writes each file whole or not at all.
    pub(super) fn write(&self, Files { name, contents }: &Files) -> Result<(), Diagnostic> {
        contents.iter().try_for_each(|(extension, bytes)| {
            Destination::new(&self.path(name, extension), kind(extension), [])?.write(bytes)
        })
    }

    pub(super) fn read(&self, runner: &Runner, file: &str) -> Result<io::Result<Vec<u8>>, Fault> {
        let path = self.0.join(file);
        let read = move || match fs::metadata(&path)?.is_file() {
            true => fs::read(&path),
            false => Err(io::Error::other("it is not a regular file")),
        };
        runner.within_budget(move || Ok(read()))
    }
}

/// Rests on what every encoding writes. No model and no baseline passes for one of these.
fn kind(extension: &str) -> FileKind<'static> {
    match extension {
        RECORD => FileKind { name: "a certificate", recognizes: &is_record },
        FORMULA => FileKind { name: "a certificate's formula", recognizes: &is_formula },
        INVARIANTS => FileKind { name: "a certificate's invariants", recognizes: &are_invariants },
        _ => FileKind { name: "a certificate's proof", recognizes: &is_proof },
    }
}

fn is_record(content: &[u8]) -> bool {
    let record = decode(content).ok().and_then(|text| serde_json::from_str::<Json>(&text).ok());
    record.is_some_and(|record| ["encoding", "claim", "config", "verdict"].iter().all(|key| record.get(key).is_some()))
}

fn are_invariants(content: &[u8]) -> bool {
    let file = decode(content).ok().and_then(|text| serde_json::from_str::<Json>(&text).ok());
    file.is_some_and(|file| ["version", "invariants"].iter().all(|key| file.get(key).is_some()))
}

fn is_formula(content: &[u8]) -> bool {
    content.starts_with(b"c authlens encoding ")
}

/// Clauses that end in 0, of which the last may have been cut.
fn is_proof(content: &[u8]) -> bool {
    let is_clause = |line: &[u8]| line.trim_ascii().rsplit(|&byte| byte == b' ').next() == Some(b"0");
    content.iter().all(|byte| b"0123456789-d \r\n".contains(byte))
        && content.trim_ascii().rsplit(|&byte| byte == b'\n').skip(1).all(is_clause)
}
