//! The names of certificate files, and reading and writing them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use authlens_grammar::Diagnostic;
use sha2::{Digest, Sha256};

pub(super) const RECORD: &str = "json";
pub(super) const FORMULA: &str = "cnf";
pub(super) const PROOF: &str = "drat";
const EXTENSIONS: [&str; 3] = [RECORD, FORMULA, PROOF];
const TYPED: &str = "claim@";
const LONGEST_PART: usize = 64;

/// What a certificate is about.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Subject<'a> {
    Assertion(&'a str),
    /// A claim from the command line, in its one-line spelling.
    Typed(&'a str),
}

impl Subject<'_> {
    /// Two certificates never share a name, also where case does not count.
    pub(in crate::cli) fn file_name(self, config: &str) -> String {
        match self {
            Subject::Assertion(name) => format!("{}.{}", part(name), part(config)),
            Subject::Typed(claim) => format!("{TYPED}{}.{}", digest(claim), part(config)),
        }
    }

    /// Whether this is the name of some typed claim's certificate in `config`.
    pub(in crate::cli) fn is_typed(file_name: &str, config: &str) -> bool {
        file_name.split_once('.').is_some_and(|(claim, rest)| claim.starts_with(TYPED) && rest == part(config))
    }
}

/// A name that every file system takes stays as it is. Any other is cut down, and told apart by its digest.
fn part(name: &str) -> String {
    let safe = |(position, character): (usize, char)| match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' => character.to_ascii_lowercase(),
        '-' if position > 0 => '-',
        _ => '_',
    };
    let part: String = name.chars().take(LONGEST_PART).enumerate().map(safe).collect();
    let is_windows_device = matches!(
        part.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    if part == name && !is_windows_device { part } else { format!("{part}+{}", digest(name)) }
}

fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

pub(in crate::cli) struct Folder(PathBuf);

impl Folder {
    pub(in crate::cli) fn new(path: &Path) -> Self {
        Folder(path.to_owned())
    }

    pub(super) fn create(path: &Path) -> Result<Self, Diagnostic> {
        fs::create_dir_all(path).map_err(|error| unwritable("make the folder", path, &error))?;
        Ok(Folder::new(path))
    }

    pub(super) fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.0.join(format!("{name}.{extension}"))
    }

    /// The names of the certificates here, whole or not.
    pub(in crate::cli) fn names(&self) -> Result<BTreeSet<String>, Diagnostic> {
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

    pub(super) fn remove(&self, name: &str) -> Result<(), Diagnostic> {
        for path in EXTENSIONS.map(|extension| self.path(name, extension)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(unwritable("replace", &path, &error)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes the file whole or not at all.
    pub(super) fn write(&self, name: &str, extension: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let path = self.path(name, extension);
        let write = || {
            // Unlike a default temporary file, this one gets the permissions of any other.
            let mut file = tempfile::Builder::new().make_in(&self.0, |path| fs::File::create_new(path))?;
            file.write_all(bytes)?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| unwritable("write", &path, &error))
    }
}

fn unwritable(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot {action} `{}`: {error}", path.display()))
}
