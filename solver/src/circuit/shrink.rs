//! Drops inputs that a satisfied circuit does not need.

use std::borrow::Cow;

use super::{Circuit, Gate, Input, Member, Node, Parents, Position, Weight};
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;

pub(crate) struct Shrinker<'c, M: Member = Position> {
    circuit: Cow<'c, Circuit<M>>,
    root: Node,
    cone: Vec<Node>,
    parents: Parents,
    /// The weight that a node has beyond its need. It holds while that is not negative.
    slack: Vec<i128>,
    /// The root fails if this node does.
    vital: Vec<bool>,
}

impl<'c, M: Member> Shrinker<'c, M> {
    pub(crate) fn new(circuit: &'c Circuit<M>, root: Node) -> Self {
        Self::over(Cow::Borrowed(circuit), root)
    }

    pub(crate) fn over(circuit: Cow<'c, Circuit<M>>, root: Node) -> Self {
        let cone = circuit.cone(&[root]);
        let parents = Parents::new(&circuit, &cone);
        Shrinker { root, cone, parents, slack: vec![0; circuit.len()], vital: vec![false; circuit.len()], circuit }
    }

    pub(crate) fn member_nodes(&self) -> Vec<Node> {
        self.cone.iter().copied().filter(|&node| self.circuit.as_member(node).is_some()).collect()
    }

    /// What is left of all the members when they are dropped in this order, in the state that `on` gives. The root
    /// must hold there.
    pub(crate) fn dropping(
        &mut self,
        order: impl Iterator<Item = Node>,
        on: impl Fn(Input<M>) -> bool,
        meter: &mut Meter,
    ) -> Result<Vec<Node>, Halt> {
        meter.tick(self.circuit.size_of(&self.cone) / 2)?;
        self.evaluate(&|input| matches!(input, Input::Member(_)) || on(input));
        assert!(self.slack[self.root.index()] >= 0, "members are dropped in a state that has no set");
        self.mark_vital();
        let mut kept = Vec::new();
        for member in order {
            if !self.try_drop(member, meter)? {
                kept.push(member);
            }
        }
        kept.sort_unstable();
        Ok(kept)
    }

    /// Of the inputs that are `on` and `optional`, a minimal part with which the root still holds. Those
    /// that the circuit reads first are kept by preference. `None`: the root does not hold at all.
    pub(crate) fn shrink(
        &mut self,
        on: impl Fn(Input<M>) -> bool,
        optional: impl Fn(Input<M>) -> bool,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Input<M>>>, Halt> {
        meter.tick(self.circuit.size_of(&self.cone) / 2)?;
        self.evaluate(&on);
        if self.slack[self.root.index()] < 0 {
            return Ok(None);
        }
        self.mark_vital();
        // An input that is needed now is needed in every smaller set, so one pass is enough.
        let mut kept = Vec::new();
        for position in (0..self.cone.len()).rev() {
            let node = self.cone[position];
            if let Gate::Input(input) = self.circuit.gate(node)
                && self.slack[node.index()] == 0
                && optional(input)
                && !self.try_drop(node, meter)?
            {
                kept.push(input);
            }
        }
        Ok(Some(kept))
    }

    /// A minimal part of the members that are `on`, ascending.
    pub(crate) fn members(&mut self, on: impl Fn(Input<M>) -> bool, meter: &mut Meter) -> Result<Option<Vec<M>>, Halt> {
        let member = |input| if let Input::Member(member) = input { Some(member) } else { None };
        Ok(self.shrink(on, |input| member(input).is_some(), meter)?.map(|kept| {
            let mut members: Vec<M> = kept.into_iter().filter_map(member).collect();
            members.order();
            members
        }))
    }

    fn weight(&self, gate: Node, position: usize) -> i128 {
        match self.circuit.gate(gate) {
            Gate::Threshold { weights, .. } => weights[position] as i128,
            _ => 1,
        }
    }

    fn evaluate(&mut self, on: &dyn Fn(Input<M>) -> bool) {
        for &node in &self.cone {
            let operands = self.circuit.operands(node);
            let need = match self.circuit.gate(node) {
                Gate::Constant(value) => Weight::from(!value),
                Gate::Input(input) => Weight::from(!on(input)),
                Gate::And => operands.len() as Weight,
                Gate::Or => 1,
                Gate::Threshold { need, .. } => need,
            };
            let holding = operands.iter().enumerate().filter(|(_, operand)| self.slack[operand.index()] >= 0);
            self.slack[node.index()] =
                holding.map(|(position, _)| self.weight(node, position)).sum::<i128>() - need as i128;
        }
    }

    /// Spares a long chain of needed inputs the walk to the root for each.
    fn mark_vital(&mut self) {
        self.vital.fill(false);
        self.vital[self.root.index()] = true;
        for &node in self.cone.iter().rev() {
            if self.vital[node.index()] {
                for (position, operand) in self.circuit.operands(node).iter().enumerate() {
                    if self.slack[operand.index()] >= 0 && self.weight(node, position) > self.slack[node.index()] {
                        self.vital[operand.index()] = true;
                    }
                }
            }
        }
    }

    fn try_drop(&mut self, input: Node, meter: &mut Meter) -> Result<bool, Halt> {
        self.slack[input.index()] = -1;
        let mut undo = vec![(input, 1)];
        let mut failed = vec![input];
        while let Some(node) = failed.pop() {
            if self.vital[node.index()] {
                undo.into_iter().for_each(|(node, weight)| self.slack[node.index()] += weight);
                return Ok(false);
            }
            meter.tick(1 + self.parents.of(node).len() / 4)?;
            for &(parent, position) in self.parents.of(node) {
                let weight = self.weight(parent, position as usize);
                let slack = &mut self.slack[parent.index()];
                if (0..weight).contains(slack) {
                    failed.push(parent);
                }
                *slack -= weight;
                undo.push((parent, weight));
            }
        }
        Ok(true)
    }
}
