//! Questions to the solver, each with a budget of its own, so that one hard question costs the others little.

use std::sync::Arc;
use std::time::{Duration, Instant};

use authlens_api::resolved::{Analysis, Budget, Cancel, Decision, Error, Listing, Query, Scenario, Validated, lint};
use authlens_grammar::Model;
use authlens_grammar::model::{AssertionId, ConfigId, OutcomeId};

use crate::view::{Findings, View};
use crate::workspace::Limits;

/// All the questions about a document get this many times the limit of one.
const QUESTIONS_IN_FULL: u32 = 10;
const COALITIONS_SHOWN: usize = 5;

pub(crate) struct Solver<'a> {
    model: &'a Arc<Model>,
    limits: Limits,
    cancel: &'a Cancel,
    started: Instant,
    time: Duration,
    validated: Option<Validated>,
    /// The errors that only solving finds.
    errors: Vec<authlens_grammar::Diagnostic>,
}

impl<'a> Solver<'a> {
    /// For someone who is waiting: all the questions share the limit of one.
    pub(crate) fn quick(view: &'a View, model: &'a Arc<Model>, limits: Limits) -> Self {
        let (cancel, started) = (&view.cancel, Instant::now());
        let mut solver =
            Solver { model, limits, cancel, started, time: limits.time, validated: None, errors: Vec::new() };
        solver.validated = solver.noting(Validated::new(model, &solver.budget()));
        solver
    }

    pub(crate) fn findings(view: &'a View, model: &'a Arc<Model>, limits: Limits) -> Findings {
        let mut solver =
            Solver { time: limits.time.saturating_mul(QUESTIONS_IN_FULL), ..Self::quick(view, model, limits) };
        if !solver.errors.is_empty() {
            return Findings { diagnostics: solver.errors, ..Findings::default() };
        }
        let decisions = solver.decisions(&model.assertions.ids().collect::<Vec<_>>());
        let diagnostics = match solver.validated.is_some() && solver.errors.is_empty() {
            true => lint::warnings(model, &[], &solver.budget()).map(|found| found.shown).unwrap_or_default(),
            false => solver.errors,
        };
        Findings { diagnostics, decisions }
    }

    /// For each assertion, one for each configuration. The claims of a configuration share what they compile.
    pub(crate) fn decisions(&mut self, assertions: &[AssertionId]) -> Vec<Vec<Decision>> {
        let mut all: Vec<Vec<Decision>> = assertions.iter().map(|_| Vec::new()).collect();
        for config in self.model.configs.ids() {
            let analysis = self.analysis(config);
            for (decisions, &assertion) in all.iter_mut().zip(assertions) {
                let decide = |analysis: &Analysis| {
                    let budget = self.budget();
                    budget.check().ok()?;
                    analysis.with_budget(budget).obligation(assertion).and_then(|obligation| obligation.decide()).ok()
                };
                decisions.push(Decision::new(config, assertion, analysis.as_ref().and_then(decide)));
            }
        }
        all
    }

    pub(crate) fn coalitions(&mut self, outcome: OutcomeId, config: ConfigId) -> Option<Listing> {
        Some(self.analysis(config)?.search(outcome, &Query::default()).ok()?.first(COALITIONS_SHOWN))
    }

    fn analysis(&mut self, config: ConfigId) -> Option<Analysis> {
        let budget = self.budget();
        let analysis = self.validated.as_mut()?.analyze(&Scenario { config, overrides: Vec::new() }, budget);
        self.noting(analysis)
    }

    fn noting<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        if let Err(Error::Invalid(errors)) = &result {
            self.errors.extend_from_slice(errors);
        }
        result.ok()
    }

    /// It takes one thread, to leave the others to the editor.
    fn budget(&self) -> Arc<Budget> {
        let time = self.time.saturating_sub(self.started.elapsed()).min(self.limits.time);
        Arc::new(Budget::new(Some(time), Some(self.limits.memory), Some(1)).with_cancel(self.cancel.clone()))
    }
}
