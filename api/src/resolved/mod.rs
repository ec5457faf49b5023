//! Questions whose names are resolved to ids, for callers that ask many under one budget, such as the command.
//! The library's types, which take names, are built on these.

mod comparison;
mod decision;
mod fault;
pub mod finding;
mod names;
mod order;
mod question;
mod risks;
mod runner;
mod selection;
mod split;
mod survey;

pub use authlens_solver::{
    ActorSet, Analysis, Budget, Cancel, Constraint, Counterexample, Counts, Engine, Error, Kind, Listing, Measures,
    Obligation, Pattern, Query, Reach, Scenario, Search, Sizes, State, Stats, Stopped, Verdict, Violation, Witness,
    Witnesses, WorstState, WorstStateSearch, all_in_order, diff, explain, export, fix, in_order, lint, read_members,
};
pub use authlens_solver::{Band, BandViews, Overview};
pub use authlens_solver::{Cheapest, Importance, Likelihood, Probability, Ranked, Risk, RiskSearch, Total, figures_of};
pub use comparison::{Comparison, comparable, smallest_stopped};
pub use decision::{Decision, decisions, left_out, obligation};
pub use fault::{Cutoff, Fault};
pub use names::Directory;
pub use order::{By, figure_for};
pub use question::Question;
pub use risks::{Assessment, assessments};
pub use runner::{Configured, Runner, Validated, one_at_a_time};
pub use selection::{Selection, select};
pub use split::{Split, splits};
pub use survey::{Profile, Survey, measures};

/// Patterns are held in memory: a million, or more if the memory limit has room for them.
pub fn most_patterns(memory_limit: Option<u64>) -> usize {
    const BYTES_PER_PATTERN: u64 = 1 << 10;
    usize::try_from(memory_limit.unwrap_or(0) / BYTES_PER_PATTERN).unwrap_or(usize::MAX).max(1_000_000)
}

/// Reads files from the disk, and `std/` from the embedded library.
pub fn disk_loader() -> authlens_grammar::DiskLoader {
    authlens_grammar::DiskLoader::new(authlens_stdlib::source, authlens_stdlib::NAMES)
}
