//! Variable orders. None wins everywhere, so the planner races a few.

use hashbrown::HashSet;

use crate::circuit::{Circuit, Gate, Input, Node};
use crate::engine::Core;

/// Each walks the circuit depth first, and differs in which operand it takes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    AsWritten,
    LargestFirst,
    SmallestFirst,
}

/// The inputs from the top level down. An atom stands once, as true.
pub(super) fn levels(core: &Core, order: Order) -> Vec<Input> {
    let circuit = core.circuit;
    let sizes = tree_sizes(circuit, core.root);
    let mut seen = vec![false; circuit.len()];
    let mut inputs = Vec::new();
    let mut open = vec![core.root];
    while let Some(node) = open.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            continue;
        }
        if let Gate::Input(input) = circuit.gate(node) {
            inputs.push(input);
        }
        let mut operands = circuit.operands(node).to_vec();
        if let Gate::Threshold { weights, .. } = circuit.gate(node) {
            let mut weighted: Vec<_> = operands.iter().copied().zip(weights).collect();
            weighted.sort_by_key(|item| std::cmp::Reverse(item.1));
            operands = weighted.into_iter().map(|item| item.0).collect();
        }
        match order {
            Order::AsWritten => {}
            Order::LargestFirst => operands.sort_by(|a, b| sizes[b.index()].total_cmp(&sizes[a.index()])),
            Order::SmallestFirst => operands.sort_by(|a, b| sizes[a.index()].total_cmp(&sizes[b.index()])),
        }
        open.extend(operands.into_iter().rev());
    }
    keep_classes_together(core, inputs)
}

fn tree_sizes(circuit: &Circuit, root: Node) -> Vec<f64> {
    let mut sizes = vec![1.0; circuit.len()];
    for node in circuit.cone(&[root]) {
        sizes[node.index()] = circuit.operands(node).iter().map(|operand| sizes[operand.index()]).sum::<f64>().max(1.0);
    }
    sizes
}

/// A class's tokens stand together, highest first: its counts then share their nodes, and the first token
/// on a path says how many members the set has.
fn keep_classes_together(core: &Core, inputs: Vec<Input>) -> Vec<Input> {
    let mut placed = HashSet::new();
    let mut levels = Vec::new();
    for input in inputs {
        match input {
            Input::Member(member) if !placed.contains(&input) => {
                let class = core.variables[member as usize].class;
                let tokens = core.variables.partition_point(|v| v.class < class)
                    ..core.variables.partition_point(|v| v.class <= class);
                levels.extend(
                    tokens.rev().map(|token| Input::Member(token as u32)).filter(|&token| placed.insert(token)),
                );
            }
            Input::State(atom, _) if placed.insert(Input::State(atom, true)) => levels.push(Input::State(atom, true)),
            _ => {}
        }
    }
    levels
}
