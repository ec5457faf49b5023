//! Finds nodes that a circuit cannot tell apart.

use hashbrown::HashMap;

use crate::circuit::{Circuit, Gate, Member, Node, Parents};

/// Groups of two or more `candidates` that are read by the same gates with the same weights, each group in
/// the candidates' order.
pub(crate) fn twins<M: Member>(
    circuit: &Circuit<M>,
    parents: &Parents,
    candidates: impl Iterator<Item = Node>,
) -> Vec<Vec<Node>> {
    let weight = |&(gate, position): &(Node, u32)| match circuit.gate(gate) {
        Gate::Threshold { weights, .. } => Some(weights[position as usize]),
        _ => None,
    };
    let mut groups: Vec<Vec<Node>> = Vec::new();
    let mut positions = HashMap::new();
    for node in candidates {
        let readers = parents.of(node);
        let gates: Vec<Node> = readers.iter().map(|reader| reader.0).collect();
        let weights: Vec<_> = readers.iter().filter_map(weight).collect();
        let position = *positions.entry((gates, weights)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(node),
            None => groups.push(vec![node]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}
