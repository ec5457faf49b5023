//! The smallest sets of a circuit without state, by branch and bound.
//!
//! It is for votes with large weights, which have no small diagram, and for which SAT cannot show that fewer
//! members fall short. Adding up the heaviest weights shows that at once.

use std::cmp::Reverse;

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node, Numbered, Position, Weight};
use crate::error::Halt;
use crate::order::Order;

const NEVER: u32 = u32::MAX;

/// Hands `take` the minimal sets of at most `cap` members, by size and then by members, until it returns `false`.
pub(crate) fn smallest_sets(
    circuit: &Circuit,
    root: Node,
    cap: u32,
    meter: &mut Meter,
    take: &mut dyn FnMut(Vec<u32>) -> bool,
) -> Result<(), Halt> {
    assert!(!circuit.reads_state(root), "branch and bound is given a circuit with state");
    let mut search = Search::new(circuit, root);
    for size in search.lacking(meter)?..=cap.min(search.members.len() as u32) {
        if !search.extend(0, size, take, meter)? {
            break;
        }
    }
    Ok(())
}

struct Search<'c> {
    circuit: &'c Circuit,
    root: Node,
    /// Each with its operands, heaviest first.
    gates: Vec<(Node, Vec<(Node, Weight)>)>,
    size: usize,
    members: Vec<(Position, Node)>,
    chosen: Vec<(Position, Node)>,
    /// For each node, a lower bound on the undecided members that it needs. It is 0 just if the node holds.
    lacks: Vec<u32>,
}

impl<'c> Search<'c> {
    fn new(circuit: &'c Circuit, root: Node) -> Self {
        let cone = circuit.cone(&[root]);
        let mut members: Vec<(Position, Node)> =
            cone.iter().filter_map(|&node| Some((circuit.as_member(node)?, node))).collect();
        members.order();
        let with_operands = |&node: &Node| {
            let weight = |position: usize| {
                if let Gate::Threshold { weights, .. } = circuit.gate(node) { weights[position] } else { 1 }
            };
            let mut operands: Vec<_> =
                circuit.operands(node).iter().enumerate().map(|(position, &o)| (o, weight(position))).collect();
            operands.order_by_key(|operand| Reverse(operand.1));
            (!operands.is_empty()).then_some((node, operands))
        };
        let mut lacks = vec![1; circuit.len()];
        (lacks[Node::FALSE.index()], lacks[Node::TRUE.index()]) = (NEVER, 0);
        let gates = cone.iter().filter_map(with_operands).collect();
        Search { circuit, root, gates, size: circuit.size_of(&cone), members, chosen: Vec::new(), lacks }
    }

    fn lacking(&mut self, meter: &mut Meter) -> Result<u32, Halt> {
        meter.tick(1 + self.size / 10)?;
        for (gate, operands) in &self.gates {
            let lacks = operands.iter().map(|operand| self.lacks[operand.0.index()]);
            self.lacks[gate.index()] = match self.circuit.gate(*gate) {
                Gate::Threshold { need, .. } => self.threshold_lacks(need, operands),
                Gate::And => lacks.max().expect("a gate has operands"),
                Gate::Or => lacks.min().expect("a gate has operands"),
                Gate::Constant(_) | Gate::Input(_) => unreachable!("only a gate has operands"),
            };
        }
        Ok(self.lacks[self.root.index()])
    }

    /// One member may satisfy every operand that is a gate, so those are taken as given.
    fn threshold_lacks(&self, need: Weight, operands: &[(Node, Weight)]) -> u32 {
        let (mut held, mut within_reach) = (0, 0);
        for &(operand, weight) in operands {
            match self.lacks[operand.index()] {
                0 => held += weight,
                NEVER => {}
                _ if self.circuit.operands(operand).is_empty() => {}
                _ => within_reach += weight,
            }
        }
        if held + within_reach >= need {
            return u32::from(held < need);
        }
        let mut sum = held + within_reach;
        let mut undecided =
            operands.iter().filter(|o| self.lacks[o.0.index()] == 1 && self.circuit.operands(o.0).is_empty());
        let reaches = |operand: &(Node, Weight)| {
            sum += operand.1;
            sum >= need
        };
        undecided.position(reaches).map_or(NEVER, |position| position as u32 + 1)
    }

    /// Adds exactly `more` of the members from `first` on, in every way. `false`: no more sets are wanted.
    fn extend(
        &mut self,
        first: usize,
        more: u32,
        take: &mut dyn FnMut(Vec<u32>) -> bool,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let mut next = first;
        let wanted = loop {
            let lacking = self.lacking(meter)?;
            if lacking == 0 && more == 0 {
                break !self.is_minimal(meter)? || take(self.chosen.iter().map(|member| member.0.number()).collect());
            }
            let Some(&member) = self.members.get(next).filter(|_| (1..=more).contains(&lacking)) else { break true };
            next += 1;
            self.lacks[member.1.index()] = 0;
            self.chosen.push(member);
            if !crate::deeper(|| self.extend(next, more - 1, take, meter))? {
                break false;
            }
            self.chosen.pop();
            self.lacks[member.1.index()] = NEVER;
        };
        self.members[first..next].iter().for_each(|member| self.lacks[member.1.index()] = 1);
        Ok(wanted)
    }

    fn is_minimal(&mut self, meter: &mut Meter) -> Result<bool, Halt> {
        for position in 0..self.chosen.len() {
            let input = self.chosen[position].1.index();
            self.lacks[input] = NEVER;
            let is_needless = self.lacking(meter)? == 0;
            self.lacks[input] = 0;
            if is_needless {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
