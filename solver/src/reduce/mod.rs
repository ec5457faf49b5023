//! Changes to a circuit that keep its minimal sets and make them cheaper to find.

mod absorb;
mod caps;
mod dominators;
mod factor;
mod merge;
mod module;
mod modules;
mod symmetry;
mod terms;
mod twins;

pub(crate) use caps::caps;
pub(crate) use merge::simplify;
pub(crate) use module::Module;
pub(crate) use modules::Modules;
pub(crate) use symmetry::{Quotient, Token};
pub(crate) use terms::expand_votes;
pub(crate) use twins::twins;

/// What a set must achieve about the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    /// The circuit holds in some state: coalitions.
    Exists,
    /// It holds in every state: blockers, on the dual circuit.
    Forall,
}
