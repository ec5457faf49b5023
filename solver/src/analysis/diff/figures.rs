//! The figures that have changed. They decide no verdict, since they change nobody's authority.

use authlens_grammar::figures::{Decimal, FigureKind};
use authlens_grammar::model::{ActorId, Model};

use super::{Pair, by_name};

pub struct FigureChange {
    /// On the new side.
    pub principal: ActorId,
    pub figures: Pair<Option<Decimal>>,
}

/// Among the principals of both sides, in the new side's order.
pub fn changed_figures(models: Pair<&Model>, kind: FigureKind) -> Vec<FigureChange> {
    if !models.old.figures.has(kind) && !models.new.figures.has(kind) {
        return Vec::new();
    }
    let classes = by_name(|side| models[side].classes.items().iter().map(|class| (class.name.text.as_str(), class)));
    let principals = classes.into_iter().filter_map(Pair::both).flat_map(|classes| {
        // An open class has figures only up to its least size.
        let least = classes.old.least.into_iter().chain(classes.new.least).min().unwrap_or(u32::MAX);
        classes.old.actors.clone().zip(classes.new.actors.clone()).take(least as usize)
    });
    let change = |(old, new)| {
        let figures =
            Pair { old: models.old.figures.of(kind, ActorId(old)), new: models.new.figures.of(kind, ActorId(new)) };
        (figures.old != figures.new).then_some(FigureChange { principal: ActorId(new), figures })
    };
    principals.filter_map(change).collect()
}
