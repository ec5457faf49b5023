//! Minimal sets by repeated SAT calls: slow for each set, but it needs no structure and little memory.

use std::collections::BTreeMap;

use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Member, Node, Shrinker};
use crate::error::Halt;
use crate::order::Order;
use crate::reduce::Quantifier;
use crate::sat::{Assignment, Literal, Solver};

/// Finds sets for which a circuit holds in some state.
struct Finder<'f, M> {
    solver: Solver<'f, M>,
    shrinker: Shrinker<'f, M>,
    literals: BTreeMap<M, Literal>,
    has_state: bool,
}

/// Sets leave an engine as the numbers of their members, which is how a family holds them.
fn numbers<M: Member>(set: Vec<M>) -> Vec<u32> {
    set.into_iter().map(M::number).collect()
}

fn member_literals<M: Member>(
    solver: &mut Solver<M>,
    circuit: &Circuit<M>,
    root: Node,
    meter: &mut Meter,
) -> Result<BTreeMap<M, Literal>, Halt> {
    let members = circuit.cone(&[root]).into_iter().filter_map(|node| Some((circuit.as_member(node)?, node)));
    members.map(|(member, node)| Ok((member, solver.literal(circuit, node, meter)?))).collect()
}

impl<'f, M: Member> Finder<'f, M> {
    fn new<'b: 'f>(circuit: &'f Circuit<M>, root: Node, meter: &mut Meter<'b>) -> Result<Self, Halt> {
        let mut solver = Solver::new(meter.budget());
        solver.require(circuit, root, true, meter)?;
        let literals = member_literals(&mut solver, circuit, root, meter)?;
        Ok(Finder { solver, shrinker: Shrinker::new(circuit, root), literals, has_state: circuit.reads_state(root) })
    }

    fn minimal_in_its_state(&mut self, found: &Assignment<M>, meter: &mut Meter) -> Result<Vec<M>, Halt> {
        let on = |input| match input {
            Input::State(atom, holds) => found.atoms.binary_search(&(atom, holds)).is_ok(),
            Input::Member(member) => found.members.binary_search(&member).is_ok(),
            Input::Pending(equation) => unreachable!("equation {equation:?} is unsolved"),
        };
        Ok(self.shrinker.members(on, meter)?.expect("a model of the clauses satisfies their circuit"))
    }

    /// Another state may need fewer members, so the state is left free.
    fn minimal(&mut self, found: &Assignment<M>, meter: &mut Meter) -> Result<Vec<M>, Halt> {
        let mut set = self.minimal_in_its_state(found, meter)?;
        loop {
            // Only strict subsets remain.
            self.exclude_supersets(&set);
            if !self.has_state {
                return Ok(set);
            }
            let outside = self.literals.iter().filter(|(member, _)| set.binary_search(member).is_err());
            match self.solver.solve(&outside.map(|(_, &literal)| !literal).collect::<Vec<_>>(), meter)? {
                Some(smaller) => set = self.minimal_in_its_state(&smaller, meter)?,
                None => return Ok(set),
            }
        }
    }

    fn exclude_supersets(&mut self, set: &[M]) {
        self.solver.add(set.iter().map(|member| !self.literals[member]));
    }
}

/// Every minimal set for which `root` holds in some state, sorted.
pub(crate) fn minimal_sets<M: Member>(
    circuit: &Circuit<M>,
    root: Node,
    meter: &mut Meter,
) -> Result<Vec<Vec<u32>>, Halt> {
    let mut sets = Vec::new();
    some_minimal_sets(circuit, root, meter, |set| {
        sets.push(set);
        true
    })?;
    sets.order();
    Ok(sets)
}

/// Hands `take` minimal sets for which `root` holds in some state, in no order, until it returns `false`.
pub(crate) fn some_minimal_sets<M: Member>(
    circuit: &Circuit<M>,
    root: Node,
    meter: &mut Meter,
    mut take: impl FnMut(Vec<u32>) -> bool,
) -> Result<(), Halt> {
    let mut finder = Finder::new(circuit, root, meter)?;
    while let Some(found) = finder.solver.solve(&[], meter)? {
        if !take(numbers(finder.minimal(&found, meter)?)) {
            break;
        }
    }
    Ok(())
}

/// Hands `take` the minimal sets of at most `cap` members, by size and then by members, until it returns `false`.
///
/// Every smaller minimal set has been excluded with its supersets, so any set that is found is minimal.
pub(crate) fn smallest_sets<M: Member>(
    circuit: &Circuit<M>,
    root: Node,
    quantifier: Quantifier,
    cap: u32,
    meter: &mut Meter,
    mut take: impl FnMut(Vec<u32>) -> bool,
) -> Result<(), Halt> {
    let (mut circuit, roots) = circuit.restrict(&[root], |_| None);
    let root = roots[0];
    let mut refutation = circuit.clone();
    let needs_refuter = quantifier == Quantifier::Forall && circuit.reads_state(root);
    let refuting = if needs_refuter { Some(refutation.dual(root)) } else { None };

    let mut solver = Solver::new(meter.budget());
    solver.require(&circuit, root, true, meter)?;
    let literals = member_literals(&mut solver, &circuit, root, meter)?;
    let refuter = refuting.map(|dual| Finder::new(&refutation, dual, meter)).transpose()?;
    let everyone: Vec<_> = literals.keys().map(|&member| (circuit.member(member), 1)).collect();
    let mut search = Ordered { solver, literals, refuter };

    for size in 0..=cap.min(everyone.len() as u32) {
        let too_many = circuit.threshold(u128::from(size) + 1, everyone.clone());
        let bound = !search.solver.literal(&circuit, too_many, meter)?;
        while let Some(set) = search.first(bound, meter)? {
            search.solver.add(set.iter().map(|member| !search.literals[member]));
            if !take(numbers(set)) {
                return Ok(());
            }
        }
        if search.any(&[], meter)?.is_none() {
            break;
        }
    }
    Ok(())
}

struct Ordered<'f, M> {
    solver: Solver<'f, M>,
    literals: BTreeMap<M, Literal>,
    /// For "in every state": looks for a state, and a coalition outside the set, that prove a set wrong.
    refuter: Option<Finder<'f, M>>,
}

impl<M: Member> Ordered<'_, M> {
    fn any(&mut self, assumptions: &[Literal], meter: &mut Meter) -> Result<Option<Vec<M>>, Halt> {
        while let Some(Assignment { members, .. }) = self.solver.solve(assumptions, meter)? {
            let Some(refuter) = &mut self.refuter else { return Ok(Some(members)) };
            let absent: Vec<Literal> =
                members.iter().filter_map(|member| refuter.literals.get(member)).map(|&l| !l).collect();
            let Some(found) = refuter.solver.solve(&absent, meter)? else { return Ok(Some(members)) };
            let escaping = refuter.minimal_in_its_state(&found, meter)?;
            self.solver.add(escaping.iter().map(|member| self.literals[member]));
        }
        Ok(None)
    }

    /// The first set, by members, among those within the `bound`.
    fn first(&mut self, bound: Literal, meter: &mut Meter) -> Result<Option<Vec<M>>, Halt> {
        let mut settled = vec![bound];
        let Some(mut set) = self.any(&settled, meter)? else { return Ok(None) };
        let mut position = 0;
        while let Some(&member) = set.get(position) {
            let from = M::from_number(position.checked_sub(1).map_or(0, |before| set[before].number() + 1));
            let earlier: Vec<Literal> = self.literals.range(from..member).map(|(_, &literal)| literal).collect();
            if !earlier.is_empty() {
                let switch = self.solver.fresh();
                self.solver.add(earlier.iter().copied().chain([!switch]));
                let better = self.any(&[&settled[..], &[switch]].concat(), meter)?;
                self.solver.add([!switch]);
                if let Some(better) = better {
                    set = better;
                    continue;
                }
            }
            settled.extend(earlier.into_iter().map(|literal| !literal).chain([self.literals[&member]]));
            position += 1;
        }
        Ok(Some(set))
    }
}
