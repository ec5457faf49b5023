//! Claims that prove nothing, since they are vacuous in every configuration.

use std::sync::Arc;

use authlens_grammar::model::{AssertionId, ConfigId, Model, Value, VariableId};
use hashbrown::HashMap;

use crate::analysis::{Analyses, Analysis};
use crate::budget::Budget;
use crate::error::Error;
use crate::instance::Scenario;

/// All the configurations of a model, each under the same overrides. One is compiled only when it is needed.
pub struct Vacuity {
    model: Arc<Model>,
    overrides: Vec<(VariableId, Value)>,
    budget: Arc<Budget>,
    prepared: Analyses,
    /// `None` for a configuration that admits no state.
    analyses: HashMap<ConfigId, Option<Analysis>>,
    known: HashMap<AssertionId, bool>,
}

impl Vacuity {
    pub fn new(model: Arc<Model>, overrides: Vec<(VariableId, Value)>, budget: Arc<Budget>) -> Self {
        Vacuity {
            prepared: Analyses::of(model.clone()),
            model,
            overrides,
            budget,
            analyses: HashMap::new(),
            known: HashMap::new(),
        }
    }

    /// The standard library's assertions are exempt, since a model need not use what they speak of.
    pub fn proves_nothing(&mut self, assertion: AssertionId) -> Result<bool, Error> {
        if let Some(&known) = self.known.get(&assertion) {
            return Ok(known);
        }
        let model = self.model.clone();
        let mut is_vacuous = !model.sources.is_standard(model.assertions[assertion].span.file);
        for config in model.configs.ids() {
            if is_vacuous && let Some(analysis) = self.analysis(config)? {
                is_vacuous = analysis.obligation(assertion)?.is_vacuous()?;
            }
        }
        self.known.insert(assertion, is_vacuous);
        Ok(is_vacuous)
    }

    fn analysis(&mut self, config: ConfigId) -> Result<Option<&Analysis>, Error> {
        if !self.analyses.contains_key(&config) {
            let scenario = Scenario { config, overrides: self.overrides.clone() };
            let analysis = match self.prepared.under(&scenario, self.budget.clone()) {
                Err(Error::Invalid(_)) => None,
                analysis => Some(analysis?),
            };
            self.analyses.insert(config, analysis);
        }
        Ok(self.analyses[&config].as_ref())
    }
}
