//! Independent modules: gates whose inputs, state variables included, nothing else reads.
//!
//! A module is solved once, and its readers see it as one member. It is a gate that dominates all below it.

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::dominators::Dominators;
use super::module::Module;
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Input, Node};
use crate::error::Halt;
use crate::order::Order;

pub(crate) struct Modules {
    pub(crate) root: Node,
    is_module: Vec<bool>,
}

impl Modules {
    /// Also regroups each `and` and `or`, so that every independent part of its operands is a gate.
    pub(crate) fn expose(circuit: &mut Circuit<Module>, root: Node, meter: &mut Meter) -> Result<Self, Halt> {
        let cone = circuit.cone(&[root]);
        meter.tick(circuit.size_of(&cone))?;
        let mut sharing = Sharing::new(circuit, &cone);
        let mut modules = vec![root];
        let rebuilt = circuit.rewrite(&cone, |circuit, node, operands| {
            let is_module = sharing.is_module(node.index());
            match circuit.gate(node) {
                Gate::Input(Input::State(..)) => return None,
                Gate::And | Gate::Or => regroup(circuit, node, operands, &mut sharing, &mut modules),
                _ => {}
            }
            let rebuilt = circuit.rebuild(node, operands);
            modules.extend(is_module.then_some(rebuilt));
            Some(rebuilt)
        });
        let root = rebuilt.at(root);
        let mut is_module = vec![false; circuit.len()];
        modules.into_iter().chain([root]).for_each(|module| is_module[module.index()] = true);
        Ok(Modules { root, is_module })
    }

    pub(crate) fn contains(&self, node: Node) -> bool {
        self.is_module[node.index()]
    }
}

fn regroup(
    circuit: &mut Circuit<Module>,
    gate: Node,
    operands: &mut Vec<Node>,
    sharing: &mut Sharing,
    modules: &mut Vec<Node>,
) {
    let mut shared = Vec::new();
    let mut private = Vec::new();
    for (position, (original, &operand)) in circuit.operands(gate).iter().zip(operands.iter()).enumerate() {
        match sharing.private_part(gate.index(), original.index()) {
            Some(part) => private.push((part, position, operand)),
            None => shared.push(operand),
        }
    }
    private.order();
    let mut parts: Vec<_> = private.chunk_by(|a, b| a.0 == b.0).collect();
    if parts.is_empty() || parts.len() == 1 && shared.is_empty() {
        return;
    }
    parts.order_by_key(|part| part[0].1);
    let mut wrap = |circuit: &mut Circuit<Module>, mut nodes: Vec<Node>| match nodes[..] {
        [only] => only,
        _ => {
            let module = circuit.rebuild(gate, &mut nodes);
            modules.push(module);
            module
        }
    };
    *operands = parts.into_iter().map(|part| wrap(circuit, part.iter().map(|entry| entry.2).collect())).collect();
    if !shared.is_empty() {
        shared.push(wrap(circuit, std::mem::take(operands)));
        *operands = shared;
    }
}

/// The dominator tree of a cone, in which each state variable is one more vertex below its atoms.
struct Sharing {
    tree: Dominators,
    /// The least depth of the dominator of anything that is read from a vertex's subtree.
    reach: Vec<u32>,
    /// Siblings in the tree are linked when one reads into another.
    linked: UnionFind<usize>,
    /// By representative: some linked sibling reads something that its parent does not dominate.
    leaks: Vec<bool>,
}

impl Sharing {
    fn new(circuit: &Circuit<Module>, cone: &[Node]) -> Self {
        let mut variables = HashMap::new();
        for input in circuit.inputs_of(cone) {
            if let Input::State(atom, _) = input {
                let next = circuit.len() + variables.len();
                variables.entry(atom.variable).or_insert(next);
            }
        }
        let vertices = circuit.len() + variables.len();
        let reads = |node: Node| {
            let variable = if let Gate::Input(Input::State(atom, _)) = circuit.gate(node) {
                Some(variables[&atom.variable])
            } else {
                None
            };
            circuit.operands(node).iter().map(|operand| operand.index()).chain(variable)
        };

        let tree = Dominators::new(cone, circuit.len(), vertices, reads);
        let mut reach = vec![u32::MAX; vertices];
        let mut linked = UnionFind::new(vertices);
        for &node in cone {
            let vertex = node.index();
            for read in reads(node) {
                reach[vertex] = reach[vertex].min(tree.depth[read] - 1);
                if tree.parent[read] != vertex {
                    linked.union(tree.ancestor(vertex, tree.depth[read]), read);
                }
            }
            reach[tree.parent[vertex]] = reach[tree.parent[vertex]].min(reach[vertex]);
        }
        let mut leaks = vec![false; vertices];
        for vertex in cone.iter().map(|node| node.index()) {
            leaks[linked.find_mut(vertex)] |= reach[vertex] < tree.depth[tree.parent[vertex]];
        }
        Sharing { tree, reach, linked, leaks }
    }

    fn is_module(&self, vertex: usize) -> bool {
        self.reach[vertex] >= self.tree.depth[vertex]
    }

    /// Which independent part of the gate's operands this one is in, if it is in one.
    fn private_part(&mut self, gate: usize, operand: usize) -> Option<usize> {
        let part = (self.tree.parent[operand] == gate).then(|| self.linked.find_mut(operand))?;
        (!self.leaks[part]).then_some(part)
    }
}
