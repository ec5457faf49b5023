//! A file that a command writes.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use authlens_grammar::Diagnostic;

pub(super) struct Destination<'a> {
    named: &'a Path,
    /// Absolute, with links followed, so that a link stays a link.
    real: PathBuf,
}

impl<'a> Destination<'a> {
    /// Finds the common mistakes before any time is spent on solving.
    pub(super) fn new(named: &'a Path) -> Result<Self, Diagnostic> {
        let resolve = || {
            let real = fs::canonicalize(named).or_else(|_| std::path::absolute(named))?;
            match fs::metadata(&real) {
                Ok(found) if found.is_file() => Ok(real),
                Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
                Ok(_) => Err(io::Error::other("it is not a regular file; `-o -` writes to standard output")),
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
                Err(_) if real.parent().is_some_and(Path::is_dir) => Ok(real),
                Err(_) => Err(io::Error::other("its folder does not exist")),
            }
        };
        resolve().map(|real| Self { named, real }).map_err(|error| unwritable(named, &error))
    }

    /// Fails if writing would replace this file of a model.
    pub(super) fn spare(&self, source: &Path) -> Result<(), Diagnostic> {
        match fs::canonicalize(source).is_ok_and(|source| source == self.real) {
            true => Err(unwritable(self.named, &io::Error::other("it is part of a model")).help("name a `.html` file")),
            false => Ok(()),
        }
    }

    /// Writes the file whole or not at all.
    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.put(bytes, true)
    }

    /// [`Self::write`], unless the file exists.
    pub(super) fn create(&self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.put(bytes, false)
    }

    fn put(&self, bytes: &[u8], may_replace: bool) -> Result<(), Diagnostic> {
        let write = || {
            // Unlike a default temporary file, this one gets the permissions of any other.
            let folder = self.real.parent().unwrap_or(&self.real);
            let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            if let Ok(replaced) = fs::metadata(&self.real) {
                if !may_replace || replaced.permissions().readonly() {
                    return Err(io::Error::other(if may_replace { "it is read-only" } else { "it exists already" }));
                }
                file.as_file().set_permissions(replaced.permissions())?;
            }
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            let persisted = if may_replace { file.persist(&self.real) } else { file.persist_noclobber(&self.real) };
            persisted.map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| unwritable(self.named, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write `{}`: {error}", path.display()))
}
