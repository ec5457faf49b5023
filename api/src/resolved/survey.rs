//! Who reaches each outcome of a model, in each configuration, and the measures that follow.

use std::collections::BTreeMap;

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId, Value, VariableId};
use authlens_solver::{Analysis, Error, Measures, Reach, measure};

use super::fault::{Cutoff, Fault};
use super::runner::{Configured, one_at_a_time};

/// The measures of one model in one configuration.
pub struct Profile<'a> {
    /// The model as the command line names it.
    pub source: String,
    pub model: &'a Model,
    pub config: ConfigId,
    /// The attribute and its value, if this is one part of the portfolio.
    pub by: Option<(VariableId, Value)>,
    pub measures: Measures,
    /// The outcomes that a budget cut off.
    pub undecided: usize,
}

impl Profile<'_> {
    pub fn config_name(&self) -> &str {
        &self.model.configs[self.config].name.text
    }

    pub fn scores(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        let scores = self.measures.principal_authority.iter();
        scores.map(|&(class, score)| (self.model.classes[class].name.text.as_str(), score))
    }
}

/// The outcomes of positive weight.
fn portfolio(model: &Model) -> Vec<OutcomeId> {
    model.outcomes.ids().filter(|&id| model.outcomes[id].weight > 0.0).collect()
}

/// The measures over the whole portfolio.
pub fn measures(analysis: &Analysis) -> Result<Measures, Error> {
    match analysis.reach(&portfolio(analysis.model())) {
        (reaches, None) => Ok(measure(analysis.model(), &reaches)),
        (_, Some(error)) => Err(error),
    }
}

pub struct Survey<'a> {
    source: String,
    pub model: &'a Model,
    pub configurations: &'a [Configured],
    /// The outcomes of positive weight.
    pub portfolio: Vec<OutcomeId>,
    /// For each configuration, as much of the portfolio as the budget allowed.
    pub reaches: Vec<Vec<Reach>>,
}

impl<'a> Survey<'a> {
    pub fn new(
        source: String,
        model: &'a Model,
        configurations: &'a [Configured],
        cutoff: &mut Cutoff,
    ) -> Result<Self, Fault> {
        let (portfolio, mut reaches) = (portfolio(model), Vec::new());
        for configured in one_at_a_time(configurations) {
            let (found, error) = configured.reach(&portfolio);
            reaches.push(found);
            cutoff.unless_stopped(model, error.map_or(Ok(()), Err))?;
        }
        Ok(Self { source, model, configurations, portfolio, reaches })
    }

    /// The measures of each configuration. An attribute splits each by the values that it takes, in their order.
    pub fn profiles(&self, by: Option<VariableId>) -> Vec<Profile<'a>> {
        let value = |outcome: OutcomeId, attribute: VariableId| {
            let given = self.model.outcomes[outcome].attributes.iter().find(|(variable, _)| *variable == attribute);
            given.map(|(_, value)| *value).or(self.model.variables[attribute].default)
        };
        let mut parts = BTreeMap::from_iter(by.is_none().then_some((None, Vec::new())));
        for (position, &outcome) in self.portfolio.iter().enumerate() {
            parts.entry(by.and_then(|attribute| value(outcome, attribute))).or_default().push(position);
        }
        let of = |at| parts.iter().map(move |(&value, positions)| self.profile(at, by.zip(value), positions));
        (0..self.configurations.len()).flat_map(of).collect()
    }

    /// The measures of one configuration over the outcomes at these positions in the portfolio.
    fn profile(&self, configuration: usize, by: Option<(VariableId, Value)>, positions: &[usize]) -> Profile<'a> {
        let finished: Vec<_> = positions.iter().filter_map(|&at| self.reaches[configuration].get(at)).collect();
        let undecided = positions.len() - finished.len();
        let mut measures = measure(self.model, finished);
        if undecided > 0 {
            // A mean over some of the outcomes would pass for the real one. The counts stay true.
            (measures.system_authority, measures.separation) = (None, None);
            measures.principal_authority.iter_mut().for_each(|(_, score)| *score = None);
        }
        let config = self.configurations[configuration].config;
        Profile { source: self.source.clone(), model: self.model, config, by, measures, undecided }
    }
}
