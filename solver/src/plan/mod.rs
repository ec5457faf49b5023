//! From a circuit to its minimal sets: reduce it, split it into modules, and pick an engine for each.
//! No other place picks an engine.

mod diagrams;
mod events;
mod goal;
mod modular;
mod race;
mod restart;
mod schedule;
mod stateless;
#[cfg(test)]
mod tests;

pub(crate) use events::events;
pub use goal::Engine;
pub(crate) use goal::Goal;
pub(crate) use restart::{Way, first_to_finish};

use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::engine::Core;
use crate::engine::search::Search;
use crate::error::Halt;
use crate::family::{SetFamilies, SetFamily};
use crate::reduce::{Module, Quantifier, caps, expand_votes};
use modular::{Solved, Task};
use race::Winner;

impl Solved for SetFamily {
    const FALSE: Self = SetFamily::NONE;
    const TRUE: Self = SetFamily::EMPTY_SET;
}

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
        let modules = modular::reduce(&mut circuit, root, self.plan.quantifier, meter)?;
        let cone = circuit.cone(&[modules.root]);
        let caps = caps(&circuit, &cone, self.plan.cap, |member| self.families.min_size(leaves[member.index()]));
        modular::solve(circuit, (&modules, cone), leaves, meter, |task, meter| match task {
            Task::Choose(count, parts) => self.families.choose(count, parts, meter),
            Task::Core { module, circuit, root, leaves } => {
                self.plan.cap = caps[module.index()];
                let goal = if goal == Goal::Stream && module != modules.root { Goal::Anything } else { goal };
                self.core(*circuit, root, leaves, goal, meter)
            }
        })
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
        let quotient = modular::quotient(&circuit, root, meter)?;
        let core = Core::new(&quotient, leaves, quantifier, cap, &mut self.families, meter)?;
        match budget.timed("solve", || race::run(&core, (&circuit, root), (engine, goal), &mut self.families, meter))? {
            Winner::Solved(family) => Ok(family),
            Winner::Stateless(circuit, root) => self.modular(*circuit, root, leaves, goal, meter),
            Winner::Function(_) => unreachable!("a race for sets has found a function"),
            Winner::Search(search) => {
                self.search = Some(search);
                Ok(SetFamily::NONE)
            }
        }
    }
}
