//! The function of a core that has only a few classes of interchangeable members, found by trying their counts.
//!
//! Where a threshold adds up two large classes, a binary diagram needs a node for each pair of counts. This needs one
//! for each count of the smaller class.

use hashbrown::HashMap;

use super::zdd::Function;
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node, Parents, Weight};
use crate::error::Halt;
use crate::order::Order;
use crate::probability::Diagram;
use crate::reduce::{Module, twins};

pub(crate) struct Counts {
    /// Each member is in one. They ascend in size.
    pub(crate) classes: Vec<Vec<Module>>,
    /// Each gate's need, and the positions in `values` that it reads, with their weights. The root is last.
    gates: Vec<(Weight, Vec<(usize, Weight)>)>,
    /// The count of each class, and then 0 or 1 for each gate.
    values: Vec<u32>,
}

/// A node's class, and its edges.
type Nodes = HashMap<(usize, Vec<(u32, u32)>), u32>;

impl Counts {
    /// `root` is a gate that reads no state.
    pub(crate) fn new(circuit: &Circuit<Module>, root: Node) -> Self {
        let cone = circuit.cone(&[root]);
        let (members, gates): (Vec<Node>, Vec<Node>) =
            cone.iter().partition(|&&node| circuit.as_member(node).is_some());
        let mut classes = twins(circuit, &Parents::new(circuit, &cone), members.iter().copied());
        let mut has_twin = vec![false; circuit.len()];
        classes.iter().flatten().for_each(|node| has_twin[node.index()] = true);
        classes.extend(members.into_iter().filter(|node| !has_twin[node.index()]).map(|node| vec![node]));
        classes.order_by_key(Vec::len);

        // A gate reads all of a class or none, and with one weight, so its first member stands for it.
        let positions: HashMap<Node, usize> =
            classes.iter().map(|class| &class[0]).chain(&gates).copied().zip(0..).collect();
        let gate = |&gate: &Node| {
            let operands = circuit.operands(gate);
            let (need, weights) = match circuit.gate(gate) {
                Gate::Threshold { need, weights } => (need, weights),
                Gate::And => (operands.len() as Weight, &[][..]),
                Gate::Or => (1, &[][..]),
                Gate::Constant(_) | Gate::Input(_) => unreachable!("a core without state has another input"),
            };
            let read = |(at, operand)| Some((*positions.get(operand)?, weights.get(at).copied().unwrap_or(1)));
            (need, operands.iter().enumerate().filter_map(read).collect())
        };
        let members = |class: &Vec<Node>| class.iter().filter_map(|&node| circuit.as_member(node)).collect();
        Counts {
            classes: classes.iter().map(members).collect(),
            gates: gates.iter().map(gate).collect(),
            values: vec![0; positions.len()],
        }
    }

    /// The combinations of counts that are tried. The largest class is searched by halves.
    pub(crate) fn cases(&self) -> u64 {
        self.classes.iter().rev().skip(1).fold(1, |cases: u64, class| cases.saturating_mul(class.len() as u64 + 1))
    }

    /// Each count of a class is a band of its own.
    pub(crate) fn function(&mut self, meter: &mut Meter) -> Result<Function, Halt> {
        let mut diagram = Diagram::new(self.classes.iter().map(|class| class.len() + 1));
        Ok(match self.node(0, &mut diagram, &mut Nodes::new(), meter)? {
            terminal @ (0 | 1) => Function::Constant(terminal == 1),
            _ => Function::Diagram(diagram, (0..self.classes.len() as u32).collect()),
        })
    }

    /// What is left of the function with the counts of the classes before this one.
    fn node(&mut self, class: usize, diagram: &mut Diagram, known: &mut Nodes, meter: &mut Meter) -> Result<u32, Halt> {
        let (size, mut edges) = (self.classes[class].len() as u32, Vec::new());
        if class + 1 == self.classes.len() {
            let (mut fewest, mut enough) = (0, size + 1);
            while fewest < enough {
                self.values[class] = fewest.midpoint(enough);
                if self.holds(meter)? { enough = self.values[class] } else { fewest = self.values[class] + 1 }
            }
            edges.extend((enough <= size).then_some((enough, 1)).into_iter().chain((enough > 0).then_some((0, 0))));
        } else {
            for count in (0..=size).rev() {
                self.values[class] = count;
                let target = self.node(class + 1, diagram, known, meter)?;
                edges.pop_if(|edge| edge.1 == target);
                edges.push((count, target));
            }
        }
        if let [(_, only)] = edges[..] {
            return Ok(only);
        }
        Ok(*known
            .entry((class, edges))
            .or_insert_with_key(|(_, edges)| diagram.push(class as u32, edges.iter().copied())))
    }

    fn holds(&mut self, meter: &mut Meter) -> Result<bool, Halt> {
        meter.tick(1 + self.gates.len() / 2)?;
        for (position, (need, reads)) in (self.classes.len()..).zip(&self.gates) {
            let sum: Weight = reads.iter().map(|&(read, weight)| weight * Weight::from(self.values[read])).sum();
            self.values[position] = u32::from(sum >= *need);
        }
        Ok(self.values.last() == Some(&1))
    }
}
