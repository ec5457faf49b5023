//! Which conditions hold in some admissible state.
//!
//! The conditions of a long chain each contain those before, so a search for each would be quadratic. What one
//! search finds therefore settles as many others as it can.

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::budget::Meter;
use crate::circuit::{Gate, Input, Node, Weight};
use crate::compile::Compiler;
use crate::decide;
use crate::error::{Error, Halt};
use crate::instance::Instance;
use crate::order::Order;
use crate::state::State;

/// Only a small condition is settled without SAT, since SAT's answer also settles others along a chain.
const STEPS_NEARBY: u64 = 256;

/// One configuration, with everyone or nobody taking part.
pub(super) struct Probe {
    pub(super) compiler: Compiler,
    instance: Arc<Instance>,
    possible: HashMap<Node, bool>,
    /// The admissible state that was found last, and the values that nodes are known to have in it.
    state: State,
    values: HashMap<Node, bool>,
    /// For some large conditions, a small one that implies it.
    hints: HashMap<Node, Node>,
}

impl Probe {
    pub(super) fn new(instance: &Arc<Instance>, all_take_part: bool, meter: &mut Meter) -> Result<Self, Error> {
        let compiler = Compiler::extreme(instance.clone(), all_take_part, meter)?;
        let possible = HashMap::from([(Node::FALSE, false), (Node::TRUE, true)]);
        Ok(Probe {
            state: compiler.base_state(),
            compiler,
            instance: instance.clone(),
            possible,
            values: HashMap::new(),
            hints: HashMap::new(),
        })
    }

    pub(super) fn both(&mut self, first: Node, second: Node) -> Node {
        let both = self.compiler.gates().and([first, second]);
        if [first, second].iter().any(|side| self.hints.contains_key(side)) {
            let hints = [first, second].map(|side| self.hints.get(&side).copied().unwrap_or(side));
            let hint = self.compiler.gates().and(hints);
            self.hint(both, hint);
        }
        both
    }

    /// Notes that `hint` implies `condition`, and so does each of the two with any other.
    pub(super) fn hint(&mut self, condition: Node, hint: Node) {
        self.hints.insert(condition, self.hints.get(&hint).copied().unwrap_or(hint));
    }

    /// Those of `questions` whose condition some admissible state meets, in their order.
    pub(super) fn possible<T>(&mut self, questions: Vec<(T, Node)>, meter: &mut Meter) -> Result<Vec<T>, Halt> {
        let mut conditions: Vec<Node> = questions.iter().map(|question| question.1).collect();
        conditions.sort_unstable();
        conditions.dedup();
        // By bisection: along a chain, a yes settles all that is below, and a no all that is above.
        let mut order: Vec<(usize, Node)> = (1..).zip(conditions).collect();
        order.order_by_key(|(rank, _)| Reverse(rank.trailing_zeros()));
        for (_, condition) in order {
            self.settle(condition, meter)?;
        }
        let is_possible = |(subject, condition)| self.possible[&condition].then_some(subject);
        Ok(questions.into_iter().filter_map(is_possible).collect())
    }

    fn settle(&mut self, condition: Node, meter: &mut Meter) -> Result<(), Halt> {
        if !self.possible.contains_key(&condition)
            && let Some(&hint) = self.hints.get(&condition)
            && self.compiler.is_possible_nearby(hint, STEPS_NEARBY, meter)? == Some(true)
        {
            self.possible.insert(condition, true);
        }
        for shortcut in [Self::evaluate, Self::deduce, Self::look_nearby] {
            if !self.possible.contains_key(&condition) {
                shortcut(self, condition, meter)?;
            }
        }
        if self.possible.contains_key(&condition) {
            return Ok(());
        }
        let cone = self.compiler.cone(&[condition], meter)?;
        let found = decide::satisfy(&cone.circuit, &[(cone.roots[0], true), (cone.admissible, true)], meter)?;
        self.possible.insert(condition, found.is_some());
        if let Some(found) = found {
            self.state = self.compiler.base_state().with(self.instance.model(), &found.atoms);
            self.values = HashMap::new();
            self.evaluate(condition, meter)?;
        }
        Ok(())
    }

    fn look_nearby(&mut self, condition: Node, meter: &mut Meter) -> Result<(), Halt> {
        let known = self.compiler.is_possible_nearby(condition, STEPS_NEARBY, meter)?;
        self.possible.extend(known.map(|known| (condition, known)));
        Ok(())
    }

    /// Whatever below `root` holds in the last state found is possible.
    fn evaluate(&mut self, root: Node, meter: &mut Meter) -> Result<(), Halt> {
        let circuit = self.compiler.gates();
        for node in circuit.cone_above(&[root], |node| self.values.contains_key(&node)) {
            if self.values.contains_key(&node) {
                continue;
            }
            meter.tick(2 + circuit.operands(node).len())?;
            let mut operands = circuit.operands(node).iter().map(|operand| self.values[operand]);
            let holds = match circuit.gate(node) {
                Gate::Constant(value) => value,
                Gate::Input(Input::State(atom, holds)) => self.state.satisfies(self.instance.model(), atom) == holds,
                Gate::Input(_) => unreachable!("a condition on the state reads something else"),
                Gate::And => operands.all(|holds| holds),
                Gate::Or => operands.any(|holds| holds),
                Gate::Threshold { need, weights } => weight_of(operands, weights) >= need,
            };
            self.values.insert(node, holds);
            if holds {
                self.possible.insert(node, true);
            }
        }
        Ok(())
    }

    /// Settles the gates below `root` that their settled operands decide.
    fn deduce(&mut self, root: Node, meter: &mut Meter) -> Result<(), Halt> {
        let circuit = self.compiler.gates();
        for node in circuit.cone_above(&[root], |node| self.possible.contains_key(&node)) {
            if self.possible.contains_key(&node) {
                continue;
            }
            meter.tick(2 + circuit.operands(node).len())?;
            let known = || circuit.operands(node).iter().map(|operand| self.possible.get(operand).copied());
            let mut may_hold = known().map(|known| known != Some(false));
            let is_possible = match circuit.gate(node) {
                Gate::Or if known().any(|known| known == Some(true)) => Some(true),
                Gate::Or => (!may_hold.any(|may| may)).then_some(false),
                Gate::And => (!may_hold.all(|may| may)).then_some(false),
                Gate::Threshold { need, weights } => (weight_of(may_hold, weights) < need).then_some(false),
                Gate::Constant(_) | Gate::Input(_) => None,
            };
            self.possible.extend(is_possible.map(|is_possible| (node, is_possible)));
        }
        Ok(())
    }
}

fn weight_of(counts: impl Iterator<Item = bool>, weights: &[Weight]) -> Weight {
    counts.zip(weights).filter(|(counts, _)| *counts).map(|(_, weight)| weight).sum()
}
