//! What was known when a budget ran out.

use crate::diff::Diff;
use crate::explanation::Explanation;
use crate::fix::Repair;
use crate::sets::Coalition;

/// The answer so far, which [`Error::partial`](crate::Error::partial) gives. What it says is true, but not all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Partial {
    /// Some of the minimal sets that a query with a `limit` asked for.
    Sets(Vec<Coalition>),
    /// What stops a coalition, without the members to add.
    Explanation(Explanation),
    /// The fixes found so far, each proved and minimal.
    Repair(Repair),
    /// The changes found so far. The other outcomes and claims may have changed too.
    Diff(Diff),
    /// A report's page or section, which says what it lacks.
    Report(String),
}
