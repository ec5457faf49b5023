//! The SAT kernel: circuits as CNF, an incremental solver, and DRAT proofs.

mod alternatives;
mod cnf;
mod counting;
mod encoder;
mod refute;
mod solver;

pub(crate) use alternatives::Alternatives;
pub use cnf::Formula;
pub(crate) use cnf::Literal;
pub(crate) use encoder::Encoder;
#[cfg(test)]
pub(crate) use refute::refute;
pub(crate) use solver::{Assignment, Solver};
