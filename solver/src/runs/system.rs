//! A transition system over bits.

use authlens_grammar::model::Id;

use super::slice::Slice;
use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Gate, Input, Member, Node, numbered};
use crate::error::Halt;

/// Something that a guard asks for, and that stays the same during a run. Having it never hurts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Parameter(pub(crate) u32);

numbered!(Parameter);

impl Member for Parameter {
    type Pending = Parameter;
}

/// That a bit has a value. In a circuit, it is an atom of the variable with the bit's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub(crate) bit: u32,
    pub(crate) value: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bit {
    /// `None` for a free bit, which may have either value and keeps it.
    pub(crate) initial: Option<bool>,
    /// Bits of one owner stand together in a diagram.
    pub(crate) owner: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    pub(crate) bit: u32,
    /// When it makes the bit false, and when true. These read no parameter, and never hold together.
    pub(crate) makes: [Node; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    /// Steps of one kind differ in little but their owner, and so share a relation.
    pub(crate) kind: u32,
    pub(crate) guard: Node,
    /// Ascending by bit.
    pub(crate) effects: Box<[Effect]>,
}

pub(crate) struct System {
    pub(crate) circuit: Circuit<Parameter>,
    pub(crate) bits: Vec<Bit>,
    pub(crate) steps: Vec<Step>,
}

impl Literal {
    pub(crate) fn index(self) -> usize {
        2 * self.bit as usize + usize::from(self.value)
    }

    pub(crate) fn opposite(self) -> Self {
        Literal { value: !self.value, ..self }
    }

    pub(crate) fn node<M: Member>(self, circuit: &mut Circuit<M>) -> Node {
        circuit.input(Input::State(Atom { variable: Id::new(self.bit), at_least: 1 }, self.value))
    }

    pub(crate) fn of<M: Member>(circuit: &Circuit<M>, node: Node) -> Option<Self> {
        let Gate::Input(Input::State(atom, value)) = circuit.gate(node) else { return None };
        Some(Literal { bit: atom.variable.index() as u32, value })
    }
}

impl Effect {
    pub(crate) fn making(self, value: bool) -> Node {
        self.makes[usize::from(value)]
    }
}

impl Step {
    pub(crate) fn effect_on(&self, bit: u32) -> Option<Effect> {
        self.effects.binary_search_by_key(&bit, |effect| effect.bit).ok().map(|position| self.effects[position])
    }
}

impl System {
    pub(super) fn literal_of(&self, node: Node) -> Option<Literal> {
        Literal::of(&self.circuit, node)
    }

    /// The nodes below a goal and its slice, each after its operands.
    pub(super) fn cone(&self, goal: Node, slice: &Slice) -> Vec<Node> {
        let mut roots = vec![goal];
        for step in slice.steps.iter().map(|&step| &self.steps[step as usize]) {
            let conditions = slice.effects(step).flat_map(|effect| effect.makes);
            roots.extend([step.guard].into_iter().chain(conditions.filter(|condition| !condition.is_constant())));
        }
        self.circuit.cone_above(&roots, |node| !self.circuit.reads_state(node))
    }

    /// Keeps only the slice, with a node in the place of some literals. Gives the new goal.
    pub(super) fn rewrite(
        &mut self,
        (goal, slice, cone): (Node, &Slice, &[Node]),
        value: impl Fn(Literal) -> Option<Node>,
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        meter.tick(2 * cone.len() + self.steps.len())?;
        let rebuilt = self.circuit.rewrite(cone, |circuit, node, _| match circuit.reads_state(node) {
            true => Literal::of(circuit, node).and_then(&value),
            false => Some(node),
        });
        let new = |node: Node| if node.is_constant() { node } else { rebuilt.at(node) };
        let mut is_kept = vec![false; self.steps.len()];
        slice.steps.iter().for_each(|&step| is_kept[step as usize] = true);
        for (step, is_kept) in self.steps.iter_mut().zip(is_kept) {
            step.guard = if is_kept { new(step.guard) } else { Node::FALSE };
            for effect in step.effects.iter_mut().filter(|_| step.guard != Node::FALSE) {
                effect.makes = if slice.reads(effect.bit) { effect.makes.map(new) } else { [Node::FALSE; 2] };
            }
        }
        Ok(new(goal))
    }
}
