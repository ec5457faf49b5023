//! The part of the compiled circuit that one question needs, as a value of its own.

use authlens_grammar::model::{ActorId, ExprId};

use super::Compiler;
use crate::budget::Meter;
use crate::circuit::{Circuit, Input, Node};
use crate::constraint::{atoms_among, ordering};
use crate::decide;
use crate::error::Halt;
use crate::instance::ActorSet;

/// In its circuit, a member is a position in `members`.
#[derive(Clone)]
pub(crate) struct Cone {
    pub(crate) circuit: Circuit,
    pub(crate) roots: Vec<Node>,
    /// Holds exactly when the atoms of the circuit describe an admissible state.
    pub(crate) admissible: Node,
    /// The principals that the roots read, ascending.
    pub(crate) members: Vec<ActorId>,
}

impl Compiler {
    /// All that is compiled so far, for a reader that remembers which nodes it has seen.
    pub(crate) fn compiled(&self) -> &Circuit<ActorId> {
        &self.circuit
    }

    /// Each `admit` and given condition, with its node.
    pub(crate) fn compiled_admits(&self) -> &[(ExprId, Node)] {
        &self.admissible.conditions
    }

    /// The principals that `root` reads.
    pub(crate) fn support(&self, root: Node) -> ActorSet {
        let mut members: Vec<ActorId> =
            self.circuit.cone(&[root]).into_iter().filter_map(|node| self.circuit.as_member(node)).collect();
        members.sort_unstable();
        members.into_iter().collect()
    }

    pub(crate) fn cone(&self, roots: &[Node], meter: &mut Meter) -> Result<Cone, Halt> {
        let nodes = self.circuit.cone(roots);
        let atoms = atoms_among(&self.circuit, &nodes);
        let parts: Vec<Node> =
            atoms.iter().filter_map(|atom| Some(self.admissible.part_of(atom.variable)?.0)).collect();
        self.cone_with(roots, nodes, &parts, meter)
    }

    /// If the `admit`s that `roots` depend on are much larger than they are: a cone with only those that read their
    /// own variables. It admits too many states, so it serves only to show that something holds in none.
    pub(crate) fn relaxed_cone(&self, roots: &[Node], meter: &mut Meter) -> Result<Option<Cone>, Halt> {
        /// A variable that more conjuncts read than this brings none.
        const MOST_CONJUNCTS: usize = 16;
        if self.admissible.conditions.len() < 2 {
            return Ok(None);
        }
        let nodes = self.circuit.cone(roots);
        let mut variables: Vec<_> = atoms_among(&self.circuit, &nodes).into_iter().map(|atom| atom.variable).collect();
        variables.dedup();
        let largest =
            variables.iter().filter_map(|&variable| self.admissible.part_of(variable)).map(|part| part.1).max();
        let near = variables.iter().map(|&variable| self.admissible.conjuncts_of(variable));
        let near: Vec<Node> = near.filter(|conjuncts| conjuncts.len() <= MOST_CONJUNCTS).flatten().copied().collect();
        if largest.is_none_or(|conditions| conditions <= near.len()) {
            return Ok(None);
        }
        self.cone_with(roots, nodes, &near, meter).map(Some)
    }

    /// `nodes` are those below `roots`, and `parts` say which states are admissible.
    fn cone_with(&self, roots: &[Node], mut nodes: Vec<Node>, parts: &[Node], meter: &mut Meter) -> Result<Cone, Halt> {
        if !parts.is_empty() {
            nodes = self.circuit.cone(&[roots, parts].concat());
        }
        meter.tick(self.circuit.size_of(&nodes))?;
        let (mut circuit, members, copies) = self.circuit.extract(&nodes);

        let mut constraints: Vec<Node> = parts.iter().map(|&part| copies.at(part)).collect();
        constraints.extend(ordering(&mut circuit, &atoms_among(&self.circuit, &nodes)));
        let admissible = circuit.and(constraints);
        Ok(Cone { circuit, roots: roots.iter().map(|&root| copies.at(root)).collect(), admissible, members })
    }
}

impl Cone {
    /// Whether some values of the atoms let everyone together meet both nodes.
    pub(crate) fn everyone_can_meet(&self, nodes: [Node; 2], meter: &mut Meter) -> Result<bool, Halt> {
        let (circuit, roots) = self.for_coalition(&nodes, |_| true);
        Ok(decide::satisfy(&circuit, &[(roots[0], true), (roots[1], true)], meter)?.is_some())
    }

    /// What `roots` ask of the state, once the coalition is given.
    pub(crate) fn for_coalition(&self, roots: &[Node], is_in: impl Fn(ActorId) -> bool) -> (Circuit, Vec<Node>) {
        self.circuit.restrict(roots, |input| {
            if let Input::Member(member) = input { Some(is_in(self.members[member.index()])) } else { None }
        })
    }
}
