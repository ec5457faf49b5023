//! The question about costs and probabilities.

use super::Analysis;
use crate::error::Error;
use crate::risk::Risk;

impl Analysis {
    /// An outcome's cheapest coalition, and its probabilities of compromise and of loss, as far as the model has a
    /// `cost`, a `chance` and an `absence`. It is an error if it has none, or if a principal who matters lacks one.
    pub fn risk(&self, outcome: &str) -> Result<Risk, Error> {
        let outcome = self.outcome(outcome)?;
        let found = self.solve(|question| question.solver.risk(outcome))?;
        found.stopped.map_or(Ok(()), |stopped| Err(Error::stopped(stopped)))?;
        Ok(Risk::new(&self.names.model, (self.scenario.config, outcome, None), &found))
    }
}
