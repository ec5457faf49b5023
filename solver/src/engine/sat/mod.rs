//! Minimal sets by repeated SAT calls: slow for each set, but it needs no structure and little memory.

mod enumeration;
mod finder;
mod ordered;
mod sampling;

pub(crate) use enumeration::Enumeration;
pub(crate) use ordered::smallest_sets;
