//! Looks for an admissible state that meets a condition, by changing a known one as little as it can.
//!
//! Only the `admit`s of the variables that change are looked at, so the work follows the condition and not the model.
//! It never takes a choice back, and so may not find out.

use authlens_grammar::model::{Value, VariableId};
use hashbrown::HashMap;

use super::Compiler;
use crate::budget::Meter;
use crate::circuit::{Gate, Input, Node, Weight};
use crate::decide;
use crate::error::Halt;

/// What the search may take before SAT is asked.
const STEPS_NEARBY: u64 = 1 << 14;

impl Compiler {
    /// Whether some admissible state meets a condition.
    pub(crate) fn is_possible(&self, condition: Node, meter: &mut Meter) -> Result<bool, Halt> {
        if let Some(known) = self.is_possible_nearby(condition, STEPS_NEARBY, meter)? {
            return Ok(known);
        }
        let cone = self.cone(&[condition], meter)?;
        Ok(decide::satisfy(&cone.circuit, &[(cone.roots[0], true), (cone.admissible, true)], meter)?.is_some())
    }

    /// `None` if that was not found out within `steps`.
    pub(crate) fn is_possible_nearby(
        &self,
        condition: Node,
        steps: u64,
        meter: &mut Meter,
    ) -> Result<Option<bool>, Halt> {
        let mut search = Search { compiler: self, ranges: HashMap::new(), moved: Vec::new(), has_guessed: false };
        Ok(meter.within(steps, |meter| search.run(condition, meter))?.flatten())
    }
}

/// Its state is the known one, with each variable moved into its range.
struct Search<'c> {
    compiler: &'c Compiler,
    ranges: HashMap<VariableId, (Value, Value)>,
    /// The variables whose `admit`s are yet to be looked at.
    moved: Vec<VariableId>,
    has_guessed: bool,
}

impl Search<'_> {
    fn run(&mut self, condition: Node, meter: &mut Meter) -> Result<Option<bool>, Halt> {
        let mut is_met = self.require(condition, meter)?;
        while is_met && !self.moved.is_empty() {
            while is_met && let Some(variable) = self.moved.pop() {
                for &conjunct in self.compiler.admissible.conjuncts_of(variable) {
                    is_met = is_met && self.require(conjunct, meter)?;
                }
            }
            is_met = is_met && self.require(condition, meter)?;
        }
        Ok((is_met || !self.has_guessed).then_some(is_met))
    }

    /// A variable's range and value.
    fn place(&self, variable: VariableId) -> (Value, Value, Value) {
        let (low, high) = self.ranges.get(&variable).copied().unwrap_or((0, Value::MAX));
        (low, high, self.compiler.admissible.example.value(self.compiler.instance.model(), variable).clamp(low, high))
    }

    /// Narrows the ranges towards a state in which the node holds. If that moves no variable, it does hold.
    /// `false`: it has given up.
    fn require(&mut self, node: Node, meter: &mut Meter) -> Result<bool, Halt> {
        meter.tick(1)?;
        let circuit = &self.compiler.circuit;
        match circuit.gate(node) {
            Gate::Constant(value) => Ok(value),
            Gate::Input(Input::State(atom, holds)) => {
                let (low, high, value) = self.place(atom.variable);
                let (low, high) =
                    if holds { (low.max(atom.at_least), high) } else { (low, high.min(atom.at_least - 1)) };
                if low <= high {
                    self.ranges.insert(atom.variable, (low, high));
                    self.moved.extend((!(low..=high).contains(&value)).then_some(atom.variable));
                }
                Ok(low <= high)
            }
            Gate::Input(_) => unreachable!("a condition on the state reads something else"),
            Gate::And => {
                // The newest operands first: along a chain of guards, the last says most.
                for &operand in circuit.operands(node).iter().rev() {
                    if !crate::deeper(|| self.require(operand, meter))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Gate::Or | Gate::Threshold { .. } if self.holds(node, false, meter)? => Ok(true),
            Gate::Threshold { .. } => {
                self.has_guessed = true;
                Ok(false)
            }
            Gate::Or => {
                let mut open = Vec::new();
                for &operand in circuit.operands(node) {
                    open.extend(self.holds(operand, true, meter)?.then_some(operand));
                }
                self.has_guessed |= open.len() > 1;
                open.first().map_or(Ok(false), |&operand| crate::deeper(|| self.require(operand, meter)))
            }
        }
    }

    /// Whether the node holds in the state; or `hopefully`, whether it does if each atom is as good as its range lets it.
    fn holds(&self, node: Node, hopefully: bool, meter: &mut Meter) -> Result<bool, Halt> {
        meter.tick(1)?;
        let (circuit, operands) = (&self.compiler.circuit, self.compiler.circuit.operands(node));
        let (need, weights): (Weight, &[Weight]) = match circuit.gate(node) {
            Gate::Constant(value) => return Ok(value),
            Gate::Input(Input::State(atom, holds)) => {
                let (low, high, value) = self.place(atom.variable);
                let best = if holds { high } else { low };
                return Ok((if hopefully { best } else { value } >= atom.at_least) == holds);
            }
            Gate::Input(_) => unreachable!("a condition on the state reads something else"),
            Gate::And => (operands.len() as Weight, &[]),
            Gate::Or => (1, &[]),
            Gate::Threshold { need, weights } => (need, weights),
        };
        let mut sum = 0;
        for (position, &operand) in operands.iter().enumerate() {
            if sum < need && crate::deeper(|| self.holds(operand, hopefully, meter))? {
                sum += weights.get(position).unwrap_or(&1);
            }
        }
        Ok(sum >= need)
    }
}
