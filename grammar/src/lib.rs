//! The `.auth` language: text to a checked [`Model`]. Internal to `authlens`.

pub mod diagnostic;
pub mod model;
mod name;
pub mod source;
mod value;

pub use diagnostic::{Diagnostic, Failure, Severity, suggest};
pub use model::Model;
pub use name::{normalize_name, quote_name};
pub use source::{DiskLoader, FileId, Loader, MemoryLoader, Root, Sources, Span};
pub use value::MAX_INTEGER;

#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub given: Vec<String>,
    pub claims: Vec<String>,
}

#[derive(Debug)]
pub struct Program {}

pub fn read(_root: Root, _loader: &dyn Loader) -> Program {
    Program {}
}

pub fn check(_program: &Program, _extras: &Extras) -> Result<Model, Failure> {
    Err(Failure { sources: Sources::default(), diagnostics: vec![Diagnostic::error("syntax", "there is no parser yet")] })
}
