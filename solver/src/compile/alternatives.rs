//! Takes the state out of a requirement whose guards only choose among alternatives, as routes and arms do.
//!
//! Each alternative then stays or goes, by whether some admissible state meets the guards on the way to it.

use hashbrown::HashMap;

use super::Compiler;
use crate::budget::Meter;
use crate::circuit::{Gate, Node};
use crate::error::Halt;

/// A node that is reached in many ways is visited for each. On average, this many are allowed.
const VISITS_PER_NODE: usize = 4;
/// For each node and edge. Guards that pile up along a chain take more, and get it up to a bound.
const STEPS_PER_NODE: u64 = 32;
const STEPS_PER_NODE_OF_A_CHAIN: u64 = 1024;
const MOST_STEPS_FOR_A_CHAIN: u64 = 1 << 22;

impl Compiler {
    /// A node that a coalition meets in some admissible state exactly if it meets `root` in one.
    pub(crate) fn in_some_state(&mut self, root: Node, meter: &mut Meter) -> Result<Node, Halt> {
        if !self.circuit.reads_state(root) {
            return Ok(root);
        }
        let size = self.circuit.size_of(&self.circuit.cone(&[root]));
        let ways = if self.circuit.gate(root) == Gate::Or { self.circuit.operands(root).to_vec() } else { vec![root] };
        let steps = STEPS_PER_NODE * size as u64 + MOST_STEPS_FOR_A_CHAIN.min(STEPS_PER_NODE_OF_A_CHAIN * size as u64);
        let (mut visits_left, mut possible) = (VISITS_PER_NODE * size, HashMap::new());
        let stateless = meter.within(steps, |meter| {
            let each = ways.into_iter().map(|way| match self.only_chooses(way, &mut visits_left) {
                true => self.alternatives(way, Node::TRUE, &mut possible, meter),
                false => Ok(way),
            });
            each.collect::<Result<Vec<_>, _>>()
        })?;
        Ok(stateless.map_or(root, |ways| self.circuit.or(ways)))
    }

    fn is_mixed(&self, node: Node) -> bool {
        self.circuit.reads_members(node) && self.circuit.reads_state(node)
    }

    /// Whether no two parts below it, that must both be met, read members and state.
    fn only_chooses(&self, root: Node, visits_left: &mut usize) -> bool {
        let mut open = Vec::from_iter(self.is_mixed(root).then_some(root));
        while let Some(node) = open.pop() {
            let (operands, before) = (self.circuit.operands(node), open.len());
            open.extend(operands.iter().copied().filter(|&operand| self.is_mixed(operand)));
            *visits_left = visits_left.saturating_sub(operands.len());
            let gate = self.circuit.gate(node);
            if *visits_left == 0 || !(gate == Gate::Or || gate == Gate::And && open.len() - before <= 1) {
                return false;
            }
        }
        true
    }

    /// What is left of `node` once the guards of `path` are passed. `possible` remembers the paths.
    fn alternatives(
        &mut self,
        node: Node,
        path: Node,
        possible: &mut HashMap<Node, bool>,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        meter.tick(2)?;
        if !self.is_mixed(node) {
            let is_guard = self.circuit.reads_state(node);
            let (path, rest) = if is_guard { (self.circuit.and([path, node]), Node::TRUE) } else { (path, node) };
            let is_possible = possible.get(&path).copied().map_or_else(|| self.is_possible(path, meter), Ok)?;
            possible.insert(path, is_possible);
            return Ok(if is_possible { rest } else { Node::FALSE });
        }
        let mut operands = self.circuit.operands(node).to_vec();
        if self.circuit.gate(node) == Gate::Or {
            for operand in &mut operands {
                *operand = crate::deeper(|| self.alternatives(*operand, path, possible, meter))?;
            }
            return Ok(self.circuit.or(operands));
        }
        let mixed = operands.extract_if(.., |operand| self.is_mixed(*operand)).next().unwrap_or(Node::TRUE);
        let guards: Vec<Node> =
            operands.extract_if(.., |operand| self.circuit.reads_state(*operand)).chain([path]).collect();
        let path = self.circuit.and(guards);
        operands.push(crate::deeper(|| self.alternatives(mixed, path, possible, meter))?);
        Ok(self.circuit.and(operands))
    }
}
