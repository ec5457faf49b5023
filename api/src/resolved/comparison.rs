//! Two sides, compared in any number of configurations.

use authlens_grammar::Model;
use authlens_solver::diff::{
    ClaimDifference, Difference, Limit, Pair, Scenarios, Smallest, SmallestSets, compare_claims, compare_outcomes,
};
use authlens_solver::{Error, Stopped, with_sizes_as_states};

use super::fault::Fault;

/// Each list has an entry for each configuration.
pub struct Comparison {
    pub outcomes: Vec<Vec<Difference>>,
    pub claims: Vec<Vec<ClaimDifference>>,
}

impl Comparison {
    /// Within one model, claims stay.
    pub fn new(models: Pair<&Model>, scenarios: &[Scenarios], limit: Limit) -> Result<Self, Error> {
        let outcomes = compare_outcomes(models, scenarios, limit)?;
        let claims = match std::ptr::eq(models.old, models.new) {
            true => vec![Vec::new(); scenarios.len()],
            false => compare_claims(models, scenarios)?,
        };
        Ok(Self { outcomes, claims })
    }

    /// Whether a coalition is gained, or the new side no longer makes a claim of the old.
    pub fn widens(&self) -> bool {
        self.outcomes.iter().flatten().any(|found| found.gained.exist())
            || self.claims.iter().flatten().any(|found| found.change.is_ok())
    }

    pub fn narrows(&self) -> bool {
        self.outcomes.iter().flatten().any(|found| found.lost.exist())
    }

    pub fn stopped(&self) -> Option<Stopped> {
        let of_outcomes = self.outcomes.iter().flatten().find_map(|found| found.stopped);
        of_outcomes.or_else(|| self.claims.iter().flatten().find_map(|found| found.change.err()))
    }
}

/// The models that `diff` compares in place of those with open classes: each size is a state variable in them.
pub fn comparable(models: Pair<&Model>) -> Result<Pair<Option<Model>>, Fault> {
    match with_sizes_as_states([models.old, models.new], "`diff`") {
        Ok([old, new]) => Ok(Pair { old, new }),
        Err(error) => {
            let alone = [models.old, models.new]
                .into_iter()
                .find_map(|it| Some((with_sizes_as_states([it], "`diff`").err()?, it)));
            let (error, model) =
                alone.unwrap_or((error, if models.old.open.is_empty() { models.new } else { models.old }));
            Err(Fault::from_solver(error, model))
        }
    }
}

/// The budget that left one of an outcome's smallest sets unknown.
pub fn smallest_stopped(sides: &Pair<Option<SmallestSets>>) -> Option<Stopped> {
    let sets = [&sides.old, &sides.new].into_iter().flatten().flat_map(|sets| [&sets.coalition, &sets.blocker]);
    sets.into_iter().find_map(|set| if let Smallest::Unknown(stopped) = set { *stopped } else { None })
}
