//! The builders that shape an analysis and its questions.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::band::Band;
use crate::resolved::Selection;

/// A configuration to analyse, with any changes to it. The default is a model's only configuration.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Scenario {
    pub(crate) config: Option<String>,
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) given: Vec<String>,
    pub(crate) sizes: Vec<(String, u64)>,
}

impl Scenario {
    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { configs: self.config.as_slice(), settings: &self.settings, given: &self.given, sizes: &self.sizes }
    }

    /// The configuration of this name.
    pub fn config(name: impl Into<String>) -> Self {
        Self { config: Some(name.into()), ..Self::default() }
    }

    /// Overrides a setting with a value such as `false`, `5000` or `"ask"`. The last one for a setting counts.
    pub fn set(mut self, setting: impl Into<String>, value: impl Display) -> Self {
        self.settings.push((setting.into(), value.to_string()));
        self
    }

    /// Fixes the size of an open class. The last one for a class counts.
    pub fn size(mut self, class: impl Into<String>, size: u64) -> Self {
        self.sizes.push((class.into(), size));
        self
    }

    /// Keeps only the admissible states in which a condition holds, such as `not outage`.
    pub fn given(mut self, condition: impl Into<String>) -> Self {
        self.given.push(condition.into());
        self
    }
}

/// What each question to an [`Analysis`](crate::Analysis) may spend. One that runs out spoils that question alone.
///
/// By default there is no time limit, and it may use half the machine's memory and all its cores.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Budget {
    timeout: Option<Duration>,
    pub(crate) memory_limit: Option<u64>,
    threads: Option<usize>,
    cancel: Cancel,
    stats: Option<Stats>,
}

/// Stops work from any thread. Clones share one switch, which stays on.
#[derive(Clone, Debug, Default)]
pub struct Cancel(authlens_solver::Cancel);

/// Each phase's time and what the planner tried, as `--stats` prints them. Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Stats(authlens_solver::Stats);

impl Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Cancel {
    /// Ends the current question, and each later one, of every analysis whose budget has this handle.
    pub fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl Budget {
    pub(crate) fn start(&self) -> authlens_solver::Budget {
        authlens_solver::Budget::per_question(self.timeout, self.memory_limit, self.threads)
            .with_cancel(self.cancel.0.clone())
            .with_stats(self.stats.clone().map(|stats| stats.0))
    }

    /// Stops each question, and [`Model::analyze`](crate::Model::analyze) itself, this long after it began.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Stops work when the analysis holds this many bytes. The rest of the process does not count.
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// Stops work when this handle is cancelled.
    pub fn cancel_with(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Adds what each question does to these stats.
    pub fn record_in(self, stats: &Stats) -> Self {
        Self { stats: Some(stats.clone()), ..self }
    }

    /// Uses at most this many threads, and at least one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }
}

/// Which of the minimal sets to list or count. By default, all.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query {
    pub(crate) limit: Option<usize>,
    pub(crate) max_size: Option<usize>,
    pub(crate) with: Vec<String>,
    pub(crate) without: Vec<String>,
    pub(crate) assumed: Vec<String>,
    pub(crate) merges: bool,
    pub(crate) band: Option<Band>,
}

impl Query {
    /// Every minimal set, in an unspecified order.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists only the first sets, by size and then by their members' declaration order. A count ignores it.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Only sets of at most this many members.
    pub fn max_size(self, size: usize) -> Self {
        Self { max_size: Some(size), ..self }
    }

    /// Only sets with a member of this principal, class or group. Each call adds such a demand.
    pub fn with(mut self, name: impl Into<String>) -> Self {
        self.with.push(name.into());
        self
    }

    /// Only sets with no member of this principal, class or group.
    pub fn without(mut self, name: impl Into<String>) -> Self {
        self.without.push(name.into());
        self
    }

    /// Only the states of this band count, as in one result of `--split`.
    pub fn within(self, band: &Band) -> Self {
        Self { band: Some(band.clone()), ..self }
    }

    /// In patterns, counts the principals whom the outcome cannot tell apart as one class.
    pub fn merge(self) -> Self {
        Self { merges: true, ..self }
    }

    /// Takes this principal, class or group as part of every coalition, and lists the others. Not for blockers.
    pub fn assume(mut self, name: impl Into<String>) -> Self {
        self.assumed.push(name.into());
        self
    }
}
