//! Variable orders. None wins everywhere, so the planner races a few.

use std::cmp::Reverse;

use bitvec::bitvec;
use bitvec::vec::BitVec;

use crate::circuit::{Circuit, Gate, Node};
use crate::order::Order as _;
use crate::reduce::Token;

/// The work that finding one order may take, in edges visited.
const EFFORT: usize = 1 << 19;
const MOST_ROUNDS: usize = 24;

/// Most walk the circuit depth first, and differ in which operand they take first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    AsWritten,
    /// The operand that most gates read.
    MostRead,
    /// The operand with the largest share of its inputs placed already.
    MostOverlap,
    /// The smallest operand; then inputs are drawn towards their gates (FORCE, by Aloul and others).
    ForceFromSmallest,
    /// The same, from the largest operand.
    ForceFromLargest,
}

/// The input nodes of `cone`, from the top level down.
pub(super) fn inputs(circuit: &Circuit<Token>, cone: &[Node], order: Order) -> Vec<Node> {
    let mut sizes = vec![1u64; circuit.len()];
    let mut readers = vec![0i64; circuit.len()];
    for &node in cone {
        let operands = circuit.operands(node);
        sizes[node.index()] = operands.iter().map(|operand| sizes[operand.index()]).sum::<u64>().clamp(1, 1 << 32);
        operands.iter().for_each(|operand| readers[operand.index()] += 1);
    }
    let rank = |node: Node| {
        let (size, readers) = (sizes[node.index()] as i64, readers[node.index()]);
        match order {
            Order::AsWritten => (0, 0),
            Order::MostRead => (-readers, -size),
            Order::MostOverlap | Order::ForceFromSmallest => (size, -readers),
            Order::ForceFromLargest => (-size, -readers),
        }
    };
    let supports = (order == Order::MostOverlap).then(|| circuit.supports(cone, |_| true)).flatten();
    let mut overlap = supports.map(|supports| Overlap { supports, placed: bitvec![0; circuit.len()] });

    let mut seen = vec![false; circuit.len()];
    let mut inputs = Vec::new();
    let mut open = vec![cone[cone.len() - 1..].to_vec()];
    while let Some(operands) = open.last_mut() {
        if let Some(overlap) = &overlap {
            operands.sort_by_cached_key(|&operand| overlap.score(operand));
        }
        let Some(node) = operands.pop() else {
            open.pop();
            continue;
        };
        if std::mem::replace(&mut seen[node.index()], true) {
            continue;
        }
        if let Gate::Input(_) = circuit.gate(node) {
            inputs.push(node);
            overlap.iter_mut().for_each(|overlap| overlap.placed.set(node.index(), true));
            continue;
        }
        // A threshold's diagram is narrowest with the heaviest operands on top.
        let weight = |position: usize| {
            if let Gate::Threshold { weights, .. } = circuit.gate(node) { weights[position] } else { 0 }
        };
        let mut operands: Vec<(usize, Node)> = circuit.operands(node).iter().copied().enumerate().collect();
        operands.retain(|(_, operand)| !seen[operand.index()]);
        operands.order_by_key(|&(position, operand)| (rank(operand), Reverse(weight(position))));
        open.push(operands.into_iter().rev().map(|(_, operand)| operand).collect());
    }
    if matches!(order, Order::ForceFromSmallest | Order::ForceFromLargest) {
        apply_force(circuit, cone, &mut inputs);
    }
    inputs
}

struct Overlap {
    supports: Vec<BitVec>,
    placed: BitVec,
}

impl Overlap {
    /// The highest goes first. Among operands that share nothing yet, that is the largest.
    fn score(&self, node: Node) -> (u64, u64) {
        let words = self.supports[node.index()].as_raw_slice().iter().zip(self.placed.as_raw_slice());
        let count = |(all, old), (support, placed): (&usize, &usize)| {
            (all + support.count_ones(), old + (support & placed).count_ones())
        };
        let (all, old) = words.fold((0, 0), count);
        if old == 0 && all > 1 { (0, all.into()) } else { ((u64::from(old + 1) << 32) / u64::from(all + 1), 0) }
    }
}

/// Moves every node to the mean centre of the gates that it is part of, again and again.
fn apply_force(circuit: &Circuit<Token>, cone: &[Node], inputs: &mut [Node]) {
    let mut places = vec![0.0; circuit.len()];
    inputs.iter().enumerate().for_each(|(place, input)| places[input.index()] = place as f64);
    let gates: Vec<Node> = cone.iter().copied().filter(|&node| !circuit.operands(node).is_empty()).collect();
    let sum =
        |places: &[f64], gate: Node| circuit.operands(gate).iter().map(|operand| places[operand.index()]).sum::<f64>();
    for &gate in &gates {
        places[gate.index()] = sum(&places, gate) / circuit.operands(gate).len() as f64;
    }
    let mut nodes = cone.to_vec();
    let mut pulls = vec![(0.0, 0.0); circuit.len()];
    for _ in 0..(EFFORT / circuit.size_of(cone)).clamp(1, MOST_ROUNDS) {
        nodes.order_by(|a, b| places[a.index()].total_cmp(&places[b.index()]));
        nodes.iter().enumerate().for_each(|(place, node)| places[node.index()] = place as f64);
        pulls.fill((0.0, 0.0));
        for gate in &gates {
            let centre = (sum(&places, *gate) + places[gate.index()]) / (circuit.operands(*gate).len() + 1) as f64;
            for node in circuit.operands(*gate).iter().chain([gate]) {
                let (centres, count) = &mut pulls[node.index()];
                (*centres, *count) = (*centres + centre, *count + 1.0);
            }
        }
        for node in &nodes {
            let (centres, count): (f64, f64) = pulls[node.index()];
            places[node.index()] = centres / count.max(1.0);
        }
    }
    inputs.order_by(|a, b| places[a.index()].total_cmp(&places[b.index()]));
}
