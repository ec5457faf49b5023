//! Threads that leave the order of results as one thread would have it.

mod jobs;
mod turns;
mod worklist;

pub use jobs::{all_in_order, in_order};
pub(crate) use turns::{Producer, in_turns};
pub(crate) use worklist::{Worker, Worklist};
