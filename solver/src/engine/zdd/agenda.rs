//! Which gates of a core a diagram is built for, and for how long each result is needed. All attempts share it.

use crate::circuit::Node;
use crate::engine::core::Core;

/// From this many flat operands on, a gate takes them all at once. Tests have fewer.
const MANY_TERMS: usize = if cfg!(test) { 3 } else { 24 };

pub(crate) struct Agenda {
    /// The nodes that need a diagram of their own, each after its operands.
    pub(super) nodes: Vec<Node>,
    /// For each node, whether it takes its flat operands at once.
    pub(super) takes_terms: Vec<bool>,
    /// For each node, the position in `nodes` of the last one that reads its diagram.
    pub(super) last_read: Vec<usize>,
}

impl Agenda {
    pub(crate) fn new(core: &Core) -> Self {
        let circuit = core.circuit;
        let (mut takes_terms, mut is_needed) = (vec![false; circuit.len()], vec![false; circuit.len()]);
        let mut reads = Vec::new();
        is_needed[core.root.index()] = true;
        for &node in core.cone.iter().rev() {
            let operands = circuit.operands(node);
            if !is_needed[node.index()] {
                continue;
            }
            let start = reads.len();
            if operands.len() >= MANY_TERMS {
                reads.extend(
                    operands.iter().filter(|&&operand| !core.is_flat(node, operand)).map(|&operand| (node, operand)),
                );
                takes_terms[node.index()] = operands.len() - (reads.len() - start) >= MANY_TERMS;
            }
            if !takes_terms[node.index()] {
                reads.truncate(start);
                reads.extend(operands.iter().map(|&operand| (node, operand)));
            }
            reads[start..].iter().for_each(|read| is_needed[read.1.index()] = true);
        }
        let nodes: Vec<Node> = core.cone.iter().copied().filter(|node| is_needed[node.index()]).collect();
        let mut positions = vec![0; circuit.len()];
        nodes.iter().enumerate().for_each(|(position, node)| positions[node.index()] = position);
        let mut last_read = vec![0; circuit.len()];
        for (reader, read) in reads {
            last_read[read.index()] = last_read[read.index()].max(positions[reader.index()]);
        }
        last_read[core.root.index()] = usize::MAX;
        Agenda { nodes, takes_terms, last_read }
    }
}
