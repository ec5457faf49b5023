//! The bits that never change, even if every parameter is had and no step undoes anything.

use super::Lemma;
use super::slice::Slice;
use super::system::{Literal, System};
use crate::budget::Meter;
use crate::circuit::{Gate, Node, Parents, Weight};
use crate::error::Halt;

/// Puts their values in. Gives the new goal, or `None` if there is no such bit.
pub(super) fn propagate(
    system: &mut System,
    goal: Node,
    slice: &Slice,
    lemmas: &mut Option<Vec<Lemma>>,
    meter: &mut Meter,
) -> Result<Option<Node>, Halt> {
    let cone = system.cone(goal, slice);
    let is_possible = possible_literals(system, slice, &cone, meter)?;
    let is_constant = |literal: Literal| !(is_possible[literal.index()] && is_possible[literal.opposite().index()]);
    if !slice.wanted.iter().any(|&literal| is_constant(literal)) {
        return Ok(None);
    }
    if let Some(lemmas) = lemmas {
        // A step outside the slice may make the others hold, to nobody's gain.
        let impossible = slice.wanted.iter().filter(|literal| !is_possible[literal.index()]);
        lemmas.extend(impossible.map(|literal| [literal.node(&mut system.circuit), Node::FALSE]));
    }
    let value = |literal: Literal| is_constant(literal).then(|| Node::constant(is_possible[literal.index()]));
    system.rewrite((goal, slice, &cone), value, meter).map(Some)
}

/// By literal. Each effect and gate waits for what it lacks, so this takes linear time.
fn possible_literals(system: &System, slice: &Slice, cone: &[Node], meter: &mut Meter) -> Result<Vec<bool>, Halt> {
    let circuit = &system.circuit;
    let gates: Vec<Node> = cone.iter().copied().filter(|&node| circuit.reads_state(node)).collect();
    let parents = Parents::new(circuit, &gates);
    let mut is_possible: Vec<bool> =
        system.bits.iter().flat_map(|bit| [bit.initial != Some(true), bit.initial != Some(false)]).collect();
    let (mut lacks, mut nodes) = (vec![0 as Weight; circuit.len()], vec![None; is_possible.len()]);
    let mut open = Vec::new();
    for &node in cone {
        lacks[node.index()] = match (system.literal_of(node), circuit.gate(node)) {
            _ if !circuit.reads_state(node) => Weight::from(node == Node::FALSE),
            (Some(literal), _) => {
                nodes[literal.index()] = Some(node);
                Weight::from(!is_possible[literal.index()])
            }
            (None, Gate::And) => circuit.operands(node).len() as Weight,
            (None, Gate::Threshold { need, .. }) => need,
            (None, _) => 1,
        };
        open.extend((lacks[node.index()] == 0).then_some(node));
    }
    lacks[Node::FALSE.index()] = 1;
    // Each node, with the literal that it gives once the other node holds too.
    let mut waiting: Vec<(Node, Node, Literal)> = Vec::new();
    for step in slice.steps.iter().map(|&step| &system.steps[step as usize]) {
        for (effect, value) in slice.effects(step).flat_map(|effect| [(effect, false), (effect, true)]) {
            let (literal, condition) = (Literal { bit: effect.bit, value }, effect.making(value));
            if condition != Node::FALSE && !is_possible[literal.index()] {
                waiting.push((step.guard, condition, literal));
                waiting.extend((condition != Node::TRUE).then_some((condition, step.guard, literal)));
            }
        }
    }
    waiting.sort_unstable_by_key(|waiter| waiter.0);
    while let Some(node) = open.pop() {
        meter.tick(4 + parents.of(node).len())?;
        let waiters = waiting[waiting.partition_point(|waiter| waiter.0 < node)..].iter();
        for &(_, other, literal) in waiters.take_while(|waiter| waiter.0 == node) {
            if lacks[other.index()] == 0 && !std::mem::replace(&mut is_possible[literal.index()], true) {
                nodes[literal.index()].into_iter().for_each(|node| lacks[node.index()] = 0);
                open.extend(nodes[literal.index()]);
            }
        }
        for &(parent, position) in parents.of(node) {
            let weight =
                if let Gate::Threshold { weights, .. } = circuit.gate(parent) { weights[position as usize] } else { 1 };
            let lacked = lacks[parent.index()];
            lacks[parent.index()] = lacked.saturating_sub(weight);
            open.extend((lacked > 0 && lacked <= weight).then_some(parent));
        }
    }
    Ok(is_possible)
}
