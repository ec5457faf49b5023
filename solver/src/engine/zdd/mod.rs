//! Minimal sets as a zero-suppressed decision diagram, which can hold far more than can be listed.

mod levels;
mod order;

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::Core;
use crate::budget::Meter;
use crate::circuit::{Gate, Node, ThresholdFold, Weight};
use crate::dd::{Costs, Manager, ONE, Ref, ZERO};
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily};
use crate::order::Order as _;
use crate::reduce::{Quantifier, caps};
use levels::{Level, Levels};

pub(crate) use order::Order;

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
    levels: Levels,
    manager: Manager,
    costs: Costs,
    caps: Vec<u32>,
    values: Vec<Ref>,
    steps: u64,
    /// How many nodes of the cone have their value.
    done: usize,
    /// While it runs: what the meter would have read had nothing else run since its start.
    origin: u64,
    /// The steps spent until each gate, and each merge within one, was finished.
    milestones: Vec<u64>,
    /// The operands that the next node has yet to combine.
    unmerged: VecDeque<Ref>,
    /// Or, for a threshold, its operands and how far it has come.
    unfolded: Option<(Vec<Ref>, ThresholdFold<Ref>)>,
    /// The function without its state, and the minimal solutions of its nodes so far.
    solutions: Option<(Ref, Vec<Ref>)>,
}

impl<'c> Attempt<'c> {
    pub(crate) fn new(core: &'c Core<'c>, construction: Construction, order: Order) -> Self {
        let is_possible = construction == Construction::FromFunction || !core.circuit.reads_state(core.root);
        assert!(is_possible, "a diagram with state is built bottom up");
        let levels = Levels::new(core, &core.cone, &order::inputs(core.circuit, &core.cone, order));
        Attempt {
            core,
            construction,
            costs: Costs::new(
                levels.all.iter().map(|level| level.variable().map_or(0, |variable| variable.cost)).collect(),
            ),
            levels,
            caps: caps(core.circuit, &core.cone, core.cap, |token| core.variables[token.index()].cost),
            manager: Manager::new(),
            values: vec![ZERO; core.circuit.len()],
            steps: 0,
            milestones: Vec::new(),
            unmerged: VecDeque::new(),
            done: 0,
            origin: 0,
            unfolded: None,
            solutions: None,
        }
    }

    /// Whether the two would do exactly the same.
    pub(crate) fn repeats(&self, other: &Attempt) -> bool {
        self.construction == other.construction && self.levels.is_same(&other.levels)
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn milestones(&self) -> &[u64] {
        &self.milestones
    }

    pub(crate) fn run(&mut self, families: &mut SetFamilies, meter: &mut Meter) -> Result<SetFamily, Halt> {
        let stack = (256 << 10) + self.levels.all.len() * STACK_PER_LEVEL;
        self.origin = meter.used() - self.steps;
        let family = stacker::maybe_grow(stack, 2 * stack, || {
            while let Some(&node) = self.core.cone.get(self.done) {
                self.values[node.index()] = self.gate(node, meter)?;
                self.done += 1;
                self.milestones.push(meter.used() - self.origin);
            }
            let sets = match self.construction {
                // Above the cap, a set may seem minimal only because a smaller one was left out.
                Construction::BottomUp if self.core.is_capped() => {
                    self.manager.within(self.values[self.core.root.index()], self.core.cap, &mut self.costs, meter)?
                }
                Construction::BottomUp => self.values[self.core.root.index()],
                Construction::FromFunction => self.minimal_solutions(meter)?,
            };
            let mut exported = vec![SetFamily::NONE; sets.0 as usize + 2];
            exported[1] = SetFamily::EMPTY_SET;
            Ok(self.export(sets, &mut exported, families))
        });
        self.steps = meter.used() - self.origin;
        family
    }

    fn gate(&mut self, node: Node, meter: &mut Meter) -> Result<Ref, Halt> {
        let circuit = self.core.circuit;
        let operands = circuit.operands(node).iter().map(|operand| self.values[operand.index()]);
        match circuit.gate(node) {
            Gate::Constant(value) => Ok(if value { ONE } else { ZERO }),
            Gate::Input(input) => match self.levels.place(input) {
                (level, true) => self.manager.bdd(level, ZERO, ONE, meter),
                (level, false) => self.manager.bdd(level, ONE, ZERO, meter),
            },
            Gate::Threshold { need, weights } => {
                let (items, mut fold) = self.unfolded.take().unwrap_or_else(|| {
                    let mut items: Vec<(Ref, Weight)> = operands.zip(weights.iter().copied()).collect();
                    items.order_by_key(|item| self.manager.at(item.0).level);
                    let (items, weights): (Vec<Ref>, Vec<Weight>) = items.into_iter().unzip();
                    (items, ThresholdFold::new(need, &weights, [ZERO, ONE]))
                });
                let folded = fold.run(|position, with, without| {
                    meter.tick(4)?;
                    self.choose(items[position], with, without, meter)
                });
                folded.inspect_err(|_| self.unfolded = Some((items, fold)))
            }
            gate => {
                if self.unmerged.is_empty() {
                    let mut operands: Vec<Ref> = operands.collect();
                    // Neighbours are merged first, and in rounds, so that no large result is rebuilt for each.
                    operands.order_by_key(|&operand| Reverse(self.manager.at(operand).level));
                    self.unmerged = operands.into();
                }
                while let (Some(&left), Some(&right)) = (self.unmerged.front(), self.unmerged.get(1)) {
                    let merged =
                        if gate == Gate::And { self.and(left, right, meter)? } else { self.or(left, right, meter)? };
                    self.unmerged.drain(..2);
                    self.unmerged.push_back(merged);
                    self.milestones.push(meter.used() - self.origin);
                }
                Ok(self.unmerged.pop_front().expect("a gate has operands"))
            }
        }
    }

    /// `item` and `with`, or else `without`, where `without` implies `with`.
    fn choose(&mut self, item: Ref, with: Ref, without: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        let top = self.manager.at(item);
        let is_on_top = top.level < self.manager.at(with).level.min(self.manager.at(without).level);
        if self.construction == Construction::FromFunction && is_on_top && (top.low, top.high) == (ZERO, ONE) {
            return self.manager.bdd(top.level, without, with, meter);
        }
        let taken = self.and(item, with, meter)?;
        self.or(taken, without, meter)
    }

    fn and(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        match self.construction {
            Construction::FromFunction => self.manager.apply::<true>(f, g, meter),
            Construction::BottomUp if self.core.is_capped() => {
                let cap = self.caps[self.core.cone[self.done].index()];
                self.manager.join_within(f, g, cap, &mut self.costs, meter)
            }
            Construction::BottomUp => self.manager.join(f, g, meter),
        }
    }

    fn or(&mut self, f: Ref, g: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        match self.construction {
            Construction::FromFunction => self.manager.apply::<false>(f, g, meter),
            Construction::BottomUp => self.manager.union(f, g, meter),
        }
    }

    fn minimal_solutions(&mut self, meter: &mut Meter) -> Result<Ref, Halt> {
        let (levels, is_universal) = (&self.levels.all, self.core.quantifier == Quantifier::Forall);
        let has_state = levels.iter().any(|level| matches!(level, Level::State));
        let has_gating = levels.iter().any(|level| matches!(level, Level::Gating(_)));
        let (function, known) = match &mut self.solutions {
            Some(solutions) => solutions,
            empty => {
                let mut function = self.values[self.core.root.index()];
                let levels: Vec<_> = levels.iter().copied().map(Level::quantification).collect();
                if is_universal && (has_state || has_gating) {
                    function = self.manager.quantify::<true>(function, &levels, meter)?;
                } else if has_state {
                    function = self.manager.quantify::<false>(function, &levels, meter)?;
                }
                empty.insert((function, vec![ZERO; self.manager.len()]))
            }
        };
        self.manager.minimal_solutions(*function, is_universal || !has_gating, known, meter)
    }

    fn export(&self, sets: Ref, exported: &mut [SetFamily], families: &mut SetFamilies) -> SetFamily {
        let variable = |node: Ref| self.levels.all.get(self.manager.at(node).level as usize)?.variable();
        if sets > ONE && exported[sets.0 as usize] == SetFamily::NONE {
            let own = variable(sets).expect("the minimal sets hold no state");
            let branch = self.manager.at(sets);
            // The lower tokens of the class follow on every path, and add nothing.
            let mut high = branch.high;
            while variable(high).is_some_and(|next| next.class == own.class) {
                high = self.manager.at(high).high;
            }
            let (without, with) = (self.export(branch.low, exported, families), self.export(high, exported, families));
            exported[sets.0 as usize] = families.branch(own.factor, with, without);
        }
        exported[sets.0 as usize]
    }
}
