//! Keeps an explanation quick and short on a huge class: one member speaks for all whom nothing tells apart.

use std::ops::Range;

use authlens_grammar::model::ActorId;

use crate::budget::Meter;
use crate::check::{Evaluator, Scope, Situation};
use crate::instance::{ActorSet, Instance, local_sets};

/// `actors` in runs that neither the model, the store, the coalition nor a name in scope tells apart.
pub(super) fn interchangeable(
    instance: &Instance,
    actors: &ActorSet,
    coalition: &ActorSet,
    scope: &Scope,
) -> Vec<Range<u32>> {
    instance.cells.interchangeable(actors, local_sets(&scope.locals).chain([coalition]).chain(instance.stored_groups()))
}

/// The plain evaluator, with a `some` that tries the first of each such run.
pub(super) fn evaluator<'e, 'b>(situation: Situation<'e>, meter: &'e mut Meter<'b>) -> Evaluator<'e, 'b> {
    Evaluator::new(situation, meter).trying_only(move |acting, scope| {
        let runs = interchangeable(situation.values.instance, acting, situation.coalition, scope);
        runs.iter().map(|run| ActorId(run.start)).collect()
    })
}
