//! Reading a file and everything that it imports.

mod tables;

use std::io;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::ast::{Column, Decl, DeclKind, Ident, List, Names, Symbol, Tree};
use crate::diagnostic::{Diagnostic, Errors, Failure, alternatives, quoted, suggest};
use crate::parser::{Goal, parse};
use crate::source::{DecodeError, FileId, Loader, MAX_FILE_BYTES, Root, Sources, Span, decode, tidy};
use crate::table::sheet::Sheet;

/// A root file and its imports, parsed but not checked.
#[derive(Debug, Default)]
pub struct Program {
    pub(crate) sources: Sources,
    pub(crate) names: Names,
    /// By [`FileId`]. Empty if the root could not be read.
    pub(crate) trees: Vec<Tree>,
    pub(crate) imports: Vec<Import>,
    /// In declaration order.
    pub(crate) tables: Vec<TableFile>,
    /// Every declaration, as a file and a place in its tree. An imported file's stand at its first import.
    pub(crate) order: Vec<(FileId, u32)>,
    pub(crate) errors: Errors,
    /// Some file could not be read, so any name might have been declared there.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub from: FileId,
    /// `None` if it could not be read.
    pub target: Option<FileId>,
    pub alias: Option<Ident>,
}

/// The CSV file of one `table`.
#[derive(Debug)]
pub struct TableFile {
    /// Where the declaration names the file.
    pub path: Span,
    /// `None` if it could not be read.
    pub file: Option<FileId>,
    name: Symbol,
    pub(crate) columns: List<Column>,
    pub(crate) sheet: Option<Sheet>,
    /// The names that its rows declare.
    pub(crate) keys: Vec<Symbol>,
}

impl Program {
    pub fn tables(&self) -> &[TableFile] {
        &self.tables
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn tree(&self, file: FileId) -> Option<&Tree> {
        self.trees.get(file.index())
    }

    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// What went wrong in loading and parsing. [`check`](crate::check) reports these too.
    pub fn syntax_errors(&self) -> Failure {
        Failure { sources: self.sources.clone(), diagnostics: self.errors.clone().into_sorted() }
    }
}

/// Loads and parses the root and all that it imports, each file once. Errors are kept in the result.
pub fn read(root: Root, loader: &dyn Loader) -> Program {
    read_with_tables(root, loader, &[])
}

/// [`read`], with other files for the tables of these names. Of two for one table, the last counts.
pub fn read_with_tables(root: Root, loader: &dyn Loader, tables: &[(String, PathBuf)]) -> Program {
    let mut reader =
        Reader { loader, program: Program::default(), loaded: HashMap::new(), folders: Vec::new(), path: Vec::new() };
    match root {
        Root::Path(path) => reader.open_file(&path, &path, None),
        Root::Standard(name) => reader.open_standard(&name, None),
        Root::Text { name, bytes } => reader.add_bytes(name, Ok(bytes), Some(Folder::default()), None),
    };
    while let Some((file, next)) = reader.path.last_mut() {
        let (file, index) = (*file, *next);
        *next += 1;
        match reader.program.trees[file.index()].decls.get(index as usize) {
            Some(&Decl { kind: DeclKind::Import { path, alias }, .. }) => {
                let target = reader.import(path.in_file(file));
                reader.program.imports.push(Import { from: file, target, alias });
            }
            Some(&Decl { kind, .. }) => {
                if let DeclKind::Table { name, path, columns } = kind {
                    let (path, name) = (path.in_file(file), name.symbol);
                    reader.program.tables.push(TableFile {
                        path,
                        file: None,
                        name,
                        columns,
                        sheet: None,
                        keys: Vec::new(),
                    });
                }
                reader.program.order.push((file, index));
            }
            None => drop(reader.path.pop()),
        }
    }
    reader.read_tables(tables);
    reader.program
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    File(PathBuf),
    Standard(String),
}

/// What a file's imports are relative to.
#[derive(Default)]
struct Folder {
    real: PathBuf,
    /// The same folder as the user reached it, for messages.
    shown: PathBuf,
}

struct Reader<'a> {
    loader: &'a dyn Loader,
    program: Program,
    loaded: HashMap<Identity, Option<FileId>>,
    /// By [`FileId`]; `None` in the standard library.
    folders: Vec<Option<Folder>>,
    /// The chain of files being walked, each with its next declaration.
    path: Vec<(FileId, u32)>,
}

impl Reader<'_> {
    fn import(&mut self, literal: Span) -> Option<FileId> {
        let written = self.program.sources.snippet(literal).trim_matches('"').to_owned();
        match (written.strip_prefix("std/"), &self.folders[literal.file.index()]) {
            (None, Some(folder)) => {
                let (real, shown) = (folder.real.join(&written), tidy(&folder.shown.join(&written)));
                self.open_file(&real, &shown, Some(literal))
            }
            (name, _) => self.open_standard(name.unwrap_or(&written), Some(literal)),
        }
    }

    fn open_file(&mut self, path: &Path, shown: &Path, import: Option<Span>) -> Option<FileId> {
        let real = self.loader.identify(path);
        let identity = Identity::File(real.clone());
        if let Some(&file) = self.loaded.get(&identity) {
            return file;
        }
        let bytes = self.loader.load(path);
        let shown = &if bytes.is_err() { shown.to_owned() } else { self.shown(path, shown) };
        let parent = |path: &Path| path.parent().map(Path::to_owned).unwrap_or_default();
        let folder = Folder { real: parent(&real), shown: parent(shown) };
        let file = self.add_bytes(shown.display().to_string(), bytes, Some(folder), import);
        self.loaded.insert(identity, file);
        file
    }

    /// Past a link, a path worked out from the text alone may name some other file.
    fn shown(&self, path: &Path, guess: &Path) -> PathBuf {
        let real = Some(path).filter(|&path| path != guess).map(|path| self.loader.identify(path));
        real.filter(|real| self.loader.identify(guess) != *real).unwrap_or_else(|| guess.to_owned())
    }

    fn open_standard(&mut self, name: &str, import: Option<Span>) -> Option<FileId> {
        let identity = Identity::Standard(name.to_owned());
        if let Some(&file) = self.loaded.get(&identity) {
            return file;
        }
        let file = match self.loader.standard(name) {
            Some(text) => Some(self.add_text(format!("std/{name}"), text.to_owned(), None)),
            None => self.fail(unknown_library(name, &self.loader.standard_names()), import),
        };
        self.loaded.insert(identity, file);
        file
    }

    fn add_bytes(
        &mut self,
        name: String,
        bytes: io::Result<Vec<u8>>,
        folder: Option<Folder>,
        import: Option<Span>,
    ) -> Option<FileId> {
        let bytes = match bytes {
            Ok(bytes) if bytes.len() <= MAX_FILE_BYTES => bytes,
            Ok(_) => return self.fail(unreadable(&name, &io::ErrorKind::FileTooLarge.into(), import), import),
            Err(error) => return self.fail(unreadable(&name, &error, import), import),
        };
        match decode(bytes) {
            Ok(text) => Some(self.add_text(name, text, folder)),
            Err(fault) => {
                self.refuse_encoding(name, fault, "save the file as UTF-8");
                None
            }
        }
    }

    fn refuse_encoding(&mut self, name: String, fault: DecodeError, help: &str) -> FileId {
        let message = format!("{} is not UTF-8: it looks like {}", quoted(&name), fault.guess);
        let start = fault.offset as u32;
        let end = fault.lossy.ceil_char_boundary(fault.offset + 1) as u32;
        let file = self.add_unparsed(name, fault.lossy);
        let error = Diagnostic::error("encoding", message).help(help);
        self.fail(error.at(Span { file, start, end }, "unreadable from here"), None);
        file
    }

    fn add_unparsed(&mut self, name: String, text: String) -> FileId {
        self.program.trees.push(Tree::default());
        self.folders.push(None);
        self.program.sources.add(name, text)
    }

    fn add_text(&mut self, name: String, text: String, folder: Option<Folder>) -> FileId {
        let Program { sources, names, trees, errors, .. } = &mut self.program;
        let file = sources.add_file(name, text, folder.is_none());
        trees.push(parse(sources.text(file), file, Goal::File, names, errors));
        self.folders.push(folder);
        self.path.push((file, 0));
        file
    }

    fn fail(&mut self, error: Diagnostic, import: Option<Span>) -> Option<FileId> {
        self.program.is_partial = true;
        self.program.errors.report(|| match import {
            Some(span) => error.at(span, "imported here"),
            None => error,
        });
        None
    }
}

fn unreadable(name: &str, error: &io::Error, import: Option<Span>) -> Diagnostic {
    let cannot_read = |reason: &str| Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {reason}"));
    match error.kind() {
        io::ErrorKind::FileTooLarge => {
            Diagnostic::error("file-too-large", format!("`{name}` is past the limit of 64 MiB"))
                .help("split the model into several files, and `import` them")
        }
        io::ErrorKind::NotFound if import.is_some() => cannot_read("there is no such file").help(
            "a path is relative to the file that imports it, and includes `.auth`; the standard library is `std/NAME`",
        ),
        io::ErrorKind::NotFound => cannot_read("there is no such file"),
        io::ErrorKind::IsADirectory => cannot_read("it is a folder").help("name a `.auth` file"),
        _ => cannot_read(&error.to_string()),
    }
}

fn unknown_library(name: &str, known: &[&str]) -> Diagnostic {
    let path = |name: &str| quoted(&format!("std/{name}"));
    let stem = name.trim_end_matches(".auth");
    let help = match known.iter().copied().find(|&each| each == stem).or_else(|| suggest(stem, known.iter().copied())) {
        Some(similar) => format!("did you mean {}?", path(similar)),
        None if known.is_empty() => "for a folder of your own named `std`, write `./std/`".to_owned(),
        None => format!("choose from {}", alternatives(known.iter().map(|name| path(name)))),
    };
    Diagnostic::error("unknown-library", format!("the standard library has no {}", path(name))).help(help)
}
