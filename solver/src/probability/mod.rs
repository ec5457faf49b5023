//! The exact probability of a monotone function of independent members, and the same with each member fixed. It knows
//! no model.
//!
//! Nothing here subtracts. An event carries the probability that it occurs and the probability that it does not, and
//! every result is a sum of products of those, so its relative error stays near that of one rounding.

mod counter;
mod diagram;
mod events;
mod number;
mod ranges;

pub(crate) use diagram::Diagram;
pub(crate) use events::{Class, Event, Events};
pub use number::Probability;
pub(crate) use number::Sides;
