//! What a change does to authority.

use std::sync::Arc;

use authlens_grammar::Model;
use authlens_grammar::model::ConfigId;
use authlens_solver::diff::{Limit, Pair, Renames, Samples, Scenarios, by_name, is_reweighted, smallest_sets};
use authlens_solver::{Analysis, Error, Stopped};

use crate::json::{self, Document};
use crate::resolved::{
    self, Comparison, Configured, Directory, Fault, Runner, Selection, comparable, smallest_stopped,
};
use crate::sets::Coalition;
use crate::words::changes::{claim_word, outcome_name, word};

/// How [`Analysis::diff`](crate::Analysis::diff) compares.
#[derive(Clone, Debug)]
#[must_use]
pub struct DiffOptions {
    limit: usize,
    max_size: Option<usize>,
    measures: bool,
    pub(crate) renames: Vec<(String, String)>,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { limit: 5, max_size: None, measures: true, renames: Vec::new() }
    }
}

impl DiffOptions {
    /// Keeps at most this many gained, and this many lost, coalitions of each outcome. The default is 5.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Only gained and lost coalitions of at most this many members count.
    pub fn max_size(self, size: usize) -> Self {
        Self { max_size: Some(size), ..self }
    }

    /// Leaves the measures out of the JSON. They can take longer than the comparison.
    pub fn no_measures(self) -> Self {
        Self { measures: false, ..self }
    }

    /// Matches a renamed principal, variable, outcome, configuration or assertion.
    pub fn rename(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.renames.push((old.into(), new.into()));
        self
    }
}

/// The outcomes and the claims that differ between two analyses.
#[derive(Clone, Debug)]
pub struct Diff {
    changes: Vec<OutcomeChange>,
    claims: Vec<(String, &'static str)>,
    widens: bool,
    json: String,
}

/// The coalitions that one outcome gains and loses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutcomeChange {
    outcome: String,
    change: &'static str,
    gained: Vec<Coalition>,
    lost: Vec<Coalition>,
}

impl Diff {
    /// [`Self::new`], for each configuration that the selection chooses in either model.
    pub(crate) fn of_models(
        names: Pair<Arc<Directory>>,
        selection: Selection,
        options: &DiffOptions,
        runner: &Runner,
    ) -> Result<(Self, Option<Stopped>), Fault> {
        let (Pair { mut old, mut new }, renames) = (names, Renames::new(&options.renames)?);
        let named = |model| Arc::new(Directory::new(model));
        if !renames.is_empty() {
            old = named(renames.apply(&old.model, &new.model)?);
        }
        let closed = comparable(Pair { old: &old.model, new: &new.model })?;
        (old, new) = (closed.old.map_or(old, named), closed.new.map_or(new, named));
        let (names, scenarios) = (Pair { old: &*old, new: &*new }, selection.resolve(&[&old, &new])?);
        let configured = Pair { old: runner.analyze(&old, &scenarios[0])?, new: runner.analyze(&new, &scenarios[1])? };
        let pairs = by_name(|side| {
            let configs = &names[side].model.configs;
            configured[side].iter().map(move |each| (configs[each.config].name.text.as_str(), each))
        });
        let scenarios: Vec<Scenarios> = pairs.iter().map(|pair| pair.map(|it| it.map(Configured::analysis))).collect();
        let configs: Vec<_> = pairs.iter().map(|pair| pair.map(|it| it.map(|it| it.config))).collect();
        Self::new(names.map(|it| &*it.model), &scenarios, &configs, options)
            .map_err(|error| Fault::from_solver(error, &new.model))
    }

    /// With the budget that cut it short, if one did. `configs` says which each of `scenarios` is.
    pub(crate) fn new(
        models: Pair<&Model>,
        scenarios: &[Scenarios],
        configs: &[Pair<Option<ConfigId>>],
        options: &DiffOptions,
    ) -> Result<(Self, Option<Stopped>), Error> {
        let comparison =
            Comparison::new(models, scenarios, Limit { listed: options.limit, max_size: options.max_size })?;
        let (mut stopped, mut as_json, mut results) =
            (comparison.stopped(), json::diff::Changes::new(models), Vec::new());
        for (at, (sides, &configs)) in scenarios.iter().zip(configs).enumerate() {
            let (outcomes, earlier) = (&comparison.outcomes[at], results.len());
            let smallest = smallest_sets(sides, outcomes)?;
            stopped = stopped.or_else(|| smallest.iter().find_map(smallest_stopped));
            results.extend(
                outcomes.iter().zip(&smallest).filter_map(|(found, sets)| as_json.difference(configs, found, sets)),
            );
            comparison.claims[at].iter().for_each(|found| as_json.add_claim(configs, found));
            if options.measures && (results.len() > earlier || is_reweighted(models)) {
                let of = |side: &Option<Result<&Analysis, Error>>| {
                    side.clone().map(|it| it.and_then(resolved::measures)).transpose()
                };
                match of(&sides.old).and_then(|old| Ok(Pair { old, new: of(&sides.new)? })) {
                    Ok(measures) => as_json.add_measures(configs, &measures),
                    Err(Error::Stopped(cause)) => stopped = stopped.or(Some(cause)),
                    Err(error) => return Err(error),
                }
            }
        }
        let mut document = Document::listing("changes");
        as_json.finish(&mut document);

        let named = |model: &Model, samples: &Samples| {
            samples.listed.iter().map(|sample| Coalition::new(model, &sample.members)).collect()
        };
        let changes = comparison.outcomes.iter().flatten().filter_map(|found| {
            Some(OutcomeChange {
                outcome: outcome_name(models, found).to_owned(),
                change: word(found.change()?),
                gained: named(models.new, &found.gained),
                lost: named(models.old, &found.lost),
            })
        });
        let claims = comparison.claims.iter().flatten().filter_map(|found| {
            Some((models.old.assertions[found.assertion].name.text.clone(), claim_word(found.change.ok()?)))
        });
        let json = document.with_results(results, stopped);
        Ok((Self { changes: changes.collect(), claims: claims.collect(), widens: comparison.widens(), json }, stopped))
    }

    /// Whether a coalition is gained or a claim is given up, for which the command exits with 1.
    pub fn widens(&self) -> bool {
        self.widens
    }

    /// The outcomes that have changed.
    pub fn changes(&self) -> &[OutcomeChange] {
        &self.changes
    }

    /// Each assertion that is given up, and how: `removed`, `changed`, `uncovered` or `vacuous`.
    pub fn claims(&self) -> impl Iterator<Item = (&str, &str)> {
        self.claims.iter().map(|(assertion, change)| (assertion.as_str(), *change))
    }

    /// What `diff --format json` prints.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl OutcomeChange {
    /// The outcome's name.
    pub fn outcome(&self) -> &str {
        &self.outcome
    }

    /// `widened`, `narrowed`, `both`, `added` or `removed`.
    pub fn change(&self) -> &str {
        self.change
    }

    /// The first coalitions that are enough only on the new side, in some state.
    pub fn gained(&self) -> &[Coalition] {
        &self.gained
    }

    /// The first coalitions that are enough only on the old side, in some state.
    pub fn lost(&self) -> &[Coalition] {
        &self.lost
    }
}
