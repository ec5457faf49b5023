//! Changed figures as text.

use authlens_api::resolved::diff::{FigureChange, Pair, changed_figures};
use authlens_api::words::actor_label;
use authlens_grammar::Model;
use authlens_grammar::figures::FigureKind;

use super::list::listed;
use crate::text::risk::cost_text;

const MOST_CHANGES: usize = 3;

/// A line for each kind that has changed: `cost changes: alice 5 -> 3, bob none -> 4`.
pub(super) fn lines(models: Pair<&Model>) -> String {
    let shown = |change: &FigureChange| {
        let Pair { old, new } = change.figures.map(|figure| figure.map_or("none".to_owned(), cost_text));
        format!("{} {old} -> {new}", actor_label(models.new, change.principal))
    };
    let line = |kind: FigureKind| {
        let changes = changed_figures(models, kind);
        (!changes.is_empty())
            .then(|| format!("{} changes: {}\n", kind.keyword(), listed(changes.iter().map(shown), MOST_CHANGES)))
    };
    FigureKind::ALL.into_iter().filter_map(line).collect()
}
