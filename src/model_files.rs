//! Finds the models in a folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// Sorted. Links are not followed, and hidden folders and those of build tools are left out.
pub(crate) fn under(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir()
            && (name.starts_with('.') || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
    };
    let is_model = |entry: &DirEntry| entry.file_type().is_file() && entry.path().extension() == Some("auth".as_ref());
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(move |entry| !is_skipped(entry));
    entries.filter(move |entry| entry.as_ref().map_or(true, is_model)).map(|entry| entry.map(DirEntry::into_path))
}
