//! Decides claims, and finds who breaks them.

mod counterexample;
mod vacuity;
mod violations;

use std::collections::BTreeMap;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, AssertionId, Claim, OutcomeId};

use super::Analysis;
use super::explain::runs_relied_on;
use super::sizes::OpenClaim;
use crate::budget::{Budget, Meter};
use crate::check::{Situation, breaks};
use crate::claim::{Case, GroundClaim};
use crate::compile::RunFinder;
use crate::error::Error;
use crate::order::Order;
use crate::state::State;
use violations::Violations;

pub use counterexample::Counterexample;
pub use vacuity::Vacuity;

#[derive(Clone, Debug)]
pub enum Verdict {
    Holds { vacuous: bool },
    Fails(Counterexample),
}

/// A set that breaks a claim for one outcome, in some state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub outcome: OutcomeId,
    /// Ascending: the coalition, or for `survives` those that drop out.
    pub members: Vec<ActorId>,
}

/// One assertion, compiled for one scenario. An error from it means that the question is still open.
pub struct Obligation {
    pub(super) claim: GroundClaim,
    pub(super) finder: Arc<RunFinder>,
    pub(super) budget: Arc<Budget>,
    pub(super) base: State,
    /// With it, the other fields are of the stand-ins.
    pub(super) open: Option<OpenClaim>,
}

impl Analysis {
    pub fn obligation(&self, assertion: AssertionId) -> Result<Obligation, Error> {
        if let Some(open) = &self.open {
            return self.open_obligation(open, assertion);
        }
        let mut compiler = self.compiler();
        let claim = self
            .budget
            .timed("compile", || GroundClaim::screened(&mut compiler, assertion, &mut Meter::new(&self.budget)))?;
        Ok(Obligation {
            claim,
            finder: self.finder.clone(),
            budget: self.budget.clone(),
            base: compiler.base_state(),
            open: None,
        })
    }
}

impl Obligation {
    /// A counterexample is a smallest over all outcomes and states.
    pub fn decide(&self) -> Result<Verdict, Error> {
        match self.beyond(&[])? {
            Some(counterexample) => Ok(Verdict::Fails(counterexample)),
            None => Ok(Verdict::Holds { vacuous: self.is_vacuous()? }),
        }
    }

    /// Cheaper than [`Self::decide`], since it looks for no smallest counterexample.
    pub fn fails(&self) -> Result<bool, Error> {
        let meter = &mut Meter::new(&self.budget);
        if let Some(open) = &self.open {
            return Ok(open.fails(&self.claim, meter)?);
        }
        for case in &self.claim.cases {
            if Violations::new(&self.claim, case, &[], &self.budget).any(meter)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn is_vacuous(&self) -> Result<bool, Error> {
        Ok(self.claim.is_vacuous(&mut Meter::new(&self.budget))?)
    }

    /// A smallest counterexample whose set holds none of those that are `accepted` for its outcome.
    pub fn beyond(&self, accepted: &[Violation]) -> Result<Option<Counterexample>, Error> {
        match &self.open {
            Some(open) if accepted.is_empty() => return self.budget.timed("prove", || open.counterexample(self)),
            Some(open) => return Err(open.refuse("a baseline")),
            None => {}
        }
        let mut best = None;
        match (self.budget.timed("prove", || self.improve(&mut best, accepted)), best) {
            (Err(Error::Stopped(stopped)), Some(known)) => Ok(Some(Counterexample { stopped: Some(stopped), ..known })),
            (searched, best) => searched.map(|()| best),
        }
    }

    /// A counterexample is made as soon as one is known, since a budget that runs out leaves no time for it.
    fn improve(&self, best: &mut Option<Counterexample>, accepted: &[Violation]) -> Result<(), Error> {
        let meter = &mut Meter::new(&self.budget);
        let mut by_outcome: BTreeMap<OutcomeId, Vec<&[ActorId]>> = BTreeMap::new();
        accepted.iter().for_each(|each| by_outcome.entry(each.outcome).or_default().push(&each.members));
        for case in &self.claim.cases {
            let mut alike: BTreeMap<&[&[ActorId]], Vec<OutcomeId>> = BTreeMap::new();
            for outcome in &case.outcomes {
                alike.entry(by_outcome.get(outcome).map_or(&[], Vec::as_slice)).or_default().push(*outcome);
            }
            for (accepted, outcomes) in alike {
                meter.tick(1)?;
                let violations = Violations::new(&self.claim, case, accepted, &self.budget);
                if best.is_none() {
                    let Some(members) = violations.any(meter)? else { continue };
                    *best = Some(self.example(case, &outcomes, members, meter)?);
                }
                let size = best.as_ref().map_or(usize::MAX, |best| best.members.len());
                if let Some(members) = violations.smallest_below(size, meter)? {
                    *best = Some(self.example(case, &outcomes, members, meter)?);
                }
            }
        }
        Ok(())
    }

    /// The first `limit` violations that have no proper subset that is one for the same outcome, smallest first.
    pub fn violations(&self, limit: usize) -> Result<Vec<Violation>, Error> {
        if let Some(open) = &self.open {
            return Err(open.refuse("a baseline"));
        }
        let meter = &mut Meter::new(&self.budget);
        let mut found: Vec<Violation> = Vec::new();
        for case in &self.claim.cases {
            let sets = Violations::new(&self.claim, case, &[], &self.budget).first(limit, meter)?;
            let each = sets.iter().flat_map(|members| {
                case.outcomes.iter().map(|&outcome| Violation { outcome, members: members.clone() })
            });
            found.extend(each.take(limit));
            meter.tick(found.len())?;
            found.order_by(|a, b| {
                (a.members.len(), a.outcome, &a.members).cmp(&(b.members.len(), b.outcome, &b.members))
            });
            found.truncate(limit);
        }
        Ok(found)
    }

    /// A counterexample for each of [`Self::violations`]. With open classes, they are those of the least sizes.
    pub fn counterexamples(&self, limit: usize) -> Result<Vec<Counterexample>, Error> {
        let Some(open) = &self.open else {
            return self.violations(limit)?.into_iter().map(|violation| self.counterexample(violation)).collect();
        };
        let Some((closed, sizes)) = open.where_it_fails(self)? else { return Ok(Vec::new()) };
        Ok(closed
            .counterexamples(limit)?
            .into_iter()
            .map(|found| Counterexample { sizes: sizes.clone(), ..found })
            .collect())
    }

    fn counterexample(&self, Violation { outcome, members }: Violation) -> Result<Counterexample, Error> {
        let has_it = |case: &&Case| case.outcomes.binary_search(&outcome).is_ok();
        let case = self.claim.cases.iter().find(has_it).ok_or_else(|| self.failed_recheck())?;
        self.example(case, &[outcome], members, &mut Meter::new(&self.budget))
    }

    pub(super) fn example(
        &self,
        case: &Case,
        outcomes: &[OutcomeId],
        members: Vec<ActorId>,
        meter: &mut Meter,
    ) -> Result<Counterexample, Error> {
        match Counterexample::find(&self.claim, case, outcomes, members, &self.base, meter)? {
            Some(found) if breaks(&*self.finder, self.claim.assertion, found.evidence(), meter)? => {
                let coalition = found.members.iter().copied().collect();
                let situation = Situation::new(&*self.finder, &found.state, &coalition).varying(&found.attributes);
                let runs = match self.claim.claim {
                    Claim::Needs(_) | Claim::Cannot(_) => runs_relied_on(situation, found.outcome, meter)?,
                    Claim::Can(_) | Claim::Survives(_) => Vec::new(),
                };
                Ok(Counterexample { runs, ..found })
            }
            _ => Err(self.failed_recheck()),
        }
    }

    pub(super) fn failed_recheck(&self) -> Error {
        let name = &self.claim.instance.model().assertions[self.claim.assertion].name.text;
        Error::Internal(format!("the counterexample to `{name}` failed its recheck"))
    }
}
