//! The sets that break one case of a claim: any, a smallest, or the minimal ones in order.

use std::cell::RefCell;
use std::sync::Arc;

use authlens_grammar::model::{ActorId, Claim};

use crate::analysis::search::{ALLOWANCE, Search};
use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Gate, Input, Node, Position, Shrinker, Weight};
use crate::claim::{Case, GroundClaim};
use crate::decide;
use crate::error::Halt;
use crate::order::Order;
use crate::plan::{Way, first_to_finish};
use crate::reduce::Quantifier;
use crate::sat::{Assignment, Solver};

/// What SAT alone may spend on a smallest set, before the engines that count by modules are asked.
const FIRST_TRY: u64 = ALLOWANCE / 256;
/// Each way of deciding a counting claim first gets this, and so much for each node and edge. SAT decides most in it.
const FIRST_TURN: u64 = 1 << 15;
const STEPS_PER_NODE: u64 = 32;

type Set = Vec<ActorId>;

/// A set is a violation if, in some state, `breaks` holds for it and `excused` does not. Both are monotone in the set,
/// so a part of a violation for which `breaks` still holds is one too.
pub(super) struct Violations<'a> {
    budget: &'a Arc<Budget>,
    circuit: Circuit,
    breaks: Node,
    /// The set meets the right side of `needs`, or holds an accepted set.
    excused: Node,
    /// What the members of the circuit stand for.
    members: &'a [ActorId],
    largest: usize,
    /// The set of `can`, which is its only violation. The circuit then has no members.
    only: Option<Set>,
}

impl<'a> Violations<'a> {
    pub(super) fn new(claim: &GroundClaim, case: &'a Case, accepted: &[&[ActorId]], budget: &'a Arc<Budget>) -> Self {
        let members = &case.cone.members[..];
        let (mut circuit, roots) = case.cone.circuit.restrict(&[case.selected, case.realised, case.needed], |input| {
            let Input::Member(member) = input else { return None };
            let is_claimed = claim.coalition.contains(members[member.index()]);
            match claim.claim {
                Claim::Can(_) => Some(is_claimed),
                Claim::Cannot(_) => (!is_claimed).then_some(false),
                Claim::Needs(_) | Claim::Survives(_) => None,
            }
        });
        let (outcome, largest) = match claim.claim {
            Claim::Needs(_) | Claim::Cannot(_) => (roots[1], usize::MAX),
            Claim::Can(_) => (circuit.dual(roots[1]), usize::MAX),
            Claim::Survives(most) => (circuit.dual(roots[1]), usize::try_from(most).unwrap_or(usize::MAX)),
        };
        let only = matches!(claim.claim, Claim::Can(_)).then(|| claim.coalition.iter().collect());
        let mut excuses = vec![roots[2]];
        for set in accepted {
            let is_in = |actor: &ActorId| match members.binary_search(actor) {
                _ if only.is_some() => Node::constant(claim.coalition.contains(*actor)),
                Ok(member) => circuit.member(Position::new(member)),
                Err(_) => Node::FALSE,
            };
            let parts: Vec<Node> = set.iter().map(is_in).collect();
            excuses.push(circuit.and(parts));
        }
        let (breaks, excused) = (circuit.and([roots[0], outcome]), circuit.or(excuses));
        let mut violations = Violations { budget, circuit, breaks, excused, members, largest, only };
        violations.drop_excused_members();
        violations
    }

    /// No violation holds a member that is an excuse alone. Without those, `excused` is often false.
    fn drop_excused_members(&mut self) {
        let circuit = &mut self.circuit;
        let alternatives = circuit.cone_above(&[self.excused], |node| circuit.gate(node) != Gate::Or);
        let mut alone: Vec<Position> = alternatives.into_iter().filter_map(|node| circuit.as_member(node)).collect();
        alone.order();
        if !alone.is_empty() {
            let without =
                |input| matches!(input, Input::Member(member) if alone.binary_search(&member).is_ok()).then_some(false);
            (self.breaks, self.excused) = (circuit.assign(self.breaks, without), circuit.assign(self.excused, without));
        }
    }

    /// A violation that is minimal in one state.
    pub(super) fn any(&self, meter: &mut Meter) -> Result<Option<Set>, Halt> {
        if !self.is_counting() {
            return self.at_most(self.largest, meter);
        }
        let found = RefCell::new(None);
        let mut by_sat = |meter: &mut Meter| self.at_most(self.largest, meter).map(|set| _ = found.replace(set));
        let mut by_size = |meter: &mut Meter| self.too_small(meter).map(|set| _ = found.replace(set));
        let ways = &mut [
            Way::new("counting claim: sat", 1.0, &mut by_sat),
            Way::new("counting claim: smallest set", 1.0, &mut by_size),
        ];
        first_to_finish(ways, FIRST_TURN + STEPS_PER_NODE * self.circuit.size() as u64, meter)?;
        Ok(found.into_inner())
    }

    /// Whether only the number of some members matters. To SAT, that is often a pigeonhole problem.
    fn is_counting(&self) -> bool {
        self.counted().is_some() || self.excused == Node::FALSE && self.largest < self.members.len()
    }

    /// The members of which enough are an excuse, and the most that are not.
    fn counted(&self) -> Option<(&[Node], usize)> {
        let operands = self.circuit.operands(self.excused);
        let need = match self.circuit.gate(self.excused) {
            Gate::And => operands.len(),
            Gate::Threshold { need, weights } if weights.iter().all(|&weight| weight == 1) => need as usize,
            _ => return None,
        };
        let are_members = operands.iter().all(|&operand| self.circuit.as_member(operand).is_some());
        (are_members && self.largest == usize::MAX).then_some((operands, need - 1))
    }

    /// [`Self::any`], from the smallest set. Those who are not counted may as well take part.
    fn too_small(&self, meter: &mut Meter) -> Result<Option<Set>, Halt> {
        let mut is_free = vec![self.counted().is_some(); self.members.len()];
        let (counted, most) = self.counted().unwrap_or((&[], self.largest));
        counted
            .iter()
            .filter_map(|&node| self.circuit.as_member(node))
            .for_each(|member| is_free[member.index()] = false);
        let free = |input| matches!(input, Input::Member(member) if is_free[Position::index(member)]).then_some(true);
        let (circuit, roots) = self.circuit.restrict(&[self.breaks], free);
        let search = Search::new(self.budget, circuit, roots[0], self.members.to_vec(), Quantifier::Exists);
        let Some(set) = search.at_most(most).first_set(meter)? else { return Ok(None) };

        let is_in =
            |member: &Position| is_free[member.index()] || set.binary_search(&self.members[member.index()]).is_ok();
        let given = |input| if let Input::Member(member) = input { Some(is_in(&member)) } else { None };
        let (circuit, roots) = self.circuit.restrict(&[self.breaks], given);
        let state = decide::satisfy(&circuit, &[(roots[0], true)], meter)?.expect("a minimal set has a state");
        let found = Assignment { members: (0..self.members.len()).map(Position::new).filter(is_in).collect(), ..state };
        Ok(Some(self.actors(&self.shrink(&mut Shrinker::new(&self.circuit, self.breaks), &found, meter)?)))
    }

    fn at_most(&self, size: usize, meter: &mut Meter) -> Result<Option<Set>, Halt> {
        let (mut circuit, roots) = self.circuit.restrict(&[self.breaks, self.excused], |_| None);
        meter.tick(circuit.len())?;
        let too_many = too_many(&mut circuit, roots[0], size);
        let goals = [(roots[0], true), (roots[1], false), (too_many, false)];
        let Some(found) = decide::satisfy(&circuit, &goals, meter)? else { return Ok(None) };
        let set = self.shrink(&mut Shrinker::new(&circuit, roots[0]), &found, meter)?;
        Ok(Some(self.only.clone().unwrap_or_else(|| self.actors(&set))))
    }

    fn shrink(&self, shrinker: &mut Shrinker, found: &Assignment, meter: &mut Meter) -> Result<Vec<Position>, Halt> {
        let on = |input| match input {
            Input::State(atom, holds) => found.atoms.binary_search(&(atom, true)).is_ok() == holds,
            Input::Member(member) => found.members.binary_search(&member).is_ok(),
        };
        let Some(set) = shrinker.members(on, meter)? else { unreachable!("an assignment fails its own circuit") };
        Ok(set)
    }

    fn actors(&self, set: &[Position]) -> Set {
        set.iter().map(|&member| self.members[member.index()]).collect()
    }

    /// A smallest violation, if it has fewer than `limit` members.
    pub(super) fn smallest_below(&self, limit: usize, meter: &mut Meter) -> Result<Option<Set>, Halt> {
        let Some(most) = limit.checked_sub(1).map(|most| most.min(self.largest)) else { return Ok(None) };
        if let Some(only) = &self.only {
            return if only.len() <= most { self.any(meter) } else { Ok(None) };
        }
        if let Some(found) = meter.within(FIRST_TRY, |meter| self.bisect(0, most, meter))? {
            return Ok(found);
        }
        // No violation is smaller than the smallest set for which `breaks` holds, and that set often is one.
        match self.unexcused(most).first_set(meter)? {
            Some(set) if !self.is_violation(&set, meter)? => self.bisect(set.len(), most, meter),
            found => Ok(found),
        }
    }

    /// A smallest violation of at most `most` members, given that none has fewer than `fewest`.
    fn bisect(&self, mut fewest: usize, most: usize, meter: &mut Meter) -> Result<Option<Set>, Halt> {
        let Some(mut best) = self.at_most(most, meter)? else { return Ok(None) };
        while fewest < best.len() {
            let size = (fewest + best.len()) / 2;
            match self.at_most(size, meter)? {
                Some(smaller) => best = smaller,
                None => fewest = size + 1,
            }
        }
        Ok(Some(best))
    }

    /// The minimal sets of `breaks` that have at most `most` members, as if nothing were excused.
    fn unexcused(&self, most: usize) -> Search {
        Search::new(self.budget, self.circuit.clone(), self.breaks, self.members.to_vec(), Quantifier::Exists)
            .at_most(most)
    }

    fn is_violation(&self, set: &[ActorId], meter: &mut Meter) -> Result<bool, Halt> {
        let (circuit, roots) = self.circuit.restrict(&[self.breaks, self.excused], |input| match input {
            Input::Member(member) => Some(set.binary_search(&self.members[member.index()]).is_ok()),
            _ => None,
        });
        Ok(decide::satisfy(&circuit, &[(roots[0], true), (roots[1], false)], meter)?.is_some())
    }

    /// The first `limit` minimal violations, by size.
    pub(super) fn first(&self, limit: usize, meter: &mut Meter) -> Result<Vec<Set>, Halt> {
        let Some(any) = self.any(meter)?.filter(|_| limit > 0) else { return Ok(Vec::new()) };
        if self.only.is_some() {
            return Ok(vec![any]);
        }
        if self.excused == Node::FALSE {
            let listing = self.unexcused(self.largest).first(limit);
            return listing.stopped.map_or(Ok(listing.sets), |stopped| Err(stopped.into()));
        }
        let fewest = self.smallest_below(any.len(), meter)?.unwrap_or(any).len();
        let (mut circuit, mut solver, mut sets) = (self.circuit.clone(), Solver::new(meter), Vec::new());
        solver.require(&circuit, self.breaks, true, meter)?;
        solver.require(&circuit, self.excused, false, meter)?;
        let mut shrinker = Shrinker::new(&self.circuit, self.breaks);
        // Each smaller violation is ruled out with its supersets, so whatever is found at a size is minimal.
        for size in fewest..=self.largest {
            let too_many = too_many(&mut circuit, self.breaks, size);
            let bound = !solver.literal(&circuit, too_many, meter)?;
            while let Some(found) = solver.solve(&[bound], meter)? {
                let set = self.shrink(&mut shrinker, &found, meter)?;
                sets.push(self.actors(&set));
                if sets.len() == limit {
                    return Ok(sets);
                }
                let members: Vec<Node> = set.iter().map(|&member| circuit.member(member)).collect();
                let whole = circuit.and(members);
                solver.require(&circuit, whole, false, meter)?;
            }
            if solver.solve(&[], meter)?.is_none() {
                break;
            }
        }
        Ok(sets)
    }
}

/// More than `size` of the members that `root` reads are in.
fn too_many(circuit: &mut Circuit, root: Node, size: usize) -> Node {
    let members = circuit.cone(&[root]).into_iter().filter(|&node| circuit.as_member(node).is_some());
    circuit.threshold(size as Weight + 1, members.map(|node| (node, 1)).collect())
}
