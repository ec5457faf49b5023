//! The risk of some outcomes in some configurations.

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver::{Budget, Error, Risk, RiskSearch, in_order};

use super::fault::{Cutoff, Fault};
use super::runner::{Configured, one_at_a_time};

pub struct Assessment {
    pub config: ConfigId,
    pub outcome: OutcomeId,
    pub risk: Risk,
}

/// One for each configuration and outcome, in that order. `answer` is [`RiskSearch::answer`] or
/// [`RiskSearch::answer_in_part`].
pub fn assessments(
    model: &Model,
    (configurations, outcomes): (&[Configured], &[OutcomeId]),
    answer: impl Fn(&RiskSearch) -> Result<Risk, Error> + Sync,
    budget: &Budget,
    cutoff: &mut Cutoff,
) -> Result<Vec<Assessment>, Fault> {
    let pairs =
        one_at_a_time(configurations).flat_map(|configured| outcomes.iter().map(move |&each| (configured, each)));
    let jobs = pairs.map(|(configured, outcome)| {
        (configured.config, outcome, configured.analysis().and_then(|analysis| analysis.risk_search(outcome)))
    });
    let work = |(config, outcome, search): (_, _, Result<RiskSearch, Error>)| {
        let risk = match search {
            Err(Error::Stopped(stopped)) => Risk::unfinished(stopped),
            search => answer(&search?)?,
        };
        Ok(Assessment { config, outcome, risk })
    };
    let mut all = Vec::new();
    in_order(budget, jobs, work, |result: Result<_, Error>| {
        all.push(result);
        all.last().is_some_and(Result::is_ok)
    });
    let all: Vec<_> = all.into_iter().collect::<Result<_, _>>().map_err(|error| Fault::from_solver(error, model))?;
    cutoff.0 = cutoff.0.or(all.iter().find_map(|assessment| assessment.risk.stopped));
    Ok(all)
}
