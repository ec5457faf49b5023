//! The minimal sets, smallest first.

use std::collections::BTreeMap;

use super::finder::{Finder, member_literals, numbers};
use crate::budget::Meter;
use crate::circuit::{Circuit, Node, Numbered, Position};
use crate::error::Halt;
use crate::reduce::Quantifier;
use crate::sat::{Assignment, Literal, Solver};

/// Hands `take` the minimal sets of at most `cap` members, by size and then by members, until it returns `false`.
///
/// Every smaller minimal set has been excluded with its supersets, so any set that is found is minimal.
pub(crate) fn smallest_sets(
    circuit: &Circuit,
    root: Node,
    quantifier: Quantifier,
    cap: u32,
    meter: &mut Meter,
    take: &mut dyn FnMut(Vec<u32>) -> bool,
) -> Result<(), Halt> {
    let (mut circuit, roots) = circuit.restrict(&[root], |_| None);
    let root = roots[0];
    let mut refutation = circuit.clone();
    let needs_refuter = quantifier == Quantifier::Forall && circuit.reads_state(root);
    let refuting = if needs_refuter { Some(refutation.dual(root)) } else { None };

    let mut solver = Solver::new(meter);
    solver.require(&circuit, root, true, meter)?;
    let literals = member_literals(&mut solver, &circuit, root, meter)?;
    let refuter = refuting.map(|dual| Finder::new(refutation, dual, meter)).transpose()?;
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

struct Ordered<'f> {
    solver: Solver<'f>,
    literals: BTreeMap<Position, Literal>,
    /// For "in every state": looks for a state, and a coalition outside the set, that prove a set wrong.
    refuter: Option<Finder<'f>>,
}

impl Ordered<'_> {
    fn any(&mut self, assumptions: &[Literal], meter: &mut Meter) -> Result<Option<Vec<Position>>, Halt> {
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
    fn first(&mut self, bound: Literal, meter: &mut Meter) -> Result<Option<Vec<Position>>, Halt> {
        let mut settled = vec![bound];
        let Some(mut set) = self.any(&settled, meter)? else { return Ok(None) };
        let mut position = 0;
        while let Some(&member) = set.get(position) {
            let from = Position::from_number(position.checked_sub(1).map_or(0, |before| set[before].number() + 1));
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
