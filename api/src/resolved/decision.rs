//! What is known of one claim.

use authlens_grammar::Model;
use authlens_grammar::model::{AssertionId, ConfigId};
use authlens_solver::explain::Explanation;
use authlens_solver::{Budget, Counterexample, Error, Obligation, Verdict, all_in_order};

use super::fault::{Cutoff, Fault};
use super::runner::Configured;

/// One claim in one configuration.
pub struct Decision {
    pub config: ConfigId,
    pub assertion: AssertionId,
    /// `None` is `unknown`.
    pub verdict: Option<Verdict>,
    /// If the budget ran out in this claim's search for runs: how many steps deep that had gone.
    pub depth: Option<u64>,
    pub explanation: Option<Explanation>,
    /// With a baseline: whether this is a failure that it accepts.
    pub accepted: Option<bool>,
    /// The claim is vacuous in every configuration of the model.
    pub proves_nothing: bool,
    /// `None` if they were not asked for, or a budget ran out.
    pub violations: Option<Vec<Counterexample>>,
}

impl Decision {
    pub fn new(config: ConfigId, assertion: AssertionId, verdict: Option<Verdict>) -> Self {
        Decision {
            config,
            assertion,
            verdict,
            depth: None,
            explanation: None,
            accepted: None,
            proves_nothing: false,
            violations: None,
        }
    }
}

/// A claim as it is compiled, and its [`Decision::depth`].
pub fn obligation(
    configured: &Configured,
    assertion: AssertionId,
    budget: &Budget,
) -> (Result<Obligation, Error>, Option<u64>) {
    let had_ended = budget.run_depth().is_some();
    let obligation = configured.begin().and_then(|analysis| analysis.obligation(assertion));
    let depth = budget.run_depth().filter(|_| obligation.is_err() && !had_ended);
    (obligation, depth)
}

/// Assertion by assertion, each in every configuration, and with each failure explained.
pub fn decisions(
    model: &Model,
    assertions: impl Iterator<Item = AssertionId>,
    configurations: &[Configured],
    budget: &Budget,
    cutoff: &mut Cutoff,
) -> Result<Vec<Decision>, Fault> {
    let pairs = assertions.flat_map(|id| configurations.iter().map(move |each| (each, id)));
    let jobs = pairs.map(|(configured, assertion)| (configured, assertion, obligation(configured, assertion, budget)));
    let decide = |(configured, assertion, (obligation, depth)): (_, _, (Result<Obligation, Error>, _))| {
        (configured, assertion, obligation.and_then(|obligation| obligation.decide()), depth)
    };
    let explain = |(configured, assertion, verdict, depth): (&Configured, _, _, _)| {
        let verdict = cutoff.unless_stopped(model, verdict)?;
        let explanation = match &verdict {
            Some(Verdict::Fails(found)) => {
                let explained = configured.analysis().and_then(|analysis| analysis.explain_failure(assertion, found));
                cutoff.unless_stopped(model, explained)?.flatten()
            }
            _ => None,
        };
        Ok(Decision { explanation, depth, ..Decision::new(configured.config, assertion, verdict) })
    };
    all_in_order(budget, jobs, decide).into_iter().map(explain).collect()
}

/// How many outcomes these claims leave out. Weight 0 takes one out of every `*`, which a reader of "holds" must know.
pub fn left_out(model: &Model, assertions: impl IntoIterator<Item = AssertionId>) -> usize {
    let has_wildcard = assertions.into_iter().any(|id| model.assertions[id].target.is_none());
    model.outcomes.items().iter().filter(|outcome| has_wildcard && outcome.weight == 0.0).count()
}
