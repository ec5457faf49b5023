//! The questions that are answered band by band.

use authlens_grammar::model::{VariableId, VariableKind};
use authlens_solver::{BandViews, Kind};

use super::Analysis;
use crate::band::Band;
use crate::error::Error;
use crate::risk::Risk;

impl Analysis {
    /// The bands of a state variable's values over which an outcome's coalitions, and so its blockers, are the same.
    /// [`Query::within`](crate::Query::within) asks about one. A value that no admissible state has is in none.
    pub fn bands(&self, outcome: &str, state: &str) -> Result<Vec<Band>, Error> {
        self.bands_of(Kind::Coalitions, outcome, state)
    }

    /// Like [`bands`](Self::bands), for the [`worst_state_blockers`](Self::worst_state_blockers).
    pub fn worst_state_bands(&self, outcome: &str, state: &str) -> Result<Vec<Band>, Error> {
        self.bands_of(Kind::WorstStateBlockers, outcome, state)
    }

    /// The [`risk`](Self::risk) for each band of a state variable's values over which it is the same.
    pub fn risk_by_band(&self, outcome: &str, state: &str) -> Result<Vec<(Band, Risk)>, Error> {
        let (model, outcome, variable) = (&self.names.model, self.outcome(outcome)?, self.state(state)?);
        let found =
            self.solve(|question| question.solver.risk_by_band(outcome, variable, &mut BandViews::default()))?;
        found.iter().find_map(|(_, risk)| risk.stopped).map_or(Ok(()), |stopped| Err(Error::stopped(stopped)))?;
        let config = self.scenario.config;
        Ok(found
            .iter()
            .map(|(it, risk)| (Band::new(model, it), Risk::new(model, (config, outcome, Some(it)), risk)))
            .collect())
    }

    fn bands_of(&self, kind: Kind, outcome: &str, state: &str) -> Result<Vec<Band>, Error> {
        let (outcome, variable) = (self.outcome(outcome)?, self.state(state)?);
        let found = self.solve(|question| question.solver.bands(outcome, variable, kind))?;
        Ok(found.iter().map(|band| Band::new(&self.names.model, band)).collect())
    }

    fn state(&self, name: &str) -> Result<VariableId, Error> {
        self.names.variable(name, VariableKind::State).map_err(Error::argument)
    }
}
