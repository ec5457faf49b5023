//! One way of building a core's diagram, gate by gate.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::agenda::Agenda;
use super::function::{self, Function};
use super::levels::{Level, Levels};
use super::order::{self, Order};
use super::terms::Terms;
use crate::budget::Meter;
use crate::circuit::{Gate, Node, ThresholdFold, Weight};
use crate::dd::{Branch, Costs, Manager, ONE, Quantification, Ref, ZERO};
use crate::engine::core::{Core, flat_members};
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily};
use crate::order::Order as _;
use crate::reduce::{Quantifier, caps};

/// The operations recurse once for each level, and nest up to three deep.
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 4096 } else { 512 };

/// Fewer nodes than this fit in the processor's cache. Tests collect often, since their diagrams are small.
const FIRST_COLLECTION: usize = if cfg!(test) { 16 } else { 1 << 19 };
const GROWTH_BETWEEN_COLLECTIONS: usize = 3;
const MILESTONES_IN_TERMS: f64 = 32.0;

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
    agenda: &'c Agenda,
    construction: Construction,
    levels: Levels,
    manager: Manager,
    costs: Costs,
    caps: Vec<u32>,
    values: Vec<Ref>,
    steps: u64,
    /// How many nodes of the agenda have their value.
    done: usize,
    /// While it runs: what the meter would have read had nothing else run since its start.
    origin: u64,
    /// The steps spent until each gate, and each merge within one, was finished.
    milestones: Vec<u64>,
    /// The operands that the next node has yet to combine.
    unmerged: VecDeque<Ref>,
    /// Or, for a threshold, its operands and how far it has come.
    unfolded: Option<(Vec<Ref>, ThresholdFold<Ref>)>,
    /// Or its flat operands, and how many milestones they have passed.
    unjoined: Option<(Terms, usize)>,
    term_nodes: Option<usize>,
    /// Each node's lowest level, once a threshold has asked.
    deepest: Vec<u32>,
    collect_at: usize,
    /// The minimal sets, or the function if that is all that is wanted.
    result: Ref,
    /// The function without its state, and the minimal solutions of its nodes so far.
    solutions: Option<(Ref, Vec<Ref>)>,
}

impl<'c> Attempt<'c> {
    pub(crate) fn new(core: &'c Core<'c>, agenda: &'c Agenda, construction: Construction, order: Order) -> Self {
        let is_possible = construction == Construction::FromFunction || !core.circuit.reads_state(core.root);
        assert!(is_possible, "a diagram with state is built bottom up");
        let levels = Levels::new(core, &core.cone, &order::inputs(core, order));
        Attempt {
            core,
            agenda,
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
            unjoined: None,
            term_nodes: None,
            deepest: Vec::new(),
            collect_at: FIRST_COLLECTION,
            result: ZERO,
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

    /// Whether it has met flat operands that share most of their nodes. It is then likely to finish soon.
    pub(crate) fn has_regular_terms(&self) -> bool {
        const LEAST_SHARING: usize = 16;
        self.term_nodes.is_some_and(|nodes| nodes * LEAST_SHARING <= self.core.size)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.manager.bytes()
    }

    /// Builds the diagram of the minimal sets, or of the function.
    pub(crate) fn run(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        self.origin = meter.used().wrapping_sub(self.steps);
        let built = with_stack_for(self.levels.all.len(), || {
            while let Some(&node) = self.agenda.nodes.get(self.done) {
                meter.tick(1)?;
                self.values[node.index()] = self.gate(node, meter)?;
                self.done += 1;
                self.pass_milestone(meter);
                self.collect_garbage(meter)?;
            }
            let root = self.values[self.core.root.index()];
            self.result = match self.construction {
                _ if !self.core.wants_sets => self.in_some_state(root, meter)?,
                // Above the cap, a set may seem minimal only because a smaller one was left out.
                Construction::BottomUp if self.core.is_capped() => {
                    self.manager.within(root, self.core.cap, &mut self.costs, meter)?
                }
                Construction::BottomUp => root,
                Construction::FromFunction => self.minimal_solutions(meter)?,
            };
            Ok(())
        });
        self.steps = meter.used().wrapping_sub(self.origin);
        built
    }

    /// The family of a run that has ended.
    pub(crate) fn finish(mut self, families: &mut SetFamilies, meter: &mut Meter) -> Result<SetFamily, Halt> {
        self.solutions = None;
        self.manager.seal();
        meter.reserve(self.result.0 as usize * size_of::<SetFamily>())?;
        let mut exported = vec![SetFamily::NONE; self.result.0 as usize + 2];
        exported[1] = SetFamily::EMPTY_SET;
        with_stack_for(self.levels.all.len(), || self.export(self.result, &mut exported, families, meter))
    }

    /// The function of a run that has ended.
    pub(crate) fn into_function(mut self, meter: &mut Meter) -> Result<Function, Halt> {
        self.manager.seal();
        function::export(&self.manager, &self.levels, self.result, meter)
    }

    fn in_some_state(&mut self, function: Ref, meter: &mut Meter) -> Result<Ref, Halt> {
        if !self.core.circuit.reads_state(self.core.root) {
            return Ok(function);
        }
        let levels = self.quantifications(Quantifier::Exists);
        self.manager.quantify::<false>(function, &levels, meter)
    }

    fn pass_milestone(&mut self, meter: &Meter) {
        self.milestones.push(meter.used().wrapping_sub(self.origin));
    }

    /// Only between operations, when every diagram that is still needed is a value or waits to be merged.
    fn collect_garbage(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let before = self.manager.len();
        if before < self.collect_at {
            return Ok(());
        }
        let (done, is_merging) = (self.done, !self.unmerged.is_empty());
        let values = self.values.iter_mut().zip(&self.agenda.last_read);
        let needed = values.filter(|(_, last_read)| **last_read >= done + usize::from(is_merging));
        let mut roots: Vec<&mut Ref> = needed.map(|(value, _)| value).chain(&mut self.unmerged).collect();
        self.manager.collect(&mut roots, meter)?;
        self.costs.forget();
        self.collect_at = (GROWTH_BETWEEN_COLLECTIONS * self.manager.len()).max(self.collect_at).max(self.values.len());
        meter.tick(before / 4)
    }

    fn gate(&mut self, node: Node, meter: &mut Meter) -> Result<Ref, Halt> {
        match self.core.circuit.gate(node) {
            Gate::Constant(value) => Ok(if value { ONE } else { ZERO }),
            Gate::Input(input) => match self.levels.place(input) {
                (level, true) => self.manager.bdd(level, ZERO, ONE, meter),
                (level, false) => self.manager.bdd(level, ONE, ZERO, meter),
            },
            Gate::Threshold { need, weights } => {
                let (items, mut fold) = self.unfolded.take().unwrap_or_else(|| self.fold(node, need, weights));
                let folded = fold.run(|position, with, without| {
                    meter.tick(4)?;
                    self.choose(items[position], with, without, meter)
                });
                folded.inspect_err(|_| self.unfolded = Some((items, fold)))
            }
            gate => self.merge(node, gate == Gate::And, meter),
        }
    }

    /// An item goes above those that reach further down, so that joining it touches little of their result.
    fn fold(&mut self, node: Node, need: Weight, weights: &[Weight]) -> (Vec<Ref>, ThresholdFold<Ref>) {
        let circuit = self.core.circuit;
        if self.deepest.is_empty() {
            self.deepest = self.levels.deepest(self.core);
        }
        let mut items: Vec<(Node, Weight)> =
            circuit.operands(node).iter().copied().zip(weights.iter().copied()).collect();
        items.order_by_key(|item| (self.deepest[item.0.index()], item.0));
        let (nodes, weights): (Vec<Node>, Vec<Weight>) = items.into_iter().unzip();
        let fold = ThresholdFold::new(need, &weights, [ZERO, ONE]);
        let fold = fold.with_implications(|position| circuit.plainly_implies(nodes[position], nodes[position - 1]));
        (nodes.iter().map(|node| self.values[node.index()]).collect(), fold)
    }

    fn merge(&mut self, node: Node, is_and: bool, meter: &mut Meter) -> Result<Ref, Halt> {
        if self.unmerged.is_empty() {
            if !is_and && node == self.core.root {
                self.remove_state_of_alternatives(meter)?;
            }
            let takes_terms = self.agenda.takes_terms[node.index()];
            let mut operands = Vec::from_iter(takes_terms.then(|| self.terms(node, is_and, meter)).transpose()?);
            let others =
                self.core.circuit.operands(node).iter().filter(|&&it| !(takes_terms && self.core.is_flat(node, it)));
            operands.extend(others.map(|operand| self.values[operand.index()]));
            // Neighbours are merged first, and in rounds, so that no large result is rebuilt for each.
            operands.order_by_key(|&operand| Reverse(self.manager.at(operand).level));
            self.unmerged = operands.into();
        }
        while let (Some(&left), Some(&right)) = (self.unmerged.front(), self.unmerged.get(1)) {
            let merged = if is_and { self.and(left, right, meter)? } else { self.or(left, right, meter)? };
            self.unmerged.drain(..2);
            self.unmerged.push_back(merged);
            self.pass_milestone(meter);
            self.collect_garbage(meter)?;
        }
        Ok(self.unmerged.pop_front().expect("a gate has operands"))
    }

    /// Some state meets the root's `or` if some state meets one of its operands, and those are far smaller without it.
    fn remove_state_of_alternatives(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let Core { circuit, root, .. } = *self.core;
        if self.core.wants_sets && self.core.quantifier == Quantifier::Exists && circuit.reads_state(root) {
            // The gating members are kept, as in `minimal_solutions`.
            let levels = self.quantifications(Quantifier::Forall);
            for operand in circuit.operands(root).iter().filter(|&&operand| circuit.reads_state(operand)) {
                let value = &mut self.values[operand.index()];
                *value = self.manager.quantify::<false>(*value, &levels, meter)?;
            }
        }
        Ok(())
    }

    fn quantifications(&self, quantifier: Quantifier) -> Vec<Quantification> {
        self.levels.all.iter().map(|level| level.quantification(quantifier)).collect()
    }

    /// The flat operands of a gate, together.
    fn terms(&mut self, node: Node, is_and: bool, meter: &mut Meter) -> Result<Ref, Halt> {
        let (core, mut setup) = (self.core, 0);
        let (mut terms, mut passed) = match self.unjoined.take() {
            Some(unjoined) => unjoined,
            None => {
                let (mut levels, mut ends) = (Vec::new(), Vec::new());
                for operand in core.circuit.operands(node).iter().filter(|&&operand| core.is_flat(node, operand)) {
                    levels.extend(
                        flat_members(core.circuit, operand).iter().map(|&member| self.levels.of_member(core, member)),
                    );
                    ends.push(levels.len());
                }
                setup = levels.len() / 2 + 4 * ends.len();
                meter.reserve(48 * ends.len())?;
                (Terms::new(levels, &ends, if is_and { [ONE, ZERO] } else { [ZERO, ONE] }, meter)?, 0)
            }
        };
        self.term_nodes = Some(terms.nodes());
        let joined = meter.tick(setup).and_then(|()| {
            while let Some(sides) = terms.next() {
                meter.tick(1)?;
                terms.record(self.join_terms(sides, is_and, meter)?);
                while passed < (terms.progress() * MILESTONES_IN_TERMS) as usize {
                    passed += 1;
                    self.pass_milestone(meter);
                }
            }
            Ok(terms.result())
        });
        joined.inspect_err(|_| self.unjoined = Some((terms, passed)))
    }

    /// From the result for the terms without a level, and that for the rest of the terms with it.
    fn join_terms(
        &mut self,
        Branch { level, low, high }: Branch,
        is_and: bool,
        meter: &mut Meter,
    ) -> Result<Ref, Halt> {
        match (self.construction, is_and) {
            (Construction::FromFunction, true) => {
                let both = self.and(low, high, meter)?;
                self.manager.bdd(level, both, low, meter)
            }
            (Construction::FromFunction, false) => {
                let either = self.or(low, high, meter)?;
                self.manager.bdd(level, low, either, meter)
            }
            (Construction::BottomUp, true) => {
                let both = self.and(low, high, meter)?;
                let with = self.manager.non_supersets(low, both, meter)?;
                self.manager.zdd(level, both, with, meter)
            }
            (Construction::BottomUp, false) => {
                let with = self.manager.non_supersets(high, low, meter)?;
                self.manager.zdd(level, low, with, meter)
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
                let cap = self.caps[self.agenda.nodes[self.done].index()];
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
                // For some state, a gating member is kept as it is: the minimal solutions are the same.
                let levels: Vec<_> = levels.iter().map(|level| level.quantification(Quantifier::Forall)).collect();
                if is_universal && (has_state || has_gating) {
                    function = self.manager.quantify::<true>(function, &levels, meter)?;
                } else if has_state {
                    function = self.manager.quantify::<false>(function, &levels, meter)?;
                }
                meter.reserve(function.0 as usize * size_of::<Ref>())?;
                empty.insert((function, vec![ZERO; function.0 as usize + 1]))
            }
        };
        self.manager.minimal_solutions(*function, is_universal || !has_gating, known, meter)
    }

    fn export(
        &self,
        sets: Ref,
        exported: &mut [SetFamily],
        families: &mut SetFamilies,
        meter: &mut Meter,
    ) -> Result<SetFamily, Halt> {
        let variable = |node: Ref| self.levels.all.get(self.manager.at(node).level as usize)?.variable();
        if sets > ONE && exported[sets.0 as usize] == SetFamily::NONE {
            meter.tick(1)?;
            let own = variable(sets).expect("the minimal sets hold no state");
            let branch = self.manager.at(sets);
            // The lower tokens of the class follow on every path, and add nothing.
            let mut high = branch.high;
            while variable(high).is_some_and(|next| next.class == own.class) {
                high = self.manager.at(high).high;
            }
            let without = self.export(branch.low, exported, families, meter)?;
            let with = self.export(high, exported, families, meter)?;
            exported[sets.0 as usize] = families.branch(own.factor, with, without);
        }
        Ok(exported[sets.0 as usize])
    }
}

fn with_stack_for<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    let stack = (256 << 10) + levels * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, 2 * stack, work)
}
