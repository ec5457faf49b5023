//! An outcome in the forms that other tools read: a SAT instance, and a graph.

mod graph;

use authlens_grammar::model::{ActorId, OutcomeId};

use super::Analysis;
use crate::budget::Meter;
use crate::circuit::Position;
use crate::constraint::Constraint;
use crate::error::Error;
use crate::order::Order;
use crate::sat::{Encoder, Formula};

pub use graph::{Edge, Graph, Vertex};

/// A formula whose models, projected on `principals`, are the sufficient coalitions of those principals.
pub struct Instance {
    pub formula: Formula,
    /// The principals that the outcome reads, in declaration order, each with its variable.
    pub principals: Vec<(i32, ActorId)>,
    /// The variables that describe the state, each with what it says when true.
    pub states: Vec<(i32, Constraint)>,
}

impl Analysis {
    pub fn instance(&self, outcome: OutcomeId) -> Result<Instance, Error> {
        self.require_sizes("`export`")?;
        let meter = &mut Meter::new(&self.budget);
        let mut compiler = self.compiler();
        let realised = compiler.outcome(outcome, meter)?;
        let mut cone = compiler.cone(&[realised], meter)?;

        let members: Vec<_> = (0..cone.members.len()).map(|index| cone.circuit.member(Position::new(index))).collect();
        let mut encoder = Encoder::compact();
        let mut principals = Vec::new();
        for (member, &actor) in members.into_iter().zip(&cone.members) {
            principals.push((encoder.literal(&cone.circuit, member, meter)?.0, actor));
        }
        encoder.require(&cone.circuit, cone.roots[0], true, meter)?;
        encoder.require(&cone.circuit, cone.admissible, true, meter)?;

        let mut states = Vec::new();
        for (&atom, literal) in &encoder.atoms {
            states.extend(Constraint::of(self.model(), &[(atom, true)]).into_iter().map(|says| (literal.0, says)));
        }
        states.order_by_key(|state| state.0);
        Ok(Instance { formula: encoder.clauses, principals, states })
    }
}
