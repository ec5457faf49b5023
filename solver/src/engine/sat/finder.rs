//! One minimal set.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Node, Numbered, Position, Shrinker};
use crate::error::Halt;
use crate::sat::{Assignment, Literal, Solver};

/// Finds sets for which a circuit holds in some state.
pub(super) struct Finder<'f> {
    pub(super) solver: Solver<'f>,
    pub(super) shrinker: Shrinker<'static>,
    pub(super) literals: BTreeMap<Position, Literal>,
    has_state: bool,
}

/// Sets leave an engine as the numbers of their members, which is how a family holds them.
pub(super) fn numbers(set: Vec<Position>) -> Vec<u32> {
    set.into_iter().map(Position::number).collect()
}

pub(super) fn member_literals(
    solver: &mut Solver,
    circuit: &Circuit,
    root: Node,
    meter: &mut Meter,
) -> Result<BTreeMap<Position, Literal>, Halt> {
    let members = circuit.cone(&[root]).into_iter().filter_map(|node| Some((circuit.as_member(node)?, node)));
    members.map(|(member, node)| Ok((member, solver.literal(circuit, node, meter)?))).collect()
}

impl<'f> Finder<'f> {
    pub(super) fn new(circuit: Circuit, root: Node, meter: &mut Meter<'f>) -> Result<Self, Halt> {
        let mut solver = Solver::new(meter);
        solver.require(&circuit, root, true, meter)?;
        let (literals, has_state) = (member_literals(&mut solver, &circuit, root, meter)?, circuit.reads_state(root));
        Ok(Finder { solver, shrinker: Shrinker::over(Cow::Owned(circuit), root), literals, has_state })
    }

    pub(super) fn minimal_in_its_state(
        &mut self,
        found: &Assignment,
        meter: &mut Meter,
    ) -> Result<Vec<Position>, Halt> {
        let on = |input| match input {
            Input::State(atom, holds) => found.atoms.binary_search(&(atom, holds)).is_ok(),
            Input::Member(member) => found.members.binary_search(&member).is_ok(),
            Input::Pending(equation) => unreachable!("equation {equation:?} is unsolved"),
        };
        Ok(self.shrinker.members(on, meter)?.expect("a model of the clauses satisfies their circuit"))
    }

    /// Another state may need fewer members, so the state is left free.
    pub(super) fn minimal(&mut self, found: &Assignment, meter: &mut Meter) -> Result<Vec<Position>, Halt> {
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

    pub(super) fn exclude_supersets(&mut self, set: &[Position]) {
        self.solver.add(set.iter().map(|member| !self.literals[member]));
    }
}
