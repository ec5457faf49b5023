//! The controls over each actor.

use authlens_grammar::model::{ActorId, ControlId, Model};
use hashbrown::{HashMap, HashSet};

use super::{Membership, NO_LOCALS};
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;
use authlens_grammar::members::ActorSet;

/// An interval index of the controls' own sets.
pub(crate) struct Controls {
    /// Ascending from 0: the numbers at which some control's set starts or stops.
    edges: Vec<u32>,
    /// For each edge, the controls over the actors from there to the next, in declaration order.
    over: Vec<Vec<ControlId>>,
    controlled: ActorSet,
}

impl Controls {
    pub(crate) fn new(model: &Model, membership: &Membership, meter: &mut Meter) -> Result<Self, Halt> {
        let (mut runs, mut bindings) = (Vec::new(), HashMap::<_, HashSet<Box<[u32]>>>::new());
        for (id, control) in model.controls.iter() {
            if let Some((binders, binding)) = control.binding.as_ref().filter(|_| membership.has_deleted_rows()) {
                if !bindings.contains_key(binders) {
                    let left = membership.read(model, meter, |reader| reader.bindings(*binders))?;
                    bindings.insert(*binders, left.chunks(binding.len()).map(Box::from).collect());
                }
                if !bindings[binders].contains(binding) {
                    continue;
                }
            }
            runs.extend(
                membership.of(model, control.over, NO_LOCALS, meter)?.ranges().iter().map(|run| (run.clone(), id)),
            );
        }
        let mut edges: Vec<u32> = runs.iter().flat_map(|(run, _)| [run.start, run.end]).chain([0]).collect();
        edges.order();
        edges.dedup();
        let mut over = vec![Vec::new(); edges.len()];
        for (run, id) in &runs {
            let [first, end] = [run.start, run.end].map(|actor| edges.partition_point(|&edge| edge < actor));
            meter.tick(end - first)?;
            over[first..end].iter_mut().for_each(|controls| controls.push(*id));
        }
        Ok(Controls { edges, over, controlled: ActorSet::from_ranges(runs.into_iter().map(|(run, _)| run)) })
    }

    /// The actors that have a control over them.
    pub(crate) fn controlled(&self) -> &ActorSet {
        &self.controlled
    }

    pub(crate) fn over(&self, actor: ActorId) -> &[ControlId] {
        &self.over[self.edges_up_to(actor.0) - 1]
    }

    /// The first number after `position` at which the controls may change.
    pub(crate) fn next_edge(&self, position: u32) -> u32 {
        self.edges.get(self.edges_up_to(position)).copied().unwrap_or(u32::MAX)
    }

    fn edges_up_to(&self, position: u32) -> usize {
        self.edges.partition_point(|&edge| edge <= position)
    }
}
