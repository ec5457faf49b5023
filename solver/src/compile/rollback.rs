//! Takes back compiled work, so that a question that ended half-way leaves nothing behind for the next.

use hashbrown::HashMap;

use super::Compiler;
use crate::circuit::Node;

impl Compiler {
    /// Forgets the equations, which a panic may have left half defined. Every node stays valid.
    pub(crate) fn recover(&mut self) {
        self.roll_back(self.circuit.len());
    }

    /// Forgets all that questions have compiled. Nobody may still hold a node.
    pub(crate) fn reset(&mut self) {
        self.roll_back(self.permanent_nodes);
        self.members = Vec::new();
        self.environments.forget_outcomes();
    }

    /// Keeps the oldest `nodes` nodes, and no equation.
    pub(super) fn roll_back(&mut self, nodes: usize) {
        // Every field is named: one that holds nodes or equations' numbers must be emptied here.
        let Compiler {
            circuit,
            equations,
            negations,
            members,
            prepared,
            runs,
            instance: _,
            permanent_nodes: _,
            admissible: _,
            extreme: _,
            environments: _,
        } = self;
        equations.clear();
        runs.forget();
        if nodes < circuit.len() {
            circuit.truncate(nodes);
            (*negations, *prepared) = (HashMap::new(), Default::default());
            members.iter_mut().filter(|input| input.index() >= nodes).for_each(|input| *input = Node::FALSE);
        }
    }
}
