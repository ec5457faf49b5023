//! The files of a snapshot on the disk. They are found by listing, so no name inside a file ever becomes a path.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::read_limited;

use super::codeowners::PLACES;

const LISTED: [&str; 4] = ["", "rulesets/", "teams/", BRANCHES];
/// A `/` in a branch's name makes folders inside this one.
const BRANCHES: &str = "protection/";

pub(super) fn read(folder: &Path) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
    let (mut names, mut open) = (PLACES.map(str::to_owned).to_vec(), LISTED.map(str::to_owned).to_vec());
    open.retain(|inner| inner.is_empty() || folder.join(inner).is_dir());
    while let Some(inner) = open.pop() {
        let path = if inner.is_empty() { folder.to_owned() } else { folder.join(&inner) };
        let refusal = |error| unreadable(&path, &error).help("a GitHub snapshot is a folder of saved replies");
        for entry in fs::read_dir(&path).map_err(refusal)? {
            let entry = entry.map_err(refusal)?;
            let name = format!("{inner}{}", entry.file_name().to_string_lossy());
            if inner.starts_with(BRANCHES) && entry.file_type().map_err(refusal)?.is_dir() {
                open.push(name + "/");
            } else if name.ends_with(".json") {
                names.push(name);
            }
        }
    }
    names.sort_unstable();
    let mut files = Vec::new();
    for name in names {
        let path = folder.join(&name);
        let content =
            fs::metadata(&path).and_then(|it| it.is_file().then(|| read_limited(File::open(&path)?)).transpose());
        match content {
            Ok(bytes) => files.extend(bytes.map(|bytes| (name, bytes))),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
            Err(error) => return Err(unreadable(&path, &error)),
        }
    }
    Ok(files)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let code = if error.kind() == io::ErrorKind::FileTooLarge { "file-too-large" } else { "unreadable-file" };
    Diagnostic::error(code, format!("cannot read `{}`: {error}", path.display()))
}
