//! Orders of sets, other than by size.

use authlens_grammar::figures::FigureKind;
use authlens_solver::Kind;

/// What to put sets in order of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum By {
    /// The sum of their members' `cost`, the least first.
    Cost,
    /// The product of their members' `chance`, or for blockers of their `absence`, the greatest first.
    Chance,
}

/// The figure that puts sets of this kind in order.
pub fn figure_for(by: By, kind: Kind) -> FigureKind {
    match (by, kind) {
        (By::Cost, _) => FigureKind::Cost,
        (By::Chance, Kind::Coalitions) => FigureKind::Chance,
        (By::Chance, Kind::Blockers | Kind::WorstStateBlockers) => FigureKind::Absence,
    }
}
