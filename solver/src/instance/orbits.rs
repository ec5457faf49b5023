//! The symmetry of a model beyond its cells: people who have names of their own, but whom no rule tells apart.

use std::ops::Range;

use authlens_grammar::model::{ActorId, ExprKind, Model, SetKind};
use hashbrown::HashMap;

use super::cells::Cells;
use crate::syntax::coalition;
use authlens_grammar::members::ActorSet;

/// The sets may cover this many cells for each of their runs, and for each cell. Past that, each cell stays alone.
const MOST_WORK: usize = 64;

/// An *orbit* is the cells that are alike, and in the same sets. Swapping two of its actors leaves the model as it is.
/// The members of a class share an orbit with no one else.
pub(crate) struct Orbits {
    /// For each cell, a position in `members`.
    of_cells: Vec<usize>,
    members: Vec<ActorSet>,
}

impl Orbits {
    pub(super) fn new(model: &Model, cells: &Cells, distinctions: &[ActorSet]) -> Self {
        let colours = colours(model, cells, distinctions).unwrap_or_else(|| (0..cells.len()).collect());
        let (mut positions, mut runs) = (HashMap::new(), Vec::<Vec<Range<u32>>>::new());
        let place = |(cell, colour)| {
            let position = *positions.entry(colour).or_insert(runs.len());
            runs.resize_with(runs.len().max(position + 1), Vec::new);
            runs[position].push(cells.actors(cell));
            position
        };
        let of_cells = colours.into_iter().enumerate().map(place).collect();
        Orbits { of_cells, members: runs.into_iter().map(ActorSet::from_ranges).collect() }
    }

    pub(super) fn number(&self, cell: usize) -> usize {
        self.of_cells[cell]
    }

    pub(super) fn members(&self, cell: usize) -> &ActorSet {
        &self.members[self.of_cells[cell]]
    }
}

/// Equal for the cells of one orbit. Each set gives new colours to the cells in it.
fn colours(model: &Model, cells: &Cells, distinctions: &[ActorSet]) -> Option<Vec<usize>> {
    let mut kinds = HashMap::new();
    let kind = |cell| {
        let id = model.class_of(ActorId(cells.actors(cell).start));
        let (class, next) = (&model.classes[id], kinds.len());
        *kinds.entry((class.is_role, class.when, (class.actors.len() > 1).then_some(id))).or_insert(next)
    };
    let mut colours: Vec<usize> = (0..cells.len()).map(kind).collect();
    // For each colour, the one that it last turned into.
    let mut successors = vec![0; kinds.len()];
    let mut work_left = MOST_WORK * cells.len();
    let mut split = |runs: &[Range<u32>]| {
        let first_new = successors.len();
        for run in runs.iter().filter(|run| !run.is_empty()) {
            let inside = cells.number(ActorId(run.start))..cells.number(ActorId(run.end - 1)) + 1;
            work_left = (work_left + MOST_WORK).checked_sub(inside.len())?;
            for colour in colours[inside].iter_mut().filter(|colour| **colour < first_new) {
                if successors[*colour] < first_new {
                    successors[*colour] = successors.len();
                    successors.push(0);
                }
                *colour = successors[*colour];
            }
        }
        Some(())
    };
    distinctions.iter().try_for_each(|set| split(set.ranges()))?;
    // The coalition of a claim is put into the circuit only once that is ground.
    let mut is_claimed = vec![false; model.sets.len()];
    model.assertions.items().iter().filter_map(|it| coalition(it.claim)).for_each(|set| is_claimed[set.index()] = true);
    for (_, set) in model.sets.iter().filter(|(id, _)| !is_claimed[id.index()]) {
        if let SetKind::Union { actors, .. } = &set.kind {
            split(actors)?;
        }
    }
    for expr in model.exprs.items() {
        if let ExprKind::Actor(actor) = expr.kind {
            split(ActorSet::single(actor).ranges())?;
        }
    }
    Some(colours)
}
