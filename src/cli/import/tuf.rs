//! `import --from tuf`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use authlens_api::resolved::Fault;
use authlens_import::Imported;
use authlens_import::tuf::{self, Options};
use clap::Args;

use crate::cli::input::unreadable;
use crate::cli::progress::Progress;

#[derive(Args, Clone)]
#[group(id = "tuf")]
#[command(next_help_heading = "TUF")]
pub(super) struct Flags {
    /// Ask who can forge this path (repeatable) [default: the first that each role lists]
    #[arg(long, value_name = "PATH")]
    target: Vec<String>,

    /// Name who holds the keys, where the metadata says
    #[arg(long)]
    owners: bool,
}

impl Flags {
    pub(super) fn first_given(&self) -> Option<&'static str> {
        self.target.first().map(|_| "--target").or(self.owners.then_some("--owners"))
    }

    pub(super) fn import(&self, paths: &[PathBuf], progress: &Progress) -> Result<Imported, Fault> {
        let mut files = Vec::new();
        for path in paths {
            let listed = if path.is_dir() { json_files(path) } else { Ok(vec![path.clone()]) };
            files.extend(listed.map_err(|error| unreadable(&format!("`{}`", path.display()), &error))?);
        }
        Ok(tuf::import(
            super::read_all(&files, progress)?,
            &Options { targets: self.target.clone(), owners: self.owners },
        )?)
    }
}

fn json_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // macOS leaves a `._` file of binary data beside each that it copies.
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    files.retain(|file| {
        file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) && !is_hidden(file) && !file.is_dir()
    });
    files.sort();
    Ok(files)
}
