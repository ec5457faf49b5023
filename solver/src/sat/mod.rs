//! Satisfiability of circuits: their CNF, and the SAT solver that decides it.

mod cnf;
mod counting;
mod solver;

pub(crate) use cnf::Literal;
pub(crate) use solver::Solver;

use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Node};
use crate::error::Halt;
use crate::reduce::Quotient;

/// Values for a circuit's inputs. Those that it does not mention do not matter.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    /// The members that are in, ascending.
    pub(crate) members: Vec<u32>,
    pub(crate) atoms: Vec<(Atom, bool)>,
}

/// Inputs under which each node has the value paired with it.
pub(crate) fn satisfy(
    circuit: &Circuit,
    goals: &[(Node, bool)],
    meter: &mut Meter,
) -> Result<Option<Assignment>, Halt> {
    if goals.iter().any(|&(node, value)| node == Node::constant(!value)) {
        return Ok(None);
    }
    if goals.iter().all(|(node, _)| node.is_constant()) {
        return Ok(Some(Assignment::default()));
    }
    // Asking only how many of a class take part keeps counting claims from being pigeonhole problems.
    let roots: Vec<Node> = goals.iter().map(|goal| goal.0).collect();
    let quotient = Quotient::new(circuit, &roots, |_, _| true, meter)?;
    let mut solver = Solver::new(meter.budget());
    for (&root, &(_, value)) in quotient.roots.iter().zip(goals) {
        solver.require(&quotient.circuit, root, value, meter)?;
    }
    Ok(solver.solve(&[], meter)?.map(|found| Assignment { members: quotient.members_for(&found.members), ..found }))
}
