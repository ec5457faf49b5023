//! What a change does to the assertions, so that it cannot pass by gutting its own check.

use authlens_grammar::model::{AssertionId, Model, OutcomeId};
use hashbrown::HashMap;

use super::portfolio::Portfolio;
use super::wording::{Cause, Wording};
use super::{Pair, Scenarios, by_name};
use crate::analysis::Analysis;
use crate::error::{Error, Stopped};
use crate::order::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimChange {
    Removed,
    Changed(Cause),
    /// The first outcome of the new side that its `*` no longer spans.
    Uncovered(OutcomeId),
    Vacuous,
}

#[derive(Clone, Debug)]
pub struct ClaimDifference {
    /// On the old side.
    pub assertion: AssertionId,
    /// The first that applies. An error: the assertion may have changed.
    pub change: Result<ClaimChange, Stopped>,
}

/// For each configuration, the assertions that have changed or may have. A configuration that only one side
/// has gets none, since its checks come or go with its outcomes.
pub fn compare_claims(models: Pair<&Model>, configs: &[Scenarios]) -> Result<Vec<Vec<ClaimDifference>>, Error> {
    let pairs = by_name(|side| models[side].assertions.iter().map(|(id, it)| (it.name.text.as_str(), id)));
    let mut assertions: Vec<_> = pairs.iter().filter_map(|ids| Some((ids.old?, ids.new))).collect();
    assertions.order();
    let wording = Wording::new(models, pairs.iter().filter_map(|ids| ids.both()));
    let mut claims = Claims { configs, portfolio: Portfolio::new(models), lost_configs: HashMap::new() };

    let compare = |sides: &Scenarios| {
        let Some(Pair { old, new }) = sides.clone().both() else { return Ok(Vec::new()) };
        let ready = old.and_then(|old| Ok(Pair { old, new: new? }));
        let ready = ready.map(|sides| (sides, wording.under(sides.map(|analysis| &*analysis.instance))));
        let mut differences = Vec::new();
        for &(old, new) in &assertions {
            let change = match (new.map(|new| Pair { old, new }), &ready) {
                (None, _) => Ok(Some(ClaimChange::Removed)),
                (Some(ids), Ok((sides, cause))) => match cause(ids) {
                    Some(cause) => Ok(Some(ClaimChange::Changed(cause))),
                    None => claims.weakening(*sides, ids),
                },
                (Some(_), Err(error)) => Err(error.clone()),
            };
            let change = match change {
                Ok(change) => change.map(Ok),
                Err(Error::Stopped(stopped)) => Some(Err(stopped)),
                Err(error) => return Err(error),
            };
            differences.extend(change.map(|change| ClaimDifference { assertion: old, change }));
        }
        Ok(differences)
    };
    configs.iter().map(compare).collect()
}

struct Claims<'c> {
    configs: &'c [Scenarios<'c>],
    portfolio: Portfolio,
    /// What [`Self::has_lost_its_config`] has found.
    lost_configs: HashMap<AssertionId, bool>,
}

impl Claims<'_> {
    /// How an assertion whose words are the same has come to check less.
    fn weakening(&mut self, sides: Pair<&Analysis>, ids: Pair<AssertionId>) -> Result<Option<ClaimChange>, Error> {
        let is_star = sides.new.model().assertions[ids.new].target.is_none();
        if let Some(outcome) = self.portfolio.dropped.filter(|_| is_star) {
            return Ok(Some(ClaimChange::Uncovered(outcome)));
        }
        if is_vacuous(sides.new, ids.new)? && (!is_vacuous(sides.old, ids.old)? || self.has_lost_its_config(ids)?) {
            return Ok(Some(ClaimChange::Vacuous));
        }
        let escaped = if is_star { self.portfolio.escaped(sides, ids)? } else { None };
        Ok(escaped.map(ClaimChange::Uncovered))
    }

    /// The assertion checked something in a configuration that is gone, and checks nothing in any that is left.
    fn has_lost_its_config(&mut self, ids: Pair<AssertionId>) -> Result<bool, Error> {
        if let Some(&known) = self.lost_configs.get(&ids.new) {
            return Ok(known);
        }
        let removed = self.configs.iter().filter(|sides| sides.new.is_none()).filter_map(|sides| sides.old.clone());
        let left = self.configs.iter().filter_map(|sides| sides.new.clone());
        let has_lost_its_config = !is_vacuous_in_all(removed, ids.old)? && is_vacuous_in_all(left, ids.new)?;
        self.lost_configs.insert(ids.new, has_lost_its_config);
        Ok(has_lost_its_config)
    }
}

fn is_vacuous(analysis: &Analysis, assertion: AssertionId) -> Result<bool, Error> {
    analysis.obligation(assertion)?.is_vacuous()
}

fn is_vacuous_in_all<'a>(
    analyses: impl Iterator<Item = Result<&'a Analysis, Error>>,
    assertion: AssertionId,
) -> Result<bool, Error> {
    for analysis in analyses {
        if !is_vacuous(analysis?, assertion)? {
            return Ok(false);
        }
    }
    Ok(true)
}
