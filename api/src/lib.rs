//! Every question that authlens answers. The crate `authlens` re-exports the types at this level, which take and
//! give names. The public modules are internal: the command, the server, the audit and the gate build on them too.

mod analysis;
mod baseline;
mod certificate;
mod diff;
pub mod embed;
mod error;
mod explanation;
mod fix;
pub mod json;
mod loader;
mod measures;
mod model;
pub mod model_files;
mod options;
mod partial;
mod pattern;
pub mod resolved;
mod risk;
mod run;
mod sets;
pub mod stored;
mod stream;
mod verdict;
mod witness;
pub mod words;

pub use analysis::Analysis;
pub use baseline::Baseline;
pub use certificate::{Certificate, Verification};
pub use diff::{Diff, DiffOptions, OutcomeChange};
pub use error::{Diagnostic, Error, ErrorKind};
pub use explanation::{ExplainOptions, Explanation, Step};
pub use fix::{Fix, FixOptions, Repair};
pub use measures::Measures;
pub use model::{Model, format};
pub use options::{Budget, Cancel, Query, Scenario, Stats};
pub use partial::Partial;
pub use pattern::Pattern;
pub use risk::{Importance, Likelihood, Risk};
pub use run::{Run, RunStep};
pub use sets::{Coalition, Coalitions, Count, WorstState};
pub use stream::Stream;
pub use verdict::{Counterexample, Verdict, Verdicts};
pub use witness::Witness;
