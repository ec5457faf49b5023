//! What is left of a requirement for one coalition, at a cost that follows the coalition and not the requirement.
//!
//! A family asks this of one outcome for thousands of coalitions. Each starts from what is left for nobody, and
//! rebuilds only the gates above its own members.

use std::collections::BTreeMap;
use std::sync::Arc;

use authlens_grammar::model::ActorId;
use hashbrown::HashMap;

use super::Compiler;
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node, Weight};
use crate::decide;
use crate::error::Halt;
use crate::instance::ActorSet;

#[derive(Default)]
pub(super) struct Prepared {
    by_root: HashMap<Node, Arc<HashMap<Node, Place>>>,
    is_realisable: HashMap<[Node; 2], bool>,
}

/// One node below a root.
struct Place {
    for_nobody: Node,
    /// The weight of its operands that are not false for nobody.
    open: Weight,
    /// The gates that read it, and its position among their operands.
    readers: Vec<(Node, usize)>,
}

/// What a gate needs, and what its operand at a position gives.
fn need_and_weight(circuit: &Circuit<ActorId>, gate: Node, position: usize) -> (Weight, Weight) {
    match circuit.gate(gate) {
        Gate::Threshold { need, weights } => (need, weights[position]),
        Gate::And => (circuit.operands(gate).len() as Weight, 1),
        Gate::Or | Gate::Input(_) | Gate::Constant(_) => (1, 1),
    }
}

impl Compiler {
    fn places(&mut self, root: Node, meter: &mut Meter) -> Result<Arc<HashMap<Node, Place>>, Halt> {
        if let Some(known) = self.prepared.by_root.get(&root) {
            return Ok(known.clone());
        }
        let (circuit, mut places) = (&mut self.circuit, HashMap::<Node, Place>::new());
        for node in circuit.cone(&[root]) {
            let (mut operands, mut open) = (circuit.operands(node).to_vec(), 0);
            meter.tick(4 + operands.len())?;
            for (position, operand) in operands.iter_mut().enumerate() {
                let below = places.get_mut(operand).expect("a cone has its operands first");
                below.readers.push((node, position));
                *operand = below.for_nobody;
                open += if *operand == Node::FALSE { 0 } else { need_and_weight(circuit, node, position).1 };
            }
            let for_nobody =
                if circuit.as_member(node).is_some() { Node::FALSE } else { circuit.rebuild(node, &mut operands) };
            places.insert(node, Place { for_nobody, open, readers: Vec::new() });
        }
        Ok(self.prepared.by_root.entry(root).or_insert(Arc::new(places)).clone())
    }

    /// `root`, with every principal outside the coalition left out.
    pub(crate) fn among(&mut self, root: Node, coalition: &ActorSet, meter: &mut Meter) -> Result<Node, Halt> {
        let places = self.places(root, meter)?;
        let inputs = coalition.iter().filter_map(|actor| self.members.get(actor.0 as usize).copied());
        // Each node, with the operands that have changed. Operands are older than their gates, and so come first.
        let mut open: BTreeMap<Node, Vec<(usize, Node)>> = inputs
            .filter(|input| *input != Node::FALSE && places.contains_key(input))
            .map(|input| (input, Vec::new()))
            .collect();
        let circuit = &mut self.circuit;
        while let Some((node, changed)) = open.pop_first() {
            let place = &places[&node];
            meter.tick(8 + place.readers.len())?;
            let gained: Weight = changed.iter().map(|&(position, _)| need_and_weight(circuit, node, position).1).sum();
            let value = match circuit.gate(node) {
                Gate::Input(_) | Gate::Constant(_) => node,
                Gate::Or => circuit.or(changed.iter().map(|change| change.1).chain([place.for_nobody])),
                _ if place.open + gained < need_and_weight(circuit, node, 0).0 => Node::FALSE,
                _ => {
                    let mut operands: Vec<Node> =
                        circuit.operands(node).iter().map(|operand| places[operand].for_nobody).collect();
                    meter.tick(operands.len())?;
                    changed.into_iter().for_each(|(position, value)| operands[position] = value);
                    circuit.rebuild(node, &mut operands)
                }
            };
            if node == root {
                return Ok(value);
            }
            for &(reader, position) in place.readers.iter().filter(|_| value != place.for_nobody) {
                open.entry(reader).or_default().push((position, value));
            }
        }
        Ok(places[&root].for_nobody)
    }

    /// Whether everyone together meets both in some admissible state.
    pub(crate) fn is_realisable(&mut self, nodes: [Node; 2], meter: &mut Meter) -> Result<bool, Halt> {
        if let Some(&known) = self.prepared.is_realisable.get(&nodes) {
            return Ok(known);
        }
        let cone = self.cone(&nodes, meter)?;
        let (circuit, roots) = cone.for_coalition(&[cone.roots[0], cone.roots[1], cone.admissible], |_| true);
        let goals: Vec<(Node, bool)> = roots.into_iter().map(|root| (root, true)).collect();
        let is_realisable = decide::satisfy(&circuit, &goals, meter)?.is_some();
        Ok(*self.prepared.is_realisable.entry(nodes).or_insert(is_realisable))
    }
}
