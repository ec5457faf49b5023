//! Writes a file whole or not at all. One that is replaced keeps its owner, its rights and its other names.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::interrupt;

/// Fails if the file exists.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    draft.as_file_mut().write_all(bytes)?;
    interrupt::deferred(|| draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error))
}

/// `path` has no links.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut old = File::options().read(true).write(true).open(path)?;
    let mut draft = draft_beside(path)?;
    if take_identity(draft.as_file(), &old).is_err() {
        drop(draft);
        return interrupt::deferred(|| overwrite(&mut old, bytes));
    }
    drop(old);
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    interrupt::deferred(|| draft.persist(path).map(drop).map_err(|failure| failure.error))
}

/// Unlike a default temporary file, this one gets the permissions of any other.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    interrupt::temporary(|| tempfile::Builder::new().make_in(folder, |path| File::create_new(path)))
}

/// Fails if the draft cannot stand in for the old file in all but its content.
fn take_identity(draft: &File, old: &File) -> io::Result<()> {
    let metadata = old.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;
        if metadata.nlink() > 1 {
            return Err(io::ErrorKind::TooManyLinks.into());
        }
        fchown(draft, Some(metadata.uid()), Some(metadata.gid()))?;
        // Access control lists are among these. A file system without them lists none.
        for name in old.list_xattr().into_iter().flatten() {
            draft.set_xattr(&name, &old.get_xattr(&name)?.unwrap_or_default())?;
        }
    }
    draft.set_permissions(metadata.permissions())
}

/// Puts the old content back if the new does not fit.
fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let mut before = Vec::new();
    file.read_to_end(&mut before)?;
    let mut fill = |bytes: &[u8]| {
        file.rewind()?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    // The first error is the one that explains.
    fill(bytes).inspect_err(|_| drop(fill(&before)))
}
