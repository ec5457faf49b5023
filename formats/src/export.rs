//! The library's functions that give a whole file.

use std::sync::Arc;

use authlens_api::resolved::{self, Cutoff, Fault, Question};
use authlens_api::{Analysis, Budget, Error, Model, Scenario, embed};

use crate::html::{self, Prepared, Section};
use crate::verdicts::{Junit, Sarif, VerdictsFormat};
use crate::{dimacs, dot};

/// The page that `authlens report` writes, with the first `limit` coalitions and blockers of each outcome.
/// A scenario that names no configuration stands for all of them. The budget is for the whole page.
pub fn report(models: &[&Model], scenario: &Scenario, limit: usize, budget: &Budget) -> Result<String, Error> {
    compose(models, scenario, budget, |prepared, given, budget, cutoff| {
        Ok(html::report(prepared, given, limit, budget, cutoff)?.html)
    })
}

/// One section of that page as an HTML fragment, with no style and no script. It solves only what the section shows.
pub fn report_section(
    models: &[&Model],
    scenario: &Scenario,
    section: Section,
    budget: &Budget,
) -> Result<String, Error> {
    compose(models, scenario, budget, |prepared, _, budget, cutoff| html::section(prepared, section, budget, cutoff))
}

fn compose(
    models: &[&Model],
    scenario: &Scenario,
    budget: &Budget,
    write: impl FnOnce(&[Prepared], &[String], &resolved::Budget, &mut Cutoff) -> Result<String, Fault>,
) -> Result<String, Error> {
    let loaded = models.iter().map(|model| embed::names(model, scenario)).collect::<Result<Vec<_>, _>>()?;
    let (runner, selection, mut cutoff) = (embed::runner(budget), embed::selection(scenario), Cutoff::default());
    let html = embed::attempt(|| {
        let (models, mut prepared) = (Vec::from_iter(loaded.iter().map(Arc::as_ref)), Vec::new());
        for (names, scenarios) in models.iter().zip(selection.resolve(&models)?) {
            let (source, configurations) = (embed::source(names).to_owned(), runner.analyze(names, &scenarios)?.into());
            prepared.push(Prepared { source, model: Arc::clone(&names.model), configurations, scenarios });
        }
        write(&prepared, selection.given, &runner.budget, &mut cutoff)
    })?;
    embed::report(html, cutoff.0)
}

/// An outcome's SAT instance, as `authlens export --to dimacs` writes it.
pub fn export_dimacs(analysis: &Analysis, outcome: &str) -> Result<String, Error> {
    embed::ask(analysis, |question| {
        let (configured, outcome) = (&question.configured, question.names.outcome(outcome)?);
        let instance =
            configured.analysis().and_then(|it| it.instance(outcome)).map_err(|error| question.fault(error))?;
        Ok(dimacs::instance(question.model(), configured.config, outcome, &question.premises(), &instance))
    })
}

/// An outcome's graph of routes, stages and controls, as `authlens export --to dot` writes it.
pub fn export_dot(analysis: &Analysis, outcome: &str) -> Result<String, Error> {
    embed::ask(analysis, |question| {
        let (configured, outcome) = (&question.configured, question.names.outcome(outcome)?);
        let graph = configured.analysis().and_then(|it| it.graph(outcome)).map_err(|error| question.fault(error))?;
        Ok(dot::graphs(question.model(), &question.premises(), &[(configured.config, graph)]))
    })
}

/// The verdict on each assertion, as `authlens prove --format sarif` writes it.
pub fn export_sarif(analysis: &Analysis) -> Result<String, Error> {
    embed::ask(analysis, |question| verdicts(question, Box::new(Sarif::new(question.model(), question.premises()))))
}

/// The verdict on each assertion, as `authlens prove --format junit` writes it.
pub fn export_junit(analysis: &Analysis) -> Result<String, Error> {
    embed::ask(analysis, |question| {
        let source = embed::source(question.names).to_owned();
        verdicts(question, Box::new(Junit::new(question.model(), source, question.premises())))
    })
}

fn verdicts(question: &Question, mut format: Box<dyn VerdictsFormat + '_>) -> Result<String, Fault> {
    let mut bytes: Vec<u8> = question.decisions()?.iter().filter_map(|it| format.decision(it)).flatten().collect();
    bytes.extend(format.finish().into_iter().flatten());
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
