//! The steps and literals that can help to reach a goal.
//!
//! A literal is *wanted* if the goal or a kept step is the better for it, and a step is kept if it can make a wanted
//! literal hold. Leaving any other step out of a run leaves a run that is no worse, and no longer.

use hashbrown::HashSet;

use super::system::{Effect, Literal, Step, System};
use crate::budget::Meter;
use crate::circuit::Node;
use crate::error::Halt;

/// Each list is in the order of a depth-first walk from the goal.
#[derive(Default)]
pub(super) struct Slice {
    pub(super) steps: Vec<u32>,
    pub(super) wanted: Vec<Literal>,
    /// The wanted literals, and the largest nodes that read no bit.
    pub(super) inputs: Vec<Input>,
    bits: HashSet<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Bit(u32),
    Fixed(Node),
}

impl Slice {
    pub(super) fn size(&self) -> usize {
        self.steps.len() + self.inputs.len()
    }

    pub(super) fn reads(&self, bit: u32) -> bool {
        self.bits.contains(&bit)
    }

    /// Those that can change a bit of the slice.
    pub(super) fn effects(&self, step: &Step) -> impl Iterator<Item = Effect> {
        step.effects.iter().copied().filter(|effect| effect.makes != [Node::FALSE; 2] && self.reads(effect.bit))
    }
}

/// Its cost follows each slice, and not the system.
pub(super) struct Slicer {
    /// By bit: the steps with an effect on it.
    writers: Vec<Vec<u32>>,
    /// The number of the present slice. The lists below hold the last one that each thing was found in.
    round: u32,
    steps: Vec<u32>,
    literals: Vec<u32>,
    /// For a node that should fail, and for one that should hold.
    nodes: Vec<[u32; 2]>,
}

impl Slicer {
    pub(super) fn new(system: &System) -> Self {
        let mut writers = vec![Vec::new(); system.bits.len()];
        for (position, step) in (0..).zip(&system.steps) {
            step.effects.iter().for_each(|effect| writers[effect.bit as usize].push(position));
        }
        let (steps, literals) = (vec![0; system.steps.len()], vec![0; 2 * system.bits.len()]);
        Slicer { writers, round: 0, steps, literals, nodes: Vec::new() }
    }

    pub(super) fn slice(&mut self, system: &System, goal: Node, meter: &mut Meter) -> Result<Slice, Halt> {
        let (circuit, mut slice, mut open) = (&system.circuit, Slice::default(), vec![(goal, true)]);
        self.round += 1;
        self.nodes.resize(circuit.len(), [0; 2]);
        while let Some((node, should_hold)) = open.pop() {
            if node.is_constant() || !is_new(&mut self.nodes[node.index()][usize::from(should_hold)], self.round) {
                continue;
            }
            meter.tick(2 + circuit.operands(node).len())?;
            if !circuit.reads_state(node) {
                slice.inputs.push(Input::Fixed(node));
            } else if let Some(literal) = system.literal_of(node) {
                let literal = if should_hold { literal } else { literal.opposite() };
                if is_new(&mut self.literals[literal.index()], self.round) {
                    meter.tick(self.writers[literal.bit as usize].len())?;
                    self.want(system, literal, &mut slice, &mut open);
                }
            } else {
                // What reads no bit comes first, and so stands next to the gate that reads it.
                for reads_bits in [true, false] {
                    let operands =
                        circuit.operands(node).iter().rev().filter(|&&it| circuit.reads_state(it) == reads_bits);
                    open.extend(operands.map(|&operand| (operand, should_hold)));
                }
            }
        }
        Ok(slice)
    }

    fn want(&mut self, system: &System, literal: Literal, slice: &mut Slice, open: &mut Vec<(Node, bool)>) {
        slice.wanted.push(literal);
        slice.inputs.extend(slice.bits.insert(literal.bit).then_some(Input::Bit(literal.bit)));
        let conditions = |effect: Effect, value: bool| [(effect.making(value), true), (effect.making(!value), false)];
        for &position in self.writers[literal.bit as usize].iter().rev() {
            let step = &system.steps[position as usize];
            let Some(effect) = step.effect_on(literal.bit).filter(|_| step.guard != Node::FALSE) else { continue };
            if self.steps[position as usize] == self.round {
                open.extend(conditions(effect, literal.value));
            } else if effect.making(literal.value) != Node::FALSE {
                self.steps[position as usize] = self.round;
                slice.steps.push(position);
                open.push((step.guard, true));
                for (&effect, value) in step.effects.iter().flat_map(|effect| [(effect, false), (effect, true)]) {
                    if self.literals[Literal { bit: effect.bit, value }.index()] == self.round {
                        open.extend(conditions(effect, value).into_iter().filter(|it| !it.0.is_constant()));
                    }
                }
            }
        }
    }
}

fn is_new(last_round: &mut u32, round: u32) -> bool {
    std::mem::replace(last_round, round) != round
}
