//! Turns a checked model into answers. It reads no files and prints nothing.
//!
//! Internal to `authlens`: use that crate, since this one may change in any release.
//!
//! ```text
//! Model -> compile -> Circuit -> reduce -> plan -> engine -> SetFamily -> analysis
//!                        \-> decide (claims, witnesses) -> check (recheck) -^
//! ```
//!
//! The engines and `decide` rest on three kernels that know no model: `sat`, `dd` and `bitset`.

// A broken invariant must stop the run, and the API reports the panic as an internal error. No input may reach one.
#![allow(clippy::expect_used)]

mod analysis;
mod bitset;
mod budget;
mod check;
mod circuit;
mod claim;
mod compile;
mod constraint;
mod dd;
mod decide;
mod engine;
mod error;
mod family;
mod instance;
mod integers;
mod order;
mod parallel;
mod plan;
mod probability;
mod random;
mod reduce;
mod runs;
mod sat;
mod state;
mod syntax;
mod validate;

pub use analysis::{
    Analyses, Analysis, Counterexample, Kind, Listing, Measures, Obligation, Query, Reach, Render, Search, Sets,
    Vacuity, Verdict, Violation, Witness, Witnesses, measure,
};
pub use analysis::{Band, BandViews, Overview};
pub use analysis::{Cheapest, Importance, Likelihood, Ranked, Risk, RiskSearch, Total, figures_of};
pub use analysis::{Sizes, WorstState, WorstStateSearch, with_sizes_as_states};
pub use analysis::{certificate, diff, explain, export, fix, lint};
pub use budget::{Budget, Cancel, Stats};
pub use claim::varied_attributes;
pub use constraint::Constraint;
pub use error::{Error, Stopped};
pub use family::{Counts, Pattern};
pub use instance::{ActorSet, Scenario, read_members};
pub use parallel::{all_in_order, in_order};
pub use plan::Engine;
pub use probability::Probability;
pub use state::State;
pub use validate::validate;

/// Runs `step` with room on the stack. Every recursion whose depth follows the input goes through here.
#[inline]
fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
