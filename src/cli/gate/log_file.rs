//! The gate's log on disk. Several processes may share one.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use authlens_gate::log::Entry;
use authlens_grammar::Diagnostic;

pub(super) struct LogFile(File);

impl LogFile {
    pub(super) fn open(path: &Path) -> Result<Self, Diagnostic> {
        open_private(path).map(LogFile).map_err(|error| unwritable(path, &error))
    }

    /// A line that a kill cut short is ended first, so that it spoils no other.
    pub(super) fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        let line = entry.to_line(time)?;
        self.0.lock()?;
        let written = self
            .ends_a_line()
            .and_then(|ends| self.0.write_all(&[if ends { &b""[..] } else { b"\n" }, &line].concat()));
        written.and(self.0.unlock())
    }

    fn ends_a_line(&mut self) -> io::Result<bool> {
        let mut last = [b'\n'];
        if self.0.metadata()?.len() > 0 {
            self.0.seek(SeekFrom::End(-1))?;
            self.0.read_exact(&mut last)?;
        }
        Ok(last == *b"\n")
    }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-write", format!("cannot write to `{}`: {error}", path.display()))
}

/// For reading and appending. On Unix a new file is the user's alone; elsewhere it takes its folder's rights.
pub(super) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}
