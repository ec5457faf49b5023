//! Who calls whom under which condition, and from that, the states in which each call is made.

use authlens_grammar::model::ActorId;
use petgraph::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::error::Halt;
use crate::order::Order;

/// A call behind more guarded calls than this counts as made in every state, so that a chain stays linear.
const MOST_GUARDS: usize = 32;

/// A stage or condition with its arguments, or [`Calls::top`].
pub(super) type Call = NodeIndex;

pub(super) struct Calls(DiGraph<(), Node>);

impl Calls {
    pub(super) fn new() -> Self {
        let mut graph = DiGraph::new();
        graph.add_node(());
        Calls(graph)
    }

    /// Stands for all that is outside any stage or condition.
    pub(super) fn top() -> Call {
        NodeIndex::new(0)
    }

    pub(super) fn add(&mut self) -> Call {
        self.0.add_node(())
    }

    pub(super) fn link(&mut self, caller: Call, guard: Node, callee: Call) {
        self.0.add_edge(caller, callee, guard);
    }

    /// By call, a condition that holds wherever it is made. The calls of a cycle share that of entering the cycle.
    pub(super) fn conditions(&self, circuit: &mut Circuit<ActorId>, meter: &mut Meter) -> Result<Vec<Node>, Halt> {
        let mut made = vec![(Node::FALSE, 0); self.0.node_count()];
        made[Self::top().index()].0 = Node::TRUE;
        for cycle in kosaraju_scc(&self.0).into_iter().rev().filter(|cycle| cycle[..] != [Self::top()]) {
            // A caller inside the cycle is still false, and adds nothing.
            let mut entries = Vec::new();
            for edge in cycle.iter().flat_map(|&call| self.0.edges_directed(call, Incoming)) {
                meter.tick(4)?;
                let ((outer, guards), guard) = (made[edge.source().index()], *edge.weight());
                entries.push((circuit.and([outer, guard]), guards + usize::from(guard != Node::TRUE)));
            }
            entries.retain(|entry| entry.0 != Node::FALSE);
            entries.order();
            entries.dedup_by_key(|entry| entry.0);
            let guards: usize = entries.iter().map(|entry| entry.1).sum();
            let condition = circuit.or(entries.iter().map(|entry| entry.0));
            let kept =
                if guards > MOST_GUARDS || condition == Node::TRUE { (Node::TRUE, 0) } else { (condition, guards) };
            cycle.iter().for_each(|call| made[call.index()] = kept);
        }
        Ok(made.into_iter().map(|(condition, _)| condition).collect())
    }
}
