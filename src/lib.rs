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

pub use authlens_api::{
    Analysis, Baseline, Budget, Cancel, Certificate, Coalition, Coalitions, Count, Counterexample, Diagnostic, Diff,
    DiffOptions, Error, ErrorKind, ExplainOptions, Explanation, Fix, FixOptions, Measures, Model, OutcomeChange,
    Partial, Pattern, Query, Repair, Run, RunStep, Scenario, Stats, Step, Stream, Verdict, Verdicts, Verification,
    Witness, WorstState, format,
};
pub use authlens_formats::export::{export_dimacs, export_dot, export_junit, export_sarif, report};

/// Turns the files of one Open-PSA model, each a name and its content, into the text of a model whose minimal
/// coalitions are the minimal cut sets.
#[cfg(feature = "import")]
pub fn import_open_psa(files: Vec<(String, Vec<u8>)>) -> Result<String, Error> {
    authlens_api::embed::attempt(|| Ok(authlens_import::open_psa::import(files)?))
}

/// Turns an ARBAC policy, given by its name and its content, into the text of a model whose minimal coalitions are the
/// minimal sets of administrators who can bring someone to its goal role.
#[cfg(feature = "import")]
pub fn import_arbac(name: &str, content: Vec<u8>) -> Result<String, Error> {
    authlens_api::embed::attempt(|| Ok(authlens_import::arbac::import(name, content)?))
}

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
