//! The questions that one configuration answers.

mod bands;
mod claims;
mod risk;
mod sets;

use std::sync::Arc;
use std::{fmt, slice};

use authlens_grammar::model::{OutcomeId, VariableId, VariableKind};
use authlens_grammar::{FileId, Model, Program};
use authlens_solver::diff::{Pair, Renames};
use authlens_solver::explain::{self, Detail};
use authlens_solver::{self as solver, lint};

use crate::diff::{Diff, DiffOptions};
use crate::error::{Diagnostic, Error, catch_bugs};
use crate::explanation::{ExplainOptions, Explanation};
use crate::fix::{FixOptions, Repair};
use crate::measures::Measures;
use crate::options::{Budget, Scenario};
use crate::partial::Partial;
use crate::resolved::{Configured, Cutoff, Directory, Fault, Question, Survey, Validated, comparable};

/// One configuration of a model, ready for questions. [`Model::analyze`](crate::Model::analyze) makes it.
///
/// An answer is whole or it is an error. When a budget runs out, the error may carry the answer so far, and the
/// next question starts afresh.
pub struct Analysis {
    program: Arc<Program>,
    names: Arc<Directory>,
    asked: Scenario,
    scenario: solver::Scenario,
    limits: Budget,
    budget: Arc<solver::Budget>,
    solver: solver::Analysis,
}

/// An analysis under the budget of one question.
struct View {
    solver: solver::Analysis,
    budget: Arc<solver::Budget>,
}

impl Analysis {
    pub(crate) fn new(
        program: Arc<Program>,
        names: Arc<Directory>,
        asked: &Scenario,
        limits: &Budget,
    ) -> Result<Self, Error> {
        let scenarios = asked.selection().scenarios(&names).map_err(Error::argument)?;
        let [scenario] = <[_; 1]>::try_from(scenarios).map_err(|several| {
            let message = format!("the model has {} configurations", several.len());
            let error = authlens_grammar::Diagnostic::error("unknown-config", message);
            Error::argument(error.help("choose one with `Scenario::config`"))
        })?;
        let budget = Arc::new(limits.start());
        let solver = prepare(&names.model, &scenario, &budget)?;
        Ok(Self { program, names, asked: asked.clone(), scenario, limits: limits.clone(), budget, solver })
    }

    /// The measures of authority, over the outcomes of positive weight.
    pub fn measures(&self) -> Result<Measures, Error> {
        self.profiles(None)?.pop().ok_or_else(|| Error::internal("a configuration has no measures"))
    }

    /// The measures of each part of the portfolio that has one value of an attribute, in the order of the values.
    pub fn measures_by(&self, attribute: &str) -> Result<Vec<Measures>, Error> {
        self.profiles(Some(self.names.variable(attribute, VariableKind::Attribute).map_err(Error::argument)?))
    }

    /// What `check` warns of. The warnings are about all configurations, under this scenario's settings.
    pub fn warnings(&self) -> Result<Vec<Diagnostic>, Error> {
        let model = &self.names.model;
        let found = self.solve(|question| lint::warnings(model, &self.scenario.overrides, &question.budget))?;
        found.stopped.map_or(Ok(()), |stopped| Err(Error::stopped(stopped)))?;
        Ok(found.shown.iter().map(|warning| Diagnostic::new(warning, &model.sources)).collect())
    }

    /// Why a coalition is enough for an outcome, or what stops it.
    pub fn explain(&self, outcome: &str, options: &ExplainOptions) -> Result<Explanation, Error> {
        let outcome = self.outcome(outcome)?;
        let attributes =
            self.names.assignments(&options.attributes, VariableKind::Attribute).map_err(Error::argument)?;
        let detail = options.step.map_or(if options.all { Detail::Full } else { Detail::Brief }, Detail::RunStep);
        let account = self.solve(|question| {
            let coalition = options.coalition.as_ref().map(|names| self.names.coalition(names, &question.budget));
            question.solver.explain(outcome, &attributes, coalition.transpose()?.as_ref(), detail)
        })?;
        let stopped = if let explain::Finding::Unfinished(stopped) = account.finding { Some(stopped) } else { None };
        let explanation = Explanation::new(&self.names.model, self.scenario.config, outcome, &account);
        Error::unless_stopped(explanation, stopped, Partial::Explanation)
    }

    /// The smallest changes of settings that make every assertion hold.
    pub fn fix(&self, options: &FixOptions) -> Result<Repair, Error> {
        let changeable = self.names.changeable_settings(&options.only, &options.keep).map_err(Error::argument)?;
        let table = options.revoke.as_ref().map(|name| self.names.table(name)).transpose().map_err(Error::argument)?;
        let repair = self.solve(|question| {
            Ok(table.map_or_else(|| question.solver.repair(&changeable), |table| question.solver.revoke(table)))
        })?;
        let stopped = match &repair.error {
            None => None,
            Some(solver::Error::Stopped(stopped)) => Some(*stopped),
            Some(error) => return Err(Error::solver(error.clone(), &self.names.model.sources)),
        };
        let repair = Repair::new(&self.names.model, self.scenario.config, &repair, stopped);
        Error::unless_stopped(repair, stopped, Partial::Repair)
    }

    /// What changes from this analysis to `new`, which may be of another model or of another configuration.
    /// It spends the budget of `new`.
    pub fn diff(&self, new: &Analysis, options: &DiffOptions) -> Result<Diff, Error> {
        let renames = Renames::new(&options.renames).map_err(Error::argument)?;
        let View { solver: after, budget } = new.view();
        let renamed = (!renames.is_empty()).then(|| renames.apply(&self.names.model, &new.names.model));
        let renamed = renamed.transpose().map_err(Error::argument)?;
        let models = Pair { old: renamed.as_ref().unwrap_or(&self.names.model), new: &*new.names.model };
        let closed = comparable(models).map_err(Error::from_fault)?;
        let other = |model: Model, scenario| prepare(&Arc::new(model), scenario, &budget);
        let after = closed.new.map_or(Ok(after), |model| other(model, &new.scenario))?;
        let before = match closed.old.or(renamed) {
            Some(model) => other(model, &self.scenario)?,
            None => self.solver.with_budget(Arc::clone(&budget)),
        };
        let (sides, configs) =
            (Pair { old: &before, new: &after }, Pair { old: self.scenario.config, new: new.scenario.config });
        let (models, scenarios) = (sides.map(solver::Analysis::model), [sides.map(|side| Some(Ok(side)))]);
        let (diff, stopped) =
            solved(&new.names.model, || Diff::new(models, &scenarios, &[configs.map(Some)], options))?;
        Error::unless_stopped(diff, stopped, Partial::Diff)
    }

    fn profiles(&self, by: Option<VariableId>) -> Result<Vec<Measures>, Error> {
        self.ask(|question| {
            let (source, mut cutoff) = (self.names.model.sources.name(FileId(0)).to_owned(), Cutoff::default());
            let survey = Survey::new(source, question.model(), slice::from_ref(&question.configured), &mut cutoff)?;
            cutoff.0.map_or(Ok(()), |stopped| Err(Fault::Stopped(stopped)))?;
            Ok(survey.profiles(by).into_iter().map(Measures::new).collect())
        })
    }

    pub(crate) fn ask<T>(&self, work: impl FnOnce(&Question) -> Result<T, Fault>) -> Result<T, Error> {
        catch_bugs(|| {
            let View { solver, budget } = self.view();
            budget.check().map_err(Error::stopped)?;
            let configured = Configured::ready(self.scenario.config, solver, Arc::clone(&budget));
            work(&Question { names: &self.names, selection: self.asked.selection(), configured, budget })
                .map_err(Error::from_fault)
        })
    }

    fn outcome(&self, name: &str) -> Result<OutcomeId, Error> {
        self.names.outcome(name).map_err(Error::argument)
    }

    fn view(&self) -> View {
        let budget = Arc::new(self.budget.renewed());
        View { solver: self.solver.with_budget(Arc::clone(&budget)), budget }
    }

    fn solve<T>(&self, work: impl FnOnce(&View) -> Result<T, solver::Error>) -> Result<T, Error> {
        let mut depth = None;
        let answer = solved(&self.names.model, || {
            let question = self.view();
            question.budget.check()?;
            work(&question).inspect_err(|_| depth = question.budget.run_depth())
        });
        answer.map_err(|error| error.at_depth(depth))
    }
}

fn prepare(
    model: &Arc<Model>,
    scenario: &solver::Scenario,
    budget: &Arc<solver::Budget>,
) -> Result<solver::Analysis, Error> {
    solved(model, || Validated::new(model, budget)?.analyze(scenario, Arc::clone(budget)))
}

fn solved<T>(model: &Model, work: impl FnOnce() -> Result<T, solver::Error>) -> Result<T, Error> {
    catch_bugs(|| work().map_err(|error| Error::solver(error, &model.sources)))
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").finish_non_exhaustive()
    }
}
