//! `authlens diff`.

use std::path::PathBuf;
use std::sync::Arc;

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver::diff::{Comparison, Contrast, Difference, Pair, Side, by_name, unshared_variables};
use authlens_solver::{Error, Measures, Scenario, in_order, measure};
use clap::Args;

use super::input;
use super::options::Format;
use super::scenario::{self, Configured, ScenarioOptions};
use super::session::{Fault, Session};
use crate::names::Directory;
use crate::render::json::{self, Document};
use crate::render::text;

#[derive(Args)]
pub(super) struct Diff {
    /// The model before the change: a path, `-` for standard input, or `std/NAME`
    #[arg(value_name = "OLD")]
    old: PathBuf,

    /// The model after the change
    #[arg(value_name = "NEW", required_unless_present = "against")]
    new: Option<PathBuf>,

    /// Compare within one model: this configuration is the old side, and each `--config` a new one
    #[arg(long, value_name = "NAME", conflicts_with = "new")]
    against: Option<String>,

    /// Show at most this many gained, and this many lost, coalitions of each outcome
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,

    /// Leave out the measures, which can take longer than the comparison
    #[arg(long)]
    no_measures: bool,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

/// A configuration on each side that has it.
type Configs = Pair<Option<&'static Configured>>;
type Outcomes = Pair<Option<OutcomeId>>;

/// One run's output, and what it has shown so far.
struct Report<'a> {
    models: Pair<&'a Model>,
    as_text: text::diff::Changes<'a>,
    as_json: json::diff::Changes<'a>,
    widens: bool,
}

impl Diff {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("changes"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        let paths: Vec<PathBuf> = [&self.old].into_iter().chain(&self.new).cloned().collect();
        input::refuse_stdin_twice(&paths)?;
        let old = input::load(session, &self.old, self.scenario.extras())?;
        let new = self.new.as_ref().map_or(Ok(old), |path| input::load(session, path, self.scenario.extras()))?;
        let pairs = match &self.against {
            Some(name) => self.against_one(session, old, old.config(name)?)?,
            None => self.by_name(session, Pair { old, new })?,
        };
        let models = Pair { old: &*old.model, new: &*new.model };
        for note in text::diff::unshared(models, &unshared_variables(models)) {
            session.note(&note);
        }

        let (as_text, as_json) = (text::diff::Changes::new(models, session.paint), json::diff::Changes::new(models));
        let mut report = Report { models, as_text, as_json, widens: false };
        let outcomes =
            by_name(|side| models[side].outcomes.iter().map(|(id, outcome)| (outcome.name.text.as_str(), id)));
        let is_reweighted = outcomes.iter().any(|ids| {
            let weights = Pair::from_fn(|side| ids[side].map(|id| models[side].outcomes[id].weight));
            weights.old != weights.new
        });
        let mut to_measure = Vec::new();
        for configs in pairs {
            // Where every outcome keeps its coalitions and its weight, every measure keeps its value.
            if self.compare(session, &mut report, configs, &outcomes)? || is_reweighted {
                to_measure.push(configs);
            }
        }
        // Last, so that a budget goes to the verdicts first.
        for configs in to_measure.into_iter().filter(|_| !self.no_measures) {
            if session.out.is_open()
                && let Some(measures) = measures(session, models, configs)?
            {
                match self.format {
                    Format::Text => drop(session.result(report.as_text.measures(ids(configs), &measures).as_bytes())),
                    Format::Json => report.as_json.add_measures(ids(configs), &measures),
                }
            }
        }
        match session.document() {
            Some(document) => report.as_json.finish(document),
            None => drop(session.result(report.as_text.summary().as_bytes())),
        }
        Ok(())
    }

    fn by_name(&self, session: &Session, names: Pair<&Directory>) -> Result<Vec<Configs>, Fault> {
        let scenarios = self.scenario.resolve(&[names.old, names.new])?;
        let old = scenario::analyze(session, names.old, &scenarios[0])?;
        let configured = Pair { old, new: scenario::analyze(session, names.new, &scenarios[1])? };
        Ok(by_name(|side| {
            let configs = &names[side].model.configs;
            configured[side].iter().map(move |each| (configs[each.config].name.text.as_str(), each))
        }))
    }

    fn against_one(&self, session: &Session, names: &Directory, baseline: ConfigId) -> Result<Vec<Configs>, Fault> {
        let mut scenarios = self.scenario.resolve(&[names])?.pop().unwrap_or_default();
        let overrides = scenarios.first().map(|scenario| scenario.overrides.clone()).unwrap_or_default();
        scenarios.retain(|scenario| scenario.config != baseline);
        scenarios.insert(0, Scenario { config: baseline, overrides });
        let configured = scenario::analyze(session, names, &scenarios)?;
        Ok(configured.iter().skip(1).map(|new| Pair { old: configured.first(), new: Some(new) }).collect())
    }

    /// Reports each outcome of one configuration, and says whether any has changed.
    fn compare(
        &self,
        session: &mut Session,
        report: &mut Report,
        configs: Configs,
        outcomes: &[Outcomes],
    ) -> Result<bool, Fault> {
        // When nobody reads any more, the exit code still has to be right.
        let is_wanted = |session: &Session, report: &Report| session.out.is_open() || !report.widens;
        // A side that lacks the configuration lacks every outcome, so any scenario can stand in for it.
        let Some(present) = configs.new.or(configs.old).filter(|_| is_wanted(session, report)) else {
            return Ok(false);
        };
        let sides = configs.map(|configured| configured.unwrap_or(present).analysis());
        let mut comparison = sides.old.and_then(|old| Comparison::new(Pair { old, new: sides.new? }));
        let jobs = outcomes.iter().map(|ids| Pair::from_fn(|side| configs[side].and(ids[side])));
        let jobs = jobs.filter(|ids| *ids != Pair::default()).map(|ids| match &mut comparison {
            Ok(comparison) => (ids, comparison.contrast(ids)),
            Err(error) => (ids, Err(error.clone())),
        });
        let decide = |(ids, contrast): (Outcomes, Result<Contrast, Error>)| match contrast {
            Ok(contrast) => contrast.decide(self.limit),
            Err(Error::Stopped(stopped)) => Ok(Difference::undecided(ids, stopped)),
            Err(error) => Err(error),
        };
        let (mut has_changed, mut failure) = (false, None);
        in_order(&Arc::clone(&session.budget), jobs, decide, |difference| {
            match difference {
                Ok(difference) => {
                    has_changed |= difference.change().is_some();
                    report.show(session, self.format, ids(configs), &difference);
                }
                Err(error) => failure = Some(Fault::from_solver(error, report.models.new)),
            }
            failure.is_none() && is_wanted(session, report)
        });
        failure.map_or(Ok(has_changed), Err)
    }
}

impl Report<'_> {
    fn show(&mut self, session: &mut Session, format: Format, configs: Pair<Option<ConfigId>>, found: &Difference) {
        if let Some(stopped) = found.stopped {
            session.record(Fault::Stopped(stopped));
        }
        if found.gained.exist() {
            self.widens = true;
            session.record_failing_claim();
        }
        let shown = match format {
            Format::Text => self.as_text.difference(configs, found).map(String::into_bytes),
            Format::Json => self.as_json.difference(configs, found),
        };
        if let Some(bytes) = shown {
            session.result(&bytes);
        }
    }
}

fn ids(configs: Configs) -> Pair<Option<ConfigId>> {
    configs.map(|configured| configured.map(|configured| configured.config))
}

/// The measures of each side that has the configuration. `None` if a budget ran out.
fn measures(
    session: &mut Session,
    models: Pair<&Model>,
    configs: Configs,
) -> Result<Option<Pair<Option<Measures>>>, Fault> {
    let mut measures = Pair::default();
    for side in Side::BOTH {
        let (model, Some(configured)) = (models[side], configs[side]) else { continue };
        let portfolio: Vec<_> = model.outcomes.ids().filter(|&id| model.outcomes[id].weight > 0.0).collect();
        let reach = configured.analysis().map(|analysis| analysis.reach(&portfolio));
        match reach.and_then(|(reaches, error)| error.map_or(Ok(reaches), Err)) {
            Ok(reaches) => measures[side] = Some(measure(model, &reaches)),
            Err(Error::Stopped(stopped)) => {
                session.record(Fault::Stopped(stopped));
                return Ok(None);
            }
            Err(error) => return Err(Fault::from_solver(error, model)),
        }
    }
    Ok(Some(measures))
}
