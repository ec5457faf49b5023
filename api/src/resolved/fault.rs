//! Why work ends without its answer.

use authlens_grammar::{Diagnostic, Failure, Model, Sources};
use authlens_solver::{Error, Stopped};

pub enum Fault {
    Invalid(Vec<Failure>),
    Stopped(Stopped),
}

impl Fault {
    pub fn from_solver(error: Error, model: &Model) -> Self {
        match error {
            Error::Stopped(stopped) => Fault::Stopped(stopped),
            Error::Invalid(diagnostics) => Failure { sources: model.sources.clone(), diagnostics }.into(),
            Error::Internal(message) => {
                Diagnostic::error("internal", format!("an answer failed its recheck: {message}"))
                    .help("this is a bug in authlens: please report it, with the model and the command")
                    .into()
            }
        }
    }
}

/// The first budget that cut a part of some work short. The other parts go on.
#[derive(Clone, Copy, Default)]
pub struct Cutoff(pub Option<Stopped>);

impl Cutoff {
    /// `None` if a budget ran out. Any other error ends the work.
    pub fn unless_stopped<T>(&mut self, model: &Model, result: Result<T, Error>) -> Result<Option<T>, Fault> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Stopped(stopped)) => {
                self.0.get_or_insert(stopped);
                Ok(None)
            }
            Err(error) => Err(Fault::from_solver(error, model)),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Fault::Invalid(vec![failure])
    }
}

/// For a diagnostic that points into no text.
impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure { sources: Sources::default(), diagnostics: vec![diagnostic] }.into()
    }
}
