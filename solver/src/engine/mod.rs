//! The engines. Each finds the minimal sets of a [`Core`]; the planner says which one runs.

pub(crate) mod bounded;
mod core;
pub(crate) mod counts;
pub(crate) mod sat;
pub(crate) mod search;
pub(crate) mod zdd;

pub(crate) use core::Core;
