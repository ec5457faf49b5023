//! The minimal coalitions or blockers of one outcome: how many there are, and the first few.

use std::collections::BTreeMap;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, ClassId, OutcomeId, Value, VariableId};
use num_bigint::BigUint;

use super::Analysis;
use super::merge::merged_classes;
use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Input, Node};
use crate::compile::Cone;
use crate::error::{Error, Halt, Stopped};
use crate::family::{Counts, Pattern, SetFamilies, SetFamily};
use crate::instance::ActorSet;
use crate::plan::{Engine, Goal, Plan, Solution};
use crate::reduce::Quantifier;

/// The work that a list with a limit spends on its count: about two seconds.
pub(super) const ALLOWANCE: u64 = 70_000_000;
/// Whoever asks for one set wants a smallest, and should not wait for all the others.
const ALLOWANCE_FOR_ONE: u64 = ALLOWANCE / 100;
/// For open classes, unless the query says.
const MOST_PATTERNS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Coalitions,
    /// They block in every admissible state.
    Blockers,
    /// They block in at least one admissible state in which the outcome is realisable.
    WorstStateBlockers,
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub kind: Kind,
    pub engine: Engine,
    pub max_size: Option<usize>,
    /// A set must hold a member of each.
    pub with: Vec<ActorSet>,
    pub without: ActorSet,
    /// For coalitions: these take part already, and the sets are of the others.
    pub assumed: ActorSet,
    /// Group the sets into patterns, if that gives at most this many.
    pub patterns: Option<usize>,
    /// In patterns, principals whom the outcome cannot tell apart count as one class.
    pub merges: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub sets: Vec<Vec<ActorId>>,
    /// `None` if the sets were not counted, or are infinitely many.
    pub counts: Option<Counts>,
    /// `None` if they were not asked for, the sets were not counted, or they are too many.
    pub patterns: Option<Vec<Pattern>>,
    pub has_too_many_patterns: bool,
    /// The name of each class that, in the patterns, stands for others too.
    pub merged: BTreeMap<ClassId, String>,
    /// Every set was listed.
    pub complete: bool,
    pub stopped: Option<Stopped>,
}

impl Listing {
    pub fn is_infinite(&self) -> bool {
        self.patterns.iter().flatten().any(|pattern| pattern.count.is_none())
    }

    /// How many sets there are of each size, ascending, with `None` for infinitely many.
    pub fn by_size(&self) -> Option<Vec<(usize, Option<BigUint>)>> {
        match &self.patterns {
            Some(patterns) if self.is_infinite() => Some(Pattern::by_size(patterns)),
            _ => self
                .counts
                .as_ref()
                .map(|it| it.by_size.iter().map(|(size, count)| (*size, Some(count.clone()))).collect()),
        }
    }

    /// The size of a smallest set, if there is one and that is known.
    pub(super) fn smallest_size(&self) -> Option<usize> {
        match &self.counts {
            Some(counts) => counts.by_size.first().map(|(size, _)| *size),
            None => self.sets.first().filter(|_| self.stopped.is_none()).map(Vec::len),
        }
    }
}

/// Its sets are the minimal sets of `root`, whose members are positions in `members`.
pub struct Search {
    pub(super) budget: Arc<Budget>,
    pub(super) circuit: Circuit,
    pub(super) root: Node,
    pub(super) members: Vec<ActorId>,
    pub(super) plan: Plan,
    pub(super) with: Vec<ActorSet>,
    /// If patterns are wanted: each member's class, and how many patterns there may be.
    pub(super) classes: Option<(Vec<ClassId>, usize)>,
    merged: BTreeMap<ClassId, String>,
    /// With open classes: whether each member stands for any number of others. The sets are then listed by pattern.
    pub(super) unnamed: Option<Vec<bool>>,
}

impl Analysis {
    pub fn search(&self, outcome: OutcomeId, query: &Query) -> Result<Search, Error> {
        self.search_with(outcome, &[], query)
    }

    /// [`Self::search`], with other values for some of the outcome's attributes.
    pub(super) fn search_with(
        &self,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        query: &Query,
    ) -> Result<Search, Error> {
        let mut meter = Meter::new(&self.budget);
        let mut interchangeable = None;
        let mut cone = self.budget.timed("compile", || {
            if let Some(open) = &self.open {
                let (cone, unnamed) = self.open_cone(open, (outcome, attributes), query, &mut meter)?;
                interchangeable = Some(unnamed);
                return Ok::<_, Error>(cone);
            }
            let mut compiler = self.compiler();
            let context = compiler.context_with(outcome, attributes);
            let mut requirement = compiler.request(outcome, context, &mut meter)?;
            if query.kind != Kind::WorstStateBlockers {
                requirement = compiler.in_some_state(requirement, &mut meter)?;
            }
            Ok(compiler.cone(&[requirement], &mut meter)?)
        })?;
        let holds = match query.kind {
            Kind::Coalitions | Kind::Blockers => cone.roots[0],
            Kind::WorstStateBlockers => cone.blocking(cone.roots[0], &mut meter)?,
        };
        let Cone { mut circuit, admissible, members, .. } = cone;
        let mut root = circuit.and([holds, admissible]);
        if query.kind == Kind::Blockers {
            root = circuit.dual(root);
        }
        if !query.assumed.is_empty() {
            assert!(query.kind == Kind::Coalitions, "someone is assumed among blockers");
            let is_in = |input: Input| matches!(input, Input::Member(member) if query.assumed.contains(members[member.index()]));
            root = circuit.assign(root, |input| is_in(input).then_some(true));
        }
        if !query.without.is_empty() {
            let is_out = |input: Input| matches!(input, Input::Member(member) if query.without.contains(members[member.index()]));
            root = circuit.assign(root, |input| is_out(input).then_some(false));
        }
        let quantifier = if query.kind == Kind::Blockers { Quantifier::Forall } else { Quantifier::Exists };
        let most_patterns = query.patterns.or(interchangeable.is_some().then_some(MOST_PATTERNS));
        let (classes, merged) = match most_patterns {
            Some(_) if query.merges && interchangeable.is_none() => {
                merged_classes(&self.instance, (&circuit, root), &members, &mut meter)?
            }
            Some(_) => (members.iter().map(|&member| self.model().class_of(member)).collect(), BTreeMap::new()),
            None => Default::default(),
        };
        let classes = most_patterns.map(|most| (classes, most));
        let unnamed = interchangeable.map(|set| members.iter().map(|&member| set.contains(member)).collect());
        let search =
            Search::new(&self.budget, circuit, root, members, quantifier).at_most(query.max_size.unwrap_or(usize::MAX));
        Ok(Search {
            plan: Plan { engine: query.engine, ..search.plan },
            with: query.with.clone(),
            classes,
            merged,
            unnamed,
            ..search
        })
    }
}

impl Search {
    pub(super) fn new(
        budget: &Arc<Budget>,
        circuit: Circuit,
        root: Node,
        members: Vec<ActorId>,
        quantifier: Quantifier,
    ) -> Self {
        let plan = Plan { engine: Engine::Auto, quantifier, cap: u32::MAX };
        Search {
            budget: budget.clone(),
            circuit,
            root,
            members,
            plan,
            with: Vec::new(),
            classes: None,
            merged: BTreeMap::new(),
            unnamed: None,
        }
    }

    pub(super) fn at_most(mut self, size: usize) -> Self {
        if size < self.members.len() {
            self.plan.cap = self.plan.cap.min(size as u32);
        }
        self
    }

    /// Every principal that can occur in a set, ascending.
    pub fn members(&self) -> &[ActorId] {
        &self.members
    }

    /// The first `limit` sets, by size and then by members, with their count if that is within the allowance.
    pub fn first(&self, limit: usize) -> Listing {
        match self.unnamed {
            Some(_) => self.first_counted(limit),
            None => self.listing(|listing, sets| self.list_first(limit, listing, sets)),
        }
    }

    /// The first `limit` sets, with their count however long that takes. With open classes, an example of each of
    /// the first `limit` patterns.
    pub fn first_counted(&self, limit: usize) -> Listing {
        self.listing(|listing, sets| {
            let meter = &mut Meter::new(&self.budget);
            if let Some((unnamed, (classes, most))) = self.unnamed.as_deref().zip(self.classes.as_ref()) {
                let (families, family) = self.solve(self.plan, Goal::Anything, meter)?;
                let found = families.patterns_with_examples(family, self.plan.cap, (classes, unnamed), *most, meter)?;
                listing.has_too_many_patterns = found.is_none();
                let (patterns, examples): (Option<Vec<_>>, Option<Vec<_>>) =
                    found.map(|it| it.into_iter().unzip()).unzip();
                sets.extend(examples.into_iter().flatten().take(limit));
                let finite = |all: &[Pattern]| {
                    Pattern::by_size(all)
                        .into_iter()
                        .map(|(size, count)| Some((size, count?)))
                        .collect::<Option<Vec<_>>>()
                };
                (listing.counts, listing.patterns) = (patterns.as_deref().and_then(finite).map(Counts::new), patterns);
                return Ok(());
            }
            let (families, family) =
                self.solve(self.plan, if limit == 0 { Goal::Count } else { Goal::Anything }, meter)?;
            self.summarise(&families, family, listing, meter)?;
            if limit == 0 {
                return Ok(());
            }
            families.first(family, limit, self.plan.cap, listing.counts.as_ref(), sets, meter)
        })
    }

    /// Every set, by size and then by members. `None`: they are more than `most`, or cannot be counted within the
    /// allowance, and are better streamed.
    pub fn all_if_few(&self, most: usize) -> Option<Listing> {
        self.expect_closed();
        let listing = self.listing(|listing, sets| {
            let list = |meter: &mut Meter| {
                let (families, family) = self.solve(self.plan, Goal::Anything, meter)?;
                self.summarise(&families, family, listing, meter)?;
                match &listing.counts {
                    Some(counts) if counts.total <= most.into() => {
                        families.first(family, most, self.plan.cap, Some(counts), sets, meter)
                    }
                    _ => Ok(()),
                }
            };
            if Meter::new(&self.budget).within(ALLOWANCE / 4, list)?.is_none() {
                listing.counts = None;
            }
            Ok(())
        });
        (listing.complete || listing.stopped.is_some()).then_some(listing)
    }

    pub(super) fn expect_closed(&self) {
        assert!(self.unnamed.is_none(), "every set of an open class is asked for");
    }

    fn listing(&self, list: impl FnOnce(&mut Listing, &mut Vec<Vec<u32>>) -> Result<(), Halt>) -> Listing {
        let mut listing = Listing::default();
        let mut sets = Vec::new();
        listing.stopped = list(&mut listing, &mut sets).err().map(Halt::expect_stopped);
        let is_all = |counts: &Counts| counts.total == sets.len().into();
        listing.complete = listing.counts.as_ref().is_some_and(is_all);
        listing.sets = sets.iter().map(|set| self.actors(set)).collect();
        listing
    }

    fn list_first(&self, limit: usize, listing: &mut Listing, sets: &mut Vec<Vec<u32>>) -> Result<(), Halt> {
        let meter = &mut Meter::new(&self.budget);
        let (mut solved, allowance) = (None, if limit == 1 { ALLOWANCE_FOR_ONE } else { ALLOWANCE });
        if self.budget.is_tight() {
            solved = meter.within(ALLOWANCE / 64, |meter| self.solve(self.plan, Goal::Anything, meter))?;
            if solved.is_none() {
                self.any_few(limit, sets, meter)?;
            }
        }
        if solved.is_none() {
            solved = meter.within(allowance, |meter| self.solve(self.plan, Goal::Anything, meter))?;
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
        self.first_counted(0)
    }

    /// The sets that pass every filter but the cap.
    pub(super) fn solve(&self, plan: Plan, goal: Goal, meter: &mut Meter) -> Result<(SetFamilies, SetFamily), Halt> {
        self.solution(plan, goal, meter).map(|solution| (solution.families, solution.family))
    }

    pub(super) fn solution(&self, plan: Plan, goal: Goal, meter: &mut Meter) -> Result<Solution, Halt> {
        let needs_all = !self.with.is_empty() || self.classes.is_some() && !matches!(goal, Goal::First(_));
        let goal = if needs_all { Goal::Anything } else { goal };
        let mut solution = plan.solve(&self.circuit, self.root, self.members.len(), goal, meter)?;
        solution.family = self.filter(&mut solution.families, solution.family, meter)?;
        Ok(solution)
    }

    fn filter(&self, families: &mut SetFamilies, family: SetFamily, meter: &mut Meter) -> Result<SetFamily, Halt> {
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
        families: &SetFamilies,
        family: SetFamily,
        listing: &mut Listing,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let counts =
            listing.counts.insert(self.budget.timed("count", || families.count(family, self.plan.cap, meter))?);
        if let Some((classes, most)) = &self.classes {
            listing.patterns = self
                .budget
                .timed("count", || families.patterns(family, self.plan.cap, counts, classes, *most, meter))?;
            listing.merged.clone_from(&self.merged);
            listing.has_too_many_patterns = listing.patterns.is_none();
        }
        Ok(())
    }

    pub(super) fn actors(&self, set: &[u32]) -> Vec<ActorId> {
        set.iter().map(|&member| self.members[member as usize]).collect()
    }
}
