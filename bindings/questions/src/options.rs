//! The library's builders, from JSON.

use std::time::Duration;

use authlens::{
    Analysis, Budget, By, Cancel, Coalition, Coalitions, Count, DiffOptions, Error, Pattern, Query, Scenario,
};
use serde::Deserialize;

/// A scenario and a budget.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    config: Option<String>,
    settings: Vec<(String, String)>,
    given: Vec<String>,
    sizes: Vec<(String, u64)>,
    /// In seconds. One that no clock can count is no limit.
    timeout: Option<f64>,
    memory_limit: Option<u64>,
    threads: Option<usize>,
}

/// Applies a builder's method to each of the values.
pub(crate) fn with_each<B, V>(builder: B, values: impl IntoIterator<Item = V>, method: impl FnMut(B, V) -> B) -> B {
    values.into_iter().fold(builder, method)
}

impl Setup {
    pub fn scenario(&self) -> Scenario {
        let scenario = self.config.as_ref().map(Scenario::config).unwrap_or_default();
        let scenario = with_each(scenario, &self.settings, |it, (name, value)| it.set(name, value));
        let scenario = with_each(scenario, &self.sizes, |it, (class, size)| it.size(class, *size));
        with_each(scenario, &self.given, Scenario::given)
    }

    pub fn budget(&self, cancel: &Cancel) -> Budget {
        let timeout = self.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let budget = with_each(Budget::default().cancel_with(cancel), timeout, Budget::timeout);
        with_each(with_each(budget, self.memory_limit, Budget::memory_limit), self.threads, Budget::threads)
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    Coalitions,
    Blockers,
    WorstStateBlockers,
}

/// Some of the minimal sets of one outcome.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listing {
    outcome: String,
    kind: Kind,
    limit: Option<usize>,
    max_size: Option<usize>,
    with: Vec<String>,
    without: Vec<String>,
    assume: Vec<String>,
    merge: bool,
}

impl Listing {
    fn query(&self) -> Query {
        let query = with_each(with_each(Query::new(), self.limit, Query::limit), self.max_size, Query::max_size);
        let query = with_each(with_each(query, &self.with, Query::with), &self.without, Query::without);
        with_each(if self.merge { query.merge() } else { query }, &self.assume, Query::assume)
    }

    pub fn sets(&self, analysis: &Analysis) -> Result<Coalitions, Error> {
        let list = match self.kind {
            Kind::Coalitions => Analysis::coalitions,
            Kind::Blockers => Analysis::blockers,
            Kind::WorstStateBlockers => Analysis::worst_state_blockers,
        };
        list(analysis, &self.outcome, &self.query())
    }

    pub(crate) fn count(&self, analysis: &Analysis) -> Result<Count, Error> {
        let count = match self.kind {
            Kind::Coalitions => Analysis::count,
            Kind::Blockers => Analysis::count_blockers,
            Kind::WorstStateBlockers => Analysis::count_worst_state_blockers,
        };
        count(analysis, &self.outcome, &self.query())
    }

    pub(crate) fn ranked(&self, analysis: &Analysis, by: By) -> Result<Vec<(Coalition, f64)>, Error> {
        let rank = match self.kind {
            Kind::Coalitions => Analysis::coalitions_by,
            Kind::Blockers => Analysis::blockers_by,
            Kind::WorstStateBlockers => Analysis::worst_state_blockers_by,
        };
        rank(analysis, &self.outcome, by, &self.query())
    }

    pub(crate) fn patterns(&self, analysis: &Analysis, of_blockers: bool) -> Result<Vec<Pattern>, Error> {
        let group = if of_blockers { Analysis::blocker_patterns } else { Analysis::patterns };
        group(analysis, &self.outcome, &self.query())
    }
}

/// The options of a diff.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Comparison {
    limit: Option<usize>,
    max_size: Option<usize>,
    rename: Vec<(String, String)>,
}

impl Comparison {
    pub fn options(&self) -> DiffOptions {
        let options = with_each(DiffOptions::default(), self.limit, DiffOptions::limit);
        let options = with_each(options, self.max_size, DiffOptions::max_size);
        with_each(options, &self.rename, |it, (old, new)| it.rename(old, new))
    }
}
