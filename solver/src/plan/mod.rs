//! From a circuit to its minimal sets: reduce it, split it into modules, and pick an engine for each.
//! No other place picks an engine.

mod diagrams;
mod goal;
mod race;
mod restart;
mod schedule;
mod stateless;
#[cfg(test)]
mod tests;

pub use goal::Engine;
pub(crate) use goal::Goal;
pub(crate) use restart::{Way, first_to_finish};

use std::cell::Cell;

use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Node};
use crate::engine::Core;
use crate::engine::search::Search;
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily};
use crate::reduce::{Module, Modules, Quantifier, Quotient, caps, expand_votes, simplify};
use race::Winner;

const LARGE_CLASS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) engine: Engine,
    pub(crate) quantifier: Quantifier,
    /// Sets of more members may be left out.
    pub(crate) cap: u32,
}

pub(crate) struct Solution {
    pub(crate) families: SetFamilies,
    pub(crate) family: SetFamily,
    /// For [`Goal::Stream`], if a search suits the whole circuit: it stands in for the family, and stores no set.
    pub(crate) search: Option<Box<Search>>,
}

impl Plan {
    /// The minimal sets of `root`, whose members are numbered from 0 up to `members`.
    pub(crate) fn solve(
        self,
        circuit: &Circuit,
        root: Node,
        members: usize,
        goal: Goal,
        meter: &mut Meter,
    ) -> Result<Solution, Halt> {
        let wanted = if let Goal::First(wanted) = goal { wanted } else { usize::MAX };
        let families = SetFamilies::new(members, meter.budget()).for_first(wanted);
        let mut planner = Planner { plan: self, families, search: None };
        let leaves: Vec<SetFamily> = (0..members as u32).map(SetFamily::member).collect();
        let family = planner.modular(circuit.read_as().clone(), root, &leaves, goal, meter)?;
        Ok(Solution { families: planner.families, family, search: planner.search })
    }
}

struct Planner {
    /// Its cap is that of the module at hand.
    plan: Plan,
    families: SetFamilies,
    search: Option<Box<Search>>,
}

impl Planner {
    /// Each member of the circuit stands for the sets of its leaf.
    fn modular(
        &mut self,
        mut circuit: Circuit<Module>,
        root: Node,
        leaves: &[SetFamily],
        goal: Goal,
        meter: &mut Meter,
    ) -> Result<SetFamily, Halt> {
        let modules = meter.budget().timed("reduce", || {
            let root = simplify(&mut circuit, root, self.plan.quantifier, meter)?;
            Modules::expose(&mut circuit, root, meter)
        })?;
        let mut solved = vec![SetFamily::NONE; circuit.len()];
        let cone = circuit.cone(&[modules.root]);
        let caps = caps(&circuit, &cone, self.plan.cap, |member| self.families.min_size(leaves[member.index()]));
        let inner: Vec<Node> = cone.into_iter().filter(|&node| modules.contains(node)).collect();
        let is_one_core = inner.len() == leaves.len() + 1
            && inner[..leaves.len()].iter().all(|&node| circuit.as_member(node).is_some())
            && leaves.iter().all(|&leaf| leaf > SetFamily::EMPTY_SET);
        for node in inner {
            let operands = circuit.operands(node);
            let count = match circuit.gate(node) {
                Gate::Constant(value) => Some(usize::from(!value)),
                Gate::And => Some(operands.len()),
                Gate::Or => Some(1),
                Gate::Threshold { need, weights } if weights.iter().all(|&weight| weight == 1) => Some(need as usize),
                Gate::Threshold { .. } | Gate::Input(_) => None,
            };
            solved[node.index()] = if let Some(member) = circuit.as_member(node) {
                leaves[member.index()]
            } else if let Some(count) = count.filter(|_| operands.iter().all(|&operand| modules.contains(operand))) {
                let parts: Vec<SetFamily> = operands.iter().map(|operand| solved[operand.index()]).collect();
                self.families.choose(count, &parts, meter)?
            } else {
                let is_leaf = |inner: Node| inner != node && modules.contains(inner);
                let (core, root, leaves) = match is_one_core {
                    true => (std::mem::take(&mut circuit), node, leaves.to_vec()),
                    false => meter.budget().timed("reduce", || extract(&circuit, node, is_leaf, &solved)),
                };
                self.plan.cap = caps[node.index()];
                let goal = if goal == Goal::Stream && node != modules.root { Goal::Anything } else { goal };
                self.core(core, root, &leaves, goal, meter)?
            };
        }
        Ok(solved[modules.root.index()])
    }

    fn core(
        &mut self,
        mut circuit: Circuit<Module>,
        root: Node,
        leaves: &[SetFamily],
        goal: Goal,
        meter: &mut Meter,
    ) -> Result<SetFamily, Halt> {
        let (Plan { engine, quantifier, cap }, budget) = (self.plan, meter.budget());
        let root = expand_votes(&mut circuit, root, meter)?;
        // Tokens cost more than members in a threshold, so they must be far fewer. One large class does no harm.
        let has_exception = Cell::new(false);
        let is_worthwhile = |size, tokens| 2 * tokens <= size || size >= LARGE_CLASS && !has_exception.replace(true);
        let quotient = budget.timed("reduce", || Quotient::new(&circuit, &[root], is_worthwhile, meter))?;
        let core = Core::new(&quotient, leaves, quantifier, cap, &mut self.families, meter)?;
        match budget.timed("solve", || race::run(&core, (&circuit, root), (engine, goal), &mut self.families, meter))? {
            Winner::Solved(family) => Ok(family),
            Winner::Stateless(circuit, root) => self.modular(*circuit, root, leaves, goal, meter),
            Winner::Search(search) => {
                self.search = Some(search);
                Ok(SetFamily::NONE)
            }
        }
    }
}

/// The circuit of one module, in which each module inside it is a member, or a constant if it is one.
fn extract(
    circuit: &Circuit<Module>,
    module: Node,
    is_leaf: impl Fn(Node) -> bool,
    solved: &[SetFamily],
) -> (Circuit<Module>, Node, Vec<SetFamily>) {
    let mut cone = circuit.cone_above(&[module], &is_leaf);
    cone.sort_unstable();
    let (mut core, mut leaves) = (Circuit::default(), Vec::new());
    let copies = circuit.copy(&cone, &mut core, |node, core| {
        is_leaf(node).then(|| match solved[node.index()] {
            SetFamily::NONE => Node::FALSE,
            SetFamily::EMPTY_SET => Node::TRUE,
            family => {
                leaves.push(family);
                core.member(Module::new(leaves.len() - 1))
            }
        })
    });
    (core, copies.at(module), leaves)
}
