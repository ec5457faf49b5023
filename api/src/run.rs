//! The steps by which a coalition gets somewhere.

use authlens_grammar::Model;
use authlens_solver::explain;

use crate::sets::Coalition;
use crate::words::runs::change;

/// A shortest run to the goal of one `eventually`. It has been replayed on the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    steps: Vec<RunStep>,
}

/// One step of a [`Run`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunStep {
    action: String,
    arguments: Vec<String>,
    is_routine: bool,
    by: Coalition,
    changes: Vec<String>,
}

impl Run {
    pub(crate) fn all(model: &Model, runs: &[explain::Run]) -> Vec<Self> {
        let step = |step: &explain::RunStep| RunStep {
            action: model.actions[step.action].name.text.clone(),
            arguments: step.arguments(model),
            is_routine: model.actions[step.action].is_routine,
            by: Coalition::new(model, &step.by.iter().collect::<Vec<_>>()),
            changes: step.changes.iter().map(|each| change(model, each)).collect(),
        };
        runs.iter().map(|run| Run { steps: run.steps.iter().map(step).collect() }).collect()
    }

    /// In order, from the initial store. There may be none.
    pub fn steps(&self) -> &[RunStep] {
        &self.steps
    }
}

impl RunStep {
    /// The action's name.
    pub fn action(&self) -> &str {
        &self.action
    }

    /// A member's name or a row's key, for each of the action's parameters.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(String::as_str)
    }

    /// Whether honest people take it, who need not be in the coalition.
    pub fn is_routine(&self) -> bool {
        self.is_routine
    }

    /// The principals who meet its requirement.
    pub fn by(&self) -> &Coalition {
        &self.by
    }

    /// What it changes, such as `approved = true` or `pushers += dev[1]`.
    pub fn changes(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().map(String::as_str)
    }
}
