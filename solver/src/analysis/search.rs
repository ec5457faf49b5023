//! The minimal coalitions or blockers of one outcome: how many there are, and the first few.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, ClassId, OutcomeId};

use super::Analysis;
use crate::actors::ActorSet;
use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Input, Node};
use crate::compile::Cone;
use crate::error::{Error, Halt, Stopped};
use crate::family::{Counts, Families, Family, Pattern};
use crate::plan::{Engine, Plan};
use crate::reduce::Quantifier;

/// The work that a list with a limit spends on its count: about two seconds.
pub(super) const ALLOWANCE: u64 = 70_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Coalitions,
    Blockers,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub kind: Kind,
    pub engine: Engine,
    pub max_size: Option<usize>,
    /// A set must hold a member of each.
    pub with: Vec<ActorSet>,
    pub without: ActorSet,
    pub patterns: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub sets: Vec<Vec<ActorId>>,
    pub counts: Option<Counts>,
    /// `None` if they were not asked for, the sets were not counted, or they are too many.
    pub patterns: Option<Vec<Pattern>>,
    /// Every set was listed.
    pub complete: bool,
    pub stopped: Option<Stopped>,
}

/// Its sets are the minimal sets of `root`, whose members are positions in `members`.
pub struct Search {
    pub(super) budget: Arc<Budget>,
    pub(super) circuit: Circuit,
    pub(super) root: Node,
    pub(super) members: Vec<ActorId>,
    pub(super) plan: Plan,
    pub(super) with: Vec<ActorSet>,
    /// Each member's class, if patterns are wanted.
    pub(super) classes: Option<Vec<ClassId>>,
}

impl Analysis {
    pub fn search(&self, outcome: OutcomeId, query: &Query) -> Result<Search, Error> {
        let mut meter = Meter::new(&self.budget);
        let mut compiler = self.compiler();
        let requirement = compiler.outcome(outcome, &mut meter)?;
        let Cone { mut circuit, roots, admissible, members } = compiler.cone(&[requirement], &mut meter)?;
        let mut root = circuit.and([roots[0], admissible]);
        if query.kind == Kind::Blockers {
            root = circuit.dual(root);
        }
        if !query.without.is_empty() {
            let is_out =
                |input| matches!(input, Input::Member(member) if query.without.contains(members[member as usize]));
            root = circuit.assign(root, |input| is_out(input).then_some(false));
        }
        let quantifier = if query.kind == Kind::Blockers { Quantifier::Forall } else { Quantifier::Exists };
        let cap = query.max_size.filter(|&size| size < members.len()).map_or(u32::MAX, |size| size as u32);
        Ok(Search {
            budget: self.budget.clone(),
            circuit,
            root,
            plan: Plan { engine: query.engine, quantifier, cap },
            with: query.with.clone(),
            classes: query.patterns.then(|| members.iter().map(|&member| self.model().class_of(member)).collect()),
            members,
        })
    }
}

impl Search {
    /// Every principal that can occur in a set, ascending.
    pub fn members(&self) -> &[ActorId] {
        &self.members
    }

    /// The first `limit` sets, by size and then by members, with their count if that is within the allowance.
    pub fn first(&self, limit: usize) -> Listing {
        let mut listing = Listing::default();
        let mut sets = Vec::new();
        listing.stopped = self.list_first(limit, &mut listing, &mut sets).err().and_then(Halt::stopped);
        let is_all = |counts: &Counts| counts.total == sets.len().into();
        listing.complete = listing.counts.as_ref().is_some_and(is_all);
        listing.sets = sets.iter().map(|set| self.actors(set)).collect();
        listing
    }

    fn list_first(&self, limit: usize, listing: &mut Listing, sets: &mut Vec<Vec<u32>>) -> Result<(), Halt> {
        let meter = &mut Meter::new(&self.budget);
        let mut solved = None;
        if self.budget.is_tight() {
            solved = meter.within(ALLOWANCE / 64, |meter| self.solve(self.plan, meter))?;
            if solved.is_none() {
                self.any_few(limit, sets, meter)?;
            }
        }
        if solved.is_none() {
            solved = meter.within(ALLOWANCE, |meter| self.solve(self.plan, meter))?;
        }
        let Some((families, family)) = solved else {
            return self.smallest(limit, listing, sets, meter);
        };
        meter.within(ALLOWANCE, |meter| self.summarise(&families, family, listing, meter))?;
        sets.clear();
        families.first(family, limit, self.plan.cap, listing.counts.as_ref(), sets, meter)
    }

    /// Counts the sets, with no allowance.
    pub fn count(&self) -> Listing {
        let mut listing = Listing::default();
        let meter = &mut Meter::new(&self.budget);
        let counted = self
            .solve(self.plan, meter)
            .and_then(|(families, family)| self.summarise(&families, family, &mut listing, meter));
        listing.stopped = counted.err().and_then(Halt::stopped);
        listing.complete = listing.counts.as_ref().is_some_and(|counts| counts.by_size.is_empty());
        listing
    }

    /// The sets that pass every filter but the cap.
    pub(super) fn solve(&self, plan: Plan, meter: &mut Meter) -> Result<(Families, Family), Halt> {
        let (mut families, family) = plan.solve(&self.circuit, self.root, self.members.len(), meter)?;
        let family = self.filter(&mut families, family, meter)?;
        Ok((families, family))
    }

    pub(super) fn filter(&self, families: &mut Families, family: Family, meter: &mut Meter) -> Result<Family, Halt> {
        self.with.iter().try_fold(family, |family, wanted| {
            families.meeting(family, |member| wanted.contains(self.members[member as usize]), meter)
        })
    }

    pub(super) fn passes(&self, set: &[u32]) -> bool {
        let meets = |wanted: &ActorSet| set.iter().any(|&member| wanted.contains(self.members[member as usize]));
        set.len() <= self.plan.cap as usize && self.with.iter().all(meets)
    }

    pub(super) fn summarise(
        &self,
        families: &Families,
        family: Family,
        listing: &mut Listing,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let counts = listing.counts.insert(families.count(family, self.plan.cap, meter)?);
        if let Some(classes) = &self.classes {
            listing.patterns = families.patterns(family, self.plan.cap, counts, classes, meter)?;
        }
        Ok(())
    }

    pub(super) fn actors(&self, set: &[u32]) -> Vec<ActorId> {
        set.iter().map(|&member| self.members[member as usize]).collect()
    }
}
