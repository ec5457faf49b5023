//! A slice with its inputs numbered in the order of a diagram's levels.
//!
//! Members whom the steps treat alike give equal parts, and so one search answers for them all.

use hashbrown::HashMap;

use super::slice::{Input, Slice};
use super::system::{Effect, Literal, Parameter, Step, System};
use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::error::Halt;
use crate::order::Order;

/// Its bits and its parameters share one numbering, and its nodes are of a circuit that all parts share.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub(super) variables: Vec<Variable>,
    /// In the system's order. Their kinds count up from the goal.
    pub(super) steps: Vec<Step>,
    pub(super) goal: Node,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    /// With its initial value, unless it is free.
    Bit(Option<bool>),
    Parameter,
}

/// A part, and what its variables and steps are in the system.
pub(super) struct Placed {
    pub(super) part: Part,
    inputs: Vec<Input>,
    pub(super) steps: Vec<u32>,
}

/// Whose bits something is concerned with. What concerns several comes first in a diagram.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Nobody,
    Several,
    One(u32),
}

impl Owner {
    fn with(self, other: Owner) -> Owner {
        match (self, other) {
            (Owner::Nobody, either) | (either, Owner::Nobody) => either,
            _ if self == other => self,
            _ => Owner::Several,
        }
    }
}

impl Placed {
    pub(super) fn new(
        system: &System,
        goal: Node,
        slice: &Slice,
        shapes: &mut Circuit<Parameter>,
        meter: &mut Meter,
    ) -> Result<Self, Halt> {
        let (circuit, cone) = (&system.circuit, system.cone(goal, slice));
        meter.tick(8 * (cone.len() + slice.size()))?;
        let inputs = ordered(system, slice, &cone);
        let numbers: HashMap<Input, u32> = inputs.iter().copied().zip(0..).collect();
        let copies = circuit.copy(&cone, shapes, |node, shapes| match system.literal_of(node) {
            Some(literal) => Some(Literal { bit: numbers[&Input::Bit(literal.bit)], ..literal }.node(shapes)),
            None if node.is_constant() => Some(node),
            None => (!circuit.reads_state(node)).then(|| shapes.member(Parameter(numbers[&Input::Fixed(node)]))),
        });
        let copy = |node: Node| if node.is_constant() { node } else { copies.at(node) };
        let mut kinds = HashMap::new();
        for &step in &slice.steps {
            let next = kinds.len() as u32;
            kinds.entry(system.steps[step as usize].kind).or_insert(next);
        }
        let renumbered = |&step: &u32| {
            let step = &system.steps[step as usize];
            let effect = |it: Effect| Effect { bit: numbers[&Input::Bit(it.bit)], makes: it.makes.map(copy) };
            let mut effects: Box<[Effect]> = slice.effects(step).map(effect).collect();
            effects.order_by_key(|effect| effect.bit);
            Step { kind: kinds[&step.kind], guard: copy(step.guard), effects }
        };
        let variable = |input: &Input| match *input {
            Input::Bit(bit) => Variable::Bit(system.bits[bit as usize].initial),
            Input::Fixed(_) => Variable::Parameter,
        };
        let mut steps = slice.steps.clone();
        steps.order();
        let variables = inputs.iter().map(variable).collect();
        Ok(Placed {
            part: Part { variables, steps: steps.iter().map(renumbered).collect(), goal: copy(goal) },
            inputs,
            steps,
        })
    }

    /// Nodes over the part's variables, as nodes of the system.
    pub(super) fn restore(
        &self,
        roots: [Node; 2],
        shapes: &Circuit<Parameter>,
        system: &mut System,
        meter: &mut Meter,
    ) -> Result<[Node; 2], Halt> {
        let cone = shapes.cone(&roots);
        meter.tick(4 * cone.len())?;
        let copies = shapes.copy(&cone, &mut system.circuit, |node, circuit| {
            let literal = Literal::of(shapes, node);
            Some(match self.inputs[literal.map(|it| it.bit).or(shapes.as_member(node).map(|it| it.0))? as usize] {
                Input::Fixed(node) => node,
                Input::Bit(bit) => Literal { bit, value: literal?.value }.node(circuit),
            })
        });
        Ok(roots.map(|root| copies.at(root)))
    }
}

/// Each owner's bits stand together, with the parameters that are only read along with them.
fn ordered(system: &System, slice: &Slice, cone: &[Node]) -> Vec<Input> {
    let circuit = &system.circuit;
    let of_bit = |bit: u32| system.bits[bit as usize].owner.map_or(Owner::Nobody, Owner::One);
    let (mut of_gates, mut of_fixed) = (HashMap::<Node, Owner>::new(), HashMap::<Node, Owner>::new());
    let mut read_for = |owner: Owner, nodes: &[Node]| {
        for &node in nodes.iter().filter(|&&node| !circuit.reads_state(node)) {
            of_fixed.entry(node).and_modify(|known| *known = known.with(owner)).or_insert(owner);
        }
    };
    for &node in cone.iter().filter(|&&node| circuit.reads_state(node)) {
        let below = circuit.operands(node).iter().filter_map(|operand| of_gates.get(operand).copied());
        let owner = system.literal_of(node).map_or_else(|| below.fold(Owner::Nobody, Owner::with), |it| of_bit(it.bit));
        of_gates.insert(node, owner);
        read_for(if owner == Owner::Several { Owner::Nobody } else { owner }, circuit.operands(node));
    }
    for step in slice.steps.iter().map(|&step| &system.steps[step as usize]) {
        let owner = slice.effects(step).map(|effect| of_bit(effect.bit)).fold(Owner::Nobody, Owner::with);
        let is_gate = circuit.reads_state(step.guard);
        if owner != Owner::Several {
            read_for(owner, if is_gate { circuit.operands(step.guard) } else { std::slice::from_ref(&step.guard) });
        }
    }
    let mut inputs = slice.inputs.clone();
    inputs.sort_by_key(|input| match *input {
        Input::Bit(bit) => of_bit(bit).max(Owner::Several),
        Input::Fixed(node) => of_fixed.get(&node).map_or(Owner::Several, |&owner| owner.max(Owner::Several)),
    });
    inputs
}
