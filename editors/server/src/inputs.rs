//! The files that a document's model is read from, to tell when it must be read again.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use authlens_grammar::Loader;

/// A file's length and the time of its last change. `None` if there is no such file.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

/// Each file that was asked for, whether or not it could be read, with its stamp from before that.
#[derive(Default)]
pub(crate) struct Inputs(Vec<(PathBuf, Stamp)>);

impl Inputs {
    pub(crate) fn contain(&self, place: &Path) -> bool {
        self.0.iter().any(|(path, _)| path == place)
    }

    /// What is on disk does not count for a file that `is_open`.
    pub(crate) fn have_changed(&self, is_open: impl Fn(&Path) -> bool) -> bool {
        self.0.iter().any(|(path, before)| !is_open(path) && stamp(path) != *before)
    }
}

pub(crate) struct Recorder<'a> {
    loader: &'a dyn Loader,
    inputs: RefCell<Inputs>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(loader: &'a dyn Loader) -> Self {
        Recorder { loader, inputs: RefCell::default() }
    }

    pub(crate) fn into_inputs(self) -> Inputs {
        self.inputs.into_inner()
    }
}

impl Loader for Recorder<'_> {
    fn identify(&self, path: &Path) -> PathBuf {
        self.loader.identify(path)
    }

    fn load(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.inputs.borrow_mut().0.push((self.identify(path), stamp(path)));
        self.loader.load(path)
    }

    fn standard(&self, name: &str) -> Option<&str> {
        self.loader.standard(name)
    }

    fn standard_names(&self) -> Vec<&str> {
        self.loader.standard_names()
    }
}
