//! Reading what the command line names: a path, `-` or `std/NAME`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use authlens_api::resolved::{Directory, Fault, disk_loader};
use authlens_grammar::source::read_limited;
use authlens_grammar::{Diagnostic, Extras, Loader, Program, Root};

use super::progress::Progress;
use super::session::Session;

pub(super) const MODEL_HELP: &str = "A path, `-` for standard input, or `std/NAME`";
pub(super) const STDIN_NAME: &str = "<stdin>";

/// Other files for the tables of these names.
type Tables = [(String, PathBuf)];

/// Reads and checks a model.
pub(super) fn load(session: &Session, path: &Path, tables: &Tables, extras: Extras) -> Result<Arc<Directory>, Fault> {
    let (path, tables, progress) = (path.to_owned(), tables.to_vec(), session.progress.clone());
    let budget = Arc::clone(&session.runner.budget);
    Ok(session.keep(session.runner.within_budget(move || {
        let program = budget.timed("read", || program(path, &tables, &progress))?;
        Ok(budget.timed("check", || Directory::checked(&program, &extras))?)
    })?))
}

/// The first half of [`load`], for a model that is checked under several extras but can be read only once.
pub(super) fn parse(session: &Session, path: &Path, tables: &Tables) -> Result<Arc<Program>, Fault> {
    let (path, tables, progress) = (path.to_owned(), tables.to_vec(), session.progress.clone());
    Ok(session.keep(Arc::new(session.runner.within_budget(move || program(path, &tables, &progress))?)))
}

/// The second half of [`load`].
pub(super) fn check(session: &Session, program: &Arc<Program>, extras: Extras) -> Result<Arc<Directory>, Fault> {
    Ok(session.keep(session.runner.check(program, extras)?))
}

fn program(path: PathBuf, tables: &Tables, progress: &Progress) -> Result<Program, Fault> {
    let root = if is_stdin(&path) {
        Root::Text { name: STDIN_NAME.to_owned(), bytes: read_stdin(progress)? }
    } else {
        standard_name(&path).map_or(Root::Path(path), Root::Standard)
    };
    Ok(authlens_grammar::read_with_tables(root, &disk_loader(), tables))
}

/// The name and the content of a file that is not a model.
pub(super) fn read(path: &Path, progress: &Progress) -> Result<(String, Vec<u8>), Fault> {
    if is_stdin(path) {
        return Ok((STDIN_NAME.to_owned(), read_stdin(progress)?));
    }
    let name = path.display().to_string();
    let bytes = disk_loader().load(path).map_err(|error| unreadable(&format!("`{name}`"), &error))?;
    Ok((name, bytes))
}

/// A second read would find an empty text, which is a valid model.
pub(super) fn refuse_stdin_twice(paths: &[PathBuf]) -> Result<(), Fault> {
    match paths.iter().filter(|path| is_stdin(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Diagnostic::error("usage", "`-` is given twice, but standard input can be read only once").into()),
    }
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `NAME` in `std/NAME`. What the library lacks may be a file in a folder called `std`.
fn standard_name(path: &Path) -> Option<String> {
    let name = path.to_str()?.strip_prefix("std/")?;
    (authlens_stdlib::source(name).is_some() || !path.exists()).then(|| name.to_owned())
}

fn read_stdin(progress: &Progress) -> Result<Vec<u8>, Fault> {
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        progress.hide();
    }
    let bytes = read_limited(io::stdin().lock()).map_err(|error| unreadable("standard input", &error));
    if is_typed {
        progress.show_later();
    }
    bytes
}

pub(super) fn unreadable(what: &str, error: &io::Error) -> Fault {
    let code = if error.kind() == io::ErrorKind::FileTooLarge { "file-too-large" } else { "unreadable-file" };
    Diagnostic::error(code, format!("cannot read {what}: {error}")).into()
}
