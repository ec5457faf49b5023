//! Minimal sets as a zero-suppressed decision diagram, which can hold far more than can be listed.

mod agenda;
mod attempt;
mod function;
mod levels;
mod order;
mod terms;

pub(crate) use agenda::Agenda;
pub(crate) use attempt::{Attempt, Construction};
pub(crate) use function::Function;
pub(crate) use levels::is_state_gated;
pub(crate) use order::Order;
