//! The one way from a model to its analyses.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_grammar::{Diagnostic, Extras, Failure, Model, Program};
use authlens_solver::lint::{self, Warnings};
use authlens_solver::{Analyses, Analysis, Budget, Error, Reach, Scenario, Stopped, validate};

use super::fault::Fault;
use super::names::Directory;

/// A model that is free of the errors that only solving finds. No answer counts without that.
pub struct Validated(Analyses);

impl Validated {
    pub fn new(model: &Arc<Model>, budget: &Budget) -> Result<Self, Error> {
        budget.timed("prepare", || validate(model, budget)).map(|()| Self(Analyses::of(Arc::clone(model))))
    }

    pub fn analyze(&mut self, scenario: &Scenario, budget: Arc<Budget>) -> Result<Analysis, Error> {
        budget.check()?;
        budget.timed("prepare", || self.0.under(scenario, Arc::clone(&budget)))
    }
}

/// One chosen configuration of a model.
pub struct Configured {
    pub config: ConfigId,
    analysis: Result<Analysis, Stopped>,
    budget: Arc<Budget>,
}

impl Configured {
    pub(crate) fn ready(config: ConfigId, analysis: Analysis, budget: Arc<Budget>) -> Self {
        Self { config, analysis: Ok(analysis), budget }
    }

    /// [`Self::analysis`], unless the budget has run out since.
    pub fn begin(&self) -> Result<&Analysis, Error> {
        self.budget.check()?;
        self.analysis()
    }

    /// An error if the budget ran out before the configuration was ready.
    pub fn analysis(&self) -> Result<&Analysis, Error> {
        self.analysis.as_ref().map_err(|stopped| Error::Stopped(*stopped))
    }

    /// One entry for each outcome, up to where the error came.
    pub fn reach(&self, outcomes: &[OutcomeId]) -> (Vec<Reach>, Option<Error>) {
        self.analysis().map_or_else(|error| (Vec::new(), Some(error)), |analysis| analysis.reach(outcomes))
    }
}

/// Each configuration in turn. Moving on frees what was compiled for the last, so memory holds one at a time.
pub fn one_at_a_time(configurations: &[Configured]) -> impl Iterator<Item = &Configured> {
    configurations.iter().enumerate().map(|(position, next)| {
        if let Some((Ok(last), Ok(next))) =
            position.checked_sub(1).map(|last| (&configurations[last].analysis, &next.analysis))
        {
            last.make_way_for(next);
        }
        next
    })
}

/// Work on any number of models and configurations, under one budget.
#[derive(Clone)]
pub struct Runner {
    pub budget: Arc<Budget>,
    /// A model that has warnings is bad input.
    pub denies_warnings: bool,
    /// See [`Self::within_budget`]. It suits only a process that is about to end.
    pub abandons_work: bool,
}

impl Runner {
    /// For a library: warnings pass, and no thread is left behind.
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, denies_warnings: false, abandons_work: false }
    }

    pub fn check(&self, program: &Arc<Program>, extras: Extras) -> Result<Arc<Directory>, Fault> {
        let program = Arc::clone(program);
        self.within_budget(move || Ok(Directory::checked(&program, &extras)?))
    }

    /// Prepares every scenario before any is answered, so that bad input never follows part of an answer.
    pub fn analyze(&self, names: &Directory, scenarios: &[Scenario]) -> Result<Vec<Configured>, Fault> {
        let mut prepared = self.prepare(names, scenarios)?;
        if self.denies_warnings {
            let Warnings { shown, stopped, .. } = self.warnings(names, scenarios)?;
            if !shown.is_empty() {
                return Err(Failure { sources: names.model.sources.clone(), diagnostics: shown }.into());
            }
            // The model may yet have a warning, so no answer may pass for complete.
            if let Some(stopped) = stopped {
                prepared.iter_mut().for_each(|configured| configured.analysis = Err(stopped));
            }
        }
        Ok(prepared)
    }

    /// [`Self::analyze`], without regard to warnings.
    pub fn prepare(&self, names: &Directory, scenarios: &[Scenario]) -> Result<Vec<Configured>, Fault> {
        let mut validated = unless_invalid(Validated::new(&names.model, &self.budget), &names.model)?;
        let configure = |scenario: &Scenario| {
            let analysis = match &mut validated {
                Ok(model) => unless_invalid(model.analyze(scenario, Arc::clone(&self.budget)), &names.model)?,
                Err(stopped) => Err(*stopped),
            };
            Ok(Configured { config: scenario.config, analysis, budget: Arc::clone(&self.budget) })
        };
        scenarios.iter().map(configure).collect()
    }

    /// A prepared model's warnings. They are about all its configurations, whichever of them `scenarios` choose.
    pub fn warnings(&self, names: &Directory, scenarios: &[Scenario]) -> Result<Warnings, Fault> {
        let overrides = scenarios.first().map_or(&[][..], |scenario| &scenario.overrides);
        lint::warnings(&names.model, overrides, &self.budget).map_err(|error| Fault::from_solver(error, &names.model))
    }

    /// Runs work that never looks at the budget, such as reading a pipe, and gives up on it when the budget ends.
    /// The abandoned thread ends with the process.
    pub fn within_budget<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        const POLL: Duration = Duration::from_millis(2);
        const MAIN_THREAD_STACK: usize = 8 << 20;
        if !self.abandons_work {
            return work();
        }
        let lost = |why: String| Diagnostic::error("internal", format!("cannot read the input on a thread: {why}"));
        let (sender, receiver) = mpsc::channel();
        let thread = thread::Builder::new().stack_size(MAIN_THREAD_STACK).spawn(move || drop(sender.send(work())));
        thread.map_err(|error| lost(error.to_string()))?;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => self.budget.check().map_err(Fault::Stopped)?,
                Err(error) => return Err(lost(error.to_string()).into()),
            }
        }
    }
}

pub(super) fn unless_invalid<T>(result: Result<T, Error>, model: &Model) -> Result<Result<T, Stopped>, Fault> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Stopped(stopped)) => Ok(Err(stopped)),
        Err(error) => Err(Fault::from_solver(error, model)),
    }
}
