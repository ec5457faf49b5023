//! Warnings: what a valid model says that its author is unlikely to mean.
//!
//! A false warning is worse than a missed one, so wherever these checks approximate, they take more to be
//! used and reached than is. A requirement is monotone, so two coalitions settle every question here: that of
//! everyone and that of nobody. Only states are searched for.

mod calls;
mod declarations;
mod outcomes;
mod probe;
mod ranges;
mod report;
mod routes;
mod runs;
mod shape;
mod sites;
mod sizes;
mod uses;
mod walk;

use std::sync::Arc;

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::model::{Model, Value, VariableId};
use hashbrown::HashSet;

use crate::budget::{Budget, Meter};
use crate::error::{Error, Stopped};
use crate::instance::{Instance, Scenario, Structure};
use outcomes::Outcomes;
use probe::Probe;
use ranges::Comparisons;
use report::Report;
use routes::Routes;
use runs::Actions;
use shape::Shape;
use sites::Sites;

#[derive(Clone, Debug)]
pub struct Warnings {
    /// The first few in the order of the text, and then a `too-many-warnings` if there are more.
    pub shown: Vec<Diagnostic>,
    pub count: usize,
    /// The search ended early. What it found stands, but there may be more.
    pub stopped: Option<Stopped>,
}

/// Judges a valid model over all its configurations that admit a state, each with `overrides`.
pub fn warnings(model: &Arc<Model>, overrides: &[(VariableId, Value)], budget: &Budget) -> Result<Warnings, Error> {
    let mut report = Report::new(model);
    let meter = &mut Meter::new(budget);
    let searched = budget.timed("warnings", || search(model, overrides, &mut report, meter));
    match searched.and(sizes::keep_those_of_all_sizes(model, overrides, &mut report, meter)) {
        Ok(()) => Ok(report.finish(None)),
        Err(Error::Stopped(stopped)) => Ok(report.finish(Some(stopped))),
        Err(error) => Err(error),
    }
}

/// Only the warnings that can void a proof. They take no solving.
pub fn warnings_on_proofs(model: &Arc<Model>, budget: &Budget) -> Result<Vec<Diagnostic>, Error> {
    let mut report = Report::new(model);
    declarations::judge_for_proofs(model, &mut report, &mut Meter::new(budget))?;
    Ok(report.finish(None).shown)
}

fn search(
    model: &Arc<Model>,
    overrides: &[(VariableId, Value)],
    report: &mut Report,
    meter: &mut Meter,
) -> Result<(), Error> {
    declarations::judge(model, report, meter)?;
    let elsewhere = &runs::read_elsewhere(model);
    let (shape, mut actions) = (Shape::new(model, elsewhere, meter)?, Actions::new(model));
    let (mut outcomes, mut sites) = (Outcomes::new(model, elsewhere), Sites::default());
    let (mut routes, mut comparisons) = (Routes::new(model, elsewhere), Comparisons::new(model, overrides, meter)?);
    let (structure, mut tried) = (Structure::new(model.clone(), meter)?, HashSet::new());
    for config in model.configs.ids() {
        let scenario = Scenario { config, overrides: overrides.to_vec() };
        let instance = Arc::new(Instance::new(&structure, &scenario));
        if !tried.insert(instance.settings.clone()) {
            continue;
        }
        let mut everyone = match Probe::new(&instance, true, meter) {
            // It admits no state. That is an error only for those who choose it.
            Err(Error::Invalid(_)) => continue,
            probe => probe?,
        };
        outcomes.try_nobody(&instance, &mut Probe::new(&instance, false, meter)?, report, meter)?;
        outcomes.try_everyone(&instance, &mut everyone, meter)?;
        routes.try_opening(&mut everyone, meter)?;
        sites.extend(walk::observations(&instance, &shape, &mut everyone, meter)?);
        // It comes last, since a search that is cut short takes back nodes.
        actions.try_taking(model, &mut everyone, meter)?;
    }
    outcomes.judge(model, report);
    actions.judge(model, report);
    routes.judge(&mut comparisons, report);
    sites.judge(model, &mut comparisons, report);
    comparisons.judge(report);
    Ok(())
}
