//! System Authority, Authority Separation and Principal Authority.

use std::collections::BTreeMap;

use authlens_grammar::model::{ClassId, Model, OutcomeId};

use super::{Analysis, Query, Search};
use crate::budget::Meter;
use crate::error::{Error, Halt};
use crate::family::NO_SET;
use crate::order::Order;
use crate::parallel::in_order;
use crate::plan::Goal;

/// What the measures need to know of one outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    pub outcome: OutcomeId,
    /// `None` if it is unrealisable.
    pub min_size: Option<u32>,
    /// For each class in some minimal coalition, the size of the smallest such. In declaration order.
    pub smallest_with: Vec<(ClassId, u32)>,
}

/// A measure is `None` where it is undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct Measures {
    pub system_authority: Option<f64>,
    pub separation: Option<f64>,
    /// How many outcomes have each smallest size, ascending.
    pub by_min_size: Vec<(u32, usize)>,
    pub unrealizable: usize,
    /// Every class of principals, in declaration order.
    pub principal_authority: Vec<(ClassId, Option<f64>)>,
}

impl Analysis {
    /// One entry for each outcome, in order, up to the error that ended the work, if one did.
    pub fn reach(&self, outcomes: &[OutcomeId]) -> (Vec<Reach>, Option<Error>) {
        let (mut reaches, mut failure) = (Vec::new(), None);
        let query = Query::default();
        in_order(
            &self.budget,
            outcomes.iter().map(|&outcome| (outcome, self.search(outcome, &query))),
            |(outcome, search)| Ok(search?.reach(self.model(), outcome)?),
            |reach: Result<Reach, Error>| {
                reach.map(|reach| reaches.push(reach)).map_err(|error| failure = Some(error)).is_ok()
            },
        );
        (reaches, failure)
    }
}

impl Search {
    fn reach(&self, model: &Model, outcome: OutcomeId) -> Result<Reach, Halt> {
        let (families, family) = self.solve(self.plan, Goal::Anything, &mut Meter::new(&self.budget))?;
        let sizes = self.members.iter().zip(families.smallest_with_each(family)).filter(|(_, size)| *size != NO_SET);
        let mut smallest_with: Vec<(ClassId, u32)> =
            sizes.map(|(&member, size)| (model.class_of(member), size)).collect();
        smallest_with.order();
        smallest_with.dedup_by_key(|entry| entry.0);
        Ok(Reach { outcome, min_size: Some(families.min_size(family)).filter(|&size| size != NO_SET), smallest_with })
    }
}

/// The measures over these outcomes. Those of weight 0 are left out.
pub fn measure<'a>(model: &Model, reaches: impl IntoIterator<Item = &'a Reach>) -> Measures {
    let (mut total, mut realisable, mut sizes) = (0.0, 0.0, 0.0);
    let mut scores = vec![0.0; model.classes.len()];
    let mut by_min_size = BTreeMap::new();
    let mut unrealizable = 0;
    for reach in reaches {
        let weight = model.outcomes[reach.outcome].weight;
        if weight <= 0.0 {
            continue;
        }
        total += weight;
        let Some(size) = reach.min_size else {
            unrealizable += 1;
            continue;
        };
        realisable += weight;
        sizes += weight * f64::from(size);
        *by_min_size.entry(size).or_insert(0) += 1;
        reach.smallest_with.iter().for_each(|&(class, size)| scores[class.index()] += weight / f64::from(size));
    }
    let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
    let principals = model.classes.iter().filter(|(_, class)| !class.is_role);
    Measures {
        system_authority: ratio(realisable, total),
        separation: ratio(sizes, realisable),
        by_min_size: by_min_size.into_iter().collect(),
        unrealizable,
        principal_authority: principals.map(|(id, _)| (id, ratio(scores[id.index()], total))).collect(),
    }
}
