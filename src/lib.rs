//! Who, together, can really make this happen?
//!
//! A [`Model`] says who exists, which runtime states can occur, and which stages stand between a request and
//! its outcome. An [`Analysis`] of one configuration lists the minimal coalitions and blockers of each outcome,
//! measures authority, and decides the model's assertions.
//!
//! ```
//! use authlens::{Budget, Model, Query, Scenario, Verdict};
//!
//! let model = Model::parse(
//!     "wire.auth",
//!     "principal teller[2], cfo
//!      state outage: bool
//!      outcome wire = (any teller and cfo) or (outage and all teller)
//!      assert cfo_signs: wire needs cfo",
//! )?;
//! let analysis = model.analyze(&Scenario::default(), &Budget::default())?;
//!
//! let coalitions = analysis.coalitions("wire", &Query::new().limit(10))?;
//! let listed: Vec<String> = coalitions.map(|coalition| coalition.to_string()).collect();
//! assert_eq!(listed, ["teller[1], teller[2]", "teller[1], cfo", "teller[2], cfo"]);
//! assert_eq!(analysis.count("wire", &Query::new().with("cfo"))?.to_u64(), Some(2));
//!
//! let Verdict::Fails(counterexample) = analysis.prove("cfo_signs")? else { unreachable!() };
//! assert_eq!(counterexample.members().to_string(), "teller[1], teller[2]");
//! assert_eq!(counterexample.value("outage"), Some("true"));
//! # Ok::<(), authlens::Error>(())
//! ```
//!
//! Names are passed and returned as results show them: `alice`, `teller[2]`, `ana@example.org`.

#![warn(missing_docs)]

#[cfg(feature = "audit")]
pub mod audit;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "gate")]
pub mod gate;
#[cfg(feature = "import")]
mod import;

pub use authlens_api::{
    Analysis, Band, Baseline, Budget, By, Cancel, Certificate, Coalition, Coalitions, Count, Counterexample,
    Diagnostic, Diff, DiffOptions, Error, ErrorKind, ExplainOptions, Explanation, Fix, FixOptions, Importance,
    Likelihood, Measures, Model, OutcomeChange, Partial, Pattern, Query, Repair, Risk, Run, RunStep, Scenario, Stats,
    Step, Stream, TableSource, Verdict, Verdicts, Verification, Witness, WorstState, format,
};
pub use authlens_formats::export::{export_dimacs, export_dot, export_junit, export_sarif, report, report_section};
pub use authlens_formats::html::Section;
#[cfg(feature = "import")]
pub use import::{GitHubOptions, import_github, import_github_folder};
#[cfg(feature = "import")]
pub use import::{ImportedModel, OpenPsaOptions, import_arbac, import_open_psa, import_open_psa_with};
#[cfg(feature = "import")]
pub use import::{StellarOptions, import_stellar};
#[cfg(feature = "import")]
pub use import::{TufOptions, import_tuf};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
