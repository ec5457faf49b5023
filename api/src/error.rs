//! Why there is no answer.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use authlens_grammar::{Failure, Sources};
use authlens_solver::Stopped;

use crate::partial::Partial;
use crate::resolved::Fault;
use crate::words::runs;

/// Why there is no answer. It displays as the command would print it, with source lines and without colour.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    diagnostics: Vec<Diagnostic>,
    partial: Option<Box<Partial>>,
    run_depth: Option<u64>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model cannot be read or has errors, or a name or value is not one of its own.
    Invalid,
    /// The [`Budget`](crate::Budget)'s time ran out.
    Timeout,
    /// The [`Budget`](crate::Budget)'s memory ran out.
    Memory,
    /// The work was cancelled.
    Cancelled,
    /// No size was found past which the open classes change nothing. [`Scenario::size`](crate::Scenario::size) fixes one.
    NoCutoff,
    /// An answer failed its recheck, or an invariant is broken, which is a bug in this library.
    Internal,
}

/// An error in the input, or a warning about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    code: &'static str,
    message: String,
    help: Option<String>,
    place: Option<(String, (usize, usize))>,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// At least one for [`ErrorKind::Invalid`], and otherwise none.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The answer so far, if a budget cut short a question that has one.
    pub fn partial(&self) -> Option<&Partial> {
        self.partial.as_deref()
    }

    /// If a budget ran out in a search for runs: how many steps deep that search had gone.
    pub fn run_depth(&self) -> Option<u64> {
        self.run_depth
    }

    pub(crate) fn at_depth(self, run_depth: Option<u64>) -> Self {
        let text = run_depth.map_or(self.text.clone(), |depth| format!("{}; {}", self.text, runs::depth(depth)));
        Self { run_depth, text, ..self }
    }

    /// `answer`, or if a budget cut it short, an error that carries it.
    pub(crate) fn unless_stopped<T>(answer: T, stopped: Option<Stopped>, partial: fn(T) -> Partial) -> Result<T, Self> {
        match stopped {
            None => Ok(answer),
            Some(stopped) => Err(Self { partial: Some(Box::new(partial(answer))), ..Self::stopped(stopped) }),
        }
    }

    pub(crate) fn from_fault(fault: Fault) -> Self {
        match fault {
            Fault::Stopped(stopped) => Self::stopped(stopped),
            Fault::Invalid(failures) => {
                let errors: Vec<_> = failures.into_iter().map(Self::invalid).collect();
                let diagnostics: Vec<_> = errors.iter().flat_map(|error| error.diagnostics.clone()).collect();
                match diagnostics.iter().find(|diagnostic| diagnostic.code == "internal") {
                    Some(bug) => Self::internal(&bug.message),
                    None => {
                        let text = errors.into_iter().map(|error| error.text).collect::<Vec<_>>().join("\n");
                        Self { kind: ErrorKind::Invalid, text, diagnostics, partial: None, run_depth: None }
                    }
                }
            }
        }
    }

    pub(crate) fn invalid(failure: Failure) -> Self {
        let diagnostics = failure.diagnostics.iter().map(|diagnostic| Diagnostic::new(diagnostic, &failure.sources));
        Self {
            kind: ErrorKind::Invalid,
            text: failure.to_string(),
            diagnostics: diagnostics.collect(),
            partial: None,
            run_depth: None,
        }
    }

    pub(crate) fn internal(message: &str) -> Self {
        let text = format!("a bug in authlens: {message}");
        Self { kind: ErrorKind::Internal, text, diagnostics: Vec::new(), partial: None, run_depth: None }
    }

    /// For a diagnostic that points into no text.
    pub(crate) fn argument(diagnostic: authlens_grammar::Diagnostic) -> Self {
        Self::invalid(Failure { sources: Sources::default(), diagnostics: vec![diagnostic] })
    }

    pub(crate) fn stopped(stopped: Stopped) -> Self {
        let kind = match stopped {
            Stopped::Timeout => ErrorKind::Timeout,
            Stopped::Memory => ErrorKind::Memory,
            Stopped::Cancelled => ErrorKind::Cancelled,
            Stopped::NoCutoff => ErrorKind::NoCutoff,
        };
        Self { kind, text: stopped.to_string(), diagnostics: Vec::new(), partial: None, run_depth: None }
    }

    pub(crate) fn solver(error: authlens_solver::Error, sources: &Sources) -> Self {
        match error {
            authlens_solver::Error::Stopped(stopped) => Self::stopped(stopped),
            authlens_solver::Error::Invalid(diagnostics) => {
                Self::invalid(Failure { sources: sources.clone(), diagnostics })
            }
            authlens_solver::Error::Internal(message) => Self::internal(&message),
        }
    }
}

/// A broken invariant panics, and the caller gets it as an error.
pub(crate) fn catch_bugs<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|cause| {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        Err(Error::internal(message.unwrap_or("a panic")))
    })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same text, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

impl Diagnostic {
    pub(crate) fn new(diagnostic: &authlens_grammar::Diagnostic, sources: &Sources) -> Self {
        let span = diagnostic.labels.first().map(|&(span, _)| span);
        Self {
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            place: span.map(|span| (sources.name(span.file).to_owned(), sources.position(span))),
        }
    }

    /// A stable name for the kind of mistake, such as `unknown-outcome`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The file that it points into, if any.
    pub fn file(&self) -> Option<&str> {
        self.place.as_ref().map(|(file, _)| file.as_str())
    }

    /// The line and the column in that file, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.place.as_ref().map(|(_, position)| *position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_invariant_is_an_internal_error() {
        let error = catch_bugs::<()>(|| unreachable!("a node with no {}", "literal")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.to_string().contains("a node with no literal"), "{error}");
    }
}
