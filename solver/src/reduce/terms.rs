//! Writes many small votes out as their terms. A diagram takes those in one pass, and whole votes only pair by pair.

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Member, Node};
use crate::error::Halt;

/// Tests expand early, since their circuits are small.
const FEWEST_ALTERNATIVES: usize = if cfg!(test) { 2 } else { 64 };
/// Such a vote has at most 20 terms.
const LARGEST_VOTE: usize = 6;

/// If `root` is a choice among many terms and small votes of members: the same as a choice among terms. Else `root`.
pub(crate) fn expand_votes<M: Member>(circuit: &mut Circuit<M>, root: Node, meter: &mut Meter) -> Result<Node, Halt> {
    let is_member = |&node: &Node| circuit.as_member(node).is_some();
    let is_vote = |&node: &Node| matches!(circuit.gate(node), Gate::Threshold { .. });
    let has_few_terms = |node: &Node| match circuit.gate(*node) {
        Gate::Threshold { weights, .. } if weights.len() > LARGEST_VOTE || weights.iter().any(|&it| it != 1) => false,
        Gate::Threshold { .. } | Gate::And => circuit.operands(*node).iter().all(is_member),
        Gate::Or | Gate::Input(_) | Gate::Constant(_) => is_member(node),
    };
    let alternatives = circuit.operands(root);
    let is_wide = circuit.gate(root) == Gate::Or && alternatives.len() >= FEWEST_ALTERNATIVES;
    if !(is_wide && alternatives.iter().any(is_vote) && alternatives.iter().all(has_few_terms)) {
        return Ok(root);
    }
    let (votes, mut terms): (Vec<Node>, Vec<Node>) = alternatives.iter().copied().partition(is_vote);
    for vote in votes {
        let Gate::Threshold { need, .. } = circuit.gate(vote) else { unreachable!("a vote is no threshold") };
        let voters = circuit.operands(vote).to_vec();
        for choice in (0u32..1 << voters.len()).filter(|choice| choice.count_ones() == need as u32) {
            meter.tick(voters.len())?;
            terms.push(circuit.and((0..voters.len()).filter(|at| choice >> at & 1 == 1).map(|at| voters[at])));
        }
    }
    Ok(circuit.or(terms))
}
