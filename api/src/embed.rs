//! What the crates above this one need, to offer functions of the library's own types.

use std::sync::Arc;

use authlens_grammar::{FileId, Sources};
use authlens_solver::Stopped;

use crate::analysis::Analysis;
use crate::error::{Diagnostic, Error, catch_bugs};
use crate::model::Model;
use crate::options::{Budget, Scenario};
use crate::partial::Partial;
use crate::resolved::{Directory, Fault, Question, Runner, Selection};

/// The name by which the model was loaded.
pub fn source(names: &Directory) -> &str {
    names.model.sources.name(FileId(0))
}

/// A runner whose budget starts now.
pub fn runner(budget: &Budget) -> Runner {
    Runner::new(Arc::new(budget.start()))
}

pub fn selection(scenario: &Scenario) -> Selection<'_> {
    scenario.selection()
}

/// The model, with the scenario's conditions.
pub fn names(model: &Model, scenario: &Scenario) -> Result<Arc<Directory>, Error> {
    model.names_under(scenario)
}

/// Runs `work` as one question to the analysis.
pub fn ask<T>(analysis: &Analysis, work: impl FnOnce(&Question) -> Result<T, Fault>) -> Result<T, Error> {
    analysis.ask(work)
}

/// Gives any fault of `work`, and any broken invariant, as the library's error.
pub fn attempt<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Error> {
    catch_bugs(|| work().map_err(Error::from_fault))
}

pub fn diagnostic(diagnostic: &authlens_grammar::Diagnostic, sources: &Sources) -> Diagnostic {
    Diagnostic::new(diagnostic, sources)
}

/// A report's page, or if a budget cut it short, an error that carries it.
pub fn report(html: String, stopped: Option<Stopped>) -> Result<String, Error> {
    Error::unless_stopped(html, stopped, Partial::Report)
}
