//! Whether a circuit's nodes can have given values: symmetry first, then the SAT kernel.

mod rounding;

use crate::budget::Meter;
use crate::circuit::{Circuit, Member, Node};
use crate::error::Halt;
use crate::sat::{Alternatives, Assignment, Encoder, Formula, Solver};
use rounding::Counted;

/// A circuit, and values for some of its nodes.
pub(crate) type Question = (Circuit, Vec<(Node, bool)>);

/// A formula that is satisfiable exactly when [`satisfy`] finds inputs for one of the questions.
pub(crate) fn any_of(questions: impl Iterator<Item = Question>, meter: &mut Meter) -> Result<Alternatives, Halt> {
    let (mut formula, mut starts) = (Formula::new(), Vec::new());
    for (circuit, goals) in questions {
        let quotient = Counted::new(&circuit, &goals, meter)?.quotient;
        let (start, mut encoder) = (formula.literals.len(), Encoder::extending(formula));
        let chosen = encoder.clauses.fresh();
        for (&root, &(_, value)) in quotient.roots.iter().zip(&goals) {
            let literal = encoder.literal(&quotient.circuit, root, meter)?;
            encoder.clauses.add([!chosen, literal.is(value)]);
        }
        formula = encoder.clauses;
        starts.push((start, chosen));
    }
    Ok(Alternatives::new(formula, starts))
}

/// Inputs under which each node has the value paired with it.
pub(crate) fn satisfy<M: Member>(
    circuit: &Circuit<M>,
    goals: &[(Node, bool)],
    meter: &mut Meter,
) -> Result<Option<Assignment<M>>, Halt> {
    if goals.iter().any(|&(node, value)| node == Node::constant(!value)) {
        return Ok(None);
    }
    if goals.iter().all(|(node, _)| node.is_constant()) {
        return Ok(Some(Assignment { members: Vec::new(), atoms: Vec::new() }));
    }
    let counted = Counted::new(circuit, goals, meter)?;
    let quotient = &counted.quotient;
    let mut solver = Solver::new(meter);
    for (&root, &(_, value)) in quotient.roots.iter().zip(goals) {
        solver.require(&quotient.circuit, root, value, meter)?;
    }
    Ok(solver
        .solve(&[], meter)?
        .map(|found| Assignment { members: counted.members_for(&found.members), atoms: found.atoms }))
}
