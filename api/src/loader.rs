//! Files that come from the caller.

use std::io;
use std::path::{Path, PathBuf};

use authlens_grammar::{DiskLoader, Loader, MemoryLoader};

/// Never touches the disk. `std/` still comes from the embedded library.
pub(crate) struct CallersLoader<F>(pub(crate) F);

impl<F: Fn(&Path) -> io::Result<Vec<u8>>> Loader for CallersLoader<F> {
    fn identify(&self, path: &Path) -> PathBuf {
        MemoryLoader::default().identify(path)
    }

    fn load(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0(&self.identify(path))
    }

    fn standard(&self, name: &str) -> Option<&str> {
        authlens_stdlib::source(name)
    }

    fn standard_names(&self) -> Vec<&str> {
        authlens_stdlib::NAMES.to_vec()
    }
}

/// What a table is read from, in place of the file that its declaration names. Any path converts to one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TableSource {
    /// A CSV file.
    File(PathBuf),
    /// The content of one. Errors call it `<NAME>`, after its table.
    Csv(Vec<u8>),
}

impl<P: Into<PathBuf>> From<P> for TableSource {
    fn from(path: P) -> Self {
        TableSource::File(path.into())
    }
}

/// The disk, and some tables that are in memory.
pub(crate) struct WithTables {
    disk: DiskLoader,
    /// The path by which each table is asked for.
    pub(crate) paths: Vec<(String, PathBuf)>,
    contents: Vec<(PathBuf, Vec<u8>)>,
}

impl WithTables {
    pub(crate) fn new(tables: impl IntoIterator<Item = (impl Into<String>, impl Into<TableSource>)>) -> Self {
        let mut loader = WithTables { disk: crate::resolved::disk_loader(), paths: Vec::new(), contents: Vec::new() };
        for (name, source) in tables {
            let name = name.into();
            let path = match source.into() {
                TableSource::File(path) => path,
                TableSource::Csv(content) => {
                    let path = PathBuf::from(format!("<{name}>"));
                    loader.contents.push((path.clone(), content));
                    path
                }
            };
            loader.paths.push((name, path));
        }
        loader
    }
}

impl Loader for WithTables {
    fn identify(&self, path: &Path) -> PathBuf {
        self.disk.identify(path)
    }

    fn load(&self, path: &Path) -> io::Result<Vec<u8>> {
        let held = self.contents.iter().rfind(|(own, _)| own == path);
        held.map_or_else(|| self.disk.load(path), |(_, content)| Ok(content.clone()))
    }

    fn standard(&self, name: &str) -> Option<&str> {
        self.disk.standard(name)
    }

    fn standard_names(&self) -> Vec<&str> {
        self.disk.standard_names()
    }
}
