//! Variable orders. None wins everywhere, so the planner races a few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bitvec::bitvec;
use bitvec::vec::BitVec;
use hashbrown::HashMap;

use crate::circuit::{Circuit, Gate, Node};
use crate::engine::core::{Core, flat_members};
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
    /// No walk: the inputs as they are declared.
    Declared,
    /// No walk: the inputs that most gates read come first.
    MostFrequent,
    /// For a core of two levels: next comes the input that does most to complete the terms that are begun.
    Completing,
}

/// The input nodes of a core, from the top level down.
pub(super) fn inputs(core: &Core, order: Order) -> Vec<Node> {
    let (circuit, cone) = (core.circuit, &core.cone[..]);
    let mut sizes = vec![1u64; circuit.len()];
    let mut readers = vec![0i64; circuit.len()];
    for &node in cone {
        let operands = circuit.operands(node);
        sizes[node.index()] = operands.iter().map(|operand| sizes[operand.index()]).sum::<u64>().clamp(1, 1 << 32);
        operands.iter().for_each(|operand| readers[operand.index()] += 1);
    }
    if matches!(order, Order::Declared | Order::MostFrequent | Order::Completing) {
        let mut inputs: Vec<Node> =
            cone.iter().copied().filter(|&node| matches!(circuit.gate(node), Gate::Input(_))).collect();
        inputs.order_by_key(|&node| {
            (if order == Order::Declared { 0 } else { -readers[node.index()] }, circuit.as_member(node))
        });
        return if order == Order::Completing { completing(core, &inputs) } else { inputs };
    }
    let rank = |node: Node| {
        let (size, readers) = (sizes[node.index()] as i64, readers[node.index()]);
        match order {
            Order::AsWritten | Order::Declared | Order::MostFrequent | Order::Completing => (0, 0),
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

/// `inputs` break the ties. Only the smallest terms count, since a large one ties little together.
fn completing(core: &Core, inputs: &[Node]) -> Vec<Node> {
    const LARGEST_TERM: usize = 40;
    const TERMS_PER_INPUT: usize = 8;
    let mut by_size = vec![Vec::new(); LARGEST_TERM + 1];
    for term in core.circuit.operands(core.root).iter().map(|operand| flat_members(core.circuit, operand)) {
        by_size.get_mut(term.len()).into_iter().for_each(|terms| terms.push(term));
    }
    let ranks: HashMap<Node, usize> = inputs.iter().copied().zip(0..).collect();
    let ranked = |term: &[Node]| term.iter().map(|input| ranks[input]).collect();
    let terms: Vec<Vec<usize>> =
        by_size.into_iter().flatten().take(TERMS_PER_INPUT * inputs.len()).map(ranked).collect();
    let mut holders = vec![Vec::new(); inputs.len()];
    for (number, term) in terms.iter().enumerate() {
        term.iter().for_each(|&rank| holders[rank].push(number));
    }
    let mut lacking: Vec<usize> = terms.iter().map(Vec::len).collect();
    let (mut scores, mut is_placed) = (vec![0u64; inputs.len()], vec![false; inputs.len()]);
    let mut open: BinaryHeap<_> = (0..inputs.len()).map(|rank| (0, Reverse(rank))).collect();
    let (mut placed, mut raised, mut raised_by) = (Vec::new(), Vec::new(), vec![usize::MAX; inputs.len()]);
    while let Some((_, Reverse(rank))) = open.pop() {
        if std::mem::replace(&mut is_placed[rank], true) {
            continue;
        }
        placed.push(inputs[rank]);
        for &term in &holders[rank] {
            lacking[term] -= 1;
            for &other in &terms[term] {
                scores[other] += 1 << (LARGEST_TERM - lacking[term]);
                if std::mem::replace(&mut raised_by[other], rank) != rank {
                    raised.push(other);
                }
            }
        }
        open.extend(raised.drain(..).filter(|&other| !is_placed[other]).map(|other| (scores[other], Reverse(other))));
    }
    placed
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
