//! What stays the same while the server runs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{fs, io};

use authlens_api::model_files;
use authlens_grammar::{DiskLoader, Loader};
use serde_json::Value;
use tempfile::TempDir;

use crate::uri;

/// For each question to the solver.
#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
}

/// Makes a folder that goes when the process does, however it ends.
pub type MakeFolder = fn() -> io::Result<TempDir>;

pub(crate) struct Workspace {
    pub(crate) loader: DiskLoader,
    pub(crate) limits: Limits,
    pub(crate) can_refresh_hints: bool,
    folders: Vec<PathBuf>,
    make_folder: MakeFolder,
    /// The standard library as files, since editors open nothing else. Written when first needed.
    library: OnceLock<Option<TempDir>>,
}

impl Workspace {
    /// `greeting` is the parameter of `initialize`.
    pub(crate) fn new(loader: DiskLoader, limits: Limits, make_folder: MakeFolder, greeting: &Value) -> Self {
        let folders = greeting["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = folders.chain([&greeting["rootUri"]]).filter_map(|folder| uri::to_path(folder.as_str()?));
        let mut folders: Vec<_> = folders.collect();
        folders.sort();
        folders.dedup_by(|later, earlier| later.starts_with(earlier));
        let can_refresh_hints = greeting["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true;
        Workspace { loader, limits, can_refresh_hints, folders, make_folder, library: OnceLock::new() }
    }

    /// The models in the editor's folders, and those next to `beside`.
    pub(crate) fn models(&self, beside: &Path) -> Vec<PathBuf> {
        let neighbours =
            beside.parent().filter(|folder| folder.is_absolute()).and_then(|folder| folder.read_dir().ok());
        let neighbours = neighbours.into_iter().flatten().flatten().map(|entry| entry.path());
        let neighbours = neighbours.filter(|path| path.extension() == Some("auth".as_ref()));
        self.folders.iter().flat_map(|folder| model_files::under(folder).flatten()).chain(neighbours).collect()
    }

    /// `module` is `std/NAME`.
    pub(crate) fn library_file(&self, module: &str) -> Option<PathBuf> {
        let folder = self.library.get_or_init(|| self.write_library().ok()).as_ref()?;
        Some(folder.path().join(format!("{module}.auth")))
    }

    /// `NAME`, if this is the file of `std/NAME`. `real` has no links.
    pub(crate) fn library_module(&self, real: &Path) -> Option<String> {
        let folder = self.loader.identify(self.library.get()?.as_ref()?.path());
        Some(real.strip_prefix(folder).ok()?.file_stem()?.to_str()?.to_owned())
    }

    fn write_library(&self) -> io::Result<TempDir> {
        let folder = (self.make_folder)()?;
        fs::create_dir(folder.path().join("std"))?;
        for name in self.loader.standard_names() {
            let path = folder.path().join(format!("std/{name}.auth"));
            fs::write(&path, self.loader.standard(name).unwrap_or_default())?;
            let mut permissions = fs::metadata(&path)?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions)?;
        }
        Ok(folder)
    }
}
