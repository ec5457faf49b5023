//! The symmetry of a model. The plain evaluator must not rely on it.

use std::ops::Range;

use authlens_grammar::model::{ActorId, ExprKind, Model, SetKind};
use bitvec::bitvec;

use authlens_grammar::members::ActorSet;

/// A *cell* is a run of actors that the model's text never tells apart: every set that it names holds
/// all of a cell or none. Swapping two actors of a cell therefore leaves the model as it is.
pub(crate) struct Cells {
    /// The first actor of each cell, and then the number of actors.
    starts: Vec<u32>,
}

impl Cells {
    pub(super) fn new(model: &Model, distinctions: &[ActorSet]) -> Self {
        let mut is_start = bitvec![0; model.actor_count() as usize + 1];
        let mut cut = |range: &Range<u32>| {
            is_start.set(range.start as usize, true);
            is_start.set(range.end as usize, true);
        };
        model.classes.items().iter().for_each(|class| cut(&class.actors));
        if model.classes.len() < model.actor_count() as usize {
            distinctions.iter().flat_map(ActorSet::ranges).for_each(&mut cut);
            for set in model.sets.items() {
                if let SetKind::Union { actors, .. } = &set.kind {
                    actors.iter().for_each(&mut cut);
                }
            }
            for expr in model.exprs.items() {
                if let ExprKind::Actor(actor) = expr.kind {
                    cut(&(actor.0..actor.0 + 1));
                }
            }
        }
        Cells { starts: is_start.iter_ones().map(|start| start as u32).collect() }
    }

    pub(crate) fn containing(&self, actor: ActorId) -> Range<u32> {
        self.actors(self.number(actor))
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub(super) fn number(&self, actor: ActorId) -> usize {
        self.starts.partition_point(|&start| start <= actor.0) - 1
    }

    pub(super) fn actors(&self, cell: usize) -> Range<u32> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// The runs of `set`, cut wherever a cell ends.
    pub(crate) fn split(&self, set: &ActorSet) -> impl Iterator<Item = Range<u32>> {
        set.split(|start| self.containing(ActorId(start)).end)
    }

    /// `set`, cut into runs that neither the model nor any of `named` tells apart.
    pub(crate) fn interchangeable<'s>(
        &self,
        set: &ActorSet,
        named: impl Iterator<Item = &'s ActorSet> + Clone,
    ) -> Vec<Range<u32>> {
        let cell_end = |start| self.containing(ActorId(start)).end;
        set.split(|start| named.clone().map(|named| named.next_edge(start)).fold(cell_end(start), u32::min)).collect()
    }
}
