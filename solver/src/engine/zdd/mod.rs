//! Minimal sets as a zero-suppressed decision diagram, which can hold far more than can be listed.

mod antichains;
mod bdd;
mod kernel;
mod order;

use std::cmp::Reverse;

use hashbrown::HashMap;

pub(crate) use order::Order;

use super::Core;
use crate::budget::Meter;
use crate::circuit::{Gate, Input, Node, Weight, fold_threshold};
use crate::error::Halt;
use crate::family::{Families, Family};
use crate::reduce::Quantifier;
use antichains::Costs;
use kernel::{Kernel, ONE, Ref, ZERO};

/// The operations recurse once for each level, and nest up to three deep.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 4096 } else { 512 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Construction {
    /// Build the function, then take its minimal solutions. It wins on fault trees, and handles state.
    FromFunction,
    /// Keep only minimal sets at every gate. It wins where they are few and the function is not small,
    /// and it can leave out those above a cap.
    BottomUp,
}

/// One way of building a core's diagram. It can be run again after its steps ran out, and goes on.
pub(crate) struct Attempt<'c> {
    core: &'c Core<'c>,
    construction: Construction,
    levels: Vec<Input>,
    level_of: HashMap<Input, u32>,
    kernel: Kernel,
    costs: Costs,
    cone: Vec<Node>,
    values: Vec<Ref>,
    /// How many nodes of the cone have their value, and the operands that the next has yet to combine.
    done: usize,
    unmerged: Vec<Ref>,
    /// The function without its state, and the minimal solutions of its nodes so far.
    solutions: Option<(Ref, Vec<Ref>)>,
}

impl<'c> Attempt<'c> {
    pub(crate) fn new(core: &'c Core<'c>, construction: Construction, order: Order) -> Self {
        let levels = order::levels(core, order);
        let cost =
            |input: &Input| if let Input::Member(member) = input { core.variables[*member as usize].cost } else { 0 };
        Attempt {
            core,
            construction,
            level_of: levels.iter().copied().zip(0..).collect(),
            costs: Costs::new(levels.iter().map(cost).collect()),
            levels,
            kernel: Kernel::new(),
            cone: core.circuit.cone(&[core.root]),
            values: vec![ZERO; core.circuit.len()],
            done: 0,
            unmerged: Vec::new(),
            solutions: None,
        }
    }

    pub(crate) fn run(&mut self, families: &mut Families, meter: &mut Meter) -> Result<Family, Halt> {
        let stack = (256 << 10) + self.levels.len() * STACK_PER_LEVEL;
        stacker::maybe_grow(stack, 2 * stack, || {
            while let Some(&node) = self.cone.get(self.done) {
                self.values[node.index()] = self.gate(node, meter)?;
                self.done += 1;
            }
            let sets = match self.construction {
                Construction::BottomUp => self.values[self.core.root.index()],
                Construction::FromFunction => self.minimal_solutions(meter)?,
            };
            let mut exported = vec![Family::NONE; sets.0 as usize + 2];
            exported[1] = Family::EMPTY_SET;
            Ok(self.export(sets, &mut exported, families))
        })
    }

    fn gate(&mut self, node: Node, meter: &mut Meter) -> Result<Ref, Halt> {
        let circuit = self.core.circuit;
        let operands = circuit.operands(node).iter().map(|operand| self.values[operand.index()]);
        match circuit.gate(node) {
            Gate::Constant(value) => Ok(if value { ONE } else { ZERO }),
            Gate::Input(Input::State(atom, false)) => {
                self.kernel.bdd(self.level_of[&Input::State(atom, true)], ONE, ZERO, meter)
            }
            Gate::Input(input) => self.kernel.bdd(self.level_of[&input], ZERO, ONE, meter),
            Gate::Threshold { need, weights } => {
                let mut items: Vec<(Ref, Weight)> = operands.zip(weights.iter().copied()).collect();
                items.sort_by_key(|item| self.kernel.at(item.0).level);
                let weights: Vec<Weight> = items.iter().map(|item| item.1).collect();
                fold_threshold(need, &weights, [ZERO, ONE], |position, with, without| {
                    meter.tick(6)?;
                    self.choose(items[position].0, with, without, meter)
                })
            }
            gate => {
                if self.unmerged.is_empty() {
                    self.unmerged.extend(operands);
                    // The lowest go first, so that the others are mostly put on top of the result.
                    self.unmerged.sort_by_key(|&operand| (self.kernel.at(operand).level, Reverse(operand)));
                }
                while let [.., next, so_far] = self.unmerged[..] {
                    let merged =
                        if gate == Gate::And { self.and(next, so_far, meter)? } else { self.or(next, so_far, meter)? };
                    self.unmerged.truncate(self.unmerged.len() - 2);
                    self.unmerged.push(merged);
                }
                Ok(self.unmerged.pop().unwrap_or(ZERO))
            }
        }
    }

    /// `item` and `with`, or else `without`, where `without` implies `with`.
    fn choose(&mut self, item: Ref, with: Ref, without: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let top = self.kernel.at(item);
        let is_on_top = top.level < self.kernel.at(with).level.min(self.kernel.at(without).level);
        if self.construction == Construction::FromFunction && is_on_top && (top.low, top.high) == (ZERO, ONE) {
            return self.kernel.bdd(top.level, without, with, meter);
        }
        let taken = self.and(item, with, meter)?;
        self.or(taken, without, meter)
    }

    fn and(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        match self.construction {
            Construction::FromFunction => self.kernel.apply::<true>(f, g, meter),
            Construction::BottomUp if self.core.is_capped() => {
                self.kernel.join_within(f, g, self.core.cap, &mut self.costs, meter)
            }
            Construction::BottomUp => self.kernel.join(f, g, meter),
        }
    }

    fn or(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        match self.construction {
            Construction::FromFunction => self.kernel.apply::<false>(f, g, meter),
            Construction::BottomUp => self.kernel.union(f, g, meter),
        }
    }

    fn minimal_solutions(&mut self, meter: &mut Meter) -> Result<Ref, Halt> {
        let (function, known) = match &mut self.solutions {
            Some(solutions) => solutions,
            empty => {
                let mut function = self.values[self.core.root.index()];
                let is_state: Vec<bool> = self.levels.iter().map(|input| matches!(input, Input::State(..))).collect();
                if is_state.contains(&true) {
                    function = match self.core.quantifier {
                        Quantifier::Exists => self.kernel.quantify::<false>(function, &is_state, meter)?,
                        Quantifier::Forall => self.kernel.quantify::<true>(function, &is_state, meter)?,
                    };
                }
                empty.insert((function, vec![ZERO; self.kernel.len()]))
            }
        };
        self.kernel.minimal_solutions(*function, known, meter)
    }

    fn export(&self, sets: Ref, exported: &mut [Family], families: &mut Families) -> Family {
        let variable = |node: Ref| match self.levels.get(self.kernel.at(node).level as usize) {
            Some(Input::Member(member)) => Some(self.core.variables[*member as usize]),
            _ => None,
        };
        if let (Family::NONE, Some(own)) = (exported[sets.0 as usize], variable(sets)) {
            let branch = self.kernel.at(sets);
            // The lower tokens of the class follow on every path, and add nothing.
            let mut high = branch.high;
            while variable(high).is_some_and(|next| next.class == own.class) {
                high = self.kernel.at(high).high;
            }
            let (without, with) = (self.export(branch.low, exported, families), self.export(high, exported, families));
            exported[sets.0 as usize] = families.branch(own.factor, with, without);
        }
        exported[sets.0 as usize]
    }
}
