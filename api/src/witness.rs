//! How and when a coalition is enough.

use authlens_grammar::Model;

use crate::run::Run;
use crate::sets::{named_sizes, named_state};

/// A state and a route in which a coalition realises an outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    sizes: Vec<(String, u64)>,
    state: Vec<(String, String)>,
    route: Option<String>,
    conditions: Vec<String>,
    runs: Vec<Run>,
}

impl Witness {
    pub(crate) fn new(model: &Model, found: &authlens_solver::Witness) -> Self {
        Self {
            sizes: named_sizes(model, &found.sizes),
            state: named_state(model, &found.state),
            route: found.route.map(|route| model.routes[route].name.text.clone()),
            conditions: found.matters.iter().map(|constraint| constraint.show(model)).collect(),
            runs: Run::all(model, &found.runs),
        }
    }

    /// Each open class in declaration order, with its size. They are the least at which the coalition is enough.
    pub fn sizes(&self) -> impl Iterator<Item = (&str, u64)> {
        self.sizes.iter().map(|(class, size)| (class.as_str(), *size))
    }

    /// Every state variable in declaration order, with its value: `true`, `5000` or `night`.
    pub fn state(&self) -> impl Iterator<Item = (&str, &str)> {
        self.state.iter().map(|(variable, value)| (variable.as_str(), value.as_str()))
    }

    /// `None` for an outcome with a requirement of its own.
    pub fn route(&self) -> Option<&str> {
        self.route.as_deref()
    }

    /// A shortest run for each `eventually` that the coalition relies on.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The part of the state that the coalition depends on, such as `shift == night`.
    pub fn conditions(&self) -> impl Iterator<Item = &str> {
        self.conditions.iter().map(String::as_str)
    }
}
